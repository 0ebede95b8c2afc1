//! Which of a lattice's nodes are in the room's air.
//!
//! Linked nodes form spaces. The largest enclosed space in which a person could stand is the main room, unless it is a
//! wall of another or the ground under it. The others are the insides of solids, or further rooms behind closed doors.
//! Where holes join a room to the outdoors, the two are parted by how enclosed they are.

use glam::Vec3;
use panaural_sets::DisjointSets;

use super::FreeAir;
use super::lattice::Lattice;
use crate::Enclosure;

/// Of six directions. A room with no roof has five closed, and the yard of a U-shaped one three. The second figure is
/// for scans with many holes.
const ENCLOSURE_THRESHOLDS: [f32; 2] = [3.5, 2.5];
/// A space is a room if it is this large, or fills this share of the mesh's box.
const SMALLEST_ROOM_M3: f32 = 8.0;
const SMALLEST_ROOM_SHARE: f32 = 0.1;
/// Among solid walls a smaller space is no cupboard, so a bathroom counts.
const SMALLEST_WALLED_ROOM_M3: f32 = 4.0;
/// A solid shows the room two or more of its six sides, and a room next door shows it one.
const MOST_SHARED_BOUNDARY: f32 = 0.25;
/// From how many of its nodes a space is looked at.
const PROBES: usize = 16;

pub(super) struct FoundAir {
    /// For each node, the number of its room, if it is in the air. The main room is 0, and the others follow by size.
    pub rooms: Vec<Option<u16>>,
    /// False for a fragment, such as a scan of one corner. It has no outside: all but its solids is air.
    pub is_enclosed: bool,
}

/// The nodes above some enclosure, in linked groups.
struct Spaces {
    /// For each node, the least node of its space.
    labels: Vec<u32>,
    /// Those with more than one node.
    spaces: Vec<Space>,
}

#[derive(Clone, Copy)]
struct Space {
    label: u32,
    node_count: f32,
    enclosure: f32,
}

/// `air` has its lattice, and no rooms yet.
pub(super) fn find_air(air: &FreeAir) -> FoundAir {
    let is_outdoors = air.room.enclosure == Enclosure::Outdoors;
    if !is_outdoors && air.lattice.is_one_closed_space() {
        return FoundAir { rooms: vec![Some(0); air.lattice.nodes.len()], is_enclosed: true };
    }
    let enclosure = mean_enclosure(&air.lattice);
    for threshold in ENCLOSURE_THRESHOLDS.into_iter().filter(|_| !is_outdoors) {
        let found = Spaces::above(threshold, &air.lattice, &enclosure);
        // A space that is barely above the threshold is only the core of the room.
        if let Some(main) = found.main_room(air, threshold).filter(|main| main.enclosure >= threshold + 1.0) {
            return FoundAir { rooms: found.numbered(&found.with_side_rooms(air, main)), is_enclosed: true };
        }
    }
    let found = Spaces::above(f32::MIN, &air.lattice, &enclosure);
    // Outdoors, the last node is in the sky.
    let spaces = found.spaces.iter().copied().filter(|space| !is_outdoors || found.labels.last() == Some(&space.label));
    let largest = spaces.max_by(|a, b| a.node_count.total_cmp(&b.node_count));
    FoundAir { rooms: found.numbered(largest.as_slice()), is_enclosed: false }
}

/// Each node's enclosure, averaged with all that it sees along the axes, so that being in line with holes counts little.
fn mean_enclosure(lattice: &Lattice) -> Vec<f32> {
    let smoothed = |values: Vec<f32>| {
        let mut means = vec![0.0; values.len()];
        for axis in 0..3 {
            lattice.for_each_run(axis, |run, _| {
                let third_of_mean = run.clone().map(|node| values[node]).sum::<f32>() / (3 * run.len()) as f32;
                run.for_each(|node| means[node] += third_of_mean);
            });
        }
        means
    };
    // Twice, since the node's own lines may be just those that pass through holes.
    let means = smoothed(smoothed(lattice.nodes.iter().map(|node| node.enclosure() as f32).collect()));
    // Before a gap in a wall a node sees much of the room, but has neither its floor nor its ceiling.
    let is_beside = lattice.lines_beside_mesh().into_iter().cycle();
    means.into_iter().zip(is_beside).map(|(mean, is_beside)| if is_beside { 0.0 } else { mean }).collect()
}

impl Spaces {
    fn above(threshold: f32, lattice: &Lattice, enclosure: &[f32]) -> Self {
        let mut partition = DisjointSets::new(enclosure.len());
        for axis in 0..3 {
            lattice.for_each_run(axis, |run, _| {
                for (from, to) in run.clone().zip(run.skip(1)) {
                    if enclosure[from] > threshold && enclosure[to] > threshold {
                        partition.join(from, to);
                    }
                }
            });
        }
        let labels = partition.into_labels();
        let mut totals = vec![(0u32, 0u32); labels.len()];
        for (&label, node) in labels.iter().zip(&lattice.nodes) {
            let (count, enclosure) = &mut totals[label as usize];
            (*count, *enclosure) = (*count + 1, *enclosure + node.enclosure());
        }
        let space = |(label, (count, total)): (u32, (u32, u32))| {
            (count > 1).then(|| Space { label, node_count: count as f32, enclosure: total as f32 / count as f32 })
        };
        Self { labels, spaces: (0..).zip(totals).filter_map(space).collect() }
    }

    fn main_room(&self, air: &FreeAir, threshold: f32) -> Option<Space> {
        let smallest = SMALLEST_ROOM_M3 / air.lattice.step().element_product();
        let smallest = smallest.min(SMALLEST_ROOM_SHARE * self.labels.len() as f32);
        let mut large: Vec<Space> = self.spaces.iter().copied().filter(|space| space.node_count >= smallest).collect();
        // The steep weight lets a closed corridor win against the larger courtyard that it runs round.
        let weight = |space: &Space| space.node_count * (space.enclosure - threshold + 0.5).powi(3);
        large.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let with_probes = |&space: &Space| {
            let probes = (space.enclosure >= threshold + 1.0).then(|| self.probes(&air.lattice, &space))?;
            air.standing_width_m(&probes).map(|_| (space, probes))
        };
        let roomy: Vec<(Space, Vec<Vec3>)> = large.iter().filter_map(with_probes).collect();
        let walled = roomy.iter().map(|(_, probes)| probes).find(|probes| air.has_solid_walls(probes));
        let main = roomy.iter().find(|(_, probes)| walled.is_none_or(|walled| !air.is_structure_of(probes, walled)));
        main.map(|(space, _)| space).or(large.first()).copied()
    }

    fn with_side_rooms(&self, air: &FreeAir, main: Space) -> Vec<Space> {
        let main_probes = self.probes(&air.lattice, &main);
        let is_walled = air.has_solid_walls(&main_probes);
        let smallest_m3 = if is_walled { SMALLEST_WALLED_ROOM_M3 } else { SMALLEST_ROOM_M3 };
        let smallest = (smallest_m3 / air.lattice.step().element_product()).max(main.node_count / 100.0);
        let may_be_room = |space: &&Space| {
            space.label != main.label && space.node_count >= smallest && space.enclosure > main.enclosure - 0.5
        };
        let with_width = |&space: &Space| {
            let probes = self.probes(&air.lattice, &space);
            let width_m = air.standing_width_m(&probes)?;
            let is_solid = probes.iter().all(|&point| air.is_in_furniture(point))
                || is_walled && air.is_structure_of(&probes, &main_probes);
            (!is_solid).then_some((width_m, space))
        };
        let mut candidates: Vec<(f32, Space)> = self.spaces.iter().filter(may_be_room).filter_map(with_width).collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut rooms = vec![main];
        for (_, space) in candidates {
            // A thick wall may run along many rooms. Among sheets, so may a corridor, and only the main room counts.
            let neighbours = if is_walled { &rooms[..] } else { &rooms[..1] };
            if self.shared_boundary(air, &space, neighbours) < MOST_SHARED_BOUNDARY {
                rooms.push(space);
            }
        }
        rooms[1..].sort_by(|a, b| b.node_count.total_cmp(&a.node_count));
        rooms
    }

    /// Points that are spread through a space.
    fn probes(&self, lattice: &Lattice, space: &Space) -> Vec<Vec3> {
        let members: Vec<usize> = (0..self.labels.len()).filter(|&node| self.labels[node] == space.label).collect();
        lattice.spread_among(&members, PROBES)
    }

    /// For each node, the place of its space among `rooms`.
    fn numbered(&self, rooms: &[Space]) -> Vec<Option<u16>> {
        let mut numbers = vec![None; self.labels.len()];
        rooms.iter().zip(0..=u16::MAX).for_each(|(room, number)| numbers[room.label as usize] = Some(number));
        self.labels.iter().map(|&label| numbers[label as usize]).collect()
    }

    /// The share of a space's boundary that is a single face with one of the `others` behind it.
    fn shared_boundary(&self, air: &FreeAir, space: &Space, others: &[Space]) -> f32 {
        let (mut shared, mut whole) = (0, 0);
        let is_own = |node: usize| self.labels[node] == space.label;
        let is_other = |node: usize| others.iter().any(|other| other.label == self.labels[node]);
        for axis in 0..3 {
            air.lattice.for_each_run(axis, |mut run, next| {
                let last = run.next_back();
                whole += 2 * u32::from(last.is_some_and(is_own));
                shared += u32::from(last.zip(next).is_some_and(|(last, next)| {
                    (is_own(last) && is_other(next) || is_own(next) && is_other(last))
                        && air.is_one_face_between(air.lattice.position(last), air.lattice.position(next))
                }));
            });
        }
        shared as f32 / whole as f32
    }
}
