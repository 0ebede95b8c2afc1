//! Labels' names, and what people type for them.

/// The words of a name, in lower case.
fn words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// A folder's name as a label: `001 - Dog bark` becomes `dog_bark`.
pub fn label_of_folder(name: &str) -> String {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let unnumbered = name.split_once(" - ").filter(|(number, rest)| is_number(number) && !words(rest).is_empty());
    words(unnumbered.map_or(name, |(_, rest)| rest)).join("_")
}

/// The labels that a typed name may mean: the one that it spells, or else those that have all its words. Endings may
/// differ, so `dog`, `barking dogs` and `Dog-bark` all find `dog_bark`.
pub fn meanings(typed: &str, labels: &[String]) -> Vec<usize> {
    let typed = words(&label_of_folder(typed));
    if let Some(exact) = labels.iter().position(|label| words(label) == typed) {
        return vec![exact];
    }
    let has_all = |&at: &usize| {
        let own = words(&labels[at]);
        !typed.is_empty() && typed.iter().all(|word| own.iter().any(|own| stem(own) == stem(word)))
    };
    (0..labels.len()).filter(has_all).collect()
}

fn stem(word: &str) -> &str {
    let stems = ["ing", "es", "e", "s"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| stem.len() >= 3).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_lose_their_numbering_but_not_their_numbers() {
        let labels = ["001 - Dog bark", "Tür (alt)", "808", "2 stroke engine", "1 - 2"].map(label_of_folder);
        assert_eq!(labels, ["dog_bark", "tür_alt", "808", "2_stroke_engine", "2"]);
    }

    #[test]
    fn a_label_is_found_by_any_of_its_words_in_any_form() {
        let labels = ["baby_cry", "dog_bark", "dog_growl", "fire_crackling", "person_sneeze", "rain", "rain_heavy"]
            .map(String::from);
        let found = |typed| meanings(typed, &labels);
        assert_eq!(
            ["crying_baby", "001 - Dog bark", "crackle", "Sneezing", "rain"].map(found),
            [[0], [1], [3], [4], [5]]
        );
        assert_eq!(found("dogs"), [1, 2]);
        assert!(found("train").is_empty() && found("").is_empty() && found("dog cry").is_empty());
    }
}
