//! Time and memory of the whole `scan` command on a large pair.

use std::process::Command;

use panaural::staging::{Flaws, Pair, Shot, Stage};

use crate::figures::Figures;
use crate::workshop::{Workshop, run};

const WIDTH: u32 = 5376;

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let shot = Shot { width: WIDTH, baseline_m: 0.2, flaws: Flaws::pole(), seed: 1000 };
    let Pair { top, bottom, .. } = Stage::from_seed(shot.seed).photograph(&shot);
    let photos = ["scan_top.jpg", "scan_bottom.jpg"].map(|name| workshop.scratch(name));
    for (photo, path) in [top, bottom].into_iter().zip(&photos) {
        photo.save(path)?;
    }
    let mut command = Command::new(workshop.panaural()?);
    let usage =
        run(command.arg("scan").args(photos).args(["--baseline", "0.2", "-o"]).arg(workshop.scratch("large.room")))?;
    figures.at_most("scan of a 5376 × 2688 pair: memory", usage.peak_mb, 2000.0, "MB");
    figures.note("scan of a 5376 × 2688 pair: CPU time", usage.cpu_s, "s");
    Ok(())
}
