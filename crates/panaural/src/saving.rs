//! Writing a room that was edited or calibrated, with everything that it needs beside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use panaural_depth::read_depth;
use panaural_job::Result;
use panaural_panorama::read_panorama;
use panaural_room::{Blueprint, EditableRoom, ROOM_FILE_NAME, Room, RoomFile};
use panaural_signal::AudioReader;

use crate::measuring::calibration::Calibration;
use crate::output::{Draft, OutputError, is_vacant, write_text};
use crate::pictures::{PictureError, beside};
use crate::scanning::{DEPTH_PICTURE, OVERLAY_PICTURE, PLAN_PICTURE, numbered};

const MESH: &str = "room.obj";
const REPORT: &str = "calibration.html";

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("{} exists already, and may have been edited; choose another name, or replace it with ‹force=true›", .0.display())]
    Exists(PathBuf),
    #[error("{} exists and is not a room's folder; choose another name", .0.display())]
    NotRoom(PathBuf),
    #[error("{} is an input, and the new room would replace it; choose another name", .0.display())]
    IsInput(PathBuf),
    #[error("{} lies outside the room's folder, and is not copied from there; move it in, or take it out of the room file", .0.display())]
    Outside(PathBuf),
    #[error("the room file names {}, which is not copied into the new room; mend it, or take it out", path.display())]
    Unreadable { path: PathBuf, source: Box<dyn std::error::Error + Send + Sync> },
}

panaural_job::fault!(SaveError);

/// Where a room goes: into a folder or, if its name ends in `.toml`, into that file, with the others beside
/// it under its name.
pub struct RoomDestination {
    draft: Draft,
    folder: PathBuf,
    room_file: String,
    prefix: String,
    has_report: bool,
    /// That of a scan, which so stays a room that can be edited.
    blueprint: Option<Blueprint>,
    /// Each camera's photo and depth, and a scan's pictures: where each is, and its new name.
    camera_files: Vec<[Option<(PathBuf, String)>; 2]>,
    pictures: Vec<(PathBuf, String)>,
    /// The same for the sounds' files, by their names in the old room file.
    sounds: BTreeMap<String, (PathBuf, String)>,
}

/// Where the room file of a destination lies.
pub fn room_file_of(destination: &Path) -> PathBuf {
    let is_file =
        destination.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) && !destination.is_dir();
    if is_file { destination.to_owned() } else { destination.join(ROOM_FILE_NAME) }
}

/// Refuses, before the long work, a place for a changed copy of a room that is taken, or is the room's own.
pub fn check_beside(original: &RoomFile, destination: &Path, replace: bool) -> Result<()> {
    let path = room_file_of(destination);
    match path.canonicalize() {
        Ok(real) if original.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) => {
            Err(SaveError::IsInput(path).into())
        }
        Ok(_) if !replace => Err(SaveError::Exists(path).into()),
        _ => Ok(()),
    }
}

/// Writes the text as it is, if the files that it names are found from there. Otherwise the room is written anew,
/// beside copies of its pictures.
pub fn save(room: &EditableRoom, destination: &Path, replace: bool) -> Result<()> {
    let (path, RoomFile { inputs, .. }) = (room_file_of(destination), &room.file);
    let folder = |path: &Path| path.with_file_name(".").canonicalize().ok();
    let has_pictures =
        room.file.room.camera.as_ref().is_some_and(|camera| camera.photo.is_some() || camera.depth.is_some());
    let finds_its_files =
        inputs.len() == 1 && !has_pictures || folder(&path).is_some_and(|new| Some(new) == folder(&inputs[0]));
    match room.text.as_ref().filter(|_| finds_its_files) {
        Some(_) if path.exists() && !replace => Err(SaveError::Exists(path).into()),
        Some(text) => Ok(write_text(&path, text)?),
        None => RoomDestination::new(destination, replace, &room.file, &[], false)?.publish(&room.file.room, None),
    }
}

/// Where the camera's photo or depth is, unless it is missing, and its new name.
fn camera_file<T, E: std::error::Error + Send + Sync + 'static>(
    room_file: &Path,
    name: Option<&Path>,
    stem: &str,
    read: fn(&Path) -> Result<T, E>,
) -> Result<Option<(PathBuf, String)>> {
    let Some(name) = name else { return Ok(None) };
    file_to_copy(room_file, name, format!("{stem}{}", name.extension().unwrap_or_default().to_string_lossy()), read)
}

/// A room file may come from anyone and lie among private files, so one is copied only if `read` takes it for what it
/// should be.
fn file_to_copy<T, E: std::error::Error + Send + Sync + 'static>(
    room_file: &Path,
    name: &Path,
    new_name: String,
    read: fn(&Path) -> Result<T, E>,
) -> Result<Option<(PathBuf, String)>> {
    match beside(room_file, name) {
        // It may be the user's own, so it is not dropped in silence.
        Err(ref error) if let Some(PictureError::Outside(path)) = error.fault() => {
            Err(SaveError::Outside(path.clone()).into())
        }
        Ok(path) if path.is_file() => match read(&path) {
            Ok(_) => Ok(Some((path, new_name))),
            Err(error) => Err(SaveError::Unreadable { path: name.to_owned(), source: error.into() }.into()),
        },
        _ => Ok(None),
    }
}

impl RoomDestination {
    /// Refuses before the long work what would be refused after it. `inputs` are those beside the original's own.
    pub fn claim(destination: &Path, replace: bool, original: &RoomFile, inputs: &[PathBuf]) -> Result<Self> {
        Self::new(destination, replace, original, inputs, true)
    }

    fn new(
        destination: &Path,
        replace: bool,
        original: &RoomFile,
        inputs: &[PathBuf],
        has_report: bool,
    ) -> Result<Self> {
        let text = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
        let is_file = room_file_of(destination) == destination;
        let (folder, room_file, prefix) = match is_file {
            true => {
                (destination.with_file_name(""), text(destination.file_name()), text(destination.file_stem()) + ".")
            }
            false => (destination.to_owned(), ROOM_FILE_NAME.to_owned(), String::new()),
        };
        let (old_file, camera) = (&original.inputs[0], original.room.camera.as_ref());
        let mut camera_files = Vec::new();
        for (index, camera) in original.room.cameras().enumerate() {
            let stem = |name: &str| format!("{prefix}{}", numbered(name, index));
            camera_files.push([
                camera_file(old_file, camera.photo.as_deref(), &stem("photo."), read_panorama)?,
                camera_file(old_file, camera.depth.as_deref(), &stem("depth."), read_depth)?,
            ]);
        }
        let overlays = (0..camera_files.len()).map(|index| numbered(OVERLAY_PICTURE, index));
        let pictures = ([PLAN_PICTURE, DEPTH_PICTURE].map(String::from).into_iter().chain(overlays))
            // A link of that name may lead to any file.
            .filter(|name| !old_file.with_file_name(name).is_symlink())
            .filter_map(|name| Some((beside(old_file, Path::new(&name)).ok()?, format!("{prefix}{name}"))))
            .filter(|(path, _)| camera.is_some() && path.is_file())
            .collect();
        let mut sounds = BTreeMap::new();
        for name in original.room.sounds.values().filter(|name| Path::new(name).extension().is_some()) {
            let copy =
                file_to_copy(old_file, Path::new(name), format!("{prefix}{}", name.replace('/', "_")), |path| {
                    AudioReader::open(path)
                })?;
            sounds.extend(copy.map(|copy| (name.clone(), copy)));
        }
        let claimed = Self {
            draft: Draft::new(destination)?,
            folder,
            room_file,
            prefix,
            has_report,
            blueprint: original
                .blueprint
                .clone()
                .filter(|_| original.room.camera.is_some() && original.inputs.len() == 1),
            camera_files,
            pictures,
            sounds,
        };

        let read = original.inputs.iter().chain(inputs).chain(claimed.copies().map(|(path, _)| path));
        let read: Vec<PathBuf> = read.filter_map(|path| path.canonicalize().ok()).collect();
        let existing: Vec<PathBuf> =
            claimed.names().map(|name| claimed.folder.join(name)).filter(|path| path.exists()).collect();
        let is_foreign = !is_file && !is_vacant(destination) && !destination.join(ROOM_FILE_NAME).exists();
        if let Some(input) =
            existing.iter().rev().find(|path| path.canonicalize().is_ok_and(|path| read.contains(&path)))
        {
            Err(SaveError::IsInput(input.clone()).into())
        } else if is_foreign {
            Err(SaveError::NotRoom(destination.to_owned()).into())
        } else {
            existing
                .last()
                .filter(|_| !replace)
                .map_or(Ok(()), |path| Err(SaveError::Exists(path.clone()).into()))
                .map(|()| claimed)
        }
    }

    /// Where the HTML report will be.
    pub fn report(&self) -> PathBuf {
        self.folder.join(self.named(REPORT))
    }

    pub fn write(self, calibration: &Calibration) -> Result<()> {
        self.publish(&calibration.room, Some(calibration))
    }

    fn publish(self, room: &Room, calibration: Option<&Calibration>) -> Result<()> {
        let failed = |source| OutputError { path: self.folder.join(&self.room_file), source };
        self.write_draft(room, calibration).map_err(failed)?;
        if self.prefix.is_empty() && !self.folder.exists() {
            return Ok(self.draft.finish()?);
        }
        let (names, folder) = (self.names().collect::<Vec<_>>(), self.folder);
        let move_in = |draft: &Path| names.iter().try_for_each(|name| fs::rename(draft.join(name), folder.join(name)));
        Ok(self.draft.finish_by(move_in)?)
    }

    fn named(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn copies(&self) -> impl Iterator<Item = &(PathBuf, String)> {
        self.camera_files.iter().flatten().flatten().chain(&self.pictures).chain(self.sounds.values())
    }

    /// The room file comes last, so that it never names what is not there yet.
    fn names(&self) -> impl Iterator<Item = String> {
        self.copies()
            .map(|(_, name)| name.clone())
            .chain(self.has_report.then(|| self.named(REPORT)))
            .chain(self.blueprint.is_none().then(|| self.named(MESH)))
            .chain([self.room_file.clone()])
    }

    fn write_draft(&self, room: &Room, calibration: Option<&Calibration>) -> io::Result<()> {
        let (draft, mut room) = (self.draft.path(), room.clone());
        for (camera, files) in room.cameras_mut().zip(&self.camera_files) {
            [camera.photo, camera.depth] = files.each_ref().map(|file| file.as_ref().map(|(_, name)| name.into()));
        }
        for sound in room.sounds.values_mut() {
            self.sounds.get(sound).into_iter().for_each(|(_, name)| sound.clone_from(name));
        }
        room.save_as(self.blueprint.as_ref(), draft).map_err(io::Error::other)?;
        let quoted = |name: &str| serde_json::Value::from(name).to_string();
        let saved =
            fs::read_to_string(draft.join(ROOM_FILE_NAME))?.replacen(&quoted(MESH), &quoted(&self.named(MESH)), 1);
        let note = calibration.map_or(String::new(), |calibration| calibration.note(&self.named(REPORT)) + "\n");
        fs::write(draft.join(&self.room_file), note + &saved)?;
        if self.blueprint.is_none() {
            fs::rename(draft.join(MESH), draft.join(self.named(MESH)))?;
        }
        calibration.iter().try_for_each(|calibration| fs::write(draft.join(self.named(REPORT)), calibration.html()))?;
        self.copies().try_for_each(|(path, name)| fs::copy(path, draft.join(name)).map(drop))
    }
}
