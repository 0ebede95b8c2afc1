//! Which of a lattice's nodes are in the room's air.
//!
//! Linked nodes form spaces. The largest enclosed space is the room; the others are the insides of solids, or further
//! rooms behind closed doors. Where holes join the room to the outdoors, the two are parted by how enclosed they are.

use super::lattice::Lattice;
use crate::partition::Partition;

/// Of six directions. A room with no roof has five closed, and the yard of a U-shaped one three. The second figure is
/// for fragments, such as a scan of one corner.
const ENCLOSURE_THRESHOLDS: [f32; 2] = [3.5, 2.5];
/// If the stricter threshold keeps less than this share of what the laxer keeps, the mesh is such a fragment.
const LEAST_KEPT: f32 = 0.3;
const SMALLEST_SIDE_ROOM_M3: f32 = 8.0;
/// A solid shows the room two or more of its six sides, and a room next door shows it one.
const MOST_SHARED_BOUNDARY: f32 = 0.25;

/// Whether each node is in the air. `is_in_furniture` is asked about a few nodes of any space that may be a side room.
pub(super) fn find_air(lattice: &Lattice, is_in_furniture: impl Fn(usize) -> bool) -> Vec<bool> {
    let enclosure = mean_enclosure(lattice);
    let [strict, lax] = ENCLOSURE_THRESHOLDS;
    let count_above = |threshold: f32| enclosure.iter().filter(|&&value| value > threshold).count() as f32;
    let threshold = if count_above(strict) >= LEAST_KEPT * count_above(lax) { strict } else { lax };
    let is_enclosed: Vec<bool> = enclosure.iter().map(|&value| value > threshold).collect();

    let space_of = label_spaces(lattice, &is_enclosed);
    let mut sizes = vec![0u32; space_of.len()];
    (0..space_of.len()).filter(|&node| is_enclosed[node]).for_each(|node| sizes[space_of[node] as usize] += 1);
    let Some(main) = (0..sizes.len()).filter(|&space| sizes[space] > 0).max_by_key(|&space| sizes[space]) else {
        return is_enclosed;
    };
    let cell_m3 = lattice.step().element_product();
    let is_side_room = |space: usize| {
        let members = || (0..space_of.len()).filter(|&node| space_of[node] as usize == space);
        let mut spread = members().step_by((sizes[space] as usize / 4).max(1));
        members().map(|node| lattice.nodes[node].enclosure()).sum::<u32>() as f32 > 5.5 * sizes[space] as f32
            && shared_boundary(lattice, &space_of, space as u32, main as u32) < MOST_SHARED_BOUNDARY
            && !spread.all(&is_in_furniture)
    };
    let is_large =
        |space: usize| sizes[space] as f32 * cell_m3 >= SMALLEST_SIDE_ROOM_M3 && sizes[space] >= sizes[main] / 100;
    let is_room: Vec<bool> =
        (0..sizes.len()).map(|space| space == main || is_large(space) && is_side_room(space)).collect();
    space_of.iter().map(|&space| is_room[space as usize]).collect()
}

/// Each node's enclosure, averaged with all that it sees along the axes, so that being in line with holes counts little.
fn mean_enclosure(lattice: &Lattice) -> Vec<f32> {
    let mut means = vec![0.0; lattice.nodes.len()];
    for axis in 0..3 {
        lattice.for_each_run(axis, |run, _| {
            let total: u32 = run.clone().map(|node| lattice.nodes[node].enclosure()).sum();
            let third_of_mean = total as f32 / (3 * run.len()) as f32;
            run.for_each(|node| means[node] += third_of_mean);
        });
    }
    means
}

/// For each node, the least node that it is linked to through enclosed nodes.
fn label_spaces(lattice: &Lattice, is_enclosed: &[bool]) -> Vec<u32> {
    let mut spaces = Partition::new(is_enclosed.len());
    for axis in 0..3 {
        lattice.for_each_run(axis, |run, _| {
            let links = run.clone().zip(run.skip(1)).filter(|&(from, to)| is_enclosed[from] && is_enclosed[to]);
            links.for_each(|(from, to)| spaces.join(from, to));
        });
    }
    spaces.into_labels()
}

/// The share of a space's boundary that has the other space just behind it.
fn shared_boundary(lattice: &Lattice, space_of: &[u32], space: u32, other: u32) -> f32 {
    let (mut shared, mut whole) = (0, 0);
    for axis in 0..3 {
        lattice.for_each_run(axis, |mut run, next| {
            let sides = [run.next_back(), next].map(|node| node.map(|node| space_of[node]));
            whole += 2 * u32::from(sides[0] == Some(space));
            shared += u32::from(sides.contains(&Some(space)) && sides.contains(&Some(other)));
        });
    }
    shared as f32 / whole.max(1) as f32
}
