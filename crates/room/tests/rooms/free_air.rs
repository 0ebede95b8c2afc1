use glam::{Quat, Vec2, Vec3, vec2, vec3};
use panaural_room::raycast::Bvh;
use panaural_room::{Class, FreeAir, Material, Mesh, Obstacle, PlaceError, Placement, Room, Surface};

use crate::{assert_near, survey};

const SIZE: Vec3 = vec3(6.0, 4.0, 3.0);

fn shell(size: Vec3) -> Mesh {
    Room::shoebox(size, &Material::uniform(0.1, 0.1)).unwrap().mesh
}

fn plan(outline: &[Vec2]) -> Mesh {
    Room::floor_plan(outline, 3.0, &Material::uniform(0.1, 0.1)).unwrap().mesh
}

fn l_shape() -> Mesh {
    plan(&[vec2(0.0, 0.0), vec2(8.0, 0.0), vec2(8.0, 3.0), vec2(4.0, 3.0), vec2(4.0, 6.0), vec2(0.0, 6.0)])
}

/// Surfaces named as a class have it.
fn room(mesh: Mesh) -> Room {
    let surface = |name: &String| Surface::new(name, Class::from_name(name), Material::uniform(0.1, 0.1));
    Room::from_mesh(mesh.clone(), mesh.surface_names.iter().map(surface)).unwrap()
}

fn with_box(mut mesh: Mesh, name: &str, min: Vec3, max: Vec3) -> Mesh {
    let surface = mesh.surface(name);
    mesh.add_box(surface, min.midpoint(max), max - min, 0.0);
    mesh
}

/// A sofa that sinks into the floor and a wall, a cabinet flush in a corner, and a table top.
fn furnished() -> Mesh {
    let mesh = with_box(shell(SIZE), "sofa", vec3(1.0, -0.03, -0.02), vec3(3.0, 0.9, 0.8));
    let mesh = with_box(mesh, "furniture", vec3(5.5, 3.0, 0.0), vec3(6.0, 4.0, 2.0));
    with_box(mesh, "table", vec3(2.0, 2.0, 0.7), vec3(4.0, 3.0, 0.75))
}
const FURNISHED_M3: f32 = 72.0 - 2.0 * 0.9 * 0.8 - 1.0 - 0.1;

/// Cuts every triangle into 4ⁿ, and drops a share of them.
fn holed(mesh: &Mesh, levels: u32, share: f32) -> Mesh {
    let mut pieces: Vec<_> = mesh.triangles.iter().map(|triangle| (triangle.surface, mesh.corners(triangle))).collect();
    for _ in 0..levels {
        let quarters = |(surface, [a, b, c]): (u32, [Vec3; 3])| {
            let (ab, bc, ca) = (a.midpoint(b), b.midpoint(c), c.midpoint(a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]].map(|corners| (surface, corners))
        };
        pieces = pieces.into_iter().flat_map(quarters).collect();
    }
    let mut random = fastrand::Rng::with_seed(3);
    let mut result = Mesh { surface_names: mesh.surface_names.clone(), ..Mesh::default() };
    pieces
        .into_iter()
        .filter(|_| random.f32() >= share)
        .for_each(|(surface, corners)| result.add_triangle(surface, corners));
    result
}

fn turned(mut mesh: Mesh, yaw: f32) -> Mesh {
    mesh.vertices.iter_mut().for_each(|vertex| *vertex = Quat::from_rotation_z(yaw) * *vertex);
    mesh
}

fn with_air<T>(mesh: Mesh, test: impl FnOnce(&FreeAir, &Bvh) -> T) -> T {
    let room = room(mesh);
    let bvh = Bvh::new(&room.mesh);
    test(&FreeAir::new(&room, &bvh).unwrap(), &bvh)
}

#[test]
fn an_empty_room_is_measured_exactly_however_it_is_turned() {
    for yaw in [0.0, 0.5, 2.0] {
        let survey = survey(&room(turned(l_shape(), yaw)));
        assert_near(survey.volume_m3, 108.0, 1e-3);
        assert_near(survey.exposed_m2.iter().sum(), 156.0, 1e-3);
        assert!(survey.size_m.abs_diff_eq(vec3(8.0, 6.0, 3.0), 1e-4), "{}", survey.size_m);
        assert_eq!(survey.holes_m2, 0.0);
    }
}

#[test]
fn furniture_takes_its_volume_and_covers_what_it_touches() {
    for yaw in [0.0, 0.7] {
        let room = room(turned(furnished(), yaw));
        let survey = survey(&room);
        let area = |name: &str| survey.exposed_m2[room.surfaces.iter().position(|s| s.name == name).unwrap()];
        assert_near(survey.volume_m3, FURNISHED_M3, 0.2);
        for (name, expected) in [("floor", 21.7), ("sofa", 4.84), ("furniture", 3.5), ("table", 4.3), ("east", 10.0)] {
            assert_near(area(name), expected, 0.1);
        }
        assert!(survey.size_m.abs_diff_eq(SIZE, 1e-4), "{}", survey.size_m);
    }
}

#[test]
fn a_dense_mesh_is_measured_from_a_sample_of_its_faces() {
    let survey = survey(&room(holed(&furnished(), 5, 0.0)));
    assert_near(survey.volume_m3, FURNISHED_M3, 0.5);
    assert_near(survey.exposed_m2[0], 21.7, 0.3);
    assert!(survey.size_m.abs_diff_eq(SIZE, 1e-3), "{}", survey.size_m);
}

#[test]
fn faces_doubled_with_other_triangles_count_once_and_sheets_twice() {
    let mut mesh = shell(SIZE);
    mesh.append(&holed(&shell(SIZE), 1, 0.0));
    let survey = survey(&room(with_box(mesh, "screen", vec3(2.0, 1.0, 0.5), vec3(2.0, 3.0, 2.0))));
    assert_near(survey.volume_m3, 72.0, 1.0);
    assert_near(survey.exposed_m2.iter().sum(), 108.0 + 6.0, 1.5);
}

#[test]
fn points_near_walls_and_under_tables_are_free() {
    with_air(furnished(), |air, _| {
        for point in [vec3(0.05, 0.05, 0.05), vec3(3.0, 2.5, 0.65), vec3(5.98, 3.98, 2.02), vec3(3.01, 0.01, 0.3)] {
            air.check(point, "source").unwrap();
        }
    });
}

#[test]
fn a_point_that_is_not_free_is_told_why_and_offered_one_that_is() {
    let inside = |surface: &str| Obstacle::Inside { surface: surface.into() };
    with_air(furnished(), |air, _| {
        for (point, expected, offered) in [
            (vec3(2.0, 0.5, 0.6), inside("sofa"), vec3(2.0, 0.5, 0.9)),
            (vec3(5.7, 3.5, 0.1), inside("furniture"), vec3(5.4, 3.5, 0.1)),
            (vec3(3.0, 2.5, 0.74), inside("table"), vec3(3.0, 2.5, 0.85)),
            (vec3(9.0, 2.0, 1.0), Obstacle::Outside, vec3(5.9, 2.0, 1.0)),
            (vec3(4.5, 1.0, 0.0), Obstacle::On { surface: "floor".into() }, vec3(4.5, 1.0, 0.1)),
        ] {
            let Err(PlaceError::NotFree { obstacle, nearest_free, .. }) = air.check(point, "source") else {
                panic!("{point}")
            };
            assert_eq!(obstacle, expected);
            assert!(nearest_free.distance(offered) < 0.02, "{nearest_free} for {point}");
            air.check(nearest_free, "source").unwrap();
        }
        assert!(air.check(Vec3::NAN, "source").is_err());
    });
    with_air(l_shape(), |air, _| {
        let message = air.check(vec3(7.0, 4.0, 1.0), "listener").unwrap_err().to_string();
        assert_eq!(message, "the listener at 7,4,1 is outside the room; the nearest free point is 7,2.9,1");
    });
}

#[test]
fn holes_are_measured_and_let_no_air_out() {
    for (share, yaw) in [(0.02, 0.0), (0.1, 0.4), (0.3, 0.0), (0.3, 0.8)] {
        with_air(turned(holed(&l_shape(), 3, share), yaw), |air, _| {
            let survey = air.survey();
            assert_near(survey.volume_m3, 108.0, 5.0);
            assert_near(survey.holes_m2 / 156.0, share, 0.005 + 0.27 * share);
            let at = |x, y| Quat::from_rotation_z(yaw) * vec3(x, y, 1.3);
            for along in (1..60).map(|step| 0.1 * step as f32) {
                assert!(air.contains(at(0.05, along)) && air.contains(at(along + 1.5, 2.95)), "{share}, {along}");
                assert!(!air.contains(at(5.0 + along / 2.0, 4.5)), "{share}, {along}");
            }
        });
    }
}

#[test]
fn a_room_without_a_ceiling_keeps_its_volume_and_its_solids() {
    let mut mesh = furnished();
    let ceiling = mesh.surface("ceiling");
    mesh.triangles.retain(|triangle| triangle.surface != ceiling);
    with_air(mesh, |air, _| {
        assert_near(air.survey().volume_m3, FURNISHED_M3, 1.5);
        assert_near(air.survey().holes_m2, 24.0, 1.0);
        assert!(air.contains(vec3(3.0, 2.0, 2.9)) && !air.contains(vec3(2.0, 0.5, 0.4)));
    });
}

#[test]
fn a_fragment_is_open_air() {
    let mut mesh = with_box(shell(SIZE), "sofa", vec3(1.0, 1.0, 0.0), vec3(2.0, 2.0, 1.0));
    let kept = ["floor", "west", "sofa"].map(|name| mesh.surface(name));
    mesh.triangles.retain(|triangle| kept.contains(&triangle.surface));
    with_air(mesh, |air, _| {
        assert!(air.contains(vec3(4.0, 2.0, 1.5)) && air.contains(vec3(7.0, 2.0, 1.5)));
        assert!(!air.contains(vec3(1.5, 1.5, 0.5)));
        assert!(air.open_share() > 0.5);
    });
}

#[test]
fn the_room_is_told_from_what_is_modelled_round_it() {
    let thick_walls = with_box(shell(SIZE), "outer", Vec3::splat(-0.4), SIZE + 0.4);
    let on_a_site = with_box(shell(SIZE), "site", vec3(-150.0, -150.0, 0.0), vec3(150.0, 150.0, 0.0));
    for mesh in [thick_walls, on_a_site] {
        with_air(mesh, |air, _| {
            let survey = air.survey();
            assert_near(survey.volume_m3, 72.0, 1.0);
            assert_near(survey.exposed_m2.iter().sum(), 108.0, 2.0);
            assert!(survey.size_m.abs_diff_eq(SIZE, 1e-3), "{}", survey.size_m);
            assert!(air.contains(vec3(0.05, 2.0, 1.0)) && !air.contains(vec3(-0.2, 2.0, 1.0)));
        });
    }
}

#[test]
fn a_yard_is_outside_though_larger_than_the_corridor_round_it() {
    let corners = [(0, 0), (12, 0), (12, 12), (11, 12), (11, 1), (1, 1), (1, 11), (10, 11), (10, 12), (0, 12)];
    with_air(plan(&corners.map(|(x, y)| vec2(x as f32, y as f32))), |air, _| {
        assert!(air.contains(vec3(0.5, 6.0, 1.0)) && !air.contains(vec3(6.0, 6.0, 1.0)));
        assert_near(air.survey().volume_m3, 129.0, 0.01);
    });
}

#[test]
fn a_closed_room_next_door_is_air_and_a_lift_shaft_is_not() {
    let mesh = with_box(shell(vec3(12.0, 6.0, 3.0)), "partition", vec3(8.0, 0.0, 0.0), vec3(8.1, 6.0, 3.0));
    with_air(with_box(mesh, "shaft", vec3(2.0, 2.0, 0.0), vec3(4.5, 4.5, 3.0)), |air, _| {
        assert!(air.contains(vec3(6.0, 3.0, 1.0)) && air.contains(vec3(10.0, 3.0, 1.0)));
        assert!(!air.contains(vec3(3.0, 3.0, 1.0)) && !air.contains(vec3(8.05, 3.0, 1.0)));
    });
}

#[test]
fn suggested_positions_are_clear_in_sight_and_two_metres_apart() {
    let pillared = with_box(shell(vec3(5.0, 5.0, 2.4)), "pillar", vec3(2.0, 2.0, 0.0), vec3(3.0, 3.0, 2.4));
    let corridor = turned(shell(vec3(20.0, 1.4, 2.4)), 1.0);
    for mesh in [furnished(), l_shape(), pillared, corridor, shell(vec3(60.0, 40.0, 20.0)), holed(&furnished(), 3, 0.1)]
    {
        with_air(mesh, |air, bvh| {
            let both = air.place(None, None).unwrap();
            assert_eq!(both, air.place(None, None).unwrap());
            let given = both.listener + vec3(0.05, 0.05, 0.0);
            let (from_source, to_listener) =
                (air.place(Some(given), None).unwrap(), air.place(None, Some(given)).unwrap());
            assert_eq!((from_source.source, to_listener.listener), (given, given));
            for Placement { source, listener } in [both, from_source, to_listener] {
                assert_near(source.distance(listener), 2.0, 0.02);
                assert!(!bvh.is_blocked(source, listener));
                for point in [source, listener] {
                    assert!(air.contains(point) && air.clearance(point, 1.0) > 0.3, "{point}");
                    assert_near(point.z, 1.4, 0.25);
                }
            }
        });
    }
}

#[test]
fn suggested_positions_avoid_the_planes_of_symmetry() {
    for size in [SIZE, Vec3::splat(3.0), vec3(5.0, 5.0, 2.4)] {
        let Placement { source, listener } = with_air(shell(size), |air, _| air.place(None, None).unwrap());
        for point in [source, listener] {
            assert!((point - size / 2.0).abs().min_element() > 0.05, "{point} in {size}");
        }
    }
}

#[test]
fn the_box_of_a_z_shaped_room_follows_its_walls() {
    let corners = [[0.0, 0.0], [6.0, 0.0], [6.0, 2.0], [10.0, 2.0], [10.0, 6.0], [4.0, 6.0], [4.0, 3.0], [0.0, 3.0]];
    let mut mesh = Mesh::default();
    let surface = mesh.surface("wall");
    mesh.add_prism(surface, &corners.map(glam::Vec2::from), 0.0, 3.0);
    let size = with_air(turned(mesh, 0.4), |air, _| air.survey().size_m);
    assert!(size.abs_diff_eq(vec3(10.0, 6.0, 3.0), 1e-3), "{size}");
}

#[test]
fn a_booth_and_a_spot_under_the_table_still_get_a_pair() {
    for size in [vec3(1.0, 1.0, 2.1), vec3(1.0, 1.2, 2.0), vec3(2.0, 2.0, 2.4), Vec3::splat(0.3)] {
        with_air(shell(size), |air, _| {
            let Placement { source, listener } = air.place(None, None).unwrap();
            assert!(air.contains(source) && air.contains(listener) && source.distance(listener) > size.x / 4.0);
            assert!([source, listener].iter().all(|&point| point.min(size - point).min_element() > 0.025), "{size}");
        });
    }
    with_air(furnished(), |air, bvh| {
        let Placement { source, listener } = air.place(Some(vec3(3.0, 2.5, 0.65)), None).unwrap();
        assert!(!bvh.is_blocked(source, listener) && source.distance(listener) > 1.0);
    });
}
