//! Exact products of 8-bit matrices, on processors that sum 64 of them in one instruction.

/// Proof that the processor multiplies bytes faster than `f32`. It serves the neighbour search of
/// rp-learners, and is not part of the stable interface.
#[derive(Clone, Copy, Debug)]
pub struct ByteProduct(());

/// The products of each left row with each right row.
type Block = [[i32; ByteProduct::RIGHT]; ByteProduct::LEFT];

impl ByteProduct {
    /// The rows of the left factor.
    pub const LEFT: usize = 12;
    /// The rows of the right factor.
    pub const RIGHT: usize = 32;

    /// `None` without AVX-512 VNNI.
    pub fn new() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni") {
            return Some(Self(()));
        }
        None
    }

    /// Each element of a factor holds four columns of all its rows, with a little-endian word for
    /// each row. Left bytes are signed and right bytes are unsigned. Sums wrap.
    pub fn multiply(self, left: &[[u32; Self::LEFT]], right: &[[u32; Self::RIGHT]]) -> Block {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `self` exists only if `new` found these instructions.
        return unsafe { multiply_vnni(left, right) };
        #[cfg(not(target_arch = "x86_64"))]
        multiply_scalar(left, right)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512vnni")]
fn multiply_vnni(left: &[[u32; ByteProduct::LEFT]], right: &[[u32; ByteProduct::RIGHT]]) -> Block {
    use std::arch::x86_64::{
        __m512i, _mm512_dpbusd_epi32, _mm512_set1_epi32, _mm512_setzero_si512,
    };
    let mut sums = [[_mm512_setzero_si512(); 2]; ByteProduct::LEFT];
    for (left, right) in left.iter().zip(right) {
        let halves: [__m512i; 2] = bytemuck::cast(*right);
        // Written out, so that the sums stay in registers at any level of optimisation.
        macro_rules! add_rows {
            ($($row:literal)*) => {$(
                let word = _mm512_set1_epi32(left[$row].cast_signed());
                sums[$row][0] = _mm512_dpbusd_epi32(sums[$row][0], halves[0], word);
                sums[$row][1] = _mm512_dpbusd_epi32(sums[$row][1], halves[1], word);
            )*};
        }
        add_rows!(0 1 2 3 4 5 6 7 8 9 10 11);
    }
    bytemuck::cast(sums)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
fn multiply_scalar(
    left: &[[u32; ByteProduct::LEFT]],
    right: &[[u32; ByteProduct::RIGHT]],
) -> Block {
    let product = |i: usize, j: usize| {
        let signed = left.iter().flat_map(|words| words[i].to_le_bytes());
        let unsigned = right.iter().flat_map(|words| words[j].to_le_bytes());
        signed
            .zip(unsigned)
            .map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b))
            .fold(0, i32::wrapping_add)
    };
    std::array::from_fn(|i| std::array::from_fn(|j| product(i, j)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Purpose, Stream};

    #[test]
    fn equals_its_scalar_twin() {
        let Some(product) = ByteProduct::new() else {
            return;
        };
        let mut stream = Stream::new(1, Purpose::Synthetic, 0);
        for depth in [0, 1, 37] {
            let (mut left, mut right) = (vec![[0; 12]; depth], vec![[0; 32]; depth]);
            let words = left.iter_mut().flatten().chain(right.iter_mut().flatten());
            words.for_each(|word| *word = stream.next_u64() as u32);
            assert_eq!(
                product.multiply(&left, &right),
                multiply_scalar(&left, &right)
            );
        }
    }
}
