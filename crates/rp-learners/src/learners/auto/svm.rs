//! A linear SVM whose cost is chosen by cross-validation.

use rayon::prelude::*;

use crate::data::{Classes, Data};
use crate::evaluate::{CrossValidation, HeldOut};
use crate::fit::{Run, Train};
use crate::learners::discriminant::Folds;
use crate::numeric::{Eigen, side_by_side};
use crate::{Error, Linear, Loss, Note, Svm};

/// The costs tried, for centred rows whose mean squared length is 1. Ties go to the earlier.
const COSTS: [f64; 4] = [3.0, 30.0, 0.3, 300.0];
/// A looser duality gap is enough to rank the costs.
const FOLD_TOLERANCE: f64 = 1e-2;
const TOLERANCE: f64 = 1e-3;

/// An SVM that has been cross-validated, and is yet to be fitted to all the rows.
pub(super) struct TunedSvm {
    svm: Svm,
    cost: f64,
    offsets: Vec<f64>,
    pub(super) held_out: HeldOut,
}

impl TunedSvm {
    pub(super) fn tune(
        folds: &Folds<'_>,
        y: &Classes,
        validation: CrossValidation,
        run: &Run<'_>,
    ) -> Result<Self, Error> {
        let svm = |cost| {
            Svm::new()
                .loss(Loss::SquaredHinge)
                .cost(cost)
                .balanced(validation.balanced)
        };
        // Only inner products matter, so long rows give way to a factor of their Gram matrix.
        let x = &folds.centered;
        let factor = match &folds.gram {
            Some(gram) if x.stored_values() > 2 * x.rows() * x.rows() => {
                Eigen::new(gram, 0.0)?.factor()?
            }
            _ => None,
        };
        let unit = factor
            .map_or_else(|| x.clone(), Data::owning)
            .at_unit_length()?
            .0;
        let mut held_out = validation.hold_out(y, COSTS.len(), run, |fold, y| {
            let (seen, unseen) = (unit.select(&fold.train), unit.select(&fold.test));
            let score = |cost| {
                weights(
                    &svm(cost).tolerance(FOLD_TOLERANCE),
                    &seen,
                    y,
                    &mut Run::silent(),
                )?
                .apply(&unseen)
            };
            Ok(side_by_side(
                &COSTS
                    .into_par_iter()
                    .map(score)
                    .collect::<Result<Vec<_>, _>>()?,
            )?)
        })?;
        // Weighting the classes does nothing where they can be separated.
        let calibrate = |scores: &mut HeldOut| {
            if validation.balanced {
                scores.calibrate()
            } else {
                Ok(Vec::new())
            }
        };
        let mut offsets = held_out
            .iter_mut()
            .map(calibrate)
            .collect::<Result<Vec<_>, _>>()?;
        let best = HeldOut::best(&held_out);
        Ok(Self {
            svm: svm(COSTS[best]).tolerance(TOLERANCE),
            cost: COSTS[best],
            offsets: offsets.swap_remove(best),
            held_out: held_out.swap_remove(best),
        })
    }

    /// The scores of centred rows.
    pub(super) fn fit(
        &self,
        folds: &Folds<'_>,
        y: &Classes,
        run: &mut Run<'_>,
    ) -> Result<Linear, Error> {
        let ((unit, length), mut inner) = (folds.centered.at_unit_length()?, run.inner());
        let linear = weights(&self.svm, &unit, y, &mut inner)?;
        if let Some(convergence) = inner.report.convergence {
            run.solved(convergence);
        }
        run.setting("cost for unit rows", self.cost);
        run.note(Note::Chose {
            choice: format!("the SVM has the squared hinge, and C = {} for rows scaled to a mean squared length of 1", self.cost),
        });
        linear
            .after_weighting(&vec![length.recip(); unit.cols()])?
            .shifted(&self.offsets)
    }
}

fn weights(svm: &Svm, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Linear, Error> {
    let linear = svm.train(x, y, run)?.linear()?;
    linear.ok_or_else(|| Error::unsupported("the SVM gave no weights"))
}
