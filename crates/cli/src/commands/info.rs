use std::fmt::{self, Write};
use std::path::PathBuf;

use glam::Vec3;
use panaural::output::write_text;
use panaural::report::RoomReport;
use panaural::room::RoomFile;
use panaural::scanning::plan_svg;
use panaural::signal::PerBand;

use super::bands::{times, write_row, write_shares};
use crate::terminal::Terminal;

/// Show what a room is: its size, surfaces, positions and decay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  panaural info office.room")]
pub struct Args {
    /// A room's folder, its TOML file, or an OBJ, glTF, PLY or STL mesh
    room: PathBuf,
    /// Draw the floor plan, with the names of its walls and furniture
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    args.plot.iter().try_for_each(|path| crate::outputs::check_ending(path, "svg", [&args.room]))?;
    terminal.progress("opening the room", 0.0)?;
    let file = RoomFile::open(&args.room)?;
    terminal.progress("tracing rays", 0.3)?;
    let mut report = RoomReport::of(&file.room)?;
    if let Some(path) = &args.plot {
        write_text(path, &plan_svg(&file, &report, &[])?)?;
    }
    report.warnings.splice(0..0, file.warnings);
    report.warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.result(&report, || render(&report))
}

/// The report as text, without its warnings.
pub fn render(report: &RoomReport) -> String {
    let text = fmt::from_fn(|out| {
        write_summary(out, report)?;
        write_surfaces(out, report)?;
        let surfaces = report.surfaces.iter().map(|surface| (surface.name.as_str(), surface.absorption_share));
        write_shares(out, surfaces.chain([("objects", report.objects_share), ("air", report.air_share)]))?;
        write_rooms(out, report)?;
        write_decay(out, report)
    });
    text.to_string()
}

fn point(point: Vec3) -> String {
    format!("{:.2},{:.2},{:.2}", point.x, point.y, point.z)
}

fn sides(size: Vec3) -> String {
    format!("{:.2} × {:.2} × {:.2} m", size.x, size.y, size.z)
}

fn write_summary(out: &mut impl Write, report: &RoomReport) -> fmt::Result {
    let ([min, max], air) = (report.bounds_m, report.air);
    writeln!(out, "size      {}", sides(report.size_m))?;
    writeln!(out, "volume    {:.1} m³", report.volume_m3)?;
    writeln!(out, "mesh      {} triangles, from {} to {}", report.triangles, point(min), point(max))?;
    writeln!(out, "air       {} °C, {} % humidity", air.temperature_c, air.humidity_percent)?;
    let camera = report.camera.map(|position| ("camera", position));
    let named = report.positions.iter().map(|(name, &position)| (name.as_str(), position));
    let others = named.filter(|(name, _)| !["source", "listener"].contains(name));
    for (name, position) in
        [("source", report.source), ("listener", report.listener)].into_iter().chain(camera).chain(others)
    {
        writeln!(out, "{name:<9} {}", point(position))?;
    }
    Ok(())
}

fn write_surfaces(out: &mut impl Write, report: &RoomReport) -> fmt::Result {
    let width = report.surfaces.iter().map(|surface| surface.name.chars().count()).fold("surface".len(), usize::max);
    let has_confidence = report.surfaces.iter().any(|surface| surface.confidence.is_some());
    let cell = |text: &str| if has_confidence { format!("{text:>10}  ") } else { String::new() };
    writeln!(out, "\n{:<width$}  {:<9}  {:>8}  {}material", "surface", "class", "area m²", cell("confidence"))?;
    for surface in &report.surfaces {
        let class = surface.class.map_or("-", |class| class.name());
        let confidence = cell(&surface.confidence.map_or("-".into(), |confidence| format!("{confidence:.2}")));
        writeln!(
            out,
            "{:<width$}  {class:<9}  {:>8.2}  {confidence}{}",
            surface.name, surface.area_m2, surface.material
        )?;
    }
    Ok(())
}

fn write_rooms(out: &mut impl Write, report: &RoomReport) -> fmt::Result {
    for (room, number) in report.rooms.iter().zip(1..) {
        write!(out, "\nclosed room {number}: {}, {:.1} m³", sides(room.size_m), room.volume_m3)?;
        match room.source.zip(room.listener) {
            Some((source, listener)) => writeln!(out, ", from {} to {}", point(source), point(listener))?,
            None => writeln!(out)?,
        }
        write_row(out, "band Hz", report.bands_hz.map(|hz| hz.to_string()))?;
        write_row(out, "Eyring s", times(room.eyring_s, "∞"))?;
        write_row(out, "traced T30 s", times(room.t30_s, "-"))?;
    }
    match report.rooms.iter().position(|room| room.source == Some(report.source)) {
        Some(place) => writeln!(out, "\nThe source is in room {}, whose decay follows.", place + 1),
        None => Ok(()),
    }
}

fn write_decay(out: &mut impl Write, report: &RoomReport) -> fmt::Result {
    let mut row = |label: &str, cells: PerBand<String>| write_row(out, label, cells);
    row("\nband Hz        ", report.bands_hz.map(|hz| hz.to_string()))?;
    row("mean absorption", report.mean_absorption.map(|absorption| format!("{absorption:.2}")))?;
    row("Sabine s", times(report.sabine_s, "∞"))?;
    row("Eyring s", times(report.eyring_s, "∞"))?;
    row("traced T30 s", times(report.t30_s, "-"))?;
    if let Some(range) = report.t30_range_s {
        row("  likely from", times(range.map(|ends| ends.map(|[shortest, _]| shortest)), "-"))?;
        row("  up to", times(range.map(|ends| ends.map(|[_, longest]| longest)), "-"))?;
    }
    if let Some(asked) = report.asked_t30_s {
        row("asked T30 s", times(asked, "-"))?;
    }
    match report.schroeder_hz {
        Some(hz) => {
            writeln!(out, "\nBelow about {hz:.0} Hz the room is too small for rays: single modes stand out there.")
        }
        None => writeln!(out, "\nNothing absorbs, so sound never dies away."),
    }
}
