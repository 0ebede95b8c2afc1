//! Population control: rays are traced together and resampled, so that effort goes where the energy is.
//!
//! Left alone, the rays' weights drift apart, and after a hundred reflections a few rays hold everything. So the population
//! stops every few reflections and is resampled in proportion to energy: strong rays split and weak ones end. The same step
//! follows the few rays that outlast the rest between two hard walls, and thins the population once the field has become even.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3};
use panaural_room::raycast::{LANES, Lanes, Mask, NO_TRIANGLE};
use panaural_signal::{PerBand, vectorised};

use super::flight::{Flight, Flights, Front, Packet};
use super::reflection::Reflector;
use super::weight_windows::WeightWindows;
use super::{LONGEST_RESPONSE_S, Launch};
use crate::image_sources::{Branch, Images};
use crate::scene::Scene;
use crate::{Directivity, sphere};

/// The population is resampled after this many times the room's size, which is about three reflections.
const STAGE_IN_SIZES: f32 = 2.0;
/// So many rays of a packet may fall behind and catch up later, rather than holding up the stage.
const MOST_BEHIND: usize = 4;
/// And so do rays that are caught in a crack.
const MOST_FLIGHTS_IN_STAGE: usize = 64;
/// All rays fly for this far, which covers the 80 ms that decide clarity.
const EARLY_M: f32 = 30.0;
/// From this many times the room's size, some 200 reflections, the population thins with time, which bounds its memory.
const LONG_IN_SIZES: f32 = 120.0;
/// A ray whose flights are longer than this loses less than the others, as along a corridor, and will carry the end of the
/// decay. So it is split ahead of time, by up to this factor.
const LONG_FLIGHT_IN_SIZES: f32 = 1.6;
const MOST_FOR_LONG_FLIGHTS: f32 = 16.0;
const FEWEST_RAYS: usize = 2 * LANES;
/// Below this share of its energy, -45 dB, a band is past the range of T30 and needs few rays.
const FAINT: f32 = 3e-5;
const FAINT_EFFORT: f32 = 0.15;
/// A band ends at -90 dB, which leaves a full decay even to a listener who gets little of the sound.
const SILENT: f32 = 1e-9;

/// Is shown each packet after it has flown, with the lanes whose flights are new.
pub type Observer<'a> = &'a mut dyn FnMut(&Packet, Mask);

#[derive(Clone, Copy, Default)]
pub struct Account {
    pub flights: u32,
    pub emitted: PerBand,
    pub leaked: PerBand,
    pub is_cut_short: bool,
}

pub struct Population<'a> {
    scene: &'a Scene,
    reflector: Reflector<'a>,
    random: Rng,
    /// Each ray's latest flight, in which `earlier` is already that of the next.
    rays: Flights,
    /// Those that have yet to enter, the latest first.
    waiting: Vec<Flight>,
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
        let (mut rays, is_omni) = (Flights::default(), source.directivity == Directivity::OMNI);
        rays.packets.reserve(all_rays / count / LANES + 1);
        for number in (index..all_rays).step_by(count) {
            let direction = turn * sphere::spiral_point(number, all_rays);
            let gain = if is_omni { PerBand::splat(1.0) } else { source.gain_toward(direction) };
            let leaving = Flight::leaving(source.position, direction, 0.0, gain * gain / all_rays as f32);
            rays.push(&Flight { branch: Branch::SOURCE, front: Front::Spherical, ..leaving });
        }
        let empty = Self::entering(scene, images, Vec::new(), 0, shared.u64(..).wrapping_add((index as u64) << 32));
        Self {
            early_count: rays.len() as f32,
            late_count: late_rays as f32 / count as f32,
            account: Account { emitted: rays.energy(), ..Account::default() },
            rays,
            ..empty
        }
    }

    /// Rays that begin anywhere and at any time, of which about `count` are kept flying.
    pub fn entering(scene: &'a Scene, images: &'a Images, mut waiting: Vec<Flight>, count: usize, seed: u64) -> Self {
        waiting.sort_by(|a, b| b.start_m.total_cmp(&a.start_m));
        let mut random = Rng::with_seed(seed);
        Self {
            scene,
            reflector: Reflector::new(scene, images, random.u32(..)),
            random,
            rays: Flights::default(),
            early_count: count as f32,
            late_count: count as f32,
            windows: WeightWindows::new(scene),
            account: Account { emitted: energy_of(&waiting), ..Account::default() },
            waiting,
        }
    }

    /// Flies until the sound has died away.
    pub fn fly(self, observer: Observer) -> Account {
        vectorised(
            #[inline(always)]
            || self.fly_stages(observer),
        )
    }

    #[inline(always)]
    fn fly_stages(mut self, observer: Observer) -> Account {
        let (mut reached_m, mut energy) = (0.0, self.account.emitted - energy_of(&self.waiting));
        let (mut spare, stage_m) = (Flights::default(), STAGE_IN_SIZES * self.scene.size_m);
        loop {
            while let Some(ray) = self.waiting.pop_if(|ray| ray.start_m < reached_m + stage_m) {
                energy += ray.energy;
                self.rays.push(&ray);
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
            self.reflector.worth = worth;
            self.advance(reached_m, observer);
            // Scattering conserves energy, so whatever its weights added by chance is noise, and is taken out again.
            let excess_share = self.reflector.take_excess() / (energy + f32::MIN_POSITIVE);
            self.rays.scale(excess_share.map(|excess_share| (1.0 + excess_share).max(0.5).recip()));
            energy = self.rays.energy();
        }
    }

    fn count_at(&self, reached_m: f32, effort: f32) -> usize {
        let size_m = self.scene.size_m;
        let early = self.early_count * (EARLY_M.clamp(3.0 * size_m, 8.0 * size_m) / reached_m).min(1.0).powi(3);
        let late = self.late_count * (LONG_IN_SIZES * size_m / reached_m).min(1.0);
        ((effort * early.max(late)) as usize).max(FEWEST_RAYS).next_multiple_of(LANES)
    }

    /// Systematic resampling, after which each band is scaled to the very energy that it had.
    #[inline(always)]
    fn resample(&mut self, count: usize, worth: PerBand, energy: PerBand, drawn: &mut Flights) {
        let mut importances = self.importances(worth);
        let per_importance = count as f32 / importances.as_flattened().iter().sum::<f32>();
        for (packet, expected) in self.rays.packets.iter_mut().zip(&mut importances) {
            expected.iter_mut().for_each(|importance| *importance *= per_importance);
            let mut weights = *expected;
            weights.iter_mut().for_each(|weight| *weight = (*weight + 1e-20).recip());
            for energy in &mut packet.energy {
                (0..LANES).for_each(|lane| energy[lane] *= weights[lane]);
            }
        }
        // Each ray marks where its copies begin. If it has none, the next ray overwrites the mark.
        let (mut marks, mut reached) = (vec![0; count + 1], self.random.f64());
        for (index, &expected) in importances.as_flattened()[..self.rays.len()].iter().enumerate() {
            marks[(reached as u32 as usize).min(count)] = index as u32;
            reached += f64::from(expected);
        }
        marks.iter_mut().fold(0, |latest, mark| {
            *mark = latest.max(*mark);
            *mark
        });
        drawn.pick(&self.rays, marks.as_chunks().0);
        std::mem::swap(&mut self.rays, drawn);
        let wanted = energy.zip_with(worth, |energy, worth| if worth > 0.0 { energy } else { 0.0 });
        self.rays.scale(wanted / (self.rays.energy() + f32::MIN_POSITIVE));
    }

    #[inline(always)]
    fn importances(&self, worth: PerBand) -> Vec<Lanes> {
        let mut importances = vec![[0.0; LANES]; self.rays.packets.len()];
        for (packet, importances) in self.rays.packets.iter().zip(&mut importances) {
            for (energy, worth) in packet.energy.iter().zip(worth.0) {
                (0..LANES).for_each(|lane| importances[lane] += energy[lane] * worth);
            }
        }
        self.windows.split(&self.rays.packets, &mut importances);
        for (packet, importances) in self.rays.packets.iter().zip(&mut importances).filter(|_| self.scene.is_long()) {
            for (importance, length_m) in importances.iter_mut().zip(packet.length_m) {
                let length = length_m / (LONG_FLIGHT_IN_SIZES * self.scene.size_m);
                *importance *= (length * length).clamp(1.0, MOST_FOR_LONG_FLIGHTS);
            }
        }
        importances
    }

    /// Lets the rays fly until they are past `goal_m`.
    #[inline(always)]
    fn advance(&mut self, goal_m: f32, observer: Observer) {
        let Self { scene, reflector, rays, account, .. } = self;
        for packet in &mut rays.packets {
            for flown in 0..MOST_FLIGHTS_IN_STAGE {
                let due = Mask::of(|lane| packet.start_m[lane] + packet.length_m[lane] < goal_m);
                if due.size() <= if flown == 0 { 0 } else { MOST_BEHIND } {
                    break;
                }
                reflector.reflect(packet, due.and(Mask::of(|lane| packet.triangle[lane] != NO_TRIANGLE)));
                let (distances, triangles) =
                    scene.bvh.nearest_of_each(&packet.origin, &packet.direction, &[f32::INFINITY; LANES], due);
                (packet.length_m, packet.triangle) =
                    (due.select(distances, packet.length_m), due.select(triangles, packet.triangle));
                let new = due.and(Mask::of(|lane| packet.start_m[lane] < f32::INFINITY));
                observer(packet, new);
                for lane in new {
                    packet.earlier[lane] = account.flights;
                    account.flights += 1;
                }
                for lane in new.and(Mask::of(|lane| packet.triangle[lane] == NO_TRIANGLE)) {
                    account.leaked += packet.energy_in(lane) * scene.through_air(packet.start_m[lane]);
                    packet.energy.iter_mut().for_each(|energy| energy[lane] = 0.0);
                }
            }
        }
    }
}

fn energy_of(flights: &[Flight]) -> PerBand {
    flights.iter().fold(PerBand::default(), |sum, flight| sum + flight.energy)
}
