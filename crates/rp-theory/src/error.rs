//! The crate's error type.

use crate::Family;

/// Why a function refused its arguments.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number lies outside its domain, or is NaN.
    #[error("{name} must be {range}, but is {}", readable(*got))]
    #[non_exhaustive]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The domain, in words.
        range: &'static str,
        /// The number given.
        got: f64,
    },
    /// Each argument is valid, but together they break a hypothesis of the result.
    #[error("this result needs {needs}, but {got}")]
    #[non_exhaustive]
    Hypothesis {
        /// The hypothesis.
        needs: &'static str,
        /// The values that break it.
        got: String,
    },
    /// The target is met by no value within the limit.
    #[error("no {name} up to {limit} meets the target: ask for less")]
    #[non_exhaustive]
    Unreachable {
        /// What was sought.
        name: &'static str,
        /// The largest value considered.
        limit: usize,
    },
    /// The result is not known to hold for this family of matrices.
    #[error("{result} is not proved for {family} matrices")]
    NotProved {
        /// The result asked for.
        result: &'static str,
        /// The family asked for.
        family: Family,
    },
    /// The members of the ensemble have no finite mean, because k is within 1 of the rank.
    #[error(
        "no converged ensemble exists at k = {k} for a covariance of rank {rank}: use {}",
        usable_dimensions(*rank)
    )]
    NoConvergedEnsemble {
        /// The projected dimension.
        k: usize,
        /// The rank of the covariance.
        rank: usize,
    },
    /// No family has this name.
    #[error("unknown family {name:?}: choose from {}", Family::NAMES.join(", "))]
    #[non_exhaustive]
    UnknownFamily {
        /// The name given.
        name: String,
    },
    /// A family's parameter is missing, zero, or given to a family that has none.
    #[error(
        "the {family} family takes {takes}, but was given {}",
        got.map_or("none".to_owned(), |value| value.to_string())
    )]
    #[non_exhaustive]
    FamilyParameter {
        /// The family's name.
        family: &'static str,
        /// What the family takes, in words.
        takes: &'static str,
        /// The parameter given.
        got: Option<u32>,
    },
}

/// Refuses `got` unless it is `valid`. Callers test for the valid range, so that NaN fails.
pub(crate) fn in_range(
    valid: bool,
    name: &'static str,
    range: &'static str,
    got: f64,
) -> Result<(), Error> {
    valid
        .then_some(())
        .ok_or(Error::OutOfRange { name, range, got })
}

/// Returns [`Error::Hypothesis`] from the calling function unless the condition holds.
macro_rules! require {
    ($holds:expr, $needs:literal, $($got:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Error::Hypothesis { needs: $needs, got: format!($($got)+) });
        }
    };
}
pub(crate) use require;

/// Plain notation for ordinary magnitudes, and scientific notation for the rest.
pub(crate) fn readable(x: f64) -> String {
    if x == 0.0 || (1e-4..1e16).contains(&x.abs()) {
        x.to_string()
    } else {
        format!("{x:e}")
    }
}

fn usable_dimensions(rank: usize) -> String {
    let above = rank.saturating_add(2);
    if rank < 3 {
        return format!("k ≥ {above}");
    }
    let (below, half) = (rank - 2, rank / 2);
    format!("k ≤ {below} (k = {half} is the usual choice) or k ≥ {above}")
}
