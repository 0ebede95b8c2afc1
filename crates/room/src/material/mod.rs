//! How surfaces absorb and scatter sound.

mod bass;
pub(crate) mod csv;
mod finish;
pub(crate) mod first_edition;
mod fitted;
mod kilohertz;
mod quantity;
mod reduction;
mod spectrum;
mod table;

use panaural_signal::PerBand;

pub use finish::Finish;
pub use reduction::Construction;
pub use spectrum::into_octaves;
pub use table::{BUILT_IN, BuiltIn, Source, from_125_hz, scattering_of_relief};
pub(crate) use table::{error_of_fit, usual_scattering};

use panaural_table::spelling;

/// The end of the name of each material that a calibration has set.
pub const CALIBRATED_SUFFIX: &str = "_fitted";

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    /// The share of incident energy that is not reflected, at random incidence.
    pub absorption: PerBand,
    /// The share of reflected energy that leaves in other directions than the mirror's.
    pub scattering: PerBand,
    /// The sound reduction index R of the wall that it is the face of. Without it, no sound passes.
    pub reduction_db: Option<PerBand>,
    /// For a mix, what it was mixed from, each with its share of the area. Otherwise empty.
    pub parts: Vec<(Material, f32)>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no material `{name}`; {}`panaural materials` lists the built-in ones",
    likely.as_ref().map(|likely| format!("did you mean `{likely}`? ")).unwrap_or_default())]
pub struct UnknownMaterial {
    pub name: String,
    pub likely: Option<String>,
}

panaural_job::fault!(UnknownMaterial);

impl Material {
    pub fn new(name: impl Into<String>, absorption: PerBand, scattering: PerBand) -> Self {
        Self { name: name.into(), absorption, scattering, reduction_db: None, parts: Vec::new() }
    }

    /// The same wall with another face.
    pub fn refaced(&self, name: impl Into<String>, absorption: PerBand, scattering: PerBand) -> Self {
        Self { reduction_db: self.reduction_db, ..Self::new(name, absorption, scattering) }
    }

    /// The share of incident energy that passes, at random incidence.
    pub fn transmission(&self) -> PerBand {
        self.reduction_db.map(|by_band| by_band.map(|loss_db| 10f32.powf(-0.1 * loss_db))).unwrap_or_default()
    }

    /// A material that is the same in every band.
    pub fn uniform(absorption: f32, scattering: f32) -> Self {
        Self::new("uniform", PerBand::splat(absorption), PerBand::splat(scattering))
    }

    pub fn built_in(name: &str) -> Result<Self, UnknownMaterial> {
        BuiltIn::find(name).map(BuiltIn::material).ok_or_else(|| UnknownMaterial {
            name: name.to_owned(),
            likely: spelling::closest(name, BUILT_IN.iter().map(|entry| entry.name)).map(str::to_owned),
        })
    }

    /// A surface that is a patchwork of materials, each with a weight in proportion to its area.
    ///
    /// # Panics
    /// If no weight is above zero.
    pub fn mix(parts: impl IntoIterator<Item = (Material, f32)>) -> Self {
        let mut flat: Vec<(Material, f32)> = Vec::new();
        for (material, weight) in parts.into_iter().filter(|(_, weight)| *weight > 0.0) {
            let pure = if material.parts.is_empty() { vec![(material, 1.0)] } else { material.parts };
            for (material, share) in pure {
                match flat.iter_mut().find(|(known, _)| *known == material) {
                    Some((_, total)) => *total += share * weight,
                    None => flat.push((material, share * weight)),
                }
            }
        }
        assert!(!flat.is_empty(), "a mix needs a part with some weight");
        if flat.len() == 1 {
            return flat.remove(0).0;
        }
        flat.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.name.cmp(&b.0.name)));
        let total: f32 = flat.iter().map(|(_, weight)| weight).sum();
        // Shares that already sum to one stay as they were typed, and so survive saving and loading.
        if (total - 1.0).abs() > 1e-5 {
            flat.iter_mut().for_each(|(_, weight)| *weight /= total);
        }
        Self::of_shares(flat)
    }

    fn of_shares(parts: Vec<(Material, f32)>) -> Self {
        let mean =
            |value: &dyn Fn(&Material) -> f32| parts.iter().map(|(part, share)| share * value(part)).sum::<f32>();
        let absorption = PerBand::from_fn(|band| mean(&|part| part.absorption[band]).min(1.0));
        // Scattering is a share of what is reflected, so each part counts by how much it reflects.
        let scattering = PerBand::from_fn(|band| {
            let reflected = mean(&|part| 1.0 - part.absorption[band]);
            let scattered = mean(&|part| (1.0 - part.absorption[band]) * part.scattering[band]);
            if reflected > 0.0 { (scattered / reflected).min(1.0) } else { 0.0 }
        });
        let lets_through = parts.iter().any(|(part, _)| part.reduction_db.is_some());
        let reduction_db =
            lets_through.then(|| PerBand::from_fn(|band| -10.0 * mean(&|part| part.transmission()[band]).log10()));
        let names: Vec<String> =
            parts.iter().map(|(part, share)| format!("{:.0}% {}", 100.0 * share, part.name)).collect();
        Self { name: names.join(" + "), absorption, scattering, reduction_db, parts }
    }
}
