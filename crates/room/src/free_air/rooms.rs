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
        let mut rooms: Vec<Vec<usize>> = Vec::new();
        for (node, number) in self.room_numbers.iter().enumerate() {
            let Some(number) = number.map(usize::from) else { continue };
            rooms.resize_with(rooms.len().max(number + 1), Vec::new);
            rooms[number].push(node);
        }
        let extent = |nodes: Vec<usize>| {
            // Nodes come layer by layer, from below.
            let layer_of = |node: usize| self.lattice.place(node).z;
            let lowest = &nodes[..nodes.partition_point(|&node| layer_of(node) == layer_of(nodes[0]))];
            let floor_under =
                |point: Vec3| point.z - self.distance_along(point, Vec3::NEG_Z, point.z - self.bounds.min.z);
            Extent {
                bottom_m: self
                    .lattice
                    .spread_among(lowest, SOUNDINGS)
                    .into_iter()
                    .map(floor_under)
                    .fold(f32::MAX, f32::min),
                nodes: Bounds::around(nodes.iter().map(|&node| self.lattice.position(node))),
            }
        };
        rooms.into_iter().map(extent).collect()
    }
}
