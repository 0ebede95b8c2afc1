//! The overlapping views in which the network sees a room.
//!
//! As in Kim et al., eight views of 45° reach 4.8 m from the camera, each as seen from 1.7 m behind it, so that they
//! overlap. A hall gets further rings of 16, 24 and 32 narrower views.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};

use super::grid::{Grid, VOXEL_M};
use super::network::SIZE_STEP;

const VIEWPOINT_BEHIND_M: f32 = 1.7;
const VIEW_M: f32 = 4.8;
const RING_STEP_M: f32 = 4.32;
/// Farther than these reach, a stereo pair's depth is too rough for furniture.
const RINGS: usize = 4;
pub(super) const REACH_M: Vec2 = Vec2::splat(RINGS as f32 * VIEW_M);
const BLOCK_M: f32 = SIZE_STEP as f32 * VOXEL_M;

#[derive(Clone, Copy)]
pub(super) struct View {
    pub heading: Vec2,
    start_m: f32,
    /// The tangent of half its angle.
    spread: f32,
}

pub(super) fn views() -> impl Iterator<Item = View> {
    (0..RINGS).flat_map(|ring| {
        let count = 8 * (ring + 1);
        let angle = TAU / count as f32;
        (0..count).map(move |index| View {
            heading: Vec2::from_angle(index as f32 * angle),
            start_m: ring as f32 * RING_STEP_M,
            spread: (angle / 2.0).tan(),
        })
    })
}

impl View {
    /// Ahead, and to the left.
    fn offset(&self, place: Vec2) -> Vec2 {
        vec2(self.heading.dot(place) - self.start_m, self.heading.perp_dot(place))
    }

    /// How much its answer counts at a place: 0 outside it, and less toward its rim, where it lacks context.
    pub fn say(&self, place: Vec2) -> f32 {
        const RIM_M: f32 = 0.5;
        let offset = self.offset(place);
        let half_width = (self.spread * (offset.x + self.start_m + VIEWPOINT_BEHIND_M)).min(VIEW_M / 2.0);
        ((half_width - offset.y.abs()).min(offset.x).min(VIEW_M - offset.x) / RIM_M).clamp(0.0, 1.0)
    }

    /// The part of its volume that holds the given places, if it sees any.
    pub fn grid(&self, places: impl Iterator<Item = Vec2>) -> Option<Grid> {
        let offsets = places.filter(|&place| self.say(place) > 0.0).map(|place| self.offset(place));
        let (min, max) = offsets.fold((Vec2::MAX, Vec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        // A place on the very edge could be rounded out of the grid.
        let (min, max) = (min - 0.01 * VOXEL_M, max + 0.01 * VOXEL_M);
        let first = (min / VOXEL_M).floor() * VOXEL_M;
        let corner = self.heading.rotate(first + Vec2::X * self.start_m);
        let counts = ((max - first) / BLOCK_M).ceil().to_array().map(|blocks| SIZE_STEP * blocks as usize);
        (min.x <= max.x).then_some(Grid { corner, axes: [self.heading, self.heading.perp()], counts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_in_a_hall_lies_within_the_grid_of_a_view_that_has_a_say() {
        let floor = Grid::around((vec2(-12.0, -7.0), vec2(9.0, 11.0)));
        let places = || (0..floor.columns()).map(|column| floor.place(column));
        let grids: Vec<(View, Grid)> = views().filter_map(|view| Some((view, view.grid(places())?))).collect();
        assert!(grids.iter().all(|(_, grid)| grid.counts.iter().all(|&count| count <= 60 + SIZE_STEP)));
        for place in places() {
            let seeing: Vec<&Grid> =
                grids.iter().filter(|(view, _)| view.say(place) > 0.0).map(|(_, grid)| grid).collect();
            assert!(
                !seeing.is_empty() && seeing.iter().all(|grid| grid.column(grid.coordinates(place)).is_some()),
                "{place}"
            );
        }
    }
}
