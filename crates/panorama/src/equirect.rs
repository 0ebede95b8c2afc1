//! The equirectangular projection.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};

/// A full panorama's pixel grid. The centre column looks along +x, the top row up along +z, and azimuth falls to
/// the right. Pixel centres lie on whole coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Equirect {
    pub width: u32,
    pub height: u32,
}

impl Equirect {
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub fn azimuth(self, column: f32) -> f32 {
        PI - (column + 0.5) * TAU / self.width as f32
    }

    pub fn elevation(self, row: f32) -> f32 {
        FRAC_PI_2 - (row + 0.5) * PI / self.height as f32
    }

    /// The unit direction in which a pixel looks.
    pub fn direction(self, pixel: Vec2) -> Vec3 {
        let (sin_azimuth, cos_azimuth) = self.azimuth(pixel.x).sin_cos();
        let (sin_elevation, cos_elevation) = self.elevation(pixel.y).sin_cos();
        Vec3::new(cos_azimuth * cos_elevation, sin_azimuth * cos_elevation, sin_elevation)
    }

    /// Where a direction of any length falls, from -0.5 to the size less 0.5.
    pub fn pixel(self, direction: Vec3) -> Vec2 {
        let azimuth = direction.y.atan2(direction.x);
        let elevation = direction.z.atan2(direction.truncate().length());
        Vec2::new(
            (PI - azimuth) * self.width as f32 / TAU - 0.5,
            (FRAC_PI_2 - elevation) * self.height as f32 / PI - 0.5,
        )
    }

    /// The place in row-major order of a pixel that may lie beyond the seam or up to half a turn beyond a pole.
    #[inline]
    pub fn index(self, column: i32, row: i32) -> usize {
        let (width, height) = (self.width as i32, self.height as i32);
        let (column, row) = match row {
            ..0 => (column + width / 2, -1 - row),
            _ if row >= height => (column + width / 2, 2 * height - 1 - row),
            _ => (column, row),
        };
        let column = if (0..width).contains(&column) { column } else { column.rem_euclid(width) };
        row as usize * width as usize + column as usize
    }

    /// The places of the four pixels around a point of the panorama, with their weights in linear interpolation.
    #[inline(always)]
    pub fn neighbours(self, pixel: Vec2) -> [(usize, f32); 4] {
        // Truncation floors whatever lies right of -1, and needs no call.
        let (column, row) = ((pixel.x + 1.0) as i32 - 1, (pixel.y + 1.0) as i32 - 1);
        let (right, down) = (pixel.x - column as f32, pixel.y - row as f32);
        let [a, b, c, d] = if (column as u32) < self.width - 1 && (row as u32) < self.height - 1 {
            let (first, width) = (row as usize * self.width as usize + column as usize, self.width as usize);
            [first, first + 1, first + width, first + width + 1]
        } else {
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| self.index(column + right, row + down))
        };
        [(a, (1.0 - right) * (1.0 - down)), (b, right * (1.0 - down)), (c, (1.0 - right) * down), (d, right * down)]
    }
}
