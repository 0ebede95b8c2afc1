//! Where an event is at each moment.

use fastrand::Rng;
use glam::Vec3;

use super::cast::Part;
use super::route;
use super::space::{Space, Wish, tidy};
use crate::Result;
use crate::error::impossible;
use crate::labels::FRAME_S;
use crate::recipe::{Quantity, Whereabouts};
use crate::scene::{Event, Shape, Track};

const ROUTES_TRIED: usize = 40;
/// A way over measured points may be longer than its guide, and is gone up to this many times as fast.
const CATCHING_UP: f64 = 2.0;
const STROLL_M_S: Quantity = Quantity::Uniform(0.3, 1.5);

pub fn of_part(space: &Space, part: &Part, rng: &mut Rng) -> Result<Track> {
    let (plan, duration_s) = (part.plan, part.event.length_s);
    let motion = &plan.motion;
    if !part.is_moving {
        let whereabouts = motion.waypoints.first().cloned().map_or(plan.whereabouts.clone(), Whereabouts::Point);
        return Ok(still(space, space.find(&whereabouts, &wish(part), rng)?));
    }
    let (limit_m_s, asked_m_s) =
        (motion.max_speed_m_s.draw(rng), motion.speed_m_s.as_ref().map(|speed| speed.draw(rng)));
    let (shape, corners, wanted_m_s) = if motion.waypoints.is_empty() {
        let (shape, speed_m_s) =
            (*motion.shapes.draw(rng), asked_m_s.unwrap_or_else(|| STROLL_M_S.draw(rng).min(limit_m_s)));
        (shape, longest_route(space, part, shape, (speed_m_s.min(limit_m_s) * duration_s) as f32, rng)?, speed_m_s)
    } else {
        let corners = waypoints(space, part, rng)?;
        let in_time_m_s = f64::from(length_m(&corners)) / duration_s;
        (Shape::Waypoints, corners, asked_m_s.unwrap_or(in_time_m_s))
    };
    let speed_m_s = wanted_m_s.min(limit_m_s);
    let points = travel(&corners, speed_m_s, duration_s, shape != Shape::Waypoints);
    let track = Track {
        shape,
        speed_m_s: (speed_m_s * 1e4).round() / 1e4,
        slowed: wanted_m_s > limit_m_s,
        points,
        measurements: Vec::new(),
    };
    Ok(if space.measured.is_empty() {
        track
    } else {
        snapped(space, track, &part.event, limit_m_s.min(CATCHING_UP * speed_m_s))
    })
}

fn wish<'a>(part: &'a Part) -> Wish<'a> {
    let height_m = part.emitter.height_m.as_ref().and_then(Option::as_ref);
    Wish { in_sight: part.plan.in_sight && !part.is_next_door, is_next_door: part.is_next_door, height_m }
}

pub fn still(space: &Space, point: Vec3) -> Track {
    let measurements = (!space.measured.is_empty()).then(|| space.nearest_measured(point).0).into_iter().collect();
    Track { shape: Shape::Still, speed_m_s: 0.0, slowed: false, points: vec![stamped(0.0, point)], measurements }
}

fn stamped(time_s: f64, Vec3 { x, y, z }: Vec3) -> [f32; 4] {
    [((time_s * 1e4).round() / 1e4) as f32, x, y, z]
}

fn length_m(corners: &[Vec3]) -> f32 {
    corners.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// The first route that is long enough, or else the longest.
fn longest_route(space: &Space, part: &Part, shape: Shape, wanted_m: f32, rng: &mut Rng) -> Result<Vec<Vec3>> {
    let (mut best, wish) = (Vec::new(), wish(part));
    for _ in 0..ROUTES_TRIED {
        let start = space.find(&part.plan.whereabouts, &wish, rng)?;
        let route = route::draw(space, shape, start, wanted_m, space.rules_from(start, &wish), rng);
        if best.is_empty() || length_m(&route) > length_m(&best) {
            best = route;
        }
        if length_m(&best) >= 0.99 * wanted_m {
            break;
        }
    }
    if best.len() < 2 && space.measured.is_empty() {
        return Err(impossible(format!(
            "an event at {} has no room to move; give it another position or path",
            best[0]
        )));
    }
    Ok(best)
}

fn waypoints(space: &Space, part: &Part, rng: &mut Rng) -> Result<Vec<Vec3>> {
    let mut draw = || {
        let find = |point: &[Quantity; 3]| space.find(&Whereabouts::Point(point.clone()), &wish(part), rng);
        let corners = part.plan.motion.waypoints.iter().map(find).collect::<Result<Vec<_>>>()?;
        corners.windows(2).try_for_each(|pair| space.check(pair[0], pair[1])).map(|()| corners)
    };
    (1..ROUTES_TRIED).fold(draw(), |outcome, _| outcome.or_else(|_| draw()))
}

/// Goes along the corners at an even speed. At the last one it stops, or turns back.
fn travel(corners: &[Vec3], speed_m_s: f64, duration_s: f64, turns_back: bool) -> Vec<[f32; 4]> {
    let (mut points, mut time_s, mut from) = (vec![stamped(0.0, corners[0])], 0.0, corners[0]);
    if length_m(corners) < 1e-3 {
        return points;
    }
    let there_and_back = corners[1..].iter().chain(corners.iter().rev().skip(1)).cycle();
    for &to in there_and_back.take(if turns_back { usize::MAX } else { corners.len() - 1 }) {
        let leg_s = f64::from(from.distance(to)) / speed_m_s;
        let share = ((duration_s - time_s) / leg_s).min(1.0);
        time_s += share * leg_s;
        let point = stamped(time_s, tidy(from.lerp(to, share as f32)));
        if point[0] > points[points.len() - 1][0] {
            points.push(point);
        }
        if share < 1.0 {
            break;
        }
        from = to;
    }
    points
}

/// Follows a track over measured points. The sound changes place only between label frames, so that each label is
/// the position of the very response that is heard, and never faster than the limit.
fn snapped(space: &Space, guide: Track, event: &Event, limit_m_s: f64) -> Track {
    let (mut current, mut since_s) = (space.nearest_measured(guide.at(0.0)), 0.0);
    let (mut points, mut measurements) = (vec![stamped(0.0, current.1)], vec![current.0]);
    let edges = ((event.start_s / FRAME_S) as usize + 1..).map(|frame| frame as f64 * FRAME_S - event.start_s);
    for time_s in edges.skip_while(|&time_s| time_s < 1e-3).take_while(|&time_s| time_s < event.length_s) {
        let (target, range_m) = (guide.at(time_s + 0.5 * FRAME_S), (limit_m_s * (time_s - since_s)) as f32);
        let cost = |point: Vec3| if point.distance(current.1) <= range_m { point.distance(target) } else { f32::MAX };
        let next = space.least_measured(cost);
        if cost(next.1) < cost(current.1) {
            (current, since_s) = (next, time_s);
            points.push(stamped(time_s, next.1));
            measurements.push(next.0);
        }
    }
    Track { points, measurements, ..guide }
}
