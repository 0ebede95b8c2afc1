//! From what the photo shows on each surface to its material and confidence.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::{FloatExt, vec2};
use panaural_panorama::Equirect;
use panaural_room::raycast::Bvh;
use panaural_room::{Class, Finish, Material, Room};
use rayon::prelude::*;

use super::reading::read_on;
use super::{Shares, Viewpoints};

const RAYS_ROUND: u32 = 320;
/// At flatter angles a patch spans too much of a surface to count for all of it.
const LEAST_COSINE: f32 = 0.25;
/// The share of what is seen that is soft or furniture, from a bare room to a furnished one.
const FURNISHING: Range<f32> = 0.03..0.15;
/// Likewise without the ceiling, chairs and tables, under a tile ceiling. That is the mark of schools and public
/// buildings, whose walls stay bare unless much shows otherwise. Set on the six measured classrooms.
const FURNISHING_UNDER_TILES: Range<f32> = 0.2..0.4;
/// The shares of a ceiling at which it starts to count as tiled, and does so fully.
const TILED: Range<f32> = 0.3..0.6;
/// Likewise for a fitted carpet, which marks an office or a home whatever the ceiling.
const CARPETED: Range<f32> = 0.5..0.8;
/// Between these areas of floor, more and more of what a hall holds is too far away to be seen.
const HALL_M2: Range<f32> = 150.0..400.0;
const HALL_FURNISHING: f32 = 0.7;
/// The part of the likeliest finish's probability that is taken off all finishes', in a bare room and in a furnished one.
/// A false tenth of curtain would halve the decay of the first, and in the second doubt is better shared out.
const FAINT: Range<f32> = 0.6..0.1;
/// Likewise for a soft finish's share of a whole surface. Hard ones are kept, since doors and frames scatter.
const SCANT: Range<f32> = 0.15..0.02;
/// A floor or ceiling is mostly of one finish once its inlays are cut out, so the shares of rivals are raised to this power.
const ONE_FINISH: f32 = 2.0;
/// What is known of a surface without seeing it counts as much as seeing this share of it.
const PRIOR_SHARE: f32 = 0.04;
/// The share of an opening from which no sound returns. The space behind it is taken to be like what shows of it.
const LOST_IN_OPENING: Range<f32> = 0.05..0.2;
const LEAST_PERCENT: f32 = 3.0;

/// A small piece of a surface, as the camera saw it.
#[derive(Clone, Copy)]
pub(crate) struct SeenPatch {
    pub area_m2: f32,
    /// How much it counts toward its surface's mix.
    pub weight: f32,
    pub shares: Shares,
}

/// `seen_patches` are by surface.
pub(crate) fn give_materials(room: &mut Room, seen_patches: &[Vec<SeenPatch>]) {
    let areas_m2 = room.mesh.surface_areas();
    let classes: Vec<Class> = room.surfaces.iter().map(|surface| surface.class.unwrap_or(Class::Objects)).collect();
    let of_class =
        |class: Class| classes.iter().enumerate().filter(move |(_, own)| **own == class).map(|(index, _)| index);
    let furnished = furnishing(seen_patches.iter().flatten(), FURNISHING);
    let floor_m2 = of_class(Class::Floor).map(|index| areas_m2[index]).sum();
    let lived_in = lived_in(seen_patches, &classes);
    let lined = lived_in.max(HALL_FURNISHING * ramp(floor_m2, HALL_M2));
    // Sound that runs level misses the ceiling and the seats, so bare walls decide the decay even in a furnished room.
    let tolerance = |class: Class| if matches!(class, Class::Wall | Class::Window) { lived_in } else { furnished };
    let seen_m2: Vec<Shares> = seen_patches
        .iter()
        .zip(&classes)
        .map(|(seen_patches, &class)| seen_areas(seen_patches, tolerance(class)))
        .collect();

    for (index, surface) in room.surfaces.iter_mut().enumerate() {
        let class = classes[index];
        let material = |areas: Shares| material_of(without_scant(areas, tolerance(class)), class, lined);
        // A wall round the corner is like the others. Furniture out of sight is known only by its class.
        let alike = Some(of_class(class).map(|other| seen_m2[other]).sum()).filter(|_| class.is_shell());
        let prior = alike.and_then(material).unwrap_or_else(|| class.default_material());
        let seen = seen_m2[index].total() / (seen_m2[index].total() + PRIOR_SHARE * areas_m2[index]);
        // A surface that was seen well gets no trace of the others.
        let own_share = ramp(seen, 0.0..0.75);
        let parts = material(seen_m2[index]).map(|own| (own, own_share)).into_iter().chain([(prior, 1.0 - own_share)]);
        let lost = if class == Class::Opening { along(LOST_IN_OPENING, furnished) } else { 0.0 };
        surface.material = in_whole_percent(Material::mix([
            (Material::mix(parts), 1.0 - lost),
            (Class::Opening.default_material(), lost),
        ]));
        let confidence =
            if class == Class::Opening { 0.5 } else { 0.4f32.lerp(sureness(&seen_patches[index]), own_share) };
        surface.confidence = Some((100.0 * confidence).round() / 100.0);
    }
}

/// By surface.
pub(crate) fn seen_patches(room: &Room, viewpoints: &Viewpoints) -> Vec<Vec<SeenPatch>> {
    let (grid, bvh) = (Equirect::new(RAYS_ROUND, RAYS_ROUND / 2), Bvh::new(&room.mesh));
    let cast = |(index, ray): (usize, u32)| {
        let (camera, evidence) = viewpoints.0[index];
        let direction = grid.direction(vec2((ray % grid.width) as f32, (ray / grid.width) as f32));
        let hit = bvh.nearest(camera, direction, f32::MAX)?;
        if viewpoints.0.len() > 1 && viewpoints.best(camera + hit.distance * direction, &bvh)?.0 != index {
            return None;
        }
        let triangle = &room.mesh.triangles[hit.triangle as usize];
        let class = room.surfaces[triangle.surface as usize].class?;
        let mut finishes = evidence.toward(direction)?;
        if class == Class::Floor {
            // Steps can look like cushions. Only what the photo takes for furniture may have been missed by the depth.
            finishes[Finish::Upholstery] *= evidence.classes_toward(direction)?.total_of(|class| !class.is_shell());
        }
        let reading = read_on(class, finishes);
        let solid_angle = direction.truncate().length() * TAU * PI / (grid.width * grid.height) as f32;
        let cosine = room.mesh.area_vector(triangle).normalize().dot(direction).abs().max(LEAST_COSINE);
        let area_m2 = reading.weight * solid_angle * hit.distance.powi(2) / cosine;
        // Only near the camera does a carpet show its pile; far off, all floors look hard and furniture hides more.
        let weight = if class == Class::Floor { area_m2 * cosine.powi(3) } else { area_m2 };
        Some((triangle.surface as usize, SeenPatch { area_m2, weight, shares: reading.shares }))
    };
    let mut by_surface = vec![Vec::new(); room.surfaces.len()];
    let rays = |index: usize| (0..grid.width * grid.height).into_par_iter().map(move |ray| (index, ray));
    for (surface, patch) in (0..viewpoints.0.len()).into_par_iter().flat_map(rays).filter_map(cast).collect::<Vec<_>>()
    {
        by_surface[surface].push(patch);
    }
    by_surface
}

/// From 0, for a room whose walls are likely to be bare, to 1. Rows of seats and desks tell nothing of that.
fn lived_in(seen_patches: &[Vec<SeenPatch>], classes: &[Class]) -> f32 {
    let on = |is_meant: fn(Class) -> bool| {
        seen_patches
            .iter()
            .zip(classes)
            .filter(move |(_, class)| is_meant(**class))
            .flat_map(|(seen_patches, _)| seen_patches)
    };
    let share = |finish: Finish, is_meant: fn(Class) -> bool| {
        on(is_meant).map(|patch| patch.shares * patch.weight).sum::<Shares>().normalised()[finish]
    };
    let tiled = ramp(share(Finish::CeilingTile, |class| class == Class::Ceiling), TILED);
    let carpeted = ramp(share(Finish::Carpet, |class| class == Class::Floor), CARPETED);
    let shares = FURNISHING.start.lerp(FURNISHING_UNDER_TILES.start, tiled)
        ..FURNISHING.end.lerp(FURNISHING_UNDER_TILES.end, tiled);
    furnishing(on(|class| !matches!(class, Class::Ceiling | Class::Chair | Class::Table)), shares).max(carpeted)
}

/// From 0, for a room with nothing soft and no furniture, to 1.
fn furnishing<'a>(seen_patches: impl Iterator<Item = &'a SeenPatch>, shares: Range<f32>) -> f32 {
    let seen =
        seen_patches.map(|patch| without_faint(patch.shares, FAINT.start) * patch.area_m2).sum::<Shares>().normalised();
    ramp(seen.total_of(|finish| !finish.is_hard()) + 0.3 * seen[Finish::Wood], shares)
}

fn seen_areas(seen_patches: &[SeenPatch], furnished: f32) -> Shares {
    let mix: Shares =
        seen_patches.iter().map(|patch| without_faint(patch.shares, along(FAINT, furnished)) * patch.weight).sum();
    mix.normalised() * seen_patches.iter().map(|patch| patch.area_m2).sum::<f32>()
}

/// The mean probability of the likeliest finish, or of all hard ones if that is hard.
fn sureness(seen_patches: &[SeenPatch]) -> f32 {
    let sure = |shares: Shares| shares.total_of(Finish::is_hard).max(shares[shares.likeliest()]);
    let weight: f32 = seen_patches.iter().map(|patch| patch.weight).sum();
    seen_patches.iter().map(|patch| patch.weight * sure(patch.shares)).sum::<f32>() / weight.max(f32::MIN_POSITIVE)
}

fn without_faint(shares: Shares, part_of_likeliest: f32) -> Shares {
    let faint = part_of_likeliest * shares[shares.likeliest()];
    Shares::from_fn(|finish| (shares[finish] - faint).max(0.0)).normalised()
}

fn without_scant(areas: Shares, furnished: f32) -> Shares {
    let scant = |finish: Finish| if finish.is_hard() { SCANT.end } else { along(SCANT, furnished) };
    Shares::from_fn(|finish| (areas[finish] - scant(finish) * areas[areas.likeliest()]).max(0.0)).normalised()
}

/// `None` if nothing was seen.
fn material_of(shares: Shares, class: Class, furnished: f32) -> Option<Material> {
    let is_rival = |finish| {
        matches!(class, Class::Floor | Class::Ceiling) && !matches!(finish, Finish::Upholstery | Finish::Clutter)
    };
    let rivals = Shares::from_fn(|finish| if is_rival(finish) { shares[finish].powf(ONE_FINISH) } else { 0.0 });
    let rivals = rivals.normalised() * shares.total_of(is_rival);
    let share = |finish| if is_rival(finish) { rivals[finish] } else { shares[finish] };
    (shares.total() > 0.5)
        .then(|| Material::mix(Finish::ALL.map(|finish| (finish.material_on(class, furnished), share(finish)))))
}

/// A mix that a person can read and edit.
fn in_whole_percent(material: Material) -> Material {
    if material.parts.is_empty() {
        return material;
    }
    let mut parts = material.parts;
    parts.retain(|(_, share)| 100.0 * share >= LEAST_PERCENT);
    let total: f32 = parts.iter().map(|(_, share)| share).sum();
    parts.iter_mut().for_each(|(_, share)| *share = (100.0 * *share / total).round());
    parts[0].1 += 100.0 - parts.iter().map(|(_, percent)| percent).sum::<f32>();
    Material::mix(parts.into_iter().map(|(part, percent)| (part, percent / 100.0)))
}

fn ramp(value: f32, range: Range<f32>) -> f32 {
    f32::inverse_lerp(range.start, range.end, value).clamp(0.0, 1.0)
}

fn along(range: Range<f32>, share: f32) -> f32 {
    range.start.lerp(range.end, share)
}
