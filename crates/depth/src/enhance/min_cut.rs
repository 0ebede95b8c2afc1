//! The cheapest way to switch some of a set of nodes, by Dinic's maximum flow.

/// Less flow than this counts as none.
const TRICKLE: f32 = 1e-3;
const UNREACHED: u32 = u32::MAX;

#[derive(Default)]
pub struct MinCut {
    /// What switching each node costs; as flow, what the source still offers it, or the sink still takes if negative.
    prices: Vec<f32>,
    first_arcs: Vec<u32>,
    /// Each arc is next to its reverse.
    arcs: Vec<Arc>,
    levels: Vec<u32>,
    untried_arcs: Vec<u32>,
}

struct Arc {
    head: u32,
    next: u32,
    room: f32,
}

impl MinCut {
    pub fn clear(&mut self) {
        self.prices.clear();
        self.first_arcs.clear();
        self.arcs.clear();
    }

    pub fn add_node(&mut self, price: f32) -> usize {
        self.prices.push(price);
        self.first_arcs.push(UNREACHED);
        self.prices.len() - 1
    }

    pub fn add_price(&mut self, node: usize, price: f32) {
        self.prices[node] += price;
    }

    /// Adds a cost, which must not be negative, for switching one of two nodes without the other.
    pub fn tie(&mut self, a: usize, b: usize, cost: f32) {
        for (tail, head) in [(a, b), (b, a)] {
            let next = std::mem::replace(&mut self.first_arcs[tail], self.arcs.len() as u32);
            self.arcs.push(Arc { head: head as u32, next, room: cost });
        }
    }

    /// Whether each node is switched.
    pub fn solve(&mut self) -> impl Iterator<Item = bool> {
        while self.find_levels() {
            self.untried_arcs.clone_from(&self.first_arcs);
            for node in 0..self.prices.len() {
                if self.levels[node] == 0 {
                    let drawn = self.draw(node, (-self.prices[node]).max(0.0));
                    self.prices[node] += drawn;
                }
            }
        }
        self.levels.iter().map(|&level| level != UNREACHED)
    }

    /// Counts the arcs from each node to the sink, and tells whether a node that the source feeds can reach it. Few
    /// nodes gain by switching, so the search starts from those.
    fn find_levels(&mut self) -> bool {
        self.levels.clear();
        self.levels.extend(self.prices.iter().map(|&price| if price < -TRICKLE { 0 } else { UNREACHED }));
        let mut queue: Vec<usize> = (0..self.levels.len()).filter(|&node| self.levels[node] == 0).collect();
        let mut done = 0;
        while let Some(&node) = queue.get(done) {
            done += 1;
            let mut index = self.first_arcs[node] as usize;
            while let Some(&Arc { head, next, .. }) = self.arcs.get(index) {
                if self.arcs[index ^ 1].room > TRICKLE && self.levels[head as usize] == UNREACHED {
                    self.levels[head as usize] = self.levels[node] + 1;
                    queue.push(head as usize);
                }
                index = next as usize;
            }
        }
        queue.iter().any(|&node| self.prices[node] > TRICKLE)
    }

    /// Draws up to `wanted` from the source into a node, along falling levels, and returns how much came.
    fn draw(&mut self, node: usize, wanted: f32) -> f32 {
        let mut drawn = self.prices[node].clamp(0.0, wanted);
        self.prices[node] -= drawn;
        while wanted - drawn > TRICKLE
            && let index = self.untried_arcs[node] as usize
            && let Some(&Arc { head, next, .. }) = self.arcs.get(index)
        {
            let room = self.arcs[index ^ 1].room;
            if room > TRICKLE && self.levels[head as usize] == self.levels[node] + 1 {
                let flow = self.draw(head as usize, room.min(wanted - drawn));
                self.arcs[index ^ 1].room -= flow;
                self.arcs[index].room += flow;
                drawn += flow;
            }
            if wanted - drawn > TRICKLE {
                self.untried_arcs[node] = next;
            }
        }
        drawn
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cut_is_as_cheap_as_the_best_of_all_choices() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let prices: Vec<f32> = (0..9).map(|_| 4.0 * random.f32() - 2.0).collect();
            let ties: Vec<_> = (0..16).map(|_| (random.usize(..9), random.usize(..9), random.f32())).collect();
            let cost = |switched: usize| -> f32 {
                let is = |node: usize| (switched >> node & 1) as f32;
                let tied = ties.iter().map(|&(a, b, cost)| cost * (is(a) - is(b)).abs());
                tied.chain((0..9).map(|node| is(node) * prices[node])).sum()
            };
            let mut cut = MinCut::default();
            prices.iter().for_each(|&price| _ = cut.add_node(price));
            ties.iter().for_each(|&(a, b, cost)| cut.tie(a, b, cost));
            let found = cut.solve().enumerate().map(|(node, is_switched)| usize::from(is_switched) << node).sum();
            assert!((0..1 << 9).all(|other| cost(found) < cost(other) + 0.02));
        }
    }
}
