//! The open rooms. A handle is a number and no pointer, so that a stale one can be told.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

use panaural_acoustics::live::{Live, Mixer};
use panaural_room::EditableRoom;

use crate::PanauralStatus;

const MOST_ROOMS: usize = 64;

pub struct Open {
    pub live: Live,
    /// Only audio calls take it, and they never wait for it.
    pub mixer: Mutex<Mixer>,
    /// `None` for triangles.
    pub file: Mutex<Option<EditableRoom>>,
}

/// Each with its handle. A slot is written only as its room opens and closes, so a reader with a good handle always gets it.
static ROOMS: [RwLock<Option<(u64, Open)>>; MOST_ROOMS] = [const { RwLock::new(None) }; MOST_ROOMS];
/// The handle of each slot, or 0 while it is free.
static CLAIMS: [AtomicU64; MOST_ROOMS] = [const { AtomicU64::new(0) }; MOST_ROOMS];
static OPENED: AtomicU64 = AtomicU64::new(1);

pub fn register(open: Open) -> Result<u64, PanauralStatus> {
    let first = OPENED.fetch_add(1, Ordering::Relaxed) * MOST_ROOMS as u64;
    let claim = |&slot: &usize| {
        CLAIMS[slot].compare_exchange(0, first + slot as u64, Ordering::AcqRel, Ordering::Relaxed).is_ok()
    };
    let slot = (0..MOST_ROOMS).find(claim).ok_or(PanauralStatus::Full)?;
    *ROOMS[slot].write().unwrap_or_else(PoisonError::into_inner) = Some((first + slot as u64, open));
    Ok(first + slot as u64)
}

pub fn with<T>(handle: u64, call: impl FnOnce(&Open) -> Result<T, PanauralStatus>) -> Result<T, PanauralStatus> {
    let slot = ROOMS[handle as usize % MOST_ROOMS].try_read().map_err(|_| PanauralStatus::Stale)?;
    call(&slot.as_ref().filter(|(own, _)| *own == handle).ok_or(PanauralStatus::Stale)?.1)
}

/// Waits for the calls that are under way.
pub fn close(handle: u64) -> Result<(), PanauralStatus> {
    let (slot, closing) = (handle as usize % MOST_ROOMS, u64::MAX);
    // The claim is checked first, since taking the slot would make its present room's calls fail.
    let is_own = ![0, closing].contains(&handle)
        && CLAIMS[slot].compare_exchange(handle, closing, Ordering::AcqRel, Ordering::Relaxed).is_ok();
    is_own.then_some(()).ok_or(PanauralStatus::Stale)?;
    let open = ROOMS[slot].write().unwrap_or_else(PoisonError::into_inner).take();
    CLAIMS[slot].store(0, Ordering::Release);
    drop(open);
    Ok(())
}
