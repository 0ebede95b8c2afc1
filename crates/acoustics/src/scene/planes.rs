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

pub struct Planes {
    pub mirrors: Vec<Mirror>,
    pub mirror_of_triangle: Vec<Option<MirrorId>>,
    pub creases: Vec<[Vec3; 2]>,
}

/// Triangles in one plane.
struct Patch {
    plane: Mirror,
    area: f32,
    triangles: Vec<u32>,
}

pub fn find(mesh: &Mesh) -> Planes {
    let (patches, creases) = grow_patches(mesh);
    let mut planes = join_coplanar(mesh, patches);
    planes.retain(|plane| plane.area >= SMALLEST_MIRROR_M2);
    planes.sort_by(|a, b| b.area.total_cmp(&a.area));
    let mut mirror_of_triangle = vec![None; mesh.triangles.len()];
    let mut mirrors = Vec::new();
    for (patch, id) in planes.iter().zip(1..=u8::MAX) {
        patch.triangles.iter().for_each(|&triangle| mirror_of_triangle[triangle as usize] = MirrorId::new(id));
        let corners = patch.triangles.iter().flat_map(|&triangle| mesh.corners(&mesh.triangles[triangle as usize]));
        mirrors.push(Mirror { bounds: Bounds::around(corners), ..patch.plane });
    }
    Planes { mirrors, mirror_of_triangle, creases }
}

/// Spreads from the largest triangles, whose planes are the most exact, over their neighbours. Also returns the
/// edges at which the spreading stopped.
fn grow_patches(mesh: &Mesh) -> (Vec<Patch>, Vec<[Vec3; 2]>) {
    let area_vectors: Vec<Vec3> = mesh.triangles.iter().map(|triangle| mesh.area_vector(triangle)).collect();
    let mut by_area: Vec<(f32, u32)> = area_vectors.iter().map(|vector| vector.length()).zip(0..).collect();
    by_area.sort_by(|a, b| b.0.total_cmp(&a.0));
    let neighbours = Neighbours::of(mesh);
    let mut patch_of = vec![None; mesh.triangles.len()];
    let (mut patches, mut creases) = (Vec::new(), Vec::new());
    for (_, seed) in by_area {
        if patch_of[seed as usize].is_some() {
            continue;
        }
        let this_patch = Some(patches.len() as u32);
        patch_of[seed as usize] = this_patch;
        let corners = mesh.corners(&mesh.triangles[seed as usize]);
        let normal = area_vectors[seed as usize].normalize_or(Vec3::Z);
        let plane = Mirror { normal, anchor: corners[0], bounds: Bounds::around(corners) };
        let mut triangles = vec![seed];
        let mut visited = 0;
        while let Some(&triangle) = triangles.get(visited) {
            visited += 1;
            for edge in edges(mesh.triangles[triangle as usize].corners) {
                let mut goes_on = false;
                for other in neighbours.on(edge).filter(|&other| other != triangle) {
                    let index = other as usize;
                    if patch_of[index].is_none()
                        && plane.holds(mesh.corners(&mesh.triangles[index]), area_vectors[index].normalize_or_zero())
                    {
                        patch_of[index] = this_patch;
                        triangles.push(other);
                    }
                    goes_on |= patch_of[index] == this_patch;
                }
                if !goes_on {
                    creases.push(edge);
                }
            }
        }
        let area = triangles.iter().map(|&triangle| area_vectors[triangle as usize].length()).sum();
        patches.push(Patch { plane, area, triangles });
    }
    creases.sort_unstable();
    creases.dedup();
    (patches, creases.into_iter().map(|edge| edge.map(|vertex| mesh.vertices[vertex as usize])).collect())
}

/// Joins patches that share a plane but no edge, such as the pieces of a wall between windows.
fn join_coplanar(mesh: &Mesh, mut patches: Vec<Patch>) -> Vec<Patch> {
    patches.sort_by(|a, b| b.area.total_cmp(&a.area));
    let mut planes: Vec<Patch> = Vec::new();
    for patch in patches {
        let corners = mesh.corners(&mesh.triangles[patch.triangles[0] as usize]);
        if let Some(known) = planes.iter_mut().find(|known| known.plane.holds(corners, patch.plane.normal)) {
            known.area += patch.area;
            known.triangles.extend(patch.triangles);
        } else if planes.len() < usize::from(u8::MAX) {
            planes.push(patch);
        }
    }
    planes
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
