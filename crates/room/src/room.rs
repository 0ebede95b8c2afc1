//! A room: surfaces with names, classes and materials, and the air between them.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use glam::{Quat, Vec2, Vec3};
use panaural_signal::PerBand;
use serde::{Deserialize, Serialize};

use crate::geometry_error::GeometryError;
use crate::geometry_error::{LONGEST_SIDE_M, SHORTEST_SIDE_M};
use crate::plan;
use crate::{Air, Class, Material, Mesh, Objects, SoundSource, Space};

#[derive(Clone, Debug, PartialEq)]
pub struct Room {
    pub mesh: Mesh,
    /// One for each of the mesh's surfaces, in its order.
    pub surfaces: Vec<Surface>,
    pub air: Air,
    pub objects: Vec<Objects>,
    pub sources: Vec<SoundSource>,
    pub camera: Option<Camera>,
    /// The further positions from which it was photographed.
    pub more_cameras: Vec<Camera>,
    /// Named points. `source` and `listener` are used where no others are asked for.
    pub positions: BTreeMap<String, Vec3>,
    /// What the viewer plays at a position: a built-in sound's name or, if it has an ending, a file beside the room's.
    pub sounds: BTreeMap<String, String>,
    /// The decay asked of the room, in the bands that have one. The simulator finds the absorption that gives it.
    pub t30_s: Option<PerBand<Option<f32>>>,
    pub enclosure: Enclosure,
    /// The area of the holes that [`Room::close_holes`] has closed.
    pub closed_holes_m2: f32,
}

/// What the gaps in a mesh mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Enclosure {
    /// They are flaws, and are closed when the mesh is read.
    #[default]
    Closed,
    /// They are real, and sound leaves through them.
    Open,
    /// The air is that outside the mesh, under the open sky.
    Outdoors,
}

impl Enclosure {
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("closed", Self::Closed), ("open", Self::Open), ("outdoors", Self::Outdoors)];
}

#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub name: String,
    pub class: Option<Class>,
    pub material: Material,
    /// How sure a scan is of the class and material, from 0 to 1.
    pub confidence: Option<f32>,
}

/// Where the panorama of a scanned room was taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    /// Turns a direction in the camera's frame into the room's.
    pub world_from_camera: Quat,
    /// Relative to the room file.
    pub photo: Option<PathBuf>,
    /// Relative to the room file.
    pub depth: Option<PathBuf>,
    /// Turns the depth's distances into the room's, once that has been scaled.
    pub depth_scale: f32,
    /// A photo that a scan could not place keeps its height and its level, for the user to place.
    pub is_placed: bool,
}

impl Camera {
    pub fn new(position: Vec3, world_from_camera: Quat) -> Self {
        Self { position, world_from_camera, photo: None, depth: None, depth_scale: 1.0, is_placed: true }
    }
}

impl Surface {
    pub fn new(name: impl Into<String>, class: Option<Class>, material: Material) -> Self {
        Self { name: name.into(), class, material, confidence: None }
    }

    /// A surface with its class's default material.
    pub fn of_class(name: impl Into<String>, class: Class) -> Self {
        Self::new(name, Some(class), class.default_material())
    }

    /// The leaf of an ordinary door.
    pub fn door(name: impl Into<String>) -> Self {
        Self::new(name, None, Material::built_in("door").expect("it is built in"))
    }
}

impl Room {
    /// Tidies the mesh (see [`Mesh::tidy`]) and gives each of its surfaces the one of `surfaces` with its name.
    pub fn from_mesh(mut mesh: Mesh, surfaces: impl IntoIterator<Item = Surface>) -> Result<Self, GeometryError> {
        if !mesh.vertices.iter().all(|vertex| vertex.is_finite()) {
            return Err(GeometryError::NotFinite);
        }
        mesh.tidy();
        if mesh.triangles.is_empty() {
            return Err(GeometryError::NoFaces);
        }
        let by_name: HashMap<String, Surface> =
            surfaces.into_iter().map(|surface| (surface.name.clone(), surface)).collect();
        let surface =
            |name: &String| by_name.get(name).cloned().ok_or_else(|| GeometryError::NoMaterial { name: name.clone() });
        let surfaces = mesh.surface_names.iter().map(surface).collect::<Result<_, _>>()?;
        Ok(Self::new(mesh, surfaces))
    }

    pub(crate) fn new(mesh: Mesh, surfaces: Vec<Surface>) -> Self {
        let (air, objects, sources, positions, sounds, enclosure) = Default::default();
        Self {
            mesh,
            surfaces,
            air,
            objects,
            sources,
            camera: None,
            more_cameras: Vec::new(),
            positions,
            sounds,
            t30_s: None,
            enclosure,
            closed_holes_m2: 0.0,
        }
    }

    /// A box with a corner at the origin. Its surfaces are `floor`, `ceiling`, `west` (x = 0), `east`, `south` (y = 0)
    /// and `north`.
    pub fn shoebox(size: Vec3, material: &Material) -> Result<Self, GeometryError> {
        Self::from_shell(plan::shoebox(size)?, material)
    }

    /// An outline raised from z = 0. Its surfaces are `floor`, `ceiling`, and `wall_1` from the first corner on.
    pub fn floor_plan(outline: &[Vec2], height: f32, material: &Material) -> Result<Self, GeometryError> {
        Self::from_shell(plan::floor_plan("", outline, height)?, material)
    }

    fn from_shell(space: Space, material: &Material) -> Result<Self, GeometryError> {
        let (mesh, classes) = plan::shell(&[space]).map_err(|(_, error)| error)?;
        check_size(mesh.bounds().size())?;
        let named = mesh.surface_names.iter().zip(classes);
        let surfaces: Vec<_> = named.map(|(name, class)| Surface::new(name, Some(class), material.clone())).collect();
        Self::from_mesh(mesh, surfaces)
    }

    /// The first camera, and then the others.
    pub fn cameras(&self) -> impl Iterator<Item = &Camera> {
        self.camera.iter().chain(&self.more_cameras)
    }

    pub fn cameras_mut(&mut self) -> impl Iterator<Item = &mut Camera> {
        self.camera.iter_mut().chain(&mut self.more_cameras)
    }

    pub fn surface(&self, name: &str) -> Option<&Surface> {
        self.surfaces.iter().find(|surface| surface.name == name)
    }

    pub fn surface_mut(&mut self, name: &str) -> Option<&mut Surface> {
        self.surfaces.iter_mut().find(|surface| surface.name == name)
    }
}

pub(crate) fn check_size(size: Vec3) -> Result<(), GeometryError> {
    let fits = size.min_element() >= SHORTEST_SIDE_M && size.max_element() <= LONGEST_SIDE_M;
    if fits { Ok(()) } else { Err(GeometryError::Size { size }) }
}
