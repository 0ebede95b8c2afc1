//! A trained model.

use std::fmt;
use std::path::Path;

use fastrand::Rng;
use panaural_job::{Result, Share};
use panaural_learn::Weights;
use panaural_signal::Audio;
use serde::{Deserialize, Serialize};

use super::labels::meanings;
use super::spectral::{self, Examples, Synthesizer};
use super::wavenet::{self, Generator};
use super::{LONGEST_S, MOST_LABELS, SHORTEST_S, SynthesisError};

pub(super) const KIND: &str = "synthesis";
/// -3 dBFS, which leaves room for resampling.
pub(super) const HIGHEST_PEAK: f32 = 0.708;
const RISE_S: f32 = 0.003;
const FALL_S: f32 = 0.03;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// Works on spectral frames at 32 kHz, and can follow a word or a recording.
    #[default]
    Spectral,
    /// Works on samples at 16 kHz.
    WaveNet,
}

/// What a weights file says besides its tensors.
#[derive(Serialize, Deserialize)]
pub(super) struct About {
    pub architecture: Architecture,
    pub labels: Vec<String>,
    pub credit: String,
    /// Of all its trainings.
    pub steps: usize,
    /// How many it keeps of each label. A WaveNet may have none.
    pub examples: Vec<usize>,
}

/// Makes the sounds of the labels that it was trained on. The same request and seed give the same samples.
pub struct Model {
    pub(super) about: About,
    pub(super) weights: Weights,
    backend: Backend,
}

enum Backend {
    Spectral(Box<Synthesizer>),
    WaveNet(Box<Generator>),
}

impl Model {
    /// A built-in model by its name, `spectral` or `wavenet`, or else a weights file.
    pub fn open(name: &Path) -> Result<Self> {
        Architecture::named(name).map_or_else(|| Self::read(name), Self::built_in)
    }

    /// Trained on ESC-10.
    pub fn built_in(architecture: Architecture) -> Result<Self> {
        Self::new(Weights::built_in(architecture.weights(), KIND)?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::new(Weights::read(path, KIND)?)
    }

    pub fn new(weights: Weights) -> Result<Self> {
        let about: About = weights.about()?;
        let count = about.labels.len();
        if !(1..=MOST_LABELS).contains(&count) {
            return Err(weights.damaged("it has no list of labels").into());
        }
        let examples =
            (about.examples.len() == count).then(|| Examples::read(&weights, &about.examples)).transpose()?;
        let backend = match (about.architecture, examples) {
            (Architecture::Spectral, Some(examples)) => {
                Backend::Spectral(Synthesizer::read(&weights, examples)?.into())
            }
            (Architecture::WaveNet, examples) if examples.is_some() || about.examples.is_empty() => {
                Backend::WaveNet(Generator::read(&weights, count, examples)?.into())
            }
            _ => return Err(weights.damaged("it has no examples").into()),
        };
        Ok(Self { about, weights, backend })
    }

    pub fn architecture(&self) -> Architecture {
        self.about.architecture
    }

    /// Of the sound that it makes.
    pub fn rate(&self) -> u32 {
        match self.backend {
            Backend::Spectral(_) => spectral::RATE,
            Backend::WaveNet(_) => wavenet::RATE,
        }
    }

    pub fn labels(&self) -> &[String] {
        &self.about.labels
    }

    /// Whose recordings it learnt from.
    pub fn credit(&self) -> &str {
        &self.about.credit
    }

    /// The label that a typed name means. Some of its words are enough, if no other label has them.
    pub fn label(&self, typed: &str) -> Result<&str> {
        Ok(&self.about.labels[self.index(typed)?])
    }

    /// A new event in mono, which begins at once and peaks at -3 dBFS.
    pub fn synthesize(&self, label: &str, duration_s: f64, seed: u64, progress: Share) -> Result<Audio> {
        let (label, length) = (self.index(label)?, self.length(duration_s)?);
        let rng = &mut Rng::with_seed(Rng::with_seed(seed).u64(..) ^ label as u64).fork();
        let sound = match &self.backend {
            Backend::Spectral(synthesizer) => synthesizer.event(label, length, rng, progress)?,
            Backend::WaveNet(generator) => generator.event(label, length, rng, progress)?,
        };
        Ok(finished(Audio::mono(self.rate(), sound)))
    }

    pub(super) fn index(&self, typed: &str) -> Result<usize> {
        let (labels, typed) = (self.labels(), typed.to_owned());
        match meanings(&typed, labels)[..] {
            [only] => Ok(only),
            [] => Err(SynthesisError::UnknownLabel { typed, labels: labels.to_vec(), scenes: self.scenes() }.into()),
            ref several => {
                Err(SynthesisError::Ambiguous { typed, labels: several.iter().map(|&at| labels[at].clone()).collect() }
                    .into())
            }
        }
    }

    pub(super) fn length(&self, duration_s: f64) -> Result<usize> {
        check_duration(duration_s).map(|()| (duration_s * f64::from(self.rate())).round() as usize)
    }

    pub(super) fn spectral(&self) -> Result<&Synthesizer> {
        match &self.backend {
            Backend::Spectral(synthesizer) => Ok(synthesizer),
            Backend::WaveNet(_) => Err(SynthesisError::CannotFollow.into()),
        }
    }
}

pub(super) fn check_duration(duration_s: f64) -> Result<()> {
    if (SHORTEST_S..=LONGEST_S).contains(&duration_s) {
        Ok(())
    } else {
        Err(SynthesisError::Duration(duration_s).into())
    }
}

/// With ends that do not click, and the usual peak.
pub(super) fn finished(mut audio: Audio) -> Audio {
    let [rise, fall] = [RISE_S, FALL_S].map(|time_s| ((time_s * audio.rate() as f32) as usize).min(audio.frames() / 4));
    let sound = audio.channel_mut(0);
    sound.iter_mut().zip(0..rise).for_each(|(sample, at)| *sample *= at as f32 / rise as f32);
    sound.iter_mut().rev().zip(0..fall).for_each(|(sample, at)| *sample *= at as f32 / fall as f32);
    audio.scale(HIGHEST_PEAK / audio.peak().max(1e-9));
    audio
}

impl Architecture {
    pub fn named(name: &Path) -> Option<Self> {
        [Self::Spectral, Self::WaveNet].into_iter().find(|own| name.as_os_str().eq_ignore_ascii_case(own.to_string()))
    }

    /// The file of its built-in model.
    pub fn weights(self) -> &'static [u8] {
        static SPECTRAL: &[u8] = include_bytes!("../../weights/spectral.safetensors");
        static WAVENET: &[u8] = include_bytes!("../../weights/wavenet.safetensors");
        if self == Self::Spectral { SPECTRAL } else { WAVENET }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Spectral => "spectral",
            Self::WaveNet => "wavenet",
        })
    }
}
