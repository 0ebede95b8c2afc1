//! The kernel in AVX2.

use std::arch::x86_64::{__m256, _CMP_GE_OQ, _CMP_GT_OQ, _CMP_LE_OQ, _CMP_LT_OQ};

use pulp::cast;
use pulp::x86::V3;

use super::Hit;
use super::kernel::{Affine, Kernel, Lanes, Leaf, Node, Ray, WIDTH};

impl Kernel for V3 {
    #[inline(always)]
    fn enter_boxes(self, node: &Node, ray: &Ray, reach: f32) -> (u32, Lanes) {
        let avx = self.avx;
        let (mut entries, mut exits) = (avx._mm256_setzero_ps(), avx._mm256_set1_ps(reach));
        for (axis, faces) in node.faces.iter().enumerate() {
            let inverse = avx._mm256_set1_ps(ray.inverse[axis]);
            let offset = avx._mm256_set1_ps(ray.origin[axis] * ray.inverse[axis]);
            let near = ray.near_face[axis] & 1;
            entries = avx._mm256_max_ps(entries, self.fma._mm256_fmsub_ps(cast(faces[near]), inverse, offset));
            exits = avx._mm256_min_ps(exits, self.fma._mm256_fmsub_ps(cast(faces[near ^ 1]), inverse, offset));
        }
        (avx._mm256_movemask_ps(avx._mm256_cmp_ps::<_CMP_LE_OQ>(entries, exits)) as u32, cast(entries))
    }

    #[inline(always)]
    fn cross_triangles(self, leaves: &[Leaf], ray: &Ray, reach: f32) -> Option<Hit> {
        let avx = self.avx;
        let (zero, one) = (avx._mm256_setzero_ps(), avx._mm256_set1_ps(1.0));
        let (origin, direction) = (splat(self, ray.origin), splat(self, ray.direction));
        let (mut nearest, mut triangles, mut has_hit) = (avx._mm256_set1_ps(reach), zero, zero);
        for leaf in leaves {
            let height = value(self, &leaf.plane, origin, cast(leaf.plane[3]));
            let approach = avx._mm256_sub_ps(zero, value(self, &leaf.plane, direction, zero));
            let distance = avx._mm256_div_ps(height, approach);
            let point = [
                self.fma._mm256_fmadd_ps(distance, direction[0], origin[0]),
                self.fma._mm256_fmadd_ps(distance, direction[1], origin[1]),
                self.fma._mm256_fmadd_ps(distance, direction[2], origin[2]),
            ];
            let u = value(self, &leaf.u, point, cast(leaf.u[3]));
            let v = value(self, &leaf.v, point, cast(leaf.v[3]));
            let is_nearer = avx._mm256_and_ps(
                avx._mm256_cmp_ps::<_CMP_GT_OQ>(distance, zero),
                avx._mm256_cmp_ps::<_CMP_LT_OQ>(distance, nearest),
            );
            let is_inside = avx._mm256_and_ps(
                avx._mm256_cmp_ps::<_CMP_GE_OQ>(avx._mm256_min_ps(u, v), zero),
                avx._mm256_cmp_ps::<_CMP_LE_OQ>(avx._mm256_add_ps(u, v), one),
            );
            let is_hit = avx._mm256_and_ps(is_nearer, is_inside);
            nearest = avx._mm256_blendv_ps(nearest, distance, is_hit);
            triangles = avx._mm256_blendv_ps(triangles, cast(leaf.triangles), is_hit);
            has_hit = avx._mm256_or_ps(has_hit, is_hit);
        }
        if avx._mm256_movemask_ps(has_hit) == 0 {
            return None;
        }
        let least = avx._mm256_min_ps(nearest, avx._mm256_permute_ps::<0b10_11_00_01>(nearest));
        let least = avx._mm256_min_ps(least, avx._mm256_permute_ps::<0b01_00_11_10>(least));
        let least = avx._mm256_min_ps(least, avx._mm256_permute2f128_ps::<1>(least, least));
        let lane = avx._mm256_movemask_ps(avx._mm256_cmp_ps::<_CMP_LE_OQ>(nearest, least)).trailing_zeros() as usize;
        Some(Hit { distance: avx._mm256_cvtss_f32(least), triangle: cast::<_, [u32; WIDTH]>(triangles)[lane % WIDTH] })
    }
}

#[inline(always)]
fn splat(simd: V3, [x, y, z]: [f32; 3]) -> [__m256; 3] {
    [simd.avx._mm256_set1_ps(x), simd.avx._mm256_set1_ps(y), simd.avx._mm256_set1_ps(z)]
}

#[inline(always)]
fn value(simd: V3, function: &Affine, [x, y, z]: [__m256; 3], constant: __m256) -> __m256 {
    let sum = simd.fma._mm256_fmadd_ps(cast(function[0]), x, constant);
    let sum = simd.fma._mm256_fmadd_ps(cast(function[1]), y, sum);
    simd.fma._mm256_fmadd_ps(cast(function[2]), z, sum)
}
