//! Matches turned into depth, in the rig's frame.

use crate::Grid;
use crate::matching::Matches;
use crate::sphere::Sphere;

/// Beyond this many baselines, depth is reported as this many.
pub const FARTHEST: f32 = 300.0;
/// Nearer than this many radians to an epipole there is too little parallax to measure.
const BLIND_ANGLE: f32 = 0.17;
/// The standard error, as a share of the depth, at which the confidence is one half.
const HALF_TRUSTED_ERROR: f32 = 0.05;
const PLANE_CONFIDENCE: f32 = 0.2;
const FILL_CONFIDENCE: f32 = 0.05;

pub struct Measurement {
    pub nearness: Grid<f32>,
    /// The standard error of the nearness: infinite where it was filled in.
    pub error: Grid<f32>,
    /// Where both views chose the same match, measurable or not.
    pub is_mutual: Grid<bool>,
    /// Where nothing of the room can be measured: at the epipoles, and behind the tripod.
    pub is_hidden: Grid<bool>,
}

impl Measurement {
    pub fn triangulate(matches: Matches) -> Self {
        let Matches { disparity, error, is_mutual } = matches;
        let (grid, width, height) = (disparity.equirect(), disparity.width, disparity.height);
        let sphere = Sphere::new(grid);
        let blind_rows = (BLIND_ANGLE * sphere.pixels_per_radian()) as usize;
        let sighted = blind_rows..height - blind_rows;
        let nearness = Grid::from_rows(
            width,
            height,
            #[inline(always)]
            |y, row| {
                let y = y.clamp(blind_rows, height - 1 - blind_rows);
                for (nearness, &disparity) in row.iter_mut().zip(disparity.row(y)) {
                    *nearness = sphere.nearness(y, disparity).max(1.0 / FARTHEST);
                }
            },
        );
        let error = Grid::from_rows(
            width,
            height,
            #[inline(always)]
            |y, row| {
                let blindness = if sighted.contains(&y) { 0.0 } else { f32::INFINITY };
                for ((result, &error), &nearness) in row.iter_mut().zip(error.row(y)).zip(nearness.row(y)) {
                    *result = error / sphere.sensitivity(y, nearness) + blindness;
                }
            },
        );
        let is_hidden = Grid::from_rows(width, height, |y, row| row.fill(!sighted.contains(&y)));
        Self { nearness, error, is_mutual, is_hidden }
    }

    pub fn hide(&mut self, mask: &Grid<bool>) {
        let pixels = self.error.values.iter_mut().zip(&mut self.is_hidden.values);
        for ((error, is_hidden), &is_masked) in pixels.zip(&mask.values) {
            *error = if is_masked { f32::INFINITY } else { *error };
            *is_hidden |= is_masked;
        }
    }

    /// From 0 to 1, given which pixels lie on a fitted plane.
    pub fn confidence(&self, is_flat: &Grid<bool>) -> Grid<f32> {
        let width = self.error.width;
        Grid::from_rows(
            width,
            self.error.height,
            #[inline(always)]
            |y, row| {
                let (nearness, error, is_hidden, is_flat) =
                    (self.nearness.row(y), self.error.row(y), self.is_hidden.row(y), is_flat.row(y));
                for (x, confidence) in row.iter_mut().enumerate() {
                    let measured = 1.0 / (1.0 + (error[x] / (HALF_TRUSTED_ERROR * nearness[x])).powi(2));
                    let guessed = if is_flat[x] { PLANE_CONFIDENCE } else { FILL_CONFIDENCE };
                    *confidence = if is_hidden[x] {
                        0.0
                    } else if measured > guessed {
                        measured
                    } else {
                        guessed
                    };
                }
            },
        )
    }
}
