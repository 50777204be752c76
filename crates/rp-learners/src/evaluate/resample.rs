//! The one loop that fits on each split's training rows and predicts its test rows.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::splits::{Split, check_splits};
use crate::data::{Classes, Data};
use crate::fit::{Run, Train, Watcher, fit_rule};
use crate::model::Rule;
use crate::steps::Step;
use crate::{Error, Note, Progress, Transform};

/// Classes or real values, one for each row.
pub(crate) trait Target: Sync {
    type Prediction: Send;

    /// Calls `fit` with the targets of the split's training rows, and predicts `test` by its rule.
    fn predict(
        &self,
        split: &Split,
        test: &Data<'_>,
        fit: impl FnOnce(&Self) -> Result<Rule, Error>,
    ) -> Result<Vec<Self::Prediction>, Error>;
}

impl Target for Classes {
    type Prediction = usize;

    fn predict(
        &self,
        split: &Split,
        test: &Data<'_>,
        fit: impl FnOnce(&Self) -> Result<Rule, Error>,
    ) -> Result<Vec<usize>, Error> {
        let (seen, ids) = self.select(&split.train);
        let predicted = match seen.count() {
            1 => vec![0; test.rows()],
            _ => fit(&seen)?.classify(test)?,
        };
        Ok(predicted.into_iter().map(|id| ids[id]).collect())
    }
}

impl Target for [f64] {
    type Prediction = f64;

    fn predict(
        &self,
        split: &Split,
        test: &Data<'_>,
        fit: impl FnOnce(&Self) -> Result<Rule, Error>,
    ) -> Result<Vec<f64>, Error> {
        let seen: Vec<f64> = split.train.iter().map(|&row| self[row]).collect();
        Ok(fit(&seen)?.scores(test)?.into_vec())
    }
}

/// What the fits had to say.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fits {
    /// The first of each kind.
    pub(super) warnings: Vec<Note>,
    /// How many had each list of transforms.
    pub(super) transforms: BTreeMap<String, usize>,
}

/// With the predictions for each split's test rows.
type Resampled<P> = (Vec<Vec<P>>, Fits);

pub(super) fn resample<Y: Target + ?Sized>(
    learner: &(impl Train<Y> + Sync + ?Sized),
    x: &Data<'_>,
    y: &Y,
    splits: &[Split],
    watcher: Watcher<'_>,
) -> Result<Resampled<Y::Prediction>, Error> {
    check_splits(splits, x.rows())?;
    let outcomes = on_each(splits, watcher, |_, split| {
        let (mut run, mut transforms) = (Run::silent(), Vec::new());
        let fit = |y: &Y| {
            let rule = fit_rule(learner, &x.select(&split.train), y, &mut run)?;
            transforms.extend(
                rule.steps
                    .iter()
                    .filter_map(Step::transform)
                    .map(Transform::name),
            );
            Ok(rule)
        };
        let predicted = y.predict(split, &x.select(&split.test), fit)?;
        Ok((predicted, run.report.notes, transforms.join(",")))
    })?;
    let (predicted, notes, lists): (Vec<_>, Vec<_>, Vec<_>) = outcomes.into_iter().collect();
    let mut transforms = BTreeMap::new();
    for list in lists {
        *transforms
            .entry(if list.is_empty() {
                "none".to_owned()
            } else {
                list
            })
            .or_default() += 1;
    }
    Ok((
        predicted,
        Fits {
            warnings: Note::distinct_warnings(notes),
            transforms,
        },
    ))
}

/// Runs `work` on the splits, with their numbers, in parallel. Of several errors, the earliest
/// split's is returned.
pub(crate) fn on_each<T: Send>(
    splits: &[Split],
    watcher: Watcher<'_>,
    work: impl Fn(usize, &Split) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let (done, first_failed) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    let attempt = |(index, split)| {
        if index > first_failed.load(Ordering::Relaxed) {
            return None;
        }
        let outcome = work(index, split).inspect_err(|_| {
            first_failed.fetch_min(index, Ordering::Relaxed);
        });
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        watcher(Progress::new("splits", done, splits.len()));
        Some(outcome)
    };
    let outcomes: Vec<_> = splits.par_iter().enumerate().filter_map(attempt).collect();
    outcomes.into_iter().collect()
}
