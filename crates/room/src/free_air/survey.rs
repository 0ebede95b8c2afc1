//! Measuring the air: its volume, the area that bounds it, and the box of its walls.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::rectangle::smallest_rectangle;
use super::{FreeAir, evenly_spread};
use crate::{Bounds, Triangle};

/// How many points are spread over the faces of a mesh in which some may hide others.
const SAMPLES: f32 = 40_000.0;
/// A first few samples scout each face, and the rest are taken only where those disagree.
const SAMPLES_PER_SCOUT: usize = 12;
const LEAST_SCOUTS: usize = 6;
/// A face with another this close before it is covered: next to no sound gets into the gap.
const COVERED_WITHIN_M: f32 = 0.015;
/// With more of the boundary missing, the divergence theorem errs more than counting nodes does.
const MOST_OPEN_FOR_INTEGRAL: f32 = 0.005;

#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// Of the air, without what stands in it.
    pub volume_m3: f32,
    /// For each surface, the area that touches the air. A sheet counts on both sides, a floor not under the sofa.
    pub exposed_m2: Vec<f32>,
    /// The area of the holes in the mesh.
    pub holes_m2: f32,
    /// The length, width and height of the smallest upright box, turned any way, that holds the walls.
    pub size_m: Vec3,
}

impl FreeAir<'_> {
    /// Exact for an empty closed room. Otherwise it samples the faces, which takes some tens of milliseconds.
    pub fn survey(&self) -> Survey {
        let mesh = &self.room.mesh;
        let sample_m2 =
            if mesh.is_one_closed_shell() { f32::MAX } else { mesh.surface_areas().iter().sum::<f32>() / SAMPLES };
        let mut exposed_m2 = vec![0.0; mesh.surface_names.len()];
        let mut integral_m3 = 0.0;
        let mut shell = Vec::new();
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            let area = mesh.area_vector(triangle);
            let [front, back] = self.exposed_shares(index, (area.length() / sample_m2).ceil().max(1.0) as usize);
            exposed_m2[triangle.surface as usize] += f64::from((front + back) * area.length());
            // By the divergence theorem, each face adds the cone from any fixed point to it, signed by the air's side.
            integral_m3 += f64::from((back - front) * area.dot(mesh.corners(triangle)[0] - self.bounds.centre())) / 3.0;
            if front + back > 0.0 {
                shell.push(triangle);
            }
        }
        let open_share = self.open_share();
        let holes_m2 = exposed_m2.iter().sum::<f64>() as f32 * open_share / (1.0 - open_share);
        let is_closed = open_share <= MOST_OPEN_FOR_INTEGRAL && integral_m3 > 0.0;
        Survey {
            volume_m3: if is_closed { integral_m3 as f32 } else { self.rough_volume_m3() },
            exposed_m2: exposed_m2.into_iter().map(|area| area as f32).collect(),
            holes_m2,
            size_m: self.box_of_walls(shell),
        }
    }

    /// The shares of a triangle that touch the air on the side of its area vector, and on the other.
    fn exposed_shares(&self, index: usize, sample_count: usize) -> [f32; 2] {
        let mesh = &self.room.mesh;
        let ([a, b, c], normal) =
            (mesh.corners(&mesh.triangles[index]), mesh.area_vector(&mesh.triangles[index]).normalize());
        let sample = |number: usize| {
            let Vec2 { x, y } = if sample_count == 1 { Vec2::splat(1.0 / 3.0) } else { evenly_spread(number + 1) };
            let (x, y) = if x + y > 1.0 { (1.0 - x, 1.0 - y) } else { (x, y) };
            a + x * (b - a) + y * (c - a)
        };
        [normal, -normal].map(|outward| {
            // Of faces that lie in one plane, the ray finds just one, so that their overlap counts once.
            let is_exposed = |&point: &Vec3| {
                let before = point + COVERED_WITHIN_M * outward;
                let first_face = self.bvh.nearest(before, -outward, 2.0 * COVERED_WITHIN_M);
                first_face.is_none_or(|hit| hit.triangle as usize == index) && self.is_by_air_nodes(before)
            };
            let count_exposed = |numbers: Range<usize>| numbers.map(sample).filter(is_exposed).count();
            let scouts = (sample_count / SAMPLES_PER_SCOUT).max(LEAST_SCOUTS).min(sample_count);
            match count_exposed(0..scouts) {
                0 => 0.0,
                exposed if exposed == scouts => 1.0,
                exposed => (exposed + count_exposed(scouts..sample_count)) as f32 / sample_count as f32,
            }
        })
    }

    /// Upright faces set the plan and level ones the height, since a floor slab may reach past the walls, and a pillar
    /// into the slab.
    fn box_of_walls(&self, mut exposed: Vec<&Triangle>) -> Vec3 {
        let mesh = &self.room.mesh;
        if exposed.iter().any(|triangle| !self.is_furniture(triangle.surface as usize)) {
            exposed.retain(|triangle| !self.is_furniture(triangle.surface as usize));
        }
        let corners_where = |is_wanted: fn(f32) -> bool| {
            let wanted =
                exposed.iter().filter(move |triangle| is_wanted(mesh.area_vector(triangle).normalize().z.abs()));
            wanted.flat_map(|triangle| mesh.corners(triangle))
        };
        let plan = |is_wanted| smallest_rectangle(corners_where(is_wanted).map(Vec3::truncate).collect());
        let height = |is_wanted| Bounds::around(corners_where(is_wanted)).size().z.max(0.0);
        let (of_walls, of_slabs) = (plan(|levelness| levelness < 0.5), height(|levelness| levelness >= 0.5));
        let (whole_plan, whole_height) = (plan(|_| true), height(|_| true));
        // Under a dome or a pitched roof that comes down to the floor, the few upright faces hold less than the air.
        let holds_air = of_walls.element_product() * whole_height >= 0.9 * self.rough_volume_m3();
        (if holds_air { of_walls } else { whole_plan }).extend(if of_slabs > 0.8 * whole_height {
            of_slabs
        } else {
            whole_height
        })
    }
}
