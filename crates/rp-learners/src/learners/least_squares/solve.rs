//! The shortest w that minimises ‖Xw − y‖² + λ‖w‖².

use faer::MatRef;
use rp_core::Matrix;

use crate::data::Data;
use crate::fit::Run;
use crate::numeric::vector::{add_scaled, dot, largest_magnitude, norm, scale};
use crate::numeric::{Rows, Svd, Triangle, ranges};
use crate::{Convergence, Error, Stop};

/// The side of the largest triangle that is factorised.
const MAX_SIDE: usize = 3000;
/// Sparse input is factorised, a dense block at a time, only if N·d·min(N, d) is at most this.
const MAX_SPARSE_WORK: f64 = 1e10;
const MAX_ITERATIONS: usize = 5000;
/// Conjugate gradients stop when the gradient has fallen to this share of its first length.
const TOLERANCE: f64 = 1e-11;

/// What is done with each singular value.
#[derive(Clone, Copy)]
pub(crate) struct Shrinkage {
    pub(super) ridge: f64,
    /// Centring costs a dimension, whatever rounding leaves in it.
    pub(super) max_rank: usize,
    pub(super) terms: usize,
}

impl Shrinkage {
    /// For a triangle of this side that was merged from others. faer's QR of m rows drops what is
    /// below 16mε of a column, and the next merge would take the error that this leaves for rank.
    pub(crate) fn after_merging(self, side: usize) -> Self {
        let height = 2 * side + self.terms.min(1024);
        Self {
            terms: self.terms.max(16 * height),
            ..self
        }
    }

    pub(super) fn solve(
        self,
        x: &Data<'_>,
        y: &[f64],
        run: &mut Run<'_>,
    ) -> Result<Vec<f64>, Error> {
        let side = x.rows().min(x.cols());
        let work = x.rows() as f64 * x.cols() as f64 * side as f64;
        if side > MAX_SIDE || (x.is_sparse() && work > MAX_SPARSE_WORK) {
            self.iterate(x, y, run)
        } else if x.rows() >= x.cols() {
            self.solve_tall(x, y)
        } else {
            self.solve_wide(x, y)
        }
    }

    fn solve_tall(self, x: &Data<'_>, y: &[f64]) -> Result<Vec<f64>, Error> {
        let (cols, mut triangle) = (x.cols(), Triangle::new(x.cols() + 1)?);
        for rows in ranges(x.rows(), triangle.block_rows()) {
            let mut block = Matrix::zeros(rows.len(), cols + 1)?;
            for (values, row) in block.each_row_mut().zip(rows) {
                x.read(row, 0..cols, &mut values[..cols]);
                values[cols] = y[row];
            }
            triangle.absorb(block.faer())?;
        }
        self.solve_triangle(&triangle)
    }

    /// From the triangular factor of X with y as its last column.
    pub(crate) fn solve_triangle(self, triangle: &Triangle) -> Result<Vec<f64>, Error> {
        let cols = triangle.0.cols() - 1;
        let svd = self.decompose(triangle.0.faer().submatrix(0, 0, cols, cols))?;
        let rotated: Vec<f64> = (0..cols).map(|row| triangle.0.at(row)[cols]).collect();
        Ok(svd.filter(&svd.left, &rotated, |value| {
            (value + self.ridge / value).recip()
        }))
    }

    /// w = Xᵀ(RᵀR + λI)⁺y for the factor R of Xᵀ, which is as accurate as using Q (Paige 1973).
    fn solve_wide(self, x: &Data<'_>, y: &[f64]) -> Result<Vec<f64>, Error> {
        let mut triangle = Triangle::new(x.rows())?;
        for cols in ranges(x.cols(), triangle.block_rows()) {
            triangle.absorb(x.block(0..x.rows(), cols)?.faer().transpose())?;
        }
        let svd = self.decompose(triangle.0.faer())?;
        // One factor of the greatest value is held back, so that its square cannot overflow.
        let size = svd.values.first().copied().unwrap_or(1.0);
        let dual = svd.filter(&svd.right, y, |value| {
            size / value / (value + self.ridge / value)
        });
        let mut weights = transposed_times(x, dual)?;
        scale(&mut weights, size.recip());
        Ok(weights)
    }

    fn decompose(self, triangle: MatRef<'_, f64>) -> Result<Svd, Error> {
        let mut svd = Svd::new(triangle)?;
        svd.truncate(self.max_rank, self.terms);
        Ok(svd)
    }

    /// Conjugate gradients on the normal equations, which from zero tend to the shortest solution.
    fn iterate(self, x: &Data<'_>, y: &[f64], run: &mut Run<'_>) -> Result<Vec<f64>, Error> {
        let size = largest_magnitude(y).max(f64::MIN_POSITIVE);
        let mut residual: Vec<f64> = y.iter().map(|target| target / size).collect();
        let mut direction = transposed_times(x, residual.clone())?;
        let (mut weights, mut slope) = (vec![0.0; x.cols()], norm(&direction));
        let (goal, mut iterations) = (TOLERANCE * slope, 0);
        while slope > goal && iterations < MAX_ITERATIONS {
            let image = x
                .times(&Matrix::from_vec(direction.clone(), 1, x.cols())?)?
                .into_vec();
            let length =
                slope * slope / (dot(&image, &image) + self.ridge * dot(&direction, &direction));
            add_scaled(&mut weights, length, &direction);
            add_scaled(&mut residual, -length, &image);
            let mut descent = transposed_times(x, residual.clone())?;
            add_scaled(&mut descent, -self.ridge, &weights);
            let previous = std::mem::replace(&mut slope, norm(&descent));
            add_scaled(&mut descent, (slope / previous).powi(2), &direction);
            (direction, iterations) = (descent, iterations + 1);
            run.progress("iterations", iterations, MAX_ITERATIONS);
        }
        scale(&mut weights, size);
        let objective =
            dot(&residual, &residual) * size * size + self.ridge * dot(&weights, &weights);
        Error::check_finite("the objective", &[objective, slope])?;
        let stop = if slope <= goal {
            Stop::Converged
        } else {
            Stop::IterationLimit
        };
        run.solved(Convergence {
            stop,
            iterations,
            objective: Some(objective),
            gap: None,
        });
        Ok(weights)
    }
}

fn transposed_times(x: &Data<'_>, coefficients: Vec<f64>) -> Result<Vec<f64>, Error> {
    Ok(x.combine(&Matrix::from_vec(coefficients, 1, x.rows())?)?
        .into_vec())
}

#[cfg(test)]
mod tests {
    use rp_core::{Purpose, Stream};

    use super::*;

    #[test]
    fn conjugate_gradients_agree_with_the_factorisations() {
        for (rows, cols, ridge) in [(40, 12, 0.0), (12, 40, 0.0), (12, 40, 3.0), (40, 12, 3.0)] {
            let (mut x, mut y) = (Matrix::<f64>::zeros(rows, cols).unwrap(), vec![0.0; rows]);
            let mut stream = Stream::new(1, Purpose::Synthetic, 0);
            stream.fill_normal(x.as_mut_slice());
            stream.fill_normal(&mut y);
            let (x, run) = (Data::of(&x), &mut Run::silent());
            let shrinkage = Shrinkage {
                ridge,
                max_rank: rows,
                terms: 40,
            };
            let mut difference = shrinkage.iterate(&x, &y, run).unwrap();
            add_scaled(
                &mut difference,
                -1.0,
                &shrinkage.solve(&x, &y, run).unwrap(),
            );
            assert!(
                norm(&difference) < 1e-9,
                "{rows} × {cols}: {}",
                norm(&difference)
            );
        }
    }
}
