//! `rp inspect`.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rp_learners::{FeatureWeight, ModelFile, Ranking};
use serde::Serialize;

use crate::classes::Classes;
use crate::console::{Console, check_inputs_survive};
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
standard deviation, after any transforms. Features that move together share it.";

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
        check_inputs_survive(Path::new("-"), [&*self.model])?;
        let (file, details) = saved::load(&self.model)?;
        let (ranking, classes) = (file.model.ranking()?, Classes::of(&file));
        let top = self
            .top
            .unwrap_or(if console.json { usize::MAX } else { 20 });
        let intercepts = ranking
            .as_ref()
            .and_then(|ranking| ranking.intercepts.as_ref());
        console.print(&Inspected {
            model: Summary::new(&file, &details),
            intercepts: intercepts.map(|intercepts| match &classes {
                Some(classes) => classes.arrange(|score| intercepts[score]).collect(),
                None => intercepts.clone(),
            }),
            weights: ranking
                .as_ref()
                .map(|ranking| listed(&file, classes.as_ref(), ranking, top)),
            features: file.model.features(),
        })
    }
}

/// The `top` features, with the signs of `rp predict --scores`. Those that the model leaves out come
/// last.
fn listed<'a>(
    file: &'a ModelFile,
    classes: Option<&'a Classes>,
    ranking: &Ranking,
    top: usize,
) -> Vec<Weight<'a>> {
    let weightless = |index: usize| Weight {
        feature: file
            .feature_names
            .as_ref()
            .map(|names| names[index].as_str()),
        index: index + usize::from(file.index_base.unwrap_or(0)),
        standardized_weight: Some(0.0),
        weight: ranking.intercepts.as_ref().map(|_| 0.0),
        favors: None,
        disfavors: None,
    };
    let describe = |ranked: &FeatureWeight| {
        let (score, sign) = classes.map_or((0, 1.0), |classes| classes.place_of(ranked.score));
        // Adding zero keeps a negated zero from showing its sign.
        let signed = |weight: f64| sign * weight + 0.0;
        let effect = signed(ranked.effect());
        // One score stands for two classes, and its sign says which.
        let (class, lowers) = match classes.map(|classes| classes.scored().len()) {
            Some(1) => (usize::from(effect > 0.0), false),
            _ => (score, effect < 0.0),
        };
        let class = classes
            .filter(|_| effect != 0.0)
            .map(|classes| classes.names()[class].as_str());
        Weight {
            standardized_weight: ranked.standardized.map(signed),
            weight: ranked.weight.map(signed),
            favors: class.filter(|_| !lowers),
            disfavors: class.filter(|_| lowers),
            ..weightless(ranked.feature)
        }
    };
    let ranked: HashSet<_> = ranking
        .features
        .iter()
        .map(|ranked| ranked.feature)
        .collect();
    let rest = (0..file.model.features()).filter(|index| !ranked.contains(index));
    ranking
        .features
        .iter()
        .map(describe)
        .chain(rest.map(weightless))
        .take(top)
        .collect()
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
    /// None after a transform.
    weight: Option<f64>,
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
        let plain = if self.intercepts.is_some() {
            "weight"
        } else {
            ""
        };
        table.row(["rank", "feature", "standardised weight", plain, meaning]);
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
                entry
                    .weight
                    .map(|weight| significant(weight, 3))
                    .unwrap_or_default(),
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
