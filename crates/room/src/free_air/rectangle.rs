//! The rectangle round a room's plan.

use glam::{DVec2, Vec2};

/// Walls count as square to each other if this share of their area is, within a degree.
const SQUARE_SHARE: f32 = 0.85;

/// The direction that nearly all walls follow or cross, if there is one. Each wall is a normal as long as its area.
pub(super) fn square_axis(walls: &[Vec2]) -> Option<Vec2> {
    let axis = walls.iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()?;
    let is_square = |wall: &&Vec2| axis.dot(**wall).abs().min(axis.perp_dot(**wall).abs()) < 0.018 * wall.length();
    let square: f32 = walls.iter().filter(is_square).map(|wall| wall.length()).sum();
    (square > SQUARE_SHARE * walls.iter().map(|wall| wall.length()).sum::<f32>()).then_some(axis)
}

/// The longer and the shorter side of the rectangle along `axis`. Without one it is the rectangle of least area, which
/// lies along an edge of the hull, and so may lie across the diagonal of an L or a Z.
pub(super) fn rectangle_round(points: Vec<Vec2>, axis: Option<Vec2>) -> Vec2 {
    let hull = convex_hull(points);
    let sides_along = |direction: DVec2| {
        let turned = hull.iter().map(|&point| DVec2::new(direction.dot(point), direction.perp_dot(point)));
        turned.clone().fold(DVec2::NEG_INFINITY, DVec2::max) - turned.fold(DVec2::INFINITY, DVec2::min)
    };
    let edges = hull.iter().zip(hull.iter().cycle().skip(1)).filter_map(|(&from, &to)| (to - from).try_normalize());
    let smallest = || edges.map(sides_along).min_by(|a, b| a.element_product().total_cmp(&b.element_product()));
    let sides = axis.filter(|_| !hull.is_empty()).map(|axis| sides_along(axis.as_dvec2())).or_else(smallest);
    sides.map_or(Vec2::ZERO, |sides| DVec2::new(sides.max_element(), sides.min_element()).as_vec2())
}

/// Andrew's monotone chain.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<DVec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();
    let chain = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain: Vec<DVec2> = Vec::new();
        for point in points.map(|point| point.as_dvec2()) {
            while matches!(chain[..], [.., before, last] if (last - before).perp_dot(point - before) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat()
}
