//! What an exported surface says of itself.

use panaural_signal::{Band, PerBand};
use serde::Serialize;

use crate::{Class, Material, Surface};

#[derive(Clone, Debug, Serialize)]
pub struct SurfaceAcoustics {
    pub surface: String,
    pub class: Option<Class>,
    pub material: String,
    pub bands_hz: PerBand<u32>,
    pub absorption: PerBand,
    pub scattering: PerBand,
    pub reduction_db: Option<PerBand>,
    pub steam_audio: SteamAudio,
}

/// The fields of a Steam Audio material. Its bands end at 800 Hz and at 8 kHz.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SteamAudio {
    /// Low, middle and high.
    pub absorption: [f32; 3],
    pub scattering: f32,
    /// Of pressure, since Steam Audio applies it as a gain.
    pub transmission: [f32; 3],
}

impl SurfaceAcoustics {
    pub(super) fn of(surface: &Surface) -> Self {
        Self {
            surface: surface.name.clone(),
            class: surface.class,
            material: surface.material.name.clone(),
            bands_hz: PerBand::from_fn(Band::nominal_hz),
            absorption: surface.material.absorption,
            scattering: surface.material.scattering,
            reduction_db: surface.material.reduction_db,
            steam_audio: SteamAudio::of(&surface.material),
        }
    }
}

impl SteamAudio {
    /// The 8 kHz octave lies across the edge of two bands, and counts for neither.
    pub fn of(material: &Material) -> Self {
        use Band::*;
        let exact_mean =
            |values: PerBand, bands: &[Band]| bands.iter().map(|&band| values[band]).sum::<f32>() / bands.len() as f32;
        let mean = |values: PerBand, bands: &[Band]| (1000.0 * exact_mean(values, bands)).round() / 1000.0;
        let bands: [&[Band]; 3] = [&[Hz125, Hz250, Hz500], &[Hz1000, Hz2000, Hz4000], &[Hz16000]];
        Self {
            absorption: bands.map(|bands| mean(material.absorption, bands)),
            scattering: mean(material.scattering, &[Hz500, Hz1000, Hz2000]),
            transmission: bands.map(|bands| (1e6 * exact_mean(material.transmission(), bands).sqrt()).round() / 1e6),
        }
    }
}

/// The sRGB colour of a class in a lit model. The shell is pale, so that what stands in it stands out.
pub fn colour_of(class: Option<Class>) -> [u8; 3] {
    let hex: u32 = match class {
        None => 0xcfcac2,
        Some(Class::Ceiling) => 0xf4f3f0,
        Some(Class::Floor) => 0x9db89a,
        Some(Class::Wall) => 0xdcd8d0,
        Some(Class::Window) => 0x7cc8f2,
        Some(Class::Chair) => 0xf2c14e,
        Some(Class::Bed) => 0xeb8fbf,
        Some(Class::Sofa) => 0xa07cd6,
        Some(Class::Table) => 0xf08a4b,
        Some(Class::Tv) => 0x3f63c8,
        Some(Class::Furniture) => 0xb0805a,
        Some(Class::Objects) => 0x3fb5a0,
        Some(Class::Opening) => 0xd9575f,
    };
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue]
}
