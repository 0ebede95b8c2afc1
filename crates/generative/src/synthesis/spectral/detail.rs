//! What a frame holds besides its loudness and pitch, and the numbers in which the network makes it.

use super::bands::{self, BANDS};
use super::contour::Point;
use super::grain::GRAINS;
use super::pitch::MIDDLE_OCTAVE;

pub const CHANNELS: usize = BANDS + GRAINS;
/// The units in which the values are of the order of 1.
pub const BAND_UNIT_DB: f32 = 8.0;
pub const GRAIN_UNIT_DB: f32 = 5.0;

/// Each band's level against the frame's loudness and the timbre, and then the grain of each instant and register.
pub type Detail = [f32; CHANNELS];

/// What the network is told of a frame: where its harmonics lie in the bands, and then its loudness and pitch.
pub fn guide(contour: &[Point], frame: usize) -> Detail {
    let point = contour[frame];
    let rise = |offset: isize| {
        let other = contour[frame.saturating_add_signed(offset).min(contour.len() - 1)];
        ((other.loudness_db - point.loudness_db) / 6.0).asinh()
    };
    let pitch = point.octave - MIDDLE_OCTAVE;
    let near = |octaves: f32| 2.0 * point.voicing * (1.0 - 2.0 * (pitch - octaves).abs()).max(0.0);
    let strength = 5.0 * (point.strength() - 0.55);
    let mut guide = [0.0; CHANNELS];
    let (teeth, rest) = guide.split_at_mut(BANDS);
    teeth.iter_mut().zip(bands::comb(point.octave)).for_each(|(tooth, level)| *tooth = point.voicing * level);
    rest[..6].copy_from_slice(&[1.0, strength, point.loudness_db / 20.0 + 1.0, rise(-1), rise(1), 2.0 * point.voicing]);
    rest[6..].iter_mut().zip(-4..).for_each(|(value, halves)| *value = near(0.5 * halves as f32));
    guide
}
