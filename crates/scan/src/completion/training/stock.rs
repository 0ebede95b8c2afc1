//! An endless supply of examples, made while the network trains, so that it never learns a room by heart.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fastrand::Rng;
use panaural_staging::Catalogue;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::example::Example;

/// A step draws from the latest rooms, of which this many are kept.
const MOST_ROOMS_KEPT: usize = 256;

pub(super) type Slot = Arc<OnceLock<Example>>;

pub(super) struct Stock {
    catalogue: Arc<Catalogue>,
    seed: u64,
    slots: Mutex<BTreeMap<usize, Slot>>,
    /// Its own threads, so that a batch never queues behind rooms that are not needed yet.
    makers: ThreadPool,
}

impl Stock {
    pub fn new(catalogue: Catalogue, seed: u64) -> Self {
        let makers =
            ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().expect("threads can be started");
        Self { catalogue: Arc::new(catalogue), seed: Rng::with_seed(seed).u64(..), slots: Mutex::default(), makers }
    }

    /// Orders the rooms up to number `newest` and a few beyond, and drops those that are too old.
    pub fn advance(&self, newest: usize) {
        let wanted = Self::in_use(newest).start..newest + 1 + 2 * self.makers.current_num_threads();
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|number, _| wanted.contains(number));
        for number in wanted {
            slots.entry(number).or_insert_with(|| self.order(number));
        }
    }

    /// One of the rooms in use, which may not be finished yet.
    pub fn draw(&self, rng: &mut Rng) -> Slot {
        let slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let newest = slots.last_key_value().map_or(0, |(last, _)| last - 2 * self.makers.current_num_threads());
        slots[&rng.usize(Self::in_use(newest))].clone()
    }

    fn in_use(newest: usize) -> Range<usize> {
        (newest + 1).saturating_sub(MOST_ROOMS_KEPT)..newest + 1
    }

    fn order(&self, number: usize) -> Slot {
        let slot = Slot::default();
        let (wanted, catalogue, seed) =
            (Arc::downgrade(&slot), self.catalogue.clone(), self.seed.wrapping_add(number as u64));
        self.makers.spawn_fifo(move || {
            if let Some(slot) = wanted.upgrade() {
                slot.get_or_init(|| Example::draw(&catalogue, seed));
            }
        });
        slot
    }
}
