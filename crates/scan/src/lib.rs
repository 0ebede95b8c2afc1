//! From a depth panorama to a closed, labelled room.

// What only training uses stands beside the networks that it belongs to.
#![cfg_attr(not(feature = "train"), allow(dead_code, unused_imports))]

mod adjustment;
mod apertures;
mod assemble;
mod bay;
mod cloud;
pub mod completion;
mod contents;
mod layout;
pub mod materials;
mod mirrors;
pub mod monocular;
mod pictures;
mod roof;
mod shell;
mod sight;
mod storey;
pub mod taped;
mod texture;
mod tilt;
pub mod tour;

use std::ops::RangeInclusive;

use glam::{Quat, Vec2, Vec3};
use image::RgbImage;
use panaural_depth::{DepthMap, StereoDepth};
use panaural_job::{Answer, Error, Progress, Result, heeded};
use panaural_learn::WeightsError;
use panaural_room::{Blueprint, Room, RoomError, Section, Thing};

pub use crate::apertures::Aperture;
pub use crate::contents::Solid;
pub use crate::layout::{Layout, Pillar};
pub use crate::materials::Materials;
pub use crate::pictures::{contact_sheet_svg, floor_plan_svg, materials_svg, model_on_photo};

use crate::completion::{Completed, Completion};
use crate::materials::{Evidence, Recogniser, Recognition, Viewpoints};
use crate::monocular::{Boundaries, CAMERA_HEIGHTS_M, Monocular};
use crate::shell::Shell;

/// Outside these heights, the likeliest cause is a wrong scale.
pub const ROOM_HEIGHTS_M: RangeInclusive<f32> = 1.5..=40.0;

/// What was seen from one point. The pictures may differ in size, but for `confidence`, which follows `depth`.
#[derive(Clone, Copy)]
pub struct Capture<'a> {
    pub depth: &'a DepthMap,
    /// From 0, for depth to ignore, to 1.
    pub confidence: Option<&'a DepthMap>,
    pub photo: Option<&'a RgbImage>,
    /// Found from the floor and ceiling if it is not known.
    pub level_from_camera: Option<Quat>,
    /// The way up in the camera's frame, as the photo's file states it. It may be false, and only helps to tell the floor
    /// from the walls.
    pub stated_up: Option<Vec3>,
    /// What the built-in recogniser saw in the photo, if the depth was made from that.
    pub evidence: Option<&'a Evidence>,
    /// Likewise, where the photo shows the walls to end.
    pub boundaries: Option<&'a Boundaries>,
}

#[derive(Clone, Debug, Default)]
pub struct ScanOptions {
    /// The taped height from floor to ceiling, which then sets the scale.
    pub height_m: Option<f32>,
    pub completion: Completion,
    pub materials: Materials,
}

/// A room, and the parts from which it was built, all in the room's frame.
pub struct Scan {
    pub room: Room,
    pub blueprint: Blueprint,
    pub model: Model,
    /// The factor by which the depth was scaled to give the taped height.
    pub scale: f32,
    /// The share of the known depth that lies on the floor, ceiling and walls.
    pub agreement: f32,
    /// What the photo shows in each direction, if materials were recognised.
    pub evidence: Option<Evidence>,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub layout: Layout,
    /// Under a roof, the mean.
    pub height_m: f32,
    /// The ceiling, if it is not level.
    pub roof: Option<Section>,
    pub bay: Option<Thing>,
    pub apertures: Vec<Aperture>,
    pub solids: Vec<Solid>,
    /// The voxels to which the solids were fitted, if the network was used.
    pub completed: Option<Completed>,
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
         tape the height from floor to ceiling and give it with ‹height_m›"
    )]
    Scale(f32),
    #[error("a height of {0} m is outside {low} to {high} m; give the height from floor to ceiling in metres",
        low = ROOM_HEIGHTS_M.start(), high = ROOM_HEIGHTS_M.end())]
    Height(f32),
    #[error(
        "materials are recognised with a pretrained model, which cannot be had: {0}. Name a folder that holds it with \
         ‹pretrained›, or take the defaults of the classes with ‹materials=typical›"
    )]
    Model(Error),
    #[error(
        "photos without depth are read with a pretrained model, which cannot be had: {0}. Name a folder that holds it with ‹pretrained›"
    )]
    ModelForOnePhoto(Error),
    #[error("a camera height of {0} m is outside {low} to {high} m; give the lens's height above the floor in metres",
        low = CAMERA_HEIGHTS_M.start(), high = CAMERA_HEIGHTS_M.end())]
    CameraHeight(f32),
    #[error("the photo shows no floor and ceiling; give a full panorama taken inside a room")]
    NoRoomInPhoto,
    #[error(
        "straight walls under a level ceiling fit only {:.0} % of the ceiling's edge in the photo, so one photo cannot \
         give this room's shape; take a second one 0.2 m lower, and give both with ‹baseline_m›", 100.0 * .0
    )]
    WallsDoNotFit(f32),
    #[error(
        "a size of {} × {} × {} m is not a room's; give the length and the width, from {} to {} m, and then the height, \
         from {} to {} m",
        .0.x, .0.y, .0.z, taped::SIDES_M.start(), taped::SIDES_M.end(), ROOM_HEIGHTS_M.start(), ROOM_HEIGHTS_M.end()
    )]
    Size(Vec3),
    #[error(
        "none of the photos shows the ceiling, which decides much of the sound; add one from a corner, with the camera \
         tilted up so that the ceiling fills about a third of it"
    )]
    NoCeilingInPhotos,
    #[error("the photos show no walls, or no floor; add some from the corners, each from the floor to the ceiling")]
    NoRoomInPhotos,
    #[error(transparent)]
    Head(WeightsError),
    #[error("what the photos show makes no room; scan them one by one to see which is at fault")]
    NoRoom(#[source] Box<RoomError>),
}

panaural_job::fault!(ScanError { Self::Head(inner) => inner.fault_kind(), Self::Model(cause) | Self::ModelForOnePhoto(cause) => cause.kind() });

impl ScanError {
    /// Whether it is what the photo shows that makes no room, so that a photo from elsewhere may do.
    pub fn is_of_the_place(&self) -> bool {
        matches!(
            self,
            Self::TooLittleDepth
                | Self::Noise
                | Self::NoPlane(_)
                | Self::NoWalls
                | Self::NoRoomInPhoto
                | Self::WallsDoNotFit(_)
        )
    }
}

impl<'a> Capture<'a> {
    /// `photo` is the first of the pair.
    pub fn of_stereo(stereo: &'a StereoDepth, photo: &'a RgbImage) -> Self {
        let StereoDepth { depth, confidence, level_from_camera, .. } = stereo;
        let level_from_camera = Some(*level_from_camera);
        Self { confidence: Some(confidence), level_from_camera, ..Self::of_depth(depth, Some(photo)) }
    }

    pub fn of_monocular(monocular: &'a Monocular, photo: &'a RgbImage) -> Self {
        let (level_from_camera, evidence) = (Some(monocular.level_from_camera), Some(&monocular.evidence));
        Self {
            level_from_camera,
            evidence,
            boundaries: Some(&monocular.boundaries),
            ..Self::of_depth(&monocular.depth, Some(photo))
        }
    }

    pub fn of_depth(depth: &'a DepthMap, photo: Option<&'a RgbImage>) -> Self {
        Self {
            depth,
            confidence: None,
            photo,
            level_from_camera: None,
            stated_up: None,
            evidence: None,
            boundaries: None,
        }
    }
}

impl Model {
    pub(crate) fn bare(layout: Layout, height_m: f32) -> Self {
        let (apertures, solids, points) = Default::default();
        Self { layout, height_m, roof: None, bay: None, apertures, solids, completed: None, points }
    }
}

impl ScanOptions {
    pub fn check(&self) -> Result<(), ScanError> {
        self.height_m
            .filter(|height| !ROOM_HEIGHTS_M.contains(height))
            .map_or(Ok(()), |height| Err(ScanError::Height(height)))
    }
}

pub fn scan(capture: Capture, options: &ScanOptions, progress: Progress<impl Answer>) -> Result<Scan> {
    let (model, shell, evidence) = survey(capture, options, &heeded(progress))?;
    let camera = shell.camera();
    let viewpoints = Viewpoints(evidence.iter().map(|evidence| (camera.position, evidence)).collect());
    let (mut room, blueprint) = assemble::assemble(std::slice::from_ref(&model), &[], &viewpoints, &options.materials)?;
    room.camera = Some(camera);
    Ok(Scan { room, blueprint, model, scale: shell.scale, agreement: shell.agreement, evidence })
}

/// What shows from one position.
fn survey(capture: Capture, options: &ScanOptions, progress: Progress) -> Result<(Model, Shell, Option<Evidence>)> {
    options.check()?;
    progress("finding the floor and ceiling", 0.0)?;
    let levelled = shell::find_floor_and_ceiling(capture, options)?;
    let evidence = match (&options.materials, capture.photo, capture.evidence) {
        (Materials::Recognised(Recognition { head: None, .. }), _, Some(known)) => Some(known.clone()),
        (Materials::Recognised(recognition), Some(photo), _) => {
            let recogniser =
                Recogniser::load(recognition, ScanError::Model, &|stage, done| progress(stage, 0.05 + 0.2 * done))?;
            progress("recognising the materials", 0.25)?;
            Some(recogniser.look(photo, levelled.cloud.cloud_from_camera))
        }
        _ => None,
    };

    progress("finding the walls", 0.55)?;
    // The depth of one photo has come from its boundaries already.
    let seen = capture.photo.zip(evidence.as_ref()).filter(|_| capture.evidence.is_none());
    let boundaries = seen.map(|(photo, evidence)| monocular::boundaries_in(photo, &evidence.walls));
    let shell = shell::find_shell(levelled, capture.photo, boundaries.as_ref(), options)?;
    // The photo's boundaries run on into a mirror.
    let by_depth_alone = |capture: Capture| {
        shell::find_shell(shell::find_floor_and_ceiling(capture, options)?, capture.photo, None, options)
    };
    let (shell, mirrors) = mirrors::shell_before_mirrors(shell, capture, by_depth_alone)?;
    let evidence = evidence.map(|evidence| evidence.in_frame(shell.cloud.cloud_from_camera));
    let (sight, mut layout) = (shell.sight(capture.photo), shell.layout.clone());
    let mut apertures = apertures::find_apertures(&sight, &layout.outline);
    let mut solids = contents::find_contents(&sight, &mut layout);

    let completing = |done: f32| progress("completing the scene", 0.6 + 0.4 * done);
    let completed =
        options.completion.completer().map(|completer| completer.complete(&sight, &layout, &completing)).transpose()?;
    if let Some(completed) = &completed {
        apertures = apertures::with_completed_windows(apertures, completed, &sight, &layout.outline);
        solids = contents::with_completed_furniture(solids, completed, &sight, &layout);
    }

    if let Some(evidence) = &evidence {
        apertures = apertures::with_recognised_windows(apertures, evidence, &sight, &layout.outline);
    }
    let apertures = mirrors::with_mirrors(apertures, &mirrors, &shell);
    let solids = contents::plausible(solids, evidence.as_ref(), &sight, &layout);

    let (roof, bay, points) = (shell.roof.clone(), shell.bay.clone(), sight.points_in_plan());
    Ok((Model { layout, height_m: shell.height_m, roof, bay, apertures, solids, completed, points }, shell, evidence))
}
