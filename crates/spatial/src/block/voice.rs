//! One arrival, followed from block to block.

use glam::{Quat, Vec3};
use panaural_signal::PerBand;
use panaural_signal::fourier::add_scaled;
use pulp::Arch;

use super::bank::{Bank, DelayLines, LINES, Mix};
use super::kernels::{Blend, Interpolator, STEP_FRAMES, TILE};
use super::{Settings, latency_frames};
use crate::sinc::HALF_WIDTH;
use crate::{Arrival, Microphone, Part, Pickup};

/// A delay that changes faster than this, in frames a frame, has jumped: half the speed of sound.
const FASTEST_GLIDE: f64 = 0.5;
/// A colour is fitted anew when a band has changed by this share, about 0.1 dB.
const NOTABLE_CHANGE: f32 = 0.012;
/// A filter may change in steps if each is below this share of the source's strongest arrival. What that adds is then
/// about 65 dB below that arrival.
const INAUDIBLE_STEP: f32 = 0.0015;

/// The tables and the scratch space that all voices share.
pub struct Workbench {
    pub settings: Settings,
    pub pickup: Pickup,
    pub latency_frames: usize,
    pub bank: Bank,
    pub ranking: Vec<(f32, usize)>,
    /// At least a block long.
    pub heard: Vec<f32>,
    interpolator: Interpolator,
    arch: Arch,
    /// What the pickup answers.
    delays: Vec<f32>,
    filters: Vec<f32>,
    weights: Vec<f32>,
    coloured: Vec<f32>,
    /// A filter's history, and then one block.
    delayed: Vec<f32>,
}

impl Workbench {
    pub fn new(microphone: &Microphone, settings: Settings) -> Self {
        let pickup = Pickup::new(microphone, settings.rate, settings.speed_of_sound);
        let (delays, filters) = pickup.buffers();
        Self {
            latency_frames: latency_frames(&pickup),
            bank: Bank::new(settings.rate),
            ranking: Vec::with_capacity(2 * settings.followed_arrivals),
            heard: vec![0.0; settings.block_frames + TILE],
            interpolator: Interpolator::new(),
            arch: Arch::new(),
            weights: vec![0.0; pickup.taps()],
            coloured: vec![0.0; longest_window(settings) + TILE],
            delayed: vec![0.0; pickup.taps() + settings.block_frames + TILE],
            delays,
            filters,
            pickup,
            settings,
        }
    }

    pub fn delay_lines(&self) -> DelayLines {
        let capacity = self.longest_delay() as usize + self.settings.block_frames + 2 * HALF_WIDTH;
        DelayLines::new(&self.bank, capacity, longest_window(self.settings))
    }

    /// A channel's delay is at most about twice the latency more than the arrival's.
    fn longest_delay(&self) -> f64 {
        (self.settings.frames(self.settings.longest_delay_s) + 4 * self.latency_frames) as f64
    }

    /// Puts one block of the source, coloured and delayed, after the history in `delayed`. The mix and the delay, in
    /// frames, go from their values at the end of the last block to those at the end of this one.
    fn read(&mut self, lines: &DelayLines, mixes: [&Mix; 2], [from, to]: [f64; 2]) {
        let frames = self.settings.block_frames;
        // Positions are counted from the end of the block.
        let step = 1.0 - (to - from) / frames as f64;
        let (first, last) = (step - 1.0 - frames as f64 - from, -1.0 - to);
        let (start, window) = (first - first.floor(), (last.floor() - first.floor()) as usize + 2 * HALF_WIDTH + 1);
        let per_frame = (step * frames as f64).recip();
        Blend {
            input: lines.since(-first.floor() as usize + HALF_WIDTH - 1),
            stride: lines.stride(),
            from: &mixes[0][..lines.count],
            to: mixes[1],
            ramp: (((step - start - (HALF_WIDTH - 1) as f64) * per_frame) as f32, per_frame as f32),
            frames: window,
            output: &mut self.coloured,
        }
        .run(self.arch);
        let block = &mut self.delayed[self.pickup.taps() - 1..][..frames];
        self.interpolator.read(&self.coloured, start, step, block);
    }
}

fn longest_window(settings: Settings) -> usize {
    2 * settings.block_frames + 2 * HALF_WIDTH + 2
}

/// An arrival at one moment.
#[derive(Clone, Copy, Default)]
struct State {
    time_s: f64,
    direction: Vec3,
    /// The gain of the strongest band, and the colour relative to it.
    gain: f32,
    mix: Mix,
}

pub struct Voice {
    /// `None` while it is free.
    pub id: Option<u64>,
    /// Whether its arrival has gone, and it is fading out.
    pub is_leaving: bool,
    pub strength: f32,
    now: State,
    target: State,
    blocks_left: usize,
    /// The latest colour to be fitted, and its mix.
    fitted: (PerBand, Mix),
    /// Whether the last block had any of it. If so, the fields below are as that block left them.
    was_heard: bool,
    /// Of the part that is rendered.
    share: f32,
    delays: Vec<f64>,
    /// By channel, with the gain in them, and the last tap first.
    filters: Vec<f32>,
    histories: Vec<f32>,
}

impl Voice {
    pub fn new(pickup: &Pickup) -> Self {
        let (delays, filters) = pickup.buffers();
        Self {
            id: None,
            is_leaving: false,
            strength: 0.0,
            now: State::default(),
            target: State::default(),
            blocks_left: 0,
            fitted: Default::default(),
            was_heard: false,
            share: 1.0,
            delays: vec![0.0; delays.len()],
            histories: filters.clone(),
            filters,
        }
    }

    pub fn gain(&self) -> f32 {
        self.now.gain
    }

    /// Whether this voice is the arrival's, and can reach it in time.
    pub fn can_glide_to(&self, arrival: &Arrival, blocks: usize, settings: &Settings) -> bool {
        let glide_s = (blocks * settings.block_frames) as f64 / f64::from(settings.rate);
        self.id == Some(arrival.id)
            && (blocks == 0 || (arrival.time_s - self.now.time_s).abs() <= FASTEST_GLIDE * glide_s)
    }

    /// A free voice starts where the arrival is, and fades in.
    pub fn glide_to(&mut self, arrival: &Arrival, strength: f32, blocks: usize, bank: &mut Bank) {
        let (gain, colour) = (arrival.gain.max(), arrival.gain / arrival.gain.max());
        let has_changed = |new: f32, old: f32| (new - old).abs() > NOTABLE_CHANGE * new.max(0.01);
        if self.id.is_none() || colour.zip_with(self.fitted.0, has_changed).0.contains(&true) {
            self.fitted = (colour, bank.mix_for(colour));
        }
        self.target = State { time_s: arrival.time_s, direction: arrival.direction, gain, mix: self.fitted.1 };
        if blocks == 0 {
            self.now = self.target;
        } else if self.id.is_none() {
            self.now = State { gain: 0.0, ..self.target };
        }
        (self.id, self.is_leaving, self.strength, self.blocks_left) =
            (Some(arrival.id), false, strength, blocks.max(1));
    }

    pub fn leave(&mut self, blocks: usize) {
        (self.is_leaving, self.blocks_left) = (true, blocks.max(1));
        self.target = State { gain: 0.0, ..self.now };
        if blocks == 0 {
            self.now = self.target;
        }
    }

    /// Moves on by one block, and adds it to the outputs.
    pub fn render(&mut self, block: &Block, bench: &mut Workbench, outputs: &mut [impl AsMut<[f32]>]) {
        // The filters of a voice that starts have no history, so what goes into them must fade in as well.
        let earlier_mix = if self.was_heard || block.is_first { self.now.mix } else { Mix::default() };
        self.advance();
        let gain = block.presence * self.now.gain;
        if gain > 0.0 || self.was_heard {
            let direction = (block.listener_from_world * self.now.direction).normalize_or(Vec3::X);
            let distance_m = self.now.time_s as f32 * bench.settings.speed_of_sound;
            bench.pickup.respond(direction, distance_m, &mut bench.delays, &mut bench.filters);
            bench.filters.iter_mut().for_each(|tap| *tap *= gain);
            bench.filters.chunks_mut(bench.pickup.taps()).for_each(<[f32]>::reverse);
            if !self.was_heard {
                self.histories.fill(0.0);
                // Before the first block there was silence, so there is nothing to fade from.
                if block.is_first { self.filters.copy_from_slice(&bench.filters) } else { self.filters.fill(0.0) }
            }
            self.add_channels(block, &earlier_mix, bench, outputs);
            self.filters.copy_from_slice(&bench.filters);
        }
        self.was_heard = gain > 0.0;
        if self.is_leaving && self.blocks_left == 0 {
            self.id = None;
        }
    }

    fn advance(&mut self) {
        self.blocks_left = self.blocks_left.saturating_sub(1);
        if self.blocks_left == 0 {
            self.now = self.target;
            return;
        }
        let (now, target, share) = (&mut self.now, &self.target, ((self.blocks_left + 1) as f32).recip());
        now.time_s += (target.time_s - now.time_s) / (self.blocks_left + 1) as f64;
        now.direction = now.direction.lerp(target.direction, share);
        now.gain += (target.gain - now.gain) * share;
        (0..LINES).for_each(|line| now.mix[line] += (target.mix[line] - now.mix[line]) * share);
    }

    fn add_channels(
        &mut self,
        block: &Block,
        earlier_mix: &Mix,
        bench: &mut Workbench,
        outputs: &mut [impl AsMut<[f32]>],
    ) {
        let (frames, taps) = (bench.settings.block_frames, bench.pickup.taps());
        let time_s = self.now.time_s + if self.id == Some(Arrival::DIRECT) { block.bend_s } else { 0.0 };
        let at_centre = time_s * f64::from(bench.settings.rate) + bench.latency_frames as f64;
        let share = match bench.settings.part {
            None => 1.0,
            Some(part) if self.id == Some(Arrival::DIRECT) => f32::from(part == Part::Direct),
            Some(part) => part.share_of_reflection(self.now.time_s - block.onset_s),
        };
        let earlier_share = if self.was_heard { self.share } else { share };
        self.share = share;
        let mut in_bench = None;
        for (channel, output) in outputs.iter_mut().enumerate() {
            let wanted = (at_centre + f64::from(bench.delays[channel])).clamp(HALF_WIDTH as f64, bench.longest_delay());
            let from = if self.was_heard { self.delays[channel] } else { wanted };
            // A wide array that is spun round must not make time run backward.
            let delays = [from, wanted.clamp(from - 0.9 * frames as f64, from + 0.9 * frames as f64)];
            self.delays[channel] = delays[1];
            // The channels of ambisonics and of a rigid sphere all have one delay, and share one reading.
            if in_bench.replace(delays) != Some(delays) {
                bench.read(block.lines, [earlier_mix, &self.now.mix], delays);
            }

            let span = channel * taps..(channel + 1) * taps;
            let history = &mut self.histories[span.clone()][..taps - 1];
            bench.delayed[..taps - 1].copy_from_slice(history);
            history.copy_from_slice(&bench.delayed[frames..][..taps - 1]);
            let (from, to, step) = (&self.filters[span.clone()], &bench.filters[span], (frames as f32).recip());
            let blend = Blend {
                input: &bench.delayed,
                stride: 1,
                from,
                to,
                ramp: (step, step),
                frames,
                output: &mut bench.heard,
            };
            if taps > 1 && distance(from, to) * (step * STEP_FRAMES as f32).min(1.0) <= INAUDIBLE_STEP * block.loudest {
                blend.run_in_steps(bench.arch, &mut bench.weights);
            } else {
                blend.run(bench.arch);
            }
            if share == earlier_share {
                add_scaled(output.as_mut(), &bench.heard, share);
            } else {
                let shares = (1..).map(|frame| earlier_share + (share - earlier_share) * step * frame as f32);
                output
                    .as_mut()
                    .iter_mut()
                    .zip(&bench.heard)
                    .zip(shares)
                    .for_each(|((sum, sample), share)| *sum += sample * share);
            }
        }
    }
}

/// Keeps several sums apart so that the compiler may use vector instructions.
fn distance(first: &[f32], second: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    let mut add = |first: &[f32], second: &[f32]| {
        sums.iter_mut().zip(first).zip(second).for_each(|((sum, a), b)| *sum += (a - b) * (a - b));
    };
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    first.iter().zip(second).for_each(|(first, second)| add(first, second));
    add(first_rest, second_rest);
    sums.iter().sum::<f32>().sqrt()
}

/// What a voice needs to know of the block at hand.
pub struct Block<'a> {
    pub lines: &'a DelayLines,
    pub listener_from_world: Quat,
    /// The share of the arrival that the tail does not hold.
    pub presence: f32,
    /// The gain of the source's strongest arrival.
    pub loudest: f32,
    /// The time of its first arrival.
    pub onset_s: f64,
    /// Added to the delay of the direct sound.
    pub bend_s: f64,
    pub is_first: bool,
}
