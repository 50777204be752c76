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
    /// `measured` is what [`Self::measure`] gives for `x`, if that is at hand.
    pub(crate) fn of(rule: &Rule, x: &Data<'_>, measured: Option<Self>) -> Result<Self, Error> {
        let (transforms, rest) = rule.steps.split_at(rule.feature_steps());
        let wants_means = !matches!(rule.steps.first(), Some(Step::Impute(_) | Step::Scale(_)));
        let wants_deviations =
            rule.is_linear_from(transforms.len()) && !matches!(rest, [Step::Scale(_), ..]);
        let raw = match wants_means {
            true => measured.map_or_else(|| Self::measure(x), Ok)?,
            false => Self::default(),
        };
        let deviations = match (wants_deviations, transforms) {
            (false, _) => None,
            (true, []) => raw.deviations,
            (true, _) => Self::measure(&apply_all(transforms, x)?)?.deviations,
        };
        Ok(Self {
            means: raw.means,
            deviations,
        })
    }

    /// Values too large to have moments are no reason to refuse a model that was fitted to them.
    pub(crate) fn measure(x: &Data<'_>) -> Result<Self, Error> {
        let in_two_passes =
            || Moments::of(x).map(|moments| [moments.column_means(), moments.column_deviations()]);
        match x.sparse_moments().map_or_else(in_two_passes, Ok) {
            Err(Error::Overflow { .. }) => Ok(Self::default()),
            moments => moments.map(|[means, deviations]| Self {
                means: Some(means),
                deviations: Some(deviations),
            }),
        }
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
