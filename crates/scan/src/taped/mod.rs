//! A box of a taped size, with the finishes and the furniture that ordinary photos of the room show.
//!
//! The photos are not placed in the room, so they give how much there is of everything, and not where it stands.

mod arrangement;
mod inventory;
#[cfg(test)]
mod tests;
mod tiles;

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;
use image::RgbImage;
use panaural_job::{Progress, Result};
use panaural_room::{Blueprint, Room};
use rayon::prelude::*;

pub use self::inventory::Inventory;
pub use self::tiles::{Tile, Tiles};

use crate::materials::{Patch, Recogniser, Recognition, give_materials};
use crate::{ROOM_HEIGHTS_M, ScanError, assemble};

/// From a telephone booth to an exhibition hall.
pub const SIDES_M: RangeInclusive<f32> = 0.8..=150.0;

/// A photo, and what was recognised in it.
pub struct Recognised {
    pub tiles: Tiles,
    /// Of each tile, row by row.
    pub patches: Vec<Vec<Patch>>,
}

/// Length, width and height must be those of a room, in metres.
pub fn check_size(size_m: Vec3) -> Result<(), ScanError> {
    let fits = SIDES_M.contains(&size_m.x) && SIDES_M.contains(&size_m.y) && ROOM_HEIGHTS_M.contains(&size_m.z);
    if fits { Ok(()) } else { Err(ScanError::Size(size_m)) }
}

pub fn recognise(photos: Vec<Tiles>, recognition: &Recognition, progress: Progress) -> Result<Vec<Recognised>> {
    let recogniser =
        Recogniser::load(recognition, ScanError::ModelForOnePhoto, &|stage, done| progress(stage, 0.2 * done))?;
    let (count, done) = (photos.len() as f32, AtomicUsize::new(0));
    let look = |tiles: Tiles| {
        progress("recognising the materials", 0.2 + 0.8 * done.fetch_add(1, Ordering::Relaxed) as f32 / count)?;
        let patches = tiles.tiles.par_iter().map(|tile| recogniser.patches(&tile.picture)).collect();
        Ok(Recognised { tiles, patches })
    };
    photos.into_par_iter().map(look).collect()
}

/// The origin is in the middle of the floor, and x runs along the first side.
pub fn furnished_box(inventory: &Inventory, size_m: Vec3) -> Result<(Room, Blueprint), ScanError> {
    check_size(size_m)?;
    let model = arrangement::arrange(inventory, size_m);
    let (mut room, blueprint) = assemble::with_class_defaults(&[model], &[], &[])?;
    let seen_patches = inventory.seen_patches(&room);
    give_materials(&mut room, &seen_patches);
    Ok((room, blueprint))
}

impl Recognised {
    /// Each patch with the share of the photo that it stands for.
    fn weighted(&self) -> impl Iterator<Item = (&Patch, f32)> {
        (self.tiles.tiles.iter().zip(&self.patches))
            .flat_map(|(tile, patches)| patches.iter().zip(tile.weights.iter().copied()))
    }

    pub(crate) fn pictures(&self) -> impl Iterator<Item = (&RgbImage, &[Patch])> {
        self.tiles.tiles.iter().map(|tile| &tile.picture).zip(self.patches.iter().map(Vec::as_slice))
    }
}
