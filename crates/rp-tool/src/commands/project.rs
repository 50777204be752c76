//! `rp project`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rp_core::{AnySamples, Family, Prepared, Projection, Real, Samples, Tuning};
use rp_data::{Chunks, Dataset, IndexBase, Labels, MeanImputer, OutputFormat, ReadOptions, Writer};
use rp_theory::{Delta, Dim, Epsilon, SampleSize, jl};
use serde::Serialize;

use crate::console::Console;
use crate::failure::bad_usage;
use crate::fields::ProjectionFields;
use crate::options::{FamilyArgs, FormatArgs, Source, parse};
use crate::stream;
use crate::text::{counted, destination, exact_percent, grouped};

const EXAMPLES: &str = "\
Examples:
  rp project embeddings.npy -o small.npy --k 256 --family srht
  rp project genes.csv -o small.csv --eps 0.3 --label-column tissue
  zcat words.svm.gz | rp project - -o - --k 64 --family sparse-sign --seed 7

One family, k and seed take every file to the same space. Text output keeps the
row names, and the labels if you point to them.";

/// Stream the rows of a file through a random projection
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("size").required(true).args(["k", "eps"]))]
pub(crate) struct Args {
    /// A .csv, .tsv or .npy file; - for standard output
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The projected dimension
    #[arg(long, value_parser = parse::positive_count)]
    k: Option<usize>,
    /// Take the least k proved to keep all squared distances within 1 ± E
    #[arg(long, value_name = "E", value_parser = parse::epsilon)]
    eps: Option<Epsilon>,
    /// The chance that the guarantee of --eps fails
    #[arg(long, value_name = "D", default_value = "0.05", value_parser = parse::delta)]
    #[arg(conflicts_with = "k")]
    delta: Delta,
    /// The number of rows that --eps must cover; needed for a pipe [default: the input's]
    #[arg(long, value_name = "N", value_parser = parse::positive_count, conflicts_with = "k")]
    points: Option<usize>,
    #[command(flatten)]
    family: FamilyArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    source: Source,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let (family, format) = (self.family.get()?, self.format.of(&self.output)?);
        console.check_output(&self.output, self.source.files())?;
        let options = self.source.options()?;
        let first_pass = self.first_pass(&options, console)?;
        let chunks = stream::open(options, &self.source.path, 1)?;
        self.check_width(&chunks, family)?;
        if chunks.index_base() == Some(IndexBase::Zero) && self.source.input.index_base.is_none() {
            console
                .warn("the indices count from 0; give --index-base 0 for every file of this space");
        }
        let k = self.dimension(family, &first_pass, &chunks)?;
        let (mut f32s, mut f64s) = (None, None);
        let mut projection = Projection::new(family, k, chunks.features(), console.seed)?;

        let is_text = format != OutputFormat::Npy;
        let header = is_text.then(|| self.header(&chunks, k)).flatten();
        let mut writer = Writer::create(&self.output, format, header.as_deref())?;
        let (has_names, mut has_labels) = (chunks.has_row_names(), false);
        let mut seen = 0;
        let rows = stream::each_chunk(chunks, console, "projecting", |mut chunk| {
            seen += chunk.rows();
            if let Some(points) = self.points {
                ensure!(
                    seen <= points,
                    "the input has more rows than --points {points}"
                );
            }
            if let Some(imputer) = &first_pass.imputer {
                chunk.widen(imputer.means().len())?;
                imputer.fill(chunk.values_mut())?;
            }
            // A LIBSVM file widens as it is read, which leaves the earlier columns as they were.
            projection = Projection::new(family, k, chunk.features(), console.seed)?;
            has_labels = chunk.labels().is_some();
            let texts = self.text_columns(&chunk);
            match chunk.samples() {
                AnySamples::F32(x) => write(projection, &mut f32s, x, &texts, &mut writer),
                AnySamples::F64(x) => write(projection, &mut f64s, x, &texts, &mut writer),
            }
        })?;
        writer.finish()?;

        if !is_text && (has_names || has_labels) {
            console.note("An .npy file has no place for names or labels; a .csv or .tsv has.");
        } else if has_labels && !self.source.points_to_labels() {
            console.note("The labels were left out; --label-column 0 keeps them.");
        }
        let features = projection.features();
        if k >= features {
            console.warn(format!(
                "k = {k} is not below the {}",
                counted(features, "feature")
            ));
        }
        let projected = Projected {
            projection: ProjectionFields::new(&projection, rows, destination(&self.output)),
            eps: self.eps.map(|eps| eps.get()),
            delta: self.eps.map(|_| self.delta.get()),
        };
        console.print_beside(&self.output, &projected)
    }

    /// Makes a first pass over the file, if the flags need one.
    fn first_pass(&self, options: &ReadOptions, console: &Console) -> Result<FirstPass> {
        let counts = self.eps.is_some() && self.points.is_none();
        if !stream::can_reread(&self.source.path) {
            if counts {
                bad_usage!("--eps cannot count the rows of a pipe first; give --points N");
            }
            if self.source.input.imputes() {
                bad_usage!("--impute mean reads the input twice, so it needs a file, not a pipe");
            }
        }
        let mut first_pass = FirstPass::default();
        if self.source.input.imputes() {
            let _bar = console.bar("finding the means");
            first_pass.imputer = Some(MeanImputer::fit_chunks(options.chunks(&self.source.path)?)?);
        }
        if counts {
            let _bar = console.bar("counting the rows");
            let count = options.count(&self.source.path)?;
            (first_pass.rows, first_pass.features) = (count.rows(), count.features());
        }
        Ok(first_pass)
    }

    fn check_width(&self, chunks: &Chunks, family: Family) -> Result<()> {
        let is_open_ended = chunks.index_base().is_some() && self.source.input.features.is_none();
        ensure!(
            !(is_open_ended && family == Family::Srht),
            "srht depends on the number of features, which a LIBSVM file does not state; \
             give the same --features D for every file"
        );
        self.source.input.check_features(chunks.features())
    }

    fn dimension(&self, family: Family, first_pass: &FirstPass, chunks: &Chunks) -> Result<usize> {
        let Some(eps) = self.eps else {
            return Ok(self.k.expect("clap requires --k or --eps"));
        };
        let points = SampleSize::new(self.points.unwrap_or(first_pass.rows))?;
        let features = Dim::new(first_pass.features.max(chunks.features()))?;
        let k = jl::min_dim(family, points, Some(features), eps, self.delta)?;
        if k.is_vacuous_for(features) {
            bail!(
                "--eps {} is proved for {} and {family} only at k = {}, which is not below the {}; \
                 real data often needs far less, so run `rp diagnose` and give its --k",
                eps.get(),
                counted(points.get(), "row"),
                grouped(k.value().get()),
                counted(features.get(), "feature"),
            );
        }
        Ok(k.value().get())
    }

    /// Bare numbers in give bare numbers out.
    fn header(&self, chunks: &Chunks, k: usize) -> Option<Vec<String>> {
        let label = chunks
            .peek()
            .and_then(Dataset::label_name)
            .unwrap_or("label");
        let row_names = chunks.has_row_names().then(String::new);
        let labels = self.source.points_to_labels().then(|| label.to_owned());
        let mut names: Vec<_> = row_names.into_iter().chain(labels).collect();
        (!names.is_empty() || chunks.feature_names().is_some()).then(|| {
            names.extend((1..=k).map(|column| format!("rp{column}")));
            names
        })
    }

    fn text_columns<'a>(&self, chunk: &'a Dataset) -> Vec<&'a [String]> {
        let labels = chunk.labels().filter(|_| self.source.points_to_labels());
        let columns = [chunk.row_names(), labels.map(Labels::texts)];
        columns.into_iter().flatten().collect()
    }
}

/// What a first pass found. The sizes are 0 if they were not needed.
#[derive(Default)]
struct FirstPass {
    rows: usize,
    features: usize,
    imputer: Option<MeanImputer>,
}

/// Projects and writes a chunk, keeping the matrix for the next one.
fn write<T: Real>(
    projection: Projection,
    kept: &mut Option<Prepared<T>>,
    x: Samples<'_, T>,
    texts: &[&[String]],
    writer: &mut Writer,
) -> Result<()> {
    // Short sparse rows can come in greater numbers than their projections have room for.
    const RESULTS: usize = 1 << 22;
    let prepared = match kept.take().filter(|kept| kept.projection() == projection) {
        Some(prepared) => prepared,
        None => projection.prepare(Tuning::default())?,
    };
    let step = (RESULTS / projection.k()).max(1);
    for start in (0..x.rows()).step_by(step) {
        let rows = start..x.rows().min(start + step);
        let texts: Vec<_> = texts.iter().map(|column| &column[rows.clone()]).collect();
        writer.write(&texts, prepared.apply(x.slice_rows(rows)?)?.view())?;
    }
    *kept = Some(prepared);
    Ok(())
}

#[derive(Serialize)]
struct Projected {
    #[serde(flatten)]
    projection: ProjectionFields,
    eps: Option<f64>,
    delta: Option<f64>,
}

impl fmt::Display for Projected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = counted(self.projection.rows, "row");
        let features = counted(self.projection.features, "feature");
        writeln!(f, "Projected {rows} from {features} to {}", self.projection)?;
        let Some((eps, delta)) = self.eps.zip(self.delta) else {
            return Ok(());
        };
        let [chance, change] = [1.0 - delta, eps].map(exact_percent);
        writeln!(
            f,
            "With probability {chance}, no squared distance changes by more than {change}."
        )
    }
}
