//! Disjoint sets, for connected regions.

pub struct DisjointSets {
    /// A member's parent, or for a root the negated size of its set.
    links: Vec<i32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { links: vec![-1; count] }
    }

    #[inline]
    pub fn root(&self, mut member: usize) -> usize {
        while let Ok(parent) = usize::try_from(self.links[member]) {
            member = parent;
        }
        member
    }

    #[inline]
    pub fn size(&self, member: usize) -> usize {
        self.links[self.root(member)].unsigned_abs() as usize
    }

    #[inline]
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            let (larger, smaller) = if self.links[a] <= self.links[b] { (a, b) } else { (b, a) };
            self.links[larger] += self.links[smaller];
            self.links[smaller] = larger as i32;
        }
    }
}
