//! The shapes of paths, each followed in short steps for as long as the air is free.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3};

use super::space::{Rules, Space, tidy};
use crate::recipe::standard_normal;
use crate::scene::Shape;

const STEP_M: f32 = 0.1;
/// Between the points that a spline passes through.
const KNOT_SPACING_M: f32 = 1.5;
/// A walk's heading changes by this many radians a step, and forgets itself in about two metres.
const WANDER: f32 = 0.3;
const TURNS_TRIED: usize = 12;
/// A path that has to turn back does so after this at the latest.
const LONGEST_M: f32 = 200.0;

/// The corners of a path of about `length_m`, or less if something is in its way.
pub fn draw(space: &Space, shape: Shape, start: Vec3, length_m: f32, rules: Rules, rng: &mut Rng) -> Vec<Vec3> {
    let length_m = length_m.min(LONGEST_M);
    match shape {
        Shape::Arc => follow(space, start, arc(space.array.position, start, rng), length_m, rules),
        Shape::Spline => follow(space, start, spline(space, start, rules, rng), length_m, rules),
        Shape::Walk => follow(space, start, walk(space, start, rules, rng), length_m, rules),
        _ => {
            let step = STEP_M * (space.goal_from(start, rules, rng) - start).normalize_or(Vec3::X);
            let mut route = follow(space, start, (1..).map(|count| start + step * count as f32), length_m, rules);
            route.drain(1..route.len().max(2) - 1);
            route
        }
    }
}

fn follow(space: &Space, start: Vec3, points: impl Iterator<Item = Vec3>, length_m: f32, rules: Rules) -> Vec<Vec3> {
    let (mut route, mut gone_m) = (vec![start], 0.0);
    // The bound ends a path that gets nowhere, as an arc straight above the array does.
    for to in points.take(100 + (20.0 * length_m / STEP_M) as usize).map(tidy) {
        let from = route[route.len() - 1];
        if gone_m >= length_m || !space.allows(from, to, rules) {
            break;
        }
        gone_m += from.distance(to);
        route.push(to);
    }
    route
}

/// A level circle around the array, either way.
fn arc(centre: Vec3, start: Vec3, rng: &mut Rng) -> impl Iterator<Item = Vec3> + use<> {
    let turn = if rng.bool() { 1.0 } else { -1.0 } * STEP_M / (start - centre).truncate().length().max(1.0);
    (1..).map(move |count| centre + Quat::from_rotation_z(turn * count as f32) * (start - centre))
}

/// A Catmull-Rom spline without end, whose knots each lead toward another place in the room.
fn spline(space: &Space, start: Vec3, rules: Rules, rng: &mut Rng) -> impl Iterator<Item = Vec3> {
    let mut next = move |from: Vec3| from.move_towards(space.goal_from(from, rules, rng), KNOT_SPACING_M);
    let second = next(start);
    let first_knots = [2.0 * start - second, start, second, next(second)];
    let pieces = std::iter::successors(Some(first_knots), move |&[_, b, c, d]| Some([b, c, d, next(d)]));
    pieces.flat_map(|[a, b, c, d]| {
        let count = (b.distance(c) / STEP_M).floor().max(1.0);
        (1..=count as usize).map(move |step| {
            let t = step as f32 / count;
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        })
    })
}

/// A level walk whose heading drifts, and turns more sharply before an obstacle.
fn walk(space: &Space, start: Vec3, rules: Rules, rng: &mut Rng) -> impl Iterator<Item = Vec3> {
    let mut heading = TAU * rng.f32();
    let step = move |&from: &Vec3| {
        (1..=TURNS_TRIED).find_map(|sharpness| {
            let turned = heading + WANDER * sharpness as f32 * standard_normal(rng) as f32;
            let to = from + STEP_M * Vec3::new(turned.cos(), turned.sin(), 0.0);
            space.allows(from, to, rules).then(|| heading = turned).map(|()| to)
        })
    };
    std::iter::successors(Some(start), step).skip(1)
}
