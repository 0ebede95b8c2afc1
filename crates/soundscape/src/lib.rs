//! Labelled soundscapes for sound event localisation and detection, their augmentation and their scores.
//!
//! A [`Recipe`] says what may be drawn. A [`Dataset`] draws scene N from it and renders it, on any thread and in any
//! order. Every drawn value is in the [`Scene`], from which [`remake`] renders the same sound again.
//!
//! ```no_run
//! use panaural_soundscape::{Dataset, Recipe};
//!
//! let dataset = Dataset::open(Recipe::read("recipe.toml")?, &|_, _| {})?;
//! let soundscape = dataset.render(617)?;
//! println!("{} channels, {} labels", soundscape.mixes[0].channel_count(), soundscape.labels.len());
//! # Ok::<(), panaural_soundscape::Error>(())
//! ```

pub mod augment;
mod dataset;
mod draw;
mod dsp;
mod error;
mod files;
pub mod folder;
pub mod labels;
mod mic;
mod picture;
mod recipe;
mod render;
pub mod scene;
pub mod score;
mod sounds;
mod splits;
mod venue;
#[cfg_attr(not(feature = "video"), path = "video/absent.rs")]
mod video;

pub use dataset::{Dataset, remake};
pub use error::Problem;
pub use mic::Mic;
pub use panaural_job::Error;
pub use picture::picture_svg;
pub use recipe::Recipe;
pub use render::{Soundscape, Stem};
pub use scene::Scene;
pub use sounds::{Check, Collection, Recording, Use, in_mono, read_mono};

pub use venue::staged_room;

pub use panaural_job::Progress;

type Result<T, E = Error> = std::result::Result<T, E>;
