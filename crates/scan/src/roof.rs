//! A ceiling that slopes, is pitched or arches: the planes below all of which the room lies.

use glam::{Quat, Vec2, Vec3, vec2};
use panaural_room::{Outline, Section};

use crate::cloud::{Cloud, Sample};
use crate::monocular::wall_toward;
use crate::storey::fit_plane;

const SAMPLES: usize = 4000;
const DRAWS: usize = 500;
const MOST_PLANES: usize = 5;
/// Stitching tilts a level ceiling by up to half of the first. What is steeper than the second is a wall.
const SLOPES_DEG: std::ops::Range<f32> = 6.0..62.0;
/// In shares of the distance: a point is on a plane within the first, and behind it beyond the second.
const ON: f32 = 0.035;
const BEHIND: f32 = 0.12;
/// Of what shows overhead, the share on each plane, and on the sloping ones together.
const LEAST_SHARE: f32 = 0.07;
const LEAST_SLOPING_SHARE: f32 = 0.3;
/// Only skylights and wrong depth lie behind a roof: at most this much for each part that lies on it.
const MOST_BEHIND: f32 = 0.2;
/// Of the camera's height. Eaves that come down further end in a low wall.
const LOWEST_EAVES: f32 = 0.2;
const STATIONS: usize = 200;
/// A section leaves out bends of less than this share of its height.
const SLIGHT_BEND: f32 = 0.015;

pub(crate) struct Roof {
    /// Each holds the points `p`, from the camera, with `plane · p = 1`. The first slopes.
    planes: Vec<Vec3>,
    /// The floor's depth below the camera.
    below: f32,
}

fn slope_deg(plane: Vec3) -> f32 {
    plane.angle_between(Vec3::Z).to_degrees()
}

impl Roof {
    /// In a level cloud, if the ceiling is clearly not level.
    pub fn find(cloud: &Cloud, below: f32) -> Option<Self> {
        let overhead = cloud.known().filter(|sample| sample.is_measured() && sample.point.normalize().z > 0.1);
        let by_solid_angle = |sample: &Sample| Sample {
            weight: sample.weight * sample.point.normalize().truncate().length(),
            ..*sample
        };
        let all: Vec<Sample> = overhead.clone().step_by((overhead.count() / SAMPLES) | 1).map(by_solid_angle).collect();
        let weight_of = |samples: &[Sample], plane: Vec3, offsets: std::ops::Range<f32>| -> f32 {
            let within =
                |sample: &Sample| sample.weight * f32::from(offsets.contains(&(plane.dot(sample.point) - 1.0)));
            samples.iter().map(within).sum()
        };
        let total: f32 = all.iter().map(|sample| sample.weight).sum();
        let (mut left, mut found, mut random) = (all.clone(), Vec::new(), fastrand::Rng::with_seed(0));
        while found.len() < MOST_PLANES && left.len() > SAMPLES / 20 {
            let weights = |plane: Vec3| (weight_of(&left, plane, -ON..ON), weight_of(&all, plane, BEHIND..f32::MAX));
            let drawn = (0..DRAWS).map(|_| {
                let [a, b, c] = [(); 3].map(|()| left[random.usize(..left.len())].point);
                (b - a).cross(c - a) / (b - a).cross(c - a).dot(a)
            });
            let scored = drawn.filter(|&plane| slope_deg(plane) < SLOPES_DEG.end).map(|plane| (weights(plane), plane));
            let score = |(on, behind): (f32, f32)| on - 2.0 * behind;
            let Some((_, plane)) = scored.max_by(|a, b| score(a.0).total_cmp(&score(b.0))) else { break };
            let plane = fit_plane(&left, plane).0;
            let (on, behind) = weights(plane);
            if on < LEAST_SHARE * total || behind > MOST_BEHIND * on || slope_deg(plane) > SLOPES_DEG.end {
                break;
            }
            left.retain(|sample| (plane.dot(sample.point) - 1.0).abs() > 2.0 * ON);
            found.push((on, plane));
        }
        let (sloping, level): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|each| slope_deg(each.1) > SLOPES_DEG.start);
        let planes = sloping.iter().map(|each| each.1).chain(level.iter().map(|each| each.1 * Vec3::Z)).collect();
        (sloping.iter().map(|each| each.0).sum::<f32>() > LEAST_SLOPING_SHARE * total).then_some(Self { planes, below })
    }

    pub fn scale(&mut self, factor: f32) {
        self.planes.iter_mut().for_each(|plane| *plane /= factor);
        self.below *= factor;
    }

    pub fn turn(&mut self, new_from_old: Quat) {
        self.planes.iter_mut().for_each(|plane| *plane = new_from_old * *plane);
    }

    /// Above the floor.
    fn height_at(&self, place: Vec2) -> f32 {
        let above =
            self.planes.iter().map(|plane| (1.0 - plane.truncate().dot(place)) / plane.z).fold(f32::MAX, f32::min);
        (self.below + above).max(LOWEST_EAVES * self.below)
    }

    /// Stretches each upright line of the room to the height that it has at the camera. Walls stay where they are, and can
    /// then be found as under a level ceiling.
    pub fn flatten(&self, cloud: &mut Cloud) {
        let height = self.height_at(Vec2::ZERO);
        for Sample { point, .. } in &mut cloud.samples {
            point.z = (point.z + self.below) * height / self.height_at(point.truncate()) - self.below;
        }
    }

    /// Undoes [`Roof::flatten`], and takes the roof away: what lay on it moves on to the walls, or to a level ceiling at
    /// this height. The roof would pass for furniture otherwise.
    pub fn lift_off(&self, cloud: &mut Cloud, outline: &Outline, top_m: f32) {
        let height = self.height_at(Vec2::ZERO);
        for Sample { point, .. } in cloud.samples.iter_mut().filter(|sample| sample.weight > 0.0) {
            point.z = (point.z + self.below) * self.height_at(point.truncate()) / height - self.below;
            if self.planes.iter().any(|plane| plane.dot(*point) > 1.0 - BEHIND) {
                let (heading, distance) = point.truncate().normalize_and_length();
                let to_wall =
                    wall_toward(outline.edges(), Vec2::ZERO, heading).map_or(f32::MAX, |wall| wall.1 / distance);
                *point *= to_wall.min(if point.z > 0.0 { top_m - self.below } else { -self.below } / point.z);
            }
        }
    }

    /// Along its chief slope, and its mean height. A hipped roof gets its mean height across that, which keeps the volume.
    pub fn section(&self, outline: &Outline) -> (Section, f32) {
        let falling_deg = self.planes[0].truncate().to_angle().to_degrees().rem_euclid(180.0);
        let square_deg = 90.0 * (falling_deg / 90.0).round();
        let along_deg = if (falling_deg - square_deg).abs() < 8.0 { square_deg % 180.0 } else { falling_deg };
        let along = Vec2::from_angle(along_deg.to_radians());
        let (min, max) =
            panaural_room::plan_bounds(outline.corners.iter().map(|&corner| vec2(along.x, -along.y).rotate(corner)));
        let (mut knots, mut sum, mut count) = (Vec::new(), 0.0, 0.0);
        for station in 0..=STATIONS {
            let at =
                |step: usize| min + (max - min) * vec2(station as f32 / STATIONS as f32, (step as f32 + 0.5) / 20.0);
            let places = (0..20).map(|step| along.rotate(at(step)));
            let heights: Vec<f32> =
                places.filter(|&place| outline.clearance(place) > -0.05).map(|place| self.height_at(place)).collect();
            let own: f32 = heights.iter().sum();
            knots.extend((!heights.is_empty()).then(|| vec2(at(0).x, own / heights.len() as f32)));
            (sum, count) = (sum + own, count + heights.len() as f32);
        }
        (Section { along_deg, heights: bends(&knots, SLIGHT_BEND * sum / count) }, sum / count)
    }
}

/// The ends of a line, and the points at which it bends by more than the tolerance, after Douglas and Peucker.
fn bends(knots: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    let (first, last) = (knots[0], knots[knots.len() - 1]);
    let offset = |&at: &usize| (last - first).normalize().perp_dot(knots[at] - first).abs();
    match (0..knots.len()).max_by(|a, b| offset(a).total_cmp(&offset(b))).filter(|at| offset(at) > tolerance) {
        Some(at) => [&bends(&knots[..=at], tolerance), &bends(&knots[at..], tolerance)[1..]].concat(),
        None => vec![first, last],
    }
}
