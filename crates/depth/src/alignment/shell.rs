//! What the floor and the ceiling tell about the alignment.
//!
//! Across the columns, a tilt between the cameras looks much like a lean of the baseline, and in a bare room or with
//! errors of stitching the two get confused. Along the columns it is plain: it turns floor and ceiling into a wedge.

use glam::{Vec2, Vec3};

use crate::least_squares::{LeastSquares, robust_weight};
use crate::matching::Matches;
use crate::plane::{Kind, Place, Plane, Sample};
use crate::sphere::Sphere;

/// The sines of the elevations between which floor and ceiling are looked for.
const RISES: std::ops::Range<f32> = 0.3..0.92;
const MOST_SAMPLES: usize = 700;
/// A plane must hold this share of the matches on its side, and be within this many radians of square to the baseline.
const LEAST_SHARE: f32 = 0.25;
const STEEPEST: f32 = 0.3;
/// Planes at a wider angle are a roof or a flight of stairs.
const WIDEST_WEDGE: f32 = 0.2;
/// How far a match may be from the plane: as a share of the nearness, and in radians of disparity.
const TOLERANCES: (f32, f32) = (0.015, 0.0015);

/// In the rig's frame.
pub struct Shell {
    /// The normal of the floor and the ceiling, on the side of +z.
    pub normal: Vec3,
    /// The small turn of the second camera that makes the two parallel, if both were found.
    pub turn: Option<Vec3>,
}

pub fn find(matches: &Matches) -> Option<Shell> {
    match [1.0, -1.0].map(|side| main_plane(matches, side)) {
        [Some(above), Some(below)] if above.0.pole.angle_between(-below.0.pole) > WIDEST_WEDGE => None,
        [Some(above), Some(below)] => made_parallel([above, below]),
        [above, below] => {
            above.or(below).map(|(plane, _)| Shell { normal: (plane.pole / plane.pole.z).normalize(), turn: None })
        }
    }
}

/// The radians of disparity that a unit of nearness adds, near enough for weights and small corrections.
fn sensitivity(direction: Vec3, nearness: f32) -> f32 {
    direction.truncate().length() / (direction + nearness * Vec3::Z).length_squared()
}

fn main_plane(matches: &Matches, side: f32) -> Option<(Plane, Vec<Sample>)> {
    let (sphere, width) = (Sphere::new(matches.error.equirect()), matches.error.width);
    let rows = (0..matches.error.height).filter(|&y| RISES.contains(&(side * sphere.direction((0, y)).z)));
    let pixels = rows.flat_map(|y| (y % 4..width).step_by(4).map(move |x| (x, y)));
    // What has no disparity is fixed to the camera.
    let measured: Vec<_> = pixels.filter(|&at| matches.error[at].is_finite() && matches.disparity[at] > 1.0).collect();
    let sample = |&at: &(usize, usize)| {
        let (direction, nearness) = (sphere.direction(at), sphere.nearness(at.1, matches.disparity[at]));
        let tolerance = TOLERANCES.0 * nearness + TOLERANCES.1 / sensitivity(direction, nearness);
        Sample { direction, nearness, tolerance, weight: 1.0, place: Place::Inside }
    };
    let samples: Vec<_> = measured.iter().step_by(measured.len() / MOST_SAMPLES + 1).map(sample).collect();
    let (plane, support) = Kind::Sloped.consensus(&samples, &mut fastrand::Rng::with_seed(0))?;
    let is_main = support > LEAST_SHARE * samples.len() as f32 && plane.pole.angle_between(side * Vec3::Z) < STEEPEST;
    is_main.then_some((plane, samples))
}

/// Fits two heights, one normal, and a disparity that goes with the cosine of the azimuth, as a tilt's does.
fn made_parallel(sides: [(Plane, Vec<Sample>); 2]) -> Option<Shell> {
    let mut fitted: Option<[f32; 6]> = None;
    for _ in 0..4 {
        let mut unknowns = LeastSquares::new();
        for (index, (plane, samples)) in sides.iter().enumerate() {
            for sample in samples {
                let Vec3 { x, y, z } = sample.direction;
                let tilt = Vec2::new(x, y).normalize() / sensitivity(sample.direction, sample.nearness);
                let mut factors = [0.0, 0.0, plane.pole.z * x, plane.pole.z * y, tilt.x, tilt.y];
                factors[index] = z;
                let predicted = |fitted: [f32; 6]| fitted.iter().zip(factors).map(|(a, b)| a * b).sum::<f32>();
                let excess = fitted
                    .map_or(plane.excess(sample), |fitted| (predicted(fitted) - sample.nearness) / sample.tolerance);
                unknowns.add(factors, sample.nearness, robust_weight(excess) / sample.tolerance.powi(2));
            }
        }
        fitted = Some(unknowns.solve()?);
    }
    let [_, _, x, y, tilt_x, tilt_y] = fitted?;
    Some(Shell { normal: Vec3::new(x, y, 1.0).normalize(), turn: Some(Vec2::new(tilt_x, tilt_y).perp().extend(0.0)) })
}
