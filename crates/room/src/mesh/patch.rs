//! Giving a rectangle of existing faces to another surface, as a door or a panel takes part of a wall.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::convex::ON_CUT_M;
use super::{Mesh, Triangle};

/// Faces this near the rectangle's plane belong to it. A scanned wall is uneven by a few centimetres.
pub(super) const DEPTH_M: f32 = 0.03;
/// A face with an edge this many times the rectangle's diagonal is halved before it is cut. Otherwise a thousand tiles in a
/// ceiling would each cut the long slivers that the others left.
const LONGEST_EDGE: f32 = 8.0;

#[derive(Clone, Copy)]
pub(crate) struct Rectangle {
    pub centre: Vec3,
    pub normal: Vec3,
    /// The direction of the side of length `size.x`.
    pub across: Vec3,
    pub size: Vec2,
}

impl Rectangle {
    pub fn up(&self) -> Vec3 {
        self.normal.cross(self.across)
    }

    /// Round its edge.
    pub fn corners(&self) -> [Vec3; 4] {
        let shares = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        shares.map(|(x, y)| self.centre + x * self.size.x * self.across + y * self.size.y * self.up())
    }

    /// For each side, how far a point lies beyond it.
    pub(super) fn sides(&self) -> [impl Fn(Vec3) -> f32 + Copy + use<>; 4] {
        let (Self { centre, across, size, .. }, up) = (*self, self.up());
        [(across, size.x), (-across, size.x), (up, size.y), (-up, size.y)]
            .map(|(outward, length)| move |point: Vec3| outward.dot(point - centre) - length / 2.0)
    }

    /// Whether a triangle lies in its plane, and on the inner side of each of its sides.
    pub(super) fn meets(&self) -> impl Fn([Vec3; 3]) -> bool + Copy + use<> {
        let (Self { centre, normal, .. }, sides) = (*self, self.sides());
        move |corners| {
            sides.iter().all(|beyond| corners.iter().any(|&corner| beyond(corner) < -ON_CUT_M))
                && corners.iter().all(|&corner| normal.dot(corner - centre).abs() < DEPTH_M)
        }
    }
}

impl Mesh {
    /// `beyond` gives a bit for each of some planes that a vertex lies beyond. Asking once for each vertex keeps a thousand
    /// panels quick.
    fn not_all_beyond(&self, beyond: impl Fn(Vec3) -> u32) -> impl Iterator<Item = &Triangle> {
        let bits: Vec<u32> = self.vertices.iter().map(|&vertex| beyond(vertex)).collect();
        self.triangles.iter().filter(move |&&Triangle { corners: [a, b, c], .. }| {
            bits[a as usize] & bits[b as usize] & bits[c as usize] == 0
        })
    }

    /// The nearest point within reach that lies squarely before or behind `point` on a face of the surfaces that
    /// `may_bear` it, and that face's normal.
    pub(crate) fn foot_of(&self, point: Vec3, reach_m: f32, may_bear: impl Fn(u32) -> bool) -> Option<(Vec3, Vec3)> {
        let foot_on = |triangle: &Triangle| {
            let ([a, b, c], normal) = (self.corners(triangle), self.area_vector(triangle).normalize());
            let is_within =
                |(from, to): (Vec3, Vec3)| normal.cross(to - from).normalize().dot(point - from) > -ON_CUT_M;
            let height = normal.dot(point - a);
            (height.abs() <= reach_m && [(a, b), (b, c), (c, a)].into_iter().all(is_within))
                .then(|| (point - normal * height, normal))
        };
        let beyond = |vertex: Vec3| {
            ((vertex - point).cmpgt(Vec3::splat(reach_m)).bitmask() << 3)
                | (point - vertex).cmpgt(Vec3::splat(reach_m)).bitmask()
        };
        let feet = self.not_all_beyond(beyond).filter(|triangle| may_bear(triangle.surface)).filter_map(foot_on);
        feet.min_by(|a, b| a.0.distance(point).total_cmp(&b.0.distance(point)))
    }

    /// Moves what lies within the rectangle to `surface`, and returns the area that each surface gave. A closed,
    /// welded mesh stays closed.
    pub(crate) fn patch(&mut self, surface: u32, rectangle: &Rectangle) -> BTreeMap<u32, f32> {
        let (sides, meets) = (rectangle.sides(), rectangle.meets());
        // Only the triangles that it meets, and their neighbours, can change.
        let mut is_touched = vec![false; self.vertices.len()];
        let beyond = |vertex: Vec3| sides.iter().fold(0, |bits, beyond| bits << 1 | u32::from(beyond(vertex) > 0.0));
        for triangle in self.not_all_beyond(beyond).filter(|triangle| meets(self.corners(triangle))) {
            triangle.corners.iter().for_each(|&vertex| is_touched[vertex as usize] = true);
        }
        let is_near =
            |triangle: &mut Triangle| triangle.corners.iter().filter(|&&at| is_touched[at as usize]).count() > 1;
        let near = self.triangles.extract_if(.., is_near).collect();
        let others = std::mem::replace(&mut self.triangles, near);

        let longest_m = LONGEST_EDGE * rectangle.size.length();
        while self.split(meets, |from, to| (from.distance(to) > longest_m).then_some(0.5)) {}
        for beyond in sides {
            self.split(meets, |from, to| {
                let (start, end) = (beyond(from), beyond(to));
                (start.min(end) < -ON_CUT_M && start.max(end) > ON_CUT_M).then(|| start / (start - end))
            });
        }
        let mut taken_m2 = BTreeMap::new();
        for index in 0..self.triangles.len() {
            let corners = self.corners(&self.triangles[index]);
            let middle = corners.iter().sum::<Vec3>() / 3.0;
            if meets(corners) && sides.iter().all(|beyond| beyond(middle) < 0.0) {
                let giver = std::mem::replace(&mut self.triangles[index].surface, surface);
                *taken_m2.entry(giver).or_default() += self.area_vector(&self.triangles[index]).length();
            }
        }
        let changed = std::mem::replace(&mut self.triangles, others);
        self.triangles.extend(changed);
        taken_m2
    }

    /// Splits each edge of the chosen triangles at the share of its length that `place` gives, if any. Their neighbours
    /// are split at the new vertices too. Returns whether there was one.
    fn split(&mut self, is_chosen: impl Fn([Vec3; 3]) -> bool, place: impl Fn(Vec3, Vec3) -> Option<f32>) -> bool {
        let edge = |triangle: &Triangle, at: usize| {
            let (from, to) = (triangle.corners[at], triangle.corners[(at + 1) % 3]);
            (from.min(to), from.max(to))
        };
        let (mut cut_at, first_new) = (BTreeMap::new(), self.vertices.len());
        for triangle in &self.triangles {
            if !is_chosen(self.corners(triangle)) {
                continue;
            }
            for (from, to) in (0..3).map(|at| edge(triangle, at)) {
                let (start, end) = (self.vertices[from as usize], self.vertices[to as usize]);
                if let Some(share) = place(start, end) {
                    cut_at.entry((from, to)).or_insert_with(|| {
                        // The two long edges of a sliver share one vertex, since a thinner sliver would be lost and leave a crack.
                        let cut = start + (end - start) * share;
                        let near =
                            (first_new..self.vertices.len()).find(|&at| self.vertices[at].distance(cut) < ON_CUT_M);
                        near.unwrap_or_else(|| {
                            self.vertices.push(cut);
                            self.vertices.len() - 1
                        }) as u32
                    });
                }
            }
        }
        let mut pending = std::mem::take(&mut self.triangles);
        while let Some(triangle) = pending.pop() {
            let length =
                |at: usize| self.corners(&triangle)[at].distance_squared(self.corners(&triangle)[(at + 1) % 3]);
            let cuts = (0..3).filter_map(|at| Some((at, *cut_at.get(&edge(&triangle, at))?)));
            // The longest edge first, which leaves the fattest triangles.
            match cuts.max_by(|a, b| length(a.0).total_cmp(&length(b.0))) {
                _ if (0..3).any(|at| edge(&triangle, at).0 == edge(&triangle, at).1) => {}
                None => self.triangles.push(triangle),
                Some((at, middle)) => pending.extend([at, (at + 1) % 3].map(|replaced| {
                    let mut half = triangle;
                    half.corners[replaced] = middle;
                    half
                })),
            }
        }
        !cut_at.is_empty()
    }

    /// Raises a surface out of the face that it was cut from, and closes the sides.
    pub(crate) fn raise(&mut self, surface: u32, rise_m: f32) {
        let triangles = self.triangles.extract_if(.., |triangle| triangle.surface == surface).collect();
        let (own, rise) = (Mesh { triangles, ..self.clone() }, Vec3::Z * rise_m);
        own.triangles.iter().for_each(|triangle| self.add_triangle(surface, own.corners(triangle).map(|at| at + rise)));
        for rim in own.edges().chunk_by(|a, b| a.0 == b.0).filter(|sharing| sharing.len() == 1) {
            let [from, to] = rim[0].0.map(|vertex| own.vertices[vertex as usize]);
            self.add_polygon(surface, &[from, to, to + rise, from + rise], &[]);
        }
    }
}
