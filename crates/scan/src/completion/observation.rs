//! What the camera saw, as the volumes that the network takes.

use glam::{Vec3, Vec3Swizzles, vec2};
use panaural_panorama::Equirect;
use rayon::prelude::*;

use super::edges::lightness_and_edges;
use super::grid::{Grid, LEVELS, VOXEL_M};
use crate::layout::Layout;
use crate::sight::Sight;

pub(super) const CHANNELS: usize = 8;
/// In voxels: the paper's 0.24 m.
const TRUNCATION: f32 = 3.0;
/// Points are merged in cells of this size, and distances are measured to their means.
const CELL_M: f32 = VOXEL_M / 2.0;
const SIGHT_LINES: Equirect = Equirect { width: 512, height: 256 };
/// Against depth that was matched.
const GUESS_SUPPORT: f32 = 0.2;

pub(super) struct Observation {
    surfaces: Vec<Patch>,
    edges: Vec<Patch>,
    /// How far the camera saw along each of [`SIGHT_LINES`], or 0.
    ranges: Vec<f32>,
    camera_m: f32,
    pub layout: Layout,
    pub height_m: f32,
}

#[derive(Clone, Copy)]
struct Patch {
    point: Vec3,
    /// How much of its cell the depth covers.
    support: u8,
    /// 0 without a photo.
    lightness: u8,
}

struct Point {
    cell: [i16; 3],
    position: Vec3,
    area_m2: f32,
    lightness: f32,
    is_edge: bool,
}

impl Observation {
    pub fn new(sight: &Sight, layout: &Layout) -> Self {
        let (cloud, camera_m) = (sight.cloud, sight.storey.below);
        let looks = sight.photo.map(|photo| lightness_and_edges(photo, cloud.grid));
        let (min, max) = layout.outline.bounds();
        let (min, max) = (min.extend(0.0) - 0.5, max.extend(LEVELS as f32 * VOXEL_M) + 0.5);
        let point = |index: usize| {
            let sample = cloud.samples[index];
            let position = sample.point + Vec3::Z * camera_m;
            let (lightness, is_edge) = looks.as_ref().map_or((0.0, false), |looks| looks[index]);
            let trust = if sample.is_measured() { sample.weight } else { GUESS_SUPPORT };
            let area_m2 = trust * sample.point.length() * sample.point.xy().length() * cloud.row_angle().powi(2);
            let cell = (position / CELL_M).floor().as_i16vec3().to_array();
            let is_used = sample.weight > 0.0 && position.clamp(min, max) == position;
            is_used.then_some(Point { cell, position, area_m2, lightness, is_edge })
        };
        let mut points: Vec<Point> = (0..cloud.samples.len()).filter_map(point).collect();
        points.sort_by_key(|point| point.cell);
        let cells = || points.chunk_by(|a, b| a.cell == b.cell);
        let range = |line: u32| {
            let pixel = vec2((line % SIGHT_LINES.width) as f32, (line / SIGHT_LINES.width) as f32);
            cloud.toward(SIGHT_LINES.direction(pixel)).point.length()
        };
        Self {
            surfaces: cells().filter_map(|cell| Patch::of(cell.iter())).collect(),
            edges: cells().filter_map(|cell| Patch::of(cell.iter().filter(|point| point.is_edge))).collect(),
            ranges: (0..SIGHT_LINES.width * SIGHT_LINES.height).into_par_iter().map(range).collect(),
            camera_m,
            layout: layout.clone(),
            height_m: sight.storey.height(),
        }
    }

    /// [`CHANNELS`] values for each voxel. The first two are the flipped truncated signed distances of Song et al.: 1 at
    /// a surface or an edge, falling to 0 away from it, and negative where the camera did not see.
    pub fn volume(&self, grid: &Grid) -> Vec<f32> {
        let [surfaces, edges] = [&self.surfaces, &self.edges].map(|patches| nearest_patches(patches, grid));
        let mut volume = Vec::with_capacity(grid.columns() * LEVELS * CHANNELS);
        for column in 0..grid.columns() {
            let place = grid.place(column);
            let (reach_m, clearance_m) = (place.length(), self.layout.clearance(place));
            let sight_column = SIGHT_LINES.pixel(place.extend(0.0)).x.round() as i32;
            for level in 0..LEVELS {
                let height_m = level as f32 * VOXEL_M;
                let ray = vec2(reach_m, height_m - self.camera_m);
                let row = (0.5 - ray.to_angle() / std::f32::consts::PI) * SIGHT_LINES.height as f32;
                let range_m = self.ranges[SIGHT_LINES.index(sight_column, row as i32)];
                let seen_past_m = if range_m > 0.0 { range_m - ray.length() } else { -0.0 };
                let (surface, edge) = (surfaces[column * LEVELS + level], edges[column * LEVELS + level]);
                volume.extend([
                    surface.nearness().copysign(seen_past_m),
                    edge.nearness().copysign(seen_past_m),
                    surface.nearness() * surface.support(),
                    surface.nearness() * surface.lightness(),
                    seen_past_m / (seen_past_m.abs() + 0.3),
                    (clearance_m.min(self.height_m - height_m) / 0.5).tanh(),
                    height_m / 1.4 - 1.0,
                    (reach_m / 5.0).min(2.5) - 0.7,
                ]);
            }
        }
        volume
    }
}

impl Patch {
    fn of<'a>(points: impl Iterator<Item = &'a Point>) -> Option<Self> {
        let (mut area_m2, mut position, mut lightness) = (0.0, Vec3::ZERO, 0.0);
        for point in points {
            area_m2 += point.area_m2;
            position += point.area_m2 * point.position;
            lightness += point.area_m2 * point.lightness;
        }
        let byte = |share: f32| (255.0 * share) as u8;
        let support = byte((area_m2 / CELL_M.powi(2)).sqrt());
        (area_m2 > 0.0).then(|| Self { point: position / area_m2, support, lightness: byte(lightness / area_m2) })
    }
}

/// A patch's squared distance in the upper half, so that the least number is the nearest patch, with its looks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Nearest(u32);

impl Nearest {
    const STEPS_IN_A_SQUARE: f32 = 1024.0;

    fn square(voxels: f32) -> u32 {
        ((voxels * voxels * Self::STEPS_IN_A_SQUARE) as u32) << 16
    }

    fn nearness(self) -> f32 {
        1.0 - ((self.0 >> 16) as f32 / Self::STEPS_IN_A_SQUARE).sqrt() / TRUNCATION
    }

    fn support(self) -> f32 {
        f32::from((self.0 >> 8) as u8) / 255.0
    }

    fn lightness(self) -> f32 {
        f32::from(self.0 as u8) / 255.0
    }
}

fn nearest_patches(patches: &[Patch], grid: &Grid) -> Vec<Nearest> {
    const SPAN: usize = 2 * TRUNCATION as usize;
    let mut nearest = vec![Nearest(Nearest::square(TRUNCATION)); grid.columns() * LEVELS];
    for patch in patches {
        let centre = grid.coordinates(patch.point.xy()).extend(patch.point.z / VOXEL_M);
        let reached = |centre: f32, count: usize| {
            (centre - TRUNCATION + 1.0) as usize..((centre + TRUNCATION + 1.0) as usize).min(count)
        };
        let (rows, columns, levels) =
            (reached(centre.x, grid.counts[0]), reached(centre.y, grid.counts[1]), reached(centre.z, LEVELS));
        if rows.is_empty() || columns.is_empty() || levels.is_empty() {
            continue;
        }
        let looks = u32::from(patch.support) << 8 | u32::from(patch.lightness);
        let upright: [u32; SPAN] =
            std::array::from_fn(|step| Nearest::square((levels.start + step) as f32 - centre.z) | looks);
        for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let in_plan = Nearest::square(row as f32 - centre.x) + Nearest::square(column as f32 - centre.y);
            let voxels = &mut nearest[(row * grid.counts[1] + column) * LEVELS..][levels.clone()];
            voxels.iter_mut().zip(upright).for_each(|(voxel, upright)| *voxel = Nearest(in_plan + upright).min(*voxel));
        }
    }
    nearest
}
