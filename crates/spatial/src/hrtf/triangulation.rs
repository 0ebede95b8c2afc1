//! Triangles between directions, and the search for the one that holds another direction.

use std::collections::HashMap;

use delaunator::Point;
use glam::{DVec3, Vec3};

use crate::Sector;

/// The Delaunay triangulation of directions that leave no hemisphere empty.
pub struct Triangulation {
    points: Vec<DVec3>,
    /// Corners run anticlockwise, seen from outside.
    triangles: Vec<[usize; 3]>,
    /// For each triangle, the one across the edge that faces each corner.
    neighbours: Vec<[usize; 3]>,
    /// A triangle in each sector, to start searches from.
    starts: [usize; Sector::COUNT],
}

impl Triangulation {
    pub fn new(directions: Vec<Vec3>) -> Self {
        let points: Vec<DVec3> = directions.iter().map(|direction| direction.as_dvec3().normalize()).collect();
        let triangles = delaunay(&points);
        let edge = |corners: &[usize; 3], facing: usize| (corners[(facing + 1) % 3], corners[(facing + 2) % 3]);
        let edges =
            triangles.iter().enumerate().flat_map(|(index, corners)| [0, 1, 2].map(|k| (edge(corners, k), index)));
        let owners: HashMap<_, _> = edges.collect();
        let across = |(from, to), own| owners.get(&(to, from)).copied().unwrap_or(own);
        let neighbours =
            triangles.iter().zip(0..).map(|(corners, own)| [0, 1, 2].map(|k| across(edge(corners, k), own))).collect();
        let mut triangulation = Self { points, triangles, neighbours, starts: [0; Sector::COUNT] };
        for sector in Sector::all() {
            triangulation.starts[sector.index()] = triangulation.walk_to(sector.centre()).0;
        }
        triangulation
    }

    /// The three directions around this one, with weights that sum to 1.
    pub fn around(&self, direction: Vec3) -> [(usize, f32); 3] {
        let (triangle, volumes) = self.walk_to(direction);
        let weights = volumes.map(|volume| volume.max(1e-30));
        let total: f64 = weights.iter().sum();
        [0, 1, 2].map(|corner| (self.triangles[triangle][corner], (weights[corner] / total) as f32))
    }

    /// Crosses edges toward a direction until it lies inside. Returns that triangle, and for each corner the volume
    /// that the direction spans with the other two.
    fn walk_to(&self, direction: Vec3) -> (usize, [f64; 3]) {
        let target = direction.as_dvec3();
        let volumes = |triangle: usize| {
            let [a, b, c] = self.triangles[triangle].map(|corner| self.points[corner]);
            [b.cross(c), c.cross(a), a.cross(b)].map(|normal| normal.dot(target))
        };
        let mut triangle = self.starts[Sector::of(direction).index()];
        for _ in 0..self.triangles.len() {
            match volumes(triangle).iter().position(|&volume| volume < -1e-12) {
                Some(corner) => triangle = self.neighbours[triangle][corner],
                None => break,
            }
        }
        (triangle, volumes(triangle))
    }
}

/// A stereographic projection keeps circles, and so Delaunay triangles. It is taken from the last point, which goes
/// to infinity and is joined to the outline of the rest.
fn delaunay(points: &[DVec3]) -> Vec<[usize; 3]> {
    let (&pole, rest) = points.split_last().expect("the directions cover the sphere");
    let (u, v) = pole.any_orthonormal_pair();
    // Measuring grids put many points on one circle. A nudge, far below what can be heard, settles the ties.
    let mut random = fastrand::Rng::with_seed(0);
    let mut nudged = |value: f64| value + 1e-7 * random.f64();
    let mut project = |point: &DVec3| {
        let scale = (1.0 - point.dot(pole)).recip();
        Point { x: nudged(point.dot(u) * scale), y: nudged(point.dot(v) * scale) }
    };
    let flat = delaunator::triangulate(&rest.iter().map(&mut project).collect::<Vec<_>>());
    let outline = flat.hull.iter().zip(flat.hull.iter().cycle().skip(1)).map(|(&from, &to)| [to, from, rest.len()]);
    let mut triangles: Vec<[usize; 3]> = flat.triangles.as_chunks().0.iter().copied().chain(outline).collect();
    let volume: f64 = triangles.iter().map(|&[a, b, c]| points[a].dot(points[b].cross(points[c]))).sum();
    if volume < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.swap(0, 1));
    }
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sphere::{direction, quadrature};

    #[test]
    fn the_corners_mix_to_the_direction_asked_for() {
        let axes: Vec<Vec3> = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect();
        let rings: Vec<Vec3> = quadrature(12).into_iter().map(|(point, _)| point).collect();
        let horizon = (0..360).map(|azimuth| direction(azimuth as f32, 0.0));
        let thin: Vec<Vec3> = [Vec3::Z, Vec3::NEG_Z].into_iter().chain(horizon).collect();
        for points in [axes, rings, thin] {
            let triangulation = Triangulation::new(points.clone());
            assert_eq!(triangulation.triangles.len(), 2 * points.len() - 4);
            for wanted in quadrature(19).into_iter().map(|(point, _)| point).chain(points.iter().copied()) {
                let mixed: Vec3 =
                    triangulation.around(wanted).iter().map(|&(index, weight)| weight * points[index]).sum();
                assert!(mixed.normalize().abs_diff_eq(wanted, 1e-4), "{wanted} became {mixed}");
            }
        }
    }
}
