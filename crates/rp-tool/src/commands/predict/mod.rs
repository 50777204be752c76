//! `rp predict`.

mod check;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use check::Check;
use rp_core::Matrix;
use rp_data::{IndexBase, MeanImputer, OutputFormat, ReadOptions, Values, Writer};
use rp_learners::{ModelFile, Predictor};
use serde::Serialize;

use crate::classes::Classes;
use crate::console::Console;
use crate::failure::bad_usage;
use crate::matching::Expected;
use crate::options::{FormatArgs, Source, set};
use crate::saved::{self, Record, Score};
use crate::stream;
use crate::text::{counted, destination};

const EXAMPLES: &str = "\
Examples:
  rp predict tissue.rp new.csv
  rp predict tissue.rp new.csv -o predictions.csv --scores
  rp predict spam.rp later.svm --ignore-new-features --json

Features are matched by name where the model and the input both have names.
If the input has labels, the predictions are also checked against them.";

/// Stream the rows of a file through a saved model
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file from `rp fit`
    #[arg(value_name = "MODEL")]
    model: PathBuf,
    /// A .csv, .tsv or .npy file [default: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Add a classifier's scores, which are not probabilities. Of two classes, one has a score
    #[arg(long)]
    scores: bool,
    /// Take the features in order, whatever their names
    #[arg(long)]
    by_position: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    source: Source,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        if let Some(output) = &self.output {
            console.check_output(output, self.source.files().chain([&*self.model]))?;
        }
        let output = self.output.as_deref().unwrap_or(Path::new("-"));
        let format = self.format.of(output)?;
        let (file, record) = saved::load(&self.model)?;
        let classes = Classes::of(&file);
        let (names, scored) = (
            classes.as_ref().map(Classes::names),
            classes.as_ref().filter(|_| self.scores),
        );
        if format == OutputFormat::Npy && classes.is_some() && !self.scores {
            bad_usage!("an .npy file cannot hold class names; write a .csv, or the --scores");
        }
        let imputer = self.imputer(&file)?;
        let options = self
            .options(&file, &record)?
            .allow_missing(imputer.is_some());
        let chunks = stream::open(options, &self.source.path, names.map_or(1, <[String]>::len))?;
        let is_guess = file.index_base.is_none() && self.source.input.index_base.is_none();
        if is_guess && chunks.index_base() == Some(IndexBase::One) {
            console.warn("the model was not fitted to LIBSVM, so the indices are taken to count from 1; --index-base settles it");
        }
        let expected = Expected {
            owner: "the model",
            count: file.model.features(),
            names: self.names(&file),
            transposed: self.source.input.transposes(),
        };
        let matching = expected.find_in(chunks.peek().expect("none was taken yet"), console)?;

        let mut result = Predicted {
            seed: record.seed,
            score_classes: scored.map(Classes::scored),
            ..Predicted::default()
        };
        let mut writer = None;
        if self.output.is_some() || !console.json {
            let header = header(chunks.has_row_names(), result.score_classes);
            writer = Some(Writer::create(output, format, header.as_deref())?);
            result.output = Some(destination(output));
        }
        let (mut check, mut gaps) = (Check::default(), 0);
        result.rows = stream::each_chunk(chunks, console, "predicting", |chunk| {
            let (row_names, labels) = (
                chunk.row_names().map(<[String]>::to_vec),
                chunk.labels().cloned(),
            );
            let mut values = matching.apply(chunk.into_values())?;
            if let Some(imputer) = &imputer {
                gaps += imputer.fill(&mut values)?;
            }
            let batch = Batch::new(&file, &values, row_names, scored)?;
            if let Some(labels) = labels {
                check.add(&batch, &labels, names);
            }
            match &mut writer {
                Some(writer) => batch.write(writer)?,
                None => result.keep(batch),
            }
            Ok(())
        })?;
        writer.map(Writer::finish).transpose()?;

        if gaps > 0 {
            console.note(format!(
                "Filled {} with training means.",
                counted(gaps, "missing value")
            ));
        }
        result.checked = check.finish(
            result.rows,
            classes.is_some(),
            self.source.points_to_labels(),
            console,
        );
        match console.json {
            true => console.print(&result),
            false => console.print_beside(output, &result),
        }
    }

    /// The means that filled the training rows' gaps, or on request those that standardised them.
    fn imputer(&self, file: &ModelFile) -> Result<Option<MeanImputer>> {
        let mut means = file.imputation_means.as_deref();
        if means.is_none() && self.source.input.imputes() {
            let advice = "the model does not know its features' means; fit it with --impute mean";
            means = Some(file.model.scaler().context(advice)?.means());
        }
        Ok(means.map(|means| MeanImputer::from_means(means.to_vec())))
    }

    /// Reads the input as the training file was read, unless the flags say otherwise.
    fn options(&self, file: &ModelFile, record: &Record) -> Result<ReadOptions> {
        let features = file.model.features();
        let given = self.source.input.features.unwrap_or(features);
        ensure!(
            given == features,
            "--features is {given}, but the model has {features}"
        );
        let stored = file
            .index_base
            .map(|base| [IndexBase::Zero, IndexBase::One][usize::from(base)]);
        let options = self.source.options()?.features(features);
        let options = set(
            options,
            self.source.input.index_base.or(stored),
            ReadOptions::index_base,
        );
        // Columns are found in any case, so a label `y` must not take a feature `Y` with it.
        let names = file.feature_names.as_deref().unwrap_or_default();
        let is_spare = |spare: &&String| !names.iter().any(|name| name.eq_ignore_ascii_case(spare));
        let spare = file
            .label_name
            .iter()
            .chain(&record.dropped)
            .filter(is_spare);
        let options = set(options, spare, |options, name| {
            options.drop_if_present(name)
        });
        Ok(set(options, self.names(file), ReadOptions::only_features))
    }

    /// The names to match the features by, if any.
    fn names<'a>(&self, file: &'a ModelFile) -> Option<&'a [String]> {
        file.feature_names.as_deref().filter(|_| !self.by_position)
    }
}

/// A lone column of predictions has no header.
fn header(has_row_names: bool, scored: Option<&[String]>) -> Option<Vec<String>> {
    let mut names = Vec::from_iter(has_row_names.then(String::new));
    names.push("prediction".to_owned());
    names.extend(
        scored
            .into_iter()
            .flatten()
            .map(|class| format!("score_{class}")),
    );
    (names.len() > 1).then_some(names)
}

/// The results for one chunk.
struct Batch {
    names: Option<Vec<String>>,
    classes: Option<Vec<String>>,
    /// A regressor's values, or a classifier's scores if they were asked for.
    numbers: Option<Matrix<f64>>,
}

impl Batch {
    fn new(
        file: &ModelFile,
        x: &Values,
        names: Option<Vec<String>>,
        scored: Option<&Classes>,
    ) -> Result<Self> {
        let classes = match &file.model {
            Predictor::Classifier(classifier) => Some(classifier.predict(x.samples())?),
            _ => None,
        };
        let has_numbers = scored.is_some() || classes.is_none();
        let mut numbers = has_numbers
            .then(|| file.model.scores(x.samples()))
            .transpose()?;
        if let Some((order, scores)) = scored.zip(numbers.as_mut()) {
            order.arrange_rows(scores);
        }
        Ok(Self {
            names,
            classes,
            numbers,
        })
    }

    fn write(&self, writer: &mut Writer) -> Result<(), rp_data::Error> {
        let texts = Vec::from_iter(
            [&self.names, &self.classes]
                .into_iter()
                .filter_map(Option::as_deref),
        );
        match &self.numbers {
            Some(numbers) => writer.write(&texts, numbers.view()),
            None => writer.write_text(&texts),
        }
    }
}

#[derive(Default, Serialize)]
struct Predicted<'a> {
    rows: usize,
    /// The model's.
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    row_names: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    predictions: Vec<serde_json::Value>,
    score_classes: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scores: Vec<Vec<f64>>,
    #[serde(flatten)]
    checked: Option<Score>,
    output: Option<String>,
}

impl Predicted<'_> {
    fn keep(&mut self, batch: Batch) {
        self.row_names.extend(batch.names.into_iter().flatten());
        let rows = batch
            .numbers
            .iter()
            .flat_map(|numbers| numbers.as_slice().chunks(numbers.cols()));
        match batch.classes {
            Some(classes) => {
                self.predictions.extend(classes.into_iter().map(Into::into));
                self.scores.extend(rows.map(<[f64]>::to_vec));
            }
            None => self.predictions.extend(rows.map(|value| value[0].into())),
        }
    }
}

impl fmt::Display for Predicted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Predicted {}", counted(self.rows, "row"))?;
        if let Some(output) = &self.output {
            write!(f, " into {output}")?;
        }
        match self.checked {
            Some(score) => writeln!(f, "; {score} against the input's labels"),
            None => writeln!(f),
        }
    }
}
