//! The doorways between spaces, found where the sight lines of shared features pass through a wall.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Vec2, vec3};
use panaural_room::{Edge, Kind, Space, Thing};

use super::Placed;
use super::features::Height;
use super::link::Link;
use crate::Model;
use crate::assemble::space_name;
use crate::monocular::wall_toward;

const WIDTHS_M: Range<f32> = 0.7..2.4;
const USUAL_WIDTH_M: f32 = 0.9;
const HEIGHT_M: f32 = 2.05;
const THICKEST_WALL_M: f32 = 0.7;
const STEP_M: f32 = 0.01;
const LEAST_CROSSINGS: usize = 4;

/// One open door for each pair of spaces that see each other. Whatever else the models had in its place goes.
pub(super) fn cut(
    models: &mut [Model],
    space_of: &[Option<usize>],
    placed: &[Option<Placed>],
    links: &[Link],
) -> Vec<Thing> {
    // By pair of spaces: the wall of the first that each sight line crosses, and where.
    let mut crossings: BTreeMap<[usize; 2], Vec<(usize, f32)>> = BTreeMap::new();
    for link in links {
        let [Some((a, first)), Some((b, second))] = link.ends.map(|end| placed[end].zip(space_of[end])) else {
            continue;
        };
        let [own, other] = [first.min(second), first.max(second)];
        let (outline, beyond) = (&models[own].layout.outline, &models[other].layout.outline);
        for point in link.matches.iter().filter(|_| own != other).filter_map(|each| each.point([a, b])) {
            for camera in [a, b].map(|end| end.pose.place) {
                let (heading, distance) = (point.truncate() - camera).normalize_and_length();
                let Some((wall, reach)) = wall_toward(outline.edges(), camera, heading) else { continue };
                let (at, from) = (camera + reach * heading, outline.corners[wall]);
                if reach + THICKEST_WALL_M < distance && beyond.clearance(at) > -THICKEST_WALL_M {
                    crossings.entry([own, other]).or_default().push((wall, at.distance(from)));
                }
            }
        }
    }
    let mut doors = Vec::new();
    for (spaces, crossings) in crossings {
        let near = |&(wall, along): &(usize, f32)| {
            crossings.iter().filter(move |other| other.0 == wall && (other.1 - along).abs() < WIDTHS_M.end / 2.0)
        };
        let densest = crossings.iter().max_by_key(|each| near(each).count()).expect("there is a crossing");
        let mut along: Vec<f32> = near(densest).map(|each| each.1).collect();
        along.sort_by(f32::total_cmp);
        let edge = models[spaces[0]].layout.outline.edges().nth(densest.0).expect("it is the outline's");
        let seeing =
            placed.iter().zip(space_of).filter(|(_, space)| space.is_some_and(|space| spaces.contains(&space)));
        let clear = along[along.len() / 8]..along[along.len() - 1 - along.len() / 8];
        let found = jambs(edge, clear, &seeing.filter_map(|(each, _)| *each).collect::<Vec<_>>());
        let Some(span) = found.filter(|_| along.len() >= LEAST_CROSSINGS) else { continue };
        let height_m = spaces.iter().map(|&space| models[space].height_m - 0.1).fold(HEIGHT_M, f32::min);
        let middle = edge.point(span.start.midpoint(span.end));
        spaces.iter().for_each(|&space| clear_way(&mut models[space], middle, span.end - span.start));
        let (name, size) = (format!("door_{}", doors.len() + 1), vec3(span.end - span.start, height_m, 0.0));
        let on = Space::new(&space_name(spaces[0]), Vec::new(), 0.0).named(&format!("wall_{}", densest.0 + 1));
        doors.push(Thing {
            on: Some(on),
            open: 1.0,
            ..Thing::new(Kind::Door, name, middle.extend(height_m / 2.0), size)
        });
    }
    doors
}

/// The two places along the wall, either side of what is clear, at which the photos show the strongest upright lines.
fn jambs(wall: Edge, clear: Range<f32>, seeing: &[Placed]) -> Option<Range<f32>> {
    let line = |along: f32| -> (f32, f32) {
        let place = wall.point(along);
        let strength = |each: &Placed| {
            each.station.features.upright_line((place - each.pose.place).to_angle() - each.pose.yaw, Height::Low)
        };
        let sum: f32 = seeing.iter().map(|each| each.trust(place) * strength(each)).sum();
        (along, sum / seeing.iter().map(|each| each.trust(place)).sum::<f32>())
    };
    let outward = |from: f32, sense: f32| {
        let places = (0..(WIDTHS_M.end / STEP_M) as usize).map(move |step| from + sense * STEP_M * step as f32);
        places.filter(|along| (0.02..wall.length() - 0.02).contains(along)).map(line).collect::<Vec<_>>()
    };
    let (lefts, rights) = (outward(clear.start, -1.0), outward(clear.end, 1.0));
    let pairs = lefts.iter().flat_map(|left| rights.iter().map(move |right| (left.0..right.0, left.1 + right.1)));
    let score = |(span, strength): &(Range<f32>, f32)| strength - 3.0 * (span.end - span.start - USUAL_WIDTH_M).abs();
    pairs
        .filter(|(span, _)| WIDTHS_M.contains(&(span.end - span.start)))
        .max_by(|a, b| score(a).total_cmp(&score(b)))
        .map(|best| best.0)
}

fn clear_way(model: &mut Model, middle: Vec2, width_m: f32) {
    for (wall, edge) in model.layout.outline.edges().enumerate() {
        let (foot, along) = (edge.nearest(middle), edge.nearest(middle).distance(edge.from));
        if foot.distance(middle) < THICKEST_WALL_M {
            model.apertures.retain(|aperture| !aperture.meets(wall, &(along - width_m / 2.0..along + width_m / 2.0)));
            model.solids.retain(|solid| !solid.covers((foot + 0.2 * edge.inward()).extend(solid.centre.z)));
        }
    }
}
