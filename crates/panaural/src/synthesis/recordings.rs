//! A folder of labelled sounds, read for training.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use panaural_generative::synthesis::label_of_folder;
use panaural_job::{Answer, Result, heeded};
use panaural_signal::Audio;
use panaural_soundscape::{Check, Collection, Use, read_mono};
use panaural_table::fits_pattern;
use rayon::prelude::*;

use crate::Progress;

/// Enough for a recording that is slowed down to still fill the spectral model's range.
const RATE: u32 = 40_000;
/// They are held in memory, which takes about 4 GB for this much.
const MOST_HOURS: f64 = 3.0;
const FILES_AT_A_TIME: usize = 16;

#[derive(Default)]
pub struct Recordings {
    /// In mono.
    pub by_label: BTreeMap<String, Vec<Audio>>,
    pub files: Vec<PathBuf>,
    /// Each file that cannot serve, and why.
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordingsError {
    #[error("{} holds more than {MOST_HOURS} hours of sound, the limit for training; leave some out", .0.display())]
    TooMuch(PathBuf),
    #[error("no sound's file name fits `{0}`, so nothing would be left out; `*` stands for any text, as in '5-*'")]
    NoSuchFile(String),
    #[error("the folder name `{0}` makes no label; give it a letter or a digit")]
    Nameless(String),
}

panaural_job::fault!(RecordingsError { Self::TooMuch { .. } => Kind::TooLarge });

impl Recordings {
    /// Each subfolder is a label. Files whose names fit one of the patterns are left out.
    pub fn read(folder: &Path, leave_out: &[String], progress: Progress<impl Answer>) -> Result<Self> {
        let progress = &heeded(progress);
        let collection = Collection::survey(Path::new(""), folder, Use::Labelled, Check::Ahead, progress)?;
        let fits =
            |pattern: &str, path: &Path| fits_pattern(pattern, &path.file_name().unwrap_or_default().to_string_lossy());
        let is_idle = |pattern: &&String| !collection.recordings().any(|recording| fits(pattern, &recording.path));
        if let Some(pattern) = leave_out.iter().find(is_idle) {
            return Err(RecordingsError::NoSuchFile(pattern.clone()).into());
        }
        let mut wanted = Vec::new();
        for (class, recordings) in &collection.classes {
            let label = Some(label_of_folder(class)).filter(|label| !label.is_empty());
            let label = label.ok_or_else(|| RecordingsError::Nameless(class.clone()))?;
            let paths = recordings.iter().map(|recording| &recording.path);
            let kept = paths.filter(|path| !leave_out.iter().any(|pattern| fits(pattern, path)));
            wanted.extend(kept.map(|path| (label.clone(), path)));
        }

        let (mut all, mut seconds) = (Self { warnings: collection.left_out.clone(), ..Self::default() }, 0.0);
        for some in wanted.chunks(FILES_AT_A_TIME) {
            progress("reading the recordings", all.files.len() as f32 / wanted.len() as f32)?;
            let sounds: Vec<_> = some.par_iter().map(|(_, path)| read_mono(path, RATE)).collect();
            for ((label, path), sound) in some.iter().zip(sounds) {
                match sound.map(|samples| Audio::mono(RATE, samples)) {
                    Ok(audio) => {
                        seconds += audio.duration_s();
                        all.by_label.entry(label.clone()).or_default().push(audio);
                        all.files.push(path.to_path_buf());
                    }
                    Err(error) => all.warnings.push(error.to_string()),
                }
            }
            if seconds > 3600.0 * MOST_HOURS {
                return Err(RecordingsError::TooMuch(folder.to_owned()).into());
            }
        }
        Ok(all)
    }
}
