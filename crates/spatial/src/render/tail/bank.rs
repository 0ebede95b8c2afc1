//! Eight octave filters side by side, one in each lane of a vector.

use std::array::from_fn;

use panaural_signal::OctaveFilter;

use crate::vectorised;

pub const LANES: usize = 8;
pub type Lanes = [f32; LANES];

/// Added in each section so that its state never sinks into subnormal numbers, which are slow. It blocks it.
const OFFSET: f32 = 1e-24;

/// Each filter is three sections (1 − z⁻²) / (1 + a₁ z⁻¹ + a₂ z⁻²) and a gain. Unused lanes are silent.
#[derive(Clone, Copy, Default)]
pub struct Bank {
    gain: Lanes,
    feedback: [[Lanes; 2]; 3],
}

type States = [[Lanes; 2]; 3];

impl Bank {
    pub fn new(filters: impl Iterator<Item = OctaveFilter>) -> Self {
        let mut bank = Self::default();
        for (lane, filter) in filters.enumerate() {
            let sections = filter.biquads();
            bank.gain[lane] = sections.iter().map(|([b0, ..], _)| b0).product::<f64>() as f32;
            for (own, (_, [a1, a2])) in bank.feedback.iter_mut().zip(sections) {
                (own[0][lane], own[1][lane]) = (a1 as f32, a2 as f32);
            }
        }
        bank
    }

    /// Filters a signal from rest into `outputs`, and returns their energy between each two of the `edges`.
    pub fn analyse(&self, signal: &[f32], edges: &[usize], outputs: &mut [Lanes]) -> Vec<Lanes> {
        let mut energies = vec![[0.0; LANES]; edges.len() - 1];
        vectorised(
            #[inline(always)]
            || {
                let (bank, mut states) = (*self, States::default());
                for (span, total) in edges.windows(2).zip(&mut energies) {
                    let mut energy = [0.0; LANES];
                    for (sample, output) in signal[span[0]..span[1]].iter().zip(&mut outputs[span[0]..span[1]]) {
                        let filtered = bank.step(&mut states, from_fn(|lane| sample * bank.gain[lane]));
                        energy = from_fn(|lane| energy[lane] + filtered[lane] * filtered[lane]);
                        *output = filtered;
                    }
                    *total = energy;
                }
            },
        );
        energies
    }

    /// The transpose of the filtering: weighs `outputs` by one factor between each two `edges`, and runs them through
    /// the filters backward in time, in place.
    pub fn transpose(&self, outputs: &mut [Lanes], edges: &[usize], factors: &[Lanes]) {
        vectorised(
            #[inline(always)]
            || {
                let (bank, mut states) = (*self, States::default());
                for (span, factor) in edges.windows(2).zip(factors).rev() {
                    let gain: Lanes = from_fn(|lane| factor[lane] * bank.gain[lane]);
                    for output in outputs[span[0]..span[1]].iter_mut().rev() {
                        *output = bank.step(&mut states, from_fn(|lane| output[lane] * gain[lane]));
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn step(&self, states: &mut States, mut value: Lanes) -> Lanes {
        for ([last, before], [a1, a2]) in states.iter_mut().zip(&self.feedback) {
            let inner: Lanes = from_fn(|lane| value[lane] + OFFSET - a2[lane] * before[lane] - a1[lane] * last[lane]);
            value = from_fn(|lane| inner[lane] - before[lane]);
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
