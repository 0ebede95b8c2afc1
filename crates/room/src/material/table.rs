//! The built-in materials.

use panaural_signal::{Band, PerBand};

use self::Source::*;
use super::{Construction, Material, bass, fitted};

/// Where a material's absorption comes from. Its scattering is this project's estimate, or fitted with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Vorlaender,
    ResonanceAudio,
    SteamAudio,
    Fit,
    Estimate,
    Definition,
}

impl Source {
    pub fn citation(self) -> &'static str {
        match self {
            Vorlaender => "Vorländer, Auralization (2008), annex, as pyroomacoustics tabulates it",
            ResonanceAudio => "Resonance Audio's presets",
            SteamAudio => "Steam Audio's presets",
            Fit => "published values, fitted by panaural to the decay of measured rooms",
            Estimate => "panaural's estimate, not a measurement",
            Definition => "by definition",
        }
    }
}

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub description: &'static str,
    pub source: Source,
    /// By octave from 125 Hz, as far as the source goes.
    absorption: &'static [f32],
    scattering: Scattering,
}

#[derive(Debug)]
enum Scattering {
    /// The depth in metres of the relief that a flat model of the surface leaves out.
    OfRelief(f32),
    /// As the absorption is.
    ByOctave(&'static [f32]),
}

impl BuiltIn {
    pub fn find(name: &str) -> Option<&'static BuiltIn> {
        BUILT_IN.iter().find(|entry| entry.name == name)
    }

    pub fn material(&self) -> Material {
        let scattering = match self.scattering {
            Scattering::OfRelief(depth_m) => scattering_of_relief(depth_m),
            Scattering::ByOctave(values) => from_125_hz(values),
        };
        let mut absorption = from_125_hz(self.absorption);
        absorption[Band::Hz63] = bass::at_63_hz(self.name, absorption[Band::Hz125], absorption[Band::Hz250]);
        let reduction_db = Construction::behind(self.name).map(Construction::reduction_db);
        Material { reduction_db, ..Material::new(self.name, absorption, scattering) }
    }
}

/// From values by octave from 125 Hz. Beyond the ends, the end values hold.
pub fn from_125_hz(values: &[f32]) -> PerBand {
    PerBand::from_fn(|band| values[(band as usize).saturating_sub(Band::Hz125 as usize).min(values.len() - 1)])
}

/// The standard deviation of the logarithm of T30, in a room that has the fitted materials in the right places.
pub(crate) fn error_of_fit() -> PerBand {
    from_125_hz(fitted::LEFT_OUT_ERROR)
}

/// Half the root of depth over wavelength, the law that the BRAS benchmark's estimates follow. Even a smooth surface
/// has edges and is not quite plane, so it scatters 5 %.
pub fn scattering_of_relief(depth_m: f32) -> PerBand {
    PerBand::from_fn(|band| (0.5 * (depth_m * band.centre_hz() as f32 / 343.0).sqrt()).clamp(0.05, 0.9))
}

/// The scattering of a material that gives none: that of a wall with a little relief.
pub(crate) fn usual_scattering() -> PerBand {
    scattering_of_relief(RELIEF)
}

const FLAT: f32 = 0.005;
const TEXTURED: f32 = 0.015;
const RELIEF: f32 = 0.05;
const FOLDED: f32 = 0.1;
const BULKY: f32 = 0.3;
const DEEP: f32 = 0.5;

const fn row(
    name: &'static str,
    source: Source,
    relief_m: f32,
    absorption: &'static [f32],
    description: &'static str,
) -> BuiltIn {
    BuiltIn { name, description, source, absorption, scattering: Scattering::OfRelief(relief_m) }
}

const fn fit(name: &'static str, [absorption, scattering]: fitted::Fitted, description: &'static str) -> BuiltIn {
    BuiltIn { name, description, source: Fit, absorption, scattering: Scattering::ByOctave(scattering) }
}

#[rustfmt::skip]
pub static BUILT_IN: &[BuiltIn] = &[
    // Masonry and other hard surfaces
    row("plaster", Vorlaender, FLAT, &[0.02, 0.02, 0.03, 0.03, 0.04, 0.05, 0.05],
        "hard plaster on masonry"),
    row("rough_plaster", Vorlaender, TEXTURED, &[0.02, 0.03, 0.04, 0.05, 0.04, 0.03, 0.02],
        "lime wash with a coarse finish"),
    row("concrete", Vorlaender, FLAT, &[0.01, 0.01, 0.02, 0.02, 0.02, 0.05, 0.05],
        "bare concrete, cast smooth"),
    row("rough_concrete", Vorlaender, TEXTURED, &[0.02, 0.03, 0.03, 0.03, 0.04, 0.07, 0.07],
        "bare concrete with a coarse face"),
    row("polished_concrete", ResonanceAudio, FLAT, &[0.01, 0.01, 0.015, 0.02, 0.02, 0.02],
        "ground and sealed concrete"),
    row("concrete_block", ResonanceAudio, TEXTURED, &[0.36, 0.44, 0.31, 0.29, 0.39, 0.25],
        "porous blockwork, unpainted"),
    row("painted_block", ResonanceAudio, TEXTURED, &[0.1, 0.05, 0.06, 0.07, 0.09, 0.08],
        "blockwork sealed by paint"),
    row("brick", ResonanceAudio, TEXTURED, &[0.03, 0.03, 0.03, 0.04, 0.05, 0.07],
        "exposed brickwork"),
    row("painted_brick", Vorlaender, FLAT, &[0.01, 0.01, 0.02, 0.02, 0.02, 0.02, 0.02],
        "painted brickwork, joints flush"),
    row("raked_brick", Vorlaender, RELIEF, &[0.08, 0.09, 0.12, 0.16, 0.22, 0.24, 0.24],
        "brickwork with joints 10 mm deep"),
    row("stone", Vorlaender, TEXTURED, &[0.02, 0.02, 0.03, 0.04, 0.05, 0.05, 0.05],
        "limestone masonry"),
    row("marble", Vorlaender, FLAT, &[0.01, 0.01, 0.01, 0.02, 0.02, 0.02, 0.02],
        "polished stone"),
    row("ceramic_tile", Vorlaender, FLAT, &[0.01, 0.01, 0.01, 0.02, 0.02, 0.02, 0.02],
        "glazed tiles on a wall or floor"),
    row("metal", ResonanceAudio, FLAT, &[0.04, 0.04, 0.05, 0.05, 0.05, 0.07],
        "stiff sheet metal"),
    row("water", ResonanceAudio, FLAT, &[0.008, 0.008, 0.013, 0.015, 0.02, 0.025],
        "the surface of a pool"),
    // Light walls, wood and glass
    row("plasterboard", Vorlaender, FLAT, &[0.15, 0.1, 0.06, 0.04, 0.04, 0.05, 0.05],
        "stud wall, two 13 mm boards, mineral wool within"),
    row("furnished_wall", Estimate, FOLDED, &[0.15, 0.12, 0.1, 0.09, 0.09, 0.1],
        "a wall with its doors, radiators, pictures and shelves"),
    row("drywall", ResonanceAudio, FLAT, &[0.29, 0.1, 0.05, 0.04, 0.07, 0.09],
        "stud wall of light boards"),
    row("wood", Vorlaender, FLAT, &[0.18, 0.12, 0.1, 0.09, 0.08, 0.07, 0.07],
        "16 mm boards on 40 mm battens"),
    row("wood_panel", Vorlaender, FLAT, &[0.27, 0.23, 0.22, 0.15, 0.1, 0.07, 0.06],
        "12 mm boards over a frame"),
    row("plywood", Vorlaender, FLAT, &[0.42, 0.21, 0.1, 0.08, 0.06, 0.06],
        "thin sheets over a cavity"),
    row("door", Vorlaender, TEXTURED, &[0.14, 0.1, 0.06, 0.08, 0.1, 0.1, 0.1],
        "a door of solid wood"),
    row("glass", Vorlaender, FLAT, &[0.08, 0.04, 0.03, 0.03, 0.02, 0.02, 0.02],
        "one 3 mm pane"),
    row("window", Vorlaender, RELIEF, &[0.1, 0.05, 0.04, 0.03, 0.03, 0.03, 0.03],
        "a glazed window in its frame"),
    row("double_glazing", Vorlaender, TEXTURED, &[0.1, 0.07, 0.05, 0.03, 0.02, 0.02, 0.02],
        "two panes 10 mm apart"),
    row("secondary_glazing", Vorlaender, TEXTURED, &[0.15, 0.05, 0.03, 0.03, 0.02, 0.02, 0.02],
        "two panes over 30 mm apart"),
    row("leaded_glass", Vorlaender, TEXTURED, &[0.3, 0.2, 0.14, 0.1, 0.05, 0.05],
        "small panes set in lead"),
    // Floors
    row("carpet", Vorlaender, TEXTURED, &[0.03, 0.09, 0.25, 0.31, 0.33, 0.44, 0.44],
        "6 mm pile on a closed-cell backing"),
    row("thin_carpet", Vorlaender, FLAT, &[0.02, 0.04, 0.08, 0.2, 0.35, 0.4],
        "low pile glued to concrete"),
    row("thick_carpet", Vorlaender, TEXTURED, &[0.08, 0.08, 0.3, 0.6, 0.75, 0.8, 0.8],
        "9 mm pile over felt"),
    row("padded_carpet", Vorlaender, TEXTURED, &[0.08, 0.24, 0.57, 0.69, 0.71, 0.73],
        "heavy carpet over felt or foam rubber"),
    row("needle_felt", Vorlaender, FLAT, &[0.02, 0.02, 0.05, 0.15, 0.3, 0.4, 0.4],
        "5 mm felt glued to concrete"),
    row("rug", Vorlaender, TEXTURED, &[0.09, 0.08, 0.21, 0.26, 0.27, 0.37],
        "soft 10 mm pile on a hard floor"),
    row("rubber", Vorlaender, FLAT, &[0.04, 0.04, 0.08, 0.12, 0.1, 0.1],
        "5 mm rubber flooring on concrete"),
    row("linoleum", Vorlaender, FLAT, &[0.02, 0.03, 0.03, 0.03, 0.03, 0.02],
        "linoleum, vinyl or cork on concrete"),
    row("parquet", ResonanceAudio, FLAT, &[0.04, 0.04, 0.07, 0.06, 0.06, 0.07],
        "wood blocks on concrete"),
    row("wood_floor", Vorlaender, FLAT, &[0.1, 0.07, 0.06, 0.06, 0.06, 0.06],
        "two layers of boards over a void"),
    row("sprung_floor", Vorlaender, FLAT, &[0.09, 0.06, 0.05, 0.05, 0.05, 0.04],
        "33 mm of boards on sleepers"),
    row("grass", ResonanceAudio, RELIEF, &[0.15, 0.25, 0.4, 0.55, 0.6, 0.6],
        "a lawn"),
    // Ceilings
    row("acoustic_tile", Vorlaender, TEXTURED, &[0.49, 0.53, 0.53, 0.75, 0.92, 0.99],
        "fissured mineral tiles in a suspended grid"),
    row("absorbent_tile", ResonanceAudio, TEXTURED, &[0.7, 0.66, 0.72, 0.92, 0.88, 0.75],
        "highly absorbent ceiling tiles"),
    row("plasterboard_ceiling", Vorlaender, TEXTURED, &[0.2, 0.15, 0.1, 0.08, 0.04, 0.02],
        "boards under a deep void"),
    row("wood_ceiling", ResonanceAudio, TEXTURED, &[0.15, 0.11, 0.1, 0.07, 0.06, 0.07],
        "a boarded ceiling"),
    row("perforated_plasterboard", Vorlaender, TEXTURED, &[0.45, 0.55, 0.6, 0.9, 0.86, 0.75],
        "16 % open, hung 300 mm down"),
    row("perforated_metal", Vorlaender, TEXTURED, &[0.48, 0.97, 1.0, 0.97, 1.0, 1.0, 1.0],
        "cassettes with mineral wool, 200 mm void"),
    row("metal_slats", Vorlaender, RELIEF, &[0.59, 0.8, 0.82, 0.65, 0.27, 0.23],
        "85 mm slats under absorbent, 350 mm void"),
    row("baffles", Vorlaender, BULKY, &[0.25, 0.45, 0.8, 0.9, 0.85, 0.8],
        "foam 400 mm deep, hung every 400 mm"),
    row("sparse_baffles", Vorlaender, BULKY, &[0.2, 0.3, 0.6, 0.75, 0.7, 0.7],
        "foam 400 mm deep, hung every 700 mm"),
    // Curtains
    row("curtain", Vorlaender, FOLDED, &[0.3, 0.45, 0.65, 0.56, 0.59, 0.71, 0.71],
        "cotton of 0.5 kg/m², gathered, 130 mm off the wall"),
    row("light_curtain", Vorlaender, RELIEF, &[0.03, 0.12, 0.15, 0.27, 0.37, 0.42],
        "cotton of 0.33 kg/m², almost flat"),
    row("heavy_curtain", ResonanceAudio, FOLDED, &[0.14, 0.35, 0.55, 0.72, 0.7, 0.65],
        "heavy drapes"),
    row("folded_curtain", Vorlaender, FOLDED, &[0.12, 0.6, 0.98, 1.0, 1.0, 1.0, 1.0],
        "deep folds, 150 mm off the wall"),
    row("velvet", Vorlaender, TEXTURED, &[0.05, 0.12, 0.35, 0.45, 0.38, 0.36, 0.36],
        "velvet pulled flat"),
    row("blinds", Vorlaender, FOLDED, &[0.03, 0.09, 0.24, 0.46, 0.79, 0.76],
        "vertical slats, half open"),
    // Treatment
    row("acoustic_panel", Vorlaender, TEXTURED, &[0.21, 0.66, 1.0, 1.0, 0.97, 0.98, 0.98],
        "dense rock wool wrapped in fabric"),
    row("acoustic_foam", Vorlaender, RELIEF, &[0.12, 0.33, 0.83, 0.97, 0.98, 0.95],
        "melamine wedges"),
    row("acoustic_plaster", Vorlaender, FLAT, &[0.17, 0.36, 0.66, 0.65, 0.62, 0.68],
        "25 mm of porous plaster"),
    row("mineral_wool", Vorlaender, TEXTURED, &[0.22, 0.6, 0.92, 0.9, 0.88, 0.88, 0.88],
        "50 mm, 80 kg/m³"),
    row("fibreglass", ResonanceAudio, TEXTURED, &[0.22, 0.82, 0.99, 0.99, 0.99, 0.99],
        "glass wool insulation"),
    row("bass_trap", Vorlaender, TEXTURED, &[0.7, 0.45, 0.65, 0.6, 0.75, 0.65, 0.65],
        "50 mm of mineral wool, 300 mm off the wall"),
    row("perforated_wood", Vorlaender, FLAT, &[0.41, 0.67, 0.58, 0.59, 0.68, 0.35],
        "9 % open, over wool in a 150 mm cavity"),
    row("microperforated_foil", Vorlaender, FLAT, &[0.06, 0.28, 0.7, 0.68, 0.74, 0.53],
        "clear foil with fine holes"),
    row("diffuser", Estimate, DEEP, &[0.15, 0.15, 0.15, 0.15, 0.15, 0.15],
        "wooden wells or blocks, about 200 mm deep"),
    // Seating and people, for each square metre of the floor that they cover
    row("wooden_seats", Vorlaender, DEEP, &[0.05, 0.08, 0.1, 0.12, 0.12, 0.12],
        "empty rows of bare wood"),
    row("plastic_seats", Vorlaender, DEEP, &[0.06, 0.1, 0.1, 0.2, 0.3, 0.2, 0.2],
        "empty rows of plastic"),
    row("upholstered_seats", Vorlaender, DEEP, &[0.44, 0.6, 0.77, 0.89, 0.82, 0.7, 0.7],
        "empty rows, covered in cloth"),
    row("leather_seats", Vorlaender, DEEP, &[0.4, 0.5, 0.58, 0.61, 0.58, 0.5, 0.5],
        "empty rows, covered in leather"),
    row("audience", Vorlaender, DEEP, &[0.72, 0.82, 0.91, 0.93, 0.94, 0.87],
        "people in upholstered rows"),
    row("audience_on_wood", Vorlaender, DEEP, &[0.24, 0.4, 0.78, 0.98, 0.96, 0.87, 0.87],
        "two people on wooden chairs in each m²"),
    row("sparse_audience", Vorlaender, DEEP, &[0.16, 0.29, 0.55, 0.8, 0.92, 0.9],
        "one person in each m²"),
    row("orchestra", Vorlaender, DEEP, &[0.27, 0.53, 0.67, 0.93, 0.87, 0.8, 0.8],
        "players and instruments, 1.5 m² each"),
    // Furniture, for each square metre of a simple solid that stands for it
    fit("sofa", fitted::SOFA, "deep cushions in cloth"),
    row("leather_sofa", Estimate, BULKY, &[0.25, 0.35, 0.4, 0.4, 0.35, 0.3],
        "deep cushions in leather"),
    fit("bed", fitted::BED, "a mattress with bedding"),
    fit("chair", fitted::CHAIR, "a padded chair"),
    fit("table", fitted::TABLE, "a table or desk, with things on it"),
    fit("cabinet", fitted::CABINET, "a closed cupboard of wooden panels"),
    fit("bookshelf", fitted::BOOKSHELF, "open shelves of books and files"),
    row("screen", Estimate, FOLDED, &[0.15, 0.08, 0.05, 0.04, 0.03, 0.03],
        "a television or monitor"),
    fit("clutter", fitted::CLUTTER, "boxes, bags, plants and equipment"),
    // What a scan recognises: typical surfaces as they are found in rooms, with their edges, joints and fittings.
    fit("grid_ceiling", fitted::GRID_CEILING, "suspended acoustic tiles, with their lamps and vents"),
    fit("solid_ceiling", fitted::SOLID_CEILING, "a plastered slab, with its lamps"),
    fit("lined_ceiling", fitted::LINED_CEILING, "a painted ceiling in a furnished room"),
    row("industrial_ceiling", Estimate, BULKY, &[0.18, 0.16, 0.14, 0.13, 0.13, 0.13, 0.12],
        "an open soffit, with beams, ducts and lamps"),
    fit("hard_floor", fitted::HARD_FLOOR, "boards, vinyl, tiles or concrete"),
    fit("fitted_carpet", fitted::FITTED_CARPET, "carpet or a rug of usual thickness"),
    fit("bare_wall", fitted::BARE_WALL, "a painted wall in an empty room"),
    fit("lined_wall", fitted::LINED_WALL, "a painted wall in a furnished room, with all that is fixed to it"),
    fit("bare_masonry", fitted::BARE_MASONRY, "brick, block, stone or concrete"),
    fit("joinery", fitted::JOINERY, "panelling, doors and fitted cupboards"),
    fit("fitted_glass", fitted::FITTED_GLASS, "windows and glass walls, with their frames and reveals"),
    fit("hung_curtain", fitted::HUNG_CURTAIN, "a curtain of usual weight, in folds"),
    row("fitted_absorber", Estimate, FOLDED, &[0.35, 0.62, 0.8, 0.82, 0.8, 0.75, 0.7],
        "panels of fabric, foam or perforated board"),
    // Ideal surfaces
    row("opening", Definition, 0.0, &[1.0],
        "a gap from which no sound returns"),
    row("rigid", Definition, 0.0, &[0.0],
        "reflects everything"),
    // The presets in Table 1 of Kim et al.
    row("steam_wood", SteamAudio, 0.0, &[0.11, 0.11, 0.11, 0.07, 0.07, 0.07, 0.065, 0.06],
        "Steam Audio's wood"),
    row("steam_carpet", SteamAudio, 0.0, &[0.24, 0.24, 0.24, 0.69, 0.69, 0.69, 0.71, 0.73],
        "Steam Audio's carpet"),
    row("steam_plaster", SteamAudio, 0.0, &[0.12, 0.12, 0.12, 0.06, 0.06, 0.06, 0.05, 0.04],
        "Steam Audio's plaster"),
    row("steam_glass", SteamAudio, 0.0, &[0.06, 0.06, 0.06, 0.03, 0.03, 0.03, 0.025, 0.02],
        "Steam Audio's glass"),
    row("steam_metal", SteamAudio, 0.0, &[0.2, 0.2, 0.2, 0.07, 0.07, 0.07, 0.065, 0.06],
        "Steam Audio's metal"),
];
