//! Splitting the tail's pressure into plane waves, and hearing them with a microphone.
//!
//! In each frame one wave comes from each sector. With shares pₛ of the energy and independent noises nₛ, wave s is
//! √pₛ nₛ + pₛ (P − Σ √p n). These sum to the pressure P, and are as independent of each other as the noises were.
//! So any two channels have the coherence that their patterns give them in such a field.
//!
//! The noises must change with the positions as the pressure does, so each gets the pressure's phase shifts. It is
//! cheaper to take those out of the pressure, and to put them back into each channel.

use panaural_signal::fourier::{Complex32, Fourier, add_scaled};
use panaural_signal::{Band, PerBand};

use super::patterns::{Pattern, TURNS};
use super::{Facing, Tail};
use crate::{LateField, Sector, vectorised};

/// Each sector's noise is a stretch of one long spectrum, which begins at random within its own stride.
const NOISE_STRIDE: usize = 256;
/// Streams of noise from this number on are not used by the frames of the pressure.
const FIRST_STREAM: u64 = 1 << 32;

impl Tail<'_> {
    /// Adds the tail with this [`pressure`](Self::pressure) to the channels of a microphone. `watch` sees each frame.
    pub(super) fn spread(
        &self,
        pressure: &[f32],
        facing: Facing,
        fourier: &mut Fourier,
        channels: &mut [Vec<f32>],
        mut watch: impl FnMut(usize, &Waves, &Pattern),
    ) {
        let (mut waves, mut latest) = (Waves::new(self, fourier.bins()), None);
        let mut heard = vec![Complex32::ZERO; fourier.bins()];
        // Frames that share their directions are done together, since the microphone's answer to them is costly.
        for turn in 0..TURNS.min(self.frames.count()) {
            let mut make = |spent| Pattern::new(facing.pickup, turn, facing.listener_from_world, fourier, spent);
            let pattern = match facing.kept {
                Some(kept) => kept[turn].get_or_init(|| make(None)),
                None => {
                    let spent = latest.take();
                    latest.insert(make(spent))
                }
            };
            for frame in (turn..self.frames.count()).step_by(TURNS) {
                waves.split(frame, self.frames.carrier(frame, &self.envelope.gains, pressure, fourier));
                watch(frame, &waves, pattern);
                for (index, channel) in channels.iter_mut().enumerate() {
                    pattern.hear(index, &waves.spectra, &mut heard);
                    heard.iter_mut().zip(&waves.shifts).for_each(|(value, shift)| *value *= shift);
                    self.frames.add(frame, fourier.inverse(&heard), &self.envelope.gains, channel);
                }
            }
        }
    }
}

/// The plane waves of one frame.
pub struct Waves<'a> {
    tail: &'a Tail<'a>,
    noise: Vec<Complex32>,
    /// For each of the field's frames of directions.
    period_shares: Vec<[PerBand; Sector::COUNT]>,
    pub shares: [PerBand; Sector::COUNT],
    /// The magnitudes that the pressure is expected to have.
    amplitudes: Vec<f32>,
    /// What the positions add to the phases. `spectra` leaves it out.
    shifts: Vec<Complex32>,
    /// By sector, then by frequency.
    spectra: Vec<Complex32>,
}

impl<'a> Waves<'a> {
    fn new(tail: &'a Tail<'a>, bins: usize) -> Self {
        let mut noise = vec![Complex32::ZERO; Sector::COUNT * NOISE_STRIDE + bins];
        tail.noise.fixed_phases(FIRST_STREAM, &mut noise);
        let period_shares =
            (0..=LateField::frame_of(tail.late.energy().len())).map(|frame| tail.late.shares(frame)).collect();
        let (shares, spectra) = ([PerBand::default(); Sector::COUNT], vec![Complex32::ZERO; Sector::COUNT * bins]);
        Self {
            tail,
            noise,
            period_shares,
            shares,
            amplitudes: vec![0.0; bins],
            shifts: vec![Complex32::ZERO; bins],
            spectra,
        }
    }

    fn split(&mut self, frame: usize, pressure: &[Complex32]) {
        let (palette, bins) = (self.tail.palette, pressure.len());
        palette.amplitudes(&self.tail.mixes[frame], &mut self.amplitudes);
        self.shares = self.shares_in(frame);
        let bands = Band::ALL.map(|band| (band, palette.bins_of(band)));
        let mut random = self.tail.noise.random(FIRST_STREAM + 1 + frame as u64);
        self.tail.noise.shifts(frame, &mut self.shifts);
        let mut rest: Vec<_> = pressure.iter().zip(&self.shifts).map(|(value, shift)| value * shift.conj()).collect();
        vectorised(
            #[inline(always)]
            || {
                for (sector, (wave, share)) in self.spectra.chunks_mut(bins).zip(&self.shares).enumerate() {
                    // The gap keeps two sectors from sharing their noise through the window's spread.
                    let noise = &self.noise[sector * NOISE_STRIDE + usize::from(random.u8(..240))..];
                    for (band, span) in &bands {
                        let (gain, span) = (share[*band].sqrt(), span.clone());
                        let shaped = noise[span.clone()].iter().zip(&self.amplitudes[span.clone()]);
                        for ((value, rest), (noise, amplitude)) in
                            wave[span.clone()].iter_mut().zip(&mut rest[span]).zip(shaped)
                        {
                            *value = noise * (gain * amplitude);
                            *rest -= *value;
                        }
                    }
                }
                for (wave, share) in self.spectra.chunks_mut(bins).zip(&self.shares) {
                    for (band, span) in &bands {
                        add_scaled(&mut wave[span.clone()], &rest[span.clone()], share[*band]);
                    }
                }
            },
        );
    }

    /// Each sector's share of the energy under a frame's window.
    fn shares_in(&self, frame: usize) -> [PerBand; Sector::COUNT] {
        let (energy, bins) = (self.tail.late.energy(), self.tail.frames.bins(frame));
        let bins = bins.start.min(energy.len() - 1)..bins.end.min(energy.len());
        let (mut sums, mut total) = ([PerBand::splat(0.0); Sector::COUNT], PerBand::splat(0.0));
        for period in LateField::frame_of(bins.start)..=LateField::frame_of(bins.end - 1) {
            // Where there is no energy, all periods count alike.
            let mut weight = PerBand::splat(1e-30);
            let overlap = LateField::bins_of(period);
            for bin in bins.start.max(overlap.start)..bins.end.min(overlap.end) {
                let cover = self.tail.frames.covering(bin).into_iter().find(|&(covering, _)| covering == frame);
                let cover = cover.map_or(0.0, |(_, share)| share);
                weight = weight.zip_with(energy[bin], |sum, energy| sum + cover * energy.max(0.0));
            }
            total += weight;
            for (sum, share) in sums.iter_mut().zip(&self.period_shares[period]) {
                *sum += weight * *share;
            }
        }
        sums.map(|sum| sum.zip_with(total, |sum, total| sum / total))
    }
}
