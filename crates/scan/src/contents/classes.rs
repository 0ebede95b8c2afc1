//! The class of each block, from the usual sizes of furniture.

use std::ops::Range;

use glam::Vec2;
use panaural_room::Class;

use super::blocks::Block;
use crate::layout::{Layout, Pillar};
use crate::sight::Sight;

const SEAT_M: Range<f32> = 0.3..0.63;
/// Up to a bar's counter.
const TABLE_M: Range<f32> = 0.63..1.12;
const BACKREST_M: Range<f32> = 0.55..1.15;
/// A block that the camera saw this much under stands on legs.
const ON_LEGS: f32 = 0.12;
/// A seat and its back in one block differ in height by at least this much.
const SEAT_WITH_BACK_M: f32 = 0.11;
const PILLAR_M: Range<f32> = 0.2..1.0;
const WIDEST_STAIRS_M: f32 = 2.5;
const DARK_SCREEN: f32 = 0.25;

pub(super) fn classify(blocks: &[Block], sight: &Sight, layout: &Layout) -> Vec<Class> {
    let is_back = |block: &Block| BACKREST_M.contains(&block.top) && block.size.min_element() < 0.45;
    // A sofa's back is often too near the wall to be told from it.
    let lines_a_wall = |seat: &Block| {
        seat.size.max_element() > 1.3 && layout.clearance(seat.centre) < seat.size.min_element() / 2.0 + 0.1
    };
    let has_back =
        |seat: &Block| blocks.iter().any(|back| is_back(back) && back.top > seat.top + 0.12 && seat.touches(back));
    let alone: Vec<Class> = blocks
        .iter()
        .map(|block| {
            if blocks_a_passage(block, layout) {
                Class::Floor
            } else {
                by_itself(block, has_back(block) || lines_a_wall(block), sight)
            }
        })
        .collect();
    let with_neighbours = |(block, &class): (&Block, &Class)| {
        let is_part_of = |(other, class): &(&Block, &Class)| match class {
            Class::Floor => block.top < other.top + 0.5,
            Class::Sofa | Class::Bed | Class::Chair => {
                is_back(block) && other.top < block.top && block.size.max_element() < other.size.max_element() + 0.5
            }
            _ => false,
        };
        let wholes = blocks.iter().zip(&alone).filter(|(other, _)| other.touches(block)).filter(is_part_of);
        wholes.max_by(|a, b| a.0.size.length().total_cmp(&b.0.size.length())).map_or(class, |(_, &class)| class)
    };
    blocks.iter().zip(&alone).map(with_neighbours).collect()
}

fn by_itself(block: &Block, has_back: bool, sight: &Sight) -> Class {
    let (length, width, top) = (block.size.max_element(), block.size.min_element(), block.top);
    let (on_legs, is_seat_high) = (block.openness > ON_LEGS, SEAT_M.contains(&top));
    let looks_like_seat = is_seat_high && has_back || (0.45..1.0).contains(&top) && block.unevenness > SEAT_WITH_BACK_M;
    if block.bottom > 0.6 && top > 1.1 {
        let middle = sight.ray_to(block.centre.extend((block.bottom + top) / 2.0));
        let is_dark = sight.colour(middle).is_none_or(|colour| colour.max_element() < DARK_SCREEN);
        let has_screen_shape =
            width < 0.35 && (0.6..2.0).contains(&length) && (0.3..1.15).contains(&(top - block.bottom));
        return if is_dark && has_screen_shape { Class::Tv } else { Class::Objects };
    }
    match () {
        _ if top > BACKREST_M.end => {
            if length > 0.45 {
                Class::Furniture
            } else {
                Class::Objects
            }
        }
        _ if TABLE_M.contains(&top) && on_legs && width > 0.38 && length > 0.7 => Class::Table,
        _ if (0.3..0.7).contains(&top) && width > 0.95 && length > 1.6 && !on_legs => Class::Bed,
        _ if looks_like_seat && length > 1.05 && width > 0.35 && !on_legs => Class::Sofa,
        _ if looks_like_seat && length < 1.05 && width > 0.2 => Class::Chair,
        _ if is_seat_high && on_legs && length > 0.75 && width > 0.38 => Class::Table,
        _ if BACKREST_M.contains(&top) && (0.3..0.75).contains(&length) && width > 0.1 => Class::Chair,
        _ if top > SEAT_M.end && length > 0.7 => Class::Furniture,
        _ => Class::Objects,
    }
}

/// What stands free and reaches the ceiling. Only its near sides show, so it is taken to be square.
pub(super) fn as_pillar(block: &Block, sight: &Sight, layout: &Layout) -> Option<Pillar> {
    let width = block.size.max_element();
    let is_pillar = block.top > 0.85 * sight.storey.height()
        && block.bottom < 0.5
        && PILLAR_M.contains(&width)
        && layout.clearance(block.centre) > 0.8;
    let turn = Vec2::from_angle(block.yaw);
    let away = Vec2::from_angle(-block.yaw).rotate(block.centre).signum() * (width - block.size) / 2.0;
    is_pillar.then(|| Pillar { centre: block.centre + turn.rotate(away), size: Vec2::splat(width), yaw: block.yaw })
}

/// No furniture blocks a passage from wall to wall, but steps do.
fn blocks_a_passage(block: &Block, layout: &Layout) -> bool {
    let turn = Vec2::from_angle(block.yaw);
    let meets_wall = |side: Vec2| layout.clearance(block.centre + turn.rotate(side * block.size / 2.0)) < 0.25;
    let spans = |across: Vec2| {
        let along = across.perp();
        across.dot(block.size) < WIDEST_STAIRS_M
            && meets_wall(across)
            && meets_wall(-across)
            && !meets_wall(along)
            && !meets_wall(-along)
    };
    spans(Vec2::X) || spans(Vec2::Y)
}
