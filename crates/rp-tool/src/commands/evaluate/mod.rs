//! `rp evaluate`.

mod report;

use std::path::Path;

use anyhow::Result;
use report::Evaluated;
use rp_learners::{Evaluate, TestSize};

use crate::console::{Console, check_inputs_survive};
use crate::options::{Kind, LearnerArgs, Source, parse, set};
use crate::task::Targets;

const EXAMPLES: &str = "\
Examples:
  rp evaluate genes.csv --label-column tissue
  rp evaluate genes.csv --label-column tissue --learner ensemble --learner svm --folds 10
  rp evaluate spectra.csv --label-column octane --k 20

Filling, transforms, scaling and tuning are learnt afresh inside each split.";

/// Compare learners on rows that they were not trained on
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A learner; may be repeated [default: auto, or with --k an ensemble or averaged least-squares]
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
        let asked = self.settings.check(&self.learner)?;
        check_inputs_survive(Path::new("-"), self.source.files())?;
        let (data, _) = self.source.read(console)?;
        let (input, seed) = (&self.source.input, console.seed());
        let plan = Evaluate::new().balanced(self.settings.balanced).seed(seed);
        let plan = set(plan, self.splits, Evaluate::splits);
        let plan = set(plan, self.test_size, Evaluate::test_size);
        let plan = set(
            plan,
            self.folds.map(|folds| folds as usize),
            Evaluate::folds,
        );

        let targets = Targets::of(&data, asked, console)?;
        let bar = console.bar("evaluating");
        let progress = |at| bar.stage(at);
        let comparison = match targets {
            Targets::Classes(labels) => {
                let learners = self.settings.classifiers(&self.learner, input, seed)?;
                plan.classifiers(&learners, &data, &labels, progress)?
            }
            Targets::Values(targets) => {
                let learners = self.settings.regressors(&self.learner, input, seed)?;
                plan.regressors(&learners, &data, &targets, progress)?
            }
        };
        drop(bar);
        for outcome in &comparison.results {
            (outcome.warnings.iter())
                .for_each(|warning| console.warn(format!("{}: {warning}", outcome.learner)));
        }
        console.print(&Evaluated {
            comparison,
            transforms: self.settings.steps.transforms()?.unwrap_or_default(),
        })
    }
}
