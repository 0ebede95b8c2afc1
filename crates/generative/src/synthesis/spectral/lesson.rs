//! Teaching both networks at once, from recordings that were analysed beforehand.

use burn::tensor::{Device, Tensor};
use fastrand::Rng;
use panaural_learn::training::Lesson;
use panaural_signal::Audio;
use rayon::prelude::*;

use super::analysis::Analysis;
use super::contour::{self, Point, SPAN_FRAMES};
use super::flow::{Flow, Setting, Shape};
use super::style::Style;
use super::transform::HOP;
use super::{Networks, RATE, detail};
use crate::synthesis::layers::tensor;
use crate::synthesis::random::{between, normal, one_of};
use crate::synthesis::training::Course;

/// Each recording is also learnt as if played at other speeds, as many of these as fit in memory.
const SPEEDS: [f64; 7] = [1.0, 0.95, 1.05, 0.9, 1.1, 0.85, 1.15];
const MOST_FRAMES: usize = 1_200_000;
const MOST_STYLES: usize = 100;
/// The shares of the examples in which the label is withheld, and in which the loudness is sketched.
const UNLABELLED: f32 = 0.12;
const SKETCHED: f32 = 0.4;
const WIDEST_SKETCH_FRAMES: f32 = 30.0;
/// Styles are told inexactly, so that a network cannot learn one recording by its style.
const MOST_BLUR: f32 = 0.5;
/// Drawing fresh noise would take longer than a GPU's step.
const NOISE_POOL: usize = 1 << 22;

pub struct SpectralLesson<'a> {
    course: &'a Course<'a>,
    /// By label, then by recording, then by speed.
    analyses: Vec<Vec<Vec<Analysis>>>,
    noise: Vec<f32>,
}

/// Mixtures and their velocities.
#[derive(Default)]
pub struct Examples {
    mixtures: Vec<f32>,
    guides: Vec<f32>,
    velocities: Vec<f32>,
    settings: Vec<Setting>,
}

impl<'a> SpectralLesson<'a> {
    pub fn new(course: &'a Course<'a>, progress: &(dyn Fn(&str, f32) + Sync)) -> Self {
        let frames = |clip: &Audio| ((clip.duration_s() * f64::from(RATE)) as usize / HOP).max(SPAN_FRAMES);
        let total: usize = course.clips.iter().flatten().map(frames).sum();
        let speeds = &SPEEDS[..(MOST_FRAMES / total).clamp(1, SPEEDS.len())];
        let of_label = |(label, clips): (usize, &Vec<Audio>)| {
            progress("analysing the recordings", label as f32 / course.clips.len() as f32);
            clips.par_iter().map(|clip| speeds.iter().map(|&speed| analyse(clip, speed)).collect()).collect()
        };
        let analyses = course.clips.iter().enumerate().map(of_label).collect();
        let mut rng = Rng::with_seed(0);
        Self { course, analyses, noise: (0..NOISE_POOL).map(|_| normal(&mut rng)).collect() }
    }

    /// By label.
    pub fn styles(&self) -> Vec<Vec<Style>> {
        let of_label = |clips: &Vec<Vec<Analysis>>| {
            clips.iter().step_by(clips.len().div_ceil(MOST_STYLES)).map(|speeds| speeds[0].style).collect()
        };
        self.analyses.iter().map(of_label).collect()
    }

    /// A recording, its blurred style, the label as it is told, and a frame that is likely to be loud.
    fn draw(&self, rng: &mut Rng) -> (&Analysis, Style, Option<usize>, usize) {
        let label = rng.usize(..self.analyses.len());
        let speeds = one_of(&self.analyses[label], rng);
        let analysis = one_of(speeds, rng);
        let frame = loop {
            let frame = rng.usize(..analysis.contour.len());
            if rng.f32() < analysis.contour[frame].strength().powi(3) {
                break frame;
            }
        };
        let style = analysis.style.blurred(MOST_BLUR * rng.f32(), rng);
        (analysis, style, (rng.f32() >= UNLABELLED).then_some(label), frame)
    }

    fn add_contour(&self, examples: &mut Examples, rng: &mut Rng) {
        let (Analysis { contour, style: true_style, .. }, style, label, frame) = self.draw(rng);
        let (length, lead) = (contour.len(), rng.usize(..SPAN_FRAMES));
        // An event that ends in silence may as well follow it, and so be met anywhere in the span.
        let is_isolated = contour[length - 70..].iter().all(|point| point.loudness_db < -45.0);
        let start =
            if is_isolated { frame + length - lead } else { frame.saturating_sub(lead).min(length - SPAN_FRAMES) };
        let points = || contour.iter().cycle().skip(start).take(SPAN_FRAMES);
        let sequence: Vec<f32> = points().flat_map(|point| point.encode(true_style.octave)).collect();
        if rng.f32() < SKETCHED {
            let reach = between(0.0, WIDEST_SKETCH_FRAMES.ln(), rng).exp().round() as usize;
            examples.guides.extend(contour::guide(&points().map(Point::strength).collect::<Vec<_>>(), reach));
        } else {
            examples.guides.resize(examples.guides.len() + sequence.len(), 0.0);
        }
        self.add(examples, &sequence, Setting { time: time(rng), label, traits: style.traits() }, rng);
    }

    fn add_details(&self, examples: &mut Examples, rng: &mut Rng) {
        let (Analysis { contour, details, .. }, style, label, frame) = self.draw(rng);
        let span = detail::NETWORK.span;
        let start = frame.saturating_sub(rng.usize(..span)).min(contour.len() - span);
        (start..start + span).for_each(|frame| examples.guides.extend(detail::guide(contour, frame)));
        let setting = Setting { time: time(rng), label, traits: style.timbre_traits() };
        self.add(examples, details[start..][..span].as_flattened(), setting, rng);
    }

    fn add(&self, examples: &mut Examples, sequence: &[f32], setting: Setting, rng: &mut Rng) {
        let noise = &self.noise[rng.usize(..NOISE_POOL - sequence.len())..];
        let pairs = || sequence.iter().zip(noise);
        examples.mixtures.extend(pairs().map(|(value, noise)| noise + setting.time * (value - noise)));
        examples.velocities.extend(pairs().map(|(value, noise)| value - noise));
        examples.settings.push(setting);
    }
}

/// Most are in the middle, where there is most to learn.
fn time(rng: &mut Rng) -> f32 {
    1.0 / (1.0 + (0.2 + 1.4 * normal(rng)).exp())
}

fn analyse(clip: &Audio, speed: f64) -> Analysis {
    let played = Audio::mono((f64::from(clip.rate()) * speed).round() as u32, clip.channel(0).to_vec());
    let mut sound = played.resampled(RATE);
    sound.resize((sound.frames() / HOP).max(SPAN_FRAMES) * HOP);
    Analysis::of(sound.channel(0))
}

impl Examples {
    fn loss(self, network: &Flow, shape: &Shape, device: &Device) -> Tensor<1> {
        let size = [self.settings.len(), shape.span, shape.channels];
        let [mixtures, guides, velocities] =
            [self.mixtures, self.guides, self.velocities].map(|values| tensor(values, size, device));
        (network.velocity(mixtures, guides, &self.settings) - velocities).square().mean_dim(1).mean()
    }
}

impl Lesson for SpectralLesson<'_> {
    type Network = Networks;
    type Batch = [Examples; 2];

    fn identity(&self) -> String {
        self.course.identity()
    }

    fn network(&self, device: &Device) -> Networks {
        let fresh = |label_count| Networks::new(label_count, device);
        self.course.first_network(
            fresh,
            |networks| vec![&mut networks.contour.labels, &mut networks.detail.labels],
            device,
        )
    }

    fn peak_rate(&self) -> f64 {
        2.5e-3
    }

    fn weight_decay(&self) -> f32 {
        0.03
    }

    fn batch(&self, rng: &mut Rng) -> Self::Batch {
        let (mut contours, mut details) = (Examples::default(), Examples::default());
        for _ in 0..self.course.batch {
            self.add_contour(&mut contours, rng);
            self.add_details(&mut details, rng);
        }
        [contours, details]
    }

    fn loss(&self, networks: &Networks, [contours, details]: Self::Batch, device: &Device) -> Tensor<1> {
        contours.loss(&networks.contour, &contour::NETWORK, device) * 0.25
            + details.loss(&networks.detail, &detail::NETWORK, device)
    }
}
