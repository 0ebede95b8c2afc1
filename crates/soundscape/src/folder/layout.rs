//! Which files a scene has, and where.

use std::path::{Path, PathBuf};

use panaural_signal::SampleFormat;

use super::claim::Claim;
use crate::error::impossible;
use crate::labels::scene_csv;
use crate::labels::year::Year;
use crate::{Mic, Result, Scene, Soundscape, picture_svg, video};

pub const CLASSES_FILE: &str = "classes.csv";
pub const SUMMARY_FILE: &str = "summary.json";
pub const RECORDS_FOLDER: &str = "records";
/// For stereo that is recorded beside other formats.
pub const STEREO_LABELS_FOLDER: &str = "metadata_stereo_dev";

/// Its paths are relative to the data set's folder.
pub struct FolderLayout<'a> {
    pub name: &'a str,
    pub split: &'a str,
    pub mics: &'a [String],
    pub year: Year,
    pub has_picture: bool,
    pub has_video: bool,
}

impl<'a> FolderLayout<'a> {
    pub fn of(scene: &'a Scene, has_picture: bool) -> Self {
        Self {
            name: &scene.name,
            split: &scene.split,
            mics: &scene.mics,
            year: scene.labels,
            has_picture,
            has_video: scene.video.is_some(),
        }
    }

    fn place(&self, top: impl AsRef<Path>, extension: &str) -> PathBuf {
        top.as_ref().join(format!("dev-{}-synth", self.split)).join(self.name).with_extension(extension)
    }

    fn audio(&self) -> impl Iterator<Item = PathBuf> {
        self.mics.iter().map(|mic| self.place(Mic::folder_for(mic), "wav"))
    }

    fn labels(&self) -> impl Iterator<Item = (PathBuf, Year)> {
        let has_stereo_too = self.year != Year::Y2025 && self.mics.iter().any(|mic| Mic::is_stereo_name(mic));
        let folders =
            [Some(("metadata_dev", self.year)), has_stereo_too.then_some((STEREO_LABELS_FOLDER, Year::Y2025))];
        folders.into_iter().flatten().map(|(top, year)| (self.place(top, "csv"), year))
    }

    /// One beside each file of labels, and whether it is the perspective view of 2025.
    fn videos(&self) -> impl Iterator<Item = (PathBuf, bool)> {
        let video = |((_, year), top)| (self.place(top, "mp4"), year == Year::Y2025);
        self.labels().zip(["video_dev", "video_stereo_dev"]).filter(|_| self.has_video).map(video)
    }

    fn record(&self) -> PathBuf {
        self.place(RECORDS_FOLDER, "json")
    }

    pub fn picture(&self) -> Option<PathBuf> {
        self.has_picture.then(|| self.place("pictures", "svg"))
    }

    pub fn is_complete(&self, folder: &Path) -> bool {
        let mut all = self
            .audio()
            .chain(self.labels().map(|(path, _)| path))
            .chain(self.videos().map(|(path, _)| path))
            .chain(self.picture())
            .chain([self.record()]);
        all.all(|place| folder.join(place).is_file())
    }
}

/// The record comes last, so a scene that has one is whole.
pub fn write(soundscape: &Soundscape, has_picture: bool, claim: &Claim) -> Result<()> {
    let Soundscape { scene, mixes, labels, stems, parts, .. } = soundscape;
    let layout = FolderLayout::of(scene, has_picture);
    let versions =
        parts.iter().map(|(part, stems)| (format!("_{}", part.name()), stems)).chain([(String::new(), stems)]);
    for (suffix, (mic, stems)) in
        versions.flat_map(|(suffix, stems)| std::iter::repeat(suffix).zip(scene.mics.iter().zip(stems)))
    {
        let folder = layout.place(Path::new("stems_dev").join(Mic::folder_for(mic)), "");
        for (index, stem) in stems.iter().enumerate() {
            let name = index.checked_sub(1).map_or("background".into(), |source| format!("source{source:02}"));
            // A stem can pass full scale where the mix does not, and dither would not sum.
            claim.publish(&folder.join(format!("{name}{suffix}.wav")), |draft| {
                Ok(stem.padded(scene.length()).write_wav(draft, SampleFormat::Float32)?)
            })?;
        }
    }
    for (place, mix) in layout.audio().zip(mixes) {
        claim.publish(&place, |draft| Ok(mix.write_wav(draft, scene.sample_format.into())?))?;
    }
    for (place, year) in layout.labels() {
        claim.publish_text(&place, &scene_csv(scene, labels, year))?;
    }
    for (place, is_perspective) in layout.videos() {
        claim.publish(&place, |draft| video::film(soundscape, is_perspective, draft))?;
    }
    if let Some(place) = layout.picture() {
        claim.publish_text(&place, &picture_svg(soundscape))?;
    }
    claim.publish_text(&layout.record(), &json(&scene.for_file(&claim.folder().join(layout.record()))?)?)
}

/// Indented, but with each list of numbers on one line.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let pretty =
        serde_json::to_string_pretty(value).map_err(|error| impossible(format!("cannot write a record: {error}")))?;
    let (mut text, mut follows_number) = (String::new(), false);
    for line in pretty.lines() {
        let is_number = line.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '-');
        match (is_number, follows_number) {
            (false, false) if !text.is_empty() => text.extend(["\n", line]),
            (true, true) => text.extend([" ", line.trim_start()]),
            _ => text.push_str(line.trim_start()),
        }
        follows_number = is_number;
    }
    Ok(text + "\n")
}
