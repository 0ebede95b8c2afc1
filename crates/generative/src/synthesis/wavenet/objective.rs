//! Teaching the WaveNet to foretell the next sample.

use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Int, Tensor, TensorData};
use fastrand::Rng;
use panaural_job::{Progress, Result};
use panaural_learn::training::Objective;
use panaural_signal::Audio;
use rayon::prelude::*;

use super::guidance::{FRAME, flattened, period_taps, point_at};
use super::network::Excerpts;
use super::{RATE, WaveNet, mu_law};
use crate::synthesis::random::one_of;
use crate::synthesis::spectral::{Analysis, Example, Examples, Point, cues, loud_frame};
use crate::synthesis::training_set::TrainingSet;

/// Frames in an excerpt: about twice the network's memory.
const SPAN: usize = 12;

pub struct WaveNetObjective<'a> {
    set: &'a TrainingSet<'a>,
    /// By label.
    clips: Vec<Vec<Clip>>,
}

struct Clip {
    /// As the network knows them: flattened, and rounded to its levels.
    samples: Vec<f32>,
    contour: Vec<Point>,
    example: Example,
}

impl<'a> WaveNetObjective<'a> {
    pub fn new(set: &'a TrainingSet<'a>, progress: Progress) -> Result<Self> {
        let of_label = |(label, clips): (usize, &Vec<Audio>)| {
            progress("analysing the recordings", label as f32 / set.clips.len() as f32)?;
            Ok(clips.par_iter().map(Clip::new).collect())
        };
        Ok(Self { set, clips: set.clips.iter().enumerate().map(of_label).collect::<Result<_>>()? })
    }

    pub fn examples(&self) -> Examples {
        let of_label = |clips: &Vec<Clip>| clips.iter().map(|clip| clip.example.clone()).collect();
        Examples::some_of(self.clips.iter().map(of_label).collect())
    }
}

impl Clip {
    fn new(audio: &Audio) -> Self {
        let mut audio = audio.resampled(RATE);
        let analysis = Analysis::of_clip(&audio);
        audio.scale(analysis.loudest.sqrt().recip());
        audio.resize(analysis.contour.len() * FRAME);
        let rounded = |sample: f32| mu_law::decode(mu_law::encode(sample));
        Self {
            samples: flattened(audio.channel(0), &analysis.contour).into_iter().map(rounded).collect(),
            example: Example::of_analysis(&analysis),
            contour: analysis.contour,
        }
    }
}

impl Objective for WaveNetObjective<'_> {
    type Network = WaveNet;
    /// With the level that follows each sample.
    type Batch = (Excerpts, Vec<i32>);

    fn identity(&self) -> String {
        self.set.identity()
    }

    fn network(&self, device: &Device) -> WaveNet {
        let fresh = |label_count| match WaveNet::new(label_count, device) {
            network if self.set.starts_with_examples() => network.guided(device),
            network => network,
        };
        self.set.first_network(fresh, |network| &mut network.labels, device).guided(device)
    }

    fn peak_rate(&self) -> f64 {
        3e-3
    }

    fn uses_muon(&self) -> bool {
        true
    }

    fn batch(&self, rng: &mut Rng) -> Self::Batch {
        let (mut excerpts, mut following) = (Excerpts::default(), Vec::new());
        for _ in 0..self.set.batch {
            let label = rng.usize(..self.clips.len());
            let Clip { samples, contour, .. } = one_of(&self.clips[label], rng);
            let first = loud_frame(contour, rng).saturating_sub(rng.usize(..SPAN)).min(contour.len() - SPAN);
            excerpts.labels.push(label);
            excerpts.cues.extend((first..first + SPAN).map(|frame| cues(contour, frame)));
            for at in first * FRAME..(first + SPAN) * FRAME {
                excerpts.levels.push(mu_law::encode(samples[..at].last().copied().unwrap_or(0.0)));
                excerpts.period_taps.push(period_taps(&samples[..at], point_at(contour, at)));
                following.push(i32::from(mu_law::encode(samples[at])));
            }
        }
        (excerpts, following)
    }

    fn loss(&self, network: &WaveNet, (excerpts, following): Self::Batch, device: &Device) -> Tensor<1> {
        let following = TensorData::new(following, [excerpts.labels.len(), SPAN * FRAME, 1]);
        let chances = log_softmax(network.logits(&excerpts, device), 2);
        -chances.gather(2, Tensor::<3, Int>::from_data(following, device)).mean()
    }
}
