//! Who plays and who listens, as Python says it.

use std::path::PathBuf;

use panaural::acoustics::Settings;
use panaural::job::{Error, Result};
use panaural::response::{Request, Stereo};
use panaural::signal::Spectrum;
use panaural::spatial::{Array, Capsule, Microphone};
use panaural::{Vec3, choices};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::job::exception;

pub type Point = [f32; 3];

#[derive(FromPyObject)]
pub enum Mic {
    Named(PathBuf),
    /// Omnidirectional capsules in free air, from the array's centre.
    Capsules(Vec<Point>),
}

#[derive(FromPyObject)]
enum Loudspeakers {
    Wanted(bool),
    At([Point; 2]),
}

/// A-weighted, or by octave from 125 Hz to 8 kHz.
#[derive(FromPyObject)]
pub enum Level {
    Weighted(f32),
    ByOctave([f64; 7]),
}

impl Level {
    pub fn of_speech(self) -> Result<Spectrum> {
        self.spectrum(Spectrum::speech)
    }

    pub fn of_noise(self) -> Result<Spectrum> {
        self.spectrum(Spectrum::ventilation)
    }

    fn spectrum(self, shape: fn(f32) -> Spectrum) -> Result<Spectrum> {
        let spectrum = match self {
            Self::Weighted(level_dba) => shape(level_dba),
            Self::ByOctave(levels_db) => Spectrum::of_speech_bands(levels_db),
        };
        crate::job::require(
            spectrum.dba().is_some_and(|level_dba| level_dba <= 150.0),
            "a level is a number of decibels up to 150",
        )?;
        Ok(spectrum)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Setup {
    source: Option<Point>,
    listener: Option<Point>,
    stereo: Loudspeakers,
    mic: Option<Mic>,
    hrtf: Option<PathBuf>,
    rate: u32,
    yaw_deg: f32,
    pitch_deg: f32,
    directivity: PathBuf,
    source_yaw_deg: Option<f32>,
    source_pitch_deg: f32,
    seed: u64,
    rays: Option<usize>,
    image_order: usize,
    waves_hz: Option<String>,
    part: Option<String>,
}

impl Setup {
    /// For a response: two loudspeakers are heard by a stereo pair, and one source by an omni.
    pub fn usual_mic(&self) -> &'static str {
        if matches!(self.stereo, Loudspeakers::Wanted(false)) { "omni" } else { "ortf" }
    }

    pub fn request(self, usual_mic: &str) -> Result<Request> {
        let angles = [self.yaw_deg, self.pitch_deg, self.source_yaw_deg.unwrap_or(0.0), self.source_pitch_deg];
        crate::job::require(
            angles.iter().all(|angle| angle.is_finite()),
            "an angle must be a finite number of degrees",
        )?;
        crate::job::require(
            self.source_yaw_deg.is_some() || self.source_pitch_deg == 0.0,
            "source_pitch_deg needs source_yaw_deg",
        )?;
        let omni = |position: Point| Capsule { position: position.into(), aim: Vec3::X, omni_share: 1.0 };
        let microphone = match self.mic {
            Some(Mic::Capsules(_)) if self.hrtf.is_some() => return Err(choices::ChoiceError::StrayHead.into()),
            Some(Mic::Capsules(positions)) => {
                Microphone::Array(Array::open(positions.into_iter().map(omni).collect())?)
            }
            Some(Mic::Named(name)) => choices::microphone(Some(&name), self.hrtf.as_deref(), usual_mic)?,
            None => choices::microphone(None, self.hrtf.as_deref(), usual_mic)?,
        };
        Ok(Request {
            source: self.source.map(Vec3::from),
            listener: self.listener.map(Vec3::from),
            stereo: match self.stereo {
                Loudspeakers::Wanted(is_wanted) => is_wanted.then_some(Stereo::Triangle),
                Loudspeakers::At(pair) => Some(Stereo::At(pair.map(Vec3::from))),
            },
            directivity: choices::directivity(&self.directivity)?,
            source_facing: self
                .source_yaw_deg
                .map(|yaw| panaural::spatial::turned(yaw, self.source_pitch_deg) * Vec3::X),
            world_from_listener: panaural::spatial::turned(self.yaw_deg, self.pitch_deg),
            microphone,
            rate: self.rate,
            part: self.part.map(|name| name.parse()).transpose()?,
            settings: Settings {
                image_order: self.image_order,
                rays: self.rays,
                seed: self.seed,
                waves: self.waves_hz.map(|text| text.parse()).transpose()?,
            },
        })
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| exception(Error::malformed(error)))
}
