//! Light on the surfaces: lamps, highlights, and the soft darkening in corners and under furniture.

use glam::{UVec2, Vec2, Vec3};

use crate::stage::Stage;

const AMBIENT: f32 = 0.45;
const SHADE_CELL_M: f32 = 0.04;
/// How far from a corner its darkening reaches.
const CORNER_REACH_M: f32 = 0.25;

pub(crate) struct Lighting<'a> {
    stage: &'a Stage,
    /// The share of the light that reaches the floor, over the plan.
    floor_light: Vec<f32>,
    cells: UVec2,
}

impl<'a> Lighting<'a> {
    pub fn new(stage: &'a Stage) -> Self {
        let extent = stage.outline.bounds().1;
        let cells = (extent / SHADE_CELL_M).as_uvec2() + 2;
        let light_at = |place: Vec2| {
            let standing = stage.pieces.iter().filter(|piece| piece.centre.z - piece.size.z / 2.0 < 0.1);
            let to_furniture = standing.map(|piece| piece.distance_in_plan(place)).fold(f32::MAX, f32::min);
            let to_wall = stage.outline.clearance(place);
            near_corner(to_furniture).powi(2) * near_corner(to_wall)
        };
        let places = (0..cells.y).flat_map(|y| (0..cells.x).map(move |x| UVec2::new(x, y).as_vec2() * SHADE_CELL_M));
        Self { stage, floor_light: places.map(light_at).collect(), cells }
    }

    /// The diffuse light at a point, and the highlight seen there along `view`.
    pub fn at(&self, point: Vec3, normal: Vec3, view: Vec3) -> (f32, f32) {
        let mirrored = view.reflect(normal);
        let reach_squared = self.stage.height_m.powi(2);
        let (mut diffuse, mut highlight) = (0.0, 0.0);
        for &lamp in &self.stage.lamps {
            let (to_lamp, distance) = (lamp - point).normalize_and_length();
            let strength = reach_squared / (reach_squared + 2.0 * distance * distance);
            // The floor below a lamp throws some of its light back on the ceiling.
            diffuse += strength * (to_lamp.dot(normal).max(0.0) + 0.25 * (-normal.z).max(0.0));
            highlight += strength * to_lamp.dot(mirrored).max(0.0).powi(64);
        }
        // Walls that face different ways never get quite the same light.
        let ambient = AMBIENT * (1.0 + 0.1 * normal.x + 0.05 * normal.y);
        ((ambient + 0.5 * diffuse) * self.exposure(point, normal), highlight)
    }

    fn exposure(&self, point: Vec3, normal: Vec3) -> f32 {
        if normal.z > 0.5 && point.z < 0.01 {
            self.on_floor(point.truncate())
        } else if normal.z.abs() < 0.5 {
            near_corner(point.z) * near_corner(self.stage.height_m - point.z).sqrt()
        } else {
            1.0
        }
    }

    fn on_floor(&self, place: Vec2) -> f32 {
        let cell = (place / SHADE_CELL_M).clamp(Vec2::ZERO, self.cells.as_vec2() - 1.001);
        let (corner, share) = (cell.as_uvec2(), cell.fract());
        let value = |x, y| self.floor_light[((corner.y + y) * self.cells.x + corner.x + x) as usize];
        let row = |y| value(0, y) * (1.0 - share.x) + value(1, y) * share.x;
        row(0) * (1.0 - share.y) + row(1) * share.y
    }
}

fn near_corner(distance: f32) -> f32 {
    1.0 - 0.25 / (1.0 + (distance / CORNER_REACH_M).powi(2))
}
