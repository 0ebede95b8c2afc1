use std::fmt::{self, Write};

use panaural::room::material::{BUILT_IN, Construction};
use panaural::room::{Class, Material};
use panaural::signal::{Band, PerBand};
use serde::Serialize;

use crate::terminal::Terminal;

/// The bands that published tables cover.
const SHOWN_BANDS: [Band; 6] = [Band::Hz125, Band::Hz250, Band::Hz500, Band::Hz1000, Band::Hz2000, Band::Hz4000];

/// List the built-in materials, and the default of each class
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  panaural materials\n  panaural materials carpet --scattering")]
pub struct Args {
    /// Show only the materials that have this in their name or description
    word: Option<String>,
    /// Show scattering in place of absorption
    #[arg(long)]
    scattering: bool,
    /// Show the sound reduction of the walls, doors and windows
    #[arg(long, conflicts_with = "scattering")]
    reduction: bool,
}

#[derive(Serialize)]
struct Listing {
    bands_hz: PerBand<u32>,
    materials: Vec<Entry>,
    classes: Vec<ClassEntry>,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    description: &'static str,
    /// Of the absorption.
    source: &'static str,
    absorption: PerBand,
    scattering: PerBand,
    reduction_db: Option<PerBand>,
    /// What the reduction is that of.
    construction: Option<&'static str>,
}

#[derive(Serialize)]
struct ClassEntry {
    class: Class,
    material: String,
    paper_material: String,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let word = args.word.unwrap_or_default().to_lowercase();
    let is_wanted = |text: &str| text.to_lowercase().replace('_', " ").contains(&word.replace('_', " "));
    let materials =
        BUILT_IN.iter().filter(|entry| is_wanted(entry.name) || is_wanted(entry.description)).map(|entry| {
            let Material { absorption, scattering, reduction_db, .. } = entry.material();
            Entry {
                name: entry.name,
                description: entry.description,
                source: entry.source.citation(),
                absorption,
                scattering,
                reduction_db,
                construction: Construction::behind(entry.name).map(|construction| construction.description),
            }
        });
    let classes = Class::ALL.into_iter().filter(|class| is_wanted(class.name())).map(|class| ClassEntry {
        class,
        material: class.default_material().name,
        paper_material: class.paper_material().name,
    });
    let listing = Listing {
        bands_hz: PerBand::from_fn(Band::nominal_hz),
        materials: materials.collect(),
        classes: classes.collect(),
    };
    if listing.materials.is_empty() && listing.classes.is_empty() {
        Material::built_in(&word)?;
    }
    let write = |out: &mut fmt::Formatter| {
        if args.reduction { write_reductions(out, &listing) } else { write_listing(out, &listing, args.scattering) }
    };
    terminal.result(&listing, || fmt::from_fn(write).to_string())
}

fn write_heading(out: &mut impl Write, title: &str) -> fmt::Result {
    writeln!(out, "{title:<24}{}", SHOWN_BANDS.map(|band| format!("{:>5}", band.nominal_hz())).concat())
}

fn write_reductions(out: &mut impl Write, listing: &Listing) -> fmt::Result {
    write_heading(out, "reduction in dB at Hz")?;
    for entry in &listing.materials {
        let Some((reduction_db, construction)) = entry.reduction_db.zip(entry.construction) else { continue };
        writeln!(
            out,
            "{:<24}{}  {construction}",
            entry.name,
            SHOWN_BANDS.map(|band| format!("{:>5.0}", reduction_db[band])).concat()
        )?;
    }
    writeln!(out, "\nFrom {}. Other materials let no sound through.", Construction::SOURCE)
}

fn write_listing(out: &mut impl Write, listing: &Listing, shows_scattering: bool) -> fmt::Result {
    write_heading(out, if shows_scattering { "scattering at Hz" } else { "absorption at Hz" })?;
    let mut sources = Vec::new();
    for entry in &listing.materials {
        let values = if shows_scattering { entry.scattering } else { entry.absorption };
        let number = 1 + sources.iter().position(|&source| source == entry.source).unwrap_or_else(|| {
            sources.push(entry.source);
            sources.len() - 1
        });
        let cells = SHOWN_BANDS.map(|band| format!("{:>5.2}", values[band])).concat();
        writeln!(out, "{:<24}{cells}  {} [{number}]", entry.name, entry.description)?;
    }
    writeln!(out, "\nAbsorption is from:")?;
    (1..).zip(sources).try_for_each(|(number, source)| writeln!(out, "[{number}] {source}"))?;
    writeln!(out, "Scattering is panaural's estimate, from the depth of each surface's relief.")?;
    if !listing.classes.is_empty() {
        writeln!(out, "\n{:<10} {:<14} default", "class", "in Kim et al.")?;
    }
    for entry in &listing.classes {
        writeln!(out, "{:<10} {:<14} {}", entry.class.name(), entry.paper_material, entry.material)?;
    }
    Ok(())
}
