//! Operations on a map of disparities that keep its jumps sharp.

use crate::Grid;
use crate::grid::wrapped;

/// Neighbours whose disparities differ by more pixels lie on different surfaces.
const JUMP: f32 = 1.5;
/// A surface of fewer pixels is taken for a false match.
const SPECKLE_PIXELS: usize = 60;

/// Sets small islands to NaN.
pub fn remove_speckles(disparity: &mut Grid<f32>) {
    let (width, values) = (disparity.width, &mut disparity.values);
    let mut islands = crate::sets::DisjointSets::new(values.len());
    let is_joined = |a: usize, b: usize| (values[a] - values[b]).abs() <= 1.0;
    for start in (0..values.len()).step_by(width) {
        for index in start..start + width {
            let left = if index == start { start + width - 1 } else { index - 1 };
            let joins_left = is_joined(index, left);
            if joins_left {
                islands.join(left, index);
            }
            if start > 0 && is_joined(index, index - width) {
                let is_known = joins_left && is_joined(left, left - width) && is_joined(left - width, index - width);
                if !is_known || index == start {
                    islands.join(index - width, index);
                }
            }
        }
    }
    for (index, value) in values.iter_mut().enumerate() {
        if islands.size(index) < SPECKLE_PIXELS {
            *value = f32::NAN;
        }
    }
}

/// Gives each NaN the smaller of the nearest disparities above and below: what one view cannot see lies behind.
pub fn fill_from_background(disparity: &Grid<f32>) -> Grid<f32> {
    let mut filled = disparity.clone();
    let carry = |nearest: &mut [f32], y: usize| {
        for (nearest, &value) in nearest.iter_mut().zip(disparity.row(y)) {
            *nearest = if value.is_nan() { *nearest } else { value };
        }
    };
    let (mut above, mut below) = (vec![f32::NAN; filled.width], vec![f32::NAN; filled.width]);
    for (y, row) in filled.values.chunks_mut(disparity.width).enumerate() {
        carry(&mut above, y);
        row.copy_from_slice(&above);
    }
    for (y, row) in filled.values.chunks_mut(disparity.width).enumerate().rev() {
        carry(&mut below, y);
        // `min` and `max` pass over NaN, so a column with no match at all gets 0.
        row.iter_mut().zip(&below).for_each(|(value, &below)| *value = value.min(below).max(0.0));
    }
    filled
}

/// Moves jumps to the picture's edges, from which a matching window spreads them. Near a jump, the neighbours of like
/// brightness vote for its near or far side, and an outvoted pixel takes the mean disparity of the winners.
pub fn snap_to_edges(disparity: &Grid<f32>, picture: &Grid<f32>) -> Grid<f32> {
    const REACH: usize = 6;
    const LIKENESS_GREY_LEVELS: f32 = 8.0;
    let width = disparity.width;
    let padded = |grid: &Grid<f32>| -> Vec<_> { grid.values.chunks(width).map(|row| wrapped(row, REACH)).collect() };
    let (disparities, greys) = (padded(disparity), padded(picture));
    Grid::from_rows(width, disparity.height, |y, row| {
        let (own, own_grey) = (&disparity.row(y)[..width], &picture.row(y)[..width]);
        let [mut all, mut nearer, mut farther, mut nearer_sum, mut farther_sum] = [(); 5].map(|()| vec![0.0; width]);
        for down in (-(REACH as isize)..=REACH as isize).step_by(2) {
            let other = y.saturating_add_signed(down).min(disparity.height - 1);
            for column in (0..=2 * REACH).step_by(2) {
                let (values, greys) = (&disparities[other][column..][..width], &greys[other][column..][..width]);
                // A slanted surface changes its disparity too.
                let jump = JUMP + 0.2 * down.abs() as f32;
                for x in 0..width {
                    let contrast = (greys[x] - own_grey[x]) * (1.0 / LIKENESS_GREY_LEVELS);
                    let vote = 1.0 / (1.0 + contrast * contrast);
                    let for_nearer = if values[x] > own[x] + jump { vote } else { 0.0 };
                    let for_farther = if values[x] < own[x] - jump { vote } else { 0.0 };
                    all[x] += vote;
                    nearer[x] += for_nearer;
                    farther[x] += for_farther;
                    nearer_sum[x] += for_nearer * values[x];
                    farther_sum[x] += for_farther * values[x];
                }
            }
        }
        for x in 0..width {
            row[x] = match 0.5 * all[x] {
                half if farther[x] > half => farther_sum[x] / farther[x],
                half if nearer[x] > half => nearer_sum[x] / nearer[x],
                _ => own[x],
            };
        }
    })
}

/// Averages along both axes. Neighbours count in opposite pairs, and only if no jump lies between them, so that a
/// slanted plane stays as it is up to its rim.
pub fn smoothed(disparity: &Grid<f32>) -> Grid<f32> {
    const REACH: usize = 3;
    #[inline(always)]
    fn average(row: &mut [f32], centres: &[f32], pairs: [(&[f32], &[f32]); REACH]) {
        let (width, centres) = (row.len(), &centres[..row.len()]);
        let pairs = pairs.map(|(before, after)| (&before[..width], &after[..width]));
        for x in 0..width {
            let bends = pairs.map(|(before, after)| before[x] + after[x] - 2.0 * centres[x]);
            let bend: f32 = bends.map(|bend| if bend.abs() < JUMP { bend } else { 0.0 }).iter().sum();
            row[x] = centres[x] + bend * (1.0 / (2 * REACH + 1) as f32);
        }
    }
    Grid::from_rows(disparity.width, disparity.height, |y, row| {
        let rows = [1, 2, 3].map(|offset| (disparity.row_near(y, -offset), disparity.row_near(y, offset)));
        average(row, disparity.row(y), rows);
        let blend = wrapped(row, REACH);
        average(row, &blend[REACH..], [1, 2, 3].map(|offset| (&blend[REACH - offset..], &blend[REACH + offset..])));
    })
}

/// The disparities of a picture of twice the size: interpolated on a surface, and not across a jump.
pub fn doubled(disparity: &Grid<f32>, width: usize, height: usize) -> Grid<f32> {
    let toward = |own: f32, other: f32| if (other - own).abs() < JUMP { own + 0.25 * (other - own) } else { own };
    Grid::from_rows(width, height, |y, row| {
        let (own, other) = (disparity.row_near(y / 2, 0), disparity.row_near(y / 2, if y % 2 == 0 { -1 } else { 1 }));
        let blend: Vec<f32> = own.iter().zip(other).map(|(&own, &other)| toward(own, other)).collect();
        let (pairs, odd_column) = row.as_chunks_mut::<2>();
        for (pair, near) in pairs.iter_mut().zip(wrapped(&blend, 1).windows(3)) {
            *pair = [2.0 * toward(near[1], near[0]), 2.0 * toward(near[1], near[2])];
        }
        odd_column.fill(2.0 * blend[blend.len() - 1]);
    })
}
