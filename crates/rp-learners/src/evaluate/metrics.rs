//! From a learner's predictions to the figures that a paper gives.

use rp_core::Matrix;
use special::Beta;

use super::losses::errors;
use super::resample::Resampled;
use super::roc::MeanRoc;
use super::target::Target;
use super::trial::Trial;
use super::{
    Confusion, Measurements, OutOfFold, Outcome, RegressionEvaluation, Split, TestError,
    TopFeature, interval,
};
use crate::Error;
use crate::data::{Classes, reading_order};
use crate::numeric::Rows;

/// A confusion matrix of more classes is too large to list.
const MOST_LISTED_CLASSES: usize = 1000;

pub(super) trait Metrics {
    type Target: Target + ?Sized;

    /// With no p-values yet.
    fn outcome(
        &self,
        learner: &'static str,
        trial: &Trial<'_, Self::Target>,
        resampled: Resampled<<Self::Target as Target>::Prediction>,
    ) -> Result<Outcome, Error>;
}

pub(super) struct OfClasses {
    /// In the order in which they are reported.
    pub(super) names: Vec<String>,
    /// The class at each place in that order, and the place of each class.
    ids: Vec<usize>,
    places: Vec<usize>,
}

pub(super) struct OfValues;

impl OfClasses {
    pub(super) fn new(names: Vec<String>) -> Self {
        let (ids, mut places) = (reading_order(&names), vec![0; names.len()]);
        ids.iter()
            .enumerate()
            .for_each(|(place, &id)| places[id] = place);
        Self {
            names: ids.iter().map(|&id| names[id].clone()).collect(),
            ids,
            places,
        }
    }

    /// The classes whose scores are reported: all, or the second of two.
    fn scored(&self) -> &[usize] {
        &self.ids[usize::from(self.ids.len() == 2)..]
    }

    /// Scores of different fits are not on one scale, so each split has a curve of its own if it can.
    fn roc(&self, y: &Classes, splits: &[Split], scores: &[Matrix<f64>]) -> MeanRoc {
        let rows = |id: usize, at: usize| {
            let tests = splits[at].test.iter().zip(scores[at].each_row());
            tests.map(move |(&row, scores)| (scores[id], y.ids()[row] == id))
        };
        let mut roc = MeanRoc::default();
        for &id in self.scored() {
            (0..splits.len()).for_each(|at| roc.add(rows(id, at).collect()));
        }
        if roc.area().is_none() {
            (self.scored().iter())
                .for_each(|&id| roc.add((0..splits.len()).flat_map(|at| rows(id, at)).collect()));
        }
        roc
    }
}

impl Metrics for OfClasses {
    type Target = Classes;

    fn outcome(
        &self,
        learner: &'static str,
        trial: &Trial<'_, Classes>,
        resampled: Resampled<usize>,
    ) -> Result<Outcome, Error> {
        let (y, splits, predicted) = (trial.y, &trial.splits, &resampled.predicted);
        let [plain, balanced] = &errors(predicted, y, splits)?;
        let confusion =
            Confusion::from_iter(trial.tests(predicted).map(|(row, id)| (y.ids()[row], id)));
        let recall = (self.names.iter().zip(&self.ids))
            .filter_map(|(name, &id)| Some((name.clone(), confusion.recall(id)?)));
        let counts =
            |&id: &usize| Vec::from_iter(self.ids.iter().map(|&other| confusion.count(id, other)));
        let roc = (resampled.scores.as_ref())
            .map_or_else(MeanRoc::default, |scores| self.roc(y, splits, scores));

        let tests = by_row(splits);
        let arranged = |scores: &Vec<Matrix<f64>>| {
            Matrix::from_fn(tests.len(), self.scored().len(), |test, class| {
                scores[tests[test].1].at(tests[test].2)[self.scored()[class]]
            })
        };
        let predictions = OutOfFold {
            classes: tests
                .iter()
                .map(|&(_, split, at)| self.places[predicted[split][at]])
                .collect(),
            scores: resampled.scores.as_ref().map(arranged).transpose()?,
            ..listed(&tests)
        };
        let error = TestError::Classes {
            error: plain.mean(),
            balanced_error: balanced.mean(),
            balanced_std_error: balanced.std_error(),
        };
        Ok(Outcome {
            std_error: plain.std_error(),
            interval: interval::of_error(plain.mean(), trial.effective_groups())?,
            auc: roc.area(),
            recall: Some(recall.collect()),
            confusion: (y.count() <= MOST_LISTED_CLASSES)
                .then(|| self.ids.iter().map(counts).collect()),
            roc: roc.points(),
            predictions,
            ..bare(
                learner,
                error,
                if trial.balanced { balanced } else { plain },
                resampled,
            )
        })
    }
}

impl Metrics for OfValues {
    type Target = [f64];

    fn outcome(
        &self,
        learner: &'static str,
        trial: &Trial<'_, [f64]>,
        resampled: Resampled<f64>,
    ) -> Result<Outcome, Error> {
        let (y, predicted) = (trial.y, &resampled.predicted);
        let evaluation = RegressionEvaluation::from_predictions(predicted, y, &trial.splits)?;
        let (rmse, tests) = (evaluation.rmse(), by_row(&trial.splits));
        // Summed from the first, so that equal targets have no variance.
        let (first, count) = (y[tests[0].0], tests.len() as f64);
        let mean = first
            + tests
                .iter()
                .map(|test| (y[test.0] - first) / count)
                .sum::<f64>();
        let total: f64 = tests.iter().map(|test| y.loss(test.0, mean) / count).sum();
        let residual: f64 = trial
            .tests(predicted)
            .map(|(row, value)| y.loss(row, value) / count)
            .sum();
        let values = Matrix::from_fn(tests.len(), 1, |test, _| {
            predicted[tests[test].1][tests[test].2]
        })?;
        Ok(Outcome {
            std_error: evaluation.rmse_std_error(),
            interval: interval::of_rmse(rmse, &trial.losses(predicted), trial.effective_groups()),
            r_squared: total.is_normal().then(|| 1.0 - residual / total),
            predictions: OutOfFold {
                scores: Some(values),
                ..listed(&tests)
            },
            ..bare(
                learner,
                TestError::Values { rmse },
                evaluation.squared_error(),
                resampled,
            )
        })
    }
}

/// Gives a p-value to each but the best. `losses` has each learner's mean loss in each group.
pub(super) fn test_against_best(results: &mut [Outcome], losses: &[Vec<f64>]) -> Result<(), Error> {
    let mean = |at: &usize| results[*at].by_split.mean();
    let best = (0..results.len())
        .min_by(|a, b| mean(a).total_cmp(&mean(b)))
        .unwrap_or(0);
    for at in (0..results.len()).filter(|&at| at != best) {
        let gaps = results[at].by_split.minus(&results[best].by_split)?;
        let by_signs = || {
            gaps.std_error()
                .map(|_| sign_test(&losses[at], &losses[best]))
        };
        results[at].p_value = gaps.t_test().map(|test| test.p_value).or_else(by_signs);
    }
    Ok(())
}

/// The two-sided chance that a fair coin parts the wins as unevenly.
fn sign_test(first: &[f64], second: &[f64]) -> f64 {
    let wins = |a: &[f64], b: &[f64]| a.iter().zip(b).filter(|(a, b)| a < b).count() as f64;
    let (ours, theirs) = (wins(first, second), wins(second, first));
    let (a, b) = (ours.max(theirs), ours.min(theirs) + 1.0);
    if ours == theirs {
        1.0
    } else {
        (2.0 * 0.5.inc_beta(a, b, a.ln_beta(b))).min(1.0)
    }
}

/// Each test of a row, as the row, the split, and its place among the split's test rows.
fn by_row(splits: &[Split]) -> Vec<(usize, usize, usize)> {
    let of_split =
        |split: usize| (splits[split].test.iter().zip(0..)).map(move |(&row, at)| (row, split, at));
    let mut tests = Vec::from_iter((0..splits.len()).flat_map(of_split));
    tests.sort_unstable();
    tests
}

fn listed(tests: &[(usize, usize, usize)]) -> OutOfFold {
    let (rows, splits) = tests.iter().map(|&(row, split, _)| (row, split)).unzip();
    OutOfFold {
        rows,
        splits,
        ..OutOfFold::default()
    }
}

/// What is the same for classes and for values.
fn bare<P>(
    learner: &'static str,
    error: TestError,
    by_split: &Measurements,
    resampled: Resampled<P>,
) -> Outcome {
    Outcome {
        learner,
        error,
        std_error: None,
        interval: [0.0; 2],
        p_value: None,
        permutation_p: None,
        auc: None,
        recall: None,
        confusion: None,
        r_squared: None,
        top_features: resampled.heaviest.as_deref().map(TopFeature::across),
        roc: Vec::new(),
        predictions: OutOfFold::default(),
        transform_counts: resampled.fits.transforms,
        warnings: resampled.fits.warnings,
        by_split: by_split.clone(),
    }
}
