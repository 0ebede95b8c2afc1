//! Triangles gathered into planes, so that a wall is one reflector however it was cut up.

use std::num::NonZeroU8;

use glam::Vec3;
use panaural_room::{Bounds, Mesh};

/// A corner may lie this far off a plane: files round their coordinates, often to millimetres.
const FLATNESS_M: f32 = 0.002;
/// The cosine of the largest angle, 5°, between a plane and a triangle of it.
const LEAST_ALIGNMENT: f32 = 0.996;
/// A smaller plane is less than a Fresnel zone across for most of the spectrum, and is left to the rays.
const SMALLEST_MIRROR_M2: f32 = 0.25;

/// Counts from 1, so that a sequence of mirrors can be written in the bytes of a number.
pub type MirrorId = NonZeroU8;

/// All the triangles in one plane, joined or not.
#[derive(Clone, Copy)]
pub struct Mirror {
    pub normal: Vec3,
    pub anchor: Vec3,
    pub bounds: Bounds,
    pub area: f32,
}

impl Mirror {
    pub fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.anchor)
    }

    pub fn image_of(&self, point: Vec3) -> Vec3 {
        point - 2.0 * self.height_of(point) * self.normal
    }

    fn holds(&self, corners: [Vec3; 3], normal: Vec3) -> bool {
        self.normal.dot(normal).abs() > LEAST_ALIGNMENT
            && corners.iter().all(|&corner| self.height_of(corner).abs() < FLATNESS_M)
    }
}

/// Joined triangles in one plane.
pub struct Patch {
    pub plane: Mirror,
    pub triangles: Vec<u32>,
    pub rim: Vec<RimEdge>,
}

pub struct RimEdge {
    pub vertices: [u32; 2],
    pub middle: Vec3,
    pub length_m: f32,
    /// In the plane, away from the patch.
    pub outward: Vec3,
}

/// The largest first. Each spreads from its largest triangle, whose plane is the most exact.
pub fn patches(mesh: &Mesh) -> Vec<Patch> {
    let area_vectors: Vec<Vec3> = mesh.triangles.iter().map(|triangle| mesh.area_vector(triangle)).collect();
    let mut by_area: Vec<(f32, u32)> = area_vectors.iter().map(|vector| vector.length()).zip(0..).collect();
    by_area.sort_by(|a, b| b.0.total_cmp(&a.0));
    let neighbours = Neighbours::of(mesh);
    let corners_of = |triangle: u32| mesh.corners(&mesh.triangles[triangle as usize]);
    let mut seed_of = vec![None; mesh.triangles.len()];
    let mut patches = Vec::new();
    for (_, seed) in by_area {
        if seed_of[seed as usize].is_some() {
            continue;
        }
        seed_of[seed as usize] = Some(seed);
        let normal = area_vectors[seed as usize].normalize_or(Vec3::Z);
        let mut plane = Mirror { normal, anchor: corners_of(seed)[0], bounds: Bounds::around([]), area: 0.0 };
        let (mut triangles, mut rim, mut visited) = (vec![seed], Vec::new(), 0);
        while let Some(&triangle) = triangles.get(visited) {
            visited += 1;
            for edge in edges(mesh.triangles[triangle as usize].corners) {
                let mut goes_on = false;
                for other in neighbours.on(edge).filter(|&other| other != triangle) {
                    let owner = &mut seed_of[other as usize];
                    if owner.is_none() && plane.holds(corners_of(other), area_vectors[other as usize].normalize()) {
                        *owner = Some(seed);
                        triangles.push(other);
                    }
                    goes_on |= *owner == Some(seed);
                }
                if !goes_on {
                    rim.push(RimEdge::new(mesh, edge, corners_of(triangle)));
                }
            }
        }
        plane.bounds = Bounds::around(triangles.iter().flat_map(|&triangle| corners_of(triangle)));
        plane.area = triangles.iter().map(|&triangle| area_vectors[triangle as usize].length()).sum();
        patches.push(Patch { plane, triangles, rim });
    }
    patches.sort_by(|a, b| b.plane.area.total_cmp(&a.plane.area));
    patches
}

impl RimEdge {
    fn new(mesh: &Mesh, vertices: [u32; 2], triangle: [Vec3; 3]) -> Self {
        let [start, end] = vertices.map(|vertex| mesh.vertices[vertex as usize]);
        let inward: Vec3 = triangle.iter().map(|corner| corner - start).sum();
        let outward = -inward.reject_from(end - start).normalize_or_zero();
        Self { vertices, middle: start.midpoint(end), length_m: start.distance(end), outward }
    }
}

/// Joins patches that share a plane but no edge, such as the pieces of a wall between windows. Returns the planes
/// that are large enough, and the one of each patch.
pub fn mirrors(mesh: &Mesh, patches: &[Patch]) -> (Vec<Mirror>, Vec<Option<MirrorId>>) {
    let mut planes: Vec<Mirror> = Vec::new();
    let mut plane_of = |patch: &Patch| {
        let corners = mesh.corners(&mesh.triangles[patch.triangles[0] as usize]);
        let index = planes.iter().position(|plane| plane.holds(corners, patch.plane.normal));
        if index.is_none() && planes.len() < usize::from(u8::MAX) {
            planes.push(patch.plane);
            return Some(planes.len() - 1);
        }
        let plane = &mut planes[index?];
        let (known, added) = (plane.bounds, patch.plane.bounds);
        plane.bounds = Bounds::around([known.min, known.max, added.min, added.max]);
        plane.area += patch.plane.area;
        index
    };
    let plane_of_patch: Vec<Option<usize>> = patches.iter().map(&mut plane_of).collect();
    let mut mirrors = Vec::new();
    let id_of = |plane: Mirror| {
        (plane.area >= SMALLEST_MIRROR_M2).then(|| mirrors.push(plane))?;
        MirrorId::new(mirrors.len() as u8)
    };
    let ids: Vec<Option<MirrorId>> = planes.into_iter().map(id_of).collect();
    (mirrors, plane_of_patch.into_iter().map(|plane| ids[plane?]).collect())
}

/// Each with its lower vertex first.
fn edges([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
}

/// The triangles on each edge.
struct Neighbours {
    /// Each edge with a triangle on it, in order.
    entries: Vec<([u32; 2], u32)>,
    /// By vertex, where the edges that start at it begin.
    starts: Vec<usize>,
}

impl Neighbours {
    fn of(mesh: &Mesh) -> Self {
        let all = || mesh.triangles.iter().zip(0..).flat_map(|(each, id)| edges(each.corners).map(|edge| (edge, id)));
        let mut starts = vec![0; mesh.vertices.len() + 1];
        all().for_each(|([from, _], _)| starts[from as usize] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut entries = vec![([0; 2], 0); 3 * mesh.triangles.len()];
        for entry in all() {
            let start = &mut starts[entry.0[0] as usize];
            *start -= 1;
            entries[*start] = entry;
        }
        starts.windows(2).for_each(|range| entries[range[0]..range[1]].sort_unstable());
        Self { entries, starts }
    }

    fn on(&self, edge: [u32; 2]) -> impl Iterator<Item = u32> {
        let from_vertex = &self.entries[self.starts[edge[0] as usize]..self.starts[edge[0] as usize + 1]];
        let from_edge = &from_vertex[from_vertex.partition_point(|entry| entry.0 < edge)..];
        from_edge.iter().take_while(move |entry| entry.0 == edge).map(|entry| entry.1)
    }
}
