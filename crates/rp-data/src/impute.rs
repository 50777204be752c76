//! Filling missing values.

use rp_core::{AnySamples, CsrMatrix, Real, Samples};

use crate::values::take_parts;
use crate::{Chunks, Error, Values, limits};

/// Replaces NaN by the mean that its feature has in the training rows.
///
/// ```
/// use rp_data::{MeanImputer, ReadOptions};
///
/// let text = "a,b\n1,5\n3,NA\nNA,70\n";
/// let mut data = ReadOptions::new().allow_missing(true).read_from("gaps", text.as_bytes())?;
/// let imputer = MeanImputer::fit(data.samples(), &[0, 1])?;
/// assert_eq!(imputer.means(), [2.0, 5.0]);
/// assert_eq!(imputer.fill(data.values_mut())?, 2);
/// # Ok::<(), rp_data::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MeanImputer {
    means: Vec<f64>,
}

impl MeanImputer {
    /// Learns each feature's mean from these rows alone. An entry that a sparse matrix leaves out
    /// counts as 0, and a feature that is missing in all these rows gets the mean 0.
    ///
    /// # Errors
    /// If there are no rows, or one is not in `x`.
    pub fn fit<'a>(x: impl Into<AnySamples<'a>>, rows: &[usize]) -> Result<Self, Error> {
        let x = x.into();
        check_indices("rows", rows, x.rows())?;
        if rows.is_empty() {
            return Err(rp_core::Error::NoRows.into());
        }
        let mut tally = Tally::default();
        tally.add(x, rows)?;
        Ok(tally.finish())
    }

    /// Learns the means from every row of a file, in bounded memory.
    ///
    /// # Errors
    /// If a chunk cannot be read.
    pub fn fit_chunks(chunks: Chunks) -> Result<Self, Error> {
        let mut tally = Tally::default();
        for chunk in chunks {
            let chunk = chunk?;
            tally.add(chunk.samples(), &Vec::from_iter(0..chunk.rows()))?;
        }
        Ok(tally.finish())
    }

    /// Takes means that were learnt earlier.
    pub fn from_means(means: Vec<f64>) -> Self {
        Self { means }
    }

    /// The mean of each feature.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// Fills every NaN, and says how many there were.
    ///
    /// # Errors
    /// If `values` has another number of features.
    pub fn fill(&self, values: &mut Values) -> Result<usize, Error> {
        let (expected, got) = (self.means.len(), values.cols());
        if got != expected {
            return Err(rp_core::Error::FeatureCount { expected, got }.into());
        }
        match values {
            Values::DenseF32(x) => Ok(self.fill_at((0..got).cycle(), x.as_mut_slice())),
            Values::DenseF64(x) => Ok(self.fill_at((0..got).cycle(), x.as_mut_slice())),
            Values::SparseF32(x) => self.fill_sparse(x),
            Values::SparseF64(x) => self.fill_sparse(x),
        }
    }

    fn fill_sparse<T: Real>(&self, x: &mut CsrMatrix<T>) -> Result<usize, Error> {
        let (offsets, indices, mut values) = take_parts(x)?;
        let filled = self.fill_at(indices.iter().copied(), &mut values);
        *x = CsrMatrix::new(offsets, indices, values, self.means.len())?;
        Ok(filled)
    }

    fn fill_at<T: Real>(&self, columns: impl Iterator<Item = usize>, values: &mut [T]) -> usize {
        let mut filled = 0;
        for (column, value) in columns
            .zip(values)
            .filter(|(_, value)| value.to_f64().is_nan())
        {
            *value = T::from_f64(self.means[column]);
            filled += 1;
        }
        filled
    }
}

/// Running means, in which a gap counts as 0 until the end.
#[derive(Default)]
struct Tally {
    rows: f64,
    /// Each feature's mean and its number of gaps.
    columns: Vec<(f64, f64)>,
}

impl Tally {
    fn add(&mut self, x: AnySamples<'_>, rows: &[usize]) -> Result<(), Error> {
        let more = x.cols().saturating_sub(self.columns.len());
        limits::reserve(&mut self.columns, more)?;
        self.columns.extend(std::iter::repeat_n((0.0, 0.0), more));
        let earlier = self.rows;
        self.rows += rows.len() as f64;
        for (mean, _) in &mut self.columns {
            *mean *= earlier / self.rows;
        }
        match x {
            AnySamples::F32(x) => rows.iter().for_each(|&row| self.add_row(x, row)),
            AnySamples::F64(x) => rows.iter().for_each(|&row| self.add_row(x, row)),
        }
        Ok(())
    }

    fn add_row<T: Real>(&mut self, x: Samples<'_, T>, row: usize) {
        // Dividing first keeps a sum of huge values finite.
        let add = |(column, value): (usize, T)| match value.to_f64() {
            value if value.is_nan() => self.columns[column].1 += 1.0,
            value => self.columns[column].0 += value / self.rows,
        };
        match x {
            Samples::Dense(x) => (0..x.cols())
                .filter_map(|j| Some((j, x.get(row, j)?)))
                .for_each(add),
            Samples::Sparse(x) => x.row(row).iter().flat_map(|row| row.iter()).for_each(add),
        }
    }

    fn finish(self) -> MeanImputer {
        let observed = |(mean, gaps): (f64, f64)| match gaps < self.rows {
            true => mean * (self.rows / (self.rows - gaps)),
            false => 0.0,
        };
        MeanImputer::from_means(self.columns.iter().copied().map(observed).collect())
    }
}

fn check_indices(axis: &'static str, at: &[usize], len: usize) -> Result<(), Error> {
    match at.iter().find(|&&at| at >= len) {
        Some(&at) => Err(rp_core::Error::Range {
            axis,
            range: at..at.saturating_add(1),
            len,
        }
        .into()),
        None => Ok(()),
    }
}
