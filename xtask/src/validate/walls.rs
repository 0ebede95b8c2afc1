//! The level across a partition, against that of ISO 10140's relation.

use std::path::Path;

use glam::vec3;
use panaural::acoustics::{Engine, Quality, Settings, Source};
use panaural::room::RoomFile;
use panaural::signal::Band;

use crate::figures::Figures;
use crate::statistics::{mean, worst};
use crate::workshop::Workshop;

const ABSORPTION: f64 = 0.1;
const PARTITION_M2: f64 = 4.0 * 3.0;
/// Of the receiving room, which is 5 × 4 × 3 m.
const SURFACE_M2: f64 = 94.0;

pub fn measure(_: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    let mut errors_db = Vec::new();
    for reduction_db in [20.0, 30.0, 45.0, 55.0] {
        let text = format!(
            "air.absorbs = false\n[geometry]\nshoebox = [6, 4, 3]\n\
             [[spaces]]\nname = 'next'\nfloor_plan = [[6.1, 0], [11.1, 0], [11.1, 4], [6.1, 4]]\nheight = 3\n\
             [materials.lining]\nabsorption = {ABSORPTION}\nscattering = 0.7\n\
             [materials.partition]\nabsorption = {ABSORPTION}\nscattering = 0.7\nreduction_db = {reduction_db}\n\
             [surfaces]\neast = 'partition'\nnext_wall_4 = 'partition'\n'*' = 'lining'"
        );
        let engine = Engine::new(
            &RoomFile::parse(&text, Path::new("pair.toml"))?.room,
            Quality::Reference,
            Settings::default(),
        )?;
        let rays = engine.trace(&Source::omni(vec3(1.2, 1.1, 1.4)));
        let energy = |&[x, y, z]: &[f32; 3]| {
            f64::from(rays.rays_at(vec3(x, y, z)).echogram().iter().map(|bin| bin[Band::Hz1000]).sum::<f32>())
        };
        let near = mean([[4.0, 3.0, 1.2], [4.8, 1.2, 1.8], [3.5, 2.4, 2.1]].iter().map(energy));
        let far = mean([[8.0, 3.0, 1.2], [9.8, 1.2, 1.8], [8.8, 2.2, 2.1]].iter().map(energy));
        let expected_db = reduction_db - 10.0 * (PARTITION_M2 / (ABSORPTION * SURFACE_M2)).log10();
        errors_db.push(10.0 * (near / far).log10() - expected_db);
    }
    println!("       {errors_db:.2?} dB");
    figures.lower(
        "the level difference across a partition of 20 to 55 dB, against R − 10 lg(S / A): worst",
        worst(errors_db),
        "dB",
    );
    Ok(())
}
