//! Recordings played in a room, or through a measured response. They are streamed, so their length costs no memory.

#[cfg(feature = "generative")]
mod learned;
mod measured;
mod moving;
mod recorder;
mod standing;

pub use panaural_acoustics::motion::{Cast, Curve, MotionError, PathsError, Performer, Track};
pub use panaural_spatial::response_layout::{Doubt, ResponseLayout, read_response};

#[cfg(feature = "generative")]
pub use self::learned::through_model;
pub use self::measured::{Measured, MeasuredError, through_response};
pub use self::moving::{on_paths, sounds_on_paths};
pub(crate) use self::recorder::Recorder;
pub use self::recorder::{Level, Output, Report};
pub use self::standing::in_room;

#[derive(Debug, thiserror::Error)]
pub enum AuralizeError {
    #[error("a gain of {gain_db} dB would clip integer samples; use {most_db} dB or less, or float samples")]
    WouldClip { gain_db: f32, most_db: f32 },
    #[error("two loudspeakers play a recording of one or two channels, and this has more; mix it to stereo")]
    NotStereo,
}

panaural_job::fault!(AuralizeError);
