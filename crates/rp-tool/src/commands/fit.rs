//! `rp fit`.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rp_data::{Dataset, MeanImputer, Output, Values};
use rp_learners::{
    Audit, Classify, ModelFile, Progress, Regress, RegressionEvaluation, SavedCertificate, Scaler,
    Split, Splits, TestSize, Theorem,
};
use rp_theory::Delta;
use serde::Serialize;

use crate::console::Console;
use crate::options::{Kind, LearnerArgs, Source, parse};
use crate::saved::{Holdout, Record, Score};
use crate::summary::Summary;
use crate::task::{Task, pick};
use crate::text::{counted, destination};

const EXAMPLES: &str = "\
Examples:
  rp fit genes.csv --label-column tissue -o tissue.rp
  rp fit matrix.tsv --transpose --label-file samples.csv -o tissue.rp --holdout 0.25
  rp fit words.svm -o spam.rp --learner svm --k 256 --family sparse-sign --scale none";

/// Train a model and save it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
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
    settings: LearnerArgs,
    #[command(flatten)]
    source: Source,
}

/// The rows to train on, and any that are held out.
struct Parts {
    train: Values,
    held: Option<(Split, Values)>,
    imputer: Option<MeanImputer>,
}

impl Parts {
    /// The context of a failed fit.
    fn size(&self) -> String {
        let (rows, features) = (self.train.rows(), self.train.cols());
        format!(
            "cannot fit {} of {}",
            counted(rows, "row"),
            counted(features, "feature")
        )
    }

    fn training_labels<T: Clone>(&self, all: &[T]) -> Vec<T> {
        self.held
            .as_ref()
            .map_or_else(|| all.to_vec(), |(split, _)| pick(all, split.train()))
    }
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let kinds = self.settings.choose(self.learner.as_slice())?;
        console.check_output(&self.output, self.source.files())?;
        // Opened first, so that a bad path costs no training.
        let mut output = Output::create(&self.output)?;
        let data = self.source.read(console)?;
        let task = Task::of(&data, &kinds, console)?;
        let feature_names = data.feature_names().map(<[String]>::to_vec);
        let label_name = data.label_name().map(str::to_owned);
        let index_base = data.index_base().map(|base| base as u8);
        let parts = self.divide(data, console.seed)?;

        let bar = console.bar("fitting");
        let progress = |at: Progress| bar.count(at.done, at.total);
        let (mut file, record) = match task {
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
            dropped: self.source.input.dropped_names(),
            ..record
        };
        record.store(&mut file)?;
        let name = destination(&self.output);
        output
            .write_all(&file.to_bytes()?)
            .with_context(|| name.clone())?;
        output.finish()?;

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
        let imputer = match self.source.input.imputes() {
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
    ) -> Result<(ModelFile, Record)> {
        let (x, seen) = (parts.train.samples(), parts.training_labels(labels));
        let model = learner
            .fit_with_progress(x, &seen, progress)
            .with_context(|| parts.size())?;
        let error = |audit: &Audit| audit.errors() as f64 / audit.rows() as f64;
        let mut record = Record::default();
        // On its own rows a nearest-neighbour model is slow, and right by construction.
        let on_training = match model.linear()? {
            Some(_) => Audit::training(&model, x, &seen).map_err(|error| error.to_string()),
            None => Err("the model is not linear".to_owned()),
        };
        record.training_error = on_training.as_ref().ok().map(error);
        let audit = match &parts.held {
            Some((split, test)) => {
                let audit = Audit::unseen(&model, test.samples(), &pick(labels, split.test()))?;
                record.holdout = Some(Holdout {
                    rows: audit.rows(),
                    score: Score::Error(error(&audit)),
                });
                Ok(audit)
            }
            None if parts.imputer.is_some() => {
                Err("the gaps were filled from the same rows".to_owned())
            }
            None => on_training,
        };
        let bound = audit.and_then(|audit| match audit.best(self.delta) {
            Some((_, bound)) => Ok(SavedCertificate::from(&bound)),
            None => Err(audit
                .certify(Theorem::Vc, self.delta)
                .reason()
                .unwrap_or_default()
                .to_owned()),
        });
        let mut file = ModelFile::new(model);
        match bound {
            Ok(certificate) => file.certificates.push(certificate),
            Err(reason) => record.uncertified = Some(reason),
        }
        Ok((file, record))
    }
}

fn regress(
    learner: &impl Regress,
    parts: &Parts,
    targets: &[f64],
    progress: impl Fn(Progress) + Sync,
) -> Result<(ModelFile, Record)> {
    let seen = parts.training_labels(targets);
    let model = learner
        .fit_with_progress(parts.train.samples(), &seen, progress)
        .with_context(|| parts.size())?;
    let mut holdout = None;
    if let Some((split, test)) = &parts.held {
        let (predicted, splits) = (
            [model.predict(test.samples())?],
            std::slice::from_ref(split),
        );
        let rmse = RegressionEvaluation::from_predictions(&predicted, targets, splits)?.rmse();
        holdout = Some(Holdout {
            rows: test.rows(),
            score: Score::Rmse(rmse),
        });
    }
    Ok((
        ModelFile::new(model),
        Record {
            holdout,
            ..Record::default()
        },
    ))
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
