//! Products with a sparse R of entries ±1: one vector addition for each non-zero.

use std::hint::black_box;
use std::ops::Range;

use faer::MatRef;

use super::lanes::{self, Ahead, Sideways};
use super::simd::{Float, Isa};
use crate::data::all_finite;
use crate::generator::{Nonzero, Sampler, TILE_COLS, Tile};
use crate::{Projection, ranges};

/// Columns turned sideways at a time: few, so that the totals keep the first-level cache.
const CHUNK: usize = 64;
const _: () =
    assert!(Projection::MAX_K * 64 <= u32::MAX as usize && CHUNK * 64 <= u16::MAX as usize);

/// Eight non-zeros, as byte offsets into the totals and into a chunk's features.
///
/// Reading eight targets before the first store means that no store's address waits on a load
/// behind another store, which is slow where the processor may not speculate on it.
struct Group {
    totals: [u32; 8],
    features: [u16; 8],
}

/// The non-zeros of one sign in one chunk. Unused places read the zero that follows the features.
#[derive(Default)]
struct Groups {
    groups: Vec<Group>,
    len: usize,
}

impl Groups {
    /// Empties it, keeping room for twice the usual number, so that later panels allocate nothing.
    fn clear(&mut self, of_both_signs: usize) {
        self.groups.clear();
        self.groups.reserve(of_both_signs / 8 + 8);
        self.len = 0;
    }

    fn push(&mut self, row: usize, column: usize, vector_bytes: usize) {
        let (group, place) = (self.len / 8, self.len % 8);
        if place == 0 {
            self.groups.push(Group {
                totals: [(row * vector_bytes) as u32; 8],
                features: [(CHUNK * vector_bytes) as u16; 8],
            });
        }
        self.groups[group].totals[place] = (row * vector_bytes) as u32;
        self.groups[group].features[place] = (column * vector_bytes) as u16;
        self.len += 1;
    }
}

/// The non-zeros of some columns of R.
#[derive(Default)]
pub(crate) struct Entries {
    /// For each chunk, its +1 entries and its −1 entries.
    chunks: Vec<[Groups; 2]>,
    k: usize,
    per_column: usize,
    vector_bytes: usize,
    /// Whether a column can be empty, so that NaN in the input would go unseen.
    may_skip_columns: bool,
}

impl Entries {
    pub(crate) const BYTES_EACH: usize = size_of::<Group>() / 8;

    /// For columns that have about this many non-zeros.
    pub(crate) fn new(per_column: usize) -> Self {
        Self {
            per_column,
            ..Self::default()
        }
    }

    /// Columns in a panel, given the mean number of non-zeros in one.
    pub(crate) fn width(per_column: usize) -> usize {
        ((1 << 20) / per_column)
            .clamp(1, 8192)
            .next_multiple_of(TILE_COLS)
    }

    pub(crate) fn generate<T: Float>(
        &mut self,
        sampler: &Sampler,
        columns: Range<usize>,
        tile: &mut Tile,
    ) {
        let vector_bytes = sampler.level.vector_bytes::<T>();
        (self.k, self.vector_bytes) = (sampler.k, vector_bytes);
        self.may_skip_columns = sampler.nonzeros_per_column().is_none();
        let chunks = ranges::chunks(columns, CHUNK);
        if self.chunks.len() < chunks.len() {
            self.chunks.resize_with(chunks.len(), Default::default);
        }
        for (chunk, by_sign) in chunks.zip(&mut self.chunks) {
            by_sign
                .iter_mut()
                .for_each(|groups| groups.clear(chunk.len() * self.per_column));
            for batch in ranges::chunks(chunk.clone(), TILE_COLS) {
                let numbers = &ranges::numbers::<TILE_COLS>(&batch)[..batch.len()];
                for_each_nonzero(sampler, numbers, tile, |row, lane, is_negative| {
                    let column = batch.start - chunk.start + lane;
                    assert!(row < sampler.k);
                    by_sign[usize::from(is_negative)].push(row, column, vector_bytes);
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
        assert_eq!(self.vector_bytes, size_of::<T::Vector<S>>());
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
            // SAFETY: `generate` made the offsets from rows below k and columns up to `CHUNK`, for
            // vectors that the assertion shows to be of this size.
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
    groups: &Groups,
    features: &[T::Vector<S>],
    totals: &mut [T::Vector<S>],
    ahead: Ahead<T>,
) {
    let half = usize::from(NEGATIVE) * CHUNK / 2;
    for (index, group) in groups.groups.iter().enumerate() {
        ahead.fetch(simd, half + index % (CHUNK / 2));
        for (total, &feature) in group.totals.into_iter().zip(&group.features) {
            // SAFETY: the caller's promise.
            let (total, feature) = unsafe {
                (
                    &mut *totals.as_mut_ptr().byte_add(total as usize),
                    *features.as_ptr().byte_add(feature.into()),
                )
            };
            *total = if NEGATIVE {
                T::minus(simd, *total, feature)
            } else {
                T::plus(simd, *total, feature)
            };
        }
    }
    for index in groups.groups.len()..CHUNK / 2 {
        ahead.fetch(simd, half + index);
    }
}

/// Adds each value times its sparse-sign column to the sums that start at the same lane of `starts`.
#[inline(always)]
pub(crate) fn add_columns<T: Float>(
    columns: &[[Nonzero; TILE_COLS]],
    values: &[T; TILE_COLS],
    starts: &[u32; TILE_COLS],
    sums: &mut [T],
) {
    for nonzeros in columns {
        let (mut places, mut terms) = (*starts, *values);
        for (lane, nonzero) in nonzeros.iter().enumerate() {
            places[lane] += nonzero.row() as u32;
            terms[lane] = if nonzero.is_negative() {
                -terms[lane]
            } else {
                terms[lane]
            };
        }
        // Through memory: taking lanes out of a register costs more than loading them.
        let (places, terms) = black_box((&places, &terms));
        for (&places, terms) in places
            .as_chunks::<8>()
            .0
            .iter()
            .zip(terms.as_chunks::<8>().0)
        {
            for (place, &term) in places.into_iter().zip(terms) {
                sums[place as usize] += term;
            }
        }
    }
}
