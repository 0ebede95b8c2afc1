//! A calibrated room keeps its decay when the built-in materials are fitted anew.

use panaural_room::{Material, Room};
use panaural_signal::Band;

use crate::parse;

/// As the first version wrote it, with the ceiling held fixed.
const FIRST_EDITION: &str = r#"format = 1
[geometry]
shoebox = [6, 4, 3]
[surfaces]
ceiling = { class = "ceiling", mix = { grid_ceiling = 0.5, lined_ceiling = 0.5 } }
"*" = "wall_fitted"
[materials.wall_fitted]
absorption = 0.1
"#;

fn ceiling(room: &Room) -> &Material {
    &room.surface("ceiling").unwrap().material
}

#[test]
fn what_was_held_fixed_keeps_its_first_values_also_when_saved_again() {
    let room = parse(FIRST_EDITION);
    assert_eq!(ceiling(&room).absorption[Band::Hz125], (0.44 + 0.18) / 2.0);
    let folder = tempfile::tempdir().unwrap();
    room.save(folder.path()).unwrap();
    assert_eq!(ceiling(&Room::load(folder.path()).unwrap()).absorption, ceiling(&room).absorption);

    let not_calibrated = parse(&FIRST_EDITION.replace("wall_fitted", "my_wall"));
    assert_eq!(ceiling(&not_calibrated).parts[0].0, Material::built_in("grid_ceiling").unwrap());
}

#[test]
fn a_calibrated_room_is_saved_with_the_values_that_a_later_fit_may_change() {
    let second = ceiling(&parse(&FIRST_EDITION.replace("format = 1", "materials_edition = 2"))).absorption;
    assert_eq!(second[Band::Hz63], second[Band::Hz125]);
    let room = parse(&FIRST_EDITION.replace("format = 1", "materials_edition = 3"));
    assert_eq!(ceiling(&room).parts[0].0, Material::built_in("grid_ceiling").unwrap());
    let folder = tempfile::tempdir().unwrap();
    room.save(folder.path()).unwrap();
    assert!(std::fs::read_to_string(folder.path().join("room.toml")).unwrap().contains("[materials.grid_ceiling]"));
    assert_eq!(ceiling(&Room::load(folder.path()).unwrap()), ceiling(&room));
}
