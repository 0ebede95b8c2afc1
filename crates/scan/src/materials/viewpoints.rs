//! The places from which a room was photographed, of which the nearest that sees a point speaks for it.

use glam::Vec3;
use panaural_room::raycast::Bvh;

use super::Evidence;

/// Each camera's position, with what its photo shows along the room's axes.
#[derive(Default)]
pub(crate) struct Viewpoints<'a>(pub Vec<(Vec3, &'a Evidence)>);

impl Viewpoints<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The index of the nearest camera that sees a point of the mesh, and the direction in which it does.
    pub fn best(&self, point: Vec3, bvh: &Bvh) -> Option<(usize, Vec3)> {
        let sightings = self.0.iter().enumerate().filter_map(|(index, (camera, evidence))| {
            let (direction, distance) = (point - camera).normalize_and_length();
            let is_seen = evidence.covers(direction) && bvh.nearest(*camera, direction, distance - 0.01).is_none();
            is_seen.then_some((distance, index, direction))
        });
        sightings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index, direction)| (index, direction))
    }
}
