//! What becomes of a packet of rays at the surfaces that they have landed on.
//!
//! One ray serves all bands. It is mirrored, turned or scattered with one chance for all of them, and each band's energy is
//! weighted by the ratio of its own chance to that one.

use glam::Vec3;
use panaural_room::raycast::{LANES, Lanes, Mask, Vectors};
use panaural_signal::{BAND_COUNT, Band, PerBand, random_bits};

use super::flight::{Front, Packet};
use crate::image_sources::{Branch, Images};
use crate::scene::{self, Face, Scene, Split};
use crate::sphere;

/// Surfaces are compared with so many of the first, to find those that are alike.
const COMPARED: usize = 16;

pub struct Reflector<'a> {
    scene: &'a Scene,
    images: &'a Images,
    /// By surface, the first with the same boundary.
    alike: Vec<u32>,
    boundaries: Groups,
    rims: Groups,
    /// Random numbers are a hash of this count.
    draws: u32,
    /// What a unit of energy matters in each band.
    pub worth: PerBand,
    /// The energy that the weights have added.
    excess: [Lanes; BAND_COUNT],
}

/// The faces that a packet has landed on.
#[derive(Default)]
struct Faces {
    normal: Vectors,
    inverse_mirror_area: Lanes,
    surface: Lanes<u32>,
    rims: [Lanes<u32>; 2],
    mirror: Lanes<u8>,
}

/// The lanes that share each entry of a table. There are few entries in a packet, and to multiply each by weights of 0 and 1
/// takes less time than to look one up for each lane.
#[derive(Default)]
struct Groups(Vec<(usize, Lanes)>);

impl Groups {
    #[inline(always)]
    fn sort(&mut self, entries: &Lanes<u32>, mut left: Mask) {
        self.0.clear();
        while let Some(first) = { left }.next() {
            let entry = entries[first];
            let own = Mask::of(|lane| entries[lane] == entry);
            self.0.push((entry as usize, own.weights()));
            left = left.without(own);
        }
    }

    #[inline(always)]
    fn values<const COUNT: usize>(&self, of_entry: impl Fn(usize) -> [f32; COUNT]) -> [Lanes; COUNT] {
        let mut values = [[0.0; LANES]; COUNT];
        for (entry, weights) in &self.0 {
            for (lanes, value) in values.iter_mut().zip(of_entry(*entry)) {
                (0..LANES).for_each(|lane| lanes[lane] += weights[lane] * value);
            }
        }
        values
    }
}

impl<'a> Reflector<'a> {
    pub fn new(scene: &'a Scene, images: &'a Images, seed: u32) -> Self {
        let first_alike =
            |(surface, own)| scene.boundaries.iter().take(COMPARED).position(|other| other == own).unwrap_or(surface);
        let alike = scene.boundaries.iter().enumerate().map(|each| first_alike(each) as u32).collect();
        let (boundaries, rims, worth, excess) = Default::default();
        Self { scene, images, alike, boundaries, rims, draws: seed, worth, excess }
    }

    pub fn take_excess(&mut self) -> PerBand {
        PerBand(std::mem::take(&mut self.excess).map(|lanes| lanes.iter().sum()))
    }

    /// Starts the next flight of the rays that have `landed`.
    #[inline(always)]
    pub fn reflect(&mut self, rays: &mut Packet, landed: Mask) {
        if landed.size() == 0 {
            return;
        }
        let mut faces = Faces::default();
        for lane in landed {
            self.note(&mut faces, lane, &self.scene.faces[rays.triangle[lane] as usize]);
        }
        let mut steps_m = [0.0; LANES];
        for (lane, step_m) in steps_m.iter_mut().enumerate() {
            *step_m = self.scene.short_of(rays.length_m[lane], rays.direction.get(lane).dot(faces.normal.get(lane)));
        }
        for (lane, step_m) in landed.select(steps_m, [0.0; LANES]).iter().enumerate() {
            rays.origin.set(lane, rays.origin.get(lane) + step_m * rays.direction.get(lane));
        }
        if self.scene.has_curves() {
            self.smooth(rays, &mut faces, landed);
        }
        let [mirrored, turned] = self.weigh(rays, &faces, landed);
        self.deflect(rays, &faces.normal, landed, [mirrored, turned]);
        rays.is_diffuse = landed.without(mirrored).without(turned).select([1; LANES], [0; LANES]);
        rays.front = landed.without(mirrored).select([Front::Scattered; LANES], rays.front);
        rays.branch = landed.without(mirrored).select([Branch::NONE; LANES], rays.branch);
        for lane in mirrored.and(Mask::of(|lane| rays.branch[lane] != Branch::NONE)) {
            rays.branch[lane] = self.images.tree().after(rays.branch[lane], faces.mirror[lane]);
        }
    }

    #[inline(always)]
    fn note(&self, faces: &mut Faces, lane: usize, face: &Face) {
        faces.normal.set(lane, face.normal);
        faces.inverse_mirror_area[lane] = face.inverse_mirror_area;
        faces.surface[lane] = self.alike[face.surface as usize];
        [faces.rims[0][lane], faces.rims[1][lane]] = face.rims;
        faces.mirror[lane] = face.mirror.map_or(0, |id| id.get());
    }

    #[inline(never)]
    fn smooth(&self, rays: &mut Packet, faces: &mut Faces, landed: Mask) {
        for lane in landed {
            let face = self.scene.face_at(rays.triangle[lane], rays.origin.get(lane), rays.direction.get(lane));
            self.note(faces, lane, &face);
            if face.gathers && rays.front[lane] == Front::Spherical {
                rays.front[lane] = Front::Gathered;
            }
        }
    }

    /// Draws each ray's way, and gives it the energy that goes with that. Returns those that are mirrored, and those that are
    /// turned. The others are scattered.
    #[inline(always)]
    fn weigh(&mut self, rays: &mut Packet, faces: &Faces, landed: Mask) -> [Mask; 2] {
        let scene = self.scene;
        let (mut cosines, mut spreads) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            cosines[lane] = rays.direction.get(lane).dot(faces.normal.get(lane));
            spreads[lane] = rays.length_m[lane] * faces.inverse_mirror_area[lane];
        }
        // An image source does not spread, so neither may a ray that stands for one.
        let spreads = landed.and(Mask::of(|lane| rays.branch[lane] == Branch::NONE)).select(spreads, [0.0; LANES]);
        self.boundaries.sort(&faces.surface, landed);
        self.rims.sort(&Mask::of(|lane| cosines[lane] > 0.0).select(faces.rims[1], faces.rims[0]), landed);

        let (mut shares, mut worths) = ([[[0.0; LANES]; 3]; BAND_COUNT], [[0.0; LANES]; 3]);
        for (band, (shares, energy)) in Band::ALL.into_iter().zip(shares.iter_mut().zip(&rays.energy)) {
            let [reflectance, scattering, admittance] = self.boundaries.values(|surface| {
                let boundary = &scene.boundaries[surface];
                [boundary.reflectance[band], boundary.scattering[band], boundary.admittance[band]]
            });
            let [unscattered] = self.rims.values(|rim| [scene.rims[rim][band]]);
            let (wavelength, worth) = (scene.wavelengths[band], self.worth[band]);
            for lane in 0..LANES {
                let at_angle = scene::reflectance_at(reflectance[lane], admittance[lane], cosines[lane]);
                let split = Split::new(reflectance[lane], at_angle, scattering[lane], unscattered[lane]);
                let Split { mirrored, turned, scattered } = split.of_beam(wavelength * spreads[lane]);
                for (way, share) in [mirrored, turned, scattered].into_iter().enumerate() {
                    shares[way][lane] = share;
                    worths[way][lane] += energy[lane] * worth * share;
                }
            }
        }

        let (mut draws, mut all) = (self.uniform(), [0.0; LANES]);
        for lane in 0..LANES {
            all[lane] = worths[0][lane] + worths[1][lane] + worths[2][lane];
            draws[lane] *= all[lane];
        }
        let mirrored = landed.and(Mask::of(|lane| draws[lane] < worths[0][lane]));
        let turned = landed.and(Mask::of(|lane| draws[lane] < worths[0][lane] + worths[1][lane])).without(mirrored);
        let mut weights = [mirrored.weights(), turned.weights(), landed.without(mirrored).without(turned).weights()];
        for (weights, worths) in weights.iter_mut().zip(&worths) {
            (0..LANES).for_each(|lane| weights[lane] = weights[lane] * all[lane] / (worths[lane] + f32::MIN_POSITIVE));
        }
        let has_landed = landed.weights();
        for ((shares, energy), excess) in shares.iter().zip(&mut rays.energy).zip(&mut self.excess) {
            for lane in 0..LANES {
                let [mirrored, turned, scattered] = [shares[0][lane], shares[1][lane], shares[2][lane]];
                let drawn = mirrored * weights[0][lane] + turned * weights[1][lane] + scattered * weights[2][lane];
                excess[lane] += energy[lane] * (drawn - has_landed[lane] * (mirrored + turned + scattered));
                energy[lane] *= drawn + (1.0 - has_landed[lane]);
            }
        }
        // A ray with no energy left is past every goal.
        let flown_m = Mask::of(|lane| all[lane] > 1e-20).select(rays.length_m, [f32::INFINITY; LANES]);
        for (start_m, flown_m) in rays.start_m.iter_mut().zip(landed.select(flown_m, [0.0; LANES])) {
            *start_m += flown_m;
        }
        [mirrored, turned]
    }

    /// The normal of a ray that has not landed is 0, which mirrors it onto itself.
    #[inline(always)]
    fn deflect(&mut self, rays: &mut Packet, normals: &Vectors, landed: Mask, [mirrored, turned]: [Mask; 2]) {
        let (sizes, headings, deflected) = (self.uniform(), self.uniform(), landed.without(mirrored));
        for lane in 0..LANES {
            let (incoming, normal) = (rays.direction.get(lane), normals.get(lane));
            let cosine = incoming.dot(normal);
            let outward = either(cosine < 0.0, normal, -normal);
            let heading = sphere::square_to(outward, headings[lane]);
            let if_turned = incoming - cosine * normal + scene::turn(sizes[lane]) * heading;
            let in_plane = either(turned.has(lane), if_turned, sizes[lane].sqrt() * heading);
            // A turn that would lead into the surface is not taken. That makes each turn as likely as its reverse, and
            // leaves a diffuse field diffuse.
            let is_deflected = deflected.has(lane) & (in_plane.length_squared() < 1.0);
            let leaving = either(is_deflected, sphere::lifted(in_plane, outward), incoming - 2.0 * cosine * normal);
            rays.direction.set(lane, leaving);
        }
    }

    /// From 0 to 1.
    #[inline(always)]
    fn uniform(&mut self) -> Lanes {
        let mut numbers = [0.0; LANES];
        for (lane, number) in numbers.iter_mut().enumerate() {
            *number = (random_bits(self.draws.wrapping_add(lane as u32)) >> 9) as i32 as f32 / (1 << 23) as f32;
        }
        self.draws = self.draws.wrapping_add(LANES as u32);
        numbers
    }
}

/// Without a branch.
#[inline(always)]
fn either(is_first: bool, first: Vec3, second: Vec3) -> Vec3 {
    Vec3::select(glam::BVec3::splat(is_first), first, second)
}
