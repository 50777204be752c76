//! One class against the rest: the best of some starts, improved exactly or locally.

use rp_core::Matrix;

use super::exact;
use super::local::{self, CENTERING_STEPS};
use crate::data::Data;
use crate::fit::Run;
use crate::learners::halfspace::{Augmented, mistakes};
use crate::numeric::Rows;
use crate::numeric::vector::{dot, multiply, norm, normalize};
use crate::{Convergence, Error, Linear, Scaler, Stop};

/// The exact search runs while Nᵏ is at most this, which takes about a second.
const EXACT_WORK: f64 = 3.2e7;
/// Rows this many median deviations out are told apart by angles near the search's resolution.
const FAR: f64 = 1e3;

/// One score on the rows as they came in.
#[derive(Clone, Default)]
pub(super) struct Halfspace {
    pub(super) weights: Vec<f64>,
    pub(super) intercept: f64,
}

impl Halfspace {
    pub(super) fn of(linear: &Linear, output: usize) -> Self {
        Self {
            weights: linear.weights().at(output).to_vec(),
            intercept: linear.intercepts()[output],
        }
    }

    fn scores(&self, x: &Data<'_>) -> Result<Vec<f64>, Error> {
        let weights = Matrix::from_vec(self.weights.clone(), 1, self.weights.len())?;
        Ok(Linear::new(weights, vec![self.intercept])?
            .apply(x)?
            .into_vec())
    }
}

/// One class against the rest.
pub(super) struct Task<'a> {
    pub(super) max_iterations: usize,
    pub(super) seed: u64,
    pub(super) x: &'a Data<'a>,
    pub(super) scaler: &'a Scaler,
    /// Standardised, so that the local search's directions suit every feature.
    pub(super) rows: &'a Augmented<'a>,
    pub(super) signs: Vec<f64>,
    pub(super) run: &'a Run<'a>,
}

impl Task<'_> {
    pub(super) fn solve(
        &self,
        starts: impl Iterator<Item = Halfspace>,
    ) -> Result<(Halfspace, Convergence), Error> {
        let mut best = (Halfspace::default(), usize::MAX);
        for start in starts {
            let moved = self.at_best_threshold(&start)?;
            self.keep_better(&mut best, start, false)?;
            self.keep_better(&mut best, moved, false)?;
        }
        let (rows, cols) = (self.x.rows() as f64, self.x.cols() as f64);
        let mut provable = cols == 1.0 || rows.powf(cols) <= EXACT_WORK;
        let (mut least, mut max_iterations) = (0, self.max_iterations);
        if provable && best.1 > 0 {
            let (halfspace, errors) = self.exact()?;
            let touches_rows = errors.is_some_and(|errors| errors < best.1);
            self.keep_better(&mut best, halfspace, false)?;
            match errors {
                Some(errors) => {
                    (least, max_iterations) =
                        (errors, if touches_rows { CENTERING_STEPS } else { 0 })
                }
                None => provable = false,
            }
        }
        let mut normal = self.standardized_normal(&best.0);
        let search = local::Search {
            rows: self.rows,
            signs: &self.signs,
            seed: self.seed,
        };
        let (iterations, stop) = search.improve(
            &mut normal,
            if best.1 > 0 || provable {
                max_iterations
            } else {
                0
            },
            self.run,
        );
        normalize(&mut normal);
        let improved = self.rows.linear(&[normal])?.after_scaling(self.scaler)?;
        self.keep_better(&mut best, Halfspace::of(&improved, 0), true)?;
        let stop = match (best.1 <= least, provable) {
            (true, _) => Stop::Converged,
            (false, true) => Stop::Stalled,
            (false, false) => stop,
        };
        let gap = (provable || best.1 == 0).then(|| best.1.saturating_sub(least) as f64);
        Ok((
            best.0,
            Convergence {
                stop,
                iterations,
                objective: Some(best.1 as f64),
                gap,
            },
        ))
    }

    /// The same weights with the intercept that errs least. Projection keeps a direction far better
    /// than an intercept, whose error grows with the rows' distance from the origin.
    fn at_best_threshold(&self, halfspace: &Halfspace) -> Result<Halfspace, Error> {
        let mut rows: Vec<_> = halfspace
            .scores(self.x)?
            .into_iter()
            .zip(&self.signs)
            .collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // Errors are counted from those of calling every row positive.
        let (mut errors, mut best) = (0.0, (0.0, rows[0].0 - rows[0].0.abs() - 1.0));
        for (at, &(score, sign)) in rows.iter().enumerate() {
            errors += sign;
            let next = rows
                .get(at + 1)
                .map_or(score + score.abs() + 1.0, |next| next.0);
            if next > score && errors < best.0 {
                best = (errors, score.midpoint(next));
            }
        }
        Ok(Halfspace {
            intercept: halfspace.intercept - best.1,
            ..halfspace.clone()
        })
    }

    /// Counts errors as the fitted model will, so that rounding cannot break a promise.
    fn keep_better(
        &self,
        best: &mut (Halfspace, usize),
        other: Halfspace,
        or_equal: bool,
    ) -> Result<(), Error> {
        let mut margins = other.scores(self.x)?;
        multiply(&mut margins, &self.signs);
        let errors = mistakes(&margins, &self.signs);
        if errors < best.1 || (or_equal && errors == best.1) {
            *best = (other, errors);
        }
        Ok(())
    }

    fn standardized_normal(&self, halfspace: &Halfspace) -> Vec<f64> {
        let unscale =
            |(weight, &factor): (&f64, &f64)| if factor > 0.0 { weight / factor } else { 0.0 };
        let weights: Vec<f64> = halfspace
            .weights
            .iter()
            .zip(self.scaler.factors())
            .map(unscale)
            .collect();
        let at_mean = halfspace.intercept + dot(&halfspace.weights, self.scaler.means());
        self.rows.normal_of(&weights, at_mean)
    }

    /// A best halfspace, and the least number of errors. Rows are measured from their median in
    /// units of their median deviation, so that an outlier cannot crowd the others together.
    /// Several far rows can still crowd each other, and then the least number is not known.
    fn exact(&self) -> Result<(Halfspace, Option<usize>), Error> {
        let (x, cols) = (self.x.to_dense()?, self.x.cols());
        let (means, factors) = (0..cols)
            .map(|j| robust_scale(x.each_row().map(|row| row[j]).collect()))
            .unzip();
        let scaler = Scaler::new(None, means, factors);
        let (mut vectors, mut far) = (Vec::with_capacity(x.rows() * (cols + 1)), 0);
        for (row, sign) in scaler
            .apply(&Data::of(&x))?
            .to_dense()?
            .each_row()
            .zip(&self.signs)
        {
            let length = norm(row).hypot(1.0);
            Error::check_finite("the length of a row", &[length])?;
            far += usize::from(length > FAR);
            vectors.extend(row.iter().chain(&[1.0]).map(|value| sign * value / length));
        }
        let mut cell = exact::best_cell(&vectors, cols + 1);
        let intercept = cell.normal.split_off(cols);
        let linear = Linear::new(Matrix::from_vec(cell.normal, 1, cols)?, intercept)?;
        Ok((
            Halfspace::of(&linear.after_scaling(&scaler)?, 0),
            (far < 2).then_some(x.rows() - cell.held),
        ))
    }
}

/// The median, and one over the median distance from it among the values that differ from it.
fn robust_scale(mut values: Vec<f64>) -> (f64, f64) {
    let median = |values: &mut [f64]| {
        *values
            .select_nth_unstable_by((values.len() - 1) / 2, f64::total_cmp)
            .1
    };
    let center = median(&mut values);
    values
        .iter_mut()
        .for_each(|value| *value = (*value - center).abs());
    values.retain(|&distance| distance > 0.0);
    (
        center,
        if values.is_empty() {
            0.0
        } else {
            median(&mut values).recip()
        },
    )
}
