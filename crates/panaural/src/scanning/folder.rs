//! The folder of a scanned room.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use glam::Vec2;
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use panaural_depth::{DepthMap, depth_picture, write_depth};
use panaural_job::Result;
use panaural_panorama::resize;
use panaural_room::{Blueprint, EditError, ROOM_FILE_NAME, Room, RoomFile};
use panaural_scan::materials::Evidence;
use panaural_scan::taped::Recognised;
use panaural_scan::tour::MOST_POSITIONS;
use panaural_scan::{contact_sheet_svg, floor_plan_svg, materials_svg, model_on_photo};

use crate::output::{Draft, OutputError, is_vacant};
use crate::pictures::{JPEG_QUALITY, WIDEST_PHOTO};
use crate::report::RoomReport;

pub const PLAN_PICTURE: &str = "plan.svg";
pub const DEPTH_PICTURE: &str = "depth_picture.png";
pub const OVERLAY_PICTURE: &str = "model_on_photo.jpg";
pub const MATERIALS_PICTURE: &str = "materials.svg";
const PHOTO: &str = "photo.jpg";
const DEPTH: &str = "depth.npy";
const FILES: [&str; 7] =
    [PLAN_PICTURE, DEPTH_PICTURE, OVERLAY_PICTURE, MATERIALS_PICTURE, PHOTO, DEPTH, ROOM_FILE_NAME];

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{} is a room already, and may have been edited; choose another name, or replace it with ‹force=true›", .0.display())]
    Exists(PathBuf),
    #[error("{} exists and is not a room's folder; choose another name", .0.display())]
    NotRoom(PathBuf),
    #[error("{} is an input, and the new room would replace it; choose another name for the room", .0.display())]
    HoldsInput(PathBuf),
}

panaural_job::fault!(FolderError);

pub(super) struct RoomFolder {
    draft: Draft,
    destination: PathBuf,
    replace: bool,
}

/// The name of a position's file, by its index: `photo.jpg`, `photo_2.jpg` and so on.
pub fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.to_owned() } else { name.replacen('.', &format!("_{}.", index + 1), 1) }
}

/// The room file comes last, so that it never names what is not there yet.
fn all_files() -> impl Iterator<Item = String> {
    let further =
        (1..MOST_POSITIONS).flat_map(|index| [PHOTO, DEPTH, OVERLAY_PICTURE].map(|name| numbered(name, index)));
    further.chain(FILES.map(String::from))
}

pub(super) fn photo_to_keep(photo: &RgbImage) -> RgbImage {
    let width = photo.width().min(WIDEST_PHOTO);
    resize(photo, width, width / 2)
}

/// The floor plan of a room as it is now, with any measured points.
pub fn plan_svg(file: &RoomFile, report: &RoomReport, points: &[Vec2]) -> Result<String> {
    let blueprint =
        file.blueprint.as_ref().filter(|blueprint| !blueprint.spaces.is_empty()).ok_or(EditError::NoPlan)?;
    Ok(floor_plan_svg(blueprint, &file.room, &[("source", report.source), ("listener", report.listener)], points))
}

impl RoomFolder {
    /// Refuses before the long work what would be refused after it.
    pub fn claim(destination: &Path, replace: bool, inputs: &[&Path]) -> Result<Self> {
        is_replacing(destination, replace)?;
        let replaced: Vec<PathBuf> =
            all_files().filter_map(|name| destination.join(name).canonicalize().ok()).collect();
        if let Some(input) = inputs.iter().find(|input| input.canonicalize().is_ok_and(|path| replaced.contains(&path)))
        {
            return Err(FolderError::HoldsInput(input.to_path_buf()).into());
        }
        Ok(Self { draft: Draft::new(destination)?, destination: destination.to_owned(), replace })
    }

    fn written<T, E: Into<Box<dyn std::error::Error + Send + Sync>>>(&self, result: Result<T, E>) -> Result<T> {
        Ok(result.map_err(|error| OutputError { path: self.destination.clone(), source: io::Error::other(error) })?)
    }

    /// Stores the room with its plan, and gives it back as every command will open it.
    pub fn store(&self, room: &Room, blueprint: &Blueprint, points: &[Vec2]) -> Result<(Room, RoomReport)> {
        let folder = self.draft.path();
        let file = self.written(room.save_as(Some(blueprint), folder).and_then(|()| RoomFile::open(folder)))?;
        let report = RoomReport::of(&file.room)?;
        self.written(fs::write(folder.join(PLAN_PICTURE), plan_svg(&file, &report, points)?))?;
        Ok((file.room, report))
    }

    /// Writes the files of one of the room's cameras, and makes it name them.
    pub fn add_position(
        &self,
        room: &mut Room,
        index: usize,
        photo: Option<&RgbImage>,
        depth: &DepthMap,
        evidence: Option<&Evidence>,
    ) -> Result<()> {
        let path = |name: &str| self.draft.path().join(numbered(name, index));
        let camera = room.cameras_mut().nth(index).expect("the room has that camera");
        camera.photo = photo.map(|_| numbered(PHOTO, index).into());
        (camera.depth, camera.depth_scale) = (Some(numbered(DEPTH, index).into()), 1.0);
        let camera = camera.clone();
        self.written(fs::create_dir_all(self.draft.path()))?;
        self.written(write_depth(depth, &path(DEPTH)))?;
        if index == 0 {
            self.written(depth_picture(depth).save(path(DEPTH_PICTURE)))?;
        }
        let Some(photo) = photo else { return Ok(()) };
        if camera.is_placed {
            self.written(write_jpeg(&model_on_photo(room, &camera, photo), &path(OVERLAY_PICTURE)))?;
        }
        if let Some(evidence) = evidence {
            self.written(fs::write(path(MATERIALS_PICTURE), materials_svg(room, &camera, evidence, photo)))?;
        }
        // Encoded anew, so that a room that is passed on holds none of the photo's metadata, such as its location.
        self.written(write_jpeg(photo, &path(PHOTO)))
    }

    pub fn add_contact_sheet(&self, photos: &[Recognised]) -> Result<()> {
        self.written(fs::write(self.draft.path().join(MATERIALS_PICTURE), contact_sheet_svg(photos)))
    }

    pub fn finish(self) -> Result<()> {
        if is_replacing(&self.destination, self.replace)? {
            Ok(self.draft.finish_by(|draft| replace_files(draft, &self.destination))?)
        } else {
            Ok(self.draft.finish()?)
        }
    }
}

/// Whether there are files at the destination. It is an error unless they are a room that may be replaced.
fn is_replacing(destination: &Path, replace: bool) -> Result<bool> {
    match destination.join(ROOM_FILE_NAME).exists() {
        true if replace => Ok(true),
        true => Err(FolderError::Exists(destination.to_owned()).into()),
        false if is_vacant(destination) => Ok(false),
        false => Err(FolderError::NotRoom(destination.to_owned()).into()),
    }
}

fn write_jpeg(picture: &RgbImage, path: &Path) -> io::Result<()> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(picture).map_err(io::Error::other)?;
    fs::write(path, bytes)
}

/// Replaces what a scan writes, and leaves whatever else people keep in the folder.
fn replace_files(draft: &Path, destination: &Path) -> io::Result<()> {
    for name in all_files() {
        let is_drawn =
            [DEPTH_PICTURE, MATERIALS_PICTURE].contains(&name.as_str()) || name.starts_with("model_on_photo");
        match (draft.join(&name), destination.join(&name)) {
            (new, old) if new.exists() => fs::rename(new, old)?,
            (_, old) if is_drawn && old.exists() => fs::remove_file(old)?,
            _ => {}
        }
    }
    Ok(())
}
