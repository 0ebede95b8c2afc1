//! Sound propagation from a room to a sound field.
//!
//! An [`Engine`] is a room made ready for sound. It gives the discrete arrivals between any two points at little cost,
//! and the whole field with [`Engine::field`]. For many listeners, [`Engine::trace`] follows a source's rays once.
//! [`response`] renders its fields as impulse responses, [`motion`] plays recordings along paths, and [`live`] plays
//! them in real time.

mod arrivals;
mod asked_t30;
pub mod calibration;
pub mod decay;
mod diffraction;
mod engine;
mod fingerprint;
mod image_sources;
pub mod live;
pub mod motion;
mod quality;
mod ray_tracing;
pub mod response;
mod route;
mod scene;
mod settings;
mod simulator;
mod source;
mod sphere;
mod transmission;
mod waves;

pub use engine::{Engine, Reciprocal};
pub use quality::Quality;
pub use ray_tracing::{LONGEST_RESPONSE_S, Losses, Uncertainty};
pub use settings::{HIGHEST_IMAGE_ORDER, RAY_COUNTS, Settings, SimulationError};
pub use simulator::{Propagation, Simulator};
pub use source::{Directivity, DirectivityError, Source};
pub use waves::{CROSSOVERS_HZ, Mode, Waves};
