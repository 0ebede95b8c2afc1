//! The plans from single photos, each of which is in doubt of its scale and of its walls.

use super::adjustment::{Length, adjust, grow};
use super::floor::{Agreement, agreements};
use super::link::Link;
use super::refinement::{Scale, refine};
use super::spaces::{self, Plan};
use super::{Pose, Station, placed};
use crate::monocular::HeightPrior;

/// Each round finds anew which wall each column of each photo shows.
const ROUNDS: usize = 3;

/// A taped height is that of the first space.
pub(super) fn plans(
    stations: &[Station],
    poses: &mut [Option<Pose>],
    links: &[Link],
    taped_m: Option<f32>,
) -> Vec<Plan> {
    scale_by_floor(stations, poses, links, taped_m);
    let placed = placed(stations, poses);
    let mut plans = spaces::plans(&placed);
    for _ in 0..ROUNDS {
        refine(&mut plans, &placed, links, None);
    }
    if let Some(factor) = taped_m.map(|taped_m| taped_m / plans[0].height_m) {
        grow(poses, factor.ln());
        poses.iter_mut().flatten().for_each(|pose| pose.log_camera = factor.ln());
        for plan in &mut plans {
            plan.outline.corners.iter_mut().for_each(|corner| *corner *= factor);
            plan.height_m *= factor;
        }
    }
    plans
}

fn scale_by_floor(stations: &[Station], poses: &mut [Option<Pose>], links: &[Link], taped_m: Option<f32>) {
    let plans_at = |poses: &[Option<Pose>]| spaces::plans(&placed(stations, poses));
    let floors = agreements(&placed(stations, poses), &plans_at(poses));
    let adjust_to = |poses: &mut [Option<Pose>], peak: fn(&Agreement, f32) -> Option<f32>| {
        let length = |&(ends, ref floor): &([usize; 2], Agreement)| {
            Some(Length { ends, metres: peak(floor, poses[ends[0]]?.place.distance(poses[ends[1]]?.place))? })
        };
        let lengths: Vec<Length> = floors.iter().filter_map(length).collect();
        if !lengths.is_empty() {
            adjust(stations, poses, links, &lengths);
        }
        !lengths.is_empty()
    };
    let is_known = adjust_to(poses, Agreement::clear_peak);
    // Beside a taped height, that of the camera may be a guess, so the two do not overrule a clear floor.
    let prior = HeightPrior::new(taped_m.filter(|_| !is_known));
    // Tiles agree at several distances. The foot of the walls chooses among those, and decides alone on a plain floor.
    let growth = refine(&mut plans_at(poses), &placed(stations, poses), links, Some(Scale { floors: &floors, prior }));
    grow(poses, growth);
    adjust_to(poses, Agreement::peak_near);
}
