//! From settings to a model: the traits that learners implement, and the steps put before them.

mod learner;
mod preprocessed;
mod run;
mod train;

pub use learner::{Classify, Learner, Regress};
pub(crate) use learner::{Sealed, labelled, with_targets};
pub use preprocessed::{Compressive, Preprocessed};
pub(crate) use run::{Run, Watcher};
pub(crate) use train::{Train, fit_rule, fit_steps_then_rule};
