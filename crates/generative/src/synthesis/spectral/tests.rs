//! Sound is analysed and made again, with no network between.

use std::f32::consts::TAU;

use fastrand::Rng;

use super::analysis::{Analysis, decibels};
use super::bands::BANDS;
use super::detail::BAND_UNIT_DB;
use super::{RATE, vocoder};

fn remade(sound: &[f32]) -> Vec<f32> {
    let Analysis { style, contour, details, .. } = Analysis::of(sound);
    vocoder::sound(&vocoder::frames(&contour, &details, &style.timbre), &mut Rng::with_seed(0), &|_| Ok(())).unwrap()
}

fn glide_hz(sample: usize) -> f32 {
    250.0 + 200.0 * sample as f32 / RATE as f32
}

/// Its second harmonic is the strongest, which misleads a plain autocorrelation.
fn voice() -> Vec<f32> {
    let mut phase = 0.0;
    let sample = |at| {
        phase = (phase + TAU * glide_hz(at) / RATE as f32) % TAU;
        [0.3, 1.0, 0.3, 0.3, 0.2, 0.1].iter().zip(1..).map(|(gain, number)| gain * (number as f32 * phase).sin()).sum()
    };
    (0..RATE as usize).map(sample).collect()
}

fn noise() -> Vec<f32> {
    let (mut rng, mut last) = (Rng::with_seed(1), 0.0);
    let sample = |_| {
        last = 0.9 * last + rng.f32() - 0.5;
        last
    };
    (0..RATE).map(sample).collect()
}

#[test]
fn a_gliding_pitch_is_found_and_comes_back_as_clear() {
    for sound in [voice(), remade(&voice())] {
        for (frame, point) in Analysis::of(&sound).contour.iter().enumerate().take(95).skip(5) {
            let cents = 1200.0 * (point.octave - glide_hz(320 * frame + 160).log2());
            assert!(cents.abs() < 15.0 && point.voicing > 0.9, "{frame}: {cents} cents, {point:?}");
        }
    }
}

#[test]
fn noise_has_no_pitch_and_keeps_its_spectrum() {
    let (before, after) = (Analysis::of(&noise()), Analysis::of(&remade(&noise())));
    assert_eq!([before.style.voicing, after.style.voicing], [0.0; 2]);
    // Noise has a flutter of its own, so each band keeps its mean and its spread, and not its level in every frame.
    let moments_db = |analysis: &Analysis, band: usize| {
        let levels_db = || analysis.details.iter().map(move |detail| BAND_UNIT_DB * detail[band]);
        let mean_db = levels_db().sum::<f32>() / 100.0;
        [mean_db, (levels_db().map(|level_db| (level_db - mean_db).powi(2)).sum::<f32>() / 100.0).sqrt()]
    };
    let errors_db = [0, 1].map(|which| {
        let error = |band: usize| (moments_db(&before, band)[which] - moments_db(&after, band)[which]).abs();
        (0..BANDS).map(error).sum::<f32>() / BANDS as f32
    });
    assert!(
        errors_db.iter().all(|&error_db| error_db < 0.5) && before.style.distance(&after.style) < 0.1,
        "{errors_db:?} dB"
    );
}

#[test]
fn a_click_stays_within_a_few_milliseconds() {
    let mut sound: Vec<f32> = noise().iter().map(|sample| 1e-4 * sample).collect();
    sound[16_100] = 1.0;
    let remade = remade(&sound);
    let energy = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>();
    let share = energy(&remade[16_100 - 100..16_100 + 100]) / energy(&remade);
    assert!(share > 0.9, "{share}");
    assert!(decibels(energy(&remade[..15_000]) / energy(&remade)) < -30.0);
}
