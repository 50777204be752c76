//! Random projections.

mod data;
mod error;
#[allow(unsafe_code)]
mod kernel;

pub use data::{
    AnySamples, CsrIndex, CsrMatrix, CsrView, DenseView, Matrix, Real, Samples, SparseRow,
};
pub use error::Error;
pub use rp_theory::Family;
