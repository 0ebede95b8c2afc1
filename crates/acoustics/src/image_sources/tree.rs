//! The image sources as a tree, along which a ray finds out whether it still follows one.

use super::Sequence;

/// A place in the [`Tree`].
#[derive(Clone, Copy, PartialEq)]
pub struct Branch(u32);

impl Branch {
    /// Off the tree.
    pub const NONE: Self = Self(0);
    /// An image from which no other follows.
    const LEAF: Self = Self(1);
    pub const SOURCE: Self = Self(2);
}

pub struct Tree {
    /// By branch, then by the mirror's number.
    next: Vec<Branch>,
    columns: usize,
}

impl Tree {
    /// The sequences are sorted, and hold each one's beginnings.
    pub fn new(sequences: &[Sequence], mirrors: usize) -> Self {
        let mut forks: Vec<Sequence> = sequences.iter().map(|sequence| sequence.split_last().0).collect();
        forks.dedup();
        let branch = |fork: usize| Branch(Branch::SOURCE.0 + fork as u32);
        let find = |sequence: Sequence| forks.binary_search(&sequence).map_or(Branch::LEAF, branch);
        let columns = mirrors + 1;
        let mut next = vec![Branch::NONE; branch(forks.len() + 1).0 as usize * columns];
        for &sequence in sequences {
            let (before, mirror) = sequence.split_last();
            next[find(before).0 as usize * columns + usize::from(mirror)] = find(sequence);
        }
        Self { next, columns }
    }

    /// `mirror` is 0 for any other reflection than in a mirror.
    #[inline(always)]
    pub fn after(&self, branch: Branch, mirror: u8) -> Branch {
        self.next[branch.0 as usize * self.columns + usize::from(mirror)]
    }
}
