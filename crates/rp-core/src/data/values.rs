//! A matrix whose storage and precision are known only at run time.

use super::{AnySamples, CsrMatrix, Matrix};
use crate::{Error, Real};

/// An owned matrix of either storage and either precision, with one sample in each row.
///
/// Pass a reference to it wherever [`AnySamples`] is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Dense, in single precision.
    DenseF32(Matrix<f32>),
    /// Dense, in double precision.
    DenseF64(Matrix<f64>),
    /// Sparse, in single precision.
    SparseF32(CsrMatrix<f32>),
    /// Sparse, in double precision.
    SparseF64(CsrMatrix<f64>),
}

/// Evaluates `$body` with `$x` bound to whichever matrix is inside.
macro_rules! each {
    ($values:expr, $x:ident => $body:expr) => {
        match $values {
            Values::DenseF32($x) => $body,
            Values::DenseF64($x) => $body,
            Values::SparseF32($x) => $body,
            Values::SparseF64($x) => $body,
        }
    };
}

macro_rules! into_values {
    ($($variant:ident($matrix:ty)),*) => {$(
        impl From<$matrix> for Values {
            fn from(x: $matrix) -> Self {
                Self::$variant(x)
            }
        }
    )*};
}
into_values!(
    DenseF32(Matrix<f32>),
    DenseF64(Matrix<f64>),
    SparseF32(CsrMatrix<f32>),
    SparseF64(CsrMatrix<f64>)
);

impl Values {
    /// Borrows the matrix.
    pub fn samples(&self) -> AnySamples<'_> {
        each!(self, x => x.into())
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        each!(self, x => x.rows())
    }

    /// The number of features.
    pub fn cols(&self) -> usize {
        each!(self, x => x.cols())
    }

    /// Copies these rows, in this order.
    ///
    /// # Errors
    /// [`Error::Range`] if one is not in the matrix; [`Error::Allocation`].
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        check_indices("rows", rows, self.rows())?;
        Ok(each!(self, x => x.with_rows(rows)?.into()))
    }

    /// Copies these columns, in this order.
    ///
    /// # Errors
    /// [`Error::Range`] if one is not in the matrix; [`Error::Allocation`].
    pub fn select_cols(&self, columns: &[usize]) -> Result<Self, Error> {
        check_indices("columns", columns, self.cols())?;
        Ok(each!(self, x => x.with_columns(columns)?.into()))
    }

    /// The same values in double precision.
    ///
    /// # Errors
    /// [`Error::Allocation`] if the memory cannot be had.
    pub fn into_f64(self) -> Result<Self, Error> {
        let widen = |narrow: Vec<f32>| -> Result<Vec<f64>, Error> {
            let mut wide = Vec::new();
            let bytes = narrow.len() as u128 * size_of::<f64>() as u128;
            wide.try_reserve_exact(narrow.len())
                .map_err(|_| Error::Allocation { bytes })?;
            wide.extend(narrow.into_iter().map(f64::from));
            Ok(wide)
        };
        let (rows, cols) = (self.rows(), self.cols());
        Ok(match self {
            Self::DenseF32(x) => Matrix::from_vec(widen(x.into_vec())?, rows, cols)?.into(),
            Self::SparseF32(x) => {
                let (offsets, indices, values) = x.into_parts();
                CsrMatrix::new(offsets, indices, widen(values)?, cols)?.into()
            }
            wide => wide,
        })
    }
}

impl<'a> From<&'a Values> for AnySamples<'a> {
    fn from(values: &'a Values) -> Self {
        values.samples()
    }
}

fn check_indices(axis: &'static str, at: &[usize], len: usize) -> Result<(), Error> {
    match at.iter().find(|&&at| at >= len) {
        Some(&at) => Err(Error::Range {
            axis,
            range: at..at.saturating_add(1),
            len,
        }),
        None => Ok(()),
    }
}

/// Copies of some rows or columns. Every index given is in range.
trait Select: Sized {
    fn with_rows(&self, rows: &[usize]) -> Result<Self, Error>;
    fn with_columns(&self, columns: &[usize]) -> Result<Self, Error>;
}

impl<T: Real> Select for Matrix<T> {
    fn with_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        Self::from_fn(rows.len(), self.cols(), |i, j| {
            self.as_slice()[rows[i] * self.cols() + j]
        })
    }

    fn with_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        Self::from_fn(self.rows(), columns.len(), |i, j| {
            self.as_slice()[i * self.cols() + columns[j]]
        })
    }
}

impl<T: Real> Select for CsrMatrix<T> {
    fn with_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        let x = self.view();
        let rows = rows.iter().map(|&row| x.entries(row..row + 1).iter());
        Self::from_rows(rows, self.cols())
    }

    fn with_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        let mut moves: Vec<(usize, usize)> = columns.iter().copied().zip(0..).collect();
        moves.sort_unstable();
        let moved = |(old, value): (usize, T)| {
            let from_old = &moves[moves.partition_point(|&(from, _)| from < old)..];
            from_old
                .iter()
                .take_while(move |step| step.0 == old)
                .map(move |step| (step.1, value))
        };
        let x = self.view();
        let rows = (0..x.rows()).map(|row| x.entries(row..row + 1).iter().flat_map(moved));
        Self::from_rows(rows, columns.len())
    }
}
