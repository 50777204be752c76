//! An evaluation, and how it prints.

use std::fmt;

use rp_learners::Measurements;
use serde::Serialize;

use crate::table::Table;
use crate::text::{counted, percent, significant};

#[derive(Serialize)]
pub(super) struct Evaluated {
    /// The baseline comes last.
    pub(super) results: Vec<Outcome>,
    pub(super) rows: usize,
    pub(super) features: usize,
    pub(super) splits: usize,
    pub(super) folds: Option<usize>,
    pub(super) test_rows: Option<usize>,
    pub(super) stratified: bool,
    /// Whether `p_value` is for the balanced error.
    pub(super) balanced: bool,
    pub(super) seed: u64,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    pub(super) learner: &'static str,
    #[serde(flatten)]
    pub(super) loss: Loss,
    pub(super) std_error: Option<f64>,
    /// Of the paired test against the best learner, which has none.
    pub(super) p_value: Option<f64>,
    #[serde(skip)]
    pub(super) by_split: Measurements,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Loss {
    Classes {
        error: f64,
        balanced_error: f64,
        balanced_std_error: Option<f64>,
    },
    Values {
        rmse: f64,
    },
}

impl Outcome {
    fn cells(&self, is_baseline: bool) -> Vec<String> {
        let spread = |spread: Option<f64>, show: fn(f64) -> String| {
            spread.map_or(String::new(), |spread| format!("± {}", show(spread)))
        };
        let role = if is_baseline { " (baseline)" } else { "" };
        let mut cells = vec![format!("{}{role}", self.learner)];
        match self.loss {
            Loss::Classes {
                error,
                balanced_error,
                balanced_std_error,
            } => {
                cells.extend([
                    percent(error),
                    spread(self.std_error, percent),
                    percent(balanced_error),
                    spread(balanced_std_error, percent),
                ]);
            }
            Loss::Values { rmse } => {
                cells.extend([
                    significant(rmse, 4),
                    spread(self.std_error, |spread| significant(spread, 2)),
                ]);
            }
        }
        cells.push(match self.p_value {
            Some(..0.001) => "< 0.001".to_owned(),
            Some(p) => format!("{p:.3}"),
            None if self.std_error.is_some() => "best".to_owned(),
            None => String::new(),
        });
        cells
    }
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.stratified {
            "stratified"
        } else {
            "random"
        };
        let noun = if self.folds.is_some() {
            "fold"
        } else {
            "split"
        };
        write!(f, "{}", counted(self.splits, &format!("{kind} {noun}")))?;
        if let Some(test) = self.test_rows {
            write!(
                f,
                " into {} training and {}",
                self.rows - test,
                counted(test, "test row")
            )?;
        }
        writeln!(f, ", seed {}\n", self.seed)?;

        let (spread, test) = if self.splits > 1 {
            ("s.e.", "p")
        } else {
            ("", "")
        };
        let mut table = Table::new("<>>>>>");
        match self.stratified {
            true => table.row(["learner", "error", spread, "balanced error", spread, test]),
            false => table.row(["learner", "RMSE", spread, test]),
        }
        for (at, outcome) in (1..).zip(&self.results) {
            table.row(outcome.cells(at == self.results.len()));
        }
        write!(f, "{table}")?;
        if self.splits > 1 {
            let measure = if self.balanced {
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
