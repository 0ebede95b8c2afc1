//! Where to put a source and a listener when the user does not say.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::{FreeAir, PlaceError, to_centimetres};

/// A standing talker's mouth, and a seated listener's ears.
const SOURCE_HEIGHT_M: f32 = 1.5;
const LISTENER_HEIGHT_M: f32 = 1.2;
/// The distances tried, the wanted one first.
const SPACINGS_M: [f32; 7] = [2.0, 1.7, 1.4, 1.0, 0.6, 0.3, 0.1];
/// More space than this round a point makes it no better.
const AMPLE_CLEARANCE_M: f32 = 1.0;
const LEAST_CLEARANCE_M: f32 = 0.03;
/// Distances to two walls that differ by this much part their echoes by over a millisecond.
const AMPLE_ASYMMETRY_M: f32 = 0.2;
/// What asymmetry and an oblique bearing add to a rating, where ample clearance gives 1.
const ASYMMETRY_BONUS: f32 = 0.25;
const OBLIQUE_BONUS: f32 = 0.15;
const BEST_RATING: f32 = 1.0 + ASYMMETRY_BONUS;
const SOURCES_TRIED: usize = 96;
const SOURCES_PAIRED: usize = 5;
const OPEN_POINTS_TRIED: usize = 12;
const BEARINGS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub source: Vec3,
    pub listener: Vec3,
}

/// A point and how well it would serve.
type Rated = (f32, Vec3);

/// What the search needs to know of the room as a whole.
struct Search<'a> {
    air: &'a FreeAir,
    /// Points spread evenly through the air.
    spread: Vec<Vec3>,
    floor: f32,
    headroom: f32,
    /// Level, and square to the largest wall.
    axes: [Vec3; 2],
}

impl FreeAir {
    /// A point well inside the air, at a small part of the cost of a suggestion.
    pub fn open_point(&self) -> Vec3 {
        let spread = self.lattice.spread_among(&Vec::from_iter(self.air_nodes()), OPEN_POINTS_TRIED);
        let rated = spread.into_iter().map(|point| (self.clearance(point, f32::MAX), point));
        best(rated).expect("some were tried").1
    }

    /// The source and the listener: each as given, or else the room's position of that name, or else a suggestion in
    /// sight of the other and about 2 m from it. Both are checked to be in free air.
    pub fn place(&self, source: Option<Vec3>, listener: Option<Vec3>) -> Result<Placement, PlaceError> {
        let chosen = |given: Option<Vec3>, name: &str| {
            let first_source = self.room.main_source().filter(|_| name == "source").map(|source| source.position);
            let point = given.or(self.room.positions.get(name).copied()).or(first_source);
            point.map(|point| self.check(point, name).map(|()| point)).transpose()
        };
        self.suggest(chosen(source, "source")?, chosen(listener, "listener")?)
    }

    /// Fills in whichever is not given, taking no notice of the room's named positions. Of several closed rooms it
    /// takes that of the given point, or else the main one.
    pub fn suggest(&self, source: Option<Vec3>, listener: Option<Vec3>) -> Result<Placement, PlaceError> {
        let air = self.closed_room_at(source.or(listener));
        let partner = |fixed, height_m| Search::new(&air).partner(fixed, height_m).map(|(_, point)| point);
        let pair = match (source, listener) {
            (Some(_), Some(_)) => source.zip(listener),
            (Some(fixed), None) => source.zip(partner(fixed, LISTENER_HEIGHT_M)),
            (None, Some(fixed)) => partner(fixed, SOURCE_HEIGHT_M).zip(listener),
            (None, None) => Search::new(&air).pair(),
        };
        pair.map(|(source, listener)| Placement { source, listener }).ok_or(PlaceError::NoSpace)
    }
}

impl<'a> Search<'a> {
    fn new(air: &'a FreeAir) -> Self {
        let nodes: Vec<usize> = air.air_nodes().collect();
        let spread = air.lattice.spread_among(&nodes, SOURCES_TRIED);
        // Furniture may hide most of the floor, so a low quantile of what lies below finds it where a median would not.
        let level = |direction: Vec3, most_m: &dyn Fn(Vec3) -> f32, quantile: f32| {
            let reached = |&point: &Vec3| point.z + direction.z * air.distance_along(point, direction, most_m(point));
            let mut levels: Vec<f32> = spread.iter().map(reached).collect();
            levels.sort_by(f32::total_cmp);
            levels[(quantile * levels.len() as f32) as usize]
        };
        let floor = level(Vec3::NEG_Z, &|point| point.z - air.bounds.min.z, 0.25);
        let ceiling = level(Vec3::Z, &|point| air.bounds.max.z - point.z, 0.75);

        let mesh = &air.room.mesh;
        let facing = mesh.triangles.iter().map(|triangle| mesh.area_vector(triangle).with_z(0.0));
        let largest = facing.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let across = largest.and_then(Vec3::try_normalize).unwrap_or(Vec3::X);
        Self { air, spread, floor, headroom: ceiling - floor, axes: [across, Vec3::Z.cross(across)] }
    }

    fn pair(&self) -> Option<(Vec3, Vec3)> {
        let level = self.level(SOURCE_HEIGHT_M);
        let middle = self.spread.iter().sum::<Vec3>() / self.spread.len() as f32;
        let rate_source = |point: Vec3| {
            let point = to_centimetres(point);
            let outlying = point.distance(middle) / self.air.bounds.size().length();
            Some((self.rate(point)? - 0.2 * outlying, point))
        };
        let mut sources: Vec<Rated> = self.spread.iter().filter_map(|point| rate_source(point.with_z(level))).collect();
        if sources.is_empty() {
            sources.extend(self.spread.iter().copied().filter_map(rate_source));
        }
        sources.sort_by(|a, b| b.0.total_cmp(&a.0));
        let paired = |(rating, source): Rated| {
            let (partner_rating, listener) = self.partner(source, LISTENER_HEIGHT_M)?;
            Some((rating + partner_rating, (source, listener)))
        };
        best(sources.into_iter().take(SOURCES_PAIRED).filter_map(paired)).map(|(_, pair)| pair)
    }

    fn partner(&self, fixed: Vec3, height_m: f32) -> Option<Rated> {
        let mut found: Option<Rated> = None;
        for spacing in SPACINGS_M {
            let shortfall = 0.6 * (SPACINGS_M[0] - spacing);
            if found.is_some_and(|(rating, _)| rating >= BEST_RATING + OBLIQUE_BONUS - shortfall) {
                break;
            }
            let rated = |point: Vec3| {
                let rating = (!self.air.bvh.is_blocked(fixed, point)).then(|| self.rate(point))??;
                // Two points in line with a wall share the echoes from the walls to either side.
                let offset = self.axes.map(|axis| axis.dot(point - fixed).abs());
                let obliqueness = (offset[0].min(offset[1]) / (0.2 * spacing)).min(1.0);
                Some((rating + OBLIQUE_BONUS * obliqueness - shortfall, point))
            };
            let ring = |rise: f32| {
                let radius = (spacing * spacing - rise * rise).sqrt();
                let bearing = |step: usize| Vec2::from_angle(TAU * step as f32 / BEARINGS as f32);
                best(
                    (0..BEARINGS)
                        .filter_map(|step| rated(to_centimetres(fixed + (radius * bearing(step)).extend(rise)))),
                )
            };
            // From under a table or up on a gallery, nothing at ear height may be in sight.
            let toward_ears = (self.level(height_m) - fixed.z).clamp(-0.7 * spacing, 0.7 * spacing);
            found = best(found.into_iter().chain(ring(toward_ears).or_else(|| ring(0.0))));
        }
        found
    }

    /// The level at a height above the floor: lower in a low room, and never halfway up.
    fn level(&self, height_m: f32) -> f32 {
        let height = height_m * (self.headroom / 2.3).min(1.0);
        let is_halfway = (2.0 * height - self.headroom).abs() < AMPLE_ASYMMETRY_M && self.headroom > 2.0;
        self.floor + if is_halfway { (self.headroom + AMPLE_ASYMMETRY_M) / 2.0 } else { height }
    }

    /// Up to [`BEST_RATING`], for a point clear of surfaces and at a different distance from each of four walls.
    fn rate(&self, point: Vec3) -> Option<f32> {
        let clearance = self.air.contains(point).then(|| self.air.clearance(point, AMPLE_CLEARANCE_M))?;
        let [across, along] = self.axes;
        let mut walls = [across, -across, along, -along].map(|way| self.air.distance_along(point, way, f32::MAX));
        walls.sort_by(f32::total_cmp);
        let asymmetry = walls.windows(2).map(|pair| pair[1] - pair[0]).fold(AMPLE_ASYMMETRY_M, f32::min);
        let rating = (clearance / AMPLE_CLEARANCE_M).sqrt() + ASYMMETRY_BONUS * asymmetry / AMPLE_ASYMMETRY_M;
        // A fragment's air goes on beyond its box, but its surfaces are best heard from within.
        (clearance >= LEAST_CLEARANCE_M).then_some(if self.air.bounds.holds(point) { rating } else { rating - 1.0 })
    }
}

fn best<T>(rated: impl Iterator<Item = (f32, T)>) -> Option<(f32, T)> {
    rated.max_by(|a, b| a.0.total_cmp(&b.0))
}
