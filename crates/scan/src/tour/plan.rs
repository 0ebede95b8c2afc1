//! One floor plan from those of several positions.
//!
//! The walls that they saw are gathered on lines, which cut the plan into cells. Each position votes for the cells that it
//! sees, and against those behind its walls.

use std::collections::HashMap;

use glam::{Vec2, vec2};
use panaural_room::{Edge, Outline, plan_bounds};

use super::Placed;
use crate::monocular::wall_toward;

/// An edge that is seen at a flatter angle than this cosine only joins what hides to what is hidden.
const GRAZING: f32 = 0.06;
/// So near to a camera there is surely air.
const STOOD_M: f32 = 1.0;
const SQUARE: f32 = 0.09;
/// Two sightings are of one wall within this many metres, and this share of their distance.
const SAME_WALL: (f32, f32) = (0.15, 0.06);
/// A cell's sides of the lines are the bits of one number.
const MOST_LINES: usize = 128;
/// In square metres of sure floor, for each metre of outline where a wall was seen and where none was.
const WALL_COSTS_M: [f32; 2] = [0.01, 0.15];
/// The vote on floor that nobody saw, beside 1 for sure floor.
const UNSEEN: f32 = -0.1;
/// A smaller step in a wall is more likely an error between positions.
const LEAST_STEP_M: f32 = 0.3;
pub(super) const THINNEST_WALL_M: f32 = 0.08;

struct Line {
    /// Toward the room.
    normal: Vec2,
    offset: f32,
    weight: f32,
    seen: Vec<Edge>,
}

#[derive(Clone)]
struct Cell {
    /// Anticlockwise, each with the line on which the edge from it lies, unless that is the frame.
    corners: Vec<(Vec2, Option<usize>)>,
    sides: u128,
}

/// `others` stand in other spaces, of which `taken` have their plans already.
pub(super) fn fuse(own: &[Placed], others: &[Placed], taken: &[Outline]) -> Option<Outline> {
    let with_outline = |placed: &[Placed]| -> Vec<Outline> { placed.iter().map(Placed::outline).collect() };
    let (outlines, other_outlines) = (with_outline(own), with_outline(others));
    let (min, max) = plan_bounds(outlines.iter().flat_map(|outline| outline.corners.iter().copied()));
    let walled: Vec<Outline> = taken.iter().map(|outline| outline.with_walls_moved(|_| THINNEST_WALL_M)).collect();
    let is_near = |edge: &Edge| edge.from.min(edge.to).cmplt(max).all() && edge.from.max(edge.to).cmpgt(min).all();
    let bounding = |edge: Edge| Line {
        normal: -edge.inward(),
        offset: -edge.inward().dot(edge.from),
        weight: 0.0,
        seen: vec![edge],
    };
    let lines = walled.iter().flat_map(Outline::edges).filter(is_near).map(bounding).chain(gather(own, &outlines));
    let lines: Vec<Line> = lines.take(MOST_LINES).collect();

    let frame = [min - 0.5, vec2(max.x + 0.5, min.y - 0.5), max + 0.5, vec2(min.x - 0.5, max.y + 0.5)];
    let whole = vec![Cell { corners: frame.map(|corner| (corner, None)).into(), sides: 0 }];
    let cells = lines
        .iter()
        .enumerate()
        .fold(whole, |cells, (index, line)| cells.iter().flat_map(|cell| cell.split(line, index)).collect());
    let vote = |place: Vec2| {
        let (mut sum, mut total) = (0.0, 0.02);
        let claims = others.iter().zip(&other_outlines).filter(|(_, outline)| outline.contains(place));
        let against = claims.map(|(placed, _)| -placed.trust(place));
        for weight in
            own.iter().zip(&outlines).map(|(placed, outline)| weight_of(placed, outline, place)).chain(against)
        {
            (sum, total) = (sum + weight, total + weight.abs());
        }
        (sum + 0.02 * UNSEEN) / total
    };
    let gain = |cell: &Cell| {
        if walled.iter().any(|outline| outline.contains(cell.middle())) { f32::MIN } else { cell.integral(vote) }
    };
    let edges = boundary(&cells, &cells.iter().map(gain).collect::<Vec<_>>(), &lines);
    let exact = Outline::new(largest_ring(edges)?.corners, 0.005);
    let is_valid = |outline: &Outline| {
        outline.is_simple() && outline.area_m2() > 0.5 && taken.iter().all(|other| !outline.overlaps(other, 0.005))
    };
    Some(without_steps(exact, is_valid)).filter(is_valid)
}

fn weight_of(placed: &Placed, outline: &Outline, place: Vec2) -> f32 {
    let (heading, distance) = (place - placed.pose.place).normalize_and_length();
    match wall_toward(outline.edges(), placed.pose.place, heading) {
        _ if outline.contains(place) => placed.trust(place) + f32::from(distance < STOOD_M),
        Some((wall, reach)) => {
            let cosine = outline.edges().nth(wall).map_or(0.0, |edge| edge.inward().dot(heading).abs());
            -cosine.sqrt() * placed.trust(placed.pose.place + reach * heading)
                / (1.0 + ((distance - reach) / 2.0).powi(2))
        }
        None => 0.0,
    }
}

/// The surest first.
fn gather(own: &[Placed], outlines: &[Outline]) -> Vec<Line> {
    let mut sightings = Vec::new();
    for (placed, edge) in
        own.iter().zip(outlines).flat_map(|(placed, outline)| outline.edges().map(move |edge| (placed, edge)))
    {
        let (camera, angle) = (placed.pose.place, edge.inward().to_angle());
        let (nearest, quarter) = (edge.nearest(camera), std::f32::consts::FRAC_PI_2);
        let square = quarter * (angle / quarter).round();
        let normal = if (angle - square).abs() < SQUARE { Vec2::from_angle(square).round() } else { edge.inward() };
        let trust: f32 =
            (0..8).map(|step| placed.trust(edge.from.lerp(edge.to, (step as f32 + 0.5) / 8.0)).powi(2)).sum();
        if (camera - nearest).normalize().dot(edge.inward()) > GRAZING {
            let line = Line { normal, offset: normal.dot(nearest), weight: trust * edge.length(), seen: vec![edge] };
            sightings.push((line, nearest, SAME_WALL.0 + SAME_WALL.1 * normal.dot(camera - nearest)));
        }
    }
    sightings.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));
    let mut lines: Vec<Line> = Vec::new();
    for (sighting, nearest, tolerance_m) in sightings {
        let gap = |line: &Line| line.normal.dot(nearest) - line.offset;
        let alike =
            lines.iter_mut().filter(|line| line.normal.dot(sighting.normal) > 0.99 && gap(line).abs() < tolerance_m);
        match alike.min_by(|a, b| gap(a).abs().total_cmp(&gap(b).abs())) {
            Some(line) => {
                line.weight += sighting.weight;
                line.offset += gap(line) * sighting.weight / line.weight;
                line.seen.extend(sighting.seen);
            }
            None => lines.push(sighting),
        }
    }
    lines
}

impl Cell {
    fn edges(&self) -> impl Iterator<Item = (Edge, Option<usize>)> {
        let next = self.corners.iter().cycle().skip(1);
        self.corners.iter().zip(next).map(|(&(from, line), &(to, _))| (Edge { from, to }, line))
    }

    fn middle(&self) -> Vec2 {
        self.corners.iter().map(|corner| corner.0).sum::<Vec2>() / self.corners.len() as f32
    }

    fn split(&self, line: &Line, index: usize) -> impl Iterator<Item = Cell> + use<> {
        let part = |sense: f32| {
            let mut corners = Vec::new();
            for (Edge { from, to }, own) in self.edges() {
                let [start, end] = [from, to].map(|point| sense * (line.normal.dot(point) - line.offset));
                corners.extend((start > 0.0).then_some((from, own)));
                if (start > 0.0) != (end > 0.0) {
                    corners.push((from.lerp(to, start / (start - end)), if start > 0.0 { Some(index) } else { own }));
                }
            }
            (corners.len() > 2).then_some(Cell { corners, sides: self.sides | u128::from(sense > 0.0) << index })
        };
        [1.0, -1.0].map(part).into_iter().flatten()
    }

    fn integral(&self, of: impl Fn(Vec2) -> f32) -> f32 {
        let middle = self.middle();
        let over = |(Edge { from, to }, _): (Edge, _)| {
            let area_m2 = (from - middle).perp_dot(to - middle) / 2.0;
            let count = (area_m2 / 0.1).ceil().clamp(1.0, 24.0);
            let place = |at: f32| middle.lerp(from.lerp(to, (0.5 + 0.618 * at).fract()), ((at + 0.5) / count).sqrt());
            area_m2 / count * (0..count as usize).map(|at| of(place(at as f32))).sum::<f32>()
        };
        self.edges().map(over).sum()
    }
}

/// Takes each cell in or leaves it out for as long as that pays, and returns the edges round those that are in.
fn boundary(cells: &[Cell], gains: &[f32], lines: &[Line]) -> Vec<Edge> {
    let by_sides: HashMap<u128, usize> = cells.iter().enumerate().map(|(index, cell)| (cell.sides, index)).collect();
    let beyond = |cell: &Cell, line: Option<usize>| by_sides.get(&(cell.sides ^ 1 << line?)).copied();
    let cost = |edge: Edge, line: Option<usize>, sides: u128| {
        let middle = edge.from.midpoint(edge.to);
        let is_seen = |line: usize| {
            sides >> line & 1 == 1 && lines[line].seen.iter().any(|seen| seen.nearest(middle).distance(middle) < 0.6)
        };
        edge.length() * WALL_COSTS_M[usize::from(!line.is_some_and(is_seen))]
    };
    let mut is_in: Vec<bool> = gains.iter().map(|&gain| gain > 0.0).collect();
    for (index, cell) in (0..4).flat_map(|_| cells.iter().enumerate()) {
        let saving = |(edge, line)| match beyond(cell, line).filter(|&other| is_in[other]) {
            Some(other) => cost(edge, line, cells[other].sides),
            None => -cost(edge, line, cell.sides),
        };
        is_in[index] = gains[index] + cell.edges().map(saving).sum::<f32>() > 0.0;
    }
    let edges = cells
        .iter()
        .zip(&is_in)
        .filter(|(_, is_in)| **is_in)
        .flat_map(|(cell, _)| cell.edges().map(move |edge| (cell, edge)));
    edges
        .filter(|(cell, (_, line))| beyond(cell, *line).is_none_or(|other| !is_in[other]))
        .map(|(_, (edge, _))| edge)
        .collect()
}

fn largest_ring(mut edges: Vec<Edge>) -> Option<Outline> {
    edges.retain(|edge| edge.length() > 1e-4);
    let mut rings = Vec::new();
    while let Some(mut last) = edges.pop() {
        let mut corners = vec![last.from];
        // Where two parts touch at a corner, the leftmost way keeps to one of them.
        let leftness = |last: Edge, next: &Edge| last.along().angle_to(next.along());
        while let Some((at, _)) = (edges.iter().enumerate().filter(|(_, next)| next.from.distance(last.to) < 1e-3))
            .max_by(|a, b| leftness(last, a.1).total_cmp(&leftness(last, b.1)))
        {
            last = edges.swap_remove(at);
            corners.push(last.from);
        }
        rings.push(Outline { corners });
    }
    rings.into_iter().max_by(|a, b| a.area_m2().total_cmp(&b.area_m2()))
}

/// Removes each short wall by moving the shorter of its neighbours, where the outline stays valid.
fn without_steps(outline: Outline, is_valid: impl Fn(&Outline) -> bool) -> Outline {
    let (edges, count) = (Vec::from_iter(outline.edges()), outline.corners.len());
    let mut short: Vec<usize> = (0..count).filter(|&at| count > 4 && edges[at].length() < LEAST_STEP_M).collect();
    short.sort_by(|&a, &b| edges[a].length().total_cmp(&edges[b].length()));
    let without = |at: usize| {
        let mut sides = [((at + count - 1) % count, edges[at].to), ((at + 1) % count, edges[at].from)];
        sides.sort_by(|a, b| edges[a.0].length().total_cmp(&edges[b.0].length()));
        sides.map(|(side, onto)| {
            let outward_m = (edges[side].from - onto).dot(edges[side].inward());
            Outline::new(outline.with_walls_moved(|wall| if wall == side { outward_m } else { 0.0 }).corners, 0.005)
        })
    };
    match short.into_iter().flat_map(without).find(|simpler| simpler.corners.len() < count && is_valid(simpler)) {
        Some(simpler) => without_steps(simpler, is_valid),
        None => outline,
    }
}
