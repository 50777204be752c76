//! `rp evaluate`.

mod method;
mod page;
mod predictions;
mod report;
mod tables;

use std::path::{Path, PathBuf};

use anyhow::Result;
use report::Evaluated;
use rp_data::Output;
use rp_learners::{Evaluate, Groups, TestSize};

use crate::console::{Console, check_inputs_survive, write_page};
use crate::failure::bad_usage;
use crate::options::{Kind, LearnerArgs, Source, parse, set};
use crate::task::Targets;
use crate::text::{destination, shell_word};

const EXAMPLES: &str = "\
Examples:
  rp evaluate genes.csv --label-column tissue -o report.html
  rp evaluate voices.csv --label-column status --group-column speaker --permutations 199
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
    /// Repeat it all this many times with the labels shuffled, for a p-value
    #[arg(long, value_name = "N", value_parser = parse::positive_count)]
    permutations: Option<usize>,
    /// Write each prediction for a test row to a .csv or .tsv file
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Write an HTML report, with charts and a paragraph of method; - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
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
        for output in self.output.iter().chain(&self.predictions) {
            console.check_output(output, self.source.files())?;
        }
        if self
            .output
            .as_deref()
            .zip(self.predictions.as_deref())
            .is_some_and(|(a, b)| is_one_place(a, b))
        {
            bad_usage!("-o and --predictions need a place each");
        }
        // A path that cannot be written should fail before the work, not after it.
        let table = self
            .predictions
            .as_deref()
            .map(predictions::Table::new)
            .transpose()?;
        let output = self.output.as_ref().map(Output::create).transpose()?;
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

        let plan = set(plan, self.permutations, Evaluate::permutations);
        let plan = set(plan, data.groups().map(Groups::new), Evaluate::groups);

        let targets = Targets::of(&data, asked, console)?;
        let bar = console.bar("evaluating");
        let progress = |at| bar.stage(at);
        let mut comparison = match &targets {
            Targets::Classes(labels) => {
                let learners = self.settings.classifiers(&self.learner, input, seed)?;
                plan.classifiers(&learners, &data, labels, progress)?
            }
            Targets::Values(targets) => {
                let learners = self.settings.regressors(&self.learner, input, seed)?;
                plan.regressors(&learners, &data, targets, progress)?
            }
        };
        drop(bar);
        for outcome in &comparison.results {
            (outcome.warnings.iter())
                .for_each(|warning| console.warn(format!("{}: {warning}", outcome.learner)));
        }
        let outcomes = comparison.results.iter_mut();
        for top in outcomes.flat_map(|outcome| outcome.top_features.iter_mut().flatten()) {
            top.feature = data.feature_names().map(|names| names[top.index].clone());
            top.index += data.index_base().map_or(0, |base| base as usize);
        }
        if let Some(table) = table {
            table.write(&comparison, &data, &targets)?;
        }
        let evaluated = Evaluated {
            comparison,
            transforms: self.settings.steps.transforms()?.unwrap_or_default(),
            output: self.output.as_deref().map(destination),
            features: data.values().cols(),
        };
        if let Some((output, path)) = output.zip(self.output.as_deref()) {
            let command = Vec::from_iter(
                std::env::args_os()
                    .skip(1)
                    .map(|word| shell_word(&word.to_string_lossy())),
            )
            .join(" ");
            write_page(
                output,
                path,
                &page::html(&self.source.name(), &command, &evaluated, &targets),
            )?;
        }
        let piped = (self.output.iter().chain(&self.predictions))
            .find(|path| Output::is_standard_output(path));
        match piped {
            Some(path) => console.print_beside(path, &evaluated),
            None => console.print(&evaluated),
        }
    }
}

/// Whether two outputs, which need not exist yet, would be written over each other.
fn is_one_place(first: &Path, second: &Path) -> bool {
    let place = |path: &Path| {
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        path.canonicalize()
            .ok()
            .or_else(|| Some(folder.canonicalize().ok()?.join(path.file_name()?)))
    };
    [first, second].into_iter().all(Output::is_standard_output)
        || place(first).is_some_and(|first| Some(first) == place(second))
}
