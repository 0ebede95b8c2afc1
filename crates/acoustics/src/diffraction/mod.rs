//! The direct sound, and how it bends round edges.
//!
//! Kirchhoff's integral over the openings between two points can be taken by azimuth around the line that joins
//! them. In each half-plane that is hinged on that line, a string pulled taut over the obstacles gives the detour δ
//! at which the way is open, and the half-plane passes K = 1 / √(1 + 4N) of its part of the wave, with the Fresnel
//! number N = 2δ / λ. This K stands for the oscillating phase: its mean over the azimuths of a straight edge is
//! asin(1 / √(1 + 4N)) / π, which is 1/2 on the shadow boundary and tends to Fresnel's 1 / (2π √N) in the shadow.
//!
//! Kirchhoff's screen is black. The exact solution for a hard half-plane has a second wave, from the source's image in the
//! screen, which deep in the shadow is sin(Θ / 2) times the first, where Θ is the angle by which the sound bends.
//!
//! No edge is picked out, so thin poles, round pillars, doors and overlapping furniture are all the same case, and
//! nothing switches as the listener moves.

mod slice;
mod taut_string;

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use panaural_signal::{Band, PerBand};

use self::slice::{SECTORS, Slicer};
use self::taut_string::Gap;
use crate::route::{NEAREST_M, Route};
use crate::scene::Scene;

/// An edge beside an open way weakens the sound up to this Fresnel number. With it, the loss on the lit side of a
/// straight edge follows Fresnel's, which ends near the first maximum.
const LIT_FRESNEL_NUMBER: f32 = 0.7;
/// Nor does it beyond this detour: at long wavelengths all the edges of a room would count, and what they scatter
/// comes back as reflections.
const LIT_DETOUR_M: f32 = 0.15;
/// Two neighbouring azimuths get a third between them if their gains differ by more than this share.
const COARSEST_STEP: f32 = 0.35;
const HALVINGS: u32 = 4;

/// What passes in one half-plane.
#[derive(Clone, Copy)]
struct Sample {
    azimuth: f32,
    gain: PerBand,
    /// The shortest way: its detour, departure, direction of arrival and bend.
    way: Option<(f32, Vec3, Vec3, f32)>,
}

/// `None` if no string in a plane gets there, as round two corners that turn opposite ways.
pub fn direct_route(scene: &Scene, source: Vec3, listener: Vec3) -> Option<Route> {
    let (distance, departure) = (source.distance(listener), (listener - source).normalize_or(Vec3::NEG_X));
    let straight = Route { id: 0, length_m: distance, gain: PerBand::splat(1.0), departure, direction: -departure };
    let is_lit = !scene.bvh.is_blocked(source, listener);
    let is_near = |crease: &[Vec3; 2]| length_by_way_of(*crease, source, listener) < distance + LIT_DETOUR_M;
    if is_lit && (distance < NEAREST_M || !scene.creases.iter().any(is_near)) {
        return Some(straight);
    }
    let samples = sample_around(&Slicer::new(&scene.room.mesh, source, listener), scene.wavelengths);
    let gain = samples.iter().fold(PerBand::default(), |sum, (sample, share)| sum + sample.gain * *share);
    if is_lit {
        return Some(Route { gain, ..straight });
    }
    let ways = || samples.iter().filter_map(|(sample, share)| Some((sample.way?, share)));
    let least_detour = ways().map(|((detour, ..), _)| detour).min_by(f32::total_cmp)?.max(1e-6);
    // Sound seems to come by the shortest way, and from between two ways that are about as short.
    let (mut departure, mut direction, mut bend, mut total) = (Vec3::ZERO, Vec3::ZERO, 0.0, 0.0);
    for ((detour, leaving, coming, own_bend), share) in ways() {
        let weight = share * (4.0 * (1.0 - detour / least_detour)).exp();
        departure += weight * leaving;
        direction += weight * coming;
        (bend, total) = (bend + weight * own_bend, total + weight);
    }
    let with_image = |wavelength: f32| {
        let depth = 2.0 * PI * PI * least_detour / wavelength;
        1.0 + (0.5 * bend / total).sin() * (depth / (1.0 + depth)).sqrt()
    };
    Some(Route {
        length_m: distance + least_detour,
        gain: gain * scene.wavelengths.map(with_image),
        departure: departure.normalize_or(straight.departure),
        direction: direction.normalize_or(straight.direction),
        ..straight
    })
}

/// The shortest way between two points that touches an edge.
fn length_by_way_of([start, end]: [Vec3; 2], from: Vec3, to: Vec3) -> f32 {
    let (along, length) = (end - start).normalize_and_length();
    let [(from_along, from_off), (to_along, to_off)] =
        [from, to].map(|point| ((point - start).dot(along), (point - start).cross(along).length()));
    let turn = from_along + (to_along - from_along) * from_off / (from_off + to_off).max(f32::MIN_POSITIVE);
    let touch = start + turn.clamp(0.0, length) * along;
    from.distance(touch) + touch.distance(to)
}

/// Samples, each with its share of the circle by the trapezoid rule, closer together where the gain changes fast.
fn sample_around(slicer: &Slicer, wavelengths: PerBand) -> Vec<(Sample, f32)> {
    let sample_at = |azimuth: f32| {
        let half_plane = slicer.half_plane(azimuth);
        let gaps = taut_string::gaps(slicer.cuts(azimuth), slicer.distance, LIT_DETOUR_M);
        let way =
            gaps.first().map(|gap| (gap.detour, half_plane * gap.departure, half_plane * gap.direction, gap.bend));
        Sample { azimuth, gain: wavelengths.map(|wavelength| gain_through(&gaps, wavelength)), way }
    };
    let coarse: Vec<Sample> = (0..SECTORS).map(|sector| sample_at(TAU * sector as f32 / SECTORS as f32)).collect();
    let ends = coarse[1..].iter().copied().chain([Sample { azimuth: TAU, ..coarse[0] }]);
    let mut intervals: Vec<_> = coarse.iter().zip(ends).map(|(&start, end)| (start, end, HALVINGS)).collect();
    let mut samples = Vec::new();
    while let Some((start, end, halvings_left)) = intervals.pop() {
        let gains = [start, end].map(|sample| sample.gain[Band::Hz1000]);
        if halvings_left > 0 && (gains[0] - gains[1]).abs() > COARSEST_STEP * gains[0].max(gains[1]) {
            let middle = sample_at(0.5 * (start.azimuth + end.azimuth));
            intervals.extend([(start, middle, halvings_left - 1), (middle, end, halvings_left - 1)]);
        } else {
            samples.extend([start, end].map(|sample| (sample, 0.5 * (end.azimuth - start.azimuth) / TAU)));
        }
    }
    samples
}

/// A gap passes K at its near side. Its far side takes K away again and lets the next gap's sound in, but only as
/// far as the gap is narrow, so that a gap which closes leaves no step.
fn gain_through(gaps: &[Gap], wavelength: f32) -> f32 {
    let passed = |detour: f32| (1.0 + 8.0 * detour / wavelength).sqrt().recip();
    let widest = (0.5 * LIT_FRESNEL_NUMBER * wavelength).min(LIT_DETOUR_M);
    gaps.iter().rev().fold(0.0, |beyond, gap| {
        let narrowness = (1.0 - gap.width / widest).max(0.0);
        (passed(gap.detour) - narrowness * (passed(gap.detour + gap.width) - beyond)).max(0.0)
    })
}
