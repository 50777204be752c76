//! Sums along each row.

use rayon::prelude::*;
use rp_core::interrupt::checkpoint_at;

use super::Data;
use crate::Error;
use crate::numeric::vector::{sum_of, vectorized};
use crate::numeric::zeros;

/// The values that one task sums.
const TASK_VALUES: usize = 1 << 15;

impl Data<'_> {
    /// Σⱼ term(xᵢⱼ) for each row i, where term(0) = 0.
    ///
    /// For centred sparse rows, the rounding is relative to the sum for an empty row.
    pub(crate) fn row_sums(&self, term: impl Fn(f64) -> f64 + Sync) -> Result<Vec<f64>, Error> {
        let mut sums = zeros(self.rows())?;
        if !self.is_sparse() {
            let rows = sums
                .par_iter_mut()
                .enumerate()
                .with_min_len(TASK_VALUES.div_ceil(self.cols()));
            rows.for_each_init(
                || vec![0.0; self.cols()],
                |values, (row, sum)| {
                    checkpoint_at(row);
                    self.read(row, 0..values.len(), values);
                    *sum = sum_of(values, &term);
                },
            );
            return Ok(sums);
        }
        let stored = self.nonzeros()?;
        if self.shift.is_none() && self.scale.is_none() {
            (sums.iter_mut().enumerate())
                .for_each(|(row, sum)| *sum = sum_of(stored.row(row).1, &term));
            return Ok(sums);
        }
        // Each row starts as if it were empty. The terms are costly, so are taken over whole slices,
        // which vectorises them.
        let (mut absent, mut present) = (zeros(self.cols())?, Vec::new());
        let shift_of = |col: usize| self.shift.as_ref().map_or(0.0, |shift| shift[col]);
        vectorized(
            #[inline(always)]
            || {
                for (col, entry) in absent.iter_mut().enumerate() {
                    *entry = term(-shift_of(col) * self.scale_of(col));
                }
            },
        );
        let empty = sum_of(&absent, |term| term);
        for (row, sum) in sums.iter_mut().enumerate() {
            checkpoint_at(row);
            let mut replaced = 0.0;
            present.clear();
            present.extend(stored.entries(row).map(|(col, value)| {
                replaced += absent[col];
                (value - shift_of(col)) * self.scale_of(col)
            }));
            *sum = empty - replaced + sum_of(&present, &term);
        }
        Ok(sums)
    }
}
