//! Sound that follows a sketch, in the voice of a label or of an example.

use fastrand::Rng;

use super::Networks;
use super::analysis::{Analysis, power};
use super::bands::{BANDS, PerBand};
use super::contour::{self, Point, SPAN_FRAMES, smoothed, strength_of};
use super::detail::Detail;
use super::generation::DETAIL_SHARE;
use super::sketch::{Sketch, whole_frames};
use super::style::Style;
use super::vocoder::{self, Frame};
use crate::synthesis::{Progress, part_of};

/// Of so many styles of a label, the one whose pauses are most like the sketch's is taken.
const STYLES_TRIED: usize = 3;
/// Pitch that changes within this many frames to either side is the label's own.
const TUNE_REACH: usize = 12;
/// A sound without a pitch gets brighter instead: this much in its top band, for each semitone.
const BRIGHTNESS_DB: f32 = 1.2;
/// An example this near to one of a label's styles is taken to be of that label.
const NEAR_STYLE: f32 = 0.8;
/// An example's spectrum is matched apart in so many ranges of loudness, so that its background differs from its events.
const LAYERS: usize = 3;

#[derive(Clone, Copy)]
pub enum Voice<'a> {
    Label(usize),
    Example(&'a Example),
}

/// What is kept of a recording whose sound is to be taken on.
pub struct Example {
    style: Style,
    layers: [PerBand; LAYERS],
}

impl Example {
    /// The recording is at the model's rate, and not silent.
    pub fn of(recording: &[f32]) -> Self {
        let Analysis { style, contour, details } = Analysis::of(&whole_frames(recording));
        Self { layers: mean_details(&details, &layer_shares(&contour, &style)), style }
    }

    fn label(&self, styles: &[Vec<Style>]) -> Option<usize> {
        let all = styles.iter().enumerate().flat_map(|(label, own)| own.iter().map(move |style| (label, style)));
        let distances = all.map(|(label, style)| (label, style.distance(&self.style)));
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|nearest| nearest.1 < NEAR_STYLE).map(|nearest| nearest.0)
    }

    /// Gives the details the example's mean spectrum, band by band.
    fn imprint(&self, details: &mut [Detail], contour: &[Point]) {
        let shares = layer_shares(contour, &self.style);
        let found = mean_details(details, &shares);
        for (detail, shares) in details.iter_mut().zip(&shares) {
            for ((share, wanted), found) in shares.iter().zip(&self.layers).zip(&found) {
                (0..BANDS).for_each(|band| detail[band] += share * (wanted[band] - found[band]));
            }
        }
    }
}

/// How far each frame belongs to each range of loudness, from the style's lull to the top.
fn layer_shares(contour: &[Point], style: &Style) -> Vec<[f32; LAYERS]> {
    let shares = |point: &Point| {
        let place =
            ((point.strength() - style.lull) / (1.0 - style.lull).max(0.01)).clamp(0.0, 1.0) * (LAYERS - 1) as f32;
        std::array::from_fn(|layer| (1.0 - (place - layer as f32).abs()).max(0.0))
    };
    contour.iter().map(shares).collect()
}

fn mean_details(details: &[Detail], shares: &[[f32; LAYERS]]) -> [PerBand; LAYERS] {
    std::array::from_fn(|layer| {
        // A range with few frames has a mean near zero, and so leaves the timbre as it is.
        let (mut sums, mut total) = ([0.0; BANDS], 2.0);
        for (detail, shares) in details.iter().zip(shares) {
            sums.iter_mut().zip(detail).for_each(|(sum, value)| *sum += shares[layer] * value);
            total += shares[layer];
        }
        sums.map(|sum| sum / total)
    })
}

impl Networks {
    /// At the sketch's levels. `styles` is by label.
    pub fn follow(
        &self,
        sketch: &Sketch,
        voice: Voice,
        styles: &[Vec<Style>],
        rng: &mut Rng,
        progress: Progress,
    ) -> Vec<f32> {
        let mut strengths: Vec<f32> = sketch.loudnesses_db().map(strength_of).collect();
        let lull = *strengths.clone().select_nth_unstable_by(strengths.len() / 10, f32::total_cmp).1;
        let (label, style) = match voice {
            Voice::Label(label) => {
                let tried = (0..STYLES_TRIED).map(|_| Style::draw(&styles[label], rng));
                let misfit = |style: &Style| (style.lull - lull).abs();
                (Some(label), tried.min_by(|a, b| misfit(a).total_cmp(&misfit(b))).expect("some are tried"))
            }
            Voice::Example(example) => (example.label(styles), example.style),
        };
        // Rain never pauses, so the networks are asked for no deeper pauses than the style has. A gain makes the rest.
        let squeeze = ((1.0 - style.lull) / (1.0 - lull).max(0.01)).clamp(0.0, 1.0);
        strengths.iter_mut().for_each(|strength| *strength = 1.0 - squeeze * (1.0 - *strength));
        let count = strengths.len();
        strengths.resize(count.max(SPAN_FRAMES), 1.0 - squeeze * (1.0 - lull));
        let mut contour = self.contour(label, &style, &contour::guide(&strengths, sketch.reach), rng);
        contour.truncate(count);
        take_tune(&mut contour, sketch, style.octave);

        let mut details = self.details(label, &style, &contour, rng, &part_of(progress, 0.0, DETAIL_SHARE));
        if let Voice::Example(example) = voice {
            example.imprint(&mut details, &contour);
        }
        let mut frames = vocoder::frames(&contour, &details, &style.timbre);
        take_brightness(&mut frames, sketch, (1.0 - 2.0 * style.voicing).clamp(0.0, 1.0));
        take_levels(&mut frames, sketch);
        let gain = power(sketch.loudest_db()).sqrt();
        let sound = vocoder::sound(&frames, rng, &part_of(progress, DETAIL_SHARE, 1.0));
        sound.into_iter().map(|sample| gain * sample).collect()
    }
}

fn take_tune(contour: &mut [Point], sketch: &Sketch, usual_octave: f32) {
    let own = smoothed(&contour.iter().map(|point| point.octave).collect::<Vec<_>>(), TUNE_REACH);
    let changes = sketch
        .strokes
        .iter()
        .zip(own)
        .map(|(stroke, own)| stroke.voicing * (usual_octave + stroke.semitones / 12.0 - own));
    let changes = smoothed(&changes.collect::<Vec<_>>(), 2);
    contour.iter_mut().zip(changes).for_each(|(point, change)| point.octave += change);
}

fn take_brightness(frames: &mut [Frame], sketch: &Sketch, share: f32) {
    let tune: Vec<f32> = sketch.strokes.iter().map(|stroke| stroke.voicing * stroke.semitones).collect();
    for (frame, semitones) in frames.iter_mut().zip(smoothed(&tune, 4)) {
        let slope_db = share * BRIGHTNESS_DB * semitones / BANDS as f32;
        frame
            .powers
            .iter_mut()
            .zip(0..)
            .for_each(|(own, band)| *own *= power(slope_db * (2 * band - BANDS as i32) as f32));
    }
}

/// Against the sketch's loudest frame.
fn take_levels(frames: &mut [Frame], sketch: &Sketch) {
    // Where the network has left a gap, the little that is in it is not raised by more than this amplitude.
    const MOST_GAIN: f32 = 8.0;
    let loudest_db = sketch.loudest_db();
    let wanted: Vec<f32> = sketch.strokes.iter().map(|stroke| power(stroke.level_db - loudest_db).sqrt()).collect();
    let wanted = smoothed(&wanted, sketch.reach);
    for _ in 0..2 {
        let found: Vec<f32> = frames.iter().map(|frame| frame.powers.iter().sum::<f32>().sqrt()).collect();
        for (frame, (wanted, found)) in frames.iter_mut().zip(wanted.iter().zip(smoothed(&found, sketch.reach))) {
            let gain = (wanted / (found + 1e-9)).min(MOST_GAIN);
            frame.powers.iter_mut().for_each(|own| *own *= gain * gain);
        }
    }
}
