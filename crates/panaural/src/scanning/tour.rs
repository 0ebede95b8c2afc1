//! A room from several positions.

use glam::vec2;
use panaural_depth::DepthMap;
use panaural_job::Result;
use panaural_panorama::{Equirect, read_panorama};
use panaural_room::Camera;
use panaural_room::raycast::Bvh;
use panaural_scan::tour::{Apart, Station, Tour, join};
use panaural_scan::{ScanError, ScanOptions};
use rayon::prelude::*;

use super::folder::{RoomFolder, photo_to_keep};
use super::{Input, Scanned, ScanningError, Seen};
use crate::Progress;

const SCANNING_SHARE: f32 = 0.85;

/// What is kept of a position for the room's folder.
struct Kept {
    name: String,
    photo: image::RgbImage,
    /// That of a single photo is only its own model, so the tour's takes its place.
    depth: Option<DepthMap>,
}

pub(super) fn scan_tour(
    positions: &[Input],
    options: &ScanOptions,
    folder: RoomFolder,
    progress: Progress,
) -> Result<Scanned> {
    // A file that cannot be read is named before the long work.
    positions.par_iter().flat_map_iter(Input::files).try_for_each(|path| match positions[0] {
        Input::Single { .. } => read_panorama(path).map(drop),
        _ => panaural_panorama::read_photo(path).map(drop),
    })?;
    let (mut stations, mut kept, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (index, position) in positions.iter().enumerate() {
        let name = position.files()[0].display().to_string();
        let stage = format!("scanning position {} of {}", index + 1, positions.len());
        let report = |done: f32| progress(&stage, SCANNING_SHARE * (index as f32 + done) / positions.len() as f32);
        let scanned = position
            .see(options, &|_, done| report(0.3 * done))
            .and_then(|seen| Ok((Station::new(seen.capture(), options, &|_, done| report(0.3 + 0.7 * done))?, seen)));
        match scanned {
            Ok((station, seen)) => {
                let capture = seen.capture();
                let depth = matches!(seen, Seen::Pair(_)).then(|| capture.depth.clone());
                kept.push(Kept { name, photo: photo_to_keep(capture.photo.expect("a position has its photo")), depth });
                stations.push(station);
            }
            Err(error)
                if error.fault().is_some_and(ScanError::is_of_the_place)
                    && (!stations.is_empty() || index + 1 < positions.len()) =>
            {
                warnings.push(format!("{name} is left out: {error}"));
            }
            Err(error) => return Err(error),
        }
    }
    let joined = join(&stations, options, &|stage, done| progress(stage, SCANNING_SHARE + 0.1 * done))?;
    let Tour { mut room, blueprint, cameras, evidence } = joined.map_err(|Apart(groups)| {
        let names = |(group, number): (&Vec<usize>, usize)| {
            let names: Vec<&str> = group.iter().map(|&index| kept[index].name.as_str()).collect();
            format!("group {number} is {}", names.join(", "))
        };
        ScanningError::Apart(
            groups.iter().zip(1..).map(names).chain(warnings.iter().cloned()).collect::<Vec<_>>().join("; "),
        )
    })?;

    progress("writing the room", 0.95)?;
    let mut positions: Vec<(Camera, Kept)> = cameras.into_iter().zip(kept).collect();
    positions.sort_by_key(|(camera, _)| !camera.is_placed);
    room.camera = Some(positions[0].0.clone());
    room.more_cameras = positions[1..].iter().map(|(camera, _)| camera.clone()).collect();
    let bvh = Bvh::new(&room.mesh);
    for (index, (camera, Kept { name, photo, depth })) in positions.into_iter().enumerate() {
        let mut depth = depth.unwrap_or_else(|| depth_of_model(&bvh, &camera));
        depth.iter_mut().for_each(|distance| *distance *= camera.depth_scale);
        folder.add_position(&mut room, index, Some(&photo), &depth, evidence.as_ref().filter(|_| index == 0))?;
        if !camera.is_placed {
            let number = index + 1;
            warnings.push(format!("{name} shares too little with the others, and is left out; to show it, place photo {number} on the viewer's plan"));
        }
    }
    let (room, mut report) = folder.store(&room, &blueprint, &[])?;
    report.warnings.splice(0..0, warnings);
    folder.finish()?;
    Ok(Scanned { room, report })
}

/// In the units of the position's own scan. It is unknown for a photo that has no place.
fn depth_of_model(bvh: &Bvh, camera: &Camera) -> DepthMap {
    let grid = Equirect::new(768, 384);
    DepthMap::from_fn(grid.width, grid.height, |x, y| {
        let direction = camera.world_from_camera * grid.direction(vec2(x as f32, y as f32));
        let hit = bvh.nearest(camera.position, direction, f32::MAX).filter(|_| camera.is_placed);
        image::Luma([hit.map_or(0.0, |hit| hit.distance / camera.depth_scale)])
    })
}
