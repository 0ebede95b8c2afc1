//! Where a room's air is, found with no reliance on the winding of faces or on a watertight mesh.

mod lattice;
mod placement;
mod rectangle;
mod refusal;
mod spaces;
mod survey;

use std::sync::LazyLock;

use glam::Vec3;

pub use self::placement::Placement;
pub use self::refusal::{Obstacle, PlaceError};
pub use self::survey::Survey;

use self::lattice::Lattice;
use self::spaces::FoundAir;
use crate::raycast::Bvh;
use crate::{Bounds, Room};

/// If the air fills less of the mesh's box than this, as beside a huge ground plane, the lattice is laid again round it.
const ZOOM_BELOW: f32 = 0.125;

/// Toward the faces, edges and corners of a cube, the axes first.
static DIRECTIONS: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
    let cells = (0..27).map(|cell: i32| glam::IVec3::new(cell % 3, cell / 3 % 3, cell / 9) - 1);
    let mut offsets: Vec<_> = cells.filter(|offset| offset.length_squared() > 0).collect();
    offsets.sort_by_key(|offset| offset.length_squared());
    offsets.into_iter().map(|offset| offset.as_vec3().normalize()).collect()
});

pub struct FreeAir<'a> {
    room: &'a Room,
    bvh: &'a Bvh,
    lattice: Lattice,
    /// The box through which the lattice was laid.
    bounds: Bounds,
    is_air: Vec<bool>,
    is_enclosed: bool,
}

impl<'a> FreeAir<'a> {
    /// `bvh` must be that of the room's mesh.
    pub fn new(room: &'a Room, bvh: &'a Bvh) -> Result<Self, PlaceError> {
        let whole = Self::within(room, bvh, room.mesh.bounds())?;
        if whole.rough_volume_m3() < ZOOM_BELOW * whole.bounds.size().element_product() {
            let (air, margin) = (Bounds::around(whole.air_positions()), 2.0 * whole.lattice.step());
            let closer =
                Bounds { min: (air.min - margin).max(whole.bounds.min), max: (air.max + margin).min(whole.bounds.max) };
            return Self::within(room, bvh, closer);
        }
        Ok(whole)
    }

    fn within(room: &'a Room, bvh: &'a Bvh, bounds: Bounds) -> Result<Self, PlaceError> {
        let lattice = Lattice::new(&room.mesh, bounds);
        let air = Self { room, bvh, lattice, bounds, is_air: Vec::new(), is_enclosed: true };
        let is_in_furniture =
            |node| air.surface_around(air.lattice.position(node)).is_some_and(|at| air.is_furniture(at));
        let FoundAir { is_air, is_enclosed } = spaces::find_air(&air.lattice, is_in_furniture);
        if is_air.contains(&true) { Ok(Self { is_air, is_enclosed, ..air }) } else { Err(PlaceError::NoAir) }
    }

    /// That of the room's mesh.
    pub fn bvh(&self) -> &'a Bvh {
        self.bvh
    }

    /// Whether a point is in the room, and in nothing that stands there.
    pub fn contains(&self, point: Vec3) -> bool {
        // In the corner of a scan with holes, the nearest nodes may be those outside.
        let sees_air = |place: Vec3| {
            self.lattice.around(place).any(|(node, at)| self.is_air[node] && !self.bvh.is_blocked(place, at))
        };
        self.is_by_air_nodes(point) || self.bounds.holds(point) && self.in_sight(point, 1.5).any(sees_air)
    }

    /// About how far a point is from the nearest surface, up to `most_m`.
    pub fn clearance(&self, point: Vec3, most_m: f32) -> f32 {
        // Each ray starts just behind the point, or it would miss a surface on which the point lies.
        const BEHIND_M: f32 = 0.001;
        let along =
            |most_m: f32, &way: &Vec3| self.distance_along(point - BEHIND_M * way, way, most_m + BEHIND_M) - BEHIND_M;
        DIRECTIONS.iter().fold(most_m, along).clamp(0.0, most_m)
    }

    /// The volume to a few percent, at no cost. [`FreeAir::survey`] measures it closely.
    pub fn rough_volume_m3(&self) -> f32 {
        self.air_nodes().count() as f32 * self.lattice.step().element_product()
    }

    /// The share of the room's boundary that is missing. It is 0 for a closed room.
    pub fn open_share(&self) -> f32 {
        // A line of sight along an axis stands for the same area however long it is, so each counts once at each end.
        let (mut open, mut ends) = (0.0, 0.0);
        for axis in 0..3 {
            let area = self.lattice.step().element_product() / self.lattice.step()[axis];
            self.lattice.for_each_run(axis, |mut run, _| {
                if let Some(node) = run.find(|&node| self.is_air[node]) {
                    ends += 2.0 * area;
                    open += f32::from(2 - self.lattice.nodes[node].closed_ends[axis]) * area;
                }
            });
        }
        open / ends
    }

    fn is_by_air_nodes(&self, point: Vec3) -> bool {
        if !self.bounds.holds(point) {
            return !self.is_enclosed && point.is_finite();
        }
        // A point in a recess finer than the lattice sees no node, but can see somewhere that does.
        let mut places = std::iter::once(point).chain(self.in_sight(point, 4.0));
        places.find_map(|place| self.verdict_of_nodes(place)).unwrap_or(false)
    }

    /// Places all round a point that it can see, up to some lattice steps away.
    fn in_sight(&self, point: Vec3, steps: f32) -> impl Iterator<Item = Vec3> {
        let reach = steps * self.lattice.step().max_element();
        DIRECTIONS.iter().flat_map(move |&direction| {
            let free = self.distance_along(point, direction, reach);
            [0.3, 0.9].map(|share| point + share * free * direction)
        })
    }

    /// Whether the nearest of the nodes that a point sees round it is air, if it sees any.
    fn verdict_of_nodes(&self, point: Vec3) -> Option<bool> {
        self.lattice.around(point).find(|&(_, at)| !self.bvh.is_blocked(point, at)).map(|(node, _)| self.is_air[node])
    }

    fn distance_along(&self, point: Vec3, direction: Vec3, most_m: f32) -> f32 {
        self.bvh.nearest(point, direction, most_m).map_or(most_m, |hit| hit.distance)
    }

    /// The surface that most closely wraps a point, unless the point sees the outdoors.
    fn surface_around(&self, point: Vec3) -> Option<usize> {
        let hits = DIRECTIONS.iter().map(|&direction| self.bvh.nearest(point, direction, f32::MAX));
        let surfaces = hits.map(|hit| Some(self.room.mesh.triangles[hit?.triangle as usize].surface as usize));
        let surfaces: Vec<usize> = surfaces.collect::<Option<_>>()?;
        let count = |surface: usize| surfaces.iter().filter(|&&other| other == surface).count();
        surfaces.iter().copied().max_by_key(|&surface| count(surface) * if self.is_furniture(surface) { 3 } else { 1 })
    }

    fn is_furniture(&self, surface: usize) -> bool {
        self.room.surfaces[surface].class.is_some_and(|class| !class.is_shell())
    }

    fn air_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.is_air.len()).filter(|&node| self.is_air[node])
    }

    fn air_positions(&self) -> impl Iterator<Item = Vec3> {
        self.air_nodes().map(|node| self.lattice.position(node))
    }
}

/// Points that fill the unit square evenly however many are taken: the R2 sequence, from the plastic number.
fn evenly_spread(index: usize) -> glam::Vec2 {
    (0.5 + index as f64 * glam::DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2)).fract().as_vec2()
}

/// Points that are shown to people are given to the centimetre, so that they can be typed again exactly.
fn to_centimetres(point: Vec3) -> Vec3 {
    (point * 100.0).round() / 100.0 + 0.0
}
