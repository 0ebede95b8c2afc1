//! Learned sound, from and to files.

mod recordings;

pub use self::recordings::{Recordings, RecordingsError};
