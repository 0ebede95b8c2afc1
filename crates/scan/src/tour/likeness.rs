//! Whether two positions see the same walls. A tiled ceiling or a row of windows matches in many poses, and colours in few.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::Placed;
use crate::monocular::wall_toward;

const COLUMNS: usize = 180;
const ROWS: usize = 8;
/// Furniture hides what is lower.
const LOWEST_M: f32 = 1.0;
/// In the logarithm, how far two scans' distances to one wall may differ.
const SLACK: f32 = 0.3;
/// Where one sees through the other's wall, a scan or the pose is wrong. Scans are so in up to this share of their view.
const MOST_PIERCED: f32 = 0.15;
/// Different walls often correlate by this much.
const CHANCE: f32 = 0.25;
/// Photos that are to be from near one spot must be alike in more. All places along a corridor are alike in the large, so
/// there the spot is wider. A corridor is so many times as long as it is wide.
const SAME_SPOT_M: f32 = 1.0;
const SAME_SPOT_IN_CORRIDOR_M: f32 = 2.2;
const CORRIDOR: f32 = 4.0;
const CHANCE_AT_SAME_SPOT: f32 = 0.6;
/// Positions in neighbouring rooms share less of their view than this, which is too little to judge by.
const THROUGH_DOORWAY: f32 = 0.09;

/// The factor on the score of a link between the two.
pub(super) fn likeness(ends: [Placed; 2]) -> f32 {
    let (outlines, mut colours, mut pierced) = (ends.map(|end| end.outline()), Vec::new(), 0);
    for (own, column) in (0..2).flat_map(|own| (0..COLUMNS).map(move |column| (own, column))) {
        let (from, other) = (ends[own].pose.place, ends[1 - own].pose.place);
        let heading = Vec2::from_angle(TAU * column as f32 / COLUMNS as f32);
        let Some((wall, reach)) = wall_toward(outlines[own].edges(), from, heading) else { continue };
        let (place, inward) = (from + reach * heading, outlines[own].edges().nth(wall).map(|edge| edge.inward()));
        let (back, distance) = (place - other).normalize_and_length();
        let faces_other = inward.is_some_and(|inward| inward.dot(back) < -0.15);
        let Some((_, seen)) = wall_toward(outlines[1 - own].edges(), other, back).filter(|_| faces_other) else {
            continue;
        };
        pierced += usize::from((seen / distance).ln() > SLACK);
        if (seen / distance).ln().abs() <= SLACK {
            let top_m = ends[own].on_shell(Vec3::Z * ends[own].station.model.height_m).z;
            colours.extend((0..ROWS).map(|row| {
                let point = place.extend(LOWEST_M + (top_m - LOWEST_M) * (row as f32 + 0.5) / ROWS as f32);
                ends.map(|end| {
                    end.station.features.colour(end.rotation().conjugate() * (point - end.position()).normalize())
                })
            }));
        }
    }
    // Rails and shadows run along all walls alike, so each row is held against its own mean.
    let columns = colours.len() / ROWS;
    for (row, end) in (0..ROWS).flat_map(|row| [(row, 0), (row, 1)]) {
        let mean = colours.iter().skip(row).step_by(ROWS).map(|pair| pair[end]).sum::<Vec3>() / columns as f32;
        colours.iter_mut().skip(row).step_by(ROWS).for_each(|pair| pair[end] -= mean);
    }
    // Hue says more than brightness, which gloss and exposure change.
    let stressed = |colour: Vec3| colour - 0.7 * colour.element_sum() / 3.0;
    let product =
        |a: usize, b: usize| -> f32 { colours.iter().map(|pair| stressed(pair[a]).dot(stressed(pair[b]))).sum() };
    let correlation = product(0, 1) / (product(0, 0) * product(1, 1)).sqrt().max(f32::MIN_POSITIVE);
    let (way, apart_m) = (ends[1].pose.place - ends[0].pose.place).normalize_and_length();
    let is_in_corridor = |end: usize| {
        let reach_m =
            |way: Vec2| wall_toward(outlines[end].edges(), ends[end].pose.place, way).map_or(0.0, |wall| wall.1);
        let [along_m, across_m] = [way, way.perp()].map(|way| reach_m(way) + reach_m(-way));
        along_m > CORRIDOR * across_m
    };
    let spot_m = if (0..2).any(is_in_corridor) { SAME_SPOT_IN_CORRIDOR_M } else { SAME_SPOT_M };
    let chance = if apart_m < spot_m { CHANCE_AT_SAME_SPOT } else { CHANCE };
    let [shared, pierced] = [columns, pierced].map(|count| count as f32 / (2 * COLUMNS) as f32);
    let by_colour =
        if shared + pierced < THROUGH_DOORWAY { 1.0 } else { ((correlation - chance) / CHANCE).clamp(0.0, 1.6) };
    by_colour * (2.0 - pierced / MOST_PIERCED).clamp(0.0, 1.0)
}
