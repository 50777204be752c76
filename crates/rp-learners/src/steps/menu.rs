//! The transforms that are worth trying on a kind of values.
//!
//! The menu is short because every further candidate is another chance to follow noise.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::Transform;
use crate::Error;
use crate::data::{Data, Occupied};
use crate::numeric::spaced;
use crate::numeric::vector::{dot, normalize};

/// Presence has one non-zero value, and a genotype two. Counts have more.
const MOST_LEVELS: usize = 2;
/// Up to this share of non-zeros, most features are rare, and standardising magnifies them.
pub(crate) const RARE: f64 = 0.1;
/// Both transforms take out a row's size. Over fewer features than this, that is a measurement like
/// any other, and not a depth or a length.
const LEAST_FEATURES: usize = 20;
/// Under this many features, the values may well be measurements in mixed units, and not counts.
/// Dividing by their sum would hide the largest columns in all the others.
const MOST_MEASUREMENTS: usize = 200;
/// A column is large if it holds this share of all the values' total.
const LARGE: f64 = 0.1;
/// A depth would make the large columns and the rest rise together, with at least this correlation.
const LEAST_CORRELATION: f64 = 0.5;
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
    /// Non-negative, in few features, of which some make up most of the total and say little of the rest.
    FewLarge,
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
        let (is_non_negative, is_narrow) = (least.get() == 0.0, counts.len() < MOST_MEASUREMENTS);
        if counts.len() < LEAST_FEATURES {
            return Ok(Self::Other);
        } else if is_non_negative && is_narrow && has_few_large(x)? {
            return Ok(Self::FewLarge);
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
        } else if is_narrow && has_fractions()? {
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
            Self::FewLarge => &[&[], &[Log]],
            Self::Other => &[&[]],
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::SparseCounts => "the values look like sparse counts",
            Self::Rare => "the values are nearly all zeros",
            Self::HeavyTails => "the values are non-negative, with heavy tails",
            Self::MixedUnits | Self::FewLarge => {
                "the values look like measurements of very different sizes"
            }
            Self::Other => "the values do not look like counts",
        }
    }
}

/// Whether large columns make up most of the rows' sums, which yet are no depth. No value is negative.
fn has_few_large(x: &Data<'_>) -> Result<bool, Error> {
    // `max` takes a gap to 0.
    let mut totals = BTreeMap::new();
    x.tally_columns(&mut totals, |total: &mut f64, value| {
        *total += value.max(0.0)
    })?;
    let all: f64 = totals.values().sum();
    totals.retain(|_, total| *total > LARGE * all);
    if totals.is_empty() || 2.0 * totals.values().sum::<f64>() <= all {
        return Ok(false);
    }
    let columns = Arc::new(Occupied {
        columns: totals.into_keys().collect(),
        features: x.cols(),
    });
    let large = x
        .narrowed_to(Some(&columns))?
        .row_sums(|value| value.max(0.0))?;
    let sums = x.row_sums(|value| value.max(0.0))?;
    let rest = Vec::from_iter(sums.iter().zip(&large).map(|(sum, large)| sum - large));
    let [large, rest] = [large, rest].map(|mut sums| {
        sums.iter_mut().for_each(|sum| *sum = sum.max(0.0).ln_1p());
        let mean = sums.iter().sum::<f64>() / sums.len() as f64;
        sums.iter_mut().for_each(|sum| *sum -= mean);
        normalize(&mut sums);
        sums
    });
    // Proportions have a correlation of −1.
    Ok(dot(&large, &rest).abs() < LEAST_CORRELATION)
}
