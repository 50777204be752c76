//! `rp fit`.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rp_data::{Dataset, MeanImputer, Output, Values};
use rp_learners::{
    Audit, Classify, ModelFile, Progress, Regress, RegressionEvaluation, SavedCertificate, Scaler,
    Split, Splits, TestSize,
};
use rp_theory::Delta;
use serde::Serialize;

use crate::console::Console;
use crate::options::{InputArgs, Kind, LabelArgs, LearnerArgs, parse};
use crate::saved::{Holdout, Record, Score, Summary};
use crate::task::{Task, pick};
use crate::text::destination;

const EXAMPLES: &str = "\
Examples:
  rp fit genes.csv --label-column tissue -o tissue.rp
  rp fit matrix.tsv --transpose --label-file samples.csv -o tissue.rp --holdout 0.25
  rp fit words.svm -o spam.rp --learner svm --k 256 --family sparse-sign --scale none";

/// Train a model and save it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A table, array or sparse matrix with one sample a row; - for standard input
    #[arg(value_name = "IN")]
    path: PathBuf,
    /// Where to save the model
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// The learner [default: auto, or ensemble with --k]
    #[arg(long, value_name = "L")]
    learner: Option<Kind>,
    /// Keep this share of the rows from training, and certify the model on them
    #[arg(long, value_name = "FRACTION", value_parser = parse::fraction)]
    holdout: Option<f64>,
    /// The chance that the certificate fails
    #[arg(long, value_name = "D", default_value = "0.05", value_parser = parse::delta)]
    delta: Delta,
    #[command(flatten)]
    labels: LabelArgs,
    #[command(flatten)]
    settings: LearnerArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// The rows to train on, and any that are held out.
struct Parts {
    train: Values,
    held: Option<(Split, Values)>,
    imputer: Option<MeanImputer>,
}

impl Parts {
    fn training_labels<T: Clone>(&self, all: &[T]) -> Vec<T> {
        self.held
            .as_ref()
            .map_or_else(|| all.to_vec(), |(split, _)| pick(all, split.train()))
    }
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let kinds = self.settings.choose(self.learner.as_slice())?;
        console.check_output(&self.output, self.labels.files(&self.path))?;
        // Opened first, so that a bad path costs no training.
        let mut output = Output::create(&self.output)?;
        let data = self.input.read(&self.path, &self.labels, console)?;
        let task = Task::of(&data, &kinds, console)?;
        let feature_names = data.feature_names().map(<[String]>::to_vec);
        let label_name = data.label_name().map(str::to_owned);
        let index_base = data.index_base().map(|base| base as u8);
        let parts = self.divide(data, console.seed)?;

        let bar = console.bar("fitting");
        let progress = |at: Progress| bar.count(at.done, at.total);
        let (mut file, holdout) = match task {
            Task::Classify(labels) => {
                let learner = self.settings.classifier(kinds[0], console.seed)?;
                self.classify(&learner, &parts, &labels, progress)?
            }
            Task::Regress(targets) => regress(
                &self.settings.regressor(console.seed)?,
                &parts,
                &targets,
                progress,
            )?,
        };
        drop(bar);

        (file.feature_names, file.label_name) = (feature_names, label_name);
        file.index_base = index_base;
        file.imputation_means = parts.imputer.map(|imputer| imputer.means().to_vec());
        if file.model.scaler().is_none() {
            let deviation = |&factor: &f64| if factor > 0.0 { factor.recip() } else { 0.0 };
            let scaler = Scaler::fit(parts.train.samples())?;
            file.feature_deviations = Some(scaler.factors().iter().map(deviation).collect());
        }
        let record = Record {
            seed: Some(console.seed),
            dropped: self.input.dropped_names(),
            holdout,
        };
        record.store(&mut file)?;
        let name = destination(&self.output);
        output
            .write_all(&file.to_bytes()?)
            .with_context(|| name.clone())?;
        output.commit()?;

        let notes = file.model.report().notes.iter();
        notes
            .filter(|note| note.is_warning())
            .for_each(|note| console.warn(note));
        let fitted = Fitted {
            model: Summary::new(&file, &record),
            output: name,
        };
        console.print_beside(&self.output, &fitted)
    }

    fn divide(&self, data: Dataset, seed: u64) -> Result<Parts> {
        let (mut train, mut held) = (data.into_values(), None);
        if let Some(share) = self.holdout {
            // A stratified draw would not be the independent sample that the certificate needs.
            let plan = Splits::random(TestSize::Fraction(share)).seed(seed);
            let split = plan.unstratified(train.rows())?.remove(0);
            let test = train.select_rows(split.test())?;
            train = train.select_rows(split.train())?;
            held = Some((split, test));
        }
        let imputer = match self.input.imputes() {
            true => Some(MeanImputer::fit(
                train.samples(),
                &Vec::from_iter(0..train.rows()),
            )?),
            false => None,
        };
        if let Some(imputer) = &imputer {
            imputer.fill(&mut train)?;
            if let Some((_, test)) = &mut held {
                imputer.fill(test)?;
            }
        }
        Ok(Parts {
            train,
            held,
            imputer,
        })
    }

    fn classify(
        &self,
        learner: &impl Classify,
        parts: &Parts,
        labels: &[String],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<(ModelFile, Option<Holdout>)> {
        let (x, seen) = (parts.train.samples(), parts.training_labels(labels));
        let model = learner.fit_with_progress(x, &seen, progress)?;
        let audit = match &parts.held {
            Some((split, test)) => Some(Audit::unseen(
                &model,
                test.samples(),
                &pick(labels, split.test()),
            )?),
            // The bounds on training rows are for halfspaces, in coordinates not taken from them.
            None if parts.imputer.is_some() || model.linear()?.is_none() => None,
            None => Some(Audit::training(&model, x, &seen)?),
        };
        let mut file = ModelFile::new(model);
        let best = audit.as_ref().and_then(|audit| audit.best(self.delta));
        file.certificates
            .extend(best.map(|(_, bound)| SavedCertificate::from(&bound)));
        let holdout = audit.filter(|_| parts.held.is_some()).map(|audit| Holdout {
            rows: audit.rows(),
            score: Score::Error(audit.errors() as f64 / audit.rows() as f64),
        });
        Ok((file, holdout))
    }
}

fn regress(
    learner: &impl Regress,
    parts: &Parts,
    targets: &[f64],
    progress: impl Fn(Progress) + Sync,
) -> Result<(ModelFile, Option<Holdout>)> {
    let seen = parts.training_labels(targets);
    let model = learner.fit_with_progress(parts.train.samples(), &seen, progress)?;
    let mut holdout = None;
    if let Some((split, test)) = &parts.held {
        let (predicted, splits) = (
            [model.predict(test.samples())?],
            std::slice::from_ref(split),
        );
        let rmse = RegressionEvaluation::of_predictions(&predicted, targets, splits)?.rmse();
        holdout = Some(Holdout {
            rows: test.rows(),
            score: Score::Rmse(rmse),
        });
    }
    Ok((ModelFile::new(model), holdout))
}

#[derive(Serialize)]
struct Fitted<'a> {
    #[serde(flatten)]
    model: Summary<'a>,
    output: String,
}

impl fmt::Display for Fitted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\nSaved the model in {}", self.model, self.output)
    }
}
