//! A lattice of points through a mesh, with the links between neighbours that no face cuts.
//!
//! Cutting links, unlike filling voxels, gives faces no thickness, so narrow passages stay open.

use glam::{DVec2, IVec3, UVec3, Vec3};
use panaural_sets::DisjointSets;

use crate::mesh::evenly_spread;
use crate::{Bounds, Mesh};

const USUAL_NODES: f32 = 16_000.0;
const MOST_NODES: f32 = 400_000.0;
/// At this spacing several links pass through any door.
const WIDEST_STEP_M: f32 = 0.35;
/// Where in its cell a node lies: near the middle, but on no round fraction, where modelled faces would be.
const PHASE: Vec3 = Vec3::new(0.5137, 0.4871, 0.5093);

pub(super) struct Lattice {
    counts: UVec3,
    first: Vec3,
    step: Vec3,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// For each axis, whether a face lies between this node and the one before it, or anywhere before the first.
    cut_before: [bool; 3],
    /// For the last node along each axis, whether a face lies anywhere after it.
    cut_after: [bool; 3],
    /// For each axis, in how many of its two directions there is a face, at any distance.
    pub closed_ends: [u8; 3],
}

impl Node {
    /// From 0 in the open to 6 in a closed space.
    pub fn enclosure(self) -> u32 {
        self.closed_ends.into_iter().map(u32::from).sum()
    }
}

impl Lattice {
    pub fn new(mesh: &Mesh, bounds: Bounds) -> Self {
        let size = bounds.size().max(Vec3::splat(0.01));
        let step_for = |nodes: f32| (size.element_product() / nodes).cbrt();
        let step = step_for(USUAL_NODES).min(WIDEST_STEP_M).max(step_for(MOST_NODES));
        let counts = (size / step).ceil().clamp(Vec3::splat(4.0), Vec3::splat(1000.0)).as_uvec3();
        let step = size / counts.as_vec3();
        let nodes = vec![Node::default(); counts.element_product() as usize];
        let mut lattice = Self { counts, first: bounds.min + PHASE * step, step, nodes };
        (0..3).for_each(|axis| lattice.cut_links(mesh, axis));
        lattice
    }

    pub fn step(&self) -> Vec3 {
        self.step
    }

    /// So many nodes in a row lie along x.
    pub fn row_length(&self) -> usize {
        self.counts.x as usize
    }

    pub fn position(&self, node: usize) -> Vec3 {
        self.cell(self.place(node)).min
    }

    /// How many steps a node lies from the first.
    pub fn place(&self, node: usize) -> IVec3 {
        let (node, counts) = (node as u32, self.counts);
        UVec3::new(node % counts.x, node / counts.x % counts.y, node / (counts.x * counts.y)).as_ivec3()
    }

    /// `None` beyond the lattice's edge.
    pub fn node_at(&self, place: IVec3) -> Option<usize> {
        let place = UVec3::try_from(place).ok().filter(|place| place.cmplt(self.counts).all())?;
        Some(place.dot(self.strides()) as usize)
    }

    /// The box between eight nodes, by the place of the least. It may lie beyond the lattice's edge.
    pub fn cell(&self, place: IVec3) -> Bounds {
        let min = self.first + place.as_vec3() * self.step;
        Bounds { min, max: min + self.step }
    }

    pub fn cell_of(&self, point: Vec3) -> IVec3 {
        ((point - self.first) / self.step).floor().as_ivec3()
    }

    /// The positions of `count` of the nodes, which must be at least one.
    pub fn spread_among(&self, nodes: &[usize], count: usize) -> Vec<Vec3> {
        let pick = |index| nodes[(evenly_spread(index).x * (nodes.len() - 1) as f32) as usize];
        (0..count).map(|index| self.position(pick(index))).collect()
    }

    /// The eight nodes round a point, the nearest first. Beyond the lattice's edge, some repeat.
    pub fn around(&self, point: Vec3) -> impl Iterator<Item = (usize, Vec3)> {
        let place = (point - self.first) / self.step;
        let last = (self.counts - 1).as_vec3();
        let near = (place + 0.5).floor();
        let far = near + (place - near).signum();
        [0, 1, 2, 4, 3, 5, 6, 7].into_iter().map(move |corner: u8| {
            let is_far = glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let cell = Vec3::select(is_far, far, near).clamp(Vec3::ZERO, last);
            (cell.as_uvec3().dot(self.strides()) as usize, self.first + cell * self.step)
        })
    }

    /// Calls `visit` with each unbroken run of nodes along an axis, and with the node that a face parts it from.
    pub fn for_each_run(&self, axis: usize, mut visit: impl FnMut(Run, Option<usize>)) {
        let (stride, count) = (self.strides()[axis] as usize, self.counts[axis] as usize);
        for first in self.line_starts(axis) {
            let mut start = 0;
            for end in 1..=count {
                if end == count || self.nodes[first + end * stride].cut_before[axis] {
                    let next = (end < count).then_some(first + end * stride);
                    visit((first + start * stride..first + end * stride).step_by(stride), next);
                    start = end;
                }
            }
        }
    }

    /// Whether all nodes are enclosed, with no face between any two, as in an empty box.
    pub fn is_one_closed_space(&self) -> bool {
        let cuts: usize = self.nodes.iter().flat_map(|node| node.cut_before).map(usize::from).sum();
        let lines: u32 = (0..3).map(|axis| self.counts.element_product() / self.counts[axis]).sum();
        // Each line of enclosed nodes has one cut before its first.
        cuts == lines as usize && self.nodes.iter().all(|node| node.closed_ends == [2; 3])
    }

    /// For each upright line, whether it lies beside the mesh: whether it can be reached from the lattice's edge without
    /// passing over, under or through a face.
    pub fn lines_beside_mesh(&self) -> Vec<bool> {
        let (columns, layer) = (self.counts.x as usize, self.strides().z as usize);
        let is_bare = |line: usize| self.nodes[line].closed_ends[2] == 0;
        let is_open_before =
            |line: usize, axis: usize| self.nodes[line..].iter().step_by(layer).all(|node| !node.cut_before[axis]);
        // Item 0 is what lies beyond the edge, and each line is the item after its number.
        let mut reached = DisjointSets::new(layer + 1);
        for line in (0..layer).filter(|&line| is_bare(line)) {
            for (axis, stride) in [(0, 1), (1, columns)] {
                let along = self.place(line)[axis] as u32;
                if is_open_before(line, axis) && (along == 0 || is_bare(line - stride)) {
                    reached.join(if along == 0 { 0 } else { line - stride + 1 }, line + 1);
                }
                let is_open_after = |node: &Node| !node.cut_after[axis];
                if along + 1 == self.counts[axis] && self.nodes[line..].iter().step_by(layer).all(is_open_after) {
                    reached.join(0, line + 1);
                }
            }
        }
        reached.into_labels()[1..].iter().map(|&label| label == 0).collect()
    }

    fn strides(&self) -> UVec3 {
        UVec3::new(1, self.counts.x, self.counts.x * self.counts.y)
    }

    fn line_starts(&self, axis: usize) -> impl Iterator<Item = usize> + use<> {
        let ((u, v), counts, strides) = (other_axes(axis), self.counts, self.strides());
        (0..counts[v]).flat_map(move |row| (0..counts[u]).map(move |at| (at * strides[u] + row * strides[v]) as usize))
    }

    fn cut_links(&mut self, mesh: &Mesh, axis: usize) {
        let ((u, v), strides, count) = (other_axes(axis), self.strides(), self.counts[axis]);
        // For each line, the first and the last node that has a face just before it; `count` stands for beyond the end.
        let mut extremes = vec![(u32::MAX, 0); (self.counts[u] * self.counts[v]) as usize];
        for triangle in &mesh.triangles {
            let corners = mesh.corners(triangle).map(|corner| ((corner - self.first) / self.step).as_dvec3());
            let flat = corners.map(|corner| DVec2::new(corner[u], corner[v]));
            rasterise(flat, [self.counts[u], self.counts[v]], |at, row, weights| {
                let depth: f64 = weights.iter().zip(corners).map(|(weight, corner)| weight * corner[axis]).sum();
                let after = ((depth + 1.0) as u32).min(count);
                let (first, last) = &mut extremes[(at + row * self.counts[u]) as usize];
                (*first, *last) = (after.min(*first), after.max(*last));
                let node = &mut self.nodes
                    [(at * strides[u] + row * strides[v] + after.min(count - 1) * strides[axis]) as usize];
                if after < count {
                    node.cut_before[axis] = true;
                } else {
                    node.cut_after[axis] = true;
                }
            });
        }
        for (start, (first, last)) in self.line_starts(axis).zip(extremes) {
            for along in 0..count {
                self.nodes[start + (along * strides[axis]) as usize].closed_ends[axis] =
                    u8::from(along >= first) + u8::from(along < last);
            }
        }
    }
}

pub(super) type Run = std::iter::StepBy<std::ops::Range<usize>>;

fn other_axes(axis: usize) -> (usize, usize) {
    [(1, 2), (0, 2), (0, 1)][axis]
}

/// Visits each whole point within a triangle, edges included, with its barycentric weights.
fn rasterise([a, b, c]: [DVec2; 3], counts: [u32; 2], mut visit: impl FnMut(u32, u32, [f64; 3])) {
    /// Closes the hairline cracks where one face's corner lies on another's edge.
    const OVERLAP: f64 = 1e-5;
    let twice_area = (b - a).perp_dot(c - a);
    if twice_area.abs() < 1e-9 {
        return;
    }
    let (min, max) = (a.min(b).min(c) - OVERLAP, a.max(b).max(c) + OVERLAP);
    let within = |axis: usize| (min[axis] + 1.0) as u32..((max[axis] + 1.0) as u32).min(counts[axis]);
    for row in within(1) {
        for at in within(0) {
            let point = DVec2::new(at.into(), row.into());
            let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(point - from) / twice_area);
            if weights.iter().all(|&weight| weight >= -OVERLAP) {
                visit(at, row, weights);
            }
        }
    }
}
