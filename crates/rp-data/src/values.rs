//! What the readers do to a matrix of any storage and precision.

use rp_core::{CsrMatrix, Matrix, Real, Values};

use crate::{Error, limits};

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

pub(crate) trait ValuesExt: Sized {
    fn transposed(&self) -> Result<Self, Error>;

    /// Copies all but these columns, which are sorted, distinct and in the matrix.
    fn without_columns(&self, columns: &[usize]) -> Result<Self, Error>;

    /// The stored `(column, value)` pairs of a row that is in the matrix.
    fn entries(&self, row: usize) -> Box<dyn Iterator<Item = (usize, f64)> + '_>;

    /// The value at a place in the matrix.
    fn entry(&self, row: usize, column: usize) -> f64;

    /// Each value of a column, in the fewest digits that give it back.
    fn column_texts(&self, column: usize) -> Vec<String>;

    /// The memory that a row takes, on average.
    fn row_bytes(&self) -> usize;
}

impl ValuesExt for Values {
    fn transposed(&self) -> Result<Self, Error> {
        Ok(each!(self, x => x.transposed()?.into()))
    }

    fn without_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        Ok(match self {
            Self::SparseF32(x) => sparse_without(x, columns)?.into(),
            Self::SparseF64(x) => sparse_without(x, columns)?.into(),
            Self::DenseF32(_) | Self::DenseF64(_) => {
                let kept = (0..self.cols()).filter(|column| columns.binary_search(column).is_err());
                self.select_cols(&kept.collect::<Vec<_>>())?
            }
        })
    }

    fn entries(&self, row: usize) -> Box<dyn Iterator<Item = (usize, f64)> + '_> {
        each!(self, x => Box::new(x.entries(row).map(|(col, value)| (col, value.to_f64()))))
    }

    fn entry(&self, row: usize, column: usize) -> f64 {
        each!(self, x => x.entry(row, column).to_f64())
    }

    fn column_texts(&self, column: usize) -> Vec<String> {
        each!(self, x => (0..x.rows()).map(|row| x.entry(row, column).to_string()).collect())
    }

    fn row_bytes(&self) -> usize {
        each!(self, x => x.bytes()) / self.rows().max(1)
    }
}

/// A sparse matrix's offsets, indices and values.
type Parts<T> = (Vec<usize>, Vec<usize>, Vec<T>);

/// Takes a sparse matrix apart, and leaves an empty one in its place.
pub(crate) fn take_parts<T: Real>(x: &mut CsrMatrix<T>) -> Result<Parts<T>, Error> {
    let empty = CsrMatrix::new(vec![0], Vec::new(), Vec::new(), 0)?;
    Ok(std::mem::replace(x, empty).into_parts())
}

/// Never lists the columns that stay, of which there may be billions.
fn sparse_without<T: Real>(x: &CsrMatrix<T>, columns: &[usize]) -> Result<CsrMatrix<T>, Error> {
    let moved = |(old, value)| Some((old - columns.binary_search(&old).err()?, value));
    let rows = (0..x.rows()).map(|row| x.entries(row).filter_map(moved));
    Ok(CsrMatrix::from_rows(rows, x.cols() - columns.len())?)
}

/// What dense and sparse matrices both do. Every index given is in range.
trait Storage<T: Real>: Sized {
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, T)>;
    fn entry(&self, row: usize, column: usize) -> T;
    fn bytes(&self) -> usize;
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
