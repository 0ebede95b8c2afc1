//! Whole panels on a room's walls and ceiling: where they fit, and the room with them.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3};
use panaural_signal::PerBand;
use serde::Serialize;

use crate::mesh::Rectangle;
use crate::{Class, FreeAir, GeometryError, Material, Room, Surface, naming};

/// Below this height over the floor, a panel is hidden by desks and gets kicked.
const LOWEST_M: f32 = 0.8;
/// A panel needs this much free air before it.
const HEADROOM_M: f32 = 0.15;
const FLUSH_M: f32 = 0.02;
/// A panel's place is probed at least this densely, so that no door or window lies between the probes.
const PROBE_STEP_M: f32 = 0.2;
const LEAST_PLANE_M2: f32 = 1.0;
const MOST_PLANES: usize = 64;
/// In a larger plane, the lattice covers the first so many places.
const MOST_CELLS: usize = 20_000;
/// What must stay in sight or in reach, as a word of a surface's name or of its main material's.
const UNCOVERABLE: [&str; 17] = [
    "door",
    "window",
    "glass",
    "glazing",
    "mirror",
    "opening",
    "joinery",
    "curtain",
    "blind",
    "velvet",
    "radiator",
    "blackboard",
    "whiteboard",
    "screen",
    "bookshelf",
    "cabinet",
    "diffuser",
];

/// A rectangle on a face, as `[[panels]]` has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Panel {
    pub centre: Vec3,
    /// Into the air.
    pub normal: Vec3,
    /// The direction of its width.
    pub across: Vec3,
    pub size: Vec2,
}

/// The places for panels of one size on one plane.
pub struct PanelLattice {
    /// That of the plane's largest surface.
    pub name: String,
    pub is_ceiling: bool,
    /// By row and column, each with the mean absorption of what it would cover. On a wall, rows count upward.
    pub places: BTreeMap<[usize; 2], (Panel, PerBand)>,
}

/// On a level face a panel's width runs along x, turned by the yaw. On any other it is level.
pub(crate) fn across(normal: Vec3, yaw: f32) -> Vec3 {
    if normal.z.abs() > 0.99 {
        (Quat::from_rotation_z(yaw) * Vec3::X).reject_from_normalized(normal).normalize()
    } else {
        Vec3::Z.cross(normal).normalize()
    }
}

impl Panel {
    /// The direction of its height: upward, unless it is level.
    pub fn up(&self) -> Vec3 {
        self.rectangle().up()
    }

    /// Round its edge.
    pub fn corners(&self) -> [Vec3; 4] {
        self.rectangle().corners()
    }

    fn rectangle(&self) -> Rectangle {
        let Self { centre, normal, across, size } = *self;
        Rectangle { centre, normal, across, size }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (apart, reach) = (other.centre - self.centre, (self.size + other.size) / 2.0 - 1e-3);
        self.normal.dot(other.normal) > 0.999
            && apart.dot(self.normal).abs() < FLUSH_M
            && apart.dot(self.across).abs() < reach.x
            && apart.dot(self.up()).abs() < reach.y
    }

    /// The one rectangle that the two make, if they share a whole side.
    pub fn joined(&self, other: &Self) -> Option<Self> {
        let [own, theirs] = [self, other].map(Self::corners);
        let shared = own.iter().filter(|corner| theirs.iter().any(|other| other.distance(**corner) < 2e-3)).count();
        let apart = other.centre - self.centre;
        let size = self.size + other.size * if apart.dot(self.across).abs() > 0.01 { Vec2::X } else { Vec2::Y };
        let share = other.size.element_product() / size.element_product();
        (shared == 2 && self.normal.dot(other.normal) > 0.999).then(|| Self {
            centre: self.centre + share * apart,
            size,
            ..*self
        })
    }

    fn at(&self, offset: Vec2) -> Vec3 {
        self.centre + offset.x * self.across + offset.y * self.up()
    }
}

impl Surface {
    /// Whether a panel may be fixed over it: not over furniture, a door or a window.
    pub fn can_be_covered(&self) -> bool {
        let main = self.material.parts.first().map_or(&self.material, |(main, _)| main);
        let is_named = |name: &str| {
            naming::words(name).iter().any(|word| UNCOVERABLE.iter().any(|known| naming::is_word(word, known)))
        };
        matches!(self.class, None | Some(Class::Wall | Class::Ceiling))
            && !is_named(&self.name)
            && !is_named(&main.name)
    }
}

impl Room {
    /// Each panel becomes a surface of the name and material that come with it.
    pub fn with_panels(&self, panels: impl IntoIterator<Item = (Panel, Surface)>) -> Result<Self, GeometryError> {
        let (mut mesh, mut surfaces) = (self.mesh.clone(), self.surfaces.clone());
        for (panel, surface) in panels {
            let index = mesh.surface(&surface.name);
            mesh.patch(index, &panel.rectangle());
            surfaces.push(surface);
        }
        let Self { mesh, surfaces, .. } = Self::from_mesh(mesh, surfaces)?;
        Ok(Self { mesh, surfaces, ..self.clone() })
    }
}

/// Triangles that lie in one plane.
#[derive(Default)]
struct Plane {
    normal: Vec3,
    corners: Vec<Vec3>,
    area_by_surface_m2: BTreeMap<usize, f32>,
}

impl Plane {
    fn area_m2(&self) -> f32 {
        self.area_by_surface_m2.values().sum()
    }
}

impl FreeAir {
    /// The places for panels of a width and a height, on the surfaces for which `is_free` holds.
    pub fn panel_lattices(&self, size: Vec2, is_free: &[bool]) -> Vec<PanelLattice> {
        let planes = self.planes(is_free);
        let walls = planes.iter().find(|plane| plane.normal.z.abs() < 0.1);
        let yaw = walls.map_or(0.0, |wall| wall.normal.y.atan2(wall.normal.x).rem_euclid(std::f32::consts::FRAC_PI_2));
        let sides = planes.iter().flat_map(|plane| [(plane, plane.normal), (plane, -plane.normal)]);
        let lattice = |(plane, normal): (&Plane, Vec3)| {
            let largest = plane.area_by_surface_m2.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
            let places = self.places(
                plane,
                Panel { centre: plane.corners[0], normal, across: across(normal, yaw), size },
                is_free,
            );
            let name = self.room().surfaces[*largest.0].name.clone();
            (!places.is_empty()).then_some(PanelLattice { name, is_ceiling: normal.z < -0.5, places })
        };
        sides.filter(|(_, normal)| normal.z < 0.5).filter_map(lattice).collect()
    }

    /// The largest first.
    fn planes(&self, is_free: &[bool]) -> Vec<Plane> {
        let (mesh, mut planes) = (&self.room().mesh, BTreeMap::<[i32; 4], Plane>::new());
        for triangle in mesh.triangles.iter().filter(|triangle| is_free[triangle.surface as usize]) {
            let (corners, area) = (mesh.corners(triangle), mesh.area_vector(triangle));
            // Any direction that no usual face is square to tells a plane's two sides apart.
            let normal = area.normalize_or_zero() * area.dot(Vec3::new(0.83, 0.47, 0.29)).signum();
            let key = (50.0 * normal.extend(normal.dot(corners[0]))).round().as_ivec4().to_array();
            let plane = planes.entry(key).or_insert_with(|| Plane { normal, ..Plane::default() });
            plane.corners.extend(corners);
            *plane.area_by_surface_m2.entry(triangle.surface as usize).or_default() += area.length();
        }
        let mut planes: Vec<Plane> = planes.into_values().filter(|plane| plane.area_m2() >= LEAST_PLANE_M2).collect();
        planes.sort_by(|a, b| b.area_m2().total_cmp(&a.area_m2()));
        planes.truncate(MOST_PLANES);
        planes
    }

    /// The lattice is centred on the plane, but on a wall it begins at the lowest height allowed. `frame` is any panel there.
    fn places(&self, plane: &Plane, frame: Panel, is_free: &[bool]) -> BTreeMap<[usize; 2], (Panel, PerBand)> {
        let flat = plane
            .corners
            .iter()
            .map(|&corner| corner - frame.centre)
            .map(|way| Vec2::new(way.dot(frame.across), way.dot(frame.up())));
        let (mut low, high) = (flat.clone().fold(Vec2::INFINITY, Vec2::min), flat.fold(Vec2::NEG_INFINITY, Vec2::max));
        let is_wall = frame.normal.z > -0.5;
        if is_wall {
            let floor_m =
                self.bottom_at(frame.at(low.midpoint(high)) + HEADROOM_M * frame.normal).unwrap_or(self.bounds().min.z);
            low.y = low.y.max((floor_m + LOWEST_M - frame.centre.z) / frame.up().z);
        }
        let counts = ((high - low + 1e-3) / frame.size).floor();
        let first = low + (high - low - counts * frame.size) * Vec2::new(0.5, if is_wall { 0.0 } else { 0.5 });
        let cells = (0..counts.y as usize).flat_map(|row| (0..counts.x as usize).map(move |column| [row, column]));
        let place = |cell @ [row, column]: [usize; 2]| {
            let panel =
                Panel { centre: frame.at(first + (Vec2::new(column as f32, row as f32) + 0.5) * frame.size), ..frame };
            Some((cell, (panel, self.absorption_under(&panel, is_free)?)))
        };
        cells.take(MOST_CELLS).filter_map(place).collect()
    }

    /// `None` unless all of it lies flush on free surfaces, with air before it.
    fn absorption_under(&self, panel: &Panel, is_free: &[bool]) -> Option<PerBand> {
        let (room, steps) = (self.room(), (panel.size / PROBE_STEP_M).ceil());
        // The very centre could lie in the side of a cupboard, and would see both into it and out of it.
        let hub = panel.at(Vec2::new(0.0137, 0.0071)) + HEADROOM_M * panel.normal;
        self.contains(hub).then_some(())?;
        let under = |share: Vec2| -> Option<&Material> {
            let before = panel.at((share - 0.5) * (panel.size - FLUSH_M)) + HEADROOM_M * panel.normal;
            let hit = self.bvh().nearest(before, -panel.normal, HEADROOM_M + FLUSH_M)?;
            let surface = room.mesh.triangles[hit.triangle as usize].surface as usize;
            let is_open = !self.bvh().is_blocked(hub, before);
            (hit.distance > HEADROOM_M - FLUSH_M && is_free[surface] && is_open)
                .then(|| &room.surfaces[surface].material)
        };
        let mut sum = PerBand::default();
        for (x, y) in (0..=steps.x as u16).flat_map(|x| (0..=steps.y as u16).map(move |y| (x, y))) {
            sum += under(Vec2::new(x.into(), y.into()) / steps)?.absorption;
        }
        Some(sum / (steps + 1.0).element_product())
    }
}
