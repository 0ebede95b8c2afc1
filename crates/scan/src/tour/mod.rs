//! One model from several positions.
//!
//! Each position is scanned by itself. Features that two photos share link their positions, and an adjustment of all links
//! gives each position its place, its heading and the scale of its walls. Positions that see the same floor make a space.
//! Single photos then get their scale from the floor's pattern, and their walls from the edges in all of them.

mod adjustment;
mod doorways;
mod features;
mod floor;
mod likeness;
mod link;
mod merge;
mod nearest;
mod network;
mod picture;
mod plan;
mod refinement;
mod singles;
mod spaces;
mod wall_costs;

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Quat, Vec2, Vec3};
use panaural_job::{Answer, Progress, Result, heeded};
use panaural_room::{Blueprint, Camera, Outline, Room};
use rayon::prelude::*;

use self::features::Features;
use self::link::Link;
use self::wall_costs::Edges;
use crate::materials::{Evidence, Viewpoints};
use crate::{Capture, Model, ScanOptions, assemble, survey};

/// Every photo is compared with every other.
pub const MOST_POSITIONS: usize = 40;

/// What was seen from one position, in the frame of its own scan.
pub struct Station {
    model: Model,
    camera: Camera,
    /// The factor by which its depth was scaled to give a taped height.
    scale: f32,
    evidence: Option<Evidence>,
    features: Features,
    /// Only for a single photo, whose height above the floor is known and whose walls are in doubt.
    edges: Option<Edges>,
}

/// Where a station stands in the tour.
#[derive(Clone, Copy, Debug, Default)]
struct Pose {
    place: Vec2,
    yaw: f32,
    /// What its own levelling left, as a small turn about x and y.
    tilt: Vec2,
    /// The logarithm of the factor by which its walls are farther away than its own scan says.
    log_scale: f32,
    /// Likewise for the height of a single photo's camera, which a taped ceiling corrects.
    log_camera: f32,
}

#[derive(Clone, Copy)]
struct Placed<'a> {
    station: &'a Station,
    pose: Pose,
}

pub struct Tour {
    /// It has no cameras yet.
    pub room: Room,
    pub blueprint: Blueprint,
    /// Of each station. One that could not be placed says so.
    pub cameras: Vec<Camera>,
    /// What the first placed photo shows, along the room's axes.
    pub evidence: Option<Evidence>,
}

/// Photos that show different places: the stations of each, by their indices.
pub struct Apart(pub Vec<Vec<usize>>);

impl Station {
    /// The capture must have its photo.
    pub fn new(capture: Capture, options: &ScanOptions, progress: Progress<impl Answer>) -> Result<Self> {
        options.check()?;
        // Single photos share one tripod, so the tape scales them all together.
        let options =
            &ScanOptions { height_m: options.height_m.filter(|_| capture.boundaries.is_none()), ..options.clone() };
        let (mut model, shell, evidence) = survey(capture, options, &heeded(progress))?;
        (model.completed, model.points) = Default::default();
        let features = Features::find(&shell.sight(capture.photo), &model.layout.outline);
        let edges = capture.boundaries.zip(capture.level_from_camera).map(|(boundaries, level_from_camera)| {
            let ahead = level_from_camera * shell.cloud.cloud_from_camera.inverse() * Vec3::X;
            Edges { boundaries: boundaries.clone(), yaw: ahead.truncate().to_angle() }
        });
        Ok(Self { model, camera: shell.camera(), scale: shell.scale, evidence, features, edges })
    }
}

impl Pose {
    fn rotation(&self) -> Quat {
        Quat::from_rotation_z(self.yaw) * Quat::from_scaled_axis(self.tilt.extend(0.0))
    }
}

impl Placed<'_> {
    fn scale(&self) -> f32 {
        self.pose.log_scale.exp()
    }

    /// The scale of what stands on the floor, which a single photo knows from the camera's height.
    fn floor_scale(&self) -> f32 {
        if self.station.edges.is_some() { self.pose.log_camera.exp() } else { self.scale() }
    }

    fn position(&self) -> Vec3 {
        self.pose.place.extend(self.floor_scale() * self.station.camera.position.z)
    }

    fn rotation(&self) -> Quat {
        self.pose.rotation()
    }

    /// Of a point on its walls or its ceiling.
    fn on_shell(&self, own: Vec3) -> Vec3 {
        self.position() + self.scale() * (Quat::from_rotation_z(self.pose.yaw) * (own - self.station.camera.position))
    }

    fn outline(&self) -> Outline {
        let corners = self.station.model.layout.outline.corners.iter();
        Outline { corners: corners.map(|corner| self.on_shell(corner.extend(0.0)).truncate()).collect() }
    }

    /// How far its view of a place is to be trusted. A scan that had the scale wrong often has the shape wrong too.
    fn trust(&self, place: Vec2) -> f32 {
        1.0 / ((1.0 + self.pose.place.distance_squared(place) / 9.0)
            * (1.0 + (self.pose.log_scale / 0.15).powi(2)).min(4.0))
    }
}

fn pairs(count: usize) -> Vec<[usize; 2]> {
    (0..count).flat_map(|second| (0..second).map(move |first| [first, second])).collect()
}

fn placed<'a>(stations: &'a [Station], poses: &[Option<Pose>]) -> Vec<Option<Placed<'a>>> {
    stations.iter().zip(poses).map(|(station, &pose)| Some(Placed { station, pose: pose? })).collect()
}

/// The first station that can be placed gives the origin.
pub fn join(
    stations: &[Station],
    options: &ScanOptions,
    progress: Progress<impl Answer>,
) -> Result<Result<Tour, Apart>> {
    let progress = &heeded(progress);
    let pairs = pairs(stations.len());
    let done = AtomicUsize::new(0);
    let link = |&ends: &[usize; 2]| {
        progress("comparing the photos", 0.7 * done.fetch_add(1, Ordering::Relaxed) as f32 / pairs.len() as f32)?;
        Ok(Link::find(stations, ends))
    };
    let links = pairs.par_iter().map(link).collect::<Result<Vec<_>>>()?;
    let (mut poses, links) = match network::connect(stations.len(), links.into_iter().flatten().collect()) {
        Ok(connected) => connected,
        Err(apart) => return Ok(Err(apart)),
    };
    progress("joining the positions", 0.7)?;
    adjustment::adjust(stations, &mut poses, &links, &[]);
    let plans = match stations.iter().all(|station| station.edges.is_some()) {
        true => singles::plans(stations, &mut poses, &links, options.height_m),
        false => spaces::plans(&placed(stations, &poses)),
    };
    let placed = placed(stations, &poses);
    let mut models: Vec<Model> = plans.iter().map(|plan| merge::model_of(plan, &placed)).collect();
    let space_of = |index: usize| plans.iter().position(|plan| plan.positions.contains(&index));
    let space_of: Vec<Option<usize>> = (0..stations.len()).map(space_of).collect();
    // A photo outside the plan would show nothing that is there.
    let is_within = |each: &Placed| models.iter().any(|model| model.layout.outline.contains(each.pose.place));
    let placed: Vec<Option<Placed>> = placed.into_iter().map(|each| each.filter(is_within)).collect();
    if placed.iter().all(Option::is_none) {
        return Ok(Err(Apart((0..stations.len()).map(|index| vec![index]).collect())));
    }
    let doors = doorways::cut(&mut models, &space_of, &placed, &links);

    progress("recognising the materials", 0.8)?;
    let camera = |(station, placed): (&Station, &Option<Placed>)| match placed {
        Some(placed) => Camera {
            depth_scale: station.scale * placed.scale(),
            ..Camera::new(placed.position(), placed.rotation() * station.camera.world_from_camera)
        },
        None => Camera { depth_scale: station.scale, is_placed: false, ..station.camera.clone() },
    };
    let cameras: Vec<Camera> = stations.iter().zip(&placed).map(camera).collect();
    let seen = |(station, camera): (&Station, &Camera)| {
        Some((
            camera.position,
            station.evidence.clone().filter(|_| camera.is_placed)?.in_frame(camera.world_from_camera),
        ))
    };
    let seen: Vec<(Vec3, Evidence)> = stations.iter().zip(&cameras).filter_map(seen).collect();
    let viewpoints = Viewpoints(seen.iter().map(|(position, evidence)| (*position, evidence)).collect());
    let (room, blueprint) = assemble::assemble(&models, &doors, &viewpoints, &options.materials)?;
    Ok(Ok(Tour { room, blueprint, cameras, evidence: seen.into_iter().next().map(|(_, evidence)| evidence) }))
}
