use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::error::ErrorKind;
use glam::Vec3;
use panaural::Progress;
use panaural::auralize::{self, Cast, Measured, Output, Report, ResponseLayout};
use panaural::room::RoomFile;
use panaural::spatial::Microphone;
use panaural::spatial::ambisonics::Convention;
use serde::Serialize;

use super::{level, rir};
use crate::outputs::check_wav;
use crate::terminal::Terminal;

/// Play a dry recording in a room, or through a measured response
#[derive(clap::Args)]
#[command(
    override_usage = "panaural auralize [OPTIONS] ROOM DRY -o FILE\n       \
        panaural auralize [OPTIONS] ROOM DRY... --paths CSV -o FILE\n       \
        panaural auralize [OPTIONS] --response FILE DRY -o FILE",
    after_help = "The result is binaural unless --mic says otherwise.\n\nExamples:\n  \
        panaural auralize office.room tuba.wav -o tuba_in_office.wav\n  \
        panaural auralize hall.toml tuba.wav voice.flac --paths walk.csv --bits 24 -o walk.wav\n  \
        panaural auralize --response church_ambix.wav tuba.wav --yaw 90 -o tuba_in_church.wav\n\n\
        A paths file:\n  time_s,name,x,y,z,yaw_deg\n  0,tuba,2,3,1.2\n  0,voice,5,1,1.6\n  \
        0,listener,1,1,1.6,0\n  8,listener,6,3,1.6,180"
)]
pub struct Args {
    /// The room, and then the recordings: WAV, AIFF, CAF, FLAC, MP3, Ogg Vorbis or M4A, at any rate
    #[arg(value_name = "ROOM DRY", required = true)]
    files: Vec<PathBuf>,
    /// The WAV file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A CSV file that places and moves the sources and the listener
    #[arg(long, value_name = "CSV")]
    paths: Option<PathBuf>,
    /// A measured impulse response, in place of the room. Its rate is kept, and its channels unless it is ambisonic
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "paths", "stereo", "source", "listener", "directivity", "source_yaw", "seed", "rays", "image_order", "waves", "part",
    ])]
    response: Option<PathBuf>,
    /// What the response's channels are: ambisonics, or separate microphones [default: what the file says, or else told
    /// from their number and levels]
    #[arg(long, value_name = "LAYOUT", requires = "response", ignore_case = true)]
    response_layout: Option<LayoutName>,
    #[command(flatten)]
    level: level::Options,
    #[command(flatten)]
    options: rir::Options,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LayoutName {
    Ambix,
    Fuma,
    #[value(alias = "binaural")]
    Channels,
    /// LL, LR, RL and RR, for a stereo recording
    TrueStereo,
}

impl LayoutName {
    pub fn layout(self) -> ResponseLayout {
        match self {
            Self::Ambix => ResponseLayout::Ambisonic(Convention::AmbiX),
            Self::Fuma => ResponseLayout::Ambisonic(Convention::FuMa),
            Self::Channels => ResponseLayout::Channels,
            Self::TrueStereo => ResponseLayout::TrueStereo,
        }
    }
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    report: Report,
    #[serde(flatten)]
    places: Option<Places>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_layout: Option<LayoutName>,
}

#[derive(Serialize)]
struct Places {
    source: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    right_source: Option<Vec3>,
    listener: Vec3,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let progress: Progress = &|stage, done| terminal.progress(stage, done);
    let summary = match (&args.response, args.files.as_slice()) {
        (Some(response), [dry]) => through_response(&args, response, dry, progress)?,
        (Some(_), _) => wrong_usage("--response takes the place of the room: give one recording, and no room"),
        (None, [room, recordings @ ..]) if recordings.len() == 1 || (recordings.len() > 1 && args.paths.is_some()) => {
            in_room(&args, room, recordings, progress)?
        }
        (None, [_]) => wrong_usage("give a room and a recording, or --response and a recording"),
        (None, _) => wrong_usage("several recordings need --paths, to say where each one is"),
    };
    summary.report.warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.result(&summary, || describe(&summary, &args.output))
}

fn wrong_usage(message: &str) -> ! {
    clap::Error::raw(ErrorKind::WrongNumberOfValues, format!("{message}\n\nFor more information, try '--help'.\n"))
        .exit()
}

impl Args {
    fn output(&self, more_inputs: &[PathBuf]) -> anyhow::Result<Output> {
        let inputs = self.files.iter().chain(&self.paths).chain(&self.response).chain(more_inputs);
        check_wav(&self.output, inputs.chain(&self.options.inputs()))?;
        Ok(self.level.output(&self.output))
    }
}

fn in_room(args: &Args, room: &Path, recordings: &[PathBuf], progress: Progress) -> anyhow::Result<Summary> {
    let file = RoomFile::open(room)?;
    let (request, output) = (args.options.request("binaural")?, args.output(&file.inputs)?);
    let (mut report, places) = match &args.paths {
        Some(paths) => {
            (auralize::on_paths(&file.room, &Cast::read(paths, recordings)?, &request, &output, progress)?, None)
        }
        None => {
            let (report, response) = auralize::in_room(&file.room, &recordings[0], &request, &output, progress)?;
            (
                report,
                Some(Places {
                    source: response.source,
                    right_source: response.right_source,
                    listener: response.listener,
                }),
            )
        }
    };
    report.warnings.splice(0..0, file.warnings);
    Ok(Summary { report, places, response_layout: None })
}

fn through_response(args: &Args, response: &Path, dry: &Path, progress: Progress) -> anyhow::Result<Summary> {
    let (options, output) = (&args.options.microphone, args.output(&[])?);
    // Where the result is not ambisonic, --fuma can only mean the response.
    let (microphone, implied_layout) = match options.in_ambix("binaural")? {
        Microphone::Ambisonic(_) => (options.microphone("binaural")?, None),
        other => (other, options.fuma.then_some(LayoutName::Fuma)),
    };
    let (audio, stated) = auralize::read_response(response)?;
    let measured = Measured {
        response: audio,
        layout: args.response_layout.or(implied_layout).map(LayoutName::layout).or(stated),
        microphone: (options.mic.is_some() || options.hrtf.is_some()).then_some(microphone),
        world_from_listener: args.options.world_from_listener(),
        rate: args.options.rate,
    };
    let (report, layout) = auralize::through_response(&measured, dry, &output, progress)
        .with_context(|| format!("cannot play {} through {}", dry.display(), response.display()))?;
    let name = match layout {
        ResponseLayout::Ambisonic(Convention::AmbiX) => LayoutName::Ambix,
        ResponseLayout::Ambisonic(Convention::FuMa) => LayoutName::Fuma,
        ResponseLayout::Channels => LayoutName::Channels,
        ResponseLayout::TrueStereo => LayoutName::TrueStereo,
    };
    Ok(Summary { report, places: None, response_layout: Some(name) })
}

fn describe(summary: &Summary, output: &Path) -> String {
    let point = |point: Vec3| format!("{},{},{}", point.x, point.y, point.z);
    let places = summary.places.as_ref().map_or(String::new(), |places| {
        let right = places.right_source.map_or(String::new(), |right| format!("right     {}\n", point(right)));
        format!("source    {}\n{right}listener  {}\n", point(places.source), point(places.listener))
    });
    let layout = match summary.response_layout {
        Some(LayoutName::Ambix) => "response  AmbiX\n",
        Some(LayoutName::Fuma) => "response  FuMa\n",
        _ => "",
    };
    format!("{places}{layout}{}", level::describe(&summary.report, output))
}
