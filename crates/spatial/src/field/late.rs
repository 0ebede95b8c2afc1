//! The energy that is too dense to follow path by path.

use std::ops::Range;

use glam::Vec3;
use panaural_signal::PerBand;

use super::{NoiseKey, Sector};

/// Directions are kept in frames of this many bins at first. From frame 8 on, four frames make a doubling of time,
/// because a field changes its shape ever more slowly.
const SHORTEST_FRAME: usize = 8;

/// Energy by time, band and direction.
///
/// Energy is squared pressure gain: an [`Arrival`](super::Arrival) of gain `g` would add `g²` to one bin, so the
/// direct sound at 1 m has 1 in each band. A bin holds energy, not energy per second.
///
/// How much comes is kept in bins of [`BIN_S`](Self::BIN_S). Where it comes from is kept in longer frames, and only
/// as proportions, so that the bins may be smoothed, scaled or extended afterwards.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LateField {
    pub noise_key: NoiseKey,
    energy: Vec<PerBand>,
    frames: Vec<[PerBand; Sector::COUNT]>,
}

impl LateField {
    /// Bin `n` holds what comes from `n` to `n + 1` times this many seconds after the emission.
    pub const BIN_S: f64 = 0.001;

    /// A field that comes equally from all directions.
    pub fn diffuse(energy: Vec<PerBand>) -> Self {
        Self { energy, ..Self::default() }
    }

    /// Adds energy that comes from `direction` (of any length, in the world frame). The field grows to hold it.
    #[inline]
    pub fn add(&mut self, time_s: f64, direction: Vec3, energy: PerBand) {
        self.add_in((time_s * Self::BIN_S.recip()) as usize, Sector::of(direction), energy);
    }

    #[inline(always)]
    pub fn add_in(&mut self, bin: usize, sector: Sector, energy: PerBand) {
        let frame = Self::frame_of(bin);
        if bin >= self.energy.len() || frame >= self.frames.len() {
            self.grow(bin + 1, frame + 1);
        }
        self.energy[bin] += energy;
        self.frames[frame][sector.index()] += energy;
    }

    /// Adds another field, such as that of another batch of rays.
    pub fn merge(&mut self, other: &Self) {
        self.grow(other.energy.len(), other.frames.len());
        let bins = self.energy.iter_mut().zip(&other.energy);
        for (sum, &energy) in bins.chain(self.frames.iter_mut().flatten().zip(other.frames.iter().flatten())) {
            *sum += energy;
        }
    }

    /// Multiplies all the energy, band by band.
    pub fn scale(&mut self, factor: PerBand) {
        for energy in self.energy.iter_mut().chain(self.frames.iter_mut().flatten()) {
            *energy = *energy * factor;
        }
    }

    /// The energy from all directions, bin by bin.
    pub fn energy(&self) -> &[PerBand] {
        &self.energy
    }

    /// The bins, to change, shorten or lengthen. The directions keep their proportions.
    pub fn energy_mut(&mut self) -> &mut Vec<PerBand> {
        &mut self.energy
    }

    pub fn duration_s(&self) -> f64 {
        self.energy.len() as f64 * Self::BIN_S
    }

    /// The frame of directions that a bin lies in.
    #[inline]
    pub fn frame_of(bin: usize) -> usize {
        let step = bin / SHORTEST_FRAME;
        let doublings = (step | 4).ilog2() as usize - 2;
        4 * doublings + (step >> doublings)
    }

    /// The bins that a frame of directions covers.
    pub fn bins_of(frame: usize) -> Range<usize> {
        let start = |frame: usize| SHORTEST_FRAME * if frame < 4 { frame } else { (4 + frame % 4) << (frame / 4 - 1) };
        start(frame)..start(frame + 1)
    }

    /// Each sector's share of a frame's energy; they sum to 1 in each band. Where nothing was added, it is diffuse.
    pub fn shares(&self, frame: usize) -> [PerBand; Sector::COUNT] {
        let mut shares = self.frames.get(frame).copied().unwrap_or([PerBand::default(); Sector::COUNT]);
        let mut total = PerBand::default();
        shares.iter().for_each(|&energy| total += energy);
        for (sector, share) in Sector::all().zip(&mut shares) {
            *share = share.zip_with(total, |part, all| if all > 0.0 { part / all } else { sector.share_of_sphere() });
        }
        shares
    }

    #[cold]
    fn grow(&mut self, bins: usize, frames: usize) {
        self.energy.resize(bins.max(self.energy.len()), PerBand::default());
        self.frames.resize(frames.max(self.frames.len()), [PerBand::default(); Sector::COUNT]);
    }
}

#[cfg(test)]
mod tests {
    use panaural_signal::Band;

    use super::*;

    #[test]
    fn every_bin_lies_in_its_frame() {
        assert!((0..70_000).all(|bin| LateField::bins_of(LateField::frame_of(bin)).contains(&bin)));
    }

    #[test]
    fn merging_keeps_energy_and_direction() {
        let (mut near, mut far) = (LateField::default(), LateField::default());
        near.add(0.0105, Vec3::Y, PerBand::splat(3.0));
        far.add(0.0125, Vec3::NEG_Z, PerBand::splat(1.0));
        far.add(0.5, Vec3::X, PerBand::splat(1.0));
        near.merge(&far);
        assert_eq!(near.energy().iter().map(|energy| energy[Band::Hz500]).sum::<f32>(), 5.0);
        assert_eq!(near.shares(LateField::frame_of(10))[Sector::of(Vec3::Y).index()], PerBand::splat(0.75));
    }
}
