//! Reading part of a row as `f64`, centred and scaled.

use std::ops::Range;

use rp_core::{Real, Samples};

use crate::numeric::vector::{add_scaled, multiply, vectorized};

/// x ↦ (x − shift) · scale, for the columns being read.
#[derive(Clone, Copy)]
pub(super) struct Transform<'a> {
    pub(super) shift: Option<&'a [f64]>,
    pub(super) scale: Option<&'a [f64]>,
}

pub(super) fn read_row<T: Real>(
    x: Samples<'_, T>,
    row: usize,
    cols: Range<usize>,
    transform: Transform<'_>,
    out: &mut [f64],
) {
    match x {
        Samples::Dense(x) => {
            if let Some(values) = x.row(row) {
                return transform.copy(&values[cols], out);
            }
            for (out, col) in out.iter_mut().zip(cols) {
                *out = x.get(row, col).map_or(0.0, T::to_f64);
            }
        }
        Samples::Sparse(x) => {
            out.fill(0.0);
            let entries = x.row(row).into_iter().flat_map(|row| row.iter());
            for (col, value) in entries.filter(|(col, _)| cols.contains(col)) {
                out[col - cols.start] += value.to_f64();
            }
        }
    }
    transform.apply(out);
}

impl Transform<'_> {
    fn apply(self, values: &mut [f64]) {
        if let Some(shift) = self.shift {
            add_scaled(values, -1.0, shift);
        }
        if let Some(scale) = self.scale {
            multiply(values, scale);
        }
    }

    /// Every pass over dense data comes through here, so each case is one vector loop.
    fn copy<T: Real>(self, values: &[T], out: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || {
                let pairs = out.iter_mut().zip(values);
                match (self.shift, self.scale) {
                    (None, None) => pairs.for_each(|(out, x)| *out = x.to_f64()),
                    (Some(shift), None) => {
                        for ((out, x), shift) in pairs.zip(shift) {
                            *out = x.to_f64() - shift;
                        }
                    }
                    (None, Some(scale)) => {
                        for ((out, x), scale) in pairs.zip(scale) {
                            *out = x.to_f64() * scale;
                        }
                    }
                    (Some(shift), Some(scale)) => {
                        for (((out, x), shift), scale) in pairs.zip(shift).zip(scale) {
                            *out = (x.to_f64() - shift) * scale;
                        }
                    }
                }
            },
        );
    }
}
