//! A higher bay in a low ceiling, such as a lantern or the well of a gallery.

use glam::Vec2;
use panaural_room::{Kind, Thing};

use crate::apertures::best_rectangle;
use crate::layout::{Layout, find_walls};
use crate::sight::Sight;

const CELLS: usize = 32;
const LEAST_POINTS: usize = 4;
const LEAST_HEADROOM_M: f32 = 0.3;
/// The points of a cell, and the cells of a level, lie within this share of their height. Rails and lamps do not.
const FLAT: f32 = 0.03;
/// Of the low ceiling's height. Less is the depth of beams.
const LEAST_RISE: f32 = 0.2;
/// Of the plan, the share that must show on the low level, on the high one, and on both.
const LEAST_SHARES: [f32; 3] = [0.25, 0.05, 0.5];

/// From under a bay, its rim passes for the top of the walls. If a low ceiling goes on beyond `rim`, these are the true walls.
pub(crate) fn walls_round_bay(sight: &Sight, rim: &Layout) -> Option<Layout> {
    let upper =
        sight.cloud.known().step_by(29).filter(|sample| sample.is_measured() && sample.point.z > LEAST_HEADROOM_M);
    let beyond = upper.clone().map(|sample| sample.point).filter(|point| {
        point.z < sight.storey.above && rim.clearance(point.truncate()) < -sight.storey.tolerance(point.length())
    });
    let mut heights: Vec<f32> = beyond.map(|point| point.z).collect();
    heights.sort_by(f32::total_cmp);
    // The walls under the low ceiling are among them.
    let &above = heights.get(heights.len() * 3 / 4).filter(|_| heights.len() > upper.count() / 10)?;
    let wider = find_walls(&Sight { storey: sight.storey.with_ceiling(above), ..*sight }, None).closed().ok()?;
    find_bay(sight, &wider).map(|_| wider)
}

/// The height of the low ceiling, and the bay.
pub(crate) fn find_bay(sight: &Sight, layout: &Layout) -> Option<(f32, Thing)> {
    let (min, max) = layout.outline.bounds();
    let cell_m = (max - min) / CELLS as f32;
    let mut heights = vec![Vec::new(); CELLS * CELLS];
    for sample in sight.cloud.known().step_by(3).filter(|sample| sample.is_measured() && sample.point.z > 0.0) {
        let place = sample.point.truncate();
        if layout.clearance(place) > sight.storey.tolerance(sample.point.length()) {
            let cell = ((place - min) / cell_m).as_usizevec2().min([CELLS - 1; 2].into());
            heights[cell.x * CELLS + cell.y].push(sight.storey.below + sample.point.z);
        }
    }
    let level_of = |heights: &mut Vec<f32>| {
        heights.sort_by(f32::total_cmp);
        let [low, median, high] = [1, 4, 7].map(|eighths| heights.get(eighths * heights.len() / 8).copied());
        median.filter(|median| {
            heights.len() >= LEAST_POINTS && high.zip(low).is_some_and(|(high, low)| high - low < 2.0 * FLAT * median)
        })
    };
    let levels: Vec<Option<f32>> = heights.iter_mut().map(level_of).collect();
    let is_at = |own: f32, level: f32| (own / level - 1.0).abs() < FLAT;
    let cells_at = |level: f32| levels.iter().flatten().filter(move |&&own| is_at(own, level));
    let commonest = |may_be: &dyn Fn(f32) -> bool| {
        let level = levels
            .iter()
            .flatten()
            .copied()
            .filter(|&level| may_be(level))
            .max_by_key(|&level| cells_at(level).count())?;
        Some(cells_at(level).sum::<f32>() / cells_at(level).count() as f32)
    };
    let first = commonest(&|_| true)?;
    let second = commonest(&|level| (level / first).ln().abs() > LEAST_RISE.ln_1p())?;
    let (low_m, high_m) = (first.min(second), first.max(second));
    let [low, high] = [low_m, high_m]
        .map(|level| cells_at(level).count() as f32 * cell_m.element_product() / layout.outline.area_m2());
    if [low, high, low + high].iter().zip(LEAST_SHARES).any(|(share, least)| *share < least) {
        return None;
    }
    // The bay's rim hides part of it, so it reaches as far as no low ceiling shows.
    let score = |level: &Option<f32>| match *level {
        Some(own) if is_at(own, high_m) => 1.0,
        Some(own) if is_at(own, low_m) => -1.0,
        _ => 0.05,
    };
    let scores: Vec<Vec<f32>> = levels.chunks(CELLS).map(|column| column.iter().map(score).collect()).collect();
    let (_, columns, rows) = best_rectangle(&scores);
    let [from, to] = [(columns.start, rows.start), (columns.end, rows.end)]
        .map(|(x, y)| min + cell_m * Vec2::new(x as f32, y as f32));
    // Half of the cells on its edge hold the rim, and none may touch a wall.
    let size = to - from - cell_m;
    Some((low_m, Thing::new(Kind::Bay, "", from.midpoint(to).extend(low_m), size.extend(high_m - low_m))))
}
