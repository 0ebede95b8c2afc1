//! Rays that fly together, so that effort goes where the energy is.
//!
//! One ray serves all bands. At a surface it is scattered with one chance for all of them, and each band's energy is
//! weighted by the ratio of its own chance to that one. Left alone, such weights drift apart, and after a hundred
//! reflections a few rays hold everything. So the swarm stops every few reflections and is drawn anew in proportion
//! to energy: strong rays split and weak ones end. The same step follows the few rays that outlast the rest between
//! two hard walls, and thins the swarm once the field has become even.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3};
use panaural_signal::PerBand;

use super::{Flight, LONGEST_RESPONSE_S, Reflection};
use crate::early::{Images, Sequence};
use crate::scene::{Face, Scene};
use crate::{Source, sphere};

/// The swarm is drawn anew after this many times the room's size, which is about three reflections.
const STAGE_IN_SIZES: f32 = 2.0;
/// A ray that is caught in a crack falls behind, rather than holding up the stage.
const MOST_FLIGHTS_IN_STAGE: usize = 64;
/// All rays fly for this far, which covers the 80 ms that decide clarity.
const EARLY_M: f32 = 30.0;
/// Afterwards this many, and one in `LATE_THINNING` of the rest, are enough for the decay.
const LATE_RAYS: f32 = 512.0;
const LATE_THINNING: f32 = 16.0;
/// From this many times the room's size, some 200 reflections, the swarm thins with time, which bounds its memory.
const LONG_IN_SIZES: f32 = 120.0;
const FEWEST_RAYS: usize = 24;
/// Below this share of its energy, -45 dB, a band is past the range of T30 and needs few rays.
const FAINT: f32 = 3e-5;
const FAINT_EFFORT: f32 = 0.2;
/// A band ends at -90 dB, which leaves a full decay even to a listener who gets little of the sound.
const SILENT: f32 = 1e-9;

#[derive(Clone, Copy)]
struct Ray {
    position: Vec3,
    direction: Vec3,
    travelled_m: f32,
    energy: PerBand,
    /// The face that the ray has come to and not yet left, and the flight that brought it.
    landing: Option<(Face, u32)>,
    cause: Option<Reflection>,
    /// The mirrors so far, for as long as the ray follows an image source.
    sequence: Option<Sequence>,
}

pub struct Swarm<'a> {
    scene: &'a Scene,
    images: &'a Images,
    random: Rng,
    rays: Vec<Ray>,
    launched: usize,
    late_count: f32,
    pub flights: Vec<Flight>,
    pub emitted: PerBand,
    pub leaked: PerBand,
    pub is_cut_short: bool,
}

impl<'a> Swarm<'a> {
    /// The swarm `index` of `count`, which share `all_rays` evenly spread directions among them.
    pub fn launch(
        scene: &'a Scene,
        images: &'a Images,
        source: &Source,
        (index, count): (usize, usize),
        all_rays: usize,
        seed: u64,
    ) -> Self {
        let mut shared = Rng::with_seed(seed);
        let turn = Quat::from_axis_angle(sphere::lambert(Vec3::Z, &mut shared), TAU * shared.f32());
        let ray = |number| {
            let direction = turn * sphere::spiral_point(number, all_rays);
            let gain = source.gain_toward(direction);
            let (energy, sequence) = (gain * gain / all_rays as f32, Some(Sequence::default()));
            Ray { position: source.position, direction, travelled_m: 0.0, energy, landing: None, cause: None, sequence }
        };
        let rays: Vec<Ray> = (index..all_rays).step_by(count).map(ray).collect();
        Self {
            scene,
            images,
            random: Rng::with_seed(shared.u64(..).wrapping_add((index as u64) << 32)),
            launched: rays.len(),
            late_count: (LATE_RAYS + all_rays as f32 / LATE_THINNING).min(all_rays as f32) / count as f32,
            flights: Vec::with_capacity(64 * rays.len()),
            emitted: energy_of(&rays),
            leaked: PerBand::default(),
            is_cut_short: false,
            rays,
        }
    }

    pub fn fly(mut self) -> Self {
        let (mut reached_m, mut energy) = (0.0, self.emitted);
        let mut spare = Vec::new();
        loop {
            let left = energy * self.scene.through_air(reached_m) / self.emitted.map(|all| all.max(f32::MIN_POSITIVE));
            let effort = left.map(|left| match left {
                FAINT.. => 1.0,
                SILENT.. => FAINT_EFFORT,
                _ => 0.0,
            });
            self.is_cut_short = left.max() > 1e-6;
            if effort.max() == 0.0 || reached_m >= LONGEST_RESPONSE_S * self.scene.speed_of_sound {
                return self;
            }
            // A ray matters by its shares of the bands' energies, however faint a band is beside the others.
            let worth = effort.zip_with(energy, |effort, energy| if effort > 0.0 { effort / energy } else { 0.0 });
            if reached_m > 0.0 {
                self.redraw(self.count_at(reached_m, effort.max()), worth, energy, &mut spare);
            }
            reached_m += STAGE_IN_SIZES * self.scene.size_m;
            energy = self.advance(reached_m, worth, energy);
        }
    }

    fn count_at(&self, reached_m: f32, effort: f32) -> usize {
        let size_m = self.scene.size_m;
        let early = self.launched as f32 * (EARLY_M.clamp(3.0 * size_m, 8.0 * size_m) / reached_m).min(1.0).powi(3);
        let late = self.late_count * (LONG_IN_SIZES * size_m / reached_m).min(1.0);
        ((effort * early.max(late)) as usize).max(FEWEST_RAYS)
    }

    /// Systematic resampling, after which each band is scaled to the very energy that it had.
    fn redraw(&mut self, count: usize, worth: PerBand, energy: PerBand, drawn: &mut Vec<Ray>) {
        let step = (energy * worth).sum() / count as f32;
        let mut due = self.random.f32();
        drawn.clear();
        for ray in &self.rays {
            let expected_copies = (ray.energy * worth).sum() / step;
            due += expected_copies;
            while due >= 1.0 {
                due -= 1.0;
                drawn.push(Ray { energy: ray.energy / expected_copies, ..*ray });
            }
        }
        std::mem::swap(&mut self.rays, drawn);
        let wanted = energy.zip_with(worth, |energy, worth| if worth > 0.0 { energy } else { 0.0 });
        self.scale(wanted / energy_of(&self.rays).map(|energy| energy.max(f32::MIN_POSITIVE)));
    }

    fn scale(&mut self, factor: PerBand) {
        self.rays.iter_mut().for_each(|ray| ray.energy = ray.energy * factor);
    }

    /// Lets every ray fly until it is past `goal_m`, and returns the energy that is then under way.
    fn advance(&mut self, goal_m: f32, worth: PerBand, energy_before: PerBand) -> PerBand {
        let mut windfall = PerBand::default();
        let mut under_way: Vec<usize> = (0..self.rays.len()).collect();
        // One flight of every ray in turn: the processor overlaps work on rays that do not wait for each other.
        for _ in 0..MOST_FLIGHTS_IN_STAGE {
            under_way.retain(|&index| self.rays[index].travelled_m < goal_m);
            for &index in &under_way {
                windfall += self.rebound(index, worth);
            }
            for &index in &under_way {
                self.fly_on(index);
            }
        }
        // Scattering makes no energy, so what its weights added by chance is noise, and is taken out again.
        let luck = windfall / energy_before.map(|energy| energy.max(f32::MIN_POSITIVE));
        self.scale(luck.map(|luck| (1.0 + luck).max(0.5).recip()));
        energy_of(&self.rays)
    }

    /// Sends a ray off the face that it has landed on. Returns the energy that the weights of scattering added.
    #[inline]
    fn rebound(&mut self, index: usize, worth: PerBand) -> PerBand {
        let ray = &mut self.rays[index];
        let Some((face, flight)) = ray.landing else { return PerBand::default() };
        let (split, cosine) = (self.scene.split(&face, ray.direction), ray.direction.dot(face.normal));
        let (mirrored, scattered) = (ray.energy * split.mirrored, ray.energy * split.scattered);
        let (mirrored_worth, scattered_worth) = ((mirrored * worth).sum(), (scattered * worth).sum());
        let all = mirrored_worth + scattered_worth;
        if all < 1e-20 {
            (ray.energy, ray.travelled_m) = (PerBand::default(), f32::INFINITY);
            return PerBand::default();
        }
        let is_scattered = self.random.f32() * all >= mirrored_worth;
        let mirrored_at = (!is_scattered).then_some(cosine);
        ray.cause = Some(Reflection { flight, surface: face.surface, mirrored_at });
        if is_scattered {
            let facing = -cosine.signum() * face.normal;
            (ray.direction, ray.sequence) = (sphere::lambert(facing, &mut self.random), None);
            ray.energy = scattered * (all / scattered_worth);
        } else {
            ray.direction = ray.direction.reflect(face.normal);
            ray.sequence = ray.sequence.and_then(|sequence| self.images.after(sequence, face.mirror));
            ray.energy = mirrored * (all / mirrored_worth);
        }
        ray.energy - mirrored - scattered
    }

    #[inline]
    fn fly_on(&mut self, index: usize) {
        let ray = &mut self.rays[index];
        if ray.travelled_m.is_infinite() {
            return;
        }
        let impact = self.scene.cast(ray.position, ray.direction, f32::INFINITY);
        let length_m = impact.map_or(f32::INFINITY, |impact| impact.distance);
        self.flights.push(Flight {
            origin: ray.position,
            direction: ray.direction,
            length_m,
            start_m: ray.travelled_m,
            energy: ray.energy,
            cause: ray.cause,
            is_discrete: ray.sequence.is_some(),
        });
        if let Some(impact) = impact {
            (ray.position, ray.landing) = (impact.point, Some((impact.face, self.flights.len() as u32 - 1)));
        } else {
            self.leaked += std::mem::take(&mut ray.energy) * self.scene.through_air(ray.travelled_m);
        }
        ray.travelled_m += length_m;
    }
}

fn energy_of(rays: &[Ray]) -> PerBand {
    rays.iter().fold(PerBand::default(), |sum, ray| sum + ray.energy)
}
