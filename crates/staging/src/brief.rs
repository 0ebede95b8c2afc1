//! What kind of room to make.

use fastrand::Rng;

use crate::chance::Chance;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Box,
    LShaped,
    /// One or two walls stand at an angle to the others.
    Slanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// 3 to 4.5 m long.
    Small,
    /// 4.5 to 8 m long.
    Ordinary,
    /// 8 to 12 m long.
    Large,
    /// 12 to 18 m long.
    Hall,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brief {
    pub shape: Shape,
    pub size: Size,
    /// The share of the walls that are painted in one colour, with nothing to match but their shading.
    pub plain_walls: f32,
    pub furnished: bool,
    /// Whether a door stands open on a corridor.
    pub open_door: bool,
    pub pillar: bool,
}

impl Brief {
    /// Mostly boxes of ordinary size, as among real rooms.
    pub fn draw(rng: &mut Rng) -> Self {
        use Size::*;
        let shape = [Shape::Box, Shape::Box, Shape::LShaped, Shape::Slanted][rng.usize(..4)];
        let size = [Small, Small, Ordinary, Ordinary, Ordinary, Ordinary, Large, Hall][rng.usize(..8)];
        Self {
            shape,
            size,
            plain_walls: [0.3, 0.5, 0.7, 1.0][rng.usize(..4)],
            furnished: true,
            open_door: rng.happens(0.35),
            pillar: matches!(size, Large | Hall) && rng.happens(0.6),
        }
    }
}
