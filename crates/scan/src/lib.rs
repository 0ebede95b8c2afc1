//! From a depth panorama to a closed, labelled room.

mod apertures;
mod assemble;
mod cloud;
mod contents;
mod layout;
mod pictures;
mod roof;
mod sight;
mod storey;

use std::ops::RangeInclusive;

use glam::{Quat, Vec2};
use image::RgbImage;
use panaural_depth::{DepthMap, StereoDepth};
use panaural_room::{Class, GeometryError, Material, Room};

pub use crate::apertures::Aperture;
pub use crate::contents::Solid;
pub use crate::layout::{Layout, Pillar};
pub use crate::pictures::{floor_plan_svg, model_on_photo};

use crate::cloud::Cloud;
use crate::sight::Sight;
use crate::storey::Storey;

/// Outside these heights, the likeliest cause is a wrong scale.
pub const ROOM_HEIGHTS_M: RangeInclusive<f32> = 1.5..=40.0;
/// Below this share of the view on its floor, ceiling and walls, what was found is not a room.
const LEAST_AGREEMENT: f32 = 0.12;

/// What was seen from one point. The pictures may differ in size, but for `confidence`, which follows `depth`.
#[derive(Clone, Copy)]
pub struct Capture<'a> {
    pub depth: &'a DepthMap,
    /// From 0, for depth to ignore, to 1.
    pub confidence: Option<&'a DepthMap>,
    pub photo: Option<&'a RgbImage>,
    /// Found from the floor and ceiling if it is not known.
    pub level_from_camera: Option<Quat>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ScanOptions {
    /// The taped height from floor to ceiling, which then sets the scale.
    pub height_m: Option<f32>,
    pub materials: MaterialTable,
}

/// How each class gets its material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MaterialTable {
    /// What such surfaces are usually made of.
    #[default]
    Typical,
    /// Table 1 of Kim et al.
    Paper,
}

/// A room, and the parts from which it was built, all in the room's frame.
pub struct Scan {
    pub room: Room,
    pub model: Model,
    /// The factor by which the depth was scaled to give the taped height.
    pub scale: f32,
    /// The share of the known depth that lies on the floor, ceiling and walls.
    pub agreement: f32,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub layout: Layout,
    pub height_m: f32,
    pub apertures: Vec<Aperture>,
    pub solids: Vec<Solid>,
    /// Points of the depth at the height of walls and furniture, in plan, for the eye to check the model against.
    pub points: Vec<Vec2>,
}

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error(
        "almost none of the depth is known; give a depth panorama that covers the floor, the walls and the ceiling"
    )]
    TooLittleDepth,
    #[error("the depth is mostly noise, in which no surfaces show; give a depth panorama with at least 128 rows")]
    Noise,
    #[error("the depth shows no level {0}; give a full panorama of a room, the right way up, with radial distances")]
    NoPlane(&'static str),
    #[error(
        "the depth shows no walls round the camera; give a full panorama taken inside a room, with radial distances"
    )]
    NoWalls,
    #[error(
        "the room comes out {0:.2} m high, so the scale is wrong; check that the baseline or the depth is in metres, or \
         tape the height from floor to ceiling and give it with --height"
    )]
    Scale(f32),
    #[error("a height of {0} m is outside {low} to {high} m; give the height from floor to ceiling in metres",
        low = ROOM_HEIGHTS_M.start(), high = ROOM_HEIGHTS_M.end())]
    Height(f32),
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

impl<'a> Capture<'a> {
    /// `photo` is the first of the pair.
    pub fn of_stereo(stereo: &'a StereoDepth, photo: &'a RgbImage) -> Self {
        let StereoDepth { depth, confidence, level_from_camera, .. } = stereo;
        Self { depth, confidence: Some(confidence), photo: Some(photo), level_from_camera: Some(*level_from_camera) }
    }

    pub fn of_depth(depth: &'a DepthMap, photo: Option<&'a RgbImage>) -> Self {
        Self { depth, confidence: None, photo, level_from_camera: None }
    }
}

impl MaterialTable {
    fn material(self, class: Class) -> Material {
        match self {
            MaterialTable::Typical => class.default_material(),
            MaterialTable::Paper => class.paper_material(),
        }
    }
}

impl ScanOptions {
    pub fn check(&self) -> Result<(), ScanError> {
        self.height_m
            .filter(|height| !ROOM_HEIGHTS_M.contains(height))
            .map_or(Ok(()), |height| Err(ScanError::Height(height)))
    }
}

pub fn scan(capture: Capture, options: &ScanOptions, progress: &(dyn Fn(&str, f32) + Sync)) -> Result<Scan, ScanError> {
    options.check()?;
    progress("finding the floor and ceiling", 0.0);
    let mut cloud = Cloud::new(capture.depth, capture.confidence)?;
    cloud.turn(capture.level_from_camera.map_or_else(|| storey::find_level(&cloud), Ok)?);
    let (storey, scale) = to_scale(storey::find_storey(&cloud)?, options.height_m)?;
    cloud.scale(scale);

    progress("finding the walls", 0.25);
    let mut layout = layout::find_layout(&Sight { cloud: &cloud, storey, photo: capture.photo })?;
    let yaw = layout.squaring_yaw();
    layout.turn(yaw);
    cloud.turn(Quat::from_rotation_z(yaw));
    let sight = Sight { cloud: &cloud, storey, photo: capture.photo };
    let agreement =
        Some(sight.share_on_shell(&layout)).filter(|&share| share >= LEAST_AGREEMENT).ok_or(ScanError::NoWalls)?;
    let above = roof::mean_of_sloping_ceiling(&sight, &layout).unwrap_or(storey.above);
    let sight = Sight { storey: storey.with_ceiling(above), ..sight };
    let apertures = apertures::find_apertures(&sight, &layout.outline);

    progress("finding the furniture", 0.7);
    let solids = contents::find_contents(&sight, &mut layout);

    let model = Model { layout, height_m: sight.storey.height(), apertures, solids, points: sight.points_in_plan() };
    let room = assemble::assemble(&model, &sight, options.materials)?;
    Ok(Scan { room, model, scale, agreement })
}

fn to_scale(storey: Storey, height_m: Option<f32>) -> Result<(Storey, f32), ScanError> {
    match height_m {
        Some(height) => Ok((storey.scaled(height / storey.height()), height / storey.height())),
        None if ROOM_HEIGHTS_M.contains(&storey.height()) => Ok((storey, 1.0)),
        None => Err(ScanError::Scale(storey.height())),
    }
}
