//! Which way is up, where the floor and ceiling are, and how noisy the depth is. None of it depends on the scale.

use glam::{DMat3, DVec3, Quat, Vec3, vec3};

use crate::ScanError;
use crate::cloud::{Cloud, Sample};

/// Heights are counted in bins of this ratio.
const BIN: f32 = 0.01;
const BINS: usize = 500;
/// Flatter rays meet mostly walls, and steeper ones the tripod and the blind spots of a vertical pair.
const SINE_OF_ELEVATION: std::ops::Range<f32> = 0.17..0.93;
/// A farther level wins over the most prominent one if it has this share of its prominence: a table may fill more of
/// the view than the floor does.
const LEAST_PROMINENCE: f32 = 0.35;
/// Over the room's height. Depth often comes with its floor and ceiling made flat, and they then hide its noise.
const LEAST_NOISE: f32 = 0.022;
const MOST_CEILING_SLOPE_DEG: f32 = 3.0;
/// Errors of stitching tilt the floor and ceiling of stereo depth by up to this much, and not the lines of its photo.
/// A tilt between the cameras also turns them against each other, into a wedge.
const MOST_WARP_DEG: f32 = 3.0;
pub(crate) const MOST_TILT_DEG: i32 = 12;

/// The floor and ceiling as the camera sees them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Storey {
    pub below: f32,
    pub above: f32,
    /// The spread of inverse distances on those two planes, in 1/m.
    noise: f32,
    /// The error of inverse distance that stitching leaves at least, in 1/m. It is 0 unless the depth is stereo's.
    pub bias: f32,
}

impl Storey {
    pub fn height(&self) -> f32 {
        self.below + self.above
    }

    /// After the cloud has changed a little.
    pub fn refined(self, cloud: &Cloud) -> Self {
        self.fitted(&steep_samples(cloud, 20_000))
    }

    fn fitted(self, samples: &[Sample]) -> Self {
        let below = refine_level(samples, -Vec3::Z, self.below, self.noise);
        let fitted = Self { below, above: refine_level(samples, Vec3::Z, self.above, self.noise), ..self };
        Self { noise: noise_on(&fitted, samples).max(LEAST_NOISE / fitted.height()), ..fitted }
    }

    pub fn with_ceiling(self, above: f32) -> Self {
        Self { above, ..self }
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self { below: self.below * factor, above: self.above * factor, noise: self.noise / factor, ..self }
    }

    /// How far off its surface a point at this distance may lie. Stereo's error grows with the square of distance.
    pub fn tolerance(&self, distance: f32) -> f32 {
        0.025 + distance * (0.01 + (self.noise.max(self.bias) * distance).min(0.1))
    }

    /// How far stitching may move a whole surface at this distance.
    pub fn bias_at(&self, distance: f32) -> f32 {
        distance * (self.bias * distance).min(0.1)
    }

    /// The share of the way to a point at which its ray meets the floor or ceiling.
    pub fn exit(&self, point: Vec3) -> f32 {
        (if point.z > 0.0 { self.above } else { self.below }) / point.z.abs()
    }
}

/// The turn that makes the floor and ceiling level. `by_lines` is the way up that the photo's upright lines give.
pub(crate) fn find_level(cloud: &Cloud, by_lines: Option<Vec3>) -> Result<Quat, ScanError> {
    let samples = steep_samples(cloud, 6000);
    let unit = typical_distance(&samples)?;
    let tilts = -MOST_TILT_DEG..=MOST_TILT_DEG;
    let ups =
        tilts.clone().flat_map(|x| tilts.clone().map(move |y| vec3(x as f32, y as f32, 1f32.to_degrees()).normalize()));
    let flatness = |up: Vec3| flatness(&samples, up, unit) + flatness(&samples, -up, unit);
    let (_, mut up) =
        ups.chain(by_lines).map(|up| (flatness(up), up)).max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are tilts");
    let samples = steep_samples(cloud, 60_000);
    let mut wedge = 0.0;
    for _ in 0..2 {
        let planes = [up, -up].map(|side| Some(fit_plane(&samples, side / farthest_level(&samples, side, unit)?)));
        let [Some((ceiling, ceiling_weight)), Some((floor, floor_weight))] = planes else { break };
        // Where they disagree, it is the ceiling that slopes.
        wedge = ceiling.angle_between(-floor);
        let is_parallel = wedge < MOST_CEILING_SLOPE_DEG.to_radians();
        let ceiling_weight = if is_parallel { ceiling_weight } else { 0.0 };
        up = (ceiling.normalize() * ceiling_weight - floor.normalize() * floor_weight).normalize_or(up);
    }
    let up = by_lines.filter(|by_lines| by_lines.angle_between(up) < MOST_WARP_DEG.to_radians() + wedge).unwrap_or(up);
    Ok(Quat::from_rotation_arc(up, Vec3::Z))
}

/// Roughly how far the floor lies below the camera. The cloud must be level.
pub(crate) fn find_floor(cloud: &Cloud) -> Result<f32, ScanError> {
    let samples = steep_samples(cloud, 60_000);
    let below = farthest_level(&samples, -Vec3::Z, typical_distance(&samples)?);
    below.filter(|&level| is_wide(&samples, -Vec3::Z, level)).ok_or(ScanError::NoPlane("floor"))
}

pub(crate) fn find_storey(cloud: &Cloud, below: f32) -> Result<Storey, ScanError> {
    let samples = steep_samples(cloud, 60_000);
    let above = ceiling_level(&samples, below).filter(|&level| is_wide(&samples, Vec3::Z, level));
    let above = above.ok_or(ScanError::NoPlane("ceiling"))?;
    Ok(Storey { below, above, noise: 0.0, bias: 0.0 }.fitted(&samples).fitted(&samples))
}

/// A plane is seen at many distances, unlike the rim of a dome.
fn is_wide(samples: &[Sample], side: Vec3, level: f32) -> bool {
    let on_level = samples.iter().filter(|sample| (sample.point.dot(side) / level - 1.0).abs() < PLANE_TOLERANCE);
    let distances = on_level.map(|sample| sample.point.length());
    distances.clone().fold(0.0, f32::max) > 1.1 * distances.fold(f32::MAX, f32::min)
}

fn noise_on(storey: &Storey, samples: &[Sample]) -> f32 {
    let mut errors: Vec<(f32, f32)> = (samples.iter())
        .filter(|sample| (storey.exit(sample.point) - 1.0).abs() < 0.12)
        .map(|sample| ((storey.exit(sample.point).recip() - 1.0).abs() / sample.point.length(), sample.weight))
        .collect();
    // Twice the median error takes in about five in six of a plane's points.
    2.0 * weighted_median(&mut errors).unwrap_or(0.0)
}

pub(crate) fn weighted_median(values: &mut [(f32, f32)]) -> Option<f32> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut remaining = values.iter().map(|(_, weight)| *weight as f64).sum::<f64>() / 2.0;
    let middle = values.iter().find(|(_, weight)| {
        remaining -= *weight as f64;
        remaining <= 0.0
    });
    middle.map(|(value, _)| *value)
}

/// Tukey's biweight: 1 for no error, falling to 0 at an error of 1.
pub(crate) fn biweight(error: f32) -> f32 {
    (1.0 - error * error).max(0.0).powi(2)
}

pub(crate) fn is_steep(sample: &Sample, up: Vec3) -> bool {
    SINE_OF_ELEVATION.contains(&sample.point.normalize().dot(up).abs())
}

fn steep_samples(cloud: &Cloud, about: usize) -> Vec<Sample> {
    let steep = cloud.known().filter(|sample| is_steep(sample, Vec3::Z));
    let stride = (steep.clone().count() / about) | 1;
    steep.step_by(stride).copied().collect()
}

pub(crate) fn typical_distance(samples: &[Sample]) -> Result<f32, ScanError> {
    let mut distances: Vec<_> = samples.iter().map(|sample| (sample.point.length(), sample.weight)).collect();
    weighted_median(&mut distances).filter(|_| samples.len() >= 200).ok_or(ScanError::TooLittleDepth)
}

/// The lowest bin holds heights of this share of the typical distance. What is nearer is the tripod.
const LOWEST_HEIGHT: f32 = 0.06;

/// For each height along `side`, the share of the samples that lie at it beyond what the heights around it have. Walls
/// spread evenly over heights, and so drop out.
fn prominences(samples: &[Sample], side: Vec3, unit: f32) -> Vec<f32> {
    let mut counts = [0.0; BINS];
    let mut total = f32::MIN_POSITIVE;
    for sample in samples.iter().filter(|sample| sample.point.dot(side) > unit * LOWEST_HEIGHT) {
        let bin = (sample.point.dot(side) / (unit * LOWEST_HEIGHT)).ln() / BIN;
        if let Some(count) = counts.get_mut(bin as usize) {
            // Below the camera, samples count more nearly by area, since a table under it can fill most of the view.
            let area = if side.z < 0.0 { (sample.point.length_squared() / unit.powi(2)).min(3.0) } else { 1.0 };
            *count += sample.weight * area;
            total += sample.weight * area;
        }
    }
    let mean = |bin: usize, reach: usize| {
        counts[bin.saturating_sub(reach)..(bin + reach + 1).min(BINS)].iter().sum::<f32>() / (2 * reach + 1) as f32
    };
    (0..BINS).map(|bin| (mean(bin, 1) + mean(bin, 3) - 2.0 * mean(bin, 12)) / total).collect()
}

/// The prominence of the most prominent height along `side`.
pub(crate) fn flatness(samples: &[Sample], side: Vec3, unit: f32) -> f32 {
    prominences(samples, side, unit).into_iter().fold(0.0, f32::max)
}

fn farthest_level(samples: &[Sample], side: Vec3, unit: f32) -> Option<f32> {
    let prominences = prominences(samples, side, unit);
    let highest = prominences.iter().copied().fold(0.0, f32::max);
    let is_peak = |bin: usize| {
        prominences[bin.saturating_sub(8)..(bin + 9).min(BINS)].iter().all(|&near| near <= prominences[bin])
    };
    let bin = (0..BINS).rfind(|&bin| prominences[bin] > LEAST_PROMINENCE * highest && is_peak(bin))?;
    Some(unit * LOWEST_HEIGHT * ((bin as f32 + 0.5) * BIN).exp())
}

/// A level is blurred by this share of its height, and by this much in the floor's depth over that height.
const LEVEL_BLUR: (f32, f32) = (0.03, 0.04);

/// The highest prominent level. Stereo's error is even in inverse height, so levels are counted there. In height itself
/// a hall's ceiling would be spread thin, and each whole pixel of a wrong disparity would make a sharp peak beyond it.
fn ceiling_level(samples: &[Sample], below: f32) -> Option<f32> {
    const STEP: f32 = 0.01;
    let mut counts = [0.0; 1200];
    for sample in samples.iter().filter(|sample| sample.point.z > 0.0) {
        if let Some(count) = counts.get_mut((below / sample.point.z / STEP).round() as usize) {
            *count += sample.weight;
        }
    }
    let reach = |bin: usize| LEVEL_BLUR.0 * bin as f32 + LEVEL_BLUR.1 / STEP;
    let prominence = |bin: usize| -> f32 {
        let kernel = |other: usize, reach: f32| biweight((other as f32 - bin as f32) / reach);
        let (narrow, wide) = (reach(bin), 3.0 * reach(bin));
        let near = bin.saturating_sub(wide as usize)..(bin + wide as usize + 1).min(counts.len());
        near.map(|other| counts[other] * (kernel(other, narrow) - kernel(other, wide) / 3.0)).sum()
    };
    let prominences: Vec<f32> = (0..counts.len()).map(prominence).collect();
    let least = LEAST_PROMINENCE * prominences.iter().copied().fold(0.0, f32::max);
    let is_peak =
        |bin: usize| prominences[bin] > least && prominences[bin] >= prominences[bin + 1].max(prominences[bin - 1]);
    // What lies within its own blur of infinity is no level.
    let farthest = (2.0 * LEVEL_BLUR.1 / STEP) as usize;
    (farthest..counts.len() - 1).find(|&bin| is_peak(bin)).map(|bin| below / (bin as f32 * STEP))
}

const PLANE_TOLERANCE: f32 = 0.05;

fn refine_level(samples: &[Sample], side: Vec3, mut level: f32, noise: f32) -> f32 {
    for _ in 0..6 {
        let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
        for sample in samples {
            let error = level / sample.point.dot(side) - 1.0;
            // The relative error to expect grows with distance, and toward the poles, where a vertical pair is blind.
            let expected = level / sample.point.normalize().dot(side);
            let tolerance = PLANE_TOLERANCE
                .max(3.0 * noise * expected * sample.point.length() / sample.point.truncate().length())
                .min(0.2);
            let weight = sample.weight * biweight(error / tolerance) / tolerance.powi(2);
            if weight > 0.0 {
                sum += (weight * error) as f64;
                total += weight as f64;
            }
        }
        level /= 1.0 + (sum / total) as f32;
    }
    level
}

/// Refines the plane of the points `p` with `plane · p = 1`, by robust least squares on inverse distance. Also returns
/// the weight of the points on it.
pub(crate) fn fit_plane(samples: &[Sample], mut plane: Vec3) -> (Vec3, f32) {
    let mut total = 0.0;
    for _ in 0..8 {
        let (mut normal_matrix, mut moments) = (DMat3::ZERO, DVec3::ZERO);
        total = 0.0;
        for sample in samples {
            let weight = sample.weight * biweight((plane.dot(sample.point) - 1.0) / PLANE_TOLERANCE);
            let (direction, distance) = sample.point.as_dvec3().normalize_and_length();
            let weighted = direction * weight as f64;
            normal_matrix += DMat3::from_cols(weighted * direction.x, weighted * direction.y, weighted * direction.z);
            moments += weighted / distance;
            total += weight;
        }
        let fitted = (normal_matrix.inverse() * moments).as_vec3();
        if fitted.is_finite() {
            plane = fitted;
        }
    }
    (plane, total)
}
