//! The transforms that are worth trying on a kind of values.
//!
//! The menu is short because every further candidate is another chance to follow noise.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::Transform;
use crate::Error;
use crate::data::Data;
use crate::numeric::spaced;

/// Presence has one non-zero value, and a genotype two. Counts have more.
const MOST_LEVELS: usize = 2;
/// Up to this share of non-zeros, most features are rare, and standardising magnifies them.
pub(crate) const RARE: f64 = 0.1;
/// Both transforms take out a row's size. Over fewer features than this, that is a measurement like
/// any other, and not a depth or a length.
const LEAST_FEATURES: usize = 20;
/// Under this many features, values with fractions are more often measurements in mixed units than
/// counts. Dividing by their sum would hide the largest column in all the others.
const LEAST_FRACTIONAL_COUNTS: usize = 200;
const GLANCED_ROWS: usize = 16;

/// What the values look like, however they are stored. Gaps and empty columns are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ValueKind {
    /// Non-negative, mostly zeros, and of more than two other values.
    SparseCounts,
    /// Any others that are nine tenths zeros.
    Rare,
    /// Non-negative, with most non-zeros under half their mean.
    HeavyTails,
    /// The same in few features, and not all whole.
    MixedUnits,
    Other,
}

impl ValueKind {
    pub(crate) fn of(x: &Data<'_>) -> Result<Self, Error> {
        // Signed values with few zeros are the commonest kind, and a glance shows them.
        let few = x.select(&spaced(&Vec::from_iter(0..x.rows()), GLANCED_ROWS));
        if few.density() > 0.5
            && few
                .row_sums(|value| f64::from(value < 0.0))?
                .iter()
                .any(|&count| count > 0.0)
        {
            return Ok(Self::Other);
        }
        let (mut counts, mut levels) =
            (BTreeMap::new(), [const { Cell::new(0.0) }; MOST_LEVELS + 1]);
        let (least, total) = (Cell::new(0.0_f64), Cell::new(0.0));
        x.tally_columns(&mut counts, |count: &mut usize, value| {
            if !value.is_nan() {
                *count += 1;
                least.set(least.get().min(value));
                total.set(total.get() + value);
                if let Some(level) = levels
                    .iter()
                    .find(|level| [0.0, value].contains(&level.get()))
                {
                    level.set(value);
                }
            }
        })?;
        let nonzeros = counts.values().sum::<usize>() as f64;
        let density = nonzeros / (x.rows() as f64 * counts.len() as f64);
        let is_non_negative = least.get() == 0.0;
        if counts.len() < LEAST_FEATURES {
            return Ok(Self::Other);
        } else if is_non_negative && density < 0.5 && *levels[MOST_LEVELS].get_mut() != 0.0 {
            return Ok(Self::SparseCounts);
        } else if density <= RARE {
            return Ok(Self::Rare);
        } else if !is_non_negative {
            return Ok(Self::Other);
        }
        let (mut small, half_mean) = (BTreeMap::new(), 0.5 * total.get() / nonzeros);
        x.tally_columns(&mut small, |count: &mut usize, value| {
            *count += usize::from(value < half_mean)
        })?;
        let is_heavy = 2.0 * small.values().sum::<usize>() as f64 > nonzeros;
        let has_fractions = || {
            Ok::<_, Error>(
                x.row_sums(|value| f64::from(value.fract() > 0.0))?
                    .iter()
                    .any(|&count| count > 0.0),
            )
        };
        Ok(if !is_heavy {
            Self::Other
        } else if counts.len() < LEAST_FRACTIONAL_COUNTS && has_fractions()? {
            Self::MixedUnits
        } else {
            Self::HeavyTails
        })
    }

    /// The likeliest comes first.
    pub(crate) fn transforms(self) -> &'static [&'static [Transform]] {
        use Transform::{Log, LogCpm, TfIdf};
        match self {
            Self::SparseCounts => &[&[TfIdf], &[LogCpm], &[]],
            Self::Rare => &[&[], &[TfIdf]],
            Self::HeavyTails => &[&[LogCpm], &[]],
            Self::MixedUnits => &[&[], &[Log], &[LogCpm]],
            Self::Other => &[&[]],
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::SparseCounts => "the values look like sparse counts",
            Self::Rare => "the values are nearly all zeros",
            Self::HeavyTails => "the values are non-negative, with heavy tails",
            Self::MixedUnits => "the values look like measurements of very different sizes",
            Self::Other => "the values do not look like counts",
        }
    }
}
