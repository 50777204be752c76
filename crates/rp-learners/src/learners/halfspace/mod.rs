//! What the learners of halfspaces share: their rows, and one problem for each class.

mod rows;

use rayon::prelude::*;
pub(crate) use rows::{Augmented, Combination, Intercept, balanced_constant};

use crate::data::Classes;
use crate::fit::Run;
use crate::model::Rule;
use crate::{Convergence, Error, Stop};

/// Records whether the learner was asked for an intercept, on which certificates depend.
pub(crate) fn record_intercept(run: &mut Run<'_>, intercept: bool) {
    run.parameter("intercept", intercept);
    run.setting("intercept", intercept);
    run.report.through_origin = !intercept;
}

impl Augmented<'_> {
    /// Solves each class against the rest, or the one problem of two classes, and reports the
    /// worst ending. `solve` gets the number of the score, and returns its normal.
    pub(crate) fn one_against_rest(
        &self,
        y: &Classes,
        run: &mut Run<'_>,
        solve: &(dyn Fn(usize, &Run<'_>) -> Result<Solution, Error> + Sync),
    ) -> Result<Rule, Error> {
        let outputs = (0..y.outputs()).into_par_iter();
        let solutions = outputs
            .map(|output| solve(output, run))
            .collect::<Result<Vec<_>, _>>()?;
        let (normals, endings): (Vec<_>, Vec<_>) = solutions.into_iter().unzip();
        run.solved(worst(endings));
        Ok(Rule::from(self.linear(&normals)?))
    }
}

/// A normal, and how its solver ended.
pub(crate) type Solution = (Vec<f64>, Convergence);

/// The ending that is least converged, and of those the slowest.
pub(crate) fn worst(endings: impl IntoIterator<Item = Convergence>) -> Convergence {
    let rank = |stop| {
        [Stop::Converged, Stop::LocalOptimum]
            .iter()
            .take_while(|&&s| s != stop)
            .count()
    };
    let nothing = Convergence {
        stop: Stop::Converged,
        iterations: 0,
        objective: None,
        gap: None,
    };
    endings
        .into_iter()
        .max_by_key(|end| (rank(end.stop), end.iterations))
        .unwrap_or(nothing)
}

/// The rows that these margins get wrong. A score of 0 goes to the negative class.
pub(crate) fn mistakes(margins: &[f64], signs: &[f64]) -> usize {
    margins
        .iter()
        .zip(signs)
        .filter(|&(&m, &sign)| m < 0.0 || (m == 0.0 && sign > 0.0))
        .count()
}
