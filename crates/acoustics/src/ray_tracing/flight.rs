//! A ray's flight from one surface to the next, and flights side by side in packets.

use glam::Vec3;
use panaural_room::raycast::{LANES, Lanes, Mask, NO_TRIANGLE, Vectors};
use panaural_signal::{BAND_COUNT, PerBand};

use crate::image_sources::Branch;

/// In place of an earlier flight's number.
pub const FROM_SOURCE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Flight {
    pub origin: Vec3,
    pub direction: Vec3,
    /// Infinite if the ray leaves the room.
    pub length_m: f32,
    /// How far the sound had come before.
    pub start_m: f32,
    /// The share of an omnidirectional source's energy that it carries, were there no loss in the air.
    pub energy: PerBand,
    /// The one that it ends on.
    pub triangle: u32,
    /// The number, within the population, of the flight that it continues.
    pub earlier: u32,
    /// Whether it left the end of that flight by Lambert's law. Only a flight that is new knows.
    pub is_diffuse: bool,
    pub front: Front,
    /// The sound of a flight that follows an image source is a discrete arrival, and so no part of the late field.
    pub branch: Branch,
}

/// The wave front that a ray stands for.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Front {
    /// Mirrored in planes alone.
    Spherical,
    /// Mirrored alone, and at least once in a hollow curve.
    Gathered,
    Scattered,
}

impl Flight {
    /// Of no length yet.
    pub const fn leaving(origin: Vec3, direction: Vec3, start_m: f32, energy: PerBand) -> Self {
        Self {
            origin,
            direction,
            length_m: 0.0,
            start_m,
            energy,
            triangle: NO_TRIANGLE,
            earlier: FROM_SOURCE,
            is_diffuse: false,
            front: Front::Scattered,
            branch: Branch::NONE,
        }
    }
}

/// The fields of a [`Flight`] for each lane.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Packet {
    pub origin: Vectors,
    pub direction: Vectors,
    pub length_m: Lanes,
    pub start_m: Lanes,
    pub energy: [Lanes; BAND_COUNT],
    pub triangle: Lanes<u32>,
    pub earlier: Lanes<u32>,
    pub branch: Lanes<Branch>,
    pub is_diffuse: Lanes<u32>,
    pub front: Lanes<Front>,
}

impl Packet {
    /// Its flights have no energy, and never begin.
    pub fn empty() -> Self {
        Self {
            origin: Vectors::default(),
            direction: Vectors::default(),
            length_m: [0.0; LANES],
            start_m: [f32::INFINITY; LANES],
            energy: Default::default(),
            triangle: [NO_TRIANGLE; LANES],
            earlier: [FROM_SOURCE; LANES],
            branch: [Branch::NONE; LANES],
            is_diffuse: [0; LANES],
            front: [Front::Scattered; LANES],
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Flight {
        Flight {
            origin: self.origin.get(lane),
            direction: self.direction.get(lane),
            length_m: self.length_m[lane],
            start_m: self.start_m[lane],
            energy: self.energy_in(lane),
            triangle: self.triangle[lane],
            earlier: self.earlier[lane],
            is_diffuse: self.is_diffuse[lane] != 0,
            front: self.front[lane],
            branch: self.branch[lane],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, flight: &Flight) {
        self.origin.set(lane, flight.origin);
        self.direction.set(lane, flight.direction);
        (self.length_m[lane], self.start_m[lane]) = (flight.length_m, flight.start_m);
        for band in 0..BAND_COUNT {
            self.energy[band][lane] = flight.energy.0[band];
        }
        (self.triangle[lane], self.earlier[lane]) = (flight.triangle, flight.earlier);
        (self.is_diffuse[lane], self.front[lane], self.branch[lane]) =
            (flight.is_diffuse.into(), flight.front, flight.branch);
    }

    #[inline(always)]
    pub fn energy_in(&self, lane: usize) -> PerBand {
        let mut energy = PerBand::default();
        for band in 0..BAND_COUNT {
            energy.0[band] = self.energy[band][lane];
        }
        energy
    }

    #[inline(always)]
    pub fn end_of(&self, lane: usize) -> Vec3 {
        self.origin.get(lane) + self.length_m[lane] * self.direction.get(lane)
    }
}

/// A list of flights. The spare lanes of its last packet are empty.
#[derive(Clone, Default)]
pub struct Flights {
    pub packets: Vec<Packet>,
    len: usize,
}

impl Flights {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Becomes the flights of another list with these indices.
    #[inline(always)]
    pub fn pick(&mut self, from: &Self, indices: &[Lanes<u32>]) {
        self.packets.resize_with(indices.len(), Packet::empty);
        self.len = LANES * indices.len();
        for (packet, indices) in self.packets.iter_mut().zip(indices) {
            for (lane, &index) in indices.iter().enumerate() {
                packet.set(lane, &from.get(index as usize));
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Flight {
        self.packets[index / LANES].get(index % LANES)
    }

    #[inline(always)]
    pub fn push(&mut self, flight: &Flight) {
        if self.len.is_multiple_of(LANES) {
            self.packets.push(Packet::empty());
        }
        self.packets[self.len / LANES].set(self.len % LANES, flight);
        self.len += 1;
    }

    pub fn extend_from(&mut self, packet: &Packet, wanted: Mask) {
        wanted.for_each(|lane| self.push(&packet.get(lane)));
    }

    pub fn iter(&self) -> impl Iterator<Item = Flight> {
        (0..self.len).map(|index| self.get(index))
    }

    #[inline(always)]
    pub fn energy(&self) -> PerBand {
        let mut sums = [[0.0; LANES]; BAND_COUNT];
        for packet in &self.packets {
            for (sum, energy) in sums.as_flattened_mut().iter_mut().zip(packet.energy.as_flattened()) {
                *sum += energy;
            }
        }
        PerBand(sums.map(|lanes| lanes.iter().sum()))
    }

    #[inline(always)]
    pub fn scale(&mut self, factor: PerBand) {
        for packet in &mut self.packets {
            for (lanes, factor) in packet.energy.iter_mut().zip(factor.0) {
                lanes.iter_mut().for_each(|energy| *energy *= factor);
            }
        }
    }
}
