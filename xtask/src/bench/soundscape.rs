//! The whole `soundscape` command beside pyroomacoustics and scipy, and its memory as the scenes grow in number.

use std::path::Path;
use std::process::Command;

use panaural::soundscape::Scene;
use serde_json::json;

use crate::figures::Figures;
use crate::validate::soundscape::esc10;
use crate::workshop::{Usage, Workshop, run};

/// Memory grows with the scenes that are rendered at once, so their number is fixed.
const JOBS: &str = "2";
const FULL: &str = "duration_s = 60\nrooms = [{ shoebox = [6, 4, 3], t30_s = 0.5 }]";
/// A thousand full scenes would be 11 GB.
const SHORT: &str = "duration_s = 1\nrooms = [{ shoebox = [{ uniform = [4, 7] }, 4, 3], absorption = 0.6 }]";

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let panaural = workshop.panaural()?;
    let scenes = 10;
    let alone = make(workshop, &panaural, FULL, 15, 1)?;
    figures.note("`soundscape`, a run of one scene", alone.cpu_s, "CPU s");
    let record = workshop.scratch("record.json");
    // Reading it makes its `folder` absolute, so that it can lie anywhere.
    let scene = Scene::read(workshop.scratch("scenes/records/dev-train-synth/fold3_room1_mix001.json"))?;
    std::fs::write(&record, serde_json::to_string(&scene)?)?;
    let all = make(workshop, &panaural, FULL, 15, scenes)?;
    let ours_s = all.cpu_s / scenes as f64;
    figures.note(&format!("`soundscape`, 60 s of FOA with 15 events, each of {scenes} scenes"), ours_s, "CPU s");
    figures.lower(&format!("`soundscape`, peak memory with {JOBS} scenes at once"), all.peak_mb, "MB");
    if workshop.quick {
        return Ok(());
    }
    let long_s = make(workshop, &panaural, FULL, 15, 100)?.cpu_s / 100.0;
    figures.lower("`soundscape`, a run of one scene, against each of 100", alone.cpu_s / long_s, "times");
    let peer_s: f64 =
        workshop.peer("soundscapes.py", &json!({ "record": record, "output": workshop.scratch("peer.wav") }))?;
    figures.note("pyroomacoustics and scipy, the first of those scenes", peer_s, "CPU s");
    figures.lower("`soundscape`, each of 10 scenes", 100.0 * ours_s / peer_s, "% of the peer's");

    let [few, many] = [make(workshop, &panaural, SHORT, 2, 100)?, make(workshop, &panaural, SHORT, 2, 1000)?];
    figures.note("`soundscape`, peak memory for 100 scenes of 1 s", few.peak_mb, "MB");
    figures.lower("`soundscape`, more memory for 1,000 of them", many.peak_mb - few.peak_mb, "MB");
    Ok(())
}

fn make(workshop: &Workshop, panaural: &Path, top: &str, events: usize, scenes: usize) -> anyhow::Result<Usage> {
    let (recipe, folder) = (workshop.scratch("recipe.toml"), workshop.scratch("scenes"));
    std::fs::write(&recipe, format!("scenes = {scenes}\n{top}\n{}count = {events}\nmoving = 0.5", esc10(workshop)))?;
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    run(Command::new(panaural).arg("soundscape").arg(recipe).arg("-o").arg(folder).args(["--jobs", JOBS]))
}
