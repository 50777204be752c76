//! Resampling, and what can be concluded from it.

mod baseline;
mod evaluation;
mod measurements;
mod regression;
mod splits;

pub use baseline::{Majority, MeanTarget};
pub use evaluation::Evaluation;
pub use measurements::{Measurements, TTest};
pub use regression::RegressionEvaluation;
pub use splits::{Split, Splits, TestSize};
