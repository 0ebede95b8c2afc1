//! When a dry sound sounds.

use std::ops::Range;

use super::SILENT_POWER;
use crate::dsp::{energy, samples};
use crate::labels::FRAME_S;

const BLOCK_S: f64 = 0.005;
/// What is this far below the faintest labelled sound is cut from a clip's ends.
const MARGIN_DB: f64 = 20.0;

/// A clip's energy in short blocks.
pub struct Loudness {
    block: usize,
    energies: Vec<f64>,
    length: usize,
}

impl Loudness {
    pub fn of(sound: &[f32], rate: u32) -> Self {
        let block = samples(BLOCK_S, rate);
        Self { block, energies: sound.chunks(block).map(energy).collect(), length: sound.len() }
    }

    /// The mean square of the loudest label frame that these samples could fill.
    pub fn peak(&self, span: Range<usize>) -> f64 {
        let per_frame = (FRAME_S / BLOCK_S).round() as usize;
        let blocks = self.energies.get(span.start / self.block..span.end.min(self.length).div_ceil(self.block));
        let blocks = blocks.unwrap_or_default();
        let sums = blocks.windows(per_frame.min(blocks.len()).max(1)).map(|window| window.iter().sum::<f64>());
        sums.fold(0.0, f64::max) / (per_frame * self.block) as f64
    }

    pub fn is_silent(&self) -> bool {
        self.peak(0..self.length) < SILENT_POWER
    }

    /// Whether these samples hold some of what the whole clip would be labelled for.
    pub fn is_heard_in(&self, span: Range<usize>, activity_db: f64) -> bool {
        self.peak(span) >= self.faintest(activity_db).max(SILENT_POWER)
    }

    /// The clip without the silence at its ends, but for a block in which it can be faded.
    pub fn extent(&self, activity_db: f64) -> Range<usize> {
        let least = self.faintest(activity_db + MARGIN_DB) * self.block as f64;
        let sounds = |&energy: &f64| energy > least;
        let (first, last) = (self.energies.iter().position(sounds), self.energies.iter().rposition(sounds));
        let samples = |first: usize, last: usize| first * self.block..((last + 1) * self.block).min(self.length);
        first.zip(last).map_or(0..0, |(first, last)| samples(first.saturating_sub(1), last + 1))
    }

    fn faintest(&self, below_db: f64) -> f64 {
        self.peak(0..self.length) * 10f64.powf(-0.1 * below_db)
    }
}

/// The label frames of a scene in which an event sounds.
pub struct Activity {
    /// Each frame, with the time of its energy's centre after the event's start.
    pub frames: Vec<(usize, f64)>,
    samples_per_frame: f64,
}

impl Activity {
    /// A frame counts if it is within `activity_db` of the loudest. `dry` begins at the scene's sample `start`.
    pub fn of(dry: &[f32], start: usize, rate: u32, frame_s: f64, activity_db: f64) -> Self {
        let mut activity = Self { frames: Vec::new(), samples_per_frame: frame_s * f64::from(rate) };
        let frame_of = |sample: usize| (sample as f64 / activity.samples_per_frame) as usize;
        let measure = |frame: usize| {
            let span = activity.span(frame);
            let [from, to] = [span.start, span.end].map(|sample| sample.saturating_sub(start).min(dry.len()));
            (frame, energy(&dry[from..to]), from..to)
        };
        let measured: Vec<_> = (frame_of(start)..=frame_of(start + dry.len())).map(measure).collect();
        let least = measured.iter().map(|(_, energy, _)| *energy).fold(0.0, f64::max) * 10f64.powf(-0.1 * activity_db);
        let loud: Vec<usize> = (0..measured.len()).filter(|&index| measured[index].1 > least).collect();
        // Frames shorter than usual would otherwise part every syllable.
        let longest_step = (FRAME_S / frame_s).round() as usize;
        let steps = loud.iter().zip(loud.iter().skip(1).map(Some).chain([None]));
        let bridged =
            steps.flat_map(|(&at, next)| at..next.copied().filter(|next| next - at <= longest_step).unwrap_or(at + 1));
        let centre = |index: usize| {
            let (frame, energy, span) = &measured[index];
            let moment: f64 = dry[span.clone()].iter().zip(0..).map(|(x, n)| f64::from(x * x * n as f32)).sum();
            (*frame, (span.start as f64 + moment / energy.max(f64::MIN_POSITIVE)) / f64::from(rate))
        };
        activity.frames = bridged.map(centre).collect();
        activity
    }

    /// The samples of the scene that a frame covers.
    pub fn span(&self, frame: usize) -> Range<usize> {
        let start = |frame: usize| (frame as f64 * self.samples_per_frame).round() as usize;
        start(frame)..start(frame + 1)
    }

    pub fn runs(&self) -> Vec<[usize; 2]> {
        self.frames.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| [run[0].0, run[0].0 + run.len()]).collect()
    }
}
