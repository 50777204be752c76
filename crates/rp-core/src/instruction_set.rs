//! The names of the SIMD instruction sets.

use std::fmt;

/// A set of SIMD instructions that the kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// One value at a time; always available.
    Scalar,
    /// 128-bit vectors on 64-bit Arm.
    Neon,
    /// 256-bit vectors with fused multiply-add on x86-64.
    Avx2,
    /// 512-bit vectors on x86-64.
    Avx512,
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scalar => "scalar",
            Self::Neon => "NEON",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        })
    }
}
