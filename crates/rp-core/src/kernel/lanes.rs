//! Transposing samples, one to a lane.
//!
//! A vector then holds one feature of several samples, and any pattern of additions that projects
//! one sample, however irregular, projects them all with no shuffles.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use faer::MatRef;

use crate::ranges;
use crate::simd::{Float, Isa, MAX_LANES};

/// A way to project samples that lie one to a lane.
pub(crate) trait LaneKernel<T: Float> {
    /// The rows of R that it covers.
    fn rows(&self) -> Range<usize>;

    /// The vectors of working room that it needs.
    fn room(&self) -> usize;

    /// Adds the projections of the rows of `x`, at most one for each lane, to `totals`.
    fn add<S: Isa>(
        &self,
        simd: S,
        x: MatRef<'_, T>,
        room: &mut [T::Vector<S>],
        totals: &mut [T::Vector<S>],
    );
}

/// The values that [`apply`] needs as scratch.
pub(crate) fn scratch_len<T: Float>(panel: &impl LaneKernel<T>) -> usize {
    (panel.room() + panel.rows().len().next_multiple_of(MAX_LANES)) * (64 / size_of::<T>())
}

/// Adds the panel's product with each row of `x` to the same row of `sums`, which has k columns.
#[inline(always)]
pub(crate) fn apply<T: Float, S: Isa>(
    simd: S,
    panel: &impl LaneKernel<T>,
    x: MatRef<'_, T>,
    scratch: &mut [T],
    sums: &mut [T],
    k: usize,
) {
    let (lanes, rows, zero) = (T::lanes::<S>(), panel.rows(), T::splat(simd, T::default()));
    let (room, totals) = cast_slice_mut::<T, T::Vector<S>>(scratch).split_at_mut(panel.room());
    let totals = &mut totals[..rows.len().next_multiple_of(MAX_LANES)];
    for samples in ranges::chunks(0..x.nrows(), lanes) {
        totals.fill(zero);
        panel.add(simd, x.subrows(samples.start, samples.len()), room, totals);
        for (rows, totals) in ranges::chunks(rows.clone(), lanes).zip(totals.chunks_exact(lanes)) {
            let mut square = [zero; MAX_LANES];
            square[..lanes].copy_from_slice(totals);
            T::transpose(simd, &mut square);

            for (sample, &total) in samples.clone().zip(&square) {
                T::add_to(simd, &mut sums[sample * k..][rows.clone()], total);
            }
        }
    }
}

/// Puts the given columns of `x` in `features`, with zeros in the lanes that have no sample.
#[inline(always)]
pub(super) fn load<T: Float, S: Isa>(
    simd: S,
    x: MatRef<'_, T>,
    columns: Range<usize>,
    features: &mut [T::Vector<S>],
) {
    let (lanes, zero) = (T::lanes::<S>(), T::splat(simd, T::default()));
    let x = x.subcols(columns.start, columns.len());
    let features = &mut features[..columns.len()];
    let mut done = 0;

    if x.nrows() == lanes && x.col_stride() == 1 {
        for features in features.chunks_exact_mut(lanes) {
            let mut square = [zero; MAX_LANES];
            for (row, vector) in square[..lanes].iter_mut().enumerate() {
                // SAFETY: `x` has this row, whose next `lanes` columns are adjacent and in `x`.
                unsafe {
                    let start = x.as_ptr().offset(row as isize * x.row_stride()).add(done);
                    *vector = start.cast::<T::Vector<S>>().read_unaligned();
                }
            }
            T::transpose(simd, &mut square);
            features.copy_from_slice(&square[..lanes]);
            done += lanes;
        }
    } else if x.nrows() == lanes
        && let Some(x) = x.try_as_col_major()
    {
        for (column, feature) in features.iter_mut().enumerate() {
            *feature = T::load::<S>(x.col(column).as_slice());
        }
        return;
    }
    let rest = &mut features[done..];
    rest.fill(zero);
    for (lane, row) in x.get(.., done..).row_iter().enumerate() {
        for (feature, &value) in cast_slice_mut::<_, T>(rest)
            .chunks_exact_mut(lanes)
            .zip(row.iter())
        {
            feature[lane] = value;
        }
    }
}

/// Fetches what the next [`load`] will read. Spread through the arithmetic on the last one, this
/// hides the wait for memory, which a burst of prefetches would not.
#[derive(Clone, Copy)]
pub(super) struct Ahead<T> {
    start: *const T,
    /// From one line of a run to the next, and from one run to the next. A run has a line for each
    /// lane: of the same columns, if the samples are stored by rows.
    steps: [isize; 2],
    /// The columns that a run covers.
    width: usize,
}

impl<T: Float> Ahead<T> {
    /// From `column` on, or from the start of the next samples if `x` ends there.
    #[inline(always)]
    pub(super) fn new<S: Isa>(x: MatRef<'_, T>, column: usize) -> Self {
        let (lanes, down, across) = (T::lanes::<S>(), x.row_stride(), x.col_stride());
        let offset = if column < x.ncols() {
            across.wrapping_mul(column as isize)
        } else {
            down.wrapping_mul(lanes as isize)
        };
        let (step, width) = if across == 1 {
            (down, 64 / size_of::<T>())
        } else {
            (across, lanes)
        };
        Self {
            start: x.as_ptr().wrapping_offset(offset),
            steps: [step, across.wrapping_mul(width as isize)],
            width,
        }
    }

    /// The cache lines that hold this many columns.
    #[inline(always)]
    pub(super) fn lines<S: Isa>(self, columns: usize) -> usize {
        (columns >> self.width.ilog2()) * T::lanes::<S>()
    }

    /// The `index`th `N` lines, which share the arithmetic on their addresses.
    #[inline(always)]
    pub(super) fn fetch<const N: usize, S: Isa>(self, simd: S, index: usize) {
        let (line, run) = (N * index % T::lanes::<S>(), N * index / T::lanes::<S>());
        let mut address = (self.start)
            .wrapping_offset(self.steps[1].wrapping_mul(run as isize))
            .wrapping_offset(self.steps[0].wrapping_mul(line as isize));
        for _ in 0..N {
            simd.prefetch(address);
            address = address.wrapping_offset(self.steps[0]);
        }
    }
}
