//! What a frame holds besides its loudness and pitch, and the numbers in which the network makes it.

use super::bands::{self, BANDS};
use super::contour::{Point, cues};
use super::grain::GRAINS;

pub const CHANNELS: usize = BANDS + GRAINS;
/// The units in which the values are of the order of 1.
pub const BAND_UNIT_DB: f32 = 8.0;
pub const GRAIN_UNIT_DB: f32 = 5.0;

/// Each band's level against the frame's loudness and the timbre, and then the grain of each instant and register.
pub type Detail = [f32; CHANNELS];

/// What the network is told of a frame: where its harmonics lie in the bands, and then its loudness and pitch.
pub fn guide(contour: &[Point], frame: usize) -> Detail {
    let point = contour[frame];
    let mut guide = [0.0; CHANNELS];
    let (teeth, rest) = guide.split_at_mut(BANDS);
    teeth.iter_mut().zip(bands::comb(point.octave)).for_each(|(tooth, level)| *tooth = point.voicing * level);
    rest.copy_from_slice(&cues(contour, frame));
    guide
}
