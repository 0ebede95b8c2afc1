//! A box of a taped size, furnished from ordinary photos.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;
use panaural_job::Result;
use panaural_panorama::read_photo;
use panaural_scan::materials::Recognition;
use panaural_scan::taped::{Inventory, Recognised, Tiles, check_size, furnished_box, recognise};
use panaural_scan::{Materials, ScanOptions};
use rayon::prelude::*;

use super::folder::RoomFolder;
use super::{Scanned, ScanningError};
use crate::Progress;

pub const MOST_SNAPSHOTS: usize = 100;
const READING_SHARE: f32 = 0.15;

pub(super) fn scan_box(
    photos: &[PathBuf],
    size_m: Vec3,
    options: &ScanOptions,
    folder: RoomFolder,
    progress: Progress,
) -> Result<Scanned> {
    check_size(size_m)?;
    let Materials::Recognised(recognition) = &options.materials else {
        return Err(ScanningError::BoxNeedsRecogniser.into());
    };
    if options.height_m.is_some() {
        return Err(ScanningError::TwoHeights.into());
    }
    let photos = recognise_snapshots(photos, recognition, &|stage, done| progress(stage, 0.95 * done))?;
    progress("writing the room", 0.95)?;
    let (room, blueprint) = furnished_box(&Inventory::of_photos(&photos)?, size_m)?;
    let (room, report) = folder.store(&room, &blueprint, &[])?;
    folder.add_contact_sheet(&photos)?;
    folder.finish()?;
    Ok(Scanned { room, report })
}

/// The result depends neither on the photos' order nor on how often one is named.
pub fn recognise_snapshots(
    paths: &[PathBuf],
    recognition: &Recognition,
    progress: Progress,
) -> Result<Vec<Recognised>> {
    if !(1..=MOST_SNAPSHOTS).contains(&paths.len()) {
        return Err(ScanningError::SnapshotCount(paths.len()).into());
    }
    let done = AtomicUsize::new(0);
    let read = |path: &PathBuf| {
        progress(
            "reading the photos",
            READING_SHARE * done.fetch_add(1, Ordering::Relaxed) as f32 / paths.len() as f32,
        )?;
        Ok(Tiles::of(path.file_name().unwrap_or_default().to_string_lossy().into(), &read_photo(path)?))
    };
    // Collected whole, so that of several faulty photos it is always the first that is named.
    let mut photos = paths.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    photos.sort_by(|a, b| a.contents().cmp(b.contents()));
    photos.dedup_by(|a, b| a.contents() == b.contents());
    let after_reading = |stage: &str, done: f32| progress(stage, READING_SHARE + (1.0 - READING_SHARE) * done);
    recognise(photos, recognition, &after_reading)
}
