//! The discrete part of a response.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{Quat, Vec3};
use panaural_signal::fourier::{Complex32, Fourier, add_at, add_product, add_scaled};
use panaural_signal::high_pass;

use super::{Colour, TRANSFORM_S};
use crate::{Arrival, Pickup, SoundField, sinc, vectorised};

/// Reflections are all positive, so they would add up to a steady pressure that no source can make. They are
/// high-passed here, well below the lowest band. The first arrival is not, and stays a clean impulse.
const HIGH_PASS_HZ: f64 = 20.0;
/// The high-pass has rung out, to 80 dB below its already faint start, after this long.
const HIGH_PASS_RINGING_S: f64 = 0.11;

pub struct ArrivalRenderer<'a> {
    /// By time.
    arrivals: Vec<&'a Arrival>,
    listener_from_world: Quat,
    colour: &'a Colour,
    rate: f64,
    speed_of_sound: f32,
}

impl<'a> ArrivalRenderer<'a> {
    pub fn new(field: &'a SoundField, listener_from_world: Quat, colour: &'a Colour, rate: u32) -> Self {
        let mut arrivals: Vec<_> = field.arrivals.iter().filter(|arrival| arrival.is_audible()).collect();
        arrivals.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        Self { arrivals, listener_from_world, colour, rate: f64::from(rate), speed_of_sound: field.speed_of_sound }
    }

    /// The channels are as long for every microphone.
    pub fn render(&self, pickup: &Pickup, fourier: &mut Fourier) -> Vec<Vec<f32>> {
        let ringing_s = if self.arrivals.len() > 1 { HIGH_PASS_RINGING_S } else { TRANSFORM_S };
        let mut channels = self.silence(pickup, ringing_s);
        if let Some((first, reflections)) = self.arrivals.split_first() {
            self.add(reflections, pickup, fourier, &mut channels);
            channels.iter_mut().for_each(|channel| high_pass(channel, HIGH_PASS_HZ / self.rate, FRAC_1_SQRT_2));
            self.add(&[first], pickup, fourier, &mut channels);
        }
        channels
    }

    /// With no high-pass.
    pub fn render_plainly(&self, pickup: &Pickup, fourier: &mut Fourier) -> Vec<Vec<f32>> {
        let mut channels = self.silence(pickup, TRANSFORM_S);
        self.add(&self.arrivals, pickup, fourier, &mut channels);
        channels
    }

    fn silence(&self, pickup: &Pickup, ringing_s: f64) -> Vec<Vec<f32>> {
        let length = ((self.arrivals.last().map_or(0.0, |last| last.time_s) + ringing_s) * self.rate) as usize;
        vec![vec![0.0; length]; pickup.channel_count()]
    }

    /// Arrivals that are close in time share one inverse transform. They take up its first quarter, which leaves
    /// the rest for their filters to ring in.
    fn add(&self, mut arrivals: &[&Arrival], pickup: &Pickup, fourier: &mut Fourier, channels: &mut [Vec<f32>]) {
        let span_s = fourier.size() as f64 / 4.0 / self.rate;
        let lead = f64::from(pickup.lead()) + (sinc::HALF_WIDTH - 1) as f64;
        while let Some(first) = arrivals.first() {
            let (group, later) =
                arrivals.split_at(arrivals.partition_point(|next| next.time_s <= first.time_s + span_s));
            let origin = (first.time_s * self.rate - lead).floor() as isize;
            let spectra = self.spectra(group, origin, pickup, fourier);
            for (channel, spectrum) in channels.iter_mut().zip(spectra.chunks(fourier.bins())) {
                add_at(channel, origin, fourier.inverse(spectrum), 1.0);
            }
            arrivals = later;
        }
    }

    /// The sum of some arrivals, channel by channel, with time counted from the sample `origin`.
    fn spectra(&self, arrivals: &[&Arrival], origin: isize, pickup: &Pickup, fourier: &mut Fourier) -> Vec<Complex32> {
        let bins = fourier.bins();
        let mut sums = vec![Complex32::ZERO; pickup.channel_count() * bins];
        let [mut colour, mut pressure] = [(); 2].map(|()| vec![Complex32::ZERO; bins]);
        let ((mut delays, mut filters), mut delayed) = (pickup.buffers(), Vec::new());
        for arrival in arrivals {
            let direction = (self.listener_from_world * arrival.direction).normalize_or(Vec3::X);
            pickup.respond(direction, arrival.time_s as f32 * self.speed_of_sound, &mut delays, &mut filters);
            self.colour.spectrum(arrival.gain, &mut colour);
            let mut add_delayed = |sum: &mut [Complex32], filter: &[f32], delay: f32| {
                let time = arrival.time_s * self.rate;
                // Nothing can ring before the emission, so a source that is very near gets a shorter interpolator.
                let room = if filter.len() == 1 { time + f64::from(delay) } else { time };
                let half_width = (room as usize + 1).min(sinc::HALF_WIDTH);
                let start = sinc::delay(filter, time + f64::from(delay), half_width, &mut delayed);
                let spectrum = fourier.forward(start - origin, &delayed);
                add_product(sum, spectrum, &colour);
            };
            if pickup.is_coincident() {
                pressure.fill(Complex32::ZERO);
                add_delayed(&mut pressure, &[1.0], 0.0);
                for (sum, &gain) in sums.chunks_mut(bins).zip(&filters) {
                    vectorised(
                        #[inline(always)]
                        || add_scaled(sum, &pressure, gain),
                    );
                }
            } else {
                for ((sum, filter), &delay) in sums.chunks_mut(bins).zip(filters.chunks(pickup.taps())).zip(&delays) {
                    add_delayed(sum, filter, delay);
                }
            }
        }
        sums
    }
}
