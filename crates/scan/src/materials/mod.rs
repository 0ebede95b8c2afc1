//! What the surfaces are made of, recognised in the photo.

mod assignment;
mod evidence;
#[cfg(feature = "train")]
pub mod examples;
mod head;
mod inlays;
mod reading;
mod shares;
#[cfg(test)]
mod tests;
#[cfg(feature = "train")]
mod training;
mod view;
mod viewpoints;

use std::path::PathBuf;

pub(crate) use self::assignment::{SeenPatch, give_materials, seen_patches};
pub use self::evidence::{Evidence, Recogniser};
pub use self::head::{FEATURE_DEPTHS, FEATURE_WIDTH, Head, Label, Patch, in_context};
pub(crate) use self::inlays::{Inlay, Place, find_inlays};
pub(crate) use self::reading::read_on;
pub use self::shares::{Category, ClassShares, Shares, SharesOf};
#[cfg(feature = "train")]
pub use self::training::{Examples, HEAD_STEPS, Origin, train_head};
pub use self::view::{View, working_copy};
pub(crate) use self::viewpoints::Viewpoints;

/// How the surfaces get their materials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Materials {
    /// From the photo. The pretrained model is downloaded on first use. Without a photo, this is `Typical`.
    Recognised(Recognition),
    /// What each class of surface is usually made of.
    Typical,
    /// Table 1 of Kim et al.
    Paper,
}

/// Where the networks come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recognition {
    /// A folder that holds DINOv2-small, in place of Hugging Face's cache.
    pub model: Option<PathBuf>,
    /// Weights from `panaural train materials`, in place of the built-in ones.
    pub head: Option<PathBuf>,
}

impl Default for Materials {
    fn default() -> Self {
        Materials::Recognised(Recognition::default())
    }
}
