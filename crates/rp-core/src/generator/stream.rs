//! Random values for everything that is not a projection matrix.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;

use super::chacha::{self, BLOCK, Streams};
use super::key::{self, Key, Purpose};
use super::normal;
use crate::Real;
use crate::simd::{Level, dispatch};

const BATCH: usize = BLOCK * BLOCK;

/// Seeded random values that are the same on every machine and in every version.
///
/// ```
/// use rp_core::{Purpose, Stream};
///
/// let order = |seed| {
///     let mut rows: Vec<usize> = (0..20).collect();
///     Stream::new(seed, Purpose::Split, 0).shuffle(&mut rows);
///     rows
/// };
/// assert_eq!(order(7), order(7));
/// assert_ne!(order(7), order(8));
/// ```
#[derive(Clone, Debug)]
pub struct Stream {
    key: Key,
    words: ChaCha8Rng,
    normals: [[f32; BLOCK]; BLOCK],
    normals_left: usize,
    batches_made: u64,
}

impl Stream {
    /// The stream of this seed and purpose; each `member` gives an independent one.
    pub fn new(seed: u64, purpose: Purpose, member: u64) -> Self {
        let key = Key::of_stream(seed, purpose, member);
        Self {
            key,
            words: key.sequential(0),
            normals: [[0.0; BLOCK]; BLOCK],
            normals_left: 0,
            batches_made: 0,
        }
    }

    /// The ChaCha key, to seed another library's generator with in place of this one.
    pub fn key(&self) -> [u8; 32] {
        self.key.bytes()
    }

    /// 64 uniform bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.words.next_u64()
    }

    /// Uniform on [0, 1), in steps of 2⁻⁵³.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Uniform on `0..end`; 0 if `end` is 0.
    pub fn below(&mut self, end: usize) -> usize {
        key::below(&mut self.words, end)
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<Item>(&mut self, items: &mut [Item]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Fills `values` with standard normal draws, of the same quality as a Gaussian matrix's.
    ///
    /// The draws do not depend on how they are divided among calls, nor on the other methods.
    pub fn fill_normal<T: Real>(&mut self, mut values: &mut [T]) {
        while !values.is_empty() {
            if self.normals_left == 0 {
                self.make_normals();
            }
            let ready = &self.normals.as_flattened()[BATCH - self.normals_left..];
            let (now, later) = values.split_at_mut(ready.len().min(values.len()));
            for (value, &draw) in now.iter_mut().zip(ready) {
                *value = T::from_f64(draw.into());
            }
            self.normals_left -= now.len();
            values = later;
        }
    }

    fn make_normals(&mut self) {
        let streams = Streams::new(&std::array::from_fn::<_, BLOCK, _>(|lane| lane + 1));
        dispatch!(Level::best(), |simd| {
            let words = bytemuck::cast_mut(&mut self.normals);
            chacha::by_word(simd, &self.key.0, &streams, self.batches_made, words);
            for value in self.normals.as_flattened_mut() {
                *value = normal::from_word(value.to_bits());
            }
        });
        self.batches_made += 1;
        self.normals_left = BATCH;
    }
}
