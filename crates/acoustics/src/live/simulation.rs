//! The simulation's thread. It keeps up with what moves, and refines what stands.
//!
//! Sound takes the same paths both ways, so while things move the rays leave the listener, once for all sources. A source
//! that stands then gets its own, which also tell where its late sound comes from.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use glam::{Quat, Vec3, Vec4};
use panaural_signal::{Band, PerBand};
use panaural_spatial::block::{Settings, TailMaker};
use panaural_spatial::{Arrival, LateField, Microphone, SoundField};

use super::sharing::DecayCurve;
use super::{Board, Exchange, Found, Head, MOST_FOLLOWED, SourceId, TAILS, locked};
use crate::engine::reversed;
use crate::{Engine, Reciprocal, Source};

/// So many arrivals are followed in all, but the direct sound of every source.
const FOLLOWED_IN_ALL: usize = 48;
/// How far things may move before the late sound is found again, and the head turn before a tail is made again.
const STALE_M: f32 = 0.7;
const STALE_RAD: f32 = 0.5;
/// The late sound of so many sources is found between two looks at all arrivals.
const RESTS_IN_ROUND: usize = 8;
/// What has stood for this long is refined.
const STILL: Duration = Duration::from_millis(150);
const IDLE: Duration = Duration::from_millis(5);

/// The sound of a source but for its followed arrivals.
struct Rest {
    /// With an energy of 1 in the middle bands.
    field: SoundField,
    gain: f32,
    decay: DecayCurve,
    /// Sources that are near each other in this can share a tail.
    character: Vec4,
    source: Source,
    /// Counts the tracings. It is of the one that it was found by.
    tracing: u64,
    is_refined: bool,
}

struct Known {
    id: SourceId,
    source: Source,
    /// `None` if its arrivals are to be found.
    found: Option<Found>,
    rest: Option<Arc<Rest>>,
}

pub(super) struct Simulation {
    board: Arc<Mutex<Board>>,
    engine: Engine,
    maker: TailMaker,
    longest_delay_s: f64,
    head: Head,
    known: Vec<Known>,
    /// Where the rays were sent from.
    rays: Option<(Vec3, Reciprocal)>,
    tracing: u64,
    /// What each tail was made of, for which source and which way the head faced.
    tails: [Option<(Arc<Rest>, SourceId, Quat)>; TAILS],
    last_move: Instant,
}

impl Simulation {
    pub fn new(board: Arc<Mutex<Board>>, engine: Engine, microphone: &Microphone, settings: Settings) -> Self {
        let maker = TailMaker::new(microphone, Settings { followed_arrivals: 0, ..settings }, Quat::IDENTITY, 0);
        let (head, longest_delay_s, last_move) = (locked(&board).head, settings.longest_delay_s, Instant::now());
        Self {
            board,
            engine,
            maker,
            longest_delay_s,
            head,
            known: Vec::new(),
            rays: None,
            tracing: 0,
            tails: Default::default(),
            last_move,
        }
    }

    pub fn spawn(mut self) -> std::io::Result<JoinHandle<()>> {
        std::thread::Builder::new().name("panaural".into()).spawn(move || {
            // A pool of one keeps the rays off the host's other cores.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
            let _ = pool.build_scoped(rayon::ThreadBuilder::run, |pool| {
                while !locked(&self.board).is_closed {
                    let start = Instant::now();
                    let budget = pool.install(|| self.round());
                    std::thread::park_timeout(start.elapsed().mul_f32(1.0 / budget - 1.0).max(IDLE));
                }
            });
        })
    }

    /// Returns the budget.
    fn round(&mut self) -> f32 {
        let (changes, budget) = self.catch_up();
        let is_still = self.last_move.elapsed() > STILL;
        self.find_arrivals();
        let has_rests = self.find_rests(is_still);
        let has_tails = self.renew_a_tail(is_still);
        let sends: Vec<_> = self.known.iter().map(|known| self.sends(known)).collect();
        let mut board = locked(&self.board);
        for (known, sends) in self.known.iter().zip(sends) {
            let slot = &mut board.slots[known.id.slot()];
            if slot.id == known.id {
                slot.found = Found { sends, ..known.found.unwrap_or_default() };
            }
        }
        if is_still && has_rests && has_tails {
            board.settled = Some(changes);
        }
        budget
    }

    fn sends(&self, known: &Known) -> [f32; TAILS] {
        let Some(rest) = &known.rest else { return [0.0; TAILS] };
        let tails = self.tails.each_ref().map(Option::as_ref);
        let shares = match tails.iter().position(|tail| tail.is_some_and(|tail| tail.1 == known.id)) {
            Some(own) => std::array::from_fn(|tail| f32::from(tail == own)),
            None => rest.decay.shares(tails.map(|tail| Some(&tail?.0.decay))),
        };
        shares.map(|share| rest.gain * share.sqrt())
    }

    fn catch_up(&mut self) -> (u64, f32) {
        let mut board = locked(&self.board);
        let (head, engine, counts) = (board.head, board.engine.take(), (board.changes, board.budget));
        let sources: Vec<_> = board.slots.iter().filter_map(|slot| Some((slot.id, slot.source.clone()?))).collect();
        let spent = board.tails.each_mut().map(|exchange| exchange.spent.take());
        // Freeing takes time, in which the mixer is not to find the board taken.
        drop(board);
        drop(spent);
        let followed = self.followed_count();
        let mut before = std::mem::take(&mut self.known);
        for (id, source) in sources {
            let old = before.extract_if(.., |known| known.id == id).next();
            let (found, rest) = old.map_or((None, None), |old| (old.found.filter(|_| old.source == source), old.rest));
            self.known.push(Known { id, source, found, rest });
        }
        if engine.is_some() || followed != self.followed_count() {
            self.rays = None;
        }
        if head.position != self.head.position || self.rays.is_none() {
            self.known.iter_mut().for_each(|known| known.found = None);
        }
        if head != self.head || self.known.iter().any(|known| known.found.is_none()) {
            self.last_move = Instant::now();
        }
        self.head = head;
        engine.into_iter().for_each(|engine| self.engine = engine);
        counts
    }

    fn followed_count(&self) -> usize {
        (FOLLOWED_IN_ALL / self.known.len().max(1)).clamp(1, MOST_FOLLOWED)
    }

    /// The direct sound and the strongest others.
    fn followed(&self, mut arrivals: Vec<Arrival>) -> Vec<Arrival> {
        let rank = |arrival: &Arrival| {
            if arrival.id == Arrival::DIRECT { f32::MAX } else { (arrival.gain * arrival.gain).sum() }
        };
        arrivals.retain(|arrival| arrival.time_s < self.longest_delay_s);
        arrivals.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        arrivals.truncate(self.followed_count());
        arrivals
    }

    fn find_arrivals(&mut self) {
        let (listener, mut images) = (self.head.position, None);
        for index in 0..self.known.len() {
            let Known { source, found: None, .. } = &self.known[index] else { continue };
            let arrivals = match self.followed_count() {
                1 => Vec::from_iter(self.engine.direct(source, listener)),
                _ => source.sending(reversed(
                    images
                        .get_or_insert_with(|| self.engine.trace(&Source::omni(listener)))
                        .arrivals_at(source.position),
                )),
            };
            let (arrivals, places) = (self.followed(arrivals), [source.position, listener]);
            let followed = std::array::from_fn(|place| arrivals.get(place).copied());
            self.known[index].found = Some(Found { followed, places, ..Found::default() });
        }
    }

    /// Returns whether none is left to find.
    fn find_rests(&mut self, is_still: bool) -> bool {
        let (listener, slack_m) = (self.head.position, if is_still { 0.0 } else { STALE_M });
        if self.rays.as_ref().is_none_or(|(from, _)| from.distance(listener) > slack_m) {
            (self.rays, self.tracing) = (Some((listener, self.engine.trace_from_listener(listener))), self.tracing + 1);
        }
        let staleness = |known: &Known| match known.rest.as_deref() {
            None => f32::MAX,
            Some(rest) => {
                let turned = rest.source.world_from_source.angle_between(known.source.world_from_source) / STALE_RAD;
                let is_rough = is_still && !(rest.is_refined && rest.source == known.source);
                (self.tracing - rest.tracing) as f32
                    + rest.source.position.distance(known.source.position) / STALE_M
                    + turned
                    + f32::from(is_rough)
            }
        };
        let mut stale: Vec<(f32, usize)> =
            self.known.iter().map(staleness).zip(0..).filter(|each| each.0 >= 1.0).collect();
        stale.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A refinement may send many more rays, and what starts to move must not wait for them all.
        let count = if is_still { 1 } else { RESTS_IN_ROUND };
        for &(_, index) in stale.iter().take(count) {
            self.known[index].rest = Some(self.rest_of(&self.known[index].source, is_still).into());
        }
        stale.len() <= count
    }

    fn rest_of(&self, source: &Source, is_refined: bool) -> Rest {
        let rays = &self.rays.as_ref().expect("they have been sent").1;
        let mut field = match is_refined {
            true => self.engine.field(source, self.head.position).0,
            false => source.radiating(rays.rough_field_from(source.position)),
        };
        self.followed(field.arrivals.clone()).iter().for_each(|arrival| _ = field.take_arrival(arrival.id));
        let (echogram, middle) =
            (field.echogram(), |energy: &PerBand| energy[Band::Hz500].midpoint(energy[Band::Hz1000]));
        let total = echogram.iter().fold(PerBand::splat(1e-20), |sum, &energy| sum + energy);
        let centre_s = (0..).zip(&echogram).map(|(bin, energy)| bin as f32 * middle(energy)).sum::<f32>()
            * LateField::BIN_S as f32
            / middle(&total);
        let tilts = [Band::Hz125, Band::Hz4000].map(|band| (total[band] / middle(&total)).ln());
        let character = Vec4::new(tilts[0], tilts[1], 3.0 * (centre_s + 0.01).ln(), 30.0 * field.onset_s() as f32);
        let gain = middle(&total).sqrt();
        field.late.scale(PerBand::splat(gain.powi(-2)));
        field.arrivals.iter_mut().for_each(|arrival| arrival.gain = arrival.gain / gain);
        let decay = DecayCurve::of(&field.echogram());
        Rest { field, gain, decay, character, source: source.clone(), tracing: self.tracing, is_refined }
    }

    /// Returns whether none needed it.
    fn renew_a_tail(&mut self, is_still: bool) -> bool {
        let leaders = self.leaders();
        let slack_rad = if is_still { 0.01 } else { STALE_RAD };
        let is_due = |(tail, leader): &(usize, &Option<(Arc<Rest>, SourceId)>)| match (&self.tails[*tail], leader) {
            (_, None) => false,
            (None, _) => true,
            (Some((made, _, facing)), Some((rest, _))) => {
                !Arc::ptr_eq(made, rest) || facing.angle_between(self.head.world_from_head) > slack_rad
            }
        };
        // While things move, one that the mixer has not taken yet is not made again.
        let is_waiting = locked(&self.board).tails.each_ref().map(|exchange| exchange.fresh.is_some());
        let due = leaders.iter().enumerate().filter(is_due).find(|(tail, _)| is_still || !is_waiting[*tail]);
        let Some((index, Some((rest, id)))) = due else { return true };
        let mut field = rest.field.clone();
        // Within a room, the noise of two sources is alike in the bass, where a mix of their tails would be too loud.
        if self.known.len() > TAILS {
            field.late.noise_key.room ^= index as u64;
        }
        let tail = self.maker.make(&field, self.head.world_from_head);
        let mut board = locked(&self.board);
        let Exchange { fresh, spent } = &mut board.tails[index];
        let unwanted = (fresh.replace(tail), spent.take());
        drop(board);
        drop(unwanted);
        self.tails[index] = Some((rest.clone(), *id, self.head.world_from_head));
        false
    }

    /// The source that each tail is to be made for. Each keeps its own, unless a source is served so badly that it had
    /// better have the one that is needed least.
    fn leaders(&self) -> [Option<(Arc<Rest>, SourceId)>; TAILS] {
        let all: Vec<(Arc<Rest>, SourceId)> =
            self.known.iter().filter_map(|known| Some((known.rest.clone()?, known.id))).collect();
        let mut leaders = self
            .tails
            .each_ref()
            .map(|tail| all.iter().find(|each| Some(each.1) == tail.as_ref().map(|tail| tail.1)).cloned());
        // How badly a source is served by the other sources' tails.
        let need = |(rest, id): &(Arc<Rest>, SourceId)| {
            let others = leaders.iter().flatten().filter(|leader| leader.1 != *id);
            rest.gain.sqrt() * others.map(|leader| leader.0.character.distance(rest.character)).fold(100.0, f32::min)
        };
        let led = all.iter().filter(|each| leaders.iter().flatten().all(|leader| leader.1 != each.1));
        let neediest = led.max_by(|a, b| need(a).total_cmp(&need(b)));
        let least =
            (0..TAILS).map(|tail| (leaders[tail].as_ref().map_or(-1.0, need), tail)).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((neediest, (least_need, tail))) = neediest.zip(least) {
            // The margin keeps two sources from taking it in turns.
            let least_need = leaders[tail].as_ref().map_or(0.0, |_| 2.0 * least_need + 0.05);
            if need(neediest) >= least_need {
                leaders[tail] = Some(neediest.clone());
            }
        }
        leaders
    }
}
