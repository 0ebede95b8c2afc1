//! Where one position lies from another, by the features that their photos share.

use std::collections::BTreeSet;
use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec3};

use super::features::{Descriptor, FLOOR, Feature, turned};
use super::likeness::likeness;
use super::nearest::mutual_nearest;
use super::{Placed, Pose, Station};
use crate::storey::biweight;

/// The angles by which a match may miss, for a guess and for a fitted pose.
const TOLERANCES: [f32; 2] = [0.035, 0.012];
/// Rays that are nearer to parallel than this give no distance.
const LEAST_PARALLAX: f32 = 0.04;
/// In the logarithm, how far a feature's sizes may differ, and how far it may lie from a scan's surface once that is scaled.
const SIZE_SLACK: f32 = 0.3;
const DEPTH_SLACK: f32 = 0.18;
/// A single photo's scale is wrong by at most this, in the logarithm.
pub(super) const MOST_SCALE_ERROR: f32 = 0.9;
/// Photos that have more matches than this have plenty of true ones.
const MOST_GUESSES: usize = 300;
const GUESSES_FITTED: usize = 6;
/// Tiles and lamps repeat from room to room, so a match on the floor or the ceiling counts for less.
const LEVEL_WEIGHT: f32 = 0.1;
/// Matches count once for each cell of so many radians, since one poster may hang in two places.
const CELL: f32 = 0.06;
const LEAST_SCORE: f32 = 8.0;
const LEAST_ON_WALLS: usize = 6;
/// A link must score so many times as much as any other pose of the two.
const LEAST_LEAD: f32 = 1.3;
/// What is seen through a doorway lies in fewer sectors, of so many radians, than this.
const SECTOR: f32 = 0.26;
const LEAST_SECTORS: usize = 5;

pub(super) struct Link {
    /// The indices of the stations.
    pub ends: [usize; 2],
    /// Of the second, if the first has no turn and stands at the origin.
    pub pose: Pose,
    /// That of the first.
    pub log_scale: f32,
    pub matches: Vec<Match>,
    pub score: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub features: [Feature; 2],
    pub face: usize,
    /// For each end, whether the feature lies on a surface of its own scan, and not behind one.
    pub is_on_scan: [bool; 2],
}

impl Match {
    /// The distance from each camera to where the rays meet, the angle by which they miss, and the angle between them.
    fn triangulate(&self, baseline: Vec3, rotations: [Quat; 2]) -> (Vec2, f32, f32) {
        let [first, second] = [0, 1].map(|end| rotations[end] * self.features[end].direction);
        let (normal, [across_first, across_second]) =
            (first.cross(second), [first, second].map(|ray| baseline.cross(ray)));
        let distances = Vec2::new(across_second.dot(normal), across_first.dot(normal)) / normal.length_squared();
        let miss = baseline.dot(normal).abs() / (across_first.length_squared() + across_second.length_squared()).sqrt();
        (distances, miss, normal.length())
    }

    pub fn point(&self, ends: [Placed; 2]) -> Option<Vec3> {
        let (distances, _, parallax) =
            self.triangulate(ends[1].position() - ends[0].position(), ends.map(|end| end.rotation()));
        (parallax > LEAST_PARALLAX)
            .then(|| ends[0].position() + distances.x * (ends[0].rotation() * self.features[0].direction))
    }

    /// From 0 to 1.
    fn agreement(&self, baseline: Vec3, rotation: Quat, tolerance: f32) -> f32 {
        let (distances, miss, parallax) = self.triangulate(baseline, [Quat::IDENTITY, rotation]);
        let [first, second] = self.features;
        let (is_met, sizes) = match parallax > LEAST_PARALLAX {
            true => (distances.min_element() > 0.0, distances.x * first.size / (distances.y * second.size)),
            // Photos from one spot, or a feature straight ahead.
            false => {
                let point = first.distance_m * first.direction;
                let (direction, distance) = (point - baseline).normalize_and_length();
                (
                    direction.distance(rotation * second.direction) < LEAST_PARALLAX,
                    first.distance_m * first.size / (distance * second.size),
                )
            }
        };
        if is_met && miss < tolerance && sizes.ln().abs() < SIZE_SLACK {
            self.weight() * biweight(miss / tolerance)
        } else {
            0.0
        }
    }

    fn weight(&self) -> f32 {
        if self.is_on_wall() { 1.0 } else { LEVEL_WEIGHT }
    }

    fn is_on_wall(&self) -> bool {
        self.face < 4 && self.features.iter().all(|feature| !feature.is_on_floor && !feature.is_on_ceiling)
    }

    /// Where the second camera is, by the first scan's distance and the feature's sizes, or its elevations if they are steep.
    fn suggested_place(&self, rotation: Quat, rise_m: f32) -> Vec2 {
        let [first, second] = self.features;
        let point = first.distance_m * first.direction;
        let is_steep = first.direction.z.abs().min(second.direction.z.abs()) > 0.12;
        let distance_m = if is_steep {
            (point.z - rise_m) / second.direction.z
        } else {
            first.distance_m * first.size / second.size
        };
        (point - distance_m * (rotation * second.direction)).truncate()
    }
}

impl Link {
    pub fn find(stations: &[Station], ends: [usize; 2]) -> Option<Self> {
        let [first, second] = ends.map(|end| &stations[end]);
        let mut found = Vec::new();
        for quarters in 0..4 {
            let matches = matches(first, second, quarters);
            let yaw = first.features.axis - second.features.axis + quarters as f32 * FRAC_PI_2;
            let search = Search { matches: &matches, rise_m: second.camera.position.z - first.camera.position.z };
            found.extend(search.poses(yaw).into_iter().filter_map(|pose| search.link(ends, pose)));
        }
        for link in &mut found {
            let origin = Pose { log_scale: link.log_scale, ..Pose::default() };
            link.score *=
                likeness([Placed { station: first, pose: origin }, Placed { station: second, pose: link.pose }]);
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut found = found.into_iter();
        let best = found.next()?;
        let rivals = found.filter(|other| !best.agrees_with(other.pose));
        let rival = rivals.map(|other| other.score * other.share_not_in(&best)).fold(0.0, f32::max);
        let on_walls = best.matches.iter().filter(|each| each.is_on_wall()).count();
        (best.score >= LEAST_SCORE.max(LEAST_LEAD * rival) && on_walls >= LEAST_ON_WALLS).then_some(best)
    }

    /// Of its matches. A pose that explains those of another is only a worse fit of that one.
    fn share_not_in(&self, other: &Self) -> f32 {
        let rays = |each: &Match| each.features.map(|feature| feature.direction);
        let is_new = |own: &&Match| other.matches.iter().all(|theirs| rays(theirs) != rays(own));
        self.matches.iter().filter(is_new).count() as f32 / self.matches.len().max(1) as f32
    }

    /// Whether another pose of its second end has about its heading and its bearing.
    pub fn agrees_with(&self, other: Pose) -> bool {
        let (own, theirs) = (self.pose.place, other.place);
        Vec2::from_angle(self.pose.yaw).angle_to(Vec2::from_angle(other.yaw)).abs() < 0.1
            && (own.angle_to(theirs).abs() < 0.2 || own.distance(theirs) < 0.5)
    }
}

/// The features that are each other's nearest, if the second position's faces are turned by so many quarters.
fn matches(first: &Station, second: &Station, quarters: usize) -> Vec<Match> {
    let on_face = |face: usize| {
        let own = &first.features.faces[face];
        let theirs = &second.features.faces[if face < 4 { (face + 4 - quarters) % 4 } else { face }];
        let turns = if face < 4 { 0 } else { quarters };
        let descriptors: Vec<Descriptor> =
            theirs.iter().map(|each| (0..turns).fold(each.1, |so_far, _| turned(&so_far))).collect();
        let pairs = mutual_nearest(own.iter().map(|each| &each.1), &descriptors).into_iter();
        pairs.map(move |[index, place]| Match {
            features: [own[index].0, theirs[place].0],
            face,
            is_on_scan: [false; 2],
        })
    };
    (0..=FLOOR).flat_map(on_face).collect()
}

struct Search<'a> {
    matches: &'a [Match],
    /// How much higher the second camera is.
    rise_m: f32,
}

impl Search<'_> {
    fn agreements(&self, pose: Pose, tolerance: f32) -> impl Iterator<Item = f32> {
        let (baseline, rotation) = (pose.place.extend(self.rise_m), pose.rotation());
        self.matches.iter().map(move |each| each.agreement(baseline, rotation, tolerance))
    }

    /// A match suggests a pose. The best few that differ are fitted.
    fn poses(&self, yaw: f32) -> Vec<Pose> {
        let guess = |each: &Match| {
            let pose =
                Pose { place: each.suggested_place(Quat::from_rotation_z(yaw), self.rise_m), yaw, ..Pose::default() };
            (self.agreements(pose, TOLERANCES[0]).sum::<f32>(), pose)
        };
        let mut guesses: Vec<(f32, Pose)> =
            self.matches.iter().step_by(1 + self.matches.len() / MOST_GUESSES).map(guess).collect();
        guesses.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut distinct: Vec<Pose> = Vec::new();
        for (_, pose) in guesses {
            if distinct.len() < GUESSES_FITTED
                && distinct.iter().all(|other| other.place.angle_to(pose.place).abs() > 0.1)
            {
                distinct.push(pose);
            }
        }
        distinct
            .into_iter()
            .map(|pose| TOLERANCES.into_iter().fold(pose, |pose, tolerance| self.fitted(pose, tolerance)))
            .collect()
    }

    /// By a pattern search over the bearing, the heading and the tilt.
    fn fitted(&self, start: Pose, tolerance: f32) -> Pose {
        let scored =
            |pose: Pose| (self.agreements(pose, tolerance).sum::<f32>() - (pose.tilt.length() / 0.02).powi(2), pose);
        let (mut best, mut step) = (scored(start), tolerance);
        while step > tolerance / 8.0 {
            let pose = best.1;
            let moves = [step, -step].into_iter().flat_map(|step| {
                let place = Vec2::from_angle(step).rotate(pose.place);
                let turned = [
                    Pose { place, ..pose },
                    Pose { yaw: pose.yaw + step, ..pose },
                    Pose { place, yaw: pose.yaw + step, ..pose },
                ];
                turned.into_iter().chain(Vec2::AXES.map(|axis| Pose { tilt: pose.tilt + step * axis, ..pose }))
            });
            match moves.map(scored).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|moved| moved.0 > best.0 + 0.01) {
                Some(moved) => best = moved,
                None => step /= 2.0,
            }
        }
        best.1
    }

    /// Keeps the matches that lie on the surfaces of either scan, which also give the link its length.
    fn link(&self, ends: [usize; 2], mut pose: Pose) -> Option<Link> {
        let (baseline, rotations) = (pose.place.extend(self.rise_m), [Quat::IDENTITY, pose.rotation()]);
        let measured = |(each, _): (&Match, f32)| {
            let (distances, _, parallax) = each.triangulate(baseline, rotations);
            let scanned = Vec2::from(each.features.map(|feature| feature.distance_m));
            (*each, (parallax > LEAST_PARALLAX).then(|| (distances / scanned).map(f32::ln)))
        };
        let agreeing =
            self.matches.iter().zip(self.agreements(pose, TOLERANCES[1])).filter(|(_, agreement)| *agreement > 0.0);
        let mut found: Vec<(Match, Option<Vec2>)> = agreeing.map(measured).collect();
        // For each end: the commonest logarithm of the ratio to its scan, and whether that holds all round it.
        let [first, second] = [0, 1].map(|end| {
            let near = |ratio: f32| {
                found.iter().filter(move |(_, own)| own.is_some_and(|own| (own[end] - ratio).abs() < DEPTH_SLACK))
            };
            let ratios = found.iter().filter_map(|(_, own)| Some((*own)?[end]));
            let commonest = ratios.max_by_key(|&ratio| near(ratio).count()).unwrap_or(0.0);
            let sum: f32 = near(commonest).filter_map(|(_, own)| Some((*own)?[end])).sum();
            let sector =
                |(each, _): &(Match, _)| (each.features[end].direction.truncate().to_angle() / SECTOR).floor() as i32;
            (
                sum / near(commonest).count().max(1) as f32,
                near(commonest).map(sector).collect::<BTreeSet<_>>().len() >= LEAST_SECTORS,
            )
        });
        // What shows through a doorway lies behind the one scan's wall, so the other gives the length.
        let shares_scale = first.1 && second.1 && (first.0 - second.0).abs() < MOST_SCALE_ERROR;
        let unit = if shares_scale { first.0.midpoint(second.0) } else { first.0.min(second.0) };
        let scales = if shares_scale { Vec2::new(first.0, second.0) } else { Vec2::splat(unit) };
        for (each, ratios) in &mut found {
            each.is_on_scan =
                ratios.map_or([true; 2], |ratios| (ratios - scales).abs().cmplt(Vec2::splat(DEPTH_SLACK)).into());
        }
        let matches: Vec<Match> =
            found.into_iter().map(|(each, _)| each).filter(|each| each.is_on_scan.contains(&true)).collect();
        let score_from = |end: usize| {
            let mut cells = BTreeSet::new();
            let is_new =
                |each: &&Match| cells.insert((each.features[end].direction / CELL).floor().as_ivec3().to_array());
            matches.iter().filter(is_new).map(Match::weight).sum::<f32>()
        };
        (pose.place, pose.log_scale) = (pose.place / unit.exp(), scales.y - unit);
        let score = score_from(0).max(score_from(1));
        pose.place.is_finite().then_some(Link { ends, pose, log_scale: scales.x - unit, score, matches })
    }
}
