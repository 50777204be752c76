//! Standardisation, learnt on training rows.

use rp_core::{AnySamples, Matrix};

use crate::Error;
use crate::data::Data;

/// The map x ↦ (x − mean) · factor that gives each feature of a sample mean 0 and variance 1.
///
/// The variance has divisor N. A feature is constant only if all its values are equal, and then
/// maps to 0; one that merely is tiny is scaled up like any other.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaler {
    pub(crate) means: Vec<f64>,
    pub(crate) factors: Vec<f64>,
}

impl Scaler {
    /// Measures a sample. To make this part of a model, use [`standardized`](crate::Learner::standardized).
    ///
    /// # Errors
    /// If `x` is empty or not finite.
    pub fn fit<'a>(x: impl Into<AnySamples<'a>>) -> Result<Self, Error> {
        Self::of(&Data::new(x.into())?)
    }

    pub(crate) fn of(x: &Data<'_>) -> Result<Self, Error> {
        let (means, mut factors) = x.means_and_deviations()?;
        for factor in factors.iter_mut().filter(|deviation| **deviation > 0.0) {
            *factor = factor.recip();
        }
        Error::check_finite("the reciprocal of a standard deviation", &factors)?;
        Ok(Self { means, factors })
    }

    /// The mean of each feature.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// One over the standard deviation of each feature, or 0 for a constant one.
    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    /// The standardised rows, which are dense even if `x` is not.
    ///
    /// # Errors
    /// If `x` is empty, not finite or of another width.
    pub fn transform<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Matrix<f64>, Error> {
        let rows = self
            .apply(&Data::with_width(x.into(), self.means.len())?)?
            .to_dense()?;
        Error::check_finite("a standardised value", rows.as_slice())?;
        Ok(rows)
    }

    pub(crate) fn apply<'a>(&self, x: &Data<'a>) -> Result<Data<'a>, Error> {
        x.centered_at(&self.means)?.scaled_by(&self.factors)
    }
}
