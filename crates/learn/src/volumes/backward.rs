//! The CPU's convolution as one of burn's operations, with its gradients.

use burn::tensor::{Tensor, TensorData};
use burn_core::backend::Flex;
use burn_core::backend::autodiff::checkpoint::base::Checkpointer;
use burn_core::backend::autodiff::grads::Gradients;
use burn_core::backend::autodiff::ops::{Backward, Ops};

use super::gradients::weight_gradients;
use super::kernel::{Filter, Padded};
use super::{Volume, filtered};
use crate::training::operation::{self, parent, primitive};
use crate::{cpu, values};

#[derive(Debug)]
struct Convolve;

#[derive(Clone, Debug)]
struct Operands {
    volume: Volume,
    weight: Tensor<2>,
    dilation: usize,
}

/// Makes `result`, which is the convolution of the others, a step that gradients flow through.
pub(super) fn tracked(result: Volume, volume: Volume, weight: Tensor<2>, bias: Tensor<1>, dilation: usize) -> Volume {
    let operands =
        Operands { volume: volume.clone().without_autodiff(), weight: weight.clone().without_autodiff(), dilation };
    operation::tracked(Convolve, [parent(volume), parent(weight), parent(bias)], operands, result)
}

impl Backward<Flex, 3> for Convolve {
    type State = Operands;

    fn backward(self, ops: Ops<Operands, 3>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let Operands { volume, weight, dilation } = ops.state;
        let incoming = Volume::from_primitive::<Flex>(gradients.consume::<Flex>(&ops.node));
        let (inputs, outputs) = (volume.dims()[4], incoming.dims()[4]);
        let [of_volume, of_weight, of_bias] = ops.parents;
        if let Some(parent) = of_volume {
            // The same convolution backward: each tap mirrored, and inputs and outputs exchanged.
            let mirrored = weight.clone().reshape([9, inputs, 3, outputs]).flip([0, 2]).permute([0, 3, 2, 1]);
            let filter = Filter::new(&values(mirrored), vec![0.0; inputs], outputs);
            gradients.register::<Flex>(parent.id, primitive(filtered(&filter, incoming.clone(), dilation)));
        }
        let incoming = values(incoming);
        if let Some(parent) = of_weight {
            let found = weight_gradients(&Padded::new(volume, dilation), &incoming, outputs);
            let found = Tensor::<2>::from_data(TensorData::new(found, weight.dims()), &cpu());
            gradients.register::<Flex>(parent.id, primitive(found));
        }
        if let Some(parent) = of_bias {
            let mut sums = vec![0.0; outputs];
            incoming
                .chunks(outputs)
                .for_each(|voxel| sums.iter_mut().zip(voxel).for_each(|(sum, gradient)| *sum += gradient));
            gradients.register::<Flex>(
                parent.id,
                primitive(Tensor::<1>::from_data(TensorData::new(sums, [outputs]), &cpu())),
            );
        }
    }
}
