//! The network's voxels as boxes, piece by piece.

use glam::{IVec3, Vec2, Vec3Swizzles};
use panaural_room::Class;

use super::blocks::{Block, fit_blocks};
use super::voxels::Voxels;
use super::{Solid, solid};
use crate::completion::{Completed, LEVELS, VOXEL_M};
use crate::layout::Layout;

/// Smaller groups are ornaments, or errors.
const FEWEST_VOXELS: usize = 16;
/// The heights of what hangs, or stands on a table, are taken from this far below it, so that it is cut no finer than
/// what stands on the floor.
const LEVELS_BELOW: i32 = 4;

pub(super) fn solids(completed: &Completed, layout: &Layout, ceiling_m: f32) -> Vec<Solid> {
    let [x, y] = completed.grid.counts.map(|count| count as i32);
    let room = Voxels::unseen(completed.grid.corner, IVec3::new(x, y, LEVELS as i32), VOXEL_M);
    let classes: Vec<Option<Class>> =
        room.places().map(|place| completed.contents_at(room.centre(place).with_z(place.z as f32 * VOXEL_M))).collect();
    let of_class = |class: Class| {
        let pieces = room.pieces(classes.iter().map(|&found| found == Some(class)).collect());
        let large = pieces.into_iter().filter(|piece| piece.len() >= FEWEST_VOXELS);
        let blocks: Vec<Block> = large.flat_map(|piece| blocks_of(&piece, class, &room)).collect();
        blocks.into_iter().map(move |block| solid(&block.against_walls(layout), class, ceiling_m))
    };
    Class::ALL.into_iter().filter(|class| !class.is_shell()).flat_map(of_class).collect()
}

fn blocks_of(piece: &[IVec3], class: Class, room: &Voxels) -> Vec<Block> {
    let (min, max) = piece.iter().fold((IVec3::MAX, IVec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let min = min.with_z(if class == Class::Table { 0 } else { (min.z - LEVELS_BELOW).max(0) });
    let mut voxels = Voxels::unseen(room.centre(min).xy() - VOXEL_M / 2.0, max - min + 1, VOXEL_M);
    voxels.fill(piece.iter().map(|&place| place - min));
    let blocks = fit_blocks(&voxels);
    let base_m = (min.z as f32 - 0.5) * VOXEL_M;
    let placed = |block: &Block| Block {
        top: block.top + base_m,
        bottom: block.bottom + base_m + VOXEL_M / 2.0,
        ..trimmed(block, &blocks)
    };
    blocks.iter().map(placed).collect()
}

/// A voxel is filled if a surface passes through it, which puts half a voxel too much on each free side.
fn trimmed(block: &Block, others: &[Block]) -> Block {
    let (mut trimmed, turn) = (*block, Vec2::from_angle(block.yaw));
    for side in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
        let beyond = block.centre + turn.rotate(side * (block.size + VOXEL_M) / 2.0);
        let covers = |other: &Block| {
            Vec2::from_angle(-other.yaw).rotate(beyond - other.centre).abs().cmplt(other.size / 2.0).all()
        };
        let cut = (VOXEL_M / 2.0).min(side.abs().dot(block.size) / 4.0);
        if !others.iter().any(covers) {
            trimmed.centre -= turn.rotate(side) * cut / 2.0;
            trimmed.size -= side.abs() * cut;
        }
    }
    trimmed
}
