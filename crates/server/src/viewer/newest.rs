//! A queue in which a newer request takes the place of an older one.

use std::collections::VecDeque;

/// Holds at most one value for each key. Keys are served in turn, so that a busy one starves no other.
pub struct Newest<K, V>(VecDeque<(K, V)>);

impl<K: PartialEq, V> Newest<K, V> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn put(&mut self, key: K, value: V) {
        match self.0.iter_mut().find(|(waiting, _)| *waiting == key) {
            Some((_, stale)) => *stale = value,
            None => self.0.push_back((key, value)),
        }
    }

    pub fn take(&mut self) -> Option<V> {
        self.0.pop_front().map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_value_keeps_the_turn_of_the_one_that_it_replaces() {
        let mut queue = Newest::new();
        [('a', 1), ('b', 2), ('a', 3)].into_iter().for_each(|(key, value)| queue.put(key, value));
        assert_eq!([queue.take(), queue.take(), queue.take()], [Some(3), Some(2), None]);
    }
}
