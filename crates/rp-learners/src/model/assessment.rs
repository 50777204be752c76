//! Scores for new rows, with what says how far to trust them.

use rp_core::{AnySamples, Matrix};

use super::calibration::{softmax, widened};
use super::{Influential, Model};
use crate::Error;
use crate::data::{Data, decide};
use crate::numeric::Rows;
use crate::steps::{Step, apply_all};

/// Fewer unusual rows than this may be strays, even if they are all that there are.
const LEAST_SHIFTED: usize = 3;
/// Among more features than this one is seldom influential, and none is looked for unless gaps are expected.
const MOST_FEATURES: usize = 1000;

/// What a model says of some rows, from one pass over them. See [`Model::assess`].
#[derive(Clone, Debug)]
pub struct Assessment<'m> {
    model: &'m Model,
    /// As [`Model::scores`].
    pub scores: Matrix<f64>,
    /// The rows, from 0, that are unlike any training row, and whose scores mean little.
    pub unusual_rows: Vec<usize>,
    /// The influential feature that is to blame for most of them, if any is.
    pub unusual_feature: Option<usize>,
}

impl Model {
    /// The scores of `x`, and which of its rows are unusual.
    ///
    /// After any transforms, a row is unusual if it is one and a half times as far from the mean as the
    /// furthest training row (a stray few apart), in standard deviations summed over the features; or if
    /// it is far smaller than the smallest. A linear model that imputes, or has at most 1,000 features,
    /// makes like tests of the *influential* ones, which each hold a fiftieth of its weight. A row is
    /// unusual too if its gaps hold over half the weight, or more if the training rows had many.
    ///
    /// None is marked by a model that was fitted to fewer than eight rows, by an accumulator, or in
    /// format 1.
    ///
    /// ```
    /// use rp_learners::{Assessment, Classify, Fld, Matrix};
    ///
    /// let y = Vec::from_iter((0..30).map(|row| row % 2));
    /// let logged = |i: usize, j: usize| 8.0 + y[i] as f64 + ((40 * i + j).pow(2) as f64).sin();
    /// let model = Fld::new().fit(&Matrix::from_fn(30, 40, logged)?, &y)?;
    ///
    /// let unlogged = model.assess(&Matrix::from_fn(30, 40, |i, j| logged(i, j).exp2())?)?;
    /// assert!(Assessment::is_shift(unlogged.unusual_rows.len(), 30));
    /// # Ok::<(), rp_learners::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`scores`](Self::scores).
    pub fn assess<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Assessment<'_>, Error> {
        let start = self.rule.feature_steps();
        let given = self.rule.admit(x.into())?;
        let x = apply_all(&self.rule.steps[..start], &given)?;
        let mut unusual_rows = match self.statistics.typical.zip(self.feature_moments()) {
            Some((typical, scaler)) => typical.unusual_rows(&x, scaler)?,
            None => Vec::new(),
        };
        let mut blamed = Vec::new();
        if let Some(influential) = &self.statistics.influential {
            for (row, feature) in influential.strays(&given, &x)? {
                unusual_rows.push(row);
                blamed.extend(feature);
            }
        }
        unusual_rows.sort_unstable();
        unusual_rows.dedup();
        blamed.sort_unstable();
        let commonest = blamed.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        Ok(Assessment {
            model: self,
            scores: self.rule.scores_from(start, &x)?,
            unusual_rows,
            unusual_feature: commonest.map(|run| run[0]),
        })
    }

    /// Finds the influential features and their limits, if it knows what is typical of its training rows `x`.
    pub(crate) fn with_influential(mut self, x: &Data<'_>) -> Result<Self, Error> {
        let Some(moments) = self.statistics.typical.and(self.feature_moments()) else {
            return Ok(self);
        };
        let steps = &self.rule.steps[..self.rule.feature_steps()];
        let looks =
            matches!(steps.first(), Some(Step::Impute(_))) || moments.means.len() <= MOST_FEATURES;
        let ranking = match looks.then(|| self.ranking()) {
            None | Some(Err(Error::Overflow { .. })) => None,
            Some(ranking) => ranking?,
        };
        let ranked = ranking.iter().flat_map(|ranking| &ranking.features);
        let weights = Vec::from_iter(ranked.map(|ranked| (ranked.feature, ranked.effect().abs())));
        self.statistics.influential = Some(Influential::measure(&weights, steps, moments, x)?);
        Ok(self)
    }
}

impl Assessment<'_> {
    /// Whether so many unusual rows among these show that the input is on another scale, or from
    /// another source: they are most of it, and at least three.
    pub fn is_shift(unusual: usize, rows: usize) -> bool {
        unusual >= LEAST_SHIFTED && unusual > rows / 2
    }

    /// Each row's class, as a place in [`Classifier::classes`](super::Classifier::classes).
    pub fn classes(&self) -> Vec<usize> {
        self.scores.each_row().map(decide).collect()
    }

    /// As [`Classifier::probabilities`](super::Classifier::probabilities).
    ///
    /// # Errors
    /// As [`Model::temperature`].
    pub fn probabilities(&self) -> Result<Matrix<f64>, Error> {
        softmax(self.model.temperature()?, &self.scores)
    }

    /// As [`Regressor::intervals`](super::Regressor::intervals).
    ///
    /// # Errors
    /// As [`Model::half_width`].
    pub fn intervals(&self, coverage: f64) -> Result<Vec<[f64; 2]>, Error> {
        Ok(widened(self.model.half_width(coverage)?, &self.scores))
    }
}
