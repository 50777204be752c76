//! Distances between rows.

use std::fmt;

/// How far apart two rows are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// ‖a − b‖.
    #[default]
    Euclidean,
    /// 1 − cos∠(a, b). A zero row is at distance 1 from every row. Angles below about 10⁻⁷ are
    /// lost to rounding, so rows that close are in no particular order.
    Cosine,
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Euclidean => "euclidean",
            Self::Cosine => "cosine",
        })
    }
}
