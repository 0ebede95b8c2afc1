//! The one-cycle schedule of Smith (2018): the learning rate rises, and then falls to almost nothing.

use std::f64::consts::PI;

const RISING_SHARE: f64 = 0.15;
/// Shares of the peak.
const FIRST_RATE: f64 = 0.04;
const LAST_RATE: f64 = 0.002;

/// The share of the peak rate when `done`, from 0 to 1, of the training is over.
pub(super) fn one_cycle(done: f64) -> f64 {
    let glide = |from: f64, to: f64, share: f64| to + (from - to) * (1.0 + (PI * share).cos()) / 2.0;
    if done < RISING_SHARE {
        glide(FIRST_RATE, 1.0, done / RISING_SHARE)
    } else {
        glide(1.0, LAST_RATE, (done - RISING_SHARE) / (1.0 - RISING_SHARE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_to_its_peak_and_then_only_falls() {
        let rates: Vec<f64> = (0..=100).map(|step| one_cycle(step as f64 / 100.0)).collect();
        assert!(rates[..=15].is_sorted() && rates[15..].iter().rev().is_sorted());
        assert!((rates[15] - 1.0).abs() < 1e-9 && rates[0] < 0.05 && rates[100] < 0.01);
    }
}
