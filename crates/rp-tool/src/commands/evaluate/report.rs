//! An evaluation, and how it prints.

use std::fmt;

use rp_learners::{Comparison, Transform};
use serde::Serialize;

use super::{method, tables};
use crate::score::Recalls;
use crate::table::Table;

/// A terminal has room for the confusion matrix of so many classes, and for so many features.
const MOST_CLASSES: usize = 10;
const FEATURES: usize = 5;

#[derive(Serialize)]
pub(super) struct Evaluated {
    #[serde(flatten)]
    pub(super) comparison: Comparison,
    pub(super) transforms: Vec<Transform>,
    pub(super) output: Option<String>,
    #[serde(skip)]
    pub(super) features: usize,
}

fn aligned(cells: tables::Cells) -> Table {
    let mut table = Table::new("<>>>>>>>>>>>");
    cells.into_iter().for_each(|line| table.row(line));
    table
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (found, noun) = (&self.comparison, method::noun(&self.comparison));
        writeln!(f, "{}, seed {}", method::splits(found), found.seed)?;
        method::dependence(found)
            .iter()
            .try_for_each(|text| writeln!(f, "{text}"))?;
        write!(f, "\n{}", aligned(tables::results(found)))?;
        if found.splits > 1 {
            writeln!(
                f,
                "\np is from a paired test against the least {}, which allows for the rows that the {noun}s share.",
                method::measure(found)
            )?;
        }
        for outcome in &found.results[..found.results.len() - 1] {
            let name = outcome.learner;
            if let Some(chosen) =
                method::transforms(found, outcome).filter(|_| self.transforms.is_empty())
            {
                writeln!(f, "\n{name} chose the transform {chosen}.")?;
            }
            match (&found.classes, &outcome.recall) {
                (Some(classes), _) if classes.len() <= MOST_CLASSES => {
                    write!(
                        f,
                        "\n{name}, over all its tests:\n{}",
                        aligned(tables::confusion(classes, outcome, MOST_CLASSES))
                    )?;
                }
                (_, Some(recall)) => writeln!(f, "\n{name} has the {}.", Recalls(recall))?,
                _ => {}
            }
            if let Some(top) = outcome.top_features.as_ref().filter(|top| !top.is_empty()) {
                write!(
                    f,
                    "\n{name} relies most steadily on:\n{}",
                    aligned(tables::top_features(
                        &top[..top.len().min(FEATURES)],
                        self.features
                    ))
                )?;
            }
        }
        match &self.output {
            Some(output) => writeln!(f, "\nThe report is in {output}."),
            None => writeln!(
                f,
                "\n-o report.html adds charts, more features and a paragraph of method."
            ),
        }
    }
}
