//! A panorama whose finishes are known.

use fastrand::Rng;
use glam::{Quat, Vec3};
use image::{Rgb32FImage, RgbImage};
use panaural_room::Finish;

use crate::capture::{Flaws, develop};
use crate::chance::Chance;
use crate::stage::Stage;

#[derive(Clone)]
pub struct Snapshot {
    /// Level.
    pub photo: RgbImage,
    /// Row by row, where it is known.
    pub finishes: Vec<Option<Finish>>,
}

impl Stage {
    /// From [`Stage::camera`], by a camera of any quality.
    pub fn snapshot(&self, width: u32, seed: u64) -> Snapshot {
        let view = self.render(self.camera, Quat::IDENTITY, width);
        Snapshot { photo: by_any_camera(view.light, &mut Rng::with_seed(seed)), finishes: view.finishes }
    }
}

/// With any exposure, white balance, contrast, noise and compression.
pub(super) fn by_any_camera(mut light: Rgb32FImage, rng: &mut Rng) -> RgbImage {
    const MIDDLE_GREY: f32 = 0.2;
    let contrast = rng.between(0.85, 1.35);
    light.iter_mut().for_each(|light| *light = MIDDLE_GREY * (light.max(0.0) / MIDDLE_GREY).powf(contrast));
    let warmth = rng.between(-0.08, 0.2);
    let gain = Vec3::new(1.0 + warmth, 1.0, 1.0 - 1.5 * warmth) * rng.between(-0.9, 0.5).exp2();
    let flaws = Flaws { noise: rng.between(0.0, 2.0), jpeg_quality: Some(rng.u8(80..97)), ..Flaws::default() };
    develop(light, gain, &flaws, rng)
}
