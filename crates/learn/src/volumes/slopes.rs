//! The gradient of a convolution's weights, in vector registers.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::kernel::{GROUP, Padded, TAPS};

/// The inputs whose slopes are found together.
pub(super) const INPUTS_TOGETHER: usize = 4;
/// So many voxels of the volume and of its slopes stay in the nearest cache.
const VOXELS_TOGETHER: usize = 72;

struct Tap<'a> {
    padded: &'a Padded,
    tap: usize,
    slopes: &'a [f32],
    outputs: usize,
}

/// From the slopes of the convolution's result. Laid out as in [`super::Convolution`].
pub(super) fn weight_slopes(padded: &Padded, slopes: &[f32], outputs: usize) -> Vec<f32> {
    let taps: Vec<Vec<f32>> =
        (0..TAPS).into_par_iter().map(|tap| Arch::new().dispatch(Tap { padded, tap, slopes, outputs })).collect();
    let rows = (0..9).flat_map(|tap| (0..padded.channels).map(move |input| (tap, input)));
    let taps = &taps;
    rows.flat_map(|(tap, input)| (0..3).flat_map(move |x| &taps[9 * x + tap][input * outputs..][..outputs]))
        .copied()
        .collect()
}

impl WithSimd for Tap<'_> {
    /// By input and output.
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let Tap { padded, tap, slopes, outputs } = self;
        let (inputs, levels, vectors) = (padded.channels, padded.size[2], GROUP / S::F32_LANES);
        let (mut found, columns) = (vec![0.0; inputs * outputs], VOXELS_TOGETHER.div_ceil(levels));
        let mut starts = Vec::with_capacity(columns);
        for (index, slopes) in slopes.chunks(columns * levels * outputs).enumerate() {
            starts.clear();
            starts
                .extend((0..columns).map(|column| padded.column_start(index * columns + column) + padded.offset(tap)));
            for first in (0..inputs).step_by(INPUTS_TOGETHER) {
                for group in (0..outputs).step_by(GROUP) {
                    let mut sums = [[simd.splat_f32s(0.0); GROUP]; INPUTS_TOGETHER];
                    for (&start, slopes) in starts.iter().zip(slopes.chunks_exact(levels * outputs)) {
                        let voxels = padded.values[start..][..levels * inputs].chunks_exact(inputs);
                        for (voxel, slopes) in voxels.zip(slopes.chunks_exact(outputs)) {
                            let (voxel, slopes) =
                                (&voxel[first..][..INPUTS_TOGETHER], S::as_simd_f32s(&slopes[group..][..GROUP]).0);
                            for input in 0..INPUTS_TOGETHER {
                                let value = simd.splat_f32s(voxel[input]);
                                for vector in 0..vectors {
                                    sums[input][vector] =
                                        simd.mul_add_e_f32s(value, slopes[vector], sums[input][vector]);
                                }
                            }
                        }
                    }
                    for (input, sums) in sums.iter().enumerate() {
                        let total = S::as_mut_simd_f32s(&mut found[(first + input) * outputs + group..][..GROUP]).0;
                        for vector in 0..vectors {
                            total[vector] = simd.add_f32s(total[vector], sums[vector]);
                        }
                    }
                }
            }
        }
        found
    }
}
