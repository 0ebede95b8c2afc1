//! Putting an inventory's furniture and windows into a box: seats and tables in rows, cupboards along the walls.

use glam::{Vec2, Vec3, vec2, vec3};
use panaural_room::{Class, Edge, Outline};

use super::Inventory;
use crate::{Aperture, Layout, Model, Solid};

/// The floor that one table, one sofa or four chairs take, with the gaps round them. Rows run across the room.
const BAY_M: Vec2 = vec2(1.0, 2.2);
/// A hall gets longer rows and not more of them, which would only slow the simulation.
const MOST_BAYS: f32 = 400.0;
/// Kept free along the walls, for cupboards and for walking.
const MARGIN_M: f32 = 0.5;
const GAP_M: f32 = 0.3;
const SILL_M: f32 = 0.9;
const LINTEL_M: f32 = 0.25;
const CUPBOARD_M: Vec2 = vec2(0.45, 1.9);
const SCREEN_M: Vec2 = vec2(0.08, 0.75);
/// Of a wall's length.
const MOST_TAKEN: f32 = 0.8;
const SHORTEST_M: f32 = 0.5;

/// A box of a piece: its offset and depth along the room, and the heights of its bottom and top.
type Section = [f32; 4];

const PIECES: [(Class, &[Section]); 5] = [
    (Class::Bed, &[[0.0, 0.95, 0.0, 0.55]]),
    (Class::Sofa, &[[0.1, 0.65, 0.0, 0.45], [-0.325, 0.2, 0.0, 0.85]]),
    (Class::Table, &[[0.0, 0.7, 0.7, 0.75]]),
    (Class::Chair, &[[0.025, 0.45, 0.4, 0.46], [-0.225, 0.05, 0.4, 0.88]]),
    (Class::Objects, &[[0.0, 0.4, 0.0, 0.6]]),
];

/// Office chairs and auditorium seats are thicker than bare chairs, and their backs reach to the shoulders.
const PADDED_CHAIR: &[Section] = &[[0.05, 0.4, 0.3, 0.46], [-0.2, 0.1, 0.3, 1.08]];

pub(super) fn arrange(inventory: &Inventory, size_m: Vec3) -> Model {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, y)| vec2(x, y) * size_m.truncate());
    let outline = Outline { corners: corners.into() };
    let mut walls: Vec<(usize, Edge)> = outline.edges().enumerate().collect();
    walls.sort_by(|a, b| b.1.length().total_cmp(&a.1.length()));
    let walls_m2 = 2.0 * (size_m.x + size_m.y) * size_m.z;

    let heights = SILL_M.min(size_m.z / 3.0)..size_m.z - LINTEL_M;
    let glazed_m = inventory.cover[Class::Window] * walls_m2 / (heights.end - heights.start);
    let window =
        |(wall, _, along)| Aperture { class: Class::Window, is_mirror: false, wall, along, heights: heights.clone() };
    let apertures = stretches(glazed_m, walls.iter()).map(window).collect();

    let mut solids = in_rows(inventory, size_m.truncate());
    // The windows start on one long wall, the cupboards on the other, and screens on a short one.
    let wall_units = [(Class::Furniture, CUPBOARD_M, 0.0, [1, 3]), (Class::Tv, SCREEN_M, SILL_M, [2, 0])];
    for (class, section, bottom, on) in wall_units {
        let section = section.min(vec2(size_m.truncate().min_element() / 5.0, size_m.z - bottom - LINTEL_M));
        let length_m = inventory.cover[class] * walls_m2 / section.y;
        solids.extend(stretches(length_m, on.iter().map(|&index| &walls[index])).map(|(_, edge, along)| Solid {
            class,
            centre: edge.beside(edge.length() / 2.0, section.x / 2.0).extend(bottom + section.y / 2.0),
            size: vec3(along.end - along.start, section.x, section.y),
            yaw: edge.along().to_angle(),
        }));
    }
    let layout = Layout { outline, pillars: Vec::new() };
    Model { apertures, solids, ..Model::bare(layout, size_m.z) }
}

/// Shares a length out among walls, in the middle of each, and fills one before it takes the next.
fn stretches<'a>(
    mut length_m: f32,
    walls: impl Iterator<Item = &'a (usize, Edge)>,
) -> impl Iterator<Item = (usize, Edge, std::ops::Range<f32>)> {
    walls.filter_map(move |&(index, edge)| {
        let taken = length_m.min(MOST_TAKEN * edge.length());
        length_m -= taken;
        (taken >= SHORTEST_M).then(|| (index, edge, (edge.length() - taken) / 2.0..(edge.length() + taken) / 2.0))
    })
}

fn in_rows(inventory: &Inventory, floor_m: Vec2) -> Vec<Solid> {
    // Worked out with x along the longer side, so that the order of length and width changes nothing.
    let is_turned = floor_m.y > floor_m.x;
    let free = vec2(floor_m.max_element(), floor_m.min_element()) - 2.0 * MARGIN_M;
    if free.min_element() < BAY_M.x {
        return Vec::new();
    }
    let rows = (free.x / BAY_M.x).floor();
    let counts = vec2(rows, (free.y / BAY_M.y).round().clamp(1.0, (MOST_BAYS / rows).floor().max(1.0)));
    let (bay, bays) = (free / counts, counts.element_product());

    let is_padded = inventory.has_padded_chairs();
    let kinds = PIECES
        .map(|(class, sections)| (class, if class == Class::Chair && is_padded { PADDED_CHAIR } else { sections }));
    let wanted = kinds.map(|(class, sections)| {
        let depth: f32 = sections.iter().map(|section| section[1]).sum();
        inventory.cover[class] * floor_m.element_product() / (depth * (bay.y - GAP_M))
    });
    let crowding = (wanted.iter().sum::<f32>() / bays).max(1.0);
    // Each piece with its share of a bay's length, and its place in an order that mixes the classes.
    let mut pieces: Vec<(f32, usize, f32)> = Vec::new();
    for (kind, wanted) in wanted.map(|wanted| wanted / crowding).into_iter().enumerate() {
        let count = if wanted * bay.y < SHORTEST_M { 0.0 } else { wanted.round().max(1.0) };
        pieces.extend((0..count as usize).map(|index| ((index as f32 + 0.5) / count, kind, (wanted / count).min(1.0))));
    }
    pieces.sort_by(|a, b| a.0.total_cmp(&b.0));
    pieces.truncate(bays as usize);

    let step = bays / pieces.len() as f32;
    let placed = |(index, &(_, kind, share)): (usize, &(f32, usize, f32))| {
        let place = ((index as f32 + 0.5) * step).floor();
        let middle = (vec2((place / counts.y).floor(), place % counts.y) + 0.5) * bay - free / 2.0;
        let (class, sections) = kinds[kind];
        sections.iter().map(move |&[offset, depth, bottom, top]| {
            let (centre, size) = (middle + Vec2::X * offset, vec2(depth, share * (bay.y - GAP_M)));
            let (centre, size) = if is_turned { (centre.perp(), vec2(size.y, size.x)) } else { (centre, size) };
            Solid { class, centre: centre.extend(bottom.midpoint(top)), size: size.extend(top - bottom), yaw: 0.0 }
        })
    };
    pieces.iter().enumerate().flat_map(placed).collect()
}
