//! Smooth spectra in which the octave filters find given powers.

use std::f64::consts::PI;
use std::ops::Range;

use panaural_signal::fourier::{Complex32, Complex64, Fourier, dot};
use panaural_signal::{BAND_COUNT, Band, OctaveFilter, PerBand};

/// A spectrum is held at eighths of an octave, from the lowest band's centre to the highest's.
const STEPS_PER_OCTAVE: usize = 8;
const KNOTS: usize = STEPS_PER_OCTAVE * (BAND_COUNT - 1) + 1;
/// The tail is rolled off below the lowest band.
const SUBSONIC_HZ: f32 = 32.0;
/// How far a band's centre may be moved from its nominal power to offset its neighbours: -15 to +6 dB. A deeper
/// cut would leave a slow band ringing like a tone.
const CORRECTIONS: (f32, f32) = (0.03, 4.0);
const ROUNDS: usize = 12;
/// No band is weaker than this share of the strongest.
const FLOOR: f32 = 1e-12;

/// An octave filter also hears its neighbours, 20 dB down at their centres and 3 dB at their edges, so a band that
/// decays faster than they do would be measured too slow. The spectra here run straight, in decibels, from centre
/// to centre, and the powers at the centres are solved for so that each filter finds what was asked.
pub struct Palette {
    size: usize,
    /// For each bin of the transform: the knot below it, its way to the next, and its power for a spectrum of 1.
    bins: Vec<(usize, f32, f32)>,
    /// What each filter finds of each knot, relative to white noise. `None` if the rate is too low for the band.
    weights: [Option<[f32; KNOTS]>; BAND_COUNT],
    /// The bins that are nearest to each knot, and at least one.
    around_knots: [Range<usize>; KNOTS],
}

pub type Knots = [f32; KNOTS];

/// One spectrum.
pub struct Mix {
    knots: [f32; KNOTS],
    /// The power that each filter finds beyond what was asked.
    pub leak: PerBand,
}

impl Palette {
    pub fn new(fourier: &Fourier, rate: u32) -> Self {
        let place = |hz: f32| {
            let position = (STEPS_PER_OCTAVE as f32 * (hz / Band::Hz63.centre_hz() as f32).log2()).max(0.0);
            let knot = (position as usize).min(KNOTS - 2);
            (knot, (position - knot as f32).min(1.0), 1.0 - 1.0 / (1.0 + (hz / SUBSONIC_HZ).powi(8)))
        };
        let bins: Vec<_> = fourier.frequencies_hz(rate).map(place).collect();
        let delays: Vec<_> =
            (0..bins.len()).map(|bin| Complex64::cis(-PI * bin as f64 / (bins.len() - 1) as f64)).collect();
        let filters =
            Band::ALL.map(|band| OctaveFilter::new(band, rate).map_or(Vec::new(), |filter| powers(&filter, &delays)));
        let weights = filters.each_ref().map(|powers| (!powers.is_empty()).then(|| weights(powers, &bins)));
        let start = |knot: usize| bins.partition_point(|&(below, way, _)| below as f32 + way + 0.5 < knot as f32);
        let around_knots = std::array::from_fn(|knot| {
            let first = start(knot).min(bins.len() - 1);
            first..start(knot + 1).max(first + 1)
        });
        Self { size: fourier.size(), bins, weights, around_knots }
    }

    pub fn transform_size(&self) -> usize {
        self.size
    }

    /// The bins of the transform that lie nearer to this band than to any other.
    pub fn bins_of(&self, band: Band) -> Range<usize> {
        let start =
            |band: usize| self.bins.partition_point(|(knot, ..)| knot + STEPS_PER_OCTAVE / 2 < STEPS_PER_OCTAVE * band);
        start(band as usize)..start(band as usize + 1)
    }

    /// Solves by Richardson-Lucy iteration, which keeps powers positive.
    pub fn mix(&self, wanted: PerBand) -> Mix {
        let strongest = wanted.max().max(f32::MIN_POSITIVE);
        let wanted = wanted.map(|power| (power / strongest).max(FLOOR));
        let mut corrections = PerBand::splat(1.0);
        let spectrum = |corrections: PerBand| knots(wanted * corrections);
        for _ in 0..ROUNDS {
            let found = self.found(&spectrum(corrections), wanted);
            let corrected = |band| (corrections[band] * wanted[band] / found[band]).clamp(CORRECTIONS.0, CORRECTIONS.1);
            corrections = PerBand::from_fn(corrected);
        }
        let knots = spectrum(corrections);
        let leak = self.found(&knots, wanted).zip_with(wanted, |found, wanted| strongest * (found - wanted).max(0.0));
        Mix { knots: knots.map(|power| power * strongest), leak }
    }

    /// Writes the magnitudes of a frame with this spectrum. Those of a spectrum of 1 give noise of power 1.
    pub fn amplitudes(&self, mix: &Mix, amplitudes: &mut [f32]) {
        for (amplitude, &(knot, way, power)) in amplitudes.iter_mut().zip(&self.bins) {
            *amplitude = power * ((1.0 - way) * mix.knots[knot] + way * mix.knots[knot + 1]);
        }
        amplitudes.iter_mut().for_each(|amplitude| *amplitude = (*amplitude * self.size as f32).sqrt());
    }

    /// A spectrum's mean power round each knot.
    pub fn powers(&self, spectrum: &[Complex32]) -> Knots {
        self.around_knots.each_ref().map(|bins| {
            let parts: &[f32] = pulp::bytemuck::cast_slice(&spectrum[bins.clone()]);
            dot(parts, parts) / bins.len() as f32
        })
    }

    /// By how much each filter's reading of a mix changes, if it comes in waves with these gains in power and these shares.
    pub fn change<'a>(&self, mix: &Mix, waves: impl Iterator<Item = (&'a Knots, &'a PerBand)>) -> PerBand {
        let mut changed = [0.0; KNOTS];
        for (gains, share) in waves {
            for (knot, (sum, gain)) in changed.iter_mut().zip(gains).enumerate() {
                *sum += gain * share.0[(knot + STEPS_PER_OCTAVE / 2) / STEPS_PER_OCTAVE];
            }
        }
        changed.iter_mut().zip(&mix.knots).for_each(|(sum, power)| *sum *= power);
        self.found(&changed, PerBand::default()) / (self.found(&mix.knots, PerBand::default()) + f32::MIN_POSITIVE)
    }

    fn found(&self, knots: &[f32; KNOTS], otherwise: PerBand) -> PerBand {
        let through = |weights: &[f32; KNOTS]| dot(weights, knots);
        PerBand::from_fn(|band| self.weights[band as usize].as_ref().map_or(otherwise[band], through))
    }
}

fn knots(centres: PerBand) -> [f32; KNOTS] {
    let mut knots = [centres[Band::Hz16000]; KNOTS];
    for (octave, ends) in knots.chunks_exact_mut(STEPS_PER_OCTAVE).zip(centres.0.windows(2)) {
        let (mut power, step) = (ends[0], (ends[1] / ends[0]).sqrt().sqrt().sqrt());
        for knot in octave {
            *knot = power;
            power *= step;
        }
    }
    knots
}

/// `delays` holds the spectrum of a delay by one sample.
fn powers(filter: &OctaveFilter, delays: &[Complex64]) -> Vec<f32> {
    let sections = filter.biquads();
    let power_at = |z: &Complex64| {
        let parts = sections.map(|([b0, b1, b2], [a1, a2])| [b0 + z * (b1 + z * b2), 1.0 + z * (a1 + z * a2)]);
        let product = |side: usize| parts.iter().map(|part| part[side].norm_sqr()).product::<f64>();
        (product(0) / product(1)) as f32
    };
    delays.iter().map(power_at).collect()
}

fn weights(powers: &[f32], bins: &[(usize, f32, f32)]) -> [f32; KNOTS] {
    let mut weights = [0.0; KNOTS];
    for (&(knot, way, power), near) in bins[1..].iter().zip(powers.windows(3)) {
        // The sine window spreads each bin by half a bin, as a standard deviation.
        let heard = power * (0.75 * near[1] + 0.125 * (near[0] + near[2]));
        weights[knot] += (1.0 - way) * heard;
        weights[knot + 1] += way * heard;
    }
    let white: f32 = powers.iter().sum();
    weights.map(|weight| weight / white)
}
