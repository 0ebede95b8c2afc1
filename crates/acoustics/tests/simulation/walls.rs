//! Sound through walls and doors.

use std::path::Path;

use panaural_acoustics::{Engine, Quality, decay};
use panaural_room::RoomFile;

use super::*;

const BEYOND: Vec3 = Vec3::new(9.0, 2.5, 1.5);

/// A dead room and a live one, with so much more written after them.
fn next_door(partition: &str, more: &str) -> Engine {
    let text = format!(
        "air.absorbs = false\n[geometry]\nshoebox = [6, 4, 3]\n\
         [[spaces]]\nname = 'next'\nfloor_plan = [[6.1, 0], [11.1, 0], [11.1, 4], [6.1, 4]]\nheight = 3\n\
         [surfaces]\neast = {partition}\nnext_wall_4 = {partition}\n\
         'next_*' = {{ absorption = 0.08, scattering = 0.6 }}\n'*' = {{ absorption = 0.4, scattering = 0.6 }}\n{more}"
    );
    Engine::new(&RoomFile::parse(&text, Path::new("pair.toml")).unwrap().room, Quality::Reference, Settings::default())
        .unwrap()
}

fn heard(engine: &Engine, source: Vec3) -> SoundField {
    engine.field(&Source::omni(source), BEYOND).0
}

fn level_db(engine: &Engine) -> f32 {
    decibels(total(&heard(engine, HERE).echogram())[Band::Hz1000])
}

#[test]
fn the_next_room_is_as_much_quieter_as_the_wall_reduces_and_has_its_own_decay() {
    let [thin, thick] =
        [25, 55].map(|reduction_db| next_door(&format!("{{ absorption = 0.08, reduction_db = {reduction_db} }}"), ""));
    assert_within(level_db(&thin) - level_db(&thick), 30.0, 0.02);
    let [through, own] =
        [HERE, Vec3::new(7.5, 1.0, 1.2)].map(|source| decay::t30_s(&heard(&thick, source))[Band::Hz1000].unwrap());
    assert_within(through, own, 0.07);
    assert!(heard(&next_door("0.08", ""), HERE).echogram().is_empty());
}

#[test]
fn a_lining_does_not_seal_its_wall() {
    let lining = "[[panels]]\ncentre = [6.1, 2, 1.5]\nsize = [3.9, 2.9]\non = 'next_wall_4'\nabsorption = 0.08";
    let [bare, lined] = ["", lining].map(|more| level_db(&next_door("{ absorption = 0.08, reduction_db = 30 }", more)));
    assert!((bare - lined).abs() < 0.5, "{bare} and {lined} dB");
}

#[test]
fn a_door_lets_more_through_the_further_it_is_open() {
    let with = |open: f32| {
        level_db(&next_door("'plaster'", &format!("[[doors]]\ncentre = [6, 3, 1]\nsize = [0.9, 2]\nopen = {open}")))
    };
    let [wall, shut, ajar, open] = [level_db(&next_door("'plaster'", "")), with(0.0), with(0.1), with(1.0)];
    assert!(wall + 5.0 < shut && shut + 5.0 < ajar && ajar + 5.0 < open, "{wall}, {shut}, {ajar} and {open} dB");
}
