//! Planes, and fitting them to trusted depths.

use glam::{Vec2, Vec3};

use crate::least_squares::{LeastSquares, robust_weight};

const DRAWS: usize = 20;
/// A wall is turned to the room's axes if it keeps this share of its support.
const SQUARING_SUPPORT: f32 = 0.9;

/// A trusted depth.
#[derive(Clone, Copy)]
pub struct Sample {
    pub direction: Vec3,
    pub nearness: f32,
    /// A plane within this of the nearness explains it.
    pub tolerance: f32,
    pub weight: f32,
    pub place: Place,
}

/// Where a sample lies, which tells how well it may be the outline of something in front of its patch.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Inside,
    Rim,
    /// On the floor or the ceiling, behind which there is seldom anything.
    Shell,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Level,
    /// Vertical, and facing along one of the room's axes.
    Square(Vec2),
    /// Vertical, at any azimuth.
    Upright,
    Sloped,
}

#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub kind: Kind,
    /// The normal over the distance from the camera, so that its product with a direction is the nearness there.
    pub pole: Vec3,
}

impl Kind {
    pub fn is_wall(self) -> bool {
        matches!(self, Self::Square(_) | Self::Upright)
    }

    fn freedom(self) -> usize {
        match self {
            Self::Level | Self::Square(_) => 1,
            Self::Upright => 2,
            Self::Sloped => 3,
        }
    }

    fn fit<'a>(self, weighted: impl Iterator<Item = (&'a Sample, f32)>) -> Option<Plane> {
        let pole = match self {
            Self::Level => fit_along([Vec3::Z], weighted),
            Self::Square(axis) => fit_along([axis.extend(0.0)], weighted),
            Self::Upright => fit_along([Vec3::X, Vec3::Y], weighted),
            Self::Sloped => fit_along(Vec3::AXES, weighted),
        };
        Some(Plane { kind: self, pole: pole? })
    }

    /// The plane of this kind that RANSAC finds, with its support.
    pub fn consensus(self, samples: &[Sample], random: &mut fastrand::Rng) -> Option<(Plane, f32)> {
        let draws = if samples.len() < 3 * self.freedom() { 0 } else { DRAWS * self.freedom() };
        let mut draw = || self.fit((0..self.freedom()).map(|_| (&samples[random.usize(..samples.len())], 1.0)));
        let drawn = (0..draws).filter_map(|_| draw()).map(|plane| (plane, plane.support(samples)));
        let best = drawn.max_by(|a, b| a.1.total_cmp(&b.1))?.0.refitted(self, samples)?;
        Some((best, best.support(samples)))
    }
}

fn fit_along<'a, const N: usize>(axes: [Vec3; N], weighted: impl Iterator<Item = (&'a Sample, f32)>) -> Option<Vec3> {
    let mut parts = LeastSquares::new();
    for (sample, weight) in weighted {
        parts.add(axes.map(|axis| axis.dot(sample.direction)), sample.nearness, weight);
    }
    Some(axes.iter().zip(parts.solve()?).map(|(&axis, part)| axis * part).sum())
}

impl Plane {
    /// How far the plane is in front of a sample, in the sample's tolerances.
    #[inline]
    pub fn excess(&self, sample: &Sample) -> f32 {
        (self.pole.dot(sample.direction) - sample.nearness) / sample.tolerance
    }

    /// From 0 on the plane to 1 at twice the tolerance and beyond.
    #[inline]
    pub fn misfit(&self, sample: &Sample) -> f32 {
        let misfit = 0.25 * self.excess(sample).powi(2);
        if misfit < 1.0 { misfit } else { 1.0 }
    }

    /// The weight of the samples that it explains.
    pub fn support(&self, samples: &[Sample]) -> f32 {
        samples.iter().map(|sample| sample.weight * (1.0 - self.misfit(sample))).sum()
    }

    /// The plane of a kind that best fits the samples near this one.
    pub fn refitted(self, kind: Kind, samples: &[Sample]) -> Option<Self> {
        (0..3).try_fold(self, |plane, _| {
            let weight =
                |sample: &Sample| sample.weight * robust_weight(0.7 * plane.excess(sample)) / sample.tolerance.powi(2);
            kind.fit(
                samples.iter().filter(|sample| plane.excess(sample).abs() < 3.0).map(|sample| (sample, weight(sample))),
            )
        })
    }

    /// This upright plane turned to the nearer of the room's axes, if that explains the samples about as well.
    pub fn squared(self, axis: Vec2, samples: &[Sample]) -> Self {
        let normal = self.pole.truncate();
        let nearer = if normal.dot(axis).abs() > normal.perp_dot(axis).abs() { axis } else { axis.perp() };
        let square = self.refitted(Kind::Square(nearer), samples);
        square.filter(|square| square.support(samples) > SQUARING_SUPPORT * self.support(samples)).unwrap_or(self)
    }
}

/// The horizontal direction that most walls face or run along, from the walls and their supports.
pub fn room_axis(walls: impl Iterator<Item = (Plane, f32)>) -> Vec2 {
    // Four times the azimuth is the same for all four walls of a box.
    let folded: Vec<_> = walls
        .map(|(wall, support)| (Vec2::from_angle(4.0 * wall.pole.truncate().to_angle()), support * support))
        .collect();
    let pull = |mean: Vec2| -> Vec2 {
        folded.iter().map(|&(wall, weight)| wall * weight * robust_weight(wall.distance(mean) / 0.25)).sum()
    };
    let strongest = folded.iter().map(|&(wall, _)| pull(wall)).max_by(|a, b| a.length().total_cmp(&b.length()));
    let mode = (0..3).fold(strongest.unwrap_or(Vec2::X), |mean, _| pull(mean.normalize_or(Vec2::X)));
    Vec2::from_angle(mode.to_angle() / 4.0)
}
