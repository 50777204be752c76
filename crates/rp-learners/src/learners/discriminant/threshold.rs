//! Moving a discriminant's boundary from the midpoint of the means, when the classes differ in size.
//!
//! The midpoint takes no notice of how rare a class is. In many dimensions it is biased as well: a
//! small class's mean is the noisier, so new rows lie further from it.
//!
//! The thresholds start from a forecast for Gaussian classes. That is all that is used with ten rows for
//! each dimension, in one pass, or past 1,000 classes. Otherwise out-of-fold scores correct it, for
//! classes of five rows or more, since training scores flatter a wide model.

use rp_core::Matrix;

use super::axes::{Axes, Filter};
use super::folds::Folds;
use super::forecast::Training;
use super::means::Contrasts;
use crate::data::{Classes, Data};
use crate::evaluate::{CrossValidation, HeldOut, by_score};
use crate::fit::Run;
use crate::learners::far_outnumber;
use crate::numeric::vector::add_scaled;
use crate::{Error, Linear, Note, Split};

/// What a discriminant's thresholds aim at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Aim {
    pub(super) balanced: bool,
    pub(super) midpoint: bool,
}

/// The rows of a fit.
pub(super) struct Sample<'a> {
    pub(super) x: &'a Data<'a>,
    pub(super) y: &'a Classes,
    /// The true sizes of the classes, if the rows only stand in for them.
    pub(super) sizes: Option<&'a [usize]>,
    pub(super) aim: Aim,
    pub(super) seed: u64,
}

impl Aim {
    pub(super) fn record(self, run: &mut Run<'_>) {
        run.parameter("balanced", self.balanced);
        run.parameter("midpoint", self.midpoint);
        run.setting(
            "threshold",
            match self {
                Self { midpoint: true, .. } => "midpoint",
                Self { balanced: true, .. } => "least balanced error",
                _ => "least error",
            },
        );
    }
}

impl Sample<'_> {
    pub(super) fn sizes(&self) -> &[usize] {
        self.sizes.unwrap_or(self.y.sizes())
    }

    pub(super) fn freedom(&self) -> usize {
        self.sizes().iter().sum::<usize>() - self.y.count()
    }

    pub(super) fn is_tall(&self) -> bool {
        far_outnumber(self.freedom(), self.x.cols())
    }

    /// Whether there are rows to hold out.
    pub(super) fn has_folds(&self) -> bool {
        self.sizes.is_none() && self.y.count() <= CrossValidation::MOST_CLASSES
    }

    pub(super) fn moves_thresholds(&self) -> bool {
        !self.aim.midpoint && self.sizes().iter().any(|&size| size != self.sizes()[0])
    }

    pub(super) fn validation(&self) -> CrossValidation {
        CrossValidation {
            balanced: self.aim.balanced,
            seed: self.seed,
        }
    }

    /// Out-of-fold scores under each of `count` precisions.
    pub(super) fn hold_out(
        &self,
        folds: &Folds<'_>,
        count: usize,
        run: &Run<'_>,
        filters: impl Fn(&Axes) -> Result<Vec<Filter>, Error> + Sync,
    ) -> Result<Vec<HeldOut>, Error> {
        let score = |fold: &Split, y: &Classes| -> Result<Matrix<f64>, Error> {
            folds.scores((fold, y), None, self.aim.midpoint, &filters)
        };
        self.validation().hold_out(self.y, count, run, score)
    }

    /// With the true degrees of freedom.
    pub(super) fn training(&self, axes: &Axes, filter: &Filter) -> Training {
        Training {
            freedom: self.freedom().max(1) as f64,
            ..Training::of(axes, filter)
        }
    }

    /// What to add to each score. `held_out` gives out-of-fold scores, at a separation of 1 and with
    /// their forecast bias removed. It is not called where the rows are so many that the training
    /// scores are as good.
    pub(super) fn offsets(
        &self,
        training: Training,
        held_out: impl FnOnce() -> Result<Vec<HeldOut>, Error>,
    ) -> Result<Vec<f64>, Error> {
        let forecast = training.forecast(self.sizes());
        if !self.has_folds() || self.is_tall() {
            return Ok(forecast.offsets(self.aim.balanced));
        }
        let mut offsets = forecast.offsets(true);
        add_scaled(
            &mut offsets,
            training.separation,
            &held_out()?[0].calibrate()?,
        );
        Ok(offsets)
    }

    /// The rule for classes with no spread. If their means are equal too, only their sizes are left.
    pub(super) fn nearest_mean(
        &self,
        contrasts: &Contrasts,
        run: &mut Run<'_>,
    ) -> Result<Linear, Error> {
        run.note(Note::NearestMean);
        let scores = contrasts.nearest_mean()?;
        if !self.moves_thresholds() || contrasts.separation(&scores) > 0.0 {
            return Ok(scores);
        }
        scores.shifted(&by_score(
            self.sizes()
                .iter()
                .map(|&size| (size as f64).ln())
                .collect(),
        ))
    }
}
