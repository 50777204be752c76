//! Dense algebra on row-major matrices.
//!
//! Work is cut into pieces that depend on the shape alone, and faer runs each piece on one thread,
//! so the number of threads never changes a bit.

use std::slice::{ChunksExact, ChunksExactMut};

use faer::dyn_stack::MemStack;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, ColMut, MatMut, MatRef, Par};
use rayon::prelude::*;
use rp_core::Matrix;

use crate::Error;
use crate::factor::scratch;
use crate::vector::add_scaled;

/// Rows of a product that one task computes.
const BAND: usize = 192;

/// Conveniences for the owned matrix.
pub(crate) trait Rows {
    fn faer(&self) -> MatRef<'_, f64>;
    fn faer_mut(&mut self) -> MatMut<'_, f64>;
    fn at(&self, row: usize) -> &[f64];
    fn at_mut(&mut self, row: usize) -> &mut [f64];
    fn each_row(&self) -> ChunksExact<'_, f64>;
    fn each_row_mut(&mut self) -> ChunksExactMut<'_, f64>;

    fn add_to_rows(&mut self, factor: f64, vector: &[f64]) {
        self.each_row_mut()
            .for_each(|row| add_scaled(row, factor, vector));
    }

    fn scale_columns(&mut self, factors: &[f64]) {
        self.each_row_mut().for_each(|row| multiply(row, factors));
    }
}

impl Rows for Matrix<f64> {
    fn faer(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(self.as_slice(), self.rows(), self.cols())
    }

    fn faer_mut(&mut self) -> MatMut<'_, f64> {
        let (rows, cols) = (self.rows(), self.cols());
        MatMut::from_row_major_slice_mut(self.as_mut_slice(), rows, cols)
    }

    #[inline]
    fn at(&self, row: usize) -> &[f64] {
        &self.as_slice()[row * self.cols()..][..self.cols()]
    }

    #[inline]
    fn at_mut(&mut self, row: usize) -> &mut [f64] {
        let cols = self.cols();
        &mut self.as_mut_slice()[row * cols..][..cols]
    }

    fn each_row(&self) -> ChunksExact<'_, f64> {
        self.as_slice().chunks_exact(self.cols().max(1))
    }

    fn each_row_mut(&mut self) -> ChunksExactMut<'_, f64> {
        let cols = self.cols().max(1);
        self.as_mut_slice().chunks_exact_mut(cols)
    }
}

/// A vector of zeros, or an error if the memory cannot be had.
pub(crate) fn zeros(len: usize) -> Result<Vec<f64>, Error> {
    Ok(Matrix::zeros(1, len)?.into_vec())
}

/// Asks for memory and gives it back untouched, ahead of code that would abort for lack of it.
pub(crate) fn check_room<T>(len: usize) -> Result<(), Error> {
    reserved::<T>(len).map(|room| drop(std::hint::black_box(room)))
}

/// An empty vector with room for `len` items, or an error if the memory cannot be had.
pub(crate) fn reserved<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    match items.try_reserve_exact(len) {
        Ok(()) => Ok(items),
        Err(_) => Err(rp_core::Error::Allocation {
            bytes: len as u128 * size_of::<T>() as u128,
        }
        .into()),
    }
}

#[inline]
pub(crate) fn multiply(values: &mut [f64], factors: &[f64]) {
    values
        .iter_mut()
        .zip(factors)
        .for_each(|(value, factor)| *value *= factor);
}

/// The product AB.
pub(crate) fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Matrix<f64>, Error> {
    let mut out = Matrix::zeros(a.nrows(), b.ncols())?;
    for_each_band(&mut out, |start, band| {
        let a = a.subrows(start, band.nrows());
        matmul(band, Accum::Replace, a, b, 1.0, Par::Seq);
    });
    Ok(out)
}

/// Adds AAᵀ to the lower triangle of `sum`.
pub(crate) fn add_outer_lower(sum: &mut Matrix<f64>, a: MatRef<'_, f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    for_each_band(sum, |start, band| {
        let own = a.subrows(start, band.nrows());
        let (left, right) = band.split_at_col_mut(start);
        matmul(
            left,
            Accum::Add,
            own,
            a.subrows(0, start).transpose(),
            1.0,
            Par::Seq,
        );
        triangular::matmul(
            right.subcols_mut(0, own.nrows()),
            TriangularLower,
            Accum::Add,
            own,
            Rectangular,
            own.transpose(),
            Rectangular,
            1.0,
            Par::Seq,
        );
    });
}

/// Copies the lower triangle to the upper.
pub(crate) fn mirror_lower(matrix: &mut Matrix<f64>) {
    let side = matrix.rows();
    let values = matrix.as_mut_slice();
    for i in 0..side {
        for j in 0..i {
            values[j * side + i] = values[i * side + j];
        }
    }
}

fn for_each_band(out: &mut Matrix<f64>, work: impl Fn(usize, MatMut<'_, f64>) + Sync) {
    let cols = out.cols().max(1);
    out.as_mut_slice()
        .par_chunks_mut(BAND * cols)
        .enumerate()
        .for_each(|(index, band)| {
            let rows = band.len() / cols;
            work(
                index * BAND,
                MatMut::from_row_major_slice_mut(band, rows, cols),
            );
        });
}

/// The part of a positive semi-definite matrix that stands above rounding error.
#[derive(Clone, Debug)]
pub(crate) struct Eigen {
    /// Positive and decreasing.
    pub(crate) values: Vec<f64>,
    /// A unit row for each value, whose first large entry is positive.
    pub(crate) vectors: Matrix<f64>,
}

impl Eigen {
    /// Drops eigenvalues up to `floor`, or up to side · ε times the greatest if that is more.
    pub(crate) fn new(matrix: &Matrix<f64>, floor: f64) -> Result<Self, Error> {
        Error::check_finite("a covariance", matrix.as_slice())?;
        let side = matrix.rows();
        let (mut values, mut vectors) = (vec![0.0; side], Matrix::zeros(side, side)?);
        let trace: f64 = (0..side).map(|i| matrix.at(i)[i]).sum();
        if trace.is_normal() && trace > floor {
            // At unit trace the solver's squares neither overflow nor vanish.
            let unit = Matrix::from_fn(side, side, |i, j| matrix.at(i)[j] / trace)?;
            decompose(&unit, &mut values, &mut vectors)?;
            values.iter_mut().for_each(|value| *value *= trace);
        }
        let floor = floor.max(side as f64 * f64::EPSILON * values.last().unwrap_or(&0.0));
        let values: Vec<f64> = values
            .into_iter()
            .rev()
            .take_while(|&v| v > floor)
            .collect();
        let mut kept = Matrix::zeros(values.len(), side)?;
        for (to, from) in kept.each_row_mut().zip(vectors.each_row().rev()) {
            // Not the largest entry: symmetric data makes that a tie, which rounding would break.
            let large = from
                .iter()
                .find(|entry| entry.abs() > 0.3 / (side as f64).sqrt());
            add_scaled(to, large.map_or(1.0, |entry| entry.signum()), from);
        }
        Ok(Self {
            values,
            vectors: kept,
        })
    }
}

fn decompose(
    matrix: &Matrix<f64>,
    values: &mut [f64],
    vectors: &mut Matrix<f64>,
) -> Result<(), Error> {
    let (side, params) = (matrix.rows(), Default::default());
    let mut memory = scratch(evd::self_adjoint_evd_scratch::<f64>(
        side,
        ComputeEigenvectors::Yes,
        Par::Seq,
        params,
    ))?;
    evd::self_adjoint_evd(
        matrix.faer().transpose(),
        ColMut::from_slice_mut(values).as_diagonal_mut(),
        Some(vectors.faer_mut().transpose_mut()),
        Par::Seq,
        MemStack::new(&mut memory),
        params,
    )
    .map_err(|_| Error::unsupported("the eigenvalues of a covariance did not converge"))
}
