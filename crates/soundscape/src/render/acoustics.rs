//! Hearing a dry sound along its track, in a room of either kind.

use panaural_signal::Audio;
use panaural_signal::add_convolved;
use panaural_spatial::Part;

use super::pieces::pieces;
use super::simulated::{Soundings, Trajectory};
use super::{Rig, Stem};
use crate::dsp::{fade_length, samples};
use crate::scene::{Aim, Track};
use crate::venue::{MeasuredRoom, Venue};
use crate::{Result, Scene};

/// A room with the array in it.
pub enum Acoustics<'a> {
    Simulated(Box<Soundings>),
    Measured(&'a MeasuredRoom, u32),
}

/// A track with all that can be known of it before a microphone is chosen.
pub enum Voice<'a> {
    Simulated(Trajectory<'a>),
    Measured(&'a MeasuredRoom, u32, &'a Track),
}

impl<'a> Acoustics<'a> {
    pub fn new(venue: &'a Venue, scene: &Scene) -> Self {
        match venue {
            Venue::Simulated(engine) => Self::Simulated(Box::new(Soundings::new(engine, scene))),
            Venue::Measured(room) => Self::Measured(room, scene.sample_rate),
        }
    }

    pub fn voice<'b>(&'b self, track: &'b Track, aim: Option<&Aim>, duration_s: f64) -> Voice<'b> {
        match *self {
            Self::Simulated(ref soundings) => Voice::Simulated(soundings.along(track, aim, duration_s)),
            Self::Measured(room, rate) => Voice::Measured(room, rate, track),
        }
    }
}

impl Voice<'_> {
    /// For each part, the sound with its whole tail, such that its direct part reaches the array at the sample `start`.
    pub(super) fn heard(&self, dry: &[f32], start: usize, rig: &Rig, parts: &[Option<Part>]) -> Result<Vec<Stem>> {
        let stem = |(audio, lead): (Audio, usize)| Stem { start: start as isize - lead as isize, audio };
        match *self {
            Self::Simulated(ref trajectory) => {
                let (sounds, lead) = trajectory.heard(dry, rig, parts);
                Ok(sounds.into_iter().map(|audio| stem((rig.mic.mixed_down(audio), lead))).collect())
            }
            Self::Measured(room, rate, track) => {
                parts.iter().map(|&part| measured(room, rate, track, dry, rig, part).map(stem)).collect()
            }
        }
    }
}

/// The sound and the sample at which it reaches the array. Each response is moved so that its direct sound comes
/// then, since sets differ in their delays and unequal ones would comb in the cross-fades.
fn measured(
    room: &MeasuredRoom,
    rate: u32,
    track: &Track,
    dry: &[f32],
    rig: &Rig,
    part: Option<Part>,
) -> Result<(Audio, usize)> {
    /// Holds what a response has before its direct sound.
    const LEAD_S: f64 = 0.02;
    let (lead, fade) = (samples(LEAD_S, rate), fade_length(rate));
    let changes = track.points[1..]
        .iter()
        .map(|point| samples(point[0].into(), rate))
        .map(|at| at.saturating_sub(fade)..at + fade);
    let mut sum = Audio::silence(rate, rig.mic.channel_count(), 0);
    for ((first, piece), &index) in pieces(dry, changes.collect()).zip(&track.measurements) {
        let (response, onset) = room.response(index, rig.index)?;
        let of_part = part.map(|part| part.of_measured(&response, onset));
        let response: &Audio = of_part.as_ref().unwrap_or(&response);
        sum.resize(sum.frames().max(lead + first + piece.len() + response.frames()));
        add_convolved(&mut sum, (lead + first) as isize - onset as isize, &piece, response);
    }
    Ok((sum, lead))
}
