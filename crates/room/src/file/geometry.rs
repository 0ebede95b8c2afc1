//! `[geometry]`: a shoebox, a floor plan or a mesh.

use glam::{DVec3, Vec3};
use panaural_job::with_causes;

use super::Reading;
use super::spaces::{self, PLAN_KEYS};
use super::storeys::storey_heights;
use super::units::{self, Doubt, LONGEST_LEAST_SIDE_M};
use crate::import::{self, Format, Naming, Notes, Soup, Unit, Up};
use crate::repair::{self, Repaired};
use crate::room::check_size;
use crate::{Class, Enclosure, GeometryError, Mesh, SHORTEST_SIDE_M, naming, plan};
use panaural_table::document::{Fault, Fields, Node};

const UPS: [(&str, Up); 2] = [("z", Up::Z), ("y", Up::Y)];
const NAMINGS: [(&str, Naming); 3] =
    [("materials", Naming::Materials), ("groups", Naming::Groups), ("orientation", Naming::Orientation)];
const MESH_KEYS: [&str; 5] = ["up", "unit", "origin", "surfaces_from", "enclosure"];
const LOWEST_CEILING_M: f32 = 2.0;
const HIGHEST_USUAL_CEILING_M: f32 = 3.6;
const THICKEST_SLAB_M: f32 = 1.0;
/// Out here single precision still holds a tenth of a millimetre.
const FURTHEST_CENTRE_M: f64 = 1500.0;

#[derive(Default)]
pub(super) struct Geometry {
    pub shape: Repaired,
    /// For each surface that the geometry itself has, the class that it is known to be.
    pub classes: Vec<Option<Class>>,
    pub enclosure: Enclosure,
    pub notes: Notes,
}

/// `more` are the file's `[[spaces]]`, and `picked` are the keys of `[surfaces]`.
pub(super) fn read(node: Node, more: Option<Node>, picked: &[&str], reading: &mut Reading) -> Result<Geometry, Fault> {
    let kinds = ["shoebox", "floor_plan", "mesh"];
    let fields = node.fields(&[&kinds[..], &PLAN_KEYS, &MESH_KEYS].concat())?;
    let kind =
        fields.one_of(&kinds)?.ok_or_else(|| node.expected("given one of `shoebox`, `floor_plan` and `mesh`"))?;
    if kind.key != "floor_plan" {
        fields.forbid(&PLAN_KEYS, kind)?;
    }
    if kind.key == "mesh" {
        return match more {
            Some(more) => Err(more.fault("further spaces go with a `shoebox` or a `floor_plan`, and not with a mesh")),
            None => read_mesh(kind, &fields, picked, reading),
        };
    }
    fields.forbid(&MESH_KEYS, kind)?;
    let all = &mut reading.blueprint.spaces;
    all.push(if kind.key == "shoebox" {
        plan::shoebox(Vec3::from(kind.lengths("[length, width, height] in metres")?))
            .map_err(|error| kind.fault(error))?
    } else {
        spaces::of_plan("", &fields)?
    });
    more.map_or(Ok(()), |more| spaces::read(more, all))?;
    let nodes = [vec![kind], more.map_or(Ok(Vec::new()), Node::list)?].concat();
    let (mut mesh, classes) = plan::shell(all).map_err(|(space, error)| {
        let section = fields.get("ceiling").or(fields.get("floor")).filter(|_| space == 0);
        section.unwrap_or(nodes[space]).fault(error)
    })?;
    let size = mesh.bounds().size();
    check_size(size).map_err(|error| kind.fault(error))?;
    // A height may be typed in centimetres beside a plan in metres.
    if f64::from(size.z) > LONGEST_LEAST_SIDE_M {
        reading.warnings.push(format!("the room is {} by {} by {} m; is the unit right?", size.x, size.y, size.z));
    }
    let class_of: Vec<_> = mesh.surface_names.iter().cloned().zip(classes).collect();
    mesh.tidy();
    let kept = class_of.into_iter().filter(|(name, _)| mesh.surface_names.contains(name));
    let classes = kept.map(|(_, class)| Some(class)).collect();
    Ok(Geometry { shape: Repaired { mesh, ..Repaired::default() }, classes, ..Geometry::default() })
}

fn read_mesh(node: Node, fields: &Fields, picked: &[&str], reading: &mut Reading) -> Result<Geometry, Fault> {
    let up = fields.optional("up", |node| node.choice(&UPS))?;
    let given_unit = fields.optional("unit", |node| node.choice(&Unit::ALL.map(|unit| (unit.symbol, unit))))?;
    let naming = fields.optional("surfaces_from", |node| node.choice(&NAMINGS))?;
    let origin = fields.optional("origin", |node| node.array("[x, y, z] in the mesh's own coordinates"))?;
    let enclosure = fields.optional("enclosure", |node| node.choice(&Enclosure::NAMED))?;

    let path = reading.folder.join(node.path()?);
    let unusable = |error| node.fault(format!("cannot use {}: {}", path.display(), with_causes(&error)));
    let ask = |Doubt { question, likely }| {
        let symbol = likely.symbol;
        node.fault(format!(
            "{question} Add `unit = \"{symbol}\"` under [geometry], or whichever of m, mm, cm, in and ft it is"
        ))
    };
    let soup = import::read(&path, &mut reading.inputs).map_err(unusable)?;
    let warnings = &mut reading.warnings;
    if let Some((given, stated)) = given_unit.zip(soup.stated_unit).filter(|(given, stated)| given != stated) {
        warnings.push(format!(
            "the mesh states the unit {}, and is read in {} as `unit` asks",
            stated.symbol, given.symbol
        ));
    }
    let known_unit = given_unit.or_else(|| units::stated(&soup, warnings));
    if known_unit.is_none() {
        units::doubt_of_size(&soup).map_or(Ok(()), |doubt| Err(ask(doubt)))?;
    }
    let unit = known_unit.unwrap_or(Unit::METRE).metres;
    let origin = origin.map_or_else(|| near_origin(&soup, unit, warnings), DVec3::from);
    let format = Format::of(&path);
    let is_gltf = format == Some(Format::Gltf);
    let used_up = up.unwrap_or(if is_gltf { Up::Y } else { Up::Z });
    let place = |vertex: DVec3| used_up.world_from_file((vertex - origin) * unit);
    let mut used_naming = naming.unwrap_or(soup.natural_naming());
    let mut mesh = soup.mesh(used_naming, place).map_err(unusable)?;
    if naming.is_none() && format == Some(Format::Ply) && used_naming == Naming::Groups && picks_by_slope(picked, &mesh)
    {
        used_naming = Naming::Orientation;
        mesh = soup.mesh(used_naming, place).map_err(unusable)?;
    }

    let enclosure = enclosure.unwrap_or(noted_enclosure(&soup));
    check_mesh(&mesh, enclosure).map_err(|error| node.fault(error))?;
    if mesh.bounds().centre().abs().max_element() > 2.0 * FURTHEST_CENTRE_M as f32 {
        return Err(fields.get("origin").unwrap_or(node).expected("a point near the room"));
    }
    if up.is_none() && lies_on_its_side(&mesh) {
        let (taken, other) = if is_gltf { ("y", "z") } else { ("z", "y") };
        return Err(node.fault(format!("with {taken} up, the floor stands upright; add `up = \"{other}\"`")));
    }
    if up.is_none() && !is_gltf && looks_y_up(&mesh, used_naming) {
        let height = mesh.bounds().size().z;
        warnings.push(format!("with z up the room is {height:.1} m high; add `up = \"y\"`, or \"z\" if that is right"));
    }
    // glTF is in metres by its standard.
    if known_unit.is_none() && !is_gltf {
        units::doubt_of_feet(&mesh, &soup.doors(place), used_naming).map_or(Ok(()), |doubt| Err(ask(doubt)))?;
    }
    let shape = repaired(mesh, soup.rounding_m(unit), enclosure, warnings).map_err(|error| node.fault(error))?;
    let class_of = |name: &String| soup.notes.surface(name).map_or_else(|| naming::class_in(name), |noted| noted.class);
    Ok(Geometry {
        classes: shape.mesh.surface_names.iter().map(class_of).collect(),
        shape,
        enclosure,
        notes: soup.notes,
    })
}

/// Whether the keys are only the names that orientation gives, and do not fit a PLY file's layers.
fn picks_by_slope(picked: &[&str], layered: &Mesh) -> bool {
    let fits = |key: &str| {
        layered.surface_names.iter().any(|name| super::surfaces::closeness(key, name, naming::class_in(name)).is_some())
    };
    picked.iter().all(|key| ["floor", "ceiling", "wall", "*"].contains(key)) && !picked.iter().all(|key| fits(key))
}

pub(super) fn noted_enclosure(soup: &Soup) -> Enclosure {
    soup.notes.surroundings.map(|noted| noted.enclosure).unwrap_or_default()
}

pub(super) fn check_mesh(mesh: &Mesh, enclosure: Enclosure) -> Result<(), GeometryError> {
    if mesh.triangles.is_empty() {
        return Err(GeometryError::NoFaces);
    }
    let size = mesh.bounds().size();
    // Bare ground has no height.
    check_size(if enclosure == Enclosure::Outdoors { size.with_z(size.z.max(SHORTEST_SIDE_M)) } else { size })
}

/// As [`repair::repair`], and says what was closed.
pub(super) fn repaired(
    mesh: Mesh,
    rounding_m: f32,
    enclosure: Enclosure,
    warnings: &mut Vec<String>,
) -> Result<Repaired, GeometryError> {
    let shape = repair::repair(mesh, rounding_m, enclosure)?;
    if shape.closed_holes_m2 > 0.0 {
        warnings.push(format!(
            "about {:.2} m² of holes in the mesh are closed with the material around them. Declare a real opening under \
             [[openings]], or keep them all with `enclosure = \"open\"` under [geometry]",
            shape.closed_holes_m2
        ));
    }
    Ok(shape)
}

/// The mesh's own origin or, for a model far out on a map, a round point at its corner.
pub(super) fn near_origin(soup: &Soup, unit: f64, warnings: &mut Vec<String>) -> DVec3 {
    let (min, max) = soup.extremes();
    if min.midpoint(max).abs().max_element() * unit <= FURTHEST_CENTRE_M {
        return DVec3::ZERO;
    }
    let origin = (min * unit).floor() / unit;
    warnings.push(format!(
        "the mesh lies far from its origin, so positions are measured from its point {origin}; \
         `origin` under [geometry] sets another"
    ));
    origin
}

/// Whether most of what is named floor faces along y, as when the wrong axis was taken for up.
pub(super) fn lies_on_its_side(mesh: &Mesh) -> bool {
    let is_floor: Vec<bool> =
        mesh.surface_names.iter().map(|name| naming::class_in(name) == Some(Class::Floor)).collect();
    let floor = mesh.triangles.iter().filter(|triangle| is_floor[triangle.surface as usize]);
    let facing: Vec3 = floor.map(|triangle| mesh.area_vector(triangle).abs()).sum();
    facing.y > 3.0 * facing.z.max(facing.x)
}

/// A floor that was found by its slope does not count, since it tells nothing of which axis is up.
pub(super) fn names_floor(mesh: &Mesh, naming: Naming) -> bool {
    naming != Naming::Orientation && mesh.surface_names.iter().any(|name| naming::class_in(name) == Some(Class::Floor))
}

/// Whether a mesh that names no floor would be a room of ordinary shape with y up, and is a tall slot with z up.
pub(super) fn looks_y_up(mesh: &Mesh, naming: Naming) -> bool {
    let size = mesh.bounds().size();
    let is_slot = size.y >= LOWEST_CEILING_M && size.y < size.x.min(size.z) && size.z > HIGHEST_USUAL_CEILING_M;
    // Storeys on top of each other look like rooms in a row, so the axis that gives the usual height is up.
    let is_stack_of_storeys = || {
        let storeys = storey_heights(mesh, THICKEST_SLAB_M);
        let is_usual = |height: &f32| (LOWEST_CEILING_M..=HIGHEST_USUAL_CEILING_M).contains(height);
        !is_usual(&size.y) && !storeys.is_empty() && storeys.iter().all(is_usual)
    };
    is_slot && !names_floor(mesh, naming) && !is_stack_of_storeys()
}
