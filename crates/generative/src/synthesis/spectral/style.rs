//! What stays the same through a recording, and tells it from others of its label.

use std::f32::consts::PI;

use fastrand::Rng;

use super::bands::{BANDS, PerBand};
use super::contour::{Point, lull};
use super::pitch::MIDDLE_OCTAVE;
use crate::synthesis::random::normal;

const TERMS: usize = 16;
/// The numbers in which a style is told and stored.
pub const TRAITS: usize = TERMS + 5;

/// The smooth part of the mean spectrum, as a cosine series over the bands in decibels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timbre([f32; TERMS]);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub timbre: Timbre,
    /// The mean pitch, as log2 of its frequency.
    pub octave: f32,
    /// The share of the sound that has a pitch.
    pub voicing: f32,
    /// The mean of [`Point::strength`], the value that a tenth of the frames are under, and the mean change in a frame.
    pub fullness: f32,
    pub lull: f32,
    pub unrest: f32,
}

impl Timbre {
    pub fn fit(levels_db: &PerBand) -> Self {
        let term = |term| levels_db.iter().enumerate().map(|(band, level)| level * cosine(term, band)).sum::<f32>();
        Self(std::array::from_fn(|index| term(index) / BANDS as f32))
    }

    pub fn levels_db(&self) -> PerBand {
        std::array::from_fn(|band| self.0.iter().enumerate().map(|(term, weight)| weight * cosine(term, band)).sum())
    }
}

/// Each term has a mean square of 1.
fn cosine(term: usize, band: usize) -> f32 {
    if term == 0 { 1.0 } else { 2f32.sqrt() * (PI * term as f32 * (band as f32 + 0.5) / BANDS as f32).cos() }
}

/// The usual value of each trait, and about how far recordings differ in it.
fn scale(index: usize) -> (f32, f32) {
    const OTHERS: [(f32, f32); TRAITS - TERMS] =
        [(MIDDLE_OCTAVE, 0.7), (0.3, 0.25), (0.5, 0.15), (0.4, 0.2), (0.02, 0.012)];
    match index {
        0 => (-35.0, 8.0),
        1..TERMS => (0.0, 18.0 / (index + 2) as f32),
        _ => OTHERS[index - TERMS],
    }
}

impl Style {
    pub fn of(timbre: Timbre, contour: &[Point]) -> Self {
        let sum = |term: &dyn Fn(&Point) -> f32| contour.iter().map(term).sum::<f32>();
        let voiced = sum(&|point| point.voicing * point.strength().powi(2));
        let above_middle = sum(&|point| (point.octave - MIDDLE_OCTAVE) * point.voicing * point.strength().powi(2));
        let strengths: Vec<f32> = contour.iter().map(Point::strength).collect();
        let count = contour.len() as f32;
        Self {
            timbre,
            octave: MIDDLE_OCTAVE + above_middle / voiced.max(1e-6),
            voicing: voiced / sum(&|point| point.strength().powi(2)),
            fullness: sum(&Point::strength) / count,
            unrest: strengths.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f32>() / count,
            lull: lull(&strengths),
        }
    }

    pub fn traits(&self) -> [f32; TRAITS] {
        let others = [self.octave, self.voicing, self.fullness, self.lull, self.unrest];
        let value = |index: usize| if index < TERMS { self.timbre.0[index] } else { others[index - TERMS] };
        std::array::from_fn(|index| (value(index) - scale(index).0) / scale(index).1)
    }

    /// The traits of the timbre, with zeros for the others.
    pub fn timbre_traits(&self) -> [f32; TRAITS] {
        let mut traits = self.traits();
        traits[TERMS..].fill(0.0);
        traits
    }

    pub fn from_traits(traits: [f32; TRAITS]) -> Self {
        let value = |index: usize| scale(index).0 + traits[index] * scale(index).1;
        let [octave, voicing, fullness, lull, unrest] = std::array::from_fn(|index| value(TERMS + index));
        Self { timbre: Timbre(std::array::from_fn(value)), octave, voicing, fullness, lull, unrest }
    }

    pub fn toward(&self, other: &Self, share: f32) -> Self {
        let (own, other) = (self.traits(), other.traits());
        Self::from_traits(std::array::from_fn(|at| own[at] + share * (other[at] - own[at])))
    }

    /// The root mean square of the differences in the traits.
    pub fn distance(&self, other: &Self) -> f32 {
        (self.traits().iter().zip(other.traits()).map(|(a, b)| (a - b).powi(2)).sum::<f32>() / TRAITS as f32).sqrt()
    }

    /// With noise of this deviation on each trait.
    pub fn blurred(&self, deviation: f32, rng: &mut Rng) -> Self {
        Self::from_traits(self.traits().map(|value| value + deviation * normal(rng)))
    }
}
