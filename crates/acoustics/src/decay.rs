//! The decay of simulated energy.

use std::f64::consts::LOG10_2;

use panaural_signal::{Band, PerBand};
use panaural_spatial::{LateField, SoundField};

/// T30 by ISO 3382-1, read from the field's energy before any microphone or filter.
///
/// A band has none if its energy does not go on falling past -35 dB: with no late sound, or cut off while loud.
pub fn t30_s(field: &SoundField) -> PerBand<Option<f32>> {
    let echogram = field.echogram();
    let has_late_sound = |band| field.late.energy().iter().any(|energy| energy[band] > 0.0);
    PerBand::from_fn(|band| {
        let energy: Vec<f64> = echogram.iter().map(|energy| f64::from(energy[band])).collect();
        let last_tenth: f64 = energy[energy.len() * 9 / 10..].iter().sum();
        let has_faded = last_tenth < 1e-4 * energy.iter().sum::<f64>();
        bins_for_60_db(&energy)
            .filter(|_| has_late_sound(band) && has_faded)
            .map(|bins| (bins * LateField::BIN_S) as f32)
    })
}

/// From the line that fits Schroeder's backward integral between -5 and -35 dB.
pub(crate) fn bins_for_60_db(energy: &[f64]) -> Option<f64> {
    let total: f64 = energy.iter().sum();
    let to_come = energy.iter().scan(total, |to_come, energy| Some(std::mem::replace(to_come, *to_come - energy)));
    let range = total * 10f64.powf(-3.5)..total * 10f64.powf(-0.5);
    let level_db = |left: f64| 10.0 * LOG10_2 * f64::from(((left / total) as f32).log2());
    let levels: Vec<f64> = to_come.filter(|to_come| range.contains(to_come)).map(level_db).collect();
    let count = levels.len() as f64;
    let moment: f64 = levels.iter().zip(0..).map(|(level, bin)| level * (f64::from(bin) - (count - 1.0) / 2.0)).sum();
    let slope = moment / (count * (count * count - 1.0) / 12.0);
    (levels.len() > 2 && slope < 0.0).then(|| -60.0 / slope)
}

/// Makes the sound fade faster by so many decibels a second, from `after_s` after the first arrival on.
pub fn steepen(field: &mut SoundField, db_per_s: PerBand, after_s: PerBand) {
    let start_s = field.arrivals.iter().map(|arrival| arrival.time_s).min_by(f64::total_cmp).unwrap_or(0.0);
    let energy_factor = |time_s: f64| {
        let elapsed_s = after_s.map(|after_s| ((time_s - start_s) as f32 - after_s).max(0.0));
        PerBand::from_fn(|band: Band| (-0.1 * std::f32::consts::LN_10 * db_per_s[band] * elapsed_s[band]).exp())
    };
    for arrival in &mut field.arrivals {
        arrival.gain = arrival.gain * energy_factor(arrival.time_s).map(f32::sqrt);
    }
    for (energy, bin) in field.late.energy_mut().iter_mut().zip(0..) {
        *energy = *energy * energy_factor((f64::from(bin) + 0.5) * LateField::BIN_S);
    }
}
