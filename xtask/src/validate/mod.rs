//! Accuracy against truth, measurements and peers.

pub mod acoustics;
pub mod analysis;
pub mod depth;
pub mod microphones;
pub mod scan;
pub mod soundscape;
