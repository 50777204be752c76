//! `rp diagnose`.

mod bounds;
mod learning;
mod page;
mod recipe;
mod shape;
mod size;
mod verdict;

use std::collections::BTreeSet;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bounds::Bounds;
use learning::Learning;
use recipe::Recipe;
use rp_core::{CsrView, Family, Purpose, Real, Stream};
use rp_data::{Dataset, MeanImputer, Output, Values};
use rp_theory::{Delta, Epsilon};
use serde::Serialize;
use shape::{Distances, Recall};
use size::Size;
use verdict::Verdict;

use crate::console::Console;
use crate::failure::bad_usage;
use crate::fields::FamilyFields;
use crate::options::{FamilyArgs, Kind, Scale, Source, parse};
use crate::task::{Task, pick};
use crate::text::{counted, destination};

const EXAMPLES: &str = "\
Examples:
  rp diagnose genes.csv --label-column tissue -o report.html
  rp diagnose embeddings.npy --eps 0.1
  rp diagnose digits.csv --label-column 0 --learner knn --scale none

Large data is sampled, and the result says so.";

const LEAST_ROWS: usize = 10;
/// A larger input is sampled down to this many rows, and further to this many stored values, but
/// not below `ENOUGH_ROWS`.
const MOST_ROWS: usize = 10_000;
const MOST_VALUES: usize = 1 << 25;
const ENOUGH_ROWS: usize = 200;
/// Up to this many values, a Gaussian matrix is applied in moments.
const SMALL: usize = 1 << 22;
const MOST_K: usize = 2048;

/// Find out whether projection suits your data, and at what k
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Write an HTML report with charts; - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The change that a squared distance may suffer, as a fraction
    #[arg(long, value_name = "E", default_value = "0.2", value_parser = parse::epsilon)]
    eps: Epsilon,
    /// The share of pairs that may exceed --eps, and the chance that a bound fails
    #[arg(long, value_name = "D", default_value = "0.05", value_parser = parse::delta)]
    delta: Delta,
    #[command(flatten)]
    family: FamilyArgs,
    /// The learner to try on the labels [default: fld with a tuned ridge, or least-squares]
    #[arg(long, value_name = "L")]
    #[arg(value_parser = parse::one_of(&[
        ("fld", Kind::Fld),
        ("svm", Kind::Svm),
        ("knn", Kind::Knn),
        ("least-squares", Kind::LeastSquares),
    ]))]
    learner: Option<Kind>,
    /// Whether the learner first gives each feature mean 0 and variance 1
    #[arg(long, value_name = "HOW", default_value = "standard")]
    scale: Scale,
    #[command(flatten)]
    source: Source,
}

/// What every measurement shares.
struct Study<'a> {
    /// Rows in random order, so that the first few are a random sample too.
    values: Values,
    /// Whether `values` may hold NaN.
    imputes: bool,
    family: Family,
    /// The dimensions to try, ascending.
    ks: Vec<usize>,
    eps: Epsilon,
    delta: Delta,
    console: &'a Console,
}

#[derive(Serialize)]
struct Diagnosis {
    #[serde(flatten)]
    verdict: Verdict,
    #[serde(flatten)]
    family_fields: FamilyFields,
    #[serde(skip)]
    family: &'static str,
    family_reason: &'static str,
    rows: usize,
    features: usize,
    eps: f64,
    delta: f64,
    distortion: Distances,
    recall: Recall,
    geometry: Size,
    learning: Option<Learning>,
    bounds: Option<Bounds>,
    output: Option<String>,
    seed: u64,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let chosen = self.family.chosen()?;
        if let Some(output) = &self.output {
            console.check_output(output, self.source.files())?;
        }
        let data = self.source.read(console)?;
        if self.learner.is_some() && data.labels().is_none() {
            bad_usage!("--learner needs labels; give --label-column COLUMN or --label-file FILE");
        }
        // Without labels to count, nothing else would show that a table of genes lies on its side.
        let has_names = data.row_names().is_some() && data.feature_names().is_some();
        let is_unchecked = data.labels().is_none() && !self.source.input.transposes();
        if has_names && is_unchecked && data.rows() > data.features() {
            console.note("Each row is taken for a sample. If rows are features, add --transpose.");
        }
        // A path that cannot be written should fail before the work, not after it.
        let output = self.output.as_ref().map(Output::create).transpose()?;
        let diagnosis = self.diagnose(&data, chosen, console)?;
        let (Some(mut output), Some(path)) = (output, &self.output) else {
            return console.print(&diagnosis);
        };
        let name = self.source.path.file_name().filter(|&name| name != "-");
        let name = name.map_or("standard input".into(), |name| name.to_string_lossy());
        (output.write_all(page::html(&name, &diagnosis).as_bytes()))
            .with_context(|| destination(path))?;
        output.finish()?;
        console.print_beside(path, &diagnosis)
    }

    fn diagnose(
        &self,
        data: &Dataset,
        chosen: Option<Family>,
        console: &Console,
    ) -> Result<Diagnosis> {
        ensure!(
            data.rows() >= LEAST_ROWS,
            "a diagnosis needs at least {LEAST_ROWS} rows, and the input has {}",
            counted(data.rows(), "row"),
        );
        ensure!(
            data.features() > 1,
            "there is only one feature, so nothing to project"
        );
        let rows = sample(data.values(), console.seed);
        let kind = self.learner.unwrap_or(Kind::Auto);
        // A LIBSVM file must have labels even where none are known.
        let are_meant = self.source.points_to_labels() || self.learner.is_some();
        let labels = data.labels();
        let labels = labels.filter(|labels| are_meant || labels.classes().names().len() > 1);
        let task = labels.map(|_| Task::of(data, &[kind], console));
        let task = task.transpose()?.map(|task| match task {
            Task::Classify(labels) => Task::Classify(pick(&labels, &rows)),
            Task::Regress(targets) => Task::Regress(pick(&targets, &rows)),
        });
        let (family, family_reason) = family(data.values(), chosen);
        let study = Study {
            values: data.values().select_rows(&rows)?,
            imputes: self.source.input.imputes(),
            family,
            ks: dimensions(data.features()),
            eps: self.eps,
            delta: self.delta,
            console,
        };

        let filled = study
            .imputes
            .then(|| study.filled(rows.len(), rows.len()))
            .transpose()?;
        let x = filled.as_ref().unwrap_or(&study.values);
        let distances = Distances::measure(&study, x, data.rows())?;
        let neighbors = Recall::measure(&study, x)?;
        let size = Size::measure(&study, x)?;
        let recipe = Recipe::new(kind, self.scale, family, task.as_ref());
        let narrow = task
            .as_ref()
            .map(|_| study.narrowed())
            .transpose()?
            .flatten();
        let for_labels = narrow.as_ref().unwrap_or(&study);
        let learning = task
            .as_ref()
            .map(|task| Learning::measure(for_labels, recipe, task));
        let learning = learning.transpose()?;
        let bounds = match (&task, &learning) {
            (Some(Task::Classify(labels)), Some(learning)) => {
                Bounds::measure(for_labels, recipe, &labels[..learning.rows], learning.k)?
            }
            _ => None,
        };
        Ok(Diagnosis {
            verdict: Verdict::new(&study, &distances, &neighbors, learning.as_ref()),
            family_fields: FamilyFields::of(family),
            family: family.name(),
            family_reason,
            rows: data.rows(),
            features: data.features(),
            eps: self.eps.get(),
            delta: self.delta.get(),
            distortion: distances,
            recall: neighbors,
            geometry: size,
            learning,
            bounds,
            output: self.output.as_deref().map(destination),
            seed: console.seed,
        })
    }
}

impl Study<'_> {
    /// The first `rows` rows, with any gaps filled from the first `known`.
    fn filled(&self, rows: usize, known: usize) -> Result<Values> {
        let mut values = take(&self.values, 0..rows)?;
        if self.imputes {
            MeanImputer::fit(values.samples(), &Vec::from_iter(0..known))?.fill(&mut values)?;
        }
        Ok(values)
    }

    /// The same study without its empty features, if those are most. Each of the many fits would
    /// go over them, and they change nothing but the draw. SRHT does depend on their number.
    fn narrowed(&self) -> Result<Option<Self>> {
        let mut kept = match &self.values {
            _ if self.family == Family::Srht => return Ok(None),
            Values::SparseF32(x) => stored_columns(x.view()),
            Values::SparseF64(x) => stored_columns(x.view()),
            _ => return Ok(None),
        };
        // Every k stays at most half the features.
        kept.extend(0..2 * self.ks[self.ks.len() - 1]);
        if kept.len() > self.values.cols() / 2 {
            return Ok(None);
        }
        Ok(Some(Self {
            values: self.values.select_cols(&Vec::from_iter(kept))?,
            ks: self.ks.clone(),
            ..*self
        }))
    }

    /// Measures something at each k, under a progress bar.
    fn at_each_k<T>(&self, task: &str, measure: impl Fn(usize) -> Result<T>) -> Result<Vec<T>> {
        let bar = self.console.bar(task);
        let step = |(done, &k)| {
            bar.count(done, self.ks.len());
            measure(k)
        };
        self.ks.iter().enumerate().map(step).collect()
    }
}

fn take(values: &Values, rows: Range<usize>) -> Result<Values> {
    Ok(values.select_rows(&Vec::from_iter(rows))?)
}

fn stored_columns<T: Real>(x: CsrView<'_, T>) -> BTreeSet<usize> {
    let rows = (0..x.rows()).filter_map(|row| x.row(row));
    rows.flat_map(|row| row.iter().map(|(col, _)| col))
        .collect()
}

/// The number of stored values, if the matrix is sparse.
fn nonzeros(values: &Values) -> Option<usize> {
    match values {
        Values::SparseF32(x) => Some(x.view().nonzeros()),
        Values::SparseF64(x) => Some(x.view().nonzeros()),
        _ => None,
    }
}

fn sample(values: &Values, seed: u64) -> Vec<usize> {
    let width = nonzeros(values).map_or(values.cols(), |stored| stored / values.rows());
    let mut rows = Vec::from_iter(0..values.rows());
    Stream::new(seed, Purpose::Sampling, 1).shuffle(&mut rows);
    rows.truncate((MOST_VALUES / width.max(1)).clamp(ENOUGH_ROWS, MOST_ROWS));
    rows
}

/// The family to measure with and recommend, and why.
fn family(values: &Values, chosen: Option<Family>) -> (Family, &'static str) {
    match chosen {
        Some(family) => (family, "it was asked for"),
        None if nonzeros(values).is_some() => (
            Family::SPARSE_SIGN,
            "the data is sparse, and it costs only 8 additions a non-zero",
        ),
        None if values.rows() * values.cols() > SMALL => (
            Family::SPARSE_SIGN,
            "the data is large, and its cost does not grow with k",
        ),
        None => (
            Family::Gaussian,
            "the data is small, and it has the sharpest guarantees",
        ),
    }
}

/// Powers of two, up to half the features: a projection that saves less is not worth its harm.
fn dimensions(features: usize) -> Vec<usize> {
    let last = (features / 2).min(MOST_K);
    let powers = (1..).map(|power| 1 << power).take_while(|&k| k < last);
    powers.chain([last]).collect()
}
