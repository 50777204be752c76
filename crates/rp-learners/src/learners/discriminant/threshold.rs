//! Moving a discriminant's boundary from the midpoint of the means, when the classes differ in size.
//!
//! The midpoint takes no notice of how rare a class is. In many dimensions it is biased as well: a
//! small class's mean is the noisier, so new rows lie further from it.

use rp_core::Matrix;

use super::axes::{Axes, Filter};
use super::folds::Folds;
use super::subspace::MOST_SIDE;
use crate::data::{Classes, Data};
use crate::evaluate::{CrossValidation, HeldOut, LEAST_GAP, by_score};
use crate::fit::Run;
use crate::learners::far_outnumber;
use crate::numeric::vector::{add_scaled, scale, squared_distance};
use crate::{Error, Split};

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

/// What the training rows show of a precision A, on average over the contrasts Δ.
#[derive(Clone, Copy)]
pub(super) struct Training {
    /// ΔᵀAΔ.
    pub(super) separation: f64,
    /// The variance of the scores within a class.
    pub(super) variance: f64,
    /// tr(AΣ̂).
    pub(super) dimensions: f64,
    /// How many of those are fitted freely enough to flatter the training rows.
    pub(super) fitted: f64,
}

/// What new rows would show, if the classes are Gaussian with one covariance Σ.
pub(super) struct Forecast {
    /// Between the mean scores of two classes.
    gap: f64,
    deviation: f64,
    /// tr(AΣ). Over a class's size, it is what the noise in its mean adds to a squared distance.
    noise: f64,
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

impl Training {
    pub(super) fn of(axes: &Axes, filter: &Filter) -> Self {
        let dimensions = axes.dimensions(filter);
        Self {
            separation: axes.separation(filter),
            variance: axes.variance(filter),
            dimensions,
            fitted: dimensions,
        }
    }
}

impl Forecast {
    /// The gap in deviations, which decides the error.
    pub(super) fn distance(&self) -> f64 {
        self.gap / self.deviation.max(f64::MIN_POSITIVE)
    }
}

impl Sample<'_> {
    fn sizes(&self) -> &[usize] {
        self.sizes.unwrap_or(self.y.sizes())
    }

    fn freedom(&self) -> usize {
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
            balanced: self.aim.balanced || self.aim.midpoint,
            seed: self.seed,
        }
    }

    /// Out-of-fold scores under each of `count` precisions.
    pub(super) fn hold_out(
        &self,
        count: usize,
        run: &Run<'_>,
        filters: impl Fn(&Axes) -> Result<Vec<Filter>, Error> + Sync,
    ) -> Result<Vec<HeldOut>, Error> {
        let folds = Folds::new(self.x, MOST_SIDE)?;
        let score = |fold: &Split, y: &Classes| -> Result<Matrix<f64>, Error> {
            folds.scores((fold, y), None, &filters)
        };
        self.validation().hold_out(self.y, count, run, score)
    }

    /// What to add to each score. `held_out` gives out-of-fold scores at a separation of 1. It is
    /// not called where the rows are so many that the training scores are as good.
    ///
    /// A few dozen scores place a threshold roughly. So theirs is drawn towards the forecast's, by
    /// as much of the difference as their own noise would explain.
    pub(super) fn offsets(
        &self,
        training: Training,
        held_out: impl FnOnce() -> Result<Vec<HeldOut>, Error>,
    ) -> Result<Vec<f64>, Error> {
        let forecast = self
            .forecast(training)
            .map(|forecast| self.offsets_for(&forecast));
        if !self.has_folds() || self.is_tall() {
            return Ok(forecast.unwrap_or_default());
        }
        let scores = &mut held_out()?[0];
        let mut offsets = scores.calibrate();
        scale(&mut offsets, training.separation);
        if let Some(forecast) = forecast {
            let noise = scores.threshold_noise() * training.separation;
            let share = (noise / squared_distance(&offsets, &forecast).sqrt())
                .powi(2)
                .min(1.0);
            scale(&mut offsets, 1.0 - share);
            add_scaled(&mut offsets, share, &forecast);
        }
        Ok(offsets)
    }

    fn offsets_for(&self, forecast: &Forecast) -> Vec<f64> {
        let Forecast {
            gap,
            deviation,
            noise,
        } = *forecast;
        let per_log_odds = match self.aim.balanced || deviation == 0.0 {
            true => 0.0,
            false => deviation * deviation / gap.max(LEAST_GAP * deviation),
        };
        let offset = |&size: &usize| 0.5 * noise / size as f64 + per_log_odds * (size as f64).ln();
        let mean = self.sizes().iter().map(offset).sum::<f64>() / self.y.count() as f64;
        by_score(
            self.sizes()
                .iter()
                .map(|size| offset(size) - mean)
                .collect(),
        )
    }

    /// As in generalised cross-validation, a new row's residual is a training row's over
    /// 1 − tr(AΣ̂)/n. For two classes the bias is β = tr(AΣ)(1/N₁ − 1/N₀). `None` if the
    /// discriminant has fitted every residual.
    pub(super) fn forecast(&self, training: Training) -> Option<Forecast> {
        let (freedom, classes) = (self.freedom() as f64, self.y.count() as f64);
        let inflation =
            (freedom - training.fitted >= 0.5).then(|| freedom / (freedom - training.fitted))?;
        let inverses: f64 = self.sizes().iter().map(|&size| (size as f64).recip()).sum();
        // The mean squared length of a contrast's coefficients on the rows.
        let share = if classes == 2.0 {
            inverses
        } else {
            inverses * (classes - 1.0) / classes.powi(2)
        };
        let noise = training.dimensions * inflation;
        Some(Forecast {
            gap: training.separation - noise * share,
            deviation: training.variance.sqrt() * inflation,
            noise,
        })
    }
}
