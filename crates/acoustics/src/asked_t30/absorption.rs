//! Finding the absorption that gives a room the T30 that it is asked for.
//!
//! Each band raises every surface's reflectance to one power, so surfaces keep their order and openings stay open.
//! Eyring's formula gives the first guess. Rays correct it, since few rooms are as diffuse as it assumes.

use glam::Vec3;
use panaural_signal::{Band, PerBand};

use crate::image_sources::Images;
use crate::ray_tracing::Launch;
use crate::scene::{Boundary, Scene};
use crate::{SimulationError, Source, decay};

/// The rays of each trial. An uneven room skips the first three, which would be too noisy.
const PILOT_RAYS: [usize; 12] = [192, 512, 512, 1024, 1024, 1024, 2048, 2048, 2048, 2048, 2048, 2048];
/// The energy is followed for twice the time asked, in this many bins.
const BINS: usize = 256;
/// A perfect mirror would stay one at any power.
const HIGHEST_REFLECTANCE: f32 = 0.99;
/// In nepers: the least mean loss at a reflection, and the loss at which the hardest surface absorbs 0.99.
const LEAST_LOSS: f32 = 1e-4;
const MOST_LOSS: f32 = 4.6;
const TOLERANCE: f32 = 0.05;
/// A correction by less than this ratio needs no further trial: in an even room, whose rate of decay is nearly in proportion
/// to the power, and in any other.
const LAST_STEPS: [f32; 2] = [1.12, 1.04];
const MOST_UNEVENNESS: f32 = 0.05;
/// 60 dB, in nepers of energy.
const DECAY: f32 = 6.0 * std::f32::consts::LN_10;

/// Sets the scene's reflectances. `inside` is any point in the room's air, and `areas` has each surface's area there.
pub fn absorb_for(
    scene: &mut Scene,
    asked_s: &PerBand<Option<f32>>,
    inside: Vec3,
    volume_m3: f32,
    areas: &[f32],
) -> Result<(), SimulationError> {
    let asked: Vec<(Band, f32)> = Band::ALL.into_iter().filter_map(|band| Some((band, asked_s[band]?))).collect();
    let base = scene.boundaries.clone();
    let air_rate = scene.air_loss_per_m * scene.speed_of_sound;
    if let Some(&(band, asked_s)) = asked.iter().find(|&&(band, asked_s)| air_rate[band] >= DECAY / asked_s) {
        return Err(SimulationError::DecayTooLong { band, asked_s, longest_s: DECAY / air_rate[band] });
    }
    let area_m2: f32 = areas.iter().sum();
    let reflected = (base.iter().zip(areas))
        .fold(PerBand::default(), |sum, (boundary, &area)| sum + boundary.reflectance.map(capped) * area);
    let base_loss = (reflected / area_m2).map(|mean| -mean.max(1e-3).ln());
    let hardest =
        base.iter().fold(PerBand::splat(1e-3), |most, boundary| most.zip_with(boundary.reflectance, f32::max));
    let (least_power, most_power) =
        (base_loss.map(|loss| LEAST_LOSS / loss), hardest.map(|r| MOST_LOSS / -capped(r).ln()));
    let bounded = |band: Band, power: f32| power.max(least_power[band]).min(most_power[band]);
    // A band that is left free takes the power of the nearest band that is not.
    let spread = |power_of: &dyn Fn(Band, f32) -> f32| {
        PerBand::from_fn(|band| {
            let nearest = asked.iter().min_by_key(|(other, _)| (*other as usize).abs_diff(band as usize));
            nearest.map_or(1.0, |&(band, asked_s)| bounded(band, power_of(band, DECAY / asked_s - air_rate[band])))
        })
    };
    let reflections_per_s = scene.speed_of_sound * area_m2 / (4.0 * volume_m3);
    let mut power = spread(&|band, wall_rate| wall_rate / (reflections_per_s * base_loss[band]));

    let mut found_s = PerBand::default();
    scene.boundaries = raised(&base, power);
    let is_even = scene.unevenness().max() < MOST_UNEVENNESS && !scene.is_long();
    let (pilots, last_step) =
        if is_even { (&PILOT_RAYS[..], LAST_STEPS[0]) } else { (&PILOT_RAYS[3..], LAST_STEPS[1]) };
    for &rays in pilots {
        let traced = power;
        scene.boundaries = raised(&base, traced);
        found_s = room_t30_s(scene, inside, rays, asked_s);
        let excess = |band: Band, wall_rate: f32| (DECAY / found_s[band] - air_rate[band]) / wall_rate;
        power = spread(&|band, wall_rate| traced[band] / excess(band, wall_rate).clamp(0.3, 3.0));
        if (power / traced).max().max((traced / power).max()) < last_step {
            break;
        }
    }
    scene.boundaries = raised(&base, power);
    // A miss between the bounds is only the noise of the trials.
    asked.iter().try_for_each(|&(band, asked_s)| match found_s[band] {
        longest_s if longest_s < (1.0 - TOLERANCE) * asked_s && power[band] <= least_power[band] => {
            Err(SimulationError::DecayTooLong { band, asked_s, longest_s })
        }
        shortest_s if shortest_s > (1.0 + TOLERANCE) * asked_s && power[band] >= most_power[band] => {
            Err(SimulationError::DecayTooShort { band, asked_s, shortest_s })
        }
        _ => Ok(()),
    })
}

fn raised(boundaries: &[Boundary], power: PerBand) -> Vec<Boundary> {
    let raise = |boundary: &Boundary| boundary.reflectance.map(capped).zip_with(power, f32::powf);
    boundaries.iter().map(|boundary| Boundary::new(raise(boundary), boundary.scattering)).collect()
}

fn capped(reflectance: f32) -> f32 {
    reflectance.min(HIGHEST_REFLECTANCE)
}

/// The T30 of the energy in the whole room, in the bands that are asked for one.
fn room_t30_s(scene: &Scene, inside: Vec3, rays: usize, asked_s: &PerBand<Option<f32>>) -> PerBand {
    let span_s = 2.0 * asked_s.map(Option::unwrap_or_default).max();
    let bin_m = span_s * scene.speed_of_sound / BINS as f32;
    // What each bin has more than the next.
    let mut steps = vec![PerBand::<f64>::default(); BINS + 1];
    let (images, source) = (&Images::find(scene, inside, 0), &Source::omni(inside));
    Launch { scene, images, source, rays, late_rays: rays / 2, populations: 1, seed: 0 }.fly(0, &mut |packet, new| {
        for lane in new.filter(|&lane| packet.length_m[lane].is_finite()) {
            let (start_m, energy) = (packet.start_m[lane], packet.energy_in(lane).map(f64::from));
            let [first, last] =
                [start_m, start_m + packet.length_m[lane]].map(|at_m| (at_m / bin_m + 0.5) as u32 as usize);
            steps[first.min(BINS)] = steps[first.min(BINS)].zip_with(energy, |step, energy| step - energy);
            steps[last.min(BINS)] = steps[last.min(BINS)].zip_with(energy, |step, energy| step + energy);
        }
    });
    PerBand::from_fn(|band| {
        let (mut energy, mut level) = (vec![0.0; BINS], 0.0);
        let (mut through_air, back) = (1.0, f64::from(scene.air_loss_per_m[band] * bin_m).min(1.0).exp());
        for bin in (0..BINS).rev() {
            level += steps[bin + 1][band];
            energy[bin] = level.max(0.0) * through_air;
            through_air *= back;
        }
        decay::bins_for_60_db(&energy).unwrap_or(1.0) as f32 * bin_m / scene.speed_of_sound
    })
}
