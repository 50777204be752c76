//! Sparse matrices in compressed-row form.

use std::fmt::Display;
use std::ops::Range;

use crate::{Error, Real};

/// `i32`, `i64`, `u32` or `usize`: the index types of a [`CsrView`]. This trait is sealed.
pub trait CsrIndex: sealed::Sealed + Copy + Ord + Display + TryInto<usize> {}

mod sealed {
    pub trait Sealed: bytemuck::Pod {}
}

macro_rules! csr_index {
    ($($integer:ty),*) => {$(
        impl sealed::Sealed for $integer {}
        impl CsrIndex for $integer {}
    )*};
}
csr_index!(i32, i64, u32, usize);

/// Indices known to be non-negative, so that only their width matters.
#[derive(Clone, Copy, Debug)]
enum Indices<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [u64]),
}

impl<'a> Indices<'a> {
    fn new<I: CsrIndex>(indices: &'a [I]) -> Self {
        match size_of::<I>() {
            4 => Self::Narrow(bytemuck::cast_slice(indices)),
            _ => Self::Wide(bytemuck::cast_slice(indices)),
        }
    }

    #[inline]
    fn get(self, at: usize) -> usize {
        match self {
            Self::Narrow(indices) => indices[at] as usize,
            Self::Wide(indices) => indices[at] as usize,
        }
    }

    #[inline]
    fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Narrow(indices) => Self::Narrow(&indices[range]),
            Self::Wide(indices) => Self::Wide(&indices[range]),
        }
    }
}

/// A borrowed sparse matrix in compressed-row (CSR) form. Making one copies nothing.
///
/// The indices of a row may come in any order, and values at a repeated index add up.
///
/// ```
/// use rp_core::CsrView;
///
/// // [[0, 5, 0], [7, 0, 8]]
/// let x = CsrView::new(&[0, 1, 3], &[1, 2, 0], &[5.0, 8.0, 7.0], 3)?;
/// let second: Vec<_> = x.row(1).into_iter().flat_map(|row| row.iter()).collect();
/// assert_eq!(second, [(2, 8.0), (0, 7.0)]);
/// # Ok::<(), rp_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CsrView<'a, T> {
    offsets: Indices<'a>,
    indices: Indices<'a>,
    values: &'a [T],
    rows: usize,
    cols: usize,
}

impl<'a, T: Real> CsrView<'a, T> {
    /// Row i holds `values[p]` in column `indices[p]`, for p in `offsets[i]..offsets[i + 1]`.
    ///
    /// These are SciPy's `indptr`, `indices` and `data`. They are checked once, here.
    ///
    /// # Errors
    /// [`Error::Csr`] if `offsets` is empty, decreases or leaves `values`, if `indices` and
    /// `values` differ in length, or if an index is not in `0..cols`.
    pub fn new<P: CsrIndex, I: CsrIndex>(
        offsets: &'a [P],
        indices: &'a [I],
        values: &'a [T],
        cols: usize,
    ) -> Result<Self, Error> {
        check_offsets(offsets, values.len())
            .and_then(|()| check_indices(indices, values.len(), cols))
            .map_err(|reason| Error::Csr { reason })?;
        Ok(Self::assume_valid(offsets, indices, values, cols))
    }

    fn assume_valid<P: CsrIndex, I: CsrIndex>(
        offsets: &'a [P],
        indices: &'a [I],
        values: &'a [T],
        cols: usize,
    ) -> Self {
        Self {
            offsets: Indices::new(offsets),
            indices: Indices::new(indices),
            values,
            rows: offsets.len() - 1,
            cols,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The number of stored values, counting stored zeros and repeats.
    pub fn nonzeros(&self) -> usize {
        self.offset(self.rows)
    }

    /// One row, or `None` if there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> Option<SparseRow<'a, T>> {
        (row < self.rows).then(|| self.entries(row..row + 1))
    }

    /// A view of some consecutive rows.
    ///
    /// # Errors
    /// [`Error::Range`] if they are not all in the matrix.
    pub fn slice_rows(self, rows: Range<usize>) -> Result<Self, Error> {
        Error::check_range("rows", &rows, self.rows)?;
        Ok(Self {
            offsets: self.offsets.slice(rows.start..rows.end + 1),
            rows: rows.len(),
            ..self
        })
    }

    /// The number of values stored before `row`.
    #[inline]
    pub(crate) fn offset(&self, row: usize) -> usize {
        self.offsets.get(row) - self.offsets.get(0)
    }

    /// The stored values of several rows, end to end.
    #[inline]
    pub(crate) fn entries(&self, rows: Range<usize>) -> SparseRow<'a, T> {
        let all = SparseRow {
            indices: self.indices,
            values: self.values,
        };
        all.slice(self.offsets.get(rows.start)..self.offsets.get(rows.end))
    }
}

fn is_below<I: CsrIndex>(index: I, end: usize) -> bool {
    index.try_into().is_ok_and(|index| index < end)
}

fn check_offsets<P: CsrIndex>(offsets: &[P], stored: usize) -> Result<(), String> {
    let (Some(&first), Some(&last)) = (offsets.first(), offsets.last()) else {
        return Err("there must be one offset more than there are rows, but there is none".into());
    };
    if let Some(row) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
        let (start, end) = (offsets[row], offsets[row + 1]);
        return Err(format!(
            "row {row} starts at offset {start} but ends at {end}"
        ));
    }
    if !is_below(first, stored + 1) || !is_below(last, stored + 1) {
        return Err(format!(
            "offsets run from {first} to {last}, but there are {stored} values"
        ));
    }
    Ok(())
}

fn check_indices<I: CsrIndex>(indices: &[I], stored: usize, cols: usize) -> Result<(), String> {
    if indices.len() != stored {
        return Err(format!(
            "there are {} indices for {stored} values",
            indices.len()
        ));
    }
    match indices.iter().position(|&index| !is_below(index, cols)) {
        Some(at) => Err(format!(
            "index {} at position {at} is not in 0..{cols}",
            indices[at]
        )),
        None => Ok(()),
    }
}

/// The stored entries of one row of a [`CsrView`].
#[derive(Clone, Copy, Debug)]
pub struct SparseRow<'a, T> {
    indices: Indices<'a>,
    values: &'a [T],
}

impl<'a, T: Real> SparseRow<'a, T> {
    #[inline]
    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        Self {
            indices: self.indices.slice(range.clone()),
            values: &self.values[range],
        }
    }

    /// Copies the entries to the start of `columns` and `values`.
    #[inline(always)]
    pub(crate) fn copy_to<const N: usize>(self, columns: &mut [usize; N], values: &mut [T; N]) {
        if let Some(whole) = self.values.first_chunk() {
            // At a known length, these are a few vector moves.
            *values = *whole;
            *columns = match self.indices.slice(0..N) {
                Indices::Narrow(indices) => std::array::from_fn(|at| indices[at] as usize),
                Indices::Wide(indices) => std::array::from_fn(|at| indices[at] as usize),
            };
        } else {
            for (at, entry) in self.iter().enumerate() {
                (columns[at], values[at]) = entry;
            }
        }
    }

    /// The stored values.
    pub fn values(self) -> &'a [T] {
        self.values
    }

    /// Each `(column, value)`, in the order stored.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (usize, T)> + Clone + 'a {
        (self.values.iter().enumerate()).map(move |(at, &value)| (self.indices.get(at), value))
    }
}

/// An owned sparse matrix in compressed-row form; see [`CsrView`].
#[derive(Clone, Debug, PartialEq)]
pub struct CsrMatrix<T> {
    offsets: Vec<usize>,
    indices: Vec<usize>,
    values: Vec<T>,
    cols: usize,
}

impl<T: Real> CsrMatrix<T> {
    /// Takes the arrays that [`CsrView::new`] would borrow.
    ///
    /// # Errors
    /// As [`CsrView::new`].
    pub fn new(
        offsets: Vec<usize>,
        indices: Vec<usize>,
        values: Vec<T>,
        cols: usize,
    ) -> Result<Self, Error> {
        CsrView::new(&offsets, &indices, &values, cols)?;
        Ok(Self {
            offsets,
            indices,
            values,
            cols,
        })
    }

    /// Collects rows of `(column, value)` pairs.
    ///
    /// # Errors
    /// [`Error::Csr`] if a column is not in `0..cols`.
    pub fn from_rows<Row: IntoIterator<Item = (usize, T)>>(
        rows: impl IntoIterator<Item = Row>,
        cols: usize,
    ) -> Result<Self, Error> {
        let mut offsets = vec![0];
        let mut entries = (Vec::new(), Vec::new());
        for row in rows {
            entries.extend(row);
            offsets.push(entries.0.len());
        }
        Self::new(offsets, entries.0, entries.1, cols)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Borrows the matrix.
    pub fn view(&self) -> CsrView<'_, T> {
        CsrView::assume_valid(&self.offsets, &self.indices, &self.values, self.cols)
    }

    /// Borrows the offsets, indices and values.
    #[inline]
    pub fn parts(&self) -> (&[usize], &[usize], &[T]) {
        (&self.offsets, &self.indices, &self.values)
    }

    /// Gives up the offsets, indices and values, without a copy.
    pub fn into_parts(self) -> (Vec<usize>, Vec<usize>, Vec<T>) {
        (self.offsets, self.indices, self.values)
    }
}
