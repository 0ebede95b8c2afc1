//! Sixteen rays side by side. A loop over their lanes compiles to vector instructions.

use glam::{Vec3, Vec4};

use super::kernel::{Affine, Leaf, WIDTH};
use super::{Bvh, Hit};

pub const LANES: usize = 16;
pub type Lanes<T = f32> = [T; LANES];
/// In place of a triangle, for a ray that meets none.
pub const NO_TRIANGLE: u32 = u32::MAX;
/// Up to this many triangles, trying all of them on a whole packet takes less time than a search for each ray.
const MOST_LISTED: usize = 80;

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

/// One triangle of a [`Leaf`].
#[derive(Debug)]
pub(super) struct Listed {
    functions: [(Vec3, f32); 3],
    triangle: u32,
}

/// Empty if they are too many.
pub(super) fn listed(leaves: &[Leaf]) -> Vec<Listed> {
    let of_lane = |leaf: &Leaf, lane: usize| {
        let function = |affine: &Affine| Vec4::from(affine.map(|lanes| lanes[lane]));
        let functions = [&leaf.plane, &leaf.u, &leaf.v].map(function).map(|each| (each.truncate(), each.w));
        (functions[0].0 != Vec3::ZERO).then_some(Listed { functions, triangle: leaf.triangles[lane] })
    };
    let all = leaves.iter().flat_map(|leaf| (0..WIDTH).filter_map(move |lane| of_lane(leaf, lane)));
    Some(Vec::from_iter(all.take(MOST_LISTED + 1))).filter(|all| all.len() <= MOST_LISTED).unwrap_or_default()
}

impl Bvh {
    /// As [`nearest`](Self::nearest), for the rays that are `wanted`: the distances and the triangles. A miss has the
    /// distance of its reach. The caller's vector instructions are used.
    #[inline(always)]
    pub fn nearest_of_each(&self, origins: &Vectors, directions: &Vectors, reach: &Lanes, wanted: Mask) -> (Lanes, Lanes<u32>) {
        if self.listed.is_empty() {
            return self.nearest_one_by_one(origins, directions, reach, wanted);
        }
        let (mut distances, mut triangles) = (*reach, [NO_TRIANGLE; LANES]);
        for &Listed { functions: [plane, u, v], triangle } in &*self.listed {
            for lane in 0..LANES {
                let (origin, direction) = (origins.get(lane) - self.centre, directions.get(lane));
                let distance = -(plane.0.dot(origin) + plane.1) / plane.0.dot(direction);
                let point = origin + distance * direction;
                let (u, v) = (u.0.dot(point) + u.1, v.0.dot(point) + v.1);
                let is_hit = (distance > 0.0) & (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0);
                let distance = if is_hit { distance } else { f32::INFINITY };
                triangles[lane] = if distance < distances[lane] { triangle } else { triangles[lane] };
                distances[lane] = if distance < distances[lane] { distance } else { distances[lane] };
            }
        }
        (distances, triangles)
    }

    fn nearest_one_by_one(&self, origins: &Vectors, directions: &Vectors, reach: &Lanes, wanted: Mask) -> (Lanes, Lanes<u32>) {
        let (mut distances, mut triangles) = (*reach, [NO_TRIANGLE; LANES]);
        for lane in wanted {
            if let Some(Hit { distance, triangle }) = self.nearest(origins.get(lane), directions.get(lane), reach[lane]) {
                (distances[lane], triangles[lane]) = (distance, triangle);
            }
        }
        (distances, triangles)
    }
}
