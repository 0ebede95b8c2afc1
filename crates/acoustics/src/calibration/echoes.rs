//! Traced paths, and what they bring to each listener under any absorption.

use glam::Vec3;
use panaural_signal::{Band, PerBand};
use rayon::prelude::*;

use super::Unknown;
use super::curve::{Curve, bin_of, middle_s};
use crate::arrivals::arrivals;
use crate::image_sources::{Branch, Images};
use crate::ray_tracing::{Launch, Lineage, POPULATION_SIZE, Paths, Receiver};
use crate::scene::{Boundary, Scene};
use crate::{Settings, Source};

/// The added loss, in nepers, by which a material's effect is probed.
const PROBE: f32 = 0.005;
const FEWEST_RAYS: usize = 384;

/// The energy at a listener by time since the direct sound.
pub(super) struct Echogram<'a> {
    direct: PerBand,
    reflected: Vec<PerBand>,
    /// By unknown and bin: how often the sound has met it, which is how fast its logarithm falls with that loss.
    encounters: &'a [Vec<PerBand>],
}

impl Echogram<'_> {
    /// With a gain on the direct sound's energy, and with losses added to the first unknowns.
    pub fn curve(&self, band: Band, direct_gain: f32, added_losses: &[f32]) -> Curve {
        let mut exponents = vec![0.0; self.reflected.len()];
        for (encounters, loss) in self.encounters.iter().zip(added_losses).filter(|(_, loss)| **loss != 0.0) {
            exponents.iter_mut().zip(encounters).for_each(|(exponent, count)| *exponent -= loss * count[band]);
        }
        exponents
            .iter_mut()
            .zip(&self.reflected)
            .for_each(|(slot, energy)| *slot = energy[band] * slot.min(40.0).exp());
        Curve::new(direct_gain * self.direct[band], exponents, band.centre_hz().recip() as f32)
    }
}

/// A flight that a listener hears.
struct Catch {
    flight: u32,
    bin: u16,
    is_discrete: bool,
    weight: f32,
}

/// What one listener gets of one source's paths.
struct Listener {
    /// Among all pairs.
    pair: usize,
    direct: PerBand,
    /// By bin: the image sources' energy as traced, what the air leaves, and what the rays that follow images bring.
    images: Vec<PerBand>,
    through_air: Vec<PerBand>,
    along_images: Vec<PerBand>,
    catches: Vec<Catch>,
    encounters: Vec<Vec<PerBand>>,
}

struct Emission {
    lineage: Lineage,
    energies: Vec<PerBand>,
    listeners: Vec<Listener>,
}

pub(super) struct Tracing<'a> {
    scene: &'a Scene,
    emissions: Vec<Emission>,
}

impl<'a> Tracing<'a> {
    /// `rays` gives those of each source from the number of sources.
    pub fn new(
        scene: &'a Scene,
        pairs: &[&(Source, Vec3)],
        unknowns: &[Unknown],
        rays: impl Fn(usize) -> f32,
        seed: u64,
    ) -> Self {
        let is_first = |index: &usize| pairs[..*index].iter().all(|pair| pair.0 != pairs[*index].0);
        let sources: Vec<&Source> = (0..pairs.len()).filter(is_first).map(|index| &pairs[index].0).collect();
        let rays = (rays(sources.len()) as usize).max(FEWEST_RAYS);
        let emission = |(index, &source): (usize, &&Source)| {
            let images = &Images::find(scene, source.position, Settings::default().image_order);
            // Not the seed itself, or the fit would share its luck with the response that is then simulated.
            let seed = (!seed).wrapping_sub(index as u64);
            let populations = rays.div_ceil(POPULATION_SIZE);
            let paths = Launch { scene, images, source, rays, late_rays: rays / 2, populations, seed }.recorded();
            let own = (0..pairs.len()).into_par_iter().filter(|&pair| pairs[pair].0 == *source);
            let energies: Vec<PerBand> = paths.flights().map(|flight| flight.energy).collect();
            let listener = |pair| Listener::new(scene, images, &paths, pair, pairs[pair]).with_traced(&energies);
            let listeners = own.map(listener).collect();
            let mut emission = Emission { lineage: Lineage::of(&paths, scene), energies, listeners };
            drop(paths);
            emission.count_encounters(scene, unknowns);
            emission
        };
        Self { scene, emissions: sources.par_iter().enumerate().map(emission).collect() }
    }

    /// One for each pair, in their order.
    pub fn echograms(&self, boundaries: &[Boundary]) -> Vec<Echogram<'_>> {
        let (mut all, mut scratch) = (Vec::new(), Vec::new());
        for emission in &self.emissions {
            let heard = emission.reflected(self.scene, boundaries, &mut scratch);
            all.extend(emission.listeners.iter().zip(heard).map(|(listener, reflected)| {
                (listener.pair, Echogram { direct: listener.direct, reflected, encounters: &listener.encounters })
            }));
        }
        all.sort_by_key(|(pair, _)| *pair);
        all.into_iter().map(|(_, echogram)| echogram).collect()
    }
}

impl Emission {
    /// By listener and bin.
    fn reflected(&self, scene: &Scene, boundaries: &[Boundary], energies: &mut Vec<PerBand>) -> Vec<Vec<PerBand>> {
        self.lineage.factors(&scene.boundaries, boundaries, energies);
        energies.iter_mut().zip(&self.energies).for_each(|(factor, &energy)| *factor = *factor * energy);
        self.listeners.iter().map(|listener| listener.reflected(energies)).collect()
    }

    fn count_encounters(&mut self, scene: &Scene, unknowns: &[Unknown]) {
        let mut scratch = Vec::new();
        let traced = self.reflected(scene, &scene.boundaries, &mut scratch);
        for unknown in unknowns {
            let mut probed = scene.boundaries.clone();
            for &surface in unknown.parts.iter().flat_map(|part| &part.surfaces) {
                probed[surface] =
                    Boundary::new(probed[surface].reflectance * (-PROBE).exp(), probed[surface].scattering);
            }
            let probed = self.reflected(scene, &probed, &mut scratch);
            for ((listener, traced), probed) in self.listeners.iter_mut().zip(&traced).zip(probed) {
                let count = |traced: f32, probed: f32| {
                    if probed > 0.0 { ((traced / probed).ln() / PROBE).max(0.0) } else { 0.0 }
                };
                listener.encounters.push(traced.iter().zip(probed).map(|(a, b)| a.zip_with(b, count)).collect());
            }
        }
    }
}

impl Listener {
    fn new(scene: &Scene, images: &Images, paths: &Paths, pair: usize, (source, position): &(Source, Vec3)) -> Self {
        let arrivals = arrivals(scene, images, source, *position);
        let first_m = arrivals.first().map(|first| first.time_s as f32 * scene.speed_of_sound);
        let first_m = first_m.unwrap_or(source.position.distance(*position));
        let bin_at = |path_m: f32| bin_of((path_m - first_m).max(0.0) / scene.speed_of_sound);
        let receiver = Receiver::new(scene, *position, first_m);
        let (mut catches, mut first) = (Vec::new(), 0);
        for flights in &paths.populations {
            catches.extend(receiver.catches(flights).into_iter().map(|(index, path_m, weight)| Catch {
                flight: (first + index) as u32,
                bin: bin_at(path_m) as u16,
                is_discrete: flights.get(index).branch != Branch::NONE,
                weight,
            }));
            first += flights.len();
        }

        let arrival_bins = arrivals.iter().map(|arrival| bin_at(arrival.time_s as f32 * scene.speed_of_sound));
        let bins = 2 + arrival_bins.clone().chain(catches.iter().map(|catch| catch.bin.into())).max().unwrap_or(0);
        let (mut direct, mut images) = (PerBand::default(), vec![PerBand::default(); bins]);
        for (arrival, bin) in arrivals.iter().zip(arrival_bins) {
            *(if arrival.id == 0 { &mut direct } else { &mut images[bin] }) += arrival.gain * arrival.gain;
        }
        let through_air = (0..bins - 1).map(|bin| scene.through_air(first_m + middle_s(bin) * scene.speed_of_sound));
        let through_air = through_air.chain([PerBand::default()]).collect();
        Self { pair, direct, images, through_air, along_images: Vec::new(), catches, encounters: Vec::new() }
    }

    fn with_traced(self, energies: &[PerBand]) -> Self {
        Self { along_images: self.caught(energies).iter().map(|[_, along_images]| *along_images).collect(), ..self }
    }

    /// By bin: the late rays, and those that follow an image source.
    fn caught(&self, energies: &[PerBand]) -> Vec<[PerBand; 2]> {
        let mut sums = vec![[PerBand::default(); 2]; self.images.len()];
        for Catch { flight, bin, is_discrete, weight } in &self.catches {
            sums[usize::from(*bin)][usize::from(*is_discrete)] += energies[*flight as usize] * *weight;
        }
        sums
    }

    /// The image sources are exact, and change as the rays along them do.
    fn reflected(&self, energies: &[PerBand]) -> Vec<PerBand> {
        let in_bin = |(bin, [late, along_images]): (usize, [PerBand; 2])| {
            let change =
                along_images.zip_with(self.along_images[bin], |new, old| if old > 0.0 { new / old } else { 1.0 });
            late * self.through_air[bin] + self.images[bin] * change
        };
        self.caught(energies).into_iter().enumerate().map(in_bin).collect()
    }
}
