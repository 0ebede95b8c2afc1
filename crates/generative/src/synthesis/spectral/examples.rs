//! The examples that a model keeps of all its labels, and new contours from them.

use std::ops::Index;

use burn::module::{Module, Param};
use burn::nn::Initializer;
use burn::tensor::Tensor;
use fastrand::Rng;
use panaural_learn::{Weights, WeightsError, cpu, values};

use super::contour::Point;
use super::example::{Example, FRAMES, ROW};
use super::walk;
use crate::synthesis::layers::tensor;
use crate::synthesis::random::one_of;

/// Of each label.
const MOST: usize = 64;

/// By label.
pub struct Examples(Vec<Vec<Example>>);

/// A row for each, in the order of the labels.
#[derive(Module, Debug)]
struct Table {
    examples: Param<Tensor<3>>,
}

impl Examples {
    pub fn some_of(by_label: Vec<Vec<Example>>) -> Self {
        let thinned = |all: Vec<Example>| all.iter().step_by(all.len().div_ceil(MOST)).cloned().collect();
        Self(by_label.into_iter().map(thinned).collect())
    }

    /// `counts` says how many each label has.
    pub fn read(weights: &Weights, counts: &[usize]) -> Result<Self, WeightsError> {
        if !counts.iter().all(|count| (1..=MOST).contains(count)) {
            return Err(weights.damaged("a label has no examples, or too many"));
        }
        let empty = Table { examples: Initializer::Zeros.init([1, counts.iter().sum(), ROW], &cpu()) };
        let rows = values(weights.fill(empty)?.examples.val());
        let mut examples = rows.chunks(ROW).map(Example::from_row);
        Ok(Self(counts.iter().map(|&count| examples.by_ref().take(count).collect()).collect()))
    }

    pub fn counts(&self) -> Vec<usize> {
        self.0.iter().map(Vec::len).collect()
    }

    /// What a weights file holds under the name `examples`.
    pub fn tensor(&self) -> Param<Tensor<3>> {
        let rows: Vec<f32> = self.0.iter().flatten().flat_map(Example::row).collect();
        let shape = [1, rows.len() / ROW, ROW];
        Param::from_tensor(tensor(rows, shape, &cpu()))
    }

    pub(super) fn by_label(&self) -> &[Vec<Example>] {
        &self.0
    }

    /// A new example of a label, and at least so many frames of a new event of it.
    pub fn draw(&self, label: usize, frames: usize, rng: &mut Rng) -> (Example, Vec<Point>) {
        let example = one_of(&self[label], rng).varied(&self[label], rng);
        let looseness = (2.0 * example.style.voicing - 0.5).clamp(0.0, 1.0);
        // A profile cannot be measured on a few frames.
        let contour = walk::wander(&example.contour, frames.max(*FRAMES.start()), looseness, rng);
        (example, contour)
    }
}

impl Index<usize> for Examples {
    type Output = [Example];

    fn index(&self, label: usize) -> &[Example] {
        &self.0[label]
    }
}
