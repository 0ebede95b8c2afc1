//! A mesh made light enough to put dozens in a room.

use std::collections::{BTreeSet, HashMap};

use glam::{IVec3, Mat3, Vec3, vec3};
use panaural_room::Bounds;

/// Vertices within a cell of this size become one. It keeps a chair's legs.
const CELL_M: f32 = 0.02;

pub(crate) struct Shape {
    /// As shares of the piece's box: x across, y from its back to its front, z up.
    pub vertices: Vec<Vec3>,
    /// The triangles of each part that has a finish of its own.
    pub parts: Vec<Vec<[u32; 3]>>,
}

impl Shape {
    /// After `rotation`, the file's y is up and its z points to the front.
    pub(super) fn read(mut obj: &[u8], rotation: Mat3, size: Vec3) -> Option<Self> {
        let options =
            tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
        let (objects, _) = tobj::load_obj_buf(&mut obj, &options, |_| Ok(Default::default())).ok()?;
        let positions = |mesh: &tobj::Mesh| -> Vec<Vec3> {
            let turned = mesh.positions.as_chunks().0.iter().map(|&position| rotation * Vec3::from_array(position));
            turned.map(|point| vec3(-point.x, point.z, point.y)).collect()
        };
        let bounds = Bounds::around(objects.iter().flat_map(|object| positions(&object.mesh)));
        if !bounds.size().is_finite() || bounds.size().min_element() <= 0.0 {
            return None;
        }

        let mut cells: HashMap<IVec3, u32> = HashMap::new();
        let mut sums: Vec<glam::Vec4> = Vec::new();
        let mut seen = BTreeSet::new();
        let mut parts = Vec::new();
        for object in &objects {
            let merge = |point: Vec3| {
                let share = (point - bounds.min) / bounds.size();
                let index = *cells.entry((share * size / CELL_M).as_ivec3()).or_insert_with(|| {
                    sums.push(glam::Vec4::ZERO);
                    sums.len() as u32 - 1
                });
                sums[index as usize] += share.extend(1.0);
                index
            };
            let merged: Vec<u32> = positions(&object.mesh).into_iter().map(merge).collect();
            let triangles =
                object.mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| merged[at as usize]));
            let is_new = |&corners: &[u32; 3]| {
                let mut sorted = corners;
                sorted.sort_unstable();
                sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted)
            };
            parts.push(triangles.filter(is_new).collect::<Vec<_>>());
        }
        parts.retain(|part| !part.is_empty());
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        Some(Self { vertices: sums.iter().map(|sum| sum.truncate() / sum.w).collect(), parts })
    }
}
