//! Where the array may stand, and where sounds may be.

use fastrand::Rng;
use glam::Vec3;
use panaural_room::raycast::Bvh;
use panaural_room::{Bounds, Class, FreeAir, Room};
use panaural_spatial::sphere::direction;

use super::point;
use crate::Result;
use crate::error::impossible;
use crate::labels::Label;
use crate::recipe::{ArrayPlan, Quantity, Whereabouts};
use crate::scene::Pose;
use crate::venue::{Ground, MeasuredRoom};

const MOST_TRIES: usize = 2000;
/// Where the recipe does not say, a sound is within this box around the array.
const USUAL_RANGE_M: Vec3 = Vec3::new(10.0, 10.0, 1.5);
const USUAL_NEAREST_M: f32 = 0.7;
const USUAL_CLEARANCE_M: f32 = 0.2;
const ARRAY_CLEARANCE_M: f32 = 0.5;
/// From surfaces and from the array's capsules, where the recipe gives a place.
const LEAST_CLEARANCE_M: f32 = 0.02;
/// The array stands up to this much higher than a seated listener's ears.
const ARRAY_RISE_M: f32 = 0.4;

pub struct Space<'a> {
    pub array: Pose,
    ground: Ground<'a>,
    reach_m: f32,
    /// Of the whole room, which an open mesh does not close.
    walls: Bounds,
    /// Where sounds are put unless the recipe says.
    bounds: Bounds,
    /// Each source that was measured with the array standing so, with its measurement.
    pub measured: Vec<(usize, Vec3)>,
}

/// What a point must keep to.
#[derive(Clone, Copy)]
pub struct Rules {
    clearance_m: f32,
    nearest_m: f32,
    in_sight: bool,
    is_next_door: bool,
    keeps_height: bool,
}

/// What is asked of a place that is drawn.
#[derive(Clone, Copy, Default)]
pub struct Wish<'a> {
    pub in_sight: bool,
    /// Behind a wall, as the array sees it.
    pub is_next_door: bool,
    /// Above the floor. It holds unless the whereabouts give a height or an elevation.
    pub height_m: Option<&'a Quantity>,
}

impl<'a> Space<'a> {
    /// `reach_m` is the array's radius.
    pub fn new(ground: Ground<'a>, plan: &ArrayPlan, reach_m: f32, rng: &mut Rng) -> Result<Self> {
        match ground {
            Ground::Air(air) => {
                let room = air.room();
                let position = stand(room, air, plan.position.as_ref(), reach_m, rng)?;
                let [yaw_deg, pitch_deg, roll_deg] = plan.angles_deg.each_ref().map(|angle| angle.draw(rng) as f32);
                let walls @ Bounds { min, max } = room.mesh.bounds();
                let bounds = Bounds { min: min.max(position - USUAL_RANGE_M), max: max.min(position + USUAL_RANGE_M) };
                let array = Pose { position, yaw_deg, pitch_deg, roll_deg };
                Ok(Self { array, ground, reach_m, walls, bounds, measured: Vec::new() })
            }
            Ground::Measured(room) => {
                let array = measured_stand(room, plan.position.as_ref(), rng);
                let measured: Vec<_> = room.heard_from(array).collect();
                let bounds = Bounds::around(measured.iter().map(|&(_, source)| source));
                Ok(Self { array, ground, reach_m, walls: bounds, bounds, measured })
            }
        }
    }

    /// A point that is likely, not sure, to be free.
    pub fn anywhere(&self, rng: &mut Rng) -> Vec3 {
        match self.measured.len() {
            0 => within(self.bounds, rng),
            count => self.measured[rng.usize(..count)].1,
        }
    }

    /// A point for a path to head for.
    pub fn goal_from(&self, from: Vec3, rules: Rules, rng: &mut Rng) -> Vec3 {
        let goal = self.anywhere(rng);
        if rules.keeps_height { goal.with_z(from.z) } else { goal }
    }

    /// A free point as the recipe asks or, in a measured room, the measured one nearest to that.
    pub fn find(&self, whereabouts: &Whereabouts, wish: &Wish, rng: &mut Rng) -> Result<Vec3> {
        if !self.measured.is_empty() {
            let wanted = self.propose(whereabouts, rng);
            return Ok(match whereabouts {
                Whereabouts::Point(_) | Whereabouts::Among(_) => self.nearest_measured(wanted).1,
                Whereabouts::Bearing(_) => self.nearest_in_direction(wanted),
            });
        }
        if let Whereabouts::Among(points) = whereabouts {
            // Another attempt would pass over a point that cannot serve, and no one would know.
            points.items().try_for_each(|&point| self.check(point, point))?;
        }
        if whereabouts.is_fixed() {
            let point = self.propose(whereabouts, rng);
            return self.check(point, point).map(|()| point);
        }
        let is_distance_given = !matches!(whereabouts, Whereabouts::Bearing([.., None]));
        let rules = if is_distance_given { self.least_rules(wish) } else { self.usual_rules(wish) };
        let height_m = wish.height_m.filter(|_| matches!(whereabouts, Whereabouts::Bearing([_, None, _])));
        let attempt = |_| {
            let point = self.propose(whereabouts, rng);
            let Some(height_m) = height_m.map(|height_m| height_m.draw(rng) as f32) else {
                return Some(point).filter(|&point| self.admits(point, rules));
            };
            let rules = Rules { clearance_m: rules.clearance_m.min(0.9 * height_m), ..rules };
            Some(self.at_height(point, height_m, is_distance_given)).filter(|&point| self.admits(point, rules))
        };
        (0..MOST_TRIES).find_map(attempt).ok_or_else(|| {
            let sight = if wish.is_next_door {
                " behind a wall"
            } else if wish.in_sight {
                " in sight of the array"
            } else {
                ""
            };
            let spaces = if wish.is_next_door { ", and that it has a second space for `next_room`" } else { "" };
            impossible(format!(
                "the room has no free place{sight} where the events are asked to be; check \
                 their position, height and distance against the room's size{spaces}"
            ))
        })
    }

    fn propose(&self, whereabouts: &Whereabouts, rng: &mut Rng) -> Vec3 {
        match whereabouts {
            Whereabouts::Point(coordinates) => point(coordinates, rng),
            Whereabouts::Among(points) => *points.draw(rng),
            Whereabouts::Bearing([None, None, None]) => self.anywhere(rng),
            Whereabouts::Bearing(given) => {
                let free = self.array.to_array(self.anywhere(rng));
                let Label { azimuth_deg, elevation_deg, .. } = Label::new(0, 0, 0, free);
                let mut parts = [azimuth_deg, elevation_deg, free.length()];
                parts
                    .iter_mut()
                    .zip(given)
                    .for_each(|(part, given)| *part = given.as_ref().map_or(*part, |given| given.draw(rng) as f32));
                tidy(self.array.position + self.array.world_from_array() * direction(parts[0], parts[1]) * parts[2])
            }
        }
    }

    /// It keeps its azimuth, and if asked its distance, which goes before the height.
    fn at_height(&self, point: Vec3, height_m: f32, keeps_distance: bool) -> Vec3 {
        let Ground::Air(air) = self.ground else { return point };
        let (array, offset) = (self.array.position, point - self.array.position);
        let is_floor = |triangle: u32| {
            air.room().surfaces[air.room().mesh.triangles[triangle as usize].surface as usize].class
                == Some(Class::Floor)
        };
        let below = air.bvh().nearest(point, Vec3::NEG_Z, f32::MAX).filter(|hit| is_floor(hit.triangle));
        let floor_m = below.map(|hit| point.z - hit.distance).or(air.bottom_at(array)).unwrap_or(self.walls.min.z);
        if !keeps_distance {
            return tidy(point.with_z(floor_m + height_m));
        }
        let rise_m = (floor_m + height_m - array.z).clamp(-0.9 * offset.length(), 0.9 * offset.length());
        tidy(
            array
                + (offset.truncate().normalize_or_zero() * (offset.length_squared() - rise_m * rise_m).sqrt())
                    .extend(rise_m),
        )
    }

    fn usual_rules(&self, &Wish { in_sight, is_next_door, height_m }: &Wish) -> Rules {
        let (nearest_m, keeps_height) =
            (USUAL_NEAREST_M + self.reach_m, height_m.is_some() && self.measured.is_empty());
        Rules { clearance_m: USUAL_CLEARANCE_M, nearest_m, in_sight, is_next_door, keeps_height }
    }

    fn least_rules(&self, wish: &Wish) -> Rules {
        Rules { clearance_m: LEAST_CLEARANCE_M, nearest_m: LEAST_CLEARANCE_M + self.reach_m, ..self.usual_rules(wish) }
    }

    /// The usual rules, eased so that a path can leave a start that the recipe has put where they do not hold.
    pub fn rules_from(&self, start: Vec3, wish: &Wish) -> Rules {
        let usual = self.usual_rules(wish);
        let Ground::Air(air) = self.ground else { return usual };
        Rules {
            clearance_m: usual.clearance_m.min(0.9 * air.clearance(start, 1.0)),
            nearest_m: usual.nearest_m.min(0.9 * start.distance(self.array.position)),
            in_sight: wish.in_sight && self.is_seen(start, air.bvh()),
            ..usual
        }
    }

    fn admits(&self, point: Vec3, rules: Rules) -> bool {
        let Ground::Air(air) = self.ground else { return self.is_near_measured(point) };
        point.distance(self.array.position) >= rules.nearest_m
            && (!rules.in_sight || self.is_seen(point, air.bvh()))
            && (!rules.is_next_door || self.is_behind_wall(point, air))
            && air.clearance(point, 2.0 * rules.clearance_m) >= rules.clearance_m
            && self.walls.holds(point)
            && air.contains(point)
    }

    /// Whether a sound may take a short step.
    pub fn allows(&self, from: Vec3, to: Vec3, rules: Rules) -> bool {
        !matches!(self.ground, Ground::Air(air) if air.bvh().is_blocked(from, to)) && self.admits(to, rules)
    }

    /// Refuses a straight way that the recipe gives, with the reason.
    pub fn check(&self, from: Vec3, to: Vec3) -> Result<()> {
        let Ground::Air(air) = self.ground else { return Ok(()) };
        [from, to].into_iter().try_for_each(|point| air.check(point, "sound"))?;
        if from != to && air.bvh().is_blocked(from, to) {
            return Err(impossible(format!(
                "the way from {from} to {to} passes through a surface; add a waypoint that leads round it"
            )));
        }
        let (along, length) = ((to - from).normalize_or_zero(), from.distance(to));
        let closest = from + along * (self.array.position - from).dot(along).clamp(0.0, length);
        if closest.distance(self.array.position) < self.reach_m + LEAST_CLEARANCE_M {
            return Err(impossible(format!("a sound at {closest} would be inside the array; move one of them")));
        }
        Ok(())
    }

    fn is_seen(&self, point: Vec3, bvh: &Bvh) -> bool {
        !bvh.is_blocked(self.array.position, point)
    }

    /// A pillar or a screen hides a point too, but not from a step to either side of it, up under the ceiling.
    fn is_behind_wall(&self, point: Vec3, air: &FreeAir) -> bool {
        let overhead =
            |from: Vec3| from + Vec3::Z * air.bvh().nearest(from, Vec3::Z, 3.0).map_or(0.0, |hit| 0.8 * hit.distance);
        let (from, to) = (overhead(self.array.position), overhead(point));
        let aside = 0.5 * (to - from).cross(Vec3::Z).normalize_or_zero();
        !self.is_seen(point, air.bvh())
            && [aside, -aside].into_iter().all(|aside| air.bvh().is_blocked(from + aside, to + aside))
    }

    /// A path is only a guide in a measured room, so it may stray a little from the points.
    fn is_near_measured(&self, point: Vec3) -> bool {
        point.distance(point.clamp(self.bounds.min, self.bounds.max)) < 0.1 + 0.25 * self.bounds.size().length()
    }

    pub fn nearest_measured(&self, point: Vec3) -> (usize, Vec3) {
        self.least_measured(|measured| measured.distance_squared(point))
    }

    /// Direction comes first, and distance settles a near tie.
    fn nearest_in_direction(&self, point: Vec3) -> Vec3 {
        let bearing = |point: Vec3| (point - self.array.position).normalize_or_zero();
        self.least_measured(|measured| bearing(measured).distance(bearing(point)) + 0.01 * measured.distance(point)).1
    }

    pub fn least_measured(&self, cost: impl Fn(Vec3) -> f32) -> (usize, Vec3) {
        *self.measured.iter().min_by(|a, b| cost(a.1).total_cmp(&cost(b.1))).expect("the room is a measured one")
    }
}

/// Where the recipe says, or at the room's own `listener`, or anywhere at the height of a stand.
fn stand(room: &Room, air: &FreeAir, asked: Option<&[Quantity; 3]>, reach_m: f32, rng: &mut Rng) -> Result<Vec3> {
    let is_free =
        |point: Vec3, clearance_m: f32| air.contains(point) && air.clearance(point, 2.0 * clearance_m) >= clearance_m;
    let position = match (asked, room.positions.get("listener")) {
        (Some(asked), _) => {
            let tries = if asked.iter().all(Quantity::is_fixed) { 0 } else { MOST_TRIES };
            let found =
                (0..tries).map(|_| point(asked, rng)).find(|&point| is_free(point, reach_m + LEAST_CLEARANCE_M));
            found.unwrap_or_else(|| point(asked, rng))
        }
        (None, Some(&own)) => own,
        (None, None) => {
            let seat = air.suggest(None, None)?.listener;
            let Bounds { min, max } = room.mesh.bounds();
            let level = Bounds { min: min.with_z(seat.z), max: max.with_z(seat.z + ARRAY_RISE_M) };
            (0..MOST_TRIES)
                .map(|_| within(level, rng))
                .find(|&point| is_free(point, reach_m + ARRAY_CLEARANCE_M))
                .unwrap_or(seat)
        }
    };
    air.check(position, "array")?;
    Ok(position)
}

/// One of the ways that the array stood, as often as it was measured, or the nearest to a position that is asked for.
fn measured_stand(room: &MeasuredRoom, asked: Option<&[Quantity; 3]>, rng: &mut Rng) -> Pose {
    let mut all = room.measurements();
    let chosen = match asked.map(|asked| point(asked, rng)) {
        Some(wanted) => {
            all.min_by(|(_, a), (_, b)| a.listener.distance(wanted).total_cmp(&b.listener.distance(wanted)))
        }
        None => all.nth(rng.usize(..all.len())),
    };
    room.pose(chosen.expect("a measured room has a usable measurement").0)
}

fn within(bounds: Bounds, rng: &mut Rng) -> Vec3 {
    tidy(bounds.min + Vec3::new(rng.f32(), rng.f32(), rng.f32()) * bounds.size())
}

/// To a tenth of a millimetre.
pub fn tidy(point: Vec3) -> Vec3 {
    (point * 1e4).round() / 1e4 + 0.0
}
