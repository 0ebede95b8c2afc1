//! From photos, or depth, to a room's folder.

mod doubts;
mod folder;
mod snapshots;
mod tour;

use std::path::{Path, PathBuf};

use glam::Vec3;
use image::RgbImage;
use panaural_depth::{DepthMap, read_depth};
use panaural_job::{Answer, Result, heeded};
use panaural_panorama::{is_panorama, read_panorama, read_stored_panorama};
use panaural_room::Room;
use panaural_scan::monocular::{self, Monocular};
use panaural_scan::tour::MOST_POSITIONS;
use panaural_scan::{Capture, Materials, ScanOptions, scan};

pub use self::folder::{
    DEPTH_PICTURE, FolderError, MATERIALS_PICTURE, OVERLAY_PICTURE, PLAN_PICTURE, numbered, plan_svg,
};
pub use self::snapshots::{MOST_SNAPSHOTS, recognise_snapshots};

use self::doubts::doubts;
use self::folder::RoomFolder;
use crate::Progress;
use crate::photos::{PhotoDepth, depth_from_photos};
use crate::report::RoomReport;

/// Stands in until a taped height gives the scale.
const NOMINAL_BASELINE_M: f32 = 0.2;
const NO_PHOTO: &str = "without a photo no material can be recognised, so each surface has the default of its class; give \
                        the photo too, or name the ceiling's and the floor's materials in room.toml";

/// What to scan.
#[derive(Clone, Debug)]
pub enum Input {
    /// Two panoramas above each other; without `bottom`, `top` holds both. Without a baseline, the height must be given.
    Pair { top: PathBuf, bottom: Option<PathBuf>, baseline_m: Option<f32> },
    /// One panorama, with the height of its lens above the floor. `model` is a folder that holds the pretrained network.
    Single { photo: PathBuf, camera_height_m: f32, model: Option<PathBuf> },
    /// A depth panorama from elsewhere.
    Depth { depth: PathBuf, photo: Option<PathBuf> },
    /// Pairs or single panoramas, each from its own position.
    Tour(Vec<Input>),
    /// Ordinary photos from anywhere in a room, with its taped length, width and height.
    Snapshots { photos: Vec<PathBuf>, size_m: [f32; 3] },
}

pub struct Scanned {
    pub room: Room,
    pub report: RoomReport,
}

#[derive(Debug, thiserror::Error)]
pub enum ScanningError {
    #[error(
        "photos alone have no scale; give the distance between the cameras with ‹baseline_m›, or the room's height with ‹height_m›"
    )]
    NoScale,
    #[error("{} is not a full depth panorama: it has {width} × {height} values; give an equirectangular one, twice as wide as high", path.display())]
    NotPanorama { path: PathBuf, width: u32, height: u32 },
    #[error("a box is furnished from 1 to {MOST_SNAPSHOTS} photos, not {0}; about ten are enough")]
    SnapshotCount(usize),
    #[error("with ‹size_m›, all but the size comes from the recogniser, so ‹materials› can only name weights for it")]
    BoxNeedsRecogniser,
    #[error("‹size_m› holds the height already; leave out ‹height_m›")]
    TwoHeights,
    #[error(
        "{0} photos do not make pairs; give the upper and the lower photo of each position, or ‹camera_height_m› for single ones, or ‹size_m› for ordinary photos"
    )]
    OddPhotos(usize),
    #[error("a room is scanned from at most {MOST_POSITIONS} positions, not {0}; scan the building in parts")]
    TooManyPositions(usize),
    #[error(
        "the photos do not show one place, or overlap too little to be joined: {0}. Scan each group by itself, or add photos \
         from between them"
    )]
    Apart(String),
}

panaural_job::fault!(ScanningError);

/// What the input shows.
enum Seen {
    Pair(PhotoDepth),
    Single(Monocular, RgbImage),
    Depth { depth: DepthMap, photo: Option<RgbImage>, stated_up: Option<Vec3> },
}

/// Scans, and writes the room with its pictures into `destination`. An existing room is kept unless `replace` is set.
/// A failure leaves nothing behind.
pub fn scan_to_folder(
    input: &Input,
    options: &ScanOptions,
    destination: &Path,
    replace: bool,
    progress: Progress<impl Answer>,
) -> Result<Scanned> {
    let progress = &heeded(progress);
    options.check()?;
    let folder = RoomFolder::claim(destination, replace, &input.files())?;
    if let Input::Snapshots { photos, size_m } = input {
        return snapshots::scan_box(photos, (*size_m).into(), options, folder, progress);
    }
    if let Input::Tour(positions) = input {
        return tour::scan_tour(positions, options, folder, progress);
    }
    let seen = input.see(options, &|stage, done| progress(stage, 0.15 * done))?;
    let capture = seen.capture();
    let mut scan = scan(capture, options, &|stage, done| progress(stage, 0.15 + 0.8 * done))?;

    progress("writing the room", 0.95)?;
    let mut depth = capture.depth.clone();
    depth.iter_mut().for_each(|distance| *distance *= scan.scale);
    let photo = capture.photo.map(folder::photo_to_keep);
    folder.add_position(&mut scan.room, 0, photo.as_ref(), &depth, scan.evidence.as_ref())?;
    let (room, mut report) = folder.store(&scan.room, &scan.blueprint, &scan.model.points)?;
    report.warnings.splice(0..0, doubts(&scan, input, &seen));
    if matches!(options.materials, Materials::Recognised(_)) && capture.photo.is_none() {
        report.warnings.push(NO_PHOTO.into());
    }
    folder.finish()?;
    Ok(Scanned { room, report })
}

impl Seen {
    fn capture(&self) -> Capture<'_> {
        match self {
            Seen::Pair(pair) => Capture::of_stereo(&pair.stereo, &pair.photo),
            Seen::Single(monocular, photo) => Capture::of_monocular(monocular, photo),
            Seen::Depth { depth, photo, stated_up } => {
                Capture { stated_up: *stated_up, ..Capture::of_depth(depth, photo.as_ref()) }
            }
        }
    }
}

impl Input {
    /// With a camera's height, each photo is a position. Otherwise each two are, or the only one holds both.
    pub fn of_panoramas(
        photos: &[PathBuf],
        baseline_m: Option<f32>,
        camera_height_m: Option<f32>,
        model: Option<&Path>,
    ) -> Result<Self> {
        let position = |own: &[PathBuf]| match camera_height_m {
            Some(camera_height_m) => {
                Self::Single { photo: own[0].clone(), camera_height_m, model: model.map(Path::to_owned) }
            }
            None => Self::Pair { top: own[0].clone(), bottom: own.get(1).cloned(), baseline_m },
        };
        let each = if camera_height_m.is_some() { 1 } else { 2 };
        match photos.len() {
            count if (1..=each).contains(&count) => Ok(position(photos)),
            count if count == 0 || count % each != 0 => Err(ScanningError::OddPhotos(count).into()),
            count if count > each * MOST_POSITIONS => Err(ScanningError::TooManyPositions(count / each).into()),
            _ => Ok(Self::Tour(photos.chunks(each).map(position).collect())),
        }
    }

    fn files(&self) -> Vec<&Path> {
        match self {
            Input::Pair { top: first, bottom: second, .. } | Input::Depth { depth: first, photo: second } => {
                [Some(first.as_path()), second.as_deref()].into_iter().flatten().collect()
            }
            Input::Single { photo, .. } => vec![photo],
            Input::Tour(positions) => positions.iter().flat_map(Input::files).collect(),
            Input::Snapshots { photos, .. } => photos.iter().map(PathBuf::as_path).collect(),
        }
    }

    fn see(&self, options: &ScanOptions, progress: Progress) -> Result<Seen> {
        match self {
            Input::Pair { top, bottom, baseline_m } => {
                let baseline_m =
                    baseline_m.or(options.height_m.map(|_| NOMINAL_BASELINE_M)).ok_or(ScanningError::NoScale)?;
                Ok(Seen::Pair(depth_from_photos(top, bottom.as_deref(), baseline_m, progress)?))
            }
            Input::Single { photo, camera_height_m, model } => {
                progress("reading the photo", 0.0)?;
                let photo = read_panorama(photo)?;
                let heights = monocular::Heights { camera_m: *camera_height_m, room_m: options.height_m };
                Ok(Seen::Single(monocular::estimate_with(&photo, heights, model.as_deref(), progress)?, photo))
            }
            Input::Depth { depth: path, photo } => {
                progress("reading the depth", 0.0)?;
                let depth = read_depth(path)?;
                let (width, height) = depth.dimensions();
                if !is_panorama(width, height) {
                    return Err(ScanningError::NotPanorama { path: path.clone(), width, height }.into());
                }
                let (photo, gpano) = photo.as_deref().map(read_stored_panorama).transpose()?.unzip();
                Ok(Seen::Depth { depth, photo, stated_up: gpano.and_then(|gpano| gpano.stated_up()) })
            }
            Input::Snapshots { .. } | Input::Tour(_) => {
                unreachable!("they are not one position, and take their own ways")
            }
        }
    }
}
