//! The classical estimates of a room's decay. Both assume a diffuse field.

use panaural_signal::{Band, PerBand};

use crate::{Air, Room, Survey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reverberation {
    /// Weighted by exposed area. Holes count as absorbing everything.
    pub mean_absorption: PerBand,
    /// `None` in a band in which nothing absorbs, so that sound never dies away.
    pub sabine_s: PerBand<Option<f32>>,
    pub eyring_s: PerBand<Option<f32>>,
}

impl Reverberation {
    pub fn estimate(room: &Room, survey: &Survey) -> Self {
        let absorption: Vec<PerBand> = room.surfaces.iter().map(|surface| surface.material.absorption).collect();
        Self::with_absorption(&absorption, &room.air, survey)
    }

    /// With some other absorption for each surface than its material's.
    pub fn with_absorption(absorption: &[PerBand], air: &Air, survey: &Survey) -> Self {
        let area_m2 = survey.exposed_m2.iter().sum::<f32>() + survey.holes_m2;
        let mean_absorption = PerBand::from_fn(|band| {
            let absorbed = absorption.iter().zip(&survey.exposed_m2).map(|(absorption, area)| absorption[band] * area);
            ((absorbed.sum::<f32>() + survey.holes_m2) / area_m2).min(1.0)
        });
        // Energy falls as exp(-c t (a S / 4V + m)), and 60 dB are a factor of exp(6 ln 10).
        let time = |exponent: f32, air_per_m: f32| {
            let loss_per_m = exponent * area_m2 / (4.0 * survey.volume_m3) + air_per_m;
            (loss_per_m > 0.0).then(|| 6.0 * std::f32::consts::LN_10 / (air.speed_of_sound() * loss_per_m))
        };
        let air_per_m = air.energy_loss_per_m();
        Self {
            mean_absorption,
            sabine_s: mean_absorption.zip_with(air_per_m, time),
            eyring_s: mean_absorption.map(|absorption| -(-absorption).ln_1p()).zip_with(air_per_m, time),
        }
    }
}

/// The Schroeder frequency, 2000 √(T / V), with T the mean of the times at 500 Hz and 1 kHz. Below it single modes
/// stand out, which rays cannot show.
pub fn schroeder_hz(decay_s: &PerBand<Option<f32>>, volume_m3: f32) -> Option<f32> {
    let middle_s = decay_s[Band::Hz500]?.midpoint(decay_s[Band::Hz1000]?);
    Some(2000.0 * (middle_s / volume_m3).sqrt())
}
