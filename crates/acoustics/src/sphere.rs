//! Directions on the sphere.

use glam::Vec3;
pub use panaural_spatial::sphere::{spiral, spiral_point};

/// A direction drawn by Lambert's law: a point drawn evenly on a disc, lifted onto the hemisphere.
pub fn lambert(normal: Vec3, random: &mut fastrand::Rng) -> Vec3 {
    lifted(random.f32().sqrt() * square_to(normal, random.f32()), normal)
}

/// The unit vector above a point of the disc that lies square to `normal`.
#[inline(always)]
pub fn lifted(on_disc: Vec3, normal: Vec3) -> Vec3 {
    on_disc + (1.0 - on_disc.length_squared()).max(0.0).sqrt() * normal
}

/// The unit vector that lies a share of a whole turn round `normal`. It is arithmetic alone, so that it vectorises.
#[inline(always)]
pub fn square_to(normal: Vec3, turn: f32) -> Vec3 {
    let quarter = std::f32::consts::FRAC_PI_2 * (turn - 0.5);
    let sine = quarter * (1.0 - quarter * quarter * (1.0 / 6.0 - quarter * quarter * (1.0 / 120.0)));
    let (of_half, cosine_of_half) = (2.0 * sine * (1.0 - sine * sine).sqrt(), 1.0 - 2.0 * sine * sine);
    let (across, along) = normal.any_orthonormal_pair();
    (1.0 - 2.0 * of_half * of_half) * across + 2.0 * of_half * cosine_of_half * along
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_lamberts_law_is_two_thirds_of_the_normal() {
        let (normal, mut random) = (Vec3::new(2.0, -1.0, 2.0) / 3.0, fastrand::Rng::with_seed(1));
        let mean = (0..40_000).map(|_| lambert(normal, &mut random)).sum::<Vec3>() / 40_000.0;
        assert!(mean.distance(normal * 2.0 / 3.0) < 0.01);
    }
}
