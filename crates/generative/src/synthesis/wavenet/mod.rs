//! The conditional WaveNet of Okamoto et al. (2019): 16 kHz, 8-bit µ-law, filters of size 2, and 64 ms of memory.
//!
//! So short a memory cannot time a bark or a tick, so the network follows a contour of loudness and pitch.

mod generation;
mod guidance;
mod matrix;
mod mu_law;
mod network;
#[cfg(feature = "train")]
mod objective;

pub use self::generation::Generator;
use self::network::WaveNet;
#[cfg(feature = "train")]
pub use self::objective::WaveNetObjective;

pub const RATE: u32 = 16_000;
