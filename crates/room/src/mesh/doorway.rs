//! Cutting a doorway through the skins of a wall.

use glam::{Vec2, Vec3};

use super::patch::DEPTH_M;
use super::{Mesh, Polygon, Rectangle, Triangle};
use crate::raycast::Bvh;
use crate::{THICKEST_WALL_M, plan_bounds};

/// Faces this near are skins of one wall. Farther ones are too, if no floor lies between, as in a wall of stone.
const USUAL_WALL_M: f32 = 0.7;

pub(crate) struct Doorway {
    /// Halfway through the wall, and no larger than the wall is.
    pub rectangle: Rectangle,
    /// Whether there is a space on both sides.
    pub leads_somewhere: bool,
}

impl Mesh {
    /// Takes the rectangle out of its face, and out of the other skins of that wall, and lines the hole with the wall's own
    /// surface. `None` if the skins have no part of it in common.
    pub(crate) fn cut_doorway(&mut self, asked: &Rectangle, is_wall: impl Fn(u32) -> bool) -> Option<Doorway> {
        let at_depth = |rectangle: &Rectangle, depth_m: f32| Rectangle {
            centre: rectangle.centre + depth_m * asked.normal,
            ..*rectangle
        };
        let (bvh, gone) = (Bvh::new(self), u32::MAX);
        let is_indoors = |rectangle: &Rectangle, depth_m: f32, way: f32| {
            let point = at_depth(rectangle, depth_m + way * 2.0 * DEPTH_M).centre;
            [way * asked.normal, Vec3::NEG_Z].iter().all(|&direction| bvh.nearest(point, direction, f32::MAX).is_some())
        };
        let all = self.skins(asked, &is_wall);
        let (first, last) = (
            all.iter().position(|skin| skin.0.abs() <= USUAL_WALL_M)?,
            all.iter().rposition(|skin| skin.0.abs() <= USUAL_WALL_M)?,
        );
        let first = first - usize::from(first > 0 && !is_indoors(asked, all[first].0, -1.0));
        let skins = &all[first..=last + usize::from(last + 1 < all.len() && !is_indoors(asked, all[last].0, 1.0))];
        let extents = skins.iter().map(|&(depth_m, _)| self.extent_within(&at_depth(asked, depth_m), &is_wall));
        let (low, high) = extents
            .reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)))
            .filter(|(low, high)| (high - low).min_element() > 0.01)?;
        let middle = low.midpoint(high);
        let rectangle = Rectangle {
            centre: asked.centre + middle.x * asked.across + middle.y * asked.up(),
            size: high - low,
            ..*asked
        };

        let (nearest_m, farthest_m) = (skins[0].0, skins[skins.len() - 1].0);
        let leads_somewhere = is_indoors(&rectangle, nearest_m, -1.0) && is_indoors(&rectangle, farthest_m, 1.0);

        let furniture: Vec<Triangle> = self.triangles.extract_if(.., |triangle| !is_wall(triangle.surface)).collect();
        skins.iter().for_each(|&(depth_m, _)| drop(self.patch(gone, &at_depth(&rectangle, depth_m))));
        self.triangles.retain(|triangle| triangle.surface != gone);
        self.triangles.extend(furniture);
        let [front, back] = [nearest_m, farthest_m].map(|depth_m| at_depth(&rectangle, depth_m).corners());
        for (from, to) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            self.add_polygon(skins[0].1, &[front[from], front[to], back[to], back[from]], &[]);
        }
        Some(Doorway { rectangle: at_depth(&rectangle, nearest_m.midpoint(farthest_m)), leads_somewhere })
    }

    /// The parallel faces in line with the rectangle's centre: how far each lies along the normal, and its surface, in order.
    fn skins(&self, rectangle: &Rectangle, is_wall: impl Fn(u32) -> bool) -> Vec<(f32, u32)> {
        let skin = |triangle: &Triangle| {
            let corners = self.corners(triangle);
            let depth_m = rectangle.normal.dot(corners[0] - rectangle.centre);
            let is_parallel = self.area_vector(triangle).normalize().dot(rectangle.normal).abs() > 0.999;
            let is_skin = is_wall(triangle.surface) && is_parallel && depth_m.abs() <= THICKEST_WALL_M;
            (is_skin && !Polygon(vec![rectangle.centre]).within(corners).0.is_empty())
                .then_some((depth_m, triangle.surface))
        };
        let mut skins: Vec<(f32, u32)> = self.triangles.iter().filter_map(skin).collect();
        skins.sort_by(|a, b| a.0.total_cmp(&b.0));
        skins.dedup_by(|a, b| (a.0 - b.0).abs() < 1e-3);
        skins
    }

    /// The least and the greatest place, from the rectangle's centre, at which it has a face.
    fn extent_within(&self, rectangle: &Rectangle, is_wall: impl Fn(u32) -> bool) -> (Vec2, Vec2) {
        let faces =
            self.triangles.iter().filter(|triangle| is_wall(triangle.surface)).map(|triangle| self.corners(triangle));
        let within = |corners: [Vec3; 3]| {
            rectangle.sides().into_iter().fold(Polygon(corners.into()), |rest, beyond| rest.below(beyond)).0
        };
        let offsets =
            faces.filter(|&corners| rectangle.meets()(corners)).flat_map(within).map(|point| point - rectangle.centre);
        plan_bounds(offsets.map(|offset| Vec2::new(offset.dot(rectangle.across), offset.dot(rectangle.up()))))
    }
}
