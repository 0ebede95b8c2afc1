//! The model as the camera would see it, drawn over the photo.

use image::{Rgb, RgbImage};
use panaural_panorama::{Equirect, resize};
use panaural_room::{Camera, Class, Room};

use super::class_colour;
use super::faces::{Face, faces, neighbours, tinted};

const WIDTH: u32 = 1536;
const TINT: f32 = 0.4;
const SHELL_LINE: [u8; 3] = [0, 255, 90];

/// The edges of the walls are green lines. Everything else is tinted and outlined in its class's colour.
pub fn model_on_photo(room: &Room, camera: &Camera, photo: &RgbImage) -> RgbImage {
    let grid = Equirect::new(WIDTH, WIDTH / 2);
    let faces = faces(room, camera, grid);
    let mut picture = resize(photo, grid.width, grid.height);
    for (index, pixel) in picture.pixels_mut().enumerate() {
        let Some(Face { surface, normal }) = faces[index] else { continue };
        let class = room.surfaces[surface].class;
        let is_plane = matches!(class, Some(Class::Floor | Class::Ceiling | Class::Wall) | None);
        // A rug or a curtain is a surface of its own, but no edge of the room.
        let is_apart = |other: usize| if is_plane { room.surfaces[other].class != class } else { other != surface };
        let is_edge = neighbours(&faces, index, grid)
            .any(|other| is_apart(other.surface) || other.normal.dot(normal).abs() < 0.999);
        match class {
            Some(class) if !is_plane => *pixel = tinted(*pixel, class_colour(class), if is_edge { 1.0 } else { TINT }),
            _ if is_edge => *pixel = Rgb(SHELL_LINE),
            _ => {}
        }
    }
    picture
}
