//! From two 360° photos of a room to a model that sounds like it.
//!
//! The modules here are whole jobs; the crates that they join are re-exported under their short names.

pub mod auralize;
pub mod demo;
pub mod export;
pub mod measuring;
pub mod output;
pub mod photos;
pub mod plot;
pub mod recognition;
pub mod report;
pub mod response;
pub mod scanning;
pub mod synthesis;
pub mod walkthrough;

pub use panaural_acoustics as acoustics;
pub use panaural_depth as depth;
pub use panaural_generative as generative;
pub use panaural_learn as learn;
pub use panaural_panorama as panorama;
pub use panaural_room as room;
pub use panaural_scan as scan;
pub use panaural_signal as signal;
pub use panaural_soundscape as soundscape;
pub use panaural_spatial as spatial;
pub use panaural_staging as staging;
pub use panaural_table as table;

/// Hears of long work: the name of the stage, and the share of the whole job that is done, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(&str, f32) + Sync);
