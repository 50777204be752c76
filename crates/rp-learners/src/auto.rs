//! The default classifier.

use crate::classes::Classes;
use crate::data::Data;
use crate::discriminant::tuned_ensemble;
use crate::learner::Train;
use crate::model::Rule;
use crate::report::Run;
use crate::{Classify, Error, Learner};

/// A linear classifier that tunes itself on the training rows, and reports what it chose.
///
/// It is the converged [`Ensemble`](crate::Ensemble), with k and a weighting of the features chosen
/// by 5-fold cross-validation. Everything that uses labels is recomputed in each fold.
///
/// It scales nothing: add [`standardized`](Learner::standardized) if the features' units differ.
#[derive(Clone, Debug, Default)]
pub struct Auto {
    balanced: bool,
    seed: u64,
}

impl Auto {
    /// Aims at the least error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Aims at the least balanced error, in which a rare class counts as much as a common one.
    #[must_use]
    pub fn balanced(self, balanced: bool) -> Self {
        Self { balanced, ..self }
    }

    /// The seed of the folds; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl Learner for Auto {
    fn name(&self) -> &'static str {
        "auto"
    }
}

impl Classify for Auto {}

impl Train<Classes> for Auto {
    fn train(&self, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Rule, Error> {
        run.setting("balanced", self.balanced);
        tuned_ensemble(x, y, self.balanced, self.seed, run).map(Rule::Linear)
    }
}
