use glam::{Quat, Vec3};
use panaural_signal::{Band, PerBand};
use panaural_spatial::sphere::direction;
use panaural_spatial::{Array, Microphone, SPEED_OF_SOUND, SoundField, render};

use crate::support::*;

#[test]
fn the_direct_sound_comes_on_time_and_falls_with_distance_at_any_rate() {
    for rate in [8_000, 22_050, 48_000, 192_000] {
        for distance in [0.17, 1.0, 2.0, 100.0] {
            let response =
                render(&SoundField::free_field(distance * Vec3::X), &Microphone::Omni, Quat::IDENTITY, rate, 0);
            let time_s = f64::from(distance) / f64::from(SPEED_OF_SOUND);
            assert_eq!(peak_index(response.channel(0)), (time_s * f64::from(rate)).round() as usize);
            let error = transfer(&response, 0, 1000.0) * f64::from(distance) - delay(time_s, 1000.0);
            assert_near(error.norm(), 0.0, 0.003, (rate, distance));
        }
    }
}

#[test]
fn the_direct_sound_stands_alone() {
    let response = hear(&SoundField::free_field(3.0 * Vec3::X), &Microphone::Omni);
    let (samples, peak) = (response.channel(0), peak_index(response.channel(0)));
    assert_eq!(energy(&samples[..peak - 13]), 0.0);
    assert!(energy(&samples[peak + 13..]) < 1e-12);
}

#[test]
fn an_arrival_has_its_gain_in_each_band_and_does_not_ring_before_its_time() {
    let gain = PerBand([0.9, 0.6, 0.3, 0.5, 0.8, 0.4, 0.2, 0.1, 0.02]);
    let arrivals = vec![arrival(0.02001, gain, Vec3::X)];
    let response = hear(&SoundField { arrivals, ..SoundField::default() }, &Microphone::Omni);
    for band in Band::ALL {
        let found = transfer(&response, 0, band.centre_hz()).norm() / f64::from(gain[band]);
        assert_near(decibels(found * found), 0.0, 0.2, band);
    }
    assert_eq!(energy(&response.channel(0)[..960 - 12]), 0.0);
}

#[test]
fn dense_reflections_build_up_no_steady_pressure() {
    let arrivals =
        (0..600).map(|n| arrival(0.005 + 0.01 * f64::from(n).cbrt(), PerBand::splat(0.1), Vec3::X)).collect();
    let response = hear(&SoundField { arrivals, ..SoundField::default() }, &Microphone::Omni);
    assert_near(transfer(&response, 0, 0.0).norm(), 0.1, 0.02, "of the 60 that went in, the direct sound's is left");
}

#[test]
fn reflections_interfere_as_their_times_say() {
    let times_s = [0.004, 0.00731, 0.0148, 0.04277];
    let arrivals = times_s.map(|time_s| arrival(time_s, PerBand::splat(0.5), Vec3::X)).to_vec();
    let response = hear(&SoundField { arrivals, ..SoundField::default() }, &Microphone::Omni);
    for hz in [1000.0, 3456.0, 9000.0] {
        let expected = times_s.iter().fold(delay(0.0, 0.0) * 0.0, |sum, &time_s| sum + 0.5 * delay(time_s, hz));
        assert_near((transfer(&response, 0, hz) - expected).norm(), 0.0, 0.03, hz);
    }
}

#[test]
fn each_capsule_of_an_open_array_hears_from_its_own_place_through_its_pattern() {
    let text =
        "capsules = [{ position = [0, 1.5, 0] }, { position = [0.3, -0.5, 0.2], azimuth_deg = 100, pattern = 0.25 }]";
    let (array, source) = (text.parse::<Array>().unwrap(), Vec3::new(0.5, 2.0, 0.4));
    let response = hear(&SoundField::free_field(source), &Microphone::Array(array.clone()));
    for (channel, capsule) in array.capsules().iter().enumerate() {
        let way = source - capsule.position;
        let gain = (capsule.omni_share + (1.0 - capsule.omni_share) * capsule.aim.dot(way.normalize())) / way.length();
        let expected = delay(f64::from(way.length() / SPEED_OF_SOUND), 1000.0) * f64::from(gain);
        assert_near((transfer(&response, channel, 1000.0) - expected).norm(), 0.0, 2e-3, channel);
    }
}

#[test]
fn a_rigid_sphere_is_clear_in_the_bass_and_casts_a_shadow_in_the_treble() {
    let response = hear(&SoundField::free_field(direction(45.0, 35.0)), &microphone("tetra"));
    (0..4).for_each(|capsule| assert_near(transfer(&response, capsule, 100.0).norm(), 1.0, 0.01, capsule));
    assert_near(transfer(&response, 0, 16_000.0).norm(), 2.0, 0.06, "the capsule that faces the source");
    assert!((1..4).all(|capsule| transfer(&response, capsule, 16_000.0).norm() < 1.2));
}

#[test]
fn turning_to_the_left_brings_a_source_on_the_left_to_the_front() {
    let turned = Quat::from_rotation_z(90f32.to_radians());
    for name in ["hoa3", "tetra", "binaural"] {
        let after = render(&SoundField::free_field(Vec3::Y), &microphone(name), turned, RATE, 0);
        let ahead = hear(&SoundField::free_field(Vec3::X), &microphone(name));
        assert!(largest_difference(&after.channels().concat(), &ahead.channels().concat()) < 1e-4, "{name}");
    }
}

#[test]
fn a_very_near_source_and_an_empty_field_give_finite_responses() {
    for name in ["omni", "foa", "tetra", "binaural"] {
        for rate in [8_000, 48_000] {
            let near = render(&SoundField::free_field(0.17 * Vec3::Y), &microphone(name), Quat::IDENTITY, rate, 0);
            assert_near(transfer(&near, 0, 100.0).norm() * 0.17, 1.0, 0.15, (name, rate));
        }
        assert_eq!(hear(&SoundField::default(), &microphone(name)).energy(), 0.0);
    }
}
