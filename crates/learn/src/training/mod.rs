//! What a training is given, and its record.

#[cfg(feature = "train")]
mod checkpoint;
#[cfg(feature = "train")]
mod descent;
#[cfg(feature = "train")]
pub(crate) mod fused_gate;
#[cfg(feature = "train")]
pub(crate) mod operation;
#[cfg(feature = "train")]
mod optimiser;
#[cfg(feature = "train")]
mod schedule;

use std::path::PathBuf;
use std::time::Duration;

use burn::module::Module;
use burn::tensor::{Device, Tensor};
use fastrand::Rng;
use panaural_job::Result;
use serde::{Deserialize, Serialize};

#[cfg(feature = "train")]
pub use self::descent::train;
use crate::Processor;
use crate::parameters::values;

const CURVE_POINTS: usize = 20;

/// How a training is run: what its user chooses.
#[derive(Clone, Debug)]
pub struct Run {
    pub length: Length,
    pub seed: u64,
    pub processor: Processor,
    /// Written every few seconds and at the end, and gone on from if it exists. Remove it once the result is stored.
    pub checkpoint: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// On one machine's CPU, this gives the same weights each time.
    Steps(usize),
    /// The schedule follows the clock, however many steps that makes.
    Time(Duration),
}

/// What a network is to learn.
pub trait Objective: Sync {
    type Network: Module;
    type Batch: Send;

    /// Whatever in the data and the network's shape tells this objective from another, so that a checkpoint of one is not
    /// taken for the other's.
    fn identity(&self) -> String;
    fn network(&self, device: &Device) -> Self::Network;
    fn peak_rate(&self) -> f64;
    fn weight_decay(&self) -> f32 {
        0.01
    }
    /// Muon then steps the matrices. It learns more from each batch than AdamW, at the price of a few matrix products.
    fn uses_muon(&self) -> bool {
        false
    }
    /// Called before each batch, for data that changes as the training goes on.
    fn advance(&self, _step: usize) {}
    /// Made on another thread, a few steps ahead.
    fn batch(&self, rng: &mut Rng) -> Self::Batch;
    /// One value.
    fn loss(&self, network: &Self::Network, batch: Self::Batch, device: &Device) -> Tensor<1>;
}

/// How a training went, over all the runs that it took.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub steps: usize,
    pub seconds: f64,
    pub processor: String,
    /// The mean loss in each twentieth of the training.
    pub losses: Vec<f32>,
    /// The steps behind the last of `losses`.
    steps_in_last_loss: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    #[error("{} is the checkpoint of a training with other data or settings; repeat those to go on with it, or delete it", .0.display())]
    OtherTraining(PathBuf),
    #[error("the loss stopped being a finite number at step {0}; try another seed")]
    Diverged(usize),
}

panaural_job::fault!(TrainingError);

impl Length {
    fn share(self, record: &Record) -> f64 {
        match self {
            Length::Steps(steps) => (record.steps as f64 / steps as f64).min(1.0),
            Length::Time(time) => (record.seconds / time.as_secs_f64()).min(1.0),
        }
    }
}

impl Record {
    /// Takes each step's loss with the share of the training before it, and returns the mean of the present twentieth.
    fn add_losses(&mut self, steps: Vec<(Tensor<1>, f64)>) -> Result<f32> {
        let (losses, shares): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        for (loss, done) in values(Tensor::cat(losses, 0)).into_iter().zip(shares) {
            if !loss.is_finite() {
                return Err(TrainingError::Diverged(self.steps).into());
            }
            if self.losses.len() <= (done * CURVE_POINTS as f64) as usize {
                self.losses.push(0.0);
                self.steps_in_last_loss = 0;
            }
            let mean = self.losses.last_mut().expect("there is one from the first step on");
            self.steps_in_last_loss += 1;
            *mean += (loss - *mean) / self.steps_in_last_loss as f32;
        }
        Ok(self.losses[self.losses.len() - 1])
    }
}
