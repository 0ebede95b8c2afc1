//! The model that works on spectral frames.
//!
//! A sound is a style, a contour of loudness and pitch, and the detail of each frame. The style and the contour are
//! varied from those of the label's recordings. A network makes the details from them and the label, and a vocoder turns
//! the frames into sound.

mod analysis;
mod bands;
mod contour;
mod detail;
mod example;
mod examples;
mod flow;
mod following;
mod grain;
#[cfg(feature = "train")]
mod objective;
mod pitch;
mod profile;
mod sampling;
mod sketch;
mod stft;
mod style;
#[cfg(test)]
mod tests;
mod vocoder;
mod walk;

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use fastrand::Rng;
use panaural_job::{Result, Share};
use panaural_learn::{Weights, WeightsError, cpu};

pub use self::contour::{CUES, Point, cues};
pub use self::example::Example;
pub use self::examples::Examples;
use self::flow::Flow;
pub use self::following::Voice;
#[cfg(feature = "train")]
pub use self::objective::SpectralObjective;
pub use self::sketch::{Sketch, Stroke};
use self::vocoder::Frame;
#[cfg(feature = "train")]
pub use self::{analysis::Analysis, contour::loud_frame};
use super::part_of;

pub const RATE: u32 = 32_000;
pub const FRAME_S: f64 = stft::HOP as f64 / RATE as f64;
/// The share of the time that the network takes. The vocoder has nearly all the rest.
const NETWORK_SHARE: f32 = 0.7;

pub struct Synthesizer {
    network: Flow,
    examples: Examples,
}

/// The part of a weights file that is trained.
#[derive(Module, Debug)]
pub struct Network {
    detail: Flow,
}

/// The tensors of a weights file.
#[derive(Module, Debug)]
pub struct Stored {
    detail: Flow,
    examples: Param<Tensor<3>>,
}

impl Network {
    fn new(label_count: usize, device: &Device) -> Self {
        Self { detail: Flow::new(label_count, device) }
    }

    pub fn with_examples(self, examples: &Examples) -> Stored {
        Stored { detail: self.detail, examples: examples.tensor() }
    }
}

impl Synthesizer {
    pub fn read(weights: &Weights, examples: Examples) -> Result<Self, WeightsError> {
        Ok(Self { network: weights.fill(Network::new(examples.by_label().len(), &cpu()))?.detail, examples })
    }

    /// So many samples of an event that begins at once.
    pub fn event(&self, label: usize, length: usize, rng: &mut Rng, progress: Share) -> Result<Vec<f32>> {
        let (example, contour) = self.examples.draw(label, length.div_ceil(stft::HOP), rng);
        let frames = self.frames(Some(label), &example, &contour, rng, &part_of(progress, 0.0, NETWORK_SHARE))?;
        let mut sound = vocoder::sound(&frames, rng, &part_of(progress, NETWORK_SHARE, 1.0))?;
        sound.truncate(length);
        Ok(sound)
    }

    fn frames(
        &self,
        label: Option<usize>,
        example: &Example,
        contour: &[Point],
        rng: &mut Rng,
        progress: Share,
    ) -> Result<Vec<Frame>> {
        let guide: Vec<_> = (0..contour.len()).map(|frame| detail::guide(contour, frame)).collect();
        let mut details = sampling::sample(&self.network, &guide, label, example.style.timbre_traits(), rng, progress)?;
        example.profile.impose(&mut details, contour);
        Ok(vocoder::frames(contour, &details, &example.style.timbre))
    }
}
