//! Upright grids of voxels, at any place and heading in the room.

use glam::{Vec2, Vec3, vec2};

pub const VOXEL_M: f32 = 0.08;
/// The floor passes through the centres of the lowest.
pub const LEVELS: usize = 36;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The outer corner of the first column.
    pub corner: Vec2,
    /// The directions of its two axes, which may be mirrored.
    pub axes: [Vec2; 2],
    pub counts: [usize; 2],
}

impl Grid {
    /// Along the room's axes, with a column's corner at the camera, and a column to spare round the bounds.
    pub fn around((min, max): (Vec2, Vec2)) -> Self {
        let (first, last) = ((min / VOXEL_M).floor() - 1.0, (max / VOXEL_M).ceil() + 1.0);
        Self {
            corner: first * VOXEL_M,
            axes: [Vec2::X, Vec2::Y],
            counts: (last - first).to_array().map(|count| count as usize),
        }
    }

    pub fn columns(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    /// Columns are numbered with the second axis running fastest.
    pub fn place(&self, column: usize) -> Vec2 {
        let along = (vec2((column / self.counts[1]) as f32, (column % self.counts[1]) as f32) + 0.5) * VOXEL_M;
        self.corner + self.axes[0] * along.x + self.axes[1] * along.y
    }

    /// The centres of a column's voxels, from the floor up.
    pub fn centres(&self, column: usize) -> [Vec3; LEVELS] {
        let place = self.place(column);
        std::array::from_fn(|level| place.extend(level as f32 * VOXEL_M))
    }

    /// In voxels, with their centres on whole numbers.
    pub fn coordinates(&self, place: Vec2) -> Vec2 {
        Vec2::from_array(self.axes.map(|axis| axis.dot(place - self.corner))) / VOXEL_M - 0.5
    }

    /// The column nearest to some coordinates, unless they lie outside.
    pub fn column(&self, coordinates: Vec2) -> Option<usize> {
        let [first, second] = coordinates.round().as_ivec2().to_array().map(|at| at as usize);
        (first < self.counts[0] && second < self.counts[1]).then(|| first * self.counts[1] + second)
    }

    /// The number of the voxel that holds a point.
    pub fn voxel(&self, point: Vec3) -> Option<usize> {
        let level = Some((point.z / VOXEL_M).round() as isize as usize).filter(|&level| level < LEVELS)?;
        Some(self.column(self.coordinates(point.truncate()))? * LEVELS + level)
    }
}
