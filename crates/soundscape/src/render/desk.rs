//! One microphone's mix in the making.

use panaural_signal::Audio;
use panaural_spatial::Part;

use super::{Rig, Stem};
use crate::dsp::{self, energy};
use crate::error::unusable;
use crate::scene::Event;
use crate::sounds::Activity;
use crate::{Result, Scene};

pub(super) struct Desk<'a> {
    pub rig: &'a Rig,
    /// The whole sound, which sets all levels, and then each part that is wanted.
    pub takes: Vec<Take>,
}

pub(super) struct Take {
    pub part: Option<Part>,
    pub mix: Audio,
    /// Empty unless they are kept.
    stems: Vec<Stem>,
}

impl<'a> Desk<'a> {
    pub fn new(rig: &'a Rig, background: Audio, scene: &Scene) -> Self {
        let take = |part: Option<Part>, mix: Audio| Take {
            part,
            stems: scene.stems.then(|| Stem { start: 0, audio: mix.clone() }).into_iter().collect(),
            mix,
        };
        let wanted = Part::ALL.into_iter().filter(|part| scene.parts.contains(part) || scene.part == Some(*part));
        let silence = || Audio::silence(background.rate(), background.channel_count(), background.frames());
        let mut takes = Vec::from_iter(
            wanted.map(|part| take(Some(part), if part == Part::Late { background.clone() } else { silence() })),
        );
        takes.insert(0, take(None, background));
        Self { rig, takes }
    }

    /// Adds an event, with a stem for each take, at its SNR against a background whose mean square is `reference`.
    pub fn add(&mut self, stems: Vec<Stem>, event: &Event, activity: &Activity, reference: f64) -> Result<()> {
        let stem = &stems[0];
        let (channels, length) = (self.rig.mic.metered(&stem.audio), self.takes[0].mix.frames());
        let (mut heard, mut count) = (0.0, 0);
        for &(frame, _) in &activity.frames {
            let span = activity.span(frame);
            let span = span.start.min(length)..span.end.min(length);
            let [from, to] = [span.start, span.end]
                .map(|at| (at as isize - stem.start).clamp(0, stem.audio.frames() as isize) as usize);
            heard += channels.iter().map(|channel| energy(&channel[from..to])).sum::<f64>();
            count += channels.len() * span.len();
        }
        let gain = dsp::gain(event.snr_db) * (reference * count as f64 / heard).sqrt() as f32;
        if !gain.is_normal() {
            return Err(unusable(
                &event.excerpt.file,
                format!(
                    "none of it reaches the array from {}; a wall between them needs `reduction_db`",
                    event.track.at(0.0)
                ),
            ));
        }
        for (take, mut stem) in self.takes.iter_mut().zip(stems) {
            stem.add_to(&mut take.mix, gain);
            if !take.stems.is_empty() {
                stem.audio.scale(gain);
                take.stems.push(stem);
            }
        }
        Ok(())
    }

    pub fn mixed_down_for(&self, rig: &'a Rig) -> Self {
        let stem = |stem: &Stem| Stem { start: stem.start, audio: rig.mic.mixed_down(stem.audio.clone()) };
        let take = |take: &Take| Take {
            mix: rig.mic.mixed_down(take.mix.clone()),
            stems: take.stems.iter().map(stem).collect(),
            ..*take
        };
        Self { rig, takes: self.takes.iter().map(take).collect() }
    }

    /// Gives up one take's mix and stems.
    pub fn finish(&mut self, part: Option<Part>, gain: f32) -> (Audio, Vec<Stem>) {
        let Take { mut mix, mut stems, .. } =
            self.takes.extract_if(.., |take| take.part == part).next().expect("it was wanted");
        if gain != 1.0 {
            mix.scale(gain);
            stems.iter_mut().for_each(|stem| stem.audio.scale(gain));
        }
        let layout = self.rig.mic.microphone().layout().filter(|_| !self.rig.mic.is_stereo());
        let stems = stems.into_iter().map(|stem| Stem { audio: stem.audio.with_layout(layout), ..stem });
        (mix.with_layout(layout), stems.collect())
    }
}
