//! What both kinds of network are built from. Sequences are `[example, time, channel]`.

use burn::module::{Module, Param};
use burn::nn::Initializer;
use burn::tensor::{Device, Tensor, TensorData};
use panaural_learn::values;

/// A matrix. Its leading dimension of 1 makes a GPU work out the gradient for all examples side by side.
#[derive(Module, Debug)]
pub struct Dense {
    weight: Param<Tensor<3>>,
}

impl Dense {
    /// At first, its output is about `gain` times as large as its input.
    pub fn new(inputs: usize, outputs: usize, gain: f64, device: &Device) -> Self {
        let bound = gain * (3.0 / inputs as f64).sqrt();
        Self { weight: Initializer::Uniform { min: -bound, max: bound }.init([1, inputs, outputs], device) }
    }

    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        input.matmul(self.weight.val())
    }

    pub fn inputs(&self) -> usize {
        self.weight.val().dims()[1]
    }

    /// One row for each input.
    pub fn rows(&self) -> Vec<Vec<f32>> {
        let [_, _, outputs] = self.weight.val().dims();
        values(self.weight.val()).chunks(outputs).map(<[f32]>::to_vec).collect()
    }

    /// For other inputs: each takes the row that it names, or zeros.
    pub fn with_rows(&self, sources: &[Option<usize>], device: &Device) -> Self {
        let rows = self.rows();
        let zeros = vec![0.0; rows[0].len()];
        let taken = sources.iter().flat_map(|source| source.map_or(&zeros, |row| &rows[row])).copied().collect();
        Self { weight: Param::from_tensor(tensor(taken, [1, sources.len(), zeros.len()], device)) }
    }
}

pub fn tensor(values: Vec<f32>, shape: [usize; 3], device: &Device) -> Tensor<3> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// The sequence at each of the ascending `offsets` from the present, joined by channel, with zeros beyond its ends. A
/// [`Dense`] on this is a convolution.
pub fn taps(sequence: Tensor<3>, offsets: &[isize]) -> Tensor<3> {
    let [examples, length, channels] = sequence.dims();
    let (before, after) = (offsets[0].unsigned_abs(), offsets[offsets.len() - 1].unsigned_abs());
    let device = sequence.device();
    let zeros = |length| (length > 0).then(|| Tensor::zeros([examples, length, channels], &device));
    let padded = Tensor::cat([zeros(before), Some(sequence.clone()), zeros(after)].into_iter().flatten().collect(), 1);
    let tap = |&offset: &isize| match offset {
        0 => sequence.clone(),
        _ => padded.clone().narrow(1, before.strict_add_signed(offset), length),
    };
    Tensor::cat(offsets.iter().map(tap).collect(), 2)
}

pub fn one_hot(label: Option<usize>, count: usize) -> impl Iterator<Item = f32> {
    (0..count).map(move |index| f32::from(label == Some(index)))
}
