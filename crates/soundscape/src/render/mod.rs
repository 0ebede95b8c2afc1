//! From a drawn scene to its sound and its labels.

mod acoustics;
mod background;
mod desk;
mod noise;
mod pieces;
mod simulated;

use glam::Vec2;
use panaural_room::FreeAir;
use panaural_signal::Audio;
use panaural_signal::fourier::add_at;
use panaural_spatial::{Part, Renderer, SPEED_OF_SOUND};

use self::acoustics::Acoustics;
use self::desk::Desk;
use self::noise::DiffuseNoise;
use crate::dsp;
use crate::error::impossible;
use crate::labels::Label;
use crate::sounds::Activity;
use crate::venue::Venue;
use crate::{Mic, Result, Scene};

/// A scene is mixed in memory, and this is 4 GB of it.
const MOST_SAMPLES: usize = 1 << 30;

pub struct Soundscape {
    /// With the gain and the frames that rendering found.
    pub scene: Scene,
    /// One for each of the scene's microphones.
    pub mixes: Vec<Audio>,
    /// By frame, class and source.
    pub labels: Vec<Label>,
    /// For each microphone, the background and then each event, if the scene asks for stems. They sum to the mix.
    pub stems: Vec<Vec<Stem>>,
    /// The stems again, in each of the scene's `parts`.
    pub parts: Vec<(Part, Vec<Vec<Stem>>)>,
    /// For the video, unless the room is measured.
    pub(crate) air: Option<FreeAir>,
    /// The room from above, for the picture.
    pub(crate) outline: Vec<[Vec2; 2]>,
}

/// A sound as the microphone hears it, held only where it sounds.
#[derive(Clone)]
pub struct Stem {
    /// The scene's sample at which it begins. It may begin before the scene and end after it.
    pub start: isize,
    pub audio: Audio,
}

/// All that rendering needs.
pub(crate) struct Score {
    pub scene: Scene,
    pub venue: Venue,
    /// Of each event.
    pub dry: Vec<Vec<f32>>,
}

/// The microphones, with their tables made once for all scenes.
pub(crate) struct Studio {
    rigs: Vec<Rig>,
}

struct Rig {
    /// Among the scene's microphones.
    index: usize,
    mic: Mic,
    renderer: Renderer,
    noise: DiffuseNoise,
}

impl Studio {
    pub fn new(mics: Vec<Mic>, rate: u32) -> Self {
        let rig = |(index, mic): (usize, Mic)| {
            let (renderer, noise) =
                (Renderer::new(mic.microphone(), rate, SPEED_OF_SOUND), DiffuseNoise::new(mic.microphone(), rate));
            Rig { index, mic, renderer, noise }
        };
        Self { rigs: mics.into_iter().enumerate().map(rig).collect() }
    }

    pub fn mics(&self) -> impl Iterator<Item = &Mic> {
        self.rigs.iter().map(|rig| &rig.mic)
    }

    pub fn render(&self, Score { mut scene, venue, dry }: Score) -> Result<Soundscape> {
        if scene.length() * self.mics().map(Mic::channel_count).sum::<usize>() > MOST_SAMPLES {
            return Err(impossible("the scene would take more than 4 GB; make it shorter, or record fewer channels"));
        }
        // Beside first-order ambisonics, stereo is mixed from that very recording, as the challenge's is.
        let first_order = self.rigs.iter().position(|rig| rig.mic.name() == "foa");
        let is_derived = |rig: &Rig| rig.mic.is_stereo() && first_order.is_some();
        let acoustics = Acoustics::new(&venue, &scene);
        let desk =
            |rig| background::mixed(&scene, &acoustics, rig).map(|background| Desk::new(rig, background, &scene));
        let mut desks = self.rigs.iter().filter(|rig| !is_derived(rig)).map(desk).collect::<Result<Vec<_>>>()?;

        let reference: f64 = scene.background.iter().map(|layer| f64::from(dsp::gain(layer.level_db)).powi(2)).sum();
        let mut labels = Vec::new();
        for (source, dry) in dry.into_iter().enumerate() {
            let event = &scene.events[source];
            let start = dsp::samples(event.start_s, scene.sample_rate);
            let activity = Activity::of(&dry, start, scene.sample_rate, scene.labels.frame_s(), scene.activity_db);
            let voice = acoustics.voice(&event.track, event.aim.as_ref(), event.length_s);
            for desk in &mut desks {
                let parts = Vec::from_iter(desk.takes.iter().map(|take| take.part));
                desk.add(voice.heard(&dry, start, desk.rig, &parts)?, event, &activity, reference)?;
            }
            let label = |&(frame, time_s): &(usize, f64)| {
                let position = event.track.at(time_s);
                let label = Label::new(frame, event.class?, source, scene.array.to_array(position));
                let is_hidden = scene
                    .video
                    .and(venue.air())
                    .is_some_and(|air| air.bvh().is_blocked(scene.array.position, position));
                Some(Label { onscreen: label.onscreen && !is_hidden, ..label })
            };
            labels.extend(activity.frames.iter().filter_map(label));
            scene.events[source].frames = activity.runs();
        }
        labels.sort_by_key(|label| (label.frame, label.class, label.source));

        if let Some(rig) = self.rigs.iter().find(|rig| is_derived(rig)) {
            let derived =
                desks.iter().find(|desk| Some(desk.rig.index) == first_order).map(|desk| desk.mixed_down_for(rig));
            desks.splice(rig.index..rig.index, derived);
        }
        let gain = dsp::gain_to_fit(desks.iter().map(|desk| &desk.takes[0].mix));
        scene.gain_db = dsp::decibels(gain);
        let mut finished = |part: Option<Part>| -> (Vec<Audio>, Vec<Vec<Stem>>) {
            desks.iter_mut().map(|desk| desk.finish(part, gain)).unzip()
        };
        let (mixes, stems) = finished(scene.part);
        let of_part =
            |&part: &Part| (part, if Some(part) == scene.part { stems.clone() } else { finished(Some(part)).1 });
        let (parts, air) = (scene.parts.iter().map(of_part).collect(), venue.air().cloned());
        Ok(Soundscape { outline: venue.outline(scene.array.position), air, scene, mixes, labels, stems, parts })
    }
}

impl Stem {
    /// As long as the scene's mix.
    pub fn padded(&self, length: usize) -> Audio {
        let mut padded = Audio::silence(self.audio.rate(), self.audio.channel_count(), length);
        self.add_to(&mut padded, 1.0);
        padded.with_layout(self.audio.layout())
    }

    fn add_to(&self, mix: &mut Audio, gain: f32) {
        mix.channels_mut().zip(self.audio.channels()).for_each(|(sum, channel)| add_at(sum, self.start, channel, gain));
    }
}
