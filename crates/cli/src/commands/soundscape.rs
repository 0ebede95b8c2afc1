use std::fmt::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::ensure;
use panaural::soundscape::folder::{self, Options, Outcome, Shard, Summary};
use panaural::soundscape::{Dataset, Recipe, Scene};
use panaural::spatial::Part;
use serde::Serialize;

use crate::terminal::Terminal;

const PICTURES_LISTED: usize = 3;

/// Make a labelled data set for sound event localisation and detection
///
/// Run it again after an interruption, and it goes on where it stopped.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  panaural soundscape recipe.toml -o data\n  \
    panaural soundscape recipe.toml -o data --shard 2/8\n  \
    panaural soundscape recipe.toml -o data --scene 17 --pictures\n\n\
    A recipe:\n  scenes = 100\n  rooms = [{ staged = true }]\n\n  [[events]]\n  \
    folder = \"sounds\"    # one subfolder for each class\n  count = { uniform = [10, 20] }\n  moving = 0.5")]
pub struct Args {
    /// A TOML recipe, or a scene's JSON record to make that scene again
    recipe: PathBuf,
    /// The folder of the data set
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Make only every Nth scene, starting with the Ith; shards may share a folder
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Make only these scenes, counted from 1
    #[arg(long, value_name = "N", value_delimiter = ',')]
    scene: Vec<usize>,
    /// Also draw each of the scenes, as SVG
    #[arg(long)]
    pictures: bool,
    /// Give one part of each scene and stem alone, at its level in the whole; the background counts as late
    #[arg(long, value_name = "direct|early|late")]
    part: Option<Part>,
    /// How many scenes to render at once [default: one on each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    outcome: Outcome,
    warnings: Vec<String>,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let warnings = Mutex::new(Vec::new());
    let warn = |warning: String| {
        terminal.warn(&warning);
        warnings.lock().expect("no thread panics with the warnings").push(warning);
    };
    let outcome = if args.recipe.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        ensure!(args.shard.is_none() && args.scene.is_empty(), "a record is one scene; leave out --shard and --scene");
        let scene = Scene::read(&args.recipe)?;
        folder::regenerate(Scene { part: args.part.or(scene.part), ..scene }, &args.output, args.pictures)?
    } else {
        let progress = |stage: &str, done| terminal.progress(stage, done);
        let mut dataset = Dataset::open(Recipe::read(&args.recipe)?.with_part(args.part), &progress)?;
        dataset.take_warnings().into_iter().for_each(warn);
        let (shard, jobs) = (args.shard.unwrap_or_default(), args.jobs.map(NonZeroUsize::get));
        let options = Options { shard, scenes: args.scene, pictures: args.pictures, jobs, skips_summary: false };
        let outcome = folder::generate(&mut dataset, &args.output, &options, &progress);
        dataset.take_warnings().into_iter().for_each(warn);
        outcome?
    };
    outcome.summary.warnings().into_iter().for_each(warn);
    let report = Report { outcome, warnings: warnings.into_inner()? };
    terminal.result(&report, || fmt::from_fn(|out| write_report(out, &report.outcome, &args.output)).to_string())
}

fn write_report(out: &mut impl Write, outcome: &Outcome, folder: &Path) -> fmt::Result {
    let Outcome { rendered, resumed, summary, pictures } = outcome;
    let Summary { scenes, events, moving_events, interfering_events, scaled_scenes, .. } = summary;
    let listed = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
    let splits = listed(&mut summary.splits.iter().map(|(name, count)| format!("{name} {count}")));
    let overlap =
        listed(&mut summary.overlap.iter().zip(0..).map(|(share, n)| format!("{n} in {:.0} %", 100.0 * share)));
    writeln!(out, "made        {rendered} in {}; {resumed} were there already", folder.display())?;
    writeln!(
        out,
        "scenes      {scenes} ({splits}), {:.1} min; {scaled_scenes} lowered so as not to clip",
        summary.duration_s / 60.0
    )?;
    writeln!(out, "events      {events} labelled, of which {moving_events} move; {interfering_events} interfering")?;
    writeln!(out, "at a time   {overlap} of the frames")?;
    writeln!(out, "directions  {:.0} % of the sphere", 100.0 * summary.directions.sphere)?;
    pictures.iter().take(PICTURES_LISTED).try_for_each(|picture| writeln!(out, "picture     {}", picture.display()))?;
    if *events == 0 {
        return Ok(());
    }

    writeln!(out, "\nclass  events  labelled s  name")?;
    for class in summary.classes.iter().filter(|class| !class.name.is_empty()) {
        writeln!(out, "{:>5}  {:>6}  {:>10.1}  {}", class.class, class.events, class.labelled_s, class.name)?;
    }
    let cells = |cells: [String; 12]| cells.map(|cell| format!("{cell:>7}")).concat();
    writeln!(out, "\nlabels in cells of 30°, from these angles up")?;
    writeln!(out, "el\\az{}", cells(std::array::from_fn(|column| (30 * column as i32 - 180).to_string())))?;
    let mut rows = summary.directions.labels.iter().zip((-90..90).step_by(30)).rev();
    rows.try_for_each(|(row, elevation)| writeln!(out, "{elevation:>5}{}", cells(row.map(|count| count.to_string()))))
}
