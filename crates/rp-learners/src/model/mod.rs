//! Fitted models.

mod linear;
mod neighbor_vote;
mod report;
mod rule;
mod vote;

use std::ops::Deref;

use rp_core::{AnySamples, Matrix, Projection};

pub use linear::Linear;
pub(crate) use neighbor_vote::{NeighborVote, Voters, with_samples};
pub use report::{Convergence, Note, Report, Stop};
pub(crate) use rule::Rule;
pub(crate) use vote::Vote;

use crate::data::Data;
use crate::{Error, Scaler};

/// What every fitted model can do. A [`Classifier`] or a [`Regressor`] dereferences to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) rule: Rule,
    pub(crate) report: Report,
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
    /// If `x` is empty, not finite or of another width than the training rows.
    pub fn scores<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Matrix<f64>, Error> {
        self.rule
            .scores(&Data::with_width(x.into(), self.features())?)
    }

    /// The model as weights on the original features, with standardisation and projection folded
    /// in, or `None` if it is not linear.
    ///
    /// # Errors
    /// If the weights do not fit in memory, or overflow.
    pub fn linear(&self) -> Result<Option<Linear>, Error> {
        self.rule.linear()
    }

    /// The standardisation of the original features, if the model begins with one.
    pub fn scaler(&self) -> Option<&Scaler> {
        match &self.rule {
            Rule::Scaled(scaler, _) => Some(scaler),
            _ => None,
        }
    }

    /// The projection of a [`Compressive`](crate::Compressive) model.
    pub fn projection(&self) -> Option<Projection> {
        self.rule.projection()
    }
}

/// A fitted model that predicts labels of type `L`. See [`Model`] for its scores and weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier<L> {
    model: Model,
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
        let ids = self
            .model
            .rule
            .classify(&Data::with_width(x.into(), self.features())?)?;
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
pub struct Regressor(Model);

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
