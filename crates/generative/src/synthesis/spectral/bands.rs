//! The frequency bands in which a frame's spectrum is described.

use std::sync::LazyLock;

use super::RATE;
use super::stft::WINDOW;

pub const BANDS: usize = 128;
pub const BINS: usize = WINDOW / 2 + 1;
pub const BIN_HZ: f32 = RATE as f32 / WINDOW as f32;
/// Bands are evenly spaced below this and widen above it, much as on the mel scale. The lowest are one bin apart.
const CORNER_HZ: f32 = 1200.0;
/// Rumble below this counts for little in a frame's loudness, as it does to the ear.
const RUMBLE_HZ: f32 = 150.0;
const COMBS_PER_OCTAVE: f32 = 192.0;
const COMB_OCTAVES: std::ops::Range<f32> = 5.5..11.5;
/// The power between the teeth of a comb, against their mean.
const COMB_FLOOR: f32 = 0.01;

pub type PerBand = [f32; BANDS];

/// For each bin from the first on, the band below it and the share that goes to the band above.
static SHARES: LazyLock<Vec<(usize, f32)>> = LazyLock::new(|| {
    let share = |bin: usize| {
        let place = (warped(bin) - warped(1)) / (warped(BINS - 1) - warped(1)) * (BANDS - 1) as f32;
        let below = (place as usize).min(BANDS - 2);
        (below, place - below as f32)
    };
    (1..BINS).map(share).collect()
});

static LOUDNESS_WEIGHTS: LazyLock<PerBand> = LazyLock::new(|| {
    let widths = gather(&[1.0; BINS]);
    let sums = gather(&std::array::from_fn::<_, BINS, _>(|bin| above(bin as f32 * BIN_HZ, RUMBLE_HZ)));
    std::array::from_fn(|band| sums[band] / widths[band])
});

static COMBS: LazyLock<Vec<PerBand>> = LazyLock::new(|| {
    let count = ((COMB_OCTAVES.end - COMB_OCTAVES.start) * COMBS_PER_OCTAVE) as usize;
    (0..count).map(|index| comb_at((COMB_OCTAVES.start + index as f32 / COMBS_PER_OCTAVE).exp2())).collect()
});

fn warped(bin: usize) -> f32 {
    (bin as f32 * BIN_HZ / CORNER_HZ).ln_1p()
}

pub fn centre_hz(band: usize) -> f32 {
    CORNER_HZ * (warped(1) + (warped(BINS - 1) - warped(1)) * band as f32 / (BANDS - 1) as f32).exp_m1()
}

/// The power gain of a first-order high-pass filter.
pub fn above(frequency_hz: f32, corner_hz: f32) -> f32 {
    frequency_hz.powi(2) / (frequency_hz.powi(2) + corner_hz.powi(2))
}

/// The power in each band. The bands are triangles that sum to 1.
pub fn gather(bins: &[f32; BINS]) -> PerBand {
    let mut bands = [0.0; BANDS];
    for (&(below, share), power) in SHARES.iter().zip(&bins[1..]) {
        bands[below] += (1.0 - share) * power;
        bands[below + 1] += share * power;
    }
    bands
}

/// For each bin from the first on, the value between those of the bands around it.
pub fn spread(bands: &PerBand) -> impl Iterator<Item = f32> {
    SHARES.iter().map(|&(below, share)| bands[below] + share * (bands[below + 1] - bands[below]))
}

/// The mean square that the bands make together, weighted for the ear.
pub fn loudness(powers: &PerBand) -> f32 {
    powers.iter().zip(&*LOUDNESS_WEIGHTS).map(|(power, weight)| power * weight).sum()
}

/// How the harmonics of a pitch show in the bands, in bels: high on each, low between, and 0 where bands are too wide
/// to part them.
pub fn comb(octave: f32) -> &'static PerBand {
    &COMBS[(((octave - COMB_OCTAVES.start) * COMBS_PER_OCTAVE).round() as usize).min(COMBS.len() - 1)]
}

fn comb_at(pitch_hz: f32) -> PerBand {
    // A Gaussian of this width in bins is close to the main lobe of the Hann window.
    const LOBE: f32 = 0.62;
    let spacing = pitch_hz / BIN_HZ;
    let height = spacing / (LOBE * std::f32::consts::TAU.sqrt());
    let teeth = gather(&std::array::from_fn(|bin| {
        let below = (bin as f32 / spacing).floor();
        let tooth = |harmonic: f32| (-0.5 * ((bin as f32 - harmonic * spacing) / LOBE).powi(2).min(50.0)).exp();
        height * (tooth(below) * below.min(1.0) + tooth(below + 1.0))
    }));
    let widths = gather(&[1.0; BINS]);
    std::array::from_fn(|band| (teeth[band] / widths[band] + COMB_FLOOR).log10())
}
