//! Following a flow from noise to a sequence of any length.

use fastrand::Rng;
use panaural_learn::{cpu, values};
use rayon::prelude::*;

use super::flow::{Flow, Setting, Shape};
use super::style::TRAITS;
use crate::synthesis::Progress;
use crate::synthesis::layers::tensor;
use crate::synthesis::random::normal;

const WINDOWS_AT_A_TIME: usize = 16;

/// A network sees a long sequence in windows, and its answers are blended where they overlap.
pub struct Sampler<'a> {
    pub network: &'a Flow,
    pub shape: &'a Shape,
    pub steps: usize,
    pub window: usize,
    pub overlap: usize,
}

impl Sampler<'_> {
    /// As long as the guide.
    pub fn sample(
        &self,
        guide: &[f32],
        label: Option<usize>,
        traits: [f32; TRAITS],
        rng: &mut Rng,
        progress: Progress,
    ) -> Vec<f32> {
        let mut mixture: Vec<f32> = guide.iter().map(|_| normal(rng)).collect();
        let mut earlier: Option<(Vec<f32>, f32)> = None;
        for step in 0..self.steps {
            progress(step as f32 / self.steps as f32);
            let (time, stride) = (self.time(step), self.time(step + 1) - self.time(step));
            let velocity = self.velocity(&mixture, guide, Setting { time, label, traits });
            // Adams and Bashforth's method of the second order. Euler's would shrink the variety of the detail.
            let (before, lean) =
                earlier.as_ref().map_or((&velocity, 0.0), |(before, gap)| (before, 0.5 * stride / gap));
            for (value, (now, before)) in mixture.iter_mut().zip(velocity.iter().zip(before)) {
                *value += stride * (now + lean * (now - before));
            }
            earlier = Some((velocity, stride));
        }
        mixture
    }

    /// Steps are shorter at the start, which settles the broad shape, and at the end, which settles the finest.
    fn time(&self, step: usize) -> f32 {
        let share = step as f32 / self.steps as f32;
        share - 0.6 * (std::f32::consts::TAU * share).sin() / std::f32::consts::TAU
    }

    fn velocity(&self, mixture: &[f32], guide: &[f32], setting: Setting) -> Vec<f32> {
        let channels = self.shape.channels;
        let length = mixture.len() / channels;
        let window = self.window.min(length);
        let gaps = (length - window).div_ceil(self.window - self.overlap);
        let starts: Vec<usize> = (0..=gaps).map(|index| index * (length - window) / gaps.max(1)).collect();
        let answer = |&start: &usize| {
            let part = |all: &[f32]| {
                tensor(all[start * channels..][..window * channels].to_vec(), [1, window, channels], &cpu())
            };
            values(self.network.velocity(part(mixture), part(guide), &[setting]))
        };
        let (mut blend, mut totals) = (vec![0.0; mixture.len()], vec![0.0; length]);
        for starts in starts.chunks(WINDOWS_AT_A_TIME) {
            for (&start, answer) in starts.iter().zip(starts.par_iter().map(answer).collect::<Vec<_>>()) {
                for (at, row) in answer.chunks(channels).enumerate() {
                    let weight = ((at + 1).min(window - at).min(self.overlap) as f32).powi(2);
                    totals[start + at] += weight;
                    let (share, blended) = (weight / totals[start + at], &mut blend[(start + at) * channels..]);
                    blended.iter_mut().zip(row).for_each(|(old, new)| *old += share * (new - *old));
                }
            }
        }
        blend
    }
}
