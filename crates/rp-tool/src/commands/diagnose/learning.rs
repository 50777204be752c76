//! Cross-validated error against k, beside the data space and a baseline.

use std::collections::HashMap;

use anyhow::{Context, Result};
use rp_learners::{Majority, MeanTarget, Measurements, Split, Splits};
use serde::Serialize;

use super::recipe::Recipe;
use super::{Study, take};
use crate::options::Scale;
use crate::resample::Trial;
use crate::task::Task;

pub(super) const FOLDS: usize = 5;
/// A fit takes time cubic in the lesser of the rows and the features, so past `NARROW` features the
/// rows are sampled.
const NARROW: usize = 512;
const WIDE_ROWS: usize = 1500;
/// The folds are repeated, with new matrices, until about this many rows have been tested.
const TESTS: usize = 1000;
const MOST_REPEATS: usize = 5;
/// Projection may add this much to the error, or take it from R², or else cost this many rows of
/// a small sample; but no more than this share of what the learner gains over the baseline.
const ALLOWANCE: f64 = 0.02;
const ALLOWED_ROWS: f64 = 2.0;
const SHARE_OF_GAIN: f64 = 0.1;
/// Past both this k and as many rows, fits are costly, and are made only until a k is found.
const COSTLY: usize = 256;
/// The two-sided p-value below which one error counts as above another.
const LEVEL: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Measure {
    Error,
    /// When one class has over twice the rows of another.
    BalancedError,
    SquaredError,
}

#[derive(Serialize)]
pub(super) struct Learning {
    /// The least k that is within the `allowance` of the data space.
    pub(super) k: Option<usize>,
    /// From here on, a paired test cannot tell the error from that of the data space.
    pub(super) plausible_k: Option<usize>,
    /// Whether the learner beats the baseline in the data space. If not, there is no `k`.
    pub(super) learnable: bool,
    pub(super) learner: String,
    pub(super) standardized: bool,
    pub(super) measure: Measure,
    pub(super) allowance: f64,
    pub(super) rows: usize,
    pub(super) repeats: usize,
    pub(super) data_space: Loss,
    pub(super) baseline: Loss,
    pub(super) by_k: Vec<LossAt>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Loss {
    pub(super) loss: f64,
    pub(super) std_error: f64,
}

#[derive(Serialize)]
pub(super) struct LossAt {
    pub(super) k: usize,
    #[serde(flatten)]
    pub(super) loss: Loss,
    /// Whether a paired test finds it above that of the data space.
    clearly_worse: bool,
}

#[derive(Clone, Copy)]
enum Entrant {
    Baseline,
    Learner { k: Option<usize> },
}

/// The folds on which every entrant is tested.
struct Contest<'a> {
    trial: Trial<'a>,
    task: &'a Task,
    recipe: Recipe,
    measure: Measure,
}

impl Learning {
    pub(super) fn measure(study: &Study<'_>, recipe: Recipe, task: &Task) -> Result<Self> {
        let mut rows = study.values.rows();
        if study.values.cols() > NARROW {
            rows = rows.min(WIDE_ROWS);
        }
        let repeats = (TESTS / rows).clamp(1, MOST_REPEATS);
        let plan = Splits::folds(FOLDS)
            .repeats(repeats)
            .seed(study.console.seed);
        let (splits, measure) = match task {
            Task::Classify(labels) => (
                plan.stratified(&labels[..rows])?,
                measure_for(&labels[..rows]),
            ),
            Task::Regress(_) => (plan.unstratified(rows)?, Measure::SquaredError),
        };
        let contest = Contest {
            trial: Trial {
                values: &take(&study.values, 0..rows)?,
                splits: &splits,
                imputes: study.imputes,
                console: study.console,
            },
            task,
            recipe,
            measure,
        };
        let baseline = contest.run(Entrant::Baseline)?;
        let data_space = contest.run(Entrant::Learner { k: None })?;
        let gain = baseline.minus(&data_space)?;
        let learnable = is_positive(&gain);
        let unit = match measure {
            Measure::SquaredError => baseline.mean(),
            _ => 1.0,
        };
        let allowance = (ALLOWANCE.max(ALLOWED_ROWS / rows as f64) * unit)
            .min(SHARE_OF_GAIN * gain.mean())
            .max(0.0);
        let is_close = |at: &LossAt| at.loss.loss <= data_space.mean() + allowance;

        let mut by_k: Vec<LossAt> = Vec::new();
        for &k in &study.ks {
            if k.min(rows) > COSTLY && by_k.iter().any(is_close) {
                break;
            }
            let by_fold = contest.run(Entrant::Learner { k: Some(k) })?;
            by_k.push(LossAt {
                k,
                loss: Loss::of(&by_fold),
                clearly_worse: is_positive(&by_fold.minus(&data_space)?),
            });
        }
        let plausible = by_k.iter().rev().take_while(|at| !at.clearly_worse).last();
        let close = by_k.iter().find(|at| is_close(at));
        Ok(Self {
            k: close.filter(|_| learnable).map(|at| at.k),
            plausible_k: plausible.filter(|_| learnable).map(|at| at.k),
            learnable,
            learner: recipe.kind.to_string(),
            standardized: matches!(recipe.scale, Scale::Standard),
            measure,
            allowance,
            rows,
            repeats,
            data_space: Loss::of(&data_space),
            baseline: Loss::of(&baseline),
            by_k,
        })
    }
}

fn is_positive(gaps: &Measurements) -> bool {
    gaps.t_test()
        .is_some_and(|test| test.t > 0.0 && test.p_value < LEVEL)
}

impl Loss {
    fn of(by_fold: &Measurements) -> Self {
        Self {
            loss: by_fold.mean(),
            std_error: by_fold.std_error().expect("there are several folds"),
        }
    }
}

impl Contest<'_> {
    fn run(&self, entrant: Entrant) -> Result<Measurements> {
        let mut losses = Vec::new();
        for (splits, repeat) in self.trial.splits.chunks(FOLDS).zip(0..) {
            let seed = self.trial.console.seed.wrapping_add(repeat);
            let tested = self.test(entrant, splits, seed);
            losses.extend_from_slice(tested.with_context(|| self.recipe.kind)?.values());
        }
        Ok(Measurements::new(losses, self.trial.splits)?)
    }

    fn test(&self, entrant: Entrant, splits: &[Split], seed: u64) -> Result<Measurements> {
        let (trial, rows) = (
            Trial {
                splits,
                ..self.trial
            },
            self.trial.values.rows(),
        );
        Ok(match self.task {
            Task::Classify(labels) => {
                let learner = match entrant {
                    Entrant::Baseline => Box::new(Majority),
                    Entrant::Learner { k } => self.recipe.classifier(k, seed),
                };
                let evaluation = trial.classify(&learner, &labels[..rows])?;
                match self.measure {
                    Measure::BalancedError => evaluation.balanced_error().clone(),
                    _ => evaluation.error().clone(),
                }
            }
            Task::Regress(targets) => {
                let learner = match entrant {
                    Entrant::Baseline => Box::new(MeanTarget),
                    Entrant::Learner { k } => self.recipe.regressor(k, seed),
                };
                trial
                    .regress(&learner, &targets[..rows])?
                    .squared_error()
                    .clone()
            }
        })
    }
}

pub(super) fn class_sizes(labels: &[String]) -> HashMap<&String, usize> {
    let mut sizes = HashMap::new();
    for label in labels {
        *sizes.entry(label).or_default() += 1;
    }
    sizes
}

fn measure_for(labels: &[String]) -> Measure {
    let sizes = class_sizes(labels);
    match (sizes.values().min(), sizes.values().max()) {
        (Some(&least), Some(&most)) if most > 2 * least => Measure::BalancedError,
        _ => Measure::Error,
    }
}
