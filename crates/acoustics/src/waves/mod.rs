//! The wave equation for the bass, where a room has single modes and rays say nothing true.

mod admittance;
mod lattice;
mod modes;
mod plan;
mod probe;
mod run;
mod scheme;

use std::sync::Arc;

use glam::{Vec3, Vec4};
use panaural_job::{Cancelled, Share};
use panaural_room::FreeAir;
use panaural_signal::Band;
use panaural_spatial::LowBand;

use self::lattice::Lattice;
pub use self::modes::Mode;
pub(crate) use self::modes::modes;
use self::plan::Plan;
pub use self::plan::{CROSSOVERS_HZ, Waves};
use self::probe::Probe;
use self::run::{Clock, Pulse};
use crate::scene::Scene;
use crate::{Quality, SimulationError, Source};

/// For a run that nobody watches or stops.
pub(crate) const UNWATCHED: Share<'static> = &|_| Ok(());

/// A room made ready for waves. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Solver {
    scene: Arc<Scene>,
    air: FreeAir,
    plan: Plan,
}

impl Solver {
    pub fn new(scene: Arc<Scene>, air: &FreeAir, waves: Waves, quality: Quality) -> Result<Self, SimulationError> {
        Ok(Self { plan: Plan::new(&scene, air, waves, quality)?, scene, air: air.clone() })
    }

    pub fn crossover_hz(&self) -> f32 {
        self.plan.crossover_hz
    }

    pub fn can_keep(&self) -> bool {
        self.plan.can_be_kept()
    }

    /// One run for all the listeners. One that the source's air does not reach has no low band.
    pub fn heard(
        &self,
        source: &Source,
        listeners: &[Vec3],
        progress: Share,
    ) -> Result<Vec<Option<LowBand>>, Cancelled> {
        let Some((lattice, feed)) = self.round(source.position) else { return Ok(vec![None; listeners.len()]) };
        let mut probes: Vec<Option<(Probe, Vec<Vec4>)>> =
            listeners.iter().map(|&listener| Some((Probe::at(&self.scene, &lattice, listener)?, Vec::new()))).collect();
        let clock = self.pulse(&lattice, &feed, self.pattern_of(source)).run(true, progress, |pressure| {
            for (probe, readings) in probes.iter_mut().flatten() {
                readings.push(probe.read(|node| pressure[node as usize]));
            }
        })?;
        Ok(probes.into_iter().map(|probe| Some(clock.low_band(clock.heard(&probe?.1)))).collect())
    }

    /// The whole field of a source, for any listener to come.
    pub fn kept(&self, source: &Source) -> Option<Kept> {
        self.keep(source.position, &[self.pattern_of(source)])
    }

    /// The fields of a monopole and three dipoles at a listener, for any source to come.
    pub fn kept_from_listener(&self, listener: Vec3) -> Option<Kept> {
        self.keep(listener, &[Vec4::W, Vec4::X, Vec4::Y, Vec4::Z])
    }

    /// It uses one thread, since the pool's may all be waiting for it.
    fn keep(&self, point: Vec3, patterns: &[Vec4]) -> Option<Kept> {
        let (lattice, feed) = self.round(point)?;
        let run = |&pattern: &Vec4| {
            let mut frames: Vec<Vec<f32>> = Vec::new();
            let record =
                |pressure: &[f32]| frames.push(lattice.air.iter().map(|&node| pressure[node as usize]).collect());
            Some((self.pulse(&lattice, &feed, pattern).run(false, UNWATCHED, record).ok()?, frames))
        };
        let runs = patterns.iter().map(run).collect::<Option<_>>()?;
        Some(Kept { scene: self.scene.clone(), lattice, runs })
    }

    fn round(&self, point: Vec3) -> Option<(Lattice, Probe)> {
        let bounds = self.air.closed_room_at(Some(point)).bounds();
        let lattice = Lattice::new(&self.scene, bounds, self.plan.step_m, point);
        let probe = Probe::at(&self.scene, &lattice, point)?;
        Some((lattice, probe))
    }

    fn pulse<'a>(&'a self, lattice: &'a Lattice, source: &'a Probe, pattern: Vec4) -> Pulse<'a> {
        Pulse { scene: &self.scene, plan: &self.plan, lattice, source, pattern }
    }

    /// That of the last whole octave below the crossover.
    fn pattern_of(&self, source: &Source) -> Vec4 {
        let below = Band::ALL.into_iter().rfind(|&band| LowBand::is_below(band, self.plan.crossover_hz));
        let (monopole, dipole) = source.directivity.first_order_part(below.unwrap_or(Band::ALL[0]));
        (source.world_from_source * dipole).extend(monopole)
    }
}

/// The pressure at every node of the air, frame by frame, of one or several runs.
pub(crate) struct Kept {
    scene: Arc<Scene>,
    lattice: Lattice,
    runs: Vec<(Clock, Vec<Vec<f32>>)>,
}

impl Kept {
    /// Of a field that is [kept from a listener](Solver::kept_from_listener), this is what that hears of a source at the point.
    pub fn at(&self, point: Vec3) -> Option<LowBand> {
        let probe = Probe::at(&self.scene, &self.lattice, point)?;
        let longest = self.runs.iter().map(|(_, frames)| frames.len()).max()?;
        let mut heard = self.runs.iter().map(|(clock, frames)| {
            let read = |frame: &Vec<f32>| probe.read(|node| frame[self.lattice.place_in_air(node)]);
            let mut channels = clock.heard(&frames.iter().map(read).collect::<Vec<Vec4>>());
            channels.iter_mut().for_each(|channel| channel.resize(longest, 0.0));
            channels
        });
        let mut channels = heard.next()?;
        channels[1..].iter_mut().zip(heard).for_each(|(flow, [pressure, ..])| *flow = pressure);
        Some(self.runs[0].0.low_band(channels))
    }
}
