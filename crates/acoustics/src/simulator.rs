//! The hybrid of image sources and ray tracing.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use panaural_room::raycast::Bvh;
use panaural_room::{FreeAir, Room};
use panaural_signal::PerBand;
use panaural_spatial::{Arrival, SoundField};

use crate::arrivals::arrivals;
use crate::asked_t30::absorption;
use crate::fingerprint::Fingerprint;
use crate::image_sources::Images;
use crate::quality::{Budget, Quality, Round};
use crate::ray_tracing::{Account, Flights, Launch, Losses, Receiver, Uncertainty};
use crate::scene::Scene;
use crate::waves::{self, Solver, UNWATCHED};
use crate::{Engine, HIGHEST_IMAGE_ORDER, RAY_COUNTS, Settings, SimulationError, Source};

/// The physics inside an [`Engine`](crate::Engine). It takes positions as given, and leaves each listener the decay that
/// the absorption gives there. Cloning is cheap.
#[derive(Clone)]
pub struct Simulator {
    pub(crate) scene: Arc<Scene>,
    /// An engine sets it.
    pub(crate) solver: Option<Solver>,
    budget: Arc<Budget>,
    fingerprint: Fingerprint,
    pub(crate) settings: Settings,
}

impl Simulator {
    /// If the room asks for a T30, this finds the absorption that gives it. Of several closed rooms, it does so in the
    /// main one.
    pub fn new(room: &Room, settings: Settings) -> Result<Self, SimulationError> {
        let bvh = Bvh::new(&room.mesh);
        let air = room.t30_s.map(|_| FreeAir::new(room, &bvh)).transpose()?;
        Self::of_scene(Scene::new(room.clone().into(), bvh, None), air.as_ref(), Quality::default(), settings)
    }

    /// A room that asks for a T30 needs its `air`.
    pub(crate) fn of_scene(
        mut scene: Scene,
        air: Option<&FreeAir>,
        quality: Quality,
        settings: Settings,
    ) -> Result<Self, SimulationError> {
        if settings.image_order > HIGHEST_IMAGE_ORDER {
            return Err(SimulationError::ImageOrder);
        }
        if settings.rays.is_some_and(|rays| !RAY_COUNTS.contains(&rays)) {
            return Err(SimulationError::RayCount);
        }
        if let (Some(asked_s), Some(air)) = (scene.room.t30_s, air) {
            let air = air.closed_room_at(None);
            let areas =
                if air.closed_room_count() > 1 { air.survey().exposed_m2 } else { scene.room.mesh.surface_areas() };
            absorption::absorb_for(&mut scene, &asked_s, air.open_point(), air.rough_volume_m3(), &areas)?;
        }
        let (budget, fingerprint) = (Budget::new(&scene, quality, settings.rays), Fingerprint::of(&scene.room));
        Ok(Self { scene: scene.into(), solver: None, budget: budget.into(), fingerprint, settings })
    }

    /// That of the room's mesh.
    pub fn bvh(&self) -> &Bvh {
        &self.scene.bvh
    }

    /// By surface. It differs from the materials' where the room asks for a T30.
    pub fn absorption(&self) -> impl Iterator<Item = PerBand> {
        self.scene.boundaries.iter().map(|boundary| boundary.reflectance.map(|share| 1.0 - share))
    }

    /// The discrete arrivals alone, in order of time. The direct sound has the identity 0, also when it is bent round
    /// an obstacle. They are those of [`field`](Self::field), at a small part of its cost.
    pub fn arrivals(&self, source: &Source, listener: Vec3) -> Vec<Arrival> {
        arrivals(&self.scene, &self.images(source), source, listener)
    }

    /// The whole field at one listener. It equals that of [`trace`](Self::trace), and takes next to no memory.
    pub fn field(&self, source: &Source, listener: Vec3) -> (SoundField, Losses) {
        self.converged_field(source, &self.images(source), listener, true, |launch, _, index, receiver| {
            launch.fly(index, &mut |packet, new| receiver.hear(packet, new))
        })
    }

    /// Keeps a source's rays, once they have been sent, for any number of listeners.
    pub fn trace(&self, source: &Source) -> Propagation {
        let unsent = |round: &Round| vec![OnceLock::new(); round.populations];
        Propagation {
            simulator: self.clone(),
            source: source.clone(),
            images: self.images(source),
            rounds: self.budget.rounds.iter().map(unsent).collect(),
            engine: None,
            through_walls: Vec::new(),
            waves: OnceLock::new(),
        }
    }

    fn images(&self, source: &Source) -> Images {
        Images::find(&self.scene, source.position, self.settings.image_order)
    }

    fn launch<'a>(&'a self, source: &'a Source, images: &'a Images, round: usize) -> Launch<'a> {
        let Round { rays, late_rays, populations } = self.budget.rounds[round];
        Launch { scene: &self.scene, images, source, rays, late_rays, populations, seed: self.settings.seed }
    }

    /// Goes through the budget's rounds until the field is certain. `hear` shows a receiver the flights of the round and
    /// the population with the given numbers.
    fn converged_field(
        &self,
        source: &Source,
        images: &Images,
        listener: Vec3,
        may_refine: bool,
        hear: impl Fn(&Launch, usize, usize, &mut Receiver) -> Account + Sync,
    ) -> (SoundField, Losses) {
        let (arrivals, speed_of_sound) = (arrivals(&self.scene, images, source, listener), self.scene.speed_of_sound);
        let first_reflection = arrivals.iter().find(|arrival| arrival.id != 0);
        let shortest_m = first_reflection.map_or(f32::MAX, |first| first.time_s as f32 * speed_of_sound);
        let receiver = Receiver::new(&self.scene, listener, shortest_m);
        let mut round = 0;
        let (copies, losses) = loop {
            let launch = self.launch(source, images, round);
            let heard = launch.map(|index| {
                let mut copy = receiver.clone();
                (hear(&launch, round, index, &mut copy), copy)
            });
            let (accounts, copies): (Vec<Account>, Vec<Receiver>) = heard.into_iter().unzip();
            let uncertainty = may_refine.then(|| Uncertainty::of(&self.scene, &arrivals, &copies));
            let flights = accounts.iter().map(|account| account.flights as usize).sum();
            match uncertainty.and_then(|uncertainty| self.budget.next(round, flights, &uncertainty)) {
                Some(next) => round = next,
                None => break (copies, Losses { uncertainty, ..Losses::of(&accounts, launch.rays) }),
            }
        };
        let mut late = receiver.joined(copies);
        late.noise_key = self.fingerprint.noise_key(source.position, listener);
        (SoundField { arrivals, late, low: None, speed_of_sound }, losses)
    }
}

/// One population's flights, from when a listener first needs them.
type Kept = OnceLock<(Flights, Account)>;

/// One source's sound throughout the room. Any number of listeners, on any threads, can share it.
pub struct Propagation {
    simulator: Simulator,
    source: Source,
    images: Images,
    rounds: Vec<Vec<Kept>>,
    /// The one that traced it, if any.
    pub(crate) engine: Option<Engine>,
    /// By closed room, the sound that its walls let in, from when a listener first stands there.
    pub(crate) through_walls: Vec<OnceLock<Flights>>,
    waves: OnceLock<Option<waves::Kept>>,
}

impl Propagation {
    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn field_at(&self, listener: Vec3) -> SoundField {
        let low = |solver: &Solver| match solver.can_keep() {
            true => self.waves.get_or_init(|| solver.kept(&self.source)).as_ref()?.at(listener),
            false => solver.heard(&self.source, &[listener], UNWATCHED).ok()?.remove(0),
        };
        SoundField { low: self.simulator.solver.as_ref().and_then(low), ..self.rays_at(listener) }
    }

    /// The same without the waves, for those who need only its energy.
    pub fn rays_at(&self, listener: Vec3) -> SoundField {
        self.heard_at(listener, true)
    }

    /// By rays alone. Unless it may refine the field, it hears the first launch alone.
    pub(crate) fn heard_at(&self, listener: Vec3, may_refine: bool) -> SoundField {
        let hear = |launch: &Launch, round: usize, index: usize, receiver: &mut Receiver| {
            let (flights, account) = self.rounds[round][index].get_or_init(|| launch.record(index));
            receiver.hear_all(flights);
            *account
        };
        let (field, _) = self.simulator.converged_field(&self.source, &self.images, listener, may_refine, hear);
        match &self.engine {
            Some(engine) => engine.finished(field, &self.source, listener, Some(&self.through_walls)),
            None => field,
        }
    }

    /// As [`Simulator::arrivals`], without searching for the source's images again.
    pub fn arrivals_at(&self, listener: Vec3) -> Vec<Arrival> {
        arrivals(&self.simulator.scene, &self.images, &self.source, listener)
    }

    pub fn losses(&self) -> Losses {
        let launch = self.simulator.launch(&self.source, &self.images, 0);
        Losses::of(&launch.map(|index| self.rounds[0][index].get_or_init(|| launch.record(index)).1), launch.rays)
    }
}
