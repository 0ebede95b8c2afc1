//! What the page is told of a room.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;
use panaural::measuring::advice::{USES, Use};
use panaural::room::export::colour_of;
use panaural::room::material::BUILT_IN;
use panaural::room::{Blueprint, Class, Material};
use panaural::signal::PerBand;
use serde::Serialize;

use super::advising::AdviceDescription;
use super::panorama::PhotoDescription;
use super::{Decays, MOST_SOURCES, PlacedSource, Walkthrough, furnishing};

/// What the page reads first, as `viewer.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Index {
    pub room: Option<Description>,
    /// Only an exported site has this.
    pub baked: Option<Baked>,
    /// Only a server that scans has this.
    pub scanning: Option<Scanning>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Scanning {
    /// Of a scan's photos together.
    pub most_upload_bytes: usize,
    pub most_snapshots: usize,
    /// The folders of the rooms that are kept, the newest first.
    pub rooms: Vec<String>,
    pub is_running: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Baked {
    pub listeners: Vec<Vec3>,
    pub spacing_m: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Description {
    pub name: String,
    /// Tells this room file from others, without giving away its path.
    pub id: String,
    /// Where the page finds the room's files.
    pub folder: String,
    /// Changes whenever the scenery does.
    pub scenery: String,
    pub photos: Vec<PhotoDescription>,
    /// `None` for a bare mesh, which cannot be changed.
    pub blueprint: Option<Blueprint>,
    /// How many changes to it wait to be saved.
    pub steps: usize,
    pub classes: &'static [Class],
    pub size_m: Vec3,
    pub volume_m3: f32,
    pub speed_of_sound_m_s: f32,
    pub listener: Vec3,
    pub sources: Vec<PlacedSource>,
    pub most_sources: usize,
    pub surfaces: Vec<SurfaceDescription>,
    pub bands_hz: PerBand<u32>,
    pub t30_s: Decays,
    /// Without the edits.
    pub saved_t30_s: Decays,
    pub asks_t30: bool,
    /// What the room can be judged by, and the verdict by one of them.
    pub uses: &'static [Use],
    pub advice: Option<AdviceDescription>,
    /// What a surface can be given: the room's own, then those built in.
    pub materials: Vec<MaterialDescription>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SurfaceDescription {
    pub name: String,
    pub class: Option<Class>,
    pub colour: [u8; 3],
    pub is_furniture: bool,
    pub material: String,
    pub is_edited: bool,
    pub area_m2: f32,
    pub confidence: Option<f32>,
    pub absorption: PerBand,
}

#[derive(Clone, Debug, Serialize)]
pub struct MaterialDescription {
    pub name: String,
    pub description: &'static str,
    pub absorption: PerBand,
}

impl Walkthrough {
    pub fn describe(&self) -> Description {
        let (room, report) = (self.acoustics.engine().room(), self.acoustics.report());
        let surfaces = report.surfaces.iter().zip(furnishing::furniture(room));
        let surfaces = surfaces.map(|(surface, is_furniture)| SurfaceDescription {
            name: surface.name.clone(),
            class: surface.class,
            colour: colour_of(surface.class),
            is_furniture: is_furniture && self.acoustics.has_furniture(),
            material: surface.material.clone(),
            is_edited: self.edits.materials.contains_key(&surface.name),
            area_m2: surface.area_m2,
            confidence: surface.confidence,
            absorption: surface.absorption,
        });
        let mut hasher = DefaultHasher::new();
        self.real_path().hash(&mut hasher);
        Description {
            name: self.name(),
            id: format!("{:016x}", hasher.finish()),
            folder: "room/".into(),
            scenery: self.scenery.fingerprint.clone(),
            photos: self.scenery.photos(),
            blueprint: self.file().blueprint.clone(),
            steps: self.steps.len(),
            classes: &Class::ALL,
            size_m: report.size_m,
            volume_m3: report.volume_m3,
            speed_of_sound_m_s: report.speed_of_sound_m_s,
            listener: self.acoustics.listener,
            sources: self.sources.clone(),
            most_sources: MOST_SOURCES,
            surfaces: surfaces.collect(),
            bands_hz: report.bands_hz,
            t30_s: self.t30_s,
            saved_t30_s: self.saved_t30_s,
            asks_t30: room.t30_s.is_some(),
            uses: &USES,
            advice: self.describe_advice(),
            materials: catalogue(&self.saved.file.materials),
            warnings: self.warnings(),
        }
    }
}

fn catalogue(own: &[Material]) -> Vec<MaterialDescription> {
    let built_in = BUILT_IN.iter().filter(|entry| own.iter().all(|own| own.name != entry.name));
    let own = own.iter().map(|material| (material.clone(), "defined in the room file"));
    let all = own.chain(built_in.map(|entry| (entry.material(), entry.description)));
    all.map(|(Material { name, absorption, .. }, description)| MaterialDescription { name, description, absorption })
        .collect()
}
