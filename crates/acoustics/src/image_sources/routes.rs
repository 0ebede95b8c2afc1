//! The routes of image sources to a listener.
//!
//! A reflection does not switch off where its mirror ends or an obstacle begins: it fades over about a Fresnel zone.
//! So each route is tried between several pairs of points around its ends, and carries the share of its energy that
//! gets through. Its time and directions are those of the exact image.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::Vec3;
use panaural_room::Bounds;
use panaural_room::raycast::{Hit, LANES, Mask, NO_TRIANGLE, Vectors};
use panaural_signal::{PerBand, vectorised};

use super::sequences::{Images, Sequence};
use crate::route::Route;
use crate::scene::Scene;
use crate::sphere;

const PROBES: usize = LANES;
/// About the radius of the first Fresnel zone at 2 kHz, halfway along a path of 4 m.
const PROBE_RADIUS_M: f32 = 0.4;
/// Parts of a reflection that leave and come within 25° of each other may be one wave front.
const SAME_FRONT_COSINE: f32 = 0.9;

/// A route, with the share of the probes that passed. Its gain is still the sum of their energies.
struct Passage {
    route: Route,
    share: f32,
}

/// In order of length.
pub fn routes(scene: &Scene, images: &Images, source: Vec3, listener: Vec3) -> Vec<Route> {
    let (around_source, around_listener) = (probes(scene, source), probes(scene, listener));
    let mut by_identity: BTreeMap<u64, Passage> = BTreeMap::new();
    for &sequence in images.sequences().iter().filter(|&&sequence| is_within_reach(scene, sequence, source, listener)) {
        let mut partners = Vectors::default();
        (0..PROBES).for_each(|probe| partners.set(probe, around_listener.get(partner(sequence, probe))));
        let (count, energy) = vectorised(
            #[inline(always)]
            || energy_along(scene, sequence, &around_source, &partners),
        );
        if count > 0 {
            let route = exact_route(scene, sequence, source, listener, energy);
            let passage = Passage { route, share: count as f32 / PROBES as f32 };
            by_identity.entry(passage.route.id).and_modify(|known| known.join(&passage)).or_insert(passage);
        }
    }
    let mut passages: Vec<Passage> = by_identity.into_values().collect();
    passages.sort_by(|a, b| a.route.length_m.total_cmp(&b.route.length_m));
    let gains: Vec<PerBand> = passages.iter().map(|passage| passage.gain(scene, &passages)).collect();
    passages.into_iter().zip(gains).map(|(passage, gain)| Route { gain, ..passage.route }).collect()
}

/// Routes pair their probes in different ways, so that those in one shadow do not all take their steps together. The
/// pairs are the same from either end, which keeps reciprocity exact.
fn partner(sequence: Sequence, probe: usize) -> usize {
    let shift: usize = sequence.mirrors().map(|mirror| usize::from(mirror.get()).pow(2) + 2).sum();
    (shift + PROBES - probe) % PROBES
}

/// Points around `centre`, drawn in where a surface is near.
fn probes(scene: &Scene, centre: Vec3) -> Vectors {
    let mut points = Vectors::default();
    for (probe, direction) in sphere::spiral(PROBES).enumerate() {
        let free_m = scene.cast(centre, direction, 2.0 * PROBE_RADIUS_M).map(|impact| impact.distance);
        points.set(probe, centre + free_m.map_or(PROBE_RADIUS_M, |free_m| 0.5 * free_m) * direction);
    }
    points
}

/// The source and its images in ever more of the mirrors.
fn chain_of_images(scene: &Scene, sequence: Sequence, source: Vec3) -> [Vec3; Sequence::LONGEST + 1] {
    let mut chain = [source; Sequence::LONGEST + 1];
    for (order, mirror) in sequence.mirrors().enumerate() {
        chain[order + 1] = scene.mirror(mirror).image_of(chain[order]);
    }
    chain
}

/// Whether the route, straightened out, passes near enough to each of its mirrors for any probe to meet it.
fn is_within_reach(scene: &Scene, sequence: Sequence, source: Vec3, mut listener: Vec3) -> bool {
    let chain = chain_of_images(scene, sequence, source);
    sequence.mirrors().rev().zip(chain[..=sequence.order()].iter().rev()).all(|(id, &image)| {
        let mirror = scene.mirror(id);
        let is_near = passes_near(&mirror.bounds, listener, image);
        listener = mirror.image_of(listener);
        is_near
    })
}

fn passes_near(bounds: &Bounds, from: Vec3, to: Vec3) -> bool {
    let lower = (bounds.min - PROBE_RADIUS_M - from) / (to - from);
    let upper = (bounds.max + PROBE_RADIUS_M - from) / (to - from);
    lower.min(upper).max_element().max(0.0) <= lower.max(upper).min_element().min(1.0)
}

/// For how many pairs of probes the route exists, and the sum of the shares of energy that the mirrors pass on to those.
#[inline(always)]
fn energy_along(scene: &Scene, sequence: Sequence, sources: &Vectors, listeners: &Vectors) -> (usize, PerBand) {
    let (mut chain, order) = ([*sources; Sequence::LONGEST + 1], sequence.order());
    for (step, id) in sequence.mirrors().enumerate() {
        let (mirror, before) = (scene.mirror(id), chain[step]);
        (0..PROBES).for_each(|probe| chain[step + 1].set(probe, mirror.image_of(before.get(probe))));
    }
    let steps = || sequence.mirrors().rev().zip(chain[..=order].iter().rev());
    // Most probes fail on the planes alone, which is far cheaper to see than by casting rays.
    let (mut passing, mut points) = (Mask::of(|_| true), *listeners);
    for (id, images) in steps() {
        let (mirror, mut misses) = (scene.mirror(id), [0.0; PROBES]);
        for (probe, miss) in misses.iter_mut().enumerate() {
            let (from, image) = (points.get(probe), images.get(probe));
            let (near, far) = (mirror.height_of(from), mirror.height_of(image));
            let point = from.lerp(image, near / (near - far));
            *miss = if near * far < 0.0 {
                point.max(mirror.bounds.min).min(mirror.bounds.max).distance_squared(point)
            } else {
                1.0
            };
            points.set(probe, point);
        }
        passing = passing.and(Mask::of(|probe| misses[probe] < 1e-4));
    }

    let (mut energies, mut points) = ([PerBand::splat(1.0); PROBES], *listeners);
    for (id, targets) in steps().map(|(id, images)| (Some(id), images)).chain([(None, sources)]) {
        if passing.size() == 0 {
            break;
        }
        let (mut directions, mut lengths_m) = (Vectors::default(), [0.0; PROBES]);
        for (probe, length_m) in lengths_m.iter_mut().enumerate() {
            let way = targets.get(probe) - points.get(probe);
            *length_m = way.length();
            directions.set(probe, way / *length_m);
        }
        let (distances, triangles) = scene.bvh.nearest_of_each(&points, &directions, &lengths_m, passing);
        let stopped = Mask::of(|probe| triangles[probe] != NO_TRIANGLE);
        passing = if id.is_some() { passing.and(stopped) } else { passing.without(stopped) };
        for probe in passing.filter(|_| id.is_some()) {
            let (direction, hit) =
                (directions.get(probe), Hit { distance: distances[probe], triangle: triangles[probe] });
            let impact = scene.impact(points.get(probe), direction, hit);
            points.set(probe, impact.point);
            energies[probe] = energies[probe] * scene.mirrored(&impact.face, direction);
            if impact.face.mirror != id {
                passing = passing.without(Mask::only(probe));
            }
        }
    }
    (passing.size(), passing.fold(PerBand::default(), |sum, probe| sum + energies[probe]))
}

fn exact_route(scene: &Scene, sequence: Sequence, source: Vec3, listener: Vec3, gain: PerBand) -> Route {
    let image = chain_of_images(scene, sequence, source)[sequence.order()];
    let (direction, length_m) = (image - listener).normalize_and_length();
    let departure = sequence.mirrors().rev().fold(-direction, |travel, id| travel.reflect(scene.mirror(id).normal));
    Route { id: sequence.identity(scene), length_m, gain, departure, direction }
}

impl Passage {
    /// Adds another sequence of mirrors that has the same image, or nearly.
    fn join(&mut self, other: &Self) {
        self.share += other.share;
        let (route, weight) = (&mut self.route, other.share / self.share);
        route.gain += other.route.gain;
        route.length_m += weight * (other.route.length_m - route.length_m);
        route.departure = route.departure.lerp(other.route.departure, weight).normalize_or(route.departure);
        route.direction = route.direction.lerp(other.route.direction, weight).normalize_or(route.direction);
    }

    fn runs_beside(&self, other: &Self) -> bool {
        let (this, other) = (&self.route, &other.route);
        this.direction.dot(other.direction).min(this.departure.dot(other.departure)) > SAME_FRONT_COSINE
    }

    /// The root of the energy that passed. But the facets of a curved wall each pass a part of one wave front, and
    /// parts that come in phase add by pressure: each is then given its share of the front's pressure instead.
    fn gain(&self, scene: &Scene, all: &[Self]) -> PerBand {
        let mut front = PerBand::splat(self.share);
        if self.share < 1.0 {
            let wavenumbers = PerBand::splat(TAU) / scene.wavelengths;
            let others = all.iter().filter(|other| other.route.id != self.route.id);
            for other in others.filter(|other| self.runs_beside(other)) {
                let phases = wavenumbers * (other.route.length_m - self.route.length_m);
                front += phases.map(|phase| other.share * (1.0 - 0.5 * phase * phase).max(0.0));
            }
        }
        let part_of_front = front.map(|front| (self.share / front.min(1.0)).min(1.0));
        (self.route.gain * part_of_front / PROBES as f32).map(f32::sqrt)
    }
}
