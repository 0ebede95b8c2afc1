//! Loudness and pitch through time, and the numbers in which the first network makes them.

use super::flow::Shape;
use super::pitch::{HIGHEST_HZ, LOWEST_HZ};

/// A token, the network's step, holds this many frames.
pub const FRAMES_PER_TOKEN: usize = 4;
const VALUES_PER_FRAME: usize = 3;
/// It sees 3.84 s at a time, and each token hears of all the others.
pub const NETWORK: Shape = Shape {
    channels: FRAMES_PER_TOKEN * VALUES_PER_FRAME,
    width: 96,
    dilations: &[1, 3, 9, 27, 1, 6, 18, 2],
    span: 96,
};
pub const SPAN_FRAMES: usize = NETWORK.span * FRAMES_PER_TOKEN;
/// The level of silence, against the loudest frame.
pub const FLOOR_DB: f32 = -65.0;
/// Stevens's law: loudness grows as the 0.3th power of the pressure, for this purpose.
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

    /// Each is of the order of 1. The pitch is told against the style's.
    pub fn encode(&self, mean_octave: f32) -> [f32; VALUES_PER_FRAME] {
        [
            encode_strength(self.strength()),
            (3.0 * (self.octave - mean_octave)).clamp(-6.0, 6.0),
            2.0 * self.voicing - 0.5,
        ]
    }

    pub fn decode(&[strength, pitch, voicing]: &[f32; VALUES_PER_FRAME], mean_octave: f32) -> Self {
        Self {
            loudness_db: loudness_db_of(strength / 5.0 + 0.55),
            octave: (mean_octave + pitch / 3.0).clamp(LOWEST_HZ.log2(), HIGHEST_HZ.log2()),
            voicing: ((voicing + 0.5) / 2.0).clamp(0.0, 1.0),
        }
    }
}

pub fn strength_of(loudness_db: f32) -> f32 {
    10f32.powf(STRENGTH_DECADES_PER_DB * loudness_db)
}

pub fn loudness_db_of(strength: f32) -> f32 {
    strength.max(strength_of(FLOOR_DB)).log10() / STRENGTH_DECADES_PER_DB
}

fn encode_strength(strength: f32) -> f32 {
    5.0 * (strength - 0.55)
}

/// What tells the network to follow these strengths, but for detail within `reach` frames to either side.
pub fn guide(strengths: &[f32], reach: usize) -> Vec<f32> {
    let encode = |strength| [encode_strength(strength), 1.0, (reach as f32).ln() - 1.5];
    smoothed(strengths, reach).into_iter().flat_map(encode).collect()
}

/// By a triangle that falls to nothing just past `reach` to either side.
pub fn smoothed(values: &[f32], reach: usize) -> Vec<f32> {
    let around = |centre: usize| {
        let near = centre.saturating_sub(reach)..values.len().min(centre + reach + 1);
        let weighted = near.map(|at| (values[at], (reach + 1 - at.abs_diff(centre)) as f32));
        let (sum, total) =
            weighted.fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
        sum / total
    };
    (0..values.len()).map(around).collect()
}
