//! The default regressor.

use super::probe::{choose_steps, record_given};
use super::ridges::blend;
use crate::data::Data;
use crate::fit::{Run, Sealed, Train};
use crate::learners::least_squares::fit_centered;
use crate::model::Rule;
use crate::numeric::vector::largest_magnitude;
use crate::steps::Step;
use crate::{Error, Learner, Preprocessing, Regress};

/// A linear regressor that tunes itself on the training rows, and reports what it chose.
///
/// It chooses a transform as [`Auto`](crate::Auto) does. It then blends ridge regressions, at
/// half-decade steps of the penalty, on the standardised features and on the features in their own
/// units, which suit spectra better. Each counts for less as its leave-one-out error grows, which is
/// taken two standard errors high. Past
/// 2,000 rows and 2,000 features, the errors are those on a fifth of the rows. [`Groups`](crate::Groups)
/// are left out whole. The same residuals give its [`intervals`](crate::Regressor::intervals).
///
/// A [`Preprocessing`] before it fixes whichever of the transforms and the scaling it sets.
///
/// ```
/// use rp_learners::{AutoRegressor, Matrix, Regress};
///
/// // 30 spectra of 200 channels, with one band whose height is the target.
/// let y = Vec::from_iter((0..30).map(|row| f64::from(row * 7 % 30)));
/// let x = Matrix::from_fn(30, 200, |i, j| {
///     y[i] * (-(j as f64 / 10.0 - 8.0).powi(2)).exp() + ((200 * i + j).pow(2) as f64).sin()
/// })?;
/// let model = AutoRegressor::new().fit(x.view().slice_rows(0..29)?, &y[..29])?;
/// assert!((model.predict(&x)?[29] - y[29]).abs() < 1.0);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AutoRegressor;

impl AutoRegressor {
    /// It has nothing to set.
    pub fn new() -> Self {
        Self
    }
}

impl Sealed for AutoRegressor {}

impl Learner for AutoRegressor {
    fn name(&self) -> &'static str {
        "auto"
    }
}

impl Regress for AutoRegressor {}

impl Train<[f64]> for AutoRegressor {
    fn train(&self, x: &Data<'_>, y: &[f64], run: &mut Run<'_>) -> Result<Rule, Error> {
        self.train_after(&Preprocessing::new(), x, y, run)
    }

    fn train_after(
        &self,
        asked: &Preprocessing,
        x: &Data<'_>,
        y: &[f64],
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        record_given(asked, run);
        let chosen = choose_steps(asked, (x, y), asked.k.is_none(), run)?;
        let blends = chosen.standardize.is_none();
        let (steps, x) = chosen
            .clone()
            .standardize(chosen.standardize.unwrap_or(true))
            .fit_steps(x)?;
        let (x, occupied) = x.narrowed()?;
        // The features' own units come back by undoing the scaling, so the blend is one linear head.
        let deviations = match steps.last() {
            Some(Step::Scale(scaler)) if blends => {
                let factors = occupied.as_ref().map_or_else(
                    || scaler.factors.clone(),
                    |occupied| occupied.pick(&scaler.factors),
                );
                let mut deviations = Vec::from_iter(
                    factors
                        .iter()
                        .map(|&factor| if factor > 0.0 { factor.recip() } else { 0.0 }),
                );
                let largest = largest_magnitude(&deviations).max(f64::MIN_POSITIVE);
                deviations
                    .iter_mut()
                    .for_each(|deviation| *deviation /= largest);
                Some(deviations)
            }
            _ => None,
        };
        let head = fit_centered(true, &x.without_origin(), y, |x, y| {
            blend(x, y, deviations.as_deref(), run)
        })?;
        Ok(Rule { occupied, ..head }.after(steps))
    }

    fn ignores_empty_columns(&self) -> bool {
        false
    }
}
