//! Which positions stand in one space, and its plan and height.

use glam::{Vec2, Vec3};
use panaural_room::Outline;

use super::{Placed, plan};
use crate::storey::weighted_median;

/// Positions stand in one space if they share so much of the smaller of their plans.
const LEAST_OVERLAP: f32 = 0.25;

/// A space before its contents are known.
pub(super) struct Plan {
    pub outline: Outline,
    pub height_m: f32,
    /// The indices of the stations in it.
    pub positions: Vec<usize>,
}

impl Plan {
    pub fn members<'a>(&self, placed: &[Option<Placed<'a>>]) -> Vec<Placed<'a>> {
        self.positions.iter().filter_map(|&index| placed[index]).collect()
    }

    pub fn camera_m(&self, placed: &[Option<Placed>]) -> f32 {
        leader(&self.members(placed)).position().z
    }
}

pub(super) fn plans(placed: &[Option<Placed>]) -> Vec<Plan> {
    let outlines: Vec<Option<Outline>> = placed.iter().map(|each| each.map(|each| each.outline())).collect();
    let mut group_of: Vec<usize> = (0..placed.len()).collect();
    for [first, second] in super::pairs(placed.len()) {
        if outlines[first].as_ref().zip(outlines[second].as_ref()).is_some_and(|(a, b)| overlap(a, b) > LEAST_OVERLAP) {
            let (kept, gone) = (group_of[first].min(group_of[second]), group_of[first].max(group_of[second]));
            group_of.iter_mut().filter(|group| **group == gone).for_each(|group| *group = kept);
        }
    }
    let mut plans = Vec::<Plan>::new();
    for group in 0..placed.len() {
        let (positions, others): (Vec<usize>, Vec<usize>) =
            (0..placed.len()).filter(|&index| placed[index].is_some()).partition(|&index| group_of[index] == group);
        let [own, others] = [&positions, &others].map(|those| Vec::from_iter(those.iter().flat_map(|&at| placed[at])));
        if own.is_empty() {
            continue;
        }
        let taken: Vec<Outline> = plans.iter().map(|plan| plan.outline.clone()).collect();
        let outline = plan::fuse(&own, &others, &taken).or_else(|| taken.is_empty().then(|| leader(&own).outline()));
        plans.extend(outline.map(|outline| Plan { outline, height_m: height_m(&own), positions }));
    }
    plans
}

/// The one whose own scan is trusted most.
pub(super) fn leader<'a>(own: &[Placed<'a>]) -> Placed<'a> {
    let trust = |each: &Placed| each.trust(each.pose.place);
    *own.iter().max_by(|a, b| trust(a).total_cmp(&trust(b))).expect("a space has a position")
}

fn overlap(first: &Outline, second: &Outline) -> f32 {
    let (smaller, larger) = if first.area_m2() < second.area_m2() { (first, second) } else { (second, first) };
    let (min, max) = smaller.bounds();
    let grid = (0..1600).map(|at| min + (max - min) * (Vec2::new((at % 40) as f32, (at / 40) as f32) + 0.5) / 40.0);
    let within = grid.filter(|&place| smaller.contains(place));
    within.clone().filter(|&place| larger.contains(place)).count() as f32 / within.count() as f32
}

fn height_m(own: &[Placed]) -> f32 {
    let height = |each: &Placed| (each.on_shell(Vec3::Z * each.station.model.height_m).z, each.trust(each.pose.place));
    let heights: Vec<(f32, f32)> = own.iter().map(height).collect();
    let median_m = weighted_median(&mut heights.clone()).expect("a space has a position");
    let near = heights.iter().filter(|(height_m, _)| (height_m / median_m - 1.0).abs() < 0.05);
    near.clone().map(|(height_m, weight)| height_m * weight).sum::<f32>() / near.map(|each| each.1).sum::<f32>()
}
