//! The default learners, which choose their own steps and settings.

mod classifier;
mod probe;
mod regressor;
mod ridges;
mod svm;
mod task;

pub use classifier::Auto;
pub(crate) use probe::{Probe, choose_steps};
pub use regressor::AutoRegressor;
pub use task::Task;
