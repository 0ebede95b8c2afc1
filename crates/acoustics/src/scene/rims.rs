//! The sound that the rim of a surface diffracts.
//!
//! A material's scattering describes an endless surface. Where a real one ends, it cuts off the wave, and the cut
//! spreads it in angle. By the Fourier transform of a step, each metre of edge turns the sound of a strip
//! λ / (2π² Δ) wide by more than Δ, measured in the sine of the angle. An edge cuts both the reflected and the
//! passing sound, which doubles that. This share is taken from the mirror reflection. The law of the turn, a
//! density of 1 / Δ², is the same in every band, so one ray can serve them all.
//!
//! Only an edge with a drop behind it counts, and only as far as the drop is deep against the wavelength. A corner
//! of the room does not, for there the next wall mirrors the surface on.

use std::f32::consts::{PI, TAU};

use glam::{IVec2, Vec3};
use panaural_room::raycast::Bvh;
use panaural_signal::PerBand;

use super::planes::Patch;

/// Sound that is turned less than this, about 6°, stays in the mirror reflection.
const LEAST_TURN: f32 = 0.1;
/// Sound that is turned more has lost its direction, and is scattered.
const WIDEST_TURN: f32 = 1.0;
/// The drop is sounded this far beyond the edge, from this high above the plane.
const BEYOND_M: f32 = 0.1;
const ABOVE_M: f32 = 0.003;
const BOTTOMLESS_M: f32 = 2.0;

/// What the rim of a patch does on one side, in shares of the mirror reflection.
#[derive(Clone, Copy)]
pub struct Rim {
    /// Not turned.
    pub spared: PerBand,
    /// Not scattered: either spared, or turned a little.
    pub unscattered: PerBand,
}

impl Rim {
    /// On the side of the patch's normal, and on the other.
    pub fn of(patch: &Patch, bvh: &Bvh, wavelengths: PerBand) -> [Self; 2] {
        [patch.plane.normal, -patch.plane.normal].map(|up| {
            let diffracting_m = patch.rim.iter().fold(PerBand::default(), |sum, edge| {
                let phase = PerBand::splat(TAU * drop_behind(bvh, edge.middle, edge.outward, up)) / wavelengths;
                sum + phase * phase / (phase * phase + 1.0) * edge.length_m
            });
            // The strips overlap on a small surface, hence the exponential.
            let covered = diffracting_m * wavelengths / (PI * PI * patch.plane.area);
            let turned_less_than = |turn: f32| covered.map(|covered| (-covered / turn).exp());
            Self { spared: turned_less_than(LEAST_TURN), unscattered: turned_less_than(WIDEST_TURN) }
        })
    }
}

fn drop_behind(bvh: &Bvh, edge: Vec3, outward: Vec3, up: Vec3) -> f32 {
    let start = edge + ABOVE_M * (up - outward);
    if bvh.nearest(start, outward, BEYOND_M).is_some() {
        return 0.0;
    }
    let bottom = bvh.nearest(start + BEYOND_M * outward, -up, BOTTOMLESS_M);
    bottom.map_or(BOTTOMLESS_M, |hit| (hit.distance - 2.0 * ABOVE_M).max(0.0))
}

/// Draws a small turn for a ray that leaves a surface. A turn that would lead into the surface is not taken, which
/// makes each turn as likely as its reverse, and leaves a diffuse field diffuse.
#[inline]
pub fn turned(direction: Vec3, normal: Vec3, random: &mut fastrand::Rng) -> Vec3 {
    let size = (1.0 / WIDEST_TURN + random.f32() * (1.0 / LEAST_TURN - 1.0 / WIDEST_TURN)).recip();
    let heading = IVec2::new(random.i32(..), random.i32(..)).as_vec2().normalize_or_zero();
    let (turn, (across, along)) = (size * heading, normal.any_orthonormal_pair());
    let in_plane = direction.reject_from_normalized(normal) + turn.x * across + turn.y * along;
    let height_squared = 1.0 - in_plane.length_squared();
    if height_squared > 0.0 { in_plane + height_squared.sqrt() * normal } else { direction }
}
