//! Fisher's linear discriminant.

use std::fmt;

use super::axes::{Axes, Filter};
use super::folds::Folds;
use super::forecast::Training;
use super::means::{Contrasts, Variation, freedom};
use super::threshold::{Aim, Sample};
use crate::data::{Classes, Data};
use crate::evaluate::HeldOut;
use crate::fit::{Run, Sealed, Train};
use crate::model::Rule;
use crate::numeric::Rows;
use crate::numeric::vector::dot;
use crate::steps::Moments;
use crate::{Classify, Error, Learner, Linear, Note, Split};

/// The ridges tried, as multiples of the mean non-zero eigenvalue. Ties go to the earlier.
const RIDGES: [f64; 13] = [
    1.0, 3.0, 0.3, 10.0, 0.1, 30.0, 0.03, 100.0, 0.01, 3e-3, 1e-3, 1e-4, 1e-6,
];
/// A forecast is too noisy to tune by once this share of the degrees of freedom has been fitted.
const MOST_FITTED: f64 = 0.75;

/// How [`Fld`] inverts the pooled within-class covariance Σ̂, which is singular when N < d.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Covariance {
    /// Σ̂⁻¹ if there are ten rows or more for each dimension, and otherwise a tuned ridge.
    #[default]
    Auto,
    /// Σ̂⁺, which ignores the directions in which no class varies.
    PseudoInverse,
    /// (Σ̂ + γI)⁻¹ for this γ > 0.
    Ridge(f64),
    /// (Σ̂ + γI)⁻¹ for the γ that makes fewest mistakes in stratified 5-fold cross-validation.
    /// In one pass, or past 1,000 classes, it is the γ with the least predicted error.
    TunedRidge,
    /// The inverse of the diagonal of Σ̂, each entry taken as at least 10⁻⁹ of the between-class
    /// variance, so that a feature that separates the classes perfectly has a finite weight.
    Diagonal,
}

impl fmt::Display for Covariance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::PseudoInverse => "pseudo-inverse",
            Self::Ridge(_) | Self::TunedRidge => "ridge",
            Self::Diagonal => "diagonal",
        })
    }
}

/// Fisher's linear discriminant: the nearest class mean, in the metric of the inverse covariance.
///
/// Between classes of one size the boundary lies midway. Otherwise it aims at the least error, by
/// out-of-fold scores unless there are ten rows for each dimension. No d × d matrix is formed when
/// N ≤ d. Unless the covariance is diagonal, N or d must be at most 10,000.
///
/// ```
/// use rp_learners::{Classify, DenseView, Fld};
///
/// let x = DenseView::row_major(&[1.0, 2.0, 6.0, 7.0], 4, 1)?;
/// let model = Fld::new().fit(x, &["low", "low", "high", "high"])?;
/// assert_eq!(model.predict(DenseView::row_major(&[3.9, 4.1], 2, 1)?)?, ["low", "high"]);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fld {
    covariance: Covariance,
    aim: Aim,
    seed: u64,
}

impl Fld {
    /// With [`Covariance::Auto`].
    pub fn new() -> Self {
        Self::default()
    }

    /// How to invert the covariance.
    #[must_use]
    pub fn covariance(self, covariance: Covariance) -> Self {
        Self { covariance, ..self }
    }

    /// Aims at the least balanced error, in which a rare class counts as much as a common one.
    #[must_use]
    pub fn balanced(mut self, balanced: bool) -> Self {
        self.aim.balanced = balanced;
        self
    }

    /// Puts the boundary midway between the means whatever the classes' sizes, as the talk's rule
    /// (12) does. On wide data that is biased against a small class.
    #[must_use]
    pub fn midpoint(mut self, midpoint: bool) -> Self {
        self.aim.midpoint = midpoint;
        self
    }

    /// The seed of the folds that set the ridge and the thresholds; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// With `sizes`, the rows only have the means and the covariance of classes of those sizes.
    pub(crate) fn fit_classes(
        &self,
        x: &Data<'_>,
        y: &Classes,
        sizes: Option<&[usize]>,
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        if let Covariance::Ridge(ridge) = self.covariance {
            Error::check_positive("the ridge", ridge)?;
            run.parameter("ridge", ridge);
        }
        run.parameter("covariance", self.covariance.to_string());
        run.parameter("seed", self.seed);
        self.aim.record(run);
        let sample = Sample {
            x,
            y,
            sizes,
            aim: self.aim,
            seed: self.seed,
        };
        match self.covariance {
            Covariance::Diagonal => diagonal(&sample, run),
            _ => self.full(&sample, run),
        }
        .map(Rule::from)
    }

    fn full(&self, sample: &Sample<'_>, run: &mut Run<'_>) -> Result<Linear, Error> {
        let (folds, subspace) = Folds::with_subspace(sample.x, sample.y)?;
        let axes = &subspace.axes;
        if axes.rank() == 0 {
            return sample.nearest_mean(&subspace.contrasts, run);
        }
        let loses_contrast = axes.dimension() > axes.rank();
        let (ridge, held_out) = match self.covariance {
            Covariance::Ridge(ridge) => (Some(ridge), None),
            Covariance::Auto if sample.is_tall() && !loses_contrast => (None, None),
            Covariance::Auto | Covariance::TunedRidge => {
                tune(sample, &folds, axes, run).map(|(ridge, scores)| (Some(ridge), scores))?
            }
            Covariance::PseudoInverse | Covariance::Diagonal => (None, None),
        };
        run.setting(
            "covariance",
            ridge.map_or(Covariance::PseudoInverse, Covariance::Ridge),
        );
        run.setting("rank", axes.rank());
        match ridge {
            Some(ridge) => run.setting("ridge", format_args!("{ridge:.4e}")),
            // With fewer rows, part of the contrast is always lost: that is this classical rule.
            None if loses_contrast && freedom(sample.y) >= sample.x.cols() as f64 => {
                run.note(Note::IgnoredContrast)
            }
            None => {}
        }
        let filter =
            |axes: &Axes| ridge.map_or_else(|| axes.pseudo_inverse(), |ridge| axes.ridge(ridge));
        let scores = subspace.scores(&filter(axes))?;
        if !sample.moves_thresholds() {
            return Ok(scores);
        }
        let held_out = || {
            held_out.map_or_else(
                || sample.hold_out(&folds, 1, run, |axes| Ok(vec![filter(axes)])),
                |scores| Ok(vec![scores]),
            )
        };
        scores.shifted(&sample.offsets(sample.training(axes, &filter(axes)), held_out)?)
    }
}

/// The ridge, and its scores out of fold if there were folds.
fn tune(
    sample: &Sample<'_>,
    folds: &Folds<'_>,
    axes: &Axes,
    run: &Run<'_>,
) -> Result<(f64, Option<HeldOut>), Error> {
    let unit = axes.eigenvalues.iter().sum::<f64>() / axes.rank() as f64;
    let filters = |axes: &Axes| Vec::from(RIDGES.map(|ridge| axes.ridge(ridge * unit)));
    if !sample.has_folds() {
        let distance = |filter: &Filter| match sample.training(axes, filter) {
            training if training.fitted > MOST_FITTED * training.freedom => f64::MIN,
            training => training.forecast(sample.sizes()).distance(),
        };
        let distances = Vec::from_iter(filters(axes).iter().map(distance));
        let best = (1..RIDGES.len()).fold(0, |best, next| {
            if distances[next] > distances[best] {
                next
            } else {
                best
            }
        });
        return Ok((unit * RIDGES[best], None));
    }
    let mut held_out = sample.hold_out(folds, RIDGES.len(), run, |axes| Ok(filters(axes)))?;
    let mut judged = held_out.clone();
    if sample.moves_thresholds() {
        judged
            .iter_mut()
            .try_for_each(|scores| scores.calibrate().map(drop))?;
    }
    let best = (0..RIDGES.len())
        .min_by(|&a, &b| judged[a].mistakes().total_cmp(&judged[b].mistakes()))
        .unwrap_or(0);
    Ok((unit * RIDGES[best], Some(held_out.swap_remove(best))))
}

impl Sealed for Fld {}

impl Learner for Fld {
    fn name(&self) -> &'static str {
        "fld"
    }
}

impl Classify for Fld {}

impl Train<Classes> for Fld {
    fn is_rotation_invariant(&self) -> bool {
        self.covariance != Covariance::Diagonal
    }

    fn train(&self, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Rule, Error> {
        self.fit_classes(x, y, None, run)
    }
}

fn diagonal(sample: &Sample<'_>, run: &mut Run<'_>) -> Result<Linear, Error> {
    let Sample { x, y, .. } = *sample;
    run.setting("covariance", Covariance::Diagonal);
    let contrasts = Contrasts::new(x, y)?;
    let Some(precisions) = precisions(x, y)? else {
        x.check_spread()?;
        return sample.nearest_mean(&contrasts, run);
    };
    let scores = weighted(&contrasts, &precisions)?;
    if !sample.moves_thresholds() {
        return Ok(scores);
    }
    // A class at a time, since the scores of all the rows may be far larger than the rows.
    let squares = |rows: &Vec<usize>| {
        let deviations = Data::of(&scores.apply(&x.select(rows))?)
            .means_and_deviations()?
            .1;
        Ok(rows.len() as f64 * dot(&deviations, &deviations))
    };
    let within = y
        .members()
        .iter()
        .map(squares)
        .sum::<Result<f64, Error>>()?;
    let training = Training {
        variance: within / (freedom(y) * y.outputs() as f64),
        ..diagonal_training(
            contrasts.separation(&scores),
            &precisions,
            sample.freedom().max(1) as f64,
        )
    };
    let score = |fold: &Split, y: &Classes| {
        let seen = x.select(&fold.train);
        let contrasts = Contrasts::new(&seen, y)?;
        let precisions = self::precisions(&seen, y)?.unwrap_or_else(|| vec![1.0; x.cols()]);
        let scores = weighted(&contrasts, &precisions)?;
        let training = diagonal_training(contrasts.separation(&scores), &precisions, freedom(y));
        let unbiased = scores.shifted(&training.forecast(y.sizes()).offsets(true))?;
        unbiased
            .times(training.unit())?
            .apply(&x.select(&fold.test))
    };
    scores.shifted(&sample.offsets(training, || sample.validation().hold_out(y, 1, run, score))?)
}

/// Without the variance of the scores. Each feature fits one variance, from all the rows.
fn diagonal_training(separation: f64, precisions: &[f64], freedom: f64) -> Training {
    let dimensions = precisions
        .iter()
        .filter(|&&precision| precision > 0.0)
        .count() as f64;
    Training {
        separation,
        variance: 0.0,
        dimensions,
        fitted: 1.0,
        is_ridge: false,
        freedom,
    }
}

fn weighted(contrasts: &Contrasts, precisions: &[f64]) -> Result<Linear, Error> {
    let mut weights = contrasts.differences.clone();
    weights.scale_columns(precisions);
    contrasts.scores(weights)
}

/// One over each feature's pooled variance, unless no class has any.
fn precisions(x: &Data<'_>, y: &Classes) -> Result<Option<Vec<f64>>, Error> {
    let Variation {
        mut between,
        mut within,
    } = Variation::new(x, y)?;
    // Dividing by a variance that is only rounding would give that the greatest weight.
    let deviations = Moments::of_every_column(x)?.real_deviations();
    for col in (0..x.cols()).filter(|&col| deviations[col] == 0.0) {
        (between[col], within[col]) = (0.0, 0.0);
    }
    let precision = |(within, between): (&f64, &f64)| match within.max(1e-9 * between) {
        0.0 => 0.0,
        squares => freedom(y) / squares,
    };
    let has_spread = within.iter().any(|&squares| squares > 0.0);
    Ok(has_spread.then(|| within.iter().zip(&between).map(precision).collect()))
}
