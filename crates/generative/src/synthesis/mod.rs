//! Sound from labels.

mod conversion;
mod labels;
mod layers;
mod levels;
mod model;
mod random;
mod scene;
mod spectral;
#[cfg(feature = "train")]
mod training;
#[cfg(feature = "train")]
mod training_set;
mod wavenet;
mod word;

use panaural_job::{Cancelled, Share};

pub use self::conversion::{LEAST_PEAK, Target};
pub use self::labels::label_of_folder;
pub use self::levels::Levels;
pub use self::model::{Architecture, Model};
pub use self::scene::{Cast, Cue, SCENES};
#[cfg(feature = "train")]
pub use self::training::train;
#[cfg(feature = "train")]
pub use self::training_set::Training;
pub use self::word::{Word, WordError};

/// How long an event is unless told: as long as the clips that a model learns from.
pub const EVENT_S: f64 = 5.0;
pub const MOST_LABELS: usize = 1000;
pub const SHORTEST_S: f64 = 0.02;
/// A sound is made in memory, which takes about 3 GB for this much.
pub const LONGEST_S: f64 = 3600.0;

fn part_of(whole: Share, from: f32, to: f32) -> impl Fn(f32) -> Result<(), Cancelled> + Sync {
    move |done| whole(from + done * (to - from))
}

fn listed_scenes(scenes: &[&str]) -> String {
    if scenes.is_empty() { String::new() } else { format!("; its scenes are {}", scenes.join(", ")) }
}

#[derive(Debug, thiserror::Error)]
pub enum SynthesisError {
    #[error("the model has no label `{typed}`; its labels are {}{}", labels.join(", "), listed_scenes(scenes))]
    UnknownLabel { typed: String, labels: Vec<String>, scenes: Vec<&'static str> },
    #[error("`{typed}` could mean {}; name one of them", labels.join(" or "))]
    Ambiguous { typed: String, labels: Vec<String> },
    #[error("a sound may last from {SHORTEST_S} s to {LONGEST_S} s, and not {0} s")]
    Duration(f64),
    #[error("the events last more than {hours} hours together, the limit for one scene")]
    Crowded { hours: f64 },
    #[error("the recording is silent")]
    Silent,
    #[error("a WaveNet cannot follow a word or a recording; use a spectral model")]
    CannotFollow,
    #[error("a model has from 1 to {MOST_LABELS} labels, and these recordings have {0}")]
    LabelCount(usize),
    #[error("the label `{0}` has no recording with sound in it; add some, or remove its folder")]
    NothingToLearn(String),
    #[error("the model to go on from is a {found} model, and cannot become a {wanted} model")]
    OtherArchitecture { found: Architecture, wanted: Architecture },
}

panaural_job::fault!(SynthesisError { Self::Crowded { .. } => Kind::TooLarge });
