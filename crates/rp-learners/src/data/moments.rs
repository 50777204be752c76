//! Means and standard deviations of the columns.

use rayon::prelude::*;

use super::{Data, Sparse, ranges};
use crate::Error;
use crate::linalg::zeros;

/// Columns that one task takes through every row.
const STRIP: usize = 512;

impl Data<'_> {
    /// The mean of a constant column is exactly its value.
    pub(crate) fn means(&self) -> Result<Vec<f64>, Error> {
        if self.is_sparse() {
            return Ok(self.means_and_deviations()?.0);
        }
        let mut means = zeros(self.cols())?;
        let strips = means.par_chunks_mut(STRIP).zip(ranges(self.cols(), STRIP));
        strips.for_each(|(means, cols)| {
            let (mut first, mut values) = (vec![0.0; cols.len()], vec![0.0; cols.len()]);
            self.read(0, cols.clone(), &mut first);
            for row in 1..self.rows() {
                self.read(row, cols.clone(), &mut values);
                for ((sum, value), first) in means.iter_mut().zip(&values).zip(&first) {
                    *sum += value - first;
                }
            }
            for (mean, first) in means.iter_mut().zip(&first) {
                *mean = first + *mean / self.rows() as f64;
            }
        });
        Error::check_finite("a mean", &means)?;
        Ok(means)
    }

    /// Deviations have divisor N, and are 0 exactly for the constant columns.
    pub(crate) fn means_and_deviations(&self) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let (means, deviations) = match self.to_sparse()? {
            Some(sparse) => sparse.means_and_deviations()?,
            None => {
                let means = self.means()?;
                let deviations = self.centered_at(&means)?.root_mean_squares()?;
                (means, deviations)
            }
        };
        Error::check_finite("a standard deviation", &deviations)?;
        Ok((means, deviations))
    }

    fn root_mean_squares(&self) -> Result<Vec<f64>, Error> {
        let mut roots = zeros(self.cols())?;
        let strips = roots.par_chunks_mut(STRIP).zip(ranges(self.cols(), STRIP));
        strips.for_each(|(roots, cols)| {
            let mut values = vec![0.0; cols.len()];
            for row in 0..self.rows() {
                self.read(row, cols.clone(), &mut values);
                roots
                    .iter_mut()
                    .zip(&values)
                    .for_each(|(sum, value)| *sum += value * value);
            }
            for (root, col) in roots.iter_mut().zip(cols) {
                let column = (0..self.rows()).map(|row| {
                    let mut value = [0.0];
                    self.read(row, col..col + 1, &mut value);
                    value[0]
                });
                *root = norm(*root, column) / (self.rows() as f64).sqrt();
            }
        });
        Ok(roots)
    }
}

impl Sparse {
    fn means_and_deviations(&self) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let rows = self.stored.rows() as f64;
        let columns = self.stored.transpose()?;
        let (mut means, mut deviations) = (zeros(columns.rows())?, zeros(columns.rows())?);
        for col in 0..columns.rows() {
            let values = columns.row(col).1;
            let absent = rows - values.len() as f64;
            let first = if absent == 0.0 { values[0] } else { 0.0 };
            let mean = first + values.iter().map(|value| value - first).sum::<f64>() / rows;
            let centered = values
                .iter()
                .map(|value| value - mean)
                .chain([mean * absent.sqrt()]);
            let squares = centered.clone().map(|value| value * value).sum();
            deviations[col] = norm(squares, centered) / rows.sqrt();
            means[col] = mean - self.offset.as_ref().map_or(0.0, |offset| offset[col]);
        }
        Ok((means, deviations))
    }
}

/// The root of `squares`, the sum of the squared `values`, unless that overflowed or underflowed.
fn norm(squares: f64, values: impl Iterator<Item = f64>) -> f64 {
    if (1e-280..f64::INFINITY).contains(&squares) {
        return squares.sqrt();
    }
    values.filter(|&value| value != 0.0).fold(0.0, f64::hypot)
}
