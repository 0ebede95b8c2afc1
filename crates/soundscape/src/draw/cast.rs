//! Which sounds a scene has, and what part of each.

use fastrand::Rng;
use panaural_signal::AudioProblem;

use super::seconds;
use crate::dataset::{Dataset, Pool};
use crate::dsp::samples;
use crate::error::unusable;
use crate::recipe::EventPlan;
use crate::scene::{Event, Excerpt, Shape, Track};
use crate::sounds::{self, Loudness};
use crate::{Error, Result};

const MOST_TRIES: usize = 100;

/// An event in the making.
pub struct Part<'a> {
    pub plan: &'a EventPlan,
    pub event: Event,
    pub is_moving: bool,
    /// Whether its count's distribution allows for one fewer.
    pub is_spare: bool,
    /// Its clip from the offset on, and a little further than it is needed.
    rest: Vec<f32>,
}

/// Each group's events, with no start and no track yet.
pub fn draw<'a>(dataset: &'a Dataset, split: usize, duration_s: f64, rng: &mut Rng) -> Result<Vec<Part<'a>>> {
    let mut parts = Vec::new();
    for (plan, pools) in dataset.recipe.plan.events.iter().zip(&dataset.catalogue.events) {
        let count = plan.count.draw_whole(rng);
        // Rounding at random makes the share hold in each scene as nearly as it can, and exactly on average.
        let (share, luck) = (plan.motion.share.draw(rng), rng.f64());
        let moving_among = |first: usize| (first as f64 * share + luck).floor();
        for index in 0..count {
            let (event, rest) = sound(dataset, plan, &pools[split], duration_s, rng)?;
            let (is_moving, is_spare) =
                (moving_among(index + 1) > moving_among(index), index as f64 >= plan.count.bounds().0);
            parts.push(Part { plan, event, is_moving, is_spare, rest });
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
        let clip = match dataset.shelf.clip(&dataset.recipe.folder.join(&recording.path), &recording.checksum, rate) {
            Ok(clip) => clip,
            // Another try might read it, and the scene must not depend on that.
            Err(Error::Audio(error)) if matches!(error.problem, AudioProblem::Io(_)) => return Err(error.into()),
            Err(error) => {
                dataset.warn(format!("left out {error}"));
                last_fault = Some(error);
                continue;
            }
        };
        let (loudness, time_stretch) = (Loudness::of(&clip, rate), plan.time_stretch.draw(rng));
        let extent = loudness.extent(activity_db);
        let longest =
            samples(plan.length_s.as_ref().map_or(duration_s, |length| length.draw(rng)).min(duration_s), rate);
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
            frames: Vec::new(),
        };
        return Ok((event, clip[offset..clip.len().min(end + 8)].to_vec()));
    }
    Err(last_fault.expect("each try that fails leaves a fault"))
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
