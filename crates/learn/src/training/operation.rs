//! Making what our own CPU kernels compute a step that gradients flow through.

use burn::tensor::Tensor;
use burn_core::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn_core::backend::autodiff::ops::{Backward, OpsKind};
use burn_core::backend::flex::FlexTensor;
use burn_core::backend::tensor::FloatTensor;
use burn_core::backend::{Autodiff, Flex};

pub(crate) fn parent<const D: usize>(tensor: Tensor<D>) -> FloatTensor<Autodiff<Flex>> {
    tensor.autodiff().try_into_primitive::<Autodiff<Flex>>().expect("the tensor is on the CPU")
}

pub(crate) fn primitive<const D: usize>(tensor: Tensor<D>) -> FlexTensor {
    tensor.try_into_primitive::<Flex>().expect("the tensor is on the CPU")
}

/// `result` came from `parents`, and `backward` finds their gradients from `state`.
pub(crate) fn tracked<B: Backward<Flex, N>, const N: usize, const D: usize>(
    backward: B,
    parents: [FloatTensor<Autodiff<Flex>>; N],
    state: B::State,
    result: Tensor<D>,
) -> Tensor<D> {
    let nodes = parents.each_ref().map(|parent| parent.node());
    let result = match backward.prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish(state, primitive(result)),
        OpsKind::UnTracked(step) => step.finish(primitive(result)),
    };
    Tensor::from_primitive::<Autodiff<Flex>>(result)
}
