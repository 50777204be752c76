//! Checks that several of the results share.

use crate::error::in_range;
use crate::{Dim, Error, SampleSize};

/// M = N(N − 1)/2.
pub(crate) fn pairs(points: SampleSize) -> Result<f64, Error> {
    let n = points.real();
    in_range(n >= 2.0, "the number of points", "at least 2", n)?;
    Ok(0.5 * n * (n - 1.0))
}

pub(super) fn needed_by_srht(features: Option<Dim>) -> Result<Dim, Error> {
    features.ok_or_else(|| Error::Hypothesis {
        needs: "the number of features for the srht family",
        got: "none was given".into(),
    })
}
