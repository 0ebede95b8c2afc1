//! Finding where a recorder clipped.

use crate::audio::peak_of;

const FULL_SCALE: f32 = 0.999;
/// A lossy codec overshoots a clipped wave by up to this much. A float file that goes further was never limited to 1.
const OVERSHOOT: f32 = 1.5;
/// A wave that was clipped and then scaled runs into its flat top by at least this share of its height in one step.
/// The crest of a low tone is flat too, but is reached gently.
const SHOULDER: f32 = 0.002;

/// The frames at full scale, and those that begin a flat top at the recording's peak.
pub(crate) fn clipped_frames(samples: &[f32]) -> Vec<usize> {
    let peak = peak_of(samples);
    let is_clipped = |&[before, first, second, third]: &[f32; 4]| {
        let is_flat = || first == second && second == third && (first - before).abs() > SHOULDER * peak;
        let is_full = || peak < OVERSHOOT && first.abs().min(second.abs()) >= FULL_SCALE;
        is_full() || first.abs() >= FULL_SCALE * peak && is_flat()
    };
    samples.array_windows().zip(1..).filter(|(run, _)| is_clipped(run)).map(|(_, frame)| frame).collect()
}
