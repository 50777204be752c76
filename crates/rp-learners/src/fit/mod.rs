//! From settings to a model: the traits that learners implement, and the steps put before them.

mod compressive;
mod learner;
mod run;
mod standardized;
mod train;

pub use compressive::Compressive;
pub use learner::{Classify, Learner, Regress};
pub(crate) use learner::{Sealed, labelled, with_targets};
pub(crate) use run::{Run, Watcher};
pub use standardized::Standardized;
pub(crate) use train::{Train, project_then_train};
