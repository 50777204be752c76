//! The coordinates in which a linear model's margins are measured.

use rp_theory::risk::Margins;

use crate::Error;
use crate::data::Data;
use crate::learners::halfspace::{Augmented, Intercept, balanced_constant};
use crate::model::Rule;
use crate::numeric::vector::norm;
use crate::steps::Width;

/// An intercept constant that must not depend on the sample is 2ʲ, with |j| at most this.
const MAX_EXPONENT: f64 = 31.0;
/// A shorter length has lost digits to underflow, and could overstate a cosine.
const SHORTEST: f64 = 1e-150;

/// The margins of a halfspace in some coordinates.
#[derive(Clone, Debug)]
pub(super) struct Coordinates {
    pub(super) margins: Margins,
    /// The number of coordinates, not counting the intercept's.
    pub(super) width: usize,
    /// The number of systems that this one was chosen from, by looking at the sample.
    pub(super) candidates: usize,
}

/// What the coordinates may take from the sample.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    /// Each row's score times its label.
    pub(super) signed_scores: &'a [f64],
    /// The mean of the scores, which is the score of the rows' mean.
    pub(super) mean_score: f64,
    /// Whether to follow the model through steps that it learnt, rather than fold those into it.
    pub(super) follows_learnt: bool,
    /// Whether to centre on the sample's mean, if the halfspace has an intercept.
    pub(super) centered: bool,
    /// Whether the learner was told to fit no intercept.
    pub(super) told_no_intercept: bool,
}

impl Request<'_> {
    /// For rows that are about to enter step `start`. `None` if the rule is not linear from there.
    pub(super) fn measure(
        self,
        rule: &Rule,
        start: usize,
        x: &Data<'_>,
    ) -> Result<Option<Coordinates>, Error> {
        if let Some(step) = rule.steps.get(start)
            && (self.follows_learnt || step.learnt().is_none())
        {
            return self.measure(rule, start + 1, &step.apply(x)?);
        }
        let Some(folded) = rule.fold(start, Width::of(x))? else {
            return Ok(None);
        };
        let (length, intercept) = (
            norm(folded.linear.weights().as_slice()),
            folded.linear.intercepts()[0],
        );
        self.of_halfspace(length, intercept, &x.narrowed()?.0)
            .map(Some)
    }

    /// Appending a constant c to the rows, and b/c to the weights, puts a halfspace through the
    /// origin without changing a score.
    fn of_halfspace(
        self,
        length: f64,
        mut intercept: f64,
        x: &Data<'_>,
    ) -> Result<Coordinates, Error> {
        let through_origin = self.told_no_intercept && intercept == 0.0;
        let mut rows = x.clone();
        if self.centered && !through_origin {
            (rows, intercept) = (x.centered()?.0, self.mean_score);
        }
        let squares = Augmented::new(&rows, Intercept::None)?.squares;
        let (constant, candidates) = match (through_origin, self.centered) {
            (true, _) => (0.0, 1),
            (false, true) => (balanced_constant(&squares), 1),
            (false, false) => (
                constant_from_grid(&squares, length, intercept),
                2 * MAX_EXPONENT as usize + 1,
            ),
        };
        let length = if through_origin {
            length
        } else {
            length.hypot(intercept / constant)
        };
        let underflows = |(&score, square): (&f64, &f64)| {
            score != 0.0 && length.min(square.sqrt().hypot(constant)) < SHORTEST
        };
        if self.signed_scores.iter().zip(&squares).any(underflows) {
            return Err(Error::Overflow {
                what: "a squared length",
            });
        }
        let cosine = |(score, square): (&f64, &f64)| match length * square.sqrt().hypot(constant) {
            0.0 => 0.0,
            lengths => score / lengths,
        };
        let cosines: Vec<f64> = self
            .signed_scores
            .iter()
            .zip(&squares)
            .map(cosine)
            .collect();
        Ok(Coordinates {
            margins: Margins::new(&cosines)?,
            width: x.features(),
            candidates,
        })
    }
}

/// For rows of length r, the cosines are greatest at c² = r|b|/‖w‖.
fn constant_from_grid(squares: &[f64], weights_length: f64, intercept: f64) -> f64 {
    let typical_length = 2.0 * balanced_constant(squares);
    let best = (typical_length * intercept.abs() / weights_length.max(f64::MIN_POSITIVE)).sqrt();
    best.log2()
        .round()
        .clamp(-MAX_EXPONENT, MAX_EXPONENT)
        .exp2()
}
