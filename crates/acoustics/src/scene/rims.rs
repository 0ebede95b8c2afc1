//! The sound that the rim of a surface scatters.
//!
//! A material's scattering describes an endless surface. Where a real one ends, its edge diffracts. The power of
//! Fresnel's edge wave, summed across a shadow boundary at the distance d, is what falls on a strip 0.16 √(λd) wide.
//! An edge casts two such boundaries, of the reflected and of the passing sound. That strip's share of the surface
//! is taken from the mirror reflection and scattered, with the mean free path for d.
//!
//! Only an edge with a drop behind it counts, and only as far as the drop is deep against the wavelength. A corner
//! of the room does not, for there the next wall mirrors the surface on.

use std::f32::consts::TAU;

use glam::Vec3;
use panaural_room::raycast::Bvh;
use panaural_signal::PerBand;

use super::planes::Patch;

const STRIP_IN_FRESNEL_LENGTHS: f32 = 2.0 * 0.16;
/// The drop is sounded this far beyond the edge, from this high above the plane.
const BEYOND_M: f32 = 0.1;
const ABOVE_M: f32 = 0.003;

pub struct Rims<'a> {
    bvh: &'a Bvh,
    wavenumbers: PerBand,
    strip_m: PerBand,
}

impl<'a> Rims<'a> {
    pub fn new(bvh: &'a Bvh, speed_of_sound: f32, mean_free_path_m: f32) -> Self {
        let wavelengths = PerBand::from_fn(|band| speed_of_sound / band.centre_hz() as f32);
        Self {
            bvh,
            wavenumbers: wavelengths.map(|wavelength| TAU / wavelength),
            strip_m: wavelengths.map(|wavelength| STRIP_IN_FRESNEL_LENGTHS * (wavelength * mean_free_path_m).sqrt()),
        }
    }

    /// The share of a mirror reflection that the rim leaves, on the side of the patch's normal and on the other.
    pub fn spared(&self, patch: &Patch) -> [PerBand; 2] {
        [patch.plane.normal, -patch.plane.normal].map(|up| {
            let diffracting_m = patch.rim.iter().fold(PerBand::default(), |sum, edge| {
                let phase = self.wavenumbers * self.drop_behind(edge.middle, edge.outward, up);
                sum + phase * phase / (phase * phase + 1.0) * edge.length_m
            });
            // Strips overlap on a small surface.
            (diffracting_m * self.strip_m / patch.area).map(|covered| (-covered).exp())
        })
    }

    fn drop_behind(&self, edge: Vec3, outward: Vec3, up: Vec3) -> f32 {
        const BOTTOMLESS_M: f32 = 2.0;
        let start = edge + ABOVE_M * (up - outward);
        if self.bvh.nearest(start, outward, BEYOND_M).is_some() {
            return 0.0;
        }
        let bottom = self.bvh.nearest(start + BEYOND_M * outward, -up, BOTTOMLESS_M);
        bottom.map_or(BOTTOMLESS_M, |hit| (hit.distance - 2.0 * ABOVE_M).max(0.0))
    }
}
