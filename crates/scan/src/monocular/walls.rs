//! The walls' distances and the ceiling's height, from where the walls meet floor and ceiling.
//!
//! The ceiling's edge is seldom hidden, and gives the plan up to its scale. The floor's edge, where it shows, then gives
//! the scale, since the camera's height above the floor is known.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use panaural_room::Edge;

use super::boundaries::Boundaries;
use crate::layout::{BIN, BINS, COLUMNS, Run, azimuth_of, cheapest_chain, distance_of};

// The costs are in the units of the layout's chain. A wall that is wholly wrong costs about a quarter in each column.
/// For each unit of a boundary's negative log probability in a column. Neighbouring columns err alike, so it is small.
pub(crate) const BOUNDARY_COST: f32 = 0.03;
/// Where the photo leaves a wall's distance open, as in the dark, the nearer one wins by this for each bin.
const COST_PER_BIN: f32 = 0.0003;
/// Decides where the floor's edge shows nowhere.
const USUAL_HEIGHT: HeightPrior = HeightPrior { height_m: 2.9, cost: 3.0 };
/// A taped height decides unless the photo clearly contradicts it, as it does if the camera's height was a guess.
const TAPED_HEIGHT_COST: f32 = 200.0;
/// The ceiling's height above the camera is sought between these.
const LEAST_HEADROOM_M: f32 = 0.2;
const MOST_HEADROOM_M: f32 = 16.0;
/// So many headrooms are tried, which differ by at least this in their logarithm.
const CANDIDATES: usize = 3;
const OTHER_HEADROOM: f32 = 0.12;
/// Among those, a plan with more walls must fit better by this much for each.
const WALL_COST: f32 = 0.7;
/// A plan is a rival of the best if its height differs by this in the logarithm, and it costs no more than this more.
const RIVAL_HEIGHT: f32 = 0.1;
const RIVAL_COST: f32 = 1.0;
/// Below this negative log probability, a boundary is likelier at its row than at any row taken by chance.
const FITTING_COST: f32 = 5.4;
/// The last fit moves each wall by up to a bin, in so many steps.
const FINE_STEPS: i32 = 5;

pub(super) struct Found {
    pub walls: Walls,
    /// Another height of the room that fits the photo nearly as well.
    pub rival_height_m: Option<f32>,
    /// The share of the columns in which the walls meet the ceiling where the photo shows it.
    pub fitting_share: f32,
}

pub(super) struct Walls {
    runs: Vec<Run>,
    pub below_m: f32,
    above_m: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct HeightPrior {
    height_m: f32,
    /// For each unit of the squared logarithm of the ratio to that height.
    cost: f32,
}

impl HeightPrior {
    pub fn new(taped_m: Option<f32>) -> Self {
        taped_m.map_or(USUAL_HEIGHT, |height_m| Self { height_m, cost: TAPED_HEIGHT_COST })
    }

    pub fn of(self, height_m: f32) -> f32 {
        self.cost * (height_m / self.height_m).ln().powi(2)
    }
}

struct Search<'a> {
    boundaries: &'a Boundaries,
    prior: HeightPrior,
    axis: f32,
    below_m: f32,
}

pub(super) fn find_walls(boundaries: &Boundaries, axis: f32, below_m: f32, taped_height_m: Option<f32>) -> Found {
    let search = Search { boundaries, prior: HeightPrior::new(taped_height_m), axis, below_m };
    let by_ceiling = search.chained(&[1.0], 0);
    let longest = by_ceiling.runs.iter().max_by(|a, b| a.columns().total_cmp(&b.columns()));
    let start = longest.map_or(0, |run| (run.from + run.to) as usize / 2 % COLUMNS);
    // Where the ceiling's edge was mistaken, the floor's fits at a wrong scale, so several are followed up.
    let candidates = search.headrooms(&by_ceiling).into_iter().take(CANDIDATES).map(|above_m| {
        let walls = search.refined(search.refined(search.chained(&[above_m, -below_m], start)));
        (search.cost(&walls), walls)
    });
    let mut candidates: Vec<(f32, Walls)> = candidates.collect();
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (least, walls) = candidates.remove(0);
    let is_other = |other: &&(f32, Walls)| (other.1.height_m() / walls.height_m()).ln().abs() > RIVAL_HEIGHT;
    let rival = candidates.iter().find(is_other).filter(|(cost, _)| cost - least < RIVAL_COST);
    let fits = |(column, reach_m): &(usize, f32)| boundaries.cost(*column, walls.above_m / reach_m) < FITTING_COST;
    let fitting_share = walls.reaches().into_iter().enumerate().filter(fits).count() as f32 / COLUMNS as f32;
    Found { rival_height_m: rival.map(|(_, other)| other.height_m()), fitting_share, walls }
}

impl Search<'_> {
    /// Of a wall in one column, by its boundaries at these heights above the camera.
    fn column_cost(&self, column: usize, reach_m: f32, levels_m: &[f32]) -> f32 {
        BOUNDARY_COST * levels_m.iter().map(|level_m| self.boundaries.cost(column, level_m / reach_m)).sum::<f32>()
    }

    fn height_cost(&self, above_m: f32) -> f32 {
        self.prior.of(self.below_m + above_m)
    }

    /// The first of the levels is the ceiling's.
    fn chained(&self, levels_m: &[f32], start: usize) -> Walls {
        let cost = |column, bin: usize| {
            self.column_cost(column, distance_of(bin as f32), levels_m) + COST_PER_BIN * bin as f32
        };
        let costs: Vec<[f32; BINS]> = (0..COLUMNS).map(|column| std::array::from_fn(|bin| cost(column, bin))).collect();
        let runs = cheapest_chain(&costs, start, COLUMNS / 4, Some(self.axis));
        Walls { runs, below_m: self.below_m, above_m: levels_m[0] }
    }

    /// Fits each wall's distance more finely than the chain's bins, and then the scale.
    fn refined(&self, mut walls: Walls) -> Walls {
        let levels_m = [walls.above_m, -walls.below_m];
        let cost = |run: &Run| -> f32 {
            let in_column = |at: usize| self.column_cost(at % COLUMNS, run.point(at as f32 + 0.5).length(), &levels_m);
            (run.from as usize..run.to as usize).map(in_column).sum()
        };
        for run in &mut walls.runs {
            let factors = (-FINE_STEPS..=FINE_STEPS).map(|step| 1.0 + BIN * step as f32 / FINE_STEPS as f32);
            let moved =
                factors.map(|factor| Run { distance: run.distance * factor, ..*run }).map(|run| (cost(&run), run));
            *run = moved.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are steps").1;
        }
        walls.scaled(self.headrooms(&walls)[0])
    }

    /// The heights of the ceiling above the camera at which the scaled plan fits the floor's edge, the best first.
    fn headrooms(&self, walls: &Walls) -> Vec<f32> {
        let reaches = walls.reaches();
        let cost = |above_m: f32| {
            self.all_round(&reaches, &[-self.below_m * walls.above_m / above_m]) + self.height_cost(above_m)
        };
        let all = std::iter::successors(Some(LEAST_HEADROOM_M), |headroom| Some(headroom * (1.0 + BIN / 4.0)));
        let mut all: Vec<_> =
            all.take_while(|&headroom| headroom < MOST_HEADROOM_M).map(|headroom| (cost(headroom), headroom)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut distinct: Vec<f32> = Vec::new();
        for (_, headroom) in all {
            if distinct.iter().all(|other| (headroom / other).ln().abs() > OTHER_HEADROOM) {
                distinct.push(headroom);
            }
        }
        distinct
    }

    fn all_round(&self, reaches: &[f32], levels_m: &[f32]) -> f32 {
        reaches.iter().enumerate().map(|(column, &reach_m)| self.column_cost(column, reach_m, levels_m)).sum()
    }

    fn cost(&self, walls: &Walls) -> f32 {
        self.all_round(&walls.reaches(), &[walls.above_m, -walls.below_m])
            + WALL_COST * walls.runs.len() as f32
            + self.height_cost(walls.above_m)
    }
}

impl Walls {
    fn height_m(&self) -> f32 {
        self.below_m + self.above_m
    }

    /// In plan.
    pub fn reach(&self, azimuth: f32) -> f32 {
        let (first, last) = (&self.runs[0], &self.runs[self.runs.len() - 1]);
        let edge = first.from + ((azimuth + PI) / TAU * COLUMNS as f32 - first.from).rem_euclid(COLUMNS as f32);
        self.runs.iter().find(|run| edge < run.to).unwrap_or(last).point(edge).length()
    }

    /// To the bare room's surface, along a unit direction.
    pub fn distance(&self, direction: Vec3) -> f32 {
        let level_m = if direction.z > 0.0 { self.above_m } else { self.below_m };
        (self.reach(direction.truncate().to_angle()) / direction.truncate().length()).min(level_m / direction.z.abs())
    }

    /// Scales the plan and the ceiling together, which keeps the ceiling's edge where it is in the photo.
    fn scaled(&self, above_m: f32) -> Self {
        let runs = self.runs.iter().map(|&run| Run { distance: run.distance * above_m / self.above_m, ..run });
        Self { runs: runs.collect(), above_m, below_m: self.below_m }
    }

    fn reaches(&self) -> Vec<f32> {
        (0..COLUMNS).map(|column| self.reach(azimuth_of(column as f32))).collect()
    }
}

/// The index of the first of the walls that is met from a point along a unit heading, and its distance.
pub(crate) fn wall_toward(walls: impl Iterator<Item = Edge>, origin: Vec2, heading: Vec2) -> Option<(usize, f32)> {
    let met = walls.enumerate().filter_map(|(index, wall)| {
        let (offset, span) = (wall.from - origin, wall.to - wall.from);
        let [distance, share] = [span, heading].map(|other| offset.perp_dot(other) / heading.perp_dot(span));
        (distance > 0.0 && (0.0..=1.0).contains(&share)).then_some((index, distance))
    });
    met.min_by(|a, b| a.1.total_cmp(&b.1))
}
