//! What a library's piece is, by its name and size.

use glam::Vec3;

use crate::furniture::Kind;

const INDOORS: [&str; 6] = ["Bedroom", "Kitchen", "Lights", "Living room", "Miscellaneous", "Office"];

pub(super) fn kind_of(category: &str, name: &str, size: Vec3, elevation_m: f32) -> Option<Kind> {
    let name = name.to_lowercase();
    let has = |words: &[&str]| name.split(' ').any(|word| words.contains(&word));
    let is_sane = size.min_element() > 0.03 && size.max_element() < 4.0 && size.z < 2.4;
    let kind = match () {
        _ if !INDOORS.contains(&category) || !is_sane => return None,
        _ if has(&["railing", "fence", "curtain", "chimney", "street", "lamppost", "tower", "hood"]) => return None,
        _ if has(&["upper"]) || has(&["cabinet"]) && elevation_m > 1.0 => Kind::WallCabinet,
        _ if has(&["tv"]) && !has(&["stand", "remote"]) => Kind::Tv,
        _ if has(&["imac", "laptop", "ibook"]) => Kind::Monitor,
        _ if has(&["radiator"]) => Kind::Radiator,
        _ if elevation_m > 0.5 => return None,
        _ if has(&["bed", "crib"]) || name == "futon" => Kind::Bed,
        _ if has(&["sofa", "couch"]) => Kind::Sofa,
        _ if has(&["armchair", "puff"]) => Kind::Armchair,
        _ if has(&["chair", "stool", "seat", "wheelchair"]) => Kind::Chair,
        _ if has(&["lamp", "fan", "tennis", "football", "pool"]) => by_size(size)?,
        _ if has(&["bedside", "dresser", "chest", "filing", "dressing", "changing"]) => Kind::Sideboard,
        _ if has(&["desk", "technical"]) => Kind::Desk,
        _ if has(&["table"]) && size.z < 0.6 => Kind::CoffeeTable,
        _ if has(&["table"]) => Kind::Table,
        _ if has(&["bookcase", "shelves"]) => Kind::Bookcase,
        _ if has(&["cabinet", "wardrobe", "cupboard", "stand", "box", "room", "upright", "workbench", "fireplace"])
            && size.x > 0.4
            && size.z > 0.5 =>
        {
            storage(category, size)
        }
        _ if has(&["fridge", "refrigerator", "island", "sink", "stove", "machine"]) && size.z > 0.7 => {
            storage(category, size)
        }
        _ => by_size(size)?,
    };
    Some(kind)
}

fn storage(category: &str, size: Vec3) -> Kind {
    match () {
        _ if size.z > 1.25 => Kind::Cabinet,
        _ if category == "Kitchen" => Kind::Counter,
        _ => Kind::Sideboard,
    }
}

fn by_size(size: Vec3) -> Option<Kind> {
    match size.max_element() {
        _ if size.z < 0.12 => None,
        0.25..0.55 => Some(Kind::Ornament),
        0.55..2.1 => Some(Kind::Carton),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn a_word_in_a_name_does_not_mislead() {
        let kind = |name, height| kind_of("Living room", name, vec3(0.5, 0.4, height), 0.0);
        assert_eq!(kind("Oak table", 0.74), Some(Kind::Table));
        assert_eq!(kind("Table fan", 0.4), Some(Kind::Ornament));
        assert_eq!(kind("Bedside table", 0.5), Some(Kind::Sideboard));
        assert_eq!(kind("TV stand", 0.53), Some(Kind::Sideboard));
        assert_eq!(kind_of("Vehicles", "Chair lift", Vec3::ONE, 0.0), None);
    }
}
