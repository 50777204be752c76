//! What users hold after a fit.

use std::ops::Deref;

use rp_core::{AnySamples, Matrix, Projection};

use super::{Head, Linear, Report, Rule, Statistics};
use crate::steps::Step;
use crate::{Error, Preprocessor, Scaler};

/// What every fitted model can do. A [`Classifier`] or a [`Regressor`] dereferences to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) rule: Rule,
    pub(crate) report: Report,
    pub(crate) statistics: Statistics,
    pub(crate) calibration: Option<Calibration>,
}

impl Model {
    /// The width of the rows that it takes.
    pub fn features(&self) -> usize {
        self.rule.features()
    }

    /// The settings used, how the solver ended, and any warnings.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// A row of scores for each row of `x`.
    ///
    /// Two classes share one score, which is positive for the second of
    /// [`Classifier::classes`]. More classes have a score each, and the greatest wins. Ties go to
    /// the earlier class. A regressor's one score is its prediction.
    ///
    /// # Errors
    /// If `x` is empty, of another width than the training rows, or not finite. A model that
    /// imputes takes NaN.
    pub fn scores<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Matrix<f64>, Error> {
        self.rule.scores(&self.rule.admit(x.into())?)
    }

    /// Whether the scores are linear in the features as its transforms leave them. If so it has a
    /// [`ranking`](Self::ranking).
    pub fn is_linear(&self) -> bool {
        self.rule.is_linear_from(self.rule.feature_steps())
    }

    /// The model as weights on the original features, with standardisation and projection folded
    /// in. It is `None` unless those give the scores from the input as it is, so after a transform.
    ///
    /// # Errors
    /// If the weights do not fit in memory, or overflow.
    pub fn linear(&self) -> Result<Option<Linear>, Error> {
        self.rule.linear()
    }

    /// Its steps without its head: imputation, transforms, scaling and projection. If shorthands
    /// were nested in another order, it ends at the first step that is out of this one.
    pub fn preprocessor(&self) -> Preprocessor {
        Preprocessor::leading(&self.rule.steps, self.features())
    }

    /// The standardisation of the features, after any transforms and before any projection.
    pub fn scaler(&self) -> Option<&Scaler> {
        self.rule.scaler()
    }

    /// Whether the training rows, or their projections, can be read back from it and from its file.
    pub fn holds_training_rows(&self) -> bool {
        matches!(self.rule.head, Head::Neighbors(_))
    }

    /// Of the features after any transforms, whether or not it standardises them.
    pub(crate) fn feature_moments(&self) -> Option<&Scaler> {
        self.scaler().or(self.statistics.scaler.as_ref())
    }

    /// The projection that the rows go through, if there is one.
    pub fn projection(&self) -> Option<Projection> {
        self.rule.steps.iter().find_map(Step::projection)
    }

    /// Makes it fill gaps with its features' training means, though it was not fitted to impute.
    #[cfg(feature = "files")]
    pub(crate) fn impute(&mut self) -> Result<(), Error> {
        let means = match self.rule.steps.first() {
            Some(Step::Impute(_)) => return Ok(()),
            Some(Step::Transform(_)) => self.statistics.means.clone(),
            _ => self.feature_moments().map(Scaler::column_means),
        };
        let means = means.ok_or_else(|| {
            Error::unsupported(
                "the model does not know its features' means; fit it again, with imputation",
            )
        })?;
        let imputer = crate::steps::Imputer {
            means,
            filled: false,
        };
        self.rule.steps.insert(0, Step::Impute(imputer));
        Ok(())
    }
}

/// A fitted model that predicts labels of type `L`. See [`Model`] for its scores and weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier<L> {
    pub(crate) model: Model,
    classes: Vec<L>,
}

impl<L> Classifier<L> {
    pub(crate) fn new(model: Model, classes: Vec<L>) -> Self {
        Self { model, classes }
    }

    /// The labels, in the order in which they first appear among the training rows.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// The label of each row.
    ///
    /// # Errors
    /// As [`Model::scores`].
    pub fn predict<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Vec<L>, Error>
    where
        L: Clone,
    {
        let ids = self.rule.classify(&self.rule.admit(x.into())?)?;
        Ok(ids.into_iter().map(|id| self.classes[id].clone()).collect())
    }

    /// The same model under other labels.
    pub fn map_classes<M>(self, rename: impl FnMut(L) -> M) -> Classifier<M> {
        Classifier::new(self.model, self.classes.into_iter().map(rename).collect())
    }
}

impl<L> Deref for Classifier<L> {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

/// A fitted model that predicts real values. See [`Model`] for its weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Regressor(pub(crate) Model);

impl Regressor {
    pub(crate) fn new(model: Model) -> Self {
        Self(model)
    }

    /// The value of each row.
    ///
    /// # Errors
    /// As [`Model::scores`].
    pub fn predict<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Vec<f64>, Error> {
        self.scores(x).map(Matrix::into_vec)
    }
}

impl Deref for Regressor {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.0
    }
}

/// What held-out rows said of how far to trust the scores.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Calibration {
    /// What the scores are divided by before a softmax.
    Temperature(f64),
    Residuals {
        /// Ascending.
        sizes: Vec<f64>,
        /// The independent groups that they are from.
        groups: usize,
        /// Their degrees of freedom, if they have fewer than independent ones would.
        freedom: Option<f64>,
    },
}
