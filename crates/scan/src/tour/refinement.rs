//! The walls, the ceilings and the scale that fit all single photos at once.
//!
//! One photo may mistake a skirting, a shadow or a stage's edge for the foot of a wall, and a cupboard's top for its head. From
//! another place the same mistake gives another distance, so only the true wall fits them all.

use panaural_room::{Edge, Outline};

use super::Placed;
use super::floor::Agreement;
use super::link::Link;
use super::plan::THINNEST_WALL_M;
use super::spaces::Plan;
use super::wall_costs::{STEP, Wall, points, walls_of};
use crate::monocular::HeightPrior;

/// How many steps each may move either way in one round.
const CEILING_STEPS: i32 = 50;
const SCALE_STEPS: i32 = 240;

/// What speaks of the scale, beside the foot of the walls.
#[derive(Clone, Copy)]
pub(super) struct Scale<'a> {
    /// Between pairs of stations.
    pub floors: &'a [([usize; 2], Agreement)],
    pub prior: HeightPrior,
}

/// Moves the walls and ceilings, and returns the logarithm of the factor by which they and the positions are too small.
/// That is sought only with a `scale`.
pub(super) fn refine(plans: &mut [Plan], placed: &[Option<Placed>], links: &[Link], scale: Option<Scale>) -> f32 {
    let points = points(placed, links);
    let walls: Vec<Vec<Wall>> = plans.iter().map(|plan| walls_of(plan, placed, &points)).collect();
    let scale_steps = if scale.is_some() { SCALE_STEPS } else { 0 };
    let Scale { floors, prior } = scale.unwrap_or(Scale { floors: &[], prior: HeightPrior::new(None) });
    // By space, step of the ceiling, wall and move.
    let ceilings: Vec<Vec<Vec<Vec<f32>>>> = walls
        .iter()
        .map(|walls| {
            (-CEILING_STEPS..=CEILING_STEPS).map(|steps| walls.iter().map(|wall| wall.head(steps)).collect()).collect()
        })
        .collect();
    // The least cost of a space, the steps of its ceiling at that, and the costs of the feet of its walls.
    let best_of = |space: usize, growth: i32| {
        let feet: Vec<Vec<f32>> = walls[space].iter().map(|wall| wall.foot(growth)).collect();
        let camera_m = plans[space].camera_m(placed);
        let under = |(steps, heads): (i32, &Vec<Vec<f32>>)| {
            let above_m = (plans[space].height_m - camera_m) * (STEP * (steps + growth) as f32).exp();
            let least = |(head, foot): (&Vec<f32>, &Vec<f32>)| {
                head.iter().zip(foot).fold(f32::MAX, |least, (head, foot)| least.min(head + foot))
            };
            (prior.of(camera_m + above_m) + heads.iter().zip(&feet).map(least).sum::<f32>(), steps)
        };
        let all = (-CEILING_STEPS..).zip(&ceilings[space]).map(under);
        let (cost, steps) = all.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are steps");
        (cost, steps, feet)
    };
    let cost = |growth: i32| {
        let by_floor = floors.iter().map(|(ends, agreement)| {
            let [first, second] = ends.map(|end| placed[end].expect("its ends are placed").pose.place);
            agreement.gain(first.distance(second) * (STEP * growth as f32).exp())
        });
        (0..plans.len()).map(|space| best_of(space, growth).0).sum::<f32>() - by_floor.sum::<f32>()
    };
    let costs = (-scale_steps..=scale_steps).map(|growth| (cost(growth), growth));
    let growth = costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are steps").1;

    let found: Vec<_> = (0..plans.len()).map(|space| best_of(space, growth)).collect();
    for (space, (_, steps, feet)) in found.into_iter().enumerate() {
        let camera_m = plans[space].camera_m(placed);
        plans[space].height_m = camera_m + (plans[space].height_m - camera_m) * (STEP * steps as f32).exp();
        for (index, (wall, foot)) in walls[space].iter().zip(feet).enumerate() {
            let costs = wall.head(steps).into_iter().zip(foot).map(|(head, foot)| head + foot);
            let mut moves: Vec<(f32, &f32)> = costs.zip(&wall.moves_m).collect();
            moves.sort_by(|a, b| a.0.total_cmp(&b.0));
            let moved = moves.into_iter().find_map(|(_, &by_m)| with_wall_moved(plans, space, index, by_m));
            moved.into_iter().for_each(|outline| plans[space].outline = outline);
        }
    }
    STEP * growth as f32
}

/// Unless that would fold the plan, or take the wall into another space.
fn with_wall_moved(plans: &[Plan], space: usize, wall: usize, by_m: f32) -> Option<Outline> {
    let before = &plans[space].outline;
    let outline = before.with_walls_moved(|each| if each == wall { by_m } else { 0.0 });
    let is_kept = |(old, new): (Edge, Edge)| old.along().dot(new.to - new.from) > old.length().min(0.1) / 2.0;
    let is_clear = || {
        let walled = outline.with_walls_moved(|_| THINNEST_WALL_M);
        plans.iter().enumerate().all(|(other, plan)| other == space || !walled.overlaps(&plan.outline, 0.005))
    };
    (before.edges().zip(outline.edges()).all(is_kept) && outline.is_simple() && (by_m <= 0.0 || is_clear()))
        .then_some(outline)
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec2, Vec3, vec2};
    use panaural_room::Camera;

    use super::super::{Edges, Features, Pose, Station};
    use super::*;
    use crate::layout::azimuth_of;
    use crate::monocular::{Boundaries, wall_toward};
    use crate::{Layout, Model};

    const CAMERA_M: f32 = 1.5;

    fn rectangle(min: Vec2, max: Vec2) -> Outline {
        Outline { corners: vec![min, vec2(max.x, min.y), max, vec2(min.x, max.y)] }
    }

    /// Its photo shows the edges of a room that is 2.7 m high.
    fn station(room: &Outline, place: Vec2, yaw: f32) -> Station {
        let slopes = |column: usize| {
            let heading = Vec2::from_angle(azimuth_of(column as f32) + yaw);
            [2.7 - CAMERA_M, CAMERA_M].map(|level_m| level_m / wall_toward(room.edges(), place, heading).unwrap().1)
        };
        Station {
            model: Model::bare(Layout { outline: room.clone(), pillars: Vec::new() }, 2.7),
            camera: Camera::new(Vec3::Z * CAMERA_M, Quat::IDENTITY),
            scale: 1.0,
            evidence: None,
            features: Features::blank(),
            edges: Some(Edges { boundaries: Boundaries::from_fn(slopes), yaw: 0.0 }),
        }
    }

    #[test]
    fn a_wrong_wall_ceiling_and_scale_are_found_and_no_wall_enters_the_next_space() {
        let (room, shrunk) = (rectangle(vec2(-2.0, -1.5), vec2(4.0, 2.5)), 0.9);
        let spots = [(Vec2::ZERO, 0.3), (vec2(2.0, 1.0), 2.0)];
        let stations = spots.map(|(place, yaw)| station(&room, place, yaw));
        let placed = [0, 1].map(|at| {
            let pose = Pose { place: shrunk * spots[at].0, yaw: spots[at].1, ..Pose::default() };
            Some(Placed { station: &stations[at], pose })
        });
        let plan = |min: Vec2, max: Vec2| Plan {
            outline: rectangle(shrunk * min, shrunk * max),
            height_m: CAMERA_M + shrunk * 1.25,
            positions: vec![0, 1],
        };
        let mut plans = [plan(vec2(-2.0, -1.5), vec2(3.75, 2.5))];
        let growth = refine(&mut plans, &placed, &[], Some(Scale { floors: &[], prior: HeightPrior::new(None) })).exp();
        assert!((growth * shrunk - 1.0).abs() < 0.01, "{growth}");
        assert!((growth * (plans[0].height_m - CAMERA_M) - 1.2).abs() < 0.015);
        assert!((growth * plans[0].outline.bounds().1).distance(vec2(4.0, 2.5)) < 0.04);

        let mut plans = [plan(vec2(-2.0, -1.5), vec2(3.75, 2.5)), plan(vec2(3.95, -1.5), vec2(8.0, 2.5))];
        refine(&mut plans, &placed, &[], None);
        assert!(!plans[0].outline.overlaps(&plans[1].outline, 0.005));
    }
}
