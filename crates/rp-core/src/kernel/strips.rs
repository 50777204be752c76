//! Dense products with a panel of R stored in strips.
//!
//! A strip is a few vectors' worth of R's rows, one column after another. Because R is generated
//! straight into this layout and rows of the input are broadcast from where they lie, nothing is
//! packed, which is what a general matrix product cannot avoid.

use std::ops::Range;

use faer::MatRef;

use super::lanes;
use crate::generator::{Sampler, TILE_COLS, Tile};
use crate::memory::Aligned;
use crate::simd::{Float, Isa, Level, MAX_LANES, dispatch};
use crate::{Error, SparseRow, ranges};

/// Samples in a register tile.
const SAMPLES: usize = 6;
const MAX_VECTORS: usize = 4;
/// Samples copied into rows at a time, when the input is not stored by rows.
const PACKED: usize = 8 * SAMPLES;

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
    pub(crate) fn width() -> usize {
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
    pub(crate) fn apply(
        &self,
        level: Level,
        x: MatRef<'_, T>,
        scratch: &mut Aligned<T>,
        sums: &mut [T],
        k: usize,
    ) -> Result<(), Error> {
        assert!(x.ncols() == self.depth && sums.len() == x.nrows() * k);
        if x.col_stride() == 1 {
            self.apply_by_rows(level, x, sums, k);
            return Ok(());
        }
        let stride = self.depth.next_multiple_of(MAX_LANES);
        let packed = scratch.resize(PACKED * stride)?;
        for (samples, sums) in ranges::chunks(0..x.nrows(), PACKED).zip(sums.chunks_mut(PACKED * k))
        {
            dispatch!(level, |simd| pack(simd, x, samples.clone(), packed));
            let rows =
                MatRef::from_row_major_slice_with_stride(packed, samples.len(), self.depth, stride);
            self.apply_by_rows(level, rows, sums, k);
        }
        Ok(())
    }

    fn apply_by_rows(&self, level: Level, x: MatRef<'_, T>, sums: &mut [T], k: usize) {
        dispatch!(level, |simd| {
            let mut row = 0;
            while row < x.nrows() {
                let (x, sums) = (x.get(row.., ..), &mut sums[row * k..]);
                row += match x.nrows() {
                    SAMPLES.. => self.apply_to_first::<_, SAMPLES>(simd, x, sums, k),
                    2.. => self.apply_to_first::<_, 2>(simd, x, sums, k),
                    _ => self.apply_to_first::<_, 1>(simd, x, sums, k),
                };
            }
        });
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
            let next = (N + index * prefetched)..(N + (index + 1) * prefetched).min(2 * N);
            let rows = ranges::chunk(&self.rows, height, index);
            match rows.len().div_ceil(T::lanes::<S>()) {
                1 => multiply::<T, S, N, 1>(simd, x, next, strip, rows, sums, k),
                2 => multiply::<T, S, N, 2>(simd, x, next, strip, rows, sums, k),
                _ if vectors::<S>() == 2 => unreachable!("a strip has at most two vectors"),
                3 => multiply::<T, S, N, 3>(simd, x, next, strip, rows, sums, k),
                _ => multiply::<T, S, N, MAX_VECTORS>(simd, x, next, strip, rows, sums, k),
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

/// Copies at most [`PACKED`] samples into the rows of `packed`.
#[inline(always)]
fn pack<T: Float, S: Isa>(simd: S, x: MatRef<'_, T>, samples: Range<usize>, packed: &mut [T]) {
    let packed = bytemuck::cast_slice_mut::<T, T::Vector<S>>(packed);
    let stride = packed.len() / PACKED;
    let mut runs = [T::splat(simd, T::default()); PACKED];
    for (index, columns) in ranges::chunks(0..x.ncols(), T::lanes::<S>()).enumerate() {
        let columns = x.transpose().subrows(columns.start, columns.len());
        lanes::load(simd, columns, samples.clone(), &mut runs);
        for (row, &run) in packed.chunks_exact_mut(stride).zip(&runs) {
            row[index] = run;
        }
    }
}

/// The register tile: the first `N` rows of `x` against the first `V` vectors of a strip.
#[inline(always)]
fn multiply<T: Float, S: Isa, const N: usize, const V: usize>(
    simd: S,
    x: MatRef<'_, T>,
    prefetched: Range<usize>,
    strip: &[T::Vector<S>],
    rows: Range<usize>,
    sums: &mut [T],
    k: usize,
) {
    assert!(x.nrows() >= N && x.col_stride() == 1 && strip.len() == x.ncols() * vectors::<S>());
    let mut totals = [[T::splat(simd, T::default()); V]; N];
    for row in 0..N {
        for v in 0..V {
            simd.prefetch(
                sums.as_ptr()
                    .wrapping_add(row * k + rows.start + v * T::lanes::<S>()),
            );
        }
    }
    let (line, height) = (64 / size_of::<T>(), vectors::<S>());
    let (mut column, mut lines) = (0, strip.chunks_exact(line * height));
    for entries in &mut lines {
        for row in prefetched.clone() {
            simd.prefetch(
                x.as_ptr()
                    .wrapping_offset(row as isize * x.row_stride())
                    .wrapping_add(column),
            );
        }
        // Unrolled by hand, so that four columns share the arithmetic of the rows' addresses.
        for entries in entries.chunks_exact(4 * height) {
            // SAFETY: by the assertion, `x` has `N` rows and a column for each of the strip's.
            unsafe {
                add_column(simd, x, column, entries, &mut totals);
                add_column(simd, x, column + 1, &entries[height..], &mut totals);
                add_column(simd, x, column + 2, &entries[2 * height..], &mut totals);
                add_column(simd, x, column + 3, &entries[3 * height..], &mut totals);
            }
            column += 4;
        }
    }
    for (column, entries) in (column..).zip(lines.remainder().chunks_exact(height)) {
        // SAFETY: as above.
        unsafe { add_column(simd, x, column, entries, &mut totals) };
    }
    for (row, totals) in totals.into_iter().enumerate() {
        let sums = &mut sums[row * k..][rows.clone()];
        for (v, total) in totals.into_iter().enumerate() {
            T::add_to(simd, &mut sums[v * T::lanes::<S>()..], total);
        }
    }
}

/// # Safety
/// `x` has `N` rows and this column, and its column stride is 1.
#[inline(always)]
unsafe fn add_column<T: Float, S: Isa, const N: usize, const V: usize>(
    simd: S,
    x: MatRef<'_, T>,
    column: usize,
    entries: &[T::Vector<S>],
    totals: &mut [[T::Vector<S>; V]; N],
) {
    for row in 0..N {
        // SAFETY: the caller promises that this entry is in `x`.
        let value = unsafe { *x.as_ptr().offset(row as isize * x.row_stride()).add(column) };
        let value = T::splat(simd, value);
        for v in 0..V {
            totals[row][v] = T::times_plus(simd, value, entries[v], totals[row][v]);
        }
    }
}
