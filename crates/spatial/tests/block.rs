//! The block renderer against the static one, against physics, and against the rules of an audio thread.

mod heap;

use std::f64::consts::TAU;

use glam::{Quat, Vec3};
use panaural_signal::{Audio, Band, OctaveFilter, PerBand};
use panaural_spatial::block::{BlockRenderer, Settings, TailMaker};
use panaural_spatial::{Arrival, LateField, Microphone, SoundField, render};

const RATE: f64 = 48_000.0;
const MICROPHONES: [&str; 6] = ["omni", "binaural", "foa", "hoa7", "tetra", "em32"];

fn microphone(name: &str) -> Microphone {
    Microphone::named(name).unwrap()
}

fn settings(block_frames: usize) -> Settings {
    Settings { block_frames, longest_tail_s: 0.5, ..Settings::default() }
}

/// A direct sound, 30 coloured reflections and a short tail, mostly from +y.
fn room(offset: Vec3) -> SoundField {
    let mut random = fastrand::Rng::with_seed(5);
    let mut field = SoundField::free_field(offset);
    field.late.noise_key.source = offset;
    for id in 1..=30 {
        let image = offset + 12.0 * (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5).normalize();
        let (arrival, loss) = (SoundField::free_field(image).arrivals[0], 1.0 - 0.12 * random.f32());
        field.arrivals.push(Arrival {
            id,
            gain: arrival.gain * PerBand::from_fn(|band| loss.powi(band as i32)),
            ..arrival
        });
    }
    for bin in 20..200 {
        let energy = PerBand::splat(0.002 * 10f32.powf(-0.03 * bin as f32));
        field.late.add(f64::from(bin) * LateField::BIN_S, Vec3::Y, energy * 4.0);
        field.late.add(
            f64::from(bin) * LateField::BIN_S,
            Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5,
            energy,
        );
    }
    field
}

/// Plays a signal for a time, calling `update` before each block with the time at its end. Takes the latency out.
fn play(
    name: &str,
    block_frames: usize,
    length_s: f64,
    mut signal: impl FnMut(f64) -> f64,
    mut update: impl FnMut(&mut BlockRenderer, f64),
) -> Audio {
    let mut renderer = BlockRenderer::new(&microphone(name), settings(block_frames), 1);
    let mut block = vec![vec![0.0; block_frames]; microphone(name).channel_count()];
    let mut channels = vec![Vec::new(); block.len()];
    for first in (0..(length_s * RATE) as usize).step_by(block_frames) {
        let input: Vec<f32> = (first..first + block_frames).map(|frame| signal(frame as f64 / RATE) as f32).collect();
        let end_s = ((first + block_frames) as f64 - renderer.latency_frames() as f64) / RATE;
        update(&mut renderer, end_s);
        renderer.render(&[input], &mut block);
        channels.iter_mut().zip(&block).for_each(|(channel, block)| channel.extend(block));
    }
    Audio::new(48_000, channels.into_iter().map(|channel| channel[renderer.latency_frames()..].to_vec()).collect())
}

fn tone(time_s: f64) -> f64 {
    (TAU * 1000.0 * time_s).sin()
}

fn energy(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum()
}

fn error_db(found: &[f32], expected: &[f32]) -> f64 {
    let difference: Vec<f32> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
    10.0 * (energy(&difference) / energy(expected)).log10()
}

/// What a 1 kHz tone leaves after two notches at 1 kHz, at its worst: any click or step stands out in it.
fn roughness_db(samples: &[f32]) -> f64 {
    let notch = |samples: Vec<f64>| -> Vec<f64> {
        samples.windows(9).map(|near| (near[0] + near[8] - 2.0 * (TAU / 12.0).cos() * near[4]) / 2.0).collect()
    };
    let steady: Vec<f64> = samples[samples.len() / 4..].iter().map(|&sample| f64::from(sample)).collect();
    let peak = |samples: &[f64]| samples.iter().fold(0f64, |peak, sample| peak.max(sample.abs()));
    20.0 * (peak(&notch(notch(steady.clone()))) / peak(&steady)).log10()
}

#[test]
fn a_standing_source_sounds_as_through_the_static_response() {
    let (field, turned) = (room(Vec3::new(1.0, 2.0, 0.5)), Quat::from_rotation_z(0.7));
    for (name, block_frames) in MICROPHONES.into_iter().zip([1, 256, 441, 1024, 37, 512]) {
        let mut tail = Some(TailMaker::new(&microphone(name), settings(block_frames), turned, 3).make(&field, turned));
        let click = |time_s: f64| f64::from(time_s == 0.0);
        let found = play(name, block_frames, 0.25, click, |renderer, _| {
            if let Some(tail) = tail.take() {
                renderer.fade_to(0, tail, 0);
                renderer.glide_to(0, &field.arrivals, 0);
                renderer.turn_to(turned);
            }
        });
        for (found, expected) in
            found.channels().iter().zip(render(&field, &microphone(name), turned, 48_000, 3).channels())
        {
            assert!(error_db(found, expected) < -35.0, "{name}: {} dB", error_db(found, expected));
        }
    }
}

#[test]
fn a_tone_that_comes_nearer_is_raised_as_doppler_says() {
    // The listener moves at 20 m/s toward a source that stands.
    let distance = |time_s: f64| 30.0 - 20.0 * time_s;
    let found = play("omni", 256, 1.0, tone, |renderer, time_s| {
        renderer.glide_to(0, &SoundField::free_field(Vec3::X * distance(time_s) as f32).arrivals, 256);
    });
    let exact = |frame: usize| {
        let time_s = (frame + 1) as f64 / RATE;
        (tone(frame as f64 / RATE - distance(time_s) / 343.2) / distance(time_s)) as f32
    };
    let expected: Vec<f32> = (9_600..47_000).map(exact).collect();
    assert!(error_db(&found.channel(0)[9_600..], &expected) < -60.0);
}

#[test]
fn a_tone_that_circles_the_head_has_no_clicks_or_zipper_noise() {
    for block_frames in [64, 1024] {
        let ears = play("binaural", block_frames, 1.4, tone, |renderer, time_s| {
            let place = Quat::from_rotation_z((TAU * time_s) as f32) * Vec3::X;
            renderer.glide_to(0, &SoundField::free_field(place).arrivals, block_frames);
        });
        for ear in ears.channels() {
            assert!(roughness_db(ear) < -60.0, "blocks of {block_frames}: {} dB", roughness_db(ear));
        }
        let around = |ear: usize, time_s: f64| energy(&ears.channel(ear)[(time_s * RATE) as usize - 960..][..1_920]);
        assert!(around(0, 0.25) > 2.0 * around(1, 0.25) && around(1, 0.75) > 2.0 * around(0, 0.75));
    }
}

#[test]
fn a_source_that_jumps_or_vanishes_is_faded() {
    let ears = play("binaural", 256, 1.0, tone, |renderer, time_s| match time_s {
        ..0.4 => renderer.glide_to(0, &SoundField::free_field(Vec3::Y).arrivals, 256),
        ..0.6 => renderer.glide_to(0, &SoundField::free_field(Vec3::NEG_Y * 9.0).arrivals, 256),
        ..0.8 => renderer.glide_to(0, &[], 256),
        _ => renderer.glide_to(0, &SoundField::free_field(Vec3::X).arrivals, 256),
    });
    assert!(roughness_db(ears.channel(0)) < -35.0, "{}", roughness_db(ears.channel(0)));
    assert_eq!(energy(&ears.channel(0)[30_000..38_000]), 0.0);
}

#[test]
fn the_late_sound_keeps_its_direction_and_its_level_while_the_head_turns() {
    let field = SoundField { arrivals: Vec::new(), ..room(Vec3::X) };
    let maker = TailMaker::new(&microphone("binaural"), settings(256), Quat::IDENTITY, 0);
    let level_db = |field: &SoundField, yaws: [f32; 2], channel: usize| {
        let mut tails = yaws.map(|yaw| maker.make(field, Quat::from_rotation_z(yaw.to_radians()))).into_iter();
        let mut random = fastrand::Rng::with_seed(1);
        let ears = play(
            "binaural",
            256,
            1.0,
            |_| random.f64() - 0.5,
            |renderer, _| {
                tails.next().map(|tail| renderer.fade_to(0, tail, 48_000));
            },
        );
        10.0 * energy(&ears.channel(channel)[18_000..30_000]).log10()
    };
    assert!(level_db(&field, [0.0; 2], 0) > level_db(&field, [0.0; 2], 1) + 4.0);
    assert!(level_db(&field, [180.0; 2], 1) > level_db(&field, [180.0; 2], 0) + 4.0);

    let field = SoundField { late: LateField::diffuse(field.late.energy().to_vec()), ..field };
    let dip_db =
        (level_db(&field, [10.0; 2], 0) + level_db(&field, [40.0; 2], 0)) / 2.0 - level_db(&field, [10.0, 40.0], 0);
    assert!(dip_db.abs() < 0.2, "{dip_db} dB");
}

#[test]
fn every_octave_keeps_its_level_half_way_between_the_tails_of_two_places() {
    let maker = TailMaker::new(&Microphone::Omni, settings(256), Quat::IDENTITY, 0);
    let tail_at = |x: f32| {
        let mut late = LateField::diffuse(vec![PerBand::splat(1e-3); 450]);
        late.noise_key.listener.x = x;
        maker.make(&SoundField { late, ..SoundField::default() }, Quat::IDENTITY)
    };
    let half_way = |places: [f32; 2]| {
        let mut tails = places.map(tail_at).into_iter();
        let click = |time_s: f64| f64::from(time_s == 1.75);
        play("omni", 256, 2.3, click, |renderer, _| drop(tails.next().map(|tail| renderer.fade_to(0, tail, 192_000))))
    };
    let standing = half_way([0.0; 2]);
    for distance_m in [0.01, 0.1, 1.0] {
        let moving = half_way([0.0, distance_m]);
        for band in [Band::Hz500, Band::Hz1000, Band::Hz2000, Band::Hz4000, Band::Hz8000] {
            let filter = OctaveFilter::new(band, 48_000).unwrap();
            let [found, expected] = [&moving, &standing].map(|audio| energy(&filter.apply(audio.channel(0))));
            let change_db = 10.0 * (found / expected).log10();
            assert!(change_db.abs() < 0.6, "{distance_m} m, {band:?}: {change_db} dB");
        }
    }
}

#[test]
fn everything_moves_smoothly_and_without_the_heap_for_every_microphone() {
    let place = |time_s: f64| Vec3::new(2.0, 3.0 * time_s as f32 - 1.0, 0.3);
    let head =
        |time_s: f64| Quat::from_euler(glam::EulerRot::ZYX, 2.0 * time_s as f32, time_s as f32, 0.5 * time_s as f32);
    for name in MICROPHONES {
        let maker = TailMaker::new(&microphone(name), settings(256), Quat::IDENTITY, 0);
        let mut tails = [0.0, 0.2, 0.4].map(|time_s| maker.make(&room(place(time_s)), head(time_s))).into_iter();
        let mut renderer = BlockRenderer::new(&microphone(name), settings(256), 1);
        let mut block = vec![[0.0; 256]; microphone(name).channel_count()];
        let mut heard = Vec::new();
        for first in (0..28_000).step_by(256) {
            let time_s = f64::from(first) / RATE;
            let swelling =
                |time_s: f64| tone(time_s) * (time_s / 0.05).min(1.0).powi(2) * (3.0 - 2.0 * (time_s / 0.05).min(1.0));
            let input: [f32; 256] = std::array::from_fn(|frame| swelling(time_s + frame as f64 / RATE) as f32);
            let mut field = room(place(time_s));
            field.arrivals.retain(|arrival| arrival.id == 0 || !(arrival.id + first as u64 / 5_000).is_multiple_of(10));
            let tail = if renderer.is_fading(0) { None } else { tails.next() };

            let before = heap::CALLS.get();
            let spent = tail.and_then(|tail| renderer.fade_to(0, tail, 9_600));
            renderer.glide_to(0, &field.arrivals, 1_024);
            renderer.turn_to(head(time_s));
            renderer.render(&[input], &mut block);
            assert_eq!(heap::CALLS.get(), before, "{name}");
            drop(spent);
            heard.extend(block[block.len() - 1]);
        }
        assert!(heap::CALLS.get() > 0 && tails.len() == 0);
        assert!(roughness_db(&heard) < -45.0, "{name}: {} dB", roughness_db(&heard));
    }
}
