//! Fisher's linear discriminant, and ensembles of it in random projections.

mod cholesky;
mod draw;
mod ensemble;
mod explicit;
mod fld;
mod gaussian;
mod lanes;
mod means;
mod smoothed;
mod subspace;
mod tuned;
mod tuning;

pub use ensemble::{Combine, Ensemble, Members};
pub use fld::{Covariance, Fld};
pub(crate) use tuned::tuned_ensemble;
