//! Borrowed and owned matrices whose rows are samples.

mod csr;
mod dense;
mod samples;
mod values;

pub use csr::{CsrIndex, CsrMatrix, CsrView, SparseRow};
pub use dense::{DenseView, Matrix};
#[cfg(any(feature = "faer-0_24", feature = "ndarray-0_17"))]
pub(crate) use samples::into_samples;
pub use samples::{AnySamples, Samples};
pub use values::Values;
