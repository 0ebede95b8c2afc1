//! Turning a panorama.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Mat3, Quat, Vec2, Vec3};
use image::RgbImage;
use pulp::Arch;
use rayon::prelude::*;

use crate::{Equirect, vectorised};

/// The panorama in which what lay in direction `d` lies in direction `new_from_old * d`. Interpolation is linear, and
/// goes on across the seam and the poles.
pub fn rotate(photo: &RgbImage, new_from_old: Quat) -> RgbImage {
    let grid = Equirect::new(photo.width(), photo.height());
    let turn = Turn::new(grid, grid, new_from_old);
    let pixels = photo.as_chunks::<3>().0;
    let mut turned = RgbImage::new(grid.width, grid.height);
    turned.as_chunks_mut::<3>().0.par_chunks_mut(grid.width as usize).enumerate().for_each(|(row, new_row)| {
        for (pixel, source) in new_row.iter_mut().zip(turn.sources(row)) {
            let add = |sum: Vec3, (index, share): (usize, f32)| sum + share * Vec3::from(pixels[index].map(f32::from));
            *pixel = grid.neighbours(source).into_iter().fold(Vec3::splat(0.5), add).to_array().map(|sum| sum as u8);
        }
    });
    turned
}

/// Finds where the pixels of a turned panorama come from, a row at a time with vector instructions.
pub struct Turn {
    old: Equirect,
    new: Equirect,
    old_from_new: Mat3,
    /// The cosine and sine of each new column's azimuth.
    headings: Vec<Vec2>,
}

impl Turn {
    pub fn new(old: Equirect, new: Equirect, new_from_old: Quat) -> Self {
        let headings = (0..new.width).map(|column| Vec2::from_angle(new.azimuth(column as f32))).collect();
        Self { old, new, old_from_new: Mat3::from_quat(new_from_old.inverse()), headings }
    }

    /// The points of the old panorama that the pixels of a new row show.
    pub fn sources(&self, row: usize) -> Vec<Vec2> {
        self.skewed_sources(row, &vec![0.0; self.headings.len()])
    }

    /// As [`Self::sources`], but each pixel looks a small angle further toward growing azimuth.
    pub fn skewed_sources(&self, row: usize, skews: &[f32]) -> Vec<Vec2> {
        let (up, out) = self.new.elevation(row as f32).sin_cos();
        let (columns_per_radian, rows_per_radian) = (self.old.width as f32 / TAU, self.old.height as f32 / PI);
        let matrix = self.old_from_new;
        let mut sources = vec![Vec2::ZERO; self.headings.len()];
        vectorised(
            Arch::new(),
            #[inline(always)]
            || {
                for ((source, &heading), &skew) in sources.iter_mut().zip(&self.headings).zip(skews) {
                    let Vec3 { x, y, z } = matrix * (out * heading + skew * heading.perp()).extend(up);
                    source.x = (PI - atan2(y, x)) * columns_per_radian - 0.5;
                    source.y = (FRAC_PI_2 - atan2(z, (x * x + y * y).sqrt())) * rows_per_radian - 0.5;
                }
            },
        );
        sources
    }
}

/// The arc tangent to a millionth of a radian, with no call or branch, so that loops over it vectorise.
#[inline(always)]
fn atan2(y: f32, x: f32) -> f32 {
    // A least-squares fit at Chebyshev's nodes, in odd powers from the highest.
    const SERIES: [f32; 7] = [0.00665786, -0.03310397, 0.07899836, -0.1319582, 0.1979687, -0.33316, 0.9999957];
    let is_steep = y.abs() > x.abs();
    let (low, high) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let ratio = low / (high + f32::MIN_POSITIVE);
    let octant = ratio * SERIES.iter().fold(0.0, |sum, term| sum * (ratio * ratio) + term);
    let quadrant = if is_steep { FRAC_PI_2 - octant } else { octant };
    if x < 0.0 { PI - quadrant } else { quadrant }.copysign(y)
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

    #[test]
    fn the_vector_sources_equal_the_plain_projection() {
        let (old, new) = (Equirect::new(2048, 1024), Equirect::new(100, 50));
        let new_from_old = Quat::from_axis_angle(Vec3::new(3.0, -1.0, 2.0).normalize(), 2.0);
        let turn = Turn::new(old, new, new_from_old);
        for row in 0..50 {
            for (column, source) in turn.sources(row).into_iter().enumerate() {
                let expected = new_from_old.inverse() * new.direction(Vec2::new(column as f32, row as f32));
                assert!(old.direction(source).distance(expected) < 3e-6);
            }
        }
    }
}
