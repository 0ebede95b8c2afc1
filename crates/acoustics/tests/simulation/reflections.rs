use std::collections::BTreeSet;

use glam::IVec3;
use panaural_spatial::SPEED_OF_SOUND;

use super::*;

#[test]
fn a_box_has_the_images_of_its_lattice() {
    let arrivals = simulator(&shoebox(BOX, 0.0, 0.0)).arrivals(&Source::omni(HERE), THERE);
    let cells = (0..7 * 7 * 7).map(|cell| IVec3::new(cell % 7, cell / 7 % 7, cell / 49) - 3);
    let cells: Vec<IVec3> = cells.filter(|cell| cell.abs().element_sum() <= 3).collect();
    assert_eq!(arrivals.len(), cells.len());
    for cell in cells {
        let is_flipped = (cell % 2).cmpne(IVec3::ZERO);
        let image = cell.as_vec3() * BOX + Vec3::select(is_flipped, BOX - HERE, HERE);
        let (direction, distance) = (image - THERE).normalize_and_length();
        let arrival = arrivals.iter().find(|arrival| arrival.direction.distance(direction) < 1e-4).unwrap();
        assert_within(arrival.time_s, distance / SPEED_OF_SOUND, 1e-5);
        assert_within(arrival.gain[Band::Hz1000], 1.0 / distance, 1e-3);
        assert!(arrival.departure.distance(Vec3::select(is_flipped, direction, -direction)) < 1e-4);
    }
}

#[test]
fn arrivals_keep_their_identities_while_both_ends_move() {
    let simulator = simulator(&shoebox(BOX, 0.2, 0.1));
    let at = |step: u8| {
        let share = f32::from(step) / 40.0;
        simulator.arrivals(&Source::omni(HERE.lerp(Vec3::new(2.0, 3.5, 0.3), share)), THERE.lerp(BOX - 0.2, share))
    };
    for step in 0..40 {
        let (before, after) = (at(step), at(step + 1));
        assert_eq!(after.iter().map(|arrival| arrival.id).collect::<BTreeSet<_>>().len(), 63);
        for before in before {
            let after = after.iter().find(|after| after.id == before.id).unwrap();
            assert!((after.time_s - before.time_s).abs() < 0.13 / f64::from(SPEED_OF_SOUND));
        }
    }
}

#[test]
fn the_facets_of_a_curved_wall_add_up_to_one_reflection() {
    // Strips 0.2 m wide that turn by 0.6° each, away from the listener: a cylinder of radius 19 m.
    let (radius, centre) = (19.0, Vec2::new(31.0, 10.0));
    let room = furnished(&shoebox(Vec3::splat(20.0), 1.0, 0.0), Material::uniform(0.0, 0.0), |mesh, wall| {
        let corner = |strip: i16| centre - radius * Vec2::from_angle(f32::from(strip) * 0.2 / radius);
        (-40..40).for_each(|strip| mesh.add_wall(wall, corner(strip), corner(strip + 1), 0.0, 20.0));
    });
    let arrivals = simulator(&room).arrivals(&Source::omni(Vec3::new(9.0, 9.5, 10.0)), Vec3::new(9.0, 10.5, 10.0));
    let pressure: f32 = arrivals[1..].iter().map(|arrival| arrival.gain[Band::Hz125]).sum();
    assert_within(pressure, (1.0 + 3.0 / radius).powf(-0.5) / 6.08, 0.15);
}

#[test]
fn a_small_panel_mirrors_the_treble_but_not_the_bass() {
    let room = furnished(&shoebox(Vec3::splat(10.0), 1.0, 0.0), Material::uniform(0.0, 0.0), |mesh, panel| {
        mesh.add_wall(panel, Vec2::new(8.0, 4.0), Vec2::new(8.0, 6.0), 4.0, 6.0);
    });
    let arrivals = simulator(&room).arrivals(&Source::omni(Vec3::new(4.0, 5.0, 5.0)), Vec3::splat(5.0));
    let of_endless_wall = arrivals[1].gain * 7.0;
    assert!(of_endless_wall[Band::Hz8000] > 0.9 && of_endless_wall[Band::Hz125] < 0.3, "{of_endless_wall:?}");
}
