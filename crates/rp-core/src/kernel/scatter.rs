//! Products with a sparse R of entries ±1: one vector addition for each non-zero.

use std::ops::Range;

use faer::MatRef;

use super::lanes::{self, Sideways};
use super::simd::{Float, Isa};
use crate::data::all_finite;
use crate::generator::{Sampler, TILE_COLS, Tile};
use crate::{Projection, ranges};

/// Columns turned sideways at a time. An entry keeps its place among them in one byte.
const CHUNK: usize = 256;
const _: () = assert!(Projection::MAX_K * CHUNK - 1 <= u32::MAX as usize);

/// The non-zeros of some columns of R.
#[derive(Default)]
pub(crate) struct Entries {
    /// For each chunk, its +1 entries and its −1 entries, as `row * CHUNK + column`.
    chunks: Vec<[Vec<u32>; 2]>,
    k: usize,
    /// Whether a column can be empty, so that NaN in the input would go unseen.
    may_skip_columns: bool,
}

impl Entries {
    /// Columns in a panel, given the mean number of non-zeros in one.
    pub(crate) fn width(per_column: usize) -> usize {
        ((1 << 20) / per_column)
            .clamp(1, 8192)
            .next_multiple_of(TILE_COLS)
    }

    pub(crate) fn generate(&mut self, sampler: &Sampler, columns: Range<usize>, tile: &mut Tile) {
        self.k = sampler.k;
        self.may_skip_columns = sampler.nonzeros_per_column().is_none();
        let chunks = ranges::chunks(columns, CHUNK);
        if self.chunks.len() < chunks.len() {
            self.chunks.resize_with(chunks.len(), Default::default);
        }
        for (chunk, by_sign) in chunks.zip(&mut self.chunks) {
            by_sign.iter_mut().for_each(Vec::clear);
            for batch in ranges::chunks(chunk.clone(), TILE_COLS) {
                let numbers = &ranges::numbers::<TILE_COLS>(&batch)[..batch.len()];
                for_each_nonzero(sampler, numbers, tile, |row, lane, is_negative| {
                    let column = batch.start - chunk.start + lane;
                    by_sign[usize::from(is_negative)].push((row * CHUNK + column) as u32);
                });
            }
        }
    }
}

/// Calls `visit(row, lane, is_negative)` for each non-zero of the columns.
fn for_each_nonzero(
    sampler: &Sampler,
    columns: &[usize],
    tile: &mut Tile,
    mut visit: impl FnMut(usize, usize, bool),
) {
    if sampler.nonzeros_per_column().is_some() {
        sampler.place_nonzeros(columns, &mut tile.nonzeros);
        for lane in 0..columns.len() {
            for lanes in &tile.nonzeros {
                visit(lanes[lane].row(), lane, lanes[lane].is_negative());
            }
        }
        return;
    }
    for rows in sampler.row_tiles() {
        sampler.fill(columns, rows.clone(), tile);
        for (lane, column) in tile.columns[..columns.len()].iter().enumerate() {
            for (index, run) in column[..rows.len()].chunks(32).enumerate() {
                let mut present = (run.iter().rev())
                    .fold(0_u32, |bits, &entry| bits << 1 | u32::from(entry != 0.0));
                while present != 0 {
                    let at = present.trailing_zeros() as usize;
                    visit(rows.start + index * 32 + at, lane, run[at] < 0.0);
                    present &= present - 1;
                }
            }
        }
    }
}

impl<T: Float> Sideways<T> for Entries {
    fn rows(&self) -> Range<usize> {
        0..self.k
    }

    fn room(&self) -> usize {
        CHUNK
    }

    #[inline(always)]
    fn add<S: Isa>(
        &self,
        simd: S,
        x: MatRef<'_, T>,
        room: &mut [T::Vector<S>],
        totals: &mut [T::Vector<S>],
    ) {
        let (features, totals) = (&mut room[..CHUNK], &mut totals[..self.k]);
        for (chunk, [plus, minus]) in ranges::chunks(0..x.ncols(), CHUNK).zip(&self.chunks) {
            lanes::load(simd, x, chunk.clone(), features);
            if self.may_skip_columns
                && !all_finite::<T>(bytemuck::cast_slice(&features[..chunk.len()]))
            {
                totals[0] = T::splat(simd, T::from_f64(f64::NAN));
            }
            for &entry in plus {
                let total = &mut totals[entry as usize / CHUNK];
                *total = T::plus(simd, *total, features[entry as usize % CHUNK]);
            }
            for &entry in minus {
                let total = &mut totals[entry as usize / CHUNK];
                *total = T::minus(simd, *total, features[entry as usize % CHUNK]);
            }
        }
    }
}
