//! Eight octave filters side by side, one in each lane of a vector.

use panaural_signal::OctaveFilter;
use pulp::{Simd, WithSimd};

use crate::in_eights;

pub const LANES: usize = 8;
pub type Lanes = [f32; LANES];

/// Added in each section so that its state never sinks into subnormal numbers, which are slow. It blocks it.
const OFFSET: f32 = 1e-24;

/// Each filter is three sections (1 − z⁻²) / (1 + a₁ z⁻¹ + a₂ z⁻²) and a gain. Unused lanes are silent.
#[derive(Clone, Copy, Default)]
pub struct Bank {
    gain: Lanes,
    /// −a₁ and −a₂.
    feedback: [[Lanes; 2]; 3],
}

impl Bank {
    pub fn new(filters: impl Iterator<Item = OctaveFilter>) -> Self {
        let mut bank = Self::default();
        for (lane, filter) in filters.enumerate() {
            let sections = filter.biquads();
            bank.gain[lane] = sections.iter().map(|([b0, ..], _)| b0).product::<f64>() as f32;
            for (own, (_, [a1, a2])) in bank.feedback.iter_mut().zip(sections) {
                (own[0][lane], own[1][lane]) = (-a1 as f32, -a2 as f32);
            }
        }
        bank
    }

    /// Filters a signal from rest into `outputs`, and returns their energy between each two of the `edges`.
    pub fn analyse(&self, signal: &[f32], edges: &[usize], outputs: &mut [Lanes]) -> Vec<Lanes> {
        in_eights(Analyse { bank: self, signal, edges, outputs })
    }

    /// The transpose of the filtering: weighs `outputs` by one factor between each two `edges`, and runs them through
    /// the filters backward in time, in place.
    pub fn transpose(&self, outputs: &mut [Lanes], edges: &[usize], factors: &[Lanes]) {
        in_eights(Transpose { bank: self, outputs, edges, factors });
    }
}

struct Analyse<'a> {
    bank: &'a Bank,
    signal: &'a [f32],
    edges: &'a [usize],
    outputs: &'a mut [Lanes],
}

impl WithSimd for Analyse<'_> {
    type Output = Vec<Lanes>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Lanes> {
        let mut energies = vec![[0.0; LANES]; self.edges.len() - 1];
        for (part, &gain) in S::as_simd_f32s(&self.bank.gain).0.iter().enumerate() {
            let mut filters = Filters::new(simd, self.bank, part);
            for (span, total) in self.edges.windows(2).zip(&mut energies) {
                let mut energy = simd.splat_f32s(0.0);
                for (&sample, output) in self.signal[span[0]..span[1]].iter().zip(&mut self.outputs[span[0]..span[1]]) {
                    let filtered = filters.step(simd.mul_f32s(simd.splat_f32s(sample), gain));
                    energy = simd.mul_add_e_f32s(filtered, filtered, energy);
                    S::as_mut_simd_f32s(output).0[part] = filtered;
                }
                S::as_mut_simd_f32s(total).0[part] = energy;
            }
        }
        energies
    }
}

struct Transpose<'a> {
    bank: &'a Bank,
    outputs: &'a mut [Lanes],
    edges: &'a [usize],
    factors: &'a [Lanes],
}

impl WithSimd for Transpose<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for (part, &gain) in S::as_simd_f32s(&self.bank.gain).0.iter().enumerate() {
            let mut filters = Filters::new(simd, self.bank, part);
            for (span, factor) in self.edges.windows(2).zip(self.factors).rev() {
                let gain = simd.mul_f32s(gain, S::as_simd_f32s(factor).0[part]);
                for output in self.outputs[span[0]..span[1]].iter_mut().rev() {
                    let output = &mut S::as_mut_simd_f32s(output).0[part];
                    *output = filters.step(simd.mul_f32s(*output, gain));
                }
            }
        }
    }
}

/// As many of the bank's filters as fill a vector, at work.
struct Filters<S: Simd> {
    simd: S,
    feedback: [[S::f32s; 2]; 3],
    states: [[S::f32s; 2]; 3],
}

impl<S: Simd> Filters<S> {
    #[inline(always)]
    fn new(simd: S, bank: &Bank, part: usize) -> Self {
        let feedback = bank.feedback.map(|section| section.map(|lanes| S::as_simd_f32s(&lanes).0[part]));
        Self { simd, feedback, states: [[simd.splat_f32s(0.0); 2]; 3] }
    }

    #[inline(always)]
    fn step(&mut self, mut value: S::f32s) -> S::f32s {
        let simd = self.simd;
        for ([last, before], [first, second]) in self.states.iter_mut().zip(self.feedback) {
            let input = simd.add_f32s(value, simd.splat_f32s(OFFSET));
            let inner = simd.mul_add_e_f32s(first, *last, simd.mul_add_e_f32s(second, *before, input));
            value = simd.sub_f32s(inner, *before);
            (*last, *before) = (inner, *last);
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use panaural_signal::Band;

    use super::*;

    #[test]
    fn each_lane_is_the_plain_filter_forward_and_backward() {
        let filters: Vec<_> = Band::ALL[1..].iter().filter_map(|&band| OctaveFilter::new(band, 48_000)).collect();
        let mut random = fastrand::Rng::with_seed(3);
        let signal: Vec<f32> = (0..3000).map(|_| random.f32() - 0.5).collect();
        let (bank, edges, mut outputs) =
            (Bank::new(filters.iter().cloned()), [0, 1000, 3000], vec![[0.0; LANES]; 3000]);
        let energies = bank.analyse(&signal, &edges, &mut outputs);
        bank.transpose(&mut outputs, &edges, &[[2.0; LANES]; 2]);
        for (lane, filter) in filters.iter().enumerate() {
            let mut plain = filter.apply(&signal);
            assert!(
                (plain[1000..].iter().map(|sample| sample * sample).sum::<f32>() / energies[1][lane] - 1.0).abs()
                    < 5e-3
            );
            plain.reverse();
            let pairs = filter.apply(&plain).into_iter().zip(outputs.iter().rev());
            assert!(pairs.map(|(plain, lanes)| (2.0 * plain - lanes[lane]).abs()).all(|error| error < 1e-3));
        }
    }
}
