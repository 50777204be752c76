//! The test error of a classifier over many splits.

use std::collections::HashMap;
use std::hash::Hash;

use rp_core::AnySamples;

use super::resample::{Fits, resample};
use super::splits::{check_predictions, check_splits};
use crate::data::Classes;
use crate::fit::{Train, Watcher, labelled};
use crate::{Classify, Error, Measurements, Note, Progress, Split};

/// How a classifier did on rows that it was not fitted to.
///
/// The whole learner is fitted afresh on each split, so standardisation and tuning never see a test
/// row.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    error: Measurements,
    balanced_error: Measurements,
    pub(super) fits: Fits,
}

impl Evaluation {
    /// Fits and tests `learner` on each split, in parallel.
    ///
    /// A split whose training rows are all of one class predicts that class.
    ///
    /// # Errors
    /// As [`Classify::fit`], or if a split names a row that `x` lacks.
    pub fn run<'a, L: Clone + Eq + Hash>(
        learner: &impl Classify,
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
        splits: &[Split],
    ) -> Result<Self, Error> {
        Self::run_with_progress(learner, x, labels, splits, |_| ())
    }

    /// As [`run`](Self::run), calling `progress` after each split, from any thread.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_with_progress<'a, L: Clone + Eq + Hash>(
        learner: &impl Classify,
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
        splits: &[Split],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Self, Error> {
        Self::of_learner(
            learner,
            x.into(),
            &Classes::number(labels).0,
            splits,
            &progress,
        )
    }

    /// Scores predictions made elsewhere: a list for each split, in the order of its test rows.
    ///
    /// # Errors
    /// If the predictions do not match the splits, or the splits the labels.
    pub fn from_predictions<L: Clone + Eq + Hash>(
        predicted: &[Vec<L>],
        labels: &[L],
        splits: &[Split],
    ) -> Result<Self, Error> {
        check_splits(splits, labels.len())?;
        check_predictions(splits, predicted)?;
        let (classes, names) = Classes::number(labels);
        let numbers: HashMap<_, _> = names.iter().zip(0..).collect();
        let number = |label| numbers.get(label).copied().unwrap_or(names.len());
        let predicted: Vec<_> = predicted
            .iter()
            .map(|y| y.iter().map(number).collect())
            .collect();
        Self::score(&predicted, &classes, splits, Fits::default())
    }

    /// The share of test rows that were misclassified.
    pub fn error(&self) -> &Measurements {
        &self.error
    }

    /// The error with every class counting equally.
    ///
    /// Each class is weighted by its test rows in all the splits together, so the mean is right
    /// even when single splits miss a class.
    pub fn balanced_error(&self) -> &Measurements {
        &self.balanced_error
    }

    /// The first warning of each kind that any fit gave.
    pub fn warnings(&self) -> &[Note] {
        &self.fits.warnings
    }

    pub(crate) fn of_learner(
        learner: &(dyn Train<Classes> + Sync),
        x: AnySamples<'_>,
        classes: &Classes,
        splits: &[Split],
        watcher: Watcher<'_>,
    ) -> Result<Self, Error> {
        let x = labelled(x, classes, learner.fills_gaps())?;
        let (predicted, fits) = resample(learner, &x, classes, splits, watcher)?;
        Self::score(&predicted, classes, splits, fits)
    }

    pub(crate) fn score(
        predicted: &[Vec<usize>],
        classes: &Classes,
        splits: &[Split],
        fits: Fits,
    ) -> Result<Self, Error> {
        let ids = classes.ids();
        let mut tested = vec![0.0; classes.count()];
        splits
            .iter()
            .flat_map(|split| &split.test)
            .for_each(|&row| tested[ids[row]] += 1.0);
        let unit = splits.len() as f64 / tested.iter().filter(|&&rows| rows > 0.0).count() as f64;
        let score_split = |(split, predicted): (&Split, &Vec<usize>)| {
            let wrong = split
                .test
                .iter()
                .zip(predicted)
                .filter(|&(&row, &id)| ids[row] != id);
            let balanced = wrong
                .clone()
                .fold(0.0, |sum, (&row, _)| sum + unit / tested[ids[row]]);
            (wrong.count() as f64 / split.test.len() as f64, balanced)
        };
        let (error, balanced) = splits.iter().zip(predicted).map(score_split).unzip();
        Ok(Self {
            error: Measurements::new(error, splits)?,
            balanced_error: Measurements::new(balanced, splits)?,
            fits,
        })
    }
}
