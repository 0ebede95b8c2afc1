//! What a model keeps of a recording, besides what its network has learnt.

use fastrand::Rng;

use super::analysis::Analysis;
use super::contour::{FLOOR_DB, Point};
use super::pitch::{HIGHEST_HZ, LOWEST_HZ};
use super::profile::{self, Profile};
use super::sketch::whole_frames;
use super::style::{Style, TRAITS};
use crate::synthesis::random::{between, normal, one_of};

/// The lengths of the contours that are kept.
pub const FRAMES: std::ops::RangeInclusive<usize> = 150..=500;
/// The numbers in which one is stored: its traits, its profile, its contour's length and its contour.
pub const ROW: usize = TRAITS + profile::NUMBERS + 1 + 3 * *FRAMES.end();
const NEIGHBOURS: usize = 8;
const BLUR: f32 = 0.15;
const PITCH_DEVIATION_OCTAVES: f32 = 0.1;

#[derive(Clone, Debug)]
pub struct Example {
    pub(super) style: Style,
    pub(super) profile: Profile,
    pub(super) contour: Vec<Point>,
}

impl Example {
    /// The recording is at the model's rate, and not silent.
    pub fn of(recording: &[f32]) -> Self {
        Self::of_analysis(&Analysis::of(&whole_frames(recording, *FRAMES.start())))
    }

    pub fn of_analysis(Analysis { style, contour, details, .. }: &Analysis) -> Self {
        let length = contour.len().min(*FRAMES.end());
        let loudest = (0..contour.len()).max_by(|&a, &b| contour[a].loudness_db.total_cmp(&contour[b].loudness_db));
        let start = loudest.unwrap_or(0).saturating_sub(length / 2).min(contour.len() - length);
        Self { style: *style, profile: Profile::of(details, contour), contour: contour[start..][..length].to_vec() }
    }

    /// A new one: with this contour at another pitch, and a spectrum between this and that of a near one among `all`.
    pub(super) fn varied(&self, all: &[Example], rng: &mut Rng) -> Self {
        let mut others: Vec<&Example> = all.iter().filter(|other| !std::ptr::eq(*other, self)).collect();
        others.sort_by(|a, b| self.style.distance(&a.style).total_cmp(&self.style.distance(&b.style)));
        others.truncate(NEIGHBOURS);
        let other = if others.is_empty() { self } else { *one_of(&others, rng) };
        let (share, octaves) = (between(0.15, 0.6, rng), PITCH_DEVIATION_OCTAVES * normal(rng));
        let timbre = self.style.toward(&other.style, share).blurred(BLUR, rng).timbre;
        Self {
            style: Style { timbre, octave: self.style.octave + octaves, ..self.style },
            profile: self.profile.clone().toward(&other.profile, share).shifted((30.0 * octaves) as isize),
            contour: self.contour.iter().map(|point| Point { octave: point.octave + octaves, ..*point }).collect(),
        }
    }

    pub(super) fn row(&self) -> Vec<f32> {
        let mut row: Vec<f32> = self.style.traits().into_iter().chain(self.profile.numbers()).collect();
        row.push(self.contour.len() as f32);
        // Small numbers lose less at half precision.
        row.extend(
            self.contour.iter().flat_map(|point| [point.loudness_db, point.octave - self.style.octave, point.voicing]),
        );
        row.resize(ROW, 0.0);
        row
    }

    /// Values out of range are brought into it.
    pub(super) fn from_row(row: &[f32]) -> Self {
        let style = Style::from_traits(std::array::from_fn(|at| row[at]));
        let (profile, rest) = row[TRAITS..].split_at(profile::NUMBERS);
        let point = |&[loudness_db, octaves, voicing]: &[f32; 3]| Point {
            loudness_db: loudness_db.clamp(FLOOR_DB, 0.0),
            octave: (style.octave + octaves).clamp(LOWEST_HZ.log2(), HIGHEST_HZ.log2()),
            voicing: voicing.clamp(0.0, 1.0),
        };
        let contour = rest[1..].as_chunks().0.iter().take((rest[0] as usize).max(*FRAMES.start())).map(point).collect();
        Self { style, profile: Profile::from_numbers(profile.iter().copied()), contour }
    }
}
