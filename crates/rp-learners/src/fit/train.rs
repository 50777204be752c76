//! What every learner implements.

use rp_core::Projection;

use super::run::Run;
use crate::Error;
use crate::data::Data;
use crate::model::Rule;

/// Fitting to targets `Y`. Being private, it also seals the public traits.
pub(crate) trait Train<Y: ?Sized> {
    /// `x` is finite and not empty, `y` has a target for each row, and classes number at least two.
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error>;

    /// Fits a rule that uses `projection`: as its first step, unless the learner knows better.
    fn train_compressive(
        &self,
        x: &Data<'_>,
        projection: Projection,
        y: &Y,
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        project_then_train(self, x, projection, y, run)
    }
}

impl<Y: ?Sized, L: Train<Y> + ?Sized> Train<Y> for Box<L> {
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
        L::train(self, x, y, run)
    }

    fn train_compressive(
        &self,
        x: &Data<'_>,
        projection: Projection,
        y: &Y,
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        L::train_compressive(self, x, projection, y, run)
    }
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
