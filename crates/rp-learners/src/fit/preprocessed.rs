//! Any learner, after any steps.

use rp_core::Family;

use super::run::Run;
use super::train::Train;
use crate::data::Data;
use crate::model::Rule;
use crate::{Error, Preprocessing};

/// A learner that sees the rows after some steps. See [`Preprocessing::before`].
#[derive(Clone, Debug, PartialEq)]
pub struct Preprocessed<L> {
    pub(super) steps: Preprocessing,
    pub(crate) learner: L,
}

impl<Y: ?Sized, L: Train<Y>> Train<Y> for Preprocessed<L> {
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
        let Preprocessing {
            k, family, seed, ..
        } = self.steps;
        if let Some(k) = k {
            run.parameter("k", k);
            run.matrices(family, seed);
        }
        let rule = self.learner.train_after(&self.steps, x, y, run)?;
        run.report.k = k.or(run.report.k);
        Ok(rule)
    }

    fn ignores_empty_columns(&self) -> bool {
        false
    }

    fn fills_gaps(&self) -> bool {
        let has_no_steps = !self.steps.learns()
            && self.steps.k.is_none()
            && self.steps.transforms.iter().all(Vec::is_empty);
        self.steps.impute || (has_no_steps && self.learner.fills_gaps())
    }
}

/// A learner that sees only a random projection of the rows, whose family and seed can still be set.
/// See [`compressive`](crate::Learner::compressive).
#[derive(Clone, Debug, PartialEq)]
pub struct Compressive<L>(pub(crate) Preprocessed<L>);

impl<L> Compressive<L> {
    /// The kind of random matrix; Gaussian by default.
    #[must_use]
    pub fn family(mut self, family: Family) -> Self {
        self.0.steps.family = family;
        self
    }

    /// The projection's seed; 0 by default.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.steps.seed = seed;
        self
    }
}

impl<Y: ?Sized, L: Train<Y>> Train<Y> for Compressive<L> {
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
        self.0.train(x, y, run)
    }

    fn ignores_empty_columns(&self) -> bool {
        false
    }
}
