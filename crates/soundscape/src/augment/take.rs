//! The recordings of a data set: finding them, reading them and writing them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use glam::Mat3;
use panaural_signal::{Audio, SampleFormat};

use crate::dsp::{self, fade_in, fade_length, samples};
use crate::error::{unusable, unwritable};
use crate::folder::RECORDS_FOLDER;
use crate::labels::year::Year;
use crate::labels::{FRAME_S, Label, Table, by_frame};
use crate::splits::{Role, TEST_FOLD, fold_in};
use crate::{Mic, Result, files, video};

/// Labels may run this many frames past the audio, as some published ones do.
const SLACK_FRAMES: usize = 10;
/// A data set may give metres where the challenges have whole centimetres.
const DISTANCE_DECIMALS: u32 = 2;

pub struct Corpus {
    root: PathBuf,
    /// One for each folder of audio.
    pub mics: Vec<Mic>,
    pub entries: Vec<Entry>,
    /// How many recordings for validation and testing are not among the entries.
    pub held_out: usize,
}

/// The files of one recording, relative to the root.
pub struct Entry {
    pub name: String,
    /// One for each microphone.
    audio: Vec<PathBuf>,
    labels: Vec<PathBuf>,
    videos: Vec<PathBuf>,
}

/// One recording in all its formats.
#[derive(Clone)]
pub struct Take {
    /// One for each microphone.
    pub audio: Vec<Audio>,
    /// One for each of its files of labels.
    pub labels: Vec<Vec<Label>>,
    /// How its videos are turned. `None` if they no longer show what is heard.
    pub view: Option<Mat3>,
    sample_formats: Vec<SampleFormat>,
    years: Vec<Year>,
}

impl Entry {
    /// By the innermost of its folders that names a split, or else by its fold.
    fn is_held_out(&self) -> bool {
        let mut folders = self.audio.iter().chain(&self.labels).flat_map(|path| path.iter().rev().skip(1));
        match folders.find_map(|folder| Role::of(&folder.to_string_lossy())) {
            Some(role) => role != Role::Training,
            None => fold_in(&self.name) == Some(TEST_FOLD),
        }
    }
}

/// The top folders and the endings of other files of these recordings. The records and pictures
/// of a data set that a recipe made describe the originals, and are not missed.
fn left_behind(all: &[PathBuf], entries: &[Entry]) -> BTreeSet<(String, String)> {
    let names: BTreeSet<&String> = entries.iter().map(|entry| &entry.name).collect();
    let is_missed = |path: &&PathBuf| {
        names.contains(&files::stem(path))
            && !files::has_extension(path, &["wav", "csv", "mp4"])
            && ![RECORDS_FOLDER, "pictures"].iter().any(|folder| path.starts_with(folder))
    };
    let place = |path: &PathBuf| {
        let kind = path.extension().unwrap_or_default().to_string_lossy().into_owned();
        (files::top_folder(path).unwrap_or("the top folder".into()), kind)
    };
    all.iter().filter(is_missed).map(place).collect()
}

impl Corpus {
    /// A recording is the WAV files and the CSV files that share a name.
    pub fn find(root: &Path, mic: Option<&Mic>, all_splits: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let all = files::below(root)?;
        let by_name = |extension: &str| {
            let mut found: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
            let is_stem = |path: &Path| path.starts_with("stems_dev");
            all.iter()
                .filter(|path| files::has_extension(path, &[extension]) && !is_stem(path))
                .for_each(|path| found.entry(files::stem(path)).or_default().push(path.clone()));
            found
        };
        let (mut labels, mut entries, mut unlabelled) = (by_name("csv"), Vec::new(), Vec::new());
        let mut videos = by_name("mp4");
        for (name, audio) in by_name("wav") {
            match labels.remove(&name) {
                Some(labels) => {
                    entries.push(Entry { videos: videos.remove(&name).unwrap_or_default(), name, audio, labels })
                }
                None => unlabelled.push(name),
            }
        }
        let held_out = entries.extract_if(.., |entry| !all_splits && entry.is_held_out()).count();
        if held_out > 0 && entries.is_empty() {
            return Err(unusable(
                root,
                "all its recordings are for validation or testing; to augment them too, add ‹all_splits=true›",
            ));
        }
        warnings.extend(left_behind(&all, &entries).into_iter().map(|(folder, kind)| {
            format!("the .{kind} files in {folder} are left out, since only sound, labels and MP4 video are changed")
        }));
        let Some(first) = entries.first() else {
            return Err(unusable(
                root,
                "no WAV file here has a CSV file of its name; give the folder that holds foa_dev or mic_dev, \
                 and metadata_dev",
            ));
        };
        if let Some(name) = unlabelled.first() {
            warnings.push(format!(
                "recordings with no labels are left out: {} of them, the first {name}",
                unlabelled.len()
            ));
        }
        let tops = |paths: &[PathBuf]| paths.iter().map(|path| format_folder(path)).collect::<Vec<_>>();
        let (folders, label_count) = (tops(&first.audio), first.labels.len());
        let is_odd = |entry: &&Entry| {
            let is_twice = |paths: &[PathBuf]| tops(paths).into_iter().collect::<BTreeSet<_>>().len() < paths.len();
            tops(&entry.audio) != folders
                || entry.labels.len() != label_count
                || is_twice(&entry.audio)
                || is_twice(&entry.labels)
        };
        if let Some(odd) = entries.iter().find(is_odd) {
            return Err(unusable(
                root,
                format!(
                    "{} is not there exactly once in each format; complete the data set, or augment its \
                     folders one by one",
                    odd.name
                ),
            ));
        }
        let mic_of = |folder: &String| {
            let named = Mic::named(folder.split(['_', '-']).next().unwrap_or_default());
            // `mic_dev` may hold any array.
            let given = mic.filter(|_| folders.len() == 1 || named.as_ref().is_none_or(|named| named.name() == "mic"));
            given.cloned().or(named).ok_or_else(|| {
                unusable(&root.join(folder), "its name does not tell what recorded it; say so with ‹mic›")
            })
        };
        Ok(Self { root: root.to_owned(), mics: folders.iter().map(mic_of).collect::<Result<_>>()?, entries, held_out })
    }

    pub fn load(&self, index: usize) -> Result<Take> {
        let entry = &self.entries[index];
        let mut take = Take {
            audio: Vec::new(),
            labels: Vec::new(),
            view: Some(Mat3::IDENTITY),
            sample_formats: Vec::new(),
            years: Vec::new(),
        };
        for (path, mic) in entry.audio.iter().map(|path| self.root.join(path)).zip(&self.mics) {
            let audio = Audio::read(&path)?;
            if audio.channel_count() != mic.channel_count() {
                let (count, name, own) = (audio.channel_count(), mic.name(), mic.channel_count());
                return Err(unusable(
                    &path,
                    format!("it has {count} channels, and `{name}` has {own}; name its microphone with ‹mic›"),
                ));
            }
            take.sample_formats.push(narrowest_format(&audio));
            take.audio.push(audio);
        }
        for path in entry.labels.iter().map(|path| self.root.join(path)) {
            let table = Table::read(&path)?;
            let labels = table.reference()?;
            if let Some(late) = labels.iter().find(|label| label.frame >= take.frame_count() + SLACK_FRAMES) {
                return Err(unusable(
                    &path,
                    format!(
                        "it labels frame {}, and the audio has only {} frames of 100 ms",
                        late.frame,
                        take.frame_count()
                    ),
                ));
            }
            take.labels.push(labels);
            take.years.push(table.year());
        }
        Ok(take)
    }

    /// Returns why each video that cannot be turned is left out.
    pub fn save(&self, index: usize, take: &Take, suffix: &str, root: &Path) -> Result<Vec<String>> {
        let mut unturned = Vec::new();
        let entry = &self.entries[index];
        let place = |path: &PathBuf, extension: &str| {
            root.join(path).with_file_name(format!("{}_{suffix}.{extension}", entry.name))
        };
        let would_clip = take
            .audio
            .iter()
            .zip(&take.sample_formats)
            .any(|(audio, &format)| format != SampleFormat::Float32 && audio.peak() > 1.0);
        let gain = if would_clip { dsp::gain_to_fit(&take.audio) } else { 1.0 };
        for ((path, audio), &format) in entry.audio.iter().zip(&take.audio).zip(&take.sample_formats) {
            let (path, mut audio) = (place(path, "wav"), audio.clone());
            files::make_parent(&path)?;
            audio.scale(gain);
            audio.write_wav(path, format)?;
        }
        for (path, view) in entry.videos.iter().zip(take.view.iter().cycle()) {
            let (original, path) = (self.root.join(path), place(path, "mp4"));
            files::make_parent(&path)?;
            if *view == Mat3::IDENTITY {
                std::fs::copy(original, &path).map_err(unwritable(&path))?;
            } else if let Err(error) = video::turn(&original, *view, &path) {
                unturned.push(error.to_string());
                std::fs::remove_file(path).ok();
            }
        }
        let mut labels = entry.labels.iter().zip(&take.labels).zip(&take.years);
        labels.try_for_each(|((path, labels), &year)| {
            files::write(&place(path, "csv"), by_frame(labels, year, DISTANCE_DECIMALS))
        })?;
        Ok(unturned)
    }

    pub fn has_video(&self) -> bool {
        self.entries.iter().any(|entry| !entry.videos.is_empty())
    }

    /// Another recording of the same folder and fold, so that splits stay apart, or the same one if it is alone there.
    pub fn partner(&self, index: usize, rng: &mut Rng) -> usize {
        let home = |index: usize| {
            let Entry { name, audio, .. } = &self.entries[index];
            (audio[0].parent(), name.split('_').next().filter(|start| start.starts_with("fold")))
        };
        let others: Vec<usize> =
            (0..self.entries.len()).filter(|&other| other != index && home(other) == home(index)).collect();
        rng.choice(others).unwrap_or(index)
    }
}

/// The top folder, unless that is a split's.
fn format_folder(path: &Path) -> String {
    files::top_folder(path)
        .filter(|top| !["dev-", "train", "test", "val", "eval"].iter().any(|start| top.starts_with(start)))
        .unwrap_or_default()
}

/// The one that the samples were stored in, or a narrower one that holds them just as well.
fn narrowest_format(audio: &Audio) -> SampleFormat {
    let fits = |steps: f32| {
        audio
            .channels()
            .iter()
            .flatten()
            .all(|&sample| sample.abs() <= 1.0 && (sample * steps) as i32 as f32 == sample * steps)
    };
    [(SampleFormat::Int16, 32_768.0), (SampleFormat::Int24, 8_388_608.0)]
        .into_iter()
        .find(|&(_, steps)| fits(steps))
        .map_or(SampleFormat::Float32, |(format, _)| format)
}

impl Take {
    /// Of labels. The last may be a part of one.
    pub fn frame_count(&self) -> usize {
        (self.audio[0].duration_s() / FRAME_S - 1e-6).ceil() as usize
    }

    /// The same files with other sound and labels.
    pub fn with(&self, audio: Vec<Audio>, labels: Vec<Vec<Label>>) -> Self {
        Self { audio, labels, view: self.view, sample_formats: self.sample_formats.clone(), years: self.years.clone() }
    }

    /// Takes the sound and the labels out of some frames. The fades lie just outside them.
    pub fn silence(&mut self, frames: Range<usize>) {
        self.labels.iter_mut().for_each(|labels| labels.retain(|label| !frames.contains(&label.frame)));
        for audio in &mut self.audio {
            let (span, fade) = (span_of(frames.clone(), audio), fade_length(audio.rate()));
            for channel in audio.channels_mut() {
                channel[span.clone()].fill(0.0);
                fade_in(channel[..span.start].iter_mut().rev().take(fade));
                fade_in(channel[span.end..].iter_mut().take(fade));
            }
        }
    }
}

/// The samples of some frames, as far as the audio has them.
pub fn span_of(frames: Range<usize>, audio: &Audio) -> Range<usize> {
    let [start, end] =
        [frames.start, frames.end].map(|frame| samples(frame as f64 * FRAME_S, audio.rate()).min(audio.frames()));
    start..end
}
