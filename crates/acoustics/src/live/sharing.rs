//! The mix of the tails that decays as a source's own would.
//!
//! The tails are uncorrelated, so their energies add. A source between one that is near the listener and
//! one round a corner then gets some of each.

use panaural_signal::{Band, PerBand};
use panaural_spatial::LateField;

use super::TAILS;

/// The decay curve is compared at these times, in pairs of octaves.
const TIMES_S: [f64; 10] = [0.0, 0.02, 0.04, 0.07, 0.11, 0.17, 0.26, 0.4, 0.7, 1.4];
const BANDS: [[Band; 2]; 4] = {
    use Band::*;
    [[Hz125, Hz250], [Hz500, Hz1000], [Hz2000, Hz4000], [Hz8000, Hz16000]]
};
/// The level counts so many times as much as a later point of the curve.
const LEVEL_WEIGHT: f32 = 6.0;
/// What lies below this share of the level hardly counts. T30 ends at 35 dB.
const FLOOR: f32 = 1e-4;
/// Beside a level of 1. It keeps a band that has no sound from counting.
const SILENCE: f32 = 1e-10;
const ROUNDS: usize = 40;

/// The energy that is still to come, by time and pair of octaves.
pub(super) struct DecayCurve([[f32; BANDS.len()]; TIMES_S.len()]);

impl DecayCurve {
    pub fn of(echogram: &[PerBand]) -> Self {
        Self(TIMES_S.map(|time_s| {
            let later = echogram.iter().skip((time_s / LateField::BIN_S) as usize);
            let sum = later.fold(PerBand::default(), |sum, &energy| sum + energy);
            BANDS.map(|[low, high]| sum[low] + sum[high])
        }))
    }

    /// The share of its energy for each tail, by least squares on the relative error, with no share below 0.
    pub fn shares(&self, tails: [Option<&Self>; TAILS]) -> [f32; TAILS] {
        let (mut products, mut targets) = ([[0.0; TAILS]; TAILS], [0.0; TAILS]);
        for (time, band) in (0..TIMES_S.len()).flat_map(|time| (0..BANDS.len()).map(move |band| (time, band))) {
            let unit = self.0[time][band] + FLOOR * self.0[0][band] + SILENCE;
            let offered = tails.map(|tail| tail.map_or(0.0, |tail| tail.0[time][band] / unit));
            let weight = if time == 0 { LEVEL_WEIGHT } else { 1.0 };
            for tail in 0..TAILS {
                targets[tail] += weight * offered[tail] * self.0[time][band] / unit;
                (0..TAILS).for_each(|other| products[tail][other] += weight * offered[tail] * offered[other]);
            }
        }
        let mut shares = [0.0; TAILS];
        for tail in (0..ROUNDS).flat_map(|_| 0..TAILS).filter(|&tail| products[tail][tail] > 0.0) {
            let reached: f32 = (0..TAILS).map(|other| products[tail][other] * shares[other]).sum();
            shares[tail] = (shares[tail] + (targets[tail] - reached) / products[tail][tail]).max(0.0);
        }
        // Where no mix has the decay, it is still to have the level.
        let level = |curve: &Self| curve.0[0].iter().sum::<f32>();
        let mixed: f32 = tails.iter().zip(shares).map(|(tail, share)| share * tail.map_or(0.0, level)).sum();
        shares.map(|share| if mixed > 0.0 { share * level(self) / mixed } else { 0.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_slope_is_mixed_from_its_two_decays() {
        let curve = |parts: &[(f32, f32)]| {
            let energy = |bin: usize| {
                let time_s = bin as f32 * LateField::BIN_S as f32;
                parts.iter().map(|(share, t60_s)| share * 1e-6f32.powf(time_s / t60_s) / t60_s).sum()
            };
            DecayCurve::of(&Vec::from_iter((0..2000).map(energy).map(PerBand::splat)))
        };
        let [short, long, longer] = [0.3, 1.2, 3.0].map(|t60_s| curve(&[(1.0, t60_s)]));
        let shares = curve(&[(0.9, 0.3), (0.1, 1.2)]).shares([Some(&longer), None, Some(&long), Some(&short)]);
        assert!(shares.iter().zip([0.0, 0.0, 0.1, 0.9]).all(|(found, part)| (found - part).abs() < 0.01), "{shares:?}");
        assert_eq!(curve(&[]).shares([Some(&short), None, None, None]), [0.0; TAILS]);
    }
}
