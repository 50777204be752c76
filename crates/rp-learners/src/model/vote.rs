//! Majority votes of linear classifiers.

use rp_core::Matrix;

use crate::data::{Data, decide};
use crate::numeric::{Rows, ranges};
use crate::{Error, Linear};

/// The most scores of single members that are held at once: 16 MiB.
const MEMBER_SCORES: usize = 1 << 21;

/// Scores each class by its share of the votes, or two classes by the second's lead.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vote {
    /// The scores of one member after another.
    pub(crate) members: Linear,
    /// How many scores each member has.
    pub(crate) outputs: usize,
}

impl Vote {
    pub(super) fn apply(&self, x: &Data<'_>) -> Result<Matrix<f64>, Error> {
        let stacked = self.members.intercepts().len();
        let mut tally = Matrix::zeros(x.rows(), self.outputs)?;
        for rows in ranges(x.rows(), MEMBER_SCORES.div_ceil(stacked)) {
            let scores = self
                .members
                .apply(&x.select(&rows.clone().collect::<Vec<_>>()))?;
            for (row, scores) in rows.zip(scores.each_row()) {
                for class in scores.chunks_exact(self.outputs).map(decide) {
                    match tally.at_mut(row) {
                        [lead] => *lead += [-1.0, 1.0][class],
                        votes => votes[class] += 1.0,
                    }
                }
            }
        }
        let count = (stacked / self.outputs) as f64;
        tally
            .as_mut_slice()
            .iter_mut()
            .for_each(|votes| *votes /= count);
        Ok(tally)
    }
}
