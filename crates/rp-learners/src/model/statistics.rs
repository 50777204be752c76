//! What a model remembers of its training rows, beyond what its steps hold.

use std::sync::Arc;

use super::{Influential, Rule, Typical};
use crate::data::{ColumnValues, Data, Occupied};
use crate::steps::{Moments, Step, apply_all};
use crate::{Error, Scaler};

/// None of it affects a score. Each part is `None` if it is held elsewhere, or is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Statistics {
    /// Of each feature before the transforms, to fill gaps in new rows on request.
    pub(crate) means: Option<ColumnValues>,
    /// The moments of each feature after the transforms, to compare weights and rows by.
    pub(crate) scaler: Option<Scaler>,
    /// The features' standard deviations, from a file that has those in place of the moments.
    pub(crate) deviations: Option<ColumnValues>,
    pub(crate) typical: Option<Typical>,
    pub(crate) influential: Option<Influential>,
}

impl Statistics {
    pub(crate) fn of(rule: &Rule, x: &Data<'_>) -> Result<Self, Error> {
        let means = match rule.steps.first() {
            Some(Step::Transform(_)) => {
                unless_too_large(Moments::of(x))?.map(|moments| moments.column_means())
            }
            _ => None,
        };
        let x = apply_all(&rule.steps[..rule.feature_steps()], x)?;
        let scaler = if rule.scaler().is_some() {
            None
        } else {
            measure(&x)?
        };
        let typical = rule
            .scaler()
            .or(scaler.as_ref())
            .map(|scaler| Typical::measure(&x, scaler));
        Ok(Self {
            means,
            typical: typical.transpose()?.flatten(),
            scaler,
            ..Self::default()
        })
    }

    /// For a rule with no steps, from these columns of its rows.
    pub(crate) fn of_narrowed(
        x: &Data<'_>,
        occupied: Option<Arc<Occupied>>,
    ) -> Result<Self, Error> {
        let Some(mut scaler) =
            unless_too_large(Moments::of_every_column(x).and_then(Moments::scaler))?
        else {
            return Ok(Self::default());
        };
        let typical = Typical::measure(x, &scaler)?;
        scaler.occupied = occupied;
        Ok(Self {
            scaler: Some(scaler),
            typical,
            ..Self::default()
        })
    }

    /// Only what ranking the features needs.
    pub(crate) fn for_ranking(rule: &Rule, x: &Data<'_>) -> Result<Self, Error> {
        let scaler = match rule.scaler() {
            Some(_) => None,
            None => measure(&apply_all(&rule.steps[..rule.feature_steps()], x)?)?,
        };
        Ok(Self {
            scaler,
            ..Self::default()
        })
    }
}

fn measure(x: &Data<'_>) -> Result<Option<Scaler>, Error> {
    unless_too_large(Moments::of(x).and_then(Moments::scaler))
}

/// Values too large to have moments are no reason to refuse a model that was fitted to them.
fn unless_too_large<T>(measured: Result<T, Error>) -> Result<Option<T>, Error> {
    match measured {
        Err(Error::Overflow { .. }) => Ok(None),
        measured => measured.map(Some),
    }
}
