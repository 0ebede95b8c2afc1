//! A sound model in place of a folder.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use panaural_signal::Audio;

use super::{Collection, Recording};
use crate::Result;
use crate::scene::Synthesis;

/// Makes new sounds of some labels.
pub trait SoundModel: Send + Sync {
    fn labels(&self) -> &[String];
    /// The label that a name stands for.
    fn label(&self, name: &str) -> Option<&str>;
    /// The label that a folder of this name would have had in training.
    fn label_of_folder(&self, name: &str) -> String;
    /// The length nearest to the wanted one that it makes. Unless the length was asked for, that is at most one event's.
    fn duration_s(&self, wanted_s: f64, is_asked: bool) -> f64;
    fn synthesize(&self, label: &str, duration_s: f64, seed: u64) -> Result<Audio>;
}

/// One of a model's labels.
#[derive(Clone)]
pub struct Voice {
    pub model: Arc<dyn SoundModel>,
    pub label: String,
}

impl fmt::Debug for Voice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.label.fmt(out)
    }
}

impl Collection {
    /// Each label is a class. It joins the class among `folders` that has the same name but for numbering, case and
    /// spaces, or else takes the name among the recipe's `classes` that means it.
    pub(crate) fn of_model(base: &Path, source: &Path, folders: &[&str], classes: &[&str]) -> Result<Self> {
        let (model, checksum) = super::open_model(base, source)?;
        let class = |label: &String| {
            let is_meant =
                |name: &&&str| !folders.contains(name) && model.label(name).is_some_and(|meant| meant == label);
            let name =
                folders.iter().find(|name| model.label_of_folder(name) == *label).or(classes.iter().find(is_meant));
            let recording = Recording {
                path: source.to_owned(),
                checksum: checksum.clone(),
                samples_checksum: None,
                likeness: super::likeness::Likeness::new(),
                channel_count: 1,
                duration_s: f64::INFINITY,
                split: None,
                voice: Some(Voice { model: model.clone(), label: label.clone() }),
            };
            (name.map_or(label.clone(), |name| name.to_string()), vec![recording])
        };
        Ok(Self {
            pictures: Default::default(),
            source: source.to_owned(),
            classes: model.labels().iter().map(class).collect(),
            left_out: Vec::new(),
        })
    }

    /// The class that a name stands for: itself, unless it means one of a model's labels.
    pub(crate) fn class_meant<'a>(&'a self, name: &'a str) -> &'a str {
        let is_meant = |recording: &Recording| {
            recording.voice.as_ref().is_some_and(|own| own.model.label(name).is_some_and(|label| label == own.label))
        };
        self.classes.iter().find(|(_, recordings)| recordings.iter().any(is_meant)).map_or(name, |(class, _)| class)
    }
}

impl Synthesis {
    pub(crate) fn clip(&self, model: &dyn SoundModel, rate: u32) -> Result<Vec<f32>> {
        let sound = model.synthesize(&self.label, self.duration_s, self.seed)?;
        Ok(sound.resampled(rate).into_channels().remove(0))
    }
}
