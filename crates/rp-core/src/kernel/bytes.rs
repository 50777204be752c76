//! Exact products of 8-bit matrices, on processors that make them faster than those of `f32`.

/// Proof that the processor multiplies bytes faster than `f32`. It serves the neighbour search of
/// rp-learners, which pins this crate's version, and is not part of the stable interface.
#[derive(Clone, Copy, Debug)]
pub struct ByteProduct {
    has_vnni: bool,
}

type Left = [[u32; ByteProduct::LEFT]];
type Right = [[u32; ByteProduct::RIGHT]];
/// The products of each left row with each right row.
type Block = [[i32; ByteProduct::RIGHT]; ByteProduct::LEFT];

impl ByteProduct {
    /// The rows of the left factor.
    pub const LEFT: usize = 12;
    /// The rows of the right factor.
    pub const RIGHT: usize = 32;

    /// Those that this processor has, fastest first: AVX-512 VNNI, then AVX2.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let (vnni, avx2) = (
            is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni"),
            is_x86_feature_detected!("avx2"),
        );
        #[cfg(not(target_arch = "x86_64"))]
        let (vnni, avx2) = (false, false);
        (vnni.then_some(Self { has_vnni: true }).into_iter())
            .chain(avx2.then_some(Self { has_vnni: false }))
    }

    /// The largest magnitude of a left byte for which products are exact. AVX2 first sums pairs
    /// in 16 bits, and 2 · 64 · 255 is the most that fits.
    pub fn left_limit(self) -> u8 {
        if self.has_vnni { 127 } else { 64 }
    }

    /// Each element of a factor holds four columns of all its rows, with a little-endian word for
    /// each row. Left bytes are signed and right bytes are unsigned. Sums wrap.
    pub fn multiply(self, left: &Left, right: &Right) -> Block {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `self` exists only if `available` found these instructions.
        return unsafe {
            if self.has_vnni {
                multiply_vnni(left, right)
            } else {
                multiply_avx2(left, right)
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        multiply_scalar(left, right)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512vnni")]
fn multiply_vnni(left: &Left, right: &Right) -> Block {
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

/// Sixteen registers hold the sums of four left rows with half of the right ones.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn multiply_avx2(left: &Left, right: &Right) -> Block {
    use std::arch::x86_64::{
        __m256i, _mm256_add_epi32, _mm256_madd_epi16, _mm256_maddubs_epi16, _mm256_set1_epi16,
        _mm256_set1_epi32, _mm256_setzero_si256,
    };
    let (zero, ones) = (_mm256_setzero_si256(), _mm256_set1_epi16(1));
    let mut block = [[[zero; 2]; 2]; ByteProduct::LEFT];
    for half in 0..2 {
        for first in [0, 4, 8] {
            let mut sums = [[zero; 2]; 4];
            for (left, right) in left.iter().zip(right) {
                let right: [__m256i; 2] = bytemuck::cast(right.as_chunks::<16>().0[half]);
                macro_rules! add_rows {
                    ($($row:literal)*) => {$(
                        let word = _mm256_set1_epi32(left[first + $row].cast_signed());
                        for part in 0..2 {
                            let pairs = _mm256_maddubs_epi16(right[part], word);
                            let fours = _mm256_madd_epi16(pairs, ones);
                            sums[$row][part] = _mm256_add_epi32(sums[$row][part], fours);
                        }
                    )*};
                }
                add_rows!(0 1 2 3);
            }
            for row in 0..4 {
                block[first + row][half] = sums[row];
            }
        }
    }
    bytemuck::cast(block)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
fn multiply_scalar(left: &Left, right: &Right) -> Block {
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
    use bytemuck::cast_slice_mut;

    use super::*;
    use crate::{Purpose, Stream};

    #[test]
    fn equals_its_scalar_twin_up_to_its_limit() {
        let mut stream = Stream::new(1, Purpose::Synthetic, 0);
        for (product, depth) in ByteProduct::available().flat_map(|p| [(p, 0), (p, 1), (p, 37)]) {
            let limit = i64::from(product.left_limit());
            let (mut left, mut right) = (vec![[0; 12]; depth], vec![[0; 32]; depth]);
            // Draws from three times each range, so that most land on one of its ends.
            let mut draw = |low: i64, high: i64| {
                let wide = (stream.next_u64() % (3 * (high - low)) as u64) as i64;
                (wide + 2 * low - high).clamp(low, high) as u8
            };
            cast_slice_mut::<_, u8>(&mut left).fill_with(|| draw(-limit, limit));
            cast_slice_mut::<_, u8>(&mut right).fill_with(|| draw(0, 255));
            assert_eq!(
                product.multiply(&left, &right),
                multiply_scalar(&left, &right)
            );
        }
    }
}
