//! What every learner implements.

use super::run::Run;
use crate::data::Data;
use crate::model::Rule;
use crate::{Error, Preprocessing};

/// Fitting to targets `Y`. Being private, it also seals the public traits.
pub(crate) trait Train<Y: ?Sized> {
    /// `x` is not empty, and is finite unless the learner [`fills_gaps`](Self::fills_gaps). `y` has
    /// a target for each row, and classes number at least two. Callers use [`fit_rule`].
    fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error>;

    /// Fits `steps` and then itself, unless the learner takes some of them over.
    fn train_after(
        &self,
        steps: &Preprocessing,
        x: &Data<'_>,
        y: &Y,
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        fit_steps_then_rule(self, steps, x, y, run)
    }

    /// Whether it gives a bare head, with no weight on a column that is zero in every row.
    fn ignores_empty_columns(&self) -> bool {
        true
    }

    /// Whether it predicts the same from any rows that have the same inner products.
    fn is_rotation_invariant(&self) -> bool {
        false
    }

    /// Whether its first step is imputation.
    fn fills_gaps(&self) -> bool {
        false
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<Y: ?Sized, L: Train<Y> + ?Sized> Train<Y> for $pointer {
            fn train(&self, x: &Data<'_>, y: &Y, run: &mut Run<'_>) -> Result<Rule, Error> {
                L::train(self, x, y, run)
            }

            fn train_after(
                &self,
                steps: &Preprocessing,
                x: &Data<'_>,
                y: &Y,
                run: &mut Run<'_>,
            ) -> Result<Rule, Error> {
                L::train_after(self, steps, x, y, run)
            }

            fn ignores_empty_columns(&self) -> bool {
                L::ignores_empty_columns(self)
            }

            fn is_rotation_invariant(&self) -> bool {
                L::is_rotation_invariant(self)
            }

            fn fills_gaps(&self) -> bool {
                L::fills_gaps(self)
            }
        }
    )*};
}

forward!(Box<L>, &L);

/// Trains a learner, at the cost of the occupied columns alone where it can.
pub(crate) fn fit_rule<Y: ?Sized>(
    learner: &(impl Train<Y> + ?Sized),
    x: &Data<'_>,
    y: &Y,
    run: &mut Run<'_>,
) -> Result<Rule, Error> {
    if !learner.ignores_empty_columns() {
        return learner.train(x, y, run);
    }
    let (narrow, occupied) = x.narrowed()?;
    let rule = learner.train(&narrow.without_origin(), y, run)?;
    Ok(Rule { occupied, ..rule })
}

pub(crate) fn fit_steps_then_rule<Y: ?Sized>(
    learner: &(impl Train<Y> + ?Sized),
    steps: &Preprocessing,
    x: &Data<'_>,
    y: &Y,
    run: &mut Run<'_>,
) -> Result<Rule, Error> {
    let (steps, x) = steps.fit_steps(x)?;
    Ok(fit_rule(learner, &x, y, run)?.after(steps))
}
