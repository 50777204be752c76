//! The outcomes of a whole run.

use crate::experiments::Experiment;
use crate::outcome::Outcome;

/// What came of the experiments that were asked for.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) done: Vec<(&'static Experiment, Outcome)>,
    /// A sentence for each experiment that lacked data.
    pub(crate) left_out: Vec<String>,
    /// And for each that ended in an error.
    pub(crate) failed: Vec<String>,
}
