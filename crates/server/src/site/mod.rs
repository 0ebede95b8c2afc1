//! The viewer as static files, with its responses baked.

mod error;
mod grid;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use glam::Vec3;
use panaural::room::Bounds;
use panaural::spatial::Hrtf;
use panaural_job::Result;
use rayon::prelude::*;
use serde::Serialize;

pub use self::error::SiteError;
use self::grid::grid;
use crate::walkthrough::{
    Acoustics, Baked, Description, Furnishing, Index, MOST_SOURCES, PlacedSource, Recording, Walkthrough, head,
};
use panaural::Progress;
use panaural::export::check_spared;
use panaural::output::{Draft, OutputError, is_vacant};

/// What the page reads first. It also marks a folder as a site.
const INDEX: &str = "viewer.json";
/// All that a site has at its top, in the order in which it is replaced.
const ENTRIES: [&str; 4] = ["assets", "room", INDEX, "index.html"];
/// Holds the room's files until their hash gives the folder its name.
const UNNAMED: &str = "room/unnamed";

#[derive(Clone)]
pub struct SiteOptions {
    /// With none, the room's own are taken.
    pub sources: Vec<Vec3>,
    /// Recordings for the first sources to play, in place of what the room gives them.
    pub sounds: Vec<PathBuf>,
    pub spacing_m: Option<f32>,
    pub hrtf: Hrtf,
    /// Whether an earlier site may be replaced.
    pub replace: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub folder: PathBuf,
    pub sources: Vec<Vec3>,
    pub listeners: usize,
    pub spacing_m: f32,
    pub responses: usize,
    pub bytes: u64,
}

/// Writes files into the draft of a site, from any thread.
struct Writer<'a> {
    draft: &'a Path,
    destination: &'a Path,
    bytes: AtomicU64,
    /// The sum of the files' hashes, which does not depend on their order.
    hash: AtomicU64,
}

/// Writes the `page`, whose files the server crate holds, with a room and its responses into `folder`.
pub fn write_site<'a>(
    walkthrough: &Walkthrough,
    page: impl IntoIterator<Item = (Cow<'a, str>, Cow<'a, [u8]>)>,
    folder: &Path,
    options: &SiteOptions,
    progress: Progress,
) -> Result<Site> {
    let acoustics = walkthrough.acoustics();
    let cast = cast(walkthrough, options)?;
    let sources: Vec<Vec3> = cast.iter().map(|source| source.position).collect();
    let air = acoustics.engine().air();
    sources.iter().try_for_each(|&source| air.check(source, "source"))?;
    let [min, max] = acoustics.report().bounds_m;
    let grid = grid(acoustics.engine(), Bounds { min, max }, acoustics.listener, options.spacing_m)?;
    is_replacing(folder, options.replace)?;
    check_spared(&ENTRIES.map(|name| folder.join(name)), walkthrough.file().inputs.iter().chain(&options.sounds))?;

    let draft = Draft::new(folder)?;
    let writer = Writer { draft: draft.path(), destination: folder, bytes: 0.into(), hash: 0.into() };
    let write_for_room = |name: &str, bytes: &[u8]| writer.write(&format!("{UNNAMED}/{name}"), bytes);
    walkthrough.scenery().files().try_for_each(|(name, bytes)| write_for_room(&name, bytes))?;
    write_for_room("head.bin", &head(&options.hrtf))?;
    let recordings: BTreeSet<&Recording> = cast.iter().filter_map(|source| source.recording.as_ref()).collect();
    for recording in recordings {
        write_for_room(&recording.name, &recording.for_browsers()?)?;
    }
    let responses = bake(acoustics, &sources, &grid.points, &writer, progress)?;
    let room = Description {
        id: String::new(),
        folder: writer.name_folder()?,
        sources: cast,
        materials: Vec::new(),
        // They are for the room's maker, and can name paths on the maker's disk.
        warnings: Vec::new(),
        ..walkthrough.describe()
    };
    page.into_iter().try_for_each(|(name, bytes)| writer.write(&name, &bytes))?;
    let (listeners, spacing_m) = (grid.points.len(), grid.spacing_m);
    let baked = Some(Baked { listeners: grid.points, spacing_m });
    let index = serde_json::to_vec(&Index { room: Some(room), baked, scanning: None });
    writer.write(INDEX, &index.expect("the index has only text and numbers"))?;

    let bytes = writer.bytes.into_inner();
    if is_replacing(folder, options.replace)? {
        draft.finish_by(|draft| replace_entries(draft, folder))?;
    } else {
        draft.finish()?;
    }
    Ok(Site { folder: folder.to_owned(), sources, listeners, spacing_m, responses, bytes })
}

/// The sources, with what each plays.
fn cast(walkthrough: &Walkthrough, options: &SiteOptions) -> Result<Vec<PlacedSource>> {
    let mut cast = match &options.sources[..] {
        [] => walkthrough.sources().to_vec(),
        given => given.iter().enumerate().map(|(index, &position)| PlacedSource::numbered(index, position)).collect(),
    };
    if cast.len() > MOST_SOURCES {
        return Err(SiteError::SourceCount.into());
    }
    if options.sounds.len() > cast.len() {
        return Err(SiteError::SoundCount { sounds: options.sounds.len(), sources: cast.len() }.into());
    }
    for (source, path) in cast.iter_mut().zip(&options.sounds) {
        source.sound = path.display().to_string();
        source.recording = Some(Recording::open(path.clone(), &source.sound)?);
    }
    // The site names no folder of its maker's, and still tells files of one name apart.
    for PlacedSource { sound, recording, .. } in &mut cast {
        if let Some(Recording { name, .. }) = recording {
            *sound = format!("{name}/{}", Path::new(sound).file_name().unwrap_or_default().display());
        }
    }
    Ok(cast)
}

/// Whether there are files in the folder. It is an error unless they are a site that may be replaced.
fn is_replacing(folder: &Path, replace: bool) -> Result<bool> {
    if is_vacant(folder) {
        Ok(false)
    } else if !folder.join(INDEX).is_file() {
        Err(SiteError::NotSite(folder.to_owned()).into())
    } else if replace {
        Ok(true)
    } else {
        Err(SiteError::Exists(folder.to_owned()).into())
    }
}

/// Leaves whatever else people keep in the folder, such as a host's settings. The old entries go with the draft.
fn replace_entries(draft: &Path, folder: &Path) -> io::Result<()> {
    for name in ENTRIES {
        if folder.join(name).is_dir() {
            fs::rename(folder.join(name), draft.join(format!("old {name}")))?;
        }
        fs::rename(draft.join(name), folder.join(name))?;
    }
    Ok(())
}

/// Returns the number of responses. A room with no furniture is baked once, as furnished.
fn bake(
    acoustics: &Acoustics,
    sources: &[Vec3],
    listeners: &[Vec3],
    writer: &Writer,
    progress: Progress,
) -> Result<usize> {
    let furnishings = [(Furnishing::Furnished, "furnished"), (Furnishing::Bare, "bare")];
    let furnishings = &furnishings[..1 + usize::from(acoustics.has_furniture())];
    let (count, done) = (furnishings.len() * sources.len() * listeners.len(), AtomicUsize::new(0));
    for &(furnishing, name) in furnishings {
        for (source, &position) in sources.iter().enumerate() {
            let respond = acoustics.responder(furnishing, position);
            listeners.par_iter().enumerate().try_for_each(|(listener, &point)| {
                progress("baking the responses", done.fetch_add(1, Ordering::Relaxed) as f32 / count as f32)?;
                Result::<()>::Ok(writer.write(&format!("{UNNAMED}/{name}/{source}-{listener}.bin"), &respond(point))?)
            })?;
        }
    }
    Ok(count)
}

impl Writer<'_> {
    /// Names the room's folder for its content, so that no cache mixes an earlier export's files with these.
    fn name_folder(&self) -> Result<String, OutputError> {
        let name = format!("room/{:016x}/", self.hash.load(Ordering::Relaxed));
        let renamed = fs::rename(self.draft.join(UNNAMED), self.draft.join(&name));
        renamed.map_err(|source| OutputError { path: self.destination.join(&name), source })?;
        Ok(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), OutputError> {
        let path = self.draft.join(name);
        let mut hasher = DefaultHasher::new();
        (name, bytes).hash(&mut hasher);
        self.hash.fetch_add(hasher.finish(), Ordering::Relaxed);
        self.bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let written = panaural::output::create_folders(path.parent().unwrap_or(self.draft))
            .and_then(|()| fs::write(&path, bytes));
        written.map_err(|source| OutputError { path: self.destination.join(name), source })
    }
}
