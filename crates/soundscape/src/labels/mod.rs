//! Labels, and the CSV files of each year's DCASE challenge.

mod read;
mod targets;
mod thousands;
pub(crate) mod year;

use glam::Vec3;
use panaural_spatial::sphere::direction;
use panaural_table::{Cell, to_csv};

pub(crate) use self::read::Table;
pub use self::read::{Coordinates, read_labels};
pub use self::targets::{Coding, TRACKS, Targets};
pub use self::year::Year;
use crate::Scene;

/// The frame of every year but 2019.
pub const FRAME_S: f64 = 0.1;
pub(crate) const MOST_CLASSES: usize = 10_000;
/// Half of the width of the 2025 videos' view.
pub(crate) const ONSCREEN_DEG: f32 = 50.0;
/// Their height over their width.
const SCREEN_ASPECT: f32 = 360.0 / 640.0;

impl From<Year> for u16 {
    fn from(year: Year) -> Self {
        year as u16
    }
}

/// One sound in one frame, in the array's frame of reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub frame: usize,
    pub class: usize,
    pub source: usize,
    /// +90 is on the left.
    pub azimuth_deg: f32,
    pub elevation_deg: f32,
    pub distance_m: Option<f32>,
    /// Whether it lies in the picture of a camera that faces ahead, 100° across and of 16:9.
    pub onscreen: bool,
}

impl Label {
    pub fn new(frame: usize, class: usize, source: usize, point_in_array: Vec3) -> Self {
        let distance_m = Some(point_in_array.length());
        let label = Self { frame, class, source, azimuth_deg: 0.0, elevation_deg: 0.0, distance_m, onscreen: false };
        let label = label.toward(point_in_array);
        let half_height = SCREEN_ASPECT * ONSCREEN_DEG.to_radians().tan() * point_in_array.x;
        let onscreen = label.azimuth_deg.abs().round() <= ONSCREEN_DEG && point_in_array.z.abs() <= half_height;
        Self { onscreen, ..label }
    }

    pub fn direction(&self) -> Vec3 {
        direction(self.azimuth_deg, self.elevation_deg)
    }

    /// The same label in another direction, of any length.
    pub fn toward(self, direction: Vec3) -> Self {
        let (azimuth, elevation) = (direction.y.atan2(direction.x), direction.z.atan2(direction.truncate().length()));
        Self { azimuth_deg: azimuth.to_degrees(), elevation_deg: elevation.to_degrees(), ..self }
    }

    /// As stereo tells it, and the labels of 2025: level, and with the back folded to the front.
    pub fn folded(self) -> Self {
        let wrapped = self.azimuth_deg - 360.0 * (self.azimuth_deg / 360.0).round();
        let azimuth_deg = if wrapped.abs() > 90.0 { 180f32.copysign(wrapped) - wrapped } else { wrapped };
        Self { azimuth_deg, elevation_deg: 0.0, ..self }
    }

    fn whole_degrees(&self) -> [i32; 2] {
        [self.azimuth_deg, self.elevation_deg].map(|angle| angle.round() as i32)
    }
}

/// The CSV file of a scene's labels, which may be in another year's format than the scene's own if that is 2025.
pub fn scene_csv(scene: &Scene, labels: &[Label], year: Year) -> String {
    match year {
        Year::Y2019 => by_event(scene, labels),
        _ if scene.labels == Year::Y2019 => by_frame(&in_long_frames(labels), year, 0),
        _ => by_frame(labels, year, 0),
    }
}

/// From the frames of 2019 to those of the other years. Events of 2019 stand still, so any of a frame's labels serves.
fn in_long_frames(labels: &[Label]) -> Vec<Label> {
    let per_frame = (FRAME_S / Year::Y2019.frame_s()).round() as usize;
    let mut long: Vec<Label> = labels.iter().map(|&label| Label { frame: label.frame / per_frame, ..label }).collect();
    long.sort_by_key(|label| (label.frame, label.class, label.source));
    long.dedup_by_key(|label| (label.frame, label.source));
    long
}

/// The file of any year from 2020, with distances in centimetres to at most so many decimals.
pub(crate) fn by_frame(labels: &[Label], year: Year, decimals: u32) -> String {
    let steps = 10u32.pow(decimals) as f32;
    let header = if year == Year::Y2025 { "frame,class,source,azimuth,distance,onscreen\n" } else { "" };
    let has_distances = year == Year::Y2024 && labels.iter().any(|label| label.distance_m.is_some());
    let row = |label: &Label| {
        let (Label { frame, class, source, .. }, [azimuth, elevation]) = (label, label.whole_degrees());
        let centimetres = (100.0 * steps * label.distance_m.unwrap_or(0.0)).round() / steps;
        match year {
            Year::Y2025 => {
                let [folded, _] = Label { azimuth_deg: azimuth as f32, ..*label }.folded().whole_degrees();
                format!("{frame},{class},{source},{folded},{centimetres},{}\n", u8::from(label.onscreen))
            }
            _ if has_distances => format!("{frame},{class},{source},{azimuth},{elevation},{centimetres}\n"),
            _ => format!("{frame},{class},{source},{azimuth},{elevation}\n"),
        }
    };
    std::iter::once(header.to_owned()).chain(labels.iter().map(row)).collect()
}

/// One row for each stretch in which an event sounds.
fn by_event(scene: &Scene, labels: &[Label]) -> String {
    let mut rows = Vec::new();
    for (source, event) in scene.events.iter().enumerate() {
        let Some(label) = labels.iter().find(|label| label.source == source) else { continue };
        let [azimuth, elevation] = label.whole_degrees().map(|angle| Cell::Number(Some(angle.into()), 0));
        for run in event.runs() {
            let [start, end] =
                [run.start, run.end].map(|frame| Cell::Number(Some(frame as f64 * scene.labels.frame_s()), 2));
            let distance = Cell::Number(Some(label.distance_m.unwrap_or(0.0).into()), 2);
            rows.push((
                run.start,
                vec![Cell::text(&event.class_name), start, end, elevation.clone(), azimuth.clone(), distance],
            ));
        }
    }
    rows.sort_by_key(|&(frame, _)| frame);
    let header = ["sound_event_recording", "start_time", "end_time", "ele", "azi", "dist"];
    to_csv(header, rows.into_iter().map(|(_, row)| row))
}
