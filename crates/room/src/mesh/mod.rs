//! Triangles, each on a named surface.

mod build;
mod convex;
mod doorway;
mod patch;
mod tidy;

use glam::Vec3;
use panaural_sets::DisjointSets;

pub(crate) use build::ring_normal;
pub(crate) use convex::{Polygon, area_of, evenly_spread, sample_of};
pub(crate) use patch::Rectangle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triangle {
    pub corners: [u32; 3],
    /// An index into [`Mesh::surface_names`].
    pub surface: u32,
}

/// A triangle mesh in metres, +z up. Nothing may rely on the winding of its triangles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<Triangle>,
    pub surface_names: Vec<String>,
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// With no points, `min` is above `max`.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        points.into_iter().fold(empty, |bounds, point| Self { min: bounds.min.min(point), max: bounds.max.max(point) })
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    pub fn holds(&self, point: Vec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub(crate) fn grown(&self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn centre(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }
}

impl Mesh {
    pub fn corners(&self, triangle: &Triangle) -> [Vec3; 3] {
        let [a, b, c] = triangle.corners;
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// At right angles to the triangle, to either side, and as long as its area.
    pub fn area_vector(&self, triangle: &Triangle) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        0.5 * (b - a).cross(c - a)
    }

    /// The area of one side of each surface, hidden parts included.
    pub fn surface_areas(&self) -> Vec<f32> {
        let mut areas = vec![0.0; self.surface_names.len()];
        for triangle in &self.triangles {
            areas[triangle.surface as usize] += f64::from(self.area_vector(triangle).length());
        }
        areas.into_iter().map(|area| area as f32).collect()
    }

    /// Each triangle's three edges, with the lower vertex first and the triangle's index, sorted.
    pub(crate) fn edges(&self) -> Vec<([u32; 2], usize)> {
        let mut edges: Vec<([u32; 2], usize)> = Vec::with_capacity(3 * self.triangles.len());
        for (index, &Triangle { corners: [a, b, c], .. }) in self.triangles.iter().enumerate() {
            edges.extend([(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], index)));
        }
        edges.sort_unstable();
        edges
    }

    /// Whether the triangles hang together by shared edges, with two at every edge.
    pub fn is_one_closed_shell(&self) -> bool {
        let mut shells = DisjointSets::new(self.triangles.len());
        for sharing in self.edges().chunk_by(|a, b| a.0 == b.0) {
            let [(_, first), (_, second)] = *sharing else { return false };
            shells.join(first, second);
        }
        shells.into_labels().iter().all(|&shell| shell == 0)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.vertices.iter().copied())
    }
}
