//! The directivity of a talker, modelled as a vibrating cap on a rigid sphere.
//!
//! Far away, the pressure at the angle θ from the mouth is in proportion to Σ (-i)ⁿ Uₙ Pₙ(cos θ) / hₙ′(ka). For a
//! cap of half-angle β, Uₙ = Pₙ₋₁(cos β) - Pₙ₊₁(cos β). The Pₙ are Legendre's polynomials and the hₙ spherical
//! Hankel functions of the first kind. A `DVec2` serves as a complex number, and `rotate` multiplies two.

use std::f64::consts::TAU;

use glam::DVec2;
use panaural_signal::PerBand;
use panaural_spatial::SPEED_OF_SOUND;
use panaural_spatial::sphere::legendre;

use super::pattern::Pattern;

const HEAD_RADIUS_M: f64 = 0.0875;
const MOUTH_RADIUS_M: f64 = 0.015;
const STEP_DEG: usize = 5;
/// The frequencies, in octaves from a band's centre, over which its energy is averaged.
const WITHIN_BAND: [f64; 3] = [-1.0 / 3.0, 0.0, 1.0 / 3.0];

pub fn pattern() -> Pattern {
    let series = PerBand::from_fn(|band| band.centre_hz()).map(|centre_hz| {
        WITHIN_BAND.map(|octaves| terms(TAU * centre_hz * octaves.exp2() / f64::from(SPEED_OF_SOUND) * HEAD_RADIUS_M))
    });
    let energy = |terms: &[DVec2], cosine: f64| {
        terms.iter().zip(legendre(cosine)).map(|(term, polynomial)| term * polynomial).sum::<DVec2>().length_squared()
    };
    let gain_at = |angle_deg: usize| {
        let cosine = (angle_deg as f64).to_radians().cos();
        PerBand::from_fn(|band| {
            let relative = series[band].iter().map(|terms| energy(terms, cosine) / energy(terms, 1.0));
            (relative.sum::<f64>() / WITHIN_BAND.len() as f64).sqrt() as f32
        })
    };
    Pattern::Axial((0..=180).step_by(STEP_DEG).map(|angle_deg| (angle_deg as f32, gain_at(angle_deg))).collect())
}

/// The factors of Pₙ(cos θ), as many as matter.
fn terms(ka: f64) -> Vec<DVec2> {
    let count = ka as usize + 16;
    let cap_cosine = (MOUTH_RADIUS_M / HEAD_RADIUS_M).asin().cos();
    // From P₋₁ = 1 on.
    let at_rim: Vec<f64> = [1.0].into_iter().chain(legendre(cap_cosine)).take(count + 2).collect();
    let wave = DVec2::from_angle(ka) / ka;
    let (mut previous, mut hankel, mut phase) = (wave, -wave.perp(), DVec2::X);
    let term = |order: usize| {
        let slope = previous - (order + 1) as f64 / ka * hankel;
        let inverse_slope = DVec2::new(slope.x, -slope.y) / slope.length_squared();
        let term = (at_rim[order] - at_rim[order + 2]) * phase.rotate(inverse_slope);
        (previous, hankel, phase) = (hankel, (2 * order + 1) as f64 / ka * hankel - previous, -phase.perp());
        term
    };
    (0..count).map(term).collect()
}
