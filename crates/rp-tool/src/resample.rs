//! Testing a learner on splits, with any gaps filled from each split's training rows.

use anyhow::Result;
use rp_data::{MeanImputer, Values};
use rp_learners::{Classify, Evaluation, Model, Note, Regress, RegressionEvaluation, Split};

use crate::console::Console;
use crate::progress::Bar;
use crate::task::pick;

/// One sample and its splits, on which learners are compared.
pub(crate) struct Trial<'a> {
    pub(crate) values: &'a Values,
    pub(crate) splits: &'a [Split],
    /// Whether `values` may hold NaN.
    pub(crate) imputes: bool,
    pub(crate) console: &'a Console,
}

impl Trial<'_> {
    pub(crate) fn classify(
        &self,
        learner: &impl Classify,
        labels: &[String],
    ) -> Result<Evaluation> {
        let (bar, mut warnings) = (self.console.bar(learner.name()), Vec::new());
        let evaluation = if self.imputes {
            let predicted = self.on_filled(&bar, |rows, train, test| {
                let seen = pick(labels, rows);
                if seen.iter().all(|label| *label == seen[0]) {
                    return Ok(vec![seen[0].clone(); test.rows()]);
                }
                let model = learner.fit(train.samples(), &seen)?;
                keep_warnings(&mut warnings, &model);
                Ok(model.predict(test.samples())?)
            })?;
            Evaluation::from_predictions(&predicted, labels, self.splits)?
        } else {
            let x = self.values.samples();
            Evaluation::run_with_progress(learner, x, labels, self.splits, |at| {
                bar.count(at.done, at.total)
            })?
        };
        drop(bar);
        self.warn(learner.name(), warnings.iter().chain(evaluation.warnings()));
        Ok(evaluation)
    }

    pub(crate) fn regress(
        &self,
        learner: &impl Regress,
        targets: &[f64],
    ) -> Result<RegressionEvaluation> {
        let (bar, mut warnings) = (self.console.bar(learner.name()), Vec::new());
        let evaluation = if self.imputes {
            let predicted = self.on_filled(&bar, |rows, train, test| {
                let model = learner.fit(train.samples(), &pick(targets, rows))?;
                keep_warnings(&mut warnings, &model);
                Ok(model.predict(test.samples())?)
            })?;
            RegressionEvaluation::from_predictions(&predicted, targets, self.splits)?
        } else {
            let x = self.values.samples();
            RegressionEvaluation::run_with_progress(learner, x, targets, self.splits, |at| {
                bar.count(at.done, at.total)
            })?
        };
        drop(bar);
        self.warn(learner.name(), warnings.iter().chain(evaluation.warnings()));
        Ok(evaluation)
    }

    /// Calls `predict` with each split's training row numbers, training rows and test rows.
    fn on_filled<T>(
        &self,
        bar: &Bar,
        mut predict: impl FnMut(&[usize], &Values, &Values) -> Result<T>,
    ) -> Result<Vec<T>> {
        let on_split = |(done, split): (usize, &Split)| {
            bar.count(done, self.splits.len());
            let imputer = MeanImputer::fit(self.values.samples(), split.train())?;
            let mut train = self.values.select_rows(split.train())?;
            let mut test = self.values.select_rows(split.test())?;
            imputer.fill(&mut train)?;
            imputer.fill(&mut test)?;
            predict(split.train(), &train, &test)
        };
        self.splits.iter().enumerate().map(on_split).collect()
    }

    fn warn<'n>(&self, learner: &str, warnings: impl Iterator<Item = &'n Note>) {
        warnings.for_each(|warning| self.console.warn(format!("{learner}: {warning}")));
    }
}

/// Keeps the first warning of each kind.
fn keep_warnings(kept: &mut Vec<Note>, model: &Model) {
    use std::mem::discriminant as kind;
    for note in model.report().notes.iter().filter(|note| note.is_warning()) {
        if kept.iter().all(|old| kind(old) != kind(note)) {
            kept.push(note.clone());
        }
    }
}
