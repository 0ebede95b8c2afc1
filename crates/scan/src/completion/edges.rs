//! The photo's edges, which show what depth does not: a window in a wall, a screen on a cabinet.

use glam::{Vec2, vec2};
use image::RgbImage;
use panaural_panorama::{Equirect, resize};

/// Of lightness from 0 to 1, across two pixels. Noise and JPEG's blocks stay below it.
const FAINTEST_EDGE: f32 = 0.05;
/// Only the strongest edges are kept, so that a busy photo and a bare one look alike.
const MOST_EDGE_PIXELS: f32 = 0.05;

/// The lightness of each pixel of the grid, and whether an edge runs through it: a gradient that is greatest there,
/// as in Canny's detector.
pub(super) fn lightness_and_edges(photo: &RgbImage, grid: Equirect) -> Vec<(f32, bool)> {
    let photo = resize(photo, grid.width, grid.height);
    let lightness: Vec<f32> = photo.pixels().map(|pixel| pixel.0.map(f32::from).iter().sum::<f32>() / 765.0).collect();
    let pixels = || (0..grid.height as i32).flat_map(|y| (0..grid.width as i32).map(move |x| (x, y)));
    let sobel = |(x, y): (i32, i32)| {
        let at = |dx, dy| lightness[grid.index(x + dx, y + dy)];
        let (rising, falling) = (at(1, 1) - at(-1, -1), at(1, -1) - at(-1, 1));
        vec2(2.0 * (at(1, 0) - at(-1, 0)) + rising + falling, 2.0 * (at(0, 1) - at(0, -1)) + rising - falling) / 4.0
    };
    let gradients: Vec<Vec2> = pixels().map(sobel).collect();
    let ridge = |((x, y), gradient): ((i32, i32), &Vec2)| {
        let strength = gradient.length();
        let is_greatest = || {
            let across = (*gradient / strength).round().as_ivec2();
            [across, -across].iter().all(|step| gradients[grid.index(x + step.x, y + step.y)].length() <= strength)
        };
        if strength > FAINTEST_EDGE && is_greatest() { strength } else { 0.0 }
    };
    let ridges: Vec<f32> = pixels().zip(&gradients).map(ridge).collect();
    let rank = (MOST_EDGE_PIXELS * ridges.len() as f32) as usize;
    let weakest = *ridges.clone().select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1;
    lightness.into_iter().zip(ridges).map(|(lightness, ridge)| (lightness, ridge > weakest)).collect()
}
