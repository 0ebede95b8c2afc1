//! The WaveNet as it is trained, on all the samples of an excerpt at once.

use burn::module::{Module, Param};
use burn::tensor::activation::{relu, silu};
use burn::tensor::{Device, Tensor};
use panaural_learn::gated;

use super::guidance::{FRAME, PERIOD_TAPS};
use super::mu_law::{self, LEVELS};
use crate::synthesis::layers::{Dense, one_hot, taps, tensor};
use crate::synthesis::spectral::CUES;

/// Layer n looks back 2ⁿ samples, so ten hear 1,024 samples, which is 64 ms.
pub const LAYERS: usize = 10;
/// With these, the weights stay in a core's second-level cache while it generates.
pub const WIDTH: usize = 48;
pub const HEAD_WIDTH: usize = 96;
pub const FEATURES: usize = 4;
/// Those of each layer's filter and gate, and then of the head's two hidden layers.
pub const BIASES: usize = LAYERS * 2 * WIDTH + 2 * HEAD_WIDTH;
const GUIDE_WIDTH: usize = 64;

#[derive(Module, Debug)]
pub struct WaveNet {
    /// Gives the biases.
    pub labels: Dense,
    pub(super) input: Dense,
    /// From the past and the present to the filter and the gate.
    pub(super) filters: Vec<Dense>,
    /// The last layer feeds no other, and has none.
    pub(super) residuals: Vec<Dense>,
    /// From all the layers' outputs at once: the sum of their skip connections.
    pub(super) skips: Dense,
    pub(super) hidden: Dense,
    pub(super) output: Dense,
    /// Weights that come without examples have none, and know only the label.
    pub(super) guide: Option<Guide>,
    /// Only on the way into a weights file.
    pub examples: Option<Param<Tensor<3>>>,
}

/// Changes the biases from frame to frame, by the label and the contour.
#[derive(Module, Debug)]
pub struct Guide {
    label: Dense,
    cues: Dense,
    biases: Dense,
    pub(super) period: Dense,
}

/// As many whole frames for each label, end to end.
#[derive(Default)]
pub struct Excerpts {
    pub labels: Vec<usize>,
    /// By frame.
    pub cues: Vec<[f32; CUES]>,
    /// By sample.
    pub levels: Vec<u8>,
    pub period_taps: Vec<[f32; PERIOD_TAPS]>,
}

/// What the network is told of a sample.
pub fn features(level: u8) -> [f32; FEATURES] {
    let companded = mu_law::companded(level);
    [2.0 * companded, 4.0 * mu_law::decode(level), 2.0 * companded.abs() - 1.0, 1.0]
}

impl WaveNet {
    pub fn new(label_count: usize, device: &Device) -> Self {
        let dense = |inputs, outputs, gain| Dense::new(inputs, outputs, gain, device);
        Self {
            labels: dense(label_count, BIASES, 0.1 * (label_count as f64).sqrt()),
            input: dense(FEATURES, WIDTH, 1.0),
            filters: (0..LAYERS).map(|_| dense(2 * WIDTH, 2 * WIDTH, 1.0)).collect(),
            residuals: (1..LAYERS).map(|_| dense(WIDTH, WIDTH, 0.7)).collect(),
            skips: dense(LAYERS * WIDTH, HEAD_WIDTH, 3.0),
            hidden: dense(HEAD_WIDTH, HEAD_WIDTH, 1.4),
            output: dense(HEAD_WIDTH, LEVELS, 0.5),
            guide: None,
            examples: None,
        }
    }

    pub fn guided(self, device: &Device) -> Self {
        let dense = |inputs, outputs, gain| Dense::new(inputs, outputs, gain, device);
        let guide = self.guide.unwrap_or_else(|| Guide {
            label: dense(BIASES, GUIDE_WIDTH, 5.0),
            cues: dense(CUES, GUIDE_WIDTH, 1.0),
            biases: dense(GUIDE_WIDTH, BIASES, 0.3),
            period: dense(PERIOD_TAPS, WIDTH, 0.7),
        });
        Self { guide: Some(guide), ..self }
    }

    /// `[example, frame, bias]`. `cues` holds as many frames for each label.
    pub fn biases(&self, labels: &[usize], cues: &[[f32; CUES]], device: &Device) -> Tensor<3> {
        let (examples, label_count, frames) = (labels.len(), self.labels.inputs(), cues.len() / labels.len());
        let labels = labels.iter().flat_map(|&label| one_hot(Some(label), label_count)).collect();
        let own = self.labels.forward(tensor(labels, [examples, 1, label_count], device));
        let Some(guide) = &self.guide else { return own.repeat_dim(1, frames) };
        let cues = guide.cues.forward(tensor(cues.as_flattened().to_vec(), [examples, frames, CUES], device));
        guide.biases.forward(silu(cues + guide.label.forward(own.clone()))) + own
    }

    /// For each sample, the logits of the one that follows.
    pub fn logits(&self, excerpts: &Excerpts, device: &Device) -> Tensor<3> {
        let (examples, frames) = (excerpts.labels.len(), excerpts.cues.len());
        let length = excerpts.levels.len() / examples;
        let biases = self.biases(&excerpts.labels, &excerpts.cues, device).reshape([frames, 1, BIASES]);
        let bias = |start: usize, length: usize| biases.clone().narrow(2, start, length);
        let by_frame = |samples: Tensor<3>| samples.reshape([frames as isize, FRAME as isize, -1]);
        let by_example = |samples: Tensor<3>| samples.reshape([examples as isize, length as isize, -1]);

        let table: [_; LEVELS] = std::array::from_fn(|level| features(level as u8));
        let input = excerpts.levels.iter().flat_map(|&level| table[usize::from(level)]).collect();
        let mut state = self.input.forward(tensor(input, [examples, length, FEATURES], device));
        if let Some(guide) = &self.guide {
            let taps = excerpts.period_taps.as_flattened().to_vec();
            state = state + guide.period.forward(tensor(taps, [examples, length, PERIOD_TAPS], device));
        }
        let mut outputs = Vec::new();
        for (layer, filter) in self.filters.iter().enumerate() {
            let both = by_frame(filter.forward(taps(state.clone(), &[-(1 << layer), 0])));
            let output = by_example(gated(both, bias(layer * 2 * WIDTH, 2 * WIDTH)));
            if let Some(residual) = self.residuals.get(layer) {
                state = state + residual.forward(output.clone());
            }
            outputs.push(output);
        }
        let head = |index: usize, input: Tensor<3>| {
            by_example(relu(by_frame(input) + bias(LAYERS * 2 * WIDTH + index * HEAD_WIDTH, HEAD_WIDTH)))
        };
        let skipped = head(0, self.skips.forward(Tensor::cat(outputs, 2)));
        self.output.forward(head(1, self.hidden.forward(skipped)))
    }
}
