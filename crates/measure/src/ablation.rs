//! The poorer models against which Kim et al. set theirs, to show what furniture and materials are worth.

use glam::{Quat, Vec3};
use panaural_acoustics::SimulationError;
use panaural_room::{Bounds, Material, Mesh, Room, Surface, Triangle};
use panaural_signal::Band;
use serde::Serialize;

/// Parts of one surface that come this close are one object.
const TOUCHING_M: f32 = 0.05;
const WRONG_OBJECTS: usize = 3;
/// Objects that absorb less than this at 1 kHz are hard.
const HARD_BELOW: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ablation {
    /// The floor, ceiling and walls alone.
    Empty,
    /// Each object as the box round it, square to the walls, as in Kim et al. (2019).
    Cuboids,
    /// The three largest objects as glass or, if they are hard, as carpet.
    WrongMaterials,
    /// Each class with its material from Table 1 of Kim et al.
    PaperMaterials,
}

/// A room with something taken from it.
#[derive(Clone, Debug)]
pub struct Ablated {
    pub room: Room,
    /// What was done, as a phrase.
    pub description: String,
}

/// Triangles of one surface that hang together.
struct Object {
    surface: u32,
    /// In the frame of the walls.
    bounds: Bounds,
    triangles: Vec<Triangle>,
}

impl Ablation {
    pub const ALL: [Self; 4] = [Self::Empty, Self::Cuboids, Self::WrongMaterials, Self::PaperMaterials];

    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Cuboids => "cuboids",
            Self::WrongMaterials => "wrong materials",
            Self::PaperMaterials => "Table 1",
        }
    }

    /// `None` if the room has nothing that this would change: no furniture, or no surface with a class. A position
    /// that was free may lie within a cuboid.
    pub fn apply(self, room: &Room) -> Result<Option<Ablated>, SimulationError> {
        let room = super::settled(room)?;
        let is_furniture =
            |triangle: &Triangle| room.surfaces[triangle.surface as usize].class.is_some_and(|class| !class.is_shell());
        let (furniture, shell): (Vec<Triangle>, Vec<Triangle>) =
            room.mesh.triangles.iter().partition(|triangle| is_furniture(triangle));
        let shell = Mesh { triangles: shell, ..room.mesh.clone() };
        let yaw = yaw_of_walls(&shell);
        Ok(match self {
            Self::Empty | Self::Cuboids if furniture.is_empty() => None,
            Self::Empty => rebuilt(&room, shell, None, "the floor, ceiling and walls alone".into()),
            Self::Cuboids => cuboids(&room, shell, &objects(&room.mesh, &furniture, yaw), yaw),
            Self::WrongMaterials if furniture.is_empty() => {
                wrong_materials(&room, objects(&room.mesh, &shell.triangles, yaw), Vec::new())
            }
            Self::WrongMaterials => wrong_materials(&room, objects(&room.mesh, &furniture, yaw), shell.triangles),
            Self::PaperMaterials => paper_materials(room),
        })
    }
}

fn rebuilt(room: &Room, mesh: Mesh, more: impl IntoIterator<Item = Surface>, description: String) -> Option<Ablated> {
    let Room { mesh, surfaces, .. } = Room::from_mesh(mesh, room.surfaces.iter().cloned().chain(more)).ok()?;
    Some(Ablated { room: Room { mesh, surfaces, ..room.clone() }, description })
}

/// That of the largest upright face.
fn yaw_of_walls(shell: &Mesh) -> f32 {
    let facings = shell.triangles.iter().map(|triangle| shell.area_vector(triangle).truncate());
    facings
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        .map_or(0.0, |facing| facing.y.atan2(facing.x))
}

fn objects(mesh: &Mesh, triangles: &[Triangle], yaw: f32) -> Vec<Object> {
    let (walls_from_world, mut objects) = (Quat::from_rotation_z(-yaw), Vec::<Object>::new());
    for triangle in triangles {
        let bounds = Bounds::around(mesh.corners(triangle).map(|corner| walls_from_world * corner));
        let mut object = Object { surface: triangle.surface, bounds, triangles: vec![*triangle] };
        let touches = |other: &mut Object| {
            other.surface == triangle.surface
                && (bounds.min.max(other.bounds.min) - bounds.max.min(other.bounds.max)).max_element() < TOUCHING_M
        };
        for mut other in objects.extract_if(.., touches) {
            other.bounds = Bounds::around([other.bounds.min, other.bounds.max, object.bounds.min, object.bounds.max]);
            other.triangles.append(&mut object.triangles);
            object = other;
        }
        objects.push(object);
    }
    objects
}

fn cuboids(room: &Room, mut mesh: Mesh, objects: &[Object], yaw: f32) -> Option<Ablated> {
    for Object { surface, bounds, .. } in objects {
        mesh.add_box(*surface, Quat::from_rotation_z(yaw) * bounds.centre(), bounds.size().max(Vec3::splat(0.01)), yaw);
    }
    rebuilt(
        room,
        mesh,
        None,
        format!("each of the {} objects as the box round it, after Kim et al. (2019)", objects.len()),
    )
}

/// `others` are the triangles that belong to no object.
fn wrong_materials(room: &Room, mut objects: Vec<Object>, others: Vec<Triangle>) -> Option<Ablated> {
    let area =
        |object: &Object| object.triangles.iter().map(|triangle| room.mesh.area_vector(triangle).length()).sum::<f32>();
    objects.sort_by_cached_key(|object| std::cmp::Reverse(area(object).to_bits()));
    let largest = &objects[..objects.len().min(WRONG_OBJECTS)];
    let surface_of = |object: &Object| &room.surfaces[object.surface as usize];
    let excess =
        largest.iter().map(|object| area(object) * (surface_of(object).material.absorption[Band::Hz1000] - HARD_BELOW));
    let wrong = if excess.sum::<f32>() < 0.0 { "carpet" } else { "glass" };
    let material = Material::built_in(&format!("steam_{wrong}")).expect("the paper's materials are built in");

    let (mut mesh, mut added) = (Mesh { triangles: others, ..room.mesh.clone() }, Vec::new());
    for (index, object) in objects.iter().enumerate() {
        let mut surface = object.surface;
        if index < largest.len() {
            let name = format!("{} as {wrong}", surface_of(object).name);
            surface = mesh.surface(&name);
            let material =
                material.refaced(&material.name, material.absorption, surface_of(object).material.scattering);
            added.push(Surface::new(name, surface_of(object).class, material));
        }
        mesh.triangles.extend(object.triangles.iter().map(|triangle| Triangle { surface, ..*triangle }));
    }
    let names: Vec<&str> = largest.iter().map(|object| surface_of(object).name.as_str()).collect();
    rebuilt(room, mesh, added, format!("{wrong} on the largest objects: {}", names.join(", ")))
}

fn paper_materials(mut room: Room) -> Option<Ablated> {
    let unclassed = room.surfaces.iter().filter(|surface| surface.class.is_none()).count();
    for surface in &mut room.surfaces {
        surface.material = surface.class.map_or_else(|| surface.material.clone(), |class| class.paper_material());
    }
    let rest = if unclassed > 0 { format!("; {unclassed} surfaces have no class, and stay") } else { String::new() };
    let description = format!("one material for each class, from Table 1 of Kim et al.{rest}");
    (unclassed < room.surfaces.len()).then_some(Ablated { room, description })
}
