//! The late part of a response: noise that has the field's energy in each band, at each time, from each direction.
//!
//! The tail is the product of a broadband envelope, which holds its onset and its fine structure, and a carrier,
//! whose spectrum changes from frame to frame. The pressure at the listener is made first, and steadied. It is then
//! split into plane waves that sum to it, which any microphone can hear.

mod bank;
mod envelope;
mod frames;
mod noise;
mod palette;
mod patterns;
mod spread;
mod steady;

use glam::Quat;
use panaural_signal::PerBand;
use panaural_signal::fourier::{Complex32, Fourier, add_scaled};

use self::envelope::Envelope;
use self::frames::Frames;
use self::noise::Noise;
pub use self::palette::Palette;
pub use self::patterns::KeptPatterns;
use self::patterns::Pattern;
use self::spread::Waves;
use crate::{LateField, Pickup, SoundField};

/// A microphone, turned some way.
#[derive(Clone, Copy)]
pub struct Facing<'a> {
    pub pickup: &'a Pickup,
    pub listener_from_world: Quat,
    pub kept: Option<&'a KeptPatterns>,
}

pub struct Tail<'a> {
    late: &'a LateField,
    palette: &'a Palette,
    rate: u32,
    envelope: Envelope,
    frames: Frames,
    /// The carrier's spectrum in each frame.
    mixes: Vec<palette::Mix>,
    noise: Noise,
}

impl<'a> Tail<'a> {
    /// In samples.
    pub fn length(late: &LateField, rate: u32) -> usize {
        (late.duration_s() * f64::from(rate)).round() as usize
    }

    /// `None` if the field has no late energy.
    pub fn new(field: &'a SoundField, palette: &'a Palette, rate: u32, seed: u64) -> Option<Self> {
        let envelope = Envelope::new(field, rate)?;
        let frames = Frames::new(palette.transform_size(), envelope.gains.len(), rate);
        let ratios = frames.ratios(field.late.energy(), &envelope.energy);
        let mixes = ratios.into_iter().map(|ratio| palette.mix(ratio)).collect();
        let noise = Noise::new(field, seed, f64::from(rate) / palette.transform_size() as f64);
        Some(Self { late: &field.late, palette, rate, envelope, frames, mixes, noise })
    }

    /// The tail as an omni hears it, made to suit the `arrivals` that it is going to be added to.
    pub fn pressure(&self, arrivals: &[f32], fourier: &mut Fourier) -> Vec<f32> {
        let mut pressure = vec![0.0; self.envelope.gains.len()];
        let (mut amplitudes, mut spectrum) = (vec![0.0; fourier.bins()], vec![Complex32::ZERO; fourier.bins()]);
        for (frame, mix) in self.mixes.iter().enumerate() {
            self.palette.amplitudes(mix, &mut amplitudes);
            self.noise.phases(frame, &mut spectrum);
            spectrum.iter_mut().zip(&amplitudes).for_each(|(value, amplitude)| *value *= amplitude);
            self.frames.add(frame, fourier.inverse(&spectrum), &self.envelope.gains, &mut pressure);
        }
        steady::steady(&mut pressure, arrivals, &self.goal(), &self.envelope.freedom(), self.rate);
        pressure
    }

    /// Adds the tail with this [`pressure`](Self::pressure) to the arrivals in the channels of a microphone.
    pub fn add_to(&self, channels: &mut [Vec<f32>], pressure: &[f32], facing: Facing, fourier: &mut Fourier) {
        // The channels of ambisonics and of arrays are going to be combined, and must stay true to each other.
        if !facing.pickup.is_head() {
            return self.spread(pressure, facing, fourier, channels, |_, _, _| {});
        }
        // Each ear is heard by itself, and is steadied as the pressure was.
        let mut tails = vec![vec![0.0; pressure.len()]; channels.len()];
        let mut gains = vec![vec![PerBand::default(); self.frames.count()]; channels.len()];
        let note_gains = |frame: usize, waves: &Waves, pattern: &Pattern| {
            gains.iter_mut().enumerate().for_each(|(ear, gains)| {
                gains[frame] = pattern.band_gains(ear, &waves.shares, &self.mixes[frame], self.palette)
            });
        };
        self.spread(pressure, facing, fourier, &mut tails, note_gains);
        let (goal, freedom) = (self.goal(), self.envelope.freedom());
        for ((channel, tail), gains) in channels.iter_mut().zip(&mut tails).zip(&gains) {
            let at_ear = |(bin, energy): (usize, &PerBand)| *energy * self.frames.at_bin(gains, bin);
            steady::steady(
                tail,
                channel,
                &goal.iter().enumerate().map(at_ear).collect::<Vec<_>>(),
                &freedom,
                self.rate,
            );
            add_scaled(channel, tail, 1.0);
        }
    }

    /// What the octave filters should find in each bin: the field's energy, and what leaks in that cannot be helped.
    fn goal(&self) -> Vec<PerBand> {
        let leaks: Vec<PerBand> = self.mixes.iter().map(|mix| mix.leak).collect();
        let goal = |(bin, (energy, broadband)): (usize, (&PerBand, &f32))| {
            energy.zip_with(self.frames.at_bin(&leaks, bin), |energy, leak| energy.max(0.0) + broadband * leak)
        };
        self.late.energy().iter().zip(&self.envelope.energy).enumerate().map(goal).collect()
    }
}
