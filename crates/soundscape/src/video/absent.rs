//! Stands in for video in a build without it.

use std::path::Path;

use glam::Mat3;

use crate::error::unusable;
use crate::{Result, Soundscape};

const LACKING: &str = "video needs the feature `video`, which this build lacks";

pub fn film(soundscape: &Soundscape, _: bool, _: &Path) -> Result<()> {
    soundscape.air.iter().try_for_each(|_| Err(unusable(Path::new(&soundscape.scene.name), LACKING)))
}

pub fn turn(input: &Path, _: Mat3, _: &Path) -> Result<()> {
    Err(unusable(input, LACKING))
}
