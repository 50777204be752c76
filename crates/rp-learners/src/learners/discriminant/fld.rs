//! Fisher's linear discriminant.

use std::fmt;

use super::means::{Contrasts, Variation, freedom};
use super::subspace::Subspace;
use crate::data::{Classes, Data};
use crate::evaluate::CrossValidation;
use crate::fit::{Run, Sealed, Train};
use crate::model::Rule;
use crate::numeric::Rows;
use crate::steps::Moments;
use crate::{Classify, Error, Learner, Linear, Note};

/// The ridges tried, as multiples of the mean non-zero eigenvalue. Ties go to the earlier.
const RIDGES: [f64; 13] = [
    1.0, 3.0, 0.3, 10.0, 0.1, 30.0, 0.03, 100.0, 0.01, 3e-3, 1e-3, 1e-4, 1e-6,
];

/// How [`Fld`] inverts the pooled within-class covariance Σ̂, which is singular when N < d.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Covariance {
    /// Σ̂⁺, which ignores the directions in which no class varies.
    #[default]
    PseudoInverse,
    /// (Σ̂ + γI)⁻¹ for this γ > 0.
    Ridge(f64),
    /// (Σ̂ + γI)⁻¹ for the γ that makes fewest mistakes in stratified 5-fold cross-validation.
    /// It takes at most 1,000 classes.
    TunedRidge,
    /// The inverse of the diagonal of Σ̂, each entry taken as at least 10⁻⁹ of the between-class
    /// variance, so that a feature that separates the classes perfectly has a finite weight.
    Diagonal,
}

impl fmt::Display for Covariance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::PseudoInverse => "pseudo-inverse",
            Self::Ridge(_) | Self::TunedRidge => "ridge",
            Self::Diagonal => "diagonal",
        })
    }
}

/// Fisher's linear discriminant: the nearest class mean, in the metric of the inverse covariance.
///
/// The boundary lies midway between the means whatever the classes' sizes. No d × d matrix is
/// formed when N ≤ d. Unless the covariance is diagonal, N or d must be at most 10,000.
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
    pub(crate) covariance: Covariance,
    seed: u64,
}

impl Fld {
    /// With the pseudo-inverse.
    pub fn new() -> Self {
        Self::default()
    }

    /// How to invert the covariance.
    #[must_use]
    pub fn covariance(self, covariance: Covariance) -> Self {
        Self { covariance, ..self }
    }

    /// The seed of the folds of [`Covariance::TunedRidge`]; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn full(&self, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Linear, Error> {
        let subspace = Subspace::new(x, y)?;
        if subspace.axes.rank() == 0 {
            run.note(Note::NearestMean);
            return subspace.contrasts.nearest_mean();
        }
        run.setting("rank", subspace.axes.rank());
        let ridge = match self.covariance {
            Covariance::Ridge(ridge) => ridge,
            Covariance::TunedRidge => self.tune(x, y, &subspace, run)?,
            _ => {
                // With fewer rows, part of the contrast is always lost: that is this classical rule.
                if freedom(y) >= x.cols() as f64
                    && subspace.axes.basis.rows() > subspace.axes.rank()
                {
                    run.note(Note::IgnoredContrast);
                }
                return subspace.scores(&[subspace.axes.pseudo_inverse()]);
            }
        };
        run.setting("ridge", format_args!("{ridge:.4e}"));
        subspace.scores(&[subspace.axes.ridge(ridge)])
    }

    fn tune(
        &self,
        x: &Data<'_>,
        y: &Classes,
        whole: &Subspace<'_>,
        run: &Run<'_>,
    ) -> Result<f64, Error> {
        let unit = whole.axes.eigenvalues.iter().sum::<f64>() / whole.axes.rank() as f64;
        let validation = CrossValidation {
            balanced: false,
            seed: self.seed,
        };
        let held_out = validation.hold_out(y, RIDGES.len(), run, |fold, y| {
            let seen = Subspace::new(&x.select(&fold.train), y)?;
            let filters = RIDGES.map(|ridge| seen.axes.ridge(ridge * unit));
            seen.scores(&filters)?.apply(&x.select(&fold.test))
        })?;
        let best =
            (0..RIDGES.len()).min_by_key(|&candidate| held_out[candidate].mistakes() as usize);
        Ok(unit * RIDGES[best.unwrap_or(0)])
    }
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
        if let Covariance::Ridge(ridge) = self.covariance {
            Error::check_positive("the ridge", ridge)?;
            run.parameter("ridge", ridge);
        }
        run.parameter("covariance", self.covariance.to_string());
        run.parameter("seed", self.seed);
        run.setting("covariance", self.covariance);
        match self.covariance {
            Covariance::Diagonal => diagonal(x, y, run),
            _ => self.full(x, y, run),
        }
        .map(Rule::from)
    }
}

fn diagonal(x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Linear, Error> {
    let contrasts = Contrasts::new(x, y)?;
    let Variation {
        mut between,
        mut within,
    } = Variation::new(x, y)?;
    // Dividing by a variance that is only rounding would give that the greatest weight.
    let deviations = Moments::of_every_column(x)?.real_deviations();
    for col in (0..x.cols()).filter(|&col| deviations[col] == 0.0) {
        (between[col], within[col]) = (0.0, 0.0);
    }
    if within.iter().all(|&squares| squares == 0.0) {
        x.check_spread()?;
        run.note(Note::NearestMean);
        return contrasts.nearest_mean();
    }
    let precision = |(within, between): (&f64, &f64)| match within.max(1e-9 * between) {
        0.0 => 0.0,
        squares => freedom(y) / squares,
    };
    let mut weights = contrasts.differences.clone();
    weights.scale_columns(
        &within
            .iter()
            .zip(&between)
            .map(precision)
            .collect::<Vec<_>>(),
    );
    contrasts.scores(weights)
}
