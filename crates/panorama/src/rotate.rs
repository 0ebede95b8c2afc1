//! Turning a panorama.

use glam::{Mat3, Quat, Vec2, Vec3};
use image::RgbImage;
use rayon::prelude::*;

use crate::Equirect;

/// The panorama in which what lay in direction `d` lies in direction `new_from_old * d`. Interpolation is linear, and
/// goes on across the seam and the poles.
pub fn rotate(photo: &RgbImage, new_from_old: Quat) -> RgbImage {
    let grid = Equirect::new(photo.width(), photo.height());
    let old_from_new = Mat3::from_quat(new_from_old.inverse());
    let pixels = photo.as_chunks::<3>().0;
    let mut turned = RgbImage::new(grid.width, grid.height);
    turned.as_chunks_mut::<3>().0.par_chunks_mut(grid.width as usize).enumerate().for_each(|(row, new_row)| {
        for (column, pixel) in new_row.iter_mut().enumerate() {
            let source = grid.pixel(old_from_new * grid.direction(Vec2::new(column as f32, row as f32)));
            let taps = grid.neighbours(source).map(|(index, share)| share * Vec3::from(pixels[index].map(f32::from)));
            *pixel = taps.iter().sum::<Vec3>().to_array().map(|value| (value + 0.5) as u8);
        }
    });
    turned
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    /// A panorama whose colour is the direction in which it looks, after `turn`.
    fn compass(turn: Quat) -> RgbImage {
        RgbImage::from_fn(128, 64, |x, y| {
            let direction = turn * Equirect::new(128, 64).direction(Vec2::new(x as f32, y as f32));
            Rgb(direction.to_array().map(|part| (128.0 + 120.0 * part) as u8))
        })
    }

    #[test]
    fn directions_move_with_the_rotation_at_the_seam_and_poles_too() {
        let new_from_old = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 1.0);
        let (turned, expected) = (rotate(&compass(Quat::IDENTITY), new_from_old), compass(new_from_old.inverse()));
        assert!(turned.iter().zip(expected.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    }
}
