//! The project's chores: measuring its figures, and deriving the data that it embeds.

mod bench;
mod figures;
mod fit;
mod hrtf;
mod layout;
mod statistics;
mod validate;
mod workshop;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::figures::{Figures, Record};
use crate::workshop::Workshop;

#[derive(Parser)]
enum Task {
    /// Measure accuracy, and fail if a figure is worse than the record
    Validate(Selection),
    /// Measure CPU time and memory beside the peers, and fail if a figure is worse than the record
    Bench(Selection),
    /// Make the tables of docs/figures.md from the record
    Tables,
    /// Fit the materials of finishes and furniture to measured rooms, and write their table
    Fit(fit::Args),
    /// Derive the embedded HRTF table from the MIT KEMAR measurements
    Hrtf(hrtf::Args),
    /// Train the embedded networks that read a room's layout from a photo
    Layout(layout::Args),
}

#[derive(clap::Args)]
struct Selection {
    /// The parts to measure; all of them if none is named
    parts: Vec<Part>,
    /// Measure only what is fast and needs no peer
    #[arg(long)]
    quick: bool,
    /// Write what is measured into the record, better or worse
    #[arg(long)]
    record: bool,
    /// The folder of real data
    #[arg(long, default_value = "../shared/data")]
    data: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Depth,
    Footage,
    Scan,
    Unkind,
    Analysis,
    Acoustics,
    Engine,
    Waves,
    Advice,
    Networks,
    Microphones,
    Motion,
    Soundscape,
    Completion,
    Materials,
    Measuring,
    Synthesis,
    Reverberation,
    Viewer,
    Listening,
    OnePhoto,
    Tours,
    Walls,
    Live,
    Scale,
    Python,
}

type Measure = fn(&Workshop, &mut Figures) -> anyhow::Result<()>;

const WITHOUT_DATA: [Part; 8] =
    [Part::Walls, Part::Live, Part::Scan, Part::Engine, Part::Waves, Part::Networks, Part::Completion, Part::Motion];

const VALIDATIONS: &[(Part, Measure)] = &[
    (Part::Depth, validate::depth::measure),
    (Part::Footage, validate::footage::measure),
    (Part::Scan, validate::scan::measure),
    (Part::Unkind, validate::unkind::measure),
    (Part::Analysis, validate::analysis::measure),
    (Part::Acoustics, validate::acoustics::measure),
    (Part::Engine, validate::engine::measure),
    (Part::Waves, validate::waves::measure),
    (Part::Advice, validate::advice::measure),
    (Part::Networks, validate::networks::measure),
    (Part::Microphones, validate::microphones::measure),
    (Part::Soundscape, validate::soundscape::measure),
    (Part::Completion, validate::completion::measure),
    (Part::Materials, validate::materials::measure),
    (Part::Measuring, validate::measuring::measure),
    (Part::Synthesis, validate::synthesis::measure),
    (Part::Reverberation, validate::reverberation::measure),
    (Part::Listening, validate::listening::measure),
    (Part::OnePhoto, validate::one_photo::measure),
    (Part::Tours, validate::tours::measure),
    (Part::Walls, validate::walls::measure),
    (Part::Live, validate::live::measure),
];

const BENCHMARKS: &[(Part, Measure)] = &[
    (Part::Depth, bench::depth::measure),
    (Part::Footage, bench::footage::measure),
    (Part::Scan, bench::scan::measure),
    (Part::Acoustics, bench::acoustics::measure),
    (Part::Motion, bench::motion::measure),
    (Part::Live, bench::live::measure),
    (Part::Soundscape, bench::soundscape::measure),
    (Part::Viewer, bench::viewer::measure),
    (Part::Measuring, bench::measuring::measure),
    (Part::Synthesis, bench::synthesis::measure),
    (Part::Scale, bench::scale::measure),
    (Part::Python, bench::python::measure),
];

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Validate(selection) => measure("validate", VALIDATIONS, selection),
        Task::Bench(selection) => measure("bench", BENCHMARKS, selection),
        Task::Tables => Record::read()?.write(),
        Task::Fit(args) => fit::run(args),
        Task::Hrtf(args) => hrtf::run(args),
        Task::Layout(args) => layout::run(args),
    }
}

fn measure(task: &str, available: &[(Part, Measure)], selection: Selection) -> anyhow::Result<()> {
    // Otherwise the run would measure nothing, and pass.
    if let Some(part) = selection.parts.iter().find(|&part| available.iter().all(|(known, _)| known != part)) {
        anyhow::bail!("`{}` is measured only by the other of `validate` and `bench`", part.name());
    }
    let workshop = Workshop::new(selection.data, selection.quick)?;
    let mut worse = 0;
    for (part, measure) in
        available.iter().filter(|(part, _)| selection.parts.is_empty() || selection.parts.contains(part))
    {
        let run = format!("{task} {}{}", part.name(), if selection.quick { " --quick" } else { "" });
        if !workshop.data.is_dir() && !WITHOUT_DATA.contains(part) {
            println!("# {run} is skipped: there is no data folder at {}; name it with --data", workshop.data.display());
            continue;
        }
        println!("# {run}");
        let known = Record::read()?;
        let mut figures = Figures::new(&known, run);
        measure(&workshop, &mut figures)?;
        let (measured, count) = figures.finish();
        if selection.record {
            // Another run may have written since this one began.
            let mut record = Record::read()?;
            record.replace(measured);
            record.write()?;
        }
        worse += count;
    }
    anyhow::ensure!(
        worse == 0 || selection.record,
        "{worse} figures are worse than the record; if that is meant, add --record"
    );
    Ok(())
}

impl Part {
    fn name(self) -> String {
        self.to_possible_value().expect("every part has a name").get_name().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_that_the_task_lacks_does_not_pass() {
        let selection = Selection { parts: vec![Part::Motion], quick: true, record: false, data: ".".into() };
        assert!(measure("validate", VALIDATIONS, selection).unwrap_err().to_string().contains("`motion`"));
    }
}
