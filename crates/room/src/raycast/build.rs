//! Sorting triangles into the hierarchy by the surface area heuristic.

use glam::{DVec3, Vec3, Vec3A};

use super::kernel::{Affine, Leaf, Node, WIDTH};
use super::{LEAF_FLAG, MAX_DEPTH};
use crate::Mesh;

const BINS: usize = 16;
/// Triangles grow by this share of the mesh's radius, some ten roundings of a coordinate, so that neighbours overlap.
pub const OVERLAP: f32 = 1e-6;
/// From this depth on, groups are halved, which brings 2³² triangles to their leaves within `MAX_DEPTH`.
const HEURISTIC_DEPTH: usize = MAX_DEPTH - 12;

#[derive(Clone, Copy)]
struct Bounds {
    lower: Vec3A,
    upper: Vec3A,
}

impl Bounds {
    const EMPTY: Self = Self { lower: Vec3A::INFINITY, upper: Vec3A::NEG_INFINITY };

    fn around(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.join(Self { lower: point, upper: point }))
    }

    fn join(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper) }
    }

    fn centre(self) -> Vec3A {
        0.5 * (self.lower + self.upper)
    }

    fn half_area(self) -> f32 {
        let size = (self.upper - self.lower).max(Vec3A::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    triangle: u32,
}

struct Group<'a> {
    bounds: Bounds,
    items: &'a mut [Item],
}

impl<'a> Group<'a> {
    fn new(items: &'a mut [Item]) -> Self {
        Self { bounds: items.iter().fold(Bounds::EMPTY, |bounds, item| bounds.join(item.bounds)), items }
    }
}

struct Builder<'a> {
    mesh: &'a Mesh,
    centre: Vec3,
    overlap: f32,
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

/// The nodes, the leaves, and the point from which their coordinates are measured.
pub fn hierarchy(mesh: &Mesh) -> (Vec<Node>, Vec<Leaf>, Vec3) {
    let mut items: Vec<Item> = (mesh.triangles.iter().map(|triangle| mesh.corners(triangle)).zip(0..))
        .filter(|([a, b, c], _)| (b - a).cross(c - a).length_squared().is_normal())
        .map(|(corners, triangle)| Item { bounds: Bounds::around(corners.map(Vec3A::from)), triangle })
        .collect();
    let whole = Group::new(&mut items);
    let centre = if whole.items.is_empty() { Vec3::ZERO } else { whole.bounds.centre().into() };
    let overlap = OVERLAP * 0.5 * whole.bounds.lower.distance(whole.bounds.upper);
    let mut builder = Builder { mesh, centre, overlap, nodes: Vec::new(), leaves: Vec::new() };
    builder.add_node(whole, 0);
    (builder.nodes, builder.leaves, centre)
}

impl Builder<'_> {
    fn add_node(&mut self, group: Group, depth: usize) -> u32 {
        let link = self.nodes.len();
        self.nodes.push(Node { faces: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], links: [0; WIDTH] });
        let children = divide(group, depth < HEURISTIC_DEPTH);
        for (lane, child) in children.into_iter().filter(|child| !child.items.is_empty()).enumerate() {
            let centre = Vec3A::from(self.centre);
            let lower = child.bounds.lower - centre - 2.0 * self.overlap;
            let upper = child.bounds.upper - centre + 2.0 * self.overlap;
            for (axis, faces) in self.nodes[link].faces.iter_mut().enumerate() {
                (faces[0][lane], faces[1][lane]) = (lower[axis], upper[axis]);
            }
            self.nodes[link].links[lane] =
                if child.items.len() <= WIDTH { self.add_leaf(child.items) } else { self.add_node(child, depth + 1) };
        }
        link as u32
    }

    fn add_leaf(&mut self, items: &[Item]) -> u32 {
        // The plane of an unused lane is 0 everywhere, so its distance is not a number and fails every comparison.
        let mut leaf = Leaf::default();
        for (lane, item) in items.iter().enumerate() {
            let corners = self.mesh.corners(&self.mesh.triangles[item.triangle as usize]);
            let [a, b, c] = grown(corners.map(|corner| corner.as_dvec3() - self.centre.as_dvec3()), self.overlap);
            let normal = (b - a).cross(c - a);
            let set = |function: &mut Affine, gradient: DVec3| {
                for (lanes, factor) in function.iter_mut().zip(gradient.extend(-gradient.dot(a)).to_array()) {
                    lanes[lane] = factor as f32;
                }
            };
            set(&mut leaf.plane, normal.normalize());
            set(&mut leaf.u, (c - a).cross(normal) / normal.length_squared());
            set(&mut leaf.v, normal.cross(b - a) / normal.length_squared());
            leaf.triangles[lane] = item.triangle;
        }
        self.leaves.push(leaf);
        (self.leaves.len() - 1) as u32 | LEAF_FLAG
    }
}

/// Moves each side outward by `margin`. A sliver moves less, or its tips would shoot out.
fn grown([a, b, c]: [DVec3; 3], margin: f32) -> [DVec3; 3] {
    let sides = DVec3::new(b.distance(c), c.distance(a), a.distance(b));
    let incentre = (sides.x * a + sides.y * b + sides.z * c) / sides.element_sum();
    let inradius = (b - a).cross(c - a).length() / sides.element_sum();
    let growth = (f64::from(margin) / inradius).min(0.1);
    [a, b, c].map(|corner| corner + growth * (corner - incentre))
}

/// Splits the largest group again and again, until there are eight or each fits a leaf.
fn divide(group: Group, by_heuristic: bool) -> Vec<Group> {
    let weight = |group: &Group| if by_heuristic { group.bounds.half_area() } else { group.items.len() as f32 };
    let mut groups = vec![group];
    while groups.len() < WIDTH {
        let splittable = (0..groups.len()).filter(|&index| groups[index].items.len() > WIDTH);
        let Some(largest) = splittable.max_by(|&a, &b| weight(&groups[a]).total_cmp(&weight(&groups[b]))) else {
            break;
        };
        let items = groups.remove(largest).items;
        let middle = by_heuristic.then(|| cheapest_split(items)).flatten().unwrap_or(items.len() / 2);
        let (left, right) = items.split_at_mut(middle);
        groups.extend([Group::new(left), Group::new(right)]);
    }
    groups
}

/// Orders the items into two groups and returns the size of the first; `None` if all have one centre.
fn cheapest_split(items: &mut [Item]) -> Option<usize> {
    let centres = Bounds::around(items.iter().map(|item| item.bounds.centre()));
    let scale = BINS as f32 / (centres.upper - centres.lower).max(Vec3A::splat(f32::EPSILON));
    let bins_of = |item: &Item| {
        ((item.bounds.centre() - centres.lower) * scale).min(Vec3A::splat((BINS - 1) as f32)).as_uvec3().to_array()
    };
    let mut bins = [[(Bounds::EMPTY, 0usize); BINS]; 3];
    for item in items.iter() {
        for (axis, bin) in bins_of(item).into_iter().enumerate() {
            let (bounds, count) = &mut bins[axis][bin as usize];
            (*bounds, *count) = (bounds.join(item.bounds), *count + 1);
        }
    }
    // A leaf costs the same however full it is.
    let cost = |(bounds, count): (Bounds, usize)| bounds.half_area() * count.div_ceil(WIDTH) as f32;
    let merge = |a: (Bounds, usize), b: (Bounds, usize)| (a.0.join(b.0), a.1 + b.1);
    let mut best = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let mut from_bin = *bins;
        for bin in (0..BINS - 1).rev() {
            from_bin[bin] = merge(bins[bin], from_bin[bin + 1]);
        }
        let mut below = bins[0];
        for bin in 1..BINS {
            let total = cost(below) + cost(from_bin[bin]);
            if below.1 > 0 && from_bin[bin].1 > 0 && total < best.0 {
                best = (total, Some((axis, bin as u32)));
            }
            below = merge(below, bins[bin]);
        }
    }
    let (axis, first_bin_above) = best.1?;
    let mut middle = 0;
    for index in 0..items.len() {
        if bins_of(&items[index])[axis] < first_bin_above {
            items.swap(middle, index);
            middle += 1;
        }
    }
    Some(middle)
}
