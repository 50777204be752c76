//! Whether a new row is like the training rows.

use crate::data::Data;
use crate::{Error, Scaler};

/// Fewer rows say too little of what is typical.
const LEAST_ROWS: usize = 8;
/// A row may lie this many times as far out as the furthest training row.
pub(super) const MARGIN: f64 = 1.5;
/// Two training rows, and one in this many more, may be mistakes. They count as at most this many times
/// as far out as the next.
const MISTAKES: usize = 200;
const WILD: f64 = 2.0;
/// With less of its variance left in the other rows, a feature varies in one row alone.
const ALONE: f64 = 1e-9;

/// Limits for a row as its transforms leave it. A new row from the same source seldom fails
/// one, unless its tails are very heavy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Typical {
    /// Of Σ|z|, over the standardised features.
    pub(crate) most_distance: f64,
    /// Of Σ|x|. An empty row, or the logarithms of skewed values, can lie near the mean.
    pub(crate) least_size: f64,
}

impl Typical {
    /// `scaler` has the moments of these rows. `None` if they are too few or too large.
    pub(super) fn measure(x: &Data<'_>, scaler: &Scaler) -> Result<Option<Self>, Error> {
        if x.rows() < LEAST_ROWS {
            return Ok(None);
        }
        let rows = x.rows() as f64;
        let (distances, sizes) = rayon::join(
            || scaler.apply(x)?.row_sums(|z| left_out(z, rows)),
            || x.row_sums(f64::abs),
        );
        let typical = Self {
            most_distance: most_distance(distances?),
            least_size: 0.5 * as_far_below(sizes?),
        };
        Ok(
            (typical.most_distance.is_normal() && typical.least_size.is_finite())
                .then_some(typical),
        )
    }

    /// The numbers of the rows that pass a limit.
    pub(super) fn unusual_rows(&self, x: &Data<'_>, scaler: &Scaler) -> Result<Vec<usize>, Error> {
        let (distances, sizes) = (scaler.apply(x)?.row_sums(f64::abs)?, x.row_sums(f64::abs)?);
        let is_typical =
            |row: &usize| distances[*row] <= self.most_distance && sizes[*row] >= self.least_size;
        Ok((0..x.rows()).filter(|row| !is_typical(row)).collect())
    }
}

/// |z| for one of so many training rows, measured without itself, since it inflates the deviation.
#[inline(always)]
pub(super) fn left_out(z: f64, rows: f64) -> f64 {
    let rest = (rows - 1.0 - z * z) * rows.recip();
    // With no branch, this vectorises.
    f64::from(rest > ALONE) * z.abs() / rest.max(ALONE).sqrt()
}

/// The limit for a new row, from the distances of at least three training rows.
fn most_distance(mut distances: Vec<f64>) -> f64 {
    let furthest = distances.iter().copied().fold(0.0, f64::max);
    let mistakes = 2 + distances.len() / MISTAKES;
    let sound = *distances
        .select_nth_unstable_by(mistakes, |a, b| b.total_cmp(a))
        .1;
    MARGIN * furthest.min(WILD * sound)
}

/// As far below the least as that is below the median, in ratio; or 0 unless all are positive.
pub(super) fn as_far_below(mut sizes: Vec<f64>) -> f64 {
    let (least, middle) = (
        sizes.iter().copied().fold(f64::INFINITY, f64::min),
        sizes.len() / 2,
    );
    let median = *sizes.select_nth_unstable_by(middle, f64::total_cmp).1;
    if least > 0.0 {
        least * (least / median)
    } else {
        0.0
    }
}
