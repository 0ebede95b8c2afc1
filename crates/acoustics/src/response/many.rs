//! The responses between many pairs of points, with each source traced once.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;
use panaural_job::{Cancelled, Share};
use panaural_signal::{Audio, Band};
use panaural_spatial::{LowBand, SoundField};
use rayon::prelude::*;

use super::{Recorder, Request, ResponseError, loss_warnings};
use crate::{Directivity, Engine, Losses, Source};

/// 4 GB.
const MOST_SAMPLES: usize = 1 << 30;

/// What reaches one listener, and its omnidirectional response. Both are those of [`respond`](super::respond).
pub struct Hearing {
    pub field: SoundField,
    pub omni: Audio,
}

/// Gives what `keep` makes of each pair's number and hearing, in the order of the pairs, and any warnings. Positions
/// are taken as given. Of the request, the rate counts.
pub fn hear_each<T: Send>(
    engine: &Engine,
    request: &Request,
    pairs: &[(Source, Vec3)],
    progress: Share,
    keep: impl Fn(usize, Hearing) -> T + Sync,
) -> Result<(Vec<T>, Vec<String>), Cancelled> {
    let recorder = Recorder::new(request, engine.room().air.speed_of_sound(), pairs.len());
    let keep = |pair, field: SoundField, omni: Option<Audio>| {
        keep(pair, Hearing { omni: omni.unwrap_or_else(|| recorder.omni(&field)), field })
    };
    each_field(engine, &recorder, pairs, progress, keep)
}

/// The response that [`respond`](super::respond) gives for each pair of a source and a listener, cut or padded to so many
/// frames, and any warnings. Without a length, all are as long as the longest.
pub fn respond_to_each(
    engine: &Engine,
    request: &Request,
    pairs: &[[Vec3; 2]],
    frames: Option<usize>,
    progress: Share,
) -> panaural_job::Result<(Vec<Audio>, Vec<String>)> {
    request.refuse_stereo()?;
    let room = engine.room();
    let samples = pairs
        .len()
        .saturating_mul(request.microphone.channel_count())
        .saturating_mul(frames.unwrap_or(request.rate as usize));
    if samples > MOST_SAMPLES {
        return Err(ResponseError::TooMany.into());
    }
    let placed = |&[source, listener]: &[Vec3; 2]| {
        engine.air().place(Some(source), Some(listener))?;
        let described = room.sources.iter().find(|own| own.position == source);
        let emitter = request.source_of(described, source, listener - source)?;
        // Which way an omnidirectional source faces does not keep its listeners from sharing its rays.
        Ok((if emitter.directivity == Directivity::OMNI { Source::omni(source) } else { emitter }, listener))
    };
    let pairs = pairs.iter().map(placed).collect::<panaural_job::Result<Vec<_>>>()?;
    let recorder = Recorder::new(request, room.air.speed_of_sound(), pairs.len());
    let record = |_, field: SoundField, omni| {
        let mut audio = recorder.record(&field, omni);
        audio.resize(frames.unwrap_or(audio.frames()));
        audio
    };
    let (mut responses, warnings) = each_field(engine, &recorder, &pairs, progress, record)?;
    let longest = responses.iter().map(Audio::frames).max().unwrap_or(0);
    responses.iter_mut().for_each(|audio| audio.resize(longest));
    Ok((responses, warnings))
}

/// `keep` gets each pair's number and field, and its omnidirectional response if that was made on the way.
fn each_field<T: Send>(
    engine: &Engine,
    recorder: &Recorder,
    pairs: &[(Source, Vec3)],
    progress: Share,
    keep: impl Fn(usize, SoundField, Option<Audio>) -> T + Sync,
) -> Result<(Vec<T>, Vec<String>), Cancelled> {
    let room = engine.room();
    let done = AtomicUsize::new(0);
    let finish = |pair: usize, mut field: SoundField, low: Option<LowBand>| {
        let (omni, _) = recorder.trim(&mut field, engine.asked_t30_s(pairs[pair].0.position, pairs[pair].1), low);
        progress(done.fetch_add(1, Ordering::Relaxed) as f32 / pairs.len() as f32)?;
        Ok((pair, keep(pair, field, omni)))
    };

    let (mut kept, mut worst) = (Vec::new(), (0.0, false));
    let mut waiting: Vec<usize> = (0..pairs.len()).collect();
    while let Some(source) = waiting.first().map(|&pair| &pairs[pair].0) {
        let own: Vec<usize> = waiting.extract_if(.., |pair| pairs[*pair].0 == *source).collect();
        let listeners: Vec<Vec3> = own.iter().map(|&pair| pairs[pair].1).collect();
        let mut lows = engine
            .low_bands(source, &listeners, &|_| progress(done.load(Ordering::Relaxed) as f32 / pairs.len() as f32))?;
        let Losses { leak, is_cut_short, .. } = if let [only] = own[..] {
            let (field, losses) = engine.field_of_rays(source, pairs[only].1);
            kept.push(finish(only, field, lows.remove(0))?);
            losses
        } else {
            let propagation = engine.trace(source);
            let finished =
                own.into_par_iter().zip(lows).map(|(pair, low)| finish(pair, propagation.rays_at(pairs[pair].1), low));
            kept.extend(finished.collect::<Result<Vec<_>, Cancelled>>()?);
            propagation.losses()
        };
        worst = (leak[Band::Hz1000].max(worst.0), worst.1 || is_cut_short);
    }
    kept.sort_by_key(|(pair, _)| *pair);
    Ok((kept.into_iter().map(|(_, kept)| kept).collect(), loss_warnings(room, worst.0, worst.1)))
}
