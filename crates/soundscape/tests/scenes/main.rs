//! Data sets made from small recipes, and checked by listening to them.

mod augmenting;
mod folders;
mod labels;
mod measured;
#[cfg(feature = "generative")]
mod models;
mod places;
mod recipes;
mod scoring;
mod sounds;
mod support;
mod targets;
#[cfg(feature = "video")]
mod video;
