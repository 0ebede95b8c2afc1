//! What a room is: its size, its surfaces and its decay.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use panaural_room::raycast::Bvh;
use panaural_room::{Air, Bounds, Class, FreeAir, PlaceError, Placement, Reverberation, Room, schroeder_hz};
use panaural_signal::{Band, PerBand};
use serde::Serialize;

/// Holes below this share of the boundary are seams, and change no decay audibly.
const NOTABLE_OPEN_SHARE: f32 = 0.0005;

#[derive(Clone, Debug, Serialize)]
pub struct RoomReport {
    /// The length, width and height of the walls' box, with length ≥ width.
    pub size_m: Vec3,
    /// Of the air, without what stands in it.
    pub volume_m3: f32,
    /// The least and the greatest corner of the mesh.
    pub bounds_m: [Vec3; 2],
    pub triangles: usize,
    pub holes_m2: f32,
    pub camera: Option<Vec3>,
    /// From the camera's frame to the room's.
    pub camera_rotation: Option<Quat>,
    pub source: Vec3,
    pub listener: Vec3,
    pub positions: BTreeMap<String, Vec3>,
    pub surfaces: Vec<SurfaceReport>,
    pub air: Air,
    pub speed_of_sound_m_s: f32,
    pub bands_hz: PerBand<u32>,
    pub mean_absorption: PerBand,
    /// `None` in a band in which nothing absorbs.
    pub sabine_s: PerBand<Option<f32>>,
    pub eyring_s: PerBand<Option<f32>>,
    pub asked_t30_s: Option<PerBand<Option<f32>>>,
    /// Below this frequency the room is too small for rays.
    pub schroeder_hz: Option<f32>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SurfaceReport {
    pub name: String,
    pub class: Option<Class>,
    pub material: String,
    /// What touches the air.
    pub area_m2: f32,
    pub confidence: Option<f32>,
    pub absorption: PerBand,
    pub scattering: PerBand,
}

impl RoomReport {
    pub fn of(room: &Room) -> Result<Self, PlaceError> {
        let bvh = Bvh::new(&room.mesh);
        let air = FreeAir::new(room, &bvh)?;
        let survey = air.survey();
        let Reverberation { mean_absorption, sabine_s, eyring_s } = Reverberation::estimate(room, &survey);
        let mut warnings = Vec::new();
        let Placement { source, listener } = usable_placement(room, &air, &mut warnings)?;
        if air.open_share() > NOTABLE_OPEN_SHARE {
            let (area, percent) = (survey.holes_m2, 100.0 * air.open_share());
            warnings
                .push(format!("sound leaks out through about {area:.1} m² of holes, {percent:.1} % of the boundary"));
        }
        let surfaces = room.surfaces.iter().zip(&survey.exposed_m2).map(|(surface, &area_m2)| SurfaceReport {
            name: surface.name.clone(),
            class: surface.class,
            material: surface.material.name.clone(),
            area_m2,
            confidence: surface.confidence,
            absorption: surface.material.absorption,
            scattering: surface.material.scattering,
        });
        let Bounds { min, max } = room.mesh.bounds();
        Ok(Self {
            size_m: survey.size_m,
            volume_m3: survey.volume_m3,
            bounds_m: [min, max],
            triangles: room.mesh.triangles.len(),
            holes_m2: survey.holes_m2,
            camera: room.camera.as_ref().map(|camera| camera.position),
            camera_rotation: room.camera.as_ref().map(|camera| camera.world_from_camera),
            source,
            listener,
            positions: room.positions.clone(),
            surfaces: surfaces.collect(),
            air: room.air,
            speed_of_sound_m_s: room.air.speed_of_sound(),
            bands_hz: PerBand::from_fn(Band::nominal_hz),
            mean_absorption,
            sabine_s,
            eyring_s,
            asked_t30_s: room.t30_s,
            schroeder_hz: schroeder_hz(&eyring_s, survey.volume_m3),
            warnings,
        })
    }
}

/// A named position that is not in the air is a warning here, since the report is how a user finds a better one.
fn usable_placement(room: &Room, air: &FreeAir, warnings: &mut Vec<String>) -> Result<Placement, PlaceError> {
    let mut free = room.positions.clone();
    free.retain(|name, &mut point| {
        air.check(point, &format!("position `{name}`")).map_err(|error| warnings.push(error.to_string())).is_ok()
    });
    air.suggest(free.get("source").copied(), free.get("listener").copied())
}
