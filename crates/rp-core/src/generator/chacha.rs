//! ChaCha8 with one stream in each lane, so that scattered columns cost no more than adjacent ones.

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

use crate::simd::Isa;

/// Words in a block, and streams in a batch.
pub(crate) const BLOCK: usize = 16;

/// "expand 32-byte k".
const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];

/// The low and high halves of sixteen stream numbers.
#[derive(Clone, Copy)]
pub(crate) struct Streams([[u32; BLOCK]; 2]);

impl Streams {
    /// Lanes past the end of `numbers` take stream 0.
    #[inline(always)]
    pub(crate) fn new(numbers: &[usize]) -> Self {
        let mut padded = [0; BLOCK];
        match numbers.first_chunk() {
            Some(whole) => padded = *whole,
            None => padded[..numbers.len()].copy_from_slice(numbers),
        }
        let mut halves = [[0; BLOCK]; 2];
        // From memory, this compiles to a few shuffles.
        for (lane, &number) in std::hint::black_box(&padded).iter().enumerate() {
            halves[0][lane] = number as u32;
            halves[1][lane] = (number as u64 >> 32) as u32;
        }
        Self(halves)
    }
}

/// Block `counter` of each stream, as `[word][stream]`.
#[inline(always)]
pub(crate) fn by_word<S: Isa>(
    simd: S,
    key: &[u32; 8],
    streams: &Streams,
    counter: u64,
    out: &mut [[u32; BLOCK]; BLOCK],
) {
    for first in (0..BLOCK).step_by(S::U32_LANES) {
        let words = block(simd, key, streams, first, counter);
        for word in 0..BLOCK {
            out[word][first..][..S::U32_LANES].copy_from_slice(cast_slice(&[words[word]]));
        }
    }
}

/// Block `counter` of each stream s, written to `out[s][at..at + BLOCK]`.
#[inline(always)]
pub(crate) fn by_stream<S: Isa, const LEN: usize>(
    simd: S,
    key: &[u32; 8],
    streams: &Streams,
    counter: u64,
    out: &mut [[f32; LEN]; BLOCK],
    at: usize,
) {
    let lanes = S::U32_LANES;
    for first in (0..BLOCK).step_by(lanes) {
        let mut words = block(simd, key, streams, first, counter);
        for square in 0..BLOCK / lanes {
            let words = &mut words[square * lanes..];
            simd.transpose_32(words);
            for lane in 0..lanes {
                let run: &mut [u32] = cast_slice_mut(&mut out[first + lane][at..at + BLOCK]);
                run[square * lanes..][..lanes].copy_from_slice(cast_slice(&[words[lane]]));
            }
        }
    }
}

#[inline(always)]
fn block<S: Isa>(
    simd: S,
    key: &[u32; 8],
    streams: &Streams,
    first: usize,
    counter: u64,
) -> [S::u32s; BLOCK] {
    let mut input = [simd.splat_u32s(0); BLOCK];
    for word in 0..4 {
        input[word] = simd.splat_u32s(CONSTANTS[word]);
    }
    for word in 0..8 {
        input[4 + word] = simd.splat_u32s(key[word]);
    }
    input[12] = simd.splat_u32s(counter as u32);
    input[13] = simd.splat_u32s((counter >> 32) as u32);
    input[14] = pod_read_unaligned(cast_slice(&streams.0[0][first..][..S::U32_LANES]));
    input[15] = pod_read_unaligned(cast_slice(&streams.0[1][first..][..S::U32_LANES]));

    let mut state = input;
    for _ in 0..4 {
        quarter_round(simd, &mut state, [0, 4, 8, 12]);
        quarter_round(simd, &mut state, [1, 5, 9, 13]);
        quarter_round(simd, &mut state, [2, 6, 10, 14]);
        quarter_round(simd, &mut state, [3, 7, 11, 15]);
        quarter_round(simd, &mut state, [0, 5, 10, 15]);
        quarter_round(simd, &mut state, [1, 6, 11, 12]);
        quarter_round(simd, &mut state, [2, 7, 8, 13]);
        quarter_round(simd, &mut state, [3, 4, 9, 14]);
    }
    for word in 0..BLOCK {
        state[word] = simd.add_u32s(state[word], input[word]);
    }
    state
}

#[inline(always)]
fn quarter_round<S: Isa>(simd: S, x: &mut [S::u32s; BLOCK], [a, b, c, d]: [usize; 4]) {
    x[a] = simd.add_u32s(x[a], x[b]);
    x[d] = simd.rotate_bits(simd.xor_u32s(x[d], x[a]), 16);
    x[c] = simd.add_u32s(x[c], x[d]);
    x[b] = simd.rotate_bits(simd.xor_u32s(x[b], x[c]), 12);
    x[a] = simd.add_u32s(x[a], x[b]);
    x[d] = simd.rotate_bits(simd.xor_u32s(x[d], x[a]), 8);
    x[c] = simd.add_u32s(x[c], x[d]);
    x[b] = simd.rotate_bits(simd.xor_u32s(x[b], x[c]), 7);
}
