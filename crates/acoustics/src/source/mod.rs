//! Where a source is, which way it faces, and how it spreads its sound.

mod file;
mod pattern;
mod sofa;
mod talker;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3, Vec4};
use panaural_room::SoundSource;
use panaural_signal::{Band, PerBand};
use panaural_spatial::{Arrival, FIRST_ORDER_PATTERNS, SoundField};

pub use self::file::DirectivityError;
use self::pattern::Pattern;

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub position: Vec3,
    /// In its own frame a source faces +x, with +z up.
    pub world_from_source: Quat,
    pub directivity: Directivity,
}

impl Source {
    pub fn omni(position: Vec3) -> Self {
        Self { position, world_from_source: Quat::IDENTITY, directivity: Directivity::OMNI }
    }

    /// One of a room's `[[sources]]`. If the room does not aim it, it faces along `unaimed`.
    pub fn of(described: &SoundSource, unaimed: Vec3) -> Result<Self, DirectivityError> {
        let source =
            Self { directivity: Directivity::chosen(&described.directivity)?, ..Self::omni(described.position) };
        let aimed = |[yaw_deg, pitch_deg]: [f32; 2]| panaural_spatial::turned(yaw_deg, pitch_deg) * Vec3::X;
        Ok(source.facing(described.aim_deg.map_or(unaimed, aimed)))
    }

    /// Turns the source, upright, to face along `direction`.
    pub fn facing(self, direction: Vec3) -> Self {
        let (yaw, pitch) = (direction.y.atan2(direction.x), direction.z.atan2(direction.truncate().length()));
        Self { world_from_source: Quat::from_rotation_z(yaw) * Quat::from_rotation_y(-pitch), ..self }
    }

    /// What the arrivals of an omnidirectional source in its place become.
    pub fn sending(&self, mut arrivals: Vec<Arrival>) -> Vec<Arrival> {
        arrivals.iter_mut().for_each(|arrival| arrival.gain = arrival.gain * self.gain_toward(arrival.departure));
        arrivals
    }

    /// Likewise a whole field, whose late sound follows the power. A low band is left as it is.
    pub fn radiating(&self, mut field: SoundField) -> SoundField {
        if self.directivity != Directivity::OMNI {
            field.arrivals = self.sending(field.arrivals);
            field.late.scale(self.directivity.power());
        }
        field
    }

    /// The pressure gain along a unit vector of the world.
    pub fn gain_toward(&self, direction: Vec3) -> PerBand {
        self.directivity.gain(self.world_from_source.inverse() * direction)
    }
}

/// Pressure gain by band and direction. The built-in ones have 1 straight ahead.
#[derive(Clone, Debug, PartialEq)]
pub struct Directivity(Shape);

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    FirstOrder { omni_share: f32 },
    Table(Arc<Pattern>),
}

const TALKER: &str = "talker";
/// Enough for a mean over the sphere.
const DIRECTIONS: usize = 200;

impl Directivity {
    pub const OMNI: Self = Self::first_order(1.0);

    /// The size of `omni_share + (1 - omni_share) cos θ`.
    pub const fn first_order(omni_share: f32) -> Self {
        Self(Shape::FirstOrder { omni_share })
    }

    /// A mouth in a rigid sphere the size of a head.
    pub fn talker() -> Self {
        static PATTERN: LazyLock<Arc<Pattern>> = LazyLock::new(|| talker::pattern().into());
        Self(Shape::Table(PATTERN.clone()))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        FIRST_ORDER_PATTERNS.iter().map(|&(name, _)| name).chain([TALKER])
    }

    pub fn named(name: &str) -> Option<Self> {
        let first_order = FIRST_ORDER_PATTERNS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let first_order = first_order.map(|&(_, omni_share)| Self::first_order(omni_share));
        first_order.or_else(|| name.eq_ignore_ascii_case(TALKER).then(Self::talker))
    }

    /// By its name, or else from the file of that name.
    pub fn chosen(given: &Path) -> Result<Self, DirectivityError> {
        match given.to_str().and_then(Self::named) {
            Some(directivity) => Ok(directivity),
            None if given.exists() => Self::load(given),
            None => Err(DirectivityError::Unknown(given.to_owned())),
        }
    }

    /// Reads a SOFA file, or a CSV table of levels in dB: a column for each frequency, and a row for each `angle_deg` from the
    /// front, or for each `azimuth_deg` and `elevation_deg`.
    pub fn load(path: &Path) -> Result<Self, DirectivityError> {
        Ok(Self(Shape::Table(Arc::new(file::read(path)?))))
    }

    /// The monopole and the dipole that come nearest to it in a band, and radiate as much.
    pub(crate) fn first_order_part(&self, band: Band) -> (f32, Vec3) {
        if let Shape::FirstOrder { omni_share } = self.0 {
            return (omni_share, (1.0 - omni_share) * Vec3::X);
        }
        let gains = || crate::sphere::spiral(DIRECTIONS).map(|direction| (self.gain(direction)[band], direction));
        let parts =
            gains().map(|(gain, direction)| gain * (3.0 * direction).extend(1.0)).sum::<Vec4>() / DIRECTIONS as f32;
        let power = self.power()[band];
        let parts = parts * (power / (parts.w * parts.w + parts.truncate().length_squared() / 3.0).max(1e-20)).sqrt();
        (parts.w, parts.truncate())
    }

    /// The mean of the squared gain over all directions.
    pub fn power(&self) -> PerBand {
        let gains = crate::sphere::spiral(DIRECTIONS).map(|direction| self.gain(direction));
        gains.fold(PerBand::default(), |sum, gain| sum + gain * gain) / DIRECTIONS as f32
    }

    /// Along a unit vector in the source's own frame.
    pub fn gain(&self, direction: Vec3) -> PerBand {
        match &self.0 {
            Shape::FirstOrder { omni_share } => PerBand::splat((omni_share + (1.0 - omni_share) * direction.x).abs()),
            Shape::Table(pattern) => pattern.gain(direction),
        }
    }
}
