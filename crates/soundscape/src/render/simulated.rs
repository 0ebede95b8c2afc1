//! Sounds in a simulated room, from one set of rays.
//!
//! Sound takes the same paths both ways, so the rays are sent from the array, once, and heard at each source.
//! The direct sound and the strongest reflections of a moving source glide on delay lines, which gives them their
//! Doppler shift. All the rest is a response that is cross-faded every few metres.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use panaural_acoustics::{Directivity, Engine, Reciprocal, Source};
use panaural_signal::Audio;
use panaural_signal::add_convolved;
use panaural_signal::fourier::add_at;
use panaural_spatial::block::{BlockRenderer, Settings};
use panaural_spatial::{Arrival, CrossfadeShelf, LowBand, Part, SoundField, turned};

use super::Rig;
use super::pieces::pieces;
use crate::Scene;
use crate::dsp::samples;
use crate::scene::{Aim, Track};

const DIRECT: u64 = Arrival::DIRECT;
/// The direct sound, and as many reflections as a box has walls.
const FOLLOWED: usize = 7;
/// Reflections are found this far apart, and are interpolated between. They fade over about as much.
const SIGHTING_SPACING_M: f32 = 0.8;
const RESPONSE_SPACING_M: f32 = 4.0;
const BLOCK_S: f64 = 0.02;

/// What the array's rays tell of the room.
pub struct Soundings {
    rays: Reciprocal,
    has_tail: bool,
    response_spacing_m: f32,
    speed_of_sound: f32,
    array: Vec3,
    world_from_array: Quat,
    rate: u32,
    seed: u64,
}

/// The fields along one track.
pub struct Trajectory<'a> {
    soundings: &'a Soundings,
    track: &'a Track,
    duration_s: f64,
    /// Without the followed arrivals, each in the middle of an equal share of the time.
    fields: Vec<SoundField>,
    /// When the first sound of each came.
    onsets_s: Vec<f64>,
    /// For each followed arrival, how it is at even steps from the start to the end.
    followed: Vec<(u64, Vec<Option<Image>>)>,
    /// Of the first sound at the start.
    delay_s: f64,
}

/// An arrival as the source in free air that would give it.
#[derive(Clone, Copy)]
struct Image {
    /// From the array for a reflection, and from the true source for the direct sound, which so stays exact.
    offset: Vec3,
    /// At 1 m.
    gain: panaural_signal::PerBand,
}

impl Soundings {
    pub fn new(engine: &Engine, scene: &Scene) -> Self {
        let (array, world_from_array) = (scene.array.position, scene.array.world_from_array());
        let (rays, speed_of_sound) = (engine.trace_from_listener(array), engine.room().air.speed_of_sound());
        let has_tail = scene.room.image_order().is_none();
        let (rate, seed) = (scene.sample_rate, scene.seed);
        let response_spacing_m = engine.crossover_hz(array).map_or(RESPONSE_SPACING_M, LowBand::spacing_m);
        Self { rays, has_tail, response_spacing_m, speed_of_sound, array, world_from_array, rate, seed }
    }

    pub fn along<'a>(&'a self, track: &'a Track, aim: Option<&Aim>, duration_s: f64) -> Trajectory<'a> {
        let directivity = aim.and_then(|aim| Directivity::named(&aim.directivity)).unwrap_or(Directivity::OMNI);
        let emitter = Source {
            directivity,
            world_from_source: turned(aim.map_or(0.0, |aim| aim.yaw_deg), 0.0),
            position: Vec3::ZERO,
        };
        let count = (track.length_m() / self.response_spacing_m).round().max(1.0) as usize;
        let middles = (0..count).map(|index| track.at(duration_s * (index as f64 + 0.5) / count as f64));
        let mut fields: Vec<SoundField> = middles.map(|source| emitter.radiating(self.field_from(source))).collect();
        let onsets_s = fields.iter().map(SoundField::onset_s).collect();
        let (mut followed, mut first) = (Vec::new(), fields[0].arrivals.clone());
        if track.length_m() > 0.0 {
            let steps = (track.length_m() / SIGHTING_SPACING_M).ceil() as usize;
            let sources: Vec<Vec3> =
                (0..=steps).map(|step| track.at(duration_s * step as f64 / steps as f64)).collect();
            let sightings: Vec<Vec<Arrival>> =
                sources.iter().map(|&source| emitter.sending(self.rays.arrivals_from(source))).collect();
            for id in strongest(&sightings) {
                let image = |(arrivals, &source): (&Vec<Arrival>, &Vec3)| {
                    arrivals.iter().find(|arrival| arrival.id == id).map(|arrival| self.image(arrival, source))
                };
                followed.push((id, sightings.iter().zip(&sources).map(image).collect()));
                fields.iter_mut().for_each(|field| _ = field.take_arrival(id));
            }
            first.clone_from(&sightings[0]);
        }
        let straight_s = f64::from(track.at(0.0).distance(self.array) / self.speed_of_sound);
        let delay_s = first.iter().map(|arrival| arrival.time_s).min_by(f64::total_cmp).unwrap_or(straight_s);
        Trajectory { soundings: self, track, duration_s, fields, onsets_s, followed, delay_s }
    }

    fn field_from(&self, source: Vec3) -> SoundField {
        let mut field = self.rays.field_from(source);
        if !self.has_tail {
            field.late.energy_mut().clear();
        }
        field
    }

    fn image(&self, arrival: &Arrival, source: Vec3) -> Image {
        let distance_m = arrival.time_s as f32 * self.speed_of_sound;
        Image {
            offset: arrival.direction * distance_m - self.anchor(arrival.id, source),
            gain: arrival.gain * distance_m,
        }
    }

    fn arrival(&self, id: u64, image: Image, source: Vec3) -> Arrival {
        let (direction, distance_m) = (image.offset + self.anchor(id, source)).normalize_and_length();
        let time_s = f64::from(distance_m / self.speed_of_sound);
        Arrival { time_s, gain: image.gain / distance_m.max(0.01), departure: -direction, direction, id }
    }

    fn anchor(&self, id: u64, source: Vec3) -> Vec3 {
        if id == DIRECT { source - self.array } else { Vec3::ZERO }
    }
}

/// The identities of the direct sound and of the reflections with the most energy over the whole track.
fn strongest(sightings: &[Vec<Arrival>]) -> Vec<u64> {
    let mut energies = BTreeMap::from([(DIRECT, f32::INFINITY)]);
    sightings
        .iter()
        .flatten()
        .for_each(|arrival| *energies.entry(arrival.id).or_default() += (arrival.gain * arrival.gain).sum());
    let mut ranking: Vec<(u64, f32)> = energies.into_iter().collect();
    ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranking.into_iter().take(FOLLOWED).map(|(id, _)| id).collect()
}

impl Trajectory<'_> {
    /// For each part, the sound from the moment of its emission; and the sample at which it reaches the array.
    pub(super) fn heard(&self, dry: &[f32], rig: &Rig, parts: &[Option<Part>]) -> (Vec<Audio>, usize) {
        let Soundings { rate, world_from_array, seed, .. } = *self.soundings;
        let mut sums = vec![Audio::silence(rate, rig.mic.microphone().channel_count(), 0); parts.len()];
        let middle = |index: usize| dry.len() * (2 * index + 1) / (2 * self.fields.len());
        let changes: Vec<_> = (1..self.fields.len()).map(|index| middle(index - 1)..middle(index)).collect();
        let mut shelved = dry.to_vec();
        for (change, pair) in changes.iter().zip(self.fields.windows(2)) {
            if let Some(mut shelf) = CrossfadeShelf::between(&pair[0].late.noise_key, &pair[1].late.noise_key, rate) {
                shelf.apply(&mut shelved[change.clone()], [0.0, 1.0]);
            }
        }
        for (((first, piece), field), &onset_s) in pieces(&shelved, changes).zip(&self.fields).zip(&self.onsets_s) {
            let whole = rig.renderer.render(field, world_from_array, seed);
            for (sum, part) in sums.iter_mut().zip(parts) {
                let of_part =
                    part.map(|part| rig.renderer.part_of(part, whole.clone(), field, onset_s, world_from_array));
                let response = of_part.as_ref().unwrap_or(&whole);
                sum.resize(sum.frames().max(first + piece.len() + response.frames()));
                add_convolved(sum, first as isize, &piece, response);
            }
        }
        if !self.followed.is_empty() {
            sums.iter_mut().zip(parts).for_each(|(sum, &part)| self.add_followed(sum, dry, rig, part));
        }
        (sums, samples(self.delay_s, rate))
    }

    fn add_followed(&self, sum: &mut Audio, dry: &[f32], rig: &Rig, part: Option<Part>) {
        let Soundings { rate, speed_of_sound, world_from_array, array, .. } = *self.soundings;
        let images = self.followed.iter().flat_map(|(_, images)| images).flatten();
        let farthest_m = images.map(|image| image.offset.length()).fold(0.0, f32::max)
            + self.track.positions().map(|source| source.distance(array)).fold(0.0, f32::max);
        let (block_frames, longest_delay_s) =
            (samples(BLOCK_S, rate).next_power_of_two(), f64::from(farthest_m / speed_of_sound) + 0.01);
        // With no tail to leave arrivals to, the renderer follows twice as many as it is told.
        let followed_arrivals = FOLLOWED.div_ceil(2);
        let settings = Settings {
            rate,
            block_frames,
            speed_of_sound,
            followed_arrivals,
            longest_delay_s,
            longest_tail_s: 0.0,
            part,
        };
        let mut renderer = BlockRenderer::new(rig.mic.microphone(), settings, 1);
        renderer.turn_to(world_from_array);

        let latency = renderer.latency_frames();
        let length = dry.len() + samples(longest_delay_s + BLOCK_S, rate);
        sum.resize(sum.frames().max(length));
        let (mut input, mut outputs) = (vec![0.0; block_frames], vec![vec![0.0; block_frames]; sum.channel_count()]);
        for first in (0..length + latency).step_by(block_frames) {
            // The track's clock starts when the sound reaches the array, as the labels' does.
            let time_s = ((first + block_frames) as f64 - latency as f64) / f64::from(rate) - self.delay_s;
            renderer.glide_to(0, &self.arrivals_at(time_s), block_frames);
            input.fill(0.0);
            add_at(&mut input, -(first as isize), dry, 1.0);
            renderer.render(&[&input], &mut outputs);
            sum.channels_mut()
                .zip(&outputs)
                .for_each(|(sum, output)| add_at(sum, first as isize - latency as isize, output, 1.0));
        }
    }

    fn arrivals_at(&self, time_s: f64) -> Vec<Arrival> {
        let source = self.track.at(time_s);
        let arrival = |(id, images): &(u64, Vec<Option<Image>>)| {
            let position = (time_s / self.duration_s).clamp(0.0, 1.0) as f32 * (images.len() - 1) as f32;
            let step = (position as usize).min(images.len() - 2);
            // One that is missing at an end fades where it is.
            let silenced = |image: Image| Image { gain: Default::default(), ..image };
            let from = images[step].or(images[step + 1].map(silenced))?;
            let (to, share) = (images[step + 1].unwrap_or(silenced(from)), position - step as f32);
            let image =
                Image { offset: from.offset.lerp(to.offset, share), gain: from.gain * (1.0 - share) + to.gain * share };
            Some(self.soundings.arrival(*id, image, source))
        };
        self.followed.iter().filter_map(arrival).collect()
    }
}
