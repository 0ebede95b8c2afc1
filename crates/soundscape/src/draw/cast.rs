//! Which sounds a scene has, and what part of each.

use fastrand::Rng;

use super::{seconds, seed};
use crate::Result;
use crate::dataset::{Dataset, Pool};
use crate::dsp::samples;
use crate::error::unusable;
use crate::recipe::{Emitter, EventPlan, class_key};
use crate::scene::{Aim, Event, Excerpt, Shape, Synthesis, Track};
use crate::sounds::{self, Loudness};

const MOST_TRIES: usize = 100;
/// The dry sounds of a scene are held at once, and this is 1 GB of them.
const MOST_DRY_SAMPLES: usize = 1 << 28;

/// An event in the making.
pub struct Part<'a> {
    pub plan: &'a EventPlan,
    pub event: Event,
    pub is_moving: bool,
    pub emitter: Emitter,
    pub is_next_door: bool,
    /// Whether its count's distribution allows for one fewer.
    pub is_spare: bool,
    /// Its clip from the offset on, and a little further than it is needed.
    rest: Vec<f32>,
}

/// Each group's events, with no start and no track yet.
pub fn draw<'a>(dataset: &'a Dataset, split: usize, duration_s: f64, rng: &mut Rng) -> Result<Vec<Part<'a>>> {
    let (mut parts, mut dry_samples, rate) = (Vec::new(), 0, dataset.recipe.plan.sample_rate);
    for (plan, pools) in dataset.recipe.plan.events.iter().zip(&dataset.catalogue.events) {
        let count = plan.count.draw_whole(rng);
        // Rounding at random makes the share hold in each scene as nearly as it can, and exactly on average.
        let (share, luck) = (plan.motion.share.draw(rng), rng.f64());
        let moving_among = |first: usize| (first as f64 * share + luck).floor();
        for index in 0..count {
            let (mut event, rest) = sound(dataset, plan, &pools[split], duration_s, rng)?;
            dry_samples += rest.len().max(samples(event.length_s, rate));
            if dry_samples > MOST_DRY_SAMPLES {
                return Err(
                    crate::Problem::TooMuchSound { most_minutes: MOST_DRY_SAMPLES / (60 * rate as usize) }.into()
                );
            }
            let (is_moving, is_spare) =
                (moving_among(index + 1) > moving_among(index), index as f64 >= plan.count.bounds().0);
            let of_class =
                dataset.recipe.plan.by_class.iter().find(|own| class_key(&own.0) == class_key(&event.class_name));
            let emitter = plan
                .emitter
                .clone()
                .or(of_class.map(|own| own.1.clone()).unwrap_or_default())
                .or(Emitter::usual(&event.class_name));
            // With `directivity = "omni"` nothing is drawn, so that the scene is the one without directivities.
            let aimed = emitter.directivity.as_ref().filter(|choice| choice.items().any(|&name| name != "omni"));
            let directivity = aimed.map(|choice| *choice.draw(rng)).filter(|&name| name != "omni");
            event.aim = directivity.map(|name| Aim { directivity: name.into(), yaw_deg: rng.i16(-180..180).into() });
            let is_next_door = plan.next_room > 0.0 && rng.f64() < plan.next_room;
            parts.push(Part { plan, event, is_moving, emitter, is_next_door, is_spare, rest });
        }
    }
    Ok(parts)
}

fn sound(
    dataset: &Dataset,
    plan: &EventPlan,
    pool: &Pool,
    duration_s: f64,
    rng: &mut Rng,
) -> Result<(Event, Vec<f32>)> {
    let (rate, activity_db) = (dataset.recipe.plan.sample_rate, dataset.recipe.plan.activity_db);
    let mut last_fault = None;
    for _ in 0..MOST_TRIES {
        let (class_name, recordings) = pool.draw(rng);
        let recording = &recordings[rng.usize(..recordings.len())];
        // A model must know how long a sound to make. A file's pace is drawn only once the file has been read.
        let (mut early_pace, mut synthesis) = (None, None);
        let clip = if let Some(voice) = &recording.voice {
            let &mut (time_stretch, longest) = early_pace.insert(pace(plan, duration_s, rate, rng));
            let duration_s = voice.model.duration_s(seconds(longest, rate) / time_stretch, plan.length_s.is_some());
            let asked =
                Synthesis { label: voice.label.clone(), duration_s: (1e3 * duration_s).ceil() / 1e3, seed: seed(rng) };
            Ok(synthesis.insert(asked).clip(&*voice.model, rate)?)
        } else {
            dataset.shelf.clip(&dataset.recipe.folder.join(&recording.path), &recording.checksum, rate)
        };
        let clip = match clip {
            Ok(clip) => clip,
            // Another try might read it, and the scene must not depend on that.
            Err(error) if matches!(error.kind(), panaural_job::Kind::Io(_)) => return Err(error),
            Err(error) => {
                dataset.warn(format!("left out {error}"));
                last_fault = Some(error);
                continue;
            }
        };
        let (time_stretch, longest) = early_pace.unwrap_or_else(|| pace(plan, duration_s, rate, rng));
        let loudness = Loudness::of(&clip, rate);
        let extent = loudness.extent(activity_db);
        let longest_in_clip = (longest as f64 / time_stretch).ceil() as usize;
        let offset = match &plan.offset_s {
            Some(offset_s) => samples(offset_s.draw(rng), rate),
            None => extent.start + rng.usize(..=extent.len().saturating_sub(longest_in_clip)),
        };
        let end = extent.end.min(offset + longest_in_clip);
        if end <= offset || !loudness.is_heard_in(offset..end, activity_db) {
            last_fault =
                Some(unusable(&recording.path, "it has no sound in the part that `offset_s` and `length_s` ask for"));
            continue;
        }
        let length = (((end - offset) as f64 * time_stretch) as usize).clamp(1, longest);
        let event = Event {
            class: dataset.catalogue.numbers.get(class_name).copied().filter(|_| plan.is_labelled),
            class_name: class_name.clone(),
            excerpt: Excerpt {
                file: recording.path.clone(),
                checksum: Some(recording.checksum.clone()),
                offset_s: seconds(offset, rate),
            },
            synthesis,
            start_s: 0.0,
            length_s: seconds(length, rate),
            snr_db: plan.snr_db.draw(rng),
            pitch_semitones: plan.pitch_semitones.draw(rng),
            time_stretch,
            track: Track {
                shape: Shape::Still,
                speed_m_s: 0.0,
                slowed: false,
                points: Vec::new(),
                measurements: Vec::new(),
            },
            aim: None,
            picture: None,
            frames: Vec::new(),
        };
        return Ok((event, clip[offset..clip.len().min(end + 8)].to_vec()));
    }
    Err(last_fault.expect("each try that fails leaves a fault"))
}

/// An event's time stretch, and the most samples that it may last.
fn pace(plan: &EventPlan, duration_s: f64, rate: u32, rng: &mut Rng) -> (f64, usize) {
    let time_stretch = plan.time_stretch.draw(rng);
    (time_stretch, samples(plan.length_s.as_ref().map_or(duration_s, |length| length.draw(rng)).min(duration_s), rate))
}

impl Part<'_> {
    /// Whether it would still be heard if it were cut to so many samples.
    pub fn survives_cut(&self, length: usize, rate: u32, activity_db: f64) -> bool {
        length > 0
            && Loudness::of(&self.rest, rate)
                .is_heard_in(0..(length as f64 / self.event.time_stretch) as usize, activity_db)
    }

    /// The event and its dry sound.
    pub fn perform(self, rate: u32) -> (Event, Vec<f32>) {
        let dry = sounds::performed(&self.rest, &self.event, rate);
        (self.event, dry)
    }
}
