//! A folder of sounds, looked through before anything is drawn from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use panaural_signal::{AUDIO_EXTENSIONS, AudioReader};
use rayon::prelude::*;

use super::likeness::Likeness;
use super::{SILENT_POWER, Voice};
use crate::error::{unreadable, unusable};
use crate::{Progress, Result, files};

/// A sound is told from others by its length and by this many samples that are not zero. Decoding no more of it keeps
/// the survey of a compressed collection quick.
const TELLING_SAMPLES: usize = 8192;

/// Checking so many compressed files takes about as long as a scene.
const MOST_CHECKED_AHEAD: usize = 50;

/// When the compressed events of a large collection are first decoded.
#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    /// Which also finds the copies among them.
    Ahead,
    WhenDrawn,
}

/// What a folder is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Labelled,
    Interfering,
    Background,
    /// It is no folder but a model.
    Synthesized,
}

#[derive(Clone, Debug)]
pub struct Recording {
    /// Relative to the recipe.
    pub path: PathBuf,
    pub checksum: String,
    /// The same for one sound in any lossless format, with any tags, and in mono or in equal channels.
    pub(crate) samples_checksum: Option<String>,
    pub(crate) likeness: Likeness,
    pub channel_count: usize,
    /// This and the channels are those of as much as was decoded.
    pub duration_s: f64,
    /// `None` while it has none, or if no split takes it.
    pub split: Option<usize>,
    /// If the file is a model, which serves every split.
    pub(crate) voice: Option<Voice>,
}

#[derive(Debug, Default)]
pub struct Collection {
    /// The file or the folder, relative to the recipe.
    pub source: PathBuf,
    pub classes: BTreeMap<String, Vec<Recording>>,
    /// By class, for video.
    pub pictures: BTreeMap<String, Vec<PathBuf>>,
    /// Each file that cannot serve, and why.
    pub left_out: Vec<String>,
}

impl Collection {
    /// Each subfolder is a class. Sounds that lie in none are a class named after their own folder.
    pub fn survey(base: &Path, source: &Path, purpose: Use, check: Check, progress: Progress) -> Result<Self> {
        let root = base.join(source);
        let real = root.canonicalize().map_err(unreadable(&root))?;
        let home = if real.is_dir() { real.as_path() } else { real.parent().unwrap_or(&real) };
        let home = home.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut collection = Self { source: source.to_owned(), ..Self::default() };
        let candidates = match real.is_dir() {
            true => collection.candidates(&files::below(&root)?, &home, purpose),
            false => vec![(home, source.to_owned())],
        };

        let is_deferred = check == Check::WhenDrawn && candidates.len() > MOST_CHECKED_AHEAD;
        let (done, stage) = (AtomicUsize::new(0), format!("checking {}", source.display()));
        let examined = candidates.par_iter().map(|(_, path)| {
            progress(&stage, done.fetch_add(1, Ordering::Relaxed) as f32 / candidates.len() as f32)?;
            Ok(examine(base, path, purpose, is_deferred))
        });
        for ((class, _), outcome) in candidates.iter().zip(examined.collect::<Result<Vec<_>>>()?) {
            // A class keeps its number even if all its files are bad.
            let recordings = collection.classes.entry(class.clone()).or_default();
            match outcome {
                Ok(recording) => recordings.push(recording),
                Err(error) => collection.left_out.push(error.to_string()),
            }
        }
        if collection.recordings().next().is_none() {
            let reasons: String = collection.left_out.iter().take(10).map(|reason| format!("\n  {reason}")).collect();
            return Err(unusable(&root, format!("there is no sound here that can be used{reasons}")));
        }
        Ok(collection)
    }

    /// Each file that should be a sound, with its class.
    fn candidates(&mut self, found: &[PathBuf], home: &str, purpose: Use) -> Vec<(String, PathBuf)> {
        let is_audio = |path: &PathBuf| files::has_extension(path, &AUDIO_EXTENSIONS);
        let has_classes = found.iter().any(|path| is_audio(path) && files::top_folder(path).is_some());
        let mut candidates = Vec::new();
        for path in found {
            let full = self.source.join(path);
            match files::top_folder(path) {
                class if files::has_extension(path, &["png", "jpg", "jpeg", "webp"]) => {
                    self.pictures
                        .entry(class.filter(|_| has_classes).unwrap_or(home.to_owned()))
                        .or_default()
                        .push(full);
                }
                Some(class) if has_classes => candidates.push((class, full)),
                // Such as a licence or a list of the files.
                _ if !is_audio(path) => {}
                _ if has_classes && purpose == Use::Labelled => {
                    self.left_out.push(format!("{}: it is in no class's folder", full.display()));
                }
                _ => candidates.push((home.to_owned(), full)),
            }
        }
        candidates
    }

    pub fn recordings(&self) -> impl Iterator<Item = &Recording> {
        self.classes.values().flatten()
    }
}

/// Reads a file through. A compressed event holds no NaN and is slow to decode, so it is read only until it sounds.
fn examine(base: &Path, path: &Path, purpose: Use, is_deferred: bool) -> Result<Recording> {
    let full = base.join(path);
    if !full.is_file() || path.to_str().is_none() {
        return Err(unusable(&full, "it is not a plain file with a name in Unicode"));
    }
    let may_stop = purpose != Use::Background && files::has_extension(path, &["flac", "ogg", "oga", "mp3", "m4a"]);
    let unread = Recording {
        path: path.to_owned(),
        checksum: files::checksum(&full)?,
        samples_checksum: None,
        likeness: Likeness::new(),
        channel_count: 0,
        duration_s: 0.0,
        split: None,
        voice: None,
    };
    if may_stop && is_deferred {
        return Ok(unread);
    }
    let (mut reader, mut length, mut has_sounded) = (AudioReader::open(&full)?, 0, false);
    let mut opening: Vec<[u8; 4]> = Vec::new();
    let (mut likeness, least_length) = (Likeness::new(), (Likeness::LENGTH_S * f64::from(reader.rate())) as usize);
    while !(may_stop && has_sounded && opening.len() == TELLING_SAMPLES && length >= least_length)
        && let Some(piece) = reader.next_piece()?
    {
        likeness.add(&piece, length);
        length += piece.frames();
        let level = |at: usize| piece.channels().iter().map(|channel| channel[at].abs()).fold(0.0, f32::max);
        let in_16_bits = (0..piece.frames()).map(|at| (level(at) * 32_768.0).round() as u32);
        let missing = TELLING_SAMPLES - opening.len();
        opening.extend(in_16_bits.filter(|&level| level > 0).take(missing).map(u32::to_le_bytes));
        has_sounded = has_sounded || piece.channels().iter().any(|channel| variance(channel) > SILENT_POWER);
    }
    if !has_sounded {
        return Err(unusable(&full, "it is silent"));
    }
    Ok(Recording {
        samples_checksum: reader
            .frames()
            .map(|frames| format!("{frames} {}", files::checksum_of(opening.as_flattened()))),
        likeness,
        channel_count: reader.channel_count(),
        duration_s: length as f64 / f64::from(reader.rate()),
        ..unread
    })
}

fn variance(samples: &[f32]) -> f64 {
    let mean = samples.iter().map(|&sample| f64::from(sample)).sum::<f64>() / samples.len() as f64;
    samples.iter().map(|&sample| (f64::from(sample) - mean).powi(2)).sum::<f64>() / samples.len() as f64
}
