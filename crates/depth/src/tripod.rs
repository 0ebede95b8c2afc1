//! Where the tripod is.
//!
//! What is fixed to the camera shows no parallax, and what stands on the floor under it is too near and too steep to
//! match. Either way it is no part of the room.

use glam::Vec3;

use crate::Grid;
use crate::measurement::Measurement;
use crate::sets::DisjointSets;
use crate::sphere::Sphere;

/// A tripod's head and brackets reach no higher than this sine of the elevation.
pub const HIGHEST: f32 = -0.45;
/// Under this sine of the elevation there is always some of it, or the patch that the camera puts over it.
const ALWAYS_BELOW: f32 = -0.94;
/// Its parts hang together down to this sine of the elevation at least.
const ROOTED_BELOW: f32 = -0.88;
/// Its legs spread no farther from the pole.
const RADIUS_M: f32 = 0.4;
/// A point this far under the camera has next to no parallax.
const DEEPEST_M: f32 = 6.0;
const CELLS: (usize, usize) = (128, 64);
/// An edge with this slope, in grey levels per pixel, would have been matched if it were in the room.
const PLAIN_EDGE: f32 = 3.0;
const FEWEST_CELLS: usize = 5;

/// Marks the tripod on the grid of the measurement. `picture` is the first view there, of any size.
pub fn find(measurement: &Measurement, picture: &Grid<f32>, up: Vec3, baseline_m: f32) -> Grid<bool> {
    let sphere = Sphere::new(picture.equirect());
    let (side, scale) = (picture.width / CELLS.0, measurement.nearness.width / picture.width);
    let rise = |(x, y): (usize, usize)| sphere.direction((x * side + side / 2, y * side + side / 2)).dot(up);
    let is_suspect = Grid::from_fn(CELLS.0, CELLS.1, |x, y| {
        if rise((x, y)) > HIGHEST {
            return false;
        }
        let (mut against, mut for_room) = (0, 0);
        for at in (0..side * side).map(|index| (x * side + index % side, y * side + index / side)) {
            let fine = (at.0 * scale, at.1 * scale);
            if measurement.error[fine].is_finite() {
                let point = sphere.direction(at) * baseline_m / measurement.nearness[fine];
                let is_room = point.reject_from_normalized(up).length() > RADIUS_M && -point.dot(up) < DEEPEST_M;
                *(if is_room { &mut for_room } else { &mut against }) += 1;
            } else if picture.gradient(at).y.abs() > PLAIN_EDGE {
                against += 1;
            }
        }
        against > for_room.max(side * side / 10)
    });

    let cells = || (0..CELLS.1).flat_map(|y| (0..CELLS.0).map(move |x| (x, y)));
    let index = |(x, y): (usize, usize)| y * CELLS.0 + x % CELLS.0;
    let mut parts = DisjointSets::new(CELLS.0 * CELLS.1);
    for (x, y) in cells().filter(|&(x, y)| is_suspect[(x, y)] && y + 1 < CELLS.1) {
        for other in [(x + 1, y), (x + CELLS.0 - 1, y + 1), (x, y + 1), (x + 1, y + 1)].map(index) {
            if is_suspect.values[other] {
                parts.join(index((x, y)), other);
            }
        }
    }
    let roots: Vec<_> =
        cells().filter(|&at| is_suspect[at] && rise(at) < ROOTED_BELOW).map(|at| parts.root(index(at))).collect();
    // The sine of the elevation up to which each column is covered.
    let mut tops = [ALWAYS_BELOW; CELLS.0];
    for at in cells().filter(|&at| parts.size(index(at)) >= FEWEST_CELLS && roots.contains(&parts.root(index(at)))) {
        for column in [at.0 + CELLS.0 - 1, at.0, at.0 + 1].map(|x| x % CELLS.0) {
            tops[column] = tops[column].max((rise(at).asin() + std::f32::consts::PI / CELLS.1 as f32).sin());
        }
    }
    let (fine, width) = (Sphere::new(measurement.nearness.equirect()), measurement.nearness.width);
    let tops: Vec<f32> = (0..width).map(|x| tops[x * CELLS.0 / width]).collect();
    Grid::from_fn(width, measurement.nearness.height, |x, y| fine.direction((x, y)).dot(up) < tops[x])
}
