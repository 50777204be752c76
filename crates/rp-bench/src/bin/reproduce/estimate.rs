//! Means of independent trials, and how far chance may carry them.

use std::fmt;

use rp_report::{Color, Series, Style};

/// How often a family of comparisons by [`slack`] may fail when all is well.
const FALSE_ALARM: f64 = 1e-4;

/// A mean and its standard error. The precision given to `Display` applies to both.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    pub(crate) error: f64,
}

impl Estimate {
    /// From two or more values.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let error = (squares / (count - 1.0) / count).sqrt();
        Self { mean, error }
    }

    /// One for each of the measurements that every trial made.
    pub(crate) fn columns(trials: &[Vec<f64>]) -> Vec<Self> {
        (0..trials[0].len())
            .map(|column| Self::of(trials.iter().map(|trial| trial[column])))
            .collect()
    }

    /// The difference between two of those measurements, trial by trial.
    pub(crate) fn paired(trials: &[Vec<f64>], first: usize, second: usize) -> Self {
        Self::of(trials.iter().map(|trial| trial[first] - trial[second]))
    }

    /// For the share of `count` independent events that happened.
    pub(crate) fn share(mean: f64, count: usize) -> Self {
        let error = (mean * (1.0 - mean) / count as f64).sqrt();
        Self { mean, error }
    }

    /// The difference from an independent estimate.
    pub(crate) fn minus(self, other: Self) -> Self {
        Self {
            mean: self.mean - other.mean,
            error: self.error.hypot(other.error),
        }
    }

    /// How many standard errors the mean is above zero.
    pub(crate) fn z(self) -> f64 {
        if self.mean == 0.0 {
            0.0
        } else {
            self.mean / self.error
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(3);
        write!(f, "{:.digits$} ± {:.digits$}", self.mean, self.error)
    }
}

/// How far the mean of `draws` values in [0, 1] may be from its expectation `p`, in each of
/// `comparisons`, by Bernstein's inequality.
pub(crate) fn slack(p: f64, draws: usize, comparisons: usize) -> f64 {
    let budget = (2.0 * comparisons as f64 / FALSE_ALARM).ln() / draws as f64;
    (2.0 * p * (1.0 - p) * budget).sqrt() + 2.0 * budget / 3.0
}

/// Whether each simulated share is within [`slack`] of its probability.
pub(crate) fn matches(simulated: &[Estimate], exact: &[f64], draws: usize) -> bool {
    (simulated.iter().zip(exact))
        .all(|(share, &p)| (share.mean - p).abs() <= slack(p, draws, exact.len()))
}

/// Whether no simulated share exceeds its bound by more than [`slack`].
pub(crate) fn respects(simulated: &[Estimate], bounds: &[f64], draws: usize) -> bool {
    (simulated.iter().zip(bounds))
        .all(|(share, &p)| p >= 1.0 || share.mean <= p + slack(p, draws, bounds.len()))
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

pub(crate) fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

/// Estimates with their error bars, against some counts.
pub(crate) fn measured(
    name: impl Into<String>,
    style: Style,
    color: Color,
    counts: &[usize],
    estimates: &[Estimate],
) -> Series {
    let points = (counts.iter().zip(estimates)).map(|(&x, y)| (x as f64, y.mean, y.error));
    Series::new(name, style, color, points)
}

/// Exact values, against some counts.
pub(crate) fn computed(
    name: impl Into<String>,
    style: Style,
    color: Color,
    counts: &[usize],
    values: &[f64],
) -> Series {
    let points = counts.iter().zip(values).map(|(&x, &y)| (x as f64, y));
    Series::new(name, style, color, points)
}

/// The value of a formula at each count.
pub(crate) fn tabulate(
    counts: &[usize],
    formula: impl Fn(usize) -> Result<f64, rp_theory::Error>,
) -> Result<Vec<f64>, rp_theory::Error> {
    counts.iter().map(|&count| formula(count)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairing_cancels_what_trials_share() {
        let trials = [vec![1.0, 0.0], vec![5.0, 3.0], vec![9.0, 6.0]];
        assert_eq!(Estimate::columns(&trials)[0].to_string(), "5.000 ± 2.309");
        assert_eq!(Estimate::paired(&trials, 0, 1).to_string(), "2.000 ± 0.577");
    }

    #[test]
    fn a_share_six_standard_errors_off_is_caught() {
        // The standard error is 0.005.
        let share = |mean| [Estimate::share(mean, 10_000)];
        assert!(matches(&share(0.485), &[0.5], 10_000));
        assert!(!matches(&share(0.47), &[0.5], 10_000));
        assert!(respects(&share(0.47), &[0.5], 10_000));
        assert!(!respects(&share(0.53), &[0.5], 10_000));
    }
}
