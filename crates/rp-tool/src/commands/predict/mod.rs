//! `rp predict`.

mod batch;
mod check;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use batch::Batch;
use check::Check;
use rp_core::{AnySamples, Real, Samples};
use rp_data::{IndexBase, OutputFormat, ReadOptions, Writer};
use rp_learners::ModelFile;
use serde::Serialize;

use crate::classes::Classes;
use crate::console::{Console, check_inputs_survive};
use crate::failure::bad_usage;
use crate::matching::{self, Expected};
use crate::options::{FormatArgs, Source, set};
use crate::saved::{self, FitDetails, Score};
use crate::text::{counted, destination};
use crate::{space, stream};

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
        let inputs = self.source.files().chain([&*self.model]);
        match &self.output {
            Some(output) => console.check_output(output, inputs)?,
            None => check_inputs_survive(Path::new("-"), inputs)?,
        }
        let output = self.output.as_deref().unwrap_or(Path::new("-"));
        let format = self.format.of(output)?;
        let (mut file, details) = saved::load(&self.model)?;
        if self.source.input.imputes() {
            file.model.impute()?;
        }
        let classes = Classes::of(&file);
        let (names, scored) = (
            classes.as_ref().map(Classes::names),
            classes.as_ref().filter(|_| self.scores),
        );
        if format == OutputFormat::Npy && classes.is_some() && !self.scores {
            bad_usage!("an .npy file cannot hold class names; write a .csv, or the --scores");
        }
        let expected = Expected {
            owner: "the model",
            count: file.model.features(),
            names: file.feature_names.as_deref().filter(|_| !self.by_position),
            transposed: self.source.input.transposes(),
        };
        let imputes = file.model.preprocessor().imputes();
        let options = self
            .options(&file, &details, &expected, console)?
            .allow_missing(imputes);
        let chunks = stream::open(options, &self.source.path, names.map_or(1, <[String]>::len))?;
        let is_guess = file.index_base.is_none() && self.source.input.index_base.is_none();
        if is_guess && chunks.index_base() == Some(IndexBase::One) {
            console.warn("the model was not fitted to LIBSVM, so the indices are taken to count from 1; --index-base settles it");
        }
        let matching = expected.find_in(chunks.peek().expect("none was taken yet"), console)?;

        let mut result = Predicted {
            seed: details.seed,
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
            let values = matching.apply(chunk.into_values())?;
            if imputes {
                gaps += count_gaps(values.samples());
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

    /// Reads the input as the training file was read, unless the flags say otherwise.
    fn options(
        &self,
        file: &ModelFile,
        details: &FitDetails,
        expected: &Expected<'_>,
        console: &Console,
    ) -> Result<ReadOptions> {
        let (options, record) = self.source.options(console)?;
        let first = ("the file that the model was fitted to", file.space.as_ref());
        space::check_same_space(first, (&self.source.path, record.as_ref()))?;
        let features = file.model.features();
        let given = self.source.input.features.unwrap_or(features);
        ensure!(
            given == features,
            "--features is {given}, but the model has {features}"
        );
        let base = self
            .source
            .input
            .index_base
            .or(file.index_base.map(matching::index_base));
        let options = set(options.features(features), base, ReadOptions::index_base);
        Ok(expected.narrow(options, file.label_name.iter().chain(&details.dropped)))
    }
}

fn count_gaps(x: AnySamples<'_>) -> usize {
    fn count<T: Real>(x: Samples<'_, T>) -> usize {
        let row = |at| match x {
            Samples::Dense(x) => x.row(at),
            Samples::Sparse(x) => x.row(at).map(|row| row.values()),
        };
        (0..x.rows())
            .filter_map(row)
            .flatten()
            .filter(|value| value.to_f64().is_nan())
            .count()
    }
    match x {
        AnySamples::F32(x) => count(x),
        AnySamples::F64(x) => count(x),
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
