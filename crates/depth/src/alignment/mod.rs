//! Finding how the two cameras stood, from the photos alone.

mod consensus;
mod corners;
mod pose;
mod rectification;
mod tracking;

use std::f32::consts::PI;

pub use rectification::Rectification;

use crate::least_squares::quantile;
use crate::matching::{Matches, match_columns};
use crate::sphere::Sphere;
use crate::views::{Pair, Views};
use crate::{StereoError, tripod};

/// The widest disparity in radians: a surface about 1.4 baselines away.
const WIDEST_DISPARITY: f32 = 0.7;
/// A pose that explains this share of the edges needs no rival.
const CONVINCING: f32 = 0.6;
/// One that explains less than this is not worth improving.
const HOPELESS: f32 = 0.05;
/// In a true pair a tenth of the edges have more disparity than this, in coarse pixels.
const LEAST_PARALLAX: f32 = 0.4;
/// Photos of one room share at least this much of their edges.
const LEAST_SHARED: f32 = 0.25;
/// The slope along the column, in grey levels per coarse pixel, from which a pixel counts as an edge.
const EDGE_SLOPE: f32 = 1.5;

pub struct Aligned {
    pub rectification: Rectification,
    /// The largest disparity that the pair shows, in radians.
    pub widest_disparity: f32,
}

/// A rectification tried on the coarse pair.
struct Trial {
    rectification: Rectification,
    pair: Pair,
    matches: Matches,
    /// The disparities of the edges that were matched, in pixels.
    disparities: Vec<f32>,
    /// The share of the edges that were matched.
    shared: f32,
}

pub fn align(views: &Views) -> Result<Aligned, StereoError> {
    let mut best: Option<Trial> = None;
    for pose in consensus::candidates(&corners::sightings(views.coarse())) {
        let mut trial = Trial::new(Rectification::new(pose), views.coarse());
        if (HOPELESS..CONVINCING).contains(&trial.shared) {
            trial = trial.improved(views);
        }
        best = best.filter(|best| best.shared >= trial.shared).or(Some(trial));
        if best.as_ref().is_some_and(|best| best.shared > CONVINCING) {
            break;
        }
    }
    let mut best = best.filter(|best| best.shared > LEAST_SHARED).ok_or(StereoError::DifferentScenes)?;
    let has_finer_level = views.search().first.width > best.pair.first.width;
    // What is left of a slight tilt could pass for the parallax of a far room.
    if !has_finer_level || quantile(&mut best.disparities, 0.9) < Some(5.0 * LEAST_PARALLAX) {
        best = best.improved(views);
    }
    if quantile(&mut best.disparities, 0.9) < Some(LEAST_PARALLAX) {
        return Err(StereoError::SamePhoto);
    }
    let widest = quantile(&mut best.disparities, 0.998).unwrap_or_default() * PI / best.pair.first.height as f32;

    let mut rectification = tracked(&best.rectification, &best.pair, &best.matches);
    if has_finer_level {
        let pair = rectification.apply(views.search());
        rectification = tracked(&rectification, &pair, &best.matches.doubled(&pair.first, &pair.second));
    }
    Ok(Aligned { rectification, widest_disparity: (1.25 * widest + 0.03).min(WIDEST_DISPARITY) })
}

fn tracked(rectification: &Rectification, pair: &Pair, matches: &Matches) -> Rectification {
    let sightings = tracking::sightings(rectification, pair, &matches.disparity);
    rectification.fitted(&sightings, 0.5 * PI / pair.first.height as f32)
}

impl Trial {
    fn improved(&self, views: &Views) -> Self {
        Self::new(tracked(&self.rectification, &self.pair, &self.matches), views.coarse())
    }

    fn new(rectification: Rectification, coarse: &Pair) -> Self {
        let pair = rectification.apply(coarse);
        let sphere = Sphere::new(pair.first.equirect());
        let matches =
            match_columns(&pair.first, &pair.second, (WIDEST_DISPARITY * sphere.pixels_per_radian()) as usize);
        let up = rectification.pose.rig_from_first * glam::Vec3::Z;
        let (smooth, mut edges, mut disparities) = (pair.first.blurred(0.25), 0, Vec::new());
        for at in (0..smooth.height).flat_map(|y| (0..smooth.width).step_by(2).map(move |x| (x, y))) {
            let slope = smooth.gradient(at).abs();
            let is_clear = (tripod::HIGHEST - 0.25..0.9).contains(&sphere.direction(at).dot(up));
            if is_clear && slope.y > EDGE_SLOPE.max(0.5 * slope.x) {
                edges += 1;
                disparities.extend(matches.error[at].is_finite().then_some(matches.disparity[at]));
            }
        }
        Self { shared: disparities.len() as f32 / edges.max(1) as f32, rectification, pair, matches, disparities }
    }
}
