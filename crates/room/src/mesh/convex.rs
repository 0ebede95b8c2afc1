//! Convex plane polygons: clipping them, and spreading points over them.

use glam::{DVec2, Vec2, Vec3};

use super::Bounds;
use super::tidy::by_coordinates;

/// A corner this near a cut counts as on it.
pub(super) const ON_CUT_M: f32 = 1e-4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Polygon(pub Vec<Vec3>);

impl Polygon {
    /// The part that lies squarely before or behind a triangle.
    pub fn within(self, triangle: [Vec3; 3]) -> Self {
        sides_of(triangle).into_iter().fold(self, |rest, beyond| rest.below(beyond))
    }

    /// The other parts. A polygon that the triangle misses stays in one piece.
    pub fn without(self, triangle: [Vec3; 3]) -> Vec<Self> {
        if self.clone().within(triangle).is_sliver() {
            return vec![self];
        }
        let (mut rest, mut parts) = (self, Vec::new());
        for beyond in sides_of(triangle) {
            parts.push(rest.below(|point| -beyond(point)));
            rest = rest.below(beyond);
        }
        parts.retain(|part| !part.is_sliver());
        parts
    }

    pub fn within_box(self, bounds: Bounds) -> Self {
        (0..3).fold(self, |rest, axis| {
            rest.below(|point| point[axis] - bounds.max[axis]).below(|point| bounds.min[axis] - point[axis])
        })
    }

    /// The part where `height` is not above zero, by Sutherland and Hodgman's clipping.
    pub fn below(&self, height: impl Fn(Vec3) -> f32) -> Self {
        let mut kept = Vec::new();
        for (from, to) in self.edges() {
            if height(from) <= ON_CUT_M {
                kept.push(from);
            }
            // Neighbours pass along their edge in opposite senses, and must get the very same point on it.
            let (start, end) = if by_coordinates(from, to).is_lt() { (from, to) } else { (to, from) };
            let (start_height, end_height) = (height(start), height(end));
            if start_height.min(end_height) < -ON_CUT_M && start_height.max(end_height) > ON_CUT_M {
                kept.push(start + (end - start) * (start_height / (start_height - end_height)));
            }
        }
        Self(kept)
    }

    fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.0.iter().copied().zip(self.0.iter().copied().cycle().skip(1))
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.0.windows(2).skip(1).map(|edge| [self.0[0], edge[0], edge[1]])
    }

    pub fn area(&self) -> f32 {
        self.triangles().map(area_of).sum()
    }

    /// Whether it is no wider than rounding makes a line.
    pub fn is_sliver(&self) -> bool {
        self.area() <= ON_CUT_M * self.edges().map(|(from, to)| from.distance(to)).sum::<f32>()
    }

    pub fn centre(&self) -> Vec3 {
        self.0.iter().sum::<Vec3>() / self.0.len() as f32
    }
}

/// For each side of a triangle, how far a point lies beyond it.
fn sides_of([a, b, c]: [Vec3; 3]) -> [impl Fn(Vec3) -> f32 + Copy; 3] {
    let normal = (b - a).cross(c - a);
    [(a, b), (b, c), (c, a)].map(|(from, to)| {
        let outward = (to - from).cross(normal).normalize();
        move |point: Vec3| outward.dot(point - from)
    })
}

pub(crate) fn area_of([a, b, c]: [Vec3; 3]) -> f32 {
    0.5 * (b - a).cross(c - a).length()
}

/// Points that fill the unit square evenly however many are taken: the R2 sequence, from the plastic number.
pub(crate) fn evenly_spread(index: usize) -> Vec2 {
    (0.5 + index as f64 * DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2)).fract().as_vec2()
}

/// One of `count` points that are spread evenly over a triangle.
pub(crate) fn sample_of([a, b, c]: [Vec3; 3], number: usize, count: usize) -> Vec3 {
    let Vec2 { x, y } = if count == 1 { Vec2::splat(1.0 / 3.0) } else { evenly_spread(number + 1) };
    let (x, y) = if x + y > 1.0 { (1.0 - x, 1.0 - y) } else { (x, y) };
    a + x * (b - a) + y * (c - a)
}
