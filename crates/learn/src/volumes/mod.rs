//! Layers for volumes laid out as batch, x, y, z, channel.
//!
//! Burn's own 3-D convolutions find their weights' gradient with one GPU thread for each weight, so on a GPU these
//! are built from matrix products, which stay batched along x for the same reason. The CPU has kernels of its own.

#[cfg(feature = "train")]
mod backward;
#[cfg(feature = "train")]
mod gradients;
mod kernel;

use burn::module::{Initializer, Module, Param};
use burn::tensor::{Device, Tensor};

use self::kernel::{Filter, Padded};
use crate::{cpu, values};

pub type Volume = Tensor<5>;

/// A 3 × 3 × 3 convolution, with zeros beyond the volume.
#[derive(Module, Debug)]
pub struct Convolution {
    /// Rows are the taps along y, those along z, and the inputs. Columns are the taps along x, and the outputs.
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<1>>,
    dilation: usize,
}

/// A 1 × 1 × 1 convolution.
#[derive(Module, Debug)]
pub struct Pointwise {
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<1>>,
}

/// He's initialisation, times `gain`.
fn drawn(shape: [usize; 2], inputs: usize, gain: f64, device: &Device) -> Param<Tensor<2>> {
    let bound = gain * (6.0 / inputs as f64).sqrt();
    Initializer::Uniform { min: -bound, max: bound }.init(shape, device)
}

impl Convolution {
    pub fn new([inputs, outputs]: [usize; 2], dilation: usize, gain: f64, device: &Device) -> Self {
        let weight = drawn([9 * inputs, 3 * outputs], 27 * inputs, gain, device);
        Self { weight, bias: Initializer::Zeros.init([outputs], device), dilation }
    }

    pub fn forward(&self, volume: Volume) -> Volume {
        let ([.., inputs], [outputs]) = (volume.dims(), self.bias.dims());
        // Backward, the inputs become the outputs.
        #[cfg(feature = "train")]
        let needs_gradient = volume.is_tracked();
        #[cfg(not(feature = "train"))]
        let needs_gradient = false;
        let input_step = if needs_gradient { kernel::GROUP } else { kernel::INPUTS_TOGETHER };
        let fits = inputs.is_multiple_of(input_step) && outputs.is_multiple_of(kernel::GROUP);
        if fits && volume.device().without_autodiff() == cpu() {
            self.directly(volume)
        } else {
            self.by_products(volume)
        }
    }

    fn by_products(&self, volume: Volume) -> Volume {
        let ([batch, x, y, z, inputs], [outputs], step) = (volume.dims(), self.bias.dims(), self.dilation);
        let padded = Tensor::zeros([batch, x + 2 * step, y + 2 * step, z + 2 * step, inputs], &volume.device())
            .slice_assign([0..batch, step..x + step, step..y + step, step..z + step, 0..inputs], volume);
        let with_taps = |volume: Volume, axis, length| {
            Tensor::cat((0..3).map(|tap| volume.clone().narrow(axis, tap * step, length)).collect(), 4)
        };
        let products = times(with_taps(with_taps(padded, 3, z), 2, y), self.weight.val());
        let [first, second, third] = [0, 1, 2].map(|tap| {
            let shifted = tap * step..tap * step + x;
            products.clone().slice([0..batch, shifted, 0..y, 0..z, tap * outputs..(tap + 1) * outputs])
        });
        plus(first + second + third, self.bias.val())
    }

    fn directly(&self, volume: Volume) -> Volume {
        let (weight, bias) = (self.weight.val(), self.bias.val());
        let filter = Filter::new(&values(weight.clone()), values(bias.clone()), volume.dims()[4]);
        let result = filtered(&filter, volume.clone(), self.dilation);
        #[cfg(feature = "train")]
        if weight.is_autodiff() {
            return backward::tracked(result, volume, weight, bias, self.dilation);
        }
        result
    }
}

fn filtered(filter: &Filter, volume: Volume, dilation: usize) -> Volume {
    let [batch, x, y, z, _] = volume.dims();
    Tensor::from_data(
        burn::tensor::TensorData::new(filter.apply(&Padded::new(volume, dilation)), [batch, x, y, z, filter.outputs()]),
        &cpu(),
    )
}

impl Pointwise {
    pub fn new([inputs, outputs]: [usize; 2], gain: f64, device: &Device) -> Self {
        Self {
            weight: drawn([inputs, outputs], inputs, gain, device),
            bias: Initializer::Zeros.init([outputs], device),
        }
    }

    pub fn forward(&self, volume: Volume) -> Volume {
        plus(times(volume, self.weight.val()), self.bias.val())
    }
}

fn times(volume: Volume, matrix: Tensor<2>) -> Volume {
    let ([batch, x, y, z, inputs], [_, outputs]) = (volume.dims(), matrix.dims());
    volume.reshape([batch * x, y * z, inputs]).matmul(matrix.unsqueeze()).reshape([batch, x, y, z, outputs])
}

fn plus(volume: Volume, bias: Tensor<1>) -> Volume {
    let [batch, x, y, z, channels] = volume.dims();
    (volume.reshape([batch * x, y * z, channels]) + bias.unsqueeze()).reshape([batch, x, y, z, channels])
}

/// Each block of 2 × 2 × 2 voxels as the channels of one. Before a [`Pointwise`], it makes a convolution of stride 2.
pub fn folded(volume: Volume) -> Volume {
    let [batch, x, y, z, channels] = volume.dims();
    let blocks = volume.reshape([batch * x / 2, 2, y / 2, 2, z / 2, 2 * channels]).permute([0, 2, 4, 1, 3, 5]);
    blocks.reshape([batch, x / 2, y / 2, z / 2, 8 * channels])
}

/// The inverse of [`folded`]. After a [`Pointwise`], it makes a transposed convolution.
pub fn unfolded(volume: Volume) -> Volume {
    let [batch, x, y, z, channels] = volume.dims();
    let blocks = volume.reshape([batch * x, y, z, 2, 2, channels / 4]).permute([0, 3, 1, 4, 2, 5]);
    blocks.reshape([batch, 2 * x, 2 * y, 2 * z, channels / 8])
}

#[cfg(test)]
mod tests {
    use burn::tensor::Distribution;
    use burn::tensor::module::conv3d;
    use burn::tensor::ops::ConvOptions;

    use super::*;
    use crate::values;

    fn noise<const D: usize>(shape: [usize; D]) -> Tensor<D> {
        Tensor::random(shape, Distribution::Uniform(-1.0, 1.0), &cpu())
    }

    #[test]
    fn both_ways_agree_with_burns_own_convolution() {
        for (dilation, outputs) in [(1, 32), (2, 32), (1, 16), (2, 64)] {
            let mut layer = Convolution::new([5, outputs], dilation, 1.0, &cpu());
            layer.bias = Param::from_tensor(noise([outputs])).set_require_grad(false);
            let volume = noise([2, 4, 5, 7, 5]);
            let weight = layer.weight.val().reshape([3, 3, 5, 3, outputs]).permute([4, 2, 3, 0, 1]);
            let options = ConvOptions::new([1; 3], [dilation; 3], [dilation; 3], 1);
            let expected = conv3d(volume.clone().permute([0, 4, 1, 2, 3]), weight, Some(layer.bias.val()), options);
            for found in [layer.by_products(volume.clone()), layer.directly(volume)] {
                assert!(values((found.permute([0, 4, 1, 2, 3]) - expected.clone()).abs().max())[0] < 1e-4);
            }
        }
    }

    #[test]
    fn both_ways_give_the_same_gradients() {
        let layer = Convolution::new([16, 32], 2, 1.0, &cpu().autodiff());
        let (volume, gradients) = (noise([2, 3, 5, 7, 16]), noise([2, 3, 5, 7, 32]).autodiff());
        let [expected, found] = [Convolution::by_products, Convolution::directly].map(|way| {
            let volume = volume.clone().autodiff().require_grad();
            let gradients = (way(&layer, volume.clone()) * gradients.clone()).sum().backward();
            let of_layer =
                [values(layer.weight.grad(&gradients).unwrap()), values(layer.bias.grad(&gradients).unwrap())];
            [values(volume.grad(&gradients).unwrap()), of_layer.concat()].concat()
        });
        assert_eq!(expected.len(), found.len());
        assert!(expected.iter().zip(found).all(|(expected, found)| (expected - found).abs() < 1e-3));
    }

    #[test]
    fn folding_gathers_neighbours_and_unfolding_puts_them_back() {
        let volume = noise([2, 4, 6, 2, 3]);
        let block = volume.clone().slice([1..2, 2..4, 4..6, 0..2, 0..3]);
        assert_eq!(values(folded(volume.clone()).slice([1..2, 1..2, 2..3, 0..1, 0..24])), values(block));
        assert_eq!(values(unfolded(folded(volume.clone()))), values(volume));
    }
}
