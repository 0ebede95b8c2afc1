use panaural_acoustics::decay;

use super::*;

fn rebuilt(room: &Room, change: impl FnOnce(&mut Mesh)) -> Room {
    let mut mesh = room.mesh.clone();
    change(&mut mesh);
    without_air(Room::from_mesh(mesh, room.surfaces.clone()).unwrap())
}

#[test]
fn reversed_and_doubled_faces_change_no_bit() {
    let room = l_shaped(0.3, 0.2);
    let expected = omni(&field(&room, HERE, THERE), 0);
    let changes: [fn(&mut Mesh); 3] = [
        |mesh| mesh.triangles.iter_mut().for_each(|triangle| triangle.corners.reverse()),
        |mesh| mesh.triangles.iter_mut().step_by(2).for_each(|triangle| triangle.corners.reverse()),
        |mesh| mesh.triangles.extend_from_within(3..12),
    ];
    for change in changes {
        assert!(omni(&field(&rebuilt(&room, change), HERE, THERE), 0) == expected);
    }
}

#[test]
fn a_wall_is_one_mirror_however_it_is_cut_and_wherever_it_stands() {
    let room = l_shaped(0.3, 0.2);
    let moved = |point: Vec3| Quat::from_rotation_z(0.6) * point + Vec3::new(300.0, -200.0, 40.0);
    let finer = rebuilt(&room, |mesh| {
        for _ in 0..3 {
            for triangle in std::mem::take(&mut mesh.triangles) {
                let [a, b, c] = mesh.corners(&triangle);
                let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
                for corners in [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]] {
                    mesh.add_triangle(triangle.surface, corners);
                }
            }
        }
        mesh.vertices.iter_mut().for_each(|vertex| *vertex = moved(*vertex));
    });
    let listener = Vec3::new(2.5, 2.0, 1.2);
    let (plain, cut) = (field(&room, HERE, listener), field(&finer, moved(HERE), moved(listener)));
    for (plain, cut) in plain.arrivals.iter().zip(&cut.arrivals).take(6) {
        assert_within(cut.time_s, plain.time_s, 1e-3);
        assert_within(cut.gain[Band::Hz1000], plain.gain[Band::Hz1000], 0.02);
    }
    assert_within(total(&cut.echogram())[Band::Hz1000], total(&plain.echogram())[Band::Hz1000], 0.05);
}

#[test]
fn a_hole_leaks_what_an_opening_absorbs() {
    let mut room = shoebox(BOX, 0.2, 1.0);
    let west = room.mesh.surface("west");
    let holed = rebuilt(&room, |mesh| mesh.triangles.retain(|triangle| triangle.surface != west));
    room.surface_mut("west").unwrap().material = Material::built_in("opening").unwrap();
    let [(holed, by_hole), (open, by_opening)] =
        [&holed, &room].map(|room| simulator(room).field(&Source::omni(BOX / 2.0), THERE));
    // In a diffuse field each surface takes its share of the absorbing area: 12 of 31.2 m².
    assert_within(by_hole.leak[Band::Hz1000], 12.0 / 31.2, 0.25);
    assert!(by_opening.leak.max() < 1e-4);
    assert_within(decay::t30_s(&holed)[Band::Hz1000].unwrap(), decay::t30_s(&open)[Band::Hz1000].unwrap(), 0.05);
}

#[test]
fn furniture_that_touches_or_overlaps_lets_nothing_through() {
    let room = furnished(&shoebox(BOX, 0.2, 0.2), Material::uniform(0.2, 0.2), |mesh, things| {
        mesh.add_box(things, Vec3::new(3.0, 0.3, 1.0), Vec3::new(1.0, 0.6, 2.0), 0.0);
        mesh.add_box(things, Vec3::new(3.4, 0.5, 0.3), Vec3::new(1.5, 1.2, 0.8), 0.5);
    });
    let simulator = simulator(&room);
    let (field, losses) = simulator.field(&Source::omni(HERE), THERE);
    assert!(losses.leak.max() < 1e-4 && decay::t30_s(&field)[Band::Hz500].is_some());
    let in_the_cabinet = simulator.field(&Source::omni(HERE), Vec3::new(2.9, 0.3, 1.5)).0;
    assert_eq!(total(&in_the_cabinet.echogram()), PerBand::default());
}
