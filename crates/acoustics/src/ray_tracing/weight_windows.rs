//! Weight windows: rays are split where the room is quiet, so that a listener there hears enough of them.
//!
//! Resampled by energy alone, nearly all rays stay near the source in a corridor, or in the livelier of two coupled rooms.

use glam::Vec3;
use panaural_room::raycast::{LANES, Lanes};

use super::flight::Packet;
use crate::scene::Scene;

/// The side of a cell, as a share of the room's size.
const CELL_IN_SIZES: f32 = 0.5;
const MOST_CELLS_ALONG: f32 = 32.0;
/// A cell with this share of the fullest one's energy is not yet quiet. The cells of an ordinary room differ less.
const QUIET: f32 = 0.25;
const MOST_SPLITTING: f32 = 64.0;

/// A grid over the room's bounds.
pub struct WeightWindows {
    origin: Vec3,
    cells_per_m: Vec3,
    counts: Vec3,
}

impl WeightWindows {
    pub fn new(scene: &Scene) -> Self {
        let size = scene.bounds.size().max(Vec3::ONE);
        let counts = (size / (CELL_IN_SIZES * scene.size_m)).round().clamp(Vec3::ONE, Vec3::splat(MOST_CELLS_ALONG));
        Self { origin: scene.bounds.min, cells_per_m: counts / size, counts }
    }

    /// Raises the importances of the rays whose flights end in quiet cells.
    #[inline(always)]
    pub fn split(&self, packets: &[Packet], importances: &mut [Lanes]) {
        let (mut cells, mut sums) =
            (vec![[0; LANES]; packets.len()], vec![0.0; self.counts.element_product() as usize]);
        for (packet, cells) in packets.iter().zip(&mut cells) {
            for (lane, cell) in cells.iter_mut().enumerate() {
                *cell = self.cell_of(packet.end_of(lane));
            }
        }
        let (cells, importances) = (cells.as_flattened(), importances.as_flattened_mut());
        cells.iter().zip(&*importances).for_each(|(&cell, importance)| sums[usize::from(cell)] += importance);
        let quiet = QUIET * sums.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        for sum in &mut sums {
            // The power of 3/4. One of 1 would fill all cells alike, and starve the loud ones, which feed the others.
            let root = (quiet / *sum).sqrt();
            *sum = (root * root.sqrt()).clamp(1.0, MOST_SPLITTING);
        }
        cells.iter().zip(importances).for_each(|(&cell, importance)| *importance *= sums[usize::from(cell)]);
    }

    #[inline(always)]
    fn cell_of(&self, point: Vec3) -> u16 {
        let place = (point - self.origin) * self.cells_per_m;
        let along = |place: f32, count: f32| place.max(0.0).min(count - 1.0).floor();
        let (x, y, z) = (along(place.x, self.counts.x), along(place.y, self.counts.y), along(place.z, self.counts.z));
        // Added to 2²³, a whole number stands in the lowest bits. A cast would not vectorise.
        (x + self.counts.x * (y + self.counts.y * z) + (1 << 23) as f32).to_bits() as u16
    }
}
