//! Fractions of the ten octaves from 20 Hz, and how they share out a spectrum's bins.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::spectra::{BINS, RATE, WINDOW};

const LOWEST_HZ: f64 = 20.0;
const OCTAVES: usize = 10;

/// The width of a band. Bands are counted from 0, which starts at 20 Hz.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Division {
    Third,
    Twelfth,
}

impl Division {
    pub fn per_octave(self) -> usize {
        match self {
            Division::Third => 3,
            Division::Twelfth => 12,
        }
    }

    pub fn bands(self) -> Range<usize> {
        0..OCTAVES * self.per_octave()
    }

    pub fn centre_hz(self, band: usize) -> f64 {
        self.hz(band as f64 + 0.5)
    }

    fn hz(self, bands_above_lowest: f64) -> f64 {
        LOWEST_HZ * (bands_above_lowest / self.per_octave() as f64).exp2()
    }
}

/// A band's power is the area under the straight lines that join the bins' powers. So a band that is narrower than a
/// bin is interpolated, a wider one is summed, and the bands together keep the power.
#[derive(Clone)]
pub(super) struct Filterbank {
    shares: Vec<Share>,
    band_count: usize,
}

#[derive(Clone)]
struct Share {
    band: usize,
    bin: usize,
    weight: f32,
}

impl Filterbank {
    pub fn new(division: Division) -> Self {
        let mut shares = Vec::new();
        for band in division.bands() {
            let [low, high] = [band, band + 1].map(|edge| division.hz(edge as f64) * WINDOW as f64 / f64::from(RATE));
            for bin in low.floor() as usize..=high.ceil() as usize {
                let weight = triangle_area_below(high - bin as f64) - triangle_area_below(low - bin as f64);
                shares.push(Share { band, bin, weight: weight as f32 });
            }
        }
        Self { shares, band_count: division.bands().len() }
    }

    pub fn gather(&self, bin_powers: &[f32; BINS]) -> Vec<f32> {
        let mut powers = vec![0.0; self.band_count];
        self.shares.iter().for_each(|share| powers[share.band] += share.weight * bin_powers[share.bin]);
        powers
    }

    /// Gives each bin the mean of its bands' values. Bins above the last band take that band's.
    pub fn spread(&self, band_values: &[f32]) -> [f32; BINS] {
        let (mut sums, mut weights) = ([0.0; BINS], [0.0; BINS]);
        for share in &self.shares {
            sums[share.bin] += share.weight * band_values[share.band];
            weights[share.bin] += share.weight;
        }
        let last = band_values[self.band_count - 1];
        std::array::from_fn(|bin| if weights[bin] > 0.0 { sums[bin] / weights[bin] } else { last })
    }
}

/// Of the triangle that rises from 0 at −1 to 1 at 0, and falls to 0 at 1.
fn triangle_area_below(x: f64) -> f64 {
    let x = x.clamp(-1.0, 1.0);
    0.5 + x - x * x.abs() / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sloping_spectrum_gives_each_band_its_width_times_the_power_at_its_middle() {
        let bin_hz = f64::from(RATE) / WINDOW as f64;
        for division in [Division::Third, Division::Twelfth] {
            let powers = Filterbank::new(division).gather(&std::array::from_fn(|bin| 1.0 + bin as f32));
            for band in division.bands() {
                let [low, high] = [band, band + 1].map(|edge| division.hz(edge as f64) / bin_hz);
                let expected = (high - low) * (1.0 + (low + high) / 2.0);
                assert!((f64::from(powers[band]) / expected - 1.0).abs() < 1e-5, "band {band}");
            }
        }
    }

    #[test]
    fn a_bin_takes_the_value_of_the_band_around_it() {
        let numbers: Vec<f32> = Division::Third.bands().map(|band| band as f32).collect();
        let bins = Filterbank::new(Division::Third).spread(&numbers);
        // Bin 100 is at 8.6 kHz, in the band from 8.1 to 10.2 kHz.
        assert!((bins[100] - 26.0).abs() < 1e-4 && bins[BINS - 1] == 29.0);
        assert!(bins.windows(2).all(|pair| pair[1] > pair[0] - 1e-4));
    }
}
