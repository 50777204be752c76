//! An evaluation, and how it prints.

use std::fmt;

use rp_learners::{Comparison, Outcome, TestError, Transform};
use serde::Serialize;

use crate::table::Table;
use crate::text::{counted, percent, significant};

#[derive(Serialize)]
pub(super) struct Evaluated {
    #[serde(flatten)]
    pub(super) comparison: Comparison,
    pub(super) transforms: Vec<Transform>,
}

fn cells(outcome: &Outcome, is_baseline: bool) -> Vec<String> {
    let spread = |spread: Option<f64>, show: fn(f64) -> String| {
        spread.map_or(String::new(), |spread| format!("± {}", show(spread)))
    };
    let role = if is_baseline { " (baseline)" } else { "" };
    let mut cells = vec![format!("{}{role}", outcome.learner)];
    match outcome.error {
        TestError::Classes {
            error,
            balanced_error,
            balanced_std_error,
            ..
        } => {
            cells.extend([
                percent(error),
                spread(outcome.std_error, percent),
                percent(balanced_error),
                spread(balanced_std_error, percent),
            ]);
        }
        TestError::Values { rmse, .. } => {
            cells.extend([
                significant(rmse, 4),
                spread(outcome.std_error, |spread| significant(spread, 2)),
            ]);
        }
    }
    cells.push(match outcome.p_value {
        Some(..0.001) => "< 0.001".to_owned(),
        Some(p) => format!("{p:.3}"),
        None if outcome.std_error.is_some() => "best".to_owned(),
        None => String::new(),
    });
    cells
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = &self.comparison;
        let kind = if found.stratified {
            "stratified"
        } else {
            "random"
        };
        let noun = if found.folds.is_some() {
            "fold"
        } else {
            "split"
        };
        write!(f, "{}", counted(found.splits, &format!("{kind} {noun}")))?;
        if let Some(test) = found.test_rows {
            write!(
                f,
                " into {} training and {}",
                found.rows - test,
                counted(test, "test row")
            )?;
        }
        writeln!(f, ", seed {}\n", found.seed)?;

        let (spread, test) = if found.splits > 1 {
            ("s.e.", "p")
        } else {
            ("", "")
        };
        let mut table = Table::new("<>>>>>");
        match found.stratified {
            true => table.row(["learner", "error", spread, "balanced error", spread, test]),
            false => table.row(["learner", "RMSE", spread, test]),
        }
        for (at, outcome) in (1..).zip(&found.results) {
            table.row(cells(outcome, at == found.results.len()));
        }
        write!(f, "{table}")?;
        let has_chosen = |outcome: &&Outcome| {
            self.transforms.is_empty() && outcome.transform_counts.keys().any(|name| name != "none")
        };
        for outcome in found.results.iter().filter(has_chosen) {
            let counts = outcome
                .transform_counts
                .iter()
                .map(|(name, &count)| format!("{name} in {}", counted(count, noun)));
            writeln!(
                f,
                "\n{} chose the transform {}.",
                outcome.learner,
                Vec::from_iter(counts).join(", ")
            )?;
        }
        if found.splits > 1 {
            let measure = if found.balanced {
                "balanced error"
            } else {
                "error"
            };
            writeln!(
                f,
                "\np is from a paired test against the least {measure}. It and the"
            )?;
            writeln!(
                f,
                "standard error (s.e.) allow for the rows that the {noun}s share."
            )?;
        }
        Ok(())
    }
}
