//! The learners that `--learner` names.

use std::fmt;

use clap::ValueEnum;
use rp_learners::Task;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Kind {
    /// Chooses its transform and tunes itself, for classes or measurements
    Auto,
    /// Fisher discriminants in many random projections
    Ensemble,
    /// Fisher's linear discriminant
    Fld,
    /// Linear support vector machine
    Svm,
    /// Pocket perceptron
    Perceptron,
    /// The halfspace with the fewest training errors
    Erm,
    /// The halfspace least likely to err after a projection
    Flip,
    /// A vote of the nearest training rows
    Knn,
    /// Linear regression, for labels that are measurements
    LeastSquares,
}

impl Kind {
    /// Those that work in the data space unless `--k` projects first.
    pub(super) const COMPRESSIBLE: &[Self] = &[
        Self::Auto,
        Self::Fld,
        Self::Svm,
        Self::Perceptron,
        Self::Erm,
        Self::Knn,
        Self::LeastSquares,
    ];

    /// What it can learn, unless that is both.
    pub(super) fn task(self) -> Option<Task> {
        match self {
            Self::Auto => None,
            Self::LeastSquares => Some(Task::Regress),
            _ => Some(Task::Classify),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().expect("none is hidden").get_name())
    }
}
