//! Filling missing values.

use std::collections::BTreeMap;

use crate::Error;
use crate::data::{ColumnValues, Data};

/// Replaces NaN by the mean that its feature has in the training rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Imputer {
    pub(crate) means: ColumnValues,
    /// Whether the training rows had gaps, so that the means entered the fit.
    pub(crate) filled: bool,
}

/// One column's gaps, and the number and the mean of its other non-zeros.
#[derive(Clone, Default, PartialEq)]
struct Tally {
    gaps: f64,
    count: f64,
    mean: f64,
}

impl Imputer {
    /// An entry that sparse input leaves out is 0, and so is the mean of a column of gaps.
    pub(super) fn fit<'a, E: From<Error>>(
        parts: impl Iterator<Item = Result<Data<'a>, E>>,
    ) -> Result<Self, E> {
        let (mut rows, mut tallies) = (0.0, BTreeMap::new());
        for part in parts {
            let part = part?;
            rows += part.rows() as f64;
            part.tally_columns(&mut tallies, Tally::add)?;
        }
        let mean = |tally: &Tally| tally.mean * (tally.count / (rows - tally.gaps).max(1.0));
        Ok(Self {
            means: ColumnValues::new(tallies.iter().map(|(&col, tally)| (col, mean(tally))), 0.0),
            filled: tallies.values().any(|tally| tally.gaps > 0.0),
        })
    }

    pub(super) fn apply<'a>(&self, x: &Data<'a>) -> Result<Data<'a>, Error> {
        if !x.has_gaps() {
            return Ok(x.clone());
        }
        x.map_rows(|columns, values| {
            for (at, gap) in values
                .iter_mut()
                .enumerate()
                .filter(|(_, value)| value.is_nan())
            {
                *gap = self.means.get(columns.map_or(at, |columns| columns[at]));
            }
        })
    }
}

impl Tally {
    fn add(&mut self, value: f64) {
        if value.is_nan() {
            self.gaps += 1.0;
        } else {
            self.count += 1.0;
            // Exact for equal values, and finite for huge ones.
            self.mean += value / self.count - self.mean / self.count;
        }
    }
}
