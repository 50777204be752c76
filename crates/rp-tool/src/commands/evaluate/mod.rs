//! `rp evaluate`.

mod report;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use report::{Evaluated, Loss, Outcome};
use rp_learners::{Evaluation, Learner, Majority, MeanTarget, Split, Splits, TestSize};

use crate::console::Console;
use crate::options::{Kind, LearnerArgs, Source, parse};
use crate::resample::Trial;
use crate::task::Task;

const EXAMPLES: &str = "\
Examples:
  rp evaluate genes.csv --label-column tissue
  rp evaluate genes.csv --label-column tissue --learner ensemble --learner svm --folds 10
  rp evaluate spectra.csv --label-column octane --learner least-squares --k 20 --members 100

Scaling, filling and tuning are learnt afresh inside each split.";

/// Compare learners on rows that they were not trained on
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A learner; may be repeated [default: auto, or ensemble with --k]
    #[arg(long, value_name = "L", value_delimiter = ',')]
    learner: Vec<Kind>,
    /// The number of random splits [default: 25, or 5 folds past 2,000 rows]
    #[arg(long, value_name = "S", value_parser = parse::positive_count)]
    splits: Option<usize>,
    /// The test rows of each split, as a count or a fraction [default: 0.2]
    #[arg(long, value_name = "T", value_parser = test_size)]
    test_size: Option<TestSize>,
    /// Cross-validate in this many folds instead
    #[arg(long, value_name = "F", conflicts_with_all = ["splits", "test_size"])]
    #[arg(value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    #[command(flatten)]
    settings: LearnerArgs,
    #[command(flatten)]
    source: Source,
}

fn test_size(text: &str) -> Result<TestSize, &'static str> {
    let rows = parse::positive_count(text).map(TestSize::Rows);
    rows.or_else(|_| parse::fraction(text).map(TestSize::Fraction))
        .map_err(|_| "it must be a number of rows, or a fraction between 0 and 1")
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let kinds = self.settings.choose(&self.learner)?;
        let data = self.source.read(console)?;
        let task = Task::of(&data, &kinds, console)?;
        let folds = self.folds(data.rows());
        let plan = folds
            .map_or_else(|| self.random_splits(), Splits::folds)
            .seed(console.seed);
        let splits = match &task {
            Task::Classify(labels) => plan.stratified(labels)?,
            Task::Regress(_) => plan.unstratified(data.rows())?,
        };
        let trial = Trial {
            values: data.values(),
            splits: &splits,
            imputes: self.source.input.imputes(),
            console,
        };
        let mut results = match &task {
            Task::Classify(labels) => self.classify(&trial, &kinds, labels)?,
            Task::Regress(targets) => self.regress(&trial, targets)?,
        };
        compare_with_best(&mut results)?;
        console.print(&Evaluated {
            results,
            rows: data.rows(),
            features: data.features(),
            splits: splits.len(),
            folds,
            test_rows: folds.is_none().then(|| splits[0].test().len()),
            stratified: matches!(task, Task::Classify(_)),
            balanced: self.settings.balanced,
            seed: console.seed,
        })
    }

    /// Few rows need many splits to steady the estimate; with many, each split is costly.
    fn folds(&self, rows: usize) -> Option<usize> {
        let is_open = self.splits.is_none() && self.test_size.is_none();
        let given = self.folds.map(|folds| folds as usize);
        given.or((is_open && rows > 2000).then_some(5))
    }

    fn random_splits(&self) -> Splits {
        let size = self.test_size.unwrap_or(TestSize::Fraction(0.2));
        Splits::random(size).repeats(self.splits.unwrap_or(25))
    }

    fn classify(
        &self,
        trial: &Trial<'_>,
        kinds: &[Kind],
        labels: &[String],
    ) -> Result<Vec<Outcome>> {
        let mut evaluations = Vec::new();
        for &kind in kinds {
            let learner = self.settings.classifier(kind, trial.console.seed)?;
            let name = learner.name();
            evaluations.push((name, trial.classify(&learner, labels).context(name)?));
        }
        evaluations.push((Majority.name(), baseline(labels, trial.splits)?));
        let outcome = |(learner, evaluation): (_, Evaluation)| {
            let (error, balanced) = (evaluation.error(), evaluation.balanced_error());
            Outcome {
                learner,
                loss: Loss::Classes {
                    error: error.mean(),
                    balanced_error: balanced.mean(),
                    balanced_std_error: balanced.std_error(),
                },
                std_error: error.std_error(),
                p_value: None,
                by_split: if self.settings.balanced {
                    balanced
                } else {
                    error
                }
                .clone(),
            }
        };
        Ok(evaluations.into_iter().map(outcome).collect())
    }

    fn regress(&self, trial: &Trial<'_>, targets: &[f64]) -> Result<Vec<Outcome>> {
        let learners = [
            self.settings.regressor(trial.console.seed)?,
            Box::new(MeanTarget),
        ];
        let outcome = |learner: Box<_>| {
            let name = Learner::name(&learner);
            let evaluation = trial.regress(&learner, targets).context(name)?;
            Ok(Outcome {
                learner: name,
                loss: Loss::Values {
                    rmse: evaluation.rmse(),
                },
                std_error: evaluation.rmse_std_error(),
                p_value: None,
                by_split: evaluation.squared_error().clone(),
            })
        };
        learners.into_iter().map(outcome).collect()
    }
}

/// Always the commonest class of the whole sample. That of the training rows is the one that the
/// test rows lack, and under leave-one-out can be wrong every time, which would flatter any learner.
fn baseline(labels: &[String], splits: &[Split]) -> Result<Evaluation> {
    let mut counts = BTreeMap::<_, usize>::new();
    labels
        .iter()
        .for_each(|label| *counts.entry(label).or_default() += 1);
    let (commonest, _) = counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .context("there are no labels")?;
    let predicted: Vec<_> = splits
        .iter()
        .map(|split| vec![commonest.clone(); split.test().len()])
        .collect();
    Ok(Evaluation::from_predictions(&predicted, labels, splits)?)
}

fn compare_with_best(results: &mut [Outcome]) -> Result<()> {
    let mean = |at: &usize| results[*at].by_split.mean();
    let best = (0..results.len())
        .min_by(|a, b| mean(a).total_cmp(&mean(b)))
        .unwrap_or(0);
    for at in (0..results.len()).filter(|&at| at != best) {
        let test = results[at]
            .by_split
            .minus(&results[best].by_split)?
            .t_test();
        results[at].p_value = test.map(|test| test.p_value);
    }
    Ok(())
}
