//! Recordings played while they and the listener move.

mod cast;
mod mover;
mod paths;
mod track;

use panaural_signal::{Audio, AudioError, Downmix, gain_of_db};
use panaural_spatial::block::{self, TailMaker};
use rayon::prelude::*;

pub use self::cast::{Cast, MotionError, Performer};
use self::mover::{Mover, Shared};
pub use self::paths::PathsError;
pub use self::track::{Curve, Track};
use crate::Engine;
use crate::response::Request;

/// More than the block renderer follows in real time: here the simulation costs far more than they do.
const FOLLOWED_ARRIVALS: usize = 16;
/// The sources are rendered side by side, this many blocks at a time.
const BLOCKS_IN_PIECE: usize = 64;

/// Hands `take` the mix piece by piece, with the time that each starts at, until the last tail has ended. The cast must
/// have been [placed](Cast::placed), and there is a recording for each of its sources.
pub fn play<E: From<AudioError>>(
    engine: &Engine,
    cast: &Cast,
    recordings: &[Downmix],
    request: &Request,
    take: &mut dyn FnMut(Audio, f64) -> Result<(), E>,
) -> Result<(), E> {
    let shared = shared(engine, &cast.listener, request);
    let mover = |(source, dry): (_, &Downmix)| {
        let &Performer { ref track, start_s, .. } = source;
        Ok(Mover::new(&shared, track, dry.play(request.rate, start_s)?))
    };
    let mut movers = cast.sources.iter().zip(recordings).map(mover).collect::<Result<Vec<_>, AudioError>>()?;
    let mut done_s = 0.0;
    while !movers.is_empty() {
        let pieces: Vec<Audio> =
            movers.par_iter_mut().map(|mover| mover.play(BLOCKS_IN_PIECE)).collect::<Result<_, _>>()?;
        movers.retain(|mover| !mover.has_ended());
        let (start_s, mix) = (done_s, mixed(pieces, &cast.listener.gain_db, done_s));
        done_s += mix.duration_s();
        take(mix, start_s)?;
    }
    Ok(())
}

fn shared<'a>(engine: &'a Engine, listener: &'a Track, request: &'a Request) -> Shared<'a> {
    let speed_of_sound = engine.room().air.speed_of_sound();
    let settings = block::Settings {
        rate: request.rate,
        speed_of_sound,
        // Across the room and back. Later arrivals are weak, and the tail holds them.
        longest_delay_s: f64::from(2.0 * engine.room().mesh.bounds().size().length() / speed_of_sound),
        longest_tail_s: 0.0,
        followed_arrivals: FOLLOWED_ARRIVALS,
        part: request.part,
        ..block::Settings::default()
    };
    let at_start = listener.orientation_at(0.0).unwrap_or(request.world_from_listener);
    let tails = TailMaker::new(&request.microphone, settings, at_start, request.settings.seed);
    Shared { engine, listener, request, settings, tails }
}

/// The sum of pieces that start at `start_s`, always in one order, with the listener's gain.
fn mixed(mut pieces: Vec<Audio>, gain_db: &Curve<f32>, start_s: f64) -> Audio {
    let longest = (0..pieces.len()).max_by_key(|&index| pieces[index].frames()).expect("a source is playing");
    let mut mix = pieces.remove(longest);
    let rate = f64::from(mix.rate());
    let gains: Vec<f32> =
        (0..mix.frames()).map(|n| gain_db.at(start_s + n as f64 / rate).map_or(1.0, gain_of_db)).collect();
    for (index, channel) in mix.channels_mut().enumerate() {
        for piece in &pieces {
            channel.iter_mut().zip(piece.channel(index)).for_each(|(sum, sample)| *sum += sample);
        }
        channel.iter_mut().zip(&gains).for_each(|(sample, gain)| *sample *= gain);
    }
    mix
}
