//! The WaveNet as it generates, a sample at a time. Each layer keeps its past inputs, so nothing is worked out twice.

use fastrand::Rng;
use panaural_job::{Result, Share};
use panaural_learn::{Weights, WeightsError, cpu, gate_factors, values};
use pulp::Simd;

use super::guidance::{FRAME, PERIOD_TAPS, period_taps, point_at, restore};
use super::matrix::{BLOCK, Matrix};
use super::mu_law::{self, LEVELS};
use super::network::{BIASES, HEAD_WIDTH, LAYERS, WIDTH, WaveNet, features};
use crate::synthesis::spectral::{Examples, Point, cues};

/// These first frames, made before the memory is full, are dropped.
const WARM_UP: usize = (1usize << LAYERS).div_ceil(FRAME);
/// Levels this much less likely than the likeliest are never drawn. The network leaves each some chance, and every such
/// sample would be a click.
const FAINTEST: f32 = 0.005;
const FRAMES_AT_ONCE: usize = 100;

pub struct Generator {
    network: WaveNet,
    examples: Option<Examples>,
    input: Matrix,
    period: Option<Matrix>,
    filters: Vec<Matrix>,
    residuals: Vec<Matrix>,
    skips: Matrix,
    hidden: Matrix,
    output: Matrix,
}

/// One sound in the making.
struct Stream<'a> {
    generator: &'a Generator,
    /// For layer n, a ring of its last 2ⁿ inputs.
    pasts: Vec<Vec<[f32; WIDTH]>>,
    time: usize,
}

impl Generator {
    pub fn read(weights: &Weights, label_count: usize, examples: Option<Examples>) -> Result<Self, WeightsError> {
        let network = WaveNet::new(label_count, &cpu());
        Ok(Self::new(weights.fill(if examples.is_some() { network.guided(&cpu()) } else { network })?, examples))
    }

    fn new(network: WaveNet, examples: Option<Examples>) -> Self {
        Self {
            input: Matrix::new(&network.input),
            period: network.guide.as_ref().map(|guide| Matrix::new(&guide.period)),
            filters: network.filters.iter().map(Matrix::new).collect(),
            residuals: network.residuals.iter().map(Matrix::new).collect(),
            skips: Matrix::new(&network.skips),
            hidden: Matrix::new(&network.hidden),
            output: Matrix::new(&network.output),
            network,
            examples,
        }
    }

    pub fn event(&self, label: usize, length: usize, rng: &mut Rng, progress: Share) -> Result<Vec<f32>> {
        let frames = length.div_ceil(FRAME);
        let drawn = self.examples.as_ref().map(|examples| examples.draw(label, frames, rng).1);
        let steady = || vec![Point { loudness_db: 0.0, octave: 8.0, voicing: 0.0 }; frames];
        let mut contour = drawn.unwrap_or_else(steady);
        contour.splice(..0, [contour[0]; WARM_UP]);
        let mut samples = self.samples(label, &contour, WARM_UP + frames, rng, progress)?;
        if self.examples.is_some() {
            restore(&mut samples, &contour);
        }
        samples.drain(..WARM_UP * FRAME);
        samples.truncate(length);
        Ok(samples)
    }

    /// Of the contour's first `frames`.
    fn samples(
        &self,
        label: usize,
        contour: &[Point],
        frames: usize,
        rng: &mut Rng,
        progress: Share,
    ) -> Result<Vec<f32>> {
        let (mut stream, mut level, arch) = (self.stream(), mu_law::encode(0.0), pulp::Arch::new());
        let mut samples = Vec::with_capacity(frames * FRAME);
        for first in (0..frames).step_by(FRAMES_AT_ONCE) {
            progress(first as f32 / frames as f32)?;
            let cues: Vec<_> = (first..frames.min(first + FRAMES_AT_ONCE)).map(|frame| cues(contour, frame)).collect();
            for biases in values(self.network.biases(&[label], &cues, &cpu())).chunks(BIASES) {
                for _ in 0..FRAME {
                    let period_taps = period_taps(&samples, point_at(contour, samples.len()));
                    level = draw(&arch.dispatch(Step { stream: &mut stream, biases, level, period_taps }), rng);
                    samples.push(mu_law::decode(level));
                }
            }
        }
        Ok(samples)
    }

    fn stream(&self) -> Stream<'_> {
        let pasts = (0..LAYERS).map(|layer| vec![[0.0; WIDTH]; 1 << layer]).collect();
        Stream { generator: self, pasts, time: 0 }
    }
}

/// Takes a sample, and gives the logits of the next.
struct Step<'a, 'b> {
    stream: &'a mut Stream<'b>,
    biases: &'a [f32],
    level: u8,
    period_taps: [f32; PERIOD_TAPS],
}

impl pulp::WithSimd for Step<'_, '_> {
    type Output = [f32; LEVELS];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; LEVELS] {
        let Stream { generator, pasts, time } = self.stream;
        let (layer_biases, head_biases) = self.biases.split_at(LAYERS * 2 * WIDTH);
        let (mut state, mut outputs) = ([0.0; WIDTH], [[0.0; WIDTH]; LAYERS]);
        generator.input.add_product(simd, &features(self.level), &mut state);
        if let Some(period) = &generator.period {
            period.add_product(simd, &self.period_taps, &mut state);
        }
        for (layer, (output, biases)) in outputs.iter_mut().zip(layer_biases.as_chunks::<{ 2 * WIDTH }>().0).enumerate()
        {
            let past = std::mem::replace(&mut pasts[layer][*time % (1 << layer)], state);
            let mut both = *biases;
            generator.filters[layer].add_product(simd, [past, state].as_flattened(), &mut both);
            for at in 0..WIDTH {
                let (filter, gate) = gate_factors(both[at], both[WIDTH + at]);
                output[at] = filter * gate;
            }
            if let Some(residual) = generator.residuals.get(layer) {
                residual.add_product(simd, output, &mut state);
            }
        }
        *time += 1;
        let head_biases = head_biases.as_chunks::<HEAD_WIDTH>().0;
        let (mut skipped, mut hidden) = (head_biases[0], head_biases[1]);
        generator.skips.add_product(simd, outputs.as_flattened(), &mut skipped);
        generator.hidden.add_product(simd, &skipped.map(|value| value.max(0.0)), &mut hidden);
        let mut logits = [0.0; LEVELS.next_multiple_of(BLOCK)];
        generator.output.add_product(simd, &hidden.map(|value| value.max(0.0)), &mut logits);
        std::array::from_fn(|level| logits[level])
    }
}

fn draw(logits: &[f32; LEVELS], rng: &mut Rng) -> u8 {
    let (top, mut total) = (logits.iter().copied().fold(f32::MIN, f32::max), 0.0);
    let cumulative = logits.map(|logit| {
        total += ((logit - top).exp() - FAINTEST).max(0.0);
        total
    });
    let drawn = total * rng.f32();
    cumulative.partition_point(|&sum| sum <= drawn).min(LEVELS - 1) as u8
}

#[cfg(test)]
mod tests {
    use super::super::network::Excerpts;
    use super::*;

    fn noise(rng: &mut Rng) -> Excerpts {
        Excerpts {
            labels: vec![1],
            cues: (0..8).map(|_| std::array::from_fn(|_| rng.f32())).collect(),
            levels: (0..8 * FRAME).map(|_| rng.u8(..)).collect(),
            period_taps: (0..8 * FRAME).map(|_| std::array::from_fn(|_| rng.f32())).collect(),
        }
    }

    #[test]
    fn cached_steps_give_the_logits_of_the_whole_network() {
        let excerpts = noise(&mut Rng::with_seed(1));
        for network in [WaveNet::new(2, &cpu()), WaveNet::new(2, &cpu()).guided(&cpu())] {
            let (whole, biases) = (network.logits(&excerpts, &cpu()), network.biases(&[1], &excerpts.cues, &cpu()));
            let (whole, biases, generator) = (values(whole), values(biases), Generator::new(network, None));
            for arch in [pulp::Arch::new(), pulp::Arch::Scalar] {
                let mut stream = generator.stream();
                let stepped = (0..excerpts.levels.len()).flat_map(|at| {
                    let (level, period_taps) = (excerpts.levels[at], excerpts.period_taps[at]);
                    let biases = &biases[at / FRAME * BIASES..][..BIASES];
                    arch.dispatch(Step { stream: &mut stream, biases, level, period_taps })
                });
                let worst = stepped.zip(&whole).map(|(stepped, whole)| (stepped - whole).abs()).fold(0.0, f32::max);
                assert!(worst < 1e-3, "{worst}");
            }
        }
    }

    #[test]
    fn it_remembers_exactly_64_ms() {
        let (network, mut excerpts) = (WaveNet::new(2, &cpu()), noise(&mut Rng::with_seed(2)));
        let before = values(network.logits(&excerpts, &cpu()));
        excerpts.levels[10] ^= 128;
        let after = values(network.logits(&excerpts, &cpu()));
        let changed: Vec<bool> = before.chunks(LEVELS).zip(after.chunks(LEVELS)).map(|(a, b)| a != b).collect();
        assert!(!changed[..10].contains(&true) && !changed[10 + 1024..].contains(&true));
        assert!(changed[10] && changed[10 + 512] && changed[10 + 768]);
    }
}
