//! Devices, weight files, the training loop and pretrained image networks.

// What only training uses stands beside the networks that it belongs to.
#![cfg_attr(not(feature = "train"), allow(dead_code, unused_imports))]

mod activation;
pub mod image_networks;
mod parameters;
mod processor;
pub mod training;
pub mod volumes;
mod weights;

pub use activation::{gate_factors, gated, tanh};
pub use parameters::values;
pub use processor::{NoGpu, Processor, cpu};
pub use weights::{Weights, WeightsError};
