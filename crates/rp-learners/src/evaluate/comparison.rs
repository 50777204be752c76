//! Several learners and a baseline on the same splits.

use std::collections::BTreeMap;
use std::hash::Hash;

use rp_core::{AnySamples, Matrix};

use super::{
    Evaluation, Majority, MeanTarget, Measurements, RegressionEvaluation, Splits, TestSize,
};
use crate::{Classify, Error, Learner, Note, Progress, Regress};

/// Past this many rows, five folds test enough of them and more splits would be costly.
const MANY_ROWS: usize = 2000;

/// Settings for comparing learners with each other and with a baseline, as `rp evaluate` does.
///
/// The default is 25 random splits that each test on a fifth of the rows, or 5 folds past 2,000
/// rows. Splits keep the classes' shares.
///
/// ```
/// use rp_learners::{Evaluate, Fld, Matrix};
///
/// let y: Vec<_> = (0..60).map(|row| row % 2 == 0).collect();
/// let x = Matrix::from_fn(60, 3, |i, j| 3.0 * f64::from(y[i]) + ((3 * i + j).pow(2) as f64).sin())?;
/// let comparison = Evaluate::new().folds(5).classifiers(&[Fld::new()], &x, &y, |_| ())?;
/// let [fld, baseline] = &comparison.results[..] else { unreachable!() };
/// assert!(fld.p_value.is_none() && baseline.p_value.is_some_and(|p| p < 0.001));
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evaluate {
    splits: Option<usize>,
    test_size: Option<TestSize>,
    folds: Option<usize>,
    balanced: bool,
    seed: u64,
}

/// What [`Evaluate`] found. With the feature `files` it serialises as `rp evaluate --json` prints.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Comparison {
    /// One for each learner in order, and then the baseline's: [`Majority`] or [`MeanTarget`].
    pub results: Vec<Outcome>,
    /// The number of samples.
    pub rows: usize,
    /// Their width.
    pub features: usize,
    /// The number of splits or folds.
    pub splits: usize,
    /// The same number, if they are folds.
    pub folds: Option<usize>,
    /// The test rows of each split, if they are not.
    pub test_rows: Option<usize>,
    /// Whether the splits keep the shares of classes.
    pub stratified: bool,
    /// Whether the p-values are for the balanced error.
    pub balanced: bool,
    /// The seed of the splits.
    pub seed: u64,
}

/// How one learner did.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Outcome {
    /// Its name.
    pub learner: &'static str,
    /// Its mean error.
    #[cfg_attr(feature = "files", serde(flatten))]
    pub error: TestError,
    /// The corrected standard error of the error or the RMSE. One split has none.
    pub std_error: Option<f64>,
    /// Of the paired test against the best learner, which has none.
    pub p_value: Option<f64>,
    /// In how many splits it had each list of transforms, by their names with commas, or `none`.
    pub transform_counts: BTreeMap<String, usize>,
    /// The first warning of each kind that any fit gave.
    #[cfg_attr(feature = "files", serde(skip))]
    pub warnings: Vec<Note>,
    /// What the learners are ranked by.
    #[cfg_attr(feature = "files", serde(skip))]
    pub(crate) by_split: Measurements,
}

/// An error on rows that were not trained on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize), serde(untagged))]
pub enum TestError {
    /// Of a classifier.
    #[non_exhaustive]
    Classes {
        /// The share of rows that it got wrong.
        error: f64,
        /// The same with every class counting equally.
        balanced_error: f64,
        /// The standard error of that.
        balanced_std_error: Option<f64>,
    },
    /// Of a regressor.
    #[non_exhaustive]
    Values {
        /// The root of the mean squared error.
        rmse: f64,
    },
}

impl Evaluate {
    /// The usual splits, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of random splits.
    #[must_use]
    pub fn splits(self, splits: usize) -> Self {
        Self {
            splits: Some(splits),
            ..self
        }
    }

    /// The test rows of each random split.
    #[must_use]
    pub fn test_size(self, test_size: TestSize) -> Self {
        Self {
            test_size: Some(test_size),
            ..self
        }
    }

    /// Cross-validates in this many folds instead.
    #[must_use]
    pub fn folds(self, folds: usize) -> Self {
        Self {
            folds: Some(folds),
            ..self
        }
    }

    /// Ranks and tests classifiers by their balanced error.
    #[must_use]
    pub fn balanced(self, balanced: bool) -> Self {
        Self { balanced, ..self }
    }

    /// The seed of the splits.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Compares classifiers. `progress` counts each one's splits, under its name.
    ///
    /// # Errors
    /// As [`Evaluation::run`] and [`Splits::stratified`], or if both folds and random splits are set.
    pub fn classifiers<'a, L: Clone + Eq + Hash>(
        &self,
        learners: &[impl Classify],
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Comparison, Error> {
        let x = x.into();
        Error::check_label_count(x.rows(), labels.len())?;
        let (plan, folds) = self.plan(x.rows())?;
        let splits = plan.stratified(labels)?;
        let mut results = Vec::new();
        for learner in learners {
            let name = learner.name();
            let progress = |at: Progress| progress(Progress::new(name, at.done, at.total));
            let evaluation = Evaluation::run_with_progress(learner, x, labels, &splits, progress);
            results.push(
                self.of_classifier(name, &evaluation.map_err(|error| error.of_learner(name))?),
            );
        }
        let baseline = Evaluation::run(&Majority, &no_features(x.rows())?, labels, &splits)?;
        results.push(self.of_classifier(Majority.name(), &baseline));
        self.conclude(results, x, &splits, folds)
    }

    /// Compares regressors, as [`classifiers`](Self::classifiers) does.
    ///
    /// # Errors
    /// As [`RegressionEvaluation::run`] and [`Splits::unstratified`], or if both folds and random
    /// splits are set.
    pub fn regressors<'a>(
        &self,
        learners: &[impl Regress],
        x: impl Into<AnySamples<'a>>,
        targets: &[f64],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Comparison, Error> {
        let x = x.into();
        let (plan, folds) = self.plan(x.rows())?;
        let splits = plan.unstratified(x.rows())?;
        let mut results = Vec::new();
        for learner in learners {
            let name = learner.name();
            let progress = |at: Progress| progress(Progress::new(name, at.done, at.total));
            let evaluation =
                RegressionEvaluation::run_with_progress(learner, x, targets, &splits, progress);
            results.push(of_regressor(
                name,
                &evaluation.map_err(|error| error.of_learner(name))?,
            ));
        }
        let baseline =
            RegressionEvaluation::run(&MeanTarget, &no_features(x.rows())?, targets, &splits)?;
        results.push(of_regressor(MeanTarget.name(), &baseline));
        self.conclude(results, x, &splits, folds)
    }

    /// The plan, and its number of folds if it has any.
    fn plan(&self, rows: usize) -> Result<(Splits, Option<usize>), Error> {
        let is_random = self.splits.is_some() || self.test_size.is_some();
        if is_random && self.folds.is_some() {
            return Err(Error::unsupported(
                "folds cannot go with a number or a size of random splits",
            ));
        }
        let folds = self.folds.or((!is_random && rows > MANY_ROWS).then_some(5));
        let size = self.test_size.unwrap_or(TestSize::Fraction(0.2));
        let random = Splits::random(size).repeats(self.splits.unwrap_or(25));
        Ok((folds.map_or(random, Splits::folds).seed(self.seed), folds))
    }

    fn of_classifier(&self, learner: &'static str, evaluation: &Evaluation) -> Outcome {
        let (error, balanced) = (evaluation.error(), evaluation.balanced_error());
        Outcome {
            learner,
            error: TestError::Classes {
                error: error.mean(),
                balanced_error: balanced.mean(),
                balanced_std_error: balanced.std_error(),
            },
            std_error: error.std_error(),
            p_value: None,
            transform_counts: evaluation.fits.transforms.clone(),
            warnings: evaluation.warnings().to_vec(),
            by_split: if self.balanced { balanced } else { error }.clone(),
        }
    }

    fn conclude(
        &self,
        mut results: Vec<Outcome>,
        x: AnySamples<'_>,
        splits: &[super::Split],
        folds: Option<usize>,
    ) -> Result<Comparison, Error> {
        let mean = |at: &usize| results[*at].by_split.mean();
        let best = (0..results.len())
            .min_by(|a, b| mean(a).total_cmp(&mean(b)))
            .unwrap_or(0);
        for at in (0..results.len()).filter(|&at| at != best) {
            let test = results[at]
                .by_split
                .minus(&results[best].by_split)?
                .t_test();
            results[at].p_value = test.map(|test| test.p_value);
        }
        Ok(Comparison {
            stratified: matches!(results[best].error, TestError::Classes { .. }),
            results,
            rows: x.rows(),
            features: x.cols(),
            splits: splits.len(),
            folds,
            test_rows: folds.is_none().then(|| splits[0].test().len()),
            balanced: self.balanced,
            seed: self.seed,
        })
    }
}

fn of_regressor(learner: &'static str, evaluation: &RegressionEvaluation) -> Outcome {
    Outcome {
        learner,
        error: TestError::Values {
            rmse: evaluation.rmse(),
        },
        std_error: evaluation.rmse_std_error(),
        p_value: None,
        transform_counts: evaluation.fits.transforms.clone(),
        warnings: evaluation.warnings().to_vec(),
        by_split: evaluation.squared_error().clone(),
    }
}

/// Rows for a baseline, which looks at none of their values and so should pay for none.
pub(crate) fn no_features(rows: usize) -> Result<Matrix<f64>, Error> {
    Ok(Matrix::zeros(rows, 1)?)
}
