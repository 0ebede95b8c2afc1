//! The dry sounds: finding them, reading them, changing them, and telling when they sound.

mod activity;
mod clip;
mod collection;
mod effects;
#[cfg(feature = "generative")]
mod generative;
pub(crate) mod likeness;
mod synthesized;

pub use self::activity::{Activity, Loudness};
pub use self::clip::{Shelf, in_mono, read_loop, read_mono};
pub use self::collection::{Check, Collection, Recording, Use};
pub use self::effects::performed;
#[cfg(feature = "generative")]
pub use self::generative::open_model;
pub use self::synthesized::Voice;

/// The mean square below which a sound counts as silence: -80 dBFS, well above the dither of a 16-bit file.
const SILENT_POWER: f64 = 1e-8;

#[cfg(not(feature = "generative"))]
pub fn open_model(
    _: &std::path::Path,
    name: &std::path::Path,
) -> crate::Result<(std::sync::Arc<dyn synthesized::SoundModel>, String)> {
    Err(crate::error::unusable(name, "sound models need the feature `generative`, which this build lacks"))
}
