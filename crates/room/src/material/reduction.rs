//! The sound reduction index R of the built-in walls, floors, doors and windows.

use panaural_signal::PerBand;

/// A way of building, and the materials that are taken to be its face.
pub struct Construction {
    pub description: &'static str,
    /// By octave from 63 Hz to 8 kHz.
    reduction_db: [u8; 8],
    materials: &'static [&'static str],
}

impl Construction {
    pub const SOURCE: &str = "Bies, Hansen and Howard, Engineering Noise Control, 5th edition, Table 7.6";

    pub fn behind(material: &str) -> Option<&'static Self> {
        CONSTRUCTIONS.iter().find(|construction| construction.materials.contains(&material))
    }

    pub(super) fn reduction_db(&self) -> PerBand {
        PerBand::from_fn(|band| self.reduction_db[(band as usize).min(7)].into())
    }
}

const fn built(description: &'static str, reduction_db: [u8; 8], materials: &'static [&'static str]) -> Construction {
    Construction { description, reduction_db, materials }
}

/// Where the source begins at 125 Hz, 63 Hz is 6 dB lower, by the mass law. Where it ends at 4 kHz, that value holds.
#[rustfmt::skip]
static CONSTRUCTIONS: [Construction; 12] = [
    built("a single leaf of brick, plastered", [30, 36, 37, 40, 46, 54, 57, 59],
        &["plaster", "rough_plaster", "furnished_wall", "bare_wall", "lined_wall", "ceramic_tile"]),
    built("a single leaf of brick", [24, 30, 36, 37, 37, 37, 43, 43],
        &["brick", "painted_brick", "raked_brick", "stone", "bare_masonry"]),
    built("hollow blocks, painted", [22, 30, 34, 40, 50, 50, 52, 53], &["painted_block"]),
    built("hollow blocks, unpainted", [22, 27, 32, 32, 40, 41, 45, 48], &["concrete_block"]),
    built("200 mm of concrete", [36, 42, 41, 50, 57, 60, 65, 70],
        &["concrete", "rough_concrete", "polished_concrete", "solid_ceiling", "lined_ceiling", "industrial_ceiling",
          "grid_ceiling", "hard_floor", "fitted_carpet", "linoleum", "parquet", "rubber", "carpet", "thin_carpet",
          "needle_felt"]),
    built("an empty stud wall", [13, 19, 30, 39, 44, 40, 43, 43], &["drywall"]),
    built("a stud wall with mineral wool", [22, 28, 41, 48, 49, 47, 52, 52], &["plasterboard"]),
    built("floor boards on joists, with a ceiling", [15, 18, 25, 37, 39, 45, 45, 48],
        &["wood_floor", "plasterboard_ceiling", "wood_ceiling"]),
    built("4 mm of glass", [14, 20, 22, 28, 34, 29, 28, 28], &["glass", "window", "fitted_glass"]),
    built("double glazing", [15, 22, 16, 20, 29, 31, 27, 30], &["double_glazing"]),
    built("two panes far apart", [20, 28, 30, 38, 45, 45, 53, 50], &["secondary_glazing"]),
    built("a solid wooden door, with the usual gaps", [13, 17, 21, 26, 29, 31, 34, 32], &["door", "joinery"]),
];
