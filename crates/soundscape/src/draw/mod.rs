//! Drawing one scene: its sounds, their times, the room, and where everything is.

mod cast;
mod route;
mod schedule;
mod space;
mod track;

use fastrand::Rng;
use glam::Vec3;
use panaural_acoustics::SimulationError;
use panaural_room::PlaceError;

use self::cast::Part;
use self::space::{Space, Wish};
use crate::dataset::{Dataset, RoomEntry};
use crate::recipe::{LayerPlan, Quantity, Whereabouts};
use crate::render::Score;
use crate::scene::{Backdrop, Excerpt, FORMAT, Layer, Pose, Spread};
use crate::venue::{Ground, Venue};
use crate::{Result, Scene, dsp};

/// A draw that cannot be realised, such as a room too large for its T30, is made again this often.
const MOST_ATTEMPTS: usize = 20;

pub struct Draw<'a> {
    pub dataset: &'a Dataset,
    pub number: usize,
    pub split: usize,
    pub room: &'a RoomEntry,
    pub rng: Rng,
}

impl Draw<'_> {
    /// Rooms that last are numbered first. A room that is drawn for one scene has a number of its own.
    pub fn name(&self) -> String {
        let room = self.room.lasting.map_or(self.dataset.rooms.lasting_count + self.number, |room| room + 1);
        format!("fold{}_room{room}_mix{:03}", self.dataset.recipe.plan.splits[self.split].fold, self.number)
    }

    pub fn finish(mut self) -> Result<Score> {
        let (name, dataset) = (self.name(), self.dataset);
        let (plan, rng) = (&dataset.recipe.plan, &mut self.rng);
        let timing = schedule::Timing {
            duration_s: plan.duration_s.draw(rng),
            max_overlap: plan.max_overlap.draw_whole(rng),
            min_gap_s: plan.min_gap_s.draw(rng),
            rate: plan.sample_rate,
        };
        let seed = seed(rng);
        let layers = plan.background.iter().enumerate();
        let mut background: Vec<Layer> =
            layers.map(|(index, plan)| layer(dataset, index, plan, self.split, timing.duration_s, rng)).collect();
        let (mut parts, dropped_events) = persevere(|| {
            let mut parts = cast::draw(dataset, self.split, timing.duration_s, rng)?;
            let dropped = schedule::arrange(&mut parts, &timing, plan.activity_db, rng)?;
            Ok((parts, dropped))
        })?;
        let (room, (venue, array)) = persevere(|| {
            let room = self.room.draw(rng);
            let place = |ground: Ground| place(dataset, ground, &mut parts, &mut background, rng);
            Venue::new(&room, self.room.opened.as_ref(), seed, plan.waves, place).map(|placed| (room, placed))
        })?;
        let (mut events, dry): (Vec<_>, _) = parts.into_iter().map(|part| part.perform(plan.sample_rate)).unzip();
        // These are drawn last, so that the sound is the same with video and without.
        for event in events.iter_mut().filter(|_| plan.video.is_some()) {
            event.picture = rng.choice(dataset.catalogue.pictures(&event.class_name)).cloned();
        }
        let scene = Scene {
            format: FORMAT,
            name,
            number: self.number,
            split: plan.splits[self.split].name.clone(),
            folder: dataset.recipe.folder.clone(),
            duration_s: timing.duration_s,
            sample_rate: plan.sample_rate,
            sample_format: plan.sample_format,
            mics: plan.mics.clone(),
            hrtf: plan.hrtf.clone(),
            labels: plan.labels,
            stems: plan.stems,
            parts: plan.parts.clone(),
            part: plan.part,
            video: plan.video,
            activity_db: plan.activity_db,
            max_overlap: timing.max_overlap,
            min_gap_s: timing.min_gap_s,
            seed,
            room,
            waves_hz: plan.waves,
            array,
            background,
            events,
            dropped_events,
            gain_db: 0.0,
        };
        Ok(Score { scene, venue, dry })
    }
}

/// Tries again where other values could succeed.
fn persevere<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..MOST_ATTEMPTS {
        match attempt() {
            Err(error) if matches!(error.fault(), Some(crate::Problem::Impossible(_))) => {}
            Err(error) if error.fault::<PlaceError>().is_some() || error.fault::<SimulationError>().is_some() => {}
            outcome => return outcome,
        }
    }
    attempt()
}

fn layer(dataset: &Dataset, index: usize, plan: &LayerPlan, split: usize, duration_s: f64, rng: &mut Rng) -> Layer {
    let level_db = plan.level_db.draw(rng);
    let Some(backings) = dataset.catalogue.backgrounds[index].get(split) else {
        return Layer { level_db, sound: Backdrop::Noise { colour: *plan.noise.draw(rng) } };
    };
    let backing = &backings[rng.usize(..backings.len())];
    let offset_s = (1000.0 * rng.f64() * (backing.recording.duration_s - duration_s).max(0.0)).floor() / 1000.0;
    let offset_s = plan.offset_s.as_ref().map_or(offset_s, |asked| asked.draw(rng) % backing.recording.duration_s);
    let excerpt =
        Excerpt { file: backing.recording.path.clone(), checksum: Some(backing.recording.checksum.clone()), offset_s };
    Layer {
        level_db,
        sound: Backdrop::Recording { excerpt, spread: backing.spread, track: None, mic: backing.mic.clone() },
    }
}

/// Stands the array up, and gives a track to all that needs one.
fn place(
    dataset: &Dataset,
    ground: Ground,
    parts: &mut [Part],
    background: &mut [Layer],
    rng: &mut Rng,
) -> Result<Pose> {
    let plan = &dataset.recipe.plan;
    let reach_m = dataset.mics().map(crate::Mic::reach_m).fold(0.0, f32::max);
    let space = Space::new(ground, &plan.array, reach_m, rng)?;
    for part in parts {
        part.event.track = track::of_part(&space, part, rng)?;
        // A measured response has its loudspeaker's directivity in it.
        part.event.aim.take_if(|_| !space.measured.is_empty());
    }
    for (layer, plan) in background.iter_mut().zip(&plan.background) {
        if let Backdrop::Recording { spread: Spread::Placed, track, .. } = &mut layer.sound {
            let whereabouts = plan.position.clone().map_or(Whereabouts::ANYWHERE, Whereabouts::Point);
            *track = Some(track::still(&space, space.find(&whereabouts, &Wish::default(), rng)?));
        }
    }
    Ok(space.array)
}

pub fn point(coordinates: &[Quantity; 3], rng: &mut Rng) -> Vec3 {
    Vec3::from(coordinates.each_ref().map(|coordinate| coordinate.draw(rng) as f32))
}

/// Small enough for every reader of JSON.
pub fn seed(rng: &mut Rng) -> u64 {
    rng.u64(..1 << 52)
}

/// A time that a record shows exactly, and that [`dsp::samples`] turns back into these samples.
fn seconds(samples: usize, rate: u32) -> f64 {
    let time_s = (1e6 * samples as f64 / f64::from(rate)).round() / 1e6;
    debug_assert_eq!(dsp::samples(time_s, rate), samples);
    time_s
}
