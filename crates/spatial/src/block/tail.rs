//! The part of a field that is convolved: its late sound and its weaker arrivals.

use glam::Quat;
use panaural_signal::fourier::add_scaled;
use panaural_signal::{Audio, PartitionedResponse, PerBand};

use super::{Settings, latency_frames, strength};
use crate::{Arrival, LateField, Microphone, NoiseKey, Pickup, Renderer, Sector, SoundField};

/// An arrival that a tail holds is followed as well once its energy has grown by this factor, as when a source steps
/// out from behind a pillar.
const OUTGROWN: f32 = 2.0;

/// A field's response without the arrivals that are followed, ready for [`BlockRenderer`](super::BlockRenderer).
pub struct Tail {
    pub(super) response: PartitionedResponse,
    pub(super) noise_key: NoiseKey,
    /// The arrivals in it, with their strengths, by identity.
    held: Vec<(u64, f32)>,
}

impl Tail {
    pub fn frames(&self) -> usize {
        self.response.frames()
    }

    /// How much of an arrival, as strong as it is now, this tail stands for: from 0 to 1.
    pub(super) fn share_of(&self, id: u64, strength: f32) -> f32 {
        let found = self.held.binary_search_by_key(&id, |&(id, _)| id);
        found.map_or(0.0, |index| (OUTGROWN * self.held[index].1 / strength).min(1.0))
    }
}

/// Makes tails, which takes some milliseconds each. Threads can share it.
pub struct TailMaker {
    renderer: Renderer,
    settings: Settings,
    latency_frames: usize,
    world_from_start: Quat,
    seed: u64,
}

impl TailMaker {
    /// While the listener faces as `world_from_listener` says, the sound is that of the static response with this
    /// seed. Facing otherwise, it has the same energy from each direction, but other noise.
    pub fn new(microphone: &Microphone, settings: Settings, world_from_listener: Quat, seed: u64) -> Self {
        Self {
            renderer: Renderer::new(microphone, settings.rate, settings.speed_of_sound)
                .mostly_facing(world_from_listener.normalize()),
            latency_frames: latency_frames(&Pickup::new(microphone, settings.rate, settings.speed_of_sound)),
            world_from_start: world_from_listener.normalize(),
            settings,
            seed,
        }
    }

    pub fn make(&self, field: &SoundField, world_from_listener: Quat) -> Tail {
        // The field is turned instead of the microphone. Its noise then stays with the head, and cannot cancel
        // itself in a cross-fade.
        let field = turned(field, self.world_from_start * world_from_listener.normalize().inverse());
        let mut followed = Vec::new();
        self.settings.rank(&field.arrivals, self.settings.followed_arrivals, &mut followed);

        // The late sound is shaped to fit all the arrivals, so they are rendered with it and then taken out again.
        let mut response = self.renderer.render(&field, self.world_from_start, self.seed);
        let apart = followed.iter().map(|&(_, index)| field.arrivals[index]).collect();
        let apart = self.renderer.render_plainly(apart, self.world_from_start, field.speed_of_sound);
        response.channels_mut().zip(apart.channels()).for_each(|(all, apart)| add_scaled(all, apart, -1.0));
        let is_held = |&(index, _): &(usize, &Arrival)| followed.iter().all(|&(_, other)| other != index);
        let arrivals = field.arrivals.iter().enumerate().filter(is_held).map(|(_, &arrival)| arrival).collect();
        let held = SoundField { arrivals, speed_of_sound: field.speed_of_sound, ..SoundField::default() };
        if let Some(part) = self.settings.part {
            response = self.renderer.part_of(part, response, &held, field.onset_s(), self.world_from_start);
        }
        let mut delayed = Audio::silence(response.rate(), response.channel_count(), self.latency_frames);
        delayed.append(&response);

        let mut held: Vec<_> = held.arrivals.iter().map(|arrival| (arrival.id, strength(arrival))).collect();
        held.sort_by_key(|&(id, _)| id);
        let response = PartitionedResponse::new(&delayed, self.settings.block_frames);
        Tail { response, noise_key: field.late.noise_key, held }
    }
}

fn turned(field: &SoundField, turn: Quat) -> SoundField {
    const ACROSS: [f32; 3] = [1.0 / 6.0, 0.5, 5.0 / 6.0];
    if turn.abs_diff_eq(Quat::IDENTITY, 1e-6) {
        return field.clone();
    }
    // Each sector takes the energy per solid angle of those that the turn brings onto it.
    let origins = |sector: Sector| {
        let points = ACROSS.into_iter().flat_map(|u| ACROSS.map(|v| sector.direction_at(u, v)));
        let origins = points.map(|point| Sector::of(turn.inverse() * point));
        origins.map(|origin| (origin.index(), sector.share_of_sphere() / origin.share_of_sphere())).collect::<Vec<_>>()
    };
    let sectors: Vec<_> = Sector::all().map(|sector| (sector.centre(), origins(sector))).collect();
    let mut late = LateField::default();
    for frame in 0..=LateField::frame_of(field.late.energy().len()) {
        let (shares, time_s) =
            (field.late.shares(frame), (LateField::bins_of(frame).start as f64 + 0.5) * LateField::BIN_S);
        for (centre, origins) in &sectors {
            let share = origins.iter().fold(PerBand::default(), |sum, &(origin, weight)| sum + shares[origin] * weight);
            late.add(time_s, *centre, share);
        }
    }
    late.noise_key = field.late.noise_key;
    *late.energy_mut() = field.late.energy().to_vec();
    let arrivals = field.arrivals.iter().map(|&arrival| Arrival { direction: turn * arrival.direction, ..arrival });
    SoundField { arrivals: arrivals.collect(), late, low: field.low.as_ref().map(|low| low.turned(turn)), ..*field }
}
