//! The learner that a diagnosis tries.

use rp_core::Family;
use rp_learners::{Classify, Covariance, Fld, Knn, Learner, LeastSquares, Regress, Svm};

use crate::options::{Kind, Scale};
use crate::task::Task;

/// The learner that is tried at each k.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub(super) kind: Kind,
    pub(super) scale: Scale,
    family: Family,
}

impl Recipe {
    pub(super) fn new(kind: Kind, scale: Scale, family: Family, task: Option<&Task>) -> Self {
        let kind = match (kind, task) {
            (_, Some(Task::Regress(_))) => Kind::LeastSquares,
            (Kind::Auto, _) => Kind::Fld,
            _ => kind,
        };
        Self {
            kind,
            scale,
            family,
        }
    }

    pub(super) fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// In the data space if there is no `k`.
    pub(super) fn classifier(self, k: Option<usize>, seed: u64) -> Box<dyn Classify> {
        let mut learner: Box<dyn Classify> = match self.kind {
            Kind::Svm => Box::new(Svm::new()),
            Kind::Knn => Box::new(Knn::new()),
            _ => Box::new(Fld::new().covariance(Covariance::TunedRidge).seed(seed)),
        };
        if let Some(k) = k {
            learner = Box::new(learner.compressive(k).family(self.family).seed(seed));
        }
        match self.scale {
            Scale::Standard => Box::new(learner.standardized()),
            Scale::None => learner,
        }
    }

    pub(super) fn regressor(self, k: Option<usize>, seed: u64) -> Box<dyn Regress> {
        let learner: Box<dyn Regress> = match k {
            Some(k) => Box::new(
                LeastSquares::new()
                    .compressive(k)
                    .family(self.family)
                    .seed(seed),
            ),
            None => Box::new(LeastSquares::new()),
        };
        match self.scale {
            Scale::Standard => Box::new(learner.standardized()),
            Scale::None => learner,
        }
    }
}
