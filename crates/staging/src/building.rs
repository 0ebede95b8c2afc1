//! Places that take several photos, and rooms under a roof.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2};
use panaural_room::{Class, Edge, Outline, plan_bounds};

use crate::architecture::{
    DOOR_M, Plan, Reserved, build_lamps, build_window, ceiling_surface, floor_surface, wall_surface,
};
use crate::brief::{Brief, Shape, Size};
use crate::catalogue::Catalogue;
use crate::chance::Chance;
use crate::furnish::furnish;
use crate::set::Set;
use crate::stage::Stage;
use crate::texture::{Look, Pattern};

const WALL_M: f32 = 0.12;
const TRIPOD_M: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    LShaped,
    TShaped,
    /// Of two to four rooms, with open doors between them.
    Flat(usize),
}

pub struct Building {
    /// Its outline is the rectangle round all rooms.
    pub stage: Stage,
    pub rooms: Vec<Outline>,
    /// Where a photographer would stand, all at one height.
    pub positions: Vec<Vec3>,
}

impl Building {
    pub fn new(floor: Floor, seed: u64, catalogue: Option<&Catalogue>) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let brief = Brief { shape: Shape::Box, size: Size::Ordinary, pillar: false, ..Brief::draw(rng) };
        let (height, Layout { rooms, doors, aims }) = (rng.between(2.4, 3.1), Layout::draw(floor, rng));
        let (mut set, mut lamps, mut pieces, mut triangles) = (Set::default(), Vec::new(), Vec::new(), Vec::new());
        for outline in &rooms {
            // Rooms are furnished at the origin, and then moved to their places.
            let (origin, first_vertex) = (outline.bounds().0, set.mesh.vertices.len());
            let plan = Plan {
                outline: Outline { corners: outline.corners.iter().map(|corner| corner - origin).collect() },
                height,
            };
            let reserved =
                build_room(&plan, &brief, &Vec::from_iter(doors.iter().map(|door| door - origin)), &mut set, rng);
            let (camera, shift) = (
                aims.iter().find(|&&aim| outline.contains(aim)).expect("each room has a photo") - origin,
                origin.extend(0.0),
            );
            lamps.extend(build_lamps(&plan, &mut set, rng).into_iter().map(|lamp| lamp + shift));
            for (mut piece, own) in furnish(&plan, &brief, &reserved, camera, catalogue, &mut set, rng) {
                piece.centre += shift;
                pieces.push(piece);
                triangles.push(own);
            }
            set.mesh.vertices[first_vertex..].iter_mut().for_each(|vertex| *vertex += shift);
        }
        let is_free = |place: &Vec2| {
            rooms.iter().any(|room| room.clearance(*place) > 0.6)
                && pieces.iter().all(|piece| piece.distance_in_plan(*place) > 0.35)
        };
        let near = |&aim: &Vec2| {
            let tries = (0..200).map(|count| aim + 0.006 * count as f32 * Vec2::from_angle(2.4 * count as f32));
            tries.into_iter().find(is_free).unwrap_or(aim).extend(TRIPOD_M)
        };
        let positions: Vec<Vec3> = aims.iter().map(near).collect();
        let far = plan_bounds(rooms.iter().flat_map(|room| room.corners.iter().copied())).1;
        let (outline, camera, door) = (rectangle(Vec2::ZERO, far), positions[0], [Vec2::ZERO; 2]);
        Self {
            stage: Stage { brief, outline, height_m: height, pieces, door, camera, triangles, set, lamps },
            rooms,
            positions,
        }
    }
}

struct Layout {
    rooms: Vec<Outline>,
    /// The middle of each doorway.
    doors: Vec<Vec2>,
    /// Near which the photos are taken.
    aims: Vec<Vec2>,
}

impl Layout {
    fn draw(floor: Floor, rng: &mut Rng) -> Self {
        let (far, arm) =
            (vec2(rng.between(8.0, 12.0), rng.between(7.0, 10.0)), vec2(rng.between(3.2, 4.5), rng.between(3.2, 4.5)));
        let Floor::Flat(count) = floor else {
            let left = if floor == Floor::TShaped { (far.x - arm.x) * rng.between(0.4, 0.6) } else { 0.0 };
            let corners = [
                (0.0, 0.0),
                (far.x, 0.0),
                (far.x, arm.y),
                (left + arm.x, arm.y),
                (left + arm.x, far.y),
                (left, far.y),
                (left, arm.y),
                (0.0, arm.y),
            ];
            let joint = vec2(left, 0.0) + arm / 2.0;
            let ends = [joint.with_x(far.x - 1.8), joint.with_y(far.y - 1.8), joint.with_x(1.5)];
            let aims = [joint].into_iter().chain(ends.into_iter().take(if left > 0.0 { 3 } else { 2 }));
            let aims = aims.map(|aim| aim + vec2(rng.between(-0.5, 0.5), rng.between(-0.5, 0.5))).collect();
            return Self { rooms: vec![Outline::new(corners.map(Vec2::from).into(), 0.01)], doors: Vec::new(), aims };
        };
        // The rooms lie round a crossing of two walls, and each opens to the one before.
        let (crossing, mut layout) = (arm + 0.5, Self { rooms: Vec::new(), doors: Vec::new(), aims: Vec::new() });
        let mut middles = Vec::new();
        for side in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(Vec2::from).into_iter().take(count) {
            let size = Vec2::select(
                side.cmplt(Vec2::ZERO),
                crossing - WALL_M / 2.0,
                vec2(rng.between(3.2, 5.5), rng.between(3.2, 5.0)),
            );
            let [inner, outer] = [Vec2::ZERO, size].map(|reach| crossing + side * (reach + WALL_M / 2.0));
            layout.rooms.push(rectangle(inner.min(outer), inner.max(outer)));
            middles.push((side, inner.midpoint(outer)));
        }
        for pair in middles.windows(2) {
            let (across, along) = ((pair[1].0 - pair[0].0) / 2.0, (pair[1].0 + pair[0].0) / 2.0);
            let door = crossing + along * rng.between(1.1, 2.3);
            layout.doors.push(door);
            layout.aims.extend(
                [-1.0, 1.0].map(|side| door + across * side * rng.between(1.0, 1.7) + along * rng.between(-0.4, 0.4)),
            );
        }
        layout.aims.extend([middles[0], middles[count - 1]].map(|(side, middle)| middle + 0.6 * side));
        layout
    }
}

fn rectangle(min: Vec2, max: Vec2) -> Outline {
    Outline { corners: vec![min, vec2(max.x, min.y), max, vec2(min.x, max.y)] }
}

/// Its half of each doorway's lining is part of it.
fn build_room(plan: &Plan, brief: &Brief, doors: &[Vec2], set: &mut Set, rng: &mut Rng) -> Vec<Reserved> {
    let (floor, ceiling, paint) = (floor_surface(set, rng), ceiling_surface(set, rng), Look::paint(rng, 0.6, 0.15));
    for (surface, level) in [(floor, 0.0), (ceiling, plan.height)] {
        set.mesh.add_polygon(
            surface,
            &Vec::from_iter(plan.outline.corners.iter().map(|corner| corner.extend(level))),
            &[],
        );
    }
    let mut reserved = Vec::new();
    for wall in plan.outline.edges() {
        let (surface, at) = (wall_surface(brief, paint, set, rng), |along: f32| wall.point(along));
        let Some(door) = doors.iter().find(|door| wall.nearest(**door).distance(**door) < WALL_M) else {
            set.mesh.add_wall(surface, wall.from, wall.to, 0.0, plan.height);
            if wall.length() > 2.5 && rng.happens(0.35) {
                reserved.push(build_window(wall, plan.height, set, rng));
            } else {
                hang_picture(wall, set, rng);
            }
            continue;
        };
        let [from, to] = [-0.5, 0.5].map(|side| wall.nearest(*door).distance(wall.from) + side * DOOR_M.x);
        for (start, end, foot) in [(0.0, from, 0.0), (from, to, DOOR_M.y), (to, wall.length(), 0.0)] {
            set.mesh.add_wall(surface, at(start), at(end), foot, plan.height);
        }
        let lining = set.surface(Class::Wall, "door", Look::wood(rng));
        let reveal = [at(from), wall.beside(from, -WALL_M / 2.0), wall.beside(to, -WALL_M / 2.0), at(to)];
        [[0, 1], [2, 3]].into_iter().for_each(|[a, b]| set.mesh.add_wall(lining, reveal[a], reveal[b], 0.0, DOOR_M.y));
        [(floor, 0.0), (lining, DOOR_M.y)].into_iter().for_each(|(surface, level)| {
            set.mesh.add_polygon(surface, &reveal.map(|corner| corner.extend(level)), &[])
        });
        reserved.insert(0, Reserved { wall, from, to });
    }
    reserved
}

fn hang_picture(wall: Edge, set: &mut Set, rng: &mut Rng) {
    if wall.length() > 2.0 && rng.happens(0.6) {
        let look = Look::paint(rng, 0.3, 0.6).with(Pattern::Mottled { size_m: rng.between(0.1, 0.25), contrast: 0.6 });
        let (surface, from) = (set.surface(Class::Objects, "wood_panel", look), rng.between(0.3, wall.length() - 1.3));
        set.slab(surface, wall, from..from + rng.between(0.6, 1.0), 1.3..rng.between(1.8, 2.1), 0.02);
    }
}

impl Stage {
    /// A furnished box under a roof whose ridge runs along x, and its volume.
    pub fn pitched(size: Size, seed: u64) -> (Self, f32) {
        let rng = &mut Rng::with_seed(seed);
        let mut stage = Self::new(
            Brief { shape: Shape::Box, size, open_door: false, pillar: false, ..Brief::draw(rng) },
            rng.u64(..),
        );
        let (far, ridge_m) = (stage.outline.bounds().1, stage.height_m - 0.01);
        let eaves_m = ridge_m * rng.between(0.4, 0.65);
        let boards = Pattern::Tiles { cell_m: vec2(2.4, 0.14), stagger: 0.4, variation: 0.15 };
        let look = if rng.bool() {
            Look::wood(rng).with(boards)
        } else {
            Look::paint(rng, 0.7, 0.05).with(Pattern::Mottled { size_m: 0.2, contrast: 0.12 })
        };
        let roof = stage.set.surface(Class::Ceiling, "wood_panel", look);
        for eaves_y in [0.0, far.y] {
            let corners = [
                (0.0, eaves_y, eaves_m),
                (far.x, eaves_y, eaves_m),
                (far.x, far.y / 2.0, ridge_m),
                (0.0, far.y / 2.0, ridge_m),
            ];
            stage.set.mesh.add_polygon(roof, &corners.map(Vec3::from), &[]);
        }
        stage.lamps.iter_mut().for_each(|lamp| (lamp.y, lamp.z) = (far.y / 2.0, ridge_m - 0.4));
        let headroom_m = ridge_m - (ridge_m - eaves_m) * (2.0 * stage.camera.y / far.y - 1.0).abs();
        stage.camera.z = stage.camera.z.min(headroom_m - 0.5);
        (stage, far.element_product() * eaves_m.midpoint(ridge_m))
    }
}
