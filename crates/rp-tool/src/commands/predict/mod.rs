//! `rp predict`.

mod batch;
mod check;
mod result;
mod unusual;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use batch::{Batch, Columns};
use check::Check;
use result::Predicted;
use rp_core::{AnySamples, Real, Samples};
use rp_data::{IndexBase, OutputFormat, ReadOptions, Writer};
use rp_learners::ModelFile;
use unusual::Unusual;

use crate::classes::Classes;
use crate::console::{Console, check_inputs_survive};
use crate::failure::bad_usage;
use crate::matching::{self, Expected};
use crate::options::{FormatArgs, Source, parse, set};
use crate::saved::{self, FitDetails};
use crate::text::{counted, destination, percent};
use crate::{space, stream};

const EXAMPLES: &str = "\
Examples:
  rp predict tissue.rp new.csv
  rp predict tissue.rp new.csv -o predictions.csv --probabilities
  rp predict octane.rp new.csv --interval 0.9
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
    /// Add the probability of each class, for a model from auto
    #[arg(long, conflicts_with = "interval")]
    probabilities: bool,
    /// Add an interval that holds the true value with this probability, for a model from auto
    #[arg(long, value_name = "P", value_parser = parse::fraction)]
    interval: Option<f64>,
    /// Predict even if most rows are far outside the range of the training rows
    #[arg(long)]
    allow_shift: bool,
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
        let columns = Columns {
            classes: classes.as_ref(),
            scores: self.scores,
            probabilities: self.probabilities,
            coverage: self.interval,
        };
        // Asked now, so that a model with neither costs no reading.
        self.probabilities
            .then(|| file.model.temperature())
            .transpose()?;
        self.interval
            .map(|coverage| file.model.half_width(coverage))
            .transpose()?;
        if format == OutputFormat::Npy && classes.is_some() && columns.extras().is_empty() {
            bad_usage!(
                "an .npy file cannot hold class names; write a .csv, or the --scores or --probabilities"
            );
        }
        let names = file.model.classes();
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
        let mut result = Predicted {
            seed: details.seed,
            score_classes: columns.score_classes(),
            probability_classes: columns.probability_classes(),
            ..Predicted::default()
        };
        let excuse = |absent: &[usize]| {
            let share = file.model.absent_weight(absent)?;
            ensure!(imputes, "--impute mean lets the training mean stand in");
            result.absent_weight = Some(share);
            Ok(format!(
                "the training mean stands in for {} of the model's weight",
                percent(share)
            ))
        };
        let matching =
            expected.find_most_in(chunks.peek().expect("none was taken yet"), excuse, console)?;
        let (header, mut writer) = (columns.header(chunks.has_row_names()), None);
        let writes = self.output.is_some() || !console.json;
        result.output = writes.then(|| destination(output));
        let (mut check, mut unusual, mut gaps) = (Check::default(), Unusual::default(), 0);
        result.rows = stream::each_chunk(chunks, console, "predicting", |chunk| {
            let (row_names, labels) = (
                chunk.row_names().map(<[String]>::to_vec),
                chunk.labels().cloned(),
            );
            let values = matching.apply(chunk.into_values())?;
            if imputes {
                gaps += count_gaps(values.samples());
            }
            let batch = Batch::new(&file, &values, row_names, columns)?;
            unusual.add(&batch, self.allow_shift)?;
            if let Some(labels) = labels {
                check.add(&batch, &labels, names);
            }
            // Not before, so that a refusal leaves no header on standard output.
            if writes && writer.is_none() {
                writer = Some(Writer::create(output, format, header.as_deref())?);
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
        result.unusual_rows = unusual.finish(gaps > 0, console);
        result.checked = check.finish(result.rows, names, self.source.points_to_labels(), console);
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
