//! From sound to frames.

use panaural_signal::Audio;

use super::RATE;
use super::bands::{self, BANDS, PerBand};
use super::contour::{FLOOR_DB, Point};
use super::detail::{BAND_UNIT_DB, Detail, GRAIN_UNIT_DB};
use super::example::FRAMES;
use super::grain::{self, GRAINS, INSTANTS};
use super::pitch;
use super::sketch::whole_frames;
use super::stft::{HOP, Stft, WINDOW};
use super::style::{Style, Timbre};

/// A band this far under its frame's loudness is not heard.
const MASKED_DB: f32 = -75.0;
/// No pitch is sought in a frame this far under the loudest.
const VOICELESS_DB: f32 = -50.0;

/// A sound as the model knows it.
pub struct Analysis {
    /// The mean square of the loudest frame, weighted for the ear. All else is relative to it.
    pub loudest: f32,
    pub style: Style,
    pub contour: Vec<Point>,
    pub details: Vec<Detail>,
}

pub fn decibels(power: f32) -> f32 {
    10.0 * power.log10()
}

pub fn power(decibels: f32) -> f32 {
    (decibels * std::f32::consts::LN_10 / 10.0).exp()
}

impl Analysis {
    /// Of a clip at any rate, which is not silent.
    pub fn of_clip(clip: &Audio) -> Self {
        Self::of(&whole_frames(clip.resampled(RATE).channel(0), *FRAMES.start()))
    }

    /// The sound is not silent, and is a whole number of frames long.
    pub fn of(sound: &[f32]) -> Self {
        let mut transform = Stft::new(WINDOW, HOP);
        let read = |frame| {
            transform.read(sound, frame);
            let powers = bands::gather(&std::array::from_fn(|bin| transform.bins[bin].norm_sqr()));
            (powers, pitch::candidates(&mut transform))
        };
        let (powers, mut candidates): (Vec<PerBand>, Vec<_>) = (0..sound.len() / HOP).map(read).unzip();
        let loudnesses: Vec<f32> = powers.iter().map(bands::loudness).collect();
        let loudest = loudnesses.iter().copied().fold(1e-20, f32::max);
        let quiet = candidates.iter_mut().zip(&loudnesses).filter(|&(_, &own)| own < loudest * power(VOICELESS_DB));
        quiet.for_each(|(candidates, _)| candidates.clear());

        let floor = loudest * power(FLOOR_DB);
        let point =
            |(own, (octave, voicing))| Point { loudness_db: decibels((own + floor) / loudest), octave, voicing };
        let contour: Vec<Point> = loudnesses.iter().copied().zip(pitch::track(&candidates)).map(point).collect();
        let timbre = timbre(&powers, &loudnesses, loudest);
        let (usual, masked) = (timbre.levels_db().map(power), power(MASKED_DB));
        let grains = grain::ratios(sound, 0.1 * floor, &mut grain::transform());
        let detail = |frame: usize| {
            let mut detail = [0.0; BANDS + GRAINS];
            for band in 0..BANDS {
                // The floor has the timbre's shape, so that the detail of silence is zero.
                let own = powers[frame][band] + masked * loudnesses[frame] + floor * usual[band];
                detail[band] = decibels(own / (usual[band] * (loudnesses[frame] + floor))) / BAND_UNIT_DB;
            }
            let ratios = grains[frame * INSTANTS..][..INSTANTS].as_flattened();
            detail[BANDS..].iter_mut().zip(ratios).for_each(|(value, &ratio)| *value = decibels(ratio) / GRAIN_UNIT_DB);
            detail
        };
        let details = (0..contour.len()).map(detail).collect();
        Self { loudest, style: Style::of(timbre, &contour), details, contour }
    }
}

/// Frames count by their amplitude.
fn timbre(powers: &[PerBand], loudnesses: &[f32], loudest: f32) -> Timbre {
    let (mut sums, mut total, masked) = ([0.0; BANDS], f32::MIN_POSITIVE, power(MASKED_DB));
    for (powers, &own) in powers.iter().zip(loudnesses).filter(|&(_, &own)| own > loudest * power(VOICELESS_DB)) {
        let weight = (own / loudest).sqrt();
        sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += weight * decibels(power / own + masked));
        total += weight;
    }
    Timbre::fit(&sums.map(|sum| sum / total))
}
