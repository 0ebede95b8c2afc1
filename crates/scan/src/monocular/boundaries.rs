//! For each column of a level photo, how likely the walls are to meet the ceiling and the floor at each row.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec2};
use image::RgbImage;
use rayon::prelude::*;

use super::GRID;
use super::perceptron::Perceptron;
use super::wall_mask::WallMask;
use crate::layout::{COLUMNS, azimuth_of};

/// A boundary is sought at the edges of so many rows from the horizon, which reach 78°.
pub(super) const ROWS: usize = 235;
const ROWS_PER_RADIAN: f32 = GRID.height as f32 / PI;
/// At these rows from the one in question, the network sees the mask, the photo's edges and its lightness.
const MASK_OFFSETS: [isize; 9] = [-24, -12, -6, -3, 0, 3, 6, 12, 24];
const EDGE_REACH: isize = 12;
const LIGHTNESS_OFFSETS: [isize; 10] = [-17, -11, -7, -4, -2, 1, 3, 6, 10, 16];
pub(super) const INPUTS: usize = 4 + MASK_OFFSETS.len() + 2 * EDGE_REACH as usize + 1 + LIGHTNESS_OFFSETS.len();
const MARGIN: usize = 26;
/// Added to a colour's level before its logarithm is taken, so that noise in the dark makes no edges.
const BLACK_LEVEL: f32 = 20.0;
/// The step in that logarithm that a white wall makes against a white ceiling.
const FAINT_EDGE: f32 = 0.004;
/// No row is less likely than this, since a beam or a cupboard may mislead a whole column.
const LEAST_PROBABILITY: f32 = 0.001;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Ceiling,
    Floor,
}

/// By side, and by the layout's columns: the negative log probability of each row.
#[derive(Clone)]
pub struct Boundaries([Vec<[f32; ROWS]>; 2]);

/// One column from the horizon to the zenith or the nadir, with a margin at both ends.
pub(super) struct Profile {
    side: Side,
    mask: Vec<f32>,
    edges: Vec<f32>,
    lightness: Vec<f32>,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Ceiling, Side::Floor];
}

/// The row, counted from the horizon, at which the tangent of the elevation has this size.
pub(super) fn row_of(slope: f32) -> f32 {
    slope.abs().atan() * ROWS_PER_RADIAN
}

impl Boundaries {
    /// `level` is the photo in the mask's frame, at the size of [`GRID`].
    pub(super) fn new(network: &Perceptron, level: &RgbImage, mask: &WallMask) -> Self {
        let of_column = |side: Side, column: usize| {
            let scores = network.apply(Profile::new(level, mask, side, column).inputs());
            let best = scores.iter().copied().fold(f32::MIN, f32::max);
            let total: f32 = scores.iter().map(|score| (score - best).exp()).sum();
            std::array::from_fn(|row| -((scores[row] - best).exp() / total + LEAST_PROBABILITY).ln())
        };
        Self(Side::BOTH.map(|side| (0..COLUMNS).into_par_iter().map(|column| of_column(side, column)).collect()))
    }

    /// From the sizes of the slopes of each column's head and foot.
    #[cfg(test)]
    pub(crate) fn from_fn(slopes: impl Fn(usize) -> [f32; 2]) -> Self {
        let costs = |slope: f32| std::array::from_fn(|row| (row as f32 - row_of(slope)).powi(2).min(7.0));
        Self([0, 1].map(|side| (0..COLUMNS).map(|column| costs(slopes(column)[side])).collect()))
    }

    /// `slope` is the tangent of the boundary's elevation, and so is negative at the floor.
    pub(crate) fn cost(&self, column: usize, slope: f32) -> f32 {
        let (costs, row) = (&self.0[usize::from(slope < 0.0)][column], row_of(slope).min(ROWS as f32 - 1.001));
        costs[row as usize] + (costs[row as usize + 1] - costs[row as usize]) * row.fract()
    }
}

impl Profile {
    pub fn new(level: &RgbImage, mask: &WallMask, side: Side, column: usize) -> Self {
        let x = GRID.pixel(Vec2::from_angle(azimuth_of(column as f32)).extend(0.0)).x.round() as u32;
        let horizon = GRID.height as isize / 2;
        let rows = (-(MARGIN as isize)..(ROWS + MARGIN) as isize)
            .map(|row| if side == Side::Ceiling { horizon - 1 - row } else { horizon + row } as u32);
        let colour = |y: u32| {
            let sum: Vec3 = (x - 1..=x + 1).map(|x| Vec3::from(level[(x, y)].0.map(f32::from))).sum();
            (sum / 3.0 + BLACK_LEVEL).map(f32::ln)
        };
        let colours: Vec<Vec3> = rows.clone().map(colour).collect();
        let edge = |at: usize| {
            let near = |offset: isize| colours[at.saturating_add_signed(offset).min(colours.len() - 1)];
            let step = (near(1) + near(0) - near(-1) - near(-2)).length() / (4.0 * 3f32.sqrt());
            (step / FAINT_EDGE).ln_1p()
        };
        Self {
            side,
            mask: rows.map(|y| mask.toward(GRID.direction(vec2(x as f32, y as f32)))).collect(),
            edges: (0..colours.len()).map(edge).collect(),
            lightness: colours.iter().map(|colour| colour.element_sum() / 3.0).collect(),
        }
    }

    /// [`INPUTS`] values for each of the [`ROWS`].
    pub fn inputs(&self) -> Vec<f32> {
        let walls_before = wall_sums(&self.mask[MARGIN..MARGIN + ROWS]);
        let most = walls_before.iter().copied().fold(f32::MIN, f32::max);
        let mut inputs = Vec::with_capacity(ROWS * INPUTS);
        for (row, sum) in walls_before.into_iter().enumerate() {
            let near = |values: &[f32], offset: isize| values[(MARGIN + row).wrapping_add_signed(offset)];
            let (misfit, own) = (most - sum, near(&self.lightness, -1).midpoint(near(&self.lightness, 0)));
            inputs.extend([misfit.ln_1p(), misfit.min(4.0), row as f32, f32::from(self.side == Side::Ceiling)]);
            inputs.extend(MASK_OFFSETS.map(|offset| near(&self.mask, offset)));
            inputs.extend((-EDGE_REACH..=EDGE_REACH).map(|offset| near(&self.edges, offset)));
            let contrasts = LIGHTNESS_OFFSETS.map(|offset| near(&self.lightness, offset) - own);
            inputs.extend(contrasts.map(|contrast| contrast / (contrast.abs() + 0.25)));
        }
        inputs
    }
}

/// For each place along a column of the mask, the sum up to it. It is greatest where the wall ends.
pub(super) fn wall_sums(mask: &[f32]) -> Vec<f32> {
    mask.iter().scan(0.0, |sum, value| Some(std::mem::replace(sum, *sum + value))).collect()
}
