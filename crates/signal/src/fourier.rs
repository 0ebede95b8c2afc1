//! The real FFT with its buffers, and the sums that go with it.

use std::cell::RefCell;
use std::sync::Arc;

use pulp::{Simd, WithSimd};
pub use realfft::num_complex::{Complex32, Complex64};
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// A transform of one even size. A delay by `t` multiplies a spectrum by exp(−iωt).
#[derive(Clone)]
pub struct Fourier {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    samples: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Fourier {
    pub fn new(size: usize) -> Self {
        thread_local!(static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new()));
        let (forward, inverse) =
            PLANNER.with_borrow_mut(|planner| (planner.plan_fft_forward(size), planner.plan_fft_inverse(size)));
        let scratch = vec![Complex32::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())];
        Self { samples: forward.make_input_vec(), spectrum: forward.make_output_vec(), scratch, forward, inverse }
    }

    /// The smallest transform whose size is a power of two, and that spans this long.
    pub fn spanning(duration_s: f64, rate: u32) -> Self {
        Self::new(((duration_s * f64::from(rate)) as usize).next_power_of_two().max(128))
    }

    pub fn size(&self) -> usize {
        self.samples.len()
    }

    /// The number of frequencies, from 0 to half the rate.
    pub fn bins(&self) -> usize {
        self.spectrum.len()
    }

    pub fn frequencies_hz(&self, rate: u32) -> impl Iterator<Item = f32> + Clone + use<> {
        let step = rate as f32 / self.size() as f32;
        (0..self.bins()).map(move |bin| bin as f32 * step)
    }

    /// The spectrum of samples that begin at time `start`. Time goes round: what passes the end comes in at 0.
    pub fn forward(&mut self, start: isize, samples: &[f32]) -> &mut [Complex32] {
        self.samples.fill(0.0);
        let at = start.rem_euclid(self.size() as isize) as usize;
        let (first, rest) = samples.split_at(samples.len().min(self.size() - at));
        self.samples[at..at + first.len()].copy_from_slice(first);
        rest.chunks(self.size()).for_each(|lap| add_scaled(&mut self.samples, lap, 1.0));
        let done = self.forward.process_with_scratch(&mut self.samples, &mut self.spectrum, &mut self.scratch);
        done.expect("the buffers have the planned sizes");
        &mut self.spectrum
    }

    /// Undoes [`forward`](Self::forward).
    pub fn inverse(&mut self, spectrum: &[Complex32]) -> &mut [f32] {
        let scale = 1.0 / self.size() as f32;
        self.spectrum.iter_mut().zip(spectrum).for_each(|(own, given)| *own = given * scale);
        self.unscaled_inverse()
    }

    /// The spectrum that [`forward`](Self::forward) gave last, to be changed or filled anew.
    pub fn spectrum(&mut self) -> &mut [Complex32] {
        &mut self.spectrum
    }

    /// Of [`spectrum`](Self::spectrum), which it spoils. There and back multiplies by the size.
    pub fn unscaled_inverse(&mut self) -> &mut [f32] {
        let last = self.bins() - 1;
        (self.spectrum[0].im, self.spectrum[last].im) = (0.0, 0.0);
        let done = self.inverse.process_with_scratch(&mut self.spectrum, &mut self.samples, &mut self.scratch);
        done.expect("the buffers have the planned sizes");
        &mut self.samples
    }

    /// The filter with this spectrum, which rings both ways: `lead` taps before time 0, and `taps` in all. The outer
    /// half of each side is faded.
    pub fn two_sided_filter(&mut self, spectrum: &[Complex32], lead: usize, taps: usize) -> Vec<f32> {
        let samples = self.inverse(spectrum);
        samples.rotate_right(lead);
        fade_out(samples[..lead / 2].iter_mut().rev());
        fade_out(samples[taps - (taps - lead) / 2..taps].iter_mut());
        samples[..taps].to_vec()
    }

    /// The logarithm of the spectrum of the minimum-phase filter with these natural logarithms of magnitude. Its
    /// cepstrum is that of the magnitude, folded onto positive times.
    pub fn minimum_phase_log(&mut self, log_magnitude: impl Iterator<Item = f32>) -> Vec<Complex32> {
        let half = self.size() / 2;
        let mut cepstrum = self.inverse(&log_magnitude.map(Complex32::from).collect::<Vec<_>>())[..=half].to_vec();
        cepstrum[1..half].iter_mut().for_each(|value| *value *= 2.0);
        self.forward(0, &cepstrum).to_vec()
    }
}

/// Fades samples from full level to none along half a cosine.
pub fn fade_out<'a>(samples: impl ExactSizeIterator<Item = &'a mut f32>) {
    let step = std::f32::consts::PI / (samples.len() + 1) as f32;
    samples.zip(1..).for_each(|(sample, index)| *sample *= 0.5 + 0.5 * (step * index as f32).cos());
}

/// Adds `gain` times `values` to `sums`, as far as both reach.
#[inline(always)]
pub fn add_scaled<T: Copy + std::ops::AddAssign + std::ops::Mul<f32, Output = T>>(
    sums: &mut [T],
    values: &[T],
    gain: f32,
) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value * gain);
}

/// The sum of the products of two slices of one length, in eight running sums, so that it vectorises.
#[inline]
pub fn dot(first: &[f32], second: &[f32]) -> f32 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        sums = std::array::from_fn(|lane| sums[lane] + first[lane] * second[lane]);
    }
    sums.into_iter().chain(first_rest.iter().zip(second_rest).map(|(first, second)| first * second)).sum()
}

/// Adds the product of two spectra to `sums`. All three have one length.
pub fn add_product(sums: &mut [Complex32], first: &[Complex32], second: &[Complex32]) {
    struct AddProduct<'a>(&'a mut [Complex32], &'a [Complex32], &'a [Complex32]);

    impl WithSimd for AddProduct<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let (sums, first, second) = (S::as_mut_simd_c32s(self.0), S::as_simd_c32s(self.1), S::as_simd_c32s(self.2));
            for (sum, (&first, &second)) in sums.0.iter_mut().zip(first.0.iter().zip(second.0)) {
                *sum = simd.mul_add_e_c32s(first, second, *sum);
            }
            for (sum, (first, second)) in sums.1.iter_mut().zip(first.1.iter().zip(second.1)) {
                *sum += first * second;
            }
        }
    }

    pulp::Arch::new().dispatch(AddProduct(sums, first, second));
}

/// Adds `gain` times the samples that begin at time `start`, and drops those that fall outside `sums`.
pub fn add_at(sums: &mut [f32], start: isize, samples: &[f32], gain: f32) {
    let (sums, samples) = (sums.get_mut(start.max(0) as usize..), samples.get((-start).max(0) as usize..));
    crate::vectorised(
        #[inline(always)]
        || add_scaled(sums.unwrap_or_default(), samples.unwrap_or_default(), gain),
    );
}
