//! Samples as one of 256 levels that are finer near zero.

pub const LEVELS: usize = 256;
const MU: f32 = (LEVELS - 1) as f32;

pub fn encode(sample: f32) -> u8 {
    ((compand(sample) + 1.0) / 2.0 * MU).round() as u8
}

pub fn compand(sample: f32) -> f32 {
    ((MU * sample.abs()).ln_1p() / MU.ln_1p()).copysign(sample)
}

/// From -1 to 1.
pub fn companded(level: u8) -> f32 {
    2.0 * f32::from(level) / MU - 1.0
}

pub fn decode(level: u8) -> f32 {
    let companded = companded(level);
    ((companded.abs() * MU.ln_1p()).exp_m1() / MU).copysign(companded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_survives_and_the_error_follows_the_size() {
        assert!((0..=255).all(|level| encode(decode(level)) == level));
        for sample in [-1.0f32, -0.3, 0.05, 0.7] {
            assert!((decode(encode(sample)) - sample).abs() < 0.025 * sample.abs());
        }
    }
}
