//! The kinds of function that a model can be.

use rp_core::{Matrix, Projection};

use super::{NeighborVote, Vote};
use crate::data::{Data, decide};
use crate::numeric::Rows;
use crate::{Error, Linear, Scaler};

/// A map from rows to scores: any preprocessing, then a predictor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rule {
    Scaled(Scaler, Box<Rule>),
    Projected(Projection, Box<Rule>),
    Linear(Linear),
    Vote(Vote),
    Neighbors(Box<NeighborVote>),
}

impl Rule {
    pub(crate) fn features(&self) -> usize {
        match self {
            Self::Scaled(scaler, _) => scaler.means.len(),
            Self::Projected(projection, _) => projection.features(),
            Self::Linear(linear) => linear.weights().cols(),
            Self::Neighbors(vote) => vote.features(),
            Self::Vote(vote) => vote.members.weights().cols(),
        }
    }

    /// How many scores it gives a row.
    #[cfg(feature = "files")]
    pub(crate) fn outputs(&self) -> usize {
        match self {
            Self::Scaled(_, rule) | Self::Projected(_, rule) => rule.outputs(),
            Self::Linear(linear) => linear.intercepts().len(),
            Self::Vote(vote) => vote.outputs,
            Self::Neighbors(vote) => crate::data::outputs(vote.voters.classes),
        }
    }

    pub(crate) fn scores(&self, x: &Data<'_>) -> Result<Matrix<f64>, Error> {
        match self {
            Self::Scaled(scaler, rule) => rule.scores(&scaler.apply(x)?),
            Self::Projected(projection, rule) => rule.scores(&Data::of(&x.project(projection)?)),
            Self::Linear(linear) => linear.apply(x),
            Self::Neighbors(vote) => vote.scores(x),
            Self::Vote(vote) => vote.apply(x),
        }
    }

    pub(crate) fn classify(&self, x: &Data<'_>) -> Result<Vec<usize>, Error> {
        Ok(self.scores(x)?.each_row().map(decide).collect())
    }

    pub(crate) fn linear(&self) -> Result<Option<Linear>, Error> {
        match self {
            Self::Scaled(scaler, rule) => rule.linear()?.map(|inner| inner.after_scaling(scaler)),
            Self::Projected(projection, rule) => rule
                .linear()?
                .map(|inner| inner.after_projection(projection)),
            Self::Linear(linear) => Some(Ok(linear.clone())),
            _ => None,
        }
        .transpose()
    }

    pub(crate) fn projection(&self) -> Option<Projection> {
        match self {
            Self::Scaled(_, rule) => rule.projection(),
            Self::Projected(projection, _) => Some(*projection),
            _ => None,
        }
    }
}
