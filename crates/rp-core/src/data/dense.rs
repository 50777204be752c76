//! Dense matrices.

use std::fmt;
use std::ops::Range;

use faer::MatRef;

use crate::memory;
use crate::{Error, Real};

/// A borrowed dense matrix in any memory order. Making one copies nothing.
///
/// ```
/// use rp_core::DenseView;
///
/// let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// assert_eq!(DenseView::row_major(&values, 2, 3)?.get(1, 0), Some(4.0));
/// assert_eq!(DenseView::column_major(&values, 2, 3)?.get(1, 0), Some(2.0));
/// # Ok::<(), rp_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct DenseView<'a, T>(pub(crate) MatRef<'a, T>);

impl<'a, T: Real> DenseView<'a, T> {
    /// Views `values` as one row after another (C order).
    ///
    /// # Errors
    /// [`Error::Shape`] unless there are exactly `rows * cols` values.
    pub fn row_major(values: &'a [T], rows: usize, cols: usize) -> Result<Self, Error> {
        Error::check_shape(rows, cols, values.len())?;
        Self::strided(values, rows, cols, cols, 1)
    }

    /// Views `values` as one column after another (Fortran order).
    ///
    /// # Errors
    /// [`Error::Shape`] unless there are exactly `rows * cols` values.
    pub fn column_major(values: &'a [T], rows: usize, cols: usize) -> Result<Self, Error> {
        Error::check_shape(rows, cols, values.len())?;
        Self::strided(values, rows, cols, 1, rows)
    }

    /// Views `values[i * row_stride + j * col_stride]` as entry (i, j). A stride of 0 repeats a row
    /// or column.
    ///
    /// # Errors
    /// [`Error::Strides`] if the last entry would lie past the end of `values`.
    pub fn strided(
        values: &'a [T],
        rows: usize,
        cols: usize,
        row_stride: usize,
        col_stride: usize,
    ) -> Result<Self, Error> {
        let strides = [row_stride, col_stride];
        memory::strided(values, [rows, cols], strides)
            .map(Self)
            .ok_or(Error::Strides {
                rows,
                cols,
                strides,
                len: values.len(),
            })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.nrows()
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.0.ncols()
    }

    /// One entry, or `None` outside the matrix.
    #[inline]
    pub fn get(&self, row: usize, col: usize) -> Option<T> {
        (row < self.rows() && col < self.cols()).then(|| self.0[(row, col)])
    }

    /// One row as a slice, or `None` if there is no such row or it is not contiguous in memory.
    #[inline]
    pub fn row(&self, row: usize) -> Option<&'a [T]> {
        if row >= self.rows() {
            return None;
        }
        match self.cols() {
            0 => Some(&[]),
            1 => Some(std::slice::from_ref(self.0.get(row, 0))),
            _ => Some(self.0.row(row).try_as_row_major()?.as_slice()),
        }
    }

    /// The same memory with rows and columns exchanged.
    #[must_use]
    pub fn transpose(self) -> Self {
        Self(self.0.transpose())
    }

    /// A view of some consecutive rows.
    ///
    /// # Errors
    /// [`Error::Range`] if they are not all in the matrix.
    pub fn slice_rows(self, rows: Range<usize>) -> Result<Self, Error> {
        Error::check_range("rows", &rows, self.rows())?;
        Ok(Self(self.0.subrows(rows.start, rows.len())))
    }

    /// A view of some consecutive columns.
    ///
    /// # Errors
    /// [`Error::Range`] if they are not all in the matrix.
    pub fn slice_cols(self, cols: Range<usize>) -> Result<Self, Error> {
        Error::check_range("columns", &cols, self.cols())?;
        Ok(Self(self.0.subcols(cols.start, cols.len())))
    }
}

impl<T: Real> fmt::Debug for DenseView<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DenseView")
            .field("rows", &self.rows())
            .field("cols", &self.cols())
            .finish_non_exhaustive()
    }
}

/// An owned dense matrix, stored one row after another.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T> {
    values: Vec<T>,
    rows: usize,
    cols: usize,
}

impl<T: Real> Matrix<T> {
    /// Takes `values` as one row after another.
    ///
    /// # Errors
    /// [`Error::Shape`] unless there are exactly `rows * cols` values.
    pub fn from_vec(values: Vec<T>, rows: usize, cols: usize) -> Result<Self, Error> {
        Error::check_shape(rows, cols, values.len())?;
        Ok(Self { values, rows, cols })
    }

    /// A matrix of zeros.
    ///
    /// # Errors
    /// [`Error::Allocation`] if the memory cannot be had.
    pub fn zeros(rows: usize, cols: usize) -> Result<Self, Error> {
        Ok(Self {
            values: memory::zeros(rows, cols)?,
            rows,
            cols,
        })
    }

    /// The matrix whose entry (i, j) is `entry(i, j)`, called row by row.
    ///
    /// # Errors
    /// [`Error::Allocation`] if the memory cannot be had.
    pub fn from_fn(
        rows: usize,
        cols: usize,
        mut entry: impl FnMut(usize, usize) -> T,
    ) -> Result<Self, Error> {
        let mut matrix = Self::zeros(rows, cols)?;
        for (i, row) in matrix.values.chunks_exact_mut(cols.max(1)).enumerate() {
            for (j, value) in row.iter_mut().enumerate() {
                *value = entry(i, j);
            }
        }
        Ok(matrix)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// One row, or `None` if there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> Option<&[T]> {
        (row < self.rows).then(|| &self.values[row * self.cols..][..self.cols])
    }

    /// Borrows the matrix.
    pub fn view(&self) -> DenseView<'_, T> {
        DenseView(MatRef::from_row_major_slice(
            &self.values,
            self.rows,
            self.cols,
        ))
    }

    /// All values, one row after another.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// All values, one row after another, for writing.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// Gives up the values, one row after another, without a copy.
    pub fn into_vec(self) -> Vec<T> {
        self.values
    }
}

impl<'a, T: Real> From<&'a Matrix<T>> for DenseView<'a, T> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        matrix.view()
    }
}
