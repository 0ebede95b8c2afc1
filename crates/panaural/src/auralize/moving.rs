//! Several recordings played in a room, while they and the listener move.

use panaural_acoustics::motion::{self, Cast};
use panaural_job::{Answer, Result, heeded};
use panaural_signal::{Downmix, Sound};
use panaural_spatial::Microphone;

use super::recorder::Recorder;
use super::{Output, Report};
use crate::Progress;
use crate::response::{Request, respond_in};
use crate::room::Room;

/// Plays recordings in a room along their paths, until the last one's tail has ended.
///
/// The request gives the microphone, the rate and the directivity, and the positions and angles that a track lacks.
pub fn on_paths(
    room: &Room,
    cast: &Cast,
    request: &Request,
    output: &Output,
    progress: Progress<impl Answer>,
) -> Result<Report> {
    sounds_on_paths(
        room,
        cast,
        cast.sources.iter().map(|source| Sound::from(&source.dry)).collect(),
        request,
        output,
        progress,
    )
}

/// As [`on_paths`], with a sound for each source in place of the file that it names.
pub fn sounds_on_paths(
    room: &Room,
    cast: &Cast,
    sounds: Vec<Sound>,
    request: &Request,
    output: &Output,
    progress: Progress<impl Answer>,
) -> Result<Report> {
    let progress = &heeded(progress);
    request.refuse_stereo()?;
    progress("reading the recordings", 0.0)?;
    let recordings = sounds.into_iter().map(Downmix::of).collect::<Result<Vec<_>, _>>()?;
    progress("preparing the room", 0.0)?;
    let engine = request.engine(room)?;
    let cast = cast.placed(request, engine.air())?;
    let (source, listener) = (cast.sources[0].track.position.at(0.0), cast.listener.position.at(0.0));
    let at_start = Request { source, listener, microphone: Microphone::Omni, ..request.clone() };
    let mut warnings = respond_in(&engine, &at_start, &|_, _| Ok(()))?.report.warnings;
    warnings.extend(recordings.iter().filter_map(Downmix::warning));

    let players = cast.sources.iter().zip(&recordings);
    let length_s = players.map(|(source, dry)| source.start_s + dry.duration_s).fold(0.0, f64::max);
    let mut recorder =
        Recorder::new(output, [request.rate; 2], request.microphone.channel_count(), request.microphone.layout(), 0.0)?;
    motion::play(&engine, &cast, &recordings, request, &mut |mix, done_s| {
        progress("playing the recordings", (done_s / length_s).min(1.0) as f32)?;
        recorder.write(mix)
    })?;
    recorder.finish(warnings, progress)
}
