//! Stochastic ray tracing, for the late field: all the sound that is no discrete arrival.

mod lineage;
mod population;
mod receiver;
mod uncertainty;
mod weight_windows;

use glam::Vec3;
use panaural_signal::PerBand;
use rayon::prelude::*;

pub use self::lineage::Lineage;
pub use self::population::Account;
use self::population::Population;
pub use self::receiver::Receiver;
pub use self::uncertainty::Uncertainty;
use crate::Source;
use crate::image_sources::Images;
use crate::scene::{Boundary, Scene};

/// A response ends here even if the room still rings.
pub const LONGEST_RESPONSE_S: f32 = 30.0;
/// More rays than this are split into several populations. Those are independent, so threads change nothing.
pub const POPULATION_SIZE: usize = 4096;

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
    pub front: Front,
}

/// The wave front that a ray stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Front {
    /// Mirrored in planes alone.
    Spherical,
    /// Mirrored alone, and at least once in a hollow curve.
    Gathered,
    Scattered,
}

impl Flight {
    /// Of no length yet.
    pub fn leaving(origin: Vec3, direction: Vec3, start_m: f32, energy: PerBand) -> Self {
        Self {
            origin,
            direction,
            length_m: 0.0,
            start_m,
            energy,
            cause: None,
            is_discrete: false,
            front: Front::Scattered,
        }
    }
}

/// What led from one flight to the next.
#[derive(Clone, Copy)]
pub struct Reflection {
    /// The earlier flight, within the population.
    flight: u32,
    surface: u32,
    /// Of the angle of incidence.
    cosine: f32,
    way: Way,
}

/// The parts of a [`Split`](crate::scene::Split).
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Mirrored,
    Turned,
    Scattered,
}

/// What became of a source's rays: the sound that they did not follow to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Losses {
    /// The share of the source's energy that leaves through holes in the mesh. Openings absorb, and do not count.
    pub leak: PerBand,
    /// Whether the room has not decayed by 60 dB at [`LONGEST_RESPONSE_S`].
    pub is_cut_short: bool,
    /// How many were sent.
    pub rays: usize,
    /// What that leaves open at the listener, if there is one.
    pub uncertainty: Option<Uncertainty>,
}

/// What is needed to send out a source's rays.
pub struct Launch<'a> {
    pub scene: &'a Scene,
    pub images: &'a Images,
    pub source: &'a Source,
    pub rays: usize,
    /// How many go on when the early sound is over.
    pub late_rays: usize,
    pub populations: usize,
    pub seed: u64,
}

impl Launch<'_> {
    /// What `each` gives for the index of each population.
    pub fn map<T: Send>(&self, each: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
        let all = 0..self.populations;
        // Waking the threads costs more than it saves on few rays.
        if self.rays <= POPULATION_SIZE { all.map(each).collect() } else { all.into_par_iter().map(each).collect() }
    }

    /// Shows one population's flights to the observer, in order, and keeps none.
    pub fn fly(&self, index: usize, observer: &mut dyn FnMut(&[Flight])) -> Account {
        Population::new(self, index).fly(observer)
    }

    pub fn record(&self, index: usize) -> (Vec<Flight>, Account) {
        let mut all = Vec::new();
        let account = self.fly(index, &mut |flights| all.extend_from_slice(flights));
        (all, account)
    }

    pub fn recorded(&self) -> Paths {
        Paths { populations: self.map(|index| self.record(index).0) }
    }
}

impl Losses {
    pub(crate) fn of(accounts: &[Account], rays: usize) -> Self {
        let total = |of: fn(&Account) -> PerBand| accounts.iter().fold(PerBand::default(), |sum, each| sum + of(each));
        let leak = total(|account| account.leaked) / (total(|account| account.emitted) + f32::MIN_POSITIVE);
        Self { leak, is_cut_short: accounts.iter().any(|account| account.is_cut_short), rays, uncertainty: None }
    }
}

/// The flights of sound that enters a room from many places at many times, followed by about `rays` at once.
pub fn follow_entering(scene: &Scene, entering: Vec<Flight>, rays: usize, seed: u64) -> Vec<Flight> {
    let (mut all, images) = (Vec::new(), Images::find(scene, Vec3::ZERO, 0));
    Population::entering(scene, &images, entering, rays, seed).fly(&mut |flights| all.extend_from_slice(flights));
    all
}

/// Every flight of a source's rays. It knows no listener.
pub struct Paths {
    populations: Vec<Vec<Flight>>,
}

impl Paths {
    pub fn flights(&self) -> impl Iterator<Item = &Flight> {
        self.populations.iter().flatten()
    }

    /// The flights with the energy that they would carry if the surfaces, `traced` with one absorption, had a
    /// `changed` one. No ray is cast again.
    pub fn reweighed(&self, traced: &[Boundary], changed: &[Boundary]) -> impl Iterator<Item = Flight> {
        let mut factors = Vec::new();
        Lineage::of(self).factors(traced, changed, &mut factors);
        self.flights().zip(factors).map(|(flight, factor)| Flight { energy: flight.energy * factor, ..*flight })
    }
}
