//! AdamW on all of a network's parameters as one vector.
//!
//! A GPU spends longer starting a small operation than doing it, and stepping each tensor by itself takes a dozen.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::optim::{AdamW, AdamWConfig, AdamWState, Optimizer};
use burn::tensor::{Gradients, Tensor};

/// The gradient is scaled down to this length, so that one odd batch cannot undo the training.
const LONGEST_GRADIENT: f32 = 1.0;

pub(super) struct Optimiser {
    adam: AdamW,
    pub state: Option<AdamWState<1>>,
}

struct Gatherer<'a> {
    gradients: &'a mut Gradients,
    values: Vec<Tensor<1>>,
    slopes: Vec<Tensor<1>>,
}

struct Scatterer {
    values: Tensor<1>,
    next: usize,
}

impl Optimiser {
    pub fn new(weight_decay: f32) -> Self {
        let config = AdamWConfig::new().with_beta_2(0.99).with_epsilon(1e-8).with_weight_decay(weight_decay);
        Self { adam: config.build(), state: None }
    }

    pub fn step<M: Module>(&mut self, network: M, mut gradients: Gradients, rate: f64) -> M {
        let mut gatherer = Gatherer { gradients: &mut gradients, values: Vec::new(), slopes: Vec::new() };
        network.visit(&mut gatherer);
        let (values, slopes) = (Tensor::cat(gatherer.values, 0), Tensor::cat(gatherer.slopes, 0));
        let excess = (slopes.clone().square().sum().sqrt() / LONGEST_GRADIENT).clamp_min(1.0);
        let (values, state) = self.adam.step(rate, values, slopes / excess, self.state.take());
        self.state = state;
        network.map(&mut Scatterer { values, next: 0 })
    }
}

impl ModuleVisitor for Gatherer<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let tensor = param.val();
        if tensor.is_require_grad() {
            let slope = tensor.grad_remove(self.gradients);
            let value = tensor.without_autodiff();
            self.slopes.push(slope.unwrap_or_else(|| value.zeros_like()).reshape([-1]));
            self.values.push(value.reshape([-1]));
        }
    }
}

impl ModuleMapper for Scatterer {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        param.map(|tensor| {
            if !tensor.is_require_grad() {
                return tensor;
            }
            let count = tensor.shape().num_elements();
            let value = self.values.clone().narrow(0, self.next, count).reshape(tensor.shape());
            self.next += count;
            value.autodiff().require_grad()
        })
    }
}
