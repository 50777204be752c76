//! 95% intervals for an error that was found by resampling.
//!
//! The spread between splits is no guide on a small sample: they share their rows, and it is often
//! zero. These count the independent rows or groups instead. They are no theorems.

use rp_theory::certificate::holdout;
use rp_theory::{Delta, SampleSize};

use crate::Error;
use crate::numeric::student_quantile;

const LEVEL: f64 = 0.05;

/// Clopper and Pearson's, for round(error × units) errors.
pub(super) fn of_error(error: f64, units: usize) -> Result<[f64; 2], Error> {
    let (size, tail) = (SampleSize::new(units)?, Delta::new(LEVEL / 2.0)?);
    let errors = ((error * units as f64).round() as usize).min(units);
    let upper = |count| holdout(size, count, tail).map(|bound| bound.value());
    Ok([
        (1.0 - upper(units - errors)?).min(error),
        upper(errors)?.max(error),
    ])
}

/// Student's, for the logarithm of the mean square. `squares` has each unit's mean squared error. Their
/// spread counts as no less than that of normal residuals, since a few seldom show their tail.
pub(super) fn of_rmse(rmse: f64, squares: &[f64]) -> [f64; 2] {
    let (units, freedom) = (squares.len() as f64, (squares.len() as f64 - 1.0).max(1.0));
    let mean: f64 = squares.iter().map(|square| square / units).sum();
    let variance = squares
        .iter()
        .map(|square| (square / mean - 1.0).powi(2))
        .sum::<f64>()
        / freedom;
    let reach = (student_quantile(freedom, LEVEL) * (variance.max(2.0) / units).sqrt() / 2.0).exp();
    [rmse / reach, rmse * reach]
}
