//! Gains listed by angle, and the straight lines between them.

use glam::Vec3;
use panaural_signal::PerBand;

/// Values at rising angles in degrees; never empty.
pub type ByAngle<T> = Vec<(f32, T)>;

#[derive(Debug, PartialEq)]
pub enum Pattern {
    /// By the angle from the front, the same all round that axis.
    Axial(ByAngle<PerBand>),
    /// By elevation, and on each ring by azimuth from 0 to below 360.
    Rings(ByAngle<ByAngle<PerBand>>),
}

impl Pattern {
    pub fn gain(&self, direction: Vec3) -> PerBand {
        match self {
            Self::Axial(gains) => between(gains, direction.x.clamp(-1.0, 1.0).acos().to_degrees(), |&gain| gain),
            Self::Rings(rings) => {
                let azimuth = direction.y.atan2(direction.x).to_degrees().rem_euclid(360.0);
                between(rings, direction.z.clamp(-1.0, 1.0).asin().to_degrees(), |ring| around(ring, azimuth))
            }
        }
    }
}

/// Beyond the ends, the end values hold.
fn between<T>(entries: &[(f32, T)], angle: f32, gain_of: impl Fn(&T) -> PerBand) -> PerBand {
    let above = entries.partition_point(|entry| entry.0 < angle);
    let (lower, upper) = (&entries[above.saturating_sub(1)], &entries[above.min(entries.len() - 1)]);
    let share = if upper.0 > lower.0 { (angle - lower.0) / (upper.0 - lower.0) } else { 0.0 };
    gain_of(&lower.1) * (1.0 - share) + gain_of(&upper.1) * share
}

fn around(ring: &[(f32, PerBand)], azimuth: f32) -> PerBand {
    let (first, last) = (ring[0], ring[ring.len() - 1]);
    if (first.0..=last.0).contains(&azimuth) {
        between(ring, azimuth, |&gain| gain)
    } else {
        let azimuth = if azimuth < first.0 { azimuth + 360.0 } else { azimuth };
        between(&[last, (first.0 + 360.0, first.1)], azimuth, |&gain| gain)
    }
}
