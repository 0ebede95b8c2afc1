//! Stochastic ray tracing, for the late field: all the sound that is no discrete arrival.

mod flight;
mod lineage;
mod population;
mod receiver;
mod reflection;
mod uncertainty;
mod weight_windows;

use glam::Vec3;
use panaural_signal::PerBand;
use rayon::prelude::*;

pub use self::flight::{Flight, Flights};
pub use self::lineage::Lineage;
pub use self::population::Account;
use self::population::{Observer, Population};
pub use self::receiver::Receiver;
pub use self::uncertainty::Uncertainty;
use crate::Source;
use crate::image_sources::Images;
use crate::scene::Scene;

/// A response ends here even if the room still rings.
pub const LONGEST_RESPONSE_S: f32 = 30.0;
/// More rays than this are split into several populations. Those are independent, so threads change nothing.
pub const POPULATION_SIZE: usize = 4096;
/// Waking the threads costs more than it saves on so few rays.
const MOST_RAYS_ON_ONE_THREAD: usize = 2 * POPULATION_SIZE;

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
        if self.rays <= MOST_RAYS_ON_ONE_THREAD {
            all.map(each).collect()
        } else {
            all.into_par_iter().map(each).collect()
        }
    }

    /// Shows one population's flights to the observer, in order, and keeps none.
    pub fn fly(&self, index: usize, observer: Observer) -> Account {
        Population::new(self, index).fly(observer)
    }

    pub fn record(&self, index: usize) -> (Flights, Account) {
        let mut all = Flights::default();
        let account = self.fly(index, &mut |packet, new| all.extend_from(packet, new));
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
pub fn follow_entering(scene: &Scene, entering: Vec<Flight>, rays: usize, seed: u64) -> Flights {
    let (mut all, images) = (Flights::default(), Images::find(scene, Vec3::ZERO, 0));
    Population::entering(scene, &images, entering, rays, seed).fly(&mut |packet, new| all.extend_from(packet, new));
    all
}

/// Every flight of a source's rays. It knows no listener.
pub struct Paths {
    pub populations: Vec<Flights>,
}

impl Paths {
    pub fn flights(&self) -> impl Iterator<Item = Flight> {
        self.populations.iter().flat_map(Flights::iter)
    }
}
