//! Dense matching of two pictures whose epipolar lines are their columns. It knows no projection.
//!
//! What the first picture shows in row `y`, the second shows in row `y - disparity` of the same column. The first
//! and last columns are neighbours, which a picture without a seam hardly notices.

mod cost;
mod semi_global;
mod subpixel;
mod tidy;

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
    let mut matches = subpixel::refine(first, second, filled, 3);
    for (error, checked) in matches.error.values.iter_mut().zip(checked.values) {
        if checked.is_nan() || *error > MEASURED_ERROR {
            *error = f32::INFINITY;
        }
    }
    matches
}

impl Matches {
    /// The matches of the same pair at twice the size. Faint texture that shows only at the smaller size, where there
    /// is less noise, keeps its match from there.
    pub(crate) fn doubled(&self, first: &Grid<f32>, second: &Grid<f32>) -> Self {
        let start = tidy::doubled(&self.disparity, first.width, first.height);
        let mut fine = subpixel::refine(first, second, start.clone(), 1);
        let rows = fine.disparity.values.chunks_mut(first.width).zip(fine.error.values.chunks_mut(first.width));
        for (y, (disparities, errors)) in rows.enumerate() {
            let (coarse_errors, start) = (self.error.row_near(y / 2, 0), start.row(y));
            for (x, (disparity, error)) in disparities.iter_mut().zip(errors).enumerate() {
                let coarse_error = 2.0 * coarse_errors[(x / 2).min(coarse_errors.len() - 1)];
                let is_finer = *error < coarse_error.min(MEASURED_ERROR);
                *disparity = if is_finer { *disparity } else { start[x] };
                *error = if is_finer && coarse_error.is_finite() { *error } else { coarse_error };
            }
        }
        fine
    }
}
