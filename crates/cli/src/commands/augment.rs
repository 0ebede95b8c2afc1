use std::path::{Path, PathBuf};

use anyhow::ensure;
use panaural::soundscape::Mic;
use panaural::soundscape::augment::{Method, Options, augment};

use crate::terminal::Terminal;

/// Make new labelled recordings from those of a data set
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  panaural augment data --method channel-swap -o data_swapped\n  \
    panaural augment data --method rotate --copies 4 --tilt 10 -o data_rotated")]
pub struct Args {
    /// A folder with audio, as in foa_dev or mic_dev, and labels, as in metadata_dev; it is not changed
    input: PathBuf,
    #[arg(long)]
    method: MethodName,
    /// A new folder, for the new recordings alone
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many to make of each recording [default: 1, or every channel swap]
    #[arg(long, value_name = "N")]
    copies: Option<usize>,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// What recorded the audio, if its folder's name does not say: foa, tetra, em32, stereo, ..., or a file of capsules
    #[arg(long, value_name = "NAME|FILE")]
    mic: Option<String>,
    /// For rotate: what is added to each azimuth [default: drawn]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    yaw: Option<f32>,
    /// For rotate: draw a pitch and a roll of up to this much [default: 0]
    #[arg(long, value_name = "DEG")]
    tilt: Option<f32>,
    /// For remix: nothing is added where a frame would have more labels than this [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    max_overlap: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum MethodName {
    /// Quarter turns, mirrors and flips that only exchange channels
    ChannelSwap,
    /// Turn ambisonics by any angle, and an array onto itself
    Rotate,
    /// Add another recording of the same split, shifted in time
    Remix,
    /// Silence stretches of time and bands of frequency
    Mask,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    ensure!(
        args.method == MethodName::Rotate || args.yaw.or(args.tilt).is_none(),
        "--yaw and --tilt are for --method rotate"
    );
    ensure!(args.method == MethodName::Remix || args.max_overlap.is_none(), "--max-overlap is for --method remix");
    ensure!(args.yaw.is_none_or(|yaw| yaw.abs() <= 360.0), "--yaw must be from -360 to 360 degrees");
    ensure!(args.tilt.is_none_or(|tilt| (0.0..=180.0).contains(&tilt)), "--tilt must be from 0 to 180 degrees");
    let method = match args.method {
        MethodName::ChannelSwap => Method::ChannelSwap,
        MethodName::Rotate => Method::Rotate { yaw_deg: args.yaw, tilt_deg: args.tilt.unwrap_or(0.0) },
        MethodName::Remix => Method::Remix { max_overlap: args.max_overlap.unwrap_or(3).into() },
        MethodName::Mask => Method::Mask,
    };
    let mic = args.mic.map(|name| Mic::open(&name, Path::new(""))).transpose()?;
    let options = Options { method, copies: args.copies, seed: args.seed, mic };
    let report = augment(&args.input, &args.output, &options, &|stage, done| terminal.progress(stage, done))?;
    report.warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.result(&report, || {
        let (mics, folder) = (report.mics.join(" and "), args.output.display());
        format!(
            "made {} from {} in {mics}; {folder}/augmented.csv lists the changes",
            report.written, report.recordings
        )
    })
}
