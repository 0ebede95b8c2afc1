use std::path::PathBuf;

use anyhow::ensure;
use panaural::generative::synthesis::{Levels, Model, Target};
use panaural::output::Draft;
use panaural::synthesis::{Subject, read_recording, write_sound};
use serde_json::json;

use super::synth::Voice;
use crate::outputs::check_wav;
use crate::terminal::Terminal;

/// Give a recording another sound, and keep its timing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  panaural convert imitation.wav --to dog -o bark.wav\n  \
    panaural convert street.flac --to storm -o storm.wav\n  \
    panaural convert imitation.wav --like horn.wav -o horns.wav")]
pub struct Args {
    /// An imitation by voice, or any other recording
    recording: PathBuf,
    /// The label or the scene whose sound it takes on; `synth --list` names them
    #[arg(long, visible_alias = "label", value_name = "LABEL", required_unless_present = "like")]
    to: Option<String>,
    /// A recording whose sound it takes on
    #[arg(long, visible_alias = "example", value_name = "FILE", conflicts_with = "to")]
    like: Option<PathBuf>,
    /// Keep the pauses as quiet as they are, even for a sound such as rain that has none
    #[arg(long)]
    exact: bool,
    /// The WAV file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    voice: Voice,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let Voice { seed, rate, .. } = args.voice;
    check_wav(&args.output, [&args.recording, &args.voice.model].into_iter().chain(&args.like))?;
    let model = Model::open(&args.voice.model)?;
    let to = args.to.as_deref().unwrap_or_default();
    ensure!(!PathBuf::from(to).is_file() || model.label(to).is_ok(), "--to takes a label; give {to} with --like");
    let subject = args.to.as_deref().map(|name| Subject::named(&model, name)).transpose()?;
    let (recording, example) =
        (read_recording(&args.recording)?, args.like.as_deref().map(read_recording).transpose()?);
    let target = match (&example, &subject) {
        (Some(example), _) => Target::Example(example),
        (None, Some(Subject::Scene { cast, .. })) => Target::Scene(cast),
        (None, _) => Target::Label(to),
    };
    let draft = Draft::new(&args.output)?;
    let levels = if args.exact { Levels::Exact } else { Levels::Fitted };
    let sound = model.convert(&recording, target, levels, seed, &|done| terminal.progress("converting", done))?;
    write_sound(&sound, rate, draft)?;
    let report = json!({
        "file": args.output.display().to_string(),
        "label": subject.as_ref().map(Subject::name),
        "duration_s": sound.duration_s(),
        "sample_rate": rate.unwrap_or(sound.rate()),
    });
    terminal.result(&report, || format!("Wrote {} ({:.2} s)", args.output.display(), sound.duration_s()))
}
