use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use glam::{Quat, Vec3};
use panaural::acoustics::{HIGHEST_IMAGE_ORDER, Mode, Settings, Waves};
use panaural::choices::directivity;
use panaural::measuring::response_plot;
use panaural::output::{Draft, write_text};
use panaural::response::{Request, ResponseReport, Stereo, respond_in};
use panaural::room::RoomFile;
use panaural::signal::{PerBand, SampleFormat};
use panaural::spatial::{Part, turned};
use serde::Serialize;

use super::bands::{times, write_row};
use super::{grid, microphone};
use crate::outputs::{check_ending, check_wav};
use crate::point::{parse_angle, parse_point, typed};
use crate::terminal::Terminal;

/// Simulate a room's impulse response, or those over a grid of listeners
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  panaural rir office.room -o office.wav\n  \
    panaural rir hall.toml --source 2,3,1.6 --directivity talker --listener 9,4,1.2 --yaw 180 --mic foa -o seat.wav\n  \
    panaural rir studio.toml --waves auto --modes --plot studio.svg -o studio.wav\n  \
    panaural rir office.room --source 1,1,1.5 --source 5,1,1.5 --grid 0.5 --grid-size 5x5 -o office_grid")]
pub struct Args {
    /// A room's folder, its TOML file, or an OBJ, glTF, PLY or STL mesh
    room: PathBuf,
    /// The WAV file to write, in 32-bit float; or with --grid, the folder
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Draw the frequency response and the echogram
    #[arg(long, value_name = "SVG", conflicts_with = "grid")]
    plot: Option<PathBuf>,
    /// List the room's twenty lowest modes
    #[arg(long, conflicts_with = "grid")]
    modes: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    grid: grid::Options,
}

/// Who plays, who listens, and how the room is simulated.
#[derive(clap::Args)]
#[group(id = "simulation")]
pub struct Options {
    /// Where the source is, in metres [default: the room's own, or a suggested one]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    pub source: Vec<Vec3>,
    /// Play through two loudspeakers: the two --source points, left first, or a pair before the listener. `rir` then writes
    /// a true-stereo response, with --mic ortf unless told
    #[arg(long)]
    pub stereo: bool,
    /// Where the listener is, in metres [default: the room's own, or a suggested one]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    pub listener: Option<Vec3>,
    /// Which way the listener faces: 0 is +x, and 90 is +y
    #[arg(long, value_name = "DEG", default_value_t = 0.0, value_parser = parse_angle, allow_negative_numbers = true)]
    pub yaw: f32,
    /// How far the listener looks up
    #[arg(long, value_name = "DEG", default_value_t = 0.0, value_parser = parse_angle, allow_negative_numbers = true)]
    pub pitch: f32,
    #[command(flatten)]
    pub microphone: microphone::Options,
    /// omni, subcardioid, cardioid, supercardioid, hypercardioid, figure-eight, talker, or a SOFA file or a CSV table of levels
    #[arg(long, value_name = "NAME|FILE", default_value = "omni")]
    pub directivity: PathBuf,
    /// Which way the source faces [default: toward the listener]
    #[arg(long, value_name = "DEG", value_parser = parse_angle, allow_negative_numbers = true)]
    pub source_yaw: Option<f32>,
    /// How far the source points up [default: toward the listener, or level if --source-yaw is given]
    #[arg(long, value_name = "DEG", value_parser = parse_angle, allow_negative_numbers = true, requires = "source_yaw")]
    pub source_pitch: Option<f32>,
    /// The sample rate [default: 48000]
    #[arg(long, value_name = "HZ")]
    pub rate: Option<u32>,
    /// Another seed gives another tail with the same decay
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many rays carry the late sound [default: by the room's size and materials]
    #[arg(long, value_name = "N")]
    pub rays: Option<usize>,
    /// Mirror reflections up to this order are exact
    #[arg(long, value_name = "N", default_value_t = Settings::default().image_order as u8,
        value_parser = clap::value_parser!(u8).range(..=HIGHEST_IMAGE_ORDER as i64))]
    pub image_order: u8,
    /// Solve the wave equation up to this frequency, for the modes of a small room; `auto` takes it from the room
    #[arg(long, value_name = "HZ")]
    pub waves: Option<Waves>,
    /// Give one part alone: the direct sound, the early reflections within 50 ms of it, or the late rest
    #[arg(long, value_name = "direct|early|late")]
    pub part: Option<Part>,
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    report: &'a ResponseReport,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    modes: &'a [Mode],
}

impl Options {
    /// `default_microphone` is used where `--mic` is not given.
    pub fn request(&self, default_microphone: &str) -> anyhow::Result<Request> {
        ensure!(
            self.source.len() <= 1 + usize::from(self.stereo),
            "give one --source; two are for --stereo, and more for `rir --grid`"
        );
        self.with_any_sources(default_microphone)
    }

    fn with_any_sources(&self, default_microphone: &str) -> anyhow::Result<Request> {
        Ok(Request {
            source: self.source.first().copied(),
            listener: self.listener,
            stereo: self.stereo.then(|| self.source[..].try_into().map_or(Stereo::Triangle, Stereo::At)),
            directivity: directivity(&self.directivity)?,
            source_facing: self.source_yaw.map(|yaw| turned(yaw, self.source_pitch.unwrap_or(0.0)) * Vec3::X),
            world_from_listener: self.world_from_listener(),
            microphone: self.microphone.microphone(default_microphone)?,
            rate: self.rate.unwrap_or(Request::default().rate),
            part: self.part,
            settings: Settings {
                image_order: self.image_order.into(),
                rays: self.rays,
                seed: self.seed,
                waves: self.waves,
            },
        })
    }

    pub fn world_from_listener(&self) -> Quat {
        turned(self.yaw, self.pitch)
    }

    /// The files that these options read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.microphone.inputs().map(Path::to_owned).chain([self.directivity.clone()]).collect()
    }
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let file = RoomFile::open(&args.room)?;
    if args.grid.grid.is_some() {
        return args.grid.run(
            file,
            &args.options.source,
            &args.options.with_any_sources("omni")?,
            &args.output,
            terminal,
        );
    }
    args.grid.check_unused()?;
    file.warnings.iter().for_each(|warning| terminal.warn(warning));
    let request = args.options.request(if args.options.stereo { "ortf" } else { "omni" })?;
    check_wav(&args.output, file.inputs.iter().chain(&args.options.inputs()))?;
    args.plot.iter().try_for_each(|path| check_ending(path, "svg", &file.inputs))?;
    let draft = Draft::new(&args.output)?;

    terminal.progress("preparing the room", 0.0)?;
    let engine = request.engine(&file.room)?;
    let mut response = respond_in(&engine, &request, &|stage, done| terminal.progress(stage, done))?;
    let modes = if args.modes { engine.modes(response.report.source, response.report.listener) } else { Vec::new() };
    args.plot.iter().try_for_each(|path| write_text(path, &response_plot::svg(&response, &modes)))?;
    response.audio.write_wav(draft.path(), SampleFormat::Float32)?;
    draft.finish()?;

    response.report.warnings.iter().for_each(|warning| terminal.warn(warning));
    response.report.warnings.splice(0..0, file.warnings);
    let summary = Summary { report: &response.report, modes: &modes };
    terminal.result(&summary, || {
        fmt::from_fn(|out| write_report(out, summary.report).and_then(|()| write_modes(out, &modes))).to_string()
    })
}

fn write_modes(out: &mut impl Write, modes: &[Mode]) -> fmt::Result {
    if !modes.is_empty() {
        writeln!(out, "\nmode Hz   T60 s  heard dB  along")?;
    }
    modes.iter().try_for_each(|mode| {
        let axes = ["x", "y", "z"].into_iter().zip(mode.along.to_array()).filter(|(_, share)| *share > 0.1);
        let axes: Vec<&str> = axes.map(|(axis, _)| axis).collect();
        let t60_s = mode.t60_s.map_or("∞".to_owned(), |time_s| format!("{time_s:.2}"));
        writeln!(out, "{:>7.1} {t60_s:>7} {:>9.0}  {}", mode.frequency_hz, mode.level_db, axes.join(" "))
    })
}

fn write_report(out: &mut impl Write, report: &ResponseReport) -> fmt::Result {
    let sight = if report.in_sight { "in sight" } else { "out of sight" };
    let channels = if report.channels == 1 { "channel" } else { "channels" };
    writeln!(out, "source    {}", typed(report.source))?;
    report.right_source.iter().try_for_each(|&right| writeln!(out, "right     {}", typed(right)))?;
    writeln!(out, "listener  {}, {:.2} m away and {sight}", typed(report.listener), report.distance_m)?;
    writeln!(out, "response  {:.2} s, {} {channels} at {} Hz", report.duration_s, report.channels, report.sample_rate)?;
    writeln!(out, "paths     {} exact, and {} rays", report.arrivals, report.rays)?;
    writeln!(out, "leak      {:.1} % of the sound\n", 100.0 * report.leak)?;

    let mut row = |label: &str, cells: PerBand<String>| write_row(out, label, cells);
    row("band Hz", report.bands_hz.map(|hz| hz.to_string()))?;
    if let Some(asked) = report.asked_t30_s {
        row("asked T30 s", times(asked, "-"))?;
    }
    row("simulated T30 s", times(report.t30_s, "-"))?;
    row("  standard error", times(report.t30_error_s, "-"))?;
    row("Sabine s", times(report.sabine_s, "∞"))?;
    row("Eyring s", times(report.eyring_s, "∞"))?;
    match (report.waves_hz, report.schroeder_hz.filter(|&hz| hz > 0.0)) {
        (Some(waves_hz), Some(hz)) => {
            writeln!(out, "\nWaves are solved up to {waves_hz} Hz. Single modes stand out below about {hz:.0} Hz.")
        }
        (Some(waves_hz), None) => writeln!(out, "\nWaves are solved up to {waves_hz} Hz."),
        (None, Some(hz)) => {
            writeln!(out, "\nBelow about {hz:.0} Hz the room is too small for rays; --waves solves its modes.")
        }
        (None, None) => Ok(()),
    }
}
