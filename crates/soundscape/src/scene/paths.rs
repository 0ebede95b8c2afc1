//! The files that a record names.

use std::path::{Path, PathBuf};

use super::{Backdrop, Scene, SceneRoom};
use crate::error::unwritable;
use crate::{Result, files};

impl Scene {
    /// As it is to be written at `record`: with relative paths only, so that a data set can be moved with its recipe,
    /// and published. The record's folder is made.
    pub fn for_file(&self, record: &Path) -> Result<Self> {
        let record = std::path::absolute(record).map_err(unwritable(record))?;
        files::make_parent(&record)?;
        // `..` leads up from where a link points, so a way is found between real folders.
        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let (home, beside) = (real(&self.folder), real(&record.with_file_name("")));
        let mut scene = Self { folder: way_to(&home, &beside), ..self.clone() };
        for path in scene.paths_mut() {
            *path = way_to(path, &home);
        }
        for mic in scene.mic_names_mut() {
            *mic = way_to(Path::new(mic), &home).to_string_lossy().into_owned();
        }
        Ok(scene)
    }

    fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let mut files: Vec<&mut PathBuf> = match &mut self.room {
            SceneRoom::File { path, .. } => vec![path],
            SceneRoom::Measured { sets, .. } => sets.iter_mut().map(|set| &mut set.path).collect(),
            SceneRoom::Shoebox { .. } | SceneRoom::Staged { .. } => Vec::new(),
        };
        files.extend(&mut self.hrtf);
        for layer in &mut self.background {
            if let Backdrop::Recording { excerpt, .. } = &mut layer.sound {
                files.push(&mut excerpt.file);
            }
        }
        files
            .extend(self.events.iter_mut().flat_map(|event| event.picture.iter_mut().chain([&mut event.excerpt.file])));
        files
    }

    /// Any of them may be a file of capsules.
    fn mic_names_mut(&mut self) -> Vec<&mut String> {
        let mut names: Vec<&mut String> = self.mics.iter_mut().collect();
        if let SceneRoom::Measured { sets, .. } = &mut self.room {
            names.extend(sets.iter_mut().map(|set| &mut set.mic));
        }
        for layer in &mut self.background {
            if let Backdrop::Recording { mic, .. } = &mut layer.sound {
                names.extend(mic);
            }
        }
        names
    }
}

/// A path that is relative already stays as it is.
fn way_to(path: &Path, from: &Path) -> PathBuf {
    let way = pathdiff::diff_paths(path, from).filter(|_| path.is_absolute()).unwrap_or_else(|| path.to_owned());
    if way.as_os_str().is_empty() { ".".into() } else { way }
}
