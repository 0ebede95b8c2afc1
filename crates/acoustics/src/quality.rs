//! How many rays are sent.
//!
//! A first launch is sized by the room. While a listener's level or decay is still uncertain, one with two or four times
//! the rays takes its place. That rule is why the qualities agree.

use crate::ray_tracing::{POPULATION_SIZE, Uncertainty};
use crate::scene::Scene;

/// What a simulation is for. Qualities differ in the detail of the early sound, and in the work that they allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// For a room that is drawn for one scene, where an error of the decay is only more variety.
    Draft,
    /// For data sets, in which every event listens to the same rays, and the early decay may be noisy.
    Batch,
    /// For a listener who walks: steady from step to step, and never slow.
    Live,
    /// For responses, maps and reports: C80 is within about 0.2 dB from seed to seed.
    #[default]
    Reference,
}

/// The rays that pass a listener early on are in proportion to rays per volume.
const DRAFT_RAYS_PER_M3: f32 = 6.0;
const DRAFT_RAYS: (usize, usize) = (400, 8192);
/// With fewer, the level at the far ear wanders by 0.3 dB from step to step in a small room.
const LIVE_RAYS: usize = 6144;
const REFERENCE_RAYS_PER_M3: f32 = 20.0;
/// A decay that is trimmed takes some of the noise out of C80.
const RAYS_PER_M3_IF_T30_IS_GIVEN: f32 = 12.0;
const REFERENCE_RAYS: (f32, f32) = (1536.0, 16384.0);
/// The variance between seeds grows with [`Scene::unevenness`]. These keep C80 as steady in boxes with hard walls
/// and an absorbent ceiling.
const RAYS_PER_UNEVENNESS: f32 = 2.0;
const MOST_FOR_UNEVENNESS: f32 = 4.0;

/// One ray in this many is enough for the late decay, but not fewer than `FEWEST_LATE_RAYS`, or half of all.
const LATE_THINNING: usize = 4;
const FEWEST_LATE_RAYS: usize = 512;
/// Rays need not find a decay closely that is known.
const LATE_THINNING_IF_T30_IS_GIVEN: usize = 6;

/// Two simulations with these standard errors of energy and T30 seldom differ by 0.5 dB, or by 5 % of T30, which is just noticeable.
const TOLERANCE: [f32; 2] = [0.035, 0.02];
/// A decay that is asked for is trimmed to it afterwards.
const T30_TOLERANCE_IF_GIVEN: f32 = 0.1;
/// Along a corridor a few rays carry the end of the decay. While they are missed, it reads short and looks certain.
const T30_TOLERANCE_IF_LONG: f32 = 0.01;
const DRAFT_TOLERANCE: [f32; 2] = [0.15, 0.15];
/// The uncertainty is read from the differences between populations.
const FEWEST_POPULATIONS: usize = 4;
/// Rays are doubled if that should leave no more than this share of the allowed variance, and else quadrupled.
const HOPED_VARIANCE: f32 = 0.8;
/// What so many times the first launch leave uncertain is a step in the decay, as beside a source, and more would not help.
const MOST_GROWTH: usize = 64;
const MOST_RAYS: usize = 300_000;

/// The size of one launch.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    pub rays: usize,
    pub late_rays: usize,
    pub populations: usize,
}

pub(crate) struct Budget {
    /// From the first launch to the largest.
    pub rounds: Vec<Round>,
    tolerance: [f32; 2],
    /// Of one launch. It bounds the time, and the memory of rays that are kept, which is 100 bytes for each flight.
    most_flights: usize,
}

impl Budget {
    /// A number of rays that is `given` is sent, however uncertain the result.
    pub fn new(scene: &Scene, quality: Quality, given: Option<usize>) -> Self {
        let (first, most_flights) = match quality {
            Quality::Draft | Quality::Batch => {
                let rays = (DRAFT_RAYS_PER_M3 * scene.size_m.powi(3)) as usize;
                (rays.clamp(DRAFT_RAYS.0, DRAFT_RAYS.1), 4_000_000)
            }
            Quality::Live => (LIVE_RAYS, 3_000_000),
            Quality::Reference => (reference_rays(scene), if scene.is_long() { 10_000_000 } else { 4_000_000 }),
        };
        let first = given.unwrap_or(first);
        let late_rays = match scene.room.t30_s {
            Some(_) => first / LATE_THINNING_IF_T30_IS_GIVEN,
            None => (first / LATE_THINNING).max(FEWEST_LATE_RAYS.min(first / 2)),
        };
        let tolerance = match (quality, scene.room.t30_s) {
            (Quality::Draft, _) => DRAFT_TOLERANCE,
            (_, Some(_)) => [TOLERANCE[0], T30_TOLERANCE_IF_GIVEN],
            (Quality::Reference, None) if scene.is_long() => [TOLERANCE[0], T30_TOLERANCE_IF_LONG],
            (_, None) => TOLERANCE,
        };
        let round = |factor: usize| Round {
            rays: factor * first,
            late_rays: factor * late_rays,
            populations: (factor * first).div_ceil(POPULATION_SIZE).max(FEWEST_POPULATIONS),
        };
        let next = |factor: &usize| {
            Some(2 * factor).filter(|next| given.is_none() && *next <= MOST_GROWTH && next * first <= MOST_RAYS)
        };
        Self { rounds: std::iter::successors(Some(1), next).map(round).collect(), tolerance, most_flights }
    }

    /// The round that a listener needs after one that took so many flights, if any.
    pub fn next(&self, round: usize, flights: usize, uncertainty: &Uncertainty) -> Option<usize> {
        let ratios = uncertainty.pooled().into_iter().zip(self.tolerance).map(|(found, allowed)| found / allowed);
        let variance = ratios.fold(0.0, f32::max).powi(2);
        let wanted = usize::from(variance > 1.0) + usize::from(variance > 2.0 * HOPED_VARIANCE);
        let is_allowed =
            |&doublings: &usize| round + doublings < self.rounds.len() && flights << doublings <= self.most_flights;
        (1..=wanted).rfind(is_allowed).map(|doublings| round + doublings)
    }
}

pub(crate) fn reference_rays(scene: &Scene) -> usize {
    let per_m3 = if scene.room.t30_s.is_some() { RAYS_PER_M3_IF_T30_IS_GIVEN } else { REFERENCE_RAYS_PER_M3 };
    let by_size = (per_m3 * scene.size_m.powi(3)).max(REFERENCE_RAYS.0);
    let for_unevenness = (1.0 + RAYS_PER_UNEVENNESS * scene.unevenness().max()).min(MOST_FOR_UNEVENNESS);
    (by_size * for_unevenness).min(REFERENCE_RAYS.1) as usize
}
