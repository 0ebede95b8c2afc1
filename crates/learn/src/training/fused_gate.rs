//! Gated units as one operation on the CPU. Built from burn's own, they take longer than a WaveNet's matrix products.

use burn::tensor::{Tensor, TensorData};
use burn_core::backend::Flex;
use burn_core::backend::autodiff::checkpoint::base::Checkpointer;
use burn_core::backend::autodiff::grads::Gradients;
use burn_core::backend::autodiff::ops::{Backward, Ops};

use super::operation::{parent, primitive, tracked};
use crate::activation::{gate_factors, vectorised};
use crate::{cpu, values};

#[derive(Debug)]
struct Gate;

pub(crate) fn gated(input: Tensor<3>, biases: Tensor<3>) -> Tensor<3> {
    let [groups, rows, both] = input.dims();
    let width = both / 2;
    // Each value is replaced by the output's derivative by it.
    let (mut slopes, offsets) = (values(input.clone()), values(biases.clone()));
    let mut outputs = vec![0.0; slopes.len() / 2];
    vectorised(
        #[inline(always)]
        || {
            for (row, (slopes, outputs)) in slopes.chunks_mut(both).zip(outputs.chunks_mut(width)).enumerate() {
                let (filters, gates) = slopes.split_at_mut(width);
                let (filter_biases, gate_biases) = offsets[row / rows * both..][..both].split_at(width);
                let units = filters.iter_mut().zip(gates).zip(filter_biases.iter().zip(gate_biases));
                for (((filter, gate), (filter_bias, gate_bias)), output) in units.zip(outputs) {
                    let (tanh, sigmoid) = gate_factors(*filter + filter_bias, *gate + gate_bias);
                    *output = tanh * sigmoid;
                    (*filter, *gate) = ((1.0 - tanh * tanh) * sigmoid, *output * (1.0 - sigmoid));
                }
            }
        },
    );
    tracked(Gate, [parent(input), parent(biases)], slopes, tensor(outputs, [groups, rows, width]))
}

impl Backward<Flex, 2> for Gate {
    type State = Vec<f32>;

    fn backward(self, ops: Ops<Vec<f32>, 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let incoming = Tensor::<3>::from_primitive::<Flex>(gradients.consume::<Flex>(&ops.node));
        let [groups, rows, width] = incoming.dims();
        let (incoming, both) = (values(incoming), 2 * width);
        let (mut of_input, mut of_biases) = (ops.state, vec![0.0; groups * both]);
        for (row, (slopes, incoming)) in of_input.chunks_mut(both).zip(incoming.chunks(width)).enumerate() {
            for (slopes, sums) in slopes.chunks_mut(width).zip(of_biases[row / rows * both..].chunks_mut(width)) {
                for ((slope, sum), incoming) in slopes.iter_mut().zip(sums).zip(incoming) {
                    *slope *= incoming;
                    *sum += *slope;
                }
            }
        }
        let found = [tensor(of_input, [groups, rows, both]), tensor(of_biases, [groups, 1, both])];
        for (parent, found) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, primitive(found));
            }
        }
    }
}

fn tensor(values: Vec<f32>, shape: [usize; 3]) -> Tensor<3> {
    Tensor::from_data(TensorData::new(values, shape), &cpu())
}

#[cfg(test)]
mod tests {
    use burn::tensor::Distribution;

    use super::*;
    use crate::activation::gated_plainly;

    #[test]
    fn it_has_the_values_and_gradients_of_the_plain_way() {
        let noise = |shape: [usize; 3]| Tensor::<3>::random(shape, Distribution::Uniform(-3.0, 3.0), &cpu());
        let (input, biases, incoming) = (noise([3, 5, 22]), noise([3, 1, 22]), noise([3, 5, 11]).autodiff());
        let [expected, found] = [gated_plainly, gated].map(|way| {
            let [input, biases] = [&input, &biases].map(|tensor| tensor.clone().autodiff().require_grad());
            let output = way(input.clone(), biases.clone());
            let gradients = (output.clone() * incoming.clone()).sum().backward();
            [values(output), values(input.grad(&gradients).unwrap()), values(biases.grad(&gradients).unwrap())].concat()
        });
        assert_eq!(expected.len(), found.len());
        assert!(expected.iter().zip(found).all(|(expected, found)| (expected - found).abs() < 2e-3));
    }
}
