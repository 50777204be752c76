//! Getting sparse rows back by basis pursuit.

use std::fmt;

use rp_theory::{Bound, Delta, Dim, Error, Family, sparse};
use serde::Serialize;

use super::goal::{Alternative, GAUSSIAN, Goal, SUB_GAUSSIAN, at_most};
use crate::text::counted;

pub(super) struct Recovery {
    pub(super) family: Family,
    pub(super) features: Dim,
    pub(super) delta: Delta,
}

#[derive(Serialize)]
pub(super) struct Promise {
    sparsity: usize,
    delta: f64,
    /// Whether δ covers all such rows at once, rather than each.
    uniform: bool,
}

impl Recovery {
    fn promise(&self, sparsity: usize) -> Promise {
        Promise {
            sparsity,
            delta: self.delta.get(),
            uniform: self.family != Family::Gaussian,
        }
    }

    fn one_row(&self, sparsity: Dim) -> Result<Bound<Dim>, Error> {
        sparse::recovery_dim(sparsity.get(), self.features, self.delta)
    }

    fn every_row(&self, family: Family, sparsity: Dim) -> Result<Bound<Dim>, Error> {
        sparse::uniform_recovery_dim(family, sparsity, self.features, self.delta)
    }
}

impl Goal for Recovery {
    type Target = Dim;
    type Promise = Promise;

    fn family(&self) -> Family {
        self.family
    }

    fn least_dimension(&self, sparsity: Dim) -> Result<(Bound<Dim>, Promise), Error> {
        let k = match self.family {
            Family::Gaussian => self.one_row(sparsity)?,
            family => self.every_row(family, sparsity)?,
        };
        Ok((k, self.promise(sparsity.get())))
    }

    fn promise_at(&self, k: Dim) -> Result<(&'static str, Promise), Error> {
        let (family, result) = (self.family, "phase transition");
        if family != Family::Gaussian {
            let result = "the phase transition";
            return Err(Error::NotProved { result, family });
        }
        let sparsity = sparse::max_sparsity(k, self.features, self.delta);
        Ok((result, self.promise(sparsity)))
    }

    fn alternatives(&self, sparsity: Dim) -> Vec<Alternative> {
        let even = sparse::transition(sparsity.get(), self.features).map(|transition| {
            Alternative::estimate(
                transition.dimension(),
                "statistical dimension",
                "an even chance",
            )
        });
        let all = Some("every such row at once");
        let proved = [
            (self.one_row(sparsity), GAUSSIAN, Some("each row")),
            (self.every_row(Family::Gaussian, sparsity), GAUSSIAN, all),
            (
                self.every_row(Family::Rademacher, sparsity),
                SUB_GAUSSIAN,
                all,
            ),
        ];
        proved
            .into_iter()
            .filter_map(|(k, families, remark)| Alternative::new(k, families, remark))
            .chain(even)
            .collect()
    }
}

impl fmt::Display for Promise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sparsity == 0 {
            return write!(f, "recovery is not proved even for one non-zero");
        }
        write!(
            f,
            "basis pursuit recovers {} with {}, except with probability {}",
            if self.uniform { "every row" } else { "a row" },
            counted(self.sparsity, "non-zero"),
            at_most(self.delta)
        )
    }
}
