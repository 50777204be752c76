//! The halfspace with the fewest training errors.

mod exact;
mod local;
mod sweep;

use rayon::prelude::*;
use rp_core::{Matrix, Projection};

use crate::classes::Classes;
use crate::data::Data;
use crate::halfspace::{Augmented, Intercept, mistakes, worst};
use crate::learner::Train;
use crate::linalg::Rows;
use crate::model::Rule;
use crate::report::Run;
use crate::vector::{norm, normalize};
use crate::{Classify, Convergence, Error, Learner, Linear, Note, Scaler, Stop, Svm};

/// The exact search runs while Nᵏ is at most this, which takes about a second.
const EXACT_WORK: f64 = 3.2e7;
/// Steps that only move an exact answer away from the rows that it touches.
const CENTERING_STEPS: usize = 40;

/// Empirical risk minimisation under the 0-1 loss: the affine halfspace that the compressive
/// bounds are about.
///
/// The search is exact for one feature, and for k features while Nᵏ ≤ 3.2·10⁷: up to 5,656 rows at
/// k = 2, 317 at k = 3 and 75 at k = 4. Repeated and collinear rows are allowed; rows within 10⁻¹¹
/// of the data's spread from being so are treated as such. The problem is NP-hard, so larger ones
/// get a local search. The report tells which: its stop is [`Stop::Converged`] only for a proven
/// minimum, and its objective is the number of errors.
///
/// When [compressive](Learner::compressive), it never errs more on the training rows than the
/// projection Rĥ of a data-space classifier ĥ: an [`Svm`], or the [`reference`](Self::reference).
/// More than two classes are each fitted against the rest, and all this holds for each of those.
///
/// ```
/// use rp_learners::{Classify, DenseView, Erm};
///
/// // One far outlier costs one error, however far it is.
/// let x = DenseView::row_major(&[1.0, 2.0, 3.0, 4.0, 5.0, 1e6], 6, 1)?;
/// let model = Erm::new().fit(x, &['a', 'a', 'b', 'b', 'b', 'a'])?;
/// assert_eq!(model.predict(x)?, ['a', 'a', 'b', 'b', 'b', 'b']);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Erm {
    reference: Option<(Vec<f64>, f64)>,
    max_steps: usize,
    seed: u64,
}

impl Default for Erm {
    fn default() -> Self {
        Self::new()
    }
}

impl Erm {
    /// Exact where that is affordable.
    pub fn new() -> Self {
        Self {
            reference: None,
            max_steps: 2000,
            seed: 0,
        }
    }

    /// A classifier ĥ of two classes to do no worse than, whichever class it is positive for. Its
    /// weights are on the features before projection, but after any standardisation.
    #[must_use]
    pub fn reference(self, weights: &[f64], intercept: f64) -> Self {
        Self {
            reference: Some((weights.to_vec(), intercept)),
            ..self
        }
    }

    /// The most line searches of the local search; 2,000 by default.
    #[must_use]
    pub fn max_steps(self, max_steps: usize) -> Self {
        Self { max_steps, ..self }
    }

    /// Seeds the local search; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The reference, facing each way, or else nothing.
    fn references(&self, x: &Data<'_>, y: &Classes) -> Result<Vec<Linear>, Error> {
        let Some((weights, intercept)) = &self.reference else {
            return Ok(Vec::new());
        };
        if y.count() != 2 {
            return Err(Error::unsupported(
                "a reference halfspace needs exactly two classes",
            ));
        }
        Error::check_size(
            "the number of reference weights",
            weights.len(),
            x.cols(),
            x.cols(),
        )?;
        if let Some(&got) = weights
            .iter()
            .chain([intercept])
            .find(|value| !value.is_finite())
        {
            return Err(Error::OutOfRange {
                name: "a reference weight",
                range: "(−∞, ∞)",
                got,
            });
        }
        let facing = |sign: f64| {
            Linear::new(
                Matrix::from_fn(1, x.cols(), |_, j| sign * weights[j])?,
                vec![sign * intercept],
            )
        };
        [1.0, -1.0].into_iter().map(facing).collect()
    }

    /// Improves on the best of `starts` and of an SVM.
    fn search(
        &self,
        x: &Data<'_>,
        y: &Classes,
        mut starts: Vec<Linear>,
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        Error::check_size("the number of steps", self.max_steps, 1, usize::MAX)?;
        starts.insert(
            0,
            linear_fit(&Svm::new().tolerance(1e-2).standardized(), x, y)?,
        );
        let scaler = Scaler::of(x)?;
        let rows = Augmented::new(&scaler.apply(x)?, Intercept::Balanced)?;
        let solve = |output| {
            let task = Task {
                settings: self,
                x,
                scaler: &scaler,
                rows: &rows,
                signs: y.signs(output),
                run,
            };
            task.solve(starts.iter().map(|start| Halfspace::of(start, output)))
        };
        let solved = (0..y.outputs())
            .into_par_iter()
            .map(solve)
            .collect::<Result<Vec<_>, Error>>()?;
        let ending = worst(solved.iter().map(|(_, ending)| *ending));
        let exact = ending.stop == Stop::Converged;
        run.setting("search", if exact { "exact" } else { "local" });
        if !exact {
            let choice = "a local search chose this halfspace, so another may make fewer errors";
            run.note(Note::Chose {
                choice: choice.to_owned(),
            });
        }
        run.solved(ending);
        let weights = Matrix::from_fn(solved.len(), x.cols(), |i, j| solved[i].0.weights[j])?;
        Ok(Rule::Linear(Linear::new(
            weights,
            solved.iter().map(|(h, _)| h.intercept).collect(),
        )?))
    }
}

fn linear_fit(learner: &dyn Train<Classes>, x: &Data<'_>, y: &Classes) -> Result<Linear, Error> {
    let linear = learner.train(x, y, &mut Run::silent())?.linear()?;
    linear.ok_or_else(|| Error::unsupported("the search must start from a linear classifier"))
}

/// One score on the rows as they came in.
struct Halfspace {
    weights: Vec<f64>,
    intercept: f64,
}

impl Halfspace {
    fn of(linear: &Linear, output: usize) -> Self {
        Self {
            weights: linear.weights().at(output).to_vec(),
            intercept: linear.intercepts()[output],
        }
    }
}

/// One class against the rest.
struct Task<'a> {
    settings: &'a Erm,
    x: &'a Data<'a>,
    scaler: &'a Scaler,
    /// Standardised, so that the local search's directions suit every feature.
    rows: &'a Augmented<'a>,
    signs: Vec<f64>,
    run: &'a Run<'a>,
}

impl Task<'_> {
    fn solve(
        &self,
        starts: impl Iterator<Item = Halfspace>,
    ) -> Result<(Halfspace, Convergence), Error> {
        let mut best = (
            Halfspace {
                weights: Vec::new(),
                intercept: 0.0,
            },
            usize::MAX,
        );
        for start in starts {
            self.keep_better(&mut best, start, false)?;
        }
        let (rows, cols) = (self.x.rows() as f64, self.x.cols() as f64);
        let affordable = cols == 1.0 || rows.powf(cols) <= EXACT_WORK;
        let (mut least, mut max_steps) = (0, self.settings.max_steps);
        if affordable && best.1 > 0 {
            let (halfspace, errors) = self.exact()?;
            let touches_rows = errors < best.1;
            self.keep_better(&mut best, halfspace, false)?;
            (least, max_steps) = (errors, if touches_rows { CENTERING_STEPS } else { 0 });
        }
        let mut normal = self.standardized_normal(&best.0);
        let search = local::Search {
            rows: self.rows,
            signs: &self.signs,
            seed: self.settings.seed,
        };
        let (iterations, stop) = search.improve(
            &mut normal,
            if best.1 > 0 || affordable {
                max_steps
            } else {
                0
            },
            self.run,
        );
        normalize(&mut normal);
        let improved = self.rows.linear(&[normal])?.after_scaling(self.scaler)?;
        self.keep_better(&mut best, Halfspace::of(&improved, 0), true)?;
        let stop = match (best.1 <= least, affordable) {
            (true, _) => Stop::Converged,
            (false, true) => Stop::Stalled,
            (false, false) => stop,
        };
        let gap = (affordable || best.1 == 0).then(|| best.1.saturating_sub(least) as f64);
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

    /// Counts errors as the fitted model will, so that rounding cannot break a promise.
    fn keep_better(
        &self,
        best: &mut (Halfspace, usize),
        other: Halfspace,
        or_equal: bool,
    ) -> Result<(), Error> {
        let weights = Matrix::from_vec(other.weights.clone(), 1, other.weights.len())?;
        let mut margins = Linear::new(weights, vec![other.intercept])?
            .apply(self.x)?
            .into_vec();
        crate::linalg::multiply(&mut margins, &self.signs);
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
        let at_mean =
            halfspace.intercept + crate::vector::dot(&halfspace.weights, self.scaler.means());
        self.rows.normal_of(&weights, at_mean)
    }

    /// A best halfspace, and the least number of errors. Rows are measured from their median in
    /// units of their median deviation, so that an outlier cannot crowd the others together.
    fn exact(&self) -> Result<(Halfspace, usize), Error> {
        let (x, cols) = (self.x.to_dense()?, self.x.cols());
        let (means, factors) = (0..cols)
            .map(|j| robust_scale(x.each_row().map(|row| row[j]).collect()))
            .unzip();
        let scaler = Scaler { means, factors };
        let mut vectors = Vec::with_capacity(x.rows() * (cols + 1));
        for (row, sign) in scaler
            .apply(&Data::of(&x))?
            .to_dense()?
            .each_row()
            .zip(&self.signs)
        {
            let length = norm(row).hypot(1.0);
            Error::check_finite("the length of a row", &[length])?;
            vectors.extend(row.iter().chain(&[1.0]).map(|value| sign * value / length));
        }
        let mut cell = exact::best_cell(&vectors, cols + 1);
        let intercept = cell.normal.split_off(cols);
        let linear = Linear::new(Matrix::from_vec(cell.normal, 1, cols)?, intercept)?;
        Ok((
            Halfspace::of(&linear.after_scaling(&scaler)?, 0),
            x.rows() - cell.held,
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

impl Learner for Erm {
    fn name(&self) -> &'static str {
        "erm"
    }
}

impl Classify for Erm {}

impl Train<Classes> for Erm {
    fn train(&self, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Rule, Error> {
        self.search(x, y, self.references(x, y)?, run)
    }

    fn train_projected(
        &self,
        projected: &Data<'_>,
        (x, projection): (&Data<'_>, &Projection),
        y: &Classes,
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        let mut references = self.references(x, y)?;
        if references.is_empty() {
            references.push(linear_fit(&Svm::new(), x, y)?);
        }
        let project =
            |h: &Linear| Linear::new(projection.apply(h.weights())?, h.intercepts().to_vec());
        self.search(
            projected,
            y,
            references.iter().map(project).collect::<Result<_, _>>()?,
            run,
        )
    }
}
