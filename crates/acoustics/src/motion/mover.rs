//! One source on its path. It asks the engine for arrivals and tails as often as the motion calls for.

use glam::{Quat, Vec3};
use panaural_signal::{Audio, AudioError, Player, gain_of_db};
use panaural_spatial::block::{BlockRenderer, Settings, TailMaker};
use panaural_spatial::{LowBand, SoundField};

use super::track::Track;
use crate::response::Request;
use crate::{Directivity, Engine, Propagation, Source};

/// Arrivals glide in straight lines for one of these numbers of blocks: the longest that keeps to the limits below.
const GLIDE_BLOCKS: [usize; 5] = [16, 8, 4, 2, 1];
/// Short enough to follow the edge of a shadow.
const GLIDE_M: f32 = 0.12;
/// As a share of the distance. The pitch of a source that passes at 20 m/s then moves in steps of 0.3 %.
const GLIDE_SHARE: f32 = 0.05;
/// How far a path may stray from the straight line.
const GLIDE_BEND_M: f32 = 0.002;
const GLIDE_TURN_RAD: f32 = 0.1;

/// A new tail is made for about each such move or turn, and is faded to on the way.
const TAIL_M: f32 = 1.0;
const TAIL_TURN_RAD: f32 = 0.6;
/// The share of that below which the tail is left as it is.
const TAIL_NEGLIGIBLE: f32 = 0.1;
/// A fade lasts from one to eight of these.
const FADE_STEP_S: f64 = 0.25;
const FADE_STEPS: usize = 8;

/// What all the sources share.
pub(super) struct Shared<'a> {
    pub engine: &'a Engine,
    pub listener: &'a Track,
    pub request: &'a Request,
    pub settings: Settings,
    pub tails: TailMaker,
}

/// The listener at one moment, and the source as it was when it gave the sound that is then heard.
#[derive(Clone, PartialEq)]
struct Pose {
    source: Source,
    listener: Vec3,
    world_from_listener: Quat,
}

impl Pose {
    fn distance_m(&self) -> f32 {
        self.source.position.distance(self.listener)
    }

    fn moved_m(&self, other: &Pose) -> f32 {
        self.source.position.distance(other.source.position) + self.listener.distance(other.listener)
    }

    fn source_turned_rad(&self, other: &Pose) -> f32 {
        self.source.world_from_source.angle_between(other.source.world_from_source)
    }

    fn has_field_of(&self, other: &Pose) -> bool {
        self.source == other.source && self.listener == other.listener
    }

    /// 1 is as much as one tail may differ from the next.
    fn change_in_tail(&self, other: &Pose, field: &SoundField) -> f32 {
        let turned_rad =
            self.source_turned_rad(other).max(self.world_from_listener.angle_between(other.world_from_listener));
        let spacing_m = field.low.as_ref().map_or(TAIL_M, |low| LowBand::spacing_m(low.crossover_hz).min(TAIL_M));
        (self.moved_m(other) / spacing_m).max(turned_rad / TAIL_TURN_RAD)
    }
}

pub(super) struct Mover<'a> {
    shared: &'a Shared<'a>,
    track: &'a Track,
    player: Player,
    renderer: BlockRenderer,
    /// Frames so far, the latency among them.
    clock: usize,
    /// Where the arrivals are gliding to, and at which frame they get there.
    glide: Option<(Pose, usize)>,
    /// The distance and the frame at which that glide began.
    glide_start: (f32, usize),
    /// What the latest tail was made from.
    tail: Option<(Pose, SoundField)>,
    longest_tail: usize,
    /// Kept while the source stands and the listener moves, since it serves every place.
    traced: Option<Propagation>,
    /// The frames of the recording so far, and whether those are all.
    played: (usize, bool),
}

impl<'a> Mover<'a> {
    /// Both tracks must have a position.
    pub fn new(shared: &'a Shared<'a>, track: &'a Track, player: Player) -> Self {
        let renderer = BlockRenderer::new(&shared.request.microphone, shared.settings, 1);
        Self {
            shared,
            track,
            player,
            renderer,
            clock: 0,
            glide: None,
            glide_start: (0.0, 0),
            tail: None,
            longest_tail: 0,
            traced: None,
            played: (0, false),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.clock >= self.end()
    }

    /// The next blocks, without the latency at the start, and without what follows the end of the tail.
    pub fn play(&mut self, blocks: usize) -> Result<Audio, AudioError> {
        let Settings { rate, block_frames, .. } = self.shared.settings;
        let mut channels = vec![Vec::new(); self.shared.request.microphone.channel_count()];
        let (mut input, mut outputs) = (vec![0.0; block_frames], vec![vec![0.0; block_frames]; channels.len()]);
        for _ in 0..blocks {
            let has_started = self.player.starts_within(block_frames);
            self.read(&mut input)?;
            if has_started {
                self.update_tail();
                self.update_arrivals();
                self.bend_direct();
                self.renderer.turn_to(self.head_at(self.time_s(block_frames)));
                self.renderer.render(&[&input], &mut outputs);
            }

            let in_block = |frame: usize| frame.saturating_sub(self.clock).min(block_frames);
            let kept = in_block(self.renderer.latency_frames())..in_block(self.end());
            channels.iter_mut().zip(&outputs).for_each(|(channel, output)| channel.extend(&output[kept.clone()]));
            self.clock += block_frames;
            if self.has_ended() {
                break;
            }
        }
        Ok(Audio::new(rate, channels))
    }

    /// The frame at which the recording has rung out, once that is known.
    fn end(&self) -> usize {
        if self.played.1 { self.played.0 + self.longest_tail - 1 } else { usize::MAX }
    }

    fn read(&mut self, input: &mut [f32]) -> Result<(), AudioError> {
        let found = self.player.fill(input)?;
        self.played = (self.played.0 + found, found < input.len());
        for (frame, sample) in (self.clock..).zip(input) {
            *sample *=
                self.track.gain_db.at(frame as f64 / f64::from(self.shared.settings.rate)).map_or(1.0, gain_of_db);
        }
        Ok(())
    }

    /// The moment that is heard last in the next `frames`.
    fn time_s(&self, frames: usize) -> f64 {
        ((self.clock + frames) as f64 - (self.renderer.latency_frames() + 1) as f64)
            / f64::from(self.shared.settings.rate)
    }

    fn head_at(&self, time_s: f64) -> Quat {
        self.shared.listener.orientation_at(time_s).unwrap_or(self.shared.request.world_from_listener)
    }

    /// The pose after the next `frames`.
    fn pose(&self, frames: usize) -> Pose {
        let (time_s, request) = (self.time_s(frames), self.shared.request);
        let place = |track: &Track, time_s| track.position.at(time_s).expect("every track has been given a position");
        let listener = place(self.shared.listener, time_s);
        // Each step cuts the error by the source's share of the speed of sound.
        let travel_s =
            |from_s| f64::from(place(self.track, from_s).distance(listener) / self.shared.settings.speed_of_sound);
        let emitted_s = (0..8).fold(time_s, |emitted_s, _| time_s - travel_s(emitted_s));
        let source = Source { directivity: request.directivity.clone(), ..Source::omni(place(self.track, emitted_s)) };
        let facing = request.source_facing.unwrap_or(listener - source.position);
        let source = match self.track.orientation_at(emitted_s) {
            _ if source.directivity == Directivity::OMNI => source,
            Some(world_from_source) => Source { world_from_source, ..source },
            None => source.facing(facing),
        };
        Pose { source, listener, world_from_listener: self.head_at(time_s) }
    }

    fn update_arrivals(&mut self) {
        let block_frames = self.shared.settings.block_frames;
        let frames = match &self.glide {
            None => block_frames,
            Some((_, until)) if *until > self.clock => return,
            Some((from, _)) => {
                let lengths = GLIDE_BLOCKS.map(|blocks| blocks * block_frames);
                lengths.into_iter().find(|&frames| self.can_glide(from, frames)).unwrap_or(block_frames)
            }
        };
        let pose = self.pose(frames);
        if !self.glide.as_ref().is_some_and(|(from, _)| from.has_field_of(&pose)) {
            let arrivals = match &self.traced {
                Some(propagation) if *propagation.source() == pose.source => propagation.arrivals_at(pose.listener),
                _ => self.shared.engine.arrivals(&pose.source, pose.listener),
            };
            self.renderer.glide_to(0, &arrivals, frames);
        }
        self.glide_start = (self.glide.as_ref().map_or(&pose, |(from, _)| from).distance_m(), self.clock);
        self.glide = Some((pose, self.clock + frames));
    }

    fn bend_direct(&mut self) {
        let ((from_m, since), Settings { block_frames, speed_of_sound, .. }) = (self.glide_start, self.shared.settings);
        let Some((to, until)) = &self.glide else { return };
        let glided_m =
            from_m + (to.distance_m() - from_m) * (self.clock + block_frames - since) as f32 / (until - since) as f32;
        self.renderer.bend_direct(0, f64::from((self.pose(block_frames).distance_m() - glided_m) / speed_of_sound));
    }

    fn can_glide(&self, from: &Pose, frames: usize) -> bool {
        let (middle, to) = (self.pose(frames / 2), self.pose(frames));
        let bend_m = |place: fn(&Pose) -> Vec3| place(&middle).distance(place(from).midpoint(place(&to)));
        from.moved_m(&to) <= GLIDE_M.min(GLIDE_SHARE * middle.distance_m())
            && bend_m(|pose| pose.listener) + bend_m(|pose| pose.source.position) <= GLIDE_BEND_M
            && from.source_turned_rad(&to) <= GLIDE_TURN_RAD
    }

    /// The path is known ahead, so each tail is made for the place at which its fade ends, and never lags.
    fn update_tail(&mut self) {
        if self.renderer.is_fading(0) {
            return;
        }
        let step = (FADE_STEP_S * f64::from(self.shared.settings.rate)) as usize;
        let frames = match &self.tail {
            None => 0,
            Some((from, field)) if from.change_in_tail(&self.pose(step), field) < TAIL_NEGLIGIBLE => return,
            Some((from, field)) => {
                let is_due = |steps: &usize| from.change_in_tail(&self.pose(steps * step), field) >= 1.0;
                step * (1..FADE_STEPS).find(is_due).unwrap_or(FADE_STEPS)
            }
        };
        let pose = self.pose(frames);
        let field = match self.tail.take() {
            Some((from, field)) if from.has_field_of(&pose) => field,
            _ => self.field_at(&pose, &self.pose(frames + FADE_STEPS * step)),
        };
        let tail = self.shared.tails.make(&field, pose.world_from_listener);
        self.longest_tail = self.longest_tail.max(tail.frames());
        self.renderer.reserve(0, &tail);
        self.renderer.fade_to(0, tail, frames);
        self.tail = Some((pose, field));
    }

    fn field_at(&mut self, pose: &Pose, later: &Pose) -> SoundField {
        let kept = self.traced.take().filter(|kept| *kept.source() == pose.source);
        let serves_later = later.source == pose.source && later.listener != pose.listener;
        let traced = kept.or_else(|| serves_later.then(|| self.shared.engine.trace(&pose.source)));
        let field = match &traced {
            Some(propagation) => propagation.field_at(pose.listener),
            None => self.shared.engine.field(&pose.source, pose.listener).0,
        };
        self.traced = traced.filter(|_| serves_later);
        field
    }
}
