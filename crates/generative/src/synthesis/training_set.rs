//! What a synthesiser learns from.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use burn::module::Module;
use burn::tensor::Device;
use panaural_job::Result;
use panaural_signal::Audio;

use super::EVENT_S;
use super::layers::Dense;
use super::{Architecture, MOST_LABELS, Model, SynthesisError};

/// A clip whose peak is less than this share of its recording's is a pause.
const LEAST_PEAK: f32 = 0.1;

/// What either architecture learns from.
pub(super) struct TrainingSet<'a> {
    pub(super) labels: Vec<String>,
    /// By label. Each has some, and none is silent.
    pub clips: Vec<Vec<Audio>>,
    pub batch: usize,
    architecture: Architecture,
    start: Option<&'a Model>,
}

impl<'a> TrainingSet<'a> {
    pub(super) fn new(recordings: BTreeMap<String, Vec<Audio>>, training: &Training<'a>) -> Result<Self> {
        let &Training { architecture, batch, start, .. } = training;
        if let Some(found) = start.map(Model::architecture).filter(|&found| found != architecture) {
            return Err(SynthesisError::OtherArchitecture { found, wanted: architecture }.into());
        }
        if !(1..=MOST_LABELS).contains(&recordings.len()) {
            return Err(SynthesisError::LabelCount(recordings.len()).into());
        }
        let (mut labels, mut clips) = (Vec::new(), Vec::new());
        for (label, recordings) in recordings {
            let own: Vec<Audio> = recordings.into_iter().flat_map(|recording| cut(&recording)).collect();
            if own.is_empty() {
                return Err(SynthesisError::NothingToLearn(label).into());
            }
            labels.push(label);
            clips.push(own);
        }
        Ok(Self { labels, clips, batch: batch.max(1), architecture, start })
    }

    pub fn identity(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.clips.iter().flatten().for_each(|clip| (clip.frames(), clip.energy().to_bits()).hash(&mut hasher));
        let start = self.start.map(|model| (model.labels(), model.about.steps));
        format!(
            "{} on {:?} {:x}, batch {}, from {start:?}",
            self.architecture,
            self.labels,
            hasher.finish(),
            self.batch
        )
    }

    pub fn starts_with_examples(&self) -> bool {
        self.start.is_some_and(|model| !model.about.examples.is_empty())
    }

    /// A fresh network, or the one to go on from, with its `label_table` rearranged for these labels.
    pub fn first_network<N: Module>(
        &self,
        fresh: impl Fn(usize) -> N,
        label_table: impl Fn(&mut N) -> &mut Dense,
        device: &Device,
    ) -> N {
        let Some(start) = self.start else { return fresh(self.labels.len()) };
        let mut network = start.weights.fill(fresh(start.labels().len())).expect("the model was made from them");
        let known = |label: &String| start.labels().iter().position(|known| known == label);
        let rows: Vec<Option<usize>> = self.labels.iter().map(known).collect();
        let table = label_table(&mut network);
        *table = table.with_rows(&rows, device);
        network
    }
}

/// What to train.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub architecture: Architecture,
    /// Examples in a step.
    pub batch: usize,
    /// A model of the same architecture to go on from. Labels that it knows keep what it has learnt of them.
    pub start: Option<&'a Model>,
    /// Whose recordings these are. It is kept in the weights.
    pub credit: &'a str,
}

/// A long recording is learnt in clips, each with a style of its own.
pub(super) fn cut(recording: &Audio) -> Vec<Audio> {
    let count = ((recording.duration_s() / EVENT_S) as usize).max(1);
    let pieces = recording.channel(0).chunks(recording.frames().div_ceil(count).max(1));
    let least = LEAST_PEAK * recording.peak();
    pieces.map(|piece| Audio::mono(recording.rate(), piece.to_vec())).filter(|clip| clip.peak() > least).collect()
}
