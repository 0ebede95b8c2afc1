//! The volumetric receiver, which turns rays into an echogram.
//!
//! The mean energy density in a region is the energy of the rays times the length of their paths through it, over
//! its volume. The region is the part of a ball around the listener that the listener can see, so no sound passes
//! through walls and none is lost beside them. The ball grows with time, as the field gets more even.

use std::f32::consts::PI;

use glam::Vec3;
use panaural_room::raycast::{LANES, Lanes, Mask, Vectors};
use panaural_signal::{PerBand, vectorised};
use panaural_spatial::{LateField, Sector};

use super::LONGEST_RESPONSE_S;
use super::flight::{FROM_SOURCE, Flights, Front, Packet};
use crate::image_sources::Branch;
use crate::scene::{Mirror, Scene};
use crate::sphere;

/// The ball's radius over the length of the path: each image source then sends as many rays through it. Against
/// 0.1, this halves the variance of the level in boxes, and moves its mean by 0.03 dB at most.
const RADIUS_PER_PATH: f32 = 0.15;
/// The ball stops growing at the median distance to the surfaces round the listener, so that it does not reach far
/// through a door into a louder room; but within these shares of the room's size.
const LARGEST_RADIUS_IN_SIZES: [f32; 2] = [0.15, 0.5];
/// Sound that a curve has gathered is counted in a ball of so many wavelengths, which gives a perfect focus the level of
/// Kirchhoff's integral. A smaller ball than the second would be hit by too few rays.
const FOCUS_IN_WAVELENGTHS: f32 = 0.4;
const SMALLEST_FOCUS_M: f32 = 0.25;
const SIGHT_LINES: usize = 512;
const RADIUS_STEPS: usize = 32;
/// Each bin is spread over this share of its time to either side. That raises the level at -30 dB by under 0.05 dB.
const SMOOTHING: f64 = 0.03;
/// The field ends where this share of each band's energy is still to come: -66 dB.
const INAUDIBLE: f64 = 2.5e-7;
/// Among more planes, nearly every point lies behind one.
const MOST_PLANES: usize = 24;
/// A face may lie this far from its plane.
const BESIDE_PLANE_M: f32 = 0.002;
/// A line of sight passes a face at its very end, so it is drawn this much further.
const BEYOND_M: f32 = 3e-4;

/// The part of a flight that lies in the ball.
struct Chord {
    length_m: f32,
    /// How far the wave front has come when it passes the listener.
    path_m: f32,
    radius: f32,
}

/// The chords of a packet.
#[derive(Default)]
struct Passages {
    length_m: Lanes,
    path_m: Lanes,
    radius: Lanes,
    /// The length of the way through a point of the chord to the listener.
    reached_m: Lanes,
    heard: Mask,
}

impl Passages {
    #[inline(always)]
    fn chord(&self, lane: usize) -> Chord {
        Chord { length_m: self.length_m[lane], path_m: self.path_m[lane], radius: self.radius[lane] }
    }
}

#[derive(Clone)]
pub struct Receiver<'a> {
    scene: &'a Scene,
    position: Vec3,
    largest_radius: f32,
    /// For even steps of the radius from 0, the share of the ball that is in sight.
    share_in_sight: [f32; RADIUS_STEPS + 1],
    /// Those that cut the ball, if they are few: each one's normal toward the listener, and its offset along that. A point
    /// before them all is in sight.
    planes: Option<Vec<(Vec3, f32)>>,
    /// The length of the shortest reflected path so far. No energy is put before it.
    shortest_m: f32,
    field: LateField,
}

impl<'a> Receiver<'a> {
    /// `shortest_m` is the length of the shortest reflected path that is known.
    pub fn new(scene: &'a Scene, position: Vec3, shortest_m: f32) -> Self {
        let [least_m, most_m] = LARGEST_RADIUS_IN_SIZES.map(|share| share * scene.size_m);
        let free = |direction| scene.bvh.nearest(position, direction, most_m).map_or(most_m, |hit| hit.distance);
        let mut free_m: Vec<f32> = sphere::spiral(SIGHT_LINES).map(free).collect();
        let largest_radius = free_m.select_nth_unstable_by(SIGHT_LINES / 2, f32::total_cmp).1.max(least_m);
        let per_m3: [f32; RADIUS_STEPS + 1] =
            std::array::from_fn(|step| (largest_radius * step as f32 / RADIUS_STEPS as f32).powi(-3));
        let mut share_in_sight = [0.0; RADIUS_STEPS + 1];
        for cube in free_m.iter().map(|free_m| free_m.powi(3)) {
            for (share, per_m3) in share_in_sight.iter_mut().zip(per_m3) {
                *share += (cube * per_m3).min(1.0) / SIGHT_LINES as f32;
            }
        }
        let cutting = |mirror: &Mirror| {
            let normal = mirror.normal * mirror.height_of(position).signum();
            (mirror.height_of(position).abs() < largest_radius)
                .then(|| (normal, normal.dot(mirror.anchor) + BESIDE_PLANE_M))
        };
        let planes = Some(Vec::from_iter(scene.mirrors.iter().filter_map(cutting)))
            .filter(|planes| planes.len() <= MOST_PLANES && scene.faces.iter().all(|face| face.mirror.is_some()));
        Self { scene, position, largest_radius, share_in_sight, planes, shortest_m, field: LateField::default() }
    }

    pub fn hear_all(&mut self, flights: &Flights) {
        flights.packets.iter().for_each(|packet| self.hear(packet, Mask::of(|lane| packet.start_m[lane].is_finite())));
    }

    /// Adds the late sound of the lanes that are `new`.
    pub fn hear(&mut self, packet: &Packet, new: Mask) {
        vectorised(
            #[inline(always)]
            || {
                let passages = self.passages(packet, new.and(Mask::of(|lane| packet.branch[lane] == Branch::NONE)));
                let mut sectors = [Sector::of(Vec3::X); LANES];
                (0..LANES).for_each(|lane| sectors[lane] = Sector::of(-packet.direction.get(lane)));
                let bins_per_m = (LateField::BIN_S as f32 * self.scene.speed_of_sound).recip();
                for lane in passages.heard {
                    let chord = passages.chord(lane);
                    self.shortest_m = self.shortest_m.min(passages.reached_m[lane]);
                    let energy = match packet.front[lane] {
                        Front::Gathered => packet.energy_in(lane) * self.weights_in_focus(packet, lane),
                        _ => packet.energy_in(lane) * self.weight(&chord),
                    };
                    self.field.add_in((chord.path_m * bins_per_m) as u32 as usize, sectors[lane], energy);
                }
            },
        );
    }

    /// For each flight that is heard: its number, the length of its path, and what its energy is multiplied by, air aside.
    pub fn catches(&self, flights: &Flights) -> Vec<(usize, f32, f32)> {
        let mut catches = Vec::new();
        for (packet, first) in flights.packets.iter().zip((0..).step_by(LANES)) {
            let passages = self.passages(packet, Mask::of(|lane| packet.earlier[lane] != FROM_SOURCE));
            let catch = |lane: usize| (first + lane, passages.path_m[lane], self.weight(&passages.chord(lane)));
            catches.extend(passages.heard.map(catch));
        }
        catches
    }

    #[inline(always)]
    fn passages(&self, packet: &Packet, wanted: Mask) -> Passages {
        let (mut passages, mut points) = (Passages::default(), Vectors::default());
        for lane in 0..LANES {
            let (chord, start_m) = self.chord(self.largest_radius, packet, lane);
            (passages.length_m[lane], passages.path_m[lane], passages.radius[lane]) =
                (chord.length_m, chord.path_m, chord.radius);
            // One point, drawn evenly from the chord by the flight's own last digits, decides whether it is in sight.
            let direction = packet.direction.get(lane);
            let draw = (direction.x.to_bits().wrapping_mul(0x9E37_79B9) >> 8) as i32 as f32 / (1 << 24) as f32;
            let along_m = start_m + draw * chord.length_m;
            let point = packet.origin.get(lane) + along_m * direction;
            points.set(lane, point);
            passages.reached_m[lane] = packet.start_m[lane] + along_m + point.distance(self.position);
        }
        let passing = wanted.and(Mask::of(|lane| passages.length_m[lane] > 0.0));
        let mut in_sight = if self.planes.is_some() { passing } else { Mask::default() };
        for &(normal, offset) in self.planes.iter().flatten() {
            in_sight = in_sight.and(Mask::of(|lane| normal.dot(points.get(lane)) >= offset));
        }
        passages.heard = passing;
        for lane in passing.without(in_sight) {
            if self.scene.bvh.is_blocked(self.position, points.get(lane).move_towards(self.position, -BEYOND_M)) {
                passages.heard = passages.heard.without(Mask::only(lane));
            }
        }
        passages
    }

    /// With how far along the flight it starts.
    #[inline(always)]
    fn chord(&self, largest_radius: f32, packet: &Packet, lane: usize) -> (Chord, f32) {
        let (offset, direction) = (self.position - packet.origin.get(lane), packet.direction.get(lane));
        // The wave front that the ray stands for passes the listener when the ray comes closest.
        let closest_m = offset.dot(direction);
        let path_m = packet.start_m[lane] + closest_m;
        let radius = (RADIUS_PER_PATH * path_m).max(0.0).min(largest_radius);
        let half_chord = (radius * radius - offset.cross(direction).length_squared()).max(0.0).sqrt();
        let (start_m, end_m) = ((closest_m - half_chord).max(0.0), (closest_m + half_chord).min(packet.length_m[lane]));
        (Chord { length_m: end_m - start_m, path_m, radius }, start_m)
    }

    #[inline(never)]
    fn weights_in_focus(&self, packet: &Packet, lane: usize) -> PerBand {
        self.scene.wavelengths.map(|wavelength| {
            let radius = (FOCUS_IN_WAVELENGTHS * wavelength).max(SMALLEST_FOCUS_M).min(self.largest_radius);
            self.weight(&self.chord(radius, packet, lane).0).max(0.0)
        })
    }

    /// A source whose gain is 1 at 1 m sends out 4π in all.
    #[inline(always)]
    fn weight(&self, chord: &Chord) -> f32 {
        4.0 * PI * chord.length_m / self.volume_in_sight(chord.radius)
    }

    #[inline(always)]
    fn volume_in_sight(&self, radius: f32) -> f32 {
        let steps = radius / self.largest_radius * RADIUS_STEPS as f32;
        let step = (steps as u32 as usize).min(RADIUS_STEPS - 1);
        let [inner, outer] = [self.share_in_sight[step], self.share_in_sight[step + 1]];
        4.0 / 3.0 * PI * radius.powi(3) * (inner + (steps - step as f32) * (outer - inner))
    }

    /// What it has heard so far, by bin, without the loss in the air.
    pub fn energy(&self) -> &[PerBand] {
        self.field.energy()
    }

    /// The field of all that this and these copies of it heard.
    pub fn joined(mut self, copies: impl IntoIterator<Item = Self>) -> LateField {
        for copy in copies {
            self.field.merge(&copy.field);
            self.shortest_m = self.shortest_m.min(copy.shortest_m);
        }
        let bin_m = LateField::BIN_S as f32 * self.scene.speed_of_sound;
        let bins = self.field.energy_mut();
        *bins = smoothed(bins, (self.shortest_m / bin_m).ceil() as usize);
        for (bin, energy) in bins.iter_mut().enumerate() {
            *energy = *energy * self.scene.through_air((bin as f32 + 0.5) * bin_m);
        }
        bins.truncate(audible_length(bins).min((f64::from(LONGEST_RESPONSE_S) / LateField::BIN_S) as usize));
        self.field
    }
}

/// Spreads each bin evenly over its neighbours from `first` on, which keeps the sum.
fn smoothed(bins: &[PerBand], first: usize) -> Vec<PerBand> {
    // The steps of the result are summed from the faint end, where the rounding of loud bins must not reach.
    let mut steps: Vec<PerBand<f64>> = Vec::new();
    for (bin, energy) in bins.iter().enumerate().filter(|(_, energy)| energy.max() > 0.0) {
        let bin = bin.max(first);
        let reach = 1 + (SMOOTHING * bin as f64) as usize;
        let (start, end) = (bin.saturating_sub(reach).max(first), bin + reach + 1);
        let level = energy.map(|energy| f64::from(energy) / (end - start) as f64);
        steps.resize(steps.len().max(end + 1), PerBand::default());
        steps[end] = steps[end].zip_with(level, |step, level| step + level);
        steps[start] = steps[start].zip_with(level, |step, level| step - level);
    }
    let mut result = vec![PerBand::default(); steps.len().saturating_sub(1)];
    let mut level = PerBand::<f64>::default();
    for bin in (first..result.len()).rev() {
        level = level.zip_with(steps[bin + 1], |level, step| level + step);
        result[bin] = level.map(|level| level.max(0.0) as f32);
    }
    result
}

fn audible_length(bins: &[PerBand]) -> usize {
    let add = |sum: PerBand<f64>, energy: &PerBand| sum.zip_with(*energy, |sum, energy| sum + f64::from(energy));
    let total = bins.iter().fold(PerBand::default(), add);
    let mut to_come = PerBand::default();
    let last = bins.iter().rposition(|energy| {
        to_come = add(to_come, energy);
        to_come.0.iter().zip(total.0).any(|(&to_come, total)| to_come > INAUDIBLE * total)
    });
    last.map_or(0, |last| last + 1)
}
