//! One module for each subcommand: its arguments, and how its result is shown.

pub mod analyze;
pub mod augment;
pub mod auralize;
pub mod demo;
pub mod depth;
pub mod encode;
pub mod info;
pub mod materials;
pub mod microphone;
pub mod rir;
pub mod scan;
pub mod score;
pub mod soundscape;
