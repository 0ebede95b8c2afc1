//! The model as the camera would see it, drawn over the photo.

use glam::{Vec3, vec2};
use image::{Rgb, RgbImage};
use panaural_panorama::{Equirect, resize};
use panaural_room::raycast::Bvh;
use panaural_room::{Camera, Class, Room};
use rayon::prelude::*;

use super::class_colour;

const WIDTH: u32 = 1536;
const TINT: f32 = 0.4;
const SHELL_LINE: [u8; 3] = [0, 255, 90];

/// The edges of the walls are green lines. Everything else is tinted and outlined in its class's colour.
pub fn model_on_photo(room: &Room, camera: &Camera, photo: &RgbImage) -> RgbImage {
    let (grid, bvh) = (Equirect::new(WIDTH, WIDTH / 2), Bvh::new(&room.mesh));
    let face_at = |index: u32| {
        let direction = camera.world_from_camera * grid.direction(vec2((index % WIDTH) as f32, (index / WIDTH) as f32));
        let triangle = &room.mesh.triangles[bvh.nearest(camera.position, direction, f32::MAX)?.triangle as usize];
        Some((triangle.surface as usize, room.mesh.area_vector(triangle).normalize()))
    };
    let faces: Vec<Option<(usize, Vec3)>> = (0..grid.width * grid.height).into_par_iter().map(face_at).collect();

    let mut picture = resize(photo, grid.width, grid.height);
    for (index, pixel) in picture.pixels_mut().enumerate() {
        let Some((surface, normal)) = faces[index] else { continue };
        let neighbours = [index + 1, index + WIDTH as usize].map(|other| faces.get(other).copied().flatten());
        let is_edge = neighbours.iter().flatten().any(|other| other.0 != surface || other.1.dot(normal).abs() < 0.999);
        *pixel = match room.surfaces[surface].class {
            Some(Class::Floor | Class::Ceiling | Class::Wall) | None => {
                if is_edge {
                    Rgb(SHELL_LINE)
                } else {
                    *pixel
                }
            }
            Some(class) => {
                let [under, over] = [pixel.0, class_colour(class)].map(|colour| Vec3::from(colour.map(f32::from)));
                Rgb(under.lerp(over, if is_edge { 1.0 } else { TINT }).to_array().map(|value| value as u8))
            }
        };
    }
    picture
}
