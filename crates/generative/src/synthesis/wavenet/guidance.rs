//! How a contour guides the samples.
//!
//! The network's samples are those of the sound with its lows weakened and its slow loudness divided out. So 8 bits serve
//! a whisper as well as a shout, and the noise of the µ-law does not drown the hiss above a rumble.

use super::{RATE, mu_law};
use crate::synthesis::spectral::{FRAME_S, Point};

/// Samples in a frame of the contour.
pub const FRAME: usize = (FRAME_S * RATE as f64) as usize;
pub const PERIOD_TAPS: usize = 3;
/// The share of each sample that is taken off the next. It tilts the spectrum from 270 Hz up.
const EMPHASIS: f32 = 0.9;
/// The network's samples have this RMS before the emphasis. A click can stand 23 dB above it.
const USUAL_RMS: f32 = 0.07;

/// Between the middles of the frames.
pub fn point_at(contour: &[Point], sample: usize) -> Point {
    let (frame, share) = (sample.saturating_sub(FRAME / 2) / FRAME, sample.saturating_sub(FRAME / 2) % FRAME);
    let [from, to] = [frame, frame + 1].map(|frame| &contour[frame.min(contour.len() - 1)]);
    from.toward(to, share as f32 / FRAME as f32)
}

fn gain_at(contour: &[Point], sample: usize) -> f32 {
    10f32.powf(point_at(contour, sample).loudness_db / 20.0) / USUAL_RMS
}

/// The network's samples of a sound whose loudest frame has a loudness of 1.
pub fn flattened(sound: &[f32], contour: &[Point]) -> Vec<f32> {
    let before = std::iter::once(&0.0).chain(sound);
    let emphasised = sound.iter().zip(before).map(|(sample, before)| sample - EMPHASIS * before);
    emphasised.enumerate().map(|(at, sample)| sample / gain_at(contour, at)).collect()
}

/// Undoes [`flattened`].
pub fn restore(samples: &mut [f32], contour: &[Point]) {
    let mut before = 0.0;
    for (at, sample) in samples.iter_mut().enumerate() {
        *sample = *sample * gain_at(contour, at) + EMPHASIS * before;
        before = *sample;
    }
}

/// The samples around one period before the one that follows `past`, as far as the pitch is clear. A network as small as
/// ours cannot find them by itself, since the period changes.
pub fn period_taps(past: &[f32], point: Point) -> [f32; PERIOD_TAPS] {
    // The pitch is under 2 kHz, so all the samples are there by now.
    let period = (RATE as f32 / point.octave.exp2()).max(8.0);
    let (whole, x) = (period as usize, period.fract());
    if point.voicing == 0.0 || whole + 3 > past.len() {
        return [0.0; PERIOD_TAPS];
    }
    // Lagrange's cubic, from the earliest of four samples to the latest.
    let weights = [
        (x + 1.0) * x * (x - 1.0) / 6.0,
        -(x + 1.0) * x * (x - 2.0) / 2.0,
        (x + 1.0) * (x - 1.0) * (x - 2.0) / 2.0,
        -x * (x - 1.0) * (x - 2.0) / 6.0,
    ];
    std::array::from_fn(|tap| {
        let sample = past[past.len() - whole - 3 + tap..].iter().zip(weights).map(|(sample, weight)| sample * weight);
        2.0 * point.voicing * mu_law::compand(sample.sum())
    })
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn a_sound_comes_back_from_its_flattened_samples() {
        let contour = [0.0, -30.0, -10.0].map(|loudness_db| Point { loudness_db, octave: 8.0, voicing: 0.0 });
        let sound: Vec<f32> = (0..3 * FRAME).map(|at| (0.1 * at as f32).sin()).collect();
        let mut samples = flattened(&sound, &contour);
        restore(&mut samples, &contour);
        assert!(samples.iter().zip(sound).all(|(found, wanted)| (found - wanted).abs() < 1e-4));
    }

    #[test]
    fn the_middle_tap_foretells_a_tone() {
        let tone: Vec<f32> = (0..400).map(|at| 0.3 * (TAU * 437.0 * at as f32 / RATE as f32).sin()).collect();
        let taps = period_taps(&tone[..300], Point { loudness_db: 0.0, octave: 437f32.log2(), voicing: 0.5 });
        assert!(taps.iter().zip(&tone[299..]).all(|(tap, &sample)| (tap - mu_law::compand(sample)).abs() < 2e-3));
    }
}
