//! Standardisation, learnt on training rows.

use rp_core::{AnySamples, Matrix};

use crate::data::Data;
use crate::learner::{Sealed, Train};
use crate::model::Rule;
use crate::report::Run;
use crate::{Classify, Error, Learner, Regress};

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
    /// Measures a sample. To make this part of a model, use [`Learner::standardized`].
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

/// A learner that sees standardised features. See [`Learner::standardized`] and [`Scaler`].
///
/// The input is not copied, and sparse input stays sparse.
#[derive(Clone, Debug, PartialEq)]
pub struct Standardized<L>(L);

impl<L> Standardized<L> {
    pub(crate) fn new(learner: L) -> Self {
        Self(learner)
    }
}

impl<L> Sealed for Standardized<L> {}

impl<L: Learner> Learner for Standardized<L> {
    fn name(&self) -> &'static str {
        self.0.name()
    }
}

impl<Y: ?Sized, L: Train<Y>> Train<Y> for Standardized<L> {
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
        let scaler = Scaler::of(x)?;
        let rule = self.0.train(&scaler.apply(x)?, y, run)?;
        Ok(Rule::Scaled(scaler, Box::new(rule)))
    }
}

impl<L: Classify> Classify for Standardized<L> {}
impl<L: Regress> Regress for Standardized<L> {}
