//! Directions on the sphere.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3};

/// The direction number `index` of `count` that a Fibonacci spiral spreads evenly.
pub fn spiral_point(index: usize, count: usize) -> Vec3 {
    const GOLDEN_TURN: f64 = 0.381_966_011_250_105_1;
    let height = 1.0 - (2 * index + 1) as f32 / count as f32;
    let azimuth = TAU * (index as f64 * GOLDEN_TURN).fract() as f32;
    ((1.0 - height * height).sqrt() * Vec2::from_angle(azimuth)).extend(height)
}

pub fn spiral(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| spiral_point(index, count))
}

/// A direction drawn by Lambert's law: a point drawn evenly on a disc, lifted onto the hemisphere.
#[inline]
pub fn lambert(normal: Vec3, random: &mut fastrand::Rng) -> Vec3 {
    let (across, along) = normal.any_orthonormal_pair();
    loop {
        let point = IVec2::new(random.i32(..), random.i32(..)).as_vec2() / 2f32.powi(31);
        let height_squared = 1.0 - point.length_squared();
        if height_squared > 0.0 {
            return point.x * across + point.y * along + height_squared.sqrt() * normal;
        }
    }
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
