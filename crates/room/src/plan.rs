//! The shells of spaces with upright walls.

use glam::{Vec2, Vec3};

use crate::mesh::Polygon;
use crate::{Class, Edge, GeometryError, Mesh, Outline, Section, Space};

const MOST_CORNERS: usize = 2000;
/// Walls of two spaces that are nearer than this are one wall, and are moved so far apart that each room has its own skin.
const TOUCHING_M: f32 = 0.011;
const THINNEST_WALL_M: f32 = 0.02;
/// A point this far from a wall or a step is clearly on one side of it.
const ASIDE_M: f32 = 1e-3;

/// A mesh, and the class of each of its surfaces.
pub(crate) type Shell = (Mesh, Vec<Class>);

pub(crate) fn shoebox(size: Vec3) -> Result<Space, GeometryError> {
    if !(size.is_finite() && size.min_element() > 0.0) {
        return Err(GeometryError::NotPositive);
    }
    let corners = vec![Vec2::ZERO, Vec2::new(size.x, 0.0), size.truncate(), Vec2::new(0.0, size.y)];
    Ok(Space { walls: ["south", "east", "north", "west"].map(String::from).into(), ..Space::new("", corners, size.z) })
}

pub(crate) fn floor_plan(name: &str, corners: &[Vec2], height: f32) -> Result<Space, GeometryError> {
    // Drawing programs close a ring by repeating its first point.
    let corners = match corners {
        [first, .., last] if first == last => &corners[..corners.len() - 1],
        _ => corners,
    };
    if !(3..=MOST_CORNERS).contains(&corners.len()) {
        return Err(GeometryError::CornerCount { count: corners.len(), most: MOST_CORNERS });
    }
    if !(height.is_finite() && height > 0.0) {
        return Err(GeometryError::NotPositive);
    }
    let space = Space::new(name, corners.to_vec(), height);
    if let Some((first, second)) = space.outline().first_crossing() {
        return Err(GeometryError::WallsCross { first: first + 1, second: second + 1 });
    }
    if space.outline().area_m2().abs() > 5e-7 { Ok(space) } else { Err(GeometryError::NoArea) }
}

/// A fault comes with the index of its space.
pub(crate) fn shell(spaces: &[Space]) -> Result<Shell, (usize, GeometryError)> {
    let (mut mesh, mut classes) = (Mesh::default(), Vec::new());
    for (index, space) in spaces.iter().enumerate() {
        let outline = apart_from(space, &spaces[..index]).map_err(|error| (index, error))?;
        for (section, class) in [(&space.floor, Class::Floor), (&space.ceiling, Class::Ceiling)] {
            let surface = mesh.surface(&space.named(class.name()));
            add_section(&mut mesh, surface, &outline, section);
            classes.push(class);
        }
        let mut walls: Vec<(&String, Edge)> = space.walls.iter().zip(outline.edges()).collect();
        // A shoebox lists its walls in pairs.
        walls.sort_by_key(|(name, _)| ["west", "east", "south", "north"].iter().position(|side| side == name));
        for (name, edge) in walls {
            let surface = mesh.surface(name);
            mesh.add_polygon(
                surface,
                &wall(space, edge, outline.area_m2().signum()).map_err(|error| (index, error))?,
                &[],
            );
            classes.push(Class::Wall);
        }
    }
    Ok((mesh, classes))
}

/// The space's outline, with each wall that it shares with an earlier space moved into it.
fn apart_from(space: &Space, earlier: &[Space]) -> Result<Outline, GeometryError> {
    let reach = |space: &Space| (space.floor.range().0, space.ceiling.range().1);
    let is_beside =
        |other: &&Space| reach(other).0.max(reach(space).0) < reach(other).1.min(reach(space).1) + TOUCHING_M;
    let mut outline = space.outline();
    for other in earlier.iter().filter(is_beside) {
        let theirs = other.outline();
        let runs_along = |own: Edge, their: Edge| {
            let [from, to] = [their.from, their.to].map(|end| own.nearest(end));
            from.distance(to) > 0.1 && [from, to].iter().all(|&point| their.nearest(point).distance(point) < TOUCHING_M)
        };
        let is_shared: Vec<bool> =
            outline.edges().map(|own| theirs.edges().any(|their| runs_along(own, their))).collect();
        outline = outline.with_walls_moved(|wall| if is_shared[wall] { -THINNEST_WALL_M } else { 0.0 });
        if outline.overlaps(&theirs, TOUCHING_M) {
            let first = if other.name.is_empty() { "the first space".into() } else { format!("`{}`", other.name) };
            return Err(GeometryError::SpacesOverlap { first, second: space.name.clone() });
        }
    }
    Ok(outline)
}

/// The ring of a wall, which has a corner wherever the floor or the ceiling bends. The room is on its left if `sense` is 1.
fn wall(space: &Space, edge: Edge, sense: f32) -> Result<Vec<Vec3>, GeometryError> {
    let rim = |section: &Section| {
        let [from, to] = [edge.from, edge.to].map(|end| end.dot(section.along()));
        let knots = section.heights.iter().filter(|_| !section.is_level()).map(|knot| (knot.x - from) / (to - from));
        let mut shares: Vec<f32> = knots.filter(|share| (1e-5..1.0 - 1e-5).contains(share)).chain([0.0, 1.0]).collect();
        shares.sort_by(f32::total_cmp);
        shares.dedup();
        let stretch = |pair: &[f32]| {
            let ends =
                [pair[0], pair[1]].map(|share| if share == 1.0 { edge.to } else { edge.from.lerp(edge.to, share) });
            let within = ends[0].midpoint(ends[1]) + sense * ASIDE_M * (edge.to - edge.from).normalize_or_zero().perp();
            ends.map(|end| end.extend(section.beside(end, within)))
        };
        shares.windows(2).flat_map(stretch).collect::<Vec<Vec3>>()
    };
    let (foot, top) = (rim(&space.floor), rim(&space.ceiling));
    let is_under = |point: &Vec3| point.z < space.floor.at(point.truncate()) - ASIDE_M;
    if top.iter().any(is_under) || foot.iter().any(|point| point.z > space.ceiling.at(point.truncate()) + ASIDE_M) {
        return Err(GeometryError::CeilingUnderFloor);
    }
    Ok(foot.into_iter().chain(top.into_iter().rev()).collect())
}

fn add_section(mesh: &mut Mesh, surface: u32, outline: &Outline, section: &Section) {
    let ring: Vec<Vec3> = outline.corners.iter().map(|corner| corner.extend(section.heights[0].y)).collect();
    if section.is_level() {
        return mesh.add_polygon(surface, &ring, &[]);
    }
    let (mut flat, along) = (Mesh::default(), section.along());
    flat.add_polygon(0, &ring, &[]);
    let places: Vec<f32> = [-1e6].into_iter().chain(section.heights.iter().map(|knot| knot.x)).chain([1e6]).collect();
    for (triangle, strip) in flat.triangles.iter().flat_map(|each| places.windows(2).map(move |strip| (each, strip))) {
        let place = |point: Vec3| point.truncate().dot(along);
        let whole = Polygon(flat.corners(triangle).into());
        let part = whole.below(|point| strip[0] - place(point)).below(|point| place(point) - strip[1]);
        let lifted = |corner: Vec3| corner.with_z(section.beside(corner.truncate(), part.centre().truncate()));
        part.triangles()
            .filter(|_| !part.is_sliver())
            .for_each(|corners| mesh.add_triangle(surface, corners.map(lifted)));
    }
    for step in section.heights.windows(2).filter(|pair| pair[0].x == pair[1].x) {
        let at = |across: f32| step[0].x * along + across * along.perp();
        let crossing = |edge: Edge| {
            let [from, to] = [edge.from, edge.to].map(|end| end.dot(along) - step[0].x);
            let meets = from.min(to) < ASIDE_M && from.max(to) > -ASIDE_M && from != to;
            meets.then(|| edge.from.lerp(edge.to, (from / (from - to)).clamp(0.0, 1.0)).dot(along.perp()))
        };
        let mut crossings: Vec<f32> = outline.edges().filter_map(crossing).collect();
        crossings.sort_by(f32::total_cmp);
        for pair in crossings.windows(2).filter(|pair| outline.clearance(at(pair[0].midpoint(pair[1]))) > ASIDE_M) {
            mesh.add_wall(surface, at(pair[0]), at(pair[1]), step[0].y, step[1].y);
        }
    }
}
