//! Finding the absorption with which a room gives what was measured in it.
//!
//! A few rough tracings bring the decay near the measured one. The room is then traced once in earnest, and the search
//! runs on those paths, re-weighed for each absorption that it tries. What it seeks is the most probable absorption:
//! the readings count by how far such readings scatter, and the starting values by how little is known of them.

mod curve;
mod echoes;
mod prior;
mod search;
mod steering;

use glam::Vec3;
use panaural_job::{Cancelled, Share};
use panaural_room::Room;
use panaural_room::raycast::Bvh;
use panaural_signal::claps::decay_scatter;
use panaural_signal::{Band, PerBand};

use self::echoes::{Echogram, Tracing};
use self::prior::Prior;
use self::search::{Search, Target};
use self::steering::steer;
use crate::Source;
use crate::quality::reference_rays;
use crate::scene::{Boundary, Scene};

/// The search starts no nearer than this to a perfect mirror, which no factor would change, or a perfect absorber.
const STARTING_ABSORPTIONS: [f32; 2] = [0.005, 0.98];
/// Paths that were traced to -90 dB serve for decays from this much shorter to this much longer.
const REACH: [f32; 2] = [0.5, 1.8];
/// The last has no search, which could turn back from a limit on paths that show no slope. It follows only if a decay was
/// ever steered.
const PASSES: [Pass; 3] = [
    Pass { effort: 0.25, least_effort: 0.125, searches: 2, is_global: false, near_enough: 1.5, most_tracings: 10 },
    Pass { effort: 3.0, least_effort: 0.5, searches: 3, is_global: true, near_enough: 1.15, most_tracings: 2 },
    Pass { effort: 1.5, least_effort: 0.5, searches: 0, is_global: false, near_enough: 1.15, most_tracings: 4 },
];
/// What the model gets wrong at one position it gets wrong at the next, so many count as no more than this many.
const MOST_INDEPENDENT: f32 = 3.0;
/// A loudspeaker or a clap may send this much more energy straight to the microphone than the model's source does.
const DIRECT_DOUBT: f32 = 3.0;

/// Tracings of one quality.
struct Pass {
    /// The rays of all sources together, against those of one usual response; and the least for each source.
    effort: f32,
    least_effort: f32,
    /// On the linearised paths, each from the exactly re-weighed result of the one before.
    searches: usize,
    /// Whether the first of them tries several starts.
    is_global: bool,
    /// The pass ends with a tracing from which no decay had to change by more than this factor.
    near_enough: f32,
    most_tracings: usize,
}

/// One number for each band that the search varies: the factor on the loss of some materials, mostly of one.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub parts: Vec<Part>,
    /// How little is known of it: 1 for a material from a table, and more for a guess.
    pub doubt: f32,
    /// Of all the room's surfaces.
    pub share_of_area: f32,
}

/// Surfaces of one material, and the bounds on its absorption.
#[derive(Clone, Debug)]
pub struct Part {
    pub surfaces: Vec<usize>,
    pub start: PerBand,
    pub lowest: PerBand,
    pub highest: PerBand,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// The time for 60 dB by the line through Schroeder's curve between two levels, in seconds. Sound within
    /// `after_s` of the first is left out.
    Decay { after_s: f32, from_db: f32, to_db: f32 },
    /// The energy before a time against that after it, in dB.
    Clarity { limit_s: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub band: Band,
    pub quantity: Quantity,
    pub value: f32,
}

/// What was measured between a source and a listener.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The one pair. Where that is unknown, several likely ones, whose mean then stands for it.
    pub pairs: Vec<(Source, Vec3)>,
    pub readings: Vec<Reading>,
}

/// The fitted absorption of each of the room's surfaces. `bvh` is that of its mesh, and any T30 that it asks for is
/// not heeded.
pub fn fit(
    room: &Room,
    bvh: &Bvh,
    unknowns: &[Unknown],
    observations: &[Observation],
    seed: u64,
    progress: Share,
) -> Result<Vec<PerBand>, Cancelled> {
    let mut scene = Scene::new(room.clone().into(), bvh.clone(), None);
    let pairs: Vec<&(Source, Vec3)> = observations.iter().flat_map(|observation| &observation.pairs).collect();
    let prior = Prior::new(unknowns);
    let mut shifts = vec![PerBand::default(); unknowns.len()];
    let mut was_steered = false;
    for (number, pass) in PASSES.iter().enumerate() {
        for round in 0..if pass.searches > 0 || was_steered { pass.most_tracings } else { 0 } {
            progress((number as f32 + round as f32 / pass.most_tracings as f32) / PASSES.len() as f32)?;
            scene.boundaries = boundaries(&scene, unknowns, &shifts);
            let effort = |sources: usize| (pass.effort / sources as f32).max(pass.least_effort);
            let tracing =
                Tracing::new(&scene, &pairs, unknowns, |sources| effort(sources) * reference_rays(&scene) as f32, seed);
            let mut echograms = tracing.echograms(&scene.boundaries);
            let (targets, traced) = (targets(observations, &echograms), shifts.clone());
            for number in 0..pass.searches {
                let search = Search::new(unknowns, &prior, &echograms, &targets, &shifts);
                shifts = if pass.is_global && number == 0 { search.everywhere(seed) } else { search.nearby() };
                echograms = tracing.echograms(&boundaries(&scene, unknowns, &shifts));
            }
            let is_under_way = steer(&mut shifts, &traced, unknowns, &targets, &echograms);
            was_steered |= is_under_way;
            prior.fill_in(&mut shifts, PerBand::from_fn(|band| targets.iter().any(|target| target.band == band)));
            if !is_under_way && targets.iter().all(|target| target.change(&echograms) < pass.near_enough) {
                break;
            }
        }
    }
    let mut absorption: Vec<PerBand> = room.surfaces.iter().map(|surface| surface.material.absorption).collect();
    for (part, fitted) in shifted(unknowns, &shifts) {
        part.surfaces.iter().for_each(|&surface| absorption[surface] = fitted);
    }
    Ok(absorption)
}

impl Part {
    /// `shift` is the logarithm of the factor on the loss, −ln(1 − α).
    fn absorption(&self, band: Band, shift: f32) -> f32 {
        let start = self.start[band].clamp(STARTING_ABSORPTIONS[0], STARTING_ABSORPTIONS[1]);
        (-(-loss(start) * shift.exp()).exp_m1()).clamp(self.lowest[band], self.highest[band])
    }
}

impl Unknown {
    /// Of its first few parts, which stand for the rest.
    fn mean_loss(&self, band: Band, shift: f32) -> f32 {
        let parts = &self.parts[..self.parts.len().min(8)];
        parts.iter().map(|part| loss(part.absorption(band, shift))).sum::<f32>() / parts.len() as f32
    }
}

/// In nepers at each reflection.
fn loss(absorption: f32) -> f32 {
    -(-absorption.min(0.999)).ln_1p()
}

fn shifted<'a>(unknowns: &'a [Unknown], shifts: &'a [PerBand]) -> impl Iterator<Item = (&'a Part, PerBand)> {
    unknowns.iter().zip(shifts).flat_map(|(unknown, shift)| {
        unknown.parts.iter().map(|part| (part, PerBand::from_fn(|band| part.absorption(band, shift[band]))))
    })
}

fn boundaries(scene: &Scene, unknowns: &[Unknown], shifts: &[PerBand]) -> Vec<Boundary> {
    let mut boundaries = scene.boundaries.clone();
    for (part, absorption) in shifted(unknowns, shifts) {
        for &surface in &part.surfaces {
            boundaries[surface] = Boundary::new(PerBand::splat(1.0) - absorption, boundaries[surface].scattering);
        }
    }
    boundaries
}

/// The readings as the search takes them. Decays beyond the reach of the traced paths are brought within it, and the
/// early sound of their band then waits for the next tracing.
fn targets(observations: &[Observation], echograms: &[Echogram]) -> Vec<Target> {
    let (mut targets, mut first) = (Vec::new(), 0);
    let crowding = (observations.len() as f32 / MOST_INDEPENDENT).max(1.0).sqrt();
    for Observation { pairs, readings } in observations {
        let pairs = first..first + pairs.len();
        first = pairs.end;
        let target = |reading: &Reading| {
            let Reading { band, quantity, value } = *reading;
            let with_direct = |gain: f32| {
                curve::mean(
                    echograms[pairs.clone()].iter().map(|echogram| echogram.curve(band, gain, &[]).read(quantity)),
                )
            };
            let traced = with_direct(1.0)?;
            let doubt = with_direct(DIRECT_DOUBT).map_or(0.0, |louder| louder - traced);
            let spread = reading.spread().hypot(doubt) * crowding;
            let wanted = if matches!(quantity, Quantity::Decay { .. }) { value.ln() } else { value };
            Some(Target { pairs: pairs.clone(), band, quantity, wanted, traced, spread })
        };
        targets.extend(readings.iter().filter_map(target));
    }
    let mut is_far = PerBand::splat(false);
    for target in targets.iter_mut().filter(|target| target.quantity.is_late()) {
        let within_reach = target.wanted.clamp(target.traced + REACH[0].ln(), target.traced + REACH[1].ln());
        is_far[target.band] |= within_reach != target.wanted;
        target.wanted = within_reach;
    }
    targets.retain(|target| target.quantity.is_late() || !is_far[target.band]);
    targets
}

impl Quantity {
    fn is_late(self) -> bool {
        matches!(self, Self::Decay { from_db, .. } if from_db < -1.0)
    }
}

impl Reading {
    /// How far such a reading scatters about what rays give: in dB, or as a share of a decay time.
    ///
    /// Chance scatters it more in narrow bands. To this comes what rays get wrong, which is far more in the early sound.
    fn spread(&self) -> f32 {
        let bandwidth_hz = std::f32::consts::FRAC_1_SQRT_2 * self.band.centre_hz() as f32;
        match self.quantity {
            Quantity::Decay { from_db, to_db, .. } => {
                let by_chance =
                    decay_scatter((from_db - to_db).into(), self.band.centre_hz().recip(), self.value.into()) as f32;
                by_chance.min(0.3).hypot(if self.quantity.is_late() { 0.015 } else { 0.12 })
            }
            Quantity::Clarity { limit_s } => (6.0 / (bandwidth_hz * limit_s).sqrt()).hypot(1.2),
        }
    }
}
