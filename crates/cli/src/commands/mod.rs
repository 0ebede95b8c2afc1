//! One module for each subcommand: its arguments, and how its result is shown.

pub mod analyze;
pub mod augment;
pub mod auralize;
pub mod calibrate;
pub mod compare;
pub mod convert;
pub mod deconvolve;
pub mod demo;
pub mod depth;
pub mod encode;
pub mod export;
mod grid;
pub mod info;
pub mod level;
pub mod materials;
mod measured;
pub mod microphone;
pub mod reverberate;
pub mod rir;
pub mod scan;
pub mod score;
pub mod serve;
pub mod soundscape;
mod speech;
pub mod sweep;
pub mod synth;
pub mod train;
