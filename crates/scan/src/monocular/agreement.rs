//! Where a scanned room's edges do not lie on those that its photo shows.

use std::fmt;

use glam::Vec2;

use super::boundaries::wall_sums;
use super::wall_mask::WallMask;
use super::walls::wall_toward;
use crate::Scan;
use crate::layout::{COLUMNS, azimuth_of};

/// A column of the mask is read in steps of this angle, as far as these from the horizon.
const STEP_DEG: f32 = 0.5;
const CEILING_REACH_DEG: f32 = 80.0;
const FLOOR_REACH_DEG: f32 = 64.0;
/// An edge is off if the mask contradicts it as much as this many degrees of a sure mask would.
const LEAST_MISFIT_DEG: f32 = 3.0;
/// A wall is named if it is off in most of its columns, and in at least so many.
const LEAST_COLUMNS: usize = 12;
/// The ceiling or the floor is named if its edge alone is off in this share of the columns.
const LEAST_SHARE: f32 = 0.2;

#[derive(Clone, Debug, PartialEq)]
pub enum Disagreement {
    /// The wall of this number is at the wrong distance.
    Wall { number: usize, photo_is_farther: bool },
    /// The walls' foot fits, but along this share of the horizon their top does not.
    Ceiling { share: f32, photo_is_higher: bool },
    /// Their top fits, but not their foot.
    Floor { share: f32 },
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Wall { number, photo_is_farther: true } => {
                write!(f, "the photo shows the room going on beyond wall_{number}")
            }
            Self::Wall { number, photo_is_farther: false } => {
                write!(f, "the photo shows a wall nearer to the camera than wall_{number}")
            }
            Self::Ceiling { share, photo_is_higher } => write!(
                f,
                "along {:.0} % of the walls, the photo shows them meeting the ceiling {} than the model does",
                100.0 * share,
                if photo_is_higher { "higher" } else { "lower" }
            ),
            Self::Floor { share } => {
                write!(
                    f,
                    "along {:.0} % of the walls, the photo does not show their foot where the model has it",
                    100.0 * share
                )
            }
        }
    }
}

/// How an edge of the model lies against the photo's.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    On,
    /// In the photo the wall reaches farther from the horizon, or less far.
    Taller,
    Shorter,
}

struct Column {
    wall: usize,
    top: Fit,
    foot: Fit,
}

pub fn disagreements(scan: &Scan, mask: &WallMask) -> Vec<Disagreement> {
    let Some(camera) = scan.room.camera.as_ref().filter(|_| scan.model.roof.is_none()) else { return Vec::new() };
    let mask_from_room = mask.level_from_camera * camera.world_from_camera.inverse();
    let (layout, below_m) = (&scan.model.layout, camera.position.z);
    let read = |column: usize| {
        let heading = Vec2::from_angle(azimuth_of(column as f32));
        let (wall, reach_m) = wall_toward(layout.outline.edges(), Vec2::ZERO, heading)?;
        let behind_pillar = layout.pillars.iter().any(|pillar| {
            pillar.centre.dot(heading) > 0.0 && pillar.centre.perp_dot(heading).abs() < pillar.size.length() / 2.0
        });
        let is_mirror = scan.model.apertures.iter().any(|aperture| aperture.is_mirror && aperture.wall == wall);
        let fit = |level_m: f32, reach_deg: f32| {
            let direction = |step: usize| {
                let (sine, cosine) = ((step as f32 + 0.5) * STEP_DEG).to_radians().sin_cos();
                mask_from_room * (heading * cosine).extend(sine.copysign(level_m))
            };
            let values: Vec<f32> =
                (0..(reach_deg / STEP_DEG) as usize).map(|step| mask.toward(direction(step))).collect();
            fit_of(&wall_sums(&values), (level_m.abs().atan2(reach_m).to_degrees() / STEP_DEG).round() as usize)
        };
        let (top, foot) = (fit(scan.model.height_m - below_m, CEILING_REACH_DEG), fit(-below_m, FLOOR_REACH_DEG));
        (!behind_pillar && !is_mirror).then_some(Column { wall, top, foot })
    };
    judge(&(0..COLUMNS).filter_map(read).collect::<Vec<_>>(), layout.outline.corners.len())
}

fn fit_of(sums: &[f32], step: usize) -> Fit {
    let step = step.min(sums.len() - 1);
    let best = (0..sums.len()).max_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap_or(step);
    match best > step {
        _ if (sums[best] - sums[step]) * STEP_DEG < LEAST_MISFIT_DEG => Fit::On,
        true => Fit::Taller,
        false => Fit::Shorter,
    }
}

fn judge(columns: &[Column], walls: usize) -> Vec<Disagreement> {
    let mut found = Vec::new();
    let mut unexplained: Vec<&Column> = Vec::new();
    for wall in 0..walls {
        let own: Vec<&Column> = columns.iter().filter(|column| column.wall == wall).collect();
        let is_off = |fit: &Fit| {
            let off = own.iter().filter(|column| column.top == *fit && column.foot == *fit).count();
            off >= LEAST_COLUMNS && 3 * off > own.len()
        };
        match [Fit::Shorter, Fit::Taller].into_iter().find(is_off) {
            Some(fit) => found.push(Disagreement::Wall { number: wall + 1, photo_is_farther: fit == Fit::Shorter }),
            None => unexplained.extend(own),
        }
    }
    let share_of = |is_off: &dyn Fn(&Column) -> bool| {
        unexplained.iter().filter(|column| is_off(column)).count() as f32 / columns.len() as f32
    };
    let [higher, lower] = [Fit::Taller, Fit::Shorter].map(|fit| share_of(&|column| column.top == fit));
    if higher + lower > LEAST_SHARE {
        found.push(Disagreement::Ceiling { share: higher + lower, photo_is_higher: higher > lower });
    }
    // Furniture misleads the mask at the foot both ways, and a wrong scale only one way.
    let share = share_of(&|column| column.foot == Fit::Taller).max(share_of(&|column| column.foot == Fit::Shorter));
    found.extend((share > 2.0 * LEAST_SHARE).then_some(Disagreement::Floor { share }));
    found
}
