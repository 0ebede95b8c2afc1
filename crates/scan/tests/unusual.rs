//! Rooms of kinds that staging does not make.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, vec2, vec3};
use panaural_depth::DepthMap;
use panaural_panorama::Equirect;
use panaural_room::raycast::Bvh;
use panaural_room::{FreeAir, Mesh, Survey};
use panaural_scan::{Capture, ScanOptions, scan};

fn boxes(corners: &[[Vec3; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    let surface = mesh.surface("all");
    corners.iter().for_each(|&[min, max]| mesh.add_box(surface, (min + max) / 2.0, max - min, 0.0));
    mesh
}

fn survey_of_scan(mesh: &Mesh, camera: Vec3) -> Survey {
    let (bvh, grid) = (Bvh::new(mesh), Equirect::new(768, 384));
    let depth = DepthMap::from_fn(grid.width, grid.height, |x, y| {
        let direction = Quat::from_rotation_z(0.7) * grid.direction(vec2(x as f32, y as f32));
        image::Luma([bvh.nearest(camera, direction, f32::MAX).map_or(0.0, |hit| hit.distance)])
    });
    let room = scan(Capture::of_depth(&depth, None), &ScanOptions::default(), &|_, _| Ok(())).unwrap().room;
    FreeAir::new(&room, &Bvh::new(&room.mesh)).unwrap().survey()
}

fn assert_size(mesh: &Mesh, camera: Vec3, tolerance: f32) {
    let (found, truth) = (survey_of_scan(mesh, camera).size_m, mesh.bounds().size());
    assert!((found / truth - 1.0).abs().max_element() < tolerance, "{found} for {truth}");
}

#[test]
fn a_kitchen_reaches_behind_cupboards_that_meet_the_ceiling() {
    let room = [Vec3::ZERO, vec3(6.5, 3.0, 2.5)];
    let worktop = [vec3(0.0, 0.01, 0.0), vec3(6.5, 0.6, 0.9)];
    let cupboards = [vec3(0.0, 0.01, 1.5), vec3(6.5, 0.35, 2.5)];
    assert_size(&boxes(&[room, worktop, cupboards]), vec3(3.0, 1.9, 1.5), 0.01);
}

#[test]
fn beams_and_a_soffit_do_not_cut_the_room() {
    let room = [Vec3::ZERO, vec3(8.0, 5.0, 3.0)];
    let beam = [vec3(5.5, 0.0, 2.6), vec3(5.8, 5.0, 3.0)];
    let soffit = [vec3(0.0, 0.0, 2.65), vec3(8.0, 0.6, 3.0)];
    assert_size(&boxes(&[room, beam, soffit]), vec3(3.0, 2.6, 1.6), 0.01);
}

#[test]
fn a_camera_on_a_table_finds_the_floor() {
    let table = [vec3(1.8, 1.4, 0.7), vec3(4.2, 2.6, 0.75)];
    assert_size(&boxes(&[[Vec3::ZERO, vec3(6.0, 4.0, 2.6)], table]), vec3(3.0, 2.0, 1.4), 0.01);
}

#[test]
fn a_corridor_keeps_its_length() {
    assert_size(&boxes(&[[Vec3::ZERO, vec3(22.0, 1.8, 2.6)]]), vec3(9.0, 0.9, 1.6), 0.02);
}

#[test]
fn a_booth_and_a_sports_hall_are_both_rooms() {
    assert_size(&boxes(&[[Vec3::ZERO, vec3(1.8, 1.3, 2.2)]]), vec3(0.9, 0.65, 1.5), 0.02);
    assert_size(&boxes(&[[Vec3::ZERO, vec3(44.0, 25.0, 9.0)]]), vec3(18.0, 11.0, 1.7), 0.02);
}

#[test]
fn a_round_room_becomes_a_polygon_of_its_size() {
    let mut mesh = Mesh::default();
    let surface = mesh.surface("all");
    let outline: Vec<Vec2> = (0..48).map(|corner| 4.0 * Vec2::from_angle(corner as f32 * TAU / 48.0)).collect();
    mesh.add_prism(surface, &outline, 0.0, 3.0);
    assert_size(&mesh, vec3(0.5, 0.3, 1.6), 0.06);
}

#[test]
fn a_pitched_ceiling_keeps_its_ridge_and_its_volume() {
    let mut mesh = Mesh::default();
    let surface = mesh.surface("all");
    let gable = [vec2(0.0, 0.0), vec2(5.0, 0.0), vec2(5.0, 2.4), vec2(2.5, 4.0), vec2(0.0, 2.4)];
    mesh.add_prism(surface, &gable, 0.0, 8.0);
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = vec3(vertex.z, vertex.x, vertex.y));
    let Survey { volume_m3, size_m, .. } = survey_of_scan(&mesh, vec3(3.5, 2.2, 1.6));
    assert!(
        (volume_m3 / (8.0 * 5.0 * 3.2) - 1.0).abs() < 0.03 && (size_m.z - 4.0).abs() < 0.1,
        "{volume_m3}, {size_m}"
    );
}

#[test]
fn a_low_ceiling_keeps_its_higher_bay() {
    let text =
        "surfaces.'*' = 0.2\n[geometry]\nshoebox = [9, 7, 2.6]\n[[bays]]\ncentre = [4.5, 3.5, 2.6]\nsize = [4, 3, 1.2]";
    let room = panaural_room::RoomFile::parse(text, "bay.toml".as_ref()).unwrap().room;
    let Survey { volume_m3, size_m, .. } = survey_of_scan(&room.mesh, vec3(4.0, 3.2, 1.5));
    assert!(
        (volume_m3 / (63.0 * 2.6 + 12.0 * 1.2) - 1.0).abs() < 0.03 && (size_m.z - 3.8).abs() < 0.1,
        "{volume_m3}, {size_m}"
    );
}
