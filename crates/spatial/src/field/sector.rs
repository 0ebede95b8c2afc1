//! The sphere of directions, cut into sectors of nearly equal size.

use std::f32::consts::PI;

use glam::Vec3;

/// Where a cube's face, which runs from -1 to 1, is cut. A quarter makes the solid angles agree within 3 %.
const CUT: f32 = 0.25;
const CELL_EDGES: [f32; 4] = [-1.0, -CUT, CUT, 1.0];

/// One of the three by three cells on a face of a cube, seen from its centre. Each axis of the world lies in the
/// middle of a sector, so that a flutter between two walls keeps its direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sector(u8);

impl Sector {
    pub const COUNT: usize = 54;

    pub fn all() -> impl ExactSizeIterator<Item = Sector> + Clone {
        (0..Self::COUNT as u8).map(Sector)
    }

    /// The sector that holds a direction of any length.
    #[inline(always)]
    pub fn of(direction: Vec3) -> Self {
        let (Vec3 { x, y, z }, size) = (direction, direction.abs());
        let other = if size.y >= size.z { (1, y, z, x) } else { (2, z, x, y) };
        let (axis, along, u, v) = if (size.x >= size.y) & (size.x >= size.z) { (0, x, y, z) } else { other };
        let cut = CUT * along.abs();
        let cell = |across: f32| u8::from(across > -cut) + u8::from(across > cut);
        Self(9 * (2 * axis + u8::from(along < 0.0)) + 3 * cell(u) + cell(v))
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn centre(self) -> Vec3 {
        self.direction_at(0.5, 0.5)
    }

    /// A unit vector in the sector. Even steps of the two shares, from 0 to 1, cover equal solid angles.
    pub fn direction_at(self, u_share: f32, v_share: f32) -> Vec3 {
        let [[u0, u1], [v0, v1]] = self.edges();
        // Along a line of constant u, solid angle grows evenly with this sine.
        let sine = |u: f32, v: f32| v / (1.0 + u * u + v * v).sqrt();
        let strip = |u: f32| solid_angle(u, v1) - solid_angle(u, v0);
        let wanted = strip(u0) + u_share * (strip(u1) - strip(u0));
        let newton_step = |u: f32, _| u - (strip(u) - wanted) * (1.0 + u * u) / (sine(u, v1) - sine(u, v0));
        let u = (0..3).fold(u0 + u_share * (u1 - u0), newton_step);
        let sine = sine(u, v0) + v_share * (sine(u, v1) - sine(u, v0));
        let v = sine * ((1.0 + u * u) / (1.0 - sine * sine)).sqrt();
        let along = if (self.0 / 9).is_multiple_of(2) { 1.0 } else { -1.0 };
        match self.0 / 18 {
            0 => Vec3::new(along, u, v),
            1 => Vec3::new(v, along, u),
            _ => Vec3::new(u, v, along),
        }
        .normalize()
    }

    /// The sector's share of the whole sphere, and so of the energy of a diffuse field.
    pub fn share_of_sphere(self) -> f32 {
        let [[u0, u1], [v0, v1]] = self.edges();
        (solid_angle(u1, v1) - solid_angle(u0, v1) - solid_angle(u1, v0) + solid_angle(u0, v0)) / (4.0 * PI)
    }

    fn edges(self) -> [[f32; 2]; 2] {
        [self.index() / 3 % 3, self.index() % 3].map(|cell| [CELL_EDGES[cell], CELL_EDGES[cell + 1]])
    }
}

/// That of the rectangle from the middle of a face to the point (u, v), with its sign.
fn solid_angle(u: f32, v: f32) -> f32 {
    (u * v / (1.0 + u * u + v * v).sqrt()).atan()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_in_a_sector_is_found_in_it() {
        for sector in Sector::all() {
            for (u, v) in [(0.5, 0.5), (0.01, 0.99), (0.98, 0.03)] {
                assert_eq!(Sector::of(7.0 * sector.direction_at(u, v)), sector);
            }
        }
    }

    #[test]
    fn sectors_share_the_sphere_evenly() {
        let shares: Vec<f32> = Sector::all().map(Sector::share_of_sphere).collect();
        assert!((shares.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(shares.iter().all(|share| (share * Sector::COUNT as f32 - 1.0).abs() < 0.03));
    }
}
