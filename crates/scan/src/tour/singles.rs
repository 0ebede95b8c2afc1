//! The plans from single photos, each of which is in doubt of its scale and of its walls.

use super::adjustment::{Length, adjust, grow};
use super::floor::{Agreement, agreements};
use super::link::Link;
use super::refinement::{Freedom, refine};
use super::spaces::{self, Plan};
use super::{Pose, Station, placed};

/// Each round finds anew which wall each column of each photo shows.
const ROUNDS: usize = 3;

pub(super) fn plans(stations: &[Station], poses: &mut [Option<Pose>], links: &[Link], is_taped: bool) -> Vec<Plan> {
    // With a taped height, that of the camera may be a guess.
    if !is_taped {
        scale_by_floor(stations, poses, links);
    }
    let placed = placed(stations, poses);
    let mut plans = spaces::plans(&placed);
    for _ in 0..ROUNDS {
        refine(&mut plans, &placed, links, if is_taped { Freedom::Walls } else { Freedom::Ceilings });
    }
    plans
}

fn scale_by_floor(stations: &[Station], poses: &mut [Option<Pose>], links: &[Link]) {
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
    };
    adjust_to(poses, Agreement::clear_peak);
    // Tiles agree at several distances. The foot of the walls chooses among those, and decides alone on a plain floor.
    let growth = refine(&mut plans_at(poses), &placed(stations, poses), links, Freedom::Scale(&floors));
    grow(poses, growth);
    adjust_to(poses, Agreement::peak_near);
}
