//! Changing the sample rate, with no added delay.

use std::cell::RefCell;
use std::f64::consts::PI;
use std::sync::Arc;

use pulp::Simd;

use crate::Audio;

/// The kernel reaches this many samples of the lower rate to each side.
const REACH: usize = 64;
/// With this window the kernel is flat to 90 % of the lower Nyquist frequency, and about 100 dB down from 100 %.
const KAISER_BETA: f64 = 10.0;
const CUTOFF: f64 = 0.95;
/// Rates with no small common measure interpolate between this many kernels.
const MOST_PHASES: u64 = 1024;
const LANES: usize = 16;

/// With the `step` and the `grid` that they are for.
type Kernels = ([u64; 2], Arc<[f32]>);

thread_local! {
    /// Making them takes as long as resampling a second, and the clips of a collection mostly have one rate.
    static LATEST_KERNELS: RefCell<Option<Kernels>> = const { RefCell::new(None) };
}

/// Resamples a stream by windowed-sinc interpolation. Output frame `n` is the signal at time `n / to_rate`.
pub struct Resampler {
    to_rate: u32,
    /// Output frames lie `step / grid` input frames apart.
    step: u64,
    grid: u64,
    phases: u64,
    taps: usize,
    /// `phases + 1` kernels, for delays from 0 to 1 input frame.
    kernels: Arc<[f32]>,
    /// The input from frame `dropped` on, where the input counts as starting with `taps / 2 - 1` frames of silence.
    pending: Vec<Vec<f32>>,
    dropped: u64,
    frames_in: u64,
    frames_out: u64,
}

impl Resampler {
    pub fn new(from_rate: u32, to_rate: u32, channel_count: usize) -> Self {
        let common = greatest_common_divisor(from_rate, to_rate);
        let (step, grid) = (u64::from(from_rate / common), u64::from(to_rate / common));
        let narrowing = (grid as f64 / step as f64).min(1.0);
        let taps = (2 * (REACH as f64 / narrowing).ceil() as usize).next_multiple_of(LANES);
        let phases = grid.min(MOST_PHASES);
        let kernel = |phase: u64| {
            let centre = (taps / 2 - 1) as f64 + phase as f64 / phases as f64;
            (0..taps).map(move |tap| (narrowing * windowed_sinc((tap as f64 - centre) * narrowing)) as f32)
        };
        let kernels = LATEST_KERNELS.with_borrow_mut(|latest| {
            latest.take_if(|(ratio, _)| *ratio != [step, grid]);
            latest.get_or_insert_with(|| ([step, grid], (0..=phases).flat_map(kernel).collect())).1.clone()
        });
        let pending = vec![vec![0.0; taps / 2 - 1]; channel_count];
        Self { to_rate, step, grid, phases, taps, kernels, pending, dropped: 0, frames_in: 0, frames_out: 0 }
    }

    /// Takes the next piece, and returns the frames that can now be known.
    pub fn process(&mut self, piece: &Audio) -> Audio {
        if self.step == self.grid {
            return piece.clone();
        }
        self.pending.iter_mut().zip(piece.channels()).for_each(|(pending, more)| pending.extend_from_slice(more));
        self.frames_in += piece.frames() as u64;
        self.emit_before(self.frames_in.saturating_sub(self.taps as u64 / 2))
    }

    /// Returns the frames that remain, up to the time at which the input ended.
    pub fn finish(mut self) -> Audio {
        self.pending.iter_mut().for_each(|pending| pending.resize(pending.len() + self.taps, 0.0));
        self.emit_before(self.frames_in)
    }

    fn emit_before(&mut self, input_frame: u64) -> Audio {
        let end = (input_frame * self.grid).div_ceil(self.step);
        let channel = |pending: &Vec<f32>| {
            let mut samples = vec![0.0; (end - self.frames_out) as usize];
            pulp::Arch::new().dispatch(Fill { resampler: self, samples: &mut samples, pending });
            samples
        };
        let output = Audio::new(self.to_rate, self.pending.iter().map(channel).collect());
        self.frames_out = end;
        let spent = end * self.step / self.grid - self.dropped;
        self.pending.iter_mut().for_each(|pending| drop(pending.drain(..spent as usize)));
        self.dropped += spent;
        output
    }

    /// Writes the next frames of one channel. The position is stepped, since dividing would cost as much as filtering.
    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, samples: &mut [f32], pending: &[f32]) {
        let position = self.frames_out * self.step;
        let (mut whole, mut part) = (position / self.grid - self.dropped, position % self.grid);
        let (whole_step, part_step) = (self.step / self.grid, self.step % self.grid);
        for sample in samples {
            let input = &pending[whole as usize..][..self.taps];
            let kernel = |phase: u64| &self.kernels[phase as usize * self.taps..][..self.taps];
            *sample = if self.phases == self.grid {
                dot(simd, input, kernel(part))
            } else {
                let (phase, rest) = (part * self.phases / self.grid, part * self.phases % self.grid);
                let nearer = dot(simd, input, kernel(phase));
                nearer + (dot(simd, input, kernel(phase + 1)) - nearer) * (rest as f32 / self.grid as f32)
            };
            let carry = u64::from(part + part_step >= self.grid);
            (whole, part) = (whole + whole_step + carry, part + part_step - carry * self.grid);
        }
    }
}

/// [`Resampler::fill`], to be compiled for each kind of vector instructions.
struct Fill<'a> {
    resampler: &'a Resampler,
    samples: &'a mut [f32],
    pending: &'a [f32],
}

impl pulp::WithSimd for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.resampler.fill(simd, self.samples, self.pending);
    }
}

impl Audio {
    /// The same sound at another rate: a tone keeps its amplitude and its phase.
    pub fn resampled(&self, rate: u32) -> Audio {
        let mut resampler = Resampler::new(self.rate(), rate, self.channel_count());
        let mut output = resampler.process(self);
        output.append(&resampler.finish());
        output
    }

    /// The same impulse response at another rate: what is convolved with it keeps its level and its timing.
    ///
    /// Nothing can ring before frame 0, so a peak within the first few frames loses a little of its gain.
    pub fn resampled_response(&self, rate: u32) -> Audio {
        let mut output = self.resampled(rate);
        output.scale(self.rate() as f32 / rate as f32);
        output
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// `offset` is in samples of the lower rate.
fn windowed_sinc(offset: f64) -> f64 {
    let inside = 1.0 - (offset / REACH as f64).powi(2);
    if inside <= 0.0 {
        return 0.0;
    }
    let sinc = if offset == 0.0 { CUTOFF } else { (PI * CUTOFF * offset).sin() / (PI * offset) };
    sinc * bessel_i0(KAISER_BETA * inside.sqrt()) / bessel_i0(KAISER_BETA)
}

fn bessel_i0(x: f64) -> f64 {
    (1..24).rev().fold(1.0, |rest, k| 1.0 + rest * (x * x * f64::from(4 * k * k).recip()))
}

/// Of a multiple of [`LANES`] numbers. Two sums are kept, so that the additions need not wait for each other.
#[inline(always)]
fn dot<S: Simd>(simd: S, first: &[f32], second: &[f32]) -> f32 {
    let (mut even, mut odd) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
    for (&first, &second) in S::as_simd_f32s(first).0.iter().zip(S::as_simd_f32s(second).0) {
        (even, odd) = (odd, simd.mul_add_e_f32s(first, second, even));
    }
    simd.reduce_sum_f32s(simd.add_f32s(even, odd))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hz: f64, rate: u32) -> Audio {
        Audio::mono(
            rate,
            (0..rate / 5).map(|n| (2.0 * PI * hz * f64::from(n) / f64::from(rate)).sin() as f32).collect(),
        )
    }

    fn middle(audio: &Audio) -> &[f32] {
        &audio.channel(0)[audio.frames() / 4..][..audio.frames() / 2]
    }

    #[test]
    fn a_tone_keeps_its_amplitude_and_phase() {
        for (from, to) in [(44_100, 48_000), (96_000, 44_100), (8_000, 48_000), (44_105, 48_000), (48_000, 48_000)] {
            let hz = 0.44 * f64::from(from.min(to));
            let (found, expected) = (tone(hz, from).resampled(to), tone(hz, to));
            assert_eq!(found.frames(), expected.frames());
            let error = middle(&found).iter().zip(middle(&expected)).fold(0f32, |most, (a, b)| most.max((a - b).abs()));
            assert!(error < 1e-4, "{from} to {to}: {error}");
        }
    }

    #[test]
    fn what_the_new_rate_cannot_hold_is_removed() {
        assert!(middle(&tone(12_100.0, 48_000).resampled(24_000)).iter().all(|sample| sample.abs() < 3e-5));
    }

    #[test]
    fn pieces_of_any_size_give_the_whole() {
        let input = tone(997.0, 44_100);
        for (size, rate) in [(1, 48_000), (37, 8_000), (5_000, 96_000)] {
            let mut resampler = Resampler::new(44_100, rate, 1);
            let mut output = Audio::silence(rate, 1, 0);
            for piece in input.channel(0).chunks(size) {
                output.append(&resampler.process(&Audio::mono(44_100, piece.to_vec())));
            }
            output.append(&resampler.finish());
            assert_eq!(output, input.resampled(rate));
        }
    }

    #[test]
    fn a_response_keeps_its_gain_and_its_delay() {
        let mut response = Audio::silence(48_000, 1, 1000);
        response.channel_mut(0)[480] = 1.0;
        for rate in [16_000, 44_100, 96_000] {
            let samples = response.resampled_response(rate).into_channels().remove(0);
            assert!((samples.iter().sum::<f32>() - 1.0).abs() < 1e-3);
            let peak = (0..samples.len()).max_by(|&a, &b| samples[a].total_cmp(&samples[b]));
            assert_eq!(peak, Some(rate as usize / 100));
        }
    }
}
