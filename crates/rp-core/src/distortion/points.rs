//! The rows that some pairs touch, with their distances and their images.

use rayon::prelude::*;

use super::Pairs;
use crate::{
    AnySamples, CsrMatrix, CsrView, DenseView, Error, Matrix, Projection, Real, Samples, Tuning,
};

/// Values converted to `f64` at a time.
const CHUNK_VALUES: usize = 1 << 22;

pub(super) struct Pair {
    /// Positions in [`Points::rows`].
    ends: [usize; 2],
    pub(super) squared_distance: f64,
}

impl Pair {
    /// The squared difference in each coordinate of the two images.
    pub(super) fn squared_differences(&self, images: &Matrix<f64>) -> impl Iterator<Item = f64> {
        let [a, b] = self.ends.map(|end| images.row(end).unwrap_or_default());
        a.iter().zip(b).map(|(a, b)| (a - b) * (a - b))
    }
}

/// Rows in `f64`, times a common factor that keeps their squares in range.
trait Rows: Sync {
    fn squared_distance(&self, a: usize, b: usize) -> f64;
    fn project(&self, rows: &[usize], projection: &Projection) -> Result<Matrix<f64>, Error>;
}

pub(super) struct Points<'a> {
    x: Box<dyn Rows + 'a>,
    /// Ascending.
    rows: Vec<usize>,
    /// Never empty, and each at a positive distance.
    pairs: Vec<Pair>,
}

impl<'a> Points<'a> {
    pub(super) fn new(
        x: AnySamples<'a>,
        projection: &Projection,
        pairs: Pairs,
    ) -> Result<Self, Error> {
        match x {
            AnySamples::F32(x) => Self::of(x, projection, pairs),
            AnySamples::F64(x) => Self::of(x, projection, pairs),
        }
    }

    fn of<T: Real>(
        x: Samples<'a, T>,
        projection: &Projection,
        pairs: Pairs,
    ) -> Result<Self, Error> {
        x.check_shape(projection.features())?;
        let (pairs, total) = (pairs.draw(x.rows())?, x.rows());
        x.check_finite()?;
        let mut rows = pairs.concat();
        rows.par_sort_unstable();
        rows.dedup();
        rows.shrink_to_fit();
        let x: Box<dyn Rows> = match x {
            Samples::Dense(x) => Box::new(DenseRows::new(x, &rows)),
            Samples::Sparse(x) => Box::new(SparseRows::new(x, &rows)),
        };
        let pairs: Vec<_> = (pairs.into_par_iter())
            .map(|[a, b]| Pair {
                ends: [a, b].map(|end| rows.partition_point(|&row| row < end)),
                squared_distance: x.squared_distance(a, b),
            })
            .filter(|pair| pair.squared_distance >= f64::MIN_POSITIVE)
            .collect();
        if pairs.is_empty() {
            return Err(Error::NoDistinctRows { rows: total });
        }
        Ok(Self { x, rows, pairs })
    }

    pub(super) fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    pub(super) fn project(&self, projection: &Projection) -> Result<Matrix<f64>, Error> {
        self.x.project(&self.rows, projection)
    }
}

/// A power of two that brings the largest of `values` near 1, and so changes no digit.
fn unit_factor<T: Real>(values: impl Iterator<Item = T>) -> f64 {
    let largest = values.fold(0.0, |largest, value| value.to_f64().abs().max(largest));
    2_f64.powi(-largest.log2().clamp(-1000.0, 1000.0) as i32)
}

struct DenseRows<'a, T> {
    x: DenseView<'a, T>,
    factor: f64,
}

impl<'a, T: Real> DenseRows<'a, T> {
    fn new(x: DenseView<'a, T>, rows: &[usize]) -> Self {
        Self {
            x,
            factor: unit_factor(rows.iter().flat_map(|&row| x.0.row(row).iter().copied())),
        }
    }

    fn difference(&self, a: T, b: T) -> f64 {
        a.to_f64() * self.factor - b.to_f64() * self.factor
    }
}

impl<T: Real> Rows for DenseRows<'_, T> {
    fn squared_distance(&self, a: usize, b: usize) -> f64 {
        let square = |(&a, &b): (&T, &T)| self.difference(a, b).powi(2);
        let (Some(a), Some(b)) = (self.x.row(a), self.x.row(b)) else {
            return self
                .x
                .0
                .row(a)
                .iter()
                .zip(self.x.0.row(b).iter())
                .map(square)
                .sum();
        };
        // Eight running sums, so that the loop vectorises.
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
        let mut sums = [0.0; 8];
        for (a, b) in a.iter().zip(b) {
            for (sum, values) in sums.iter_mut().zip(a.iter().zip(b)) {
                *sum += square(values);
            }
        }
        a_rest.iter().zip(b_rest).map(square).chain(sums).sum()
    }

    /// Subtracts one row from all, so that a large common offset cannot cancel the digits.
    fn project(&self, rows: &[usize], projection: &Projection) -> Result<Matrix<f64>, Error> {
        let (x, k) = (self.x.0, projection.k());
        let mut images = Matrix::zeros(rows.len(), k)?;
        let chunk = CHUNK_VALUES.div_ceil(x.ncols());
        let prepared = projection.prepare(Tuning::default())?;
        for (some, out) in rows
            .chunks(chunk)
            .zip(images.as_mut_slice().chunks_mut(chunk * k))
        {
            let shifted = Matrix::from_fn(some.len(), x.ncols(), |i, j| {
                self.difference(x[(some[i], j)], x[(rows[0], j)])
            })?;
            prepared.apply_into(&shifted, out)?;
        }
        Ok(images)
    }
}

/// A copy of the rows in use, with sorted columns and repeats summed.
struct SparseRows {
    rows: Vec<usize>,
    entries: Vec<Vec<(usize, f64)>>,
}

impl SparseRows {
    fn new<T: Real>(x: CsrView<'_, T>, rows: &[usize]) -> Self {
        let stored = |row: usize| x.entries(row..row + 1).iter();
        let factor = unit_factor(
            rows.iter()
                .flat_map(|&row| stored(row).map(|(_, value)| value)),
        );
        let canonical = |&row: &usize| {
            let mut entries: Vec<_> = stored(row)
                .map(|(at, v)| (at, v.to_f64() * factor))
                .collect();
            entries.sort_by_key(|&(column, _)| column);
            let repeats = entries.chunk_by(|a, b| a.0 == b.0);
            repeats
                .map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum()))
                .collect()
        };
        Self {
            rows: rows.to_vec(),
            entries: rows.par_iter().map(canonical).collect(),
        }
    }

    fn row(&self, row: usize) -> &[(usize, f64)] {
        &self.entries[self.rows.partition_point(|&earlier| earlier < row)]
    }
}

impl Rows for SparseRows {
    fn squared_distance(&self, a: usize, b: usize) -> f64 {
        let (mut a, mut b, mut sum) = (self.row(a), self.row(b), 0.0);
        while let (Some(&(i, u)), Some(&(j, v))) = (a.first(), b.first()) {
            sum += (if i <= j { u } else { 0.0 } - if j <= i { v } else { 0.0 }).powi(2);
            (a, b) = (&a[usize::from(i <= j)..], &b[usize::from(j <= i)..]);
        }
        a.iter()
            .chain(b)
            .fold(sum, |sum, (_, value)| sum + value * value)
    }

    fn project(&self, rows: &[usize], projection: &Projection) -> Result<Matrix<f64>, Error> {
        let rows = rows.iter().map(|&row| self.row(row).iter().copied());
        projection.apply(&CsrMatrix::from_rows(rows, projection.features())?)
    }
}
