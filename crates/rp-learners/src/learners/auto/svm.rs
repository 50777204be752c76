//! A linear SVM whose cost is chosen by cross-validation.

use rayon::prelude::*;

use crate::data::{Classes, Data};
use crate::evaluate::{CrossValidation, HeldOut};
use crate::fit::{Run, Train};
use crate::{Error, Linear, Loss, Note, Svm};

/// The costs tried, for centred rows whose mean squared length is 1. Ties go to the earlier.
const COSTS: [f64; 4] = [3.0, 30.0, 0.3, 300.0];
/// A looser duality gap is enough to rank the costs.
const FOLD_TOLERANCE: f64 = 1e-3;

/// The SVM, and its scores out of fold.
pub(super) fn tuned(
    x: &Data<'_>,
    y: &Classes,
    validation: CrossValidation,
    run: &mut Run<'_>,
) -> Result<(Linear, HeldOut), Error> {
    let length = x
        .means_and_deviations()?
        .1
        .into_iter()
        .fold(0.0, f64::hypot);
    let scale = if length.is_normal() {
        1.0 / length
    } else {
        1.0
    };
    let factors = vec![scale; x.cols()];
    let unit = x.scaled_by(&factors)?;
    let svm = |cost| {
        let svm = Svm::new().loss(Loss::SquaredHinge).cost(cost);
        svm.balanced(validation.balanced)
    };
    let held_out = validation.hold_out(y, COSTS.len(), run, |fold, y| {
        let x = &unit.select(&fold.train);
        let fit = |cost| {
            weights(
                &svm(cost).tolerance(FOLD_TOLERANCE),
                x,
                y,
                &mut Run::silent(),
            )
        };
        let fits: Result<Vec<_>, _> = COSTS.into_par_iter().map(fit).collect();
        Linear::stack(&fits?)?.apply(&unit.select(&fold.test))
    })?;
    let better = |best: usize, next: usize| {
        if held_out[next].beats(&held_out[best]) {
            next
        } else {
            best
        }
    };
    let best = (1..COSTS.len()).fold(0, better);

    let mut last = run.inner();
    let linear = weights(&svm(COSTS[best]), &unit, y, &mut last)?;
    if let Some(convergence) = last.report.convergence {
        run.solved(convergence);
    }
    run.setting("method", "svm");
    run.setting("loss", Loss::SquaredHinge);
    run.setting("cost for unit rows", COSTS[best]);
    held_out[best].report(run);
    let shape = if x.rows() > x.cols() { "tall" } else { "large" };
    run.note(Note::Chose {
        choice: format!(
            "the data is {shape}, so cross-validation tuned a linear SVM: squared hinge, and \
             C = {} for rows scaled to a mean squared length of 1",
            COSTS[best]
        ),
    });
    Ok((linear.after_weighting(&factors)?, held_out[best].clone()))
}

fn weights(svm: &Svm, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Linear, Error> {
    let linear = svm.train(x, y, run)?.linear()?;
    linear.ok_or_else(|| Error::unsupported("the SVM gave no weights"))
}
