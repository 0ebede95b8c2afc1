//! Triangles, each on a named surface.

use glam::Vec3;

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

impl Mesh {
    pub fn corners(&self, triangle: &Triangle) -> [Vec3; 3] {
        triangle.corners.map(|vertex| self.vertices[vertex as usize])
    }
}
