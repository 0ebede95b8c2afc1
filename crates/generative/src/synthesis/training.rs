//! Training a model on labelled recordings.

use std::collections::BTreeMap;

use panaural_job::{Progress, Result};
use panaural_learn::Weights;
use panaural_learn::training::{self, Record, Run};
use panaural_signal::Audio;

use super::model::{About, KIND};
use super::spectral::SpectralObjective;
use super::training_set::Training;
use super::training_set::TrainingSet;
use super::wavenet::WaveNetObjective;
use super::{Architecture, Model};

/// Trains on each label's recordings, of which the first channel is used.
pub fn train(
    recordings: BTreeMap<String, Vec<Audio>>,
    training: &Training,
    run: &Run,
    progress: Progress,
) -> Result<(Weights, Record)> {
    let set = TrainingSet::new(recordings, training)?;
    let about = |record: &Record, examples| About {
        architecture: training.architecture,
        labels: set.labels.clone(),
        credit: [training.credit, training.start.map_or("", Model::credit)]
            .into_iter()
            .fold(String::new(), join_credits),
        steps: record.steps + training.start.map_or(0, |model| model.about.steps),
        examples,
    };
    Ok(match training.architecture {
        Architecture::Spectral => {
            let objective = SpectralObjective::new(&set, progress)?;
            let (network, record) = training::train(&objective, run, progress)?;
            let examples = objective.examples();
            let about = about(&record, examples.counts());
            (Weights::of(KIND, &about, &network.with_examples(&examples)), record)
        }
        Architecture::WaveNet => {
            let objective = WaveNetObjective::new(&set, progress)?;
            let (mut network, record) = training::train(&objective, run, progress)?;
            let examples = objective.examples();
            network.examples = Some(examples.tensor());
            (Weights::of(KIND, &about(&record, examples.counts()), &network), record)
        }
    })
}

fn join_credits(all: String, more: &str) -> String {
    if all.contains(more) { all } else { format!("{all}\n{more}").trim().to_owned() }
}
