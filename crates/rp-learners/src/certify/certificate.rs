//! A bound on a model's risk, with whether its hypotheses hold.

use std::fmt;

use rp_theory::Bound;

/// A result that may bound the risk of a fitted classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theorem {
    /// [Clopper–Pearson](rp_theory::certificate::holdout), for any classifier on unseen rows; or
    /// [Hoeffding's bound](rp_theory::certificate::holdout_groups) if they come in groups.
    Holdout,
    /// The [VC bound](rp_theory::certificate::vc) for a halfspace in its projection, or else in
    /// the data space.
    Vc,
    /// The [PAC-Bayes flip bound](rp_theory::risk::dataspace) at its best k, in coordinates that
    /// take nothing from the sample.
    FlipPacBayes,
    /// The [margin PAC-Bayes bound](rp_theory::certificate::margin_pac_bayes) at its best μ, in
    /// the same coordinates.
    MarginPacBayes,
    /// The [Rademacher flip bound](rp_theory::risk::flip_rademacher) at the best of
    /// k = 2, 4, …, 1024, in the same coordinates.
    FlipRademacher,
    /// The PAC-Bayes flip bound on the [margins](super::Audit::margins) in the model's own
    /// coordinates, centred. It is often smaller, but seldom proved.
    CenteredFlipPacBayes,
}

impl Theorem {
    /// Every theorem that [`Audit::certify`](super::Audit::certify) takes.
    pub const ALL: &'static [Self] = &[
        Self::Holdout,
        Self::Vc,
        Self::FlipPacBayes,
        Self::MarginPacBayes,
        Self::FlipRademacher,
        Self::CenteredFlipPacBayes,
    ];
}

impl fmt::Display for Theorem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holdout => "hold-out",
            Self::Vc => "VC",
            Self::FlipPacBayes => "PAC-Bayes flip",
            Self::MarginPacBayes => "PAC-Bayes margin",
            Self::FlipRademacher => "Rademacher flip",
            Self::CenteredFlipPacBayes => "centred PAC-Bayes flip",
        })
    }
}

/// What a theorem says about one model and one sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub enum Certificate {
    /// The bound holds with its stated probability, under the [`ASSUMPTION`](Self::ASSUMPTION).
    /// It may still be vacuous.
    Proved(Bound),
    /// The formula's value, which is no guarantee because a hypothesis fails.
    #[non_exhaustive]
    Indicative {
        /// What the theorem would give. Its own status is that of the theorem, not of this use.
        bound: Bound,
        /// The hypothesis that fails.
        reason: &'static str,
    },
    /// The theorem says nothing about this model or this sample.
    #[non_exhaustive]
    Refused {
        /// Why.
        reason: String,
    },
}

impl Certificate {
    /// What every proved bound assumes, and no check can prove.
    #[doc(hidden)]
    pub const ASSUMPTION: &'static str =
        "the rows, or their groups, are independent draws from what the model will meet";

    /// The bound, if it is proved.
    pub fn proved(&self) -> Option<&Bound> {
        match self {
            Self::Proved(bound) => Some(bound),
            _ => None,
        }
    }

    /// The bound, whether proved or only indicative.
    pub fn bound(&self) -> Option<&Bound> {
        match self {
            Self::Proved(bound) | Self::Indicative { bound, .. } => Some(bound),
            Self::Refused { .. } => None,
        }
    }

    /// Why it is not proved.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Proved(_) => None,
            Self::Indicative { reason, .. } => Some(reason),
            Self::Refused { reason } => Some(reason),
        }
    }

    /// A theorem's refusal, such as of too few rows, becomes the reason.
    pub(super) fn new(bound: Result<Bound, rp_theory::Error>, flaw: Option<&'static str>) -> Self {
        match (bound, flaw) {
            (Ok(bound), None) => Self::Proved(bound),
            (Ok(bound), Some(reason)) => Self::Indicative { bound, reason },
            (Err(error), _) => Self::refused(&error.to_string()),
        }
    }

    pub(super) fn refused(reason: &str) -> Self {
        Self::Refused {
            reason: reason.to_owned(),
        }
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved(bound) => {
                bound.fmt(f)?;
                write!(f, ", if {}", Self::ASSUMPTION)
            }
            Self::Indicative { bound, reason } => {
                bound.value().fmt(f)?;
                write!(f, ", indicative only: {reason}")
            }
            Self::Refused { reason } => write!(f, "does not apply: {reason}"),
        }
    }
}
