//! The one way from a room to its sound.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use panaural_job::{Cancelled, Share};
use panaural_room::raycast::Bvh;
use panaural_room::{FreeAir, Room};
use panaural_signal::PerBand;
use panaural_spatial::{Arrival, LateField, LowBand, SoundField};

use crate::arrivals::arrivals;
use crate::asked_t30::{Times, trim};
use crate::image_sources::Images;
use crate::ray_tracing::{Flights, Receiver};
use crate::scene::Scene;
use crate::waves::{self, Mode, Solver, UNWATCHED};
use crate::{Losses, Propagation, Quality, Settings, SimulationError, Simulator, Source, transmission};

/// A room made ready for sound. It owns the room, its air and the absorption that is heard, and gives every listener the
/// T30 that the room asks for. Cloning is cheap, and clones may go to other threads.
///
/// Positions are taken as given: [`air`](Self::air) checks and suggests them.
#[derive(Clone)]
pub struct Engine {
    air: FreeAir,
    quality: Quality,
    /// For the main room.
    simulator: Simulator,
    /// Each further closed room needs another absorption for the same T30, and one alone has the objects. It is made ready
    /// when a source first plays there.
    in_other_rooms: Arc<[OnceLock<Option<Simulator>>]>,
}

impl Engine {
    pub fn new(room: &Room, quality: Quality, settings: Settings) -> Result<Self, SimulationError> {
        Self::in_air(FreeAir::new(room, &Bvh::new(&room.mesh))?, quality, settings)
    }

    /// For a caller who has found the room's air already.
    pub fn in_air(air: FreeAir, quality: Quality, settings: Settings) -> Result<Self, SimulationError> {
        let room = air.room();
        if room.t30_s.is_some() && room.objects.iter().any(|objects| objects.are_people) {
            // A T30 is measured in the empty room, and people then shorten it.
            let fitted = Self::new(&room.without_people(), quality, settings)?.fitted_room();
            return Self::new(&Room { objects: room.objects.clone(), ..fitted }, quality, settings);
        }
        let others = if room.t30_s.is_none() && room.objects.is_empty() { 0 } else { air.closed_room_count() - 1 };
        let in_other_rooms = (0..others).map(|_| OnceLock::new()).collect();
        Ok(Self { simulator: simulator_in(&air, quality, settings)?, air, quality, in_other_rooms })
    }

    /// A side room that cannot have the T30, such as a cupboard, keeps the main room's absorption.
    fn simulator_at(&self, source: Vec3) -> &Simulator {
        self.simulator_of(self.in_other_rooms.first().and_then(|_| self.air.closed_room_number(source)).unwrap_or(0))
    }

    /// By the number of the closed room.
    pub(crate) fn simulator_of(&self, room: usize) -> &Simulator {
        let fit = || simulator_in(&self.air.closed_rooms()[room], self.quality, self.settings()).ok();
        let own = room.checked_sub(1).and_then(|other| self.in_other_rooms.get(other)?.get_or_init(fit).as_ref());
        own.unwrap_or(&self.simulator)
    }

    /// The numbers of their closed rooms, if those differ.
    fn parted(&self, source: Vec3, listener: Vec3) -> Option<[usize; 2]> {
        (self.air.closed_room_count() > 1).then_some(())?;
        let rooms = [self.air.closed_room_number(source)?, self.air.closed_room_number(listener)?];
        (rooms[0] != rooms[1]).then_some(rooms)
    }

    /// The T30 that a listener is to hear. One in another closed room hears the decays of both.
    pub(crate) fn asked_t30_s(&self, source: Vec3, listener: Vec3) -> Option<Times> {
        self.room().t30_s.filter(|_| self.parted(source, listener).is_none())
    }

    /// A simulator's field with what comes through the walls, or else with the decay that is asked. `kept` has a place for
    /// the flights in each closed room.
    pub(crate) fn finished(
        &self,
        mut field: SoundField,
        source: &Source,
        listener: Vec3,
        kept: Option<&[OnceLock<Flights>]>,
    ) -> SoundField {
        let Some([from, to]) = self.parted(source.position, listener) else {
            return trim::by_energy(field, self.room().t30_s);
        };
        let own = OnceLock::new();
        let flights = kept.map_or(&own, |kept| &kept[to]).get_or_init(|| transmission::flights(self, source, from, to));
        let mut receiver = Receiver::new(&self.simulator_of(to).scene, listener, f32::MAX);
        receiver.hear_all(flights);
        field.late.merge(&receiver.joined([]));
        field
    }

    pub fn room(&self) -> &Room {
        self.air.room()
    }

    pub fn air(&self) -> &FreeAir {
        &self.air
    }

    pub fn settings(&self) -> Settings {
        self.simulator.settings
    }

    /// By surface, as a source at this point hears it. It differs from the materials' where the room asks for a T30.
    pub fn absorption_at(&self, source: Vec3) -> Vec<PerBand> {
        self.simulator_at(source).absorption().collect()
    }

    /// The room with the main room's absorption in its materials, and asking for no T30.
    pub fn fitted_room(&self) -> Room {
        let mut fitted = self.room().clone();
        if fitted.t30_s.take().is_some() {
            for (surface, absorption) in fitted.surfaces.iter_mut().zip(self.simulator.absorption()) {
                surface.material.absorption = absorption;
                surface.material.parts.clear();
            }
        }
        fitted
    }

    /// The discrete arrivals alone, in order of time, at a small part of a field's cost. The direct sound has the identity 0.
    pub fn arrivals(&self, source: &Source, listener: Vec3) -> Vec<Arrival> {
        self.simulator_at(source.position).arrivals(source, listener)
    }

    /// The direct sound alone, which takes no search for reflections.
    pub(crate) fn direct(&self, source: &Source, listener: Vec3) -> Option<Arrival> {
        let scene = &self.simulator_at(source.position).scene;
        arrivals(scene, &Images::find(scene, source.position, 0), source, listener).pop()
    }

    /// The whole field at one listener. It equals that of [`trace`](Self::trace), and takes next to no memory.
    pub fn field(&self, source: &Source, listener: Vec3) -> (SoundField, Losses) {
        let (field, losses) = self.field_of_rays(source, listener);
        let low = self.low_bands(source, &[listener], UNWATCHED).ok().and_then(|mut all| all.remove(0));
        (SoundField { low, ..field }, losses)
    }

    /// The same without the waves, for those who need only its energy.
    pub fn field_of_rays(&self, source: &Source, listener: Vec3) -> (SoundField, Losses) {
        let (field, losses) = self.simulator_at(source.position).field(source, listener);
        (self.finished(field, source, listener, None), losses)
    }

    /// For each listener, from one run of the waves if the settings ask for them.
    pub(crate) fn low_bands(
        &self,
        source: &Source,
        listeners: &[Vec3],
        progress: Share,
    ) -> Result<Vec<Option<LowBand>>, Cancelled> {
        let solver = self.simulator_at(source.position).solver.as_ref();
        solver.map_or_else(|| Ok(vec![None; listeners.len()]), |solver| solver.heard(source, listeners, progress))
    }

    /// Up to here a source at this point is heard by waves.
    pub fn crossover_hz(&self, source: Vec3) -> Option<f32> {
        self.simulator_at(source).solver.as_ref().map(Solver::crossover_hz)
    }

    /// The twenty lowest modes of the closed room that holds the source.
    pub fn modes(&self, source: Vec3, listener: Vec3) -> Vec<Mode> {
        waves::modes(&self.simulator_at(source).scene, &self.air, source, listener)
    }

    /// For one source and many listeners.
    pub fn trace(&self, source: &Source) -> Propagation {
        let mut propagation = self.simulator_at(source.position).trace(source);
        propagation.engine = Some(self.clone());
        propagation.through_walls.resize_with(self.air.closed_room_count(), OnceLock::new);
        propagation
    }

    /// For one listener and many omnidirectional sources.
    pub fn trace_from_listener(&self, listener: Vec3) -> Reciprocal {
        let propagation = self.trace(&Source::omni(listener));
        let waves = self.simulator_at(listener).solver.as_ref().and_then(|solver| solver.kept_from_listener(listener));
        Reciprocal { surround: propagation.heard_at(listener, false).late, propagation, waves }
    }
}

fn simulator_in(air: &FreeAir, quality: Quality, settings: Settings) -> Result<Simulator, SimulationError> {
    let scene = Scene::new(air.room().clone(), air.bvh().clone(), Some(air));
    let mut simulator = Simulator::of_scene(scene, Some(air), quality, settings)?;
    simulator.solver =
        settings.waves.map(|waves| Solver::new(simulator.scene.clone(), air, waves, quality)).transpose()?;
    Ok(simulator)
}

/// One listener's rays, heard at each source. By reciprocity they bring the energy that the source's own would.
pub struct Reciprocal {
    propagation: Propagation,
    /// The listener's rays tell where the late sound leaves a source, and not where it comes from. That hardly depends on
    /// the source, so it is taken from this, the listener's own late sound.
    surround: LateField,
    waves: Option<waves::Kept>,
}

impl Reciprocal {
    pub fn field_from(&self, source: Vec3) -> SoundField {
        self.in_reverse(self.propagation.rays_at(source), source)
    }

    /// As [`field_from`](Self::field_from) by the first launch of rays alone, however uncertain that leaves it.
    pub(crate) fn rough_field_from(&self, source: Vec3) -> SoundField {
        self.in_reverse(self.propagation.heard_at(source, false), source)
    }

    fn in_reverse(&self, mut heard: SoundField, source: Vec3) -> SoundField {
        let mut late = self.surround.clone();
        std::mem::swap(late.energy_mut(), heard.late.energy_mut());
        late.noise_key = heard.late.noise_key;
        SoundField {
            arrivals: reversed(heard.arrivals),
            late,
            low: self.waves.as_ref().and_then(|waves| waves.at(source)),
            ..heard
        }
    }

    pub fn arrivals_from(&self, source: Vec3) -> Vec<Arrival> {
        reversed(self.propagation.arrivals_at(source))
    }
}

pub(crate) fn reversed(mut arrivals: Vec<Arrival>) -> Vec<Arrival> {
    arrivals.iter_mut().for_each(|arrival| std::mem::swap(&mut arrival.departure, &mut arrival.direction));
    arrivals
}
