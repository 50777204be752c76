//! The losses of the SVM.

use std::fmt;

/// What an [`Svm`](crate::Svm) pays for a row of margin m.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// max(0, 1 − m).
    #[default]
    Hinge,
    /// max(0, 1 − m)².
    SquaredHinge,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hinge => "hinge",
            Self::SquaredHinge => "squared-hinge",
        })
    }
}
