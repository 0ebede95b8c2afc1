use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use panaural::acoustics::Waves;
use panaural::choices;
use panaural::footage::relief::Relief;
use panaural::footage::{Footage, depth_of_frame};
use panaural::panorama::video::is_video;
use panaural_server::parallax;
use panaural_server::viewer::{self, Start};
use panaural_server::walkthrough::Walkthrough;
use serde::Serialize;

use super::footage::{self, Rig};
use super::network;
use crate::terminal::Terminal;

/// Walk through a room and hear it, or move inside a stereo picture or video, in a browser or a headset
#[derive(clap::Args)]
#[command(after_help = "Examples:
  panaural serve office.room
  panaural serve office.room --network    # for a headset or a phone
  panaural serve                          # drop photos on the page, or open a room of this folder
  panaural serve pair.jpg --layout vr180 --baseline 0.065
  panaural serve clip-depth.mp4           # as `depth` writes it")]
pub struct Args {
    /// A room's folder, its TOML file, or a mesh. Without it, the page offers to scan one. Or a stereo picture, or a
    /// video of colour and depth
    room: Option<PathBuf>,
    /// The other eye of a stereo picture
    #[arg(requires = "layout")]
    second: Option<PathBuf>,
    /// How a stereo picture was taken: vr180 or fisheye
    #[arg(long, requires_all = ["room", "baseline"], conflicts_with = "hrtf", hide_possible_values = true)]
    layout: Option<Rig>,
    /// The distance between its lenses, in metres
    #[arg(long, value_name = "M", requires = "layout", allow_negative_numbers = true)]
    baseline: Option<f32>,
    #[command(flatten)]
    network: network::Options,
    /// Listen with the head of this SOFA file, in place of the built-in KEMAR
    #[arg(long, value_name = "FILE")]
    hrtf: Option<PathBuf>,
    /// Solve the wave equation up to this frequency, for the modes of a small room; `auto` takes it from the room
    #[arg(long, value_name = "HZ", requires = "room", conflicts_with = "layout")]
    waves: Option<Waves>,
    /// Where rooms that are scanned on the page are kept [default: the current folder]
    #[arg(short, long, value_name = "DIR", conflicts_with = "room")]
    output: Option<PathBuf>,
    #[command(flatten)]
    footage: footage::Options,
}

#[derive(Serialize)]
struct Listening<'a> {
    urls: Vec<String>,
    certificate_sha256: Option<&'a str>,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    if let Some(path) = args.room.as_deref().filter(|path| args.layout.is_some() || is_video(path) || is_photo(path)) {
        ensure!(args.waves.is_none(), "--waves is for a room, and not for footage");
        return show_footage(&args, path, terminal);
    }
    ensure!(args.footage == footage::Options::default(), "those options are for --layout vr180 or fisheye");
    let hrtf = choices::head(args.hrtf.as_deref())?;
    let server = args.network.bind()?;
    let start = match &args.room {
        Some(room) => {
            terminal.progress("opening the room", 0.0)?;
            let walkthrough = Walkthrough::open_with(room, args.waves)?;
            walkthrough.warnings().iter().for_each(|warning| terminal.warn(warning));
            Start::Room(walkthrough.into())
        }
        None => {
            let folder = args.output.map_or_else(std::env::current_dir, std::path::absolute)?;
            ensure!(!folder.is_file(), "{} is a file; name a folder for the rooms", folder.display());
            Start::Scanning(folder)
        }
    };
    let application = viewer::router(start, &hrtf);
    let listening = Listening { urls: server.urls(""), certificate_sha256: server.fingerprint() };
    terminal.result(&listening, || render(&listening))?;
    Ok(server.run(application)?)
}

fn is_photo(path: &Path) -> bool {
    let is_known = |ending: &std::ffi::OsStr| {
        ["jpg", "jpeg", "png", "tif", "tiff", "webp"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    };
    path.extension().is_some_and(is_known)
}

fn show_footage(args: &Args, path: &Path, terminal: &Terminal) -> anyhow::Result<()> {
    let server = args.network.bind()?;
    let relief = if is_video(path) {
        Relief::of_video(path)?
    } else {
        let layout = args.layout.unwrap_or(Rig::Vertical);
        let footage = args.footage.footage(layout, path.to_owned(), args.baseline.unwrap_or_default())?;
        let footage = footage
            .context("a picture needs --layout vr180 or fisheye, and --baseline; for 360° photos, run `scan` first")?;
        let footage = Footage { second: args.second.clone(), ..footage };
        let still = depth_of_frame(&footage, 0, &|stage, done| terminal.progress(stage, done))?;
        still.findings.warnings.iter().for_each(|warning| terminal.warn(warning));
        Relief::of_still(&still)
    };
    let listening = Listening { urls: server.urls(""), certificate_sha256: server.fingerprint() };
    let (urls, certificate) =
        (network::listed(&listening.urls), network::about_certificate(listening.certificate_sha256));
    terminal.result(&listening, || format!("Open\n\n{urls}{certificate}\nCtrl-C stops the viewer."))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(server.run(parallax::router(&name, relief))?)
}

fn render(listening: &Listening) -> String {
    format!(
        "Put on headphones, and open\n\n{}\nWhoever has that address can see and edit the room.{}\nCtrl-C stops the viewer.",
        network::listed(&listening.urls),
        network::about_certificate(listening.certificate_sha256)
    )
}
