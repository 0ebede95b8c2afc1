//! A mesh given in place of a room file.

use std::fmt::Write;
use std::path::Path;

use super::geometry::{check_mesh, lies_on_its_side, looks_y_up, near_origin, unit_doubt};
use super::save::{key, quoted};
use super::{FORMAT, ROOM_FILE_NAME, RoomError, RoomFile};
use crate::import::{self, Format, Naming, Up};
use crate::{Class, Mesh, Room, Surface, naming};

const MOST_SURFACES_SHOWN: usize = 24;

pub(super) fn open(path: &Path) -> Result<RoomFile, RoomError> {
    let unusable = |source| RoomError::Mesh { path: path.to_owned(), source };
    let misshapen = |source| RoomError::Geometry { path: path.to_owned(), source };
    let (mut inputs, mut warnings) = (Vec::new(), Vec::new());
    let soup = import::read(path, &mut inputs).map_err(unusable)?;
    let origin = near_origin(&soup, 1.0, &mut warnings);
    let build = |naming, up: Up| soup.mesh(naming, |vertex| up.world_from_file(vertex - origin)).map_err(unusable);

    let mut naming = soup.natural_naming();
    let mut up = if Format::of(path) == Some(Format::Gltf) { Up::Y } else { Up::Z };
    let mut mesh = build(naming, up)?;
    if lies_on_its_side(&mesh) || up == Up::Z && looks_y_up(&mesh, naming) {
        up = if up == Up::Y { Up::Z } else { Up::Y };
        mesh = build(naming, up)?;
    }
    if mesh.surface_names.iter().all(|name| guess(name).is_none()) {
        naming = Naming::Orientation;
        mesh = build(naming, up)?;
    }
    if let Some((doubt, unit)) = unit_doubt(&soup) {
        let template = template(path, &mesh, up, unit, naming);
        return Err(RoomError::NeedsRoomFile { path: path.to_owned(), doubt, template });
    }
    check_mesh(&mesh).map_err(misshapen)?;
    warnings.push(format!(
        "a mesh says nothing of sound, so its unit, its up and its materials are guessed. \
         To set them, write this as {ROOM_FILE_NAME} beside it, and open that:\n\n{}",
        template(path, &mesh, up, "m", naming)
    ));
    let unknown = |name| Surface::new(name, None, Class::Wall.default_material());
    let surfaces: Vec<_> = mesh.surface_names.iter().map(|name| guess(name).unwrap_or_else(|| unknown(name))).collect();
    let room = Room::from_mesh(mesh, surfaces).map_err(misshapen)?;
    Ok(RoomFile { room, warnings, inputs, materials: Vec::new(), additions: None })
}

fn guess(name: &str) -> Option<Surface> {
    let class = naming::class_in(name);
    Some(Surface::new(name, class, naming::material_in(name).or(class.map(Class::default_material))?))
}

/// The room file that gives what the bare mesh gives.
fn template(path: &Path, mesh: &Mesh, up: Up, unit: &str, naming: Naming) -> String {
    let file_name = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
    let up = if up == Up::Y { "y" } else { "z" };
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
