use std::f32::consts::{PI, TAU};

use super::*;
use crate::Triangle;

/// A closed, bumpy ball of 960 triangles around `centre`.
fn ball(centre: Vec3) -> Mesh {
    let (rings, segments) = (20, 24);
    let mut mesh = Mesh::default();
    for ring in 0..=rings {
        for segment in 0..segments {
            let (polar, azimuth) = (PI * ring as f32 / rings as f32, TAU * segment as f32 / segments as f32);
            let width = if ring == rings { 0.0 } else { polar.sin() };
            let radius = 5.0 + 0.3 * width * (5.0 * azimuth + 7.0 * polar).sin();
            mesh.vertices.push(centre + radius * Vec3::new(width * azimuth.cos(), width * azimuth.sin(), polar.cos()));
            if ring < rings {
                let (a, b) = (ring * segments + segment, ring * segments + (segment + 1) % segments);
                let halves = [[a, b, a + segments], [b, a + segments, b + segments]];
                mesh.triangles.extend(halves.map(|corners| Triangle { corners, surface: 0 }));
            }
        }
    }
    mesh
}

/// Points spread through the cube from -1 to 1.
fn spread(count: usize) -> impl Iterator<Item = Vec3> {
    (1..=count).map(|step| 2.0 * (step as f32 * Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5)).fract() - 1.0)
}

fn crossing([a, b, c]: [Vec3; 3], origin: Vec3, direction: Vec3) -> Option<f32> {
    let [u, v, distance] = (glam::Mat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a)).to_array();
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

#[test]
fn both_kernels_find_what_trying_every_triangle_finds() {
    let mesh = ball(Vec3::ZERO);
    let bvh = Bvh::new(&mesh);
    let mut hits = 0;
    for (origin, toward) in spread(500).map(|point| 7.0 * point).zip(spread(900).skip(400)) {
        let direction = toward.normalize();
        let crossings = mesh.triangles.iter().filter_map(|each| crossing(mesh.corners(each), origin, direction));
        let expected = crossings.min_by(f32::total_cmp);
        hits += usize::from(expected.is_some());
        for found in [bvh.nearest(origin, direction, 99.0), bvh.search::<false>(Plain, origin, direction, 99.0)] {
            assert_eq!(found.is_some(), expected.is_some());
            if let (Some(found), Some(expected)) = (found, expected) {
                assert!((found.distance - expected).abs() < 1e-3);
                assert!(crossing(mesh.corners(&mesh.triangles[found.triangle as usize]), origin, direction).is_some());
            }
        }
        assert_eq!(bvh.is_blocked(origin, origin + 4.0 * direction), expected.is_some_and(|distance| distance < 4.0));
    }
    assert!(hits > 100);
}

#[test]
fn a_packet_finds_what_its_rays_find_alone() {
    let whole = ball(Vec3::X);
    let mut square = Mesh::default();
    let [a, b, c, d] = [[-3.0, -3.0], [3.0, -2.0], [4.0, 3.0], [-2.0, 2.0]].map(|[x, y]| Vec3::new(x, y, 2.0));
    [[a, b, c], [a, c, d]].into_iter().for_each(|corners| square.add_triangle(0, corners));
    square.triangles.push(Triangle { corners: [0, 0, 1], surface: 0 });
    for mesh in [square, Mesh { triangles: whole.triangles[440..510].to_vec(), ..whole.clone() }, whole] {
        let (bvh, mut hits) = (Bvh::new(&mesh), 0);
        let rays: Vec<(Vec3, Vec3)> = spread(320).zip(spread(720).skip(400).map(Vec3::normalize)).collect();
        for rays in rays.chunks(LANES) {
            let [mut origins, mut directions] = [Vectors::default(); 2];
            for (lane, &(origin, direction)) in rays.iter().enumerate() {
                origins.set(lane, origin);
                directions.set(lane, direction);
            }
            let (distances, triangles) = bvh.nearest_of_each(&origins, &directions, &[99.0; LANES], Mask::of(|_| true));
            for (lane, &(origin, direction)) in rays.iter().enumerate() {
                let alone = bvh.nearest(origin, direction, 99.0);
                assert_eq!(triangles[lane], alone.map_or(NO_TRIANGLE, |hit| hit.triangle));
                assert!(alone.is_none_or(|hit| (hit.distance - distances[lane]).abs() < 1e-4));
                hits += usize::from(alone.is_some());
            }
        }
        assert!(hits > 20);
    }
}

#[test]
fn no_ray_slips_through_an_edge_or_a_corner() {
    for centre in [Vec3::ZERO, Vec3::new(900.0, -400.0, 30.0)] {
        let mesh = ball(centre);
        let bvh = Bvh::new(&mesh);
        for (triangle, offset) in mesh.triangles.iter().cycle().zip(spread(20_000)) {
            let [a, b, _] = mesh.corners(triangle);
            for target in [a, a.lerp(b, offset.x.abs())] {
                let origin = centre + offset;
                assert!(bvh.nearest(origin, (target - origin).normalize(), f32::INFINITY).is_some());
            }
        }
    }
}

#[test]
fn a_line_of_sight_may_end_on_a_surface() {
    let bvh = Bvh::new(&ball(Vec3::ZERO));
    for direction in [Vec3::X, Vec3::NEG_Y, Vec3::Z] {
        let distance = bvh.nearest(Vec3::ZERO, direction, f32::INFINITY).unwrap().distance;
        assert!(!bvh.is_blocked(Vec3::ZERO, distance * direction));
        assert!(bvh.is_blocked(Vec3::ZERO, (distance + 0.001) * direction));
        assert_eq!(bvh.nearest(Vec3::ZERO, direction, distance - 0.001), None);
    }
}

#[test]
fn empty_and_piled_up_meshes_work() {
    assert_eq!(Bvh::new(&Mesh::default()).nearest(Vec3::ZERO, Vec3::X, f32::INFINITY), None);
    let triangles = vec![Triangle { corners: [0, 1, 2], surface: 0 }; 5000];
    let pile = Mesh { vertices: vec![Vec3::X, Vec3::Y, Vec3::Z], triangles, surface_names: Vec::new() };
    assert!(Bvh::new(&pile).is_blocked(Vec3::ZERO, Vec3::ONE));
}
