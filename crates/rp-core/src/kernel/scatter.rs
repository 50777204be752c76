//! Products with a sparse R of entries ±1: one vector addition for each non-zero.

use std::hint::black_box;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use faer::MatRef;

use super::lanes::{self, Ahead, LaneKernel};
use crate::generator::{Nonzero, Sampler, TILE_COLS, Tile};
use crate::real::all_finite;
use crate::simd::{Float, Isa};
use crate::{Projection, ranges};

/// Columns transposed at a time.
const CHUNK: usize = 256;
const _: () =
    assert!(Projection::MAX_K * 64 <= u32::MAX as usize && CHUNK * 64 <= u16::MAX as usize);

/// Up to four non-zeros of one row and sign, as byte offsets into the totals and into a chunk's
/// features. They share one store, which at an irregular address costs as much as four loads.
struct Group {
    total: u32,
    /// Unused places read the zero that follows the features.
    features: [u16; 4],
}

/// Where each row's last group is likely to be. Rows share slots, so a hint must be checked.
type Hints = [u32; 1024];

impl Group {
    /// # Safety
    /// Each offset is that of an element of `totals` or `features`.
    #[inline(always)]
    unsafe fn apply<T: Float, S: Isa, const NEGATIVE: bool>(
        &self,
        simd: S,
        features: &[T::Vector<S>],
        totals: &mut [T::Vector<S>],
    ) {
        // SAFETY: the caller's promise.
        let (total, [a, b, c, d]) = unsafe {
            let feature = |at: usize| *features.as_ptr().byte_add(self.features[at].into());
            (
                &mut *totals.as_mut_ptr().byte_add(self.total as usize),
                [feature(0), feature(1), feature(2), feature(3)],
            )
        };
        let sum = T::plus(simd, T::plus(simd, a, b), T::plus(simd, c, d));
        *total = if NEGATIVE {
            T::minus(simd, *total, sum)
        } else {
            T::plus(simd, *total, sum)
        };
    }

    fn add(
        groups: &mut Vec<Self>,
        hints: &mut Hints,
        [row, column]: [usize; 2],
        vector_bytes: usize,
    ) {
        let total = (row * vector_bytes) as u32;
        let [feature, unused] = [column, CHUNK].map(|column| (column * vector_bytes) as u16);
        let hint = &mut hints[row % hints.len()];
        match groups.get_mut(*hint as usize) {
            Some(Self {
                total: same,
                features,
            }) if *same == total && features[3] == unused => {
                *features = [feature, features[0], features[1], features[2]];
            }
            _ => {
                *hint = groups.len() as u32;
                groups.push(Self {
                    total,
                    features: [feature, unused, unused, unused],
                });
            }
        }
    }
}

/// The non-zeros of some columns of R.
#[derive(Default)]
pub(crate) struct Entries {
    /// For each chunk, its +1 entries and its −1 entries. Those past `depth` are left over.
    chunks: Vec<[Vec<Group>; 2]>,
    depth: usize,
    k: usize,
    per_column: usize,
    vector_bytes: usize,
    /// Whether a column can be empty, so that NaN in the input would go unseen.
    may_skip_columns: bool,
}

impl Entries {
    /// Room for one sign's groups: well above half of the non-zeros, so that it need not grow.
    fn capacity(per_column: usize, columns: usize) -> usize {
        columns * per_column * 3 / 4 + 64
    }

    /// The memory that one column of R takes.
    pub(crate) fn column_bytes(per_column: usize) -> usize {
        (2 * Self::capacity(per_column, CHUNK) * size_of::<Group>()).div_ceil(CHUNK)
    }

    /// For columns that have about this many non-zeros.
    pub(crate) fn new(per_column: usize) -> Self {
        Self {
            per_column,
            ..Self::default()
        }
    }

    /// Columns in a panel, given the mean number of non-zeros in one. Each panel clears and
    /// transposes k totals, so a large k needs as many columns to share that.
    pub(crate) fn width(per_column: usize, k: usize) -> usize {
        ((1 << 20) / per_column)
            .clamp(1, k.max(8192))
            .next_multiple_of(TILE_COLS)
    }

    pub(crate) fn generate<T: Float>(
        &mut self,
        sampler: &Sampler,
        columns: Range<usize>,
        tile: &mut Tile,
    ) {
        let vector_bytes = sampler.level.vector_bytes::<T>();
        (self.k, self.depth, self.vector_bytes) = (sampler.k, columns.len(), vector_bytes);
        self.may_skip_columns = sampler.nonzeros_per_column().is_none();
        let chunks = ranges::chunks(columns, CHUNK);
        if self.chunks.len() < chunks.len() {
            self.chunks.resize_with(chunks.len(), Default::default);
        }
        for (chunk, by_sign) in chunks.zip(&mut self.chunks) {
            for groups in &mut *by_sign {
                groups.clear();
                groups.reserve(Self::capacity(self.per_column, chunk.len()));
            }
            let mut hints = [[0; _]; 2];
            for batch in ranges::chunks(chunk.clone(), TILE_COLS) {
                let numbers = &ranges::numbers::<TILE_COLS>(&batch)[..batch.len()];
                for_each_nonzero(sampler, numbers, tile, |row, lane, is_negative| {
                    let column = batch.start - chunk.start + lane;
                    assert!(row < sampler.k);
                    let sign = usize::from(is_negative);
                    Group::add(
                        &mut by_sign[sign],
                        &mut hints[sign],
                        [row, column],
                        vector_bytes,
                    );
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

impl<T: Float> LaneKernel<T> for Entries {
    fn rows(&self) -> Range<usize> {
        0..self.k
    }

    fn room(&self) -> usize {
        CHUNK + 1
    }

    #[inline(always)]
    fn add<S: Isa>(
        &self,
        simd: S,
        x: MatRef<'_, T>,
        room: &mut [T::Vector<S>],
        totals: &mut [T::Vector<S>],
    ) {
        assert!(self.vector_bytes == size_of::<T::Vector<S>>() && x.ncols() == self.depth);
        let (features, totals) = (&mut room[..=CHUNK], &mut totals[..self.k]);
        features[CHUNK] = T::splat(simd, T::default());
        for (chunk, [plus, minus]) in ranges::chunks(0..x.ncols(), CHUNK).zip(&self.chunks) {
            lanes::load(simd, x, chunk.clone(), features);
            if self.may_skip_columns
                && !all_finite::<T>(bytemuck::cast_slice(&features[..chunk.len()]))
            {
                totals[0] = T::splat(simd, T::from_f64(f64::NAN));
            }
            let ahead = Ahead::new::<S>(x, chunk.end);
            // SAFETY: by the assertion, the last `generate` made this chunk's offsets, from rows
            // below k and columns up to `CHUNK`, for vectors of this size.
            unsafe {
                scatter::<T, S, false>(simd, plus, features, totals, ahead);
                scatter::<T, S, true>(simd, minus, features, totals, ahead);
            }
        }
    }
}

/// # Safety
/// Each offset of `groups` is that of an element of `totals` or `features`.
#[inline(always)]
unsafe fn scatter<T: Float, S: Isa, const NEGATIVE: bool>(
    simd: S,
    groups: &[Group],
    features: &[T::Vector<S>],
    totals: &mut [T::Vector<S>],
    ahead: Ahead<T>,
) {
    let (runs, rest) = groups.as_chunks::<8>();
    // Each sign fetches half of the next chunk, four lines at a time.
    let half = ahead.lines::<S>(CHUNK) / 4 / 2;
    let mut wanted = usize::from(NEGATIVE) * half..(1 + usize::from(NEGATIVE)) * half;
    for run in runs {
        if let Some(index) = wanted.next() {
            ahead.fetch::<4, S>(simd, index);
        }
        // A load may have to wait for the address of each earlier store, so those come first.
        let places: [u32; 8] = std::array::from_fn(|at| run[at].total);
        for (group, total) in run.iter().zip(places) {
            // SAFETY: the caller's promise.
            unsafe { Group { total, ..*group }.apply::<T, S, NEGATIVE>(simd, features, totals) };
        }
    }
    for group in rest {
        // SAFETY: the caller's promise.
        unsafe { group.apply::<T, S, NEGATIVE>(simd, features, totals) };
    }
    wanted.for_each(|index| ahead.fetch::<4, S>(simd, index));
}

/// Adds each value times its sparse-sign column to the sums that start at the same lane of `starts`.
#[inline(always)]
pub(crate) fn add_columns<T: Float, S: Isa>(
    simd: S,
    columns: &[[Nonzero; TILE_COLS]],
    values: &[T; TILE_COLS],
    starts: &[u32; TILE_COLS],
    sums: &mut [T],
) {
    let last = u32::try_from(sums.len() - 1).expect("a block's sums are few, but not none");
    let (last, sign) = (simd.splat_u32s(last), simd.splat_u32s(Nonzero::SIGN));
    for nonzeros in columns {
        let (mut places, mut terms) = (*starts, *values);
        let nonzeros: &[S::u32s] = cast_slice(nonzeros);
        for (place, &nonzero) in cast_slice_mut(&mut places).iter_mut().zip(nonzeros) {
            let row = simd.and_u32s(nonzero, simd.not_u32s(sign));
            // No place passes the last, but one vector minimum is cheaper than a check for each.
            *place = simd.min_u32s(simd.add_u32s(*place, row), last);
        }
        flip_signs(simd, &mut terms, nonzeros);
        // Through memory: taking lanes out of a register costs more than loading them.
        let (places, terms) = black_box((&places, &terms));
        for (&places, terms) in places
            .as_chunks::<8>()
            .0
            .iter()
            .zip(terms.as_chunks::<8>().0)
        {
            for (place, &term) in places.into_iter().zip(terms) {
                // SAFETY: each place is at most `last`.
                *unsafe { sums.get_unchecked_mut(place as usize) } += term;
            }
        }
    }
}

/// Negates each value whose word has its top bit set. Choosing between ±value would compile to a
/// masked store, which AMD's processors make slowly.
#[inline(always)]
fn flip_signs<T: Float, S: Isa>(simd: S, values: &mut [T; TILE_COLS], words: &[S::u32s]) {
    if size_of::<T>() == size_of::<u32>() {
        let sign = simd.splat_u32s(Nonzero::SIGN);
        for (value, &word) in cast_slice_mut(values).iter_mut().zip(words) {
            *value = simd.xor_u32s(*value, simd.and_u32s(word, sign));
        }
    } else {
        let values = cast_slice_mut::<T, u64>(values).iter_mut();
        for (value, &word) in values.zip(cast_slice::<_, u32>(words)) {
            *value ^= u64::from(word & Nonzero::SIGN) << 32;
        }
    }
}
