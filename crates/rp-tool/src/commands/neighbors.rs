//! `rp neighbors`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rp_core::DenseView;
use rp_data::{Dataset, OutputFormat, ReadOptions, Values, Writer};
use rp_learners::{Metric, NeighborSearch, Neighbors, Preprocessing, SpaceFile};
use serde::Serialize;

use crate::console::{Console, check_inputs_survive, is_standard};
use crate::failure::bad_usage;
use crate::fields::FamilyFields;
use crate::matching::Expected;
use crate::options::{self, FamilyArgs, FormatArgs, InputArgs, parse, set};
use crate::space;
use crate::text::{counted, destination};

const EXAMPLES: &str = "\
Examples:
  rp neighbors cells.csv new.csv --top 5 --metric cosine
  rp neighbors base.npy queries.npy --top 10 --k 128 -o nearest.csv

Rows go by their names, or else by their numbers from 0.";

/// Find each query's nearest rows, exactly or through a projection
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
// Labels are of no use here, so pointing to them drops them.
#[command(mut_arg("drop", |drop| drop.alias("label-column")))]
pub(crate) struct Args {
    /// The rows to search
    #[arg(value_name = "BASE")]
    base: PathBuf,
    /// The rows to find neighbours for
    #[arg(value_name = "QUERIES")]
    queries: PathBuf,
    /// How many neighbours each query gets
    #[arg(long, value_name = "N", value_parser = parse::positive_count)]
    top: usize,
    /// A .csv or .tsv file [default: standard output]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The distance
    #[arg(long, default_value = "euclidean", value_parser = parse::metric())]
    metric: Metric,
    /// Search after projecting to this dimension
    #[arg(long, value_parser = parse::positive_count)]
    k: Option<usize>,
    /// Take this many candidates from the projection, and order them by true distance; 0 keeps
    /// the projected distances [default: 20 for each neighbour, and at least 200]
    #[arg(long, value_name = "R", requires = "k")]
    rerank: Option<usize>,
    #[command(flatten)]
    family: FamilyArgs,
    /// Take the features in order, whatever their names
    #[arg(long)]
    by_position: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// Rows, with their names if they have any.
struct Named {
    values: Values,
    names: Option<Vec<String>>,
}

impl From<Dataset> for Named {
    fn from(data: Dataset) -> Self {
        Self {
            names: data.row_names().map(<[String]>::to_vec),
            values: data.into_values(),
        }
    }
}

impl Named {
    fn name(&self, row: usize) -> String {
        self.names
            .as_ref()
            .map_or_else(|| row.to_string(), |names| names[row].clone())
    }
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let output = self.output.as_deref().unwrap_or(Path::new("-"));
        let (search, format) = (self.search(console.seed())?, self.format.of(output)?);
        if format == OutputFormat::Npy {
            bad_usage!("neighbours are written as csv or tsv, or printed with --json");
        }
        let inputs = [&*self.base, &*self.queries]
            .into_iter()
            .chain(self.input.names_file());
        match self.output {
            Some(_) => console.check_output(output, inputs)?,
            None => check_inputs_survive(output, inputs)?,
        }
        let header = ["query", "rank", "neighbor", "distance"].map(String::from);
        let has_table = self.output.is_some() || !console.json;
        let (base, queries) = self.read(console)?;
        let rows = base.values.rows();
        ensure!(
            self.top <= rows,
            "--top is {}, but there are only {} to search",
            self.top,
            counted(rows, "row")
        );

        let bar = console.bar("searching");
        let found = search
            .index(base.values.samples())?
            .search(queries.values.samples(), self.top)?;
        drop(bar);
        if has_table {
            write(
                Writer::create(output, format, Some(&header))?,
                &found,
                &base,
                &queries,
            )?;
        }
        let (indices, distances) = found.iter().unzip();
        let searched = Searched {
            indices,
            distances,
            top: self.top,
            metric: self.metric.to_string(),
            k: self.k,
            family: FamilyFields::of(self.k.and(Some(self.family.get()?))),
            rerank: self.candidates().map(|candidates| candidates.min(rows)),
            seed: console.seed(),
            output: has_table.then(|| destination(output)),
        };
        match console.json {
            true => console.print(&searched),
            false => console.print_beside(output, &searched),
        }
    }

    fn search(&self, seed: u64) -> Result<NeighborSearch> {
        if is_standard(&self.base) && is_standard(&self.queries) {
            bad_usage!("the base and the queries cannot both come from standard input");
        }
        let family = self.family.chosen()?;
        if family.is_some() && self.k.is_none() {
            bad_usage!("--family needs --k, without which nothing is projected");
        }
        if let Some(rerank) = self.candidates().filter(|&rerank| rerank < self.top) {
            bad_usage!("--rerank {rerank} is fewer than --top {}", self.top);
        }
        let search = NeighborSearch::new().metric(self.metric).seed(seed);
        let search = set(search, self.k, NeighborSearch::compressive);
        let search = set(search, family, NeighborSearch::family);
        Ok(set(search, self.candidates(), NeighborSearch::rerank))
    }

    /// How many rows are re-ranked for each query, if any are.
    fn candidates(&self) -> Option<usize> {
        let usual = self.top.max(10).saturating_mul(20);
        self.k
            .map(|_| self.rerank.unwrap_or(usual))
            .filter(|&rows| rows > 0)
    }

    /// The base and the queries, with the same features.
    fn read(&self, console: &Console) -> Result<(Named, Named)> {
        let find =
            |options, path| options::find_record(options, path, self.input.transposes(), console);
        let (base_options, base_record) = find(self.input.options(), &self.base);
        let (options, record) = find(self.input.options_for_companion(), &self.queries);
        let (first, space) = (
            self.base.to_string_lossy(),
            base_record.as_ref().map(SpaceFile::space),
        );
        space::check_same_space((&first, space.as_ref()), (&self.queries, record.as_ref()))?;
        let mut base = self.input.read(&base_options, &self.base, console)?;
        let options = set(options, base.index_base(), ReadOptions::index_base);
        let mut queries = options::read(&options, &self.queries, console)?;
        // Where a LIBSVM file stops, its features are zero.
        let width = base.features().max(queries.features());
        for data in [&mut base, &mut queries] {
            data.widen(width)?;
        }
        let expected = Expected {
            owner: "the base",
            count: base.features(),
            names: base.feature_names().filter(|_| !self.by_position),
            transposed: self.input.transposes(),
        };
        let matching = expected.find_in(&queries, console)?;
        let (mut base, mut queries) = (Named::from(base), Named::from(queries));
        queries.values = matching.apply(queries.values)?;
        if self.input.imputes() {
            let imputer = Preprocessing::new().impute(true).fit(&base.values)?;
            (base.values, queries.values) = (
                imputer.apply(&base.values)?,
                imputer.apply(&queries.values)?,
            );
        }
        Ok((base, queries))
    }
}

fn write(mut writer: Writer, found: &Neighbors, base: &Named, queries: &Named) -> Result<()> {
    let ranks: Vec<_> = (1..=found.top()).map(|rank| rank.to_string()).collect();
    for (query, (rows, distances)) in found.iter().enumerate() {
        let query = vec![queries.name(query); rows.len()];
        let neighbors: Vec<_> = rows.iter().map(|&row| base.name(row)).collect();
        writer.write(
            &[&query, &ranks, &neighbors],
            DenseView::row_major(distances, rows.len(), 1)?,
        )?;
    }
    Ok(writer.finish()?)
}

#[derive(Serialize)]
struct Searched<'a> {
    indices: Vec<&'a [usize]>,
    distances: Vec<&'a [f64]>,
    top: usize,
    metric: String,
    k: Option<usize>,
    #[serde(flatten)]
    family: FamilyFields,
    rerank: Option<usize>,
    seed: u64,
    output: Option<String>,
}

impl fmt::Display for Searched<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (top, queries) = (
            counted(self.top, "neighbour"),
            counted(self.indices.len(), "row"),
        );
        write!(f, "Found {top} for {queries} by {} distance", self.metric)?;
        match (self.k, self.rerank) {
            (None, _) => write!(f, ", exactly")?,
            (Some(k), None) => write!(f, " as projected to k = {k} (seed {})", self.seed)?,
            (Some(k), Some(rerank)) => write!(
                f,
                ", among {rerank} candidates at k = {k} (seed {})",
                self.seed
            )?,
        }
        match &self.output {
            Some(output) => writeln!(f, ", into {output}"),
            None => writeln!(f),
        }
    }
}
