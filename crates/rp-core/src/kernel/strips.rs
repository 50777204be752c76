//! Dense products with a panel of R stored in strips.
//!
//! A strip is a few vectors' worth of R's rows, one column after another. Because R is generated
//! straight into this layout and rows of the input are broadcast from where they lie, nothing is
//! packed, which is what a general matrix product cannot avoid.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::memory::Aligned;
use super::simd::{Float, Isa, Level, dispatch};
use crate::generator::{Sampler, TILE_COLS, Tile};
use crate::{Error, SparseRow, ranges};

/// Samples in a register tile.
const SAMPLES: usize = 6;
const MAX_VECTORS: usize = 4;

/// Vectors in a strip: as many as leave registers for one column of it and a broadcast.
#[inline(always)]
fn vectors<S: Isa>() -> usize {
    if S::REGISTER_COUNT >= 32 {
        MAX_VECTORS
    } else {
        2
    }
}

fn strip_height<T: Float, S: Isa>(_: S) -> usize {
    vectors::<S>() * T::lanes::<S>()
}

/// One tile of R's rows, over at most [`Strips::width`] columns.
#[derive(Default)]
pub(crate) struct Strips<T> {
    values: Aligned<T>,
    rows: Range<usize>,
    depth: usize,
}

impl<T: Float> Strips<T> {
    /// Columns in a panel, which then fills 256 KiB and stays in the second-level cache.
    pub(crate) const fn width() -> usize {
        1024 / size_of::<T>()
    }

    /// The memory that one column of R takes.
    pub(crate) fn column_bytes(k: usize, level: Level) -> usize {
        k.next_multiple_of(dispatch!(level, |simd| strip_height::<T, _>(simd))) * size_of::<T>()
    }

    pub(crate) fn generate(
        &mut self,
        sampler: &Sampler,
        rows: Range<usize>,
        columns: Range<usize>,
        tile: &mut Tile,
    ) -> Result<(), Error> {
        let depth = columns.len();
        (self.rows, self.depth) = (rows.clone(), depth);
        let bytes = Self::column_bytes(rows.len(), sampler.level);
        let values = self.values.resize(bytes / size_of::<T>() * depth)?;
        for batch in ranges::chunks(columns.clone(), TILE_COLS) {
            sampler.fill(
                &ranges::numbers::<TILE_COLS>(&batch)[..batch.len()],
                rows.clone(),
                tile,
            );
            let batch = batch.start - columns.start..batch.end - columns.start;
            dispatch!(sampler.level, |simd| {
                // Rows past the last are left over from other tiles; their sums are discarded.
                let height = strip_height::<T, _>(simd);
                for (index, strip) in values.chunks_exact_mut(height * depth).enumerate() {
                    let runs =
                        strip[batch.start * height..batch.end * height].chunks_exact_mut(height);
                    for (run, column) in runs.zip(&tile.columns) {
                        for (value, &entry) in
                            run.iter_mut().zip(&column[index * height..][..height])
                        {
                            *value = T::from_f64(entry.into());
                        }
                    }
                }
            });
        }
        Ok(())
    }

    /// Adds the panel's product with each row of `x` to the same row of `sums`, which has k columns.
    pub(crate) fn apply(&self, level: Level, x: MatRef<'_, T>, sums: &mut [T], k: usize) {
        assert!(x.ncols() == self.depth && sums.len() == x.nrows() * k);
        if x.col_stride() == 1 {
            dispatch!(level, |simd| self.apply_to_rows(simd, x, sums, k));
        } else {
            self.apply_by_faer(
                dispatch!(level, |simd| strip_height::<T, _>(simd)),
                x,
                sums,
                k,
            );
        }
    }

    /// faer packs its operands, which is what input in any other order needs.
    fn apply_by_faer(&self, height: usize, x: MatRef<'_, T>, sums: &mut [T], k: usize) {
        let mut sums = MatMut::from_row_major_slice_mut(sums, x.nrows(), k);
        let strips = self.values.as_slice().chunks_exact(height * self.depth);
        for (strip, rows) in strips.zip(ranges::chunks(self.rows.clone(), height)) {
            let strip = MatRef::from_row_major_slice(strip, self.depth, height);
            matmul(
                sums.as_mut().subcols_mut(rows.start, rows.len()),
                Accum::Add,
                x,
                strip.subcols(0, rows.len()),
                T::from_f64(1.0),
                Par::Seq,
            );
        }
    }

    #[inline(always)]
    fn apply_to_rows<S: Isa>(&self, simd: S, x: MatRef<'_, T>, sums: &mut [T], k: usize) {
        let mut row = 0;
        while row < x.nrows() {
            let (x, sums) = (x.get(row.., ..), &mut sums[row * k..]);
            row += match x.nrows() {
                SAMPLES.. => self.apply_to_first::<S, SAMPLES>(simd, x, sums, k),
                2.. => self.apply_to_first::<S, 2>(simd, x, sums, k),
                _ => self.apply_to_first::<S, 1>(simd, x, sums, k),
            };
        }
    }

    #[inline(always)]
    fn apply_to_first<S: Isa, const N: usize>(
        &self,
        simd: S,
        x: MatRef<'_, T>,
        sums: &mut [T],
        k: usize,
    ) -> usize {
        let height = strip_height::<T, _>(simd);
        let strips = bytemuck::cast_slice::<T, T::Vector<S>>(self.values.as_slice());
        let strips = strips.chunks_exact(vectors::<S>() * self.depth);
        let prefetched = N.div_ceil(strips.len());
        for (index, strip) in strips.enumerate() {
            // Each strip fetches its share of the next samples.
            for row in N + index * prefetched..(N + (index + 1) * prefetched).min(2 * N) {
                let next = x.as_ptr().wrapping_offset(row as isize * x.row_stride());
                for at in (0..self.depth).step_by(64 / size_of::<T>()) {
                    simd.prefetch(next.wrapping_add(at));
                }
            }
            let rows = ranges::chunk(&self.rows, height, index);
            match rows.len().div_ceil(T::lanes::<S>()) {
                1 => multiply::<T, S, N, 1>(simd, x, strip, rows, sums, k),
                2 => multiply::<T, S, N, 2>(simd, x, strip, rows, sums, k),
                _ if vectors::<S>() == 2 => unreachable!("a strip has at most two vectors"),
                3 => multiply::<T, S, N, 3>(simd, x, strip, rows, sums, k),
                _ => multiply::<T, S, N, MAX_VECTORS>(simd, x, strip, rows, sums, k),
            }
        }
        N
    }

    /// Adds R·`x` to `sums`. `panels` holds all of R, with the row tiles of each panel together.
    #[inline(always)]
    pub(crate) fn gather<'a, S: Isa>(
        simd: S,
        panels: impl Fn(usize) -> &'a Self,
        tiles: usize,
        x: SparseRow<'_, T>,
        sums: &mut [T],
    ) {
        let (lanes, vectors) = (T::lanes::<S>(), vectors::<S>());
        for tile in 0..tiles {
            for (index, sums) in sums[panels(tile).rows.clone()]
                .chunks_mut(vectors * lanes)
                .enumerate()
            {
                let mut totals = [T::splat(simd, T::default()); MAX_VECTORS];
                for (column, value) in x.iter() {
                    let panel = panels(column / Self::width() * tiles + tile);
                    let at = (index * panel.depth + column % Self::width()) * vectors * lanes;
                    let run = &panel.values.as_slice()[at..][..vectors * lanes];
                    for v in 0..vectors {
                        let entries = T::load::<S>(&run[v * lanes..]);
                        totals[v] = T::times_plus(simd, T::splat(simd, value), entries, totals[v]);
                    }
                }
                for (sums, total) in sums.chunks_mut(lanes).zip(totals) {
                    T::add_to(simd, sums, total);
                }
            }
        }
    }
}

/// The register tile: the first `N` rows of `x` against the first `V` vectors of a strip.
#[inline(always)]
fn multiply<T: Float, S: Isa, const N: usize, const V: usize>(
    simd: S,
    x: MatRef<'_, T>,
    strip: &[T::Vector<S>],
    rows: Range<usize>,
    sums: &mut [T],
    k: usize,
) {
    assert!(x.nrows() >= N && x.col_stride() == 1 && strip.len() == x.ncols() * vectors::<S>());
    let mut totals = [[T::splat(simd, T::default()); V]; N];
    for (column, entries) in strip.chunks_exact(vectors::<S>()).enumerate() {
        for (row, totals) in totals.iter_mut().enumerate() {
            // SAFETY: by the assertion, (row, column) is in `x`, whose column stride is 1.
            let value = unsafe { *x.as_ptr().offset(row as isize * x.row_stride()).add(column) };
            let value = T::splat(simd, value);
            for v in 0..V {
                totals[v] = T::times_plus(simd, value, entries[v], totals[v]);
            }
        }
    }
    for (row, totals) in totals.into_iter().enumerate() {
        let sums = &mut sums[row * k..][rows.clone()];
        for (v, total) in totals.into_iter().enumerate() {
            T::add_to(simd, &mut sums[v * T::lanes::<S>()..], total);
        }
    }
}
