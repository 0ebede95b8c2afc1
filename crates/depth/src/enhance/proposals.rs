//! The planes that regions of like colour might lie on.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::evidence::{Evidence, Sample};
use super::labelling::Label;
use super::plane::{Kind, Plane, room_axis};
use crate::sets::DisjointSets;

/// Regions are grown across borders with less than each of these steps in colour. The smallest keeps two white walls
/// apart; the largest holds a patterned floor together.
const STEPS: [f32; 4] = [2.0, 4.0, 9.0, 25.0];
const SMALLEST_AREA: f32 = 500.0;
/// A region may hold one more wall for each such area, since growth leaks around faint corners.
const AREA_PER_WALL: f32 = 12_000.0;
const MOST_WALLS: usize = 10;
const MOST_SAMPLES: usize = 200;
/// The weight of trusted depth that a plane must explain: that of an edge some ten pixels long.
const LEAST_SUPPORT: f32 = 20.0;
const MOST_PLANES: usize = 240;
const MOST_CORNERS: usize = 150;
/// The widest gap, in radians of azimuth, between a wall's evidence and its corner.
const CORNER_GAP: f32 = 0.15;

/// A plane, and the cone of directions in which it may be used.
#[derive(Clone, Copy)]
pub struct Proposal {
    pub plane: Plane,
    pub centre: Vec3,
    /// The cosine of the cone's half angle.
    pub reach: f32,
}

#[derive(Default)]
pub struct Proposals {
    pub planes: Vec<Proposal>,
    /// Pairs of walls that meet in a corner which juts out, as a pillar's does.
    pub corners: Vec<[usize; 2]>,
    /// The direction of the room's walls, once it is known.
    pub axis: Option<Vec2>,
}

struct Region {
    area: f32,
    centre: Vec3,
    reach: f32,
    samples: Vec<Sample>,
}

/// A plane found in a region, with the samples that it explains.
struct Find<'a> {
    plane: Plane,
    region: &'a Region,
    samples: Vec<Sample>,
    support: f32,
}

impl Proposals {
    /// Adds planes for what the labels do not yet explain.
    pub fn extend(&mut self, evidence: &Evidence, labels: &[Label]) {
        let regions = regions(evidence, labels, &self.planes);
        let search = |(seed, region)| find_planes(region, &mut fastrand::Rng::with_seed(seed as u64));
        let mut finds: Vec<Find> = regions.par_iter().enumerate().flat_map_iter(search).collect();
        let worth = |find: &Find| find.support.sqrt() * find.region.area.sqrt();
        finds.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let axis = self.axis.unwrap_or_else(|| {
            let walls = finds.iter().filter(|find| find.plane.kind == Kind::Upright);
            room_axis(&walls.map(|find| (find.plane.pole.truncate(), find.support.powi(2))).collect::<Vec<_>>())
        });
        let mut faces = Vec::new();
        for find in &finds {
            let is_wall = find.plane.kind == Kind::Upright;
            let index = self.admit(if is_wall { find.plane.squared(axis, &find.samples) } else { find.plane }, find);
            faces.extend(
                index.filter(|_| is_wall).map(|index| Face::new(index, &self.planes[index].plane, &find.samples)),
            );
        }
        for (count, face) in faces.iter().enumerate() {
            for other in faces[..count].iter().filter(|other| face.turns_into(other) && other.turns_into(face)) {
                let corner = [face.index.min(other.index), face.index.max(other.index)];
                if self.corners.len() < MOST_CORNERS && !self.corners.contains(&corner) {
                    self.corners.push(corner);
                }
            }
        }
    }

    /// The number of the plane, or of a known one that does as well; none if there is no room for it.
    fn admit(&mut self, plane: Plane, Find { region, samples, support, .. }: &Find) -> Option<usize> {
        let is_same = |known: &Proposal| {
            known.plane.pole.distance(plane.pole) < 0.08 * plane.pole.length()
                && known.plane.support(samples) > 0.8 * support
        };
        if let Some(index) = self.planes.iter().position(is_same) {
            let known = &mut self.planes[index];
            let widest = known.centre.angle_between(region.centre) + region.reach.acos();
            known.reach = known.reach.min(widest.min(PI).cos());
            return Some(index);
        }
        (self.planes.len() < MOST_PLANES).then(|| {
            self.planes.push(Proposal { plane, centre: region.centre, reach: region.reach });
            self.planes.len() - 1
        })
    }
}

/// A wall seen from above.
struct Face {
    index: usize,
    pole: Vec2,
    /// The horizontal directions of its samples, and their mean.
    headings: Vec<Vec2>,
    middle: Vec2,
}

impl Face {
    fn new(index: usize, plane: &Plane, samples: &[Sample]) -> Self {
        let headings: Vec<_> = samples.iter().map(|sample| sample.direction.truncate().normalize_or_zero()).collect();
        Self { index, pole: plane.pole.truncate(), middle: headings.iter().sum::<Vec2>().normalize_or_zero(), headings }
    }

    /// Whether this wall runs up to the other at about a right angle, and is seen only behind the other's plane.
    fn turns_into(&self, other: &Self) -> bool {
        let across = (other.pole - self.pole).normalize_or_zero();
        let gaps = || self.headings.iter().map(|&heading| across.dot(heading));
        across.dot(self.middle) > 0.0
            && self.middle.dot(other.middle) > 0.0
            && self.pole.dot(other.pole).abs() < self.pole.perp_dot(other.pole).abs()
            && gaps().any(|gap| gap.abs() < CORNER_GAP)
            && 4 * gaps().filter(|&gap| gap < 0.0).count() < self.headings.len()
    }
}

/// The paper's flood fill, at each step in colour, among patches of one label. Each region has the samples that its
/// label leaves unexplained.
fn regions(evidence: &Evidence, labels: &[Label], planes: &[Proposal]) -> Vec<Region> {
    let count = evidence.patches.len();
    let (mut sets, mut regions) = (DisjointSets::new(count), Vec::new());
    let mut used_area = vec![0.0_f32; count];
    for step in STEPS.into_iter().chain([f32::INFINITY]) {
        for border in evidence.borders.iter().filter(|border| border.length >= 6.0 && border.step.length() < step) {
            let [a, b] = border.patches.map(|patch| &evidence.patches[patch]);
            let is_alike = a.colour.distance(b.colour) < 3.0 * step && a.hidden_area + b.hidden_area == 0.0;
            if labels[border.patches[0]] == labels[border.patches[1]] && (is_alike || step.is_infinite()) {
                sets.join(border.patches[0], border.patches[1]);
            }
        }
        let mut members = vec![Vec::new(); count];
        (0..count).for_each(|patch| members[sets.root(patch)].push(patch));
        for members in members {
            let area: f32 = members.iter().map(|&patch| evidence.patches[patch].area).sum();
            // A region that has hardly grown would only propose the same planes again.
            if area > SMALLEST_AREA && members.iter().all(|&patch| area > 1.3 * used_area[patch]) {
                members.iter().for_each(|&patch| used_area[patch] = area);
                let mut region = Region::new(evidence, &members, area);
                if let Some(label) = labels[members[0]] {
                    region.samples.retain(|sample| planes[label].plane.misfit(sample) == 1.0);
                }
                regions.push(region);
            }
        }
    }
    regions
}

impl Region {
    fn new(evidence: &Evidence, members: &[usize], area: f32) -> Self {
        let patches = || members.iter().map(|&patch| &evidence.patches[patch]);
        let centre = patches().map(|patch| patch.direction).sum::<Vec3>().normalize_or(Vec3::Z);
        let radius = patches().map(|patch| patch.direction.angle_between(centre)).fold(0.0, f32::max);
        let samples = patches().flat_map(|patch| patch.samples.iter().copied()).collect();
        Self { area, centre, reach: (1.5 * radius + 0.25).min(PI).cos(), samples }
    }
}

/// At most `MOST_SAMPLES` of the samples, with the weight of all.
fn thinned(samples: &[Sample]) -> Vec<Sample> {
    let stride = samples.len().div_ceil(MOST_SAMPLES).max(1);
    samples.iter().step_by(stride).map(|&sample| Sample { weight: sample.weight * stride as f32, ..sample }).collect()
}

/// The junction of a wall and a ceiling lies on both, so each kind of plane gets all of the samples.
fn find_planes<'a>(region: &'a Region, random: &mut fastrand::Rng) -> Vec<Find<'a>> {
    let more = (region.area / AREA_PER_WALL) as usize;
    let kinds = [(Kind::Level, (1 + more).min(3)), (Kind::Upright, (2 + more).min(MOST_WALLS)), (Kind::Sloped, 1)];
    let mut finds: Vec<Find> = Vec::new();
    for (kind, count) in kinds {
        let mut left = region.samples.clone();
        for _ in 0..count {
            let Some((plane, support)) = kind.consensus(&thinned(&left), random) else { break };
            let is_needless = kind == Kind::Sloped && finds.iter().any(|find| 1.25 * find.support > support);
            if support < LEAST_SUPPORT || is_needless {
                break;
            }
            let samples = thinned(&left.extract_if(.., |sample| plane.misfit(sample) < 1.0).collect::<Vec<_>>());
            finds.push(Find { plane, region, support: plane.support(&samples), samples });
        }
    }
    finds
}
