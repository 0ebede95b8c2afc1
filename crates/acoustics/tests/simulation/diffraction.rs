use std::f32::consts::TAU;

use glam::DVec2;
use panaural_spatial::{Arrival, SPEED_OF_SOUND};

use super::*;

/// Fresnel's integral for a knife edge, by its sum along the spiral, with the phase of the way over the edge taken out.
fn fresnel(v: f32) -> Vec2 {
    let (step, phase) = (f64::from(v) / 2e5, |at: f64| std::f64::consts::FRAC_PI_2 * at * at);
    let hidden: DVec2 =
        (0..200_000).map(|index| step * DVec2::from_angle(phase((f64::from(index) + 0.5) * step))).sum();
    (DVec2::from_angle(-phase(v.into())).rotate(DVec2::splat(0.5) - hidden) / 2f64.sqrt()).as_vec2()
}

/// Macdonald's solution for a hard half-plane is the sum of two such waves: the source's and that of its image in the plane.
#[test]
fn a_screen_weakens_sound_as_the_exact_half_plane_does() {
    let room =
        furnished(&shoebox(Vec3::new(20.0, 200.0, 100.0), 1.0, 0.0), Material::uniform(1.0, 0.0), |mesh, screen| {
            mesh.add_wall(screen, Vec2::new(10.0, 0.0), Vec2::new(10.0, 200.0), 0.0, 50.0);
        });
    let simulator = simulator(&room);
    for depth in [-0.4f32, -0.2, -0.05, -0.001, 0.001, 0.05, 0.3, 1.0, 2.0, 5.0] {
        let (source, listener) = (Vec3::new(5.0, 100.0, 50.0 - depth), Vec3::new(15.0, 100.0, 50.0 - depth));
        let direct = simulator.arrivals(&Source::omni(source), listener)[0];
        let detour = 2.0 * depth.hypot(5.0) - 10.0;
        let way_m = 10.0 + if depth > 0.0 { detour } else { 0.0 };
        // Bent by a right angle, the sound comes 0.24 % late.
        assert_within(direct.time_s, way_m / SPEED_OF_SOUND, if depth < 5.0 { 0.002 } else { 0.003 });
        for band in [Band::Hz250, Band::Hz1000, Band::Hz4000] {
            let (over_m, wavelength) = (10.0 + detour, SPEED_OF_SOUND / band.centre_hz() as f32);
            let v =
                |straight_m: f32| (2.0 * (over_m - straight_m) * (over_m + straight_m) / (over_m * wavelength)).sqrt();
            // The image is where the listener is.
            let exact = (fresnel(depth.signum() * v(10.0)) + fresnel(v(0.0))).length();
            let error_db = 2.0 * decibels(way_m * direct.gain[band] / exact.min(1.0));
            assert!(error_db.abs() < if depth > 0.0 { 1.0 } else { 2.0 }, "{error_db} dB at {depth} m in {band:?}");
        }
    }
}

#[test]
fn sound_comes_round_a_corner_from_the_corner_and_no_sooner_than_it_can() {
    let (source, corner, listener) = (Vec3::new(7.0, 2.2, 1.5), Vec3::new(4.0, 3.0, 1.5), Vec3::new(3.2, 5.5, 1.5));
    let shortest_s = (source.distance(corner) + corner.distance(listener)) / SPEED_OF_SOUND;
    for room in [l_shaped(1.0, 0.0), l_shaped(0.2, 0.5)] {
        let field = field(&room, source, listener);
        let first = field.arrivals[0];
        assert!((0.0..1e-4).contains(&(first.time_s - f64::from(shortest_s))));
        assert!(first.direction.dot((corner - listener).normalize()) > 0.99);
        assert!(first.gain[Band::Hz125] > 3.0 * first.gain[Band::Hz8000] && first.gain[Band::Hz8000] > 0.0);
        assert_eq!(total(&field.echogram()[..(1000.0 * shortest_s) as usize]), PerBand::default());

        let response = omni(&field, 0);
        let energy = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>();
        assert!(energy(&response[..((shortest_s - 0.0005) * RATE as f32) as usize]) < 1e-4 * energy(&response));
    }
}

/// The largest change between steps of 1 cm across the shadow of whatever stands at 5,4, and the deepest dip.
fn walk(room: &Room, steps: u16, level_db: impl Fn(&[Arrival]) -> f32) -> (f32, f32) {
    let (simulator, source) = (simulator(room), Source::omni(Vec3::new(2.5, 4.0, 1.5)));
    let at = |step: u16| level_db(&simulator.arrivals(&source, Vec3::new(7.0, 5.3 - 0.01 * f32::from(step), 1.3)));
    let levels: Vec<f32> = (0..steps).map(at).collect();
    let jump = levels.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    (jump, levels[0] - levels.iter().copied().fold(f32::MAX, f32::min))
}

fn with_pillar(room: &Room, sides: u16, radius: f32) -> Room {
    furnished(room, room.surfaces[0].material.clone(), |mesh, pillar| {
        let corner =
            |side| Vec2::new(5.0, 4.0) + radius * Vec2::from_angle(TAU * (f32::from(side) + 0.5) / f32::from(sides));
        mesh.add_prism(pillar, &(0..sides).map(corner).collect::<Vec<_>>(), -0.05, 3.0);
    })
}

#[test]
fn a_walk_past_a_pillar_has_no_jump_in_the_direct_sound() {
    let dead = shoebox(Vec3::new(10.0, 8.0, 3.0), 1.0, 0.0);
    for (sides, radius) in [(4, 0.4), (24, 0.3), (5, 0.05)] {
        let room = with_pillar(&dead, sides, radius);
        let in_band = |band| walk(&room, 260, |arrivals| 2.0 * decibels(arrivals[0].gain[band]));
        let ((bass_jump, bass_dip), (treble_jump, treble_dip)) = (in_band(Band::Hz125), in_band(Band::Hz4000));
        assert!(bass_jump < 0.3 && treble_jump < 0.6, "{sides} sides: {bass_jump} and {treble_jump} dB");
        assert!(bass_dip < 3.0 && treble_dip > bass_dip + if radius > 0.1 { 4.0 } else { 0.3 });
    }
}

#[test]
fn a_walk_past_a_pillar_has_no_jump_in_the_response() {
    let room = with_pillar(&shoebox(Vec3::new(10.0, 8.0, 3.0), 0.6, 0.1), 4, 0.4);
    let energy = |arrivals: &[Arrival]| arrivals.iter().map(|arrival| arrival.gain[Band::Hz2000].powi(2)).sum();
    let (jump, dip) = walk(&room, 260, |arrivals| decibels(energy(arrivals)));
    assert!(jump < 0.3 && dip > 2.0, "{jump} dB, in a dip of {dip}");

    let simulator = simulator(&room);
    let propagation = simulator.trace(&Source::omni(Vec3::new(2.5, 4.0, 1.5)));
    let level_db = |step: u8| {
        let response = omni(&propagation.field_at(Vec3::new(7.0, 4.75 - 0.01 * f32::from(step), 1.3)), 0);
        decibels(response.iter().map(|sample| sample * sample).sum())
    };
    let across_the_boundary: Vec<f32> = (0..35).map(level_db).collect();
    assert!(across_the_boundary.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.5), "{across_the_boundary:?}");
}

#[test]
fn a_floor_close_under_the_path_is_no_edge() {
    let (source, listener) = (Vec3::new(0.1, 0.1, 0.02), Vec3::new(5.0, 0.15, 0.05));
    let direct = simulator(&shoebox(BOX, 0.2, 0.1)).arrivals(&Source::omni(source), listener)[0];
    direct.gain.0.into_iter().for_each(|gain| assert_within(gain, 1.0 / source.distance(listener), 1e-4));
}
