//! Writing the viewer's edits into the room file, beside whatever was typed there meanwhile.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use panaural::room::{ROOM_FILE_NAME, Room};
use panaural::scanning::{PLAN_PICTURE, plan_svg};
use panaural::signal::{Audio, SampleFormat};
use panaural_job::Result;

use super::source_edits::Merge;
use super::{RATE, Saved, SourceChange, Walkthrough, WalkthroughError};
use panaural::output::{Draft, OutputError, write_text};

const LONGEST_NAME: usize = 48;

impl Walkthrough {
    /// Makes the edits in the room file as it now is on disk. If one of them meets a change that was made there, that
    /// is a [`Conflict`](WalkthroughError::Conflict), unless `overrule` is set.
    ///
    /// `sources` are all of a page's, or none if it changed none. The `recordings` that they name become files beside
    /// the room's. Each is one channel at [`RATE`].
    pub fn save(&self, sources: &[SourceChange], recordings: &[Vec<i16>], overrule: bool) -> Result<Self> {
        let on_disk = Saved::read(self.saved.path())?;
        let reshaped = ((self.is_treated || !self.steps.is_empty())
            && on_disk.file.room.mesh != self.saved.file.room.mesh)
            .then(|| "the room's shape".to_owned());
        if let Some(conflict) = reshaped.filter(|_| !overrule) {
            return Err(WalkthroughError::Conflict(conflict).into());
        }
        let disk = on_disk.after(&self.steps)?;
        let merge = Merge::new(&disk, sources)?;
        let conflicts = [self.materials_changed_in(&disk.file.room), merge.conflicts.clone()].concat();
        if !overrule && !conflicts.is_empty() {
            return Err(WalkthroughError::Conflict(conflicts.join(" and ")).into());
        }
        let (mut edits, mut files) = (self.edits.clone(), BTreeMap::new());
        merge.add_to(&mut edits, &disk.file.room, |number, name| {
            if !files.contains_key(&number) {
                let samples = recordings.get(number).ok_or_else(|| WalkthroughError::NoRecording(name.to_owned()))?;
                let file = unused_wav(name, |file| {
                    disk.path().with_file_name(file).symlink_metadata().is_ok()
                        || files.values().any(|(taken, _)| taken == file)
                });
                let draft = draft_wav(&disk.path().with_file_name(&file), samples)?;
                files.insert(number, (file, draft));
            }
            Ok(files[&number].0.clone())
        })?;

        let text = self.with_panels(disk.file.text_with(&disk.bytes, &edits)?, &disk.file)?;
        let failed = |source| OutputError { path: disk.path().to_owned(), source };
        let draft = Draft::new(disk.path())?;
        write_durably(draft.path(), &text).map_err(failed)?;
        if on_disk.is_outdated()? {
            return Err(WalkthroughError::Conflict("something".into()).into());
        }
        // The room file comes last, so that it never names what is not there yet.
        files.into_values().map(|(_, draft)| draft).chain([draft]).try_for_each(Draft::finish)?;
        let saved = Self::of(Saved::read(self.saved.path())?, self.waves(), Some(self))?;
        // A scan's plan would show the room as it was.
        let plan = disk.path().with_file_name(PLAN_PICTURE);
        if !self.steps.is_empty()
            && disk.path().ends_with(ROOM_FILE_NAME)
            && plan.symlink_metadata().is_ok_and(|file| file.is_file())
        {
            plan_svg(saved.file(), saved.acoustics.report(), &[]).iter().try_for_each(|svg| write_text(&plan, svg))?;
        }
        Ok(saved)
    }

    fn materials_changed_in(&self, disk: &Room) -> Vec<String> {
        let is_contested = |name: &&String| {
            let [before, theirs, ours] = [&self.file().room, disk, self.acoustics.engine().room()]
                .map(|room| room.surface(name).map(|surface| &surface.material));
            theirs != before && theirs != ours
        };
        self.edits.materials.keys().filter(is_contested).map(|name| format!("the material of `{name}`")).collect()
    }
}

/// A name for a WAV file that is like the `original`'s.
fn unused_wav(original: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = plain_name(original.rsplit_once('.').map_or(original, |(stem, _)| stem), "sound");
    let mut names = [format!("{stem}.wav")].into_iter().chain((2..).map(|number| format!("{stem}-{number}.wav")));
    names.find(|name| !is_taken(name)).expect("the names never run out")
}

/// A name that is safe for a file on any system, and leads into no other folder.
pub fn plain_name(typed: &str, otherwise: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
    let name: String =
        typed.chars().take(LONGEST_NAME).map(|letter| if is_plain(letter) { letter } else { '_' }).collect();
    let name = name.trim_matches([' ', '.', '-']);
    if name.is_empty() { otherwise } else { name }.to_owned()
}

fn draft_wav(path: &Path, samples: &[i16]) -> Result<Draft> {
    let draft = Draft::new(path)?;
    let audio = Audio::mono(RATE, samples.iter().map(|&sample| f32::from(sample) / 32_768.0).collect());
    audio.write_wav(draft.path(), SampleFormat::Int16)?;
    Ok(draft)
}

/// Returns once the text is on the disk, since a room file is written by hand and cannot be made again.
fn write_durably(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}
