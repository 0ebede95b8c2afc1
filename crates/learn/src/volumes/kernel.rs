//! A 3 × 3 × 3 convolution in vector registers. With few channels, copying a volume's taps into a matrix takes longer
//! than multiplying them.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

/// The outputs found together.
pub(super) const GROUP: usize = 16;
/// The voxels found together. With AVX2, their sums fill twelve of the sixteen registers.
const TILE: usize = 6;
const TAPS: usize = 27;

pub(super) struct Filter {
    /// By group of outputs, tap and input.
    weights: Vec<[f32; GROUP]>,
    bias: Vec<f32>,
    inputs: usize,
    dilation: usize,
}

/// The voxels at one x.
struct Slab<'a> {
    filter: &'a Filter,
    /// From the first of the planes that the taps reach.
    padded: &'a [f32],
    /// Of `padded`, along x, y and z.
    strides: [usize; 3],
    levels: usize,
    output: &'a mut [f32],
}

impl Filter {
    /// `matrix` is laid out as in [`super::Convolution`].
    pub fn new(matrix: &[f32], bias: Vec<f32>, inputs: usize, dilation: usize) -> Self {
        let outputs = bias.len();
        let columns = (0..outputs / GROUP).flat_map(|group| (0..3).map(move |x| x * outputs + group * GROUP));
        let weights = columns
            .flat_map(|column| matrix.chunks(3 * outputs).map(move |row| std::array::from_fn(|at| row[column + at])));
        Self { weights: weights.collect(), bias, inputs, dilation }
    }

    pub fn apply(&self, volume: &[f32], [x, y, z]: [usize; 3]) -> Vec<f32> {
        let (step, inputs) = (self.dilation, self.inputs);
        let strides = [(y + 2 * step) * (z + 2 * step) * inputs, (z + 2 * step) * inputs, inputs];
        let mut padded = vec![0.0; (x + 2 * step) * strides[0]];
        for (index, column) in volume.chunks(z * inputs).enumerate() {
            let start = (index / y + step) * strides[0] + (index % y + step) * strides[1] + step * inputs;
            padded[start..start + column.len()].copy_from_slice(column);
        }
        let mut output = vec![0.0; x * y * z * self.bias.len()];
        output.par_chunks_mut(y * z * self.bias.len()).enumerate().for_each(|(x, output)| {
            Arch::new().dispatch(Slab { filter: self, padded: &padded[x * strides[0]..], strides, levels: z, output });
        });
        output
    }
}

impl WithSimd for Slab<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Slab { filter, padded, strides, levels, output } = self;
        let (inputs, outputs, vectors) = (filter.inputs, filter.bias.len(), GROUP / S::F32_LANES);
        let voxels = output.len() / outputs;
        let offsets: [usize; TAPS] = std::array::from_fn(|tap| {
            filter.dilation * (tap / 9 * strides[0] + tap / 3 % 3 * strides[1] + tap % 3 * strides[2])
        });
        for (group, weights) in filter.weights.chunks(TAPS * inputs).enumerate() {
            let bias = S::as_simd_f32s(&filter.bias[group * GROUP..][..GROUP]).0;
            for first in (0..voxels).step_by(TILE) {
                // The last tile repeats its last voxel.
                let tile: [usize; TILE] = std::array::from_fn(|at| (first + at).min(voxels - 1));
                let starts = tile.map(|voxel| voxel / levels * strides[1] + voxel % levels * strides[2]);
                let mut sums = [[simd.splat_f32s(0.0); GROUP]; TILE];
                for (offset, weights) in offsets.iter().zip(weights.chunks_exact(inputs)) {
                    let mut taps = [&padded[..inputs]; TILE];
                    for at in 0..TILE {
                        taps[at] = &padded[starts[at] + offset..][..inputs];
                    }
                    for input in 0..inputs {
                        let weights = S::as_simd_f32s(&weights[input]).0;
                        for at in 0..TILE {
                            let value = simd.splat_f32s(taps[at][input]);
                            for vector in 0..vectors {
                                sums[at][vector] = simd.mul_add_e_f32s(value, weights[vector], sums[at][vector]);
                            }
                        }
                    }
                }
                for at in 0..TILE {
                    let result = S::as_mut_simd_f32s(&mut output[tile[at] * outputs + group * GROUP..][..GROUP]).0;
                    for vector in 0..vectors {
                        result[vector] = simd.add_f32s(sums[at][vector], bias[vector]);
                    }
                }
            }
        }
    }
}
