use std::fmt::{self, Write};
use std::path::PathBuf;

use panaural::soundscape::score::{Layout, Options, Scores, Scores2023, Scores2024, score};

use crate::terminal::Terminal;

/// Score predictions of sound events and their directions, as the DCASE challenges of 2023 and 2024 do
#[derive(clap::Args)]
#[command(after_help = "Example:\n  panaural score predictions data/metadata_dev")]
pub struct Args {
    /// A CSV file or a folder of them, polar or Cartesian, with any distances in metres
    predicted: PathBuf,
    /// The labels of the same names, with any distances in centimetres: a file, a folder or a data set
    reference: PathBuf,
    /// How many classes there are [default: those of the data set's classes.csv, or 13]
    #[arg(long, value_name = "N")]
    classes: Option<usize>,
    /// What predictions with six columns end in [default: told from the numbers]
    #[arg(long)]
    columns: Option<Columns>,
    /// Count as the baseline's script does: only up to each file's last label, and in 2024 only classes with a pair
    #[arg(long)]
    as_baseline: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Columns {
    /// Azimuth, elevation, distance
    Polar,
    /// x, y, z
    Cartesian,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let layout = args.columns.map(|columns| match columns {
        Columns::Polar => Layout::Polar,
        Columns::Cartesian => Layout::Cartesian,
    });
    let options = Options { class_count: args.classes, layout, as_baseline: args.as_baseline };
    let scores = score(&args.predicted, &args.reference, options, &|stage, done| terminal.progress(stage, done))?;
    scores.warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.result(&scores, || fmt::from_fn(|out| write_table(out, &scores)).to_string())
}

fn write_table(out: &mut impl Write, scores: &Scores) -> fmt::Result {
    let Scores { files, class_count, present_count, of_2023, of_2024, .. } = scores;
    let cell = |figure: Option<f64>, digits: usize| {
        figure.map_or(format!("{:>7}", "-"), |figure| format!("{figure:>7.digits$}"))
    };
    let row = |out: &mut dyn Write, old: &Scores2023, new: Option<&Scores2024>, what: &str| {
        let old = [cell(old.er, 3), cell(Some(old.f), 3), cell(Some(old.le_deg), 1), cell(Some(old.lr), 3)].concat();
        let new = [(new.map(|new| new.f), 3), (new.and_then(|new| new.doae_deg), 1), (new.and_then(|new| new.rde), 3)];
        writeln!(out, "{old}  {}  {what}", new.map(|(figure, digits)| cell(figure, digits)).concat())
    };
    writeln!(out, "{:<30}{:<23}files: {files}", "   2023, by second", "  2024, by frame")?;
    writeln!(out, "     ER      F   LE °     LR        F DOAE °    RDE")?;
    row(out, &of_2023.all, of_2024.as_ref().map(|new| &new.all), &format!("all {class_count} classes"))?;
    row(out, &of_2023.present, of_2024.as_ref().map(|new| &new.present), &format!("the {present_count} present\n"))?;
    for class in of_2023.classes.iter().filter(|class| class.references > 0) {
        let what = format!("class {} {}", class.class, class.name.as_deref().unwrap_or_default());
        row(out, &class.scores, of_2024.as_ref().map(|new| &new.classes[class.class].scores), what.trim_end())?;
    }
    Ok(())
}
