//! Rooms from evidence that is made up, so that no model is needed.

use glam::{Vec3, vec2, vec3};
use panaural_learn::Processor;
use panaural_learn::training::{Length, Run};
use panaural_room::Finish::*;
use panaural_room::{Class, Finish, Outline, Room};
use panaural_signal::Band;

use super::*;
use crate::assemble::assemble;
use crate::{Layout, Model, Solid};

const CAMERA: Vec3 = vec3(0.0, 0.0, 1.5);
const LOW: Vec3 = vec3(-3.0, -2.0, 0.0);
const HIGH: Vec3 = vec3(3.0, 2.0, 2.7);

/// `shown_at` gives the evidence at a point of the bare box.
fn room(solids: Vec<Solid>, shown_at: impl Fn(Vec3) -> Shares) -> Room {
    let corners = vec![vec2(LOW.x, LOW.y), vec2(HIGH.x, LOW.y), vec2(HIGH.x, HIGH.y), vec2(LOW.x, HIGH.y)];
    let layout = Layout { outline: Outline { corners }, pillars: Vec::new() };
    let model = Model { solids, ..Model::bare(layout, HIGH.z) };
    let distance = |direction: Vec3| ((LOW - CAMERA) / direction).max((HIGH - CAMERA) / direction).min_element();
    let evidence = Evidence::from_fn(|direction| shown_at(CAMERA + direction * distance(direction)));
    assemble(&[model], &[], &Viewpoints(vec![(CAMERA, &evidence)]), &Materials::default()).unwrap().0
}

fn sure(finish: Finish) -> Shares {
    Shares::from_fn(|other| f32::from(other == finish))
}

fn by_height(point: Vec3, [floor, wall, ceiling]: [Shares; 3]) -> Shares {
    match point.z {
        ..0.001 => floor,
        2.699.. => ceiling,
        _ => wall,
    }
}

fn absorption(room: &Room, name: &str) -> f32 {
    room.surface(name).unwrap().material.absorption[Band::Hz1000]
}

#[test]
fn a_rug_and_a_curtain_over_half_a_wall_become_surfaces_of_a_closed_room() {
    let room = room(Vec::new(), |point| match point {
        _ if point.z < 0.001 && point.x.abs() < 1.5 && point.y.abs() < 1.2 => sure(Carpet),
        _ if point.y > 1.999 && point.x > 0.0 => sure(Curtain),
        _ => by_height(point, [FloorHard, WallPlaster, CeilingPlaster].map(sure)),
    });
    let area_m2 =
        |name: &str| room.mesh.surface_areas()[room.surfaces.iter().position(|surface| surface.name == name).unwrap()];
    let half = if room.surface("wall_3_curtain").is_some() { "wall_3_curtain" } else { "wall_3_plaster" };
    assert!((area_m2(half) / (3.0 * 2.7) - 1.0).abs() < 0.15, "{}", area_m2(half));
    assert!((absorption(&room, half) - absorption(&room, "wall_3")).abs() > 0.35);
    assert!((area_m2("floor_carpet") / (3.0 * 2.4) - 1.0).abs() < 0.2, "{}", area_m2("floor_carpet"));
    assert_eq!(room.surface("floor_carpet").unwrap().material.name, "fitted_carpet");
    assert_eq!(room.surface("floor").unwrap().material.name, "hard_floor");
    assert!(room.mesh.is_one_closed_shell());
}

#[test]
fn faint_probabilities_are_dropped_in_a_bare_room_and_shared_out_in_a_furnished_one() {
    let wall = sure(WallPlaster) * 0.8 + sure(Absorber) * 0.2;
    let bare = room(Vec::new(), |point| by_height(point, [sure(FloorHard), wall, sure(CeilingPlaster)]));
    let office = room(Vec::new(), |point| by_height(point, [sure(Carpet), wall, sure(CeilingTile)]));
    assert_eq!(bare.surface("wall_1").unwrap().material.name, "bare_wall");
    assert!((0.2..0.35).contains(&absorption(&office, "wall_1")));
    assert_eq!(office.surface("ceiling").unwrap().material.name, "grid_ceiling");
    let confidence = |name| office.surface(name).unwrap().confidence.unwrap();
    assert!(confidence("ceiling") > 0.95 && (0.65..0.8).contains(&confidence("wall_1")));
}

#[test]
fn a_sofa_that_the_photo_shows_to_be_wall_absorbs_little() {
    let sofa = Solid { class: Class::Sofa, centre: vec3(2.7, 0.0, 0.6), size: vec3(0.6, 2.0, 1.2), yaw: 0.0 };
    let room = room(vec![sofa], |point| by_height(point, [FloorHard, WallPlaster, CeilingPlaster].map(sure)));
    assert!(absorption(&room, "sofa_1") < 0.1);
}

#[test]
fn a_trained_head_tells_its_examples_apart_also_from_its_file() {
    let features = |label: Label| -> Vec<f32> {
        (0..FEATURE_WIDTH).map(|column| 40.0 + f32::from(column % Label::COUNT == label.output())).collect()
    };
    let labels = Finish::ALL.map(Label::Finish).into_iter().chain([Class::Wall, Class::Table].map(Label::Class));
    let examples: Vec<Examples> = labels
        .map(|label| Examples { label, origin: Origin::Staged, source: None, features: features(label) })
        .collect();
    let run = Run { length: Length::Steps(40), seed: 0, processor: Processor::Cpu, checkpoint: None };
    let (head, _) = train_head(&Vec::from_iter(&examples), &run, &|_, _| Ok(())).unwrap();
    let folder = tempfile::tempdir().unwrap();
    head.weights().write(&folder.path().join("head")).unwrap();
    let head = Head::load(Some(&folder.path().join("head"))).unwrap();
    for finish in Finish::ALL {
        assert!(head.probabilities(features(Label::Finish(finish)))[0].finishes[finish] > 0.6, "{finish:?}");
    }
    for class in [Class::Wall, Class::Table] {
        assert_eq!(head.probabilities(features(Label::Class(class)))[0].classes.likeliest(), class);
    }
    assert!(Head::load(None).is_ok());
}
