//! Loops over samples in the vector instructions that the processor turns out to have.

/// Runs `work`, compiled for the widest of them. Only what is inlined gains, so mark the closure and its callees
/// `#[inline(always)]`. A closure that is handed straight to `pulp` is called through a shim, and gains nothing.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Random bits for a count, in a form that vectorises: the finaliser of MurmurHash3, on a Weyl sequence.
#[inline(always)]
pub fn random_bits(count: u32) -> u32 {
    let bits = count.wrapping_mul(0x9E37_79B9);
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85EB_CA6B);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE35);
    bits ^ bits >> 16
}
