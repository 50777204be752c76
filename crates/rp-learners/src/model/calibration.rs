//! How far to trust a prediction, as learnt from rows that were held out.

use rp_core::{AnySamples, Matrix};

use super::{Calibration, Classifier, Model, Regressor};
use crate::Error;
use crate::numeric::{Rows, student_quantile};

impl Model {
    /// What the scores are divided by before a softmax gives [probabilities](Classifier::probabilities).
    ///
    /// # Errors
    /// If the model has none, with the reason.
    pub fn temperature(&self) -> Result<f64, Error> {
        match self.calibration {
            Some(Calibration::Temperature(temperature)) => Ok(temperature),
            _ => Err(self.uncalibrated("probabilities")),
        }
    }

    /// How far to each side of a prediction its [interval](Regressor::intervals) reaches.
    ///
    /// # Errors
    /// If the model has no intervals, or too few rows for that coverage.
    pub fn half_width(&self, coverage: f64) -> Result<f64, Error> {
        if !(0.0 < coverage && coverage < 1.0) {
            return Err(Error::OutOfRange {
                name: "the coverage",
                range: "(0, 1)",
                got: coverage,
            });
        }
        let Some(Calibration::Residuals {
            sizes,
            groups,
            freedom,
        }) = &self.calibration
        else {
            return Err(self.uncalibrated("intervals"));
        };
        // ⌈(N + 1)p⌉ for independent rows. Rounding must not push a whole number up.
        let (rows, units) = (sizes.len() as f64, *groups as f64);
        let rank = ((units + 1.0) * coverage * rows / units * (1.0 - 1e-12)).ceil() as usize;
        // The rank allows for so many independent residuals, and Student's t for their being fewer.
        let reach = |freedom| student_quantile(freedom, (1.0 - coverage).min(0.5));
        let widening = freedom.map_or(1.0, |freedom| reach(freedom) / reach(rows - 1.0));
        sizes.get(rank.max(1) - 1).map(|size| size * widening).ok_or_else(|| {
            let noun = if *groups < sizes.len() { "groups" } else { "rows" };
            let most = (1e4 * units / (units + 1.0)).floor() / 1e4;
            Error::unsupported(format!("{groups} held-out {noun} support a coverage of at most {most}, but {coverage} was asked for"))
        })
    }

    fn uncalibrated(&self, what: &str) -> Error {
        let reason = match (self.report.learner.as_str(), &self.calibration) {
            (_, Some(Calibration::Temperature(_))) => {
                "it predicts classes, which have probabilities".to_owned()
            }
            (_, Some(Calibration::Residuals { .. })) => {
                "it predicts values, which have intervals".to_owned()
            }
            ("auto", None) => {
                "it was fitted by an earlier version, or had no rows to hold out; fit it again"
                    .to_owned()
            }
            (learner, None) => format!("its learner is {learner}, and only auto gives them"),
        };
        Error::unsupported(format!("this model has no {what}: {reason}"))
    }
}

impl<L> Classifier<L> {
    /// For each row, the probability of each of the [`classes`](Self::classes). Only
    /// [`Auto`](crate::Auto) gives them.
    ///
    /// They are a softmax of the scores, at the temperature that suited its out-of-fold scores best, so
    /// the likeliest class is the one predicted. They are estimates, not guarantees. They assume the
    /// classes' shares of the training rows, or equal shares if the learner was `balanced`.
    ///
    /// # Errors
    /// As [`Model::temperature`] and [`Model::scores`].
    pub fn probabilities<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Matrix<f64>, Error> {
        softmax(self.temperature()?, &self.scores(x)?)
    }
}

impl Regressor {
    /// For each row, two ends that hold its target with about the probability `coverage`. Only
    /// [`AutoRegressor`](crate::AutoRegressor) gives them.
    ///
    /// A prediction is widened by the ⌈(N + 1)p⌉-th smallest of N leave-one-out residuals, so every
    /// interval has one width. With about as many rows as features the residuals have few degrees of
    /// freedom, and Student's t widens it further. The coverage is an average over samples, and over rows
    /// like the training rows.
    ///
    /// # Errors
    /// As [`Model::half_width`] and [`Model::scores`].
    pub fn intervals<'a>(
        &self,
        x: impl Into<AnySamples<'a>>,
        coverage: f64,
    ) -> Result<Vec<[f64; 2]>, Error> {
        Ok(widened(self.half_width(coverage)?, &self.scores(x)?))
    }
}

pub(super) fn widened(half_width: f64, values: &Matrix<f64>) -> Vec<[f64; 2]> {
    values
        .as_slice()
        .iter()
        .map(|value| [value - half_width, value + half_width])
        .collect()
}

/// The first of two classes scores 0.
pub(super) fn softmax(temperature: f64, scores: &Matrix<f64>) -> Result<Matrix<f64>, Error> {
    let classes = scores.cols().max(2);
    let mut probabilities = Matrix::zeros(scores.rows(), classes)?;
    for (row, scores) in probabilities.each_row_mut().zip(scores.each_row()) {
        row[classes - scores.len()..].copy_from_slice(scores);
        soften(row, temperature);
    }
    Ok(probabilities)
}

/// Turns scores into shares that sum to 1, by the softmax.
pub(crate) fn soften(scores: &mut [f64], temperature: f64) {
    let greatest = scores.iter().copied().fold(f64::MIN, f64::max);
    scores
        .iter_mut()
        .for_each(|score| *score = ((*score - greatest) / temperature).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|weight| *weight /= total);
}
