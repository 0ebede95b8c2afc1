//! Learned sound: synthesis, conversion and band reverberation.

pub mod reverberation;
pub mod synthesis;
