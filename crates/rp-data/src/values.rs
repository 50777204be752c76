//! A matrix whose storage and precision are known only at run time.

use rp_core::{AnySamples, CsrMatrix, Matrix, Real};

use crate::{Error, limits};

/// The numbers of a data set, with one sample in each row.
///
/// Files of `f16` or `f32` give `f32`; everything else gives `f64`. Sparse files stay sparse.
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
    /// If one is not in the matrix, or memory runs out.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        check_indices("rows", rows, self.rows())?;
        Ok(each!(self, x => x.with_rows(rows)?.into()))
    }

    /// Copies these columns, in this order.
    ///
    /// # Errors
    /// If one is not in the matrix, or memory runs out.
    pub fn select_cols(&self, columns: &[usize]) -> Result<Self, Error> {
        check_indices("columns", columns, self.cols())?;
        Ok(each!(self, x => x.with_columns(columns)?.into()))
    }

    /// The same values in double precision.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn into_f64(self) -> Result<Self, Error> {
        let widen = |narrow: Vec<f32>| -> Result<Vec<f64>, Error> {
            let mut wide = Vec::new();
            limits::reserve(&mut wide, narrow.len())?;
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

    pub(crate) fn transposed(&self) -> Result<Self, Error> {
        Ok(each!(self, x => x.transposed()?.into()))
    }

    /// Copies all but these columns, which are sorted, distinct and in the matrix.
    pub(crate) fn without_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        Ok(each!(self, x => x.without_columns(columns)?.into()))
    }

    /// The stored `(column, value)` pairs of a row that is in the matrix.
    pub(crate) fn entries(&self, row: usize) -> Box<dyn Iterator<Item = (usize, f64)> + '_> {
        each!(self, x => Box::new(x.entries(row).map(|(col, value)| (col, value.to_f64()))))
    }

    /// Each value of a column, in the fewest digits that give it back.
    pub(crate) fn column_texts(&self, column: usize) -> Vec<String> {
        each!(self, x => (0..x.rows()).map(|row| x.entry(row, column).to_string()).collect())
    }

    /// The memory that a row takes, on average.
    pub(crate) fn row_bytes(&self) -> usize {
        each!(self, x => x.bytes()) / self.rows().max(1)
    }
}

pub(crate) fn check_indices(axis: &'static str, at: &[usize], len: usize) -> Result<(), Error> {
    match at.iter().find(|&&at| at >= len) {
        Some(&at) => Err(rp_core::Error::Range {
            axis,
            range: at..at.saturating_add(1),
            len,
        }
        .into()),
        None => Ok(()),
    }
}

/// A sparse matrix's offsets, indices and values.
type Parts<T> = (Vec<usize>, Vec<usize>, Vec<T>);

/// Takes a sparse matrix apart, and leaves an empty one in its place.
pub(crate) fn take_parts<T: Real>(x: &mut CsrMatrix<T>) -> Result<Parts<T>, Error> {
    let empty = CsrMatrix::new(vec![0], Vec::new(), Vec::new(), 0)?;
    Ok(std::mem::replace(x, empty).into_parts())
}

/// What dense and sparse matrices both do. Every index given is in range.
trait Storage<T: Real>: Sized {
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, T)>;
    fn entry(&self, row: usize, column: usize) -> T;
    fn bytes(&self) -> usize;
    fn with_rows(&self, rows: &[usize]) -> Result<Self, Error>;
    fn with_columns(&self, columns: &[usize]) -> Result<Self, Error>;
    fn without_columns(&self, columns: &[usize]) -> Result<Self, Error>;
    fn transposed(&self) -> Result<Self, Error>;
}

impl<T: Real> Storage<T> for Matrix<T> {
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, T)> {
        self.row(row)
            .unwrap_or_default()
            .iter()
            .copied()
            .enumerate()
    }

    fn entry(&self, row: usize, column: usize) -> T {
        self.as_slice()[row * self.cols() + column]
    }

    fn bytes(&self) -> usize {
        size_of_val(self.as_slice())
    }

    fn with_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        Ok(Self::from_fn(rows.len(), self.cols(), |i, j| {
            self.entry(rows[i], j)
        })?)
    }

    fn with_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        Ok(Self::from_fn(self.rows(), columns.len(), |i, j| {
            self.entry(i, columns[j])
        })?)
    }

    fn without_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        let kept = (0..self.cols()).filter(|column| columns.binary_search(column).is_err());
        self.with_columns(&kept.collect::<Vec<_>>())
    }

    fn transposed(&self) -> Result<Self, Error> {
        // A band of rows at a time, so that both sides stay in cache.
        const BAND: usize = 16;
        let rows = self.rows();
        let mut result = Self::zeros(self.cols(), rows)?;
        for start in (0..rows).step_by(BAND) {
            for (j, column) in result.as_mut_slice().chunks_exact_mut(rows).enumerate() {
                for (i, value) in (start..).zip(column[start..].iter_mut().take(BAND)) {
                    *value = self.entry(i, j);
                }
            }
        }
        Ok(result)
    }
}

impl<T: Real> Storage<T> for CsrMatrix<T> {
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, T)> {
        self.view().row(row).into_iter().flat_map(|row| row.iter())
    }

    fn entry(&self, row: usize, column: usize) -> T {
        let stored = self.entries(row).filter(|&(at, _)| at == column);
        stored.fold(T::default(), |sum, (_, value)| sum + value)
    }

    fn bytes(&self) -> usize {
        self.view().nonzeros() * size_of::<(usize, T)>()
    }

    fn with_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        Ok(Self::from_rows(
            rows.iter().map(|&row| self.entries(row)),
            self.cols(),
        )?)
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
        let rows = (0..self.rows()).map(|row| self.entries(row).flat_map(moved));
        Ok(Self::from_rows(rows, columns.len())?)
    }

    fn without_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        let moved = |(old, value)| Some((old - columns.binary_search(&old).err()?, value));
        let rows = (0..self.rows()).map(|row| self.entries(row).filter_map(moved));
        Ok(Self::from_rows(rows, self.cols() - columns.len())?)
    }

    fn transposed(&self) -> Result<Self, Error> {
        let mut triplets = Vec::new();
        limits::reserve(&mut triplets, self.view().nonzeros())?;
        for row in 0..self.rows() {
            triplets.extend(self.entries(row).map(|(col, value)| (col, row, value)));
        }
        from_triplets(triplets, self.cols(), self.rows())
    }
}

/// Builds a sparse matrix from `(row, column, value)` in any order. Repeated entries add up.
pub(crate) fn from_triplets<T: Real>(
    mut triplets: Vec<(usize, usize, T)>,
    rows: usize,
    cols: usize,
) -> Result<CsrMatrix<T>, Error> {
    limits::check("the number of rows", rows as u64, limits::SPARSE_ROWS)?;
    if let Some((row, col, _)) = triplets
        .iter()
        .find(|entry| entry.0 >= rows || entry.1 >= cols)
    {
        let reason = format!("entry ({row}, {col}) lies outside the {rows} × {cols} matrix");
        return Err(Error::malformed(reason));
    }
    triplets.sort_by_key(|&(row, col, _)| (row, col));
    triplets.dedup_by(|next, kept| {
        let repeated = (next.0, next.1) == (kept.0, kept.1);
        if repeated {
            kept.2 += next.2;
        }
        repeated
    });
    let mut offsets = Vec::new();
    limits::reserve(&mut offsets, rows + 1)?;
    for (at, &(row, ..)) in triplets.iter().enumerate() {
        offsets.resize(row + 1, at);
    }
    offsets.resize(rows + 1, triplets.len());
    let (indices, values) = triplets
        .into_iter()
        .map(|(_, col, value)| (col, value))
        .unzip();
    Ok(CsrMatrix::new(offsets, indices, values, cols)?)
}
