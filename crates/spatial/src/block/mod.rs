//! The real-time renderer for moving sources and listeners.
//!
//! The strongest arrivals of each source are followed one by one on a delay line, which gives Doppler shift and
//! turns them with the head. Everything else is a [`Tail`]: a response that is convolved, and cross-faded to a new
//! one now and then. Together they are the response that [`render`](crate::render()) gives.
//!
//! Only [`BlockRenderer::new`], [`BlockRenderer::reserve`] and [`TailMaker`] allocate, and nothing locks. So all else
//! may run in an audio callback, with arrivals and tails sent to it through any lock-free queue.
//!
//! ```
//! use glam::{Quat, Vec3};
//! use panaural_spatial::block::{BlockRenderer, Settings, TailMaker};
//! use panaural_spatial::{Microphone, SoundField};
//!
//! let (microphone, settings) = (Microphone::named("binaural").unwrap(), Settings::default());
//! let field_at = |block: usize| SoundField::free_field(Vec3::new(2.0, 0.01 * block as f32, 0.0));
//! let mut renderer = BlockRenderer::new(&microphone, settings, 1);
//! let maker = TailMaker::new(&microphone, settings, Quat::IDENTITY, 0);
//! renderer.fade_to(0, maker.make(&field_at(0), Quat::IDENTITY), 0);
//!
//! let (dry, mut ears) = ([[0.1; 256]], [[0.0; 256]; 2]);
//! for block in 0..100 {
//!     renderer.glide_to(0, &field_at(block).arrivals, 256);
//!     renderer.turn_to(Quat::from_rotation_z(0.01 * block as f32));
//!     renderer.render(&dry, &mut ears);
//! }
//! ```

mod bank;
mod kernels;
mod source;
mod tail;
mod voice;

use glam::Quat;

use self::source::Source;
pub use self::tail::{Tail, TailMaker};
use self::voice::Workbench;
use crate::{Arrival, Microphone, Part, Pickup, SPEED_OF_SOUND, sinc};

/// What a renderer and its tails must agree on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub rate: u32,
    /// Any size from 1 up.
    pub block_frames: usize,
    /// In m/s.
    pub speed_of_sound: f32,
    /// How many arrivals of each source a tail leaves to be followed. They are about half of the cost by default.
    pub followed_arrivals: usize,
    /// The length of the delay lines. Later arrivals are part of the tail.
    pub longest_delay_s: f64,
    /// Of a longer tail the end goes unheard, unless [`BlockRenderer::reserve`] makes room for it.
    pub longest_tail_s: f64,
    /// `None` is the whole sound.
    pub part: Option<Part>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rate: 48_000,
            block_frames: 256,
            speed_of_sound: SPEED_OF_SOUND,
            followed_arrivals: 6,
            longest_delay_s: 0.5,
            longest_tail_s: 10.0,
            part: None,
        }
    }
}

impl Settings {
    fn frames(&self, time_s: f64) -> usize {
        (time_s * f64::from(self.rate)).ceil() as usize
    }

    /// Replaces `ranking` with the strongest arrivals that a delay line can hold, the strongest first: each one's
    /// energy and index. It does not allocate if there is room for `count`.
    fn rank(&self, arrivals: &[Arrival], count: usize, ranking: &mut Vec<(f32, usize)>) {
        ranking.clear();
        let is_followable = |arrival: &Arrival| arrival.is_audible() && arrival.time_s <= self.longest_delay_s;
        for (index, arrival) in arrivals.iter().enumerate().filter(|(_, arrival)| is_followable(arrival)) {
            let strength = strength(arrival);
            let place = ranking.partition_point(|&(other, _)| other >= strength);
            if place < count {
                ranking.truncate(count - 1);
                ranking.insert(place, (strength, index));
            }
        }
    }
}

fn strength(arrival: &Arrival) -> f32 {
    (arrival.gain * arrival.gain).sum()
}

/// An ear or a capsule can hear a sound before it reaches the microphone's centre, and interpolation looks ahead.
fn latency_frames(pickup: &Pickup) -> usize {
    pickup.lead().ceil() as usize + sinc::HALF_WIDTH
}

/// Renders mono sources to one microphone, block by block.
///
/// What is set before the first block holds at once. After that every change is gradual.
pub struct BlockRenderer {
    bench: Workbench,
    sources: Vec<Source>,
    listener_from_world: Quat,
    has_started: bool,
}

impl BlockRenderer {
    /// # Panics
    /// If the blocks have no frames.
    pub fn new(microphone: &Microphone, settings: Settings, source_count: usize) -> Self {
        let bench = Workbench::new(microphone, settings);
        let sources = (0..source_count).map(|index| Source::new(&bench, index)).collect();
        Self { bench, sources, listener_from_world: Quat::IDENTITY, has_started: false }
    }

    /// How much later everything sounds than in the static response: about a millisecond for a head.
    pub fn latency_frames(&self) -> usize {
        self.bench.latency_frames
    }

    /// Turns the microphone during the next block.
    pub fn turn_to(&mut self, world_from_listener: Quat) {
        self.listener_from_world = world_from_listener.normalize().inverse();
    }

    /// Gives the arrivals that a source is to have after `frames`, which are rounded up to whole blocks.
    ///
    /// Those that it had before, by their identity, glide there in a straight line, and then stand. The others fade
    /// in or out. So for a steady pitch, call it again just when that time is over.
    pub fn glide_to(&mut self, source: usize, arrivals: &[Arrival], frames: usize) {
        let blocks = self.blocks(frames);
        self.sources[source].glide_to(arrivals, blocks, &mut self.bench);
    }

    /// Delays a source's direct sound by so much more than its glide says, at the end of the next block. A path that
    /// passes by is not straight in its delay.
    pub fn bend_direct(&mut self, source: usize, by_s: f64) {
        self.sources[source].bend_s = by_s;
    }

    /// Starts a cross-fade to another tail. It returns a tail that is no longer needed, so that the caller can free
    /// it elsewhere: an earlier one or, while the source [`is_fading`](Self::is_fading), the one that was given.
    ///
    /// The next block has all of the new tail's partitions to work out, so give each source its tail in another block.
    ///
    /// # Panics
    /// If the tail was made for another number of channels.
    pub fn fade_to(&mut self, source: usize, tail: Tail, frames: usize) -> Option<Tail> {
        assert_eq!(
            tail.response.channel_count(),
            self.bench.pickup.channel_count(),
            "the tail is another microphone's"
        );
        let blocks = self.blocks(frames);
        self.sources[source].fade_to(tail, blocks, self.bench.settings.rate)
    }

    pub fn is_fading(&self, source: usize) -> bool {
        self.sources[source].is_fading()
    }

    /// Makes room for a tail that may be longer than [`Settings::longest_tail_s`]. It allocates if it is.
    pub fn reserve(&mut self, source: usize, tail: &Tail) {
        self.sources[source].reserve(tail);
    }

    /// Takes one block from each source, and overwrites one block for each channel of the microphone.
    ///
    /// # Panics
    /// If there is another number of blocks, or one has another size than the settings say.
    pub fn render(&mut self, inputs: &[impl AsRef<[f32]>], outputs: &mut [impl AsMut<[f32]>]) {
        assert_eq!(inputs.len(), self.sources.len());
        outputs.iter_mut().for_each(|output| output.as_mut().fill(0.0));
        self.add(inputs.iter().map(AsRef::as_ref).enumerate(), outputs);
    }

    /// As [`render`](Self::render), but it adds to the outputs, and takes the blocks of some sources by their indices. For
    /// the others, time stands still.
    pub fn add<'a>(&mut self, inputs: impl IntoIterator<Item = (usize, &'a [f32])>, outputs: &mut [impl AsMut<[f32]>]) {
        assert_eq!(outputs.len(), self.bench.pickup.channel_count());
        let frames = self.bench.settings.block_frames;
        assert!(outputs.iter_mut().all(|output| output.as_mut().len() == frames), "the block has the wrong size");
        for (source, input) in inputs {
            self.sources[source].render(input, self.listener_from_world, !self.has_started, &mut self.bench, outputs);
        }
        self.has_started = true;
    }

    fn blocks(&self, frames: usize) -> usize {
        if self.has_started { frames.div_ceil(self.bench.settings.block_frames).max(1) } else { 0 }
    }
}
