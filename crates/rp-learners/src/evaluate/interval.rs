//! 95% intervals for an error that was found by resampling.
//!
//! The spread between splits is no guide on a small sample: they share their rows, and it is often
//! zero. These count the independent rows or groups instead. They are no theorems.

use rp_theory::certificate::holdout;
use rp_theory::{Delta, SampleSize};

use crate::Error;
use crate::numeric::student_quantile;

const LEVEL: f64 = 0.05;
/// The normal quantile for that level.
const Z: f64 = 1.96;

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

/// Student's, for the logarithm of the mean square. `squares` has each group's mean squared error, and they
/// count as so many `units`.
///
/// Their spread counts as no less than that of normal residuals, since a few seldom show their tail. A
/// sample that misses the tail has a low mean and a low spread at once, so the upper end has the first
/// term of the Cornish–Fisher expansion too.
pub(super) fn of_rmse(rmse: f64, squares: &[f64], units: usize) -> [f64; 2] {
    let (count, units) = (squares.len() as f64, units as f64);
    let mean: f64 = squares.iter().map(|square| square / count).sum();
    let sum = |power| {
        squares
            .iter()
            .map(|square| (square / mean - 1.0).powi(power))
            .sum::<f64>()
    };
    let variance = sum(2) / (count - 1.0).max(1.0);
    // `max` also takes NaN to the limit.
    let (spread, skewness) = (
        variance.max(2.0),
        (sum(3) / count / variance.powf(1.5)).max(0.0),
    );
    let t = student_quantile((units - 1.0).max(1.0), LEVEL);
    let reach = |t: f64| (t * (spread / units).sqrt() / 2.0).exp();
    [
        rmse / reach(t),
        rmse * reach(t + skewness * (2.0 * Z * Z + 1.0) / (6.0 * units.sqrt())),
    ]
}
