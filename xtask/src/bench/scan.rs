//! Time and memory of the whole `scan` command, against OpenCV's matcher alone.

use std::process::Command;

use panaural::learn::image_networks::Dinov2;
use panaural::panorama::resize;
use panaural::staging::{Building, Catalogue, DEBIAN_FURNITURE, Flaws, Floor, Pair, Share, Shot, Stage};
use serde_json::{Value, json};

use crate::figures::Figures;
use crate::workshop::{Usage, Workshop, run};

const SEED: u64 = 1000;
const BASELINE_M: f32 = 0.2;
/// As in the benchmark of `depth`.
const NEAREST_M: f32 = 0.5;
const RUNS: usize = 3;
const POSITIONS: usize = 10;

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    // The download, if there is one, is not timed.
    Dinov2::FILE.load(None, &|_, _| Ok(()))?;
    let (stage, _) = Stage::decorated(SEED, &Catalogue::read(DEBIAN_FURNITURE.as_ref(), Share::HeldOut)?);
    let Pair { top, bottom, .. } =
        stage.photograph(&Shot { width: 2048, baseline_m: BASELINE_M, flaws: Flaws::pole(), seed: SEED });
    let (panaural, photos) =
        (workshop.panaural()?, ["scan_top.jpg", "scan_bottom.jpg"].map(|name| workshop.scratch(name)));
    let scan = |width: u32| -> anyhow::Result<Usage> {
        for (photo, path) in [&top, &bottom].into_iter().zip(&photos) {
            resize(photo, width, width / 2).save(path)?;
        }
        let mut command = Command::new(&panaural);
        command.arg("scan").args(&photos).args(["--baseline", &BASELINE_M.to_string(), "--force", "-o"]);
        run(command.arg(workshop.scratch("timed.room")))
    };

    let large = scan(5376)?;
    figures.note("scan of a 5376 × 2688 pair", large.cpu_s, "CPU s");
    figures.lower("scan of a 5376 × 2688 pair: memory", large.peak_mb, "MB");
    let runs = (0..RUNS).map(|_| scan(2048)).collect::<anyhow::Result<Vec<_>>>()?;
    let cpu_s = runs.iter().map(|usage| usage.cpu_s).fold(f64::MAX, f64::min);
    let size = stage.size_m();
    figures.note(&format!("scan of a 2048 × 1024 pair, in a room of {:.1} × {:.1} m", size.x, size.y), cpu_s, "CPU s");
    figures.lower(
        "scan of a 2048 × 1024 pair: memory",
        runs.iter().map(|usage| usage.peak_mb).fold(0.0, f64::max),
        "MB",
    );
    if !workshop.quick {
        tour(workshop, figures)?;
        let request = json!({
            "task": "time", "top": photos[0], "bottom": photos[1], "baseline_m": BASELINE_M, "nearest_m": NEAREST_M, "runs": RUNS,
        });
        let peer = workshop.peer::<Value>("opencv_stereo.py", &request)?["cpu_s"].as_f64().unwrap_or(f64::NAN);
        figures.note("OpenCV's StereoSGBM on that pair", peer, "CPU s");
        figures.lower("the whole scan against OpenCV's matcher", cpu_s / peer, "×");
    }
    Ok(())
}

/// Single photos of a staged L-shaped room.
fn tour(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let Building { stage, positions, .. } = Building::new(Floor::LShaped, SEED, None);
    let mut paths = Vec::new();
    for (number, shift) in (0..POSITIONS).map(|number| (number, 0.25 * (number / positions.len()) as f32)) {
        let position = positions[number % positions.len()] + shift * glam::Vec3::X;
        let shot = Shot { width: 2048, baseline_m: 0.0, flaws: Flaws::pole(), seed: SEED + number as u64 };
        paths.push(workshop.scratch(&format!("position_{number}.jpg")));
        stage.single_photo(position, &shot).0.save(&paths[number])?;
    }
    let scan = |paths: &[std::path::PathBuf]| {
        let mut command = Command::new(workshop.panaural()?);
        command.arg("scan").args(paths).args(["--camera-height", &positions[0].z.to_string(), "--force", "-o"]);
        run(command.arg(workshop.scratch("tour.room")))
    };
    let (one, all) = (scan(&paths[..1])?, scan(&paths)?);
    figures.note("scan of a single photo", one.cpu_s, "CPU s");
    figures.lower(&format!("scan of {POSITIONS} positions against that"), all.cpu_s / one.cpu_s, "×");
    figures.lower(&format!("scan of {POSITIONS} positions: memory"), all.peak_mb, "MB");
    Ok(())
}
