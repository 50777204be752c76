//! Any learner, after standardisation.

use super::run::Run;
use super::train::Train;
use crate::data::Data;
use crate::model::Rule;
use crate::{Error, Scaler};

/// A learner that sees standardised features. See [`Learner::standardized`] and [`Scaler`].
///
/// The input is not copied, and sparse input stays sparse.
#[derive(Clone, Debug, PartialEq)]
pub struct Standardized<L>(pub(super) L);

impl<L> Standardized<L> {
    pub(crate) fn new(learner: L) -> Self {
        Self(learner)
    }
}

impl<Y: ?Sized, L: Train<Y>> Train<Y> for Standardized<L> {
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
        let scaler = Scaler::of(x)?;
        let rule = self.0.train(&scaler.apply(x)?, y, run)?;
        Ok(Rule::Scaled(scaler, Box::new(rule)))
    }
}
