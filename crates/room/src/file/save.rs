//! Writing a room as a folder that a person can edit.

use std::fmt::{self, Write};
use std::path::Path;

use panaural_signal::{Band, PerBand};

use super::{FORMAT, ROOM_FILE_NAME, RoomError, contents};
use crate::material::{BuiltIn, CALIBRATED_SUFFIX, Source};
use crate::{Air, Blueprint, Camera, Enclosure, Kind, Material, Mesh, Room, Section, Space, Surface, Thing, naming};

const MESH_FILE_NAME: &str = "room.obj";

const CLOSING_NOTES: &str = r#"
# To try a treatment, copy one of these without its # marks, and set its place.
#
# [[panels]]                  # replaces part of the nearest surface; [[openings]] likewise, with no material
# centre = [1.0, 1.0, 2.5]
# size = [1.2, 0.6]
# material = "acoustic_panel"
#
# [[boxes]]                   # stands in the room
# centre = [1.0, 1.0, 0.4]
# size = [2.0, 0.9, 0.8]
# yaw_deg = 0
# material = "sofa"
"#;

impl Room {
    /// Writes `room.toml` and `room.obj` into `folder`, over any that are there. [`Room::load`] gives the room back.
    /// The camera's photo and depth, and the sounds' files, are the caller's to write.
    pub fn save(&self, folder: &Path) -> Result<(), RoomError> {
        self.save_as(None, folder)
    }

    /// With the blueprint that it was built from, the file holds that, and there is no mesh.
    pub fn save_as(&self, blueprint: Option<&Blueprint>, folder: &Path) -> Result<(), RoomError> {
        let is_unsavable = |name: &&String| {
            name.is_empty() || name.trim() != name.as_str() || name.ends_with('\\') || name.contains(char::is_control)
        };
        if let Some(name) = self.mesh.surface_names.iter().find(is_unsavable) {
            return Err(RoomError::UnsavableName { name: name.clone() });
        }
        std::fs::create_dir_all(folder).map_err(|source| RoomError::Unwritable { path: folder.to_owned(), source })?;
        let write = |name: &str, text: String| {
            let path = folder.join(name);
            std::fs::write(&path, text).map_err(|source| RoomError::Unwritable { path, source })
        };
        if blueprint.is_none() {
            write(MESH_FILE_NAME, fmt::from_fn(|out| write_obj(out, &self.mesh)).to_string())?;
        }
        write(ROOM_FILE_NAME, fmt::from_fn(|out| write_room(out, self, blueprint)).to_string())
    }

    /// The room that a blueprint's file would give. A thing that is not among the `surfaces` is left out.
    pub fn from_blueprint(blueprint: &Blueprint, surfaces: Vec<Surface>) -> Result<Self, RoomError> {
        let described = Self::new(Mesh::default(), surfaces);
        let text = fmt::from_fn(|out| write_room(out, &described, Some(blueprint))).to_string();
        Ok(super::RoomFile::parse(&text, Path::new(ROOM_FILE_NAME))?.room)
    }
}

fn write_obj(out: &mut impl Write, mesh: &Mesh) -> fmt::Result {
    writeln!(out, "# Metres, +z up. Each material name is a surface in {ROOM_FILE_NAME}.")?;
    for vertex in &mesh.vertices {
        writeln!(out, "v {} {} {}", vertex.x, vertex.y, vertex.z)?;
    }
    for run in mesh.triangles.chunk_by(|a, b| a.surface == b.surface) {
        let name = &mesh.surface_names[run[0].surface as usize];
        writeln!(out, "o {name}\nusemtl {name}")?;
        for [a, b, c] in run.iter().map(|triangle| triangle.corners.map(|corner| corner + 1)) {
            writeln!(out, "f {a} {b} {c}")?;
        }
    }
    Ok(())
}

fn write_room(out: &mut impl Write, room: &Room, blueprint: Option<&Blueprint>) -> fmt::Result {
    writeln!(out, "# A panaural room, in metres with +z up. Edit it freely; `panaural info` shows the effect.")?;
    writeln!(out, "format = {FORMAT}")?;
    let is_calibrated = room.surfaces.iter().any(|surface| surface.material.name.ends_with(CALIBRATED_SUFFIX));
    if is_calibrated {
        writeln!(out, "materials_edition = {}", super::materials::EDITION)?;
    }
    if let Some(times) = room.t30_s {
        let entry = |band: Band| times[band].map(|time| format!("{} = {time}", band.nominal_hz()));
        writeln!(out, "t30_s = {{ {} }}", Band::ALL.into_iter().filter_map(entry).collect::<Vec<_>>().join(", "))?;
    }
    match blueprint {
        Some(blueprint) => blueprint.spaces.iter().try_for_each(|space| write_space(out, space))?,
        None => writeln!(out, "\n[geometry]\nmesh = \"{MESH_FILE_NAME}\"\nup = \"z\"\nunit = \"m\"")?,
    }
    for (name, _) in
        Enclosure::NAMED.into_iter().filter(|&(_, each)| each == room.enclosure && each != Enclosure::Closed)
    {
        writeln!(out, "enclosure = \"{name}\"")?;
    }
    write_air(out, &room.air)?;

    writeln!(out, "\n# To change a surface, give it a material or a mix; `panaural materials` lists the names.")?;
    if room.surfaces.iter().any(|surface| surface.confidence.is_some()) {
        writeln!(out, "# Delete its confidence once you know the material.")?;
    }
    writeln!(out, "[surfaces]")?;
    let mut defined = Definitions { materials: Vec::new(), is_calibrated };
    let is_listed = |surface: &&Surface| {
        blueprint.is_none_or(|all| all.spaces.iter().any(|space| space.has_surface(&surface.name)))
    };
    for surface in room.surfaces.iter().filter(is_listed) {
        writeln!(out, "{} = {{ {} }}", key(&surface.name), surface_entries(surface, &mut defined).join(", "))?;
    }
    for piece in blueprint.iter().flat_map(|blueprint| blueprint.things.chunk_by(|a, b| a.name == b.name)) {
        let Some(surface) = room.surface(&piece[0].name) else { continue };
        write_thing(out, &piece[0])?;
        writeln!(out, "{}", surface_entries(surface, &mut defined).join("\n"))?;
        piece[1..].iter().try_for_each(|part| write_thing(out, part))?;
    }
    for (name, material) in &defined.materials {
        writeln!(out, "\n[materials.{}]", key(name))?;
        writeln!(out, "bands_hz = {}", list(&PerBand::from_fn(|band| band.nominal_hz() as f32).0))?;
        writeln!(out, "absorption = {}\nscattering = {}", list(&material.absorption.0), list(&material.scattering.0))?;
        material.reduction_db.iter().try_for_each(|by_band| writeln!(out, "reduction_db = {}", list(&by_band.0)))?;
    }

    if !room.positions.is_empty() {
        writeln!(out, "\n[positions]")?;
    }
    for (name, position) in &room.positions {
        writeln!(out, "{} = {}", key(name), list(&position.to_array()))?;
    }
    if !room.sounds.is_empty() {
        writeln!(out, "\n[sounds]")?;
    }
    for (name, sound) in &room.sounds {
        writeln!(out, "{} = {}", key(name), quoted(sound))?;
    }
    room.camera.iter().try_for_each(|camera| write_camera(out, "[camera]", camera))?;
    room.more_cameras.iter().try_for_each(|camera| write_camera(out, "[[cameras]]", camera))?;
    room.objects.iter().try_for_each(|objects| contents::write_objects(out, objects))?;
    room.sources.iter().try_for_each(|source| contents::write_source(out, source))?;
    out.write_str(CLOSING_NOTES)
}

fn write_space(out: &mut impl Write, space: &Space) -> fmt::Result {
    match space.name.as_str() {
        "" => writeln!(out, "\n[geometry]\nfloor_plan = [")?,
        name => writeln!(out, "\n[[spaces]]\nname = {}\nfloor_plan = [", quoted(name))?,
    }
    for (corner, wall) in space.corners.iter().zip(&space.walls) {
        writeln!(out, "  {},  # {wall} begins here", lengths(&corner.to_array()))?;
    }
    writeln!(out, "]")?;
    let section = |Section { along_deg, heights }: &Section| {
        let heights: Vec<String> = heights.iter().map(|knot| lengths(&knot.to_array())).collect();
        format!("{{ along = {}, heights = [{}] }}", to_millimetres(*along_deg), heights.join(", "))
    };
    match (space.floor.is_level(), space.floor.range().0) {
        (true, 0.0) => {}
        (true, level_m) => writeln!(out, "floor = {}", to_millimetres(level_m))?,
        (false, _) => writeln!(out, "floor = {}", section(&space.floor))?,
    }
    match space.ceiling.is_level() {
        true => writeln!(out, "height = {}", to_millimetres(space.ceiling.range().1 - space.floor.range().0)),
        false => writeln!(out, "ceiling = {}", section(&space.ceiling)),
    }
}

fn write_thing(out: &mut impl Write, thing: &Thing) -> fmt::Result {
    writeln!(out, "\n[[{}]]\nname = {}", thing.kind.list(), quoted(&thing.name))?;
    thing.on.iter().try_for_each(|surface| writeln!(out, "on = {}", quoted(surface)))?;
    writeln!(out, "centre = {}", lengths(&thing.centre.to_array()))?;
    writeln!(out, "size = {}", lengths(&thing.size.to_array()[..thing.kind.sides()]))?;
    match (thing.kind, to_millimetres(thing.yaw_deg % 360.0)) {
        (Kind::Door, _) => writeln!(out, "open = {}", thing.open),
        (_, 0.0) => Ok(()),
        (_, yaw_deg) => writeln!(out, "yaw_deg = {yaw_deg}"),
    }
}

fn write_air(out: &mut impl Write, air: &Air) -> fmt::Result {
    writeln!(out, "\n[air]\ntemperature_c = {}\nhumidity_percent = {}", air.temperature_c, air.humidity_percent)?;
    if air.pressure_kpa != Air::default().pressure_kpa {
        writeln!(out, "pressure_kpa = {}", air.pressure_kpa)?;
    }
    if !air.absorbs {
        writeln!(out, "absorbs = false")?;
    }
    Ok(())
}

fn write_camera(out: &mut impl Write, heading: &str, camera: &Camera) -> fmt::Result {
    writeln!(out, "\n{heading}\nposition = {}", list(&camera.position.to_array()))?;
    let rotation = list(&camera.world_from_camera.to_array());
    writeln!(out, "rotation = {rotation}  # quaternion x, y, z, w, from the camera's frame to the room's")?;
    for (name, path) in [("photo", &camera.photo), ("depth", &camera.depth)] {
        if let Some(path) = path {
            writeln!(out, "{name} = {}", quoted(&path.to_string_lossy()))?;
        }
    }
    if camera.depth_scale != 1.0 {
        writeln!(out, "depth_scale = {}", camera.depth_scale)?;
    }
    if !camera.is_placed {
        writeln!(out, "placed = false")?;
    }
    Ok(())
}

fn surface_entries<'a>(surface: &'a Surface, defined: &mut Definitions<'a>) -> Vec<String> {
    let mut entries = Vec::new();
    if surface.class.is_some() || naming::class_in(&surface.name).is_some() {
        entries.push(format!("class = \"{}\"", surface.class.map_or("none", |class| class.name())));
    }
    if surface.material.parts.is_empty() {
        entries.push(format!("material = {}", quoted(&defined.name_of(&surface.material))));
    } else {
        let part = |(material, share): &'a (Material, f32)| format!("{} = {share}", key(&defined.name_of(material)));
        entries.push(format!("mix = {{ {} }}", surface.material.parts.iter().map(part).collect::<Vec<_>>().join(", ")));
    }
    entries.extend(surface.confidence.map(|confidence| format!("confidence = {confidence}")));
    entries
}

/// The materials that are not built in, under the names that the file gives them.
struct Definitions<'a> {
    materials: Vec<(String, &'a Material)>,
    /// Then built-in materials that a later fit may change are written out too, so that the room keeps its decay.
    is_calibrated: bool,
}

impl<'a> Definitions<'a> {
    /// A material keeps its name unless that already means other values, and then gets a number.
    fn name_of(&mut self, material: &'a Material) -> String {
        if Material::built_in(&material.name).is_ok_and(|built_in| built_in == *material) {
            let may_change = BuiltIn::find(&material.name).is_some_and(|entry| entry.source == Source::Fit);
            if self.is_calibrated && may_change && self.materials.iter().all(|(_, known)| *known != material) {
                self.materials.push((material.name.clone(), material));
            }
            return material.name.clone();
        }
        if let Some((name, _)) = self.materials.iter().find(|(_, known)| *known == material) {
            return name.clone();
        }
        let mut name = material.name.clone();
        let mut number = 1;
        while Material::built_in(&name).is_ok() || self.materials.iter().any(|(known, _)| *known == name) {
            number += 1;
            name = format!("{}_{number}", material.name);
        }
        self.materials.push((name.clone(), material));
        name
    }
}

pub(super) fn to_millimetres(length_m: f32) -> f32 {
    (1000.0 * length_m).round() / 1000.0 + 0.0
}

fn lengths(values: &[f32]) -> String {
    list(&values.iter().copied().map(to_millimetres).collect::<Vec<_>>())
}

pub(super) fn list(numbers: &[f32]) -> String {
    format!("[{}]", numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(", "))
}

pub(super) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub(super) fn key(name: &str) -> String {
    toml_edit::Key::new(name).to_string()
}
