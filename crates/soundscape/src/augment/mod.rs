//! New recordings from those of an existing data set, with their labels changed to match.

mod mask;
mod remix;
mod spectra;
mod take;
mod turn;

use std::path::Path;
use std::sync::Mutex;

use fastrand::Rng;
use panaural_job::{Answer, heeded};
use panaural_output::{Draft, is_vacant};
use serde::Serialize;

use self::take::{Corpus, Take};
use self::turn::Turn;
use crate::error::{impossible, unusable, unwritable};
use crate::folder::{CLASSES_FILE, in_parallel};
use crate::{Mic, Progress, Result, files};
use panaural_table::{Cell, to_csv};

const LOG_FILE: &str = "augmented.csv";
const MOST_COPIES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// The quarter turns, mirrors and flips that only exchange and negate channels.
    ChannelSwap,
    /// `yaw_deg` is added to each azimuth, and is drawn if it is `None`. Pitch and roll are drawn up to `tilt_deg`.
    Rotate { yaw_deg: Option<f32>, tilt_deg: f32 },
    /// Adds another recording of the same folder, shifted in time.
    Remix { max_overlap: usize },
    /// Silences some stretches of time and some bands of frequency.
    Mask,
}

impl Method {
    /// By its name, with those of the settings that were given.
    pub fn named(name: &str, yaw_deg: Option<f32>, tilt_deg: Option<f32>, max_overlap: Option<u8>) -> Result<Self> {
        let method = match name.to_lowercase().replace(['_', ' '], "-").as_str() {
            "channel-swap" => Self::ChannelSwap,
            "rotate" => Self::Rotate { yaw_deg, tilt_deg: tilt_deg.unwrap_or(0.0) },
            "remix" => Self::Remix { max_overlap: max_overlap.unwrap_or(3).into() },
            "mask" => Self::Mask,
            _ => return Err(impossible("the methods are `channel-swap`, `rotate`, `remix` and `mask`")),
        };
        let checks = [
            (
                matches!(method, Self::Rotate { .. }) || yaw_deg.or(tilt_deg).is_none(),
                "a yaw and a tilt are for `rotate`",
            ),
            (matches!(method, Self::Remix { .. }) || max_overlap.is_none(), "the most overlap is for `remix`"),
            (yaw_deg.is_none_or(|yaw| yaw.abs() <= 360.0), "the yaw must be from -360 to 360 degrees"),
            (tilt_deg.is_none_or(|tilt| (0.0..=180.0).contains(&tilt)), "the tilt must be from 0 to 180 degrees"),
            (max_overlap != Some(0), "the most overlap must be 1 or more"),
        ];
        checks.iter().find(|(holds, _)| !holds).map_or(Ok(method), |(_, why)| Err(impossible(why)))
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub method: Method,
    /// Of each recording. By default, one, or every channel swap.
    pub copies: Option<usize>,
    pub seed: u64,
    /// What recorded the audio whose folder's name does not say.
    pub mic: Option<Mic>,
    /// Whether the splits for validation and testing are augmented too.
    pub all_splits: bool,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub recordings: usize,
    pub written: usize,
    /// The recordings for validation and testing, which were left alone.
    pub held_out: usize,
    pub mics: Vec<String>,
    pub warnings: Vec<String>,
}

/// Writes the new recordings into a new folder with the same layout. It appears whole or not at all.
pub fn augment(input: &Path, output: &Path, options: &Options, progress: Progress<impl Answer>) -> Result<Report> {
    let progress = &heeded(progress);
    if files::lies_in(output, input) {
        return Err(unusable(output, "this is in the input, which is never changed; choose a folder beside it"));
    }
    if !is_vacant(output) {
        return Err(unusable(output, "this exists already; choose a new folder"));
    }
    if options.copies.is_some_and(|copies| !(1..=MOST_COPIES).contains(&copies)) {
        return Err(impossible(format!("the number of copies must be from 1 to {MOST_COPIES}")));
    }
    let mut warnings = Vec::new();
    let corpus = Corpus::find(input, options.mic.as_ref(), options.all_splits, &mut warnings)?;
    let turns = turn::allowed(&corpus.mics, options.method, &mut warnings)?;
    if corpus.has_video() && matches!(options.method, Method::Remix { .. }) {
        warnings.push("the videos are left out, since they would not show the sounds that are added".into());
    }
    let draft = Draft::new(output)?;

    let (log, unturned) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let indices: Vec<usize> = (0..corpus.entries.len()).collect();
    in_parallel(&indices, rayon::current_num_threads(), progress, |&index| {
        let (entry, take) = (&corpus.entries[index], corpus.load(index)?);
        // A recording's copies do not depend on what else the data set holds.
        let mut rng =
            Rng::with_seed(Rng::with_seed(options.seed).u64(..) ^ u64::from(crc32fast::hash(entry.name.as_bytes())))
                .fork();
        let mut order: Vec<usize> = (0..turns.len()).collect();
        rng.shuffle(&mut order);
        let usual = if options.method == Method::ChannelSwap { turns.len() } else { 1 };
        let count = options.copies.unwrap_or(usual).min(if turns.is_empty() { MOST_COPIES } else { turns.len() });
        for copy in 0..count {
            let listed = order.get(copy).map(|&number| (number, turns[number].clone()));
            let (suffix, changed, what) = change(&corpus, index, &take, options.method, listed, copy, &mut rng)?;
            let causes = corpus.save(index, &changed, &suffix, draft.path())?;
            unturned.lock().expect("no thread panics with the list").extend(causes);
            log.lock().expect("no thread panics with the log").push([
                format!("{}_{suffix}", entry.name),
                entry.name.clone(),
                what,
            ]);
        }
        Ok(())
    })?;

    let unturned = unturned.into_inner().expect("no thread panics with the list");
    if let Some(cause) = unturned.iter().min() {
        warnings.push(format!("{} of the copies have no video; {cause}", unturned.len()));
    }
    let mut log = log.into_inner().expect("no thread panics with the log");
    log.sort();
    let written = log.len();
    files::write(
        &draft.path().join(LOG_FILE),
        to_csv(["name", "from", "change"], log.iter().map(|row| row.iter().map(Cell::text).collect())),
    )?;
    if input.join(CLASSES_FILE).is_file() {
        std::fs::copy(input.join(CLASSES_FILE), draft.path().join(CLASSES_FILE)).map_err(unwritable(output))?;
    }
    draft.finish()?;
    let mics = corpus.mics.iter().map(|mic| mic.name().to_owned()).collect();
    Ok(Report { recordings: corpus.entries.len(), written, held_out: corpus.held_out, mics, warnings })
}

/// One copy: the end of its name, its sound and labels, and what was done. `listed` is a turn and its number.
fn change(
    corpus: &Corpus,
    index: usize,
    take: &Take,
    method: Method,
    listed: Option<(usize, Turn)>,
    copy: usize,
    rng: &mut Rng,
) -> Result<(String, Take, String)> {
    let (word, number, (take, what)) = match (method, listed) {
        (Method::ChannelSwap, Some((number, turn))) => ("swap", number, turn.apply(take, &corpus.mics)),
        (Method::Rotate { .. }, Some((_, turn))) => ("rotate", copy, turn.apply(take, &corpus.mics)),
        (Method::Rotate { yaw_deg, tilt_deg }, None) => {
            ("rotate", copy, Turn::draw(yaw_deg, tilt_deg, rng).apply(take, &corpus.mics))
        }
        (Method::Remix { max_overlap }, _) => {
            let partner = corpus.partner(index, rng);
            let (mut take, what) = remix::remixed(take, &corpus.load(partner)?, max_overlap, rng);
            take.view = None;
            ("remix", copy, (take, format!("added {} {what}", corpus.entries[partner].name)))
        }
        (Method::Mask, _) => ("mask", copy, mask::masked(take, rng)),
        (Method::ChannelSwap, None) => unreachable!("a data set with no swaps is refused"),
    };
    Ok((format!("{word}{:02}", number + 1), take, what))
}
