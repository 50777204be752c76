//! Means and standard deviations of the columns.
//!
//! A mean is summed from each column's first value, so that of a constant column is exact.

use std::ops::Range;

use rayon::prelude::*;
use rp_core::interrupt::checkpoint_at;

use super::Data;
use super::sparse::OffsetRows;
use crate::Error;
use crate::numeric::vector::{largest_magnitude, vectorized};
use crate::numeric::{ranges, zeros};

/// Columns that one task takes through every row.
const STRIP: usize = 512;
/// A sum of squares outside this range may have overflowed, or lost terms to underflow.
const SAFE_SQUARES: Range<f64> = 1e-280..f64::INFINITY;

impl Data<'_> {
    pub(crate) fn means(&self) -> Result<Vec<f64>, Error> {
        let means = match self.to_sparse()? {
            Some(sparse) => sparse.less_offset(sparse.stored_means()?.0),
            None => {
                let mut means = zeros(self.cols())?;
                let strips = means.par_chunks_mut(STRIP).zip(ranges(self.cols(), STRIP));
                strips.for_each(|(means, cols)| self.strip_means(cols, means));
                means
            }
        };
        Error::check_finite("a mean", &means)?;
        Ok(means)
    }

    /// Deviations have divisor N, and are 0 exactly for the constant columns.
    pub(crate) fn means_and_deviations(&self) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let (means, deviations) = match self.to_sparse()? {
            Some(sparse) => sparse.means_and_deviations()?,
            None => {
                let (mut means, mut deviations) = (zeros(self.cols())?, zeros(self.cols())?);
                let strips = (
                    ranges(self.cols(), STRIP),
                    means.par_chunks_mut(STRIP),
                    deviations.par_chunks_mut(STRIP),
                );
                strips
                    .into_par_iter()
                    .for_each(|(cols, means, deviations)| {
                        self.strip_means(cols.clone(), means);
                        self.strip_deviations(cols, means, deviations);
                    });
                (means, deviations)
            }
        };
        Error::check_finite("a mean", &means)?;
        Error::check_finite("a standard deviation", &deviations)?;
        Ok((means, deviations))
    }

    /// The deviation, as a share of the mean, up to which values differ only by rounding.
    ///
    /// In `f64` that allows for text with 15 digits, and for sums of some thousands of terms. `f32`
    /// has so few digits to spare that it gets only its last place.
    pub(crate) fn resolution(&self) -> f64 {
        match self.is_single() {
            true => f64::from(f32::EPSILON),
            false => 1e-13,
        }
    }

    /// The rows over their root-mean-square length, and that length; or 1 if they are zero.
    pub(crate) fn at_unit_length(&self) -> Result<(Self, f64), Error> {
        let (means, deviations) = self.means_and_deviations()?;
        let length = root_sum_of_squares(means.into_iter().chain(deviations));
        Ok((self.scaled_by(&vec![length.recip(); self.cols()])?, length))
    }

    /// Refuses columns that vary, but so little that their squares vanish and they look constant.
    pub(crate) fn check_spread(&self) -> Result<(), Error> {
        check_deviations(&self.means_and_deviations()?.1)
    }

    fn strip_means(&self, cols: Range<usize>, means: &mut [f64]) {
        let mut first = vec![0.0; cols.len()];
        self.read(0, cols.clone(), &mut first);
        self.sum_about(cols, &first, means, |difference| difference);
        for (mean, first) in means.iter_mut().zip(&first) {
            *mean = first + *mean / self.rows() as f64;
        }
    }

    fn strip_deviations(&self, cols: Range<usize>, means: &[f64], deviations: &mut [f64]) {
        self.sum_about(cols.clone(), means, deviations, |difference| {
            difference * difference
        });
        let mut norms = Vec::new();
        if deviations.iter().any(|sum| !SAFE_SQUARES.contains(sum)) {
            norms.resize(cols.len(), 0.0);
            let mut values = norms.clone();
            for row in 0..self.rows() {
                self.read(row, cols.clone(), &mut values);
                for (at, sum) in deviations.iter().enumerate() {
                    if !SAFE_SQUARES.contains(sum) && values[at] != means[at] {
                        norms[at] = f64::hypot(norms[at], values[at] - means[at]);
                    }
                }
            }
        }
        for (at, sum) in deviations.iter_mut().enumerate() {
            let norm = if SAFE_SQUARES.contains(sum) {
                sum.sqrt()
            } else {
                norms[at]
            };
            *sum = norm / (self.rows() as f64).sqrt();
        }
    }

    /// Adds term(x − origin) over the rows to each column's sum.
    fn sum_about(
        &self,
        cols: Range<usize>,
        origins: &[f64],
        sums: &mut [f64],
        term: impl Fn(f64) -> f64,
    ) {
        let mut values = vec![0.0; cols.len()];
        for row in 0..self.rows() {
            checkpoint_at(row);
            self.read(row, cols.clone(), &mut values);
            vectorized(
                #[inline(always)]
                || {
                    for ((sum, value), origin) in sums.iter_mut().zip(&values).zip(origins) {
                        *sum += term(value - origin);
                    }
                },
            );
        }
    }
}

/// As [`Data::check_spread`], given the columns' deviations.
pub(crate) fn check_deviations(deviations: &[f64]) -> Result<(), Error> {
    match largest_magnitude(deviations) {
        largest if 0.0 < largest && largest * largest < SAFE_SQUARES.start => {
            Err(Error::Overflow { what: "a variance" })
        }
        _ => Ok(()),
    }
}

/// A length to divide by, so 1 if it would be 0.
pub(crate) fn root_sum_of_squares(values: impl IntoIterator<Item = f64>) -> f64 {
    Some(values.into_iter().fold(0.0, f64::hypot))
        .filter(|length| length.is_normal())
        .unwrap_or(1.0)
}

impl OffsetRows {
    /// The mean of each stored column, and how many values it stores.
    fn stored_means(&self) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let (stored, rows) = (&self.stored, self.stored.rows() as f64);
        let counts = stored.column_counts()?;
        let (mut first, mut means) = (zeros(stored.cols())?, zeros(stored.cols())?);
        for (col, value) in stored.entries(0).filter(|&(col, _)| counts[col] == rows) {
            first[col] = value;
        }
        for (col, value) in stored.all_entries() {
            means[col] += value - first[col];
        }
        for (mean, first) in means.iter_mut().zip(&first) {
            *mean = first + *mean / rows;
        }
        Ok((means, counts))
    }

    fn less_offset(&self, mut means: Vec<f64>) -> Vec<f64> {
        for (mean, offset) in means.iter_mut().zip(self.offset.iter().flatten()) {
            *mean -= offset;
        }
        means
    }

    fn means_and_deviations(&self) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let (stored, rows) = (&self.stored, self.stored.rows() as f64);
        let (means, counts) = self.stored_means()?;
        let centered = stored
            .all_entries()
            .map(|(col, value)| (col, value - means[col]));
        let mut deviations = zeros(stored.cols())?;
        centered
            .clone()
            .for_each(|(col, value)| deviations[col] += value * value);
        let mut is_safe = true;
        for ((sum, mean), count) in deviations.iter_mut().zip(&means).zip(&counts) {
            let squares = *sum + mean * mean * (rows - count);
            is_safe &= SAFE_SQUARES.contains(&squares) || *count == 0.0;
            *sum = (squares / rows).sqrt();
        }
        if is_safe {
            return Ok((self.less_offset(means), deviations));
        }
        // In units of a column's largest term, squares neither overflow nor vanish.
        let mut units = zeros(stored.cols())?;
        for (col, value) in centered.clone() {
            units[col] = value.abs().max(units[col]);
        }
        deviations.fill(0.0);
        for (col, value) in centered.filter(|&(_, value)| value != 0.0) {
            deviations[col] += (value / units[col]).powi(2);
        }
        for (col, deviation) in deviations.iter_mut().enumerate() {
            let (absent, unit) = (1.0 - counts[col] / rows, units[col].max(means[col].abs()));
            let [stored, mean] =
                [units[col], means[col]].map(|size| size / unit.max(f64::MIN_POSITIVE));
            *deviation = unit.max(f64::MIN_POSITIVE)
                * (stored * stored * *deviation / rows + mean * mean * absent).sqrt();
        }
        Ok((self.less_offset(means), deviations))
    }
}
