//! The ensemble of Fisher discriminants in random projections.

mod converged;
mod exact;
mod nodes;
mod spectrum;

pub use converged::{Precision, converged, converged_corrected, converged_ridge};
pub use spectrum::Spectrum;
