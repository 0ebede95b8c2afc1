//! The late field: all the sound that is no discrete arrival, carried by rays.

mod receiver;
mod swarm;

use glam::Vec3;
use panaural_signal::PerBand;
use panaural_spatial::LateField;
use rayon::prelude::*;

use self::receiver::Receiver;
use self::swarm::Swarm;
use crate::Source;
use crate::early::Images;
use crate::scene::{Finish, Scene};

/// A response ends here even if the room still rings.
pub const LONGEST_RESPONSE_S: f32 = 30.0;
/// Rays are traced in swarms of at most this many, which know nothing of each other, so threads change nothing.
const SWARM_SIZE: usize = 4096;

/// A ray's flight from one surface to the next.
#[derive(Clone, Copy)]
pub struct Flight {
    pub origin: Vec3,
    pub direction: Vec3,
    /// Infinite if the ray leaves the room.
    pub length_m: f32,
    /// How far the sound had come before.
    pub start_m: f32,
    /// The share of an omnidirectional source's energy that it carries, were there no loss in the air.
    pub energy: PerBand,
    /// `None` for a flight from the source.
    pub cause: Option<Reflection>,
    /// Whether its sound is among the discrete arrivals, and so no part of the late field.
    pub is_discrete: bool,
}

/// What led from one flight to the next.
#[derive(Clone, Copy)]
pub struct Reflection {
    /// The earlier flight, within the swarm.
    flight: u32,
    surface: u32,
    /// The cosine of the angle of incidence, or `None` if the ray was scattered.
    mirrored_at: Option<f32>,
}

/// Everything that a source's rays did. It knows no listener.
pub struct Paths {
    swarms: Vec<Vec<Flight>>,
    /// The share of the source's energy that left through holes.
    pub leak: PerBand,
    /// Whether sound was still about at the longest response.
    pub is_cut_short: bool,
}

impl Paths {
    pub fn trace(scene: &Scene, images: &Images, source: &Source, rays: usize, seed: u64) -> Self {
        let count = rays.div_ceil(SWARM_SIZE);
        let trace = |index| Swarm::launch(scene, images, source, (index, count), rays, seed).fly();
        // Waking the threads costs more than it saves on a single swarm.
        let swarms: Vec<Swarm> =
            if count == 1 { vec![trace(0)] } else { (0..count).into_par_iter().map(trace).collect() };
        let total = |of: fn(&Swarm) -> PerBand| swarms.iter().fold(PerBand::default(), |sum, swarm| sum + of(swarm));
        Self {
            leak: total(|swarm| swarm.leaked) / total(|swarm| swarm.emitted).map(|all| all.max(f32::MIN_POSITIVE)),
            is_cut_short: swarms.iter().any(|swarm| swarm.is_cut_short),
            swarms: swarms.into_iter().map(|swarm| swarm.flights).collect(),
        }
    }

    /// `first_reflection_m` is the length of the shortest reflected path that is known.
    pub fn field_at(&self, scene: &Scene, listener: Vec3, first_reflection_m: f32) -> LateField {
        let mut receiver = Receiver::new(scene, listener, first_reflection_m);
        self.flights().filter(|flight| !flight.is_discrete).for_each(|flight| receiver.hear(flight));
        receiver.finish()
    }

    pub fn flights(&self) -> impl Iterator<Item = &Flight> {
        self.swarms.iter().flatten()
    }

    /// The flights with the energy that they would carry if the surfaces, `traced` with one absorption, had a
    /// `changed` one. No ray is cast again.
    pub fn reweighed<'a>(&'a self, traced: &'a [Finish], changed: &'a [Finish]) -> impl Iterator<Item = Flight> + 'a {
        let ratio = |reflection: Reflection| {
            let share = |finishes: &[Finish]| {
                let finish = &finishes[reflection.surface as usize];
                reflection.mirrored_at.map_or(finish.reflectance, |cosine| finish.reflectance_at(cosine))
            };
            share(changed) / (share(traced) + 1e-12)
        };
        self.swarms.iter().flat_map(move |flights| {
            let mut factors: Vec<PerBand> = Vec::with_capacity(flights.len());
            flights.iter().map(move |flight| {
                let factor = flight.cause.map(|cause| factors[cause.flight as usize] * ratio(cause));
                let factor = factor.unwrap_or(PerBand::splat(1.0));
                factors.push(factor);
                Flight { energy: flight.energy * factor, ..*flight }
            })
        })
    }
}
