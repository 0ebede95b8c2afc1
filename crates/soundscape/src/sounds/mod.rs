//! The dry sounds: finding them, reading them, changing them, and telling when they sound.

mod activity;
mod clip;
mod collection;
mod effects;
mod synthesized;

pub use self::activity::{Activity, Loudness};
pub use self::clip::{Shelf, in_mono, read_loop, read_mono};
pub use self::collection::{Collection, Recording, Use};
pub use self::effects::performed;
pub use self::synthesized::{Voice, open_model};

/// The mean square below which a sound counts as silence: -80 dBFS, well above the dither of a 16-bit file.
const SILENT_POWER: f64 = 1e-8;
