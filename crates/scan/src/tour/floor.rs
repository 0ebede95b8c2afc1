//! How far apart two cameras are, by the pattern of the floor between them.
//!
//! The cameras' height is known, so each photo gives a plan of the floor that is true to scale. Furniture hides the foot of the
//! walls, and makes a room look smaller. It does not move the joints of the floor.

use glam::{Vec2, Vec3};
use panaural_signal::vectorised;
use rayon::prelude::*;

use super::Placed;
use super::features::NADIR_FROM;
use super::link::MOST_SCALE_ERROR;
use super::picture::Picture;
use super::spaces::Plan;

/// A plan has so many pixels to the camera's height, and reaches so many pixels from the camera.
const PIXELS_IN_HEIGHT: f32 = 50.0;
const REACH_PX: usize = 200;
const SIDE_PX: usize = 2 * REACH_PX + 1;
/// What is coarser than this is mostly light and gloss, which differ between photos.
const COARSEST_PX: f32 = 3.0;
/// Contrast is evened out over so many pixels, down to this in the logarithm of the brightness.
const SURROUND_PX: f32 = 6.0;
const FAINT: f32 = 0.004;
/// So far to either side of the line between the cameras, since their bearing is not exact.
const ASIDE_PX: isize = 1;
/// The lens's own marks agree at no distance.
const NEAREST_PX: usize = 8;
// Set on staged buildings with seeds below 100, and on the school and the university.
/// Floors that do not agree score up to the first, and seldom the second.
const CHANCE: f32 = 5.0;
const SURE: f32 = 8.0;
/// A clear peak is so many times as high as any other.
const LEAST_LEAD: f32 = 1.5;
const NEAR_PX: f32 = 3.5;
/// In the units of the layout's chain, for each unit of the logarithm of a score over chance.
const GAIN: f32 = 6.0;
/// Keeps a few pixels from agreeing by luck.
const LEAST_SQUARES: f32 = 100.0;

/// The floor from above, with the camera in the middle. It is 0 where it does not show.
#[derive(Default)]
pub(super) struct FloorView(Picture);

/// How well the floor agrees at each distance of two cameras, in standard deviations of chance.
pub(super) struct Agreement {
    pixel_m: f32,
    /// From a distance of 0.
    scores: Vec<f32>,
}

/// Of all positions in one space that are near enough to see the same floor.
pub(super) fn agreements(placed: &[Option<Placed>], plans: &[Plan]) -> Vec<([usize; 2], Agreement)> {
    let between = |ends: [usize; 2]| {
        let [first, second] = [placed[ends[0]]?, placed[ends[1]]?];
        let ((way, apart_m), camera_m) =
            ((second.pose.place - first.pose.place).normalize_and_length(), first.position().z);
        let views =
            [first, second].map(|end| (&end.station.features.floor, Vec2::from_angle(-end.pose.yaw).rotate(way)));
        (apart_m / camera_m * PIXELS_IN_HEIGHT < SIDE_PX as f32)
            .then(|| (ends, Agreement::new(views, camera_m, apart_m)))
    };
    let is_in_one = |ends: &[usize; 2]| plans.iter().any(|plan| ends.iter().all(|end| plan.positions.contains(end)));
    super::pairs(placed.len()).into_par_iter().filter(is_in_one).filter_map(between).collect()
}

impl FloorView {
    pub fn new(lightness: impl Fn(Vec3) -> f32, is_floor: impl Fn(Vec3) -> bool) -> Self {
        let direction = |pixel: Vec2| (pixel - REACH_PX as f32).extend(-PIXELS_IN_HEIGHT).normalize();
        let fine = Picture::from_fn([2 * SIDE_PX; 2], |pixel| lightness(direction(pixel / 2.0)));
        let plan = fine.blurred(1.4).halved();
        let detail = plan.blurred(COARSEST_PX).with(&plan, |coarse, all| all - coarse);
        let power = detail.clone().with(&detail, |a, b| a * b).blurred(SURROUND_PX);
        let shows = Picture::from_fn([SIDE_PX; 2], |pixel| {
            let (direction, within) = (direction(pixel), pixel.distance(Vec2::splat(REACH_PX as f32)));
            f32::from(direction.z > NADIR_FROM && within < REACH_PX as f32 && is_floor(direction))
        });
        Self(detail.with(&power, |value, power| value / (power + FAINT * FAINT).sqrt()).with(&shows, |a, b| a * b))
    }

    /// Its rate of change along a direction, with the rows turned to follow that. Joints that run that way say nothing.
    fn slopes_along(&self, way: Vec2) -> Picture {
        let middle = Vec2::splat(REACH_PX as f32);
        let turned = Picture::from_fn([SIDE_PX; 2], |pixel| self.0.at(middle + way.rotate(pixel - middle)));
        let values = turned.values.windows(3).map(|three| if three.contains(&0.0) { 0.0 } else { three[2] - three[0] });
        Picture { width: SIDE_PX, values: values.chain([0.0; 2]).collect() }
    }
}

impl Agreement {
    /// Each view comes with the way from the first camera to the second, in its own frame.
    fn new(views: [(&FloorView, Vec2); 2], camera_m: f32, thought_m: f32) -> Self {
        let pixel_m = camera_m / PIXELS_IN_HEIGHT;
        let [first, second] = views.map(|(view, way)| view.slopes_along(way));
        let score = |shift: usize| {
            let at = |aside: isize| {
                let rows = first.values.chunks(SIDE_PX).skip(aside.max(0) as usize);
                let rows = rows.zip(second.values.chunks(SIDE_PX).skip((-aside).max(0) as usize));
                let [sum, squares] = rows.fold([0.0; 2], |[sum, squares], (own, theirs)| {
                    let more = products(&own[shift..], theirs);
                    [sum + more[0], squares + more[1]]
                });
                sum / (squares + LEAST_SQUARES).sqrt()
            };
            (-ASIDE_PX..=ASIDE_PX).map(at).fold(f32::MIN, f32::max)
        };
        let most = ((MOST_SCALE_ERROR.exp() * thought_m / pixel_m) as usize).min(SIDE_PX);
        Self { pixel_m, scores: (0..most).map(score).collect() }
    }

    /// The distance at which it is clearly best, unless that is too far from what was thought. Where tiles repeat, there is
    /// none.
    pub fn clear_peak(&self, thought_m: f32) -> Option<f32> {
        let mut peaks: Vec<(f32, f32)> = self.peaks().collect();
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (&(best, apart_m), next) = (peaks.first()?, peaks.get(1).map_or(0.0, |next| next.0));
        let error = (apart_m / thought_m).ln().abs();
        (best > (SURE * (1.0 + error)).max(LEAST_LEAD * next) && error < MOST_SCALE_ERROR).then_some(apart_m)
    }

    /// The peak that confirms a distance which is nearly known.
    pub fn peak_near(&self, apart_m: f32) -> Option<f32> {
        let is_near = |&(score, own_m): &(f32, f32)| score > SURE && (own_m - apart_m).abs() < NEAR_PX * self.pixel_m;
        self.peaks().filter(is_near).max_by(|a, b| a.0.total_cmp(&b.0)).map(|peak| peak.1)
    }

    /// What a distance is worth beside the edges of the walls.
    pub fn gain(&self, apart_m: f32) -> f32 {
        GAIN * (self.at(apart_m) / CHANCE).max(1.0).ln()
    }

    /// The score and the distance of each.
    fn peaks(&self) -> impl Iterator<Item = (f32, f32)> {
        self.scores.array_windows().zip(1..).skip(NEAREST_PX).filter_map(|(&[before, own, after], shift)| {
            let shift = shift as f32 + (before - after) / (2.0 * (before + after - 2.0 * own));
            (own > before && own >= after).then_some((own, shift * self.pixel_m))
        })
    }

    fn at(&self, apart_m: f32) -> f32 {
        let (shift, score) = (apart_m / self.pixel_m, |shift: usize| self.scores.get(shift).copied().unwrap_or(0.0));
        let [before, after] = [0, 1].map(|more| score(shift as usize + more));
        before + shift.fract() * (after - before)
    }
}

/// The sum of the products, and of their squares.
fn products(first: &[f32], second: &[f32]) -> [f32; 2] {
    vectorised(
        #[inline(always)]
        || {
            let (mut sums, mut squares) = ([0.0; 16], [0.0; 16]);
            for (own, theirs) in first.as_chunks::<16>().0.iter().zip(second.as_chunks::<16>().0) {
                for lane in 0..16 {
                    let product = own[lane] * theirs[lane];
                    (sums[lane], squares[lane]) = (sums[lane] + product, squares[lane] + product * product);
                }
            }
            [sums, squares].map(|lanes| lanes.iter().sum())
        },
    )
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    const CAMERA_M: f32 = 1.5;

    /// For cameras that stand 3.2 m apart and face different ways, and are thought to be 4.5 m apart.
    fn agreement(pattern: impl Fn(Vec2) -> f32) -> Agreement {
        let view = |place: Vec2, turn: Vec2| {
            let on_floor = |direction: Vec3| place - turn.rotate(direction.truncate()) * CAMERA_M / direction.z;
            FloorView::new(|direction| pattern(on_floor(direction)), |_| true)
        };
        let (first, second) = (view(Vec2::ZERO, Vec2::X), view(vec2(3.2, 0.0), Vec2::Y));
        Agreement::new([(&first, Vec2::X), (&second, Vec2::NEG_Y)], CAMERA_M, 4.5)
    }

    #[test]
    fn parquet_gives_the_distance_and_tiles_only_confirm_one() {
        let block = |place: Vec2| (place / vec2(0.23, 0.07) + 500.0).as_u64vec2();
        let parquet = agreement(|place| 0.1 * fastrand::Rng::with_seed(block(place).x << 32 | block(place).y).f32());
        assert!((parquet.clear_peak(4.5).unwrap() - 3.2).abs() < 0.01);

        let tiles = agreement(|place| 0.1 * f32::from((place / 0.5).fract_gl().min_element() < 0.08));
        assert_eq!(tiles.clear_peak(4.5), None);
        assert!((tiles.peak_near(3.25).unwrap() - 3.2).abs() < 0.01);

        let plain = agreement(|_| 1.0);
        assert_eq!((plain.clear_peak(3.2), plain.peak_near(3.2), plain.gain(3.2)), (None, None, 0.0));
    }
}
