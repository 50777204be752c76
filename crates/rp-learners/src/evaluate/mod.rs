//! Resampling, and what can be concluded from it.

mod baseline;
mod comparison;
mod evaluation;
mod held_out;
mod measurements;
mod out_of_fold;
mod regression;
mod resample;
mod splits;
mod threshold;

pub use baseline::{Majority, MeanTarget};
pub(crate) use comparison::no_features;
pub use comparison::{Comparison, Evaluate, Outcome, TestError};
pub use evaluation::Evaluation;
pub(crate) use held_out::HeldOut;
pub use measurements::{Measurements, TTest};
pub(crate) use out_of_fold::CrossValidation;
pub use regression::RegressionEvaluation;
pub(crate) use resample::{Fits, Target, on_each};
pub use splits::{Split, Splits, TestSize};
pub(crate) use threshold::{LEAST_GAP, by_score};
