//! Safe functions over the only `unsafe` code in the workspace.
//!
//! Each kernel is written once, over [`simd::Isa`], and compiled for every instruction set. Its
//! one-lane instance is its scalar twin, and the tests hold every instance against a plain loop.

pub(crate) mod bytes;
pub(crate) mod chacha;
pub(crate) mod hadamard;
pub(crate) mod lanes;
pub(crate) mod memory;
pub(crate) mod scatter;
pub(crate) mod simd;
pub(crate) mod strips;
pub(crate) mod tables;
#[cfg(target_arch = "x86_64")]
mod x86;
