//! The room file.

mod additions;
mod bare_mesh;
mod change;
mod contents;
mod edit;
mod editable;
mod geometry;
mod materials;
mod save;
mod settings;
mod spaces;
mod storeys;
mod surfaces;
mod units;

use std::io;
use std::path::{Path, PathBuf};

pub use self::change::Change;
pub use self::edit::{EditError, Edits};
pub use self::editable::EditableRoom;
use crate::import::{Format, foreign};
use crate::repair::expose_finishes;
use crate::{Blueprint, GeometryError, Material, MeshError, Room, UnknownMaterial};
use panaural_table::document::{Dialect, Fault, Mistake, Node};
use panaural_table::text;

/// The name of the room file within a room's folder.
pub const ROOM_FILE_NAME: &str = "room.toml";
const FORMAT: u32 = 1;
const DIALECT: Dialect = Dialect { name: "a room file", format: FORMAT, home_of };
const MOST_BYTES: u64 = 16 << 20;
const TOP_TABLES: [&str; 16] = [
    "geometry",
    "spaces",
    "cameras",
    "bays",
    "doors",
    "air",
    "surfaces",
    "materials",
    "positions",
    "sounds",
    "camera",
    "openings",
    "panels",
    "boxes",
    "objects",
    "sources",
];
const TOP_VALUES: [&str; 4] = ["format", "t30_s", "class_materials", "materials_edition"];

#[derive(Debug, thiserror::Error)]
pub enum RoomError {
    #[error("cannot read {}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("cannot write {}", path.display())]
    Unwritable { path: PathBuf, source: io::Error },
    #[error("{} is not a room; give a {ROOM_FILE_NAME}, a folder that holds one, or an OBJ, glTF, PLY or STL mesh", path.display())]
    NotARoom { path: PathBuf },
    #[error(transparent)]
    Invalid(#[from] Mistake),
    #[error("cannot use the mesh {}", path.display())]
    Mesh { path: PathBuf, source: MeshError },
    #[error("cannot use the mesh {}", path.display())]
    Geometry { path: PathBuf, source: GeometryError },
    #[error("{}: {doubt} Write this as {ROOM_FILE_NAME} beside it, check it, and open that:\n\n{template}", path.display())]
    NeedsRoomFile { path: PathBuf, doubt: String, template: String },
    #[error("the surface name {name:?} cannot be saved: it must be one line, with no space at either end")]
    UnsavableName { name: String },
}

panaural_job::fault!(RoomError { Self::Mesh { source, .. } => source.fault_kind(), Self::NotARoom { .. } => Kind::Unsupported });

/// A room, and what opening it showed.
#[derive(Clone, Debug)]
pub struct RoomFile {
    pub room: Room,
    /// What was assumed, for the user to see.
    pub warnings: Vec<String>,
    /// Every file of the room, so that no output replaces one. The first is the room file, or the mesh given as one.
    pub inputs: Vec<PathBuf>,
    /// Those that the file defines under `[materials]`.
    pub materials: Vec<Material>,
    /// `None` if the room is a bare mesh.
    pub blueprint: Option<Blueprint>,
}

/// What is gathered while a file is read.
#[derive(Default)]
struct Reading {
    /// Paths in the file are relative to this.
    folder: PathBuf,
    warnings: Vec<String>,
    inputs: Vec<PathBuf>,
    materials: Vec<Material>,
    blueprint: Blueprint,
}

impl Room {
    /// As [`RoomFile::open`], without the warnings.
    pub fn load(path: impl AsRef<Path>) -> Result<Room, RoomError> {
        RoomFile::open(path).map(|file| file.room)
    }
}

impl RoomFile {
    /// Opens a room file, a folder that holds `room.toml`, or a mesh.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, RoomError> {
        let given = path.as_ref();
        let not_a_room = || RoomError::NotARoom { path: given.to_owned() };
        let path = if given.is_dir() { given.join(ROOM_FILE_NAME) } else { given.to_owned() };
        if given.is_dir() && !path.exists() {
            return Err(not_a_room());
        }
        if Format::of(&path).is_some() || foreign::advice(&path).is_some() {
            return bare_mesh::open(&path);
        }
        let unreadable = |source| RoomError::Unreadable { path: path.clone(), source };
        let bytes = text::read_at_most(&path, MOST_BYTES).map_err(unreadable)?.ok_or_else(not_a_room)?;
        let text = text::decode(&bytes);
        if text.contains('\0') {
            return Err(not_a_room());
        }
        Self::parse(&text, &path)
    }

    /// Reads the text of a room file as though it lay at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, RoomError> {
        let folder = path.parent().unwrap_or(path).to_owned();
        let mut reading = Reading { folder, inputs: vec![path.to_owned()], ..Reading::default() };
        let room = DIALECT.read(text, path, |root| read_room(root, &mut reading))?;
        let Reading { warnings, inputs, materials, blueprint, .. } = reading;
        Ok(Self { room, warnings, inputs, materials, blueprint: Some(blueprint) })
    }

    /// Whether the room is a mesh that was given in place of a room file.
    pub fn is_bare_mesh(&self) -> bool {
        self.blueprint.is_none()
    }

    /// That of the room's folder, or of its file if that is not plain `room.toml`.
    pub fn name(&self) -> String {
        let path = self.inputs[0].canonicalize().unwrap_or_else(|_| self.inputs[0].clone());
        let named = path.parent().filter(|_| path.ends_with(ROOM_FILE_NAME)).unwrap_or(&path);
        named.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether a surface is one of the file's things.
    pub fn is_addition(&self, surface: &str) -> bool {
        !self.entries_of(surface).is_empty()
    }

    /// The things of this name, each with its place in the file's list of its kind.
    fn entries_of(&self, name: &str) -> Vec<(&crate::Thing, usize)> {
        let lists = self.blueprint.iter().flat_map(|blueprint| blueprint.things.chunk_by(|a, b| a.kind == b.kind));
        lists.flat_map(|list| list.iter().zip(0..)).filter(|(thing, _)| thing.name == name).collect()
    }

    /// What a material's name means in this file.
    pub fn material(&self, name: &str) -> Result<Material, UnknownMaterial> {
        self.materials.iter().find(|own| own.name == name).cloned().map_or_else(|| Material::built_in(name), Ok)
    }
}

fn read_room(root: Node, reading: &mut Reading) -> Result<Room, Fault> {
    let file = root.fields(&[&TOP_VALUES[..], &TOP_TABLES].concat())?;
    let no_geometry = || root.fault("a room needs `[geometry]` with, for example, `shoebox = [6, 4, 3]` below it");
    let geometry_node = file.get("geometry").ok_or_else(no_geometry)?;

    let t30_s = file.optional("t30_s", settings::t30_s)?;
    let library = materials::Library::read(&file, reading)?;
    let rules = file.optional("surfaces", Node::entries)?.unwrap_or_default();
    let picked: Vec<&str> = rules.iter().map(|rule| rule.key).collect();
    let mut geometry = geometry::read(geometry_node, file.get("spaces"), &picked, reading)?;
    let added = additions::read(&file, &mut geometry, &library, reading)?;
    let surfaces = surfaces::assign(&file, &geometry, added, &library, reading)?;
    // A scan's boxes may share a face by chance, and either's material is then as good.
    if file.get("camera").is_none() {
        geometry.shape.check_ties(&surfaces).map_err(|error| geometry_node.fault(error))?;
    }

    let mut mesh = geometry.shape.mesh;
    if file.get("boxes").or(file.get("doors")).is_some() {
        (mesh, _) = expose_finishes(mesh, 0.0, geometry.enclosure, geometry.classes.len());
    }
    let mut room = Room::from_mesh(mesh, surfaces).map_err(|error| geometry_node.fault(error))?;
    (room.enclosure, room.closed_holes_m2) = (geometry.enclosure, geometry.shape.closed_holes_m2);
    room.t30_s = t30_s;
    room.air = file.optional("air", settings::air)?.unwrap_or_default();
    room.positions = file.optional("positions", settings::positions)?.unwrap_or_default();
    room.sounds = file.optional("sounds", |node| settings::sounds(node, reading))?.unwrap_or_default();
    room.objects = contents::objects(&file)?;
    room.sources = contents::sources(&file, reading)?;
    room.camera = file.optional("camera", |node| settings::camera(node, reading))?;
    room.more_cameras = settings::more_cameras(&file, reading)?;
    reading.warnings.extend(library.warning());
    reading.materials = library.into_own();
    Ok(room)
}

fn home_of(key: &str) -> Option<&'static str> {
    match key {
        _ if TOP_VALUES.contains(&key) => Some("at the top of the file, above every [heading]"),
        "shoebox" | "floor_plan" | "mesh" | "enclosure" => Some("under [geometry]"),
        "temperature_c" | "humidity_percent" => Some("under [air]"),
        "source" | "listener" => Some("under [positions]"),
        _ => None,
    }
}
