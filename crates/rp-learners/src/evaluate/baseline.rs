//! Learners that ignore the features, for others to beat.

use crate::data::{Classes, Data};
use crate::fit::{Run, Sealed, Train};
use crate::model::Rule;
use crate::{Classify, Error, Learner, Linear, Regress};

/// Always predicts the commonest class.
///
/// In an [`Evaluation`](crate::Evaluation) that is the commonest of the whole sample. That of a
/// split's training rows is the one that its test rows lack, and under leave-one-out can be wrong
/// every time, which would flatter any learner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Majority;

impl Sealed for Majority {}

impl Learner for Majority {
    fn name(&self) -> &'static str {
        "majority"
    }
}

impl Classify for Majority {}

impl Train<Classes> for Majority {
    fn train(&self, x: &Data<'_>, y: &Classes, _: &mut Run<'_>) -> Result<Rule, Error> {
        let commonest = y.commonest();
        let sign = |id| if id == commonest { 1.0 } else { -1.0 };
        constant(x, (y.count() - y.outputs()..y.count()).map(sign).collect())
    }
}

/// Always predicts the mean training target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MeanTarget;

impl Sealed for MeanTarget {}

impl Learner for MeanTarget {
    fn name(&self) -> &'static str {
        "mean"
    }
}

impl Regress for MeanTarget {}

impl Train<[f64]> for MeanTarget {
    fn train(&self, x: &Data<'_>, y: &[f64], _: &mut Run<'_>) -> Result<Rule, Error> {
        constant(x, vec![y.iter().sum::<f64>() / y.len() as f64])
    }
}

fn constant(x: &Data<'_>, scores: Vec<f64>) -> Result<Rule, Error> {
    Linear::constant(scores, x.cols()).map(Rule::from)
}
