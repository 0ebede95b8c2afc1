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

use glam::Vec3;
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

/// The share of a patch's mirror reflection that its rim does not scatter, but spares or turns a little: on the side of
/// its normal, and on the other.
pub fn unscattered(patch: &Patch, bvh: &Bvh, wavelengths: PerBand) -> [PerBand; 2] {
    [patch.plane.normal, -patch.plane.normal].map(|up| {
        let diffracting_m = patch.rim.iter().fold(PerBand::default(), |sum, edge| {
            let phase = PerBand::splat(TAU * drop_behind(bvh, edge.middle, edge.outward, up)) / wavelengths;
            sum + phase * phase / (phase * phase + 1.0) * edge.length_m
        });
        // The strips overlap on a small surface, hence the exponential. A share that is next to nothing is kept from
        // subnormal numbers, which are slow.
        let covered = diffracting_m * wavelengths / (PI * PI * patch.plane.area);
        covered.map(|covered| (-covered / WIDEST_TURN).exp().max(1e-3))
    })
}

/// The share that is not even turned.
#[inline(always)]
pub fn spared(unscattered: f32) -> f32 {
    unscattered.powi((WIDEST_TURN / LEAST_TURN + 0.5) as i32)
}

fn drop_behind(bvh: &Bvh, edge: Vec3, outward: Vec3, up: Vec3) -> f32 {
    let start = edge + ABOVE_M * (up - outward);
    if bvh.nearest(start, outward, BEYOND_M).is_some() {
        return 0.0;
    }
    let bottom = bvh.nearest(start + BEYOND_M * outward, -up, BOTTOMLESS_M);
    bottom.map_or(BOTTOMLESS_M, |hit| (hit.distance - 2.0 * ABOVE_M).max(0.0))
}

/// The size of a small turn, for a number that is drawn evenly from 0 to 1.
#[inline(always)]
pub fn turn(draw: f32) -> f32 {
    (1.0 / WIDEST_TURN + draw * (1.0 / LEAST_TURN - 1.0 / WIDEST_TURN)).recip()
}
