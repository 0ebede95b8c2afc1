//! How badly a wall of the joined plan fits the photos at each distance: by its edges, its corners and the features on it.

use glam::{Vec2, Vec3};
use panaural_room::Edge;

use super::Placed;
use super::features::Height;
use super::link::Link;
use super::spaces::Plan;
use crate::layout::{COLUMNS, azimuth_of};
use crate::monocular::{BOUNDARY_COST, Boundaries, wall_toward};

// The costs are in the units of the layout's chain. They were set on staged buildings with seeds below 100.
/// Of the logarithms of distances, heights and scales.
pub(super) const STEP: f32 = 0.003;
/// How many steps a wall may move either way in one round.
const WALL_STEPS: i32 = 70;
/// Enough for a wall's moves and the whole tour's growth together.
const PROFILE_STEPS: i32 = 320;
/// For moving a wall by all of [`WALL_STEPS`], which keeps it in place where no photo shows its edges.
const MOVE_COST: f32 = 2.0;
/// For the root of the number of triangulated features on a wall, since they err alike.
const ON_WALL_GAIN: f32 = 0.8;
/// Likewise for those behind it, but for what is so far behind that it must show through an opening.
const BEHIND_COST: f32 = 0.5;
const THROUGH_OPENING_M: f32 = 0.8;
/// For each photo that shows an upright line at a corner, within this angle. A line of this strength counts half.
const CORNER_GAIN: f32 = 3.0;
const CORNER_SLACK: f32 = 0.004;
const HALF_A_CORNER: f32 = 0.2;
/// The usual error of a feature's direction, and the relief of a wall.
const DIRECTION: f32 = 0.002;
const RELIEF_M: f32 = 0.02;
/// A feature that is nearer than these to the floor or the ceiling may lie on that.
const MARGINS_M: [f32; 2] = [0.3, 0.1];

/// Where a single photo shows the walls to end.
pub(super) struct Edges {
    pub boundaries: Boundaries,
    /// From the station's frame to that of the boundaries.
    pub yaw: f32,
}

/// One position's view of one wall.
struct Sighting {
    distance_m: f32,
    /// The cost of its head and of its foot, by the steps by which their slopes are steeper than now.
    profiles: [Vec<f32>; 2],
}

pub(super) struct Wall {
    /// The moves outward that it may make.
    pub moves_m: Vec<f32>,
    /// For each move: what does not depend on the ceiling or the scale.
    costs: Vec<f32>,
    /// Each with the steps by which each move takes the wall farther from it.
    sightings: Vec<(Sighting, Vec<i32>)>,
}

/// A feature where its two rays meet.
pub(super) struct Point {
    place: Vec3,
    /// Its usual error, which lies along its rays.
    error: Vec3,
}

pub(super) fn points(placed: &[Option<Placed>], links: &[Link]) -> Vec<Point> {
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

pub(super) fn walls_of(plan: &Plan, placed: &[Option<Placed>], points: &[Point]) -> Vec<Wall> {
    let members = plan.members(placed);
    let mut sightings: Vec<Vec<Sighting>> = plan.outline.edges().map(|_| Vec::new()).collect();
    for (wall, sighting) in members.iter().flat_map(|&each| sightings_from(each, plan)) {
        sightings[wall].push(sighting);
    }
    let wall = |(index, (edge, sightings)): (usize, (Edge, Vec<Sighting>))| {
        let nearest_m = sightings.iter().map(|each| each.distance_m).reduce(f32::min).unwrap_or(0.0);
        let moves_m: Vec<f32> =
            (-WALL_STEPS..=WALL_STEPS).map(|steps| nearest_m * (STEP * steps as f32).exp_m1()).collect();
        let depths = depths_behind(edge, plan.height_m, points);
        let cost = |(steps, &by_m): (i32, &f32)| {
            let moved = plan.outline.with_walls_moved(|each| if each == index { by_m } else { 0.0 }).corners;
            let shown = [index, (index + 1) % moved.len()].map(|at| corner_shown(moved[at], plan, at, &members));
            MOVE_COST * steps.abs() as f32 / WALL_STEPS as f32 - CORNER_GAIN * (shown[0] + shown[1])
                + cost_of_features(&depths, by_m)
        };
        let with_steps = |sighting: Sighting| {
            let farther = |by_m: &f32| ((by_m / sighting.distance_m).ln_1p() / STEP).round() as i32;
            let steps = moves_m.iter().map(farther).collect();
            (sighting, steps)
        };
        let sightings = sightings.into_iter().map(with_steps).collect();
        Wall { costs: (-WALL_STEPS..).zip(&moves_m).map(cost).collect(), moves_m, sightings }
    };
    plan.outline.edges().zip(sightings).enumerate().map(wall).collect()
}

/// Of the features before and behind a wall: how far behind each is, and the usual error of that.
fn depths_behind(wall: Edge, height_m: f32, points: &[Point]) -> Vec<[f32; 2]> {
    let depth = |&Point { place, error }: &Point| {
        let offset = place.truncate() - wall.from;
        let is_abreast = (0.0..wall.length()).contains(&wall.along().dot(offset))
            && (MARGINS_M[0]..height_m - MARGINS_M[1]).contains(&place.z);
        is_abreast.then(|| [-wall.inward().dot(offset), wall.inward().dot(error.truncate()).hypot(RELIEF_M)])
    };
    points.iter().filter_map(depth).collect()
}

fn cost_of_features(depths: &[[f32; 2]], moved_m: f32) -> f32 {
    let (mut on_wall, mut behind) = (0.0f32, 0.0f32);
    for [depth_m, error_m] in depths {
        on_wall += (-0.5 * ((depth_m - moved_m) / error_m).powi(2)).exp();
        behind += f32::from((2.0 * error_m..THROUGH_OPENING_M).contains(&(depth_m - moved_m)));
    }
    BEHIND_COST * behind.sqrt() - ON_WALL_GAIN * on_wall.sqrt()
}

/// In how many photos an upright line shows at a place, of those that see this corner of the plan.
fn corner_shown(place: Vec2, plan: &Plan, corner: usize, members: &[Placed]) -> f32 {
    let sees = |each: &&Placed| {
        let (heading, distance_m) = (plan.outline.corners[corner] - each.pose.place).normalize_and_length();
        wall_toward(plan.outline.edges(), each.pose.place, heading).is_none_or(|met| met.1 > distance_m - 0.01)
    };
    let shown = |each: &Placed| {
        let azimuth = (place - each.pose.place).to_angle() - each.pose.yaw;
        let line = |aside: f32| each.station.features.upright_line(azimuth + aside, Height::High);
        let strength = (line(-CORNER_SLACK) + line(0.0) + line(CORNER_SLACK)) / 3.0;
        strength / (strength + HALF_A_CORNER)
    };
    members.iter().filter(sees).map(shown).sum()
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
    pub fn head(&self, steps: i32) -> Vec<f32> {
        self.with_side(self.costs.clone(), 0, steps)
    }

    /// For each move, once all has grown by so many steps.
    pub fn foot(&self, growth: i32) -> Vec<f32> {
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
