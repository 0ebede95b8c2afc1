//! Curved surfaces, which a mesh cuts into facets.
//!
//! On its hollow side such a surface gathers sound. Image sources of its facets would each claim a whole reflection, and
//! flat facets would blur the focus by how finely they happen to be cut. So there it has no images, and rays meet the smooth
//! surface that the facets stand for.

use std::collections::{BTreeMap, HashMap};

use glam::{Mat3, Vec3};
use panaural_room::Mesh;
use panaural_sets::DisjointSets;

use super::planes::Patch;

/// Two facets belong to a curve if they turn by this many radians, up to 13°, and neither lies deeper under it than this.
const BENDS: std::ops::Range<f32> = 0.002..0.23;
const DEEPEST_SAG_M: f32 = 0.04;
/// Less of a curve gathers no more than the scatter of a scan does.
const LEAST_FACETS: usize = 6;
const LEAST_AREA_M2: f32 = 2.0;
/// The cosine of half of the least turn, 30°, over a whole curve.
const FLATTEST: f32 = 0.966;

/// One triangle of a curved surface.
#[derive(Clone, Copy)]
pub struct Facet {
    /// Its own normal, to the hollow side.
    pub inward: Vec3,
    corner: Vec3,
    at_corner: Vec3,
    slope: Mat3,
}

impl Facet {
    /// That of the smooth surface, to the hollow side.
    pub fn normal_at(&self, point: Vec3) -> Vec3 {
        (self.at_corner + self.slope * (point - self.corner)).normalize_or(self.inward)
    }
}

/// By triangle. It is empty if the mesh has no curve.
pub fn facets(mesh: &Mesh, patches: &[Patch]) -> Vec<Option<Facet>> {
    let mut facets = Vec::new();
    for curve in curves(patches) {
        let triangles = || {
            curve
                .iter()
                .flat_map(|&(patch, inward)| patches[patch].triangles.iter().map(move |&at| (at as usize, inward)))
        };
        // Weighted by angle, so that it does not matter how a facet is cut into triangles.
        let mut normals: HashMap<u32, Vec3> = HashMap::new();
        for (index, inward) in triangles() {
            let (triangle, corners) = (&mesh.triangles[index], mesh.corners(&mesh.triangles[index]));
            for at in 0..3 {
                let angle = (corners[(at + 1) % 3] - corners[at]).angle_between(corners[(at + 2) % 3] - corners[at]);
                *normals.entry(triangle.corners[at]).or_default() += angle * inward;
            }
        }
        facets.resize(mesh.triangles.len(), None);
        for (index, inward) in triangles() {
            let [a, b, c] = mesh.corners(&mesh.triangles[index]);
            let [at_a, at_b, at_c] = mesh.triangles[index].corners.map(|vertex| normals[&vertex].normalize_or(inward));
            let slope =
                Mat3::from_cols(at_b - at_a, at_c - at_a, Vec3::ZERO) * Mat3::from_cols(b - a, c - a, inward).inverse();
            facets[index] = slope.is_finite().then_some(Facet { inward, corner: a, at_corner: at_a, slope });
        }
    }
    facets
}

/// Each curve's patches, with their normals to its hollow side.
fn curves(patches: &[Patch]) -> Vec<Vec<(usize, Vec3)>> {
    if patches.len() < LEAST_FACETS {
        return Vec::new();
    }
    let mut rims: Vec<_> =
        (0usize..).zip(patches).flat_map(|(index, patch)| patch.rim.iter().map(move |edge| (edge, index))).collect();
    rims.sort_by_key(|(edge, _)| edge.vertices);
    // For each patch, how much its neighbours bend toward its normal, and how much either way.
    let (mut bends, mut joints) = (vec![(0.0, 0.0); patches.len()], Vec::new());
    for sharing in rims.chunk_by(|a, b| a.0.vertices == b.0.vertices) {
        let &[(first_edge, first), (second_edge, second)] = sharing else { continue };
        let bend = first_edge.outward.angle_between(-second_edge.outward);
        let width_m = |patch: usize, outward: Vec3| {
            (patches[patch].plane.bounds.size() * outward).length().min(patches[patch].plane.area / first_edge.length_m)
        };
        let widest_m = width_m(first, first_edge.outward).max(width_m(second, second_edge.outward));
        if BENDS.contains(&bend) && bend * widest_m / 8.0 < DEEPEST_SAG_M {
            for (own, beyond) in [(first, second_edge), (second, first_edge)] {
                let rise = -beyond.outward.dot(patches[own].plane.normal) * beyond.length_m;
                bends[own] = (bends[own].0 + rise, bends[own].1 + rise.abs());
            }
            joints.push((first, second));
        }
    }
    let inward = |patch: usize| {
        let (toward, either): (f32, f32) = bends[patch];
        (toward.abs() > 0.5 * either).then(|| toward.signum() * patches[patch].plane.normal)
    };
    let mut joined = DisjointSets::new(patches.len());
    for (first, second) in joints {
        if inward(first).zip(inward(second)).is_some_and(|(a, b)| a.dot(b) > 0.0) {
            joined.join(first, second);
        }
    }
    let mut curves: BTreeMap<u32, Vec<(usize, Vec3)>> = BTreeMap::new();
    for (patch, label) in joined.into_labels().into_iter().enumerate() {
        inward(patch).into_iter().for_each(|inward| curves.entry(label).or_default().push((patch, inward)));
    }
    let gathers = |curve: &Vec<(usize, Vec3)>| {
        let middle =
            curve.iter().map(|&(patch, inward)| inward * patches[patch].plane.area).sum::<Vec3>().normalize_or_zero();
        curve.len() >= LEAST_FACETS
            && curve.iter().map(|&(patch, _)| patches[patch].plane.area).sum::<f32>() >= LEAST_AREA_M2
            && curve.iter().any(|(_, inward)| inward.dot(middle) < FLATTEST)
    };
    curves.into_values().filter(gathers).collect()
}
