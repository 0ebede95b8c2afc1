//! Depth and rooms from photos.

use std::path::PathBuf;

use numpy::PyArray2;
use panaural::choices;
use panaural::job::Error;
use panaural::photos::depth_from_photos;
use panaural::scan::ScanOptions;
use panaural::scanning::{Input, scan_to_folder};
use pyo3::prelude::*;

use crate::job::{self, Watcher};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Scanning {
    photos: Vec<PathBuf>,
    size_m: Option<[f32; 3]>,
    depth: Option<PathBuf>,
    baseline_m: Option<f32>,
    height_m: Option<f32>,
    camera_height_m: Option<f32>,
    materials: Option<PathBuf>,
    completion: Option<PathBuf>,
    pretrained: Option<PathBuf>,
    output: PathBuf,
    force: bool,
}

/// Returns the warnings.
#[pyfunction]
pub fn scan(py: Python, asked: Scanning, watcher: Watcher) -> PyResult<Vec<String>> {
    job::run(py, watcher, move |progress| {
        let input = match (asked.size_m, asked.depth, asked.baseline_m, asked.camera_height_m, &asked.photos[..]) {
            (Some(size_m), None, None, None, photos) => Input::Snapshots { photos: photos.to_vec(), size_m },
            (Some(_), ..) => {
                return Err(Error::malformed("the size is for ordinary photos, with no other length and no depth"));
            }
            (_, Some(_), _, Some(_), _) | (_, _, Some(_), Some(_), _) => {
                return Err(Error::malformed(
                    "the camera's height is for single photos, with no baseline and no depth",
                ));
            }
            (_, Some(depth), None, _, [] | [_]) => Input::Depth { depth, photo: asked.photos.first().cloned() },
            (_, Some(_), ..) => {
                return Err(Error::malformed("depth takes the place of the second photo and of the baseline"));
            }
            (_, _, baseline_m, camera_height_m, photos @ [_, ..]) => {
                Input::of_panoramas(photos, baseline_m, camera_height_m, asked.pretrained.as_deref())?
            }
            _ => return Err(Error::malformed("give two 360° photos, or depth, or ordinary photos with size_m=")),
        };
        let (materials, completion) =
            (choices::materials(asked.materials, asked.pretrained)?, choices::completion(asked.completion)?);
        let options = ScanOptions { height_m: asked.height_m, completion, materials };
        Ok(scan_to_folder(&input, &options, &asked.output, asked.force, progress)?.report.warnings)
    })
}

/// The distances, and the confidence in each.
#[pyfunction]
pub fn depth(
    py: Python<'_>,
    first: PathBuf,
    second: Option<PathBuf>,
    baseline_m: f32,
    watcher: Watcher,
) -> PyResult<Vec<Bound<'_, PyArray2<f32>>>> {
    let maps = job::run(py, watcher, move |progress| {
        let found = depth_from_photos(&first, second.as_deref(), baseline_m, progress)?;
        let (width, height) = found.photo.dimensions();
        Ok([found.stereo.depth, found.stereo.confidence].map(|map| panaural::depth::resize_depth(&map, width, height)))
    })?;
    maps.into_iter().map(|map| crate::arrays::map(py, map)).collect()
}
