//! Sound fields and the microphones that hear them.

pub mod block;
mod field;

pub use field::{Arrival, LateField, SPEED_OF_SOUND, Sector, SoundField};
