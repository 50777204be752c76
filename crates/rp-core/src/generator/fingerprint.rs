//! A short check that a description still means the same matrix.

use super::sampler::{Sampler, TILE_COLS, TILE_ROWS, Tile};
use crate::simd::Level;
use crate::{Family, Projection};

impl Projection {
    /// A hash of the shape and of some entries, as this build generates them.
    ///
    /// Store it beside a description to detect, on loading, a different matrix. It covers the top
    /// 256 rows of 16 evenly spaced columns, so it costs microseconds.
    pub fn fingerprint(&self) -> u64 {
        let columns: [_; TILE_COLS] =
            std::array::from_fn(|at| ((self.features() - 1) as u128 * at as u128 / 15) as usize);
        let (rows, mut tile) = (self.k().min(TILE_ROWS), Tile::new());
        // SRHT draws all its rows at the start, and the top ones do not depend on k.
        let k = if self.family() == Family::Srht {
            rows
        } else {
            self.k()
        };
        let sampler = Sampler::new(&self.with_k(k), Level::best());
        let sampler = sampler.expect("a tile's rows take less memory than the tile");
        sampler.fill(&columns, 0..rows, &mut tile);
        let entries = tile.columns.iter().flat_map(|column| &column[..rows]);
        // FNV-1a, a word at a time, with a rotation so that sign bits reach the low bits too.
        ([self.k() as u64, self.features() as u64].into_iter())
            .chain(entries.map(|entry| entry.to_bits().into()))
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, word| {
                (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29)
            })
    }
}
