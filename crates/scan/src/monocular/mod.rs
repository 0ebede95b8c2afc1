//! Depth from a single photo: the lines where the walls meet floor and ceiling, and furniture stood on the floor.

mod agreement;
mod axis;
mod boundaries;
mod furniture;
mod level;
mod looks;
mod network;
mod perceptron;
#[cfg(test)]
mod tests;
#[cfg(feature = "train")]
mod training;
mod wall_mask;
mod walls;

use std::ops::RangeInclusive;
use std::path::Path;

use glam::{Quat, vec2};
use image::{Luma, RgbImage};
use panaural_depth::DepthMap;
use panaural_job::{Answer, Progress, Result, heeded};
use panaural_panorama::{Equirect, resize, rotate};

pub use self::agreement::{Disagreement, disagreements};
pub use self::network::LayoutNetwork;
#[cfg(feature = "train")]
pub use self::training::{Example, staged_slopes, train_layout};
pub use self::wall_mask::WallMask;

pub use self::boundaries::Boundaries;
use self::looks::Looks;
use self::walls::Found;
pub(crate) use self::walls::{BOUNDARY_COST, HeightPrior, wall_toward};
use crate::ScanError;
use crate::materials::{Evidence, Recogniser, Recognition};

/// From a camera on a desk tripod to one on a long pole.
pub const CAMERA_HEIGHTS_M: RangeInclusive<f32> = 0.3..=5.0;
/// Walls that meet the ceiling where the photo shows it along less of the horizon than this are no model of the room.
const LEAST_FITTING_SHARE: f32 = 0.3;
/// Three columns to a degree, so that one of them lies in the middle of each of the layout's.
const GRID: Equirect = Equirect { width: 1080, height: 540 };

/// What one photo shows of its room's shape.
pub struct Monocular {
    /// Laid out as the photo is.
    pub depth: DepthMap,
    pub level_from_camera: Quat,
    pub evidence: Evidence,
    /// Another height of the room that fits the photo nearly as well, as when the foot of the walls is hidden.
    pub rival_height_m: Option<f32>,
    /// The share of the horizon along which the walls meet the ceiling where the photo shows it.
    pub fitting_share: f32,
    /// In the level frame.
    pub boundaries: Boundaries,
}

/// What was taped.
#[derive(Clone, Copy, Debug)]
pub struct Heights {
    /// Of the lens above the floor.
    pub camera_m: f32,
    /// From floor to ceiling. It places the walls where their foot is hidden.
    pub room_m: Option<f32>,
}

/// `model` is a folder that holds the pretrained network, which is otherwise downloaded on first use.
pub fn estimate(
    photo: &RgbImage,
    camera_height_m: f32,
    model: Option<&Path>,
    progress: Progress<impl Answer>,
) -> Result<Monocular> {
    let progress = &heeded(progress);
    estimate_with(photo, Heights { camera_m: camera_height_m, room_m: None }, model, progress)
}

/// As [`estimate`], with the room's height if that is known.
pub fn estimate_with(
    photo: &RgbImage,
    heights: Heights,
    model: Option<&Path>,
    progress: Progress<impl Answer>,
) -> Result<Monocular> {
    let progress = &heeded(progress);
    if !CAMERA_HEIGHTS_M.contains(&heights.camera_m) {
        return Err(ScanError::CameraHeight(heights.camera_m).into());
    }
    let recognition = Recognition { model: model.map(Path::to_owned), head: None };
    let recogniser = Recogniser::load(&recognition, ScanError::ModelForOnePhoto, progress)?;
    progress("looking for the floor and ceiling", 0.3)?;
    let photo = resize(photo, GRID.width, GRID.height);
    Ok(level::best_levelled(&photo, &recogniser, |turn, evidence| from_evidence(&photo, turn, heights, evidence))?)
}

/// The evidence is in the level frame.
fn from_evidence(
    photo: &RgbImage,
    level_from_camera: Quat,
    heights: Heights,
    evidence: Evidence,
) -> Result<Monocular, ScanError> {
    let level = rotate(photo, level_from_camera);
    let looks = Looks::new(&level, &evidence);
    if !looks.show_a_room() {
        return Err(ScanError::NoRoomInPhoto);
    }
    let boundaries = Boundaries::new(&LayoutNetwork::built_in().boundaries, &level, &evidence.walls);
    let Found { walls, rival_height_m, fitting_share } =
        walls::find_walls(&boundaries, axis::main_axis(&level), heights.camera_m, heights.room_m);
    if fitting_share < LEAST_FITTING_SHARE {
        return Err(ScanError::WallsDoNotFit(fitting_share));
    }
    let stands: Vec<_> = (0..GRID.width as usize).map(|x| furniture::stands(&looks, &walls, x)).collect();
    let depth = DepthMap::from_fn(GRID.width, GRID.height, |x, y| {
        let direction = level_from_camera * GRID.direction(vec2(x as f32, y as f32));
        let column = (GRID.pixel(direction).x.round() as usize).min(stands.len() - 1);
        let on_furniture = stands[column].iter().filter_map(|stand| stand.distance(direction));
        Luma([on_furniture.fold(walls.distance(direction), f32::min)])
    });
    Ok(Monocular { depth, level_from_camera, evidence, rival_height_m, fitting_share, boundaries })
}

/// In the mask's frame.
pub(crate) fn boundaries_in(photo: &RgbImage, mask: &WallMask) -> Boundaries {
    let level = rotate(&resize(photo, GRID.width, GRID.height), mask.level_from_camera);
    Boundaries::new(&LayoutNetwork::built_in().boundaries, &level, mask)
}
