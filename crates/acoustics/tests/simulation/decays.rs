use panaural_acoustics::{LONGEST_RESPONSE_S, SimulationError, decay};
use panaural_signal::OctaveFilter;

use super::*;

fn asking(mut room: Room, t30_s: f32) -> Room {
    room.air.absorbs = true;
    room.t30_s = Some(PerBand::from_fn(|band| OCTAVES.contains(&band).then_some(t30_s)));
    room
}

#[test]
fn the_absorption_is_found_for_a_room_that_eyring_gets_wrong() {
    let mut room = l_shaped(0.05, 0.1);
    room.surface_mut("ceiling").unwrap().material = Material::uniform(0.5, 0.1);
    let settings = Settings { rays: Some(40_000), ..Settings::default() };
    let simulator = Simulator::new(&asking(room, 0.7), settings).unwrap();
    let propagation = simulator.trace(&Source::omni(Vec3::new(3.0, 2.0, 1.5)));
    let listeners = [HERE, Vec3::new(6.5, 1.5, 1.2), Vec3::new(2.0, 4.8, 1.2)];
    let times_s = listeners.map(|listener| decay::t30_s(&propagation.field_at(listener)).map(Option::unwrap));
    OCTAVES.into_iter().for_each(|band| assert_within(total(&times_s)[band] / 3.0, 0.7, 0.1));
}

#[test]
fn a_time_that_no_absorption_gives_is_an_error() {
    let outcome = |room: Room, t30_s| Simulator::new(&asking(room, t30_s), Settings::default()).err();
    let plain = || shoebox(BOX, 0.2, 0.3);
    assert!(matches!(outcome(plain(), 0.01), Some(SimulationError::DecayTooShort { .. })));
    assert!(matches!(outcome(plain(), 10.0), Some(SimulationError::DecayTooLong { band: Band::Hz4000, .. })));
    let mut open = plain();
    open.surface_mut("ceiling").unwrap().material = Material::built_in("opening").unwrap();
    assert!(matches!(outcome(open, 3.0), Some(SimulationError::DecayTooLong { .. })));
}

#[test]
fn the_response_lasts_as_long_as_the_decay_and_no_longer_than_stated() {
    for absorption in [0.05, 0.5] {
        let field = field(&shoebox(BOX, absorption, 0.3), HERE, THERE);
        assert_within(field.duration_s(), 1.25 * decay::t30_s(&field)[Band::Hz500].unwrap(), 0.2);
    }
    let settings = Settings { rays: Some(500), ..Settings::default() };
    let endless = Simulator::new(&shoebox(Vec3::splat(10.0), 0.0, 0.1), settings).unwrap();
    let (field, losses) = endless.field(&Source::omni(HERE), THERE);
    assert_within(field.duration_s(), LONGEST_RESPONSE_S, 1e-4);
    assert!(losses.is_cut_short && decay::t30_s(&field)[Band::Hz500].is_none());
}

#[test]
fn seeds_agree_on_clarity() {
    let mut uneven = shoebox(Vec3::new(7.0, 5.0, 3.0), 0.1, 0.1);
    uneven.surface_mut("floor").unwrap().material = Material::uniform(0.5, 0.2);
    for room in [uneven, asking(shoebox(BOX, 0.2, 0.2), 0.4)] {
        let respond = |seed| omni(&field_with(&room, Settings { seed, ..Settings::default() }, HERE, THERE), seed);
        let responses: Vec<Vec<f32>> = (0..8).map(respond).collect();
        assert_ne!(responses[0], responses[1]);
        for &band in &OCTAVES[1..] {
            let mut c80_db: Vec<f64> = responses.iter().map(|each| measured(each, band).c80_db.unwrap()).collect();
            c80_db.sort_by(f64::total_cmp);
            assert!(c80_db[7] - c80_db[0] < 1.0, "{band:?}: {c80_db:?}");
        }
    }
}

#[test]
fn a_source_close_to_the_listener_leaves_the_tail_as_it_is() {
    let room = shoebox(BOX, 0.15, 0.2);
    let tail = |source: Vec3| {
        let response = omni(&field(&room, source, THERE), 0);
        assert!(response.iter().all(|sample| sample.is_finite()));
        let in_band = |band| OctaveFilter::new(band, RATE).unwrap().apply(&response);
        OCTAVES.map(|band| in_band(band)[RATE as usize / 10..].iter().map(|sample| sample * sample).sum::<f32>())
    };
    let far = tail(HERE);
    for source in [THERE - 0.17 * Vec3::X, THERE] {
        assert!(tail(source).into_iter().zip(far).all(|(near, far)| decibels(near / far).abs() < 1.0));
    }
}

/// The images of a hard box lie on a lattice. Summed to high orders, they pile up at 0 Hz, and their regular delays
/// make tones that glide through the spectrogram.
#[test]
fn a_hard_symmetric_box_has_no_offset_and_no_gliding_tones() {
    let room = shoebox(Vec3::new(5.0, 4.0, 6.0), 0.05, 0.0);
    let response = omni(&field(&room, Vec3::new(2.0, 3.1, 2.0), Vec3::new(2.0, 1.5, 2.0)), 0);
    let windows: Vec<&[f32]> = response[RATE as usize / 10..RATE as usize].chunks_exact(2400).collect();
    for window in &windows {
        let (sum, energy) =
            window.iter().fold((0.0, 0.0), |(sum, energy), sample| (sum + sample, energy + sample * sample));
        assert!(sum * sum < 0.005 * energy * window.len() as f32);
    }
    // The power of noise at one frequency exceeds 14 times its mean once in a million.
    for window in windows.iter().step_by(3) {
        let powers: Vec<f64> =
            (10..200).map(|line| spectrum_at(window, 20.0 * f64::from(line)).length_squared()).collect();
        let mean = powers.iter().sum::<f64>() / powers.len() as f64;
        assert!(powers.iter().all(|&power| power < 14.0 * mean));
    }
}

#[test]
fn seeds_agree_on_the_decay_of_a_corridor() {
    let mut corridor = shoebox(Vec3::new(20.0, 2.0, 2.6), 0.03, 0.1);
    corridor.surface_mut("ceiling").unwrap().material = Material::uniform(0.7, 0.1);
    let t30_s = |seed| {
        let field = field_with(&corridor, Settings { seed, ..Settings::default() }, HERE, Vec3::new(17.0, 0.7, 1.2));
        decay::t30_s(&field)[Band::Hz1000].unwrap()
    };
    let times_s = [0, 1, 2, 3].map(t30_s);
    times_s.into_iter().for_each(|time_s| assert_within(time_s, times_s.iter().sum::<f32>() / 4.0, 0.1));
}

#[test]
fn hard_walls_and_long_rooms_can_be_asked_for_a_short_decay() {
    let mut office = shoebox(Vec3::new(12.0, 8.0, 2.7), 0.015, 0.05);
    office.surface_mut("ceiling").unwrap().material = Material::uniform(0.7, 0.1);
    for room in [office, shoebox(Vec3::new(50.0, 2.0, 2.6), 0.2, 0.2)] {
        let t30_s = decay::t30_s(&field(&asking(room, 0.4), HERE, Vec3::new(9.0, 1.4, 1.2)));
        assert_within(t30_s[Band::Hz1000].unwrap(), 0.4, 0.3);
    }
}
