//! From a room to its impulse response (RIR).

mod many;
mod recorder;
mod stereo;

use glam::{Quat, Vec3};
use panaural_job::{Answer, Progress, Result, heeded};
use panaural_room::{Enclosure, Placement, Reverberation, Room, SoundSource, schroeder_hz};
use panaural_signal::analysis::Analysis;
use panaural_signal::{Audio, Band, ChannelLayout, PerBand};
use panaural_spatial::{LowBand, Microphone, Part, RATES};
use serde::Serialize;

pub use self::many::{Hearing, hear_each, respond_to_each};
use self::recorder::Recorder;
pub use self::stereo::Stereo;
use crate::asked_t30::trim;
use crate::{Directivity, Engine, LONGEST_RESPONSE_S, Quality, Settings, Source, decay};

/// A smaller leak changes no decay audibly.
const NOTABLE_LEAK: f32 = 0.001;

#[derive(Clone)]
pub struct Request {
    /// `None` takes the room's own position, or a suggested one.
    pub source: Option<Vec3>,
    pub listener: Option<Vec3>,
    /// Two loudspeakers play. A response then has the microphone's channels for the left one, and again for the right one.
    pub stereo: Option<Stereo>,
    pub directivity: Directivity,
    /// The direction in which the source faces; toward the listener if `None`.
    pub source_facing: Option<Vec3>,
    pub world_from_listener: Quat,
    pub microphone: Microphone,
    pub rate: u32,
    /// `None` is the whole response. The report is that of the whole either way.
    pub part: Option<Part>,
    pub settings: Settings,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            source: None,
            listener: None,
            stereo: None,
            directivity: Directivity::OMNI,
            source_facing: None,
            world_from_listener: Quat::IDENTITY,
            microphone: Microphone::Omni,
            rate: 48_000,
            part: None,
            settings: Settings::default(),
        }
    }
}

impl Request {
    /// For the jobs that take one source at a time.
    pub fn refuse_stereo(&self) -> Result<(), ResponseError> {
        self.stereo.map_or(Ok(()), |_| Err(ResponseError::StrayStereo))
    }

    /// The source at a point, with the request's directivity and aim. What the request leaves open comes from the room's
    /// description of it, and failing that it faces along `unaimed`.
    pub fn source_of(&self, described: Option<&SoundSource>, position: Vec3, unaimed: Vec3) -> Result<Source> {
        let mut source =
            described.map_or_else(|| Ok(Source::omni(position).facing(unaimed)), |own| Source::of(own, unaimed))?;
        if self.directivity != Directivity::OMNI {
            source.directivity = self.directivity.clone();
        }
        Ok(match self.source_facing {
            Some(facing) => source.facing(facing),
            None => source,
        })
    }

    /// The room made ready for this request.
    pub fn engine(&self, room: &Room) -> Result<Engine> {
        if !RATES.contains(&self.rate) {
            return Err(ResponseError::Rate { rate: self.rate }.into());
        }
        Ok(Engine::new(room, Quality::Reference, self.settings)?)
    }
}

pub struct Response {
    pub audio: Audio,
    pub report: ResponseReport,
}

#[derive(Clone, Debug, Serialize)]
pub struct ResponseReport {
    /// Of two loudspeakers it is the left one, for which the figures below hold.
    pub source: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right_source: Option<Vec3>,
    pub listener: Vec3,
    pub distance_m: f32,
    pub in_sight: bool,
    pub sample_rate: u32,
    pub channels: usize,
    pub duration_s: f64,
    /// Whether the room still rang at the longest response.
    pub cut_short: bool,
    pub arrivals: usize,
    pub rays: usize,
    pub bands_hz: PerBand<u32>,
    /// Of the simulated energy at the listener. Where an asked T30 had to be checked, and for waves, what the response measures.
    pub t30_s: PerBand<Option<f32>>,
    /// The standard errors that the rays leave in that, and in the energy.
    pub t30_error_s: PerBand<Option<f32>>,
    pub level_error_db: PerBand,
    pub sabine_s: PerBand<Option<f32>>,
    pub eyring_s: PerBand<Option<f32>>,
    pub asked_t30_s: Option<PerBand<Option<f32>>>,
    /// The share of the source's energy at 1 kHz that leaves through holes in the mesh.
    pub leak: f32,
    /// Below this frequency the room is too small for rays.
    pub schroeder_hz: Option<f32>,
    /// Up to this frequency the response is the wave solver's.
    pub waves_hz: Option<f32>,
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ResponseError {
    #[error("the sample rate must be from {} to {} Hz, and this is {rate}", RATES.start(), RATES.end())]
    Rate { rate: u32 },
    #[error(
        "there is no space for two loudspeakers before the listener; turn the listener, or place them with ‹source›"
    )]
    NoSpaceForStereo,
    #[error("‹stereo=true› is for one listener who stands still, and not for a grid or for paths")]
    StrayStereo,
    #[error("so many responses of this length would take over 4 GB; ask for fewer at a time")]
    TooMany,
}

panaural_job::fault!(ResponseError { Self::TooMany => Kind::TooLarge });

/// The response of a room between two points, through a microphone.
pub fn respond(room: &Room, request: &Request, progress: Progress<impl Answer>) -> Result<Response> {
    let progress = &heeded(progress);
    progress("preparing the room", 0.0)?;
    respond_in(&request.engine(room)?, request, progress)
}

/// As [`respond`], in a room that [`Request::engine`] has made ready.
pub fn respond_in(engine: &Engine, request: &Request, progress: Progress<impl Answer>) -> Result<Response> {
    let progress = &heeded(progress);
    let Some(stereo) = request.stereo else { return of_one_source(engine, request, progress) };
    let (loudspeakers, listener) = stereo.place(engine.air(), request)?;
    ["left loudspeaker", "right loudspeaker"]
        .into_iter()
        .zip(loudspeakers)
        .try_for_each(|(name, at)| engine.air().check(at, name))?;
    let side = |number: u8| {
        let request =
            Request { source: Some(loudspeakers[usize::from(number)]), listener: Some(listener), ..request.clone() };
        of_one_source(engine, &request, &|stage, done| progress(stage, (f32::from(number) + done) / 2.0))
    };
    let (Response { audio: left, mut report }, right) = (side(0)?, side(1)?.audio);
    let frames = left.frames().max(right.frames());
    let channels = [left, right].into_iter().flat_map(|mut side| {
        side.resize(frames);
        side.into_channels()
    });
    let layout = if report.channels == 2 { ChannelLayout::TrueStereo } else { ChannelLayout::Capsules };
    let audio = Audio::new(request.rate, channels.collect()).with_layout(Some(layout));
    (report.right_source, report.channels, report.duration_s) =
        (Some(loudspeakers[1]), audio.channel_count(), audio.duration_s());
    Ok(Response { audio, report })
}

fn of_one_source(engine: &Engine, request: &Request, progress: Progress) -> Result<Response> {
    let (room, air) = (engine.room(), engine.air());
    let Placement { source, listener } = air.place(request.source, request.listener)?;
    let emitter =
        request.source_of(room.sources.iter().find(|own| own.position == source), source, listener - source)?;

    progress("tracing rays", 0.1)?;
    let (mut field, losses) = engine.field_of_rays(&emitter, listener);
    let low =
        engine.low_bands(&emitter, &[listener], &|done| progress("following the waves", 0.2 + 0.4 * done))?.remove(0);

    progress("rendering the response", 0.6)?;
    let (asked_t30_s, waves_hz) = (engine.asked_t30_s(source, listener), low.as_ref().map(|low| low.crossover_hz));
    let recorder = Recorder::new(request, field.speed_of_sound, 1);
    let (omni, measured_s) = recorder.trim(&mut field, asked_t30_s, low);
    let audio = recorder.record(&field, omni);

    let mut t30_s = measured_s.zip_with(decay::t30_s(&field), Option::or);
    if let Some(low) = &field.low {
        let analysis = Analysis::new(low.pressure(), low.rate());
        Band::ALL
            .into_iter()
            .filter(|&band| low.has(band))
            .for_each(|band| t30_s[band] = analysis.band(band).t30_s.ok().map(|time_s| time_s as f32));
    }
    let survey = air.closed_room_at(Some(source)).survey();
    let Reverberation { sabine_s, eyring_s, .. } =
        Reverberation::with_absorption(&engine.absorption_at(source), &room.air, &survey);
    let mut report = ResponseReport {
        source,
        right_source: None,
        listener,
        distance_m: source.distance(listener),
        in_sight: !air.bvh().is_blocked(source, listener),
        sample_rate: audio.rate(),
        channels: audio.channel_count(),
        duration_s: audio.duration_s(),
        cut_short: losses.is_cut_short,
        arrivals: field.arrivals.len(),
        rays: losses.rays,
        bands_hz: PerBand::from_fn(Band::nominal_hz),
        t30_s,
        sabine_s,
        eyring_s,
        t30_error_s: t30_s
            .zip_with(losses.uncertainty.map(|errors| errors.t30).unwrap_or_default(), |time_s, share| {
                Some(time_s? * share)
            }),
        level_error_db: losses
            .uncertainty
            .map(|errors| errors.energy)
            .unwrap_or_default()
            .map(|share| 10.0 * (1.0 + share).log10()),
        asked_t30_s,
        leak: losses.leak[Band::Hz1000],
        schroeder_hz: schroeder_hz(&t30_s.zip_with(eyring_s, Option::or), survey.volume_m3),
        waves_hz,
        warnings: Vec::new(),
    };
    report.warnings = warnings(room, &report, field.arrivals.is_empty() && field.late.energy().is_empty());
    Ok(Response { audio, report })
}

fn warnings(room: &Room, report: &ResponseReport, is_silent: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    if is_silent {
        warnings.push("no sound reaches the listener: the response is silent; a wall lets sound through only if its material has `reduction_db`, and it is at most 2.5 m thick".into());
    }
    warnings.extend(loss_warnings(room, report.leak, report.cut_short));
    let misses = report.asked_t30_s.unwrap_or_default().zip_with(report.t30_s, trim::relative_miss);
    // Modes ring as long as the walls let them, and are not trimmed.
    let misses = PerBand::from_fn(|band| {
        if report.waves_hz.is_some_and(|hz| LowBand::is_below(band, hz)) { 0.0 } else { misses[band] }
    });
    let missed = Band::ALL.into_iter().filter(|&band| misses[band] > trim::TOLERANCE);
    let missed: Vec<String> = missed.map(|band| band.nominal_hz().to_string()).collect();
    if !missed.is_empty() {
        warnings.push(format!(
            "at these positions the T30 measures up to {:.0} % off the one asked for, at {} Hz; either the direct \
             sound drowns the decay (move the listener further away), or an octave filter cannot show a time so \
             short or so far below the next band's",
            100.0 * misses.max(),
            missed.join(", ")
        ));
    }
    warnings
}

fn loss_warnings(room: &Room, leak: f32, is_cut_short: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    if leak >= NOTABLE_LEAK && room.enclosure == Enclosure::Closed {
        warnings.push(format!(
            "{:.1} % of the sound leaks out through holes in the mesh, which shortens the decay; they could not be \
             closed, so close them in an editor",
            100.0 * leak
        ));
    }
    if is_cut_short {
        warnings.push(format!(
            "the room still rings after {LONGEST_RESPONSE_S} s, the longest response, and is cut off there; give its \
             surfaces more absorption"
        ));
    }
    warnings
}
