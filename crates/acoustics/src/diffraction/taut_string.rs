//! A string from the source to the listener, lifted over the obstacles in one half-plane.

use glam::Vec2;

use super::slice::Cut;

/// Cuts this close together belong to one obstacle.
const TOUCH_M: f32 = 5e-5;
/// What comes through later gaps is weak, and the listener would have to be in line with all the earlier ones.
const MOST_GAPS: usize = 4;

/// A range of detours over which the string touches nothing.
pub struct Gap {
    /// How much longer than the straight line the shortest string in the gap is.
    pub detour: f32,
    /// How much longer still it gets before an edge stops it.
    pub width: f32,
    pub departure: Vec2,
    /// From the listener back along the string.
    pub direction: Vec2,
    /// The angle by which it turns at its sharpest edge, less that at all the others.
    pub bend: f32,
}

/// The gaps from the line of sight outward, up to the first that is `widest` or more. The source is at the origin
/// and the listener at `distance` along x.
pub fn gaps(mut cuts: Vec<Cut>, distance: f32, widest: f32) -> Vec<Gap> {
    let mut string = Taut { points: vec![Vec2::ZERO, Vec2::new(distance, 0.0)], distance };
    let mut gaps = Vec::new();
    while gaps.len() < MOST_GAPS && string.clear(&mut cuts) {
        let (points, edge) = (&string.points, string.next_edge(&cuts, widest));
        let turn = |three: &[Vec2]| {
            Some((three[1] - three[0]).try_normalize()?.angle_to((three[2] - three[1]).try_normalize()?).abs())
        };
        let turns = points.windows(3).filter_map(turn);
        gaps.push(Gap {
            detour: (string.length() - distance).max(0.0),
            width: edge.map_or(widest, |(_, extra)| extra),
            departure: points[1].normalize_or(Vec2::X),
            direction: (points[points.len() - 2] - points[points.len() - 1]).normalize_or(Vec2::NEG_X),
            bend: (2.0 * turns.clone().fold(0.0, f32::max) - turns.sum::<f32>()).max(0.0),
        });
        let Some((edge, _)) = edge else { break };
        string.lift_over(edge);
    }
    gaps
}

/// A convex chain, clockwise from the source to the listener.
struct Taut {
    points: Vec<Vec2>,
    distance: f32,
}

impl Taut {
    fn length(&self) -> f32 {
        length_of(&self.points)
    }

    /// Lifts the string until it has all that it touches under it, and takes those cuts away. Returns false if the
    /// obstacle closes round the source or the listener.
    fn clear(&mut self, cuts: &mut Vec<Cut>) -> bool {
        loop {
            let (before, mut is_shut) = (cuts.len(), false);
            let mut bounds = self.bounds();
            cuts.retain(|cut| {
                let is_touched = !is_shut && self.touches(cut, bounds);
                if is_touched {
                    is_shut = cut.iter().any(|end| end.y == 0.0 && !(0.0..=self.distance).contains(&end.x));
                    cut.iter().for_each(|&end| self.lift_over(end));
                    bounds = self.bounds();
                }
                !is_touched
            });
            if is_shut || cuts.len() == before {
                return !is_shut;
            }
        }
    }

    fn bounds(&self) -> [Vec2; 2] {
        let [lower, upper] = self.points.iter().fold([Vec2::ZERO; 2], |[min, max], &at| [min.min(at), max.max(at)]);
        [lower - TOUCH_M, upper + TOUCH_M]
    }

    /// Whether any of the cut lies between the string and the line of sight.
    fn touches(&self, &[from, to]: &Cut, [lower, upper]: [Vec2; 2]) -> bool {
        if from.max(to).cmplt(lower).any() || from.min(to).cmpgt(upper).any() {
            return false;
        }
        // The ends' heights over each line that bounds the area. The upright ones cut off the tips of a flat string.
        let tips = [[lower.x - from.x, lower.x - to.x], [from.x - upper.x, to.x - upper.x]];
        let stretches = self.points.windows(2).map(|pair| {
            let along = (pair[1] - pair[0]).normalize_or_zero();
            [from, to].map(|end| along.perp_dot(end - pair[0]) - TOUCH_M)
        });
        let (mut enters, mut leaves) = (0f32, 1f32);
        tips.into_iter().chain(stretches).all(|[first, second]| {
            match (first > 0.0, second > 0.0) {
                (true, true) => return false,
                (true, false) => enters = enters.max(first / (first - second)),
                (false, true) => leaves = leaves.min(first / (first - second)),
                (false, false) => {}
            }
            enters <= leaves
        })
    }

    /// The first and last of the string's points that a stretch to `point` would join, if it lies above the string.
    fn tangents(&self, point: Vec2) -> Option<(usize, usize)> {
        let is_below = |pair: &[Vec2]| (pair[1] - pair[0]).perp_dot(point - pair[0]) > 0.0;
        Some((self.points.windows(2).position(is_below)?, self.points.windows(2).rposition(is_below)? + 1))
    }

    fn lift_over(&mut self, point: Vec2) {
        if let Some((before, after)) = self.tangents(point) {
            self.points.splice(before + 1..after, [point]);
        }
    }

    /// The edge that the string meets first as it is let out, and the length that this takes. A wall that it merely
    /// runs into is no edge: that gives a reflection.
    fn next_edge(&self, cuts: &[Cut], widest: f32) -> Option<(Vec2, f32)> {
        let longest = self.length() + widest;
        let is_near = |point: &Vec2| point.length() + point.distance(Vec2::new(self.distance, 0.0)) < longest;
        let mut nearest: Option<(Vec2, f32)> = None;
        for point in cuts.iter().flatten().copied().filter(is_near) {
            let Some((before, after)) = self.tangents(point) else { continue };
            let (from, to) = (self.points[before], self.points[after]);
            let extra = (length_of(&[from, point, to]) - length_of(&self.points[before..=after])).max(0.0);
            if extra < nearest.map_or(widest, |(_, least)| least)
                && (is_outline(cuts, point, point - from) || is_outline(cuts, point, to - point))
                && !cuts.iter().any(|cut| crosses(cut, from, point) || crosses(cut, point, to))
            {
                nearest = Some((point, extra));
            }
        }
        nearest
    }
}

fn length_of(points: &[Vec2]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// Whether a line through `point` grazes the obstacle there, and leaves all of it on the left.
fn is_outline(cuts: &[Cut], point: Vec2, along: Vec2) -> bool {
    let along = along.normalize_or_zero();
    let meets_point = |&&[from, to]: &&Cut| {
        let share = (point - from).dot(to - from) / (to - from).length_squared();
        from.lerp(to, share.clamp(0.0, 1.0)).distance_squared(point) < TOUCH_M * TOUCH_M
    };
    cuts.iter().filter(meets_point).flatten().all(|&end| along.perp_dot(end - point) > -2.0 * TOUCH_M)
}

/// Whether the cut and the stretch pass through each other, beyond touching.
fn crosses(&[start, end]: &Cut, from: Vec2, to: Vec2) -> bool {
    let parts = |[a, b]: [Vec2; 2], ends: [Vec2; 2]| {
        let [first, second] = ends.map(|end| (b - a).perp_dot(end - a));
        first * second < 0.0 && first.abs().min(second.abs()) > TOUCH_M * a.distance(b)
    };
    parts([from, to], [start, end]) && parts([start, end], [from, to])
}
