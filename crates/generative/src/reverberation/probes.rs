//! Clicks and bursts out of silence. Recordings have few, and a network that has met none gives them too faint a tail.

use fastrand::Rng;
use rayon::prelude::*;

use super::bands::Division;
use super::example::Example;
use super::spectra::{PIECE_SAMPLES, RATE};

const PROBE_PIECES: usize = 12;
/// So that the probes, before their tails, are a sixth as long as the recordings.
const RECORDED_PIECES_PER_PROBE: usize = 6 * PROBE_PIECES;
const LONGEST_BURST_SAMPLES: f32 = 0.1 * RATE as f32;
const LEVEL_RANGE_DB: f32 = 30.0;

pub(super) fn probes(division: Division, response: &[f32], recorded_pieces: usize) -> Vec<Example> {
    let seeds = (0..recorded_pieces.div_ceil(RECORDED_PIECES_PER_PROBE)).into_par_iter();
    seeds.filter_map(|seed| Example::convolved(division, &bursts(&mut Rng::with_seed(seed as u64)), response)).collect()
}

/// Noise from one sample long, from white to dull, up to a second apart.
fn bursts(rng: &mut Rng) -> Vec<f32> {
    let mut samples = Vec::new();
    while samples.len() < PROBE_PIECES * PIECE_SAMPLES {
        let length = LONGEST_BURST_SAMPLES.powf(rng.f32()) as usize;
        // Short bursts are stronger, so that all lengths have the same range of energy.
        let gain = 10f32.powf(-LEVEL_RANGE_DB * rng.f32() / 20.0) / (length as f32).sqrt();
        let (smoothing, mut value) = (if rng.bool() { 0.0 } else { 1.0 - 0.01f32.powf(rng.f32()) }, 0.0);
        samples.extend((0..length + rng.usize(..RATE as usize)).map(|index| {
            let noise = if index < length { gain * (rng.f32() - 0.5) } else { 0.0 };
            value = smoothing * value + (1.0 - smoothing * smoothing).sqrt() * noise;
            // Subnormal numbers are slow.
            value = if value.abs() < 1e-12 { 0.0 } else { value };
            value
        }));
    }
    samples
}
