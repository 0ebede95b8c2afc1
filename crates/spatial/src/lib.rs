//! Sound fields and the microphones that hear them.

pub mod block;
