//! Activations that burn has only in a slow form.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

/// Several times as fast on a CPU as burn's own.
pub fn tanh<const D: usize>(value: Tensor<D>) -> Tensor<D> {
    sigmoid(value * 2.0) * 2.0 - 1.0
}

/// The two factors of a WaveNet's gated unit: the tanh of its filter, and the sigmoid of its gate.
#[inline(always)]
pub fn gate_factors(filter: f32, gate: f32) -> (f32, f32) {
    (quick_tanh(filter), 0.5 + 0.5 * quick_tanh(0.5 * gate))
}

/// Lambert's continued fraction, cut off where it is within 1e-4. Unlike the library's function, it vectorises.
#[inline(always)]
fn quick_tanh(value: f32) -> f32 {
    let x = value.clamp(-4.97, 4.97);
    let square = x * x;
    x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)))
        / (135_135.0 + square * (62_370.0 + square * (3150.0 + square * 28.0)))
}

/// Gated units on `[group, row, filters and then gates]`, after each group's one row of `biases` is added.
pub fn gated(values: Tensor<3>, biases: Tensor<3>) -> Tensor<3> {
    #[cfg(feature = "train")]
    if values.is_autodiff() && values.device().without_autodiff() == crate::cpu() {
        return crate::training::fused_gate::gated(values, biases);
    }
    gated_plainly(values, biases)
}

pub(crate) fn gated_plainly(values: Tensor<3>, biases: Tensor<3>) -> Tensor<3> {
    let width = values.dims()[2] / 2;
    let both = values + biases;
    tanh(both.clone().narrow(2, 0, width)) * sigmoid(both.narrow(2, width, width))
}

/// Compiles `work` for the processor's vector instructions. The bound makes the closure an `FnOnce`, which is inlined, as
/// a shim for `Fn` is not.
#[inline(always)]
pub(crate) fn vectorised(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}
