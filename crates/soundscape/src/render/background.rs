//! The layers of a scene's background.

use fastrand::Rng;
use glam::Quat;
use panaural_signal::add_convolved;
use panaural_signal::{Audio, PerBand};
use panaural_spatial::{LateField, SoundField};

use super::acoustics::Acoustics;
use super::{Rig, Stem};
use crate::dsp::{self, energy, samples};
use crate::error::{impossible, unusable};
use crate::mic::Conversion;
use crate::scene::{Backdrop, Colour, Layer, Spread};
use crate::sounds::read_loop;
use crate::{Mic, Result, Scene};

/// A recording starts this long before the scene, so that its reverberation is there from the first sample.
const RUN_UP_S: f64 = 1.0;
/// A diffuse recording is smeared over this many bins of a late field, each from other directions.
const DIFFUSION_BINS: usize = 120;

/// All the layers together, each at its level.
pub fn mixed(scene: &Scene, acoustics: &Acoustics, rig: &Rig) -> Result<Audio> {
    let (mut sum, mut rng) = (None::<Audio>, Rng::with_seed(scene.seed));
    for Layer { level_db, sound } in &scene.background {
        let mut audio = heard(sound, scene, acoustics, rig, rng.u64(..))?;
        let channels = rig.mic.metered(&audio);
        let power =
            channels.iter().map(|channel| energy(channel)).sum::<f64>() / (channels.len() * audio.frames()) as f64;
        match (dsp::gain(*level_db) / power.sqrt() as f32, sound) {
            (_, Backdrop::Noise { colour: Colour::None }) => {}
            (gain, Backdrop::Recording { excerpt, .. }) if !gain.is_normal() => {
                return Err(unusable(
                    &excerpt.file,
                    format!("it is silent for the whole scene from {} s on; cut the silence out", excerpt.offset_s),
                ));
            }
            (gain, _) => audio.scale(gain),
        }
        match &mut sum {
            Some(sum) => Stem { start: 0, audio }.add_to(sum, 1.0),
            None => sum = Some(audio),
        }
    }
    sum.ok_or_else(|| impossible("a scene needs a background"))
}

fn heard(sound: &Backdrop, scene: &Scene, acoustics: &Acoustics, rig: &Rig, seed: u64) -> Result<Audio> {
    let (rate, length) = (scene.sample_rate, scene.length());
    let (excerpt, spread, track, mic) = match sound {
        Backdrop::Noise { colour } => return Ok(rig.mic.mixed_down(rig.noise.make(*colour, length, seed))),
        Backdrop::Recording { excerpt, spread, track, mic } => (excerpt, spread, track, mic),
    };
    let path = scene.folder.join(&excerpt.file);
    if let (Spread::Channels, Some(mic)) = (spread, mic) {
        let (mic, recording) =
            (Mic::open(mic, &scene.folder)?, read_loop(&path, excerpt.offset_s, length, rate, false)?);
        if mic.channel_count() != recording.channel_count() {
            return Err(unusable(&path, format!("it does not have the channels of `{}`", mic.name())));
        }
        let mut audio = Conversion::new(&mic, &rig.mic, rate)?.apply(&recording);
        audio.resize(length);
        return Ok(audio);
    }

    let run_up = samples(RUN_UP_S, rate);
    let dry = read_loop(&path, excerpt.offset_s, run_up + length, rate, true)?;
    match (spread, track) {
        (Spread::Placed, Some(track)) => {
            let stem = acoustics.voice(track, None, scene.duration_s).heard(dry.channel(0), 0, rig, &[None])?.remove(0);
            Ok(Stem { start: stem.start - run_up as isize, ..stem }.padded(length))
        }
        (Spread::Diffuse, _) => {
            let late = LateField::diffuse(vec![PerBand::splat(1.0 / DIFFUSION_BINS as f32); DIFFUSION_BINS]);
            let response = rig.renderer.render(&SoundField { late, ..SoundField::default() }, Quat::IDENTITY, seed);
            let mut audio = Audio::silence(rate, response.channel_count(), length);
            add_convolved(&mut audio, -(run_up as isize), dry.channel(0), &response);
            Ok(rig.mic.mixed_down(audio))
        }
        _ => Err(impossible("a background that is placed needs a `track`, and one that keeps its channels a `mic`")),
    }
}
