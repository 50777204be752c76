//! Keeping all distances among some points.

use std::fmt;

use rp_theory::{Bound, Delta, Dim, Epsilon, Error, Family, SampleSize, jl};
use serde::Serialize;

use super::goal::{Alternative, GAUSSIAN, Goal, SUB_GAUSSIAN, at_most};
use crate::text::grouped;

pub(super) struct Distances {
    pub(super) family: Family,
    pub(super) points: SampleSize,
    pub(super) features: Option<Dim>,
    pub(super) delta: Delta,
}

#[derive(Serialize)]
pub(super) struct Promise {
    points: usize,
    eps: f64,
    delta: f64,
}

impl Distances {
    fn promise(&self, eps: f64) -> Promise {
        Promise {
            points: self.points.get(),
            eps,
            delta: self.delta.get(),
        }
    }
}

impl Goal for Distances {
    type Target = Epsilon;
    type Promise = Promise;

    fn family(&self) -> Family {
        self.family
    }

    fn least_dimension(&self, eps: Epsilon) -> Result<(Bound<Dim>, Promise), Error> {
        let k = jl::min_dim(self.family, self.points, self.features, eps, self.delta)?;
        Ok((k, self.promise(eps.get())))
    }

    fn promise_at(&self, k: Dim) -> Result<(&'static str, Promise), Error> {
        let eps = jl::distortion(self.family, self.points, self.features, k, self.delta)?;
        Ok((eps.source(), self.promise(eps.value())))
    }

    fn alternatives(&self, eps: Epsilon) -> Vec<Alternative> {
        let for_family = |family| jl::min_dim(family, self.points, self.features, eps, self.delta);
        let sparse = match self.family {
            Family::VerySparse { .. } if !self.family.is_sub_gaussian() => self.family,
            _ => Family::SPARSE_SIGN,
        };
        [
            (for_family(Family::Gaussian), GAUSSIAN, None),
            (for_family(Family::Rademacher), SUB_GAUSSIAN, None),
            (for_family(Family::Srht), &["srht"], Some("a loose proof")),
            (for_family(sparse), &[sparse.name()], Some("grows with N²")),
            (
                jl::min_dim_classical(self.points, eps),
                SUB_GAUSSIAN,
                Some("promises only a 1/N chance"),
            ),
            (
                jl::min_dim_scikit_learn(self.points, eps),
                SUB_GAUSSIAN,
                Some("no guarantee"),
            ),
        ]
        .into_iter()
        .filter_map(|(k, families, remark)| Alternative::new(k, families, remark))
        .collect()
    }
}

impl fmt::Display for Promise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (points, eps) = (grouped(self.points), at_most(self.eps));
        if self.eps >= 1.0 {
            return write!(f, "ε = {eps}, so distances may shrink to nothing");
        }
        write!(
            f,
            "all squared distances among {points} points stay within 1 ± {eps}, \
             except with probability {}",
            at_most(self.delta)
        )
    }
}
