//! The polygon of a floor plan.

use glam::Vec2;

/// Anticlockwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub corners: Vec<Vec2>,
}

/// A wall in plan, with the room on its left.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: Vec2,
    pub to: Vec2,
}

impl Edge {
    pub fn length(self) -> f32 {
        self.from.distance(self.to)
    }

    pub fn along(self) -> Vec2 {
        (self.to - self.from).normalize()
    }

    pub fn inward(self) -> Vec2 {
        self.along().perp()
    }

    pub fn point(self, along: f32) -> Vec2 {
        self.from + self.along() * along
    }

    /// A point `inward` of the edge, into the room.
    pub fn beside(self, along: f32, inward: f32) -> Vec2 {
        self.point(along) + self.inward() * inward
    }

    pub fn nearest(self, point: Vec2) -> Vec2 {
        self.point((point - self.from).dot(self.along()).clamp(0.0, self.length()))
    }

    /// Twice the area of its triangle with a point, positive if the point is on its left.
    pub(crate) fn side(self, point: Vec2) -> f64 {
        (self.to - self.from).as_dvec2().perp_dot((point - self.from).as_dvec2())
    }

    fn crosses(self, other: Edge) -> bool {
        let straddles = |a: Edge, b: Edge| a.side(b.from) * a.side(b.to) < 0.0;
        straddles(self, other) && straddles(other, self)
    }
}

impl Outline {
    /// Leaves out the corners that end an edge shorter than `shortest`, or at which the outline goes straight on or
    /// straight back.
    pub fn new(mut corners: Vec<Vec2>, shortest: f32) -> Self {
        let is_needless = |corners: &[Vec2], at: usize| {
            let [before, here, after] = [corners.len() - 1, 0, 1].map(|step| corners[(at + step) % corners.len()]);
            before.distance(here) < shortest
                || (here - before).normalize().perp_dot((after - here).normalize()).abs() < 0.01
        };
        while let Some(at) = (0..corners.len()).find(|&at| corners.len() > 3 && is_needless(&corners, at)) {
            corners.remove(at);
        }
        Self { corners }
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        let count = self.corners.len();
        (0..count).map(move |at| Edge { from: self.corners[at], to: self.corners[(at + 1) % count] })
    }

    /// Negative if it runs clockwise.
    pub fn area_m2(&self) -> f32 {
        (self.edges().map(|edge| edge.side(self.corners[0])).sum::<f64>() / 2.0) as f32
    }

    /// With each wall, by its index, so far outward. The walls keep their directions.
    pub fn with_walls_moved(&self, outward_m: impl Fn(usize) -> f32) -> Self {
        let (edges, sense) = (self.edges().collect::<Vec<Edge>>(), self.area_m2().signum());
        let corner = |after: usize| {
            let before = (after + edges.len() - 1) % edges.len();
            let [(first, first_m), (second, second_m)] =
                [before, after].map(|wall| (-sense * edges[wall].inward(), outward_m(wall)));
            let shift = match first.perp_dot(second) {
                _ if first_m == 0.0 && second_m == 0.0 => Vec2::ZERO,
                sine if sine.abs() > 0.1 => (second_m * first - first_m * second).perp() / sine,
                _ if first_m.abs() > second_m.abs() => first_m * first,
                _ => second_m * second,
            };
            edges[after].from + shift
        };
        Self { corners: (0..edges.len()).map(corner).collect() }
    }

    /// Whether the two share an area that is deeper than `slack_m`.
    pub fn overlaps(&self, other: &Self, slack_m: f32) -> bool {
        let enters = |own: &Self, theirs: &Self| {
            let inner = own.with_walls_moved(|_| -slack_m);
            theirs.contains(inner.corners[0])
                || inner.edges().any(|edge| theirs.edges().any(|their| edge.crosses(their)))
        };
        enters(self, other) || enters(other, self)
    }

    pub fn is_simple(&self) -> bool {
        self.first_crossing().is_none()
    }

    /// The indices of the first two edges that cross.
    pub(crate) fn first_crossing(&self) -> Option<(usize, usize)> {
        let edges: Vec<Edge> = self.edges().collect();
        let mut pairs = (0..edges.len()).flat_map(|a| (a + 1..edges.len()).map(move |b| (a, b)));
        pairs.find(|&(a, b)| edges[a].crosses(edges[b]))
    }

    pub fn contains(&self, point: Vec2) -> bool {
        let crosses_to_the_right = |edge: &Edge| {
            (edge.from.y > point.y) != (edge.to.y > point.y)
                && ((edge.to - edge.from).perp_dot(point - edge.from) > 0.0) == (edge.to.y > edge.from.y)
        };
        self.edges().filter(crosses_to_the_right).count() % 2 == 1
    }

    /// The nearest point on any edge.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let candidates = self.edges().map(|edge| edge.nearest(point));
        candidates.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }

    /// The distance to the nearest edge, negative outside.
    pub fn clearance(&self, point: Vec2) -> f32 {
        self.nearest(point).distance(point) * if self.contains(point) { 1.0 } else { -1.0 }
    }

    /// The least and the greatest corner of the box around it.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        plan_bounds(self.corners.iter().copied())
    }
}

/// The least and the greatest coordinates. With no points, the first lie above the second.
pub fn plan_bounds(points: impl IntoIterator<Item = Vec2>) -> (Vec2, Vec2) {
    points.into_iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)))
}
