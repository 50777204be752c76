//! A working copy of sparse input.

use rayon::prelude::*;
use rp_core::{AnySamples, CsrView, Matrix, Samples};

use super::Data;
use crate::Error;
use crate::numeric::vector::dot;
use crate::numeric::{Rows, reserved, zeros};

/// Compressed rows whose indices increase strictly.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Csr {
    pub(crate) offsets: Vec<usize>,
    pub(crate) indices: Vec<usize>,
    pub(crate) values: Vec<f64>,
    pub(crate) cols: usize,
}

/// Row i of the data is row i of `stored`, less `offset`.
#[derive(Clone, Debug)]
pub(crate) struct OffsetRows {
    pub(crate) stored: Csr,
    pub(crate) offset: Option<Vec<f64>>,
}

impl Data<'_> {
    /// A copy of the stored values, or `None` if the input is dense.
    ///
    /// A column that every row stores is centred explicitly. Any other holds a zero, so its mean
    /// is at most √N standard deviations, and centring it implicitly loses little.
    pub(crate) fn to_sparse(&self) -> Result<Option<OffsetRows>, Error> {
        if !self.is_sparse() {
            return Ok(None);
        }
        let mut stored = self.canonical()?;
        let mut offset = None;
        if let Some(shift) = &self.shift {
            let mut implicit = stored.column_counts()?;
            let rows = self.rows() as f64;
            stored.update(|col, value| {
                if implicit[col] == rows {
                    value - shift[col]
                } else {
                    value
                }
            });
            for (col, entry) in implicit.iter_mut().enumerate() {
                let scale = self.scale.as_ref().map_or(1.0, |scale| scale[col]);
                *entry = if *entry == rows {
                    0.0
                } else {
                    shift[col] * scale
                };
            }
            offset = Some(implicit);
        }
        if let Some(scale) = &self.scale {
            stored.update(|col, value| value * scale[col]);
        }
        Ok(Some(OffsetRows { stored, offset }))
    }

    fn stored_len(&self, row: usize) -> usize {
        let row = self.source_row(row);
        let len = match self.source {
            AnySamples::F32(Samples::Sparse(x)) => x.row(row).map(|row| row.values().len()),
            AnySamples::F64(Samples::Sparse(x)) => x.row(row).map(|row| row.values().len()),
            _ => None,
        };
        len.unwrap_or(0)
    }

    /// The values in all the rows, not counting those that sparse input leaves out.
    pub(crate) fn stored_values(&self) -> usize {
        match self.is_sparse() {
            true => (0..self.rows()).map(|row| self.stored_len(row)).sum(),
            false => self.rows().saturating_mul(self.cols()),
        }
    }

    pub(super) fn canonical(&self) -> Result<Csr, Error> {
        let stored = self.stored_values();
        let (mut indices, mut values) = (reserved(stored)?, reserved(stored)?);
        let mut offsets = vec![0];
        for row in 0..self.rows() {
            let start = indices.len();
            self.for_each_stored(row, |col, value| {
                indices.push(col);
                values.push(value);
            });
            if !indices[start..].is_sorted_by(|a, b| a < b) {
                let mut entries: Vec<_> =
                    indices.drain(start..).zip(values.drain(start..)).collect();
                entries.sort_by_key(|&(col, _)| col);
                for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
                    indices.push(repeats[0].0);
                    values.push(repeats.iter().map(|&(_, value)| value).sum());
                }
            }
            offsets.push(indices.len());
        }
        Ok(Csr {
            offsets,
            indices,
            values,
            cols: self.cols(),
        })
    }
}

impl Csr {
    pub(crate) fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> (&[usize], &[f64]) {
        let range = self.offsets[row]..self.offsets[row + 1];
        (&self.indices[range.clone()], &self.values[range])
    }

    #[inline]
    pub(crate) fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let (indices, values) = self.row(row);
        indices.iter().copied().zip(values.iter().copied())
    }

    pub(crate) fn view(&self) -> Result<CsrView<'_, f64>, Error> {
        Ok(CsrView::new(
            &self.offsets,
            &self.indices,
            &self.values,
            self.cols,
        )?)
    }

    pub(super) fn column_counts(&self) -> Result<Vec<f64>, Error> {
        let mut counts = zeros(self.cols)?;
        self.indices.iter().for_each(|&col| counts[col] += 1.0);
        Ok(counts)
    }

    fn update(&mut self, map: impl Fn(usize, f64) -> f64) {
        for (value, &col) in self.values.iter_mut().zip(&self.indices) {
            *value = map(col, *value);
        }
    }

    pub(crate) fn transpose(&self) -> Result<Self, Error> {
        let (mut offsets, mut next) = (reserved(self.cols + 1)?, reserved(self.cols + 1)?);
        offsets.push(0);
        for count in self.column_counts()? {
            offsets.push(offsets[offsets.len() - 1] + count as usize);
        }
        next.extend_from_slice(&offsets);
        let (mut indices, mut values) = (reserved(self.values.len())?, zeros(self.values.len())?);
        indices.resize(values.len(), 0);
        for row in 0..self.rows() {
            for (col, value) in self.entries(row) {
                (indices[next[col]], values[next[col]]) = (row, value);
                next[col] += 1;
            }
        }
        Ok(Self {
            offsets,
            indices,
            values,
            cols: self.rows(),
        })
    }

    /// The lower triangle of AAᵀ, given Aᵀ.
    fn outer_lower(&self, transpose: &Self) -> Result<Matrix<f64>, Error> {
        let mut out = Matrix::zeros(self.rows(), self.rows())?;
        out.as_mut_slice()
            .par_chunks_mut(self.rows())
            .enumerate()
            .for_each(|(row, out)| {
                for (col, value) in self.entries(row) {
                    for (other, factor) in transpose.entries(col).take_while(|&(i, _)| i <= row) {
                        out[other] += value * factor;
                    }
                }
            });
        Ok(out)
    }
}

impl OffsetRows {
    /// The lower triangle of XXᵀ.
    pub(super) fn gram_lower(&self) -> Result<Matrix<f64>, Error> {
        let mut gram = self.stored.outer_lower(&self.stored.transpose()?)?;
        if let Some(offset) = &self.offset {
            let half_square = dot(offset, offset) / 2.0;
            let along = |row| {
                self.stored
                    .entries(row)
                    .map(|(col, value)| value * offset[col])
            };
            let terms: Vec<f64> = (0..gram.rows())
                .map(|row| along(row).sum::<f64>() - half_square)
                .collect();
            subtract_symmetric(&mut gram, &terms, &vec![1.0; terms.len()]);
        }
        Ok(gram)
    }

    /// The lower triangle of XᵀX.
    pub(super) fn scatter_lower(&self) -> Result<Matrix<f64>, Error> {
        let columns = self.stored.transpose()?;
        let mut scatter = columns.outer_lower(&self.stored)?;
        if let Some(offset) = &self.offset {
            let half_rows = self.stored.rows() as f64 / 2.0;
            let term = |col| columns.row(col).1.iter().sum::<f64>() - half_rows * offset[col];
            subtract_symmetric(
                &mut scatter,
                &(0..offset.len()).map(term).collect::<Vec<_>>(),
                offset,
            );
        }
        Ok(scatter)
    }
}

/// Takes abᵀ + baᵀ from the lower triangle.
fn subtract_symmetric(matrix: &mut Matrix<f64>, a: &[f64], b: &[f64]) {
    for (i, row) in matrix.each_row_mut().enumerate() {
        for (j, entry) in row[..=i].iter_mut().enumerate() {
            *entry -= a[i] * b[j] + b[i] * a[j];
        }
    }
}
