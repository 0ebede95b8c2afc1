//! One ray against eight boxes or eight triangles, in plain code.

use glam::{Vec3, Vec3A};

use super::Hit;

pub const WIDTH: usize = 8;
pub type Lanes = [f32; WIDTH];

#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub struct Node {
    /// By axis, the lower and the upper faces. An unused box has them the wrong way round.
    pub faces: [[Lanes; 2]; 3],
    pub links: [u32; WIDTH],
}

/// Eight affine functions of a point: the factors of x, y and z, and the constant.
pub type Affine = [Lanes; 4];

/// A point is on a triangle if `plane` is 0, and `u`, `v` and `1 - u - v` are not negative.
#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
pub struct Leaf {
    pub plane: Affine,
    pub u: Affine,
    pub v: Affine,
    pub triangles: [u32; WIDTH],
}

pub struct Ray {
    pub origin: [f32; 3],
    pub direction: [f32; 3],
    pub inverse: [f32; 3],
    /// By axis, the index of the face through which the ray enters a box.
    pub near_face: [usize; 3],
}

impl Ray {
    #[inline(always)]
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        // An infinite inverse would give 0 × ∞ for a ray that runs in a face of a box.
        let inverse = Vec3A::from(direction).recip().clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
        let signs = inverse.is_negative_bitmask() as usize;
        let near_face = [signs & 1, signs >> 1 & 1, signs >> 2 & 1];
        Self { origin: origin.into(), direction: direction.into(), inverse: inverse.into(), near_face }
    }
}

pub trait Kernel: Copy {
    /// A bit for each box that the ray enters within `reach`, and the distances at which it does.
    fn enter_boxes(self, node: &Node, ray: &Ray, reach: f32) -> (u32, Lanes);

    /// The nearest triangle that the ray crosses within `reach`.
    fn cross_triangles(self, leaves: &[Leaf], ray: &Ray, reach: f32) -> Option<Hit>;
}

#[derive(Clone, Copy)]
pub struct Plain;

impl Kernel for Plain {
    #[inline(always)]
    fn enter_boxes(self, node: &Node, ray: &Ray, reach: f32) -> (u32, Lanes) {
        let (mut entries, mut exits) = ([0f32; WIDTH], [reach; WIDTH]);
        for (axis, faces) in node.faces.iter().enumerate() {
            let (near, far) = (&faces[ray.near_face[axis]], &faces[1 - ray.near_face[axis]]);
            for lane in 0..WIDTH {
                entries[lane] = entries[lane].max((near[lane] - ray.origin[axis]) * ray.inverse[axis]);
                exits[lane] = exits[lane].min((far[lane] - ray.origin[axis]) * ray.inverse[axis]);
            }
        }
        ((0..WIDTH).map(|lane| u32::from(entries[lane] <= exits[lane]) << lane).sum(), entries)
    }

    #[inline(always)]
    fn cross_triangles(self, leaves: &[Leaf], ray: &Ray, reach: f32) -> Option<Hit> {
        let mut nearest: Option<Hit> = None;
        for leaf in leaves {
            for (distance, triangle) in distances(leaf, ray).into_iter().zip(leaf.triangles) {
                if distance < nearest.map_or(reach, |hit| hit.distance) {
                    nearest = Some(Hit { distance, triangle });
                }
            }
        }
        nearest
    }
}

/// Infinite where the ray misses.
#[inline(always)]
fn distances(leaf: &Leaf, ray: &Ray) -> Lanes {
    std::array::from_fn(|lane| {
        let slope = |f: &Affine, [x, y, z]: [f32; 3]| f[0][lane] * x + f[1][lane] * y + f[2][lane] * z;
        let value = |f: &Affine, point| slope(f, point) + f[3][lane];
        let distance = -value(&leaf.plane, ray.origin) / slope(&leaf.plane, ray.direction);
        let point = [0, 1, 2].map(|axis| ray.origin[axis] + distance * ray.direction[axis]);
        let (u, v) = (value(&leaf.u, point), value(&leaf.v, point));
        if (distance > 0.0) & (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0) { distance } else { f32::INFINITY }
    })
}
