//! A guess at the floor and the walls behind the furniture, which show when the viewer steps aside.

use std::collections::HashMap;

use glam::Vec3;
use image::{RgbImage, Rgba, RgbaImage};
use rayon::prelude::*;

/// How many seen points of a surface its hidden parts are painted from.
const WITNESSES: usize = 200;
/// Points nearer than this count about alike, which blurs away what hangs on the wall.
const BLUR_M: f32 = 0.5;
const UNSEEN_COLOUR: Vec3 = Vec3::splat(110.0);

/// Where a pixel's ray meets the shell.
#[derive(Clone, Copy)]
pub struct Sample {
    pub surface: u32,
    pub point: Vec3,
}

/// A picture like the photo that is opaque where the shell `is_hidden`. Its colours are the mean of what was seen of
/// the same surface nearby.
pub fn backdrop(photo: &RgbImage, samples: &[Option<Sample>], is_hidden: &[bool]) -> RgbaImage {
    let mut seen: HashMap<u32, Vec<(Vec3, Vec3)>> = HashMap::new();
    for ((sample, pixel), _) in samples.iter().zip(photo.pixels()).zip(is_hidden).filter(|(_, hidden)| !**hidden) {
        if let Some(Sample { surface, point }) = sample {
            seen.entry(*surface).or_default().push((*point, Vec3::from(pixel.0.map(f32::from))));
        }
    }
    let mut random = fastrand::Rng::with_seed(0);
    for witnesses in seen.values_mut() {
        random.seed(0);
        *witnesses = random.choose_multiple(witnesses.iter().copied(), WITNESSES);
    }

    let paint = |pixel: usize| {
        let known = samples[pixel].and_then(|sample| Some((sample.point, seen.get(&sample.surface)?)));
        let colour = known.map_or(UNSEEN_COLOUR, |(point, witnesses)| nearby_colour(point, witnesses));
        let [red, green, blue] = colour.to_array().map(|level| level as u8);
        Rgba([red, green, blue, if is_hidden[pixel] { u8::MAX } else { 0 }])
    };
    let pixels: Vec<Rgba<u8>> = (0..samples.len()).into_par_iter().map(paint).collect();
    RgbaImage::from_fn(photo.width(), photo.height(), |x, y| pixels[(y * photo.width() + x) as usize])
}

fn nearby_colour(point: Vec3, witnesses: &[(Vec3, Vec3)]) -> Vec3 {
    let (sum, total) = witnesses.iter().fold((Vec3::ZERO, 0.0), |(sum, total), &(place, colour)| {
        let weight = (point.distance_squared(place) + BLUR_M * BLUR_M).powi(2).recip();
        (sum + weight * colour, total + weight)
    });
    sum / total
}
