//! The shells of rooms with a flat floor, a flat ceiling and upright walls.

use glam::{Vec2, Vec3};

use crate::{Class, Edge, GeometryError, Mesh, Outline};

const MOST_CORNERS: usize = 2000;

/// A mesh, and the class of each of its surfaces.
pub(crate) type Shell = (Mesh, Vec<Class>);

pub(crate) fn shoebox(size: Vec3) -> Result<Shell, GeometryError> {
    if !(size.is_finite() && size.min_element() > 0.0) {
        return Err(GeometryError::NotPositive);
    }
    let outline = [Vec2::ZERO, Vec2::new(size.x, 0.0), size.truncate(), Vec2::new(0.0, size.y)];
    let mut mesh = floor_and_ceiling(&outline, size.z);
    for (name, from, to) in [("west", 3, 0), ("east", 1, 2), ("south", 0, 1), ("north", 2, 3)] {
        let surface = mesh.surface(name);
        mesh.add_wall(surface, outline[from], outline[to], 0.0, size.z);
    }
    Ok(classed(mesh))
}

pub(crate) fn floor_plan(outline: &[Vec2], height: f32) -> Result<Shell, GeometryError> {
    // Drawing programs close a ring by repeating its first point.
    let outline = match outline {
        [first, .., last] if first == last => &outline[..outline.len() - 1],
        _ => outline,
    };
    if !(3..=MOST_CORNERS).contains(&outline.len()) {
        return Err(GeometryError::CornerCount { count: outline.len(), most: MOST_CORNERS });
    }
    if !(height.is_finite() && height > 0.0) {
        return Err(GeometryError::NotPositive);
    }
    let walls = Outline { corners: outline.to_vec() };
    check_simple(&walls)?;
    let mut mesh = floor_and_ceiling(outline, height);
    for (number, Edge { from, to }) in (1..).zip(walls.edges()) {
        let surface = mesh.surface(&format!("wall_{number}"));
        mesh.add_wall(surface, from, to, 0.0, height);
    }
    Ok(classed(mesh))
}

fn floor_and_ceiling(outline: &[Vec2], height: f32) -> Mesh {
    let mut mesh = Mesh::default();
    for (name, level) in [("floor", 0.0), ("ceiling", height)] {
        let surface = mesh.surface(name);
        mesh.add_polygon(surface, &outline.iter().map(|corner| corner.extend(level)).collect::<Vec<_>>(), &[]);
    }
    mesh
}

fn classed(mesh: Mesh) -> Shell {
    let classes = mesh.surface_names.iter().map(|name| Class::from_name(name).unwrap_or(Class::Wall)).collect();
    (mesh, classes)
}

fn check_simple(walls: &Outline) -> Result<(), GeometryError> {
    if let Some((first, second)) = walls.first_crossing() {
        return Err(GeometryError::WallsCross { first: first + 1, second: second + 1 });
    }
    let twice_area: f64 = walls.edges().map(|wall| wall.side(walls.corners[0])).sum();
    if twice_area.abs() > 1e-6 { Ok(()) } else { Err(GeometryError::NoArea) }
}
