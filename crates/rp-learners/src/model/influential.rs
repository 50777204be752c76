//! Whether a new row is like the training rows in the features that decide its score.
//!
//! One column in other units hardly moves a sum over all the features, yet it can decide every
//! prediction. So can one that is blank, and is filled with its mean.

use std::sync::Arc;

use rp_core::Matrix;

use super::typical::{MARGIN, as_far_below, left_out};
use crate::data::{Data, Occupied};
use crate::numeric::{Rows, ranges, spaced};
use crate::steps::{Step, apply_all};
use crate::{Error, Scaler};

/// A feature is influential if it holds this share of the standardised weight.
const LEAST_SHARE: f64 = 0.02;
/// The rows that are copied at a time.
const MOST_ROWS: usize = 10_000;
/// Each feature is a chance of a false alarm, so its least value is this far below a row's least size.
const ROOM_BELOW: f64 = 0.1;

/// Limits for the influential features, of which there may be none.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Influential {
    /// Ascending.
    features: Vec<Feature>,
    /// Of Σ share · |z|, over those.
    most_distance: f64,
    /// Of the share of the weight that a row's gaps hold. The other features share the rest equally.
    most_absent: f64,
}

/// One feature, as the transforms leave it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
struct Feature {
    index: usize,
    share: f64,
    mean: f64,
    factor: f64,
    /// A positive value below this is in other units, even if it is few deviations from the mean.
    least: f64,
}

/// A row that passes a limit, with the feature that is most to blame if one is.
pub(super) type Stray = (usize, Option<usize>);

impl Influential {
    /// `x` has the training rows, which have these `moments` after these `steps`. `weights` has each
    /// feature and the size of its standardised weight, if those are known.
    pub(super) fn measure(
        weights: &[(usize, f64)],
        steps: &[Step],
        moments: &Scaler,
        x: &Data<'_>,
    ) -> Result<Self, Error> {
        let mut found = Self {
            features: Feature::among(weights, moments),
            most_distance: 0.0,
            most_absent: 0.5,
        };
        if !found.features.is_empty() {
            let x = apply_all(steps, x)?;
            // No far row is taken for a mistake: in these features, it may be the rare case that is sought.
            let (rows, mut furthest) = (x.rows() as f64, 0.0_f64);
            found.for_each_row(&x, |_, values| {
                let term = |(feature, &value): (&Feature, &f64)| {
                    let z = feature.z(value);
                    feature.share * left_out(z, rows).max(z.abs())
                };
                furthest = furthest.max(found.features.iter().zip(values).map(term).sum());
            })?;
            found.most_distance = MARGIN * furthest;
            let values =
                found.values(&x.select(&spaced(&Vec::from_iter(0..x.rows()), MOST_ROWS)))?;
            for (at, feature) in found.features.iter_mut().enumerate() {
                feature.least =
                    ROOM_BELOW * as_far_below(values.each_row().map(|row| row[at]).collect());
            }
        }
        if x.has_gaps() {
            // Halfway from the upper quartile to all, since some sources always have many gaps.
            let mut shares = Vec::from_iter(found.absent(x)?.into_iter().map(|(share, _)| share));
            let quartile = *shares
                .select_nth_unstable_by(3 * x.rows() / 4, f64::total_cmp)
                .1;
            found.most_absent = quartile.midpoint(1.0);
        }
        Ok(found)
    }

    #[cfg(feature = "files")]
    pub(crate) fn is_among(&self, features: usize) -> bool {
        let indices = self.features.iter().map(|feature| feature.index);
        indices.chain([features]).is_sorted_by(|a, b| a < b)
    }

    /// Among rows that are given as they came, and as the transforms leave them. One may be listed twice.
    pub(super) fn strays(&self, given: &Data<'_>, x: &Data<'_>) -> Result<Vec<Stray>, Error> {
        let mut strays = Vec::new();
        if given.has_gaps() {
            let rows = self.absent(given)?.into_iter().enumerate();
            strays.extend(rows.filter_map(|(row, (share, feature))| {
                (share > self.most_absent).then_some((row, feature))
            }));
        }
        self.for_each_row(x, |row, values| {
            let pairs = || self.features.iter().zip(values);
            let term = |(feature, &value): (&Feature, &f64)| feature.share * feature.z(value).abs();
            let blamed = match pairs().map(term).sum::<f64>() > self.most_distance {
                true => pairs().max_by(|&a, &b| term(a).total_cmp(&term(b))),
                false => pairs().find(|&(feature, &value)| 0.0 < value && value < feature.least),
            };
            strays.extend(blamed.map(|(feature, _)| (row, Some(feature.index))));
        })?;
        Ok(strays)
    }

    /// For each row, the share of the weight that its gaps hold, and the most influential of them.
    fn absent(&self, x: &Data<'_>) -> Result<Vec<(f64, Option<usize>)>, Error> {
        let rest = 1.0
            - self
                .features
                .iter()
                .map(|feature| feature.share)
                .sum::<f64>();
        let each = rest / (x.cols() - self.features.len()).max(1) as f64;
        let gaps = x.row_sums(|value| f64::from(value.is_nan()))?;
        let mut absent = Vec::from_iter(gaps.into_iter().map(|count| (count * each, None)));
        self.for_each_row(x, |row, values| {
            let gaps = || {
                self.features
                    .iter()
                    .zip(values)
                    .filter(|pair| pair.1.is_nan())
                    .map(|pair| pair.0)
            };
            absent[row].0 += gaps().map(|feature| feature.share - each).sum::<f64>();
            absent[row].1 = gaps()
                .max_by(|a, b| a.share.total_cmp(&b.share))
                .map(|feature| feature.index);
        })?;
        Ok(absent)
    }

    /// Shows each row's values in these features, if there are any.
    fn for_each_row(
        &self,
        x: &Data<'_>,
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<(), Error> {
        if self.features.is_empty() {
            return Ok(());
        }
        for band in ranges(x.rows(), MOST_ROWS) {
            let values = self.values(&x.select(&Vec::from_iter(band.clone())))?;
            band.zip(values.each_row())
                .for_each(|(row, values)| visit(row, values));
        }
        Ok(())
    }

    fn values(&self, x: &Data<'_>) -> Result<Matrix<f64>, Error> {
        let columns = self.features.iter().map(|feature| feature.index).collect();
        x.narrowed_to(Some(&Arc::new(Occupied {
            columns,
            features: x.cols(),
        })))?
        .to_dense()
    }
}

impl Feature {
    /// With no least values yet.
    fn among(weights: &[(usize, f64)], moments: &Scaler) -> Vec<Self> {
        if weights.is_empty() {
            return Vec::new();
        }
        let total: f64 = weights.iter().map(|&(_, weight)| weight).sum();
        let (means, factors) = (moments.column_means(), moments.column_factors());
        let features = weights.iter().map(|&(index, weight)| Self {
            index,
            share: weight / total,
            mean: means.get(index),
            factor: factors.get(index),
            least: 0.0,
        });
        let mut features = Vec::from_iter(features.filter(|feature| feature.share >= LEAST_SHARE));
        features.sort_by_key(|feature| feature.index);
        features
    }

    fn z(&self, value: f64) -> f64 {
        (value - self.mean) * self.factor
    }
}
