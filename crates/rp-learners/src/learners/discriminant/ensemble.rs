//! The ensemble of randomly projected Fisher discriminants.

use std::fmt;

use rp_core::Family;
use rp_theory::Dim;
use rp_theory::ensemble::{self as theory, Precision, Spectrum};

use super::axes::{Axes, Filter};
use super::draw::{Combine, Draw};
use super::folds::Folds;
use super::threshold::{Aim, Sample};
use super::{explicit, gaussian};
use crate::data::{Classes, Data};
use crate::fit::{Run, Sealed, Train};
use crate::model::{Head, Rule, Vote};
use crate::{Classify, Error, Learner, Note};

/// The size of an ensemble that has no converged form, unless another is asked for.
const USUAL_MEMBERS: usize = 100;
const MOST_MEMBERS: usize = 10_000_000;
const MOST_K: usize = 1 << 16;
/// The most weights that the members of a vote may have together: 2 GiB of them.
const MOST_VOTE_WEIGHTS: usize = 1 << 28;
/// The most entries in a member's k × ρ matrix. A thread holds eight, in 1 GiB.
const MOST_MEMBER_ENTRIES: usize = 1 << 24;
/// The most multiply-adds in all the members: about an hour of one core.
const MOST_WORK: f64 = 1e14;

/// The size of an [`Ensemble`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Members {
    /// The limit of infinitely many Gaussian members, computed exactly and with no random numbers.
    Converged,
    /// This many, from 1 to 10⁷. More than 10¹⁴ multiply-adds in all are refused, as is a vote
    /// that would keep more than 2²⁸ weights, or a kρ above 2²⁴.
    Count(usize),
}

impl From<usize> for Members {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl fmt::Display for Members {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Converged => f.pad("converged"),
            Self::Count(count) => count.fmt(f),
        }
    }
}

/// Fisher discriminants in independent random projections, combined (Durrant and Kabán 2015).
///
/// With Σ̂ the pooled within-class covariance, of rank ρ, the average of the members is the
/// discriminant whose precision is the mean of Rᵀ(RΣ̂Rᵀ)⁺R. That mean is invertible even when Σ̂ is
/// not, and k sets how strongly it regularises. N or d must be at most 10,000.
///
/// Between classes of one size the boundary lies midway. Otherwise it aims at the least error, as
/// that of [`Fld`](crate::Fld) does, by the out-of-fold scores of the converged ensemble.
///
/// Gaussian members are drawn in the span of the data, with exactly the distribution that k × d
/// matrices would give, so their cost does not grow with d. In other families, member m uses
/// [`Projection::with_member(m)`](rp_core::Projection::with_member).
///
/// ```
/// use rp_learners::{Classify, Ensemble, Matrix};
///
/// // 20 samples of 500 features, of which 50 tell the classes apart.
/// let labels: Vec<_> = (0..20).map(|row| row % 2 == 0).collect();
/// let x = Matrix::from_fn(20, 500, |row, col| {
///     let signal = if labels[row] && col < 50 { 1.0 } else { 0.0 };
///     signal + ((row * 500 + col).pow(2) as f64).sin()
/// })?;
/// let model = Ensemble::new().fit(&x, &labels)?;
/// assert_eq!(model.report().k, Some(9));
/// assert_eq!(model.predict(&x)?, labels);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ensemble {
    k: Option<usize>,
    members: Option<Members>,
    combine: Combine,
    family: Family,
    aim: Aim,
    seed: u64,
}

impl Ensemble {
    /// The converged ensemble at k = ρ/2.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each member's dimension, up to 65,536; ⌊ρ/2⌋ by default. Above ρ they use the pseudo-inverse.
    ///
    /// If ρ < d, there is no converged ensemble for k within 1 of ρ, and a warning within ρ/4 or 3.
    #[must_use]
    pub fn k(self, k: usize) -> Self {
        Self { k: Some(k), ..self }
    }

    /// A number of members, or [`Members::Converged`]. That is the default where it exists, which
    /// is for averaged Gaussian members; otherwise the default is 100.
    #[must_use]
    pub fn members(self, members: impl Into<Members>) -> Self {
        Self {
            members: Some(members.into()),
            ..self
        }
    }

    /// Averaging by default.
    #[must_use]
    pub fn combine(self, combine: Combine) -> Self {
        Self { combine, ..self }
    }

    /// Gaussian by default.
    #[must_use]
    pub fn family(self, family: Family) -> Self {
        Self { family, ..self }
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

    /// 0 by default. It draws the members, and the folds that set the thresholds. Ensembles with
    /// different seeds share no member.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn size(&self) -> Members {
        self.members.unwrap_or(match (self.family, self.combine) {
            (Family::Gaussian, Combine::Average) => Members::Converged,
            _ => Members::Count(USUAL_MEMBERS),
        })
    }

    fn record(&self, run: &mut Run<'_>) {
        if let Some(k) = self.k {
            run.parameter("k", k);
        }
        match self.size() {
            Members::Converged => run.parameter("members", Members::Converged.to_string()),
            Members::Count(count) => run.parameter("members", count),
        }
        run.parameter("combine", self.combine.to_string());
        run.matrices(self.family, self.seed);
        self.aim.record(run);
    }

    fn check(&self) -> Result<(), Error> {
        Error::check_size("k", self.k.unwrap_or(1), 1, MOST_K)?;
        match self.size() {
            Members::Count(count) => Error::check_size("members", count, 1, MOST_MEMBERS),
            _ if self.combine == Combine::Vote => Err(Error::unsupported(
                "the converged ensemble averages; to vote, give a number of members",
            )),
            _ if self.family != Family::Gaussian => Err(Error::unsupported(format!(
                "the converged ensemble is Gaussian; for {} matrices, give a number of members",
                self.family.name()
            ))),
            _ => Ok(()),
        }
    }

    /// Refuses a finite ensemble that would exhaust the machine's memory or its owner's patience.
    fn check_cost(&self, axes: &Axes, k: usize, count: usize) -> Result<(), Error> {
        let (rank, features) = (axes.rank(), axes.features);
        Error::check_size("k, at this rank,", k, 1, MOST_MEMBER_ENTRIES / rank)?;
        if self.combine == Combine::Vote {
            let most = (MOST_VOTE_WEIGHTS / (features * axes.outputs())).max(1);
            Error::check_size("members, each kept for the vote,", count, 1, most)?;
        }
        let width = match self.family {
            Family::Gaussian => k.min(rank),
            _ => features,
        };
        let most = MOST_WORK / (k as f64 * rank as f64 * width as f64);
        Error::check_size(
            "members, at this k and size,",
            count,
            1,
            most.ceil() as usize,
        )
    }

    fn choose_k(&self, axes: &Axes, run: &mut Run<'_>) -> usize {
        let (rank, usual) = (axes.rank(), k_at_share(axes, 0.5));
        let k = self.k.unwrap_or(usual);
        // A member's variance goes as 1/|ρ − k|, so the peak widens with the rank.
        let is_near = |other: usize| k.abs_diff(other) <= (rank / 4).max(3);
        // At full rank there is a peak only if the rows barely outnumber the features.
        if k != usual && is_near(rank) && (rank < axes.features || is_near(axes.freedom as usize)) {
            run.note(Note::NearRank { k, rank, usual });
        }
        k
    }
}

impl Sealed for Ensemble {}

impl Learner for Ensemble {
    fn name(&self) -> &'static str {
        "ensemble"
    }
}

impl Classify for Ensemble {}

impl Train<Classes> for Ensemble {
    fn train(&self, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Rule, Error> {
        self.check()?;
        self.record(run);
        let (folds, subspace) = Folds::with_subspace(x, y)?;
        let axes = &subspace.axes;
        let sample = Sample {
            x,
            y,
            sizes: None,
            aim: self.aim,
            seed: self.seed,
        };
        if axes.rank() == 0 {
            return sample
                .nearest_mean(&subspace.contrasts, run)
                .map(Rule::from);
        }
        let k = self.choose_k(axes, run);
        run.report.k = Some(k);
        run.setting("rank", axes.rank());
        run.setting("members", self.size());
        let Members::Count(count) = self.size() else {
            let scores = subspace.scores(&converged(axes, k)?)?;
            return scores
                .shifted(&offsets(&sample, &folds, axes, k, run)?)
                .map(Rule::from);
        };
        self.check_cost(axes, k, count)?;
        run.setting("combine", self.combine);
        run.setting("family", self.family);
        run.setting("seed", self.seed);

        let draw = Draw {
            k,
            count,
            combine: self.combine,
            seed: self.seed,
            run,
        };
        let weights = match self.family {
            Family::Gaussian => gaussian::weights(&subspace, &draw)?,
            family => explicit::weights(x, y, family, &draw)?,
        };
        let scores = subspace
            .contrasts
            .scores(weights)?
            .shifted(&offsets(&sample, &folds, axes, k, run)?)?;
        Ok(match self.combine {
            Combine::Average => Rule::from(scores),
            Combine::Vote => Rule::from(Head::Vote(Vote {
                members: scores,
                outputs: y.outputs(),
            })),
        })
    }
}

/// What to add to each score. Members have the bias of their limit, which stands in for them.
fn offsets(
    sample: &Sample<'_>,
    folds: &Folds<'_>,
    axes: &Axes,
    k: usize,
    run: &Run<'_>,
) -> Result<Vec<f64>, Error> {
    if !sample.moves_thresholds() {
        return Ok(Vec::new());
    }
    let share = k as f64 / axes.rank() as f64;
    let training = sample.training(axes, &limit_at_share(axes, share)?);
    sample.offsets(training, || {
        sample.hold_out(folds, 1, run, |axes| Ok(vec![limit_at_share(axes, share)?]))
    })
}

/// About `share` of the rank, moved if need be to where the converged ensemble exists.
pub(super) fn k_at_share(axes: &Axes, share: f64) -> usize {
    let rank = axes.rank();
    // The nudge keeps k/ρ · ρ from rounding below k.
    let k = ((share * rank as f64 + 1e-9) as usize).max(1);
    match rank {
        _ if rank == axes.features => k,
        _ if rank < 3 || share > 1.0 => k.max(rank + 2),
        _ => k.min(rank - 2),
    }
}

/// The mean of Rᵀ(RΣ̂Rᵀ)⁺R over Gaussian R.
fn converged(axes: &Axes, k: usize) -> Result<Filter, Error> {
    limit(axes, k, theory::converged)
}

/// The same at k/ρ = `share`, by the far cheaper second-order form wherever that applies.
pub(super) fn limit_at_share(axes: &Axes, share: f64) -> Result<Filter, Error> {
    if axes.rank() == 0 {
        return Ok(axes.ridge(1.0));
    }
    let k = k_at_share(axes, share);
    limit(axes, k, theory::converged_corrected).or_else(|_| converged(axes, k))
}

fn limit(
    axes: &Axes,
    k: usize,
    form: fn(&Spectrum, Dim) -> Result<Precision, rp_theory::Error>,
) -> Result<Filter, Error> {
    // The limit is homogeneous in Σ̂, so the data's units need not concern the quadrature.
    let unit = axes.eigenvalues[0];
    let relative: Vec<f64> = axes.eigenvalues.iter().map(|value| value / unit).collect();
    let spectrum = Spectrum::new(&relative, Dim::new(axes.features)?)?;
    let limit = form(&spectrum, Dim::new(k)?)?;
    let range = limit.range().iter().map(|entry| entry / unit).collect();
    Ok(Filter {
        range,
        null: limit.null().unwrap_or(0.0) / unit,
        is_ridge: false,
    })
}
