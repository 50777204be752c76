//! What a comparison of learners finds.

use std::collections::BTreeMap;

use rp_core::Matrix;

use super::{Measurements, TopFeature};
use crate::Note;

/// What [`Evaluate`](super::Evaluate) found. With the feature `files` it serialises as `rp evaluate --json` prints.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Comparison {
    /// One for each learner in order, and then the baseline's: [`Majority`](super::Majority) or
    /// [`MeanTarget`](super::MeanTarget).
    pub results: Vec<Outcome>,
    /// The number of samples.
    pub rows: usize,
    /// Their width.
    pub features: usize,
    /// The names of the classes, in numerical or else alphabetical order.
    pub classes: Option<Vec<String>>,
    /// The number of groups that were kept whole, if any were given or any rows are near-copies.
    pub groups: Option<usize>,
    /// What shows that the rows are not independent, if no groups were given.
    pub dependence: Option<&'static str>,
    /// The number of independent rows or groups that the intervals rest on.
    pub tested: usize,
    /// The number of permutations of the labels.
    pub permutations: usize,
    /// The number of splits or folds.
    pub splits: usize,
    /// The same number, if they are folds.
    pub folds: Option<usize>,
    /// The test rows of each split, if they are not folds. With groups, it is their mean.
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
    /// The corrected standard error of the error or the RMSE. One split has none. The variance between
    /// J splits is multiplied by 1/J + (test rows)/(training rows), after Nadeau and Bengio.
    pub std_error: Option<f64>,
    /// A 95% interval for the error or the RMSE. For the error it is Clopper and Pearson's, as if each
    /// row or group had been tested once. Groups of unequal size count as fewer. It is no theorem, since
    /// the splits share rows.
    pub interval: [f64; 2],
    /// Of the paired t-test against the best learner, which has none. Where every split gives the same
    /// difference, it is that of a sign test on the rows or groups.
    pub p_value: Option<f64>,
    /// (1 + the permutations of the labels that did as well)/(1 + all of them).
    pub permutation_p: Option<f64>,
    /// The area under the ROC curve: its mean over the splits, and over each of up to 200 classes against
    /// the rest. If no split has two classes, their scores are pooled.
    pub auc: Option<f64>,
    /// The share of each class's test rows that were predicted as it.
    pub recall: Option<BTreeMap<String, f64>>,
    /// For each of up to 1,000 [`classes`](Comparison::classes), how often it was predicted as each, in
    /// all the splits together.
    pub confusion: Option<Vec<Vec<usize>>>,
    /// 1 − the squared error over the variance of the targets, in all the splits together.
    pub r_squared: Option<f64>,
    /// For a linear learner, the features that most splits agree on.
    pub top_features: Option<Vec<TopFeature>>,
    /// The mean ROC curve, as false- and true-positive rates. It is empty if there is no `auc`.
    #[cfg_attr(feature = "files", serde(skip))]
    pub roc: Vec<(f64, f64)>,
    /// What all these were computed from.
    #[cfg_attr(feature = "files", serde(skip))]
    pub predictions: OutOfFold,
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

/// Every prediction for a test row, by row and then by split. Folds test each row once.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OutOfFold {
    /// The row's number, from 0.
    pub rows: Vec<usize>,
    /// The split's number, from 0.
    pub splits: Vec<usize>,
    /// The predicted class, as a place in [`Comparison::classes`]. It is empty for real targets.
    pub classes: Vec<usize>,
    /// The predicted value; or the score of the second of two classes, or of each of up to 200.
    pub scores: Option<Matrix<f64>>,
}
