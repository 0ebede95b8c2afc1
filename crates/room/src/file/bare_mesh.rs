//! A mesh given in place of a room file.

use std::fmt::Write;
use std::path::Path;

use glam::DVec3;

use super::geometry::{check_mesh, lies_on_its_side, looks_y_up, near_origin, noted_enclosure, repaired};
use super::save::{key, quoted};
use super::units::{self, Doubt};
use super::{FORMAT, ROOM_FILE_NAME, RoomError, RoomFile};
use crate::import::{self, Format, Naming, Unit, Up};
use crate::{Air, Class, Mesh, Room, Surface, naming};

const MOST_SURFACES_SHOWN: usize = 24;

pub(super) fn open(path: &Path) -> Result<RoomFile, RoomError> {
    let unusable = |source| RoomError::Mesh { path: path.to_owned(), source };
    let misshapen = |source| RoomError::Geometry { path: path.to_owned(), source };
    let (mut inputs, mut warnings) = (Vec::new(), Vec::new());
    let soup = import::read(path, &mut inputs).map_err(unusable)?;
    let stated_unit = units::stated(&soup, &mut warnings);
    let unit = stated_unit.unwrap_or(Unit::METRE);
    let origin = near_origin(&soup, unit.metres, &mut warnings);
    let place = |up: Up| move |vertex: DVec3| up.world_from_file((vertex - origin) * unit.metres);
    let build = |naming, up: Up| soup.mesh(naming, place(up)).map_err(unusable);

    let (is_gltf, mut naming) = (Format::of(path) == Some(Format::Gltf), soup.natural_naming());
    let is_exported = soup.notes.has_surfaces();
    let mut up = if is_gltf || is_exported { Up::Y } else { Up::Z };
    let mut mesh = build(naming, up)?;
    if !is_exported && (lies_on_its_side(&mesh) || up == Up::Z && looks_y_up(&mesh, naming)) {
        up = if up == Up::Y { Up::Z } else { Up::Y };
        mesh = build(naming, up)?;
    }
    let known = |name: &str| soup.notes.surface(name).cloned().or_else(|| guess(name));
    if mesh.surface_names.iter().all(|name| known(name).is_none()) {
        naming = Naming::Orientation;
        mesh = build(naming, up)?;
    }
    let doubt_of_feet = || (!is_gltf).then(|| units::doubt_of_feet(&mesh, &soup.doors(place(up)), naming))?;
    if let Some(Doubt { question, likely }) =
        stated_unit.is_none().then(|| units::doubt_of_size(&soup).or_else(doubt_of_feet)).flatten()
    {
        let template = template(path, &mesh, up, likely, naming);
        return Err(RoomError::NeedsRoomFile { path: path.to_owned(), doubt: question, template });
    }
    let enclosure = noted_enclosure(&soup);
    check_mesh(&mesh, enclosure).map_err(misshapen)?;
    let shape = repaired(mesh, soup.rounding_m(unit.metres), enclosure, &mut warnings).map_err(misshapen)?;
    if shape.mesh.surface_names.iter().any(|name| soup.notes.surface(name).is_none()) {
        warnings.push(format!(
            "a mesh says nothing of sound, so its unit, its up and its materials are guessed. \
             To set them, write this as {ROOM_FILE_NAME} beside it, and open that:\n\n{}",
            template(path, &shape.mesh, up, unit, naming)
        ));
    }
    let surface =
        |name: &String| known(name).unwrap_or_else(|| Surface::new(name, None, Class::Wall.default_material()));
    let surfaces: Vec<_> = shape.mesh.surface_names.iter().chain(&shape.covered).map(surface).collect();
    shape.check_ties(&surfaces).map_err(misshapen)?;
    let room = Room {
        air: soup.notes.surroundings.map(|noted| noted.air).filter(Air::is_in_range).unwrap_or_default(),
        positions: soup.notes.positions.iter().map(|(name, &at)| (name.clone(), place(up)(at).as_vec3())).collect(),
        enclosure,
        closed_holes_m2: shape.closed_holes_m2,
        ..Room::from_mesh(shape.mesh, surfaces).map_err(misshapen)?
    };
    Ok(RoomFile { room, warnings, inputs, materials: Vec::new(), blueprint: None })
}

fn guess(name: &str) -> Option<Surface> {
    let class = naming::class_in(name);
    Some(Surface::new(name, class, naming::material_in(name).or(class.map(Class::default_material))?))
}

/// The room file that gives what the bare mesh gives.
fn template(path: &Path, mesh: &Mesh, up: Up, unit: Unit, naming: Naming) -> String {
    let file_name = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
    let (up, unit) = (if up == Up::Y { "y" } else { "z" }, unit.symbol);
    let mut text = format!("format = {FORMAT}\n[geometry]\nmesh = {file_name}\nup = \"{up}\"\nunit = \"{unit}\"\n");
    if naming == Naming::Orientation {
        text += "surfaces_from = \"orientation\"\n";
    }
    text += "[surfaces]\n";
    for name in mesh.surface_names.iter().take(MOST_SURFACES_SHOWN) {
        let value = match (naming::material_in(name), naming::class_in(name)) {
            (Some(material), _) => quoted(&material.name),
            (None, class) => format!("{{ class = \"{}\" }}", class.unwrap_or(Class::Wall).name()),
        };
        let _ = writeln!(text, "{} = {value}", key(name));
    }
    if mesh.surface_names.len() > MOST_SURFACES_SHOWN {
        text += "\"*\" = { class = \"wall\" }  # `panaural info` lists the other surfaces\n";
    }
    text
}
