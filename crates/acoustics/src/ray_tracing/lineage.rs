//! Which flight came from which, and by what reflection: all that is needed to give traced paths another absorption.

use panaural_signal::PerBand;

use super::Paths;
use super::flight::{FROM_SOURCE, Flights};
use crate::scene::{Boundary, Scene};

/// Mirror reflections are sorted into this many angles, closer together toward grazing, where reflectance is steep.
const ANGLES: usize = 31;
/// The angles, and scattering.
const KINDS: usize = ANGLES + 1;

pub struct Lineage {
    /// For each flight: the one before it, and the surface between them with the kind of reflection.
    steps: Vec<[u32; 2]>,
}

impl Lineage {
    pub fn of(paths: &Paths, scene: &Scene) -> Self {
        let mut steps = Vec::with_capacity(paths.populations.iter().map(Flights::len).sum());
        for flights in &paths.populations {
            let first = steps.len() as u32;
            steps.extend(flights.iter().map(|flight| {
                if flight.earlier == FROM_SOURCE {
                    return [FROM_SOURCE, 0];
                }
                let earlier = flights.get(flight.earlier as usize);
                let face = &scene.faces[earlier.triangle as usize];
                let angle = (earlier.direction.dot(face.normal).abs().sqrt() * ANGLES as f32) as u32;
                let kind = if flight.is_diffuse { ANGLES as u32 } else { angle.min(ANGLES as u32 - 1) };
                [first + flight.earlier, face.surface * KINDS as u32 + kind]
            }));
        }
        Self { steps }
    }

    /// What each flight's energy is multiplied by if the surfaces, `traced` with one absorption, have a `changed` one.
    pub fn factors(&self, traced: &[Boundary], changed: &[Boundary], factors: &mut Vec<PerBand>) {
        let share = |boundary: &Boundary, kind: usize| match kind {
            ANGLES => boundary.reflectance,
            angle => boundary.reflectance_at(((angle as f32 + 0.5) / ANGLES as f32).powi(2)),
        };
        let ratios_of =
            |(traced, changed)| (0..KINDS).map(move |kind| share(changed, kind) / (share(traced, kind) + 1e-12));
        let ratios: Vec<PerBand> = traced.iter().zip(changed).flat_map(ratios_of).collect();
        factors.clear();
        factors.reserve(self.steps.len());
        for &[before, reflection] in &self.steps {
            let factor = factors.get(before as usize).map(|&factor| factor * ratios[reflection as usize]);
            factors.push(factor.unwrap_or(PerBand::splat(1.0)));
        }
    }
}
