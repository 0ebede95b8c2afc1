//! Reading a record, which may have been edited.

use std::ops::RangeInclusive;
use std::path::Path;

use panaural_acoustics::Directivity;
use serde::Deserialize;

use super::{Backdrop, FORMAT, Pose, Scene, SceneRoom, Track};
use crate::error::{unreadable, unusable};
use crate::labels::MOST_CLASSES;
use crate::{Result, files};

/// What recipes and records may ask for.
pub mod limits {
    type Limit = std::ops::RangeInclusive<f64>;

    pub const DURATION_S: Limit = 0.1..=3600.0;
    pub const TIME_S: Limit = 0.0..=86_400.0;
    pub const LENGTH_S: Limit = 0.001..=3600.0;
    pub const SAMPLE_RATE: Limit = 8000.0..=192_000.0;
    pub const ACTIVITY_DB: Limit = 3.0..=80.0;
    pub const LEVEL_DB: Limit = -120.0..=0.0;
    pub const SNR_DB: Limit = -60.0..=120.0;
    pub const SEMITONES: Limit = -24.0..=24.0;
    pub const STRETCH: Limit = 0.25..=4.0;
    pub const SPEED_M_S: Limit = 0.01..=30.0;
    pub const ANGLE_DEG: Limit = -720.0..=720.0;
    pub const COORDINATE_M: Limit = -10_000.0..=10_000.0;
    pub const T30_S: Limit = 0.01..=20.0;
    pub const ABSORPTION: Limit = 0.01..=1.0;
    pub const VIDEO_WIDTH: Limit = 192.0..=3840.0;
    pub const FRAME_RATE: Limit = 1.0..=60.0;
    pub const SHARE: Limit = 0.0..=1.0;
}

impl Scene {
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = path.as_ref();
        let text = files::read_text(path)?;
        let no_record = |error| unusable(path, format!("this is not the record of a scene ({error})"));
        let Version { format } = serde_json::from_str(&text).map_err(no_record)?;
        if format > FORMAT {
            let newer = format!("this record has format {format}, which is newer than the format {FORMAT}");
            return Err(unusable(path, format!("{newer} that this panaural reads; update panaural")));
        }
        let mut scene: Self = serde_json::from_str(&text).map_err(no_record)?;
        scene.check().map_err(|problem| unusable(path, problem))?;
        if scene.folder.is_relative() {
            let beside = std::path::absolute(path.with_file_name("").join(&scene.folder).join("."));
            scene.folder = beside.map_err(unreadable(path))?;
        }
        Ok(scene)
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if !is_plain_name(&self.name) || !is_plain_name(&self.split) || self.mics.is_empty() {
            return Err("a scene needs a microphone, and a name and a split of letters, digits, - and _".into());
        }
        within("duration_s", self.duration_s, limits::DURATION_S)?;
        within("sample_rate", self.sample_rate.into(), limits::SAMPLE_RATE)?;
        within("activity_db", self.activity_db, limits::ACTIVITY_DB)?;
        self.room.t30_s().map_or(Ok(()), |t30_s| within("t30_s", t30_s, limits::T30_S))?;
        if let SceneRoom::Shoebox { absorption, scattering, .. } = self.room {
            within("absorption", absorption.unwrap_or(1.0), limits::ABSORPTION)?;
            within("scattering", scattering.unwrap_or(1.0), limits::SHARE)?;
        }
        if matches!(&self.room, SceneRoom::Measured { sets, .. } if sets.is_empty()) {
            return Err("a measured room needs a set of responses".into());
        }
        let Pose { yaw_deg, pitch_deg, roll_deg, .. } = self.array;
        [yaw_deg, pitch_deg, roll_deg]
            .iter()
            .try_for_each(|&angle| within("an angle", angle.into(), limits::ANGLE_DEG))?;
        if self.background.is_empty() {
            return Err("a scene needs a background, against which its SNRs are set".into());
        }
        for layer in &self.background {
            within("level_db", layer.level_db, limits::LEVEL_DB)?;
            if let Backdrop::Recording { excerpt, .. } = &layer.sound {
                within("offset_s", excerpt.offset_s, limits::TIME_S)?;
            }
        }
        if let Some(video) = self.video {
            within("width", video.width.into(), limits::VIDEO_WIDTH)?;
            within("frame_rate", video.frame_rate, limits::FRAME_RATE)?;
        }
        for event in &self.events {
            if let Some(aim) = &event.aim {
                Directivity::named(&aim.directivity).ok_or(format!("there is no directivity `{}`", aim.directivity))?;
                within("an angle", aim.yaw_deg.into(), limits::ANGLE_DEG)?;
            }
            within("class", event.class.unwrap_or(0) as f64, 0.0..=(MOST_CLASSES - 1) as f64)?;
            within("offset_s", event.excerpt.offset_s, limits::TIME_S)?;
            within("start_s", event.start_s, 0.0..=self.duration_s)?;
            within("length_s", event.length_s, 0.0..=self.duration_s - event.start_s + 1e-3)?;
            within("snr_db", event.snr_db, limits::SNR_DB)?;
            within("pitch_semitones", event.pitch_semitones, limits::SEMITONES)?;
            within("time_stretch", event.time_stretch, limits::STRETCH)?;
        }
        self.tracks().try_for_each(Track::check)
    }
}

impl Track {
    fn check(&self) -> Result<(), String> {
        let is_ordered = self.points.windows(2).all(|pair| pair[0][0] < pair[1][0]);
        if self.points.is_empty() || !is_ordered || ![0, self.points.len()].contains(&self.measurements.len()) {
            return Err("a track needs points in order of time, and one measurement for each or none".into());
        }
        self.points.iter().flatten().try_for_each(|&value| within("a point", value.into(), limits::COORDINATE_M))
    }
}

fn within(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    let outside = || format!("{what} must be from {} to {}, not {value}", range.start(), range.end());
    if range.contains(&value) { Ok(()) } else { Err(outside()) }
}

/// Whether it is safe as part of a file's name.
pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
}
