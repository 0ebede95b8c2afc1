//! The bundle adjustment: the poses and scales at which all links agree best.

use glam::{Vec2, Vec3};
use nalgebra::{DMatrix, DVector};

use super::features::main_axis;
use super::link::{Link, Match};
use super::{Placed, Pose, Station};

const UNKNOWNS: usize = 6;
const ROUNDS: usize = 12;
/// The usual errors: of a feature's direction, of a scan's distance as a share of it, of its level and of its scale.
const DIRECTION: f32 = 0.003;
const DEPTH: f32 = 0.03;
const TILT: f32 = 0.008;
const SCALE: f32 = 0.05;
const LENGTH_M: f32 = 0.01;
/// A length that is off by more usual errors than this pulls no harder.
const HUBER: f32 = 10.0;
/// The errors of one link's matches go together, so they count as at most so many.
const MOST_MATCHES: f32 = 40.0;
/// So more than these would add only time.
const MOST_SAMPLED: usize = 300;

/// The distance of two stations, as the floor between them gives it.
pub(super) struct Length {
    pub ends: [usize; 2],
    pub metres: f32,
}

impl Length {
    fn now(&self, poses: &[Option<Pose>]) -> Vec2 {
        let [first, second] = self.ends.map(|end| poses[end].expect("its ends are placed").place);
        second - first
    }
}

/// Afterwards the first placed position is the origin, and the walls follow the axes.
pub(super) fn adjust(stations: &[Station], poses: &mut [Option<Pose>], links: &[Link], lengths: &[Length]) {
    let mut growths: Vec<f32> = match lengths {
        [] => poses.iter().flatten().map(|pose| -pose.log_scale).collect(),
        _ => lengths.iter().map(|length| (length.metres / length.now(poses).length()).ln()).collect(),
    };
    growths.sort_by(f32::total_cmp);
    grow(poses, growths[growths.len() / 2].midpoint(growths[(growths.len() - 1) / 2]));
    (0..ROUNDS).for_each(|_| step(stations, poses, links, lengths));
    let placed = || stations.iter().zip(&*poses).filter_map(|(station, &pose)| Some(Placed { station, pose: pose? }));
    let outlines: Vec<_> = placed().map(|each| each.outline()).collect();
    let first = placed().next().expect("two are linked").pose;
    let axis = main_axis(outlines.iter().flat_map(|outline| outline.edges()).map(|edge| (edge, edge.length())));
    let quarter = std::f32::consts::FRAC_PI_2;
    let turn = -axis - quarter * ((first.yaw - axis) / quarter).round();
    for pose in poses.iter_mut().flatten() {
        (pose.place, pose.yaw) = (Vec2::from_angle(turn).rotate(pose.place - first.place), pose.yaw + turn);
    }
}

pub(super) fn grow(poses: &mut [Option<Pose>], log_factor: f32) {
    for pose in poses.iter_mut().flatten() {
        (pose.place, pose.log_scale) = (pose.place * log_factor.exp(), pose.log_scale + log_factor);
    }
}

impl Pose {
    fn moved(self, by: [f32; UNKNOWNS]) -> Self {
        let [x, y, yaw, roll, pitch, log_scale] = by;
        let (place, tilt) = (self.place + Vec2::new(x, y), self.tilt + Vec2::new(roll, pitch));
        Self { place, yaw: self.yaw + yaw, tilt, log_scale: self.log_scale + log_scale, ..self }
    }
}

fn ends_of<'a>(link: &Link, stations: &'a [Station], poses: &[Option<Pose>]) -> [Placed<'a>; 2] {
    link.ends.map(|end| Placed { station: &stations[end], pose: poses[end].expect("a linked position is placed") })
}

fn sample(link: &Link) -> impl ExactSizeIterator<Item = &Match> {
    link.matches.iter().step_by(1 + link.matches.len() / MOST_SAMPLED)
}

/// For each match and each scan that it lies on: by how many usual errors the other camera sees it elsewhere, across and
/// along the line on which it would move with its distance.
fn misses(link: &Link, ends: [Placed; 2]) -> impl Iterator<Item = Vec2> {
    let frames = ends.map(|end| (end.position(), end.rotation(), end.scale(), end.floor_scale()));
    let sightings = sample(link).flat_map(|each| [(each, 0), (each, 1)]).filter(|(each, end)| each.is_on_scan[*end]);
    sightings.map(move |(each, end)| {
        let ((position, rotation, scale, floor_scale), (other_position, other_rotation, ..)) =
            (frames[end], frames[1 - end]);
        let (feature, seen) = (each.features[end], other_rotation * each.features[1 - end].direction);
        let ray =
            rotation * feature.direction * feature.distance_m * if feature.is_on_floor { floor_scale } else { scale };
        let (expected, distance) = (position + ray - other_position).normalize_and_length();
        let normal = expected.cross(ray) / distance;
        let across = normal.normalize_or(Vec3::Z);
        let along = across.cross(expected).dot(seen).atan2(expected.dot(seen));
        Vec2::new(across.dot(seen) / DIRECTION, along / DIRECTION.hypot(DEPTH * normal.length()))
    })
}

/// One step of Gauss and Newton, with Cauchy's weights.
fn step(stations: &[Station], poses: &mut [Option<Pose>], links: &[Link], lengths: &[Length]) {
    const NUDGE: f32 = 5e-4;
    let count = UNKNOWNS * poses.len();
    let (mut normal, mut gradient) = (DMatrix::<f64>::zeros(count, count), DVector::<f64>::zeros(count));
    for link in links {
        let ends = ends_of(link, stations, poses);
        let errors = |ends| misses(link, ends).flat_map(|miss| miss.to_array()).collect::<Vec<f32>>();
        let nudged = |unknown: usize| {
            let (mut ends, end) = (ends, unknown / UNKNOWNS);
            ends[end].pose =
                ends[end].pose.moved(std::array::from_fn(|own| NUDGE * f32::from(own == unknown % UNKNOWNS)));
            (UNKNOWNS * link.ends[end] + unknown % UNKNOWNS, errors(ends))
        };
        let (now, columns) = (errors(ends), Vec::from_iter((0..2 * UNKNOWNS).map(nudged)));
        let share = (MOST_MATCHES / sample(link).len() as f32).min(1.0);
        for (row, &error) in now.iter().enumerate() {
            let (weight, slope) = (share / (1.0 + error * error), |errors: &[f32]| (errors[row] - error) / NUDGE);
            for (first, own) in &columns {
                gradient[*first] += f64::from(weight * slope(own) * error);
                columns.iter().for_each(|(second, other)| {
                    normal[(*first, *second)] += f64::from(weight * slope(own) * slope(other))
                });
            }
        }
    }
    for length in lengths {
        let (way, now_m) = length.now(poses).normalize_and_length();
        let error = (now_m - length.metres) / LENGTH_M;
        // Huber's weight, since one length must be able to overrule many matches on a wrong scan.
        let weight = (HUBER / error.abs()).min(1.0);
        let slopes = [0, 1]
            .map(|end| [0, 1].map(|axis| (UNKNOWNS * length.ends[end] + axis, [-way, way][end][axis] / LENGTH_M)));
        for &(first, own) in slopes.as_flattened() {
            gradient[first] += f64::from(weight * own * error);
            slopes
                .as_flattened()
                .iter()
                .for_each(|&(second, other)| normal[(first, second)] += f64::from(weight * own * other));
        }
    }
    for (index, pose) in poses.iter().enumerate() {
        let Pose { tilt, log_scale, .. } = pose.unwrap_or_default();
        // Nothing fixes the tour's place and heading, so each step keeps them loosely where they are.
        let priors =
            [(0.0, 1.0), (0.0, 1.0), (0.0, 0.3), (tilt.x, TILT), (tilt.y, TILT), (log_scale, SCALE.hypot(log_scale))];
        for (at, (value, spread)) in (UNKNOWNS * index..).zip(priors) {
            normal[(at, at)] += f64::from(spread.powi(-2));
            gradient[at] += f64::from(value * spread.powi(-2));
        }
    }
    let Some(solved) = normal.cholesky().map(|factors| factors.solve(&gradient)) else { return };
    for (index, pose) in poses.iter_mut().enumerate() {
        *pose = pose.map(|pose| pose.moved(std::array::from_fn(|own| -solved[UNKNOWNS * index + own] as f32)));
    }
}
