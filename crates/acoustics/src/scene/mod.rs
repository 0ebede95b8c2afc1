//! A room as sound meets it.

mod planes;

use glam::Vec3;
use panaural_room::raycast::Bvh;
use panaural_room::{Mesh, Room};
use panaural_signal::PerBand;

pub use self::planes::{Mirror, MirrorId};

/// How far off a surface a ray starts again. A room far from the origin needs more, for its coarser coordinates.
const CLEARANCE_M: f32 = 1e-4;

pub struct Scene {
    pub mesh: Mesh,
    pub bvh: Bvh,
    /// One for each triangle.
    pub faces: Vec<Face>,
    /// The planes that are large enough to have image sources.
    pub mirrors: Vec<Mirror>,
    /// The edges at which a plane ends.
    pub creases: Vec<[Vec3; 2]>,
    /// By surface, the share of energy that is reflected.
    pub reflectance: Vec<PerBand>,
    /// By surface, the share of reflected energy that is scattered.
    pub scattering: Vec<PerBand>,
    pub air_loss_per_m: PerBand,
    pub speed_of_sound: f32,
    /// The side of a cube as large as the room's bounds: the length that others are set in proportion to.
    pub size_m: f32,
    clearance_m: f32,
}

#[derive(Clone, Copy)]
pub struct Face {
    /// A unit vector, to either side.
    pub normal: Vec3,
    pub surface: u32,
    pub mirror: Option<MirrorId>,
}

/// Where a ray meets a surface.
#[derive(Clone, Copy)]
pub struct Impact {
    /// On the ray, just short of the surface.
    pub point: Vec3,
    pub distance: f32,
    pub face: Face,
}

impl Scene {
    pub fn new(room: &Room) -> Self {
        let mesh = room.mesh.clone();
        let planes = planes::find(&mesh);
        let faces = (mesh.triangles.iter().zip(planes.mirror_of_triangle))
            .map(|(triangle, mirror)| Face {
                normal: mesh.area_vector(triangle).normalize_or(Vec3::Z),
                surface: triangle.surface,
                mirror,
            })
            .collect();
        let bounds = mesh.bounds();
        let materials = || room.surfaces.iter().map(|surface| &surface.material);
        Self {
            bvh: Bvh::new(&mesh),
            faces,
            mirrors: planes.mirrors,
            creases: planes.creases,
            reflectance: materials().map(|each| each.absorption.map(|share| 1.0 - share.clamp(0.0, 1.0))).collect(),
            scattering: materials().map(|each| each.scattering.map(|share| share.clamp(0.0, 1.0))).collect(),
            air_loss_per_m: room.air.energy_loss_per_m(),
            speed_of_sound: room.air.speed_of_sound(),
            size_m: bounds.size().max(Vec3::ONE).element_product().cbrt(),
            clearance_m: CLEARANCE_M.max(4.0 * f32::EPSILON * bounds.min.abs().max(bounds.max.abs()).max_element()),
            mesh,
        }
    }

    /// Stepping back along the ray, rather than along the normal, cannot pass through another surface in a corner.
    #[inline]
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Impact> {
        let hit = self.bvh.nearest(origin, direction, reach)?;
        let face = self.faces[hit.triangle as usize];
        let distance = (hit.distance - self.clearance_m / direction.dot(face.normal).abs()).max(0.5 * hit.distance);
        Some(Impact { point: origin + distance * direction, distance, face })
    }

    pub fn mirror(&self, id: MirrorId) -> &Mirror {
        &self.mirrors[usize::from(id.get()) - 1]
    }

    /// The share of energy that leaves a face in the mirror's direction.
    pub fn mirrored_share(&self, face: &Face) -> PerBand {
        let surface = face.surface as usize;
        self.reflectance[surface] * self.scattering[surface].map(|scattered| 1.0 - scattered)
    }

    /// The share of energy that is left after so much air.
    pub fn through_air(&self, distance_m: f32) -> PerBand {
        self.air_loss_per_m.map(|loss| (-loss * distance_m).exp())
    }
}
