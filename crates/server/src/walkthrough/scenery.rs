//! What the page draws: the model, and the photo of each position.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::OnceLock;

use glam::Vec3;
use panaural::room::{Mesh, Room};
use panaural_job::with_causes;
use rayon::prelude::*;
use serde_json::json;

use super::furnishing;
use super::packet::Packet;
use super::panorama::{Panorama, PhotoDescription};

const MODEL: &str = "model.bin";

/// The files that the page loads, made in memory. No file of the disk is passed on as it is.
pub struct Scenery {
    room: Room,
    model: Vec<u8>,
    panoramas: Vec<Panorama>,
    /// The room without its furniture.
    shell: OnceLock<Mesh>,
    pub(super) fingerprint: String,
    pub(super) warnings: Vec<String>,
}

impl Scenery {
    /// A photo or a depth map that cannot be used is left out, with a warning. Those of an `earlier` state of the room are
    /// not read again, unless one of them was at fault or the first camera stands elsewhere, as after a new scan.
    pub(super) fn new(room: &Room, room_file: &Path, earlier: Option<&Self>) -> Self {
        let rotation = |room: &Room| room.camera.as_ref().map(|camera| camera.world_from_camera);
        let earlier = earlier.filter(|old| old.warnings.is_empty() && rotation(&old.room) == rotation(room));
        let open =
            |(index, camera)| Panorama::open(index, camera, room_file, earlier.map_or(&[], |old| &old.panoramas));
        let (mut panoramas, mut warnings) = (Vec::new(), Vec::new());
        for outcome in Vec::from_iter(room.cameras()).into_par_iter().enumerate().map(open).collect::<Vec<_>>() {
            let (panorama, fault) = outcome.map_or_else(
                |fault| (None, Some(fault)),
                |opened| opened.map_or((None, None), |(own, fault)| (Some(own), fault)),
            );
            panoramas.extend(panorama);
            warnings.extend(fault.map(|fault| format!("the room is shown without a picture: {}", with_causes(&fault))));
        }
        let (model, mut hasher) = (pack_model(&room.mesh), DefaultHasher::new());
        (&model, room.surfaces.iter().map(|surface| (&surface.name, surface.class)).collect::<Vec<_>>())
            .hash(&mut hasher);
        panoramas.iter().for_each(|panorama| panorama.hash(&mut hasher));
        let fingerprint = format!("{:016x}", hasher.finish());
        Self { room: room.clone(), model, panoramas, shell: OnceLock::new(), fingerprint, warnings }
    }

    pub(super) fn photos(&self) -> Vec<PhotoDescription> {
        self.panoramas.iter().map(Panorama::describe).collect()
    }

    /// It may take a second to make.
    pub fn file(&self, name: &str) -> Option<&[u8]> {
        let shell = || {
            self.shell
                .get_or_init(|| furnishing::bare(&self.room).map_or_else(|| self.room.mesh.clone(), |bare| bare.mesh))
        };
        if name == MODEL {
            Some(&self.model)
        } else {
            self.panoramas.iter().find_map(|panorama| panorama.file(name, shell))
        }
    }

    pub fn files(&self) -> impl Iterator<Item = (String, &[u8])> {
        let names = self.photos().into_iter().flat_map(|photo| photo.files).chain([MODEL.to_owned()]);
        names.filter_map(|name| self.file(&name).map(|bytes| (name, bytes)))
    }
}

pub(super) fn pack_triangles(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Packet {
    Packet::new(json!({ "vertices": vertices.len(), "triangles": triangles.len() }))
        .floats(vertices.iter().flat_map(Vec3::to_array))
        .integers(triangles.as_flattened().iter().copied())
}

/// As any triangles, and then the surface of each.
fn pack_model(mesh: &Mesh) -> Vec<u8> {
    let corners: Vec<[u32; 3]> = mesh.triangles.iter().map(|triangle| triangle.corners).collect();
    let surfaces = mesh.triangles.iter().map(|triangle| triangle.surface);
    pack_triangles(mesh.vertices.clone(), &corners).integers(surfaces).finish()
}
