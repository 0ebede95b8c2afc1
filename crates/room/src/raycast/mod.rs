//! Rays against a mesh: a hierarchy of boxes, eight to a node, with eight triangles in a leaf.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod build;
mod kernel;
mod packet;
#[cfg(test)]
mod tests;

use std::mem::MaybeUninit;

use std::sync::Arc;

use glam::Vec3;

use self::kernel::{Kernel, Leaf, Node, Plain, Ray, WIDTH};
pub use self::packet::{LANES, Lanes, Mask, NO_TRIANGLE, Vectors};
use crate::{Bounds, Mesh};

/// A surface this close to an end of a line of sight does not block it, so that the ends may lie on surfaces.
const END_MARGIN_M: f32 = 1e-4;
/// Marks a link that leads to a leaf, not to a node.
const LEAF_FLAG: u32 = 1 << 31;
/// Trying this many leaves takes less time than the wrong guesses that the processor makes on the way through boxes.
const MOST_LEAVES_UNSORTED: usize = 5;
/// No leaf lies deeper: see `build`.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Along the ray, in lengths of its direction.
    pub distance: f32,
    /// An index into [`Mesh::triangles`].
    pub triangle: u32,
}

/// A mesh made ready for rays. Triangles have two sides, and no ray slips between two that share an edge.
/// Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Bvh {
    /// The root comes first.
    nodes: Arc<[Node]>,
    leaves: Arc<[Leaf]>,
    plates: Arc<[packet::Plate]>,
    /// Taken from all coordinates, to keep the precision of a mesh that lies far from the origin.
    centre: Vec3,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<pulp::x86::V3>,
}

impl Bvh {
    /// Triangles without area are left out.
    pub fn new(mesh: &Mesh) -> Self {
        let (nodes, leaves, centre) = build::hierarchy(mesh);
        Self {
            nodes: nodes.into(),
            plates: packet::plates(mesh, centre).into(),
            leaves: leaves.into(),
            centre,
            #[cfg(target_arch = "x86_64")]
            avx2: pulp::x86::V3::try_new(),
        }
    }

    /// The first triangle in front of `origin`. To go on from a hit, start a little off the surface.
    #[inline]
    pub fn nearest(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        self.dispatch::<false>(origin, direction, max_distance)
    }

    /// Whether a triangle lies between two points. Either point may itself lie on a surface.
    #[inline]
    pub fn is_blocked(&self, from: Vec3, to: Vec3) -> bool {
        let length = from.distance(to);
        let direction = (to - from) / length;
        length > 2.0 * END_MARGIN_M
            && self.dispatch::<true>(from + END_MARGIN_M * direction, direction, length - 2.0 * END_MARGIN_M).is_some()
    }

    /// Visits the index of every triangle that reaches into a box, and of some others near it.
    pub(crate) fn for_each_near(&self, bounds: Bounds, visit: &mut impl FnMut(usize)) {
        self.visit_near(0, bounds.min - self.centre, bounds.max - self.centre, visit);
    }

    fn visit_near(&self, link: u32, min: Vec3, max: Vec3, visit: &mut impl FnMut(usize)) {
        if link & LEAF_FLAG == 0 {
            let Node { faces, links } = &self.nodes[link as usize];
            let meets =
                |lane: usize, axis: usize| faces[axis][0][lane] <= max[axis] && faces[axis][1][lane] >= min[axis];
            for lane in (0..WIDTH).filter(|&lane| (0..3).all(|axis| meets(lane, axis))) {
                self.visit_near(links[lane], min, max, visit);
            }
        } else {
            let Leaf { plane, triangles, .. } = &self.leaves[(link & !LEAF_FLAG) as usize];
            let used = (0..WIDTH).filter(|&lane| plane.iter().any(|lanes| lanes[lane] != 0.0));
            used.for_each(|lane| visit(triangles[lane] as usize));
        }
    }

    #[inline]
    fn dispatch<const ANY_HIT: bool>(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = self.avx2 {
            return simd.vectorize(
                #[inline(always)]
                || self.search::<ANY_HIT>(simd, origin, direction, reach),
            );
        }
        self.search::<ANY_HIT>(Plain, origin, direction, reach)
    }

    #[inline(always)]
    fn search<const ANY_HIT: bool>(
        &self,
        kernel: impl Kernel,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
    ) -> Option<Hit> {
        let ray = Ray::new(origin - self.centre, direction);
        let mut reach = reach.min(f32::MAX);
        if self.leaves.len() <= MOST_LEAVES_UNSORTED {
            return kernel.cross_triangles(&self.leaves, &ray, reach);
        }
        let mut hit = None;
        let mut pending = Pending::new();
        let mut link = 0;
        loop {
            if link & LEAF_FLAG == 0 {
                let node = &self.nodes[link as usize];
                let (mut entered, entries) = kernel.enter_boxes(node, &ray, reach);
                if entered != 0 {
                    let mut next_child = || {
                        let lane = entered.trailing_zeros() as usize % WIDTH;
                        let is_left = entered != 0;
                        entered &= entered.wrapping_sub(1);
                        is_left.then_some((node.links[lane], entries[lane]))
                    };
                    let mut closest = next_child()?;
                    while let Some(mut other) = next_child() {
                        if !ANY_HIT && other.1 < closest.1 {
                            std::mem::swap(&mut closest, &mut other);
                        }
                        pending.push(other);
                    }
                    link = closest.0;
                    continue;
                }
            } else {
                let leaf = std::slice::from_ref(&self.leaves[(link & !LEAF_FLAG) as usize]);
                if let Some(nearer) = kernel.cross_triangles(leaf, &ray, reach) {
                    (hit, reach) = (Some(nearer), nearer.distance);
                    if ANY_HIT {
                        return hit;
                    }
                }
            }
            match pending.pop_within(reach) {
                Some(next) => link = next,
                None => return hit,
            }
        }
    }
}

/// The links still to visit, each with the distance at which the ray enters its box.
///
/// Clearing the storage would take as long as casting a ray in a small room.
struct Pending {
    slots: [MaybeUninit<(u32, f32)>; MAX_DEPTH * WIDTH],
    len: usize,
}

impl Pending {
    #[inline(always)]
    fn new() -> Self {
        Self { slots: [const { MaybeUninit::uninit() }; MAX_DEPTH * WIDTH], len: 0 }
    }

    #[inline(always)]
    fn push(&mut self, child: (u32, f32)) {
        self.slots[self.len].write(child);
        self.len += 1;
    }

    #[inline(always)]
    fn pop_within(&mut self, reach: f32) -> Option<u32> {
        loop {
            self.len = self.len.checked_sub(1)?;
            // SAFETY: `push` has written every slot below the length.
            let (link, entry) = unsafe { self.slots[self.len].assume_init() };
            if entry <= reach {
                return Some(link);
            }
        }
    }
}
