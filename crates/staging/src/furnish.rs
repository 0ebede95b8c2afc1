//! Where the furniture goes.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Vec2, vec2};
use panaural_room::Edge;

use crate::architecture::{Plan, Reserved};
use crate::brief::Brief;
use crate::chance::Chance;
use crate::furniture::{self, Kind};
use crate::set::Set;
use crate::stage::Piece;

const CAMERA_CLEARANCE_M: f32 = 0.7;
const DOOR_CLEARANCE_M: f32 = 0.9;
const TRIES: usize = 20;

struct Furnisher<'a> {
    plan: &'a Plan,
    camera: Vec2,
    /// The pieces so far, after the spaces before the door and windows.
    taken: Vec<Piece>,
    set: &'a mut Set,
    rng: &'a mut Rng,
}

pub(crate) fn furnish(
    plan: &Plan,
    brief: &Brief,
    reserved: &[Reserved],
    camera: Vec2,
    set: &mut Set,
    rng: &mut Rng,
) -> Vec<Piece> {
    let keep_free = |(index, stretch): (usize, &Reserved)| {
        let (depth, bottom) = if index == 0 { (DOOR_CLEARANCE_M, 0.0) } else { (0.3, 0.95) };
        let size = glam::vec3(stretch.to - stretch.from, depth, 1.5);
        against(Kind::Picture, stretch.wall, (stretch.from + stretch.to) / 2.0, size, bottom)
    };
    let mut furnisher =
        Furnisher { plan, camera, taken: reserved.iter().enumerate().map(keep_free).collect(), set, rng };
    if brief.pillar {
        furnisher.in_the_open(Kind::Pillar, 1.5);
    }
    if brief.furnished {
        furnisher.fill();
    }
    furnisher.taken.split_off(reserved.len())
}

fn against(kind: Kind, wall: Edge, along: f32, size: glam::Vec3, bottom: f32) -> Piece {
    let centre = wall.beside(along, size.y / 2.0 + 0.01).extend(bottom + size.z / 2.0);
    Piece { class: kind.class(), centre, size, yaw: wall.along().to_angle() }
}

impl Furnisher<'_> {
    fn fill(&mut self) {
        use Kind::*;
        let perimeter: f32 = self.plan.outline.edges().map(Edge::length).sum();
        let by_the_wall = [Cabinet, Cabinet, Sofa, Sofa, Bookcase, Sideboard, Curtain, Table, Bed, Tv];
        for _ in 0..(perimeter / 3.5) as usize {
            let kind = by_the_wall[self.rng.usize(..by_the_wall.len())];
            self.by_a_wall(kind);
        }
        let area = self.plan.extent().element_product();
        for _ in 0..(area / 16.0).ceil().min(8.0) as usize {
            if let Some(table) = self.in_the_open(Table, 0.7) {
                self.seat_around(&table);
            }
        }
        for _ in 0..(perimeter / 8.0) as usize {
            self.by_a_wall(Picture);
            self.in_the_open(Carton, 0.05);
        }
    }

    fn by_a_wall(&mut self, kind: Kind) -> Option<Piece> {
        let walls: Vec<Edge> = self.plan.outline.edges().collect();
        (0..TRIES).find_map(|_| {
            let wall = walls[self.rng.usize(..walls.len())];
            let (size, bottom) = kind.draw_size(self.plan.height, self.rng);
            // Drawn past the ends and pulled back, so that many pieces stand in a corner.
            let margin = size.x / 2.0 + 0.02;
            let along = self.rng.between(0.0, wall.length()).max(margin).min(wall.length() - margin);
            self.place(kind, against(kind, wall, along, size, bottom), 0.0)
        })
    }

    fn in_the_open(&mut self, kind: Kind, wall_gap: f32) -> Option<Piece> {
        (0..TRIES).find_map(|_| {
            let (size, _) = kind.draw_size(self.plan.height, self.rng);
            let centre = (self.plan.extent() * vec2(self.rng.f32(), self.rng.f32())).extend(size.z / 2.0);
            let is_askew = kind != Kind::Pillar && self.rng.happens(0.25);
            let yaw = if is_askew { self.rng.between(0.0, TAU) } else { FRAC_PI_2 * self.rng.u8(..2) as f32 };
            self.place(kind, Piece { class: kind.class(), centre, size, yaw }, wall_gap)
        })
    }

    fn seat_around(&mut self, table: &Piece) {
        for (across, side) in [(-0.25, -1.0), (0.25, -1.0), (-0.25, 1.0), (0.25, 1.0)] {
            let (size, _) = Kind::Chair.draw_size(self.plan.height, self.rng);
            let offset = vec2(across * table.size.x, side * (table.size.y / 2.0 + self.rng.between(0.35, 0.5)));
            let centre = (table.centre.truncate() + Vec2::from_angle(table.yaw).rotate(offset)).extend(size.z / 2.0);
            let yaw = table.yaw + if side > 0.0 { PI } else { 0.0 } + self.rng.between(-0.25, 0.25);
            if self.rng.happens(0.7) {
                self.place(Kind::Chair, Piece { class: Kind::Chair.class(), centre, size, yaw }, 0.0);
            }
        }
    }

    fn place(&mut self, kind: Kind, piece: Piece, wall_gap: f32) -> Option<Piece> {
        let camera_gap = if kind == Kind::Pillar { 2.0 * CAMERA_CLEARANCE_M } else { CAMERA_CLEARANCE_M };
        let fits = piece.footprint().iter().all(|&corner| self.plan.outline.clearance(corner) > wall_gap)
            && self.plan.outline.corners.iter().all(|&corner| piece.distance_in_plan(corner) > 0.0)
            && piece.distance_in_plan(self.camera) > camera_gap
            && !self.taken.iter().any(|other| overlap(&piece, other));
        fits.then(|| {
            furniture::build(kind, &piece, self.set, self.rng);
            self.taken.push(piece);
            piece
        })
    }
}

/// Two upright boxes are apart if one lies above the other, or beyond one of its sides.
fn overlap(a: &Piece, b: &Piece) -> bool {
    let beyond_a_side = |a: &Piece, b: &Piece| {
        let corners = b.footprint().map(|corner| a.local(corner) / (a.size.truncate() / 2.0));
        [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].iter().any(|side| corners.iter().all(|corner| corner.dot(*side) > 1.0))
    };
    (a.centre.z - b.centre.z).abs() < (a.size.z + b.size.z) / 2.0 && !beyond_a_side(a, b) && !beyond_a_side(b, a)
}
