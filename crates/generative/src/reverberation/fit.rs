//! How well predicted levels fit the true ones.

use serde::Serialize;

use super::corpus::Corpus;
use super::example::{Example, energies};
use super::spectra::{FLOOR, level_db};

/// The fit in one band, over all frames of all examples in which the dry or the true sound is above the floor. Silence
/// is too easy to count. A figure is `None` if there is no such frame.
#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    /// Counted from 1, which starts at 20 Hz.
    pub band: usize,
    pub centre_hz: f64,
    pub frames: usize,
    /// The sum of the squared errors of the level.
    pub sse_db2: f64,
    pub rmse_db: Option<f64>,
    /// R² of the level in dB, which is what the networks learn.
    pub r2_level: Option<f64>,
    /// R² of the same predictions as amplitudes, where the loudest frames count most.
    pub r2_amplitude: Option<f64>,
}

/// The fits of several bands, with the sum of their SSE and the means of the rest.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    pub sse_db2: f64,
    pub rmse_db: Option<f64>,
    pub r2_level: Option<f64>,
    pub r2_amplitude: Option<f64>,
    pub bands: Vec<Fit>,
}

#[derive(Default)]
struct Tally {
    count: usize,
    sum: f64,
    squares: f64,
    squared_errors: f64,
}

impl Tally {
    fn add(&mut self, truth: f32, predicted: f32) {
        self.count += 1;
        self.sum += f64::from(truth);
        self.squares += f64::from(truth).powi(2);
        self.squared_errors += f64::from(predicted - truth).powi(2);
    }

    fn r2(&self) -> Option<f64> {
        let variation = self.squares - self.sum.powi(2) / self.count as f64;
        (variation > 1e-9 * self.squares).then(|| 1.0 - self.squared_errors / variation)
    }
}

impl Fit {
    /// `predicted_db` gives the levels for the example with a given index.
    pub(super) fn of<Levels: Iterator<Item = f32>>(
        examples: &[Example],
        band: usize,
        predicted_db: impl Fn(usize) -> Levels,
    ) -> Self {
        let (mut levels, mut amplitudes) = (Tally::default(), Tally::default());
        let amplitude = |level_db: f32| (level_db * std::f32::consts::LN_10 / 20.0).exp();
        for (index, example) in examples.iter().enumerate() {
            let frames = example.dry[band].iter().zip(&example.reverberant[band]).zip(predicted_db(index));
            for ((&dry, &truth), predicted_db) in frames.skip(example.lead_in) {
                if dry.max(truth) > FLOOR {
                    levels.add(level_db(truth), predicted_db);
                    amplitudes.add((truth + FLOOR).sqrt(), amplitude(predicted_db));
                }
            }
        }
        Self {
            band: band + 1,
            centre_hz: examples[0].division.centre_hz(band),
            frames: levels.count,
            sse_db2: levels.squared_errors,
            rmse_db: (levels.count > 0).then(|| (levels.squared_errors / levels.count as f64).sqrt()),
            r2_level: levels.r2(),
            r2_amplitude: amplitudes.r2(),
        }
    }
}

impl Scores {
    /// How well the reverberant sound of each rendition fits that of the example at the same place.
    ///
    /// # Panics
    /// If there is no example, or a rendition is missing or has other bands.
    pub fn of_renditions(examples: &[Example], renditions: &[Example]) -> Self {
        let fit = |band: usize| {
            Fit::of(examples, band, |index| {
                let powers = renditions[index].reverberant[band].iter().copied();
                powers.chain(std::iter::repeat(0.0)).map(level_db)
            })
        };
        examples[0].division.bands().map(fit).collect()
    }
}

impl FromIterator<Fit> for Scores {
    fn from_iter<Fits: IntoIterator<Item = Fit>>(fits: Fits) -> Self {
        let bands: Vec<Fit> = fits.into_iter().collect();
        let mean = |figure: fn(&Fit) -> Option<f64>| {
            let figures: Vec<f64> = bands.iter().filter_map(figure).collect();
            (!figures.is_empty()).then(|| figures.iter().sum::<f64>() / figures.len() as f64)
        };
        Self {
            sse_db2: bands.iter().map(|fit| fit.sse_db2).sum(),
            rmse_db: mean(|fit| fit.rmse_db),
            r2_level: mean(|fit| fit.r2_level),
            r2_amplitude: mean(|fit| fit.r2_amplitude),
            bands,
        }
    }
}

/// What can be had without a network, on the held-out sound.
impl Corpus {
    /// The dry spectrum as it is.
    pub fn dry_scores(&self, bands: impl IntoIterator<Item = usize>) -> Scores {
        bands.into_iter().map(|band| self.dry_fit(band, 1.0)).collect()
    }

    /// The dry spectrum with the gain that each band has in the training sound.
    pub fn equalised_scores(&self, bands: impl IntoIterator<Item = usize>) -> Scores {
        let fit = |band| {
            let [dry, reverberant] = energies(&self.training, band);
            self.dry_fit(band, if dry > 0.0 { (reverberant / dry) as f32 } else { 1.0 })
        };
        bands.into_iter().map(fit).collect()
    }

    fn dry_fit(&self, band: usize, power_gain: f32) -> Fit {
        let levels_db = |index: usize| self.held_out[index].dry[band].iter().map(|power| level_db(power * power_gain));
        Fit::of(&self.held_out, band, levels_db)
    }
}

#[cfg(test)]
mod tests {
    use super::super::bands::Division;
    use super::*;

    #[test]
    fn silence_and_the_lead_in_are_not_scored() {
        let truth = vec![1.0, 1.0, 0.01, 0.0001, 0.0];
        let example =
            Example { division: Division::Third, dry: vec![vec![0.0; 5]], reverberant: vec![truth], lead_in: 1 };
        let fit = Fit::of(&[example], 0, |_| [-70.0, -3.0, -20.0, -36.0, 0.0].into_iter());
        // The errors are 3, 0 and 4 dB, and the true levels lie 20, 0 and 20 dB from their mean.
        assert_eq!(fit.frames, 3);
        assert!((fit.sse_db2 - 25.0).abs() < 0.01 && (fit.rmse_db.unwrap() - (25.0f64 / 3.0).sqrt()).abs() < 0.001);
        assert!((fit.r2_level.unwrap() - (1.0 - 25.0 / 800.0)).abs() < 1e-4);
        assert!((fit.r2_amplitude.unwrap() - 0.8576).abs() < 1e-3);
    }

    #[test]
    fn a_silent_band_has_no_figures() {
        let silence = vec![vec![0.0; 3]];
        let example = Example { division: Division::Third, dry: silence.clone(), reverberant: silence, lead_in: 0 };
        let scores: Scores = [Fit::of(&[example], 0, |_| std::iter::repeat(-80.0))].into_iter().collect();
        assert_eq!((scores.rmse_db, scores.r2_level, scores.r2_amplitude), (None, None, None));
    }
}
