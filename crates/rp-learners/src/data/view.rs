//! The one view of the input that learners see.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rp_core::{AnySamples, Matrix, Real, Samples};

use super::read::{Transform, read_row};
use crate::Error;
use crate::numeric::vector::{add_scaled, multiply};
use crate::numeric::{Rows, ranges, zeros};

/// The values that one task checks.
const CHECK_VALUES: usize = 1 << 16;

/// Some rows of the caller's matrix, seen in `f64` as (x − shift) · scale.
///
/// Selecting, centring and scaling copy no sample. Dense input is transformed a tile at a time,
/// before any product, so a large mean costs no accuracy. Sparse input is centred implicitly.
#[derive(Clone, Debug)]
pub(crate) struct Data<'a> {
    pub(super) source: AnySamples<'a>,
    pub(super) selection: Option<Arc<[usize]>>,
    pub(super) shift: Option<Arc<Vec<f64>>>,
    pub(super) scale: Option<Arc<Vec<f64>>>,
}

impl<'a> Data<'a> {
    /// Refuses input that is empty or not finite.
    pub(crate) fn new(source: AnySamples<'a>) -> Result<Self, Error> {
        if source.rows() == 0 {
            return Err(rp_core::Error::NoRows.into());
        }
        if source.cols() == 0 {
            return Err(Error::NoFeatures);
        }
        match source {
            AnySamples::F32(x) => check_finite(x)?,
            AnySamples::F64(x) => check_finite(x)?,
        }
        Ok(Self::unchecked(source))
    }

    pub(crate) fn with_width(source: AnySamples<'a>, expected: usize) -> Result<Self, Error> {
        match source.cols() {
            got if got == expected => Self::new(source),
            got => Err(rp_core::Error::FeatureCount { expected, got }.into()),
        }
    }

    /// A matrix of our own making.
    pub(crate) fn of(matrix: &'a Matrix<f64>) -> Self {
        Self::unchecked(matrix.into())
    }

    pub(super) fn unchecked(source: AnySamples<'a>) -> Self {
        Self {
            source,
            selection: None,
            shift: None,
            scale: None,
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.selection
            .as_ref()
            .map_or(self.source.rows(), |rows| rows.len())
    }

    pub(crate) fn cols(&self) -> usize {
        self.source.cols()
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(
            self.source,
            AnySamples::F32(Samples::Sparse(_)) | AnySamples::F64(Samples::Sparse(_))
        )
    }

    /// The caller's own matrix, if nothing has been done to it.
    pub(crate) fn untouched(&self) -> Option<AnySamples<'a>> {
        (self.selection.is_none() && self.shift.is_none() && self.scale.is_none())
            .then_some(self.source)
    }

    pub(crate) fn is_shifted(&self) -> bool {
        self.shift.is_some()
    }

    /// The same rows, scaled but not centred.
    pub(crate) fn unshifted(&self) -> Self {
        Self {
            shift: None,
            ..self.clone()
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let selection = rows.iter().map(|&row| self.source_row(row)).collect();
        Self {
            selection: Some(selection),
            ..self.clone()
        }
    }

    /// The rows less their mean, and that mean.
    pub(crate) fn centered(&self) -> Result<(Self, Vec<f64>), Error> {
        let mean = self.means()?;
        Ok((self.centered_at(&mean)?, mean))
    }

    /// The rows less `center`, which must be 0 for any feature that has been scaled by 0.
    pub(crate) fn centered_at(&self, center: &[f64]) -> Result<Self, Error> {
        let mut shift = zeros(self.cols())?;
        shift.copy_from_slice(center);
        if let Some(scale) = &self.scale {
            for (shift, &scale) in shift.iter_mut().zip(scale.iter()) {
                *shift = if scale == 0.0 { 0.0 } else { *shift / scale };
            }
        }
        if let Some(earlier) = &self.shift {
            add_scaled(&mut shift, 1.0, earlier);
        }
        Ok(Self {
            shift: Some(Arc::new(shift)),
            ..self.clone()
        })
    }

    pub(crate) fn scaled_by(&self, factors: &[f64]) -> Result<Self, Error> {
        let mut scale = zeros(self.cols())?;
        scale.copy_from_slice(factors);
        if let Some(earlier) = &self.scale {
            multiply(&mut scale, earlier);
        }
        Ok(Self {
            scale: Some(Arc::new(scale)),
            ..self.clone()
        })
    }

    /// Writes some columns of one row, zeros included.
    pub(crate) fn read(&self, row: usize, cols: Range<usize>, out: &mut [f64]) {
        let row = self.source_row(row);
        let [shift, scale] =
            [&self.shift, &self.scale].map(|step| step.as_ref().map(|all| &all[cols.clone()]));
        match self.source {
            AnySamples::F32(x) => read_row(x, row, cols, Transform { shift, scale }, out),
            AnySamples::F64(x) => read_row(x, row, cols, Transform { shift, scale }, out),
        }
    }

    /// A dense copy of a block.
    pub(crate) fn block(
        &self,
        rows: Range<usize>,
        cols: Range<usize>,
    ) -> Result<Matrix<f64>, Error> {
        let mut block = Matrix::zeros(rows.len(), cols.len())?;
        for (row, out) in rows.zip(block.each_row_mut()) {
            self.read(row, cols.clone(), out);
        }
        Ok(block)
    }

    /// A dense copy of everything. Learners use [`Self::to_sparse`] if the input is sparse.
    pub(crate) fn to_dense(&self) -> Result<Matrix<f64>, Error> {
        self.block(0..self.rows(), 0..self.cols())
    }

    pub(super) fn source_row(&self, row: usize) -> usize {
        self.selection.as_ref().map_or(row, |rows| rows[row])
    }

    /// Visits the stored values of a row of sparse input, neither shifted nor scaled.
    #[inline]
    pub(super) fn for_each_stored(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        let row = self.source_row(row);
        match self.source {
            AnySamples::F32(Samples::Sparse(x)) => (x.row(row).into_iter())
                .for_each(|row| row.iter().for_each(|(col, value)| visit(col, value.into()))),
            AnySamples::F64(Samples::Sparse(x)) => (x.row(row).into_iter())
                .for_each(|row| row.iter().for_each(|(col, value)| visit(col, value))),
            _ => {}
        }
    }
}

/// Bands of rows are checked in parallel. After a failure, a second pass finds the first bad value.
fn check_finite<T: Real>(x: Samples<'_, T>) -> Result<(), rp_core::Error> {
    let bands = ranges(x.rows(), CHECK_VALUES.div_ceil(x.cols()));
    let is_finite = |rows| {
        x.slice_rows(rows)
            .is_ok_and(|band| band.check_finite().is_ok())
    };
    match matches!(x, Samples::Dense(_)) && bands.into_par_iter().all(is_finite) {
        true => Ok(()),
        false => x.check_finite(),
    }
}
