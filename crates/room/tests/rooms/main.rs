//! Rooms through the crate's public face.

mod buildings;
mod calibrated;
mod editing;
mod export;
mod finishes;
mod free_air;
mod holes;
mod materials;
mod meshes;
mod models;
mod room_file;
mod shaping;
mod units;

use std::path::Path;

use panaural_room::raycast::Bvh;
use panaural_room::{FreeAir, Room, RoomFile, Survey};

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

fn survey(room: &Room) -> Survey {
    FreeAir::new(room, &Bvh::new(&room.mesh)).unwrap().survey()
}

/// Writes the files into a new folder and opens the first. An error comes as the user would read it.
fn open(files: &[(&str, &[u8])]) -> Result<RoomFile, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    RoomFile::open(folder.path().join(files[0].0)).map_err(|error| match std::error::Error::source(&error) {
        Some(cause) => format!("{error}: {cause}"),
        None => error.to_string(),
    })
}

fn parse(text: &str) -> Room {
    RoomFile::parse(text, Path::new("room.toml")).unwrap_or_else(|error| panic!("{error}")).room
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, String>, expected: &str) {
    let Err(message) = outcome else { panic!("accepted, though it should say {expected:?}") };
    assert!(message.contains(expected), "{message:?} does not say {expected:?}");
}
