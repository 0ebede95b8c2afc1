//! Claps in a room whose decay is known, as phones record them.

use std::f32::consts::TAU;

use fastrand::Rng;
use panaural_signal::claps::{Claps, NoClaps};
use panaural_signal::{Band, convolve};

const RATE: u32 = 16_000;
const DECAY_S: f32 = 0.6;
const CLAPS_S: [f32; 5] = [0.7, 2.4, 4.1, 5.9, 7.6];

fn frame(time_s: f32) -> usize {
    (time_s * RATE as f32) as usize
}

fn decaying_noise(time_s: f32, random: &mut Rng) -> Vec<f32> {
    (0..frame(1.3 * time_s))
        .map(|at| (random.f32() - 0.5) * 10f32.powf(-3.0 * at as f32 / frame(time_s) as f32))
        .collect()
}

/// A vowel of 120 Hz.
fn voice() -> Vec<f32> {
    let harmonics =
        |at: usize| (1..20).map(|k| (TAU * 120.0 * k as f32 * at as f32 / RATE as f32).sin() / k as f32).sum::<f32>();
    (0..frame(0.25)).map(|at| 0.03 * harmonics(at)).collect()
}

/// Of some sounds and when each starts, with its peak at 1 and noise 65 dB under that.
fn recording(sounds: impl IntoIterator<Item = (f32, Vec<f32>)>, decay_s: f32) -> Vec<f32> {
    let (mut dry, mut random) = (vec![0.0; frame(9.5)], Rng::with_seed(1));
    for (start_s, sound) in sounds {
        dry[frame(start_s)..].iter_mut().zip(sound).for_each(|(sum, sample)| *sum += sample);
    }
    let mut room = decaying_noise(decay_s, &mut random);
    room[0] = 8.0;
    let wet = convolve(&dry, &room);
    let peak = wet.iter().fold(0f32, |peak, sample| peak.max(sample.abs()));
    wet.iter().map(|sample| sample / peak + 2e-3 * (random.f32() - 0.5)).collect()
}

fn claps() -> impl Iterator<Item = (f32, Vec<f32>)> {
    let mut random = Rng::with_seed(2);
    CLAPS_S.into_iter().map(move |start_s| (start_s, decaying_noise(0.015, &mut random)))
}

#[track_caller]
fn assert_reads_the_room(recording: &[f32]) -> Claps {
    let found = Claps::find(recording, RATE).unwrap();
    for band in [Band::Hz1000, Band::Hz2000, Band::Hz4000] {
        let time_s = found.decays[band].unwrap().time_s;
        assert!((time_s / f64::from(DECAY_S) - 1.0).abs() < 0.06, "{band:?}: {time_s}");
    }
    found
}

#[test]
fn speech_between_the_claps_is_left_out() {
    let words = [(1.0, voice()), (3.3, voice()), (6.1, voice())];
    let found = assert_reads_the_room(&recording(claps().chain(words), DECAY_S));
    assert!(found.times_s.len() >= 4 && (found.clipped, found.gain_rise_db_per_s) == (0, None), "{found:?}");
    assert!(
        found.times_s.iter().all(|&time_s| CLAPS_S.iter().any(|&clap_s| (time_s - f64::from(clap_s)).abs() < 0.01))
    );
}

#[test]
fn clipping_does_not_lengthen_the_decay() {
    let clipped: Vec<f32> = recording(claps(), DECAY_S).iter().map(|sample| (8.0 * sample).clamp(-1.0, 1.0)).collect();
    assert_eq!(assert_reads_the_room(&clipped).clipped, CLAPS_S.len());
}

#[test]
fn an_automatic_gain_is_seen_and_corrected() {
    let mut gain = 1f32;
    let duck = |sample: &f32| {
        gain = (gain * 10f32.powf(12.0 / 20.0 / RATE as f32)).min(1.0).min(0.1 / sample.abs());
        sample * gain
    };
    let found = assert_reads_the_room(&recording(claps(), DECAY_S).iter().map(duck).collect::<Vec<_>>());
    assert!((found.gain_rise_db_per_s.unwrap() - 12.0).abs() < 3.0, "{found:?}");
}

#[test]
fn a_recording_with_no_usable_decay_is_refused_with_the_reason() {
    let refusal = |recording: &[f32]| Claps::find(recording, RATE).unwrap_err();
    let mut random = Rng::with_seed(3);
    assert_eq!(refusal(&[0.0; 5000]), NoClaps::Silent);
    assert_eq!(refusal(&(0..frame(3.0)).map(|_| random.f32() - 0.5).collect::<Vec<_>>()), NoClaps::NothingSudden);
    assert_eq!(refusal(&recording(CLAPS_S.map(|start_s| (start_s, voice())), DECAY_S)), NoClaps::NotClaps);
    assert!(matches!(refusal(&recording(claps(), 0.03)), NoClaps::TooDry(_)));
    for length in [1, 50, 400, 3000] {
        assert!(Claps::find(&decaying_noise(2.0, &mut random)[..length], RATE).is_err());
    }
}
