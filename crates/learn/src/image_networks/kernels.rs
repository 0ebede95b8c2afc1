//! A transformer's two nonlinear steps in vector instructions. Burn's CPU backend calls the maths library for each
//! value, which would add half to the time of the matrix products.

use burn::tensor::{Tensor, TensorData};

use crate::activation::vectorised;
use crate::{cpu, values};

const LANES: usize = 8;

/// By Abramowitz and Stegun's formula 7.1.26 for the error function, which is right to 1.5e-7.
pub(super) fn gelu(tensor: Tensor<2>) -> Tensor<2> {
    by_rows(
        tensor,
        #[inline(always)]
        |row| {
            for value in row {
                let t = 1.0 / (1.0 + 0.231_641_9 * value.abs());
                let series =
                    t * (0.254_829_6 + t * (-0.284_496_74 + t * (1.421_413_7 + t * (-1.453_152 + t * 1.061_405_4))));
                let tail = 0.5 * series * exp(-0.5 * *value * *value);
                *value = 0.5 * (*value + value.abs()) - value.abs() * tail;
            }
        },
    )
}

/// Along the last dimension.
pub(super) fn softmax(tensor: Tensor<3>) -> Tensor<3> {
    by_rows(
        tensor,
        #[inline(always)]
        |row| {
            let most = fold(row, f32::MIN, |a, b| if a > b { a } else { b });
            row.iter_mut().for_each(|value| *value = exp(*value - most));
            let scale = fold(row, 0.0, |a, b| a + b).recip();
            row.iter_mut().for_each(|value| *value *= scale);
        },
    )
}

#[inline(always)]
fn by_rows<const D: usize>(tensor: Tensor<D>, change: impl Fn(&mut [f32])) -> Tensor<D> {
    let shape = tensor.dims();
    let mut values = values(tensor);
    vectorised(
        #[inline(always)]
        || {
            for row in values.chunks_exact_mut(shape[D - 1]) {
                change(row);
            }
        },
    );
    Tensor::from_data(TensorData::new(values, shape), &cpu())
}

#[inline(always)]
fn fold(row: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = row.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        (0..LANES).for_each(|lane| lanes[lane] = join(lanes[lane], chunk[lane]));
    }
    lanes.iter().chain(rest).fold(start, |all, &value| join(all, value))
}

/// For arguments up to 0. It stops falling early, so that products with it are never subnormal, and slow.
#[inline(always)]
fn exp(x: f32) -> f32 {
    /// Adding it rounds to a whole number, which is left in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if x < -40.0 { -40.0 } else { x };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let taylor =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    taylor * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use burn::tensor::activation;

    use super::*;

    #[test]
    fn both_equal_burns_own() {
        let ramp: Vec<f32> = (0..7 * 257).map(|step| (step * 37 % 601 - 300) as f32 / 25.0).collect();
        let tensor = Tensor::<2>::from_data(TensorData::new(ramp, [7, 257]), &cpu());
        let largest = |difference: Tensor<2>| values(difference.abs().max())[0];
        assert!(largest(gelu(tensor.clone()) - activation::gelu(tensor.clone())) < 2e-6);
        let steep = tensor * 9.0;
        assert!(largest(softmax(steep.clone().unsqueeze()).squeeze_dim(0) - activation::softmax(steep, 1)) < 1e-6);
    }
}
