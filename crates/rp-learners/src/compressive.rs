//! Any learner, after any projection.

use rp_core::{Family, Projection};

use crate::data::Data;
use crate::learner::{Sealed, Train};
use crate::model::Rule;
use crate::report::Run;
use crate::{Classify, Error, Learner, Regress};

/// Projecting to more dimensions than there are features has uses in experiments, up to a point.
const MOST_EXPANSION: usize = 1 << 16;

/// A learner that sees only a random projection of the rows. See [`Learner::compressive`].
///
/// The model keeps the projection's description and takes rows of the original width. k may be
/// up to that width, or up to 65,536 if that is more.
#[derive(Clone, Debug, PartialEq)]
pub struct Compressive<L> {
    pub(crate) learner: L,
    k: usize,
    family: Family,
    seed: u64,
}

impl<L> Compressive<L> {
    pub(crate) fn new(learner: L, k: usize) -> Self {
        Self {
            learner,
            k,
            family: Family::default(),
            seed: 0,
        }
    }

    /// The kind of random matrix; Gaussian by default.
    #[must_use]
    pub fn family(self, family: Family) -> Self {
        Self { family, ..self }
    }

    /// The projection's seed; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl<L> Sealed for Compressive<L> {}

impl<L: Learner> Learner for Compressive<L> {
    fn name(&self) -> &'static str {
        self.learner.name()
    }
}

impl<Y: ?Sized, L: Train<Y>> Train<Y> for Compressive<L> {
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
        let projection = checked_projection(self.family, self.k, x.cols(), self.seed)?;
        let rule = self.learner.train_compressive(x, projection, y, run)?;
        run.report.k = Some(self.k);
        Ok(rule)
    }
}

impl<L: Classify> Classify for Compressive<L> {}
impl<L: Regress> Regress for Compressive<L> {}

/// Refuses a k that is out of all proportion to the data.
pub(crate) fn check_k(k: usize, features: usize) -> Result<(), Error> {
    Error::check_size("k", k, 1, features.max(MOST_EXPANSION))
}

pub(crate) fn checked_projection(
    family: Family,
    k: usize,
    features: usize,
    seed: u64,
) -> Result<Projection, Error> {
    check_k(k, features)?;
    Ok(Projection::new(family, k, features, seed)?)
}

pub(crate) fn project_then_train<Y: ?Sized>(
    learner: &(impl Train<Y> + ?Sized),
    x: &Data<'_>,
    projection: Projection,
    y: &Y,
    run: &mut Run<'_>,
) -> Result<Rule, Error> {
    let projected = x.project(&projection)?;
    let rule = learner.train(&Data::of(&projected), y, run)?;
    Ok(Rule::Projected(projection, Box::new(rule)))
}
