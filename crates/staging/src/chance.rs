//! Drawing numbers and colours.

use fastrand::Rng;
use glam::Vec3;

pub(crate) trait Chance {
    fn between(&mut self, low: f32, high: f32) -> f32;
    fn happens(&mut self, probability: f32) -> bool;
    /// From the standard normal distribution.
    fn normal(&mut self) -> f32;
    /// A linear colour about as light as `lightness`, with channels up to `saturation` apart from it.
    fn colour(&mut self, lightness: f32, saturation: f32) -> Vec3;
}

impl Chance for Rng {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }

    fn happens(&mut self, probability: f32) -> bool {
        self.f32() < probability
    }

    fn normal(&mut self) -> f32 {
        (-2.0 * (1.0 - self.f32()).ln()).sqrt() * (std::f32::consts::TAU * self.f32()).cos()
    }

    fn colour(&mut self, lightness: f32, saturation: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| lightness * (1.0 + self.between(-saturation, saturation))))
    }
}
