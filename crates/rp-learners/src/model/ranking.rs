//! The features that weigh most.

use super::Model;
use crate::numeric::Rows;
use crate::steps::{Step, Width};
use crate::{Error, Scaler};

/// A model may lack one feature in this many, if they hold at most this share of its weight.
const FEW: usize = 5;
const MOST_ABSENT_WEIGHT: f64 = 0.5;

/// The features of a linear model, by their weight. See [`Model::ranking`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// Heaviest first. Features that were zero in every training row may be left out.
    pub features: Vec<FeatureWeight>,
    /// Those of [`Model::linear`], if it has them.
    pub intercepts: Option<Vec<f64>>,
}

/// A feature's weight in the score that it moves most.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeatureWeight {
    /// The feature's number, from 0.
    pub feature: usize,
    /// The score's number, from 0.
    pub score: usize,
    /// The change in the score when the feature, after any transforms, rises by its standard
    /// deviation in training. An accumulator's model does not know those.
    pub standardized: Option<f64>,
    /// The change when the feature rises by 1. There is none after a transform.
    pub weight: Option<f64>,
}

impl FeatureWeight {
    /// The standardised weight, or else the plain one. Features are ranked by its size.
    pub fn effect(&self) -> f64 {
        self.standardized.or(self.weight).unwrap_or(0.0)
    }
}

impl Model {
    /// The features by the size of their standardised weight, if the model
    /// [`is_linear`](Self::is_linear). Features that move together share their weight.
    ///
    /// # Errors
    /// As [`linear`](Self::linear).
    pub fn ranking(&self) -> Result<Option<Ranking>, Error> {
        let start = self.rule.feature_steps();
        // A projection gives every column a weight, but only the occupied ones are worth folding.
        let is_projected = matches!(self.rule.steps.get(start), Some(Step::Project(_)));
        let occupied = self
            .feature_moments()
            .filter(|_| is_projected)
            .and_then(|scaler| scaler.occupied.as_deref());
        let width = occupied.map_or(Width::All(self.features()), Width::Occupied);
        let Some(folded) = self.rule.fold(start, width)? else {
            return Ok(None);
        };
        let is_affine = self.rule.steps.iter().all(Step::is_affine);
        let factors = self.feature_moments().map(Scaler::column_factors);
        let standardize = |feature, weight: f64| match factors.as_ref().map(|all| all.get(feature))
        {
            Some(0.0) => Some(0.0),
            Some(factor) => Some(weight / factor),
            None => Some(weight * self.statistics.deviations.as_ref()?.get(feature)),
        };
        let weights = folded.linear.weights();
        let describe = |at: usize| {
            let by_score = weights.each_row().map(|row| row[at]).enumerate();
            let heaviest = by_score.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
            let (score, weight) = heaviest.unwrap_or_default();
            let feature = occupied.map_or(folded.column(at), |occupied| occupied.columns[at]);
            FeatureWeight {
                feature,
                score,
                standardized: standardize(feature, weight),
                weight: is_affine.then_some(weight),
            }
        };
        let mut features = Vec::from_iter((0..weights.cols()).map(describe));
        features.sort_by(|a, b| b.effect().abs().total_cmp(&a.effect().abs()));
        Ok(Some(Ranking {
            features,
            intercepts: is_affine.then(|| folded.linear.intercepts().to_vec()),
        }))
    }

    /// The share of the standardised weight that some features hold, for input that lacks them and
    /// gives NaN in their place. If the model is not linear, it is their share of the features.
    ///
    /// # Errors
    /// If they are over a fifth of the features, or hold over half the weight.
    pub fn absent_weight(&self, absent: &[usize]) -> Result<f64, Error> {
        let features = self.features();
        if absent.len() > features.div_ceil(FEW).min(features - 1) {
            return Err(Error::unsupported(
                "that is over a fifth of the features, too many to fill in",
            ));
        }
        let Some(ranking) = self.ranking()? else {
            return Ok(absent.len() as f64 / features as f64);
        };
        let mut absent = absent.to_vec();
        absent.sort_unstable();
        let (mut lost, mut total) = (0.0, f64::MIN_POSITIVE);
        for ranked in &ranking.features {
            total += ranked.effect().abs();
            lost +=
                ranked.effect().abs() * f64::from(absent.binary_search(&ranked.feature).is_ok());
        }
        match lost / total {
            share if share <= MOST_ABSENT_WEIGHT => Ok(share),
            share => Err(Error::unsupported(format!(
                "that is {:.0}% of the model's weight, too much to fill in",
                100.0 * share
            ))),
        }
    }
}
