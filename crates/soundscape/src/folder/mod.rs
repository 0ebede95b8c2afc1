//! A data set on disk, in the layout of the DCASE challenges.

mod claim;
mod layout;
mod summary;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use panaural_job::{Answer, heeded};
use panaural_table::{Cell, to_csv};
use rayon::ThreadPoolBuilder;

use self::claim::Claim;
use self::layout::FolderLayout;
pub use self::layout::json;
pub(crate) use self::layout::{CLASSES_FILE, RECORDS_FOLDER, STEREO_LABELS_FOLDER};
pub use self::summary::{ClassBalance, Coverage, Summary};
use crate::error::unusable;
use crate::{Dataset, Progress, Result, Scene, files, remake};

/// No more scenes are mixed at once than fit in this many bytes.
const MEMORY_BYTES: f64 = 4e9;

/// The scenes whose number is `index`, `index + count`, and so on, with `index` from 1 to `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    /// `I/N`. Job arrays count from 0 or from 1, so 0/N is taken for N/N: either way N jobs make each scene once.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((index, count @ 1..)) if index <= count => {
                Ok(Self { index: if index == 0 { count } else { index }, count })
            }
            _ => Err("a shard is I/N, such as 2/8, with I from 1 to N or from 0 to N - 1"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub shard: Shard,
    /// Only these scenes, by their numbers from 1. Empty means all.
    pub scenes: Vec<usize>,
    pub pictures: bool,
    /// How many scenes are rendered at once; by default, one on each core.
    pub jobs: Option<usize>,
    /// Summing up reads every record in the folder, which one of a cluster's many small runs need not do.
    pub skips_summary: bool,
}

impl Options {
    /// Of the scenes to make, in order.
    pub fn numbers(&self, dataset: &Dataset) -> Vec<usize> {
        let Shard { index, count } = self.shard;
        let mut numbers =
            if self.scenes.is_empty() { (1..=dataset.scene_count()).collect() } else { self.scenes.clone() };
        numbers.sort_unstable();
        numbers.dedup();
        numbers.retain(|number| number % count == index % count);
        numbers
    }
}

#[derive(Debug, serde::Serialize)]
pub struct Outcome {
    /// Scenes that this run made.
    pub rendered: usize,
    /// Scenes of this run that were there already.
    pub resumed: usize,
    /// Of all that the folder now holds.
    #[serde(flatten)]
    pub summary: Summary,
    pub pictures: Vec<PathBuf>,
}

/// Makes the scenes that the folder still lacks. A run that is killed leaves whole scenes only.
pub fn generate(
    dataset: &mut Dataset,
    folder: &Path,
    options: &Options,
    progress: Progress<impl Answer>,
) -> Result<Outcome> {
    let progress = &heeded(progress);
    if let Some(source) =
        dataset.catalogue.sources().find(|source| files::lies_in(folder, &dataset.recipe.folder.join(source)))
    {
        return Err(unusable(
            folder,
            format!("it lies in {}, so its scenes would be taken for sounds; choose another folder", source.display()),
        ));
    }
    let numbers = options.numbers(dataset);
    let plan = dataset.recipe.plan.clone();
    let (mut wanted, mut pictures) = (Vec::new(), Vec::new());
    for &number in &numbers {
        let (name, split) = dataset.names(number)?;
        let layout = FolderLayout {
            name: &name,
            split,
            mics: &plan.mics,
            year: plan.labels,
            has_picture: options.pictures,
            has_video: plan.video.is_some(),
        };
        pictures.extend(layout.picture().map(|picture| folder.join(picture)));
        if !layout.is_complete(folder) {
            wanted.push(number);
        }
    }
    let claim = Claim::new(folder, &dataset.fingerprint()?, dataset.scene_count())?;
    let shelf = dataset.shelf.folder.replace(claim.drafts().to_owned());
    let scene_bytes = 4.0
        * plan.duration_s.bounds().1
        * f64::from(plan.sample_rate)
        * dataset.mics().map(|mic| mic.channel_count() as f64).sum::<f64>();
    let jobs =
        options.jobs.unwrap_or_else(|| rayon::current_num_threads().min((MEMORY_BYTES / (2.0 * scene_bytes)) as usize));
    let made = in_parallel(&wanted, jobs.max(1), progress, |&number| {
        layout::write(&dataset.render(number)?, options.pictures, &claim)
    });
    dataset.shelf.folder = shelf;
    made?;

    progress("summing up", 1.0)?;
    let summary = if options.skips_summary { Summary::default() } else { conclude(&claim, dataset.classes())? };
    Ok(Outcome { rendered: wanted.len(), resumed: numbers.len() - wanted.len(), summary, pictures })
}

/// Makes one scene again from its record, in a folder of its own.
pub fn regenerate(scene: Scene, folder: &Path, has_picture: bool) -> Result<Outcome> {
    let fingerprint = format!("record-{:08x}", crc32fast::hash(format!("{scene:?}").as_bytes()));
    let soundscape = remake(scene)?;
    let claim = Claim::new(folder, &fingerprint, 1)?;
    layout::write(&soundscape, has_picture, &claim)?;
    let mut classes = Vec::new();
    for (class, name) in soundscape.scene.events.iter().filter_map(|event| Some((event.class?, &event.class_name))) {
        classes.resize(classes.len().max(class + 1), String::new());
        classes[class].clone_from(name);
    }
    let pictures = FolderLayout::of(&soundscape.scene, has_picture).picture().map(|picture| folder.join(picture));
    Ok(Outcome {
        rendered: 1,
        resumed: 0,
        summary: conclude(&claim, &classes)?,
        pictures: pictures.into_iter().collect(),
    })
}

fn conclude(claim: &Claim, classes: &[String]) -> Result<Summary> {
    let rows = classes.iter().enumerate().map(|(number, name)| vec![Cell::text(number), Cell::text(name)]);
    claim.publish_text(Path::new(CLASSES_FILE), &to_csv(["class", "name"], rows))?;
    let summary = Summary::of_records(&claim.folder().join(RECORDS_FOLDER), classes)?;
    claim.publish_text(Path::new(layout::SUMMARY_FILE), &layout::json(&summary)?)?;
    Ok(summary)
}

/// Stops at the first failure. These are plain threads: in a pool, one that waits for a simulator's rays would
/// start another scene meanwhile, and the memory would have no bound. Each has a pool of its own for those rays, since
/// the global one is dead in a process that was forked.
pub(crate) fn in_parallel<T: Sync>(
    items: &[T],
    jobs: usize,
    progress: Progress,
    work: impl Fn(&T) -> Result<()> + Sync,
) -> Result<()> {
    let (next, done, has_failed) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let worker = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let item = items.get(index).filter(|_| !has_failed.load(Ordering::Relaxed))?;
            let report = |()| {
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                Ok(progress(&format!("{done} of {}", items.len()), done as f32 / items.len() as f32)?)
            };
            if let Err(error) = work(item).and_then(report) {
                has_failed.store(true, Ordering::Relaxed);
                return Some((index, error));
            }
        }
    };
    let failures: Vec<_> = std::thread::scope(|scope| {
        let (count, cores) = (jobs.min(items.len()), rayon::current_num_threads());
        let pooled = move || {
            let pool = ThreadPoolBuilder::new().num_threads(cores.div_ceil(count)).build();
            pool.expect("threads can be started").install(worker)
        };
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(pooled)).collect();
        workers
            .into_iter()
            .filter_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    failures.into_iter().min_by_key(|&(index, _)| index).map_or(Ok(()), |(_, error)| Err(error))
}
