//! Draws that `fastrand` lacks.

use std::f32::consts::TAU;

use fastrand::Rng;

/// From the standard normal distribution, by Box and Muller's method.
pub fn normal(rng: &mut Rng) -> f32 {
    (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (TAU * rng.f32()).cos()
}

pub fn between(low: f32, high: f32, rng: &mut Rng) -> f32 {
    low + (high - low) * rng.f32()
}

/// # Panics
/// If there is none.
pub fn one_of<'a, T>(items: &'a [T], rng: &mut Rng) -> &'a T {
    &items[rng.usize(..items.len())]
}
