//! Fitted models: steps, then a head, and the report of the fit.

mod assessment;
mod calibration;
mod fitted;
mod influential;
mod linear;
mod neighbor_vote;
mod ranking;
mod report;
mod rule;
mod statistics;
mod typical;
mod vote;

pub use assessment::Assessment;
pub(crate) use calibration::soften;
pub(crate) use fitted::Calibration;
pub use fitted::{Classifier, Model, Regressor};
pub(crate) use influential::Influential;
pub use linear::Linear;
pub(crate) use neighbor_vote::{NeighborVote, Voters, with_samples};
pub use ranking::{FeatureWeight, Ranking};
pub use report::{Convergence, Note, Parameter, Report, Stop};
pub(crate) use rule::{Head, Rule};
pub(crate) use statistics::Statistics;
pub(crate) use typical::Typical;
pub(crate) use vote::Vote;
