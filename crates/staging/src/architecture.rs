//! The bare room: its plan, walls, door, windows and lamps.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2};
use panaural_room::{Class, Edge, Outline};

use crate::brief::{Brief, Shape, Size};
use crate::chance::Chance;
use crate::set::Set;
use crate::texture::{Look, Pattern};

pub(crate) const DOOR_M: Vec2 = vec2(0.9, 2.05);
const CORRIDOR_WIDTH_M: f32 = 1.8;

pub(crate) struct Plan {
    pub outline: Outline,
    pub height: f32,
}

/// A stretch of wall that furniture must leave free.
pub(crate) struct Reserved {
    pub wall: Edge,
    pub from: f32,
    pub to: f32,
}

impl Plan {
    pub fn draw(brief: &Brief, rng: &mut Rng) -> Self {
        let (length, height) = match brief.size {
            Size::Small => (rng.between(3.0, 4.5), rng.between(2.3, 2.7)),
            Size::Ordinary => (rng.between(4.5, 8.0), rng.between(2.4, 3.2)),
            Size::Large => (rng.between(8.0, 12.0), rng.between(2.8, 4.0)),
            Size::Hall => (rng.between(12.0, 18.0), rng.between(4.5, 7.0)),
        };
        let width = (length * rng.between(0.5, 0.95)).max(2.7);
        let mut outline = vec![Vec2::ZERO, vec2(length, 0.0), vec2(length, width), vec2(0.0, width)];
        match brief.shape {
            Shape::Box => {}
            Shape::LShaped => {
                let inner = vec2(length * rng.between(0.52, 0.7), width * rng.between(0.55, 0.68));
                outline.splice(2..3, [vec2(length, inner.y), inner, vec2(inner.x, width)]);
            }
            Shape::Slanted => {
                outline[2].x -= width * rng.between(0.15, 0.4);
                if rng.bool() {
                    outline[3].y -= (length * rng.between(0.1, 0.2)).min(0.25 * width);
                }
            }
        }
        Self { outline: Outline { corners: outline }, height }
    }

    pub fn extent(&self) -> Vec2 {
        self.outline.bounds().1
    }

    /// A place from which every wall shows, away from them all, where a photographer would stand.
    pub fn viewpoint(&self, rng: &mut Rng) -> Vec2 {
        let room_to_spare = |point: &Vec2| {
            self.outline.edges().map(|wall| (*point - wall.from).dot(wall.inward())).fold(f32::MAX, f32::min)
        };
        let places = (0..12).map(|_| self.extent() * vec2(rng.between(0.2, 0.7), rng.between(0.2, 0.7)));
        let fallback = self.extent() * 0.28;
        places.chain([fallback]).max_by(|a, b| room_to_spare(a).total_cmp(&room_to_spare(b))).unwrap_or(fallback)
    }
}

/// Builds the floor, ceiling and walls. The first stretch returned is the door.
pub(crate) fn build_shell(plan: &Plan, brief: &Brief, set: &mut Set, rng: &mut Rng) -> Vec<Reserved> {
    let (floor, ceiling) = (floor_surface(set, rng), ceiling_surface(set, rng));
    for (surface, level) in [(floor, 0.0), (ceiling, plan.height)] {
        let outline: Vec<Vec3> = plan.outline.corners.iter().map(|corner| corner.extend(level)).collect();
        set.mesh.add_polygon(surface, &outline, &[]);
    }
    let lightness = rng.between(0.5, 0.75);
    let paint = Look::paint(rng, lightness, 0.1);
    let skirting = rng.happens(0.6).then(|| set.surface(Class::Wall, "plaster", Look::paint(rng, 0.25, 0.2)));
    // These two walls lie on the outside of every plan, so a corridor behind them meets nothing.
    let door_wall = if rng.bool() { 0 } else { plan.outline.corners.len() - 1 };
    let mut reserved = Vec::new();
    for (index, wall) in plan.outline.edges().enumerate() {
        let surface = wall_surface(brief, paint, set, rng);
        let mut spans = vec![(0.0, wall.length())];
        if index == door_wall {
            let from = rng.between(0.3, wall.length() - DOOR_M.x - 0.3);
            let door = Reserved { wall, from, to: from + DOOR_M.x };
            spans = vec![(0.0, door.from), (door.to, wall.length())];
            let (left, right) = (wall.beside(door.from, 0.0), wall.beside(door.to, 0.0));
            set.mesh.add_wall(surface, left, right, DOOR_M.y, plan.height);
            if brief.open_door {
                build_corridor(&door, plan.height, [floor, ceiling], set, rng);
            } else {
                let leaf = set.surface(Class::Wall, "door", Look::wood(rng));
                set.mesh.add_wall(leaf, left, right, 0.0, DOOR_M.y);
            }
            reserved.insert(0, door);
        } else if wall.length() > 2.5 && rng.happens(0.35) {
            reserved.push(build_window(wall, plan.height, set, rng));
        }
        for (from, to) in spans {
            set.mesh.add_wall(surface, wall.beside(from, 0.0), wall.beside(to, 0.0), 0.0, plan.height);
            if let Some(skirting) = skirting {
                set.mesh.add_wall(skirting, wall.beside(from, 0.004), wall.beside(to, 0.004), 0.0, 0.09);
            }
        }
    }
    reserved
}

pub(crate) fn floor_surface(set: &mut Set, rng: &mut Rng) -> u32 {
    let (material, look) = match rng.u8(..3) {
        0 => ("carpet", Look::paint(rng, 0.22, 0.3).with(Pattern::Mottled { size_m: 0.15, contrast: 0.2 })),
        1 => {
            let planks = Pattern::Tiles { cell_m: vec2(1.3, 0.16), stagger: 0.37, variation: 0.15 };
            ("wood_floor", Look::wood(rng).with(planks))
        }
        _ => {
            let tiles = Pattern::Tiles { cell_m: Vec2::splat(rng.between(0.3, 0.6)), stagger: 0.0, variation: 0.05 };
            ("ceramic_tile", Look { gloss: 0.25, ..Look::paint(rng, 0.4, 0.12).with(tiles) })
        }
    };
    set.surface(Class::Floor, material, look)
}

pub(crate) fn ceiling_surface(set: &mut Set, rng: &mut Rng) -> u32 {
    let white = Look::paint(rng, 0.75, 0.03);
    let grid = Pattern::Tiles { cell_m: Vec2::splat(0.6), stagger: 0.0, variation: 0.02 };
    let (material, look) =
        if rng.bool() { ("acoustic_tile", white.with(grid)) } else { ("plasterboard_ceiling", white) };
    set.surface(Class::Ceiling, material, look)
}

pub(crate) fn wall_surface(brief: &Brief, paint: Look, set: &mut Set, rng: &mut Rng) -> u32 {
    let bricks = Pattern::Tiles { cell_m: vec2(0.24, 0.08), stagger: 0.5, variation: 0.2 };
    let (material, look) = match (rng.happens(brief.plain_walls), rng.u8(..4)) {
        (true, 0) => ("plaster", Look::paint(rng, 0.45, 0.4)),
        (true, _) => ("plasterboard", paint),
        (false, 0) => ("brick", Look::new(rng, Vec3::new(0.4, 0.19, 0.13), bricks)),
        (false, 1) => ("wood_panel", Look::wood(rng)),
        (false, _) => ("plaster", paint.with(Pattern::Mottled { size_m: rng.between(0.1, 0.4), contrast: 0.18 })),
    };
    set.surface(Class::Wall, material, look)
}

fn build_corridor(door: &Reserved, height: f32, [floor, ceiling]: [u32; 2], set: &mut Set, rng: &mut Rng) {
    let (from, to) = (door.from - 4.0, door.to + 4.0);
    let corner = |along, inward| door.wall.beside(along, inward);
    let outline = [corner(from, 0.0), corner(from, -CORRIDOR_WIDTH_M), corner(to, -CORRIDOR_WIDTH_M), corner(to, 0.0)];
    set.mesh.add_polygon(floor, &outline.map(|corner| corner.extend(0.0)), &[]);
    set.mesh.add_polygon(ceiling, &outline.map(|corner| corner.extend(height)), &[]);
    let look = Look::paint(rng, 0.55, 0.25).with(Pattern::Mottled { size_m: 0.3, contrast: 0.2 });
    let surface = set.surface(Class::Wall, "plaster", look);
    let beside_the_room =
        [[corner(from.min(0.0), 0.0), corner(0.0, 0.0)], [door.wall.to, corner(to.max(door.wall.length()), 0.0)]];
    for [start, end] in outline.array_windows().copied().chain(beside_the_room) {
        set.mesh.add_wall(surface, start, end, 0.0, height);
    }
}

pub(crate) fn build_window(wall: Edge, height: f32, set: &mut Set, rng: &mut Rng) -> Reserved {
    let width = rng.between(1.0, (0.6 * wall.length()).min(4.0));
    let from = rng.between(0.3, wall.length() - width - 0.3);
    let (sill, head) = (rng.between(0.8, 1.0), height - rng.between(0.25, 0.15 * height));
    let frame = set.surface(Class::Window, "window", Look::paint(rng, 0.15, 0.2));
    set.mesh.add_wall(frame, wall.beside(from, 0.004), wall.beside(from + width, 0.004), sill, head);
    let daylight = Look::new(rng, Vec3::new(0.85, 0.95, 1.1), Pattern::Mottled { size_m: 0.7, contrast: 0.25 });
    let glass = set.surface(Class::Window, "window", Look { glows: true, ..daylight });
    let panes = (width / 0.8).round();
    for pane in 0..panes as u32 {
        let edge = |pane: u32, inset: f32| wall.beside(from + width * pane as f32 / panes + inset, 0.008);
        set.mesh.add_wall(glass, edge(pane, 0.05), edge(pane + 1, -0.05), sill + 0.06, head - 0.06);
    }
    Reserved { wall, from, to: from + width }
}

/// Sets square lamps in the ceiling, and returns the points from which they shine.
pub(crate) fn build_lamps(plan: &Plan, set: &mut Set, rng: &mut Rng) -> Vec<Vec3> {
    let surface = set.surface(Class::Ceiling, "window", Look { glows: true, ..Look::paint(rng, 2.0, 0.03) });
    let counts = (plan.extent() / plan.height).round().clamp(Vec2::ONE, Vec2::splat(3.0));
    let cells = (0..counts.x as u32).flat_map(|x| (0..counts.y as u32).map(move |y| vec2(x as f32, y as f32)));
    let places = cells.map(|cell| (cell + 0.5) / counts * plan.extent());
    let mut lamps = Vec::new();
    for place in places.filter(|&place| plan.outline.clearance(place) > 0.45) {
        let square = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
        set.mesh.add_polygon(surface, &square.map(|corner| (place + 0.28 * corner).extend(plan.height - 0.004)), &[]);
        lamps.push(place.extend(plan.height - 0.05));
    }
    lamps
}
