//! Semantic segmentation: what the photo shows in each direction.

use glam::{Quat, Vec3};
use image::RgbImage;
use panaural_job::{Error, Kind, Progress, Result};
use panaural_learn::image_networks::Dinov2;
use panaural_room::Finish;
use rayon::prelude::*;

use super::shares::{Category, SharesOf};
use super::{ClassShares, FEATURE_DEPTHS, Head, Patch, Recognition, Shares, View, in_context, working_copy};
use crate::ScanError;
use crate::monocular::{LayoutNetwork, WallMask};

/// The sine of the elevation below which the photo shows mostly the camera's support.
const NADIR_FROM: f32 = -0.9;

/// A panorama is too coarse to show a smooth carpet's pile, so the head underrates carpet in it by about these odds. They
/// were set with real panoramas in view that were left out of training.
const UNDERRATED_CARPET: f32 = 2.8;

pub struct Recogniser {
    backbone: Dinov2,
    head: Head,
    layout: LayoutNetwork,
}

/// The probability of each finish and class in each direction from the camera, in a level frame.
#[derive(Clone)]
pub struct Evidence {
    /// Each with its patches, row by row.
    views: Vec<(View, Vec<Patch>)>,
    /// From the frame in which directions are asked for.
    views_from_frame: Quat,
    pub walls: WallMask,
}

impl Recogniser {
    /// `progress` hears only of a download.
    /// `without` words the fault that the pretrained model cannot be had.
    pub fn load(recognition: &Recognition, without: fn(Error) -> ScanError, progress: Progress) -> Result<Self> {
        let head = Head::load(recognition.head.as_deref()).map_err(ScanError::Head)?;
        let backbone = Dinov2::load(recognition.model.as_deref(), progress)
            .map_err(|cause| if cause.kind() == Kind::Cancelled { cause } else { without(cause).into() })?;
        Ok(Self { backbone, head, layout: LayoutNetwork::built_in() })
    }

    pub fn look(&self, panorama: &RgbImage, level_from_camera: Quat) -> Evidence {
        let panorama = working_copy(panorama);
        let look = |view: View| {
            let features = self.features(&view.picture(&panorama, level_from_camera.conjugate()));
            (
                self.layout.read(view, &features),
                (view, self.head.probabilities(features).into_iter().map(with_unseen_pile).collect()),
            )
        };
        let (walls, views) = View::rings(0.0).concat().into_par_iter().map(look).unzip();
        Evidence { views, views_from_frame: Quat::IDENTITY, walls: WallMask::new(walls, level_from_camera) }
    }

    /// Of a square picture of the backbone's size, row by row.
    pub(crate) fn patches(&self, picture: &RgbImage) -> Vec<Patch> {
        self.head.probabilities(self.features(picture))
    }

    fn features(&self, picture: &RgbImage) -> Vec<f32> {
        in_context(&self.backbone.features(picture, &FEATURE_DEPTHS))
    }
}

fn with_unseen_pile(mut patch: Patch) -> Patch {
    let (carpet, hard) = (patch.finishes[Finish::Carpet], patch.finishes[Finish::FloorHard]);
    let share = UNDERRATED_CARPET * carpet / (UNDERRATED_CARPET * carpet + hard).max(f32::MIN_POSITIVE);
    patch.finishes[Finish::Carpet] = share * (carpet + hard);
    patch.finishes[Finish::FloorHard] = (1.0 - share) * (carpet + hard);
    patch
}

impl Evidence {
    #[cfg(test)]
    pub(crate) fn from_fn(shares_toward: impl Fn(Vec3) -> Shares) -> Self {
        Self::from_patches(|direction| {
            let finishes = shares_toward(direction);
            let class = finishes.likeliest().usual_class().unwrap_or(panaural_room::Class::Objects);
            Patch { finishes, classes: ClassShares::only(class) }
        })
    }

    #[cfg(test)]
    pub(crate) fn from_patches(shares_toward: impl Fn(Vec3) -> Patch) -> Self {
        let patches = |view: View| {
            (0..View::PATCHES).map(|patch| shares_toward(view.direction(View::middle_of(patch)))).collect()
        };
        Self {
            views: View::rings(0.0).concat().into_iter().map(|view| (view, patches(view))).collect(),
            views_from_frame: Quat::IDENTITY,
            walls: WallMask::default(),
        }
    }

    /// The same for directions in another level frame. The mask of the walls keeps its own.
    pub(crate) fn in_frame(self, frame_from_camera: Quat) -> Self {
        Self { views_from_frame: self.walls.level_from_camera * frame_from_camera.inverse(), ..self }
    }

    /// Whether a unit direction is clear of the nadir.
    pub(crate) fn covers(&self, direction: Vec3) -> bool {
        (self.views_from_frame * direction).z > NADIR_FROM
    }

    /// The finishes in a unit direction. There is nothing round the nadir.
    pub fn toward(&self, direction: Vec3) -> Option<Shares> {
        self.blended(direction, |patch| patch.finishes)
    }

    /// Likewise the classes: floor, wall, window, chair and so on.
    pub fn classes_toward(&self, direction: Vec3) -> Option<ClassShares> {
        self.blended(direction, |patch| patch.classes)
    }

    fn blended<C: Category>(&self, direction: Vec3, of: impl Fn(&Patch) -> SharesOf<C>) -> Option<SharesOf<C>> {
        let (along, direction) = (Dinov2::PATCHES_ALONG, self.views_from_frame * direction);
        let in_view = |(view, patches): &(View, Vec<Patch>)| {
            let around = view.cells_around(direction, along)?;
            Some(
                around
                    .into_iter()
                    .map(|([column, row], weight)| of(&patches[row * along + column]) * weight)
                    .sum::<SharesOf<C>>(),
            )
        };
        let sum: SharesOf<C> = self.views.iter().filter_map(in_view).sum();
        (direction.z > NADIR_FROM && sum.total() > 0.0).then(|| sum.normalised())
    }
}
