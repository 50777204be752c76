#![doc = include_str!("../book/ensemble.md")]

mod bounds;
mod converged;
mod exact;
mod nodes;
mod spectrum;

pub use bounds::{GaussianClasses, condition_bound, gaussian_error, risk_bound};
pub use converged::{Precision, converged, converged_corrected, converged_ridge};
pub use spectrum::Spectrum;
