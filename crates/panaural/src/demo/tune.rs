//! A short dry recording: a plucked phrase and two claps, with rests in which a room can be heard.

use std::f32::consts::TAU;

use fastrand::Rng;
use panaural_signal::Audio;

const RATE: u32 = 48_000;
const BEAT_S: f32 = 0.24;
const LENGTH_BEATS: f32 = 21.0;
/// The beat on which each note starts, and its pitch in semitones above A3.
const NOTES: [(u8, i8); 10] = [(0, 0), (1, 7), (2, 12), (3, 16), (4, 14), (7, 5), (8, 9), (9, 12), (10, 11), (12, 12)];
const CLAPS: [u8; 2] = [16, 19];

pub(super) fn tune() -> Audio {
    let frame = |beat: f32| (beat * BEAT_S * RATE as f32) as usize;
    let mut samples = vec![0.0; frame(LENGTH_BEATS)];
    let mut play = |beat: u8, sound: &mut dyn FnMut(f32) -> f32| {
        let held = samples[frame(beat.into())..].iter_mut().take(frame(2.0));
        held.enumerate().for_each(|(at, sample)| *sample += sound(at as f32 / RATE as f32));
    };
    for (beat, semitones) in NOTES {
        play(beat, &mut |time_s| pluck(220.0 * (f32::from(semitones) / 12.0).exp2(), time_s));
    }
    let mut rng = Rng::with_seed(1);
    for beat in CLAPS {
        play(beat, &mut |time_s| 0.7 * (2.0 * rng.f32() - 1.0) * (-time_s / 0.008).exp());
    }
    Audio::mono(RATE, samples)
}

/// A damped string, whose higher partials are weaker and die sooner.
fn pluck(pitch_hz: f32, time_s: f32) -> f32 {
    let partial =
        |number: f32| (TAU * number * pitch_hz * time_s).sin() / number * (-time_s * (14.0 + 2.5 * number)).exp();
    0.3 * (1..=16).map(|number| partial(number as f32)).sum::<f32>()
}
