//! The broadband envelope of the tail.

use super::Tail;
use crate::{LateField, SoundField};

/// The envelope is smoothed over this share of the time since it began, on each side. Its ripple spreads each band
/// over its neighbours, which does no harm until they have decayed far apart.
const SMOOTHING_SHARE: f64 = 1.0 / 16.0;
const WIDEST_SMOOTHING_BINS: f64 = 12.0;

pub struct Envelope {
    /// The energy of all bands together, smoothed, in each bin of the field.
    pub energy: Vec<f32>,
    /// For each sample, the gain that gives white noise of power 1 that energy.
    pub gains: Vec<f32>,
}

impl Envelope {
    /// `None` if the field has no late energy.
    pub fn new(field: &SoundField, rate: u32) -> Option<Self> {
        let bins = field.late.energy().iter();
        let mut energy: Vec<f32> = bins.map(|bin| bin.0.iter().map(|energy| energy.max(0.0)).sum()).collect();
        let first = energy.iter().position(|&energy| energy > 0.0)?;
        // Twice a box is a triangle, whose spectrum falls faster.
        smooth(&mut energy[first..]);
        smooth(&mut energy[first..]);

        // The bin that the first arrival falls in cannot have been filled before it.
        let arrivals = field.arrivals.iter().filter(|arrival| arrival.is_audible());
        let earliest = arrivals.map(|arrival| arrival.time_s / LateField::BIN_S).fold(f64::MAX, f64::min);
        let start = if earliest as usize == first { earliest } else { first as f64 };

        let per_bin = f64::from(rate) * LateField::BIN_S;
        let knots = (first..energy.len()).map(|bin| {
            let middle = ((bin as f64).max(start) + bin as f64 + 1.0) / 2.0;
            (middle * per_bin, (energy[bin] / per_bin as f32).sqrt())
        });
        let gains = polyline(start * per_bin, knots, Tail::length(&field.late, rate));
        Some(Self { energy, gains })
    }

    /// For each sample, from 0 to 1, how freely the tail may be corrected there. A correction rings backward in
    /// time, and must not sound where the tail is still silent or much weaker than it is going to be.
    pub fn freedom(&self) -> Vec<f32> {
        let mut freedom = self.gains.clone();
        let mut loudest = f32::MIN_POSITIVE;
        for value in freedom.iter_mut().rev() {
            loudest = if *value > loudest { *value } else { loudest };
            *value = (2.0 * *value / loudest).min(1.0);
        }
        freedom
    }
}

/// Samples of the lines that rise from 0 at `start`, pass through knots of time and value, and end at 0.
fn polyline(start: f64, knots: impl Iterator<Item = (f64, f32)>, length: usize) -> Vec<f32> {
    let (mut values, mut from) = (vec![0.0; length], (start, 0.0));
    for to in knots.chain([(length as f64, 0.0)]) {
        let slope = (to.1 - from.1) / (to.0 - from.0) as f32;
        let first = from.1 + slope * (from.0.ceil() - from.0) as f32;
        let samples = values.get_mut(from.0.ceil() as usize..to.0.ceil() as usize).unwrap_or_default();
        samples.iter_mut().zip(0..).for_each(|(value, step)| *value = (first + slope * step as f32).max(0.0));
        from = to;
    }
    values
}

/// Averages over a box that widens with time. Its edges may lie inside a bin, so that it widens without steps.
fn smooth(energy: &mut [f32]) {
    // Summing from the quiet end keeps the digits that a difference of sums needs there.
    let mut remaining = vec![0.0; energy.len() + 2];
    (0..energy.len()).rev().for_each(|bin| remaining[bin] = remaining[bin + 1] + f64::from(energy[bin]));
    let after = |time: f64| {
        let bin = time as usize;
        remaining[bin] + (time - bin as f64) * (remaining[bin + 1] - remaining[bin])
    };
    let end = energy.len() as f64;
    for (bin, value) in energy.iter_mut().enumerate() {
        let (middle, reach) = (bin as f64 + 0.5, 0.5 + (bin as f64 * SMOOTHING_SHARE).min(WIDEST_SMOOTHING_BINS));
        let (from, to) = (middle - reach, (middle + reach).min(end));
        *value = ((after(from) - after(to)) / (to - from)).max(0.0) as f32;
    }
}
