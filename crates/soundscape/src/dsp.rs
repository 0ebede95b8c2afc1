//! Levels, fades and convolution.

use std::cell::RefCell;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use panaural_signal::Audio;
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// A mix is scaled to peak no higher, which leaves room for dither.
const CEILING: f32 = 0.98;
/// Long enough that a cut does not click.
const FADE_S: f64 = 0.005;

pub fn gain(level_db: f64) -> f32 {
    10f64.powf(level_db / 20.0) as f32
}

/// To the thousandth of a decibel.
pub fn decibels(gain: f32) -> f64 {
    (20_000.0 * f64::from(gain).log10()).round() / 1000.0 + 0.0
}

/// The gain, at most 1, under which none of these clips.
pub fn gain_to_fit<'a>(sounds: impl IntoIterator<Item = &'a Audio>) -> f32 {
    (CEILING / sounds.into_iter().map(Audio::peak).fold(0.0, f32::max)).min(1.0)
}

pub fn samples(time_s: f64, rate: u32) -> usize {
    (time_s * f64::from(rate)).round() as usize
}

pub fn fade_length(rate: u32) -> usize {
    samples(FADE_S, rate)
}

/// Compiles `work` for the widest vector instructions that this processor has.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// The sum of squares.
pub fn energy(samples: &[f32]) -> f64 {
    let of_block = |block: &[f32]| {
        let (rows, rest) = block.as_chunks::<16>();
        let mut sums = [0.0; 16];
        rows.iter().for_each(|row| sums.iter_mut().zip(row).for_each(|(sum, sample)| *sum += sample * sample));
        f64::from(sums.iter().sum::<f32>() + rest.iter().map(|sample| sample * sample).sum::<f32>())
    };
    samples.chunks(4096).map(of_block).sum()
}

/// Adds `more`, whose first sample belongs at index `at`. What falls outside is dropped.
pub fn add_at(sum: &mut [f32], at: isize, more: &[f32], gain: f32) {
    let sum = sum.get_mut(at.max(0) as usize..).unwrap_or_default();
    let more = more.get((-at).max(0) as usize..).unwrap_or_default();
    sum.iter_mut().zip(more).for_each(|(sum, sample)| *sum += gain * sample);
}

/// Fades in along the samples given. Two such fades that cross keep the power of unrelated sounds.
pub fn fade_in<'a>(samples: impl ExactSizeIterator<Item = &'a mut f32>) {
    let step = FRAC_PI_2 / samples.len() as f32;
    samples.zip(0..).for_each(|(sample, index)| *sample *= (step * (index as f32 + 0.5)).sin());
}

/// A real transform of one size, with its buffers. There and back multiplies by the size.
pub struct Transform {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    time: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Transform {
    /// `size` must be even.
    pub fn new(size: usize) -> Self {
        thread_local!(static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new()));
        let (forward, inverse) =
            PLANNER.with_borrow_mut(|planner| (planner.plan_fft_forward(size), planner.plan_fft_inverse(size)));
        let scratch = vec![Complex32::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())];
        Self { forward, inverse, time: vec![0.0; size], scratch }
    }

    pub fn empty_spectrum(&self) -> Vec<Complex32> {
        self.forward.make_output_vec()
    }

    /// The samples are padded with silence.
    pub fn forward(&mut self, samples: &[f32], spectrum: &mut [Complex32]) {
        self.time[..samples.len()].copy_from_slice(samples);
        self.time[samples.len()..].fill(0.0);
        self.forward.process_with_scratch(&mut self.time, spectrum, &mut self.scratch).expect("the buffers fit");
    }

    /// Spoils the spectrum.
    pub fn inverse(&mut self, spectrum: &mut [Complex32]) -> &mut [f32] {
        (spectrum[0].im, spectrum[self.time.len() / 2].im) = (0.0, 0.0);
        self.inverse.process_with_scratch(spectrum, &mut self.time, &mut self.scratch).expect("the buffers fit");
        &mut self.time
    }
}

/// Adds a mono sound, heard through each channel of a response, to `sum` from index `at` on.
pub fn add_convolved(sum: &mut Audio, at: isize, dry: &[f32], response: &Audio) {
    let taps = response.frames();
    if dry.is_empty() || taps == 0 {
        return;
    }
    let size = cheapest_size(dry.len(), taps);
    let (hop, mut transform) = (size - taps + 1, Transform::new(size));
    let mut filters = vec![transform.empty_spectrum(); response.channel_count()];
    response.channels().iter().zip(&mut filters).for_each(|(channel, filter)| transform.forward(channel, filter));
    let (mut input, mut product) = (transform.empty_spectrum(), transform.empty_spectrum());
    for (index, piece) in dry.chunks(hop).enumerate() {
        transform.forward(piece, &mut input);
        for (channel, filter) in sum.channels_mut().zip(&filters) {
            vectorised(
                #[inline(always)]
                || product.iter_mut().zip(&input).zip(filter).for_each(|((product, a), b)| *product = a * b),
            );
            let wet = &transform.inverse(&mut product)[..piece.len() + taps - 1];
            add_at(channel, at + (index * hop) as isize, wet, (size as f32).recip());
        }
    }
}

/// The transform that takes the least work for overlap-add, counting the one that the response needs.
fn cheapest_size(length: usize, taps: usize) -> usize {
    let least = taps.next_power_of_two().max(64);
    let sizes = [2, 3, 4, 6, 8, 12].map(|halves| least / 2 * halves);
    let work = |size: usize| (1 + length.div_ceil(size - taps + 1)) * size * size.ilog2() as usize;
    sizes.into_iter().min_by_key(|&size| work(size)).unwrap_or(least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn convolving_many_channels_equals_convolving_each() {
        let mut random = fastrand::Rng::with_seed(1);
        for (length, taps) in [(1, 1), (5000, 64), (300, 1000), (9000, 700)] {
            let mut noise = |count| (0..count).map(|_| random.f32() - 0.5).collect::<Vec<f32>>();
            let (dry, response) = (noise(length), Audio::new(8000, vec![noise(taps), noise(taps)]));
            let mut sum = Audio::silence(8000, 2, length + taps + 2);
            add_convolved(&mut sum, 3, &dry, &response);
            let expected = panaural_signal::convolve(&dry, response.channel(1));
            assert!(sum.channel(1)[3..].iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4));
        }
    }
}
