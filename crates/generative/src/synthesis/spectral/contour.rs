//! Loudness and pitch through time.

use super::pitch::MIDDLE_OCTAVE;

pub const CUES: usize = 16;
/// The level of silence, against the loudest frame.
pub const FLOOR_DB: f32 = -65.0;
/// Loudness is taken to grow as the 0.3th power of the pressure.
const STRENGTH_DECADES_PER_DB: f32 = 0.015;

/// One frame of a contour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Against the loudest frame.
    pub loudness_db: f32,
    /// The pitch, as log2 of its frequency.
    pub octave: f32,
    /// How clear the pitch is, from 0 to 1.
    pub voicing: f32,
}

impl Point {
    /// The loudness on a scale from 0.1 to 1 that is finer toward the top, where the ear attends.
    pub fn strength(&self) -> f32 {
        strength_of(self.loudness_db)
    }

    pub fn toward(&self, other: &Self, share: f32) -> Self {
        let mix = |own: f32, other: f32| own + share * (other - own);
        Self {
            loudness_db: mix(self.loudness_db, other.loudness_db),
            octave: mix(self.octave, other.octave),
            voicing: mix(self.voicing, other.voicing),
        }
    }
}

/// What a network is told of a frame's loudness and pitch.
pub fn cues(contour: &[Point], frame: usize) -> [f32; CUES] {
    let point = contour[frame];
    let rise = |offset: isize| {
        let other = contour[frame.saturating_add_signed(offset).min(contour.len() - 1)];
        ((other.loudness_db - point.loudness_db) / 6.0).asinh()
    };
    let pitch = point.octave - MIDDLE_OCTAVE;
    let near = |octaves: f32| 2.0 * point.voicing * (1.0 - 2.0 * (pitch - octaves).abs()).max(0.0);
    let strength = 5.0 * (point.strength() - 0.55);
    let mut cues = [0.0; CUES];
    cues[..6].copy_from_slice(&[1.0, strength, point.loudness_db / 20.0 + 1.0, rise(-1), rise(1), 2.0 * point.voicing]);
    cues[6..].iter_mut().zip(-4..).for_each(|(value, halves)| *value = near(0.5 * halves as f32));
    cues
}

/// Any frame, by choice a loud one.
#[cfg(feature = "train")]
pub fn loud_frame(contour: &[Point], rng: &mut fastrand::Rng) -> usize {
    loop {
        let frame = rng.usize(..contour.len());
        if rng.f32() < contour[frame].strength().powi(3) {
            return frame;
        }
    }
}

pub fn strength_of(loudness_db: f32) -> f32 {
    10f32.powf(STRENGTH_DECADES_PER_DB * loudness_db)
}

pub fn loudness_db_of(strength: f32) -> f32 {
    strength.max(strength_of(FLOOR_DB)).log10() / STRENGTH_DECADES_PER_DB
}

/// The strength that a tenth of the frames are under.
pub fn lull(strengths: &[f32]) -> f32 {
    *strengths.to_vec().select_nth_unstable_by(strengths.len() / 10, f32::total_cmp).1
}

/// By a triangle that falls to nothing just past `reach` to either side.
pub fn smoothed(values: &[f32], reach: usize) -> Vec<f32> {
    let (mut sums, mut totals) = (vec![0.0; values.len()], vec![0.0; values.len()]);
    for offset in -(reach as isize)..=reach as isize {
        let weight = (reach + 1 - offset.unsigned_abs()) as f32;
        let [to, from] = [-offset, offset].map(|shift| (shift.max(0) as usize).min(values.len()));
        for ((sum, total), value) in sums[to..].iter_mut().zip(&mut totals[to..]).zip(&values[from..]) {
            (*sum, *total) = (*sum + weight * value, *total + weight);
        }
    }
    sums.iter().zip(totals).map(|(sum, total)| sum / total).collect()
}
