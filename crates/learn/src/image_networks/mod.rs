//! Pretrained image networks, and their download.

mod dinov2;
mod feature_cache;
mod hub;
mod kernels;
mod pretrained;

pub use self::dinov2::Dinov2;
pub use self::hub::{ModelError, ModelFile};
pub use self::pretrained::Pretrained;
