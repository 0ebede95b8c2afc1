//! Turning and scaling depth without inventing surfaces between near and far ones.

use glam::{Quat, Vec4};
use panaural_panorama::{Equirect, Turn};

use crate::{DepthMap, Grid};

/// Neighbours that differ by more than this share lie on different surfaces.
const JUMP: f32 = 0.05;

/// Scales a depth panorama. It interpolates on surfaces, but not across their rims or into unknown pixels.
pub fn resize_depth(depth: &DepthMap, width: u32, height: u32) -> DepthMap {
    let old = Equirect::new(depth.width(), depth.height());
    let turn = Turn::new(old, Equirect::new(width, height), Quat::IDENTITY);
    let resized = Grid::from_rows(width as usize, height as usize, |y, row| {
        for (value, source) in row.iter_mut().zip(turn.sources(y)) {
            *value = on_surface(depth, old.neighbours(source)).1;
        }
    });
    resized.into()
}

/// The nearest of four weighted pixels, and the mean of those that lie on its surface.
#[inline(always)]
pub fn on_surface(values: &[f32], taps: [(usize, f32); 4]) -> (usize, f32) {
    let (right, down) = (taps[1].1 + taps[3].1 > 0.5, taps[2].1 + taps[3].1 > 0.5);
    let nearest = taps[usize::from(right) + 2 * usize::from(down)].0;
    let own = values[nearest];
    let [a, b, c, d] = taps;
    let differences = Vec4::new(values[a.0], values[b.0], values[c.0], values[d.0]) - own;
    let pulls = Vec4::select(differences.abs().cmplt(Vec4::splat(JUMP * own)), differences, Vec4::ZERO);
    (nearest, own + pulls.dot(Vec4::new(a.1, b.1, c.1, d.1)))
}

impl From<Grid<f32>> for DepthMap {
    fn from(grid: Grid<f32>) -> Self {
        Self::from_vec(grid.width as u32, grid.height as u32, grid.values).expect("a grid has a value for each pixel")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slopes_are_interpolated_and_jumps_and_holes_are_kept() {
        let depth = DepthMap::from_vec(4, 2, [[2.0, 2.08, 5.0, 0.0]; 2].concat()).unwrap();
        let resized = resize_depth(&depth, 8, 4);
        let expected = [2.0, 2.02, 2.06, 2.08, 5.0, 5.0, 0.0, 0.0];
        assert!(resized.iter().skip(8).zip(expected).all(|(got, expected)| (got - expected).abs() < 1e-4));
    }
}
