//! What reaches one point from one source.

mod late;
mod low;
mod noise_key;
mod sector;

use glam::Vec3;
use panaural_signal::analysis::ReceivedSpeech;
use panaural_signal::{PerBand, Spectrum};

pub use late::LateField;
pub use low::LowBand;
pub use noise_key::NoiseKey;
pub use sector::Sector;

/// The speed of sound in air at 20 °C, in m/s.
pub const SPEED_OF_SOUND: f32 = 343.2;

/// One discrete path: the direct sound, a specular reflection or a diffracted path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrival {
    /// Seconds after the emission.
    pub time_s: f64,
    /// Pressure gain, not negative. The direct sound of an omnidirectional source has 1 at 1 m.
    pub gain: PerBand,
    /// The unit vector, in the world frame, along which the sound left the source.
    pub departure: Vec3,
    /// The unit vector, in the world frame, from the listener toward where the sound comes from.
    pub direction: Vec3,
    /// Stays the same for the same path while the source and the listener move.
    pub id: u64,
}

impl Arrival {
    /// The identity of the direct sound.
    pub const DIRECT: u64 = 0;

    pub(crate) fn is_audible(&self) -> bool {
        self.gain.max() > 0.0
    }
}

/// Discrete arrivals and the late energy. No sound is in both, and neither knows a microphone.
#[derive(Clone, Debug, PartialEq)]
pub struct SoundField {
    /// In any order.
    pub arrivals: Vec<Arrival>,
    pub late: LateField,
    /// `None` unless waves were asked for.
    pub low: Option<LowBand>,
    /// In m/s. It sets the delays between the capsules of an array.
    pub speed_of_sound: f32,
}

impl Default for SoundField {
    fn default() -> Self {
        Self { arrivals: Vec::new(), late: LateField::default(), low: None, speed_of_sound: SPEED_OF_SOUND }
    }
}

impl SoundField {
    /// A source in the open, at `offset` metres from the listener, with no loss in the air.
    pub fn free_field(offset: Vec3) -> Self {
        let (distance, direction) = (offset.length(), offset.normalize_or(Vec3::X));
        let time_s = f64::from(distance) / f64::from(SPEED_OF_SOUND);
        let direct = Arrival { time_s, gain: PerBand::splat(1.0 / distance), departure: -direction, direction, id: 0 };
        Self { arrivals: vec![direct], ..Self::default() }
    }

    /// When the last sound comes, in seconds after the emission.
    pub fn duration_s(&self) -> f64 {
        self.arrivals.iter().map(|arrival| arrival.time_s).fold(self.late.duration_s(), f64::max)
    }

    /// When the first sound comes, in seconds after the emission. That is the direct sound, if there is one.
    pub fn onset_s(&self) -> f64 {
        let late =
            self.late.energy().iter().position(|energy| energy.max() > 0.0).map(|bin| bin as f64 * LateField::BIN_S);
        let discrete = self.arrivals.iter().map(|arrival| arrival.time_s).min_by(f64::total_cmp);
        discrete.or(late).unwrap_or(0.0)
    }

    /// Takes out an arrival for the caller to play, also from the low band.
    pub fn take_arrival(&mut self, id: u64) -> Option<Arrival> {
        let arrival = self.arrivals.remove(self.arrivals.iter().position(|arrival| arrival.id == id)?);
        self.low.iter_mut().for_each(|low| low.played_apart.push(arrival));
        Some(arrival)
    }

    /// What arrives of a source that has this spectrum at 1 m.
    pub fn received(&self, source: Spectrum) -> ReceivedSpeech {
        ReceivedSpeech::of_echogram(&self.echogram(), LateField::BIN_S, source)
    }

    /// All the energy, discrete and late, in the bins and the unit of [`LateField`].
    pub fn echogram(&self) -> Vec<PerBand> {
        let mut all = self.late.clone();
        for arrival in &self.arrivals {
            all.add(arrival.time_s, arrival.direction, arrival.gain.map(|gain| gain * gain));
        }
        all.energy().to_vec()
    }
}
