//! Procedural surface patterns.

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3};

use crate::chance::Chance;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pattern {
    Plain,
    /// Blotches from `size_m` down, as on plaster, carpet and cloth.
    Mottled {
        size_m: f32,
        contrast: f32,
    },
    /// Tiles or bricks with darker joints. Each row is shifted by `stagger` of a cell.
    Tiles {
        cell_m: Vec2,
        stagger: f32,
        variation: f32,
    },
    Wood,
    /// Upright stripes, which a vertical pair cannot match.
    Stripes {
        period_m: f32,
    },
    /// Patches of many colours: books and pictures.
    Patches {
        cell_m: Vec2,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Look {
    /// Linear reflectance.
    pub colour: Vec3,
    pub pattern: Pattern,
    /// The strength of highlights, which move with the viewer.
    pub gloss: f32,
    /// Lamps and windows give their own light.
    pub glows: bool,
    pub seed: u32,
}

const JOINT_M: f32 = 0.012;

impl Look {
    pub fn new(rng: &mut Rng, colour: Vec3, pattern: Pattern) -> Self {
        Self { colour, pattern, gloss: 0.0, glows: false, seed: rng.u32(..) }
    }

    pub fn paint(rng: &mut Rng, lightness: f32, saturation: f32) -> Self {
        let colour = rng.colour(lightness, saturation);
        Self::new(rng, colour, Pattern::Plain)
    }

    pub fn cloth(rng: &mut Rng) -> Self {
        let lightness = rng.between(0.08, 0.4);
        Self { pattern: Pattern::Mottled { size_m: 0.08, contrast: 0.25 }, ..Self::paint(rng, lightness, 0.6) }
    }

    pub fn wood(rng: &mut Rng) -> Self {
        let colour = Vec3::new(1.0, 0.58, 0.3) * rng.between(0.18, 0.55);
        Self { gloss: 0.15, ..Self::new(rng, colour, Pattern::Wood) }
    }

    pub fn with(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    /// The reflectance at a place on the surface, without the detail that is finer than `footprint_m`.
    pub fn reflectance(&self, at: Vec2, footprint_m: f32) -> Vec3 {
        let grain = |at: Vec2, size_m: f32| blotches(at / size_m, footprint_m / size_m, self.seed);
        match self.pattern {
            Pattern::Plain => self.colour,
            Pattern::Mottled { size_m, contrast } => self.colour * (1.0 + contrast * grain(at, size_m)),
            Pattern::Tiles { cell_m, stagger, variation } => {
                let shifted = at + Vec2::X * (at.y / cell_m.y).floor() * stagger * cell_m.x;
                let cell = (shifted / cell_m).floor();
                let inside = shifted - cell * cell_m;
                let to_joint = inside.min(cell_m - inside).min_element();
                // A joint narrower than the footprint spreads, and fades to keep its mean.
                let reach = JOINT_M + footprint_m;
                let joint = (1.0 - to_joint / reach).max(0.0) * JOINT_M / reach;
                let tone = variation * (hash(cell.as_ivec2(), self.seed) + grain(at, 0.1));
                self.colour * (1.0 + tone) * (1.0 - 0.7 * joint)
            }
            Pattern::Wood => self.colour * (1.0 + 0.25 * grain(at * Vec2::new(0.15, 1.0), 0.06)),
            Pattern::Stripes { period_m } => {
                self.colour * (1.0 + 0.35 * blotches(Vec2::X * at.x / period_m, footprint_m / period_m, self.seed))
            }
            Pattern::Patches { cell_m } => {
                let cell = (at / cell_m).floor().as_ivec2();
                let tint = Vec3::from_array([1, 2, 3].map(|channel| hash(cell, self.seed.wrapping_add(channel))));
                self.colour * (1.0 + 0.45 * tint + 0.45 * hash(cell, self.seed)) * (1.0 + 0.2 * grain(at, 0.1))
            }
        }
    }
}

/// From -1 to 1.
fn hash(cell: IVec2, seed: u32) -> f32 {
    let mut bits = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca77) ^ seed;
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ (bits >> 12)).wrapping_mul(0x297a_2d39);
    (bits ^ (bits >> 15)) as i32 as f32 / i32::MAX as f32
}

/// Smooth noise from -1 to 1, with features one unit wide.
pub(crate) fn noise(at: Vec2, seed: u32) -> f32 {
    let corner = at.floor();
    let share = at - corner;
    let share = share * share * (3.0 - 2.0 * share);
    let value = |x, y| hash(corner.as_ivec2() + IVec2::new(x, y), seed);
    let row = |y| value(0, y) * (1.0 - share.x) + value(1, y) * share.x;
    row(0) * (1.0 - share.y) + row(1) * share.y
}

/// Three scales of noise, each fading out as the footprint reaches its size.
fn blotches(at: Vec2, footprint: f32, seed: u32) -> f32 {
    let scales = [1.0f32, 2.7, 7.3].into_iter().take_while(|scale| footprint * scale < 1.0);
    scales.map(|scale| 0.6 * (1.0 - footprint * scale) * noise(at * scale + 17.0 * scale, seed)).sum()
}
