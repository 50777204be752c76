//! Sparse input without its empty columns, of which hashed features leave many.

use std::sync::Arc;

use rp_core::Matrix;

use super::{Csr, Data};
use crate::Error;
use crate::numeric::Rows;

/// A copy of the columns that are not zero in every row.
pub(crate) struct Occupied {
    /// Their numbers in the input, ascending.
    columns: Vec<usize>,
    /// The width of the input.
    features: usize,
    stored: Csr,
    shift: Option<Arc<Vec<f64>>>,
    scale: Option<Arc<Vec<f64>>>,
}

impl Data<'_> {
    /// `None` unless the input is sparse and most of its columns are empty.
    pub(crate) fn occupied(&self) -> Result<Option<Occupied>, Error> {
        if !self.is_sparse() {
            return Ok(None);
        }
        let mut stored = self.canonical()?;
        let shifts = self.shift.iter().flat_map(|shift| shift.iter().enumerate());
        let shifted = shifts.filter_map(|(col, &shift)| (shift != 0.0).then_some(col));
        // The first is kept in any case, so that the copy has a column.
        let mut columns = Vec::from_iter(stored.indices.iter().copied().chain(shifted).chain([0]));
        columns.sort_unstable();
        columns.dedup();
        if columns.len() > self.cols() / 2 {
            return Ok(None);
        }
        for index in &mut stored.indices {
            *index = columns.partition_point(|col| col < index);
        }
        stored.cols = columns.len();
        let pick = |all: &Arc<Vec<f64>>| Arc::new(columns.iter().map(|&col| all[col]).collect());
        Ok(Some(Occupied {
            shift: self.shift.as_ref().map(pick),
            scale: self.scale.as_ref().map(pick),
            features: self.cols(),
            columns,
            stored,
        }))
    }
}

impl Occupied {
    pub(crate) fn data(&self) -> Result<Data<'_>, Error> {
        Ok(Data {
            shift: self.shift.clone(),
            scale: self.scale.clone(),
            ..Data::unchecked(self.stored.view()?.into())
        })
    }

    /// Rows of these columns, as rows of the input.
    pub(crate) fn widen_rows(&self, mut rows: Csr) -> Csr {
        for index in &mut rows.indices {
            *index = self.columns[*index];
        }
        rows.cols = self.features;
        rows
    }

    /// Rows of weights on these columns, as weights on the input's.
    pub(crate) fn widen_weights(&self, narrow: &Matrix<f64>) -> Result<Matrix<f64>, Error> {
        let mut weights = Matrix::zeros(narrow.rows(), self.features)?;
        for (wide, narrow) in weights.each_row_mut().zip(narrow.each_row()) {
            for (&col, &weight) in self.columns.iter().zip(narrow) {
                wide[col] = weight;
            }
        }
        Ok(weights)
    }
}
