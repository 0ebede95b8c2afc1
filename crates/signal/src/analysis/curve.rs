//! Schroeder's backward integral, and the parameters that are read from it.

use std::f64::consts::{LOG10_E, TAU};

use realfft::num_complex::Complex64;

use super::line::Line;
use super::noise::Floor;
use super::{Measure, Unavailable, backward_sums, decibels, from_decibels};

/// ISO 3382-1 wants the noise 10 dB below the end of the evaluation range: 45 dB down for T30, 35 dB for T20.
const HEADROOM_DB: f64 = 10.0;
/// The standard counts that range from the peak. A strong direct sound makes the peak say too much, so the range is
/// also held to this much more than the curve itself falls.
const PEAK_ALLOWANCE_DB: f64 = 5.0;
/// Energy ratios need this range, so that no more than a tenth of the energy is extrapolated.
const RATIO_RANGE_DB: f64 = 15.0;
/// Late energy below this share of the whole is the filter's ringing or rounding.
const LEAST_LATE_SHARE: f64 = 1e-10;
/// A line is fitted to at most about this many points of the curve, which is smooth.
const FIT_POINTS: usize = 500;

/// The part of the decay curve to which a line is fitted.
#[derive(Clone, Copy)]
pub(super) struct DecayRange {
    from_db: f64,
    to_db: f64,
}

impl DecayRange {
    /// Starts just under 0 dB, to leave out the level stretch before the band's sound has come through the filter.
    pub const EARLY: Self = Self { from_db: -0.1, to_db: -10.1 };
    pub const T20: Self = Self { from_db: -5.0, to_db: -25.0 };
    pub const T30: Self = Self { from_db: -5.0, to_db: -35.0 };
}

pub(super) struct DecayCurve {
    rate: f64,
    /// The share of the energy that is still to come at each frame.
    remaining: Vec<f64>,
    /// The time constant, in frames, of the energy after the last frame.
    tail_frames: f64,
    pub range_db: f64,
    /// The whole energy, of which `remaining` holds shares.
    pub energy: f64,
}

impl DecayCurve {
    /// For a response that is complete and free of noise.
    pub fn of_whole(energy: &[f64], rate: u32) -> Self {
        Self::integrate(energy, rate, 0.0, 0.0)
    }

    /// Integrates up to the floor, and adds what the decay would have brought after it (ISO 3382-1, 5.3.3).
    pub fn above_floor(energy: &[f64], rate: u32, floor: &Floor) -> Result<Self, Unavailable> {
        let tail_frames = floor.late_decay.frames_to_fall(10.0 * LOG10_E);
        let tail = from_decibels(floor.late_decay.level_at(floor.frame as f64)) * tail_frames;
        let curve = Self::integrate(&energy[..floor.frame], rate, tail, tail_frames);
        let range_db = floor.peak_db.min(PEAK_ALLOWANCE_DB - decibels(curve.last()));
        if curve.last() < curve.remaining[0] { Ok(Self { range_db, ..curve }) } else { Err(Unavailable::NoDecay) }
    }

    fn integrate(energy: &[f64], rate: u32, tail: f64, tail_frames: f64) -> Self {
        let mut remaining = backward_sums(energy, tail);
        let energy = remaining[0];
        let scale = energy.max(f64::MIN_POSITIVE).recip();
        remaining.iter_mut().for_each(|value| *value *= scale);
        Self { rate: f64::from(rate), remaining, tail_frames, range_db: f64::INFINITY, energy }
    }

    fn last(&self) -> f64 {
        self.remaining[self.remaining.len() - 1]
    }

    fn require_range(&self, needed_db: f64) -> Result<(), Unavailable> {
        let (found_db, needed_db) = (self.range_db.floor(), needed_db.floor());
        if found_db < needed_db { Err(Unavailable::TooLittleDecay { found_db, needed_db }) } else { Ok(()) }
    }

    fn frames_in(&self, range: DecayRange) -> std::ops::Range<usize> {
        let frame_at = |limit: f64| self.remaining.partition_point(|&share| share > limit);
        frame_at(from_decibels(range.from_db))..frame_at(from_decibels(range.to_db))
    }

    /// The time that the curve takes to cross a range, as the time for 60 dB.
    pub fn crossing_time_s(&self, range: DecayRange) -> Measure {
        self.require_range(HEADROOM_DB - range.to_db)?;
        Ok(self.frames_in(range).len() as f64 / self.rate * 60.0 / (range.from_db - range.to_db))
    }

    pub fn duration_s(&self) -> f64 {
        (self.remaining.len() - 1) as f64 / self.rate
    }

    /// Schroeder's modulation transfer: the spectrum of the energy, with the tail past the floor in closed form.
    pub fn modulation_transfer(&self, hz: f64) -> f64 {
        let (per_frame, end) = (-TAU * hz / self.rate, self.remaining.len() - 1);
        let step = (self.rate / 2000.0).ceil() as usize;
        let piece = |from: usize| {
            let to = (from + step).min(end);
            Complex64::cis(per_frame * (from + to) as f64 / 2.0) * (self.remaining[from] - self.remaining[to])
        };
        let tail = Complex64::cis(per_frame * end as f64) / Complex64::new(1.0, -per_frame * self.tail_frames);
        ((0..end).step_by(step).map(piece).sum::<Complex64>() + tail * self.last()).norm()
    }

    pub fn decay_time_s(&self, range: DecayRange) -> Measure {
        self.require_range(HEADROOM_DB - range.to_db)?;
        let frames = self.frames_in(range);
        let stride = frames.len() / FIT_POINTS + 1;
        let line = Line::fit(frames.step_by(stride).map(|frame| (frame as f64, decibels(self.remaining[frame]))));
        let line = line.ok_or(Unavailable::FasterThanFilter)?;
        // A curve that runs level and then drops, as that of a held note does, gives a line that outlasts it.
        if line.frames_to_fall(range.from_db - range.to_db) > self.remaining.len() as f64 {
            return Err(Unavailable::NoDecay);
        }
        Ok(line.frames_to_fall(60.0) / self.rate)
    }

    pub fn late_share(&self, limit_s: f64) -> Option<f64> {
        self.remaining.get((limit_s * self.rate).round() as usize).copied()
    }

    pub fn clarity_db(&self, limit_s: f64) -> Measure {
        self.require_range(RATIO_RANGE_DB)?;
        match self.late_share(limit_s) {
            Some(late) if late >= 1.0 => Err(Unavailable::NoDecay),
            Some(late) if late > LEAST_LATE_SHARE => Ok(decibels((1.0 - late) / late)),
            _ => Err(Unavailable::NoLateSound { limit_ms: 1e3 * limit_s }),
        }
    }

    pub fn early_share(&self, limit_s: f64) -> Measure {
        self.require_range(RATIO_RANGE_DB)?;
        let frames_past_end = limit_s * self.rate - (self.remaining.len() - 1) as f64;
        Ok(1.0 - self.late_share(limit_s).unwrap_or_else(|| self.last() * (-frames_past_end / self.tail_frames).exp()))
    }

    /// By parts, the first moment of the energy is the area under the curve.
    pub fn centre_time_s(&self) -> Measure {
        self.require_range(RATIO_RANGE_DB)?;
        Ok((self.remaining[1..].iter().sum::<f64>() + self.last() * self.tail_frames) / self.rate)
    }
}
