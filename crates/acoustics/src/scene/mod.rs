//! A room as sound meets it.

mod boundary;
mod curves;
mod planes;
mod rims;

use std::sync::Arc;

use glam::Vec3;
use panaural_room::raycast::{Bvh, Hit};
use panaural_room::{Bounds, FreeAir, Material, Mesh, Room};
use panaural_signal::{BAND_COUNT, PerBand};

pub use self::boundary::{Boundary, admittance_for, reflectance_at};
use self::planes::Patch;
pub use self::planes::{Mirror, MirrorId};
pub use self::rims::turn;

/// How far off a surface a ray starts again. A room far from the origin needs more, for its coarser coordinates.
const CLEARANCE_M: f32 = 1e-4;

pub struct Scene {
    pub room: Arc<Room>,
    pub bvh: Bvh,
    pub bounds: Bounds,
    /// One for each triangle.
    pub faces: Vec<Face>,
    /// The planes that are large enough to have image sources.
    pub mirrors: Vec<Mirror>,
    /// The edges at which a plane ends.
    pub creases: Vec<[Vec3; 2]>,
    /// One for each surface.
    pub boundaries: Vec<Boundary>,
    /// With that to the objects which are spread through the air.
    pub air_loss_per_m: PerBand,
    pub speed_of_sound: f32,
    pub wavelengths: PerBand,
    /// The side of a cube as large as the room's bounds: the length that others are set in proportion to.
    pub size_m: f32,
    facets: Vec<Option<curves::Facet>>,
    /// What each rim leaves unscattered. The first is no rim at all.
    pub rims: Vec<PerBand>,
    clearance_m: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Face {
    /// A unit vector, to the same side all over a patch.
    pub normal: Vec3,
    pub surface: u32,
    pub mirror: Option<MirrorId>,
    /// Whether it is met on the hollow side of a curve.
    pub gathers: bool,
    /// Of its patch, on the side of the normal and on the other.
    pub rims: [u32; 2],
    /// 0 for a face on no mirror.
    pub inverse_mirror_area: f32,
}

/// Shares of incident energy, in one band.
pub struct Split {
    pub mirrored: f32,
    /// By the rim of the surface, a little away from the mirror's direction.
    pub turned: f32,
    /// It leaves by Lambert's law, and is the same from every angle, as reciprocity asks.
    pub scattered: f32,
}

impl Split {
    /// From the reflectance at random incidence and at the angle, the surface's scattering, and what its rim leaves.
    #[inline(always)]
    pub fn new(reflectance: f32, at_angle: f32, scattering: f32, unscattered: f32) -> Self {
        let (smooth, spared) = (1.0 - scattering, rims::spared(unscattered));
        Self {
            mirrored: at_angle * smooth * spared,
            turned: at_angle * smooth * (unscattered - spared),
            scattered: reflectance - reflectance * smooth * unscattered,
        }
    }

    /// A ray stands for a beam at least one Fresnel zone wide, of area λd. As far as that is larger than the plane that it
    /// meets, the beam is cut and spreads. So no sound can shuttle along a corridor without touching its sides.
    #[inline(always)]
    pub fn of_beam(self, zone_over_plane: f32) -> Self {
        let kept = self.mirrored / (zone_over_plane + 1.0);
        Self { mirrored: kept, turned: self.turned + (self.mirrored - kept), ..self }
    }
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
    /// A room with objects needs the `air` that sound is heard in, or else has its own found.
    pub fn new(room: Arc<Room>, bvh: Bvh, air: Option<&FreeAir>) -> Self {
        let mesh = &room.mesh;
        let bounds = mesh.bounds();
        let size_m = bounds.size().max(Vec3::ONE).element_product().cbrt();
        let patches = planes::patches(mesh);
        let (mirrors, mirror_of_patch) = planes::mirrors(mesh, &patches);
        let wavelengths = PerBand::from_fn(|band| room.air.speed_of_sound() / band.centre_hz() as f32);
        let boundary = |material: &Material| {
            let bounded = |shares: PerBand| shares.map(|share| share.clamp(0.0, 1.0));
            Boundary::new(bounded(PerBand::splat(1.0) - material.absorption), bounded(material.scattering))
        };
        let heard_in =
            || air.map(|air| air.closed_room_at(None)).or_else(|| Some(FreeAir::new(&room, &bvh).ok()?.in_use()));
        let objects_loss_per_m =
            (!room.objects.is_empty()).then(heard_in).flatten().map(|air| air.survey().objects_loss_per_m());
        let air_loss_per_m = room.air.energy_loss_per_m() + objects_loss_per_m.unwrap_or_default();
        let mut rims = vec![PerBand::splat(1.0)];
        let mut number = |rim: PerBand| (rim != rims[0]).then(|| rims.push(rim)).map_or(0, |()| rims.len() as u32 - 1);
        let rims_of_patch = patches.iter().map(|patch| rims::unscattered(patch, &bvh, wavelengths).map(&mut number));
        Self {
            faces: faces(mesh, &patches, &mirrors, mirror_of_patch.into_iter().zip(rims_of_patch)),
            rims,
            wavelengths,
            facets: curves::facets(mesh, &patches),
            creases: creases(mesh, &patches),
            bvh,
            mirrors,
            boundaries: room.surfaces.iter().map(|surface| boundary(&surface.material)).collect(),
            air_loss_per_m,
            speed_of_sound: room.air.speed_of_sound(),
            size_m,
            clearance_m: CLEARANCE_M.max(4.0 * f32::EPSILON * bounds.min.abs().max(bounds.max.abs()).max_element()),
            bounds,
            room,
        }
    }

    #[inline]
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Impact> {
        self.bvh.nearest(origin, direction, reach).map(|hit| self.impact(origin, direction, hit))
    }

    #[inline(always)]
    pub fn impact(&self, origin: Vec3, direction: Vec3, hit: Hit) -> Impact {
        let distance = self.short_of(hit.distance, direction.dot(self.faces[hit.triangle as usize].normal));
        let point = origin + distance * direction;
        Impact { point, distance, face: self.face_at(hit.triangle, point, direction) }
    }

    /// How far a ray goes toward a face. Stepping back along the ray, rather than along the normal, cannot pass through
    /// another surface in a corner.
    #[inline(always)]
    pub fn short_of(&self, distance_m: f32, cosine: f32) -> f32 {
        (distance_m - self.clearance_m / cosine.abs()).max(0.5 * distance_m)
    }

    pub fn has_curves(&self) -> bool {
        !self.facets.is_empty()
    }

    /// A triangle's face as a ray meets it at a point, which differs on the hollow side of a curve.
    #[inline]
    pub fn face_at(&self, triangle: u32, point: Vec3, direction: Vec3) -> Face {
        let face = self.faces[triangle as usize];
        match self.facets.get(triangle as usize) {
            Some(Some(facet)) if direction.dot(facet.inward) < 0.0 => {
                let smooth = Some(facet.normal_at(point)).filter(|smooth| direction.dot(*smooth) < 0.0);
                let normal = smooth.map_or(face.normal, |smooth| smooth * face.normal.dot(smooth).signum());
                Face { normal, mirror: None, gathers: true, inverse_mirror_area: 0.0, ..face }
            }
            _ => face,
        }
    }

    pub fn mirror(&self, id: MirrorId) -> &Mirror {
        &self.mirrors[usize::from(id.get()) - 1]
    }

    /// The share of energy that a face mirrors, if it travels along `direction`.
    #[inline(always)]
    pub fn mirrored(&self, face: &Face, direction: Vec3) -> PerBand {
        let (boundary, cosine) = (&self.boundaries[face.surface as usize], direction.dot(face.normal));
        let (rim, mut mirrored) = (&self.rims[face.rims[usize::from(cosine > 0.0)] as usize], PerBand::default());
        for band in 0..BAND_COUNT {
            let (reflectance, scattering) = (boundary.reflectance.0[band], boundary.scattering.0[band]);
            let at_angle = reflectance_at(reflectance, boundary.admittance.0[band], cosine);
            mirrored.0[band] = Split::new(reflectance, at_angle, scattering, rim.0[band]).mirrored;
        }
        mirrored
    }

    /// Whether it is shaped like a corridor.
    pub fn is_long(&self) -> bool {
        self.bounds.size().length() > 3.0 * self.size_m
    }

    /// How much a ray's fate depends on its direction: the relative variance of the reflectance over the surfaces,
    /// times the reflections for which a ray holds its course. It is 0 in a room of one material, and above 1 where a
    /// few rays shuttle between hard walls while a ceiling absorbs the rest.
    pub fn unevenness(&self) -> PerBand {
        const LONGEST_COURSE: f32 = 10.0;
        let [mut reflected, mut squares, mut mirrored] = [PerBand::default(); 3];
        let mut whole_area = 0.0;
        for (triangle, face) in self.room.mesh.triangles.iter().zip(&self.faces) {
            let (area, boundary) =
                (self.room.mesh.area_vector(triangle).length(), &self.boundaries[face.surface as usize]);
            let [front, back] = face.rims.map(|rim| self.rims[rim as usize]);
            let (share, spared) = (boundary.reflectance * area, front.zip_with(back, f32::min).map(rims::spared));
            whole_area += area;
            reflected += share;
            squares += share * boundary.reflectance;
            mirrored += (share - share * boundary.scattering) * spared;
        }
        let course = (reflected / (reflected - mirrored)).map(|course| course.abs().min(LONGEST_COURSE));
        (squares * whole_area / (reflected * reflected) - 1.0).map(|variance| variance.max(0.0)) * course
    }

    /// The share of energy that is left after so much air.
    pub fn through_air(&self, distance_m: f32) -> PerBand {
        self.air_loss_per_m.map(|loss| (-loss * distance_m).exp())
    }
}

/// `of_patches` gives the mirror and the rims of each.
fn faces(
    mesh: &Mesh,
    patches: &[Patch],
    mirrors: &[Mirror],
    of_patches: impl Iterator<Item = (Option<MirrorId>, [u32; 2])>,
) -> Vec<Face> {
    let mut faces = vec![Face::default(); mesh.triangles.len()];
    for (patch, (mirror, rims)) in patches.iter().zip(of_patches) {
        let inverse_mirror_area = mirror.map_or(0.0, |id| mirrors[usize::from(id.get()) - 1].area.recip());
        for &index in &patch.triangles {
            let triangle = &mesh.triangles[index as usize];
            let normal = mesh.area_vector(triangle).normalize_or(Vec3::Z);
            let normal = normal * normal.dot(patch.plane.normal).signum();
            faces[index as usize] =
                Face { normal, surface: triangle.surface, rims, mirror, gathers: false, inverse_mirror_area };
        }
    }
    faces
}

fn creases(mesh: &Mesh, patches: &[Patch]) -> Vec<[Vec3; 2]> {
    let mut edges: Vec<[u32; 2]> = patches.iter().flat_map(|patch| &patch.rim).map(|edge| edge.vertices).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.into_iter().map(|edge| edge.map(|vertex| mesh.vertices[vertex as usize])).collect()
}
