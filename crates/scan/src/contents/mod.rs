//! The furniture: voxelised, closed, simplified and named.

mod blocks;
mod classes;
mod voxels;

use glam::{Vec2, Vec3, vec2};
use panaural_room::Class;

use self::blocks::Block;
use self::voxels::Voxels;
use crate::layout::Layout;
use crate::sight::Sight;

const TABLE_TOP_M: f32 = 0.05;
/// A smaller gap under a block is more likely noise than legs.
const LEAST_GAP_M: f32 = 0.22;

/// An upright box.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    pub class: Class,
    pub centre: Vec3,
    pub size: Vec3,
    pub yaw: f32,
}

/// Pillars too slim for the layout to have found are added to it.
pub(crate) fn find_contents(sight: &Sight, layout: &mut Layout) -> Vec<Solid> {
    let mut voxels = Voxels::observe(sight, layout);
    voxels.close_hidden(sight, layout);
    let mut blocks = blocks::fit_blocks(&voxels);
    while let Some(pillar) = blocks.iter().find_map(|block| classes::as_pillar(block, sight, layout)) {
        layout.pillars.push(pillar);
        blocks.retain(|block| block.centre.distance(pillar.centre) > pillar.size.x);
    }
    let is_sliver = |block: &Block| block.size.min_element() < 1.5 * voxels.size && block.top - block.bottom < 1.0;
    let is_fringe =
        |block: &Block| is_sliver(block) && blocks.iter().any(|other| other.top > block.top && block.touches(other));
    let blocks: Vec<Block> =
        blocks.iter().filter(|block| !is_fringe(block)).map(|block| block.against_walls(layout)).collect();
    let classes = classes::classify(&blocks, sight, layout);
    blocks.iter().zip(classes).map(|(block, class)| solid(block, class, sight.storey.height())).collect()
}

fn solid(block: &Block, class: Class, ceiling: f32) -> Solid {
    let top = block.top.min(ceiling);
    let bottom = match class {
        Class::Table => top - TABLE_TOP_M,
        _ if block.bottom > LEAST_GAP_M => block.bottom.min(top - TABLE_TOP_M),
        _ => 0.0,
    };
    Solid {
        class,
        centre: block.centre.extend((bottom + top) / 2.0),
        size: block.size.extend(top - bottom),
        yaw: block.yaw,
    }
}

impl Solid {
    pub fn footprint(&self) -> [Vec2; 4] {
        let corner =
            |x, y| self.centre.truncate() + Vec2::from_angle(self.yaw).rotate(vec2(x, y) * self.size.truncate());
        [corner(-0.5, -0.5), corner(0.5, -0.5), corner(0.5, 0.5), corner(-0.5, 0.5)]
    }

    pub(crate) fn touches(&self, other: &Solid) -> bool {
        touch_in_plan([self, other].map(|solid| (solid.centre.truncate(), solid.size.truncate(), solid.yaw)))
    }
}

/// Each box is a centre, a size and a yaw. Those cut from one group of voxels share their yaw.
fn touch_in_plan([(a, a_size, yaw), (b, b_size, b_yaw)]: [(Vec2, Vec2, f32); 2]) -> bool {
    yaw == b_yaw && (Vec2::from_angle(-yaw).rotate(b - a).abs() - (a_size + b_size) / 2.0).max_element() < 0.1
}
