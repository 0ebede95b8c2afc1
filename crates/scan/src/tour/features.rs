//! Features of a photo, found on the six faces of a cube that is square to the walls.
//!
//! Seen square-on, a wall looks the same from everywhere but for its size. So blobs of every size, described by their
//! gradients after Lowe (2004), match between positions that are far apart.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};
use panaural_panorama::{Equirect, resize};
use panaural_room::{Edge, Outline};
use rayon::prelude::*;

use super::floor::FloorView;
use super::picture::Picture;
use crate::sight::Sight;

const PHOTO: Equirect = Equirect { width: 2048, height: 1024 };
const COARSE: Equirect = Equirect { width: 256, height: 128 };
const FOCAL_PX: f32 = 300.0;
/// The tangents up to which a face reaches, to each side and up. Neighbouring faces overlap widely.
const WALL_REACH: Vec2 = vec2(2.0, 1.1);
const LEVEL_REACH: Vec2 = vec2(1.6, 1.6);
/// The floor and the ceiling are seen at a slant, and so with less detail.
const LEVEL_FOCAL_PX: f32 = 200.0;
/// Below this sine of the elevation lie the tripod and its logo, which travel with the camera.
pub(super) const NADIR_FROM: f32 = -0.8;
const LEVELS: usize = 3;
const OCTAVES: usize = 4;
const FIRST_BLUR_PX: f32 = 1.4;
/// In the logarithm of the brightness.
const LEAST_CONTRAST: f32 = 0.004;
/// A blob that is longer than this many times its width is a line, along which it would slide.
const MOST_ELONGATION: f32 = 12.0;
/// So that one bookcase does not use up a face's share.
const TILE_PX: f32 = 100.0;
const MOST_IN_TILE: usize = 14;
const JAMB_COLUMNS: usize = 1440;

pub(super) const FLOOR: usize = 5;

/// Four by four cells, of eight directions each.
pub(super) type Descriptor = [u8; 128];

#[derive(Default)]
pub(super) struct Features {
    /// The direction of the first face, which most walls follow or cross.
    pub axis: f32,
    /// Four walls, anticlockwise, then the ceiling and the floor.
    pub faces: Vec<Vec<(Feature, Descriptor)>>,
    pub floor: FloorView,
    /// By azimuth and [`Height`], how strong an upright line is.
    upright_lines: Vec<[f32; 2]>,
    /// The logarithms of red, green and blue, on a coarse grid along the room's axes.
    colours: Vec<Vec3>,
}

/// Where an upright line is sought.
#[derive(Clone, Copy)]
pub(super) enum Height {
    /// Mostly below the horizon, where a door has its jambs.
    Low,
    /// Above it, where little hides a corner.
    High,
}

#[derive(Clone, Copy)]
pub(super) struct Feature {
    pub direction: Vec3,
    /// Its size for each metre of its distance.
    pub size: f32,
    /// By the position's own scan.
    pub distance_m: f32,
    pub is_on_floor: bool,
    pub is_on_ceiling: bool,
}

impl Features {
    pub fn find(sight: &Sight, outline: &Outline) -> Self {
        let photo = resize(sight.photo.expect("a position has its photo"), PHOTO.width, PHOTO.height);
        // In the logarithm, a change of exposure leaves all differences as they are.
        let lightness: Vec<f32> =
            photo.pixels().map(|pixel| (pixel.0.map(f32::from).iter().sum::<f32>() / 3.0 + 20.0).ln()).collect();
        let camera_from_room = sight.cloud.cloud_from_camera.conjugate();
        let toward = |direction: Vec3| -> f32 {
            let around = PHOTO.neighbours(PHOTO.pixel(camera_from_room * direction));
            around.into_iter().map(|(index, share)| share * lightness[index]).sum()
        };
        let axis = main_axis(outline.edges().map(|edge| (edge, edge.length())));
        let on_face = |face: usize| {
            let (axes, reach, focal_px) = match face {
                0..4 => ([Vec3::X, Vec3::NEG_Y, Vec3::NEG_Z], WALL_REACH, FOCAL_PX),
                _ => {
                    ([if face == FLOOR { Vec3::NEG_Z } else { Vec3::Z }, Vec3::X, Vec3::Y], LEVEL_REACH, LEVEL_FOCAL_PX)
                }
            };
            let turn = Quat::from_rotation_z(axis + if face < 4 { face as f32 * FRAC_PI_2 } else { 0.0 });
            let [ahead, right, down] = axes.map(|each| turn * each);
            let ray =
                |pixel: Vec2| ahead + right * (pixel.x / focal_px - reach.x) + down * (pixel.y / focal_px - reach.y);
            let size = (2.0 * reach * focal_px).as_usizevec2().to_array();
            let feature = |(pixel, blur_px, descriptor): (Vec2, f32, Descriptor)| {
                let (direction, length) = ray(pixel).normalize_and_length();
                let point = sight.cloud.toward(direction).point;
                let is_on_floor = (point.z / sight.storey.below + 1.0).abs() < 0.03;
                let is_on_ceiling = point.z > 0.97 * sight.storey.above;
                let size = blur_px / focal_px / length;
                let feature = Feature { direction, size, distance_m: point.length(), is_on_floor, is_on_ceiling };
                (direction.z > NADIR_FROM && feature.distance_m > 0.0).then_some((feature, descriptor))
            };
            blobs(Picture::from_fn(size, |pixel| toward(ray(pixel).normalize())))
                .into_iter()
                .filter_map(feature)
                .collect()
        };
        let upright_line = |column: usize| {
            let [left, right] =
                [-1.0, 1.0].map(|side| Vec2::from_angle((column as f32 + side) * TAU / JAMB_COLUMNS as f32 - PI));
            let step = |row: i32| [left, right].map(|heading| toward(heading.extend(0.02 * row as f32).normalize()));
            let capped = |[left, right]: [f32; 2]| (left - right).clamp(-0.15, 0.15);
            [
                (-12..4).map(step).map(|sides| capped(sides).abs()).sum(),
                (0..16).map(step).map(capped).sum::<f32>().abs(),
            ]
        };
        let coarse = resize(&photo, COARSE.width, COARSE.height);
        let colour = |at: u32| {
            let direction =
                camera_from_room * COARSE.direction(vec2((at % COARSE.width) as f32, (at / COARSE.width) as f32));
            let value = |index: usize| Vec3::from(coarse.as_raw().as_chunks::<3>().0[index].map(f32::from));
            let around = COARSE.neighbours(COARSE.pixel(direction)).into_iter();
            (around.map(|(index, share)| share * value(index)).sum::<Vec3>() + 20.0).map(f32::ln)
        };
        Self {
            axis,
            floor: FloorView::new(toward, |direction| {
                sight.cloud.toward(direction).point.z < -0.9 * sight.storey.below
            }),
            colours: (0..COARSE.width * COARSE.height).map(colour).collect(),
            faces: (0..6).into_par_iter().map(on_face).collect(),
            upright_lines: (0..JAMB_COLUMNS).map(upright_line).collect(),
        }
    }

    #[cfg(test)]
    pub fn blank() -> Self {
        Self { upright_lines: vec![[0.0; 2]; JAMB_COLUMNS], ..Self::default() }
    }

    pub fn colour(&self, direction: Vec3) -> Vec3 {
        COARSE.neighbours(COARSE.pixel(direction)).into_iter().map(|(index, share)| share * self.colours[index]).sum()
    }

    pub fn upright_line(&self, azimuth: f32, height: Height) -> f32 {
        let column = ((azimuth + PI).rem_euclid(TAU) / TAU * JAMB_COLUMNS as f32).round() as usize;
        self.upright_lines[column % JAMB_COLUMNS][height as usize]
    }
}

/// The direction, up to quarter turns, that the most weight of these walls follows.
pub(super) fn main_axis(walls: impl Iterator<Item = (Edge, f32)>) -> f32 {
    let fourfold: Vec<Vec2> =
        walls.map(|(edge, weight)| weight * Vec2::from_angle(4.0 * edge.along().to_angle())).collect();
    let agreeing = |lead: &Vec2| fourfold.iter().filter(|other| lead.angle_to(**other).abs() < 0.2).sum::<Vec2>();
    fourfold.iter().map(agreeing).max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Vec2::X).to_angle() / 4.0
}

/// That of the floor or the ceiling, when the room is turned anticlockwise by a quarter.
pub(super) fn turned(descriptor: &Descriptor) -> Descriptor {
    std::array::from_fn(|at| {
        let (y, x, direction) = (at / 32, at / 8 % 4, at % 8);
        descriptor[(3 - x) * 32 + y * 8 + (direction + 6) % 8]
    })
}

/// The extremes of the difference of Gaussians: the place, the blur and the descriptor of each.
fn blobs(picture: Picture) -> Vec<(Vec2, f32, Descriptor)> {
    let blur_at = |level: f32| FIRST_BLUR_PX * (level / LEVELS as f32).exp2();
    let (mut base, mut octaves, mut found) = (picture.blurred(FIRST_BLUR_PX), Vec::new(), Vec::new());
    for octave in 0..OCTAVES {
        let mut levels = vec![base];
        for level in 1..LEVELS + 3 {
            let more = (blur_at(level as f32).powi(2) - blur_at(level as f32 - 1.0).powi(2)).sqrt();
            levels.push(levels[level - 1].blurred(more));
        }
        let differences: Vec<Vec<f32>> = levels
            .windows(2)
            .map(|pair| pair[1].values.iter().zip(&pair[0].values).map(|(a, b)| a - b).collect())
            .collect();
        for (level, three) in differences.windows(3).enumerate() {
            let at_level = |(contrast, peak): (f32, Vec3)| (contrast, octave, level + 1, peak);
            found.extend(extremes(three, levels[0].width).map(at_level));
        }
        base = levels[LEVELS].halved();
        octaves.push(levels);
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut counts = std::collections::BTreeMap::new();
    let described = found.into_iter().filter_map(|(_, octave, level, peak)| {
        let (step, blur_px) = ((octave as f32).exp2(), blur_at(level as f32 + peak.z));
        let count: &mut usize = counts.entry((step * peak.truncate() / TILE_PX).as_ivec2().to_array()).or_default();
        *count += 1;
        let describe = || octaves[octave][level].describe(peak.truncate(), blur_px);
        (*count <= MOST_IN_TILE).then(|| (step * peak.truncate(), step * blur_px, describe()))
    });
    described.collect()
}

/// Those of the middle one of three levels: the contrast of each, and its place, with the share of a level as z.
fn extremes(three: &[Vec<f32>], width: usize) -> impl Iterator<Item = (f32, Vec3)> {
    const MARGIN: usize = 5;
    let (below, own, above) = (&three[0], &three[1], &three[2]);
    let inner = (MARGIN..own.len() / width - MARGIN).flat_map(move |y| y * width + MARGIN..(y + 1) * width - MARGIN);
    inner.filter(move |&at| own[at].abs() > LEAST_CONTRAST).filter_map(move |at| {
        let value = own[at];
        let is_beaten = |level: &Vec<f32>| {
            [at, at - width, at + width]
                .iter()
                .any(|&row| level[row - 1..=row + 1].iter().any(|other| (other - value) * value > 0.0))
        };
        if [own, below, above].into_iter().any(is_beaten) {
            return None;
        }
        let before = vec3(own[at - 1], own[at - width], below[at]);
        let after = vec3(own[at + 1], own[at + width], above[at]);
        let curvature = before + after - 2.0 * value;
        let twist = (own[at + width + 1] + own[at - width - 1] - own[at + width - 1] - own[at - width + 1]) / 4.0;
        let (trace, determinant) = (curvature.x + curvature.y, curvature.x * curvature.y - twist * twist);
        let peak = vec3((at % width) as f32, (at / width) as f32, 0.0) + (before - after) / (2.0 * curvature);
        (trace * trace < (MOST_ELONGATION + 2.0) * determinant && peak.is_finite()).then_some((value.abs(), peak))
    })
}

impl Picture {
    fn describe(&self, middle: Vec2, blur_px: f32) -> Descriptor {
        let last = vec2(self.width as f32, (self.values.len() / self.width) as f32) - 2.0;
        let mut sums = [0.0f32; 128];
        for offset in (0..256).map(|at| vec2((at % 16) as f32, (at / 16) as f32) - 7.5) {
            let pixel = (middle + 0.9 * blur_px * offset).round().clamp(Vec2::ONE, last).as_usizevec2();
            let at = pixel.y * self.width + pixel.x;
            let slope = vec2(
                self.values[at + 1] - self.values[at - 1],
                self.values[at + self.width] - self.values[at - self.width],
            );
            let weight = slope.length() * (-offset.length_squared() / 128.0).exp();
            let bin = (offset / 4.0 + 1.5).extend(slope.to_angle().rem_euclid(TAU) * 8.0 / TAU);
            for corner in
                (0..8).map(|bits| bin.floor() + vec3((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32))
            {
                if (0.0..4.0).contains(&corner.x) && (0.0..4.0).contains(&corner.y) {
                    let index = corner.y as usize * 32 + corner.x as usize * 8 + corner.z as usize % 8;
                    sums[index] += weight * (1.0 - (bin - corner).abs()).element_product();
                }
            }
        }
        // Roots keep one strong edge from deciding the comparison.
        let total = sums.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        sums.map(|sum| (700.0 * (sum / total).sqrt()) as u8)
    }
}
