//! New events from a label.

use fastrand::Rng;

use super::contour::{self, FRAMES_PER_TOKEN, Point, SPAN_FRAMES};
use super::detail::{self, Detail};
use super::sampling::Sampler;
use super::style::Style;
use super::transform::HOP;
use super::{Networks, vocoder};
use crate::synthesis::{Progress, part_of};

/// The share of the time that making the details takes. The vocoder has nearly all the rest.
pub(super) const DETAIL_SHARE: f32 = 0.8;
/// A contour that does not reach this in its first span is made again.
const HEARD_DB: f32 = -10.0;
const MOST_TRIES: usize = 5;
const LONGEST_ATTACK_FRAMES: usize = 30;

impl Networks {
    /// So many samples of an event that begins at once.
    pub fn event(&self, label: usize, styles: &[Style], length: usize, rng: &mut Rng, progress: Progress) -> Vec<f32> {
        let (style, frames) = (Style::draw(styles, rng), length.div_ceil(HOP));
        let mut tries =
            (1..).map(|count| (count, self.contour(Some(label), &style, &vec![0.0; 3 * (frames + SPAN_FRAMES)], rng)));
        let is_good = |(count, contour): &(usize, Vec<Point>)| {
            *count == MOST_TRIES || loudest(&contour[..SPAN_FRAMES]) > HEARD_DB
        };
        let (_, contour) = tries.find(is_good).expect("the last try is taken");
        let contour = &contour[onset(&contour[..SPAN_FRAMES])..][..frames];
        let details = self.details(Some(label), &style, contour, rng, &part_of(progress, 0.0, DETAIL_SHARE));
        let frames = vocoder::frames(contour, &details, &style.timbre);
        let mut sound = vocoder::sound(&frames, rng, &part_of(progress, DETAIL_SHARE, 1.0));
        sound.truncate(length);
        sound
    }

    /// The guide is that of at least a span of frames. Zeros leave the network free.
    pub(super) fn contour(&self, label: Option<usize>, style: &Style, guide: &[f32], rng: &mut Rng) -> Vec<Point> {
        let shape = &contour::NETWORK;
        let sampler = Sampler { network: &self.contour, shape, steps: 20, window: shape.span, overlap: shape.span / 2 };
        let mut padded = guide.to_vec();
        padded.extend(guide[guide.len() - 3..].repeat(FRAMES_PER_TOKEN - 1));
        padded.truncate(guide.len().next_multiple_of(shape.channels));
        let values = sampler.sample(&padded, label, style.traits(), rng, &|_| {});
        values[..guide.len()].as_chunks().0.iter().map(|values| Point::decode(values, style.octave)).collect()
    }

    pub(super) fn details(
        &self,
        label: Option<usize>,
        style: &Style,
        contour: &[Point],
        rng: &mut Rng,
        progress: Progress,
    ) -> Vec<Detail> {
        let sampler = Sampler { network: &self.detail, shape: &detail::NETWORK, steps: 10, window: 512, overlap: 32 };
        let guide: Vec<Detail> = (0..contour.len()).map(|frame| detail::guide(contour, frame)).collect();
        sampler.sample(guide.as_flattened(), label, style.timbre_traits(), rng, progress).as_chunks().0.to_vec()
    }
}

fn loudest(contour: &[Point]) -> f32 {
    contour.iter().map(|point| point.loudness_db).fold(f32::MIN, f32::max)
}

/// The frame at which the first loud sound starts to rise. One that is already under way is passed over, if another
/// follows.
fn onset(contour: &[Point]) -> usize {
    let top = loudest(contour);
    let lull = contour.iter().position(|point| point.loudness_db < top - 25.0).unwrap_or(0);
    let is_loud = |at: &usize| contour[*at].loudness_db > top - 8.0;
    let loud = (lull..contour.len()).find(is_loud).or((0..lull).find(is_loud)).unwrap_or(0);
    let earliest = loud.saturating_sub(LONGEST_ATTACK_FRAMES);
    let foot = contour[earliest..=loud].iter().map(|point| point.loudness_db).fold(f32::MAX, f32::min);
    (earliest..=loud)
        .rfind(|&at| contour[at].loudness_db < (foot + 3.0).max(top - 45.0))
        .unwrap_or(earliest)
        .saturating_sub(2)
}
