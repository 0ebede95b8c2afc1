//! The boundary condition: how a surface reflects at each angle.
//!
//! Tables give absorption at random incidence. A real surface absorbs less than that head-on and more toward
//! grazing, and the difference decides the decay: sound that skims a wall meets it seldom, and with one coefficient
//! for all angles would outlast the rest by far. So mirror reflections follow a locally reacting surface of real
//! admittance β, whose pressure reflection is (cos θ - β) / (cos θ + β), with β chosen to give the table's mean.

use panaural_signal::PerBand;

/// The admittance at which such a surface absorbs most, 0.951 at random incidence.
const MOST_ABSORBENT: f64 = 0.638;
const LEAST_REFLECTANCE: f32 = 0.04878;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boundary {
    /// The share of energy that is reflected at random incidence.
    pub reflectance: PerBand,
    /// The share of reflected energy that is scattered.
    pub scattering: PerBand,
    pub admittance: PerBand,
}

impl Boundary {
    pub fn new(reflectance: PerBand, scattering: PerBand) -> Self {
        let admittance = reflectance.map(|reflectance| admittance_for(1.0 - f64::from(reflectance)) as f32);
        Self { reflectance, scattering, admittance }
    }

    #[inline]
    pub fn reflectance_at(&self, cosine: f32) -> PerBand {
        self.reflectance
            .zip_with(self.admittance, |reflectance, admittance| reflectance_at(reflectance, admittance, cosine))
    }
}

/// The share of a plane wave's energy that is reflected. `cosine` is taken from the normal.
#[inline(always)]
pub fn reflectance_at(reflectance: f32, admittance: f32, cosine: f32) -> f32 {
    let cosine = cosine.abs() + 1e-6;
    let pressure = (admittance - cosine) / (admittance + cosine);
    // A surface may absorb more than any β gives.
    let scale = if reflectance < LEAST_REFLECTANCE { reflectance * LEAST_REFLECTANCE.recip() } else { 1.0 };
    scale * pressure * pressure
}

/// Paris's mean over a diffuse field, in closed form.
fn mean_absorption(admittance: f64) -> f64 {
    8.0 * admittance * (1.0 + admittance / (1.0 + admittance) - 2.0 * admittance * admittance.recip().ln_1p())
}

/// The real admittance that absorbs so much at random incidence, or most.
pub fn admittance_for(absorption: f64) -> f64 {
    if absorption <= 0.0 {
        return 0.0;
    }
    // The mean is concave and starts as 8β, so Newton's method climbs to it from there without overshooting.
    let mut admittance = absorption / 8.0;
    for _ in 0..20 {
        let (found, step) = (mean_absorption(admittance), 1e-6 * admittance);
        if absorption - found < 1e-6 * absorption || admittance >= MOST_ABSORBENT {
            break;
        }
        admittance += (absorption - found) * step / (mean_absorption(admittance + step) - found);
    }
    admittance.min(MOST_ABSORBENT)
}

#[cfg(test)]
mod tests {
    use panaural_signal::Band;

    use super::*;

    #[test]
    fn the_mean_over_a_diffuse_field_is_the_tables_value() {
        for absorption in [0.0, 0.01, 0.1, 0.5, 0.9, 0.95, 0.98, 1.0] {
            let boundary = Boundary::new(PerBand::splat(1.0 - absorption), PerBand::splat(0.3));
            let reflected = |cosine: f32| boundary.reflectance_at(cosine)[Band::Hz500];
            // In a diffuse field, the square of the cosine is spread evenly.
            let cosines = (0..4000).map(|step| ((step as f32 + 0.5) / 4000.0).sqrt());
            assert!(cosines.clone().all(|cosine| reflected(cosine) <= 1.0));
            let mean = cosines.map(reflected).sum::<f32>() / 4000.0;
            assert!((1.0 - mean - absorption).abs() < 5e-4, "{absorption}: {mean}");
        }
    }
}
