//! Access to the rows of a matrix.

use std::ops::Range;
use std::slice::{ChunksExact, ChunksExactMut};

use faer::{MatMut, MatRef};
use rp_core::Matrix;

use super::vector::{add_scaled, multiply};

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

/// The rows of some matrices, of which there is at least one, joined end to end.
pub(crate) fn side_by_side(parts: &[Matrix<f64>]) -> Result<Matrix<f64>, rp_core::Error> {
    let width = parts[0].cols();
    let entry = |row, col: usize| parts[col / width].at(row)[col % width];
    Matrix::from_fn(parts[0].rows(), parts.len() * width, entry)
}

/// At most `most` of the items, evenly spaced.
pub(crate) fn spaced(items: &[usize], most: usize) -> Vec<usize> {
    let count = items.len().min(most);
    (0..count)
        .map(|at| items[at * items.len() / count])
        .collect()
}

/// Cuts `0..len` into consecutive ranges of at most `step`.
pub(crate) fn ranges(len: usize, step: usize) -> Vec<Range<usize>> {
    (0..len)
        .step_by(step)
        .map(|start| start..len.min(start.saturating_add(step)))
        .collect()
}
