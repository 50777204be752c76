//! Any learner, after any projection.

use rp_core::Family;

use super::run::Run;
use super::train::Train;
use crate::Error;
use crate::data::{Data, checked_projection};
use crate::model::Rule;

/// A learner that sees only a random projection of the rows. See [`Learner::compressive`].
///
/// The model keeps the projection's description and takes rows of the original width. k may be
/// up to that width, or up to 65,536 if that is more.
#[derive(Clone, Debug, PartialEq)]
pub struct Compressive<L> {
    pub(crate) learner: L,
    k: usize,
    family: Family,
    seed: u64,
}

impl<L> Compressive<L> {
    pub(crate) fn new(learner: L, k: usize) -> Self {
        Self {
            learner,
            k,
            family: Family::default(),
            seed: 0,
        }
    }

    /// The kind of random matrix; Gaussian by default.
    #[must_use]
    pub fn family(self, family: Family) -> Self {
        Self { family, ..self }
    }

    /// The projection's seed; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl<Y: ?Sized, L: Train<Y>> Train<Y> for Compressive<L> {
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
        let projection = checked_projection(self.family, self.k, x.cols(), self.seed)?;
        let rule = self.learner.train_compressive(x, projection, y, run)?;
        run.report.k = Some(self.k);
        Ok(rule)
    }
}
