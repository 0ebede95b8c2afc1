//! The record of a scene: every value that was drawn for it.

mod file;
mod paths;

use std::ops::Range;
use std::path::PathBuf;

use glam::{EulerRot, Quat, Vec3};
use panaural_acoustics::Waves;
use panaural_signal::SampleFormat;
use panaural_spatial::Part;
use serde::{Deserialize, Serialize};

pub(crate) use self::file::{is_plain_name, limits};
use crate::labels::year::Year;

/// Of recipes and of records.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub format: u32,
    /// Of its files, without the extension.
    pub name: String,
    /// From 1.
    pub number: usize,
    pub split: String,
    /// The recipe's folder, to which the other paths are relative. In a file it is relative to that file.
    pub folder: PathBuf,
    pub duration_s: f64,
    pub sample_rate: u32,
    pub sample_format: Encoding,
    pub mics: Vec<String>,
    pub hrtf: Option<PathBuf>,
    pub labels: Year,
    pub stems: bool,
    /// Those that each stem is also given in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    /// The only one that the mix and the stems hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub video: Option<Filming>,
    pub activity_db: f64,
    pub max_overlap: usize,
    pub min_gap_s: f64,
    /// Of the rays, the tails and the noise.
    pub seed: u64,
    pub room: SceneRoom,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waves_hz: Option<Waves>,
    pub array: Pose,
    pub background: Vec<Layer>,
    /// In order of their starts. An event's place here is its source number in the labels.
    pub events: Vec<Event>,
    /// How many more events were drawn than there was time for.
    pub dropped_events: usize,
    /// By which the whole scene was lowered so that it does not clip. Rendering sets it.
    pub gain_db: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    #[default]
    Int16,
    Int24,
    Float32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filming {
    /// Of the 360° video. The perspective one is a third as wide.
    pub width: u32,
    pub frame_rate: f64,
}

impl Default for Filming {
    /// As in the challenges.
    fn default() -> Self {
        Self { width: 1920, frame_rate: 29.97 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum SceneRoom {
    File {
        path: PathBuf,
        checksum: Option<String>,
        t30_s: Option<f64>,
    },
    Shoebox {
        size_m: Vec3,
        material: Option<String>,
        absorption: Option<f64>,
        scattering: Option<f64>,
        /// With it, there are image sources up to this order and nothing else.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        image_order: Option<usize>,
        t30_s: Option<f64>,
    },
    Staged {
        seed: u64,
        size: Option<String>,
        shape: Option<String>,
        t30_s: Option<f64>,
    },
    Measured {
        sets: Vec<MeasuredSet>,
        checksum: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasuredSet {
    pub path: PathBuf,
    /// What recorded it.
    pub mic: String,
}

/// Where the array stands in the room, and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: Vec3,
    /// 0 faces +x, and 90 faces +y.
    pub yaw_deg: f32,
    /// Upward.
    pub pitch_deg: f32,
    /// Lifts the left side.
    pub roll_deg: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub level_db: f64,
    #[serde(flatten)]
    pub sound: Backdrop,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Backdrop {
    Noise {
        colour: Colour,
    },
    Recording {
        #[serde(flatten)]
        excerpt: Excerpt,
        spread: Spread,
        /// Where it is placed.
        track: Option<Track>,
        /// What its channels were recorded with.
        mic: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    White,
    Pink,
    Brown,
    /// Silence. Its level still serves as the reference of the events' SNR.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Spread {
    Diffuse,
    Placed,
    Channels,
}

/// A sound file, from some time on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub file: PathBuf,
    /// A file with another checksum is refused.
    pub checksum: Option<String>,
    pub offset_s: f64,
}

/// What a model was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Synthesis {
    pub label: String,
    pub duration_s: f64,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// `None` for an interfering event, which has no labels.
    pub class: Option<usize>,
    pub class_name: String,
    #[serde(flatten)]
    pub excerpt: Excerpt,
    /// If its `file` is a model, the sound that the excerpt is of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<Synthesis>,
    /// When its direct sound reaches the array.
    pub start_s: f64,
    /// In the scene, after stretching and without the reverberation.
    pub length_s: f64,
    pub snr_db: f64,
    pub pitch_semitones: f64,
    pub time_stretch: f64,
    pub track: Track,
    /// `None` if it is omnidirectional.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aim: Option<Aim>,
    /// What the video shows in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<PathBuf>,
    /// The runs of label frames in which it sounds: the first frame, and the one after the last. Rendering sets them.
    pub frames: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub directivity: String,
    /// In the room, for all of the event.
    pub yaw_deg: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub shape: Shape,
    pub speed_m_s: f64,
    /// Whether the speed limit slowed it.
    pub slowed: bool,
    /// Seconds after the event's start, and x, y and z in the room. It goes straight from each to the next.
    pub points: Vec<[f32; 4]>,
    /// In a measured room, the measurement of each point, from 0. The sound then stays at a point until the next.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub measurements: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Still,
    Line,
    Arc,
    Spline,
    Walk,
    Waypoints,
}

impl From<Encoding> for SampleFormat {
    fn from(encoding: Encoding) -> Self {
        match encoding {
            Encoding::Int16 => Self::Int16,
            Encoding::Int24 => Self::Int24,
            Encoding::Float32 => Self::Float32,
        }
    }
}

impl Pose {
    pub fn world_from_array(&self) -> Quat {
        let [yaw, pitch, roll] = [self.yaw_deg, self.pitch_deg, self.roll_deg].map(f32::to_radians);
        Quat::from_euler(EulerRot::ZYX, yaw, -pitch, roll)
    }

    pub fn to_array(&self, point_in_world: Vec3) -> Vec3 {
        self.world_from_array().inverse() * (point_in_world - self.position)
    }
}

impl Event {
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.frames.iter().map(|&[first, end]| first..end)
    }
}

impl Track {
    pub fn position(&self, index: usize) -> Vec3 {
        Vec3::from_slice(&self.points[index][1..])
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        (0..self.points.len()).map(|index| self.position(index))
    }

    /// Where the sound is, so long after the event's start.
    pub fn at(&self, time_s: f64) -> Vec3 {
        let time_s = time_s as f32;
        let last = self.points.partition_point(|point| point[0] <= time_s).saturating_sub(1);
        match self.points.get(last + 1).filter(|_| self.measurements.is_empty()) {
            Some(next) => {
                let share = (time_s - self.points[last][0]) / (next[0] - self.points[last][0]);
                self.position(last).lerp(self.position(last + 1), share.max(0.0))
            }
            None => self.position(last),
        }
    }

    pub fn length_m(&self) -> f32 {
        self.positions().zip(self.positions().skip(1)).map(|(from, to)| from.distance(to)).sum()
    }
}

impl Scene {
    /// Those of the events, and of backgrounds that are placed.
    pub(crate) fn tracks(&self) -> impl Iterator<Item = &Track> {
        let placed = self.background.iter().filter_map(|layer| match &layer.sound {
            Backdrop::Recording { track, .. } => track.as_ref(),
            Backdrop::Noise { .. } => None,
        });
        self.events.iter().map(|event| &event.track).chain(placed)
    }

    pub(crate) fn tracks_mut(&mut self) -> impl Iterator<Item = &mut Track> {
        let placed = self.background.iter_mut().filter_map(|layer| match &mut layer.sound {
            Backdrop::Recording { track, .. } => track.as_mut(),
            Backdrop::Noise { .. } => None,
        });
        self.events.iter_mut().map(|event| &mut event.track).chain(placed)
    }

    /// Samples in each channel.
    pub(crate) fn length(&self) -> usize {
        crate::dsp::samples(self.duration_s, self.sample_rate)
    }
}

impl SceneRoom {
    pub fn image_order(&self) -> Option<usize> {
        if let Self::Shoebox { image_order, .. } = self { *image_order } else { None }
    }

    pub fn t30_s(&self) -> Option<f64> {
        match *self {
            Self::File { t30_s, .. } | Self::Shoebox { t30_s, .. } | Self::Staged { t30_s, .. } => t30_s,
            Self::Measured { .. } => None,
        }
    }
}
