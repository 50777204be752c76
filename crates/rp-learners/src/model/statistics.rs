//! What a model remembers of its training rows, beyond what its steps hold.

use super::Rule;
use crate::Error;
use crate::data::{ColumnValues, Data, Occupied};
use crate::steps::{Moments, Step, apply_all};

/// Neither affects a score. Each is `None` if a step has it, or if it is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Statistics {
    /// Of each feature as it came in, to fill gaps in new rows on request.
    pub(crate) means: Option<ColumnValues>,
    /// Of each feature after the transforms, to compare weights by.
    pub(crate) deviations: Option<ColumnValues>,
}

impl Statistics {
    pub(crate) fn of(rule: &Rule, x: &Data<'_>) -> Result<Self, Error> {
        let (transforms, rest) = rule.steps.split_at(rule.feature_steps());
        let wants_means = !matches!(rule.steps.first(), Some(Step::Impute(_) | Step::Scale(_)));
        let wants_deviations =
            rule.is_linear_from(transforms.len()) && !matches!(rest, [Step::Scale(_), ..]);
        let raw = wants_means.then(|| measure(x)).transpose()?.flatten();
        let means = raw.as_ref().map(Moments::column_means);
        let transformed = match (wants_deviations, transforms) {
            (false, _) => None,
            (true, []) => raw,
            (true, _) => measure(&apply_all(transforms, x)?)?,
        };
        Ok(Self {
            means,
            deviations: transformed.as_ref().map(Moments::column_deviations),
        })
    }

    /// The columns that held values, if that is known and they are few.
    pub(crate) fn occupied(&self, features: usize) -> Option<Occupied> {
        let mut columns = self.deviations.as_ref()?.columns.clone();
        columns.extend(self.means.iter().flat_map(|means| &means.columns));
        columns.retain(|&column| column < features);
        columns.sort_unstable();
        columns.dedup();
        Occupied::if_few(columns, features)
    }
}

/// Values too large to have moments are no reason to refuse a model that was fitted to them.
fn measure(x: &Data<'_>) -> Result<Option<Moments>, Error> {
    match Moments::of(x) {
        Err(Error::Overflow { .. }) => Ok(None),
        moments => moments.map(Some),
    }
}
