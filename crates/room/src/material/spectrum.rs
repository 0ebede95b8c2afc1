//! Coefficients given at any frequencies, brought into the octave bands.

use panaural_signal::PerBand;

/// Nominal frequencies such as 63 Hz lie this close, in octaves, to the exact ones that they stand for.
const NOMINAL_SLACK: f64 = 0.03;

/// Each octave gets the mean of the values given within it. An octave with none is interpolated over log frequency,
/// and beyond the ends the end values hold. `frequencies_hz` must rise, and be as many as `values`, at least one.
pub fn into_octaves(frequencies_hz: &[f32], values: &[f32]) -> PerBand {
    PerBand::from_fn(|band| {
        let octaves_up = |index: usize| (f64::from(frequencies_hz[index]) / band.centre_hz()).log2();
        let first = (0..values.len()).take_while(|&index| octaves_up(index) < -0.5).count();
        let end = (0..values.len()).take_while(|&index| octaves_up(index) < 0.5).count();
        let above = (0..values.len()).take_while(|&index| octaves_up(index) < -NOMINAL_SLACK).count();
        if end - first >= 2 {
            (values[first..end].iter().map(|&value| f64::from(value)).sum::<f64>() / (end - first) as f64) as f32
        } else if above == values.len() {
            values[above - 1]
        } else if above == 0 || octaves_up(above) < NOMINAL_SLACK {
            values[above]
        } else {
            let along = -octaves_up(above - 1) / (octaves_up(above) - octaves_up(above - 1));
            values[above - 1] + along as f32 * (values[above] - values[above - 1])
        }
    })
}
