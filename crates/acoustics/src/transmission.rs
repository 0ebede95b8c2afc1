//! Sound through walls, floors and closed doors.
//!
//! Wherever a ray meets a wall with another closed room behind it, the share of its energy that the wall's sound reduction
//! index lets through leaves the far side by Lambert's law. That sound is traced by rays of its own, so the next room has its
//! own decay and as many rays as any other, however faint it is.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::Vec3;
use panaural_room::{Surface, THICKEST_WALL_M};
use panaural_signal::PerBand;

use crate::image_sources::Images;
use crate::ray_tracing::{Flight, Flights, Launch, follow_entering};
use crate::scene::Scene;
use crate::{Engine, Source, sphere};

const SOURCE_RAYS: usize = 3072;
/// In the listener's room, and in one between.
const LAST_RAYS: usize = 1024;
const BETWEEN_RAYS: usize = 256;
/// So many of the source's neighbours, the loudest, pass sound on.
const MOST_BETWEEN: usize = 6;
const MOST_SKINS: usize = 8;
/// Sound leaves from this far behind a skin. It is less than the thinnest wall of two skins.
const BEHIND_M: f32 = 0.003;

/// The flights in the closed room numbered `to`, of a source in the one numbered `from`. Sound gets there through their
/// common walls, or through one room between them.
pub(crate) fn flights(engine: &Engine, source: &Source, from: usize, to: usize) -> Flights {
    if engine.room().surfaces.iter().all(|surface| surface.material.reduction_db.is_none()) {
        return Flights::default();
    }
    let (scene_of, seed) = (|room: usize| &*engine.simulator_of(room).scene, engine.settings().seed);
    let (scene, random) = (scene_of(from), &mut Rng::with_seed(seed));
    let images = &Images::find(scene, source.position, 0);
    let launch = Launch { scene, images, source, rays: SOURCE_RAYS, late_rays: SOURCE_RAYS / 4, populations: 1, seed };
    let mut by_room = passed(engine, from, &launch.record(0).0, random);
    let mut entering = by_room.remove(&to).unwrap_or_default();

    let mut between: Vec<(usize, Vec<Flight>)> = by_room.into_iter().collect();
    let energy = |flights: &[Flight]| flights.iter().map(|flight| flight.energy.sum()).sum::<f32>();
    between.sort_by(|a, b| energy(&b.1).total_cmp(&energy(&a.1)));
    for (room, own) in between.into_iter().take(MOST_BETWEEN) {
        let flights = follow_entering(scene_of(room), own, BETWEEN_RAYS, random.u64(..));
        entering.extend(passed(engine, room, &flights, random).remove(&to).unwrap_or_default());
    }
    follow_entering(scene_of(to), entering, LAST_RAYS, random.u64(..))
}

/// By the room that they enter, the flights that begin behind the walls which these end on.
fn passed(engine: &Engine, room: usize, flights: &Flights, random: &mut Rng) -> BTreeMap<usize, Vec<Flight>> {
    let scene = &engine.simulator_of(room).scene;
    let of_skin = |surface: &Surface| surface.material.reduction_db.map(|_| surface.material.transmission());
    let transmissions: Vec<Option<PerBand>> = scene.room.surfaces.iter().map(of_skin).collect();
    let mut by_room: BTreeMap<usize, Vec<Flight>> = BTreeMap::new();
    for flight in flights.iter().filter(|flight| flight.length_m.is_finite()) {
        let Some(exit) = through_wall(engine, scene, &transmissions, &flight).filter(|exit| exit.room != room) else {
            continue;
        };
        let start_m = flight.start_m + flight.length_m + exit.thickness_m;
        let direction = sphere::lambert(exit.normal, random);
        by_room.entry(exit.room).or_default().push(Flight::leaving(
            exit.point,
            direction,
            start_m,
            flight.energy * exit.transmission,
        ));
    }
    by_room
}

struct Exit {
    room: usize,
    point: Vec3,
    normal: Vec3,
    thickness_m: f32,
    transmission: PerBand,
}

/// Where the air begins again behind the end of a flight. A reduction index is that of a whole wall, so of its skins the
/// tightest alone counts, and one that has none is only a lining.
fn through_wall(engine: &Engine, scene: &Scene, transmissions: &[Option<PerBand>], flight: &Flight) -> Option<Exit> {
    let (face, entry) = (scene.faces[flight.triangle as usize], flight.origin + flight.length_m * flight.direction);
    let normal = face.normal * face.normal.dot(flight.direction).signum();
    let (mut transmission, mut thickness_m) = (transmissions[face.surface as usize], BEHIND_M);
    for _ in 0..MOST_SKINS {
        let point = entry + thickness_m * normal;
        // Any room ends somewhere, and most walls have only the outdoors behind them.
        let next = scene.bvh.nearest(point, normal, f32::MAX)?;
        if let Some(room) = engine.air().closed_room_plainly_at(point) {
            return Some(Exit { room, point, normal, thickness_m, transmission: transmission? });
        }
        thickness_m = Some(thickness_m + next.distance + BEHIND_M)
            .filter(|&depth_m| depth_m < THICKEST_WALL_M + 3.0 * BEHIND_M)?;
        let skins = [transmission, transmissions[scene.faces[next.triangle as usize].surface as usize]];
        transmission = skins.into_iter().flatten().reduce(|a, b| a.zip_with(b, f32::min));
    }
    None
}
