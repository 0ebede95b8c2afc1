//! The walls, the ceilings and the scale that fit all single photos at once.
//!
//! One photo may mistake a skirting, a shadow or a stage's edge for the foot of a wall, and a cupboard's top for its head. From
//! another place the same mistake gives another distance, so only the true wall fits them all.

use glam::{Vec2, Vec3};
use panaural_room::{Edge, Outline};

use super::Placed;
use super::floor::Agreement;
use super::link::Link;
use super::plan::THINNEST_WALL_M;
use super::spaces::Plan;
use crate::layout::{COLUMNS, azimuth_of};
use crate::monocular::{BOUNDARY_COST, Boundaries, USUAL_HEIGHT, wall_toward};

// The costs are in the units of the layout's chain. They were set on staged buildings with seeds below 100.
/// Of the logarithms of distances, heights and scales.
const STEP: f32 = 0.003;
/// How many steps each may move either way in one round.
const WALL_STEPS: i32 = 70;
const CEILING_STEPS: i32 = 50;
const SCALE_STEPS: i32 = 240;
const PROFILE_STEPS: i32 = 320;
/// For moving a wall by all of [`WALL_STEPS`], which keeps it in place where no photo shows its edges.
const MOVE_COST: f32 = 2.0;
/// For the root of the number of triangulated features on a wall, since they err alike.
const ON_WALL_GAIN: f32 = 0.8;
/// Likewise for those behind it, but for what is so far behind that it must show through an opening.
const BEHIND_COST: f32 = 0.5;
const THROUGH_OPENING_M: f32 = 0.8;
/// The usual error of a feature's direction, and the relief of a wall.
const DIRECTION: f32 = 0.002;
const RELIEF_M: f32 = 0.02;

/// Where a single photo shows the walls to end.
pub(super) struct Edges {
    pub boundaries: Boundaries,
    /// From the station's frame to that of the boundaries.
    pub yaw: f32,
}

/// What may change: each includes the one before.
#[derive(Clone, Copy)]
pub(super) enum Freedom<'a> {
    Walls,
    Ceilings,
    /// With what the floor says between pairs of stations.
    Scale(&'a [([usize; 2], Agreement)]),
}

/// One position's view of one wall.
struct Sighting {
    distance_m: f32,
    /// The cost of its head and of its foot, by the steps by which their slopes are steeper than now.
    profiles: [Vec<f32>; 2],
}

struct Wall {
    /// The moves outward that it may make.
    moves_m: Vec<f32>,
    /// For each move: what does not depend on the ceiling or the scale.
    costs: Vec<f32>,
    /// Each with the steps by which each move takes the wall farther from it.
    sightings: Vec<(Sighting, Vec<i32>)>,
}

/// A feature where its two rays meet.
struct Point {
    place: Vec3,
    /// Its usual error, which lies along its rays.
    error: Vec3,
}

/// Moves the walls and ceilings, and returns the logarithm of the factor by which they and the positions are too small.
pub(super) fn refine(plans: &mut [Plan], placed: &[Option<Placed>], links: &[Link], freedom: Freedom) -> f32 {
    let points = points(placed, links);
    let walls: Vec<Vec<Wall>> = plans.iter().map(|plan| walls_of(plan, placed, &points)).collect();
    let (ceiling_steps, scale_steps, floors) = match freedom {
        Freedom::Walls => (0, 0, &[][..]),
        Freedom::Ceilings => (CEILING_STEPS, 0, &[][..]),
        Freedom::Scale(floors) => (CEILING_STEPS, SCALE_STEPS, floors),
    };
    // By space, step of the ceiling, wall and move.
    let ceilings: Vec<Vec<Vec<Vec<f32>>>> = walls
        .iter()
        .map(|walls| {
            (-ceiling_steps..=ceiling_steps).map(|steps| walls.iter().map(|wall| wall.head(steps)).collect()).collect()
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
            (USUAL_HEIGHT.of(camera_m + above_m) + heads.iter().zip(&feet).map(least).sum::<f32>(), steps)
        };
        let all = (-ceiling_steps..).zip(&ceilings[space]).map(under);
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

fn points(placed: &[Option<Placed>], links: &[Link]) -> Vec<Point> {
    let mut points = Vec::new();
    for link in links {
        let [Some(first), Some(second)] = link.ends.map(|end| placed[end]) else { continue };
        for place in link.matches.iter().filter_map(|each| each.point([first, second])) {
            let [near, far] = [first, second].map(|end| place - end.position());
            let error =
                DIRECTION * near.length().hypot(far.length()) / near.normalize().cross(far.normalize()).length();
            let error = error * (near + far).normalize_or(near.normalize());
            points.push(Point { place, error });
        }
    }
    points
}

fn likelihood(miss_m: f32, error_m: f32) -> f32 {
    (-0.5 * (miss_m / error_m.hypot(RELIEF_M)).powi(2)).exp()
}

fn walls_of(plan: &Plan, placed: &[Option<Placed>], points: &[Point]) -> Vec<Wall> {
    let mut sightings: Vec<Vec<Sighting>> = plan.outline.edges().map(|_| Vec::new()).collect();
    for each in plan.positions.iter().filter_map(|&index| placed[index]) {
        sightings_from(each, plan).into_iter().for_each(|(wall, sighting)| sightings[wall].push(sighting));
    }
    let wall = |(edge, sightings): (Edge, Vec<Sighting>)| {
        let nearest_m = sightings.iter().map(|each| each.distance_m).reduce(f32::min).unwrap_or(0.0);
        let moves_m: Vec<f32> =
            (-WALL_STEPS..=WALL_STEPS).map(|steps| nearest_m * (STEP * steps as f32).exp_m1()).collect();
        let before: Vec<(f32, f32)> = points
            .iter()
            .filter(|point| (0.3..plan.height_m - 0.1).contains(&point.place.z))
            .filter(|point| (0.0..edge.length()).contains(&edge.along().dot(point.place.truncate() - edge.from)))
            .map(|point| {
                [edge.from - point.place.truncate(), point.error.truncate()].map(|each| edge.inward().dot(each)).into()
            })
            .collect();
        let cost = |(steps, by_m): (i32, &f32)| {
            let on_wall: f32 = before.iter().map(|&(behind_m, error_m)| likelihood(behind_m - by_m, error_m)).sum();
            let is_behind = |&&(behind_m, error_m): &&(f32, f32)| {
                (2.0 * error_m.hypot(RELIEF_M)..THROUGH_OPENING_M).contains(&(behind_m - by_m))
            };
            let behind = before.iter().filter(is_behind).count() as f32;
            MOVE_COST * steps.abs() as f32 / WALL_STEPS as f32 - ON_WALL_GAIN * on_wall.sqrt()
                + BEHIND_COST * behind.sqrt()
        };
        let with_steps = |sighting: Sighting| {
            let steps = moves_m.iter().map(|by_m| ((by_m / sighting.distance_m).ln_1p() / STEP).round() as i32);
            let steps = steps.collect();
            (sighting, steps)
        };
        let sightings = sightings.into_iter().map(with_steps).collect();
        Wall { costs: (-WALL_STEPS..).zip(&moves_m).map(cost).collect(), moves_m, sightings }
    };
    plan.outline.edges().zip(sightings).map(wall).collect()
}

/// With the index of each one's wall.
fn sightings_from(placed: Placed, plan: &Plan) -> Vec<(usize, Sighting)> {
    let Some(Edges { boundaries, yaw }) = &placed.station.edges else { return Vec::new() };
    let (position, mut found) = (placed.position(), Vec::<(usize, Sighting)>::new());
    let factors: Vec<f32> = (-PROFILE_STEPS..=PROFILE_STEPS).map(|steps| (STEP * steps as f32).exp()).collect();
    for column in 0..COLUMNS {
        let own = Vec2::from_angle(azimuth_of(column as f32) - yaw);
        let heading = Vec2::from_angle(placed.pose.yaw).rotate(own);
        let Some((wall, reach_m)) = wall_toward(plan.outline.edges(), placed.pose.place, heading) else { continue };
        let inward = plan.outline.edges().nth(wall).expect("it was met").inward();
        let distance_m = -reach_m * inward.dot(heading);
        if distance_m <= 0.0 {
            continue;
        }
        let at = found.iter().position(|each| each.0 == wall).unwrap_or_else(|| {
            let profiles = [(); 2].map(|()| vec![0.0; factors.len()]);
            found.push((wall, Sighting { distance_m, profiles }));
            found.len() - 1
        });
        let rise = placed.pose.tilt.perp_dot(own);
        for (profile, level_m) in found[at].1.profiles.iter_mut().zip([plan.height_m - position.z, -position.z]) {
            for (cost, factor) in profile.iter_mut().zip(&factors) {
                let slope = factor * level_m / reach_m;
                *cost += BOUNDARY_COST * boundaries.cost(column, slope - rise * (1.0 + slope * slope));
            }
        }
    }
    found
}

impl Wall {
    /// For each move, under a ceiling that is so many steps farther above the cameras.
    fn head(&self, steps: i32) -> Vec<f32> {
        self.with_side(self.costs.clone(), 0, steps)
    }

    /// For each move, once all has grown by so many steps.
    fn foot(&self, growth: i32) -> Vec<f32> {
        self.with_side(vec![0.0; self.costs.len()], 1, -growth)
    }

    fn with_side(&self, mut costs: Vec<f32>, side: usize, steeper: i32) -> Vec<f32> {
        for (sighting, farther) in &self.sightings {
            for (cost, steps) in costs.iter_mut().zip(farther) {
                *cost +=
                    sighting.profiles[side][(PROFILE_STEPS + steeper - steps).clamp(0, 2 * PROFILE_STEPS) as usize];
            }
        }
        costs
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, vec2};
    use panaural_room::Camera;

    use super::super::{Pose, Station};
    use super::*;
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
            features: Default::default(),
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
        let growth = refine(&mut plans, &placed, &[], Freedom::Scale(&[])).exp();
        assert!((growth * shrunk - 1.0).abs() < 0.01, "{growth}");
        assert!((growth * (plans[0].height_m - CAMERA_M) - 1.2).abs() < 0.015);
        assert!((growth * plans[0].outline.bounds().1).distance(vec2(4.0, 2.5)) < 0.04);

        let mut plans = [plan(vec2(-2.0, -1.5), vec2(3.75, 2.5)), plan(vec2(3.95, -1.5), vec2(8.0, 2.5))];
        refine(&mut plans, &placed, &[], Freedom::Ceilings);
        assert!(!plans[0].outline.overlaps(&plans[1].outline, 0.005));
    }
}
