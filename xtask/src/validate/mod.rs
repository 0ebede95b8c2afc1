//! Accuracy against truth, measurements and peers.

pub mod acoustics;
pub mod advice;
pub mod analysis;
pub mod completion;
pub mod depth;
pub mod engine;
pub mod footage;
pub mod listening;
pub mod live;
pub mod materials;
pub mod measuring;
pub mod microphones;
pub mod networks;
pub mod one_photo;
pub mod reverberation;
pub mod scan;
pub mod soundscape;
pub mod synthesis;
pub mod tours;
pub mod unkind;
pub mod walls;
pub mod waves;
