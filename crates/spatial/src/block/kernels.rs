//! The loops in which following an arrival spends its time.

use panaural_signal::fourier::add_at;
use pulp::{Arch, Simd, WithSimd};

use crate::in_eights;
use crate::sinc::{self, HALF_WIDTH};

/// Eight vectors of the widest kind. The filters read and write up to this many frames past the end.
pub const TILE: usize = 128;
/// [`Blend::run_in_steps`] holds its weights for this many frames at most.
pub const STEP_FRAMES: usize = 64;
const TAPS: usize = 2 * HALF_WIDTH;
/// Rounding a position to one of this many within a frame leaves an error of −83 dB at a fiftieth of the rate.
const PHASES: usize = 1 << 9;

/// A weighted sum of shifted copies of a signal, whose weights change in a straight line. With a stride of one frame
/// it is a changing filter; with the distance between delay lines, a changing mix of them.
pub struct Blend<'a> {
    pub input: &'a [f32],
    pub stride: usize,
    pub from: &'a [f32],
    pub to: &'a [f32],
    /// How far the change has come at frame 0, and how far it goes in a frame.
    pub ramp: (f32, f32),
    pub frames: usize,
    pub output: &'a mut [f32],
}

impl Blend<'_> {
    pub fn run(self, arch: Arch) {
        arch.dispatch(self);
    }

    /// Takes half the time, by changing the weights in steps. The stride must be 1, and `weights` is scratch space
    /// for one set of them.
    pub fn run_in_steps(self, arch: Arch, weights: &mut [f32]) {
        arch.dispatch(Steps { blend: self, weights });
    }
}

impl WithSimd for Blend<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let width = 4 * S::F32_LANES;
        let counting: [f32; TILE] = std::array::from_fn(|frame| frame as f32);
        let (start, step) = self.ramp;
        for first in (0..self.frames).step_by(width) {
            let (mut old, mut new) = ([simd.splat_f32s(0.0); 4], [simd.splat_f32s(0.0); 4]);
            let mut at = first;
            for (&from, &to) in self.from.iter().zip(self.to) {
                let samples = S::as_simd_f32s(&self.input[at..at + width]).0;
                for part in 0..4 {
                    old[part] = simd.mul_add_e_f32s(samples[part], simd.splat_f32s(from), old[part]);
                    new[part] = simd.mul_add_e_f32s(samples[part], simd.splat_f32s(to), new[part]);
                }
                at += self.stride;
            }
            let output = S::as_mut_simd_f32s(&mut self.output[first..first + width]).0;
            let at_first = simd.splat_f32s(start + step * first as f32);
            for part in 0..4 {
                let share = simd.mul_add_e_f32s(S::as_simd_f32s(&counting).0[part], simd.splat_f32s(step), at_first);
                output[part] = simd.mul_add_e_f32s(simd.sub_f32s(new[part], old[part]), share, old[part]);
            }
        }
    }
}

struct Steps<'a> {
    blend: Blend<'a>,
    weights: &'a mut [f32],
}

impl WithSimd for Steps<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Blend { input, from, to, ramp: (start, step), frames, output, .. }, lanes) = (self.blend, S::F32_LANES);
        let parts = (STEP_FRAMES / lanes).min(8);
        for first in (0..frames).step_by(parts * lanes) {
            let share = start + step * first.midpoint(frames.min(first + parts * lanes)) as f32;
            for ((weight, from), to) in self.weights.iter_mut().zip(from).zip(to) {
                *weight = from + (to - from) * share;
            }
            // With few parts, two sets of sums keep the additions from waiting for each other.
            let (mut sums, sets) = ([[simd.splat_f32s(0.0); 8]; 2], 8 / parts);
            // Taps that lie a whole vector apart meet the same samples, so four of them share each load.
            let groups = self.weights.chunks_exact(4 * lanes);
            let single = groups.remainder().iter().zip(from.len() - groups.remainder().len()..);
            for (group, weights) in groups.enumerate() {
                for lane in 0..lanes {
                    let samples = S::as_simd_f32s(&input[first + 4 * lanes * group + lane..][..(parts + 3) * lanes]).0;
                    for tap in 0..4 {
                        let (weight, sums) = (simd.splat_f32s(weights[lane + tap * lanes]), &mut sums[tap % sets]);
                        for part in 0..parts {
                            sums[part] = simd.mul_add_e_f32s(samples[part + tap], weight, sums[part]);
                        }
                    }
                }
            }
            for (&weight, tap) in single {
                let samples = S::as_simd_f32s(&input[first + tap..][..parts * lanes]).0;
                for part in 0..parts {
                    sums[0][part] = simd.mul_add_e_f32s(samples[part], simd.splat_f32s(weight), sums[0][part]);
                }
            }
            let output = S::as_mut_simd_f32s(&mut output[first..][..parts * lanes]).0;
            for part in 0..parts {
                output[part] = simd.add_f32s(sums[0][part], sums[1][part]);
            }
        }
    }
}

/// Reads a signal between its samples, with the kernel of the static renderer.
pub struct Interpolator {
    kernels: Vec<[f32; TAPS]>,
}

impl Interpolator {
    pub fn new() -> Self {
        let mut taps = Vec::new();
        let kernel = |phase: usize| {
            let start = sinc::delay(&[1.0], phase as f64 / PHASES as f64, HALF_WIDTH, &mut taps);
            let mut kernel = [0.0; TAPS];
            add_at(&mut kernel, start + HALF_WIDTH as isize - 1, &taps, 1.0);
            kernel
        };
        Self { kernels: (0..PHASES).map(kernel).collect() }
    }

    /// Output frame `n` is the input at `start + n * step`, counted from the input's frame `HALF_WIDTH - 1`.
    pub fn read(&self, input: &[f32], start: f64, step: f64, output: &mut [f32]) {
        in_eights(self.reading(input, start, step, output));
    }

    fn reading<'a>(&'a self, input: &'a [f32], start: f64, step: f64, output: &'a mut [f32]) -> Read<'a> {
        let fixed = |frames: f64| (frames * (PHASES << 32) as f64) as u64;
        let position = fixed(start + 0.5 / PHASES as f64);
        Read { kernels: &self.kernels, input, position, step: fixed(step), output }
    }
}

struct Read<'a> {
    kernels: &'a [[f32; TAPS]],
    input: &'a [f32],
    /// In phases, with 32 bits of fraction.
    position: u64,
    step: u64,
    output: &'a mut [f32],
}

impl WithSimd for Read<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let kernels = &self.kernels[..PHASES];
        for output in self.output {
            let phase = (self.position >> 32) as usize;
            let (samples, samples_rest) = S::as_simd_f32s(&self.input[phase / PHASES..][..TAPS]);
            let (kernel, kernel_rest) = S::as_simd_f32s(&kernels[phase % PHASES]);
            let mut sum = simd.mul_f32s(samples[0], kernel[0]);
            for part in 1..samples.len() {
                sum = simd.mul_add_e_f32s(samples[part], kernel[part], sum);
            }
            *output = samples_rest.iter().zip(kernel_rest).fold(simd.reduce_sum_f32s(sum), |sum, (a, b)| sum + a * b);
            self.position += self.step;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_blend_is_the_plain_sum() {
        let mut random = fastrand::Rng::with_seed(1);
        let input: Vec<f32> = (0..300).map(|_| random.f32()).collect();
        let (from, to) = ([0.5, -1.0, 2.0], [1.0, 0.0, -3.0]);
        for (arch, stride) in [(Arch::new(), 1), (Arch::new(), 70), (Arch::Scalar, 70)] {
            let mut output = [0.0; 45 + TILE];
            Blend { input: &input, stride, from: &from, to: &to, ramp: (0.1, 0.02), frames: 45, output: &mut output }
                .run(arch);
            for (frame, found) in output[..45].iter().enumerate() {
                let weight = |tap: usize| from[tap] + (to[tap] - from[tap]) * (0.1 + 0.02 * frame as f32);
                assert!(
                    (found - (0..3).map(|tap| weight(tap) * input[frame + tap * stride]).sum::<f32>()).abs() < 1e-5
                );
            }
        }
    }

    #[test]
    fn a_slow_change_is_the_same_in_steps() {
        let mut random = fastrand::Rng::with_seed(1);
        let input: Vec<f32> = (0..500).map(|_| random.f32() - 0.5).collect();
        let (from, to) = (&input[400..475], &input[400..475].iter().map(|tap| tap * 1.001).collect::<Vec<_>>());
        for arch in [Arch::new(), Arch::Scalar] {
            let [mut exact, mut stepped] = [[0.0; 200 + TILE]; 2];
            let blend =
                |output| Blend { input: &input, stride: 1, from, to, ramp: (0.005, 0.005), frames: 200, output };
            blend(&mut exact).run(arch);
            blend(&mut stepped).run_in_steps(arch, &mut [0.0; 75]);
            assert!(exact[..200].iter().zip(stepped).all(|(exact, stepped)| (exact - stepped).abs() < 1e-3));
        }
    }

    #[test]
    fn a_tone_is_read_between_its_samples() {
        let tone = |frame: f64| (0.4 * frame).sin() as f32;
        let input: Vec<f32> = (0..200).map(|frame| tone(f64::from(frame) - (HALF_WIDTH - 1) as f64)).collect();
        let (interpolator, mut in_vectors, mut one_by_one) = (Interpolator::new(), [0.0; 100], [0.0; 100]);
        interpolator.read(&input, 0.3, 1.0583, &mut in_vectors);
        Arch::Scalar.dispatch(interpolator.reading(&input, 0.3, 1.0583, &mut one_by_one));
        for output in [in_vectors, one_by_one] {
            assert!((0..100).all(|frame| (output[frame] - tone(0.3 + 1.0583 * frame as f64)).abs() < 1e-3));
        }
    }
}
