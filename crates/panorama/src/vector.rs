//! Loops over pixels in the vector instructions that the processor turns out to have.

use pulp::Arch;

/// Runs `work`, compiled for `arch`. Only what is inlined gains, so mark the closure and its callees
/// `#[inline(always)]`.
///
/// The bound makes the closure an `FnOnce`. One that is handed straight to `dispatch` is inferred to be `Fn`, and is
/// called through a shim that stays on the baseline instructions.
#[inline(always)]
pub fn vectorised<R>(arch: Arch, work: impl FnOnce() -> R) -> R {
    arch.dispatch(work)
}
