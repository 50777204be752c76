//! Sparse signals from their projections.

mod factor;
mod path;

use std::sync::atomic::{AtomicUsize, Ordering};

use path::{Dictionary, Path};
use rayon::prelude::*;
use rp_core::{AnySamples, DenseView, Matrix, Projection};

use crate::data::Data;
use crate::numeric::vector::{largest_magnitude, normalize, scale};
use crate::numeric::{Eigen, Rows, product};
use crate::{Convergence, Error, Progress, Stop};

/// The relative residual and duality gap within which a problem counts as solved.
const TOLERANCE: f64 = 1e-8;
/// Rounding the measurements to `f32` would explain an entry of this share of the largest.
const NEGLIGIBLE: f64 = 1e-5;

/// Basis pursuit: the x of least ℓ₁ norm with Rx = y, or with ‖Rx − y‖ ≤ η.
///
/// The solver follows the lasso's path by homotopy, so its answer is exact up to rounding and has
/// true zeros. A step costs one pass over R, and a signal that can be recovered takes about as many
/// steps as it has non-zeros. R is held in memory as k × d values.
///
/// ```
/// use rp_learners::{BasisPursuit, DenseView, Family, Projection};
///
/// let mut signal = vec![0.0; 200];
/// (signal[3], signal[150]) = (2.0, -1.0);
/// let projection = Projection::new(Family::Gaussian, 30, 200, 1)?;
/// let measured = projection.apply(DenseView::row_major(&signal, 1, 200)?)?;
///
/// let recovery = BasisPursuit::new(&projection)?.recover(measured.as_slice())?;
/// assert!(recovery.recovered());
/// assert!(recovery.signal.iter().zip(&signal).all(|(a, b)| (a - b).abs() < 1e-12));
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BasisPursuit {
    dictionary: Dictionary,
    /// What the matrix was divided by, to keep its squares in range.
    size: f64,
    noise: f64,
    max_iterations: usize,
}

/// What [`BasisPursuit`] found for one vector of measurements.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recovery {
    /// The signal x.
    pub signal: Vec<f64>,
    /// ‖Rx − y‖.
    pub residual: f64,
    /// The objective is ‖x‖₁. The stop is [`Stop::Stalled`] if no signal gives these measurements,
    /// as can happen when the rows of R are dependent.
    pub convergence: Convergence,
    /// Whether it is sparse enough to be the only signal with these measurements.
    is_identified: bool,
}

impl Recovery {
    /// Whether the residual and the duality gap show, to 10⁻⁸, that the problem is solved.
    pub fn converged(&self) -> bool {
        self.convergence.stop == Stop::Converged
    }

    /// The non-zeros, less those that rounding the measurements to `f32` would explain: entries
    /// up to 10⁻⁵ of the largest.
    pub fn nonzeros(&self) -> usize {
        nonzeros(&self.signal)
    }

    /// Whether the solution is the signal that was measured, as far as that can be told.
    ///
    /// Any k measurements are explained by some k features. So a solution with nine tenths of k
    /// non-zeros or more shows that k was too small, or that the matrix is not the one that measured.
    /// An allowance for noise thins any solution, and then the limit is half of k. Nor is a solution
    /// the only one if another column of the matrix could stand in for one of its own, or is zero, as
    /// happens in the sparsest families.
    pub fn recovered(&self) -> bool {
        self.converged() && self.is_identified
    }
}

fn nonzeros(signal: &[f64]) -> usize {
    let floor = NEGLIGIBLE * largest_magnitude(signal);
    signal.iter().filter(|value| value.abs() > floor).count()
}

impl BasisPursuit {
    /// For measurements made by a projection.
    ///
    /// # Errors
    /// If its matrix does not fit in memory.
    pub fn new(projection: &Projection) -> Result<Self, Error> {
        Ok(Self::of(projection.to_matrix()?))
    }

    /// For measurements made by any matrix, with a row for each measurement.
    ///
    /// # Errors
    /// If it is empty or not finite.
    pub fn from_matrix<'a>(matrix: impl Into<AnySamples<'a>>) -> Result<Self, Error> {
        Ok(Self::of(Data::new(matrix.into())?.to_dense()?))
    }

    fn of(mut matrix: Matrix<f64>) -> Self {
        let size = largest_magnitude(matrix.as_slice()).max(f64::MIN_POSITIVE);
        scale(matrix.as_mut_slice(), size.recip());
        let max_iterations = 100 + 50 * matrix.rows();
        Self {
            dictionary: Dictionary::new(matrix),
            size,
            noise: 0.0,
            max_iterations,
        }
    }

    /// η, the Euclidean length that the noise in y may have; 0 by default.
    #[must_use]
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// The most changes of support; 50k + 100 by default, where 3k is seldom reached.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self {
            max_iterations,
            ..self
        }
    }

    /// Recovers one signal from its k measurements.
    ///
    /// # Errors
    /// If they are not k finite numbers, or the noise level is negative or not finite.
    pub fn recover(&self, measurements: &[f64]) -> Result<Recovery, Error> {
        self.check(DenseView::row_major(measurements, 1, measurements.len())?.into())?;
        self.solve(measurements)
    }

    /// Recovers a signal from each row of measurements, in parallel.
    ///
    /// # Errors
    /// As [`recover`](Self::recover).
    pub fn recover_rows<'a>(
        &self,
        measurements: impl Into<AnySamples<'a>>,
    ) -> Result<Vec<Recovery>, Error> {
        self.recover_rows_with_progress(measurements, |_| ())
    }

    /// As [`recover_rows`](Self::recover_rows), calling `progress` after each row, from any thread.
    ///
    /// # Errors
    /// As [`recover`](Self::recover).
    pub fn recover_rows_with_progress<'a>(
        &self,
        measurements: impl Into<AnySamples<'a>>,
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Vec<Recovery>, Error> {
        let rows = self.check(measurements.into())?.to_dense()?;
        let (finished, total) = (AtomicUsize::new(0), rows.rows());
        let solve = |row| {
            let recovery = self.solve(rows.at(row));
            progress(Progress::new(
                "rows",
                finished.fetch_add(1, Ordering::Relaxed) + 1,
                total,
            ));
            recovery
        };
        (0..total).into_par_iter().map(solve).collect()
    }

    fn check<'a>(&self, measurements: AnySamples<'a>) -> Result<Data<'a>, Error> {
        Error::check_non_negative("the noise level", self.noise)?;
        Data::with_width(measurements, self.dictionary.matrix.rows())
    }

    /// Whether an unused column lies in the span of those that are used, so that another signal with
    /// as few non-zeros has the same measurements. A column of zeros always does.
    fn has_substitute(&self, signal: &[f64]) -> Result<bool, Error> {
        let Dictionary { matrix, lengths } = &self.dictionary;
        let floor = NEGLIGIBLE * largest_magnitude(signal);
        let (used, unused): (Vec<_>, Vec<_>) =
            (0..signal.len()).partition(|&col| signal[col].abs() > floor);
        let mut spanned = vec![0.0; signal.len()];
        if !used.is_empty() && !unused.is_empty() {
            let columns = Matrix::from_fn(used.len(), matrix.rows(), |at, row| {
                matrix.at(row)[used[at]] / lengths[used[at]]
            })?;
            let axes = Eigen::new(&Data::of(&columns).gram()?, 0.0)?;
            let basis = product(axes.vectors.faer(), columns.faer())?;
            for (products, value) in product(basis.faer(), matrix.faer())?
                .each_row()
                .zip(&axes.values)
            {
                spanned
                    .iter_mut()
                    .zip(products)
                    .for_each(|(sum, product)| *sum += product * product / value);
            }
        }
        Ok(unused
            .iter()
            .any(|&col| spanned[col] >= (1.0 - TOLERANCE) * lengths[col] * lengths[col]))
    }

    fn solve(&self, measurements: &[f64]) -> Result<Recovery, Error> {
        let peak = largest_magnitude(measurements).max(f64::MIN_POSITIVE);
        let mut y: Vec<f64> = measurements.iter().map(|value| value / peak).collect();
        let length = peak * normalize(&mut y);
        if length <= self.noise {
            let (objective, gap) = (Some(0.0), Some(0.0));
            let convergence = Convergence {
                stop: Stop::Converged,
                iterations: 0,
                objective,
                gap,
            };
            let signal = vec![0.0; self.dictionary.matrix.cols()];
            return Ok(Recovery {
                is_identified: !self.has_substitute(&signal)?,
                signal,
                residual: length,
                convergence,
            });
        }
        let noise = self.noise / length;
        let mut end = Path::new(&self.dictionary, &y, noise).follow(self.max_iterations);
        let objective: f64 = end.signal.iter().map(|value| value.abs()).sum();
        let gap = (objective - end.lower_bound).max(0.0);
        let stop = match end.residual <= noise + TOLERANCE && gap <= TOLERANCE * objective {
            true => Stop::Converged,
            false if end.out_of_steps => Stop::IterationLimit,
            false => Stop::Stalled,
        };
        let unit = length / self.size;
        scale(&mut end.signal, unit);
        Error::check_finite("the recovered signal", &end.signal)?;
        let (objective, gap) = (Some(objective * unit), Some(gap * unit));
        let convergence = Convergence {
            stop,
            iterations: end.steps,
            objective,
            gap,
        };
        let (k, found) = (measurements.len(), nonzeros(&end.signal));
        let is_sparse = 2 * found <= k || (self.noise == 0.0 && 10 * found < 9 * k);
        Ok(Recovery {
            is_identified: (is_sparse || k >= end.signal.len())
                && !self.has_substitute(&end.signal)?,
            signal: end.signal,
            residual: end.residual * length,
            convergence,
        })
    }
}
