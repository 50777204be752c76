//! Filling missing values.

use rp_core::{AnySamples, CsrMatrix, Matrix, Real, Samples};

use crate::values::check_indices;
use crate::{Error, Values};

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
        let means = match x {
            AnySamples::F32(x) => observed_means(x, rows),
            AnySamples::F64(x) => observed_means(x, rows),
        }?;
        Ok(Self { means })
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
        let empty = CsrMatrix::new(vec![0], Vec::new(), Vec::new(), 0)?;
        let (offsets, indices, mut values) = std::mem::replace(x, empty).into_parts();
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

fn observed_means<T: Real>(x: Samples<'_, T>, rows: &[usize]) -> Result<Vec<f64>, Error> {
    let mut shares = Matrix::<f64>::zeros(1, x.cols())?.into_vec();
    let mut gaps = Matrix::<f64>::zeros(1, x.cols())?.into_vec();
    let count = rows.len() as f64;
    // Dividing first keeps a sum of huge values finite.
    let mut add = |(column, value): (usize, T)| match value.to_f64() {
        value if value.is_nan() => gaps[column] += 1.0,
        value => shares[column] += value / count,
    };
    for &row in rows {
        match x {
            Samples::Dense(x) => {
                (0..x.cols())
                    .filter_map(|j| Some((j, x.get(row, j)?)))
                    .for_each(&mut add);
            }
            Samples::Sparse(x) => x
                .row(row)
                .iter()
                .flat_map(|row| row.iter())
                .for_each(&mut add),
        }
    }
    for (share, gaps) in shares
        .iter_mut()
        .zip(gaps)
        .filter(|&(_, gaps)| gaps < count)
    {
        *share *= count / (count - gaps);
    }
    Ok(shares)
}
