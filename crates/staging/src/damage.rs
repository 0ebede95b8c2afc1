//! True depth spoilt as a simple block matcher spoils it.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::vec2;
use panaural_room::Class;

use crate::chance::Chance;
use crate::render::DepthImage;
use crate::texture::noise;

/// The matcher imitated here has whole pixels of disparity on panoramas 1344 rows high, and this baseline.
const PIXEL_ANGLE: f32 = PI / 1344.0;
const BASELINE_M: f32 = 0.2;
const BLIND_POLE_DEG: f32 = 18.0;

/// Adds noise and steps that grow with distance. Leaves the poles and a fifth of the rest unknown, in patches and in
/// specks, and gives wrong values to as much again: to patches, most of all on the ceiling, to specks, and to windows.
pub fn damage(depth: &DepthImage, labels: &[Class], seed: u64) -> DepthImage {
    let mut rng = Rng::with_seed(seed);
    let [holes, errors, wrong_values, warp] = [(); 4].map(|()| rng.u32(..));
    let mut damaged = depth.clone();
    let rows = depth.height() as f32;
    for ((x, y, pixel), &class) in damaged.enumerate_pixels_mut().zip(labels) {
        let at = vec2(x as f32, y as f32 + 0.5) / rows;
        let patches = |scale: f32, seed| noise(at * scale, seed) + 0.5 * noise(at * 3.1 * scale, seed);
        let sine = (PI * at.y).sin();
        let disparity = BASELINE_M * sine / pixel[0] / PIXEL_ANGLE;
        let error_threshold = match class {
            Class::Ceiling => 0.25,
            Class::Window => -0.3,
            _ => 0.65,
        };
        let matched = if sine < BLIND_POLE_DEG.to_radians().sin() || patches(14.0, holes) > 0.55 || rng.happens(0.06) {
            None
        } else if patches(9.0, errors) > error_threshold {
            Some(disparity * (1.6 * noise((at * 25.0).floor(), wrong_values)).exp2())
        } else if rng.happens(0.05) {
            Some(rng.between(1.0, 150.0))
        } else {
            Some(disparity + 0.5 * rng.normal() + 0.4 * noise(at * 6.0, warp))
        };
        let whole_pixels = matched.map(f32::round).filter(|&disparity| disparity >= 1.0);
        pixel[0] = whole_pixels.map_or(0.0, |disparity| BASELINE_M * sine / (disparity * PIXEL_ANGLE));
    }
    damaged
}
