//! `rp recover`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rp_core::{DenseView, Projection};
use rp_data::Writer;
use rp_learners::{BasisPursuit, Recovery};
use serde::Serialize;

use crate::console::Console;
use crate::fields::ProjectionFields;
use crate::matching::Expected;
use crate::options::{FamilyArgs, FormatArgs, TableArgs, parse, set};
use crate::stream;
use crate::text::{counted, destination};

const EXAMPLES: &str = "\
Examples:
  rp recover measured.csv -o signals.csv --features 1000 --seed 7
  rp recover noisy.npy -o signals.npy --features 4096 --family srht --noise 0.01

Give the family and the seed that `rp project` was given.
`rp plan --sparsity` says how large k must be.";

/// Get sparse rows back from their projections, by basis pursuit
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
// Labels are of no use here, so pointing to them drops them.
#[command(mut_arg("drop", |drop| drop.alias("label-column")))]
pub(crate) struct Args {
    /// Projected rows; - for standard input
    #[arg(value_name = "IN")]
    path: PathBuf,
    /// A .csv, .tsv or .npy file; - for standard output
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The number of features before projection
    #[arg(long, value_name = "D", value_parser = parse::positive_count)]
    features: usize,
    /// The Euclidean length that the noise in a projected row may have [default: none]
    #[arg(long, value_name = "LENGTH", value_parser = parse::positive)]
    noise: Option<f64>,
    #[command(flatten)]
    family: FamilyArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    table: TableArgs,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let (family, format) = (self.family.get()?, self.format.of(&self.output)?);
        console.check_output(&self.output, [&*self.path])?;
        let chunks = stream::open(self.table.options(), &self.path, self.features)?;
        ensure!(
            chunks.index_base().is_none(),
            "projected rows are dense, but this is a LIBSVM file"
        );
        let measured = measurement_names(chunks.feature_names());
        let k = measured.as_ref().map_or(chunks.features(), Vec::len);
        let expected = Expected {
            owner: "the projection",
            count: k,
            names: measured.as_deref(),
            transposed: self.table.transpose,
        };
        let matching = expected.find_in(chunks.peek().expect("none was taken yet"), console)?;
        let projection = Projection::new(family, k, self.features, console.seed)?;
        let solver = set(
            BasisPursuit::new(&projection)?,
            self.noise,
            BasisPursuit::noise,
        );
        let names =
            || std::iter::once(String::new()).chain((1..=self.features).map(|at| format!("x{at}")));
        let header = chunks.has_row_names().then(|| Vec::from_iter(names()));
        let mut writer = Writer::create(&self.output, format, header.as_deref())?;

        let (mut nonzeros, mut unconverged) = (Vec::new(), Vec::new());
        let rows = stream::each_chunk(chunks, console, "recovering", |chunk| {
            let (names, mut signals) = (chunk.row_names().map(<[String]>::to_vec), Vec::new());
            let chunk = matching.apply(chunk.into_values())?;
            for recovery in solver.recover_rows(chunk.samples())? {
                unconverged.extend((!recovery.converged()).then_some(nonzeros.len()));
                nonzeros.push(significant_entries(&recovery));
                signals.extend(recovery.signal);
            }
            let signals = DenseView::row_major(&signals, chunk.rows(), self.features)?;
            Ok(writer.write(names.as_deref().as_slice(), signals)?)
        })?;
        writer.finish()?;

        if let Some(first) = unconverged.first() {
            let count = counted(unconverged.len(), "row");
            console.warn(format!(
                "the solver did not converge on {count}, starting at row {first}"
            ));
        }
        // Past k/2 non-zeros, another row as sparse may have the same projection.
        let doubtful = nonzeros
            .iter()
            .filter(|&&count| 2 * count > k && k < self.features)
            .count();
        if doubtful > 0 {
            console.warn(format!(
                "{} came back with over k/2 non-zeros, so may not be the original: k is too \
                 small, --noise is needed, or the seed or family is not that of the projection",
                counted(doubtful, "row")
            ));
        }
        let recovered = Recovered {
            converged: unconverged.is_empty(),
            unconverged_rows: unconverged,
            row_nonzeros: nonzeros,
            projection: ProjectionFields::new(&projection, rows, destination(&self.output)),
        };
        console.print_beside(&self.output, &recovered)
    }
}

/// The columns that `rp project` named, among which it may have kept numeric labels.
fn measurement_names(header: Option<&[String]>) -> Option<Vec<String>> {
    let is_ours = |name: &&String| {
        name.strip_prefix("rp")
            .is_some_and(|number| number.parse::<usize>().is_ok())
    };
    let count = header?.iter().filter(is_ours).count();
    (count > 0).then(|| (1..=count).map(|column| format!("rp{column}")).collect())
}

/// The non-zeros, less those that rounding the measurements to single precision would explain.
fn significant_entries(recovery: &Recovery) -> usize {
    let sizes = || recovery.signal.iter().map(|value| value.abs());
    let floor = 1e-5 * sizes().fold(0.0, f64::max);
    sizes().filter(|&size| size > floor).count()
}

#[derive(Serialize)]
struct Recovered {
    converged: bool,
    unconverged_rows: Vec<usize>,
    row_nonzeros: Vec<usize>,
    #[serde(flatten)]
    projection: ProjectionFields,
}

impl fmt::Display for Recovered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = counted(self.projection.rows, "row");
        let features = counted(self.projection.features, "feature");
        writeln!(f, "Recovered {rows} of {features} from {}", self.projection)?;
        let most = self.row_nonzeros.iter().copied().max().unwrap_or(0);
        let verdict = if self.converged {
            "converged"
        } else {
            "did not always converge"
        };
        writeln!(
            f,
            "The solver {verdict}, with at most {} in a row.",
            counted(most, "non-zero")
        )
    }
}
