//! Sound in real time, for a host that moves sources and a listener about.
//!
//! Three threads meet at a [`Board`]. The host's moves things through a [`Live`]. The audio thread renders with a [`Mixer`],
//! which only ever tries for the board, and goes on with what it has if that is taken. The simulation has a thread of its
//! own.
//!
//! Each source's strongest arrivals are followed one by one, and corrected in every block for how it has moved since they
//! were found. The rest of its sound goes to a few shared tails, in the mix that gives its own level and decay.

mod mixer;
mod sharing;
mod simulation;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use glam::{Quat, Vec3};
use panaural_job::{Error, Result};
use panaural_room::Room;
use panaural_spatial::block::{self, Tail};
use panaural_spatial::{Arrival, Microphone, RATES};

pub use self::mixer::Mixer;
use self::simulation::Simulation;
use crate::{Directivity, Engine, Quality, Settings, Source};

pub const MOST_SOURCES: usize = 256;
/// Up to so many sources each have a tail of their own.
const TAILS: usize = 4;
const MOST_FOLLOWED: usize = 6;

#[derive(Clone)]
pub struct Setup {
    pub microphone: Microphone,
    pub rate: u32,
    pub block_frames: usize,
    pub most_sources: usize,
    /// The share of one core that the simulation may take.
    pub budget: f32,
}

/// It names no other source after its own is removed. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceId(pub u32);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LiveError {
    #[error("there is no such source; it may have been removed")]
    NoSource,
    #[error("there are as many sources already as were asked for at the start")]
    Full,
    #[error("a position must be finite, and a direction must have a length")]
    Number,
}

panaural_job::fault!(LiveError);

#[derive(Clone, Copy, PartialEq)]
struct Head {
    position: Vec3,
    world_from_head: Quat,
}

/// What the simulation found for one source.
#[derive(Clone, Copy, Default)]
struct Found {
    followed: [Option<Arrival>; MOST_FOLLOWED],
    /// Where it and the listener were.
    places: [Vec3; 2],
    /// Its gain into each tail.
    sends: [f32; TAILS],
}

struct Slot {
    id: SourceId,
    /// `None` while the slot is free.
    source: Option<Source>,
    found: Found,
}

/// A tail on its way to the mixer, or on its way back to be freed.
#[derive(Default)]
struct Exchange {
    fresh: Option<Tail>,
    spent: Option<Tail>,
}

struct Board {
    head: Head,
    slots: Vec<Slot>,
    tails: [Exchange; TAILS],
    /// A changed room, until the simulation takes it.
    engine: Option<Engine>,
    budget: f32,
    /// Counts the host's changes, and those to which the simulation has nothing to add.
    changes: u64,
    settled: Option<u64>,
    is_closed: bool,
}

pub struct Live {
    board: Arc<Mutex<Board>>,
    simulation: Option<JoinHandle<()>>,
}

fn locked(board: &Mutex<Board>) -> MutexGuard<'_, Board> {
    board.lock().unwrap_or_else(PoisonError::into_inner)
}

fn check_budget(budget: f32) -> Result<()> {
    (0.01..=1.0)
        .contains(&budget)
        .then_some(())
        .ok_or_else(|| Error::malformed("the budget is from 0.01 to 1 of a core"))
}

impl SourceId {
    fn slot(self) -> usize {
        self.0 as usize % MOST_SOURCES
    }
}

impl Live {
    /// The listener starts at the room's own position, or a suggested one, and faces +x.
    pub fn start(room: &Room, setup: &Setup) -> Result<(Self, Mixer)> {
        let &Setup { rate, block_frames, most_sources, budget, .. } = setup;
        if !(RATES.contains(&rate) && (16..=8192).contains(&block_frames) && (1..=MOST_SOURCES).contains(&most_sources))
        {
            let (lowest, highest) = RATES.into_inner();
            return Err(Error::malformed(format!(
                "the rate is from {lowest} to {highest} Hz, a block has 16 to 8192 frames, and there are 1 to {MOST_SOURCES} sources"
            )));
        }
        check_budget(budget)?;
        let engine = Engine::new(room, Quality::Live, Settings::default())?;
        let board = Arc::new(Mutex::new(Board {
            head: Head { position: engine.air().place(None, None)?.listener, world_from_head: Quat::IDENTITY },
            slots: (0..most_sources as u32)
                .map(|slot| Slot { id: SourceId(slot), source: None, found: Found::default() })
                .collect(),
            tails: Default::default(),
            engine: None,
            budget,
            changes: 0,
            settled: None,
            is_closed: false,
        }));
        let speed_of_sound = room.air.speed_of_sound();
        let longest_delay_s = f64::from(2.0 * room.mesh.bounds().size().length() / speed_of_sound).min(1.0);
        let settings =
            block::Settings { rate, block_frames, speed_of_sound, longest_delay_s, ..block::Settings::default() };
        let mixer = Mixer::new(board.clone(), setup, settings);
        let simulation =
            Simulation::new(board.clone(), engine, &setup.microphone, settings).spawn().map_err(Error::malformed)?;
        Ok((Self { board, simulation: Some(simulation) }, mixer))
    }

    fn change<T>(&self, change: impl FnOnce(&mut Board) -> T) -> T {
        let mut board = locked(&self.board);
        board.changes += 1;
        change(&mut board)
    }

    /// It faces +x.
    pub fn add_source(&self, position: Vec3, directivity: Directivity) -> Result<SourceId, LiveError> {
        position.is_finite().then_some(()).ok_or(LiveError::Number)?;
        self.change(|board| {
            let slot = board.slots.iter_mut().find(|slot| slot.source.is_none()).ok_or(LiveError::Full)?;
            let id =
                SourceId(slot.id.0.checked_add(MOST_SOURCES as u32).unwrap_or((slot.id.slot() + MOST_SOURCES) as u32));
            *slot =
                Slot { id, source: Some(Source { directivity, ..Source::omni(position) }), found: Found::default() };
            Ok(id)
        })
    }

    fn with_source(&self, id: SourceId, change: impl FnOnce(&mut Option<Source>)) -> Result<(), LiveError> {
        self.change(|board| {
            let slot = board.slots.get_mut(id.slot()).filter(|slot| slot.id == id && slot.source.is_some());
            slot.map(|slot| change(&mut slot.source)).ok_or(LiveError::NoSource)
        })
    }

    /// Its tail rings on.
    pub fn remove_source(&self, id: SourceId) -> Result<(), LiveError> {
        self.with_source(id, |source| *source = None)
    }

    pub fn move_source(&self, id: SourceId, position: Vec3, facing: Vec3) -> Result<(), LiveError> {
        facing.try_normalize().filter(|_| position.is_finite()).ok_or(LiveError::Number)?;
        self.with_source(id, |source| *source = source.take().map(|old| Source { position, ..old }.facing(facing)))
    }

    pub fn move_listener(&self, position: Vec3, facing: Vec3, up: Vec3) -> Result<(), LiveError> {
        let left = up.cross(facing).try_normalize().filter(|_| position.is_finite()).ok_or(LiveError::Number)?;
        let ahead = facing.normalize();
        let world_from_head = Quat::from_mat3(&glam::Mat3::from_cols(ahead, left, ahead.cross(left))).normalize();
        self.change(|board| board.head = Head { position, world_from_head });
        Ok(())
    }

    /// Another state of the same room, such as with a door open. Sources keep their places.
    pub fn set_room(&self, room: &Room) -> Result<()> {
        let engine = Engine::new(room, Quality::Live, Settings::default())?;
        self.change(|board| board.engine.replace(engine));
        Ok(())
    }

    pub fn set_budget(&self, budget: f32) -> Result<()> {
        check_budget(budget).map(|()| locked(&self.board).budget = budget)
    }

    /// Waits until the simulation has refined all that was changed before, for a loading screen or for rendering offline.
    pub fn settle(&self) -> Result<()> {
        let wanted = Some(locked(&self.board).changes);
        while locked(&self.board).settled < wanted {
            if self.simulation.as_ref().is_none_or(JoinHandle::is_finished) {
                return Err(Error::malformed("the simulation has stopped"));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        locked(&self.board).is_closed = true;
        if let Some(simulation) = self.simulation.take() {
            simulation.thread().unpark();
            // Its panic has been reported where it happened.
            let _ = simulation.join();
        }
    }
}
