//! Least squares: plain, compressive, and averaged over projections.

mod averaged;
mod plain;
mod solve;

pub use averaged::AveragedLeastSquares;
pub use plain::LeastSquares;
