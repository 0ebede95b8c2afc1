//! A microphone's answers to the plane waves of the tail.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use glam::{Quat, Vec3};
use panaural_signal::fourier::{Complex32, Fourier, add_product, add_scaled};
use panaural_signal::{PerBand, vectorised};
use pulp::{Simd, WithSimd};

use super::palette::{Knots, Mix, Palette};
use crate::{Pickup, Sector};

/// From frame to frame a wave moves over a grid of this many by this many places in its sector: 486 directions.
const GRID: usize = 3;
pub const TURNS: usize = GRID * GRID;
/// The phases of a delay are stepped on for so many frequencies at a time.
const BLOCK: usize = 32;

/// The pattern of each turn, for one orientation, from when it is first needed.
pub type KeptPatterns = [OnceLock<Pattern>; TURNS];

/// The answer to one direction in each sector. All are by sector, then by channel.
pub enum Pattern {
    Gains(Vec<f32>),
    Delays(Vec<Delay>),
    /// Then by frequency; and their powers, for a head.
    Spectra(Vec<Complex32>, OnceLock<Vec<Knots>>),
}

/// The spectrum of a gain and a delay: at the first block of frequencies, and its factor from one block to the next.
pub struct Delay {
    first: [Complex32; BLOCK],
    step: Complex32,
}

impl Pattern {
    /// `spent` lends its memory.
    pub fn new(
        pickup: &Pickup,
        turn: usize,
        listener_from_world: Quat,
        fourier: &mut Fourier,
        spent: Option<Self>,
    ) -> Self {
        let directions = directions(turn).map(|direction| listener_from_world * direction);
        if pickup.taps() > 1 || pickup.is_head() {
            let mut spectra = if let Some(Self::Spectra(spectra, _)) = spent { spectra } else { Vec::new() };
            let per_sector = pickup.channel_count() * fourier.bins();
            spectra.resize(Sector::COUNT * per_sector, Complex32::ZERO);
            directions
                .zip(spectra.chunks_mut(per_sector))
                .for_each(|(direction, own)| pickup.spectra(direction, fourier, own));
            return Self::Spectra(spectra, OnceLock::new());
        }
        let ((mut delays, mut gains), mut all) = (pickup.buffers(), Vec::new());
        for direction in directions {
            pickup.respond(direction, f32::INFINITY, &mut delays, &mut gains);
            all.extend(gains.iter().copied().zip(delays.iter().copied()));
        }
        match pickup.is_coincident() {
            true => Self::Gains(all.into_iter().map(|(gain, _)| gain).collect()),
            false => {
                Self::Delays(all.into_iter().map(|(gain, delay)| Delay::new(gain, delay, fourier.size())).collect())
            }
        }
    }

    /// The sum of the waves, which are by sector and then by frequency, as a channel hears them.
    pub fn hear(&self, channel: usize, waves: &[Complex32], heard: &mut [Complex32]) {
        let (bins, waves) = (heard.len(), waves.chunks(heard.len()));
        heard.fill(Complex32::ZERO);
        match self {
            Self::Gains(gains) => vectorised(
                #[inline(always)]
                || {
                    for (wave, gains) in waves.zip(gains.chunks(gains.len() / Sector::COUNT)) {
                        add_scaled(heard, wave, gains[channel]);
                    }
                },
            ),
            Self::Delays(delays) => {
                for (wave, delays) in waves.zip(delays.chunks(delays.len() / Sector::COUNT)) {
                    pulp::Arch::new().dispatch(AddDelayed { sums: heard, wave, delay: &delays[channel] });
                }
            }
            Self::Spectra(spectra, _) => {
                for (wave, spectra) in waves.zip(spectra.chunks(spectra.len() / Sector::COUNT)) {
                    add_product(heard, wave, &spectra[channel * bins..][..bins]);
                }
            }
        }
    }

    /// The energy that an ear can expect in each band, against an omni's, from waves with these shares of a mix.
    pub fn band_gains(&self, ear: usize, shares: &[PerBand], mix: &Mix, palette: &Palette) -> PerBand {
        let Self::Spectra(spectra, powers) = self else { return PerBand::splat(1.0) };
        let bins = palette.transform_size() / 2 + 1;
        let powers = powers.get_or_init(|| spectra.chunks(bins).map(|spectrum| palette.powers(spectrum)).collect());
        palette.change(mix, powers.chunks(powers.len() / Sector::COUNT).map(|ears| &ears[ear]).zip(shares))
    }
}

/// A square grid would put many waves in the planes of the axes, where spaced capsules hear them alike. So it is sheared,
/// and jittered a little.
fn directions(turn: usize) -> impl Iterator<Item = Vec3> {
    let mut jitter = fastrand::Rng::with_seed(turn as u64);
    Sector::all().map(move |sector| {
        // Sectors take the places in different orders, so that no frame leans one way.
        let place = (turn + 4 * sector.index() + sector.index() / 9) % TURNS;
        let (row, column) = (place / GRID, place % GRID);
        let steps = [GRID * row + column, GRID * column + GRID - 1 - row];
        let [u, v] = steps.map(|step| (step as f32 + jitter.f32()) / TURNS as f32);
        sector.direction_at(u, v)
    })
}

impl Delay {
    /// In samples, for a transform of this size.
    fn new(gain: f32, delay: f32, size: usize) -> Self {
        let (mut first, mut step) = ([Complex32::from(gain); BLOCK], Complex32::cis(-TAU * delay / size as f32));
        for known in (0..BLOCK.ilog2()).map(|doublings| 1 << doublings) {
            (0..known).for_each(|bin| first[known + bin] = first[bin] * step);
            step *= step;
        }
        Self { first, step }
    }
}

/// The spectra are whole blocks, and one frequency more.
struct AddDelayed<'a> {
    sums: &'a mut [Complex32],
    wave: &'a [Complex32],
    delay: &'a Delay,
}

impl WithSimd for AddDelayed<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (mut phasors, step) = (self.delay.first, simd.splat_c32s(self.delay.step));
        for (sums, wave) in self.sums.as_chunks_mut::<BLOCK>().0.iter_mut().zip(self.wave.as_chunks::<BLOCK>().0) {
            let (sums, wave) = (S::as_mut_simd_c32s(sums).0, S::as_simd_c32s(wave).0);
            for (part, phasor) in S::as_mut_simd_c32s(&mut phasors).0.iter_mut().enumerate() {
                sums[part] = simd.mul_add_e_c32s(wave[part], *phasor, sums[part]);
                *phasor = simd.mul_e_c32s(*phasor, step);
            }
        }
        self.sums[self.wave.len() - 1] += self.wave[self.wave.len() - 1] * phasors[0];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wave_is_delayed_as_by_the_plain_formula() {
        let (wave, mut sums) = (vec![Complex32::I; 513], vec![Complex32::ZERO; 513]);
        pulp::Arch::new().dispatch(AddDelayed { sums: &mut sums, wave: &wave, delay: &Delay::new(0.5, -7.3, 1024) });
        let plain = |bin: usize| Complex32::I * 0.5 * Complex32::cis(TAU * 7.3 * bin as f32 / 1024.0);
        assert!((0..513).all(|bin| (sums[bin] - plain(bin)).norm() < 1e-3));
    }
}
