//! Which face of the model lies behind each pixel of the photo.

use glam::{Vec3, vec2};
use panaural_panorama::Equirect;
use panaural_room::raycast::Bvh;
use panaural_room::{Camera, Room};
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub surface: usize,
    pub normal: Vec3,
}

/// In the room's frame.
pub(super) fn direction_of(index: usize, grid: Equirect, camera: &Camera) -> Vec3 {
    let width = grid.width as usize;
    camera.world_from_camera * grid.direction(vec2((index % width) as f32, (index / width) as f32))
}

/// Row by row.
pub(super) fn faces(room: &Room, camera: &Camera, grid: Equirect) -> Vec<Option<Face>> {
    let bvh = Bvh::new(&room.mesh);
    let face_at = |index: usize| {
        let hit = bvh.nearest(camera.position, direction_of(index, grid, camera), f32::MAX)?;
        let triangle = &room.mesh.triangles[hit.triangle as usize];
        Some(Face { surface: triangle.surface as usize, normal: room.mesh.area_vector(triangle).normalize() })
    };
    (0..(grid.width * grid.height) as usize).into_par_iter().map(face_at).collect()
}

/// Those to the right of a pixel and below it.
pub(super) fn neighbours(faces: &[Option<Face>], index: usize, grid: Equirect) -> impl Iterator<Item = Face> {
    [index + 1, index + grid.width as usize].into_iter().filter_map(|other| *faces.get(other)?)
}

pub(super) fn tinted(pixel: image::Rgb<u8>, colour: [u8; 3], strength: f32) -> image::Rgb<u8> {
    let [under, over] = [pixel.0, colour].map(|colour| Vec3::from(colour.map(f32::from)));
    image::Rgb(under.lerp(over, strength).to_array().map(|value| value as u8))
}
