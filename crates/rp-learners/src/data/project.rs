//! Random projections of the data.

use rp_core::{AnySamples, DenseView, Matrix, Projection, Tuning};

use super::{Data, ranges};
use crate::Error;
use crate::linalg::Rows;

/// The most entries of dense input that are transformed at once: 32 MiB.
const BLOCK: usize = 1 << 22;

impl Data<'_> {
    /// XRᵀ, computed in `f64` whatever the input's precision.
    pub(crate) fn project(&self, projection: &Projection) -> Result<Matrix<f64>, Error> {
        if let Some(AnySamples::F64(x)) = self.untouched() {
            return Ok(projection.apply(x)?);
        }
        if let Some(sparse) = self.to_sparse()? {
            let mut projected = projection.apply(sparse.stored.view()?)?;
            if let Some(offset) = &sparse.offset {
                let offset = projection.apply(DenseView::row_major(offset, 1, offset.len())?)?;
                projected.add_to_rows(-1.0, offset.as_slice());
            }
            return Ok(projected);
        }
        let step = (BLOCK / self.cols()).max(32);
        if self.rows() <= step {
            return Ok(projection.apply(&self.to_dense()?)?);
        }
        let prepared = projection.prepare::<f64>(Tuning::default())?;
        let mut projected = Matrix::zeros(self.rows(), projection.k())?;
        let bands = projected.as_mut_slice().chunks_mut(step * projection.k());
        for (out, rows) in bands.zip(ranges(self.rows(), step)) {
            prepared.apply_into(&self.block(rows, 0..self.cols())?, out)?;
        }
        Ok(projected)
    }
}
