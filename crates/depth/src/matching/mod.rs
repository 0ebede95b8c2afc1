//! Dense matching of two pictures whose epipolar lines are their columns. It knows no projection.
//!
//! What the first picture shows in row `y`, the second shows in row `y - disparity` of the same column. The first
//! and last columns are neighbours, which a picture without a seam hardly notices.

mod cost;
mod semi_global;
mod subpixel;
mod tidy;

use rayon::prelude::*;
pub(crate) use subpixel::warp_row;

use crate::Grid;

/// Larger pictures are searched at half their size, and only refined at their own.
const MOST_SEARCHED_PIXELS: usize = 800_000;
/// A match counts as measured if its standard error is under this many pixels. Noise alone gives about twice as much.
const MEASURED_ERROR: f32 = 0.3;

pub struct Matches {
    /// In pixels. Where the two views disagree, it is filled in from the background.
    pub disparity: Grid<f32>,
    /// The standard error of the disparity. It is infinite where the match was filled in or there is no texture.
    pub error: Grid<f32>,
    /// Where both views chose the same match, be there enough texture to measure it or not.
    pub is_mutual: Grid<bool>,
}

/// Matches two pictures of one size, with brightness from 0 to 255, for disparities from 0 to `max_disparity`.
///
/// # Panics
/// If the sizes differ, or a side is shorter than 16 pixels.
pub fn match_columns(first: &Grid<f32>, second: &Grid<f32>, max_disparity: usize) -> Matches {
    assert!((first.width, first.height) == (second.width, second.height) && first.width.min(first.height) >= 16);
    if first.values.len() > MOST_SEARCHED_PIXELS {
        return match_columns(&first.halved(), &second.halved(), max_disparity.div_ceil(2)).doubled(first, second);
    }
    let mut checked = semi_global::search(first, second, max_disparity);
    tidy::remove_speckles(&mut checked);
    let filled = tidy::snap_to_edges(&tidy::fill_from_background(&checked), first);
    let (disparity, mut error) = subpixel::refine(first, second, filled, 3);
    let is_mutual = checked.map(|disparity| !disparity.is_nan());
    for (error, &is_mutual) in error.values.iter_mut().zip(&is_mutual.values) {
        *error = if is_mutual && *error < MEASURED_ERROR { *error } else { f32::INFINITY };
    }
    Matches { disparity, error, is_mutual }
}

impl Matches {
    /// The matches of the same pair at twice the size. Faint texture that shows only at the smaller size, where there
    /// is less noise, keeps its match from there.
    pub(crate) fn doubled(&self, first: &Grid<f32>, second: &Grid<f32>) -> Self {
        let (width, height) = (first.width, first.height);
        let start = tidy::doubled(&self.disparity, width, height);
        let (mut disparity, mut error) = subpixel::refine(first, second, start.clone(), 1);
        let rows = disparity.values.par_chunks_mut(width).zip(error.values.par_chunks_mut(width));
        rows.enumerate().for_each(|(y, (disparities, errors))| {
            let mut coarse_errors = vec![0.0; width];
            repeat_each(self.error.row_near(y / 2, 0), &mut coarse_errors);
            for (((disparity, error), &start), coarse) in
                disparities.iter_mut().zip(errors).zip(start.row(y)).zip(coarse_errors)
            {
                let is_finer = (*error < 2.0 * coarse) & (*error < MEASURED_ERROR);
                *disparity = if is_finer { *disparity } else { start };
                *error = if is_finer & coarse.is_finite() { *error } else { 2.0 * coarse };
            }
        });
        let is_mutual = Grid::from_rows(width, height, |y, row| repeat_each(self.is_mutual.row_near(y / 2, 0), row));
        Self { disparity, error, is_mutual }
    }
}

fn repeat_each<T: Copy>(short: &[T], long: &mut [T]) {
    let (pairs, odd_column) = long.as_chunks_mut::<2>();
    pairs.iter_mut().zip(short).for_each(|(pair, &value)| *pair = [value; 2]);
    odd_column.fill(short[short.len() - 1]);
}
