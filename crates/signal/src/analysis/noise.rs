//! Where a decay meets the noise, by Lundeby's iteration.

use std::ops::Range;

use super::line::Line;
use super::{backward_sums, decibels};
use crate::Passband;

/// The noise is averaged over at least this share of the response, at its end.
pub(super) const NOISE_SHARE: f64 = 0.1;
/// Lines are fitted down to this far above the noise, and the noise is taken from where they are this far below it.
const CLEARANCE_DB: f64 = 10.0;
/// The late decay is fitted over this range.
const LATE_RANGE_DB: f64 = 20.0;
/// The envelope is averaged over the time in which the decay falls by this much.
const BLOCK_DROP_DB: f64 = 2.0;
const ITERATIONS: usize = 6;
/// A line needs this many blocks. The first blocks are shortened until a very dry room has them.
const LEAST_BLOCKS: usize = 4;
/// The two halves of a true noise floor differ by less than this.
const STEADY_DB: f64 = 2.0;

pub(super) struct Floor {
    /// Where the decay meets the noise, or where the response ends.
    pub frame: usize,
    pub late_decay: Line,
    /// How far the peak of the decay lies above its level at `frame`.
    pub peak_db: f64,
    is_steady: bool,
}

/// `energy` is the squared response of one band, from its onset. `None` if no decay stands out.
pub(super) fn find_floor(energy: &[f64], rate: u32, band: Passband) -> Option<Floor> {
    let to_come = backward_sums(energy, 0.0);
    let period = (f64::from(rate) * band.period_s()).ceil() as usize;
    let within = |tenths: usize| Energy {
        to_come: &to_come[..=energy.len() * tenths / 10],
        period,
        first_block: period + rate as usize / 100,
    };
    // Many published responses are faded out, so that their end is quieter than their noise. A steady floor is
    // therefore also sought with up to half of the response left off.
    (5..=10)
        .rev()
        .find_map(|tenths| within(tenths).floor().filter(|floor| floor.is_steady))
        .or_else(|| within(10).floor())
}

struct Energy<'a> {
    /// The energy from each frame on, so that any mean takes one subtraction.
    to_come: &'a [f64],
    /// The band's period in frames, which is the shortest useful average.
    period: usize,
    first_block: usize,
}

impl Energy<'_> {
    fn frames(&self) -> usize {
        self.to_come.len() - 1
    }

    fn level_db(&self, frames: Range<usize>) -> f64 {
        decibels((self.to_come[frames.start] - self.to_come[frames.end]) / frames.len() as f64)
    }

    fn envelope(&self, block: usize) -> Envelope {
        let levels_db: Vec<f64> =
            (0..self.frames() / block).map(|n| self.level_db(n * block..(n + 1) * block)).collect();
        let loudest = (0..levels_db.len()).max_by(|&a, &b| levels_db[a].total_cmp(&levels_db[b])).unwrap_or(0);
        Envelope { block, levels_db, loudest }
    }

    fn floor(&self) -> Option<Floor> {
        let end = self.frames();
        let last_part = ((1.0 - NOISE_SHARE) * end as f64) as usize;
        let mut noise_db = self.level_db(last_part..end);
        let mut envelopes = std::iter::successors(Some(self.first_block), |block| Some(block / 2))
            .take_while(|&block| 2 * block >= self.period)
            .map(|block| self.envelope(block));
        let (mut decay, peak_db) = envelopes.find_map(|envelope| {
            let line = envelope.fit_between(f64::INFINITY, noise_db + CLEARANCE_DB)?;
            Some((line, envelope.levels_db[envelope.loudest].max(line.start_db)))
        })?;

        let mut noise_start = last_part;
        for _ in 0..ITERATIONS {
            noise_start = decay.frame_at(noise_db - CLEARANCE_DB) as usize;
            noise_db = self.level_db(noise_start.min(last_part)..end);
            let envelope = self.envelope((decay.frames_to_fall(BLOCK_DROP_DB) as usize).max(self.period));
            let bottom_db = noise_db + CLEARANCE_DB / 2.0;
            decay = envelope.fit_between(bottom_db + LATE_RANGE_DB, bottom_db).unwrap_or(decay);
        }

        let frame = (decay.frame_at(noise_db) as usize).min(end);
        let middle = noise_start.min(end).midpoint(end);
        let is_steady = noise_start <= last_part
            && (self.level_db(noise_start..middle) - self.level_db(middle..end)).abs() < STEADY_DB;
        Some(Floor { frame, late_decay: decay, peak_db: peak_db - decay.level_at(frame as f64), is_steady })
    }
}

/// The level of the energy, averaged in blocks.
struct Envelope {
    block: usize,
    levels_db: Vec<f64>,
    loudest: usize,
}

impl Envelope {
    /// The line through the blocks after the loudest, from where they pass one level to where they pass another.
    fn fit_between(&self, top_db: f64, bottom_db: f64) -> Option<Line> {
        let blocks = self.passes(top_db)..self.passes(bottom_db);
        if blocks.len() < LEAST_BLOCKS {
            return None;
        }
        Line::fit(blocks.map(|index| ((index as f64 + 0.5) * self.block as f64, self.levels_db[index])))
    }

    /// The block that best parts those above a level from those below it. Unlike the first or the last crossing, it
    /// is moved neither by a gap between early reflections nor by a click in the noise.
    fn passes(&self, level_db: f64) -> usize {
        let (mut lead, mut best) = (0, (0, self.loudest));
        for (index, &block_db) in self.levels_db.iter().enumerate().skip(self.loudest) {
            lead += if block_db > level_db { 1 } else { -1 };
            best = best.max((lead, index + 1));
        }
        best.1
    }
}
