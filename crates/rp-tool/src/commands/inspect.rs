//! `rp inspect`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use rp_learners::{Linear, ModelFile};
use serde::Serialize;

use crate::classes::Classes;
use crate::console::Console;
use crate::options::parse;
use crate::saved;
use crate::summary::Summary;
use crate::table::Table;
use crate::text::{counted, significant};

const EXAMPLES: &str = "\
Examples:
  rp inspect tissue.rp
  rp inspect tissue.rp --top 100
  rp inspect tissue.rp --json > weights.json

A standardised weight is the change in the score when the feature rises by one
standard deviation. Features that move together share their weight.";

/// Show a model's settings, its certificate and the features that weigh most
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file from `rp fit`
    #[arg(value_name = "MODEL")]
    model: PathBuf,
    /// How many features to list [default: 20, or all with --json]
    #[arg(long, value_name = "N", value_parser = parse::positive_count)]
    top: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let (file, record) = saved::load(&self.model)?;
        let (linear, classes) = (file.model.linear()?, Classes::of(&file));
        let top = self
            .top
            .unwrap_or(if console.json { usize::MAX } else { 20 });
        console.print(&Inspected {
            model: Summary::new(&file, &record),
            intercepts: linear
                .as_ref()
                .map(|linear| shown(classes.as_ref(), |score| linear.intercepts()[score])),
            weights: linear
                .as_ref()
                .map(|linear| ranked(&file, classes.as_ref(), linear, top)),
            features: file.model.features(),
        })
    }
}

/// A value for each score, in the order and with the sign of `rp predict --scores`.
fn shown(classes: Option<&Classes>, value: impl Fn(usize) -> f64) -> Vec<f64> {
    match classes {
        Some(classes) => classes.arrange(value).collect(),
        None => vec![value(0)],
    }
}

/// The `top` features by the size of their standardised weight, or else of their weight.
fn ranked<'a>(
    file: &'a ModelFile,
    classes: Option<&'a Classes>,
    linear: &Linear,
    top: usize,
) -> Vec<Weight<'a>> {
    let weights = linear.weights();
    let describe = |index: usize| {
        let scores = shown(classes, |score| {
            weights.as_slice()[score * weights.cols() + index]
        });
        let scores = scores.into_iter().enumerate();
        let (score, weight) = scores
            .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
            .unwrap_or_default();
        // One score stands for two classes, and its sign says which.
        let (class, lowers) = match weights.rows() {
            1 => (usize::from(weight > 0.0), false),
            _ => (score, weight < 0.0),
        };
        let class = classes
            .filter(|_| weight != 0.0)
            .map(|classes| classes.names()[class].as_str());
        Weight {
            feature: file
                .feature_names
                .as_ref()
                .map(|names| names[index].as_str()),
            index: index + usize::from(file.index_base.unwrap_or(0)),
            standardized_weight: standardized(file, index, weight),
            weight,
            favors: class.filter(|_| !lowers),
            disfavors: class.filter(|_| lowers),
        }
    };
    let size = |index| {
        let entry = describe(index);
        (
            entry.standardized_weight.unwrap_or(entry.weight).abs(),
            index,
        )
    };
    let heavier_first =
        |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let mut sizes = Vec::from_iter((0..weights.cols()).map(size));
    if top < sizes.len() {
        sizes.select_nth_unstable_by(top, heavier_first);
        sizes.truncate(top);
    }
    sizes.sort_unstable_by(heavier_first);
    sizes.iter().map(|&(_, index)| describe(index)).collect()
}

fn standardized(file: &ModelFile, feature: usize, weight: f64) -> Option<f64> {
    match file.model.scaler().map(|scaler| scaler.factors()[feature]) {
        Some(0.0) => Some(0.0),
        Some(factor) => Some(weight / factor),
        None => Some(weight * file.feature_deviations.as_ref()?[feature]),
    }
}

#[derive(Serialize)]
struct Inspected<'a> {
    #[serde(flatten)]
    model: Summary<'a>,
    intercepts: Option<Vec<f64>>,
    weights: Option<Vec<Weight<'a>>>,
    #[serde(skip)]
    features: usize,
}

/// A feature's weight in the score that it moves most.
#[derive(Serialize)]
struct Weight<'a> {
    feature: Option<&'a str>,
    /// From 0, or as a LIBSVM file numbers it.
    index: usize,
    standardized_weight: Option<f64>,
    weight: f64,
    favors: Option<&'a str>,
    disfavors: Option<&'a str>,
}

impl fmt::Display for Inspected<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.model)?;
        let Some(weights) = &self.weights else {
            return writeln!(f, "The model is not linear, so it has no weights to rank.");
        };
        let has_classes = weights
            .iter()
            .any(|entry| entry.favors.or(entry.disfavors).is_some());
        let mut table = Table::new("><>><");
        let meaning = if has_classes {
            "a higher value suggests"
        } else {
            ""
        };
        table.row(["rank", "feature", "standardised weight", "weight", meaning]);
        for (rank, entry) in (1..).zip(weights) {
            let class = entry
                .favors
                .map(str::to_owned)
                .or(entry.disfavors.map(|class| format!("not {class}")));
            table.row([
                format!("{rank}"),
                entry
                    .feature
                    .map_or_else(|| entry.index.to_string(), str::to_owned),
                entry
                    .standardized_weight
                    .map_or("unknown".to_owned(), |weight| significant(weight, 3)),
                significant(entry.weight, 3),
                class.unwrap_or_default(),
            ]);
        }
        write!(f, "{table}")?;
        match self.features - weights.len() {
            0 => Ok(()),
            rest => writeln!(
                f,
                "and {}; --top lists more",
                counted(rest, "lighter feature")
            ),
        }
    }
}
