//! The default classifier.

mod svm;

use crate::data::{Classes, Data};
use crate::evaluate::CrossValidation;
use crate::fit::{Run, Sealed, Train};
use crate::learners::discriminant::blended_ensemble;
use crate::model::Rule;
use crate::{Classify, Error, Learner};

/// Beyond both of these, the eigendecompositions of all the folds would take minutes.
const MOST_ROWS: usize = 2000;
const MOST_FEATURES: usize = 1000;

/// A linear classifier that tunes itself on the training rows, and reports what it chose.
///
/// **Wide data** (no more rows than features, and at most 2,000) gets a blend of 15 converged
/// [`Ensemble`](crate::Ensemble)s: five values of k, under three weightings of the features. In
/// 5-fold cross-validation each has its thresholds set, and its share of the blend divided by e² for
/// each mistake. Everything that uses labels is recomputed in each fold.
///
/// **Tall data** gets that blend or an [`Svm`](crate::Svm) with the squared hinge and a tuned cost,
/// whichever does better on the same folds. Past both 2,000 rows and 1,000 features, any data gets
/// the SVM.
///
/// The report's `out-of-fold error` comes from the rows that did the tuning, so it is a little
/// optimistic; [`Evaluation`](crate::Evaluation) is not.
///
/// It takes at most 1,000 classes. It scales nothing: add [`standardized`](Learner::standardized)
/// if the features' units differ.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Auto(CrossValidation);

impl Auto {
    /// Aims at the least error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Aims at the least balanced error, in which a rare class counts as much as a common one.
    #[must_use]
    pub fn balanced(self, balanced: bool) -> Self {
        Self(CrossValidation { balanced, ..self.0 })
    }

    /// The seed of the folds; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self(CrossValidation { seed, ..self.0 })
    }
}

impl Sealed for Auto {}

impl Learner for Auto {
    fn name(&self) -> &'static str {
        "auto"
    }
}

impl Classify for Auto {}

impl Train<Classes> for Auto {
    fn train(&self, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Rule, Error> {
        run.parameter("balanced", self.0.balanced);
        run.parameter("seed", self.0.seed);
        run.setting("balanced", self.0.balanced);
        let (rows, cols) = (x.rows(), x.cols());
        if rows > MOST_ROWS && cols > MOST_FEATURES {
            return Ok(Rule::from(svm::tuned(x, y, self.0, run)?.0));
        }
        let mut rival = run.inner();
        rival.report = run.report.clone();
        let (blend, blend_scores) = blended_ensemble(x, y, self.0, run)?;
        if rows > cols {
            let (svm, svm_scores) = svm::tuned(x, y, self.0, &mut rival)?;
            if svm_scores.beats(&blend_scores) {
                run.report = rival.report;
                return Ok(Rule::from(svm));
            }
        }
        Ok(Rule::from(blend))
    }
}
