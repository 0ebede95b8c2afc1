//! The octave filters of the analysis.

use std::f64::consts::PI;

use realfft::num_complex::Complex64;

use crate::{Band, Passband};

/// A band may reach this far past the Nyquist frequency and still count as present, which keeps the 16 kHz octave
/// (up to 22.6 kHz) at a rate of 44.1 kHz.
const NYQUIST_SLACK: f64 = 1.03;
/// The upper edge of such a band, as a share of the Nyquist frequency.
const HIGHEST_EDGE: f64 = 0.98;
/// Added to the input so that the state never sinks into subnormal numbers, which are slow. The filter blocks it.
const OFFSET: f64 = 1e-100;

/// A causal third-order Butterworth band-pass, 3 dB down at the edges of an octave, or of a third of one.
#[derive(Clone, Debug)]
pub struct OctaveFilter {
    /// The a₁ and a₂ of three sections (1 − z⁻²) / (1 + a₁ z⁻¹ + a₂ z⁻²).
    feedback: [[f64; 2]; 3],
    gain: f64,
}

impl OctaveFilter {
    /// The exact octave of the simulation. `None` if the rate is too low to hold it.
    pub fn new(band: Band, rate: u32) -> Option<Self> {
        Self::passing(Passband { centre_hz: band.centre_hz(), octaves: 1.0, ..band.into() }, rate)
    }

    /// As [`new`](Self::new), for a band of any width.
    pub fn passing(band: Passband, rate: u32) -> Option<Self> {
        let (rate, centre_hz, to_edge) = (f64::from(rate), band.centre_hz, band.octaves.exp2().sqrt());
        if centre_hz * to_edge > NYQUIST_SLACK * rate / 2.0 {
            return None;
        }
        let warp = |hz: f64| (PI * hz.min(HIGHEST_EDGE * rate / 2.0) / rate).tan();
        let (low, high) = (warp(centre_hz / to_edge), warp(centre_hz * to_edge));
        // Each pole p of the low-pass prototype becomes the two roots of s² − p (high − low) s + low high.
        let roots = |prototype: Complex64| {
            let half = prototype * (high - low) / 2.0;
            let spread = (half * half - low * high).sqrt();
            [half + spread, half - spread]
        };
        let ([a, b], [c, d]) = (roots(Complex64::from_polar(1.0, 2.0 * PI / 3.0)), roots((-1.0).into()));
        let bilinear = |s: Complex64| (1.0 + s) / (1.0 - s);
        let pairs = [(a, a.conj()), (b, b.conj()), (c, d)];
        let gain = pairs.iter().map(|(p, q)| (high - low) / ((1.0 - p) * (1.0 - q)).re).product();
        let feedback = pairs.map(|(p, q)| [-(bilinear(p) + bilinear(q)).re, (bilinear(p) * bilinear(q)).re]);
        Some(Self { feedback, gain })
    }

    /// The filter as a cascade of biquads: each is `[b₀, b₁, b₂]` and `[a₁, a₂]`, with a₀ = 1.
    pub fn biquads(&self) -> [([f64; 3], [f64; 2]); 3] {
        let gain = self.gain.cbrt();
        self.feedback.map(|feedback| ([gain, 0.0, -gain], feedback))
    }

    /// Filters a signal from rest. The result is as long as the signal.
    pub fn apply(&self, samples: &[f32]) -> Vec<f32> {
        let mut states = [[0.0; 2]; 3];
        let step = |&sample: &f32| {
            let mut value = f64::from(sample) * self.gain;
            for (state, [a1, a2]) in states.iter_mut().zip(self.feedback) {
                let inner = value + OFFSET - a2 * state[1] - a1 * state[0];
                value = inner - state[1];
                *state = [inner, state[0]];
            }
            value as f32
        };
        samples.iter().map(step).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::SQRT_2;

    use super::*;

    fn gain_db(filter: &OctaveFilter, hz: f64) -> f64 {
        let mut impulse = vec![0.0; 48_000];
        impulse[0] = 1.0;
        let turn = |index: usize| Complex64::from_polar(1.0, -2.0 * PI * hz * index as f64 / 48e3);
        let sum: Complex64 = filter.apply(&impulse).iter().enumerate().map(|(i, &h)| turn(i) * f64::from(h)).sum();
        20.0 * sum.norm().log10()
    }

    #[test]
    fn passes_the_centre_and_halves_the_power_at_the_edges() {
        for band in Band::ALL {
            let (filter, centre) = (OctaveFilter::new(band, 48_000).unwrap(), band.centre_hz());
            assert!(gain_db(&filter, centre).abs() < 0.02, "{band:?}");
            assert!((gain_db(&filter, centre / SQRT_2) + 3.01).abs() < 0.02, "{band:?}");
            assert!((gain_db(&filter, centre * SQRT_2) + 3.01).abs() < 0.02, "{band:?}");
        }
    }

    #[test]
    fn falls_as_a_third_order_butterworth() {
        // An octave off centre, the prototype's frequency is (2 − ½) / (√2 − 1/√2).
        let expected = -10.0 * (1.0 + (1.5 * SQRT_2).powi(6)).log10();
        assert!((gain_db(&OctaveFilter::new(Band::Hz250, 48_000).unwrap(), 500.0) - expected).abs() < 0.05);
    }

    #[test]
    fn a_band_past_nyquist_has_no_filter() {
        assert!(OctaveFilter::new(Band::Hz16000, 44_100).is_some());
        assert!(OctaveFilter::new(Band::Hz8000, 16_000).is_none());
    }
}
