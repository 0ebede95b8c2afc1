//! Teaching the network, from recordings that were analysed beforehand.

use burn::tensor::{Device, Tensor};
use fastrand::Rng;
use panaural_job::{Progress, Result};
use panaural_learn::training::Objective;
use panaural_signal::Audio;
use rayon::prelude::*;

use super::analysis::Analysis;
use super::contour::loud_frame;
use super::detail::{self, CHANNELS};
use super::example::{self, Example};
use super::flow::Setting;
use super::{Examples, FRAME_S, Network};
use crate::synthesis::layers::tensor;
use crate::synthesis::random::{normal, one_of};
use crate::synthesis::training_set::TrainingSet;

/// Each recording is also learnt as if played at other speeds, as many of these as fit in memory.
const SPEEDS: [f64; 7] = [1.0, 0.95, 1.05, 0.9, 1.1, 0.85, 1.15];
const MOST_FRAMES: usize = 1_200_000;
/// Frames in an excerpt.
const SPAN: usize = 96;
/// The share of the excerpts whose label is withheld, for sounds that have none.
const UNLABELLED: f32 = 0.12;
/// Styles are told inexactly, so that a network cannot learn one recording by its style.
const MOST_BLUR: f32 = 0.5;
/// Drawing fresh noise would take longer than a GPU's step.
const NOISE_POOL: usize = 1 << 22;

pub struct SpectralObjective<'a> {
    set: &'a TrainingSet<'a>,
    /// By label, then by recording, then by speed.
    analyses: Vec<Vec<Vec<Analysis>>>,
    noise: Vec<f32>,
}

/// Mixtures and their velocities.
#[derive(Default)]
pub struct Excerpts {
    mixtures: Vec<f32>,
    guides: Vec<f32>,
    velocities: Vec<f32>,
    settings: Vec<Setting>,
}

impl<'a> SpectralObjective<'a> {
    pub fn new(set: &'a TrainingSet<'a>, progress: Progress) -> Result<Self> {
        let frames = |clip: &Audio| ((clip.duration_s() / FRAME_S) as usize).max(*example::FRAMES.start());
        let total: usize = set.clips.iter().flatten().map(frames).sum();
        let speeds = &SPEEDS[..(MOST_FRAMES / total).clamp(1, SPEEDS.len())];
        let of_label = |(label, clips): (usize, &Vec<Audio>)| {
            progress("analysing the recordings", label as f32 / set.clips.len() as f32)?;
            Ok(clips.par_iter().map(|clip| speeds.iter().map(|&speed| analyse(clip, speed)).collect()).collect())
        };
        let analyses = set.clips.iter().enumerate().map(of_label).collect::<Result<_>>()?;
        let mut rng = Rng::with_seed(0);
        Ok(Self { set, analyses, noise: (0..NOISE_POOL).map(|_| normal(&mut rng)).collect() })
    }

    pub fn examples(&self) -> Examples {
        let of_label =
            |clips: &Vec<Vec<Analysis>>| clips.iter().map(|speeds| Example::of_analysis(&speeds[0])).collect();
        Examples::some_of(self.analyses.par_iter().map(of_label).collect())
    }

    /// Adds an excerpt around a frame that is likely to be loud.
    fn add(&self, excerpts: &mut Excerpts, rng: &mut Rng) {
        let label = rng.usize(..self.analyses.len());
        let speeds = one_of(&self.analyses[label], rng);
        let Analysis { style, contour, details, .. } = one_of(speeds, rng);
        let start = loud_frame(contour, rng).saturating_sub(rng.usize(..SPAN)).min(contour.len() - SPAN);
        let traits = style.blurred(MOST_BLUR * rng.f32(), rng).timbre_traits();
        let setting = Setting { time: time(rng), label: (rng.f32() >= UNLABELLED).then_some(label), traits };
        let noise = &self.noise[rng.usize(..NOISE_POOL - SPAN * CHANNELS)..];
        let pairs = || details[start..][..SPAN].as_flattened().iter().zip(noise);
        excerpts.mixtures.extend(pairs().map(|(value, noise)| noise + setting.time * (value - noise)));
        excerpts.velocities.extend(pairs().map(|(value, noise)| value - noise));
        excerpts.guides.extend((start..start + SPAN).flat_map(|frame| detail::guide(contour, frame)));
        excerpts.settings.push(setting);
    }
}

/// Most are in the middle, where there is most to learn.
fn time(rng: &mut Rng) -> f32 {
    1.0 / (1.0 + (0.2 + 1.4 * normal(rng)).exp())
}

fn analyse(clip: &Audio, speed: f64) -> Analysis {
    Analysis::of_clip(&Audio::mono((f64::from(clip.rate()) * speed).round() as u32, clip.channel(0).to_vec()))
}

impl Objective for SpectralObjective<'_> {
    type Network = Network;
    type Batch = Excerpts;

    fn identity(&self) -> String {
        self.set.identity()
    }

    fn network(&self, device: &Device) -> Network {
        self.set.first_network(
            |label_count| Network::new(label_count, device),
            |network| &mut network.detail.labels,
            device,
        )
    }

    fn peak_rate(&self) -> f64 {
        2.5e-3
    }

    fn weight_decay(&self) -> f32 {
        0.03
    }

    fn uses_muon(&self) -> bool {
        true
    }

    fn batch(&self, rng: &mut Rng) -> Excerpts {
        let mut excerpts = Excerpts::default();
        (0..self.set.batch).for_each(|_| self.add(&mut excerpts, rng));
        excerpts
    }

    fn loss(&self, network: &Network, excerpts: Excerpts, device: &Device) -> Tensor<1> {
        let Excerpts { mixtures, guides, velocities, settings } = excerpts;
        let [mixtures, guides, velocities] =
            [mixtures, guides, velocities].map(|values| tensor(values, [settings.len(), SPAN, CHANNELS], device));
        (network.detail.velocity(mixtures, guides, &settings) - velocities).square().mean_dim(1).mean()
    }
}
