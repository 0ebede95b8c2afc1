//! A room made ready to be walked through: what the viewer draws, what it hears, and the edits made in it.
//!
//! The page renders the direct sound and the turning of the head itself. From here it gets the [`head`] to do that
//! with, the [`Scenery`], and for each pair of positions the reflections, as an ambisonic response.

mod acoustics;
mod advising;
mod backdrop;
mod description;
mod furnishing;
mod head;
mod packet;
mod panorama;
mod recording;
mod relief;
mod response;
mod saving;
mod scenery;
mod shaping;
mod source_edits;
mod sources;
mod tracer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use panaural::acoustics::Waves;
use panaural::room::{EditError, Edits, RoomError, RoomFile};
use panaural_job::Result;

pub use self::acoustics::{Acoustics, Decays, Furnishing};
use self::advising::Advised;
pub use self::description::{Baked, Description, Index, Scanning};
pub use self::head::head;
pub use self::recording::{MOST_RECORDING_FRAMES, Recording, RecordingError};
pub use self::relief::Relief;
pub use self::saving::plain_name;
pub use self::scenery::Scenery;
use self::shaping::Step;
pub use self::source_edits::SourceChange;
pub use self::sources::{MOST_SOURCES, PlacedSource};

/// The rate at which the page runs.
pub const RATE: u32 = 48_000;
/// The ambisonic order of the reflections.
pub const ORDER: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum WalkthroughError {
    #[error("{0} was changed in the room file meanwhile, and saving would replace that")]
    Conflict(String),
    #[error("a room can hold from 1 to {MOST_SOURCES} sources")]
    SourceCount,
    #[error("a source's name must begin with `source`, and `{0}` does not")]
    SourceName(String),
    #[error("the sound `{0}` did not arrive; save again")]
    NoRecording(String),
    #[error(
        "the room file asks for a T30, which panels would not change; write the treated room with `panaural advise`"
    )]
    AsksT30,
}

panaural_job::fault!(WalkthroughError);

/// One state of a room in the viewer. It never changes: an edit gives a new one. Cloning is cheap.
#[derive(Clone)]
pub struct Walkthrough {
    saved: Arc<Saved>,
    scenery: Arc<Scenery>,
    /// The changes to its shape, to which the edits of materials then apply.
    steps: Vec<Arc<Step>>,
    edits: Edits,
    acoustics: Arc<Acoustics>,
    t30_s: Decays,
    saved_t30_s: Decays,
    sources: Vec<PlacedSource>,
    sound_warnings: Vec<String>,
    advised: Option<Arc<Advised>>,
    /// Whether the advised treatment is heard, and would be saved.
    is_treated: bool,
}

/// The room as it was on disk.
struct Saved {
    file: RoomFile,
    /// Of the room file; none for a bare mesh.
    bytes: Vec<u8>,
}

impl Saved {
    fn read(path: &Path) -> Result<Self, RoomError> {
        let file = RoomFile::open(path)?;
        if file.is_bare_mesh() {
            return Ok(Self { file, bytes: Vec::new() });
        }
        // An editor may have written since, and the room must be that of these very bytes.
        let bytes = read(&file.inputs[0])?;
        Ok(Self { file: RoomFile::parse(&panaural::table::text::decode(&bytes), &file.inputs[0])?, bytes })
    }

    fn path(&self) -> &Path {
        &self.file.inputs[0]
    }

    fn is_outdated(&self) -> Result<bool, RoomError> {
        Ok(!self.file.is_bare_mesh() && read(self.path())? != self.bytes)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, RoomError> {
    std::fs::read(path).map_err(|source| RoomError::Unreadable { path: path.to_owned(), source })
}

impl Walkthrough {
    /// Opens a room file, a folder that holds one, or a mesh.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, None)
    }

    /// The same, with the bass by waves.
    pub fn open_with(path: &Path, waves: Option<Waves>) -> Result<Self> {
        Self::of(Saved::read(path)?, waves, None)
    }

    fn waves(&self) -> Option<Waves> {
        self.acoustics.engine().settings().waves
    }

    fn of(saved: Saved, waves: Option<Waves>, earlier: Option<&Self>) -> Result<Self> {
        let acoustics = Acoustics::new(&saved.file.room, waves)?;
        let scenery = Scenery::new(&saved.file.room, saved.path(), earlier.map(|earlier| &*earlier.scenery)).into();
        let (t30_s, mut sound_warnings) = (acoustics.mean_t30_s()?, Vec::new());
        let place =
            |(index, &point)| PlacedSource::new(index, point, &saved.file.room, saved.path(), &mut sound_warnings);
        let sources = acoustics.sources.iter().enumerate().map(place).collect();
        Ok(Self {
            saved: saved.into(),
            scenery,
            steps: Vec::new(),
            edits: Edits::default(),
            acoustics: acoustics.into(),
            t30_s,
            saved_t30_s: t30_s,
            sources,
            sound_warnings,
            advised: None,
            is_treated: false,
        })
    }

    /// Gives surfaces another material, or with `None` the one that they have on disk.
    pub fn with_material(&self, surfaces: &[String], material: Option<&str>) -> Result<Self> {
        let mut edits = self.edits.clone();
        let file = self.file();
        for name in surfaces {
            let surface = file.room.surface(name).ok_or_else(|| EditError::NoSurface(name.clone()))?;
            match material.filter(|&new| !file.material(new).is_ok_and(|new| new == surface.material)) {
                Some(material) => edits.materials.insert(name.clone(), material.to_owned()),
                None => edits.materials.remove(name),
            };
        }
        let acoustics = Acoustics::new(&file.room_with(&edits)?, self.waves())?;
        Ok(Self {
            t30_s: acoustics.mean_t30_s()?,
            acoustics: acoustics.into(),
            edits,
            advised: None,
            is_treated: false,
            ..self.clone()
        })
    }

    /// The room as it now is on disk, if its file has changed and no edit here waits to be saved.
    pub fn reread(&self) -> Result<Option<Self>> {
        if !self.edits.materials.is_empty() || !self.steps.is_empty() || self.is_treated || !self.saved.is_outdated()? {
            return Ok(None);
        }
        Self::of(Saved::read(self.saved.path())?, self.waves(), Some(self)).map(Some)
    }

    /// The reflections between two points, and what the way does to the direct sound, packed for the page.
    pub fn respond(&self, furnishing: Furnishing, source: Vec3, listener: Vec3) -> Vec<u8> {
        self.heard().respond(furnishing, source, listener)
    }

    pub fn acoustics(&self) -> &Acoustics {
        &self.acoustics
    }

    pub fn sources(&self) -> &[PlacedSource] {
        &self.sources
    }

    pub fn scenery(&self) -> &Scenery {
        &self.scenery
    }

    /// With the changes to its shape, and without the edits of materials.
    pub fn file(&self) -> &RoomFile {
        self.steps.last().map_or(&self.saved.file, |step| &step.room.file)
    }

    pub fn name(&self) -> String {
        self.saved.file.name()
    }

    fn real_path(&self) -> PathBuf {
        self.saved.path().canonicalize().unwrap_or_else(|_| self.saved.path().to_owned())
    }

    pub fn warnings(&self) -> Vec<String> {
        [&self.file().warnings[..], &self.acoustics.report().warnings, &self.scenery.warnings, &self.sound_warnings]
            .concat()
    }
}
