//! From a sound field to the impulse response that a microphone records.

mod arrivals;
mod colour;
mod crossover;
mod tail;

use std::sync::OnceLock;

use glam::Quat;
use panaural_signal::fourier::{Fourier, add_scaled};
use panaural_signal::{Audio, ChannelLayout};

use self::arrivals::ArrivalRenderer;
pub(crate) use self::colour::Colour;
use self::tail::{Facing, KeptPatterns, Palette, Tail};
use crate::ambisonics::{Convention, Format, decoder};
use crate::{Arrival, FilterMatrix, LowBand, Microphone, Part, Pickup, SoundField};

/// The span of the transforms: enough to tell the 63 Hz octave from the next.
const TRANSFORM_S: f64 = 0.04;
const MOST_CHANNELS_KEPT: usize = 8;

/// The response of a microphone, turned as given, in a sound field. See [`Renderer::render`].
pub fn render(field: &SoundField, microphone: &Microphone, world_from_listener: Quat, rate: u32, seed: u64) -> Audio {
    Renderer::new(microphone, rate, field.speed_of_sound).render(field, world_from_listener, seed)
}

/// Renders many sound fields for one microphone, and makes its tables once.
pub struct Renderer {
    rate: u32,
    layout: Option<ChannelLayout>,
    pickup: Pickup,
    /// `None` if that is what `pickup` is.
    omni: Option<Pickup>,
    fourier: Fourier,
    colour: Colour,
    palette: Palette,
    microphone: Microphone,
    /// For a low band.
    decoder: OnceLock<FilterMatrix>,
    /// With the `world_from_listener` that they hold for.
    patterns: Option<(Quat, KeptPatterns)>,
}

impl Renderer {
    /// `speed_of_sound`, in m/s, sets the delays between capsules.
    pub fn new(microphone: &Microphone, rate: u32, speed_of_sound: f32) -> Self {
        let mut fourier = Fourier::spanning(TRANSFORM_S, rate);
        let pickup_of = |microphone| Pickup::new(microphone, rate, speed_of_sound);
        Self {
            rate,
            layout: microphone.layout(),
            pickup: pickup_of(microphone),
            omni: (!matches!(microphone, Microphone::Omni)).then(|| pickup_of(&Microphone::Omni)),
            colour: Colour::new(&mut fourier, rate),
            palette: Palette::new(&fourier, rate),
            fourier,
            microphone: microphone.clone(),
            decoder: OnceLock::new(),
            patterns: None,
        }
    }

    /// Makes the responses for one orientation quicker, from the second on. That takes 4 MB for each channel, so it is not
    /// done for a large array.
    pub fn mostly_facing(self, world_from_listener: Quat) -> Self {
        let is_small = self.pickup.channel_count() <= MOST_CHANNELS_KEPT;
        Self { patterns: is_small.then(|| (world_from_listener, KeptPatterns::default())), ..self }
    }

    /// Sample 0 is the moment of emission, and the response lasts until the last sound has rung out.
    ///
    /// The seed and the late field's [`NoiseKey`](crate::NoiseKey) pick the noise of the tail. They give every
    /// microphone and orientation the same waves, so the W channel of ambisonics is the omni response.
    pub fn render(&self, field: &SoundField, world_from_listener: Quat, seed: u64) -> Audio {
        let listener_from_world = world_from_listener.normalize().inverse();
        let mut fourier = self.fourier.clone();
        let arrivals = ArrivalRenderer::new(field, listener_from_world, &self.colour, self.rate);
        let mut channels = arrivals.render(&self.pickup, &mut fourier);
        let length = channels[0].len().max(Tail::length(&field.late, self.rate));
        channels.iter_mut().for_each(|channel| channel.resize(length, 0.0));

        if let Some(tail) = Tail::new(field, &self.palette, self.rate, seed) {
            match &self.omni {
                None => {
                    let pressure = tail.pressure(&channels[0], &mut fourier);
                    add_scaled(&mut channels[0], &pressure, 1.0);
                }
                Some(omni) => {
                    let pressure = tail.pressure(&arrivals.render(omni, &mut fourier)[0], &mut fourier);
                    let kept = self.patterns.as_ref().filter(|kept| kept.0 == world_from_listener).map(|kept| &kept.1);
                    let facing = Facing { pickup: &self.pickup, listener_from_world, kept };
                    tail.add_to(&mut channels, &pressure, facing, &mut fourier);
                }
            }
        }
        let mut response = Audio::new(self.rate, channels).with_layout(self.layout);
        if let Some(low) = &field.low {
            self.join(&mut response, &low.turned(listener_from_world), field.speed_of_sound);
        }
        response
    }

    /// One part of a response that was rendered from a field. The direct sound comes at `onset_s`, even if someone else
    /// plays it.
    pub fn part_of(
        &self,
        part: Part,
        whole: Audio,
        field: &SoundField,
        onset_s: f64,
        world_from_listener: Quat,
    ) -> Audio {
        let direct = field.arrivals.iter().copied().filter(|arrival| arrival.id == Arrival::DIRECT).collect();
        part.of(whole, &self.render_plainly(direct, world_from_listener, field.speed_of_sound), onset_s)
    }

    /// The sum of these arrivals, each as it would be if it came first.
    pub(crate) fn render_plainly(
        &self,
        arrivals: Vec<Arrival>,
        world_from_listener: Quat,
        speed_of_sound: f32,
    ) -> Audio {
        let field = SoundField { arrivals, speed_of_sound, ..SoundField::default() };
        let arrivals = ArrivalRenderer::new(&field, world_from_listener.normalize().inverse(), &self.colour, self.rate);
        Audio::new(self.rate, arrivals.render_plainly(&self.pickup, &mut self.fourier.clone()))
    }

    /// The low band is in the microphone's frame. Ambisonics keeps the rays in its higher orders.
    fn join(&self, response: &mut Audio, low: &LowBand, speed_of_sound: f32) {
        let mut rays = response.clone();
        if !low.played_apart.is_empty() {
            let apart = self.render_plainly(low.played_apart.clone(), Quat::IDENTITY, speed_of_sound);
            rays.resize(rays.frames().max(apart.frames()));
            rays.channels_mut().zip(apart.channels()).for_each(|(all, apart)| add_scaled(all, apart, 1.0));
        }
        let first_order = |convention| Format::new(1, convention).expect("both conventions have the first order");
        let make = || {
            let microphone = match &self.microphone {
                Microphone::Ambisonic(format) => &Microphone::Ambisonic(first_order(format.convention())),
                other => other,
            };
            decoder(first_order(Convention::AmbiX), microphone, Quat::IDENTITY, self.rate)
        };
        crossover::join(response, &rays, low, self.omni.as_ref().map(|_| self.decoder.get_or_init(make)));
    }
}
