//! Matches turned into depth, in the rig's frame.

use crate::Grid;
use crate::matching::Matches;
use crate::sphere::Sphere;

/// Beyond this many baselines, depth is reported as this many.
pub const FARTHEST: f32 = 300.0;
/// Nearer than this many radians to an epipole there is too little parallax to measure.
const BLIND_ANGLE: f32 = 0.17;

pub struct Measurement {
    pub nearness: Grid<f32>,
    /// The standard error of the nearness: infinite where it was filled in.
    pub error: Grid<f32>,
}

impl Measurement {
    pub fn triangulate(matches: Matches) -> Self {
        let Matches { disparity, error } = matches;
        let (grid, width, height) = (disparity.equirect(), disparity.width, disparity.height);
        let sphere = Sphere::new(grid);
        let blind_rows = (BLIND_ANGLE * sphere.pixels_per_radian()) as usize;
        let nearness = Grid::from_rows(width, height, |y, row| {
            let y = y.clamp(blind_rows, height - 1 - blind_rows);
            for (nearness, &disparity) in row.iter_mut().zip(disparity.row(y)) {
                *nearness = sphere.nearness(y, disparity).max(1.0 / FARTHEST);
            }
        });
        let error = Grid::from_rows(width, height, |y, row| {
            let blindness = if (blind_rows..height - blind_rows).contains(&y) { 0.0 } else { f32::INFINITY };
            for ((result, &error), &nearness) in row.iter_mut().zip(error.row(y)).zip(nearness.row(y)) {
                *result = error / sphere.sensitivity(y, nearness) + blindness;
            }
        });
        Self { nearness, error }
    }

    /// Takes the masked pixels as not measured.
    pub fn forget(&mut self, mask: &Grid<bool>) {
        for (error, &is_masked) in self.error.values.iter_mut().zip(&mask.values) {
            *error = if is_masked { f32::INFINITY } else { *error };
        }
    }
}
