//! Which of a lattice's nodes are in the room's air.
//!
//! Linked nodes form spaces. The largest enclosed space is the room; the others are the insides of solids, or further
//! rooms behind closed doors. Where holes join the room to the outdoors, the two are parted by how enclosed they are.

use super::lattice::Lattice;
use crate::partition::Partition;

/// Of six directions. A room with no roof has five closed, and the yard of a U-shaped one three. The second figure is
/// for scans with many holes.
const ENCLOSURE_THRESHOLDS: [f32; 2] = [3.5, 2.5];
/// A space is a room if it is this large, or fills this share of the mesh's box.
const SMALLEST_ROOM_M3: f32 = 8.0;
const SMALLEST_ROOM_SHARE: f32 = 0.1;
/// A solid shows the room two or more of its six sides, and a room next door shows it one.
const MOST_SHARED_BOUNDARY: f32 = 0.25;

pub(super) struct FoundAir {
    /// For each node.
    pub is_air: Vec<bool>,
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

/// `is_in_furniture` is asked about a few nodes of any space that may be a side room.
pub(super) fn find_air(lattice: &Lattice, is_in_furniture: impl Fn(usize) -> bool) -> FoundAir {
    let enclosure = mean_enclosure(lattice);
    let smallest_room = SMALLEST_ROOM_M3 / lattice.step().element_product();
    let smallest_main = smallest_room.min(SMALLEST_ROOM_SHARE * enclosure.len() as f32);
    for threshold in ENCLOSURE_THRESHOLDS {
        let found = Spaces::above(threshold, lattice, &enclosure);
        // The steep weight lets a closed corridor win against the larger courtyard that it runs round.
        let weight = |space: &Space| space.node_count * (space.enclosure - threshold + 0.5).powi(3);
        let rooms = found.spaces.iter().filter(|space| space.node_count >= smallest_main);
        let Some(main) = rooms.max_by(|a, b| weight(a).total_cmp(&weight(b))) else { continue };
        // A space that is barely above the threshold is only the core of the room.
        if main.enclosure < threshold + 1.0 {
            continue;
        }
        let is_side_room = |space: &Space| {
            space.node_count >= smallest_room.max(main.node_count / 100.0)
                && space.enclosure > main.enclosure - 0.5
                && found.shared_boundary(lattice, space, main) < MOST_SHARED_BOUNDARY
                && !found.members(space).step_by(space.node_count as usize / 4 + 1).all(&is_in_furniture)
        };
        let rooms = found.spaces.iter().filter(|space| space.label == main.label || is_side_room(space));
        return FoundAir { is_air: found.union(rooms), is_enclosed: true };
    }
    let found = Spaces::above(f32::MIN, lattice, &enclosure);
    let largest = found.spaces.iter().max_by(|a, b| a.node_count.total_cmp(&b.node_count));
    FoundAir { is_air: found.union(largest), is_enclosed: false }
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
    smoothed(smoothed(lattice.nodes.iter().map(|node| node.enclosure() as f32).collect()))
}

impl Spaces {
    fn above(threshold: f32, lattice: &Lattice, enclosure: &[f32]) -> Self {
        let mut partition = Partition::new(enclosure.len());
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

    fn members(&self, space: &Space) -> impl Iterator<Item = usize> {
        (0..self.labels.len()).filter(move |&node| self.labels[node] == space.label)
    }

    /// For each node, whether it is in one of `spaces`.
    fn union<'a>(&self, spaces: impl IntoIterator<Item = &'a Space>) -> Vec<bool> {
        let mut is_chosen = vec![false; self.labels.len()];
        spaces.into_iter().for_each(|space| is_chosen[space.label as usize] = true);
        self.labels.iter().map(|&label| is_chosen[label as usize]).collect()
    }

    /// The share of a space's boundary that has the other space just behind it.
    fn shared_boundary(&self, lattice: &Lattice, space: &Space, other: &Space) -> f32 {
        let (mut shared, mut whole) = (0, 0);
        for axis in 0..3 {
            lattice.for_each_run(axis, |mut run, next| {
                let sides = [run.next_back(), next].map(|node| node.map(|node| self.labels[node]));
                whole += 2 * u32::from(sides[0] == Some(space.label));
                shared += u32::from(sides.contains(&Some(space.label)) && sides.contains(&Some(other.label)));
            });
        }
        shared as f32 / whole as f32
    }
}
