//! The closed rooms of a mesh that has several.

use glam::Vec3;

use super::FreeAir;
use crate::Bounds;

/// From how many of a room's lowest nodes its floor is sounded.
const SOUNDINGS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Round the room's nodes.
    nodes: Bounds,
    /// The level of its lowest floor.
    bottom_m: f32,
}

impl FreeAir {
    /// The air of each closed room by itself, the main room first. Most meshes have one.
    pub fn closed_rooms(&self) -> Vec<Self> {
        let numbers = (0..self.extents.len() as u16).filter(|&number| self.only.is_none_or(|only| only == number));
        numbers.map(|number| self.confined_to(number)).collect()
    }

    /// The air of the closed room that holds a point, or else of the main room.
    pub fn closed_room_at(&self, point: Option<Vec3>) -> Self {
        self.confined_to(self.only.or_else(|| self.room_of(point?)).unwrap_or(0))
    }

    /// The air of the closed room in which the room's own source, listener or camera is, or else of the main one.
    pub fn in_use(&self) -> Self {
        self.confined_to(self.only.unwrap_or_else(|| self.number_in_use()))
    }

    /// Objects are all in the closed room that is in use.
    pub fn holds_objects(&self) -> bool {
        self.only.is_none_or(|only| only == self.number_in_use())
    }

    fn number_in_use(&self) -> u16 {
        let named = ["source", "listener"].into_iter().find_map(|name| self.room.positions.get(name).copied());
        let point = named.or(self.room.camera.as_ref().map(|camera| camera.position));
        point.and_then(|point| self.room_of(point)).unwrap_or(0)
    }

    pub fn closed_room_count(&self) -> usize {
        self.extents.len()
    }

    /// The place among [`closed_rooms`](Self::closed_rooms) of the one that holds a point.
    pub fn closed_room_number(&self, point: Vec3) -> Option<usize> {
        self.room_of(point).map(usize::from)
    }

    /// As [`closed_room_number`](Self::closed_room_number), but quicker: recesses finer than the lattice count as outside.
    pub fn closed_room_plainly_at(&self, point: Vec3) -> Option<usize> {
        self.bounds.holds(point).then(|| self.room_of_nearest_node(point))??.map(usize::from)
    }

    /// A box that holds the air.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The level of the lowest floor of the closed room that holds a point, if the point is in the air.
    pub fn bottom_at(&self, point: Vec3) -> Option<f32> {
        self.room_of(point).map(|number| self.extents[usize::from(number)].bottom_m)
    }

    fn confined_to(&self, number: u16) -> Self {
        match self.extents[..] {
            [_] => self.clone(),
            _ => {
                let bounds = self.with_margin(self.extents[usize::from(number)].nodes);
                Self { only: Some(number), bounds, ..self.clone() }
            }
        }
    }

    pub(super) fn measure_extents(&self) -> Vec<Extent> {
        // By room: the box round its nodes, and those of its lowest layer. Nodes come layer by layer, from below.
        let mut rooms: Vec<(Bounds, Vec<usize>)> = Vec::new();
        let mut node = 0;
        for run in self.room_numbers.chunks(self.lattice.row_length()).flat_map(|row| row.chunk_by(|a, b| a == b)) {
            let nodes = node..node + run.len();
            node = nodes.end;
            let Some(number) = run[0].map(usize::from) else { continue };
            rooms.resize_with(rooms.len().max(number + 1), || (Bounds::around([]), Vec::new()));
            let ((bounds, lowest), first) = (&mut rooms[number], self.lattice.position(nodes.start));
            *bounds = Bounds { min: bounds.min.min(first), max: bounds.max.max(self.lattice.position(nodes.end - 1)) };
            if first.z == bounds.min.z {
                lowest.extend(nodes);
            }
        }
        let floor_under = |point: Vec3| point.z - self.distance_along(point, Vec3::NEG_Z, point.z - self.bounds.min.z);
        let extent = |(nodes, lowest): (Bounds, Vec<usize>)| {
            let soundings = self.lattice.spread_among(&lowest, SOUNDINGS).into_iter().map(floor_under);
            Extent { nodes, bottom_m: soundings.fold(f32::MAX, f32::min) }
        };
        rooms.into_iter().map(extent).collect()
    }
}
