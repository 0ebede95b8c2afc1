//! Reading decay times and clarity from energy in coarse bins, as smooth functions of that energy.

use std::sync::LazyLock;

use super::Quantity;

/// Bins count from the direct sound. They are this long at first, and grow with time once that is this share of it.
const FIRST_BIN_S: f32 = 0.005;
const GROWTH: f32 = 0.05;
const EVEN_BINS: usize = 20;
/// They reach past the longest response.
const MOST_BINS: usize = 140;

static EDGES_S: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let next = |edge_s: &f32| Some(edge_s + FIRST_BIN_S.max(GROWTH * edge_s));
    std::iter::successors(Some(0.0), next).take(MOST_BINS + 1).collect()
});

pub(super) fn bin_of(time_s: f32) -> usize {
    match time_s / FIRST_BIN_S {
        steps if steps < EVEN_BINS as f32 => steps as usize,
        steps => (EVEN_BINS + ((steps / EVEN_BINS as f32).ln() / GROWTH.ln_1p()) as usize).min(MOST_BINS - 1),
    }
}

pub(super) fn middle_s(bin: usize) -> f32 {
    EDGES_S[bin].midpoint(EDGES_S[bin + 1])
}

/// `None` unless there are values, and all can be had.
pub(super) fn mean(values: impl ExactSizeIterator<Item = Option<f32>>) -> Option<f32> {
    let count = values.len();
    values.sum::<Option<f32>>().filter(|_| count > 0).map(|sum| sum / count as f32)
}

/// Schroeder's curve, straight in dB between the edges of the bins.
pub(super) struct Curve {
    whole_db: f32,
    /// What is to come at each edge. The direct sound has passed at the first.
    levels_db: Vec<f32>,
    /// By which the band's filter delays the sound in a measurement.
    delay_s: f32,
}

impl Curve {
    pub fn new(direct: f32, mut reflected: Vec<f32>, delay_s: f32) -> Self {
        let decibels = |energy: f32| 10.0 / std::f32::consts::LN_10 * (energy + f32::MIN_POSITIVE).ln();
        let mut to_come = 0.0;
        for energy in reflected.iter_mut().rev() {
            to_come += *energy;
            *energy = decibels(to_come);
        }
        Self { whole_db: decibels(to_come + direct), levels_db: reflected, delay_s }
    }

    /// Clarity in dB, or the logarithm of a decay time. `None` if the sound has no such stretch.
    pub fn read(&self, quantity: Quantity) -> Option<f32> {
        let value = match quantity {
            Quantity::Decay { after_s, from_db, to_db } => {
                let top_db = if after_s > 0.0 { self.level_db(after_s)? } else { self.whole_db };
                (-60.0 / self.slope_between(top_db + from_db, top_db + to_db)).ln() as f32
            }
            Quantity::Clarity { limit_s } => {
                10.0 * (10f32.powf((self.whole_db - self.level_db(limit_s)?) / 10.0) - 1.0).log10()
            }
        };
        value.is_finite().then_some(value)
    }

    fn level_db(&self, measured_s: f32) -> Option<f32> {
        let time_s = (measured_s - self.delay_s).max(0.0);
        let bin = bin_of(time_s);
        let along = (time_s - EDGES_S[bin]) / (EDGES_S[bin + 1] - EDGES_S[bin]);
        Some(along * self.levels_db.get(bin + 1)? + (1.0 - along) * self.levels_db[bin])
    }

    /// Of the least-squares line, in dB/s, from the integrals of 1, t, t², y and t y over the pieces within the range.
    fn slope_between(&self, top_db: f32, bottom_db: f32) -> f64 {
        let mut sums = [0.0; 5];
        for (levels_db, edges_s) in self.levels_db.array_windows().zip(EDGES_S.array_windows()) {
            let (&[high, low], &[start_s, end_s]) = (levels_db, edges_s);
            if high <= bottom_db {
                break;
            } else if low < top_db {
                let time_at = |level: f32| start_s + (end_s - start_s) * (high - level) / (high - low);
                let from = if high > top_db { [time_at(top_db), top_db] } else { [start_s, high] };
                let to = if low < bottom_db { [time_at(bottom_db), bottom_db] } else { [end_s, low] };
                let ([t0, y0], [t1, y1]) = (from.map(f64::from), to.map(f64::from));
                let (span, time, level) = (t1 - t0, t0.midpoint(t1), y0.midpoint(y1));
                let means =
                    [1.0, time, time * time + span * span / 12.0, level, time * level + span * (y1 - y0) / 12.0];
                sums.iter_mut().zip(means).for_each(|(sum, mean)| *sum += span * mean);
            }
        }
        let [span, t, tt, y, ty] = sums;
        (span * ty - t * y) / (span * tt - t * t)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exponential_decay_gives_the_values_of_theory() {
        let left = |time_s: f32| 10f32.powf(-6.0 * time_s / 1.2);
        let energy = EDGES_S.array_windows().take(90).map(|&[start_s, end_s]| left(start_s) - left(end_s));
        let curve = Curve::new(0.0, energy.collect(), 0.0);
        for (after_s, from_db, to_db) in [(0.0, -5.0, -35.0), (0.0, -0.1, -10.1), (0.033, -5.0, -20.0)] {
            let time_s = curve.read(Quantity::Decay { after_s, from_db, to_db }).unwrap().exp();
            assert!((time_s - 1.2).abs() < 1e-3, "{time_s}");
        }
        let clarity_db = curve.read(Quantity::Clarity { limit_s: 0.08 }).unwrap();
        assert!((clarity_db - 10.0 * (left(0.08).recip() - 1.0).log10()).abs() < 1e-3);
        assert!((0..MOST_BINS).all(|bin| bin_of(middle_s(bin)) == bin));
    }
}
