//! Population control: rays are traced together and resampled, so that effort goes where the energy is.
//!
//! One ray serves all bands. At a surface it is scattered with one chance for all of them, and each band's energy is
//! weighted by the ratio of its own chance to that one. Left alone, such weights drift apart, and after a hundred
//! reflections a few rays hold everything. So the population stops every few reflections and is resampled in proportion
//! to energy: strong rays split and weak ones end. The same step follows the few rays that outlast the rest between
//! two hard walls, and thins the population once the field has become even.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3};
use panaural_signal::PerBand;

use super::weight_windows::WeightWindows;
use super::{Flight, Front, LONGEST_RESPONSE_S, Launch, Reflection, Way};
use crate::image_sources::{Images, Sequence};
use crate::scene::{self, Face, Scene};
use crate::sphere;

/// The population is resampled after this many times the room's size, which is about three reflections.
const STAGE_IN_SIZES: f32 = 2.0;
/// A ray that is caught in a crack falls behind, rather than holding up the stage.
const MOST_FLIGHTS_IN_STAGE: usize = 64;
/// All rays fly for this far, which covers the 80 ms that decide clarity.
const EARLY_M: f32 = 30.0;
/// From this many times the room's size, some 200 reflections, the population thins with time, which bounds its memory.
const LONG_IN_SIZES: f32 = 120.0;
/// A ray whose flights are longer than this loses less than the others, as along a corridor, and will carry the end of the
/// decay. So it is split ahead of time, by up to this factor.
const LONG_FLIGHT_IN_SIZES: f32 = 1.6;
const MOST_FOR_LONG_FLIGHTS: f32 = 16.0;
const FEWEST_RAYS: usize = 24;
/// Below this share of its energy, -45 dB, a band is past the range of T30 and needs few rays.
const FAINT: f32 = 3e-5;
const FAINT_EFFORT: f32 = 0.15;
/// A band ends at -90 dB, which leaves a full decay even to a listener who gets little of the sound.
const SILENT: f32 = 1e-9;
/// Flights are handed on in batches of this many, which stay in the processor's cache.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
struct Ray {
    /// Its latest flight; before the first, one of no length at the source.
    flight: Flight,
    /// The face at the end of that flight, and the flight's number.
    landing: Option<(Face, u32)>,
    /// The mirrors so far, while the flight is discrete.
    sequence: Sequence,
}

impl Ray {
    fn of(flight: Flight) -> Self {
        Self { flight, landing: None, sequence: Sequence::default() }
    }

    fn travelled_m(&self) -> f32 {
        self.flight.start_m + self.flight.length_m
    }
}

#[derive(Clone, Copy, Default)]
pub struct Account {
    pub flights: u32,
    pub emitted: PerBand,
    pub leaked: PerBand,
    pub is_cut_short: bool,
}

pub struct Population<'a> {
    scene: &'a Scene,
    images: &'a Images,
    random: Rng,
    rays: Vec<Ray>,
    /// Those that have yet to enter, the latest first.
    waiting: Vec<Ray>,
    early_count: f32,
    late_count: f32,
    windows: WeightWindows,
    account: Account,
}

impl<'a> Population<'a> {
    /// One of the launch's populations, which share its evenly spread directions among them.
    pub fn new(launch: &Launch<'a>, index: usize) -> Self {
        let Launch { scene, images, source, rays: all_rays, late_rays, populations: count, seed } = *launch;
        let mut shared = Rng::with_seed(seed);
        let turn = Quat::from_axis_angle(sphere::lambert(Vec3::Z, &mut shared), TAU * shared.f32());
        let ray = |number| {
            let (origin, direction) = (source.position, turn * sphere::spiral_point(number, all_rays));
            let gain = source.gain_toward(direction);
            let energy = gain * gain / all_rays as f32;
            Ray::of(Flight {
                is_discrete: true,
                front: Front::Spherical,
                ..Flight::leaving(origin, direction, 0.0, energy)
            })
        };
        let rays: Vec<Ray> = (index..all_rays).step_by(count).map(ray).collect();
        Self {
            scene,
            images,
            random: Rng::with_seed(shared.u64(..).wrapping_add((index as u64) << 32)),
            early_count: rays.len() as f32,
            late_count: late_rays as f32 / count as f32,
            windows: WeightWindows::new(scene),
            account: Account { emitted: energy_of(&rays), ..Account::default() },
            rays,
            waiting: Vec::new(),
        }
    }

    /// Rays that begin anywhere and at any time, of which about `count` are kept flying.
    pub fn entering(scene: &'a Scene, images: &'a Images, flights: Vec<Flight>, count: usize, seed: u64) -> Self {
        let mut waiting: Vec<Ray> = flights.into_iter().map(Ray::of).collect();
        waiting.sort_by(|a, b| b.flight.start_m.total_cmp(&a.flight.start_m));
        Self {
            scene,
            images,
            random: Rng::with_seed(seed),
            rays: Vec::new(),
            early_count: count as f32,
            late_count: count as f32,
            windows: WeightWindows::new(scene),
            account: Account { emitted: energy_of(&waiting), ..Account::default() },
            waiting,
        }
    }

    /// Flies until the sound has died away, and shows every flight to the observer.
    pub fn fly(self, observer: &mut dyn FnMut(&[Flight])) -> Account {
        struct Job<'a, 'b>(Population<'a>, &'b mut dyn FnMut(&[Flight]));

        impl pulp::WithSimd for Job<'_, '_> {
            type Output = Account;

            #[inline(always)]
            fn with_simd<S: pulp::Simd>(self, _: S) -> Account {
                self.0.fly_stages(self.1)
            }
        }

        // All that is inlined here gets compiled for each kind of vector instructions.
        pulp::Arch::new().dispatch(Job(self, observer))
    }

    #[inline(always)]
    fn fly_stages(mut self, observer: &mut dyn FnMut(&[Flight])) -> Account {
        let (mut reached_m, mut energy) = (0.0, energy_of(&self.rays));
        let (mut spare, stage_m) = (Vec::new(), STAGE_IN_SIZES * self.scene.size_m);
        loop {
            while let Some(ray) = self.waiting.pop_if(|ray| ray.flight.start_m < reached_m + stage_m) {
                energy += ray.flight.energy;
                self.rays.push(ray);
            }
            let left = (energy + energy_of(&self.waiting)) * self.scene.through_air(reached_m)
                / (self.account.emitted + f32::MIN_POSITIVE);
            let effort = left.map(|left| match left {
                FAINT.. => 1.0,
                SILENT.. => FAINT_EFFORT,
                _ => 0.0,
            });
            if effort.max() == 0.0 || reached_m >= LONGEST_RESPONSE_S * self.scene.speed_of_sound {
                return Account { is_cut_short: left.max() > 1e-6, ..self.account };
            }
            // A ray matters by its shares of the bands' energies, however faint a band is beside the others.
            let worth = effort
                .zip_with(energy, |effort, energy| if effort > 0.0 && energy > 0.0 { effort / energy } else { 0.0 });
            if reached_m > 0.0 && worth.max() > 0.0 {
                self.resample(self.count_at(reached_m, effort.max()), worth, energy, &mut spare);
            }
            reached_m += stage_m;
            energy = self.advance(reached_m, worth, energy, observer);
        }
    }

    fn count_at(&self, reached_m: f32, effort: f32) -> usize {
        let size_m = self.scene.size_m;
        let early = self.early_count * (EARLY_M.clamp(3.0 * size_m, 8.0 * size_m) / reached_m).min(1.0).powi(3);
        let late = self.late_count * (LONG_IN_SIZES * size_m / reached_m).min(1.0);
        ((effort * early.max(late)) as usize).max(FEWEST_RAYS)
    }

    /// Systematic resampling, after which each band is scaled to the very energy that it had.
    #[inline(always)]
    fn resample(&mut self, count: usize, worth: PerBand, energy: PerBand, drawn: &mut Vec<Ray>) {
        let mut importances = Vec::with_capacity(self.rays.len());
        for ray in &self.rays {
            importances.push((self.windows.cell_of(&ray.flight), (ray.flight.energy * worth).sum()));
        }
        let splitting = self.windows.splitting(&importances);
        let most = if self.scene.is_long() { MOST_FOR_LONG_FLIGHTS } else { 1.0 };
        for ((cell, importance), ray) in importances.iter_mut().zip(&self.rays) {
            let length = ray.flight.length_m / (LONG_FLIGHT_IN_SIZES * self.scene.size_m);
            *importance *= splitting[*cell] * (length * length).clamp(1.0, most);
        }
        let total: f32 = importances.iter().map(|&(_, importance)| importance).sum();
        let mut due = self.random.f32();
        drawn.clear();
        let mut copies = Vec::with_capacity(self.rays.len());
        for (ray, (_, importance)) in self.rays.iter_mut().zip(importances) {
            let expected = importance * (count as f32 / total);
            ray.flight.energy = ray.flight.energy * expected.recip();
            copies.push((due + expected) as usize);
            due = (due + expected).fract();
        }
        for (ray, copies) in self.rays.iter().zip(copies) {
            for _ in 0..copies {
                drawn.push(*ray);
            }
        }
        std::mem::swap(&mut self.rays, drawn);
        let wanted = energy.zip_with(worth, |energy, worth| if worth > 0.0 { energy } else { 0.0 });
        self.scale(wanted / (energy_of(&self.rays) + f32::MIN_POSITIVE));
    }

    #[inline(always)]
    fn scale(&mut self, factor: PerBand) {
        for ray in &mut self.rays {
            ray.flight.energy = ray.flight.energy * factor;
        }
    }

    /// Lets every ray fly until it is past `goal_m`, and returns the energy that is then under way.
    #[inline(always)]
    fn advance(
        &mut self,
        goal_m: f32,
        worth: PerBand,
        before: PerBand,
        observer: &mut dyn FnMut(&[Flight]),
    ) -> PerBand {
        let mut excess = PerBand::default();
        let mut under_way: Vec<usize> = (0..self.rays.len()).collect();
        let (mut deflected, mut flights) = (Vec::with_capacity(BATCH), Vec::with_capacity(BATCH));
        for _ in 0..MOST_FLIGHTS_IN_STAGE {
            keep(&mut under_way, |index| self.rays[index].travelled_m() < goal_m);
            // Each short step is taken for many rays in turn, so that the processor can overlap them.
            for batch in under_way.chunks(BATCH) {
                deflected.clear();
                deflected.extend_from_slice(batch);
                keep(
                    &mut deflected,
                    #[inline(always)]
                    |index| self.rebound(index, worth, &mut excess),
                );
                for &index in &deflected {
                    self.deflect(index);
                }
                self.fly_on(batch, &mut flights);
                observer(&flights);
            }
        }
        // Scattering conserves energy, so whatever its weights added by chance is noise, and is taken out again.
        let excess_share = excess / (before + f32::MIN_POSITIVE);
        self.scale(excess_share.map(|excess_share| (1.0 + excess_share).max(0.5).recip()));
        energy_of(&self.rays)
    }

    /// Mirrors a ray in the face that it has landed on, and returns whether it is to be deflected too. The energy
    /// that the weights of this choice add goes to `excess`.
    #[inline(always)]
    fn rebound(&mut self, index: usize, worth: PerBand, excess: &mut PerBand) -> bool {
        let Ray { flight, landing, sequence } = &mut self.rays[index];
        let Some((face, number)) = *landing else { return false };
        // An image source does not spread, so neither may a ray that stands for one.
        let spreading_m = if flight.is_discrete { 0.0 } else { flight.length_m };
        let split = self.scene.split_beam(&face, flight.direction, spreading_m);
        let cosine = flight.direction.dot(face.normal);
        let energies = [flight.energy * split.mirrored, flight.energy * split.turned, flight.energy * split.scattered];
        let worths = [(energies[0] * worth).sum(), (energies[1] * worth).sum(), (energies[2] * worth).sum()];
        let all = worths[0] + worths[1] + worths[2];
        let draw = (self.random.u32(..) >> 9) as f32 / 2f32.powi(23) * all;
        let chosen = usize::from(draw >= worths[0]) + usize::from(draw >= worths[0] + worths[1]);
        let way = [Way::Mirrored, Way::Turned, Way::Scattered][chosen];
        flight.energy = energies[chosen] * (all / (worths[chosen] + f32::MIN_POSITIVE));
        *excess += flight.energy - energies[0] - energies[1] - energies[2];
        flight.origin += flight.length_m * flight.direction;
        flight.direction -= 2.0 * cosine * face.normal;
        // A ray with no energy left is past every goal.
        flight.start_m = if all > 1e-20 { flight.start_m + flight.length_m } else { f32::INFINITY };
        flight.cause = Some(Reflection { flight: number, surface: face.surface, way, cosine });
        flight.front = match flight.front {
            _ if way != Way::Mirrored => Front::Scattered,
            Front::Spherical if face.gathers => Front::Gathered,
            front => front,
        };
        if flight.is_discrete {
            let longer = self.images.after(*sequence, face.mirror.filter(|_| way == Way::Mirrored));
            (flight.is_discrete, *sequence) = (longer.is_some(), longer.unwrap_or_default());
        }
        way != Way::Mirrored
    }

    #[inline(always)]
    fn deflect(&mut self, index: usize) {
        if let Ray { flight, landing: Some((face, _)), .. } = &mut self.rays[index] {
            let outward = flight.direction.dot(face.normal).signum() * face.normal;
            flight.direction = match flight.cause {
                Some(Reflection { way: Way::Turned, .. }) => scene::turned(flight.direction, outward, &mut self.random),
                _ => sphere::lambert(outward, &mut self.random),
            };
        }
    }

    /// Casts the rays, and lists their flights.
    #[inline(always)]
    fn fly_on(&mut self, batch: &[usize], flights: &mut Vec<Flight>) {
        let mut hits = [None; BATCH];
        for (hit, &index) in hits.iter_mut().zip(batch) {
            let flight = &self.rays[index].flight;
            *hit = self.scene.bvh.nearest(flight.origin, flight.direction, f32::INFINITY);
        }
        for (hit, &index) in hits.iter().zip(batch) {
            let Ray { flight, landing, .. } = &mut self.rays[index];
            let impact = hit.map(|hit| self.scene.impact(flight.origin, flight.direction, hit));
            flight.length_m = impact.map_or(f32::INFINITY, |impact| impact.distance);
            *landing = impact.map(|impact| (impact.face, self.account.flights));
            self.account.flights += u32::from(flight.start_m.is_finite());
        }
        flights.clear();
        for &index in batch {
            let flight = &mut self.rays[index].flight;
            if flight.start_m.is_finite() {
                flights.push(*flight);
                if flight.length_m.is_infinite() {
                    self.account.leaked += std::mem::take(&mut flight.energy) * self.scene.through_air(flight.start_m);
                }
            }
        }
    }
}

/// `Vec::retain` without a branch, which the processor could not foresee here.
#[inline(always)]
fn keep(indices: &mut Vec<usize>, mut is_kept: impl FnMut(usize) -> bool) {
    let mut kept = 0;
    for position in 0..indices.len() {
        let index = indices[position];
        indices[kept] = index;
        kept += usize::from(is_kept(index));
    }
    indices.truncate(kept);
}

#[inline(always)]
fn energy_of(rays: &[Ray]) -> PerBand {
    let mut sum = PerBand::default();
    for ray in rays {
        sum += ray.flight.energy;
    }
    sum
}
