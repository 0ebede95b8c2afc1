//! Which image sources a source has.

use std::sync::OnceLock;

use glam::Vec3;

use super::tree::Tree;
use crate::scene::{MirrorId, Scene};
use crate::sphere;

/// Up to this many sequences are simply all tried; beyond, rays find those that sound can follow.
const MOST_LISTED: usize = 1000;
const SEARCH_RAYS: usize = 2048;
/// Mirrors count as square to each other up to this cosine, about a degree.
const SQUARE_COSINE: f32 = 0.02;

/// The mirrors that a path meets, one in each byte, the last in the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence(u64);

impl Sequence {
    pub const LONGEST: usize = size_of::<Self>();

    pub fn then(self, mirror: MirrorId) -> Self {
        Self(self.0 << 8 | u64::from(mirror.get()))
    }

    /// Without its last mirror, and that mirror's number.
    pub fn split_last(self) -> (Self, u8) {
        (Self(self.0 >> 8), self.0 as u8)
    }

    pub fn order(self) -> usize {
        Self::LONGEST - self.0.leading_zeros() as usize / 8
    }

    /// From the source on.
    pub fn mirrors(self) -> impl DoubleEndedIterator<Item = MirrorId> {
        self.0.to_be_bytes().into_iter().filter_map(MirrorId::new)
    }

    /// Two mirrors at a right angle give the same image in either order, and a moving listener passes from one order
    /// to the other. So the identity of an image is the least sequence that such exchanges lead to.
    pub fn identity(self, scene: &Scene) -> u64 {
        let are_square = |a, b| scene.mirror(a).normal.dot(scene.mirror(b).normal).abs() < SQUARE_COSINE;
        let mut left: Vec<MirrorId> = self.mirrors().collect();
        let mut least = Self::default();
        while let Some(next) = (0..left.len())
            .filter(|&index| left[..index].iter().all(|&earlier| are_square(earlier, left[index])))
            .min_by_key(|&index| left[index])
        {
            least = least.then(left.remove(next));
        }
        least.0
    }
}

/// The sequences of mirrors whose sound comes as discrete arrivals. The late field holds all other sound, so a
/// sequence that the search misses is not lost, and none is counted twice.
pub struct Images {
    /// Sorted.
    sequences: Vec<Sequence>,
    mirrors: usize,
    tree: OnceLock<Tree>,
}

impl Images {
    pub fn find(scene: &Scene, source: Vec3, order: usize) -> Self {
        let count = scene.mirrors.len();
        let longest = count.saturating_sub(1).saturating_pow(order.saturating_sub(1) as u32).saturating_mul(count);
        let mut sequences =
            if longest <= MOST_LISTED { list_all(count as u8, order) } else { search(scene, source, order) };
        sequences.sort_unstable();
        sequences.dedup();
        Self { sequences, mirrors: count, tree: OnceLock::new() }
    }

    pub fn sequences(&self) -> &[Sequence] {
        &self.sequences
    }

    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::new(&self.sequences, self.mirrors))
    }
}

fn list_all(mirrors: u8, order: usize) -> Vec<Sequence> {
    let longer = |shorter: Sequence| {
        let others =
            (1..=mirrors).filter_map(MirrorId::new).filter(move |&id| shorter.mirrors().next_back() != Some(id));
        others.map(move |id| shorter.then(id))
    };
    let (mut all, mut latest) = (Vec::new(), vec![Sequence::default()]);
    for _ in 0..order {
        latest = latest.into_iter().flat_map(longer).collect();
        all.extend(&latest);
    }
    all
}

fn search(scene: &Scene, source: Vec3, order: usize) -> Vec<Sequence> {
    let follow = |direction: Vec3| {
        (0..order).scan((source, direction, Sequence::default()), |(origin, direction, sequence), _| {
            let impact = scene.cast(*origin, *direction, f32::INFINITY)?;
            *sequence = sequence.then(impact.face.mirror?);
            (*origin, *direction) = (impact.point, direction.reflect(impact.face.normal));
            Some(*sequence)
        })
    };
    sphere::spiral(SEARCH_RAYS).flat_map(follow).collect()
}
