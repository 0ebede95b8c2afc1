//! Derives the built-in head from the MIT KEMAR measurements.

use std::path::PathBuf;

use anyhow::Context;
use panaural::spatial::Hrtf;

use crate::workshop::repository;

/// Where Debian's package libmysofa1 puts the measurements.
pub const KEMAR_SOFA: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";

#[derive(clap::Args)]
pub struct Args {
    /// The measurements with the normal pinna, as Debian's package libmysofa1 installs them
    #[arg(default_value = KEMAR_SOFA)]
    sofa: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let table = Hrtf::read_sofa(&args.sofa).with_context(|| format!("reading {}", args.sofa.display()))?.to_table();
    let path = repository().join("crates/spatial/src/hrtf/kemar.bin");
    std::fs::write(&path, &table)?;
    println!("wrote {} bytes to {}", table.len(), path.display());
    Ok(())
}
