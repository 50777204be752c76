//! Borrowed and owned matrices whose rows are samples.

mod csr;
mod dense;
mod real;
mod samples;

pub use csr::{CsrIndex, CsrMatrix, CsrView, SparseRow};
pub use dense::{DenseView, Matrix};
pub use real::Real;
pub use samples::{AnySamples, Samples};
