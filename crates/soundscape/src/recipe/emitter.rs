//! How high a class of sound is, and how it radiates.

use panaural_acoustics::Directivity;
use panaural_table::document::{Fault, Fields, Node};
use panaural_table::words;

use super::{Choice, Quantity};

/// The beginnings of words in a class's name, the heights above the floor in metres, and whether it is a voice. People sit
/// or stand, and things lie on tables.
const USUAL: [(&str, [f64; 2], bool); 7] = [
    ("baby", [0.4, 1.4], true),
    ("speech speak talk voice laugh cough sneez scream shout singing clearthroat whisper", [1.1, 1.8], true),
    ("footstep walk", [0.05, 0.1], false),
    ("dog bark", [0.3, 0.7], false),
    ("clap applause", [0.8, 1.4], false),
    ("door knock cupboard", [0.9, 1.6], false),
    ("phone telephone keyboard typing pageturn drawer watertap faucet dishes", [0.7, 1.1], false),
];

/// What is `None` is left to the next that speaks: the group of events, the recipe's class, and the class's name.
#[derive(Clone, Debug, Default)]
pub struct Emitter {
    /// Above the floor. The inner `None` is any height.
    pub height_m: Option<Option<Quantity>>,
    pub directivity: Option<Choice<&'static str>>,
}

impl Emitter {
    pub const KEYS: [&str; 2] = ["height_m", "directivity"];

    pub fn read(fields: &Fields) -> Result<Self, Fault> {
        let height = |node: Node| {
            if node.is_text() {
                node.choice(&[("any", ())]).map(|()| None)
            } else {
                Quantity::read(node, 0.03..=100.0).map(Some)
            }
        };
        let names: Vec<(&str, &'static str)> = Directivity::names().map(|name| (name, name)).collect();
        Ok(Self {
            height_m: fields.optional("height_m", height)?,
            directivity: fields.optional("directivity", |node| Choice::read(node, |item| item.choice(&names)))?,
        })
    }

    pub fn usual(class: &str) -> Self {
        let spaced: String =
            class.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter])).collect();
        let (apart, together) = (words(&spaced), super::class_key(class));
        let is_named = |start: &str| apart.split('_').chain([together.as_str()]).any(|word| word.starts_with(start));
        let Some(&(_, [low, high], is_voice)) = USUAL.iter().find(|usual| usual.0.split(' ').any(is_named)) else {
            return Self::default();
        };
        Self {
            height_m: Some(Some(Quantity::Uniform(low, high))),
            directivity: is_voice.then(|| Choice(vec![("talker", 1.0)])),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self { height_m: self.height_m.or(other.height_m), directivity: self.directivity.or(other.directivity) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_known_by_any_word_of_its_name() {
        let highest = |class| Emitter::usual(class).height_m.flatten().map(|height| height.bounds().1);
        let classes = ["femaleSpeech", "Male speech", "crying_baby", "waterTap", "FOOTSTEPS", "rain", "microphone"];
        assert_eq!(classes.map(highest), [Some(1.8), Some(1.8), Some(1.4), Some(1.1), Some(0.1), None, None]);
    }
}
