//! A room as a person describes it: spaces by their floor plans, and the things in them.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::Outline;

/// A room that is a mesh has no spaces.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Blueprint {
    /// The first is the file's `[geometry]`.
    pub spaces: Vec<Space>,
    /// In the order in which they are built. The boxes of one piece of furniture share its name.
    pub things: Vec<Thing>,
}

/// A floor plan with upright walls between its floor and its ceiling.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Space {
    /// Empty for the first.
    pub name: String,
    pub corners: Vec<Vec2>,
    /// Of the wall from each corner to the next.
    pub walls: Vec<String>,
    pub floor: Section,
    pub ceiling: Section,
}

/// The height of a floor or a ceiling, which changes along one direction of the plan.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Section {
    /// From +x toward +y.
    pub along_deg: f32,
    /// Places along that direction, in order, each with its height. A place that comes twice is a step. The ends hold.
    pub heights: Vec<Vec2>,
}

/// In the order in which they are built, so that a panel can hang on any of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A part of the ceiling that is higher than the rest.
    Bay,
    Box,
    Door,
    Opening,
    Panel,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Thing {
    pub kind: Kind,
    pub name: String,
    pub centre: Vec3,
    /// That of a door, an opening or a panel is its width and height, and 0.
    pub size: Vec3,
    pub yaw_deg: f32,
    /// The surface that it lies on, if the file says.
    pub on: Option<String>,
    /// Of the face that it lies on, to either side. Zero for a box.
    pub normal: Vec3,
    /// The share of a door's width that is clear.
    pub open: f32,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Bay, Self::Box, Self::Door, Self::Opening, Self::Panel];

    pub fn name(self) -> &'static str {
        ["bay", "box", "door", "opening", "panel"][self as usize]
    }

    /// Its key in a room file.
    pub fn list(self) -> &'static str {
        ["bays", "boxes", "doors", "openings", "panels"][self as usize]
    }

    /// How many numbers its size has.
    pub fn sides(self) -> usize {
        if matches!(self, Self::Bay | Self::Box) { 3 } else { 2 }
    }
}

impl Thing {
    pub fn new(kind: Kind, name: impl Into<String>, centre: Vec3, size: Vec3) -> Self {
        Self { kind, name: name.into(), centre, size, yaw_deg: 0.0, on: None, normal: Vec3::ZERO, open: 0.0 }
    }

    /// In plan, round its edge. One that lies on a wall is a line.
    pub fn footprint(&self) -> [Vec2; 4] {
        let (across, size) = match self.is_on_wall() {
            true => (self.normal.truncate().perp().normalize(), self.size.truncate().with_y(0.0)),
            false => (Vec2::from_angle(self.yaw_deg.to_radians()), self.size.truncate()),
        };
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        corners.map(|corner| self.centre.truncate() + across.rotate(Vec2::from(corner) * size))
    }

    pub fn is_on_wall(&self) -> bool {
        self.normal.truncate().length() > 0.9
    }
}

impl Space {
    /// With a level floor at 0, and walls that are numbered from the first corner on.
    pub fn new(name: &str, corners: Vec<Vec2>, height_m: f32) -> Self {
        let mut space = Self {
            name: name.to_owned(),
            corners,
            walls: Vec::new(),
            floor: Section::level(0.0),
            ceiling: Section::level(height_m),
        };
        space.walls = (1..=space.corners.len()).map(|number| space.named(&format!("wall_{number}"))).collect();
        space
    }

    /// The name of one of its surfaces.
    pub fn named(&self, part: &str) -> String {
        if self.name.is_empty() { part.to_owned() } else { format!("{}_{part}", self.name) }
    }

    pub fn outline(&self) -> Outline {
        Outline { corners: self.corners.clone() }
    }

    pub(crate) fn has_surface(&self, name: &str) -> bool {
        self.walls.iter().any(|wall| wall == name) || ["floor", "ceiling"].iter().any(|part| self.named(part) == name)
    }
}

impl Section {
    pub fn level(height_m: f32) -> Self {
        Self { along_deg: 0.0, heights: vec![Vec2::new(0.0, height_m)] }
    }

    pub fn is_level(&self) -> bool {
        self.heights.iter().all(|knot| knot.y == self.heights[0].y)
    }

    /// Exact along the axes, so that a step can lie in line with a wall.
    pub fn along(&self) -> Vec2 {
        (1e6 * Vec2::from_angle(self.along_deg.to_radians())).round() / 1e6
    }

    pub fn at(&self, point: Vec2) -> f32 {
        self.beside(point, point)
    }

    /// The height at a point, on the same stretch as a point `near` it. That tells the two sides of a step apart.
    pub(crate) fn beside(&self, point: Vec2, near: Vec2) -> f32 {
        let next = self.heights.partition_point(|knot| knot.x <= near.dot(self.along()));
        match (self.heights[..next].last(), self.heights.get(next)) {
            (Some(from), Some(to)) => from.y + (to.y - from.y) * (point.dot(self.along()) - from.x) / (to.x - from.x),
            (from, to) => from.or(to).map_or(0.0, |knot| knot.y),
        }
    }

    /// The least and the greatest height.
    pub fn range(&self) -> (f32, f32) {
        self.heights.iter().fold((f32::MAX, f32::MIN), |(low, high), knot| (low.min(knot.y), high.max(knot.y)))
    }
}
