//! Writes the photos of a staged room: `cargo run --release --example pair -- SEED WIDTH FOLDER`.

use std::path::Path;

use panaural_staging::{Flaws, Shot, Stage};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, seed, width, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a seed, a width in pixels and a folder".into());
    };
    let seed = seed.parse()?;
    let stage = Stage::from_seed(seed);
    let pair = stage.photograph(&Shot { width: width.parse()?, baseline_m: 0.2, flaws: Flaws::pole(), seed });
    pair.top.save(Path::new(folder).join(format!("{seed}_top.png")))?;
    pair.bottom.save(Path::new(folder).join(format!("{seed}_bottom.png")))?;
    println!("{:?}, {} m", stage.brief, stage.size_m());
    Ok(())
}
