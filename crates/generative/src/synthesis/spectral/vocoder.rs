//! From frames to sound.
//!
//! It starts from harmonics and noise, and then corrects the bands and the grain by turns, as Griffin and Lim's method
//! does a spectrogram. Only gains are ever applied, so the harmonics keep their phase and the noise stays noise.

use std::f64::consts::TAU;

use fastrand::Rng;
use panaural_job::{Result, Share};
use panaural_signal::fourier::{Complex32, Complex64};

use super::RATE;
use super::analysis::{decibels, power};
use super::bands::{self, BANDS, BINS, PerBand};
use super::contour::{FLOOR_DB, Point, smoothed};
use super::detail::{BAND_UNIT_DB, Detail, GRAIN_UNIT_DB};
use super::grain::{self, INSTANTS, PerRegister, REGISTERS};
use super::stft::{HOP, Stft, WINDOW};
use super::style::Timbre;

const ROUNDS: usize = 3;
/// A frame's spectrum is corrected at once over this many bands to either side, and more finely only over so many frames.
/// With these, noise flutters as ESC-10's training clips do.
const BROAD_BANDS: usize = 20;
const LASTING_FRAMES: usize = 4;
/// Above this, a voice is corrected only over this many bands to either side, which span a harmonic or more.
const HIGH_HARMONICS_HZ: f32 = 1500.0;
const HARMONIC_BANDS: usize = 6;
const LEVELLING_FRAMES: usize = 8;
/// How far the harmonics of a clear pitch stand above the noise, as an amplitude, and where they have fallen by 1/e.
const CLEAREST: f64 = 14.0;
const FADING_HZ: f64 = 5000.0;
/// Keeps quotients of powers finite.
const NOTHING: f32 = 1e-16;

/// What a frame is to sound like.
pub struct Frame {
    pub powers: PerBand,
    grain: [PerRegister; INSTANTS],
    octave: f32,
    voicing: f32,
}

/// Undoes the analysis. The loudest frames have a mean square of about 1.
pub fn frames(contour: &[Point], details: &[Detail], timbre: &Timbre) -> Vec<Frame> {
    let usual_db = timbre.levels_db();
    let shape = |detail: &Detail| -> PerBand {
        std::array::from_fn(|band| power((usual_db[band] + BAND_UNIT_DB * detail[band]).min(30.0)))
    };
    // Each shape should have a loudness of 1. Mending that frame by frame would spread one band's flutter to all.
    let excess_db: Vec<f32> = details.iter().map(|own| decibels(bands::loudness(&shape(own)) + NOTHING)).collect();
    let frame = |((point, detail), excess_db): ((&Point, &Detail), f32)| {
        // Twice the floor is taken off, since the silence of a varied contour is never quite level.
        let gain = (power(point.loudness_db) - 2.0 * power(FLOOR_DB)).max(0.0) / power(excess_db);
        let ratio = |at: usize| power((GRAIN_UNIT_DB * detail[BANDS + at]).clamp(-30.0, 10.0));
        Frame {
            powers: shape(detail).map(|share| gain * share),
            grain: std::array::from_fn(|instant| {
                std::array::from_fn(|register| ratio(instant * REGISTERS.len() + register))
            }),
            octave: point.octave,
            voicing: point.voicing,
        }
    };
    contour.iter().zip(details).zip(smoothed(&excess_db, LEVELLING_FRAMES)).map(frame).collect()
}

pub fn sound(frames: &[Frame], rng: &mut Rng, progress: Share) -> Result<Vec<f32>> {
    let (mut long, mut short) = (Stft::new(WINDOW, HOP), grain::transform());
    let turns = dispersion(rng);
    let disperse = |_, bins: &mut [Complex32]| bins.iter_mut().zip(&turns).for_each(|(bin, turn)| *bin *= turn);
    let mut sound = long.filter(&excitation(frames, rng), disperse);
    for round in 0..ROUNDS {
        progress(round as f32 / ROUNDS as f32)?;
        sound = correct_bands(&sound, frames, &mut long);
        let found = grain::ratios(&sound, 0.01 * power(FLOOR_DB), &mut short);
        sound = short.filter(&sound, |at, bins| correct_grain(bins, &frames[at / INSTANTS], at % INSTANTS, &found[at]));
    }
    Ok(correct_bands(&sound, frames, &mut long))
}

/// Corrects the broad shape of each frame, and of the fine structure only what lasts. Noise has a fine flutter of its own,
/// and high harmonics are where the pitch puts them: forcing either to the frames' would smear it.
fn correct_bands(sound: &[f32], frames: &[Frame], transform: &mut Stft) -> Vec<f32> {
    let highness: PerBand = std::array::from_fn(|band| bands::above(bands::centre_hz(band), HIGH_HARMONICS_HZ));
    let needed_db = |(at, frame): (usize, &Frame)| -> PerBand {
        transform.read(sound, at);
        let found = bands::gather(&std::array::from_fn(|bin| transform.bins[bin].norm_sqr()));
        let [wanted_broad, found_broad] = [&frame.powers, &found].map(|powers| smoothed(powers, HARMONIC_BANDS));
        let ratio_db = |wanted: f32, found: f32| decibels((wanted + NOTHING) / (found + NOTHING));
        std::array::from_fn(|band| {
            let own = ratio_db(frame.powers[band], found[band]);
            let spared = (1.5 * frame.voicing).min(1.0) * highness[band];
            own + spared * (ratio_db(wanted_broad[band], found_broad[band]) - own)
        })
    };
    let needed_db: Vec<PerBand> = frames.iter().enumerate().map(needed_db).collect();
    let broad = |needed: &PerBand| smoothed(needed, BROAD_BANDS).try_into().expect("smoothing keeps the length");
    let mut gains_db: Vec<PerBand> = needed_db.iter().map(broad).collect();
    let weights: Vec<f32> = frames.iter().map(|frame| (bands::loudness(&frame.powers) + NOTHING).powf(0.25)).collect();
    let totals = smoothed(&weights, LASTING_FRAMES);
    for band in 0..BANDS {
        let fine = |at: usize| weights[at] * (needed_db[at][band] - gains_db[at][band]);
        let sums = smoothed(&(0..frames.len()).map(fine).collect::<Vec<_>>(), LASTING_FRAMES);
        gains_db.iter_mut().zip(sums.iter().zip(&totals)).for_each(|(gains, (sum, total))| gains[band] += sum / total);
    }
    transform.filter(sound, |at, bins| {
        // Between bands the fourth root of the gain is interpolated, which is near its logarithm and cheaper.
        let roots = gains_db[at].map(|gain_db| power(gain_db / 8.0));
        bins[0] = Complex32::ZERO;
        bins[1..].iter_mut().zip(bands::spread(&roots)).for_each(|(bin, root)| *bin *= root.powi(4));
    })
}

fn correct_grain(bins: &mut [Complex32], frame: &Frame, instant: usize, found: &PerRegister) {
    // The grain of a voice is its pulses, which the harmonics have already, at moments of their own.
    let exponent = 0.5 * (1.0 - 1.5 * frame.voicing).max(0.0);
    let mut gain = 1.0;
    for ((register, wanted), found) in REGISTERS.into_iter().zip(frame.grain[instant]).zip(found) {
        let own = (wanted / found).powf(exponent).min(4.0);
        for bin in &mut bins[register] {
            // A step from bin to bin would ring.
            gain += 0.6 * (own - gain);
            *bin *= gain;
        }
    }
}

/// A phase for each bin that spreads a pulse over a few milliseconds. Harmonics that all peak together would buzz.
fn dispersion(rng: &mut Rng) -> Vec<Complex32> {
    let (mut phase, mut delay) = (0.0, 0.0);
    let turn = |_| {
        delay = 0.9 * delay + 0.4 * (rng.f32() - 0.5);
        phase += delay;
        Complex32::from_polar(1.0, phase)
    };
    (0..BINS).map(turn).collect()
}

/// White noise, and harmonics as far as the pitch is clear.
fn excitation(frames: &[Frame], rng: &mut Rng) -> Vec<f32> {
    let (rate, mut phase) = (f64::from(RATE), 0.0f64);
    let sample = |at: usize| {
        let place = (at as f64 / HOP as f64 - 0.5).max(0.0);
        let (from, to) = (&frames[place as usize], &frames[(place as usize + 1).min(frames.len() - 1)]);
        let glide = |from: f32, to: f32| f64::from(from) + place.fract() * f64::from(to - from);
        let (noise, voicing) = (12f32.sqrt() * (rng.f32() - 0.5), glide(from.voicing, to.voicing));
        if voicing < 0.1 {
            return noise;
        }
        let pitch_hz = glide(from.octave, to.octave).exp2();
        phase = (phase + TAU * pitch_hz / rate) % TAU;
        // The harmonics up to half the rate are a geometric series.
        let first = Complex64::from_polar((-pitch_hz / FADING_HZ).exp(), phase);
        let harmonics = (first * (1.0 - first.powu((0.5 * rate / pitch_hz) as u32)) / (1.0 - first)).re;
        noise + (CLEAREST * voicing * voicing * (4.0 * pitch_hz / rate).sqrt() * harmonics) as f32
    };
    (0..frames.len() * HOP).map(sample).collect()
}
