//! Rectangles of the floor, the ceiling or a wall whose finish differs from the rest: a rug, a curtain, a panel.

use glam::{Vec2, Vec3, vec2};
use panaural_room::raycast::Bvh;
use panaural_room::{Class, Finish, Mesh, Section};

use super::reading::{Reading, read_on};
use super::{Shares, Viewpoints};
use crate::apertures::best_rectangle;
use crate::{Aperture, Model};

const CELL_M: f32 = 0.15;
const MOST_CELLS_ALONG: f32 = 64.0;
const MOST_ON_A_SURFACE: usize = 4;
/// A finish that absorbs like the rest of its surface is worth a name only if it is large.
const LEAST_M2: f32 = 0.7;
const LEAST_HARD_IN_HARD_M2: f32 = 2.0;
const LEAST_SIDE_M: f32 = 0.4;
/// A place counts for an inlay with the share of its finish less a half, and this is the least mean.
const LEAST_MEAN_SCORE: f32 = 0.15;
/// On a floor or ceiling, the share of its finish must be this much higher within an inlay than outside. Less is one
/// finish that is recognised better in some places than in others.
const LEAST_CONTRAST: f32 = 0.5;
/// Low, so that a rug goes on under the tripod and the table.
const UNSEEN_COST: f32 = 0.02;
const TAKEN: f32 = -1e6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    Floor,
    Ceiling,
    /// An index into the outline's edges.
    Wall(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inlay {
    pub place: Place,
    pub finish: Finish,
    /// Opposite corners: in plan, or along the wall and up it.
    pub span: [Vec2; 2],
}

#[derive(Clone, Copy)]
enum Cell {
    Seen(Reading),
    Unseen,
    /// By an aperture or another inlay, or outside the room.
    Taken,
}

/// `mesh` is the model's, which tells what the cameras could see.
pub(crate) fn find_inlays(model: &Model, mesh: &Mesh, viewpoints: &Viewpoints) -> Vec<Inlay> {
    let bvh = Bvh::new(mesh);
    let on = |place: Place| {
        let [start, end] = place.bounds(model);
        let counts = ((end - start) / CELL_M).ceil().clamp(Vec2::ONE, Vec2::splat(MOST_CELLS_ALONG));
        let size = (end - start) / counts;
        let corner = |column: usize, row: usize| start + size * vec2(column as f32, row as f32);
        let cell = |column: usize, row: usize| {
            let span = [corner(column, row), corner(column + 1, row + 1)];
            if !place.is_free(model, span) {
                return Cell::Taken;
            }
            let best = viewpoints.best(place.point(model, span[0].midpoint(span[1])), &bvh);
            let shares = best.and_then(|(index, direction)| viewpoints.0[index].1.toward(direction));
            shares.map_or(Cell::Unseen, |shares| Cell::Seen(read_on(place.class(), shares)))
        };
        let cells = (0..counts.x as usize).map(|column| (0..counts.y as usize).map(|row| cell(column, row)).collect());
        let found = rectangles(cells.collect(), size, place.class());
        let inlay =
            |(finish, [from, to]): Found| Inlay { place, finish, span: [corner(from.0, from.1), corner(to.0, to.1)] };
        found.into_iter().map(inlay).collect::<Vec<_>>()
    };
    let is_plane = |place: &Place| *place != Place::Ceiling || model.roof.is_none() && model.bay.is_none();
    Place::all(model).filter(is_plane).flat_map(on).collect()
}

/// A finish, with the column and row at which its rectangle starts, and those before which it ends.
type Found = (Finish, [(usize, usize); 2]);

fn rectangles(mut cells: Vec<Vec<Cell>>, cell_m: Vec2, class: Class) -> Vec<Found> {
    let areas_m2 = seen_areas(cells.iter().flatten(), cell_m);
    let ground = areas_m2.likeliest();
    let least_m2 = |finish: Finish| if finish.is_hard() && ground.is_hard() { LEAST_HARD_IN_HARD_M2 } else { LEAST_M2 };
    // Furniture that the depth missed stays in its surface's mix, since it does not lie where it is seen.
    let may_be_inlaid = |&finish: &Finish| {
        let is_furniture = finish == Finish::Upholstery || finish == Finish::Clutter && class != Class::Wall;
        finish != ground && !is_furniture && areas_m2[finish] > least_m2(finish) / 2.0
    };
    let mut found = Vec::new();
    while found.len() < MOST_ON_A_SURFACE {
        let best_for = |finish: Finish| {
            let score = |cell: &Cell| match cell {
                Cell::Seen(reading) => reading.weight * (reading.shares[finish] - 0.5),
                Cell::Unseen => -UNSEEN_COST,
                Cell::Taken => TAKEN,
            };
            let scores: Vec<Vec<f32>> = cells.iter().map(|column| column.iter().map(score).collect()).collect();
            let (sum, columns, rows) = best_rectangle(&scores);
            let size_m = cell_m * vec2(columns.len() as f32, rows.len() as f32);
            let inside = seen_areas(cells[columns.clone()].iter().flat_map(|column| &column[rows.clone()]), cell_m);
            let outside = Shares::from_fn(|other| areas_m2[other] - inside[other]).normalised();
            let stands_out = class == Class::Wall || inside.normalised()[finish] - outside[finish] > LEAST_CONTRAST;
            let is_clear = stands_out
                && sum > LEAST_MEAN_SCORE * (columns.len() * rows.len()) as f32
                && size_m.min_element() >= LEAST_SIDE_M
                && size_m.element_product() >= least_m2(finish);
            is_clear.then_some((sum, finish, columns, rows))
        };
        let candidates = Finish::ALL.into_iter().filter(may_be_inlaid).filter_map(best_for);
        let Some((_, finish, columns, rows)) = candidates.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        found.push((finish, [(columns.start, rows.start), (columns.end, rows.end)]));
        cells[columns].iter_mut().for_each(|column| column[rows.clone()].fill(Cell::Taken));
    }
    found
}

fn seen_areas<'a>(cells: impl Iterator<Item = &'a Cell>, cell_m: Vec2) -> Shares {
    let readings = cells.filter_map(|cell| if let Cell::Seen(reading) = cell { Some(reading) } else { None });
    readings.map(|reading| reading.shares * (reading.weight * cell_m.element_product())).sum()
}

impl Place {
    pub fn all(model: &Model) -> impl Iterator<Item = Self> + use<> {
        [Place::Floor, Place::Ceiling].into_iter().chain((0..model.layout.outline.corners.len()).map(Place::Wall))
    }

    pub fn class(self) -> Class {
        match self {
            Place::Floor => Class::Floor,
            Place::Ceiling => Class::Ceiling,
            Place::Wall(_) => Class::Wall,
        }
    }

    /// The point of the room at a point of this surface.
    pub fn point(self, model: &Model, at: Vec2) -> Vec3 {
        match self {
            Place::Floor => at.extend(0.0),
            Place::Ceiling => at.extend(model.height_m),
            Place::Wall(index) => wall(model, index).point(at.x).extend(at.y),
        }
    }

    fn bounds(self, model: &Model) -> [Vec2; 2] {
        match self {
            Place::Floor | Place::Ceiling => model.layout.outline.bounds().into(),
            Place::Wall(index) => [Vec2::ZERO, vec2(wall(model, index).length(), model.height_m)],
        }
    }

    fn is_free(self, model: &Model, [low, high]: [Vec2; 2]) -> bool {
        let (low, high) = (low + 0.003, high - 0.003);
        let overlaps = |from: Vec2, to: Vec2| from.cmplt(high).all() && to.cmpgt(low).all();
        let outline = &model.layout.outline;
        match self {
            Place::Floor | Place::Ceiling => {
                [low, high, low.with_x(high.x), low.with_y(high.y)].into_iter().all(|corner| outline.contains(corner))
                    && !outline.corners.iter().any(|&corner| overlaps(corner, corner))
            }
            Place::Wall(index) => {
                let covers = |Aperture { wall, along, heights, .. }: &Aperture| {
                    *wall == index && overlaps(vec2(along.start, heights.start), vec2(along.end, heights.end))
                };
                let is_above = |roof: &Section| roof.at(self.point(model, high).truncate()) < high.y;
                !model.apertures.iter().any(covers) && !model.roof.as_ref().is_some_and(is_above)
            }
        }
    }
}

fn wall(model: &Model, index: usize) -> panaural_room::Edge {
    model.layout.outline.edges().nth(index).expect("a wall is one of the outline's edges")
}
