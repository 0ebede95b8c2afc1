//! The audio thread's part. Nothing here allocates or waits.

use std::sync::{Arc, Mutex};

use glam::Vec3;
use panaural_spatial::Arrival;
use panaural_spatial::block::{BlockRenderer, Settings};

use super::{Board, Exchange, Found, Head, LiveError, MOST_FOLLOWED, Setup, SourceId, TAILS, locked};
use crate::route::NEAREST_M;

/// A host moves things in steps, once for each of its pictures, which would be heard as a warble. So each position trails
/// the host's through two lags of this time.
const LAG_S: f32 = 0.02;
/// What moves further at once has jumped.
const JUMP_M: f32 = 2.0;
const SEND_LAG_S: f32 = 0.05;
const TAIL_FADE_S: f32 = 0.2;

#[derive(Clone, Copy, Default)]
struct Trail {
    wanted: Vec3,
    stages: [Vec3; 2],
}

struct Channel {
    id: SourceId,
    is_present: bool,
    trail: Trail,
    found: Found,
    sends: [f32; TAILS],
    input: Vec<f32>,
    /// The blocks for which its delay line may still hold sound.
    ringing: usize,
}

pub struct Mixer {
    board: Arc<Mutex<Board>>,
    settings: Settings,
    head: Head,
    listener: Trail,
    channels: Vec<Channel>,
    voices: BlockRenderer,
    tails: BlockRenderer,
    sent: [Vec<f32>; TAILS],
    /// Whether each tail has had anything sent to it, and so has to be convolved.
    is_used: [bool; TAILS],
    /// The tail whose turn it is to be renewed. Taking one costs much, so each block takes at most one.
    turn: usize,
    outputs: Vec<Vec<f32>>,
    has_started: bool,
}

impl Trail {
    fn at(place: Vec3) -> Self {
        Self { wanted: place, stages: [place; 2] }
    }

    fn advance(&mut self, share: f32) -> Vec3 {
        // The last tenth of a millimetre is taken at once, so that what stands has its very place.
        if !(1e-4..JUMP_M).contains(&self.wanted.distance(self.stages[0]).max(self.stages[0].distance(self.stages[1])))
        {
            *self = Self::at(self.wanted);
        }
        self.stages[0] = self.stages[0].lerp(self.wanted, share);
        self.stages[1] = self.stages[1].lerp(self.stages[0], share);
        self.stages[1]
    }
}

impl Found {
    /// An arrival as it is now. Its image is moved as far along its path as the source has gone.
    fn moved(&self, arrival: Arrival, [source, listener]: [Vec3; 2], speed_of_sound: f32) -> Arrival {
        let length_m = arrival.time_s as f32 * speed_of_sound;
        let is_straight = arrival.id == Arrival::DIRECT && arrival.direction.dot(arrival.departure) < -0.9999;
        let shift = source - self.places[0];
        let shift = if is_straight { shift } else { -arrival.departure.dot(shift) * arrival.direction };
        let offset = arrival.direction * length_m + shift - (listener - self.places[1]);
        let gain = arrival.gain * (length_m.max(NEAREST_M) / offset.length().max(NEAREST_M));
        Arrival {
            time_s: f64::from(offset.length() / speed_of_sound),
            direction: offset.normalize_or(arrival.direction),
            gain,
            ..arrival
        }
    }
}

impl Mixer {
    pub(super) fn new(board: Arc<Mutex<Board>>, setup: &Setup, settings: Settings) -> Self {
        let (head, silence) = (locked(&board).head, vec![0.0; settings.block_frames]);
        let channel = |_| Channel {
            id: SourceId(0),
            is_present: false,
            trail: Trail::default(),
            found: Found::default(),
            sends: [0.0; TAILS],
            input: silence.clone(),
            ringing: 0,
        };
        // A renderer follows twice as many as it is told.
        let of_voices = Settings { followed_arrivals: MOST_FOLLOWED / 2, longest_tail_s: 0.0, ..settings };
        Self {
            channels: (0..setup.most_sources).map(channel).collect(),
            voices: BlockRenderer::new(&setup.microphone, of_voices, setup.most_sources),
            tails: BlockRenderer::new(
                &setup.microphone,
                Settings { followed_arrivals: 0, longest_delay_s: 0.0, ..settings },
                TAILS,
            ),
            sent: [(); TAILS].map(|()| silence.clone()),
            outputs: vec![silence; setup.microphone.channel_count()],
            listener: Trail::at(head.position),
            is_used: [false; TAILS],
            turn: 0,
            has_started: false,
            board,
            settings,
            head,
        }
    }

    /// The frames and the channels of what it renders.
    pub fn block_shape(&self) -> (usize, usize) {
        (self.settings.block_frames, self.outputs.len())
    }

    /// The place for a source's next block. A source that is given none is silent.
    pub fn input(&mut self, id: SourceId) -> Result<&mut [f32], LiveError> {
        if self.channels.get(id.slot()).is_some_and(|channel| channel.id != id) {
            self.catch_up();
        }
        let longest = self.settings.longest_delay_s * f64::from(self.settings.rate) / self.settings.block_frames as f64;
        let channel = self.channels.get_mut(id.slot()).ok_or(LiveError::NoSource)?;
        // One that was added a moment ago may not be known here yet.
        if id.0 < channel.id.0 || id == channel.id && !channel.is_present {
            return Err(LiveError::NoSource);
        }
        channel.ringing = longest as usize + 3;
        Ok(&mut channel.input)
    }

    fn catch_up(&mut self) {
        let Ok(mut board) = self.board.try_lock() else { return };
        (self.head, self.listener.wanted) = (board.head, board.head.position);
        for (channel, slot) in self.channels.iter_mut().zip(&board.slots) {
            let position = slot.source.as_ref().map(|source| source.position);
            if channel.id != slot.id || !self.has_started {
                (channel.trail, channel.sends) = (Trail::at(position.unwrap_or_default()), slot.found.sends);
            }
            channel.trail.wanted = position.unwrap_or(channel.trail.wanted);
            (channel.id, channel.is_present) = (slot.id, position.is_some());
            channel.found = if channel.is_present { slot.found } else { Found::default() };
        }
        for (index, Exchange { fresh, spent }) in board.tails.iter_mut().enumerate() {
            if (index == self.turn || !self.has_started) && spent.is_none() && !self.tails.is_fading(index) {
                let frames = (TAIL_FADE_S * self.settings.rate as f32) as usize * usize::from(self.is_used[index]);
                *spent = fresh.take().and_then(|tail| self.tails.fade_to(index, tail, frames));
            }
        }
        self.turn = (self.turn + 1) % TAILS;
    }

    /// Takes the blocks that were given, and returns one for each channel of the microphone.
    pub fn render(&mut self) -> &[Vec<f32>] {
        self.catch_up();
        let Settings { block_frames, rate, speed_of_sound, .. } = self.settings;
        let [share, send_share] =
            [LAG_S, SEND_LAG_S].map(|lag_s| 1.0 - (-(block_frames as f32) / (lag_s * rate as f32)).exp());
        let listener = self.listener.advance(if self.has_started { share } else { 1.0 });
        self.outputs.iter_mut().chain(&mut self.sent).for_each(|block| block.fill(0.0));
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let places = [channel.trail.advance(share), listener];
            let before = channel.sends;
            channel.sends = std::array::from_fn(|tail| match channel.found.sends[tail] - before[tail] {
                gap if gap.abs() < 1e-6 => channel.found.sends[tail],
                gap => before[tail] + send_share * gap,
            });
            if channel.ringing == 0 {
                continue;
            }
            // One sample that is no number would stay in the filters for ever.
            channel.input.iter_mut().for_each(|sample| *sample = if sample.is_finite() { *sample } else { 0.0 });
            let silent =
                Arrival { time_s: 0.0, gain: Default::default(), departure: Vec3::X, direction: Vec3::X, id: 0 };
            let arrivals =
                channel.found.followed.map(|each| each.map(|each| channel.found.moved(each, places, speed_of_sound)));
            let count = arrivals.iter().flatten().count();
            self.voices.glide_to(index, &arrivals.map(|each| each.unwrap_or(silent))[..count], block_frames);
            for (tail, sent) in
                self.sent.iter_mut().enumerate().filter(|(tail, _)| before[*tail] + channel.sends[*tail] > 0.0)
            {
                let step = (channel.sends[tail] - before[tail]) / block_frames as f32;
                (1..)
                    .zip(sent)
                    .zip(&channel.input)
                    .for_each(|((frame, sum), sample)| *sum += sample * (before[tail] + step * frame as f32));
                self.is_used[tail] = true;
            }
        }
        self.voices.turn_to(self.head.world_from_head);
        let sounding = self.channels.iter().enumerate().filter(|(_, channel)| channel.ringing > 0);
        self.voices.add(sounding.map(|(index, channel)| (index, channel.input.as_slice())), &mut self.outputs);
        let used = self.sent.iter().map(Vec::as_slice).enumerate().filter(|(index, _)| self.is_used[*index]);
        self.tails.add(used, &mut self.outputs);
        for channel in self.channels.iter_mut().filter(|channel| channel.ringing > 0) {
            channel.input.fill(0.0);
            channel.ringing -= 1;
        }
        self.has_started = true;
        &self.outputs
    }
}
