//! Products of the rows with one vector.

use rp_core::Matrix;

use crate::Error;
use crate::data::Data;

pub(super) fn times(x: &Data<'_>, weights: &[f64]) -> Result<Vec<f64>, Error> {
    Ok(x.times(&Matrix::from_vec(weights.to_vec(), 1, x.cols())?)?
        .into_vec())
}

pub(super) fn transposed_times(x: &Data<'_>, coefficients: &[f64]) -> Result<Vec<f64>, Error> {
    Ok(
        x.combine(&Matrix::from_vec(coefficients.to_vec(), 1, x.rows())?)?
            .into_vec(),
    )
}
