//! Boxes from patches that are made up, so that no model is needed.

use glam::vec3;
use image::Rgb;
use panaural_room::{Class, Finish};

use super::*;
use crate::materials::{ClassShares, Shares, View};

const CEILING: (Class, Finish) = (Class::Ceiling, Finish::CeilingTile);
const WALL: (Class, Finish) = (Class::Wall, Finish::WallPlaster);
const WINDOW: (Class, Finish) = (Class::Window, Finish::Glass);
const FLOOR: (Class, Finish) = (Class::Floor, Finish::FloorHard);
const SEATS: (Class, Finish) = (Class::Chair, Finish::Upholstery);

/// A square photo of equal bands.
fn photo(bands: &[(Class, Finish)]) -> Recognised {
    let patch = |index: usize| {
        let (class, finish) = bands[index * bands.len() / View::PATCHES];
        Patch { finishes: Shares::only(finish), classes: ClassShares::only(class) }
    };
    let tiles = Tiles::of("photo".into(), &RgbImage::new(8, 8));
    Recognised { tiles, patches: vec![(0..View::PATCHES).map(patch).collect()] }
}

fn classroom() -> Vec<Recognised> {
    (0..4).map(|_| photo(&[CEILING, CEILING, WALL, WALL, WALL, WINDOW, SEATS, FLOOR])).collect()
}

#[test]
fn the_box_has_its_size_and_what_the_photos_show() {
    let (inventory, size) = (Inventory::of_photos(&classroom()).unwrap(), vec3(6.0, 9.0, 3.0));
    let (room, model) = (furnished_box(&inventory, size).unwrap().0, arrangement::arrange(&inventory, size));
    assert_eq!(room.mesh.bounds().size(), vec3(6.0, 9.0, 3.0));
    let material = |name| room.surface(name).unwrap().material.name.as_str();
    let materials = ["ceiling", "floor", "window_1", "chair_1"].map(material);
    assert_eq!(materials, ["grid_ceiling", "hard_floor", "fitted_glass", "chair"]);

    let area = |window: &crate::Aperture| {
        (window.along.end - window.along.start) * (window.heights.end - window.heights.start)
    };
    assert!((model.apertures.iter().map(area).sum::<f32>() - 90.0 / 4.0).abs() < 0.1);
    // Seats that hide half the floor stand on ln 2 / 4 of it.
    let seated_m2: f32 = model.solids.iter().map(|solid| solid.size.x * solid.size.y).sum();
    assert!((seated_m2 / (54.0 * 0.173) - 1.0).abs() < 0.06, "{seated_m2}");
}

#[test]
fn close_ups_change_little() {
    let mut photos = classroom();
    let alone = Inventory::of_photos(&photos).unwrap().cover;
    photos.extend([
        photo(&[(Class::Wall, Finish::Wood)]),
        photo(&[(Class::Sofa, Finish::Upholstery)]),
        photo(&[WINDOW]),
    ]);
    let with_close_ups = Inventory::of_photos(&photos).unwrap().cover;
    assert!(Class::ALL.iter().all(|&class| (alone[class] - with_close_ups[class]).abs() < 0.01));
}

#[test]
fn photos_without_a_ceiling_or_of_nothing_else_are_refused() {
    assert!(matches!(Inventory::of_photos(&[photo(&[WALL, FLOOR])]), Err(ScanError::NoCeilingInPhotos)));
    assert!(matches!(Inventory::of_photos(&[photo(&[CEILING])]), Err(ScanError::NoRoomInPhotos)));
}

#[test]
fn furniture_stays_within_rooms_of_any_size() {
    let mut inventory = Inventory::default();
    inventory.cover = ClassShares::from_fn(|_| 0.3);
    for size in [vec3(0.8, 0.8, 1.5), vec3(2.0, 2.1, 2.4), vec3(2.0, 60.0, 2.4), vec3(150.0, 150.0, 40.0)] {
        let (room, blueprint) = furnished_box(&inventory, size).unwrap();
        assert!(room.mesh.bounds().size().abs_diff_eq(size, 1e-3) && blueprint.things.len() < 1000, "{size}");
    }
    assert!(matches!(furnished_box(&inventory, vec3(600.0, 400.0, 280.0)), Err(ScanError::Size(_))));
}

#[test]
fn every_part_of_a_photo_counts_once_whatever_its_shape() {
    for (width, height) in [(300, 400), (640, 360), (800, 400), (3000, 100)] {
        let is_first_quarter = |x: u32, y: u32| if width > height { 4 * x < width } else { 4 * y < height };
        let photo = RgbImage::from_fn(width, height, |x, y| Rgb([255 * u8::from(is_first_quarter(x, y)); 3]));
        let white = |tile: &Tile| -> f32 {
            let middle = |patch| (View::middle_of(patch) * 14.0).as_uvec2();
            let is_white = |&patch: &usize| tile.picture[(middle(patch).x, middle(patch).y)][0] > 127;
            (0..View::PATCHES).filter(is_white).map(|patch| tile.weights[patch]).sum()
        };
        let share: f32 = Tiles::of("photo".into(), &photo).tiles.iter().map(white).sum();
        assert!((share - 0.25).abs() < 0.04, "{width} × {height}: {share}");
    }
}
