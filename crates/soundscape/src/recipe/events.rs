//! One group of the recipe's events.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use glam::Vec3;
use panaural_table::document::{Fault, Fields, Node};

use super::quantity::weight;
use super::{Choice, Emitter, Quantity, quantity, quantity_or, triple};
use crate::labels::year::Year;
use crate::scene::{Shape, limits};

#[rustfmt::skip]
const KEYS: [&str; 26] = [
    "folder", "file", "class", "class_weights", "labelled", "count", "snr_db", "offset_s", "start_s", "length_s",
    "pitch_semitones", "time_stretch", "position", "azimuth_deg", "elevation_deg", "distance_m", "in_sight", "moving",
    "path", "waypoints", "speed_m_s", "max_speed_m_s", "model", "height_m", "directivity", "next_room",
];
const BEARING: [&str; 3] = ["azimuth_deg", "elevation_deg", "distance_m"];
const DRAWN_SHAPES: [(&str, Shape); 4] =
    [("line", Shape::Line), ("arc", Shape::Arc), ("spline", Shape::Spline), ("walk", Shape::Walk)];
const MOST_EVENTS: f64 = 1000.0;
/// A run; walking is about 1.4 m/s.
const USUAL_TOP_SPEED_M_S: f64 = 5.0;

#[derive(Clone, Debug)]
pub struct EventPlan {
    pub source: Source,
    /// Relative to the folder.
    pub file: Option<Choice<PathBuf>>,
    pub class: Option<Choice<String>>,
    pub class_weights: BTreeMap<String, f64>,
    pub is_labelled: bool,
    pub count: Quantity,
    pub snr_db: Quantity,
    pub offset_s: Option<Quantity>,
    pub start_s: Option<Quantity>,
    pub length_s: Option<Quantity>,
    pub pitch_semitones: Quantity,
    pub time_stretch: Quantity,
    pub whereabouts: Whereabouts,
    /// Whether drawn positions and paths must be in sight of the array.
    pub in_sight: bool,
    /// The share of the events that are behind a wall.
    pub next_room: f64,
    pub emitter: Emitter,
    pub motion: Motion,
}

/// A folder, one file, or a model.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub is_model: bool,
}

/// A data set's fingerprint is made of this text, so that of a folder must stay its bare path.
impl fmt::Debug for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{:?}", if self.is_model { "model " } else { "" }, self.path)
    }
}

/// Where a sound is, or starts.
#[derive(Clone, Debug)]
pub enum Whereabouts {
    /// In the room's frame.
    Point([Quantity; 3]),
    /// One of these points, in the room's frame.
    Among(Choice<Vec3>),
    /// Azimuth, elevation and distance, as the labels give them. What is missing is that of a random free point.
    Bearing([Option<Quantity>; 3]),
}

#[derive(Clone, Debug)]
pub struct Motion {
    /// Of the events.
    pub share: Quantity,
    pub shapes: Choice<Shape>,
    pub waypoints: Vec<[Quantity; 3]>,
    /// `None` is a stroll or, through waypoints, the speed that ends the event at the last one.
    pub speed_m_s: Option<Quantity>,
    pub max_speed_m_s: Quantity,
}

impl Whereabouts {
    pub const ANYWHERE: Self = Self::Bearing([None, None, None]);

    /// Whether the recipe gives the very place, so that none is to be sought.
    pub fn is_fixed(&self) -> bool {
        match self {
            Self::Point(point) => point.iter().all(Quantity::is_fixed),
            Self::Among(_) => true,
            Self::Bearing(parts) => parts.iter().all(|part| part.as_ref().is_some_and(Quantity::is_fixed)),
        }
    }

    fn read(fields: &Fields) -> Result<Self, Fault> {
        if let Some(position) = fields.get("position") {
            fields.forbid(&BEARING, position)?;
            if position.is_table() {
                return Choice::read(position, |item| item.point()).map(Self::Among);
            }
            return triple(position, limits::COORDINATE_M).map(Self::Point);
        }
        Ok(Self::Bearing([
            quantity(fields, "azimuth_deg", limits::ANGLE_DEG)?,
            quantity(fields, "elevation_deg", -90.0..=90.0)?,
            quantity(fields, "distance_m", 0.1..=1000.0)?,
        ]))
    }
}

impl EventPlan {
    pub fn read(node: Node, year: Year) -> Result<Self, Fault> {
        let fields = node.fields(&KEYS)?;
        let no_source = || {
            node.fault("events need `folder`, with one subfolder of sounds for each class, one `file`, or a `model`")
        };
        let model = fields.get("model");
        model.map_or(Ok(()), |model| fields.forbid(&["folder", "file", "offset_s"], model))?;
        let source = model
            .or(fields.get("folder"))
            .or(fields.get("file").filter(|file| file.is_text()))
            .ok_or_else(no_source)?;
        let file = fields.get("file").filter(|_| source.key == "folder");
        fields.one_of(if file.is_some() {
            &["file", "class", "class_weights"]
        } else {
            &["class", "class_weights"]
        })?;
        let weights = |node: Node| {
            node.entries()?
                .into_iter()
                .map(|entry| Ok((entry.key.to_owned(), weight(entry)?)))
                .collect::<Result<_, _>>()
        };
        let count = fields.optional("count", |node| Quantity::read_whole(node, 0.0..=MOST_EVENTS))?;
        let share = |node: Node| node.flag().map(f64::from).or_else(|_| node.within(limits::SHARE));
        for given in ["position", "waypoints"].into_iter().filter_map(|key| fields.get(key)) {
            fields.forbid(&["height_m", "next_room"], given)?;
        }
        fields.one_of(&["elevation_deg", "height_m"])?;
        let plan = Self {
            source: Source { path: source.path()?, is_model: model.is_some() },
            file: file.map(|node| Choice::read(node, |item| item.path())).transpose()?,
            class: fields.optional("class", |node| Choice::read(node, |item| Ok(item.text()?.to_owned())))?,
            class_weights: fields.optional("class_weights", weights)?.unwrap_or_default(),
            is_labelled: fields.optional("labelled", Node::flag)?.unwrap_or(true),
            count: count.unwrap_or(Quantity::Fixed(1.0)),
            snr_db: quantity(&fields, "snr_db", limits::SNR_DB)?.unwrap_or(Quantity::Uniform(6.0, 30.0)),
            offset_s: quantity(&fields, "offset_s", limits::TIME_S)?,
            start_s: quantity(&fields, "start_s", limits::TIME_S)?,
            length_s: quantity(&fields, "length_s", limits::LENGTH_S)?,
            pitch_semitones: quantity_or(&fields, "pitch_semitones", limits::SEMITONES, 0.0)?,
            time_stretch: quantity_or(&fields, "time_stretch", limits::STRETCH, 1.0)?,
            whereabouts: Whereabouts::read(&fields)?,
            in_sight: fields.optional("in_sight", Node::flag)?.unwrap_or(true),
            next_room: fields.optional("next_room", share)?.unwrap_or(0.0),
            emitter: Emitter::read(&fields)?,
            motion: Motion::read(&fields)?,
        };
        if year == Year::Y2019 && plan.is_labelled && plan.motion.share.bounds().1 > 0.0 {
            return Err(node.fault("the labels of 2019 cannot describe events that move; use a later year's"));
        }
        Ok(plan)
    }
}

impl Motion {
    fn read(fields: &Fields) -> Result<Self, Fault> {
        let mut waypoints = Vec::new();
        if let Some(node) = fields.get("waypoints") {
            fields.forbid(&[&BEARING[..], &["position", "path"]].concat(), node)?;
            waypoints =
                node.list()?.into_iter().map(|point| triple(point, limits::COORDINATE_M)).collect::<Result<_, _>>()?;
            if waypoints.len() < 2 {
                return Err(node.expected("two or more points, as in [[1, 1, 1.5], [4, 2, 1.5]]"));
            }
        }
        let shapes = fields.optional("path", |node| Choice::read(node, |item| item.choice(&DRAWN_SHAPES)))?;
        let is_described = ["path", "waypoints", "speed_m_s"].iter().any(|key| fields.get(key).is_some());
        let speed_m_s = quantity(fields, "speed_m_s", limits::SPEED_M_S)?;
        // A speed that is asked for is not cut down by a limit that is not.
        let usual_top = speed_m_s.as_ref().map_or(USUAL_TOP_SPEED_M_S, |speed| match speed {
            Quantity::Normal { mean, sd, high, .. } => high.min(mean + 4.0 * sd).max(USUAL_TOP_SPEED_M_S),
            _ => speed.bounds().1.max(USUAL_TOP_SPEED_M_S),
        });
        Ok(Self {
            share: quantity_or(fields, "moving", limits::SHARE, f64::from(u8::from(is_described)))?,
            shapes: shapes.unwrap_or(Choice(DRAWN_SHAPES.map(|(_, shape)| (shape, 1.0)).into())),
            max_speed_m_s: quantity_or(fields, "max_speed_m_s", limits::SPEED_M_S, usual_top)?,
            waypoints,
            speed_m_s,
        })
    }
}
