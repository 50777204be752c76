//! What can go wrong.

use std::ops::Range;

use crate::{Family, InstructionSet};

/// Why a request was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A size or count lies outside its stated limits.
    #[error("{name} must be between {least} and {most}, but is {got}")]
    #[non_exhaustive]
    Size {
        /// The argument.
        name: &'static str,
        /// The least value allowed.
        least: u64,
        /// The greatest value allowed.
        most: u64,
        /// The value given.
        got: u64,
    },
    /// A real argument lies outside its domain.
    #[error("{name} must be in {range}, but is {got}")]
    #[non_exhaustive]
    OutOfRange {
        /// The argument.
        name: &'static str,
        /// Its domain.
        range: &'static str,
        /// The value given.
        got: f64,
    },
    /// SRHT was asked for more features than it supports.
    #[error(
        "srht takes at most {most} features, but there are {got}; \
         the sparse-sign family has no such limit"
    )]
    SrhtTooWide {
        /// The limit.
        most: usize,
        /// The number of features given.
        got: usize,
    },
    /// rp-theory describes a family that this version of rp-core cannot generate.
    #[error("this version of rp-core has no generator for the {family} family")]
    UnsupportedFamily {
        /// The family given.
        family: Family,
    },
    /// The processor lacks the instructions asked for.
    #[error("this processor does not have {set}")]
    Unavailable {
        /// The instructions asked for.
        set: InstructionSet,
    },
    /// A slice does not have the length that the shape given with it implies.
    #[error("a slice of {len} values does not fit a {rows} × {cols} matrix")]
    Shape {
        /// Rows claimed.
        rows: usize,
        /// Columns claimed.
        cols: usize,
        /// Length of the slice.
        len: usize,
    },
    /// Strides lead outside the slice given with them.
    #[error("a {rows} × {cols} matrix at strides {strides:?} reaches past a slice of {len} values")]
    Strides {
        /// Rows claimed.
        rows: usize,
        /// Columns claimed.
        cols: usize,
        /// From one row to the next, and from one column to the next.
        strides: [usize; 2],
        /// Length of the slice.
        len: usize,
    },
    /// A range of rows or columns is reversed or reaches past the end.
    #[error("{axis} {range:?} are not a range within 0..{len}")]
    Range {
        /// `"rows"` or `"columns"`.
        axis: &'static str,
        /// The range given.
        range: Range<usize>,
        /// How many there are.
        len: usize,
    },
    /// The three arrays of a CSR matrix do not agree.
    #[error("not a CSR matrix: {reason}")]
    #[non_exhaustive]
    Csr {
        /// What is wrong, with the position and value at fault.
        reason: String,
    },
    /// The input has no rows.
    #[error("the input has no rows")]
    NoRows,
    /// The input has the wrong number of columns.
    #[error("expected {expected} features in each row, but the input has {got}")]
    FeatureCount {
        /// The width needed.
        expected: usize,
        /// The width given.
        got: usize,
    },
    /// The input holds NaN or an infinity.
    #[error("the input is {value} at row {row}, column {col} (from 0); values must be finite")]
    NotFinite {
        /// Row of the first such value.
        row: usize,
        /// Its column.
        col: usize,
        /// The value.
        value: f64,
    },
    /// The input is finite, but a sum is too large for its type.
    #[error("the result for row {row} (from 0) overflows {precision}; scale the input down")]
    Overflow {
        /// The first row affected.
        row: usize,
        /// `"f32"` or `"f64"`.
        precision: &'static str,
    },
    /// Distortion needs two rows that differ.
    #[error("no pair of different rows was found among {rows}, so there is no distance to distort")]
    NoDistinctRows {
        /// The number of rows given.
        rows: usize,
    },
    /// Memory could not be had.
    #[error("cannot allocate {bytes} bytes ({})", in_units(*bytes))]
    Allocation {
        /// The size asked for.
        bytes: u128,
    },
}

fn in_units(bytes: u128) -> String {
    match bytes as f64 / f64::from(1 << 20) {
        mebibytes @ ..1024.0 => format!("{mebibytes:.1} MiB"),
        mebibytes => format!("{:.1} GiB", mebibytes / 1024.0),
    }
}

impl Error {
    pub(crate) fn overflow<T>(row: usize) -> Self {
        Self::Overflow {
            row,
            precision: std::any::type_name::<T>(),
        }
    }

    pub(crate) fn check_size(
        name: &'static str,
        got: usize,
        least: u64,
        most: u64,
    ) -> Result<(), Self> {
        let got = got as u64;
        if (least..=most).contains(&got) {
            return Ok(());
        }
        Err(Self::Size {
            name,
            least,
            most,
            got,
        })
    }

    pub(crate) fn check_range(
        axis: &'static str,
        range: &Range<usize>,
        len: usize,
    ) -> Result<(), Self> {
        if range.start <= range.end && range.end <= len {
            return Ok(());
        }
        Err(Self::Range {
            axis,
            range: range.clone(),
            len,
        })
    }

    pub(crate) fn check_shape(rows: usize, cols: usize, len: usize) -> Result<(), Self> {
        if rows.checked_mul(cols) == Some(len) {
            return Ok(());
        }
        Err(Self::Shape { rows, cols, len })
    }
}
