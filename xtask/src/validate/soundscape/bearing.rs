//! Reading a direction from one label frame at 24 kHz, with nothing taken from the renderer. Complex numbers are
//! `Vec2`s, whose `rotate` multiplies.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2};
use panaural::signal::Audio;
use panaural::spatial::sphere::{direction, quadrature};

pub const FRAME: usize = 2400;
/// Bins of 100 Hz, up to where the capsules begin to alias.
const WINDOW: usize = 240;
const BIN_HZ: f32 = 100.0;
const BINS: usize = 40;
const CAPSULES_DEG: [[f32; 2]; 4] = [[45.0, 35.0], [-45.0, -35.0], [135.0, -35.0], [-135.0, 35.0]];
const RADIUS_S: f32 = 0.042 / 343.2;
const ORDERS: usize = 10;
const COSINE_STEPS: usize = 200;

fn samples(audio: &Audio, channel: usize, frame: usize) -> &[f32] {
    &audio.channel(channel)[frame * FRAME..][..FRAME]
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn by_intensity(foa: &Audio, frame: usize) -> Vec3 {
    Vec3::from([3, 1, 2].map(|channel| dot(samples(foa, 0, frame), samples(foa, channel, frame))))
}

/// Finds the plane wave on a rigid sphere that explains the most of a frame of the MIC format.
pub struct RigidTetra {
    /// By the cosine of the angle from the wave's direction, then by bin.
    pressures: Vec<[Vec2; BINS]>,
    /// By sample, the window times each bin's phasor.
    kernels: Vec<[Vec2; BINS]>,
    capsules: [Vec3; 4],
    starts: Vec<Vec3>,
}

impl RigidTetra {
    pub fn new() -> Self {
        let on_sphere = |step: usize| {
            let cosine = 2.0 * step as f32 / COSINE_STEPS as f32 - 1.0;
            std::array::from_fn(|bin| pressure(TAU * BIN_HZ * (bin + 1) as f32 * RADIUS_S, cosine))
        };
        let kernel = |index: usize| {
            let phase = TAU * index as f32 / WINDOW as f32;
            std::array::from_fn(|bin| (1.0 - phase.cos()) * Vec2::from_angle(phase * (bin + 1) as f32))
        };
        Self {
            pressures: (0..=COSINE_STEPS + 1).map(on_sphere).collect(),
            kernels: (0..WINDOW).map(kernel).collect(),
            capsules: CAPSULES_DEG.map(|[azimuth, elevation]| direction(azimuth, elevation)),
            starts: quadrature(8).into_iter().map(|(direction, _)| direction).collect(),
        }
    }

    pub fn steer(&self, audio: &Audio, frame: usize) -> Vec3 {
        let mut covariances = [[[Vec2::ZERO; 4]; 4]; BINS];
        for start in (0..=FRAME - WINDOW).step_by(WINDOW / 2) {
            let spectra = [0, 1, 2, 3].map(|channel| self.spectrum(&samples(audio, channel, frame)[start..]));
            for (bin, (row, column)) in (0..BINS).flat_map(|bin| (0..16).map(move |cell| (bin, (cell / 4, cell % 4)))) {
                covariances[bin][row][column] += spectra[row][bin].rotate(conjugate(spectra[column][bin]));
            }
        }
        let best = |trials: &mut dyn Iterator<Item = Vec3>| {
            let rated = trials.map(|trial| (self.power(&covariances, trial), trial));
            rated.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::X, |(_, trial)| trial)
        };
        (0..14).fold(best(&mut self.starts.iter().copied()), |found, round| {
            let ((across, up), step) = (found.any_orthonormal_pair(), 0.2 * 0.65f32.powi(round));
            best(&mut [Vec3::ZERO, across, -across, up, -up].into_iter().map(|way| (found + step * way).normalize()))
        })
    }

    fn spectrum(&self, samples: &[f32]) -> [Vec2; BINS] {
        let mut sums = [Vec2::ZERO; BINS];
        for (kernel, &sample) in self.kernels.iter().zip(samples) {
            sums.iter_mut().zip(kernel).for_each(|(sum, &phasor)| *sum += sample * phasor);
        }
        sums
    }

    fn power(&self, covariances: &[[[Vec2; 4]; 4]; BINS], toward: Vec3) -> f64 {
        let places = self.capsules.map(|capsule| (capsule.dot(toward) + 1.0).max(0.0) / 2.0 * COSINE_STEPS as f32);
        let of_bin = |(bin, covariance): (usize, &[[Vec2; 4]; 4])| {
            let model = places.map(|at| {
                self.pressures[at as usize][bin].lerp(self.pressures[at as usize + 1][bin], at.fract()).as_dvec2()
            });
            let through =
                |row: usize| (0..4).map(|column| covariance[row][column].as_dvec2().rotate(model[column])).sum();
            (0..4).map(|row| model[row].dot(through(row))).sum::<f64>()
                / model.iter().map(|part| part.length_squared()).sum::<f64>()
        };
        covariances.iter().enumerate().map(of_bin).sum()
    }
}

fn conjugate(value: Vec2) -> Vec2 {
    vec2(value.x, -value.y)
}

/// Rayleigh's series for a plane wave on a rigid sphere, with time as exp(-iωt) and but for a common factor.
fn pressure(ka: f32, cosine: f32) -> Vec2 {
    // The spherical Hankel functions and the Legendre polynomials of the order before, and of this one.
    let mut hankel = [Vec2::from_angle(ka) / ka, -Vec2::from_angle(ka).perp() / ka].map(Vec2::as_dvec2);
    let (mut legendre, mut turn, mut sum) = ([0.0, 1.0], glam::DVec2::X, glam::DVec2::ZERO);
    let (ka, cosine) = (f64::from(ka), f64::from(cosine));
    for n in (0..ORDERS).map(|order| order as f64) {
        let slope = hankel[0] - (n + 1.0) / ka * hankel[1];
        sum += (2.0 * n + 1.0) * legendre[1] * turn.rotate(slope.with_y(-slope.y) / slope.length_squared());
        hankel = [hankel[1], (2.0 * n + 1.0) / ka * hankel[1] - hankel[0]];
        legendre = [legendre[1], ((2.0 * n + 1.0) * cosine * legendre[1] - n * legendre[0]) / (n + 1.0)];
        turn = -turn.perp();
    }
    sum.as_vec2()
}
