//! One source: its voices, and the tail that holds what they do not.

use glam::Quat;
use panaural_signal::Convolver;
use panaural_signal::fourier::add_scaled;

use super::Tail;
use super::bank::DelayLines;
use super::voice::{Block, Voice, Workbench};
use crate::{Arrival, CrossfadeShelf};

pub struct Source {
    lines: DelayLines,
    voices: Vec<Voice>,
    convolver: Convolver,
    /// The tail that is faded from, and the one that is faded to. No tail is silence.
    tails: [Option<Tail>; 2],
    /// By channel, for the fade between them.
    shelves: Vec<Option<CrossfadeShelf>>,
    /// One channel of both tails together.
    mix: Vec<f32>,
    fade_blocks: usize,
    faded_blocks: usize,
    /// The time of the first arrival.
    onset_s: f64,
    pub bend_s: f64,
}

impl Source {
    pub fn new(bench: &Workbench, index: usize) -> Self {
        let settings = bench.settings;
        let mut convolver = Convolver::new(settings.block_frames, settings.frames(settings.longest_tail_s));
        // Long partitions fall due every 8 or 64 blocks. A head start puts each source's in other blocks.
        let silence = vec![0.0; settings.block_frames];
        (0..index * 27 % 64).for_each(|_| convolver.push(&silence));
        Self {
            lines: bench.delay_lines(),
            // Twice as many arrivals are kept up with as are followed, since the next tail may leave others. And
            // any of them may have to fade out while a new one fades in.
            voices: (0..4 * settings.followed_arrivals).map(|_| Voice::new(&bench.pickup)).collect(),
            convolver,
            tails: [None, None],
            shelves: vec![None; bench.pickup.channel_count()],
            mix: silence,
            fade_blocks: 0,
            faded_blocks: 0,
            onset_s: 0.0,
            bend_s: 0.0,
        }
    }

    pub fn glide_to(&mut self, arrivals: &[Arrival], blocks: usize, bench: &mut Workbench) {
        let Workbench { settings, ranking, bank, .. } = bench;
        settings.rank(arrivals, 2 * settings.followed_arrivals, ranking);
        self.onset_s = arrivals.iter().map(|arrival| arrival.time_s).min_by(f64::total_cmp).unwrap_or(self.onset_s);
        // A voice that is already leaving keeps its pace, so that frequent calls cannot hold it for ever.
        for voice in self.voices.iter_mut().filter(|voice| voice.id.is_some() && !voice.is_leaving) {
            voice.leave(blocks);
        }
        for &(strength, index) in ranking.iter() {
            let arrival = &arrivals[index];
            let own =
                self.voices.iter().position(|voice| voice.is_leaving && voice.can_glide_to(arrival, blocks, settings));
            if let Some(voice) = own.or_else(|| self.voices.iter().position(|voice| voice.id.is_none())) {
                self.voices[voice].glide_to(arrival, strength, blocks, bank);
            }
        }
    }

    pub fn fade_to(&mut self, tail: Tail, blocks: usize, rate: u32) -> Option<Tail> {
        if self.is_fading() {
            return Some(tail);
        }
        (self.fade_blocks, self.faded_blocks) = (blocks, 0);
        self.tails.swap(0, 1);
        let old = self.tails[0].as_ref();
        self.shelves.fill(old.and_then(|old| CrossfadeShelf::between(&old.noise_key, &tail.noise_key, rate)));
        self.tails[1].replace(tail)
    }

    pub fn is_fading(&self) -> bool {
        self.faded_blocks < self.fade_blocks
    }

    pub fn reserve(&mut self, tail: &Tail) {
        self.convolver.reserve(tail.frames());
    }

    pub fn render(
        &mut self,
        input: &[f32],
        listener_from_world: Quat,
        is_first: bool,
        bench: &mut Workbench,
        outputs: &mut [impl AsMut<[f32]>],
    ) {
        self.convolver.push(input);
        if !self.voices.is_empty() {
            self.lines.push(input);
        }
        let before = self.faded();
        self.faded_blocks += usize::from(self.is_fading());
        let after = self.faded();

        let loudest = self.voices.iter().map(Voice::gain).fold(0.0, f32::max);
        for voice in &mut self.voices {
            let Some(id) = voice.id else { continue };
            let held =
                self.tails.each_ref().map(|tail| tail.as_ref().map_or(0.0, |tail| tail.share_of(id, voice.strength)));
            let presence = (1.0 - after) * (1.0 - held[0]) + after * (1.0 - held[1]);
            voice.render(
                &Block {
                    lines: &self.lines,
                    listener_from_world,
                    presence,
                    loudest,
                    onset_s: self.onset_s,
                    bend_s: self.bend_s,
                    is_first,
                },
                bench,
                outputs,
            );
        }

        if self.tails[1].is_some() {
            self.add_tails([before, after], &mut bench.heard[..input.len()], outputs);
        }
    }

    /// `faded` is the new tail's share before the block and after it. `heard` is scratch.
    fn add_tails(&mut self, faded: [f32; 2], heard: &mut [f32], outputs: &mut [impl AsMut<[f32]>]) {
        for (channel, (output, shelf)) in outputs.iter_mut().zip(&mut self.shelves).enumerate() {
            self.mix.fill(0.0);
            for (tail, [from, to]) in self.tails.iter_mut().zip([faded.map(|share| 1.0 - share), faded]) {
                let Some(tail) = tail.as_mut().filter(|_| from + to > 0.0) else { continue };
                heard.fill(0.0);
                self.convolver.add_output(&mut tail.response, channel, heard);
                let step = (to - from) / heard.len() as f32;
                let frames = self.mix.iter_mut().zip(&*heard).enumerate();
                frames.for_each(|(frame, (sum, sample))| *sum += sample * (from + step * (frame as i32 + 1) as f32));
            }
            if let Some(shelf) = shelf.as_mut().filter(|_| faded[0] < 1.0) {
                shelf.apply(&mut self.mix, faded);
            }
            add_scaled(output.as_mut(), &self.mix, 1.0);
        }
    }

    fn faded(&self) -> f32 {
        if self.is_fading() { self.faded_blocks as f32 / self.fade_blocks as f32 } else { 1.0 }
    }
}
