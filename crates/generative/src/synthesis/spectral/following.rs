//! Sound that follows a sketch, in the voice of a label or of an example.

use fastrand::Rng;
use panaural_job::{Result, Share};

use super::analysis::power;
use super::bands::BANDS;
use super::contour::{Point, loudness_db_of, lull, smoothed, strength_of};
use super::sketch::Sketch;
use super::vocoder::{self, Frame};
use super::{Example, NETWORK_SHARE, Synthesizer, walk};
use crate::synthesis::random::one_of;
use crate::synthesis::{Levels, part_of};

/// Of so many examples of a label, the one whose pauses are most like the sketch's is taken.
const EXAMPLES_TRIED: usize = 3;
/// Pitch that changes within this many frames to either side is the label's own.
const TUNE_REACH: usize = 12;
/// A sound without a pitch gets brighter instead: this much in its top band, for each semitone.
const BRIGHTNESS_DB: f32 = 1.2;
/// An example this near to one of a label's styles is taken to be of that label.
const NEAR_STYLE: f32 = 0.8;

#[derive(Clone, Copy)]
pub enum Voice<'a> {
    Label(usize),
    Example(&'a Example),
}

impl Synthesizer {
    /// As loud at its loudest as the sketch.
    pub fn follow(
        &self,
        sketch: &Sketch,
        voice: Voice,
        levels: Levels,
        rng: &mut Rng,
        progress: Share,
    ) -> Result<Vec<f32>> {
        let strengths = |sketch: &Sketch| sketch.loudnesses_db().map(strength_of).collect::<Vec<f32>>();
        let (label, example) = match voice {
            Voice::Label(label) => {
                let tried = (0..EXAMPLES_TRIED).map(|_| one_of(&self.examples[label], rng));
                let wanted = lull(&strengths(sketch));
                let misfit = |example: &Example| (example.style.lull - wanted).abs();
                let best = tried.min_by(|a, b| misfit(a).total_cmp(&misfit(b))).expect("some are tried");
                (Some(label), best.varied(&self.examples[label], rng))
            }
            Voice::Example(example) => (self.label_like(example), example.clone()),
        };
        let fitted = (levels == Levels::Fitted).then(|| sketch.fitted(loudness_db_of(example.style.lull)));
        let sketch = fitted.as_ref().unwrap_or(sketch);
        let mut strengths = strengths(sketch);
        // Rain never pauses, so the walk is asked for no deeper pauses than the example has. A gain makes the rest.
        let squeeze = ((1.0 - example.style.lull) / (1.0 - lull(&strengths)).max(0.01)).clamp(0.0, 1.0);
        strengths.iter_mut().for_each(|strength| *strength = 1.0 - squeeze * (1.0 - *strength));
        let mut contour = walk::follow(&example.contour, &strengths, sketch.reach);
        take_tune(&mut contour, sketch, example.style.octave);

        let mut frames = self.frames(label, &example, &contour, rng, &part_of(progress, 0.0, NETWORK_SHARE))?;
        take_brightness(&mut frames, sketch, (1.0 - 2.0 * example.style.voicing).clamp(0.0, 1.0));
        take_levels(&mut frames, sketch);
        let gain = power(sketch.loudest_db()).sqrt();
        let sound = vocoder::sound(&frames, rng, &part_of(progress, NETWORK_SHARE, 1.0))?;
        Ok(sound.into_iter().map(|sample| gain * sample).collect())
    }

    fn label_like(&self, example: &Example) -> Option<usize> {
        let all = self
            .examples
            .by_label()
            .iter()
            .enumerate()
            .flat_map(|(label, own)| own.iter().map(move |known| (label, known)));
        let distances = all.map(|(label, known)| (label, known.style.distance(&example.style)));
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|nearest| nearest.1 < NEAR_STYLE).map(|nearest| nearest.0)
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
