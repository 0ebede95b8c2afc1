//! What a model that panaural exported says of its sound.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;
use panaural_signal::PerBand;
use serde::Deserialize;
use serde_json::Value;

use crate::export::Surroundings;
use crate::{Class, Material, Surface};

#[derive(Default)]
pub(crate) struct Notes {
    surfaces: HashMap<String, Surface>,
    pub surroundings: Option<Surroundings>,
    /// In the file's own frame.
    pub positions: BTreeMap<String, DVec3>,
}

/// The part of an exported [`SurfaceAcoustics`](crate::export::SurfaceAcoustics) that the rest follows from.
#[derive(Deserialize)]
struct SurfaceNote {
    class: Option<Class>,
    material: String,
    absorption: PerBand,
    scattering: PerBand,
    reduction_db: Option<PerBand>,
}

impl Notes {
    pub fn has_surfaces(&self) -> bool {
        !self.surfaces.is_empty()
    }

    pub fn surface(&self, name: &str) -> Option<&Surface> {
        self.surfaces.get(name)
    }

    /// Other programs keep notes of their own in the same place, and those are passed over.
    pub(super) fn add_surface(&mut self, name: &str, note: &Value) {
        let Ok(SurfaceNote { class, material, absorption, scattering, reduction_db }) = SurfaceNote::deserialize(note)
        else {
            return;
        };
        if absorption.0.iter().chain(&scattering.0).all(|share| (0.0..=1.0).contains(share)) {
            let reduction_db = reduction_db.filter(|by_band| by_band.0.iter().all(|&loss_db| loss_db >= 0.0));
            let material = Material { reduction_db, ..Material::new(material, absorption, scattering) };
            let surface = Surface::new(name.trim(), class, material);
            self.surfaces.insert(surface.name.clone(), surface);
        }
    }

    /// From the `.materials.json` that lies beside an OBJ file.
    pub(super) fn add_table(&mut self, table: &Value) {
        for note in table["surfaces"].as_array().into_iter().flatten() {
            self.add_surface(note["surface"].as_str().unwrap_or_default(), note);
        }
    }
}
