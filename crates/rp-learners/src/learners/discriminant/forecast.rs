//! What new rows would show of a discriminant, if the classes are Gaussian with one covariance Σ.
//!
//! The noise in the mean of N rows adds tr(AΣ)/N to a squared distance from it, so the midpoint of
//! two means is biased by β = tr(AΣ)(1/N₁ − 1/N₀). As in generalised cross-validation, a new row's
//! residual is a training row's times n/(n − tr(AΣ̂)). Without a ridge, one less in the divisor makes
//! that exact on average for Σ̂⁻¹.

use super::axes::{Axes, Filter};
use crate::evaluate::{LEAST_GAP, by_score};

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
    /// n, the divisor of Σ̂.
    pub(super) freedom: f64,
    pub(super) is_ridge: bool,
}

/// The same on new rows.
pub(super) struct Forecast<'a> {
    sizes: &'a [usize],
    /// Between the mean scores of two classes.
    gap: f64,
    deviation: f64,
    /// tr(AΣ).
    noise: f64,
}

impl Training {
    pub(super) fn of(axes: &Axes, filter: &Filter) -> Self {
        let dimensions = axes.dimensions(filter);
        Self {
            separation: axes.separation(filter),
            variance: axes.variance(filter),
            dimensions,
            fitted: dimensions,
            freedom: axes.freedom,
            is_ridge: filter.is_ridge,
        }
    }

    /// The factor that makes the separation 1, so that different folds and candidates can be pooled.
    pub(super) fn unit(&self) -> f64 {
        if self.separation.is_normal() {
            self.separation.recip()
        } else {
            1.0
        }
    }

    /// For classes of these sizes.
    pub(super) fn forecast<'a>(&self, sizes: &'a [usize]) -> Forecast<'a> {
        let inflation = self.freedom
            / match self.freedom - self.fitted {
                left if self.is_ridge => left.max(1e-9),
                left => (left - 1.0).max(0.5),
            };
        let (classes, inverses) = (
            sizes.len() as f64,
            sizes.iter().map(|&size| (size as f64).recip()).sum::<f64>(),
        );
        // The mean squared length of a contrast's coefficients on the rows.
        let share = if sizes.len() == 2 {
            inverses
        } else {
            inverses * (classes - 1.0) / classes.powi(2)
        };
        // At worst the whole separation is noise.
        let noise = (self.dimensions * inflation).min(self.separation / share);
        Forecast {
            sizes,
            gap: self.separation - noise * share,
            deviation: self.variance.sqrt() * inflation,
            noise,
        }
    }
}

impl Forecast<'_> {
    /// The gap in deviations, which decides the error.
    pub(super) fn distance(&self) -> f64 {
        self.gap / self.deviation.max(f64::MIN_POSITIVE)
    }

    /// What to add to each score to remove the bias, and unless `balanced` to follow Bayes's rule.
    pub(super) fn offsets(&self, balanced: bool) -> Vec<f64> {
        let Self {
            sizes,
            gap,
            deviation,
            noise,
        } = *self;
        let per_log_odds = match balanced || deviation == 0.0 {
            true => 0.0,
            false => deviation * deviation / gap.max(LEAST_GAP * deviation),
        };
        let offset = |&size: &usize| 0.5 * noise / size as f64 + per_log_odds * (size as f64).ln();
        // From the largest class, so that the order of the classes does not matter.
        let origin = sizes.iter().max().map_or(0.0, offset);
        by_score(sizes.iter().map(|size| offset(size) - origin).collect())
    }
}
