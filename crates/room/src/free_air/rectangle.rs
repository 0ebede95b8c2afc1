//! The smallest rectangle round points in a plane.

use glam::{DVec2, Vec2};

/// The longer and the shorter side of the rectangle of least area. One of its sides lies along an edge of the hull.
pub(super) fn smallest_rectangle(points: Vec<Vec2>) -> Vec2 {
    let hull = convex_hull(points);
    let sides_along = |direction: DVec2| {
        let turned = hull.iter().map(|&point| DVec2::new(direction.dot(point), direction.perp_dot(point)));
        turned.clone().fold(DVec2::NEG_INFINITY, DVec2::max) - turned.fold(DVec2::INFINITY, DVec2::min)
    };
    let edges = hull.iter().zip(hull.iter().cycle().skip(1)).filter_map(|(&from, &to)| (to - from).try_normalize());
    let sides = edges.map(sides_along).min_by(|a, b| a.element_product().total_cmp(&b.element_product()));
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
