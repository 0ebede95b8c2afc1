//! Noise that comes equally from all directions.
//!
//! It is made in long blocks, in each of which every frequency is a plane wave of its own. Any band that an analysis
//! can resolve then holds many directions, and two channels have the coherence that a diffuse field gives them.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::Vec3;
use panaural_signal::Audio;
use panaural_signal::fourier::Complex32;
use panaural_signal::fourier::Fourier;
use panaural_signal::fourier::add_at;
use panaural_spatial::{Microphone, Pickup, SPEED_OF_SOUND};

use crate::dsp::{fade_in, samples};
use crate::scene::Colour;

const BLOCK_S: f64 = 0.5;
/// Blocks cross-fade over one part in this many.
const FADE_PARTS: usize = 16;
const DIRECTIONS: usize = 256;
const PHASES: usize = 256;
const LOWEST_HZ: f32 = 20.0;
/// Below this, pink and brown noise rise no further.
const FLAT_BELOW_HZ: f32 = 60.0;

pub struct DiffuseNoise {
    rate: u32,
    /// By channel, then by coarse frequency, then by direction.
    responses: Vec<Vec<[Complex32; DIRECTIONS]>>,
}

impl DiffuseNoise {
    pub fn new(microphone: &Microphone, rate: u32) -> Self {
        let pickup = Pickup::new(microphone, rate, SPEED_OF_SOUND);
        let size = (8 * (pickup.taps() + pickup.lead() as usize))
            .next_power_of_two()
            .min(2048)
            .max(pickup.taps().next_power_of_two());
        let (mut fourier, (mut delays, mut filters)) = (Fourier::new(size), pickup.buffers());
        let mut responses = vec![vec![[Complex32::ZERO; DIRECTIONS]; fourier.bins()]; pickup.channel_count()];
        for index in 0..DIRECTIONS {
            pickup.respond(on_spiral(index), f32::INFINITY, &mut delays, &mut filters);
            for ((response, filter), delay) in responses.iter_mut().zip(filters.chunks(pickup.taps())).zip(&delays) {
                for (bin, (all, value)) in response.iter_mut().zip(fourier.forward(0, filter)).enumerate() {
                    all[index] = *value * Complex32::cis(-TAU * delay * bin as f32 / size as f32);
                }
            }
        }
        Self { rate, responses }
    }

    /// At no particular level. One seed gives every microphone the same waves.
    pub fn make(&self, colour: Colour, length: usize, seed: u64) -> Audio {
        let slope = match colour {
            Colour::White => 0.0,
            Colour::Pink => -0.5,
            Colour::Brown => -1.0,
            Colour::None => return Audio::silence(self.rate, self.responses.len(), length),
        };
        let size = samples(BLOCK_S, self.rate).next_power_of_two();
        let (fade, mut fourier, mut rng) = (size / FADE_PARTS, Fourier::new(size), Rng::with_seed(seed));
        let amplitude = |bin: usize| match bin as f32 * self.rate as f32 / size as f32 {
            ..LOWEST_HZ => 0.0,
            hz => (hz / FLAT_BELOW_HZ).max(1.0).powf(slope),
        };
        let amplitudes: Vec<f32> = (0..fourier.bins()).map(amplitude).collect();
        let coarse: Vec<usize> =
            (0..fourier.bins()).map(|bin| (2 * bin * (self.responses[0].len() - 1) + size / 2) / size).collect();
        let phasors: [Complex32; PHASES] =
            std::array::from_fn(|step| Complex32::cis(TAU * step as f32 / PHASES as f32));
        let mut ramp = vec![1.0; fade];
        fade_in(ramp.iter_mut());

        let [mut phases, mut directions] = [(); 2].map(|()| vec![0u8; fourier.bins()]);
        let mut waves = vec![Complex32::ZERO; fourier.bins()];
        // Fresh memory that is read before it is written costs two page faults, so the channels grow block by block.
        let mut channels: Vec<Vec<f32>> = self.responses.iter().map(|_| Vec::with_capacity(length)).collect();
        for start in (-(fade as isize)..length as isize).step_by(size - fade) {
            rng.fill(&mut phases);
            rng.fill(&mut directions);
            for ((wave, &phase), amplitude) in waves.iter_mut().zip(&phases).zip(&amplitudes) {
                *wave = phasors[usize::from(phase)] * amplitude;
            }
            for (channel, response) in channels.iter_mut().zip(&self.responses) {
                for (((value, wave), &direction), &coarse) in
                    fourier.spectrum().iter_mut().zip(&waves).zip(&directions).zip(&coarse)
                {
                    *value = wave * response[coarse][usize::from(direction)];
                }
                let block = fourier.unscaled_inverse();
                block.iter_mut().zip(&ramp).for_each(|(sample, gain)| *sample *= gain);
                block.iter_mut().rev().zip(&ramp).for_each(|(sample, gain)| *sample *= gain);
                channel.resize(size.saturating_add_signed(start).min(length), 0.0);
                add_at(channel, start, block, 1.0);
            }
        }
        Audio::new(self.rate, channels)
    }
}

/// Directions that cover the sphere evenly, a golden angle apart.
fn on_spiral(index: usize) -> Vec3 {
    let (z, azimuth) = (1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32, index as f32 * PI * (3.0 - 5f32.sqrt()));
    (glam::Vec2::from_angle(azimuth) * (1.0 - z * z).sqrt()).extend(z)
}
