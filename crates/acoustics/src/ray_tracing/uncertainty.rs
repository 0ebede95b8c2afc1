//! The standard error that the rays leave at a listener, by the jackknife over their populations.

use std::ops::RangeInclusive;

use panaural_signal::{Band, PerBand};
use panaural_spatial::{Arrival, LateField};

use super::Receiver;
use crate::decay::bins_for_60_db;
use crate::scene::Scene;

/// The decay is read from bins this many times as long as the late field's.
const COARSENING: usize = 4;
/// T30 jumps where a step of the decay lies at the end of its range, as an echo makes one along a corridor. The jackknife
/// overlooks such a jump, so each replicate is moved out to about this many standard errors, and the result scaled back.
const PROBED_ERRORS: f64 = 3.0;
const FEWEST_TO_PROBE: usize = 8;
const BANDS: RangeInclusive<Band> = Band::Hz125..=Band::Hz4000;

/// Each is a share of the value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uncertainty {
    pub energy: PerBand,
    pub t30: PerBand,
}

impl Uncertainty {
    /// Each receiver has heard one population, and there are at least two.
    pub(crate) fn of(scene: &Scene, arrivals: &[Arrival], receivers: &[Receiver]) -> Self {
        let bin_s = COARSENING as f64 * LateField::BIN_S;
        let bins = receivers.iter().map(|receiver| receiver.energy().len().div_ceil(COARSENING)).max().unwrap_or(0);
        let bin_m = bin_s as f32 * scene.speed_of_sound;
        let step = scene.through_air(bin_m);
        let through_air: Vec<PerBand> = std::iter::successors(Some(scene.through_air(0.5 * bin_m)), |&left| {
            Some((left * step).map(|left| left.max(1e-20)))
        })
        .take(bins)
        .collect();
        let coarse = |receiver: &Receiver| {
            let mut echogram = vec![PerBand::default(); bins];
            for (bin, &energy) in receiver.energy().iter().enumerate() {
                echogram[bin / COARSENING] += energy * through_air[bin / COARSENING];
            }
            echogram
        };
        let parts: Vec<Vec<PerBand>> = receivers.iter().map(coarse).collect();
        let mut discrete = vec![PerBand::default(); bins];
        for arrival in arrivals.iter().filter(|_| bins > 0) {
            discrete[((arrival.time_s / bin_s) as usize).min(bins - 1)] += arrival.gain * arrival.gain;
        }

        let count = parts.len() as f64;
        // A few populations say too little of the noise to be stretched.
        let stretch = if parts.len() >= FEWEST_TO_PROBE { PROBED_ERRORS * (count - 1.0).sqrt() } else { 1.0 };
        let errors = PerBand::from_fn(|band| {
            let of = |part: &Vec<PerBand>, bin: usize| f64::from(part[bin][band]);
            let late: Vec<f64> = (0..bins).map(|bin| parts.iter().map(|part| of(part, bin)).sum()).collect();
            let without = |part: &Vec<PerBand>| {
                let change = |bin: usize| stretch * ((late[bin] - of(part, bin)) * count / (count - 1.0) - late[bin]);
                let echogram: Vec<f64> = (0..bins).map(|bin| of(&discrete, bin) + late[bin] + change(bin)).collect();
                [echogram.iter().sum(), bins_for_60_db(&echogram).unwrap_or(1.0)]
            };
            let replicates: Vec<[f64; 2]> = parts.iter().map(without).collect();
            [0, 1].map(|which| {
                let mean = replicates.iter().map(|each| each[which]).sum::<f64>() / count;
                let squares: f64 = replicates.iter().map(|each| (each[which] - mean).powi(2)).sum();
                ((squares * (count - 1.0) / count / mean.powi(2).max(f64::MIN_POSITIVE)).sqrt() / stretch) as f32
            })
        });
        Self { energy: errors.map(|[energy, _]| energy), t30: errors.map(|[_, t30]| t30) }
    }

    /// That of the energy and that of T30, each as the root mean square over the octaves from 125 Hz to 4 kHz.
    pub(crate) fn pooled(&self) -> [f32; 2] {
        let bands = || Band::ALL.into_iter().filter(|band| BANDS.contains(band));
        [self.energy, self.t30]
            .map(|errors| (bands().map(|band| errors[band].powi(2)).sum::<f32>() / bands().count() as f32).sqrt())
    }
}
