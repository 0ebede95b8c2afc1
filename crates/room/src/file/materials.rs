//! The materials that a room file defines, and the ways in which it calls for one.

use std::cell::RefCell;
use std::collections::BTreeMap;

use panaural_signal::{BAND_COUNT, Band, PerBand};

use super::{MOST_BYTES, Reading};
use crate::material::{BUILT_IN, BuiltIn, CALIBRATED_SUFFIX, csv, first_edition, into_octaves, usual_scattering};
use crate::{Class, Material, UnknownMaterial};
use panaural_table::document::{Fault, Fields, Node};
use panaural_table::{Table, spelling};

/// The keys with which a surface, a panel or a box says what it is made of.
pub(super) const MATERIAL_KEYS: [&str; 6] = ["material", "mix", "absorption", "scattering", "reduction_db", "bands_hz"];

/// A reverberation room gives coefficients up to about this, since a sample absorbs at its edges too (ISO 354).
const HIGHEST_MEASURED: f32 = 1.4;
const REDUCTIONS_DB: std::ops::RangeInclusive<f32> = 0.0..=150.0;
/// From this edition on, the built-in materials have values of their own at 63 Hz.
pub(super) const EDITION: f32 = 3.0;

/// The file's own materials, before the built-in ones.
pub(super) struct Library {
    own: BTreeMap<String, Material>,
    class_material: fn(Class) -> Material,
    /// Whether built-in materials absorb at 63 Hz as at 125 Hz, which the decay of an earlier calibration rests on.
    holds_bass: bool,
    /// The coefficients above 1 that were taken as 1.
    capped: RefCell<Vec<f32>>,
}

impl Library {
    pub fn read(file: &Fields, reading: &mut Reading) -> Result<Self, Fault> {
        let entries = file.optional("materials", Node::entries)?.unwrap_or_default();
        let is_calibrated = entries.iter().any(|entry| entry.key.ends_with(CALIBRATED_SUFFIX));
        let edition = file.optional("materials_edition", |node| node.number(1.0..=EDITION))?;
        let edition = edition.unwrap_or(if is_calibrated { 1.0 } else { EDITION });
        let (own, capped) = Default::default();
        let mut library = Self { own, class_material: Class::default_material, holds_bass: edition < EDITION, capped };
        if file.optional("class_materials", |node| node.choice(&[("typical", false), ("paper", true)]))? == Some(true) {
            library.class_material = Class::paper_material;
        }
        for entry in entries {
            let fields = entry.fields(&[&MATERIAL_KEYS[..], &["file"]].concat())?;
            let material = match fields.get("file") {
                Some(file) => {
                    fields.forbid(&["material", "mix", "absorption"], file)?;
                    library.with_details(library.read_csv(file, reading)?, &fields)?
                }
                None => library.described(&fields)?.ok_or_else(|| entry.expected("given `absorption` or a `file`"))?,
            };
            let renamed = material.refaced(entry.key, material.absorption, material.scattering);
            library.own.insert(entry.key.to_owned(), renamed);
        }
        if edition < 2.0 {
            for material in first_edition::materials() {
                library.own.entry(material.name.clone()).or_insert(material);
            }
        }
        Ok(library)
    }

    pub fn warning(&self) -> Option<String> {
        let mut capped = self.capped.take();
        capped.sort_by(f32::total_cmp);
        capped.dedup();
        let listed = capped.iter().map(f32::to_string).reduce(|list, next| format!("{list}, {next}"))?;
        Some(format!("coefficients above 1 ({listed}) are taken as 1; a data sheet has them from its sample's edges"))
    }

    pub fn into_own(self) -> Vec<Material> {
        self.own.into_values().collect()
    }

    pub fn of_class(&self, class: Class) -> Material {
        self.in_edition((self.class_material)(class))
    }

    pub fn own(&self, name: &str) -> Option<Material> {
        self.own.get(name).cloned()
    }

    pub fn find(&self, name: &str) -> Option<Material> {
        self.own(name).or_else(|| BuiltIn::find(name).map(|entry| self.in_edition(entry.material())))
    }

    fn in_edition(&self, mut material: Material) -> Material {
        if self.holds_bass {
            material.absorption[Band::Hz63] = material.absorption[Band::Hz125];
            material.parts = material.parts.into_iter().map(|(part, share)| (self.in_edition(part), share)).collect();
        }
        material
    }

    pub fn named(&self, name: &str, node: Node) -> Result<Material, Fault> {
        self.find(name).ok_or_else(|| {
            let known = self.own.keys().map(String::as_str).chain(BUILT_IN.iter().map(|entry| entry.name));
            let by_spelling = spelling::closest(name, known).map(str::to_owned);
            let likely = by_spelling.or_else(|| crate::naming::material_in(name).map(|material| material.name));
            node.fault(UnknownMaterial { name: name.to_owned(), likely })
        })
    }

    /// The material that a table gives with [`MATERIAL_KEYS`], if it gives one.
    pub fn described(&self, fields: &Fields) -> Result<Option<Material>, Fault> {
        let Some(node) = fields.one_of(&["material", "mix", "absorption"])? else {
            return match ["scattering", "reduction_db", "bands_hz"].into_iter().find_map(|key| fields.get(key)) {
                Some(node) => Err(node.expected("beside `material`, `mix` or `absorption`")),
                None => Ok(None),
            };
        };
        let material = match node.key {
            "material" => self.named(node.text()?, node)?,
            "mix" => self.mix(node)?,
            _ => self.custom(node, fields.get("bands_hz"))?,
        };
        self.with_details(material, fields).map(Some)
    }

    fn mix(&self, node: Node) -> Result<Material, Fault> {
        let part = |entry: Node| Ok((self.named(entry.key, entry)?, entry.number(0.0..=1e6)?));
        let parts = node.entries()?.into_iter().map(part).collect::<Result<Vec<_>, Fault>>()?;
        if parts.iter().all(|(_, weight)| *weight == 0.0) {
            return Err(node.expected("materials with their shares, as in { carpet = 0.7, parquet = 0.3 }"));
        }
        Ok(Material::mix(parts))
    }

    /// A material of which only the absorption is given.
    pub fn custom(&self, absorption: Node, bands_hz: Option<Node>) -> Result<Material, Fault> {
        Ok(Material::new("custom", self.coefficients(absorption, bands_hz)?, usual_scattering()))
    }

    fn with_details(&self, mut material: Material, fields: &Fields) -> Result<Material, Fault> {
        if let Some(node) = fields.get("scattering") {
            let scattering = self.coefficients(node, fields.get("bands_hz"))?;
            material = material.refaced(&material.name, material.absorption, scattering);
        }
        if let Some(node) = fields.get("reduction_db") {
            let (frequencies_hz, values) = by_frequency(node, fields.get("bands_hz"))?;
            if values.len() != frequencies_hz.len() || !values.iter().all(|value| REDUCTIONS_DB.contains(value)) {
                return Err(node.expected("from 0 to 150 dB: one number, or one for each frequency"));
            }
            (material.reduction_db, material.parts) = (Some(into_octaves(&frequencies_hz, &values)), Vec::new());
        }
        Ok(material)
    }

    fn coefficients(&self, node: Node, bands_hz: Option<Node>) -> Result<PerBand, Fault> {
        let (frequencies_hz, values) = by_frequency(node, bands_hz)?;
        self.checked_octaves(&frequencies_hz, &values).map_err(|message| node.fault(message))
    }

    fn checked_octaves(&self, frequencies_hz: &[f32], values: &[f32]) -> Result<PerBand, String> {
        if values.len() != frequencies_hz.len() {
            return Err(format!("there are {} coefficients for {} frequencies", values.len(), frequencies_hz.len()));
        }
        if let Some(value) = values.iter().find(|value| !(0.0..=HIGHEST_MEASURED).contains(*value)) {
            let hint = if (1.0..=140.0).contains(value) {
                "; divide percent by 100, or in a table put % in the heading"
            } else {
                ""
            };
            return Err(format!("a coefficient must be from 0 to 1, not {value}{hint}"));
        }
        self.capped.borrow_mut().extend(values.iter().filter(|&&value| value > 1.0));
        Ok(into_octaves(frequencies_hz, &values.iter().map(|value| value.min(1.0)).collect::<Vec<f32>>()))
    }

    fn read_csv(&self, node: Node, reading: &mut Reading) -> Result<Material, Fault> {
        let path = reading.folder.join(node.path()?);
        let read = || -> Result<Material, String> {
            let table = csv::parse(&Table::read(&path, MOST_BYTES).map_err(|error| error.to_string())?)?;
            check_frequencies(&table.frequencies_hz)?;
            let octaves = |values: Vec<f32>| self.checked_octaves(&table.frequencies_hz, &values);
            let scattering = table.scattering.map_or_else(|| Ok(usual_scattering()), octaves)?;
            Ok(Material::new("custom", octaves(table.absorption)?, scattering))
        };
        let material = read().map_err(|message| node.fault(format!("cannot use {}: {message}", path.display())))?;
        reading.inputs.push(path);
        Ok(material)
    }
}

/// The frequencies, and then the values.
fn by_frequency(node: Node, bands_hz: Option<Node>) -> Result<(Vec<f32>, Vec<f32>), Fault> {
    let (frequencies_hz, values) = if node.is_list() {
        let values = node.numbers()?;
        let unnamed = || node.expected("given `bands_hz`, or have six values from 125 Hz or nine from 63 Hz");
        (bands_hz.map_or_else(|| implied_bands(values.len()).ok_or_else(unnamed), Node::numbers)?, values)
    } else {
        (vec![1000.0], vec![node.double()? as f32])
    };
    check_frequencies(&frequencies_hz).map_err(|message| bands_hz.unwrap_or(node).fault(message))?;
    Ok((frequencies_hz, values))
}

/// The frequencies of a list that names none.
pub(super) fn implied_bands(count: usize) -> Option<Vec<f32>> {
    let bands = match count {
        6 => &Band::ALL[Band::Hz125 as usize..=Band::Hz4000 as usize],
        BAND_COUNT => &Band::ALL,
        _ => return None,
    };
    Some(bands.iter().map(|band| band.nominal_hz() as f32).collect())
}

fn check_frequencies(frequencies_hz: &[f32]) -> Result<(), String> {
    let is_audible = frequencies_hz.iter().all(|hz| (10.0..=100_000.0).contains(hz));
    if frequencies_hz.is_empty() || !is_audible || !frequencies_hz.is_sorted_by(|a, b| a < b) {
        return Err("the frequencies must be in Hz, from 10 to 100000, and each above the one before".into());
    }
    Ok(())
}
