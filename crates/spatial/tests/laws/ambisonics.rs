use glam::Quat;
use panaural_signal::{Band, PerBand};
use panaural_spatial::ambisonics::{Convention, Encoder, EncoderError, Format, decoder, harmonics, order_of};
use panaural_spatial::sphere::direction;
use panaural_spatial::{Array, Microphone, SPEED_OF_SOUND, SoundField, render};

use crate::support::*;

const CARDIOID_TETRAHEDRON: &str = "pattern = 'cardioid'\nradius_m = 0.015\ncapsules = [
    { azimuth_deg = 45, elevation_deg = 35.26 }, { azimuth_deg = -45, elevation_deg = -35.26 },
    { azimuth_deg = 135, elevation_deg = -35.26 }, { azimuth_deg = -135, elevation_deg = 35.26 }]";

fn ambix(order: usize) -> Format {
    Format::new(order, Convention::AmbiX).unwrap()
}

#[test]
fn an_encoded_plane_wave_has_the_harmonics_of_its_direction_and_no_delay() {
    let (source, distance, rate) = (direction(-60.0, 25.0), 20.0, 16_000);
    let mut expected = [0.0; 25];
    harmonics(source, &mut expected);
    for (array, order, hz, tolerance) in [
        (Array::em32(), 4, 4000.0, 0.06),
        (Array::em32(), 2, 1000.0, 0.02),
        (Array::tetra(), 1, 300.0, 0.08),
        (CARDIOID_TETRAHEDRON.parse().unwrap(), 1, 500.0, 0.08),
    ] {
        let field = SoundField::free_field(distance * source);
        let capsules = render(&field, &Microphone::Array(array.clone()), Quat::IDENTITY, rate, 0);
        let encoded = Encoder::new(&array, ambix(order), rate, 20.0).unwrap().matrix.apply(&capsules);
        let pressure = delay(f64::from(distance / SPEED_OF_SOUND), hz) / f64::from(distance);
        for (acn, &expected) in expected[..encoded.channel_count()].iter().enumerate() {
            let error = transfer(&encoded, acn, hz) / pressure - f64::from(expected);
            assert_near(error.norm(), 0.0, tolerance, (order, acn));
        }
    }
}

#[test]
fn an_encoded_array_hears_the_room_as_ambisonics_does() {
    let (field, rate) = (room(PerBand::splat(0.3)), 16_000);
    let [capsules, ideal] = ["em32", "foa"].map(|name| render(&field, &microphone(name), Quat::IDENTITY, rate, 0));
    let encoded = Encoder::new(&Array::em32(), ambix(1), rate, 20.0).unwrap().matrix.apply(&capsules);
    for (channel, band) in (0..4).flat_map(|channel| [(channel, Band::Hz250), (channel, Band::Hz2000)]) {
        assert_near(
            correlation(&octave(&encoded, channel, band), &octave(&ideal, channel, band)),
            1.0,
            0.01,
            (channel, band),
        );
    }
}

#[test]
fn the_encoder_bounds_the_noise_and_more_noise_buys_more_bass() {
    let lowest_hz = [10.0, 30.0].map(|max_gain_db| {
        let encoder = Encoder::new(&Array::em32(), ambix(3), 16_000, max_gain_db).unwrap();
        for acn in [0, 2, 6, 12] {
            let filters = (0..32).map(|capsule| encoder.matrix.filter(acn, capsule).to_vec()).collect();
            let filters = panaural_signal::Audio::new(16_000, filters);
            for hz in (0..24).map(|step| 30.0 * 2f64.powf(f64::from(step) / 3.0)) {
                let noise: f64 = (0..32).map(|capsule| transfer(&filters, capsule, hz).norm_sqr()).sum();
                assert!(decibels(noise * (2 * order_of(acn) + 1) as f64) < f64::from(max_gain_db) + 0.5);
            }
        }
        *encoder.usable_hz[3].as_ref().unwrap().start()
    });
    assert!(lowest_hz[1] < 0.6 * lowest_hz[0], "{lowest_hz:?}");
}

#[test]
fn the_encoder_keeps_the_diffuse_level_above_the_arrays_range() {
    let capsules = hear(&steady_diffuse(0.5), &microphone("tetra"));
    let encoded = Encoder::new(&Array::tetra(), ambix(1), RATE, 20.0).unwrap().matrix.apply(&capsules);
    for (channel, expected) in [(0, 0.5), (3, 0.5 / 3.0)] {
        assert_near(decibels(energy(&octave(&encoded, channel, Band::Hz8000)) / expected), 0.0, 0.7, channel);
    }
}

#[test]
fn the_encoder_refuses_what_it_cannot_do() {
    let refusal = |array: &Array, order| Encoder::new(array, ambix(order), RATE, 20.0).unwrap_err();
    assert_eq!(refusal(&Array::em32(), 5), EncoderError::TooFewCapsules { order: 5, capsules: 32 });
    let askew = CARDIOID_TETRAHEDRON.replace("azimuth_deg = -45,", "position = [0, 0, 0.01], azimuth_deg = -45,");
    assert_eq!(refusal(&askew.parse().unwrap(), 1), EncoderError::NotRadial(2));
}

#[test]
fn decoding_to_capsules_gives_what_they_would_have_heard() {
    let (field, turn) = (SoundField::free_field(3.0 * direction(100.0, -20.0)), Quat::from_rotation_z(0.7));
    let decoded = decoder(ambix(5), &microphone("tetra"), turn, RATE).apply(&hear(&field, &microphone("hoa5")));
    let direct = render(&field, &microphone("tetra"), turn, RATE, 0);
    for (capsule, hz) in (0..4).flat_map(|capsule| [(capsule, 200.0), (capsule, 3000.0)]) {
        assert_near(
            (transfer(&decoded, capsule, hz) - transfer(&direct, capsule, hz)).norm() * 3.0,
            0.0,
            0.03,
            (capsule, hz),
        );
    }
}

#[test]
fn decoding_to_ears_keeps_the_phase_in_the_bass_and_the_levels_in_the_treble() {
    let matrix = decoder(ambix(3), &microphone("binaural"), Quat::IDENTITY, RATE);
    for azimuth in [0.0, 50.0, -120.0] {
        let field = SoundField::free_field(4.0 * direction(azimuth, 0.0));
        let (decoded, direct) =
            (matrix.apply(&hear(&field, &microphone("hoa3"))), hear(&field, &microphone("binaural")));
        for ear in 0..2 {
            assert_near(
                (transfer(&decoded, ear, 400.0) / transfer(&direct, ear, 400.0) - 1.0).norm(),
                0.0,
                0.15,
                (azimuth, ear),
            );
            for band in [Band::Hz2000, Band::Hz4000, Band::Hz8000] {
                let ratio = energy(&octave(&decoded, ear, band)) / energy(&octave(&direct, ear, band));
                assert_near(decibels(ratio), 0.0, 3.0, (azimuth, ear, band));
            }
        }
    }
}

#[test]
fn first_order_decodes_to_ears_as_loud_as_they_would_be_in_a_diffuse_field() {
    let fuma = Format::new(1, Convention::FuMa).unwrap();
    let ambisonics = hear(&steady_diffuse(1.0), &Microphone::Ambisonic(fuma));
    let ears = decoder(fuma, &microphone("binaural"), Quat::IDENTITY, RATE).apply(&ambisonics);
    for band in [Band::Hz250, Band::Hz1000, Band::Hz4000, Band::Hz8000] {
        assert_near(decibels(energy(&octave(&ears, 0, band))), 0.0, 0.8, band);
    }
}
