//! Where a decay meets the noise, by the iteration of Lundeby, Vigran, Bietz and Vorländer.

use super::line::Line;
use super::{decibels, from_decibels};
use crate::Band;

/// The noise is averaged over at least this share of the response, at its end.
const NOISE_SHARE: f64 = 0.1;
/// Lines are fitted down to this far above the noise, and the noise is taken from where they are this far below it.
const CLEARANCE_DB: f64 = 10.0;
/// The late decay is fitted over this range.
const LATE_RANGE_DB: f64 = 20.0;
/// The envelope is averaged over the time in which the decay falls by this much.
const BLOCK_DROP_DB: f64 = 2.0;
const ITERATIONS: usize = 6;
/// The first line needs this many blocks, which are shortened until a very dry room has them.
const LEAST_BLOCKS: usize = 4;

pub(super) struct Floor {
    /// Where the decay meets the noise, or the end of the response.
    pub frame: usize,
    /// The energy of the noise in one frame; 0 if the response ends before it meets any.
    pub noise: f64,
    pub late_decay: Line,
}

/// `energy` is the squared response of one band, from its onset. `None` if no decay stands out.
pub(super) fn find_floor(energy: &[f64], rate: u32, band: Band) -> Option<Floor> {
    let last_part = ((1.0 - NOISE_SHARE) * energy.len() as f64) as usize;
    let mut noise_db = decibels(mean(&energy[last_part..]));
    let period = (f64::from(rate) / band.centre_hz()).ceil() as usize;
    let mut decay = first_line(energy, noise_db, period + rate as usize / 100, period)?;
    let mut noise_start = last_part;
    for _ in 0..ITERATIONS {
        noise_start = decay.frame_at(noise_db - CLEARANCE_DB) as usize;
        noise_db = decibels(mean(&energy[noise_start.min(last_part)..]));
        let envelope = Envelope::new(energy, (decay.frames_to_fall(BLOCK_DROP_DB) as usize).max(period));
        let bottom_db = noise_db + CLEARANCE_DB / 2.0;
        decay = envelope.fit_between(bottom_db + LATE_RANGE_DB, bottom_db).unwrap_or(decay);
    }
    let frame = (decay.frame_at(noise_db) as usize).min(energy.len());
    let noise = if noise_start <= last_part { from_decibels(noise_db) } else { 0.0 };
    Some(Floor { frame, noise, late_decay: decay })
}

fn first_line(energy: &[f64], noise_db: f64, longest_block: usize, shortest_block: usize) -> Option<Line> {
    std::iter::successors(Some(longest_block), |block| {
        Some(block / 2).filter(|&half| half >= shortest_block / 2 && half > 0)
    })
    .find_map(|block| Envelope::new(energy, block).fit_between(f64::INFINITY, noise_db + CLEARANCE_DB))
}

/// The level of the energy, averaged in blocks.
struct Envelope {
    block: usize,
    levels_db: Vec<f64>,
}

impl Envelope {
    fn new(energy: &[f64], block: usize) -> Self {
        Self { block, levels_db: energy.chunks_exact(block).map(|block| decibels(mean(block))).collect() }
    }

    /// The line through the blocks after the loudest, from where they pass one level to where they pass another.
    fn fit_between(&self, top_db: f64, bottom_db: f64) -> Option<Line> {
        let loudest = (0..self.levels_db.len()).max_by(|&a, &b| self.levels_db[a].total_cmp(&self.levels_db[b]))?;
        let blocks = self.passes(loudest, top_db)..self.passes(loudest, bottom_db);
        if blocks.len() < LEAST_BLOCKS {
            return None;
        }
        Line::fit(blocks.map(|index| ((index as f64 + 0.5) * self.block as f64, self.levels_db[index])))
    }

    /// The block that best parts those above a level from those below it. Unlike the first or the last crossing, it
    /// is moved neither by a gap between early reflections nor by a click in the noise.
    fn passes(&self, from: usize, level_db: f64) -> usize {
        let (mut lead, mut best) = (0, (0, from));
        for (index, &block_db) in self.levels_db.iter().enumerate().skip(from) {
            lead += if block_db > level_db { 1 } else { -1 };
            best = best.max((lead, index + 1));
        }
        best.1
    }
}

/// Whether a response is a few pulses with silence between them, as in a simulated free field. Its end is then not
/// noise, since noise would fill the gaps.
pub(super) fn is_separate_pulses(response: &[f32], rate: u32) -> bool {
    const GAP_DB: f64 = 30.0;
    const SHORTEST_MS: usize = 20;
    let block_energy = |block: &[f32]| block.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    let milliseconds: Vec<f64> = response.chunks((rate as usize).div_ceil(1000)).map(block_energy).collect();
    let end = mean(&milliseconds[((1.0 - NOISE_SHARE) * milliseconds.len() as f64) as usize..]);
    let filled = milliseconds.iter().filter(|&&energy| energy > end * from_decibels(-GAP_DB)).count();
    4 * filled < milliseconds.len() + SHORTEST_MS
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
