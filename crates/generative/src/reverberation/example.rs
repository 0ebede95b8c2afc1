//! A dry recording and its reverberant twin, as powers by band and frame.

use std::ops::Range;

use panaural_signal::convolve;

use super::bands::{Division, Filterbank};
use super::spectra::{Analyser, HOP, Loudness, PIECE_FRAMES, PIECE_SAMPLES, RATE, bin_powers};

/// A network that starts in the middle of a recording first hears this many pieces, to learn what still rings.
const LEAD_IN_PIECES: usize = 12;

/// Powers are relative to the loudest piece of the dry recording.
#[derive(Clone)]
pub struct Example {
    pub(super) division: Division,
    pub(super) dry: Vec<Vec<f32>>,
    pub(super) reverberant: Vec<Vec<f32>>,
    /// The first frames, which are heard and not scored.
    pub(super) lead_in: usize,
}

impl Example {
    /// Both start at the same moment, at [`RATE`]. The example has as many whole pieces as `reverberant`. It is `None`
    /// if that makes no piece, or `dry` is silent.
    pub fn new(division: Division, dry: &[f32], reverberant: &[f32]) -> Option<Self> {
        let mut loudness = Loudness::new(RATE);
        loudness.add(dry);
        let (rms, frames) = (loudness.rms()?, reverberant.len() / PIECE_SAMPLES * PIECE_FRAMES);
        let filterbank = Filterbank::new(division);
        let [dry, reverberant] = [dry, reverberant].map(|samples| {
            let mut analyser = Analyser::new();
            let mut bands: Vec<Vec<f32>> = division.bands().map(|_| Vec::with_capacity(frames)).collect();
            for frame in 0..frames {
                let hop =
                    std::array::from_fn(|index| samples.get(frame * HOP + index).map_or(0.0, |value| value / rms));
                let powers = filterbank.gather(&bin_powers(&analyser.frame(&hop)));
                bands.iter_mut().zip(powers).for_each(|(band, power)| band.push(power));
            }
            bands
        });
        (frames > 0).then_some(Self { division, dry, reverberant, lead_in: 0 })
    }

    /// With the whole tail.
    pub(super) fn convolved(division: Division, dry: &[f32], response: &[f32]) -> Option<Self> {
        let mut reverberant = convolve(dry, response);
        reverberant.resize(reverberant.len().next_multiple_of(PIECE_SAMPLES), 0.0);
        Self::new(division, dry, &reverberant)
    }

    pub(super) fn pieces(&self) -> usize {
        self.dry[0].len() / PIECE_FRAMES
    }

    /// What comes before a piece, and what comes from it on.
    pub(super) fn split_at(&self, piece: usize) -> (Self, Self) {
        let lead_in = piece.min(LEAD_IN_PIECES);
        (self.part(0..piece, 0), self.part(piece - lead_in..self.pieces(), lead_in))
    }

    fn part(&self, pieces: Range<usize>, lead_in: usize) -> Self {
        let frames = pieces.start * PIECE_FRAMES..pieces.end * PIECE_FRAMES;
        let cut = |bands: &[Vec<f32>]| bands.iter().map(|band| band[frames.clone()].to_vec()).collect();
        Self { dry: cut(&self.dry), reverberant: cut(&self.reverberant), lead_in: lead_in * PIECE_FRAMES, ..*self }
    }
}

/// The dry and the reverberant energy in one band of all the examples.
pub(super) fn energies(examples: &[Example], band: usize) -> [f64; 2] {
    let sum = |powers: &[f32]| powers.iter().map(|&power| f64::from(power)).sum::<f64>();
    examples.iter().fold([0.0; 2], |[dry, reverberant], example| {
        [dry + sum(&example.dry[band]), reverberant + sum(&example.reverberant[band])]
    })
}
