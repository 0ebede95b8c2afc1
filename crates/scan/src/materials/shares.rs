//! An amount of each finish.

use std::iter::Sum;
use std::ops::{Add, Index, IndexMut, Mul};

use panaural_room::Finish;

/// Probabilities, areas or weights, by finish.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shares(pub [f32; Finish::COUNT]);

impl Shares {
    pub fn from_fn(share_of: impl FnMut(Finish) -> f32) -> Self {
        Self(Finish::ALL.map(share_of))
    }

    pub fn total(&self) -> f32 {
        self.0.iter().sum()
    }

    pub fn total_of(&self, counts: impl Fn(Finish) -> bool) -> f32 {
        Finish::ALL.into_iter().filter(|&finish| counts(finish)).map(|finish| self[finish]).sum()
    }

    pub fn likeliest(&self) -> Finish {
        Finish::ALL
            .into_iter()
            .reduce(|best, next| if self[next] > self[best] { next } else { best })
            .expect("there are finishes")
    }

    /// Scaled to a total of 1, unless all are 0.
    pub fn normalised(self) -> Self {
        self * self.total().max(1e-20).recip()
    }
}

impl Index<Finish> for Shares {
    type Output = f32;

    fn index(&self, finish: Finish) -> &f32 {
        &self.0[finish as usize]
    }
}

impl IndexMut<Finish> for Shares {
    fn index_mut(&mut self, finish: Finish) -> &mut f32 {
        &mut self.0[finish as usize]
    }
}

impl Add for Shares {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

impl Mul<f32> for Shares {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|share| share * factor))
    }
}

impl Sum for Shares {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
