//! A 3 × 3 × 3 convolution in vector registers. With few channels, copying a volume's taps into a matrix takes longer
//! than multiplying them.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Volume;
use crate::values;

/// The outputs found together.
pub(super) const GROUP: usize = 16;
pub(super) const TAPS: usize = 27;

/// A batch of volumes, each with zeros as far round it as the taps reach.
pub(super) struct Padded {
    pub values: Vec<f32>,
    /// Without the zeros.
    pub size: [usize; 3],
    pub channels: usize,
    batch: usize,
    /// From one volume to the next, and along x and y.
    strides: [usize; 3],
    dilation: usize,
}

pub(super) struct Filter {
    /// By group of outputs, tap and input.
    weights: Vec<[f32; GROUP]>,
    bias: Vec<f32>,
}

/// The voxels of one volume at one x.
struct Slab<'a> {
    filter: &'a Filter,
    padded: &'a Padded,
    index: usize,
    output: &'a mut [f32],
}

impl Padded {
    pub fn new(volume: Volume, dilation: usize) -> Self {
        let [batch, x, y, z, channels] = volume.dims();
        let [wide, deep, high] = [x, y, z].map(|count| count + 2 * dilation);
        let strides = [wide * deep * high * channels, deep * high * channels, high * channels];
        let mut padded =
            Self { values: vec![0.0; batch * strides[0]], size: [x, y, z], channels, batch, strides, dilation };
        for (index, column) in values(volume).chunks(z * channels).enumerate() {
            let start = padded.column_start(index) + padded.offset(TAPS / 2);
            padded.values[start..][..column.len()].copy_from_slice(column);
        }
        padded
    }

    /// Where the first tap of a column's lowest voxel lies. Columns are numbered through the whole batch.
    #[inline(always)]
    pub fn column_start(&self, column: usize) -> usize {
        let [x, y, _] = self.size;
        column / (x * y) * self.strides[0] + column / y % x * self.strides[1] + column % y * self.strides[2]
    }

    /// From the first tap.
    #[inline(always)]
    pub fn offset(&self, tap: usize) -> usize {
        self.dilation * (tap / 9 * self.strides[1] + tap / 3 % 3 * self.strides[2] + tap % 3 * self.channels)
    }
}

impl Filter {
    /// `matrix` is laid out as in [`super::Convolution`].
    pub fn new(matrix: &[f32], bias: Vec<f32>, inputs: usize) -> Self {
        let outputs = bias.len();
        assert_eq!(matrix.len(), TAPS * inputs * outputs, "the volume has other channels than the layer takes");
        let columns = (0..outputs / GROUP).flat_map(|group| (0..3).map(move |x| x * outputs + group * GROUP));
        let weights = columns
            .flat_map(|column| matrix.chunks(3 * outputs).map(move |row| std::array::from_fn(|at| row[column + at])));
        Self { weights: weights.collect(), bias }
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub fn apply(&self, padded: &Padded) -> Vec<f32> {
        let [x, y, z] = padded.size;
        let mut output = vec![0.0; padded.batch * x * y * z * self.outputs()];
        let slabs = output.par_chunks_mut(y * z * self.outputs()).enumerate();
        slabs.for_each(|(index, output)| Arch::new().dispatch(Slab { filter: self, padded, index, output }));
        output
    }
}

impl WithSimd for Slab<'_> {
    type Output = ();

    /// The sums of a tile fill twelve registers, of the sixteen that AVX2 has.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match S::F32_LANES {
            GROUP if self.filter.outputs().is_multiple_of(2 * GROUP) => self.in_tiles::<S, 6, 2>(simd),
            GROUP => self.in_tiles::<S, 12, 1>(simd),
            _ => self.in_tiles::<S, 6, 1>(simd),
        }
    }
}

impl Slab<'_> {
    /// Finds so many voxels together, and so many groups of outputs.
    #[inline(always)]
    fn in_tiles<S: Simd, const TILE: usize, const GROUPS: usize>(self, simd: S) {
        let Slab { filter, padded, index, output } = self;
        let (inputs, outputs, vectors) = (padded.channels, filter.outputs(), GROUP / S::F32_LANES);
        let ([_, columns, levels], voxels) = (padded.size, output.len() / outputs);
        let slab = &padded.values[padded.column_start(index * columns)..];
        let offsets: [usize; TAPS] = std::array::from_fn(|tap| padded.offset(tap));
        for first_group in (0..outputs / GROUP).step_by(GROUPS) {
            for first in (0..voxels).step_by(TILE) {
                // The last tile repeats its last voxel.
                let tile: [usize; TILE] = std::array::from_fn(|at| (first + at).min(voxels - 1));
                let starts = tile.map(|voxel| voxel / levels * padded.strides[2] + voxel % levels * inputs);
                let mut sums = [[[simd.splat_f32s(0.0); GROUP]; GROUPS]; TILE];
                for (tap, offset) in offsets.iter().enumerate() {
                    let (mut taps, mut weights) = ([&slab[..inputs]; TILE], [&filter.weights[..inputs]; GROUPS]);
                    for at in 0..TILE {
                        taps[at] = &slab[starts[at] + offset..][..inputs];
                    }
                    for (group, weights) in (first_group..).zip(&mut weights) {
                        *weights = &filter.weights[(group * TAPS + tap) * inputs..][..inputs];
                    }
                    for input in 0..inputs {
                        for at in 0..TILE {
                            let value = simd.splat_f32s(taps[at][input]);
                            for group in 0..GROUPS {
                                let (weights, sums) = (S::as_simd_f32s(&weights[group][input]).0, &mut sums[at][group]);
                                for vector in 0..vectors {
                                    sums[vector] = simd.mul_add_e_f32s(value, weights[vector], sums[vector]);
                                }
                            }
                        }
                    }
                }
                for at in 0..TILE {
                    for (group, sums) in (first_group..).zip(&sums[at]) {
                        let bias = S::as_simd_f32s(&filter.bias[group * GROUP..][..GROUP]).0;
                        let result = S::as_mut_simd_f32s(&mut output[tile[at] * outputs + group * GROUP..][..GROUP]).0;
                        for vector in 0..vectors {
                            result[vector] = simd.add_f32s(sums[vector], bias[vector]);
                        }
                    }
                }
            }
        }
    }
}

/// The inputs whose gradients are found together.
pub(super) const INPUTS_TOGETHER: usize = 4;
