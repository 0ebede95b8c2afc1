//! Sixteen rays side by side. A loop over their lanes compiles to vector instructions.

use glam::{DVec3, Vec3};

use super::build::OVERLAP;
use super::{Bvh, Hit};
use crate::Mesh;

pub const LANES: usize = 16;
pub type Lanes<T = f32> = [T; LANES];
/// In place of a triangle, for a ray that meets none.
pub const NO_TRIANGLE: u32 = u32::MAX;
/// Up to this many plates, trying all of them on a whole packet takes less time than a search for each ray.
const MOST_PLATES: usize = 72;

/// A vector in each lane.
#[derive(Clone, Copy, Default)]
pub struct Vectors([Lanes; 3]);

impl Vectors {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane]] = vector.into();
    }
}

/// Some of the lanes. As an iterator it gives them in order.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mask(u32);

impl Mask {
    #[inline(always)]
    pub fn of(holds: impl Fn(usize) -> bool) -> Self {
        let mut bytes = [0i8; LANES];
        for (lane, byte) in bytes.iter_mut().enumerate() {
            *byte = -i8::from(holds(lane));
        }
        // Compilers do not find this instruction by themselves.
        // SAFETY: every x86-64 processor has SSE2.
        #[cfg(target_arch = "x86_64")]
        return Self(unsafe { std::arch::x86_64::_mm_movemask_epi8(pulp::cast(bytes)) } as u32);
        #[cfg(not(target_arch = "x86_64"))]
        Self((0..LANES).map(|lane| u32::from(bytes[lane] != 0) << lane).sum())
    }

    #[inline(always)]
    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    #[inline(always)]
    pub fn has(self, lane: usize) -> bool {
        self.0 & (1 << lane) != 0
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The first values in its lanes, and the second in the others.
    #[inline(always)]
    pub fn select<T: Copy>(self, own: Lanes<T>, mut others: Lanes<T>) -> Lanes<T> {
        for lane in 0..LANES {
            others[lane] = std::hint::select_unpredictable(self.has(lane), own[lane], others[lane]);
        }
        others
    }

    /// 1 in its lanes, and 0 in the others.
    #[inline(always)]
    pub fn weights(self) -> Lanes {
        self.select([1.0; LANES], [0.0; LANES])
    }
}

impl Iterator for Mask {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize % LANES);
        self.0 &= self.0.wrapping_sub(1);
        lane
    }
}

/// A triangle, or two that make a parallelogram.
#[derive(Debug)]
pub(super) struct Plate {
    /// The gradient and the constant of each of three functions of a point. On the plate the first is 0, and the others,
    /// `u` and `v`, lie between -1 and 1.
    functions: [(Vec3, f32); 3],
    /// Where `u + v` is negative, and where it is not.
    triangles: [u32; 2],
    most_sum: f32,
}

/// Empty if they are too many. Points are measured from `centre`.
pub(super) fn plates(mesh: &Mesh, centre: Vec3) -> Vec<Plate> {
    if mesh.triangles.len() > 2 * MOST_PLATES {
        return Vec::new();
    }
    let overlap = f64::from(OVERLAP * 0.5 * mesh.bounds().size().length());
    let corners = |triangle| mesh.corners(triangle).map(|corner| corner.as_dvec3() - centre.as_dvec3());
    let mut left: Vec<([DVec3; 3], u32)> = mesh.triangles.iter().map(corners).zip(0..).collect();
    // A sliver would pair with any triangle on its edge. Its neighbours' overlap covers it.
    let longest = |[a, b, c]: &[DVec3; 3]| a.distance(*b).max(b.distance(*c)).max(c.distance(*a));
    left.retain(|(own @ [a, b, c], _)| (b - a).cross(c - a).length() > overlap * longest(own));
    let mut plates = Vec::new();
    while let Some(([a, b, c], first)) = left.pop() {
        let partner = |[a, b, c]: [DVec3; 3]| {
            let has = |other: &[DVec3; 3], corner: DVec3| other.iter().any(|own| own.distance(corner) <= 0.5 * overlap);
            Some((
                [a, b, c],
                left.iter().position(|(other, _)| has(other, b) && has(other, c) && has(other, b + c - a))?,
            ))
        };
        let pair = [[a, b, c], [b, c, a], [c, a, b]].into_iter().find_map(partner);
        let ([a, b, c], second) = pair.map_or(([a, b, c], None), |(turned, at)| (turned, Some(left.remove(at).1)));
        let (normal, middle) = ((b - a).cross(c - a), b.midpoint(c));
        // Neighbours overlap a little, as in the hierarchy.
        let grown = |gradient: DVec3| gradient / (1.0 + (overlap * gradient.length()).min(0.1));
        let [u, v] = [(c - a).cross(normal), normal.cross(b - a)].map(|across| 2.0 * across / normal.length_squared());
        let function = |gradient: DVec3| (gradient.as_vec3(), -gradient.dot(middle) as f32);
        plates.push(Plate {
            functions: [normal.normalize(), grown(u), grown(v)].map(function),
            triangles: [first, second.unwrap_or(first)],
            most_sum: if second.is_some() {
                f32::MAX
            } else {
                (3.0 * overlap * (u.length() + v.length())).min(0.1) as f32
            },
        });
    }
    if plates.len() <= MOST_PLATES { plates } else { Vec::new() }
}

impl Bvh {
    /// As [`nearest`](Self::nearest), for the rays that are `wanted`: the distances and the triangles. A miss has the
    /// distance of its reach. The caller's vector instructions are used.
    #[inline(always)]
    pub fn nearest_of_each(
        &self,
        origins: &Vectors,
        directions: &Vectors,
        reach: &Lanes,
        wanted: Mask,
    ) -> (Lanes, Lanes<u32>) {
        if self.plates.is_empty() {
            return self.nearest_one_by_one(origins, directions, reach, wanted);
        }
        let (mut distances, mut triangles) = (*reach, [NO_TRIANGLE; LANES]);
        for &Plate { functions: [plane, u, v], triangles: [first, second], most_sum } in &*self.plates {
            for lane in 0..LANES {
                let (origin, direction) = (origins.get(lane) - self.centre, directions.get(lane));
                let distance = -(plane.0.dot(origin) + plane.1) / plane.0.dot(direction);
                let point = origin + distance * direction;
                let (u, v) = (u.0.dot(point) + u.1, v.0.dot(point) + v.1);
                let is_hit = (distance > 0.0) & (u.abs() <= 1.0) & (v.abs() <= 1.0) & (u + v <= most_sum);
                let triangle = if u + v < 0.0 { first } else { second };
                let distance = if is_hit { distance } else { f32::INFINITY };
                triangles[lane] = if distance < distances[lane] { triangle } else { triangles[lane] };
                distances[lane] = if distance < distances[lane] { distance } else { distances[lane] };
            }
        }
        (distances, triangles)
    }

    fn nearest_one_by_one(
        &self,
        origins: &Vectors,
        directions: &Vectors,
        reach: &Lanes,
        wanted: Mask,
    ) -> (Lanes, Lanes<u32>) {
        let (mut distances, mut triangles) = (*reach, [NO_TRIANGLE; LANES]);
        for lane in wanted {
            if let Some(Hit { distance, triangle }) = self.nearest(origins.get(lane), directions.get(lane), reach[lane])
            {
                (distances[lane], triangles[lane]) = (distance, triangle);
            }
        }
        (distances, triangles)
    }
}
