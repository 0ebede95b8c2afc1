//! Items joined into groups: a union-find forest in which every parent comes before its children.

pub(crate) struct Partition {
    parents: Vec<u32>,
}

impl Partition {
    pub fn new(item_count: usize) -> Self {
        Self { parents: (0..item_count as u32).collect() }
    }

    pub fn join(&mut self, first: usize, second: usize) {
        if self.parents[first] != self.parents[second] {
            let (first, second) = (self.root(first), self.root(second));
            self.parents[first.max(second)] = first.min(second) as u32;
        }
    }

    /// For each item, the least item of its group.
    pub fn into_labels(mut self) -> Vec<u32> {
        for item in 0..self.parents.len() {
            self.parents[item] = self.parents[self.parents[item] as usize];
        }
        self.parents
    }

    fn root(&mut self, mut item: usize) -> usize {
        while self.parents[item] as usize != item {
            self.parents[item] = self.parents[self.parents[item] as usize];
            item = self.parents[item] as usize;
        }
        item
    }
}
