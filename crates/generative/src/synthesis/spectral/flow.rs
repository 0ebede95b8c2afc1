//! A network that carries noise to a sequence of details, by flow matching.
//!
//! At time t, from 0 to 1, a sequence is mixed with noise as `t × sequence + (1 − t) × noise`. The network learns the
//! velocity `sequence − noise` from the mixture, and following that velocity from pure noise gives a new sequence.

use std::f32::consts::PI;

use burn::module::Module;
use burn::tensor::activation::{relu, silu};
use burn::tensor::{Device, Tensor};

use super::detail::CHANNELS;
use super::style::TRAITS;
use crate::synthesis::layers::{Dense, one_hot, taps, tensor};

const TIME_TERMS: usize = 32 - TRAITS;
const SETTING_WIDTH: usize = 96;
const WIDTH: usize = 256;
const DILATIONS: [usize; 6] = [1, 2, 4, 8, 2, 1];
/// Their sum: the frames to either side that a frame hears of.
pub const REACH: usize = 18;

#[derive(Module, Debug)]
pub struct Flow {
    pub labels: Dense,
    setting: Dense,
    deeper_setting: Dense,
    input: Dense,
    blocks: Vec<Block>,
    output_scale: Dense,
    output: Dense,
}

/// A gated convolution over three steps, added to what it reads.
#[derive(Module, Debug)]
struct Block {
    scale: Dense,
    shift: Dense,
    filter: Dense,
    gate: Dense,
    output: Dense,
    dilation: usize,
}

/// What holds for a whole sequence.
#[derive(Clone, Copy)]
pub struct Setting {
    pub time: f32,
    /// `None` leaves it to the traits.
    pub label: Option<usize>,
    pub traits: [f32; TRAITS],
}

impl Flow {
    pub fn new(label_count: usize, device: &Device) -> Self {
        let dense = |inputs, outputs, gain| Dense::new(inputs, outputs, gain, device);
        let block = |&dilation| Block {
            scale: dense(SETTING_WIDTH, WIDTH, 0.1),
            shift: dense(SETTING_WIDTH, WIDTH, 0.3),
            filter: dense(3 * WIDTH, WIDTH, 1.0),
            gate: dense(WIDTH, WIDTH, 1.0),
            output: dense(WIDTH, WIDTH, 0.2),
            dilation,
        };
        Self {
            labels: dense(label_count, SETTING_WIDTH, 0.5 * (label_count as f64).sqrt()),
            setting: dense(TIME_TERMS + TRAITS, SETTING_WIDTH, 1.0),
            deeper_setting: dense(SETTING_WIDTH, SETTING_WIDTH, 2.0),
            input: dense(2 * CHANNELS, WIDTH, 1.0),
            blocks: DILATIONS.iter().map(block).collect(),
            output_scale: dense(SETTING_WIDTH, WIDTH, 0.1),
            output: dense(WIDTH, 3 * CHANNELS, 0.05),
        }
    }

    /// There is a setting for each example.
    pub fn velocity(&self, mixture: Tensor<3>, guide: Tensor<3>, settings: &[Setting]) -> Tensor<3> {
        let examples = settings.len();
        let setting = self.embed(settings, &mixture.device());
        let by_example = |dense: &Dense| dense.forward(setting.clone()).reshape([examples as isize, 1, -1]);
        let mut state = self.input.forward(Tensor::cat(vec![mixture.clone(), guide.clone()], 2));
        for block in &self.blocks {
            let read = normalised(state.clone()) * (by_example(&block.scale) + 1.0);
            let reach = block.dilation as isize;
            let filtered = block.filter.forward(taps(read.clone(), &[-reach, 0, reach])) + by_example(&block.shift);
            state = state + block.output.forward(relu(filtered) * (block.gate.forward(read) + 1.0));
        }
        let output = self.output.forward(normalised(state) * (by_example(&self.output_scale) + 1.0));
        // The mixture and the guide pass by gains of their own, and need not squeeze through the network's width.
        let part = |index: usize| output.clone().narrow(2, index * CHANNELS, CHANNELS);
        part(0) + part(1) * mixture + part(2) * guide
    }

    fn embed(&self, settings: &[Setting], device: &Device) -> Tensor<3> {
        let numbers = |setting: &Setting| {
            let time = setting.time;
            (0..TIME_TERMS)
                .map(move |term| 2.0 * (PI * term as f32 * time).cos() / (1.0 + 0.2 * term as f32))
                .chain(setting.traits)
        };
        let (count, label_count) = (settings.len(), self.labels.inputs());
        let numbers = tensor(settings.iter().flat_map(numbers).collect(), [1, count, TIME_TERMS + TRAITS], device);
        let labels = settings.iter().flat_map(|setting| one_hot(setting.label, label_count)).collect();
        let labels = self.labels.forward(tensor(labels, [1, count, label_count], device));
        silu(self.deeper_setting.forward(silu(self.setting.forward(numbers) + labels)))
    }
}

/// To a mean square of 1 over the channels.
fn normalised(state: Tensor<3>) -> Tensor<3> {
    state.clone() * (state.square().mean_dim(2) + 1e-4).sqrt().recip()
}
