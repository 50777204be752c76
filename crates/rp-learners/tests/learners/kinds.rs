//! One learner of every kind. Whatever is listed here must conform, and has a saved fixture.

use rp_learners::*;

pub(crate) struct Kind<L: ?Sized> {
    /// Also the name of its fixture.
    pub(crate) name: &'static str,
    pub(crate) learner: Box<L>,
    /// How far rounding in the input may move its scores, relative to the largest.
    pub(crate) tolerance: f64,
}

/// For learners that solve linear systems.
const DIRECT: f64 = 1e-7;

pub(crate) fn classifiers() -> Vec<Kind<dyn Classify>> {
    fn kind(
        name: &'static str,
        tolerance: f64,
        learner: impl Classify + 'static,
    ) -> Kind<dyn Classify> {
        Kind {
            name,
            learner: Box::new(learner),
            tolerance,
        }
    }
    let finite = || Ensemble::new().members(21).seed(3);
    vec![
        kind("auto", DIRECT, Auto::new().standardized()),
        kind("auto-balanced", DIRECT, Auto::new().balanced(true)),
        kind("ensemble", DIRECT, Ensemble::new()),
        kind("ensemble-gaussian", DIRECT, finite().standardized()),
        kind(
            "ensemble-rademacher",
            DIRECT,
            finite().family(Family::Rademacher),
        ),
        kind("ensemble-vote", DIRECT, finite().combine(Combine::Vote)),
        kind(
            "fld",
            DIRECT,
            Fld::new().compressive(5).seed(u64::MAX).standardized(),
        ),
        kind(
            "fld-diagonal",
            DIRECT,
            Fld::new().covariance(Covariance::Diagonal),
        ),
        kind(
            "fld-ridge",
            DIRECT,
            Fld::new().covariance(Covariance::TunedRidge),
        ),
        kind(
            "fld-srht",
            DIRECT,
            Fld::new()
                .standardized()
                .compressive(5)
                .family(Family::Srht),
        ),
    ]
}

pub(crate) fn regressors() -> Vec<Kind<dyn Regress>> {
    fn kind(
        name: &'static str,
        tolerance: f64,
        learner: impl Regress + 'static,
    ) -> Kind<dyn Regress> {
        Kind {
            name,
            learner: Box::new(learner),
            tolerance,
        }
    }
    vec![kind("mean", DIRECT, MeanTarget)]
}
