//! Keeping count of the rows that are unlike the training rows.

use anyhow::{Result, ensure};
use rp_learners::Assessment;

use super::batch::Batch;
use crate::console::Console;
use crate::text::{counted, grouped};

/// The rows that a warning names.
const NAMED: usize = 10;

#[derive(Default)]
pub(super) struct Unusual {
    seen: usize,
    rows: Vec<usize>,
    names: Vec<String>,
    /// Names the feature that was last to blame, if any was.
    blame: String,
}

impl Unusual {
    /// Fails once most of the rows so far are unusual, so before such a batch is written.
    pub(super) fn add(&mut self, batch: &Batch, allow_shift: bool) -> Result<()> {
        for &row in &batch.unusual_rows {
            self.rows.push(self.seen + row);
            if self.names.len() < NAMED {
                let number = || format!("{}", self.seen + row);
                self.names.push(
                    batch
                        .names
                        .as_ref()
                        .map_or_else(number, |names| format!("{:?}", names[row])),
                );
            }
        }
        self.seen += batch.numbers.rows();
        if let Some(name) = &batch.unusual_feature {
            self.blame = format!(", above all in feature {name}");
        }
        ensure!(
            allow_shift || !Assessment::is_shift(self.rows.len(), self.seen),
            "{} of {} are unlike any training row{}; the input seems to be on another scale, or to lack values; \
             prepare it as the training rows were (units, logarithms, normalisation), or give --allow-shift \
             to predict it anyway",
            grouped(self.rows.len()),
            counted(self.seen, "row"),
            self.blame,
        );
        Ok(())
    }

    /// Warns of them, and gives their numbers.
    pub(super) fn finish(self, has_gaps: bool, console: &Console) -> Vec<usize> {
        let more = match self.rows.len() - self.names.len() {
            0 => String::new(),
            more => format!(" and {} more, which --json lists", grouped(more)),
        };
        if let Some(first) = self.names.first() {
            console.warn(format!(
                "{} unlike any training row{}{}, so not to be trusted: {}{}{more}",
                counted(self.rows.len(), "unusual row"),
                if has_gaps { " or lacking too much" } else { "" },
                self.blame,
                if first.starts_with('"') {
                    ""
                } else {
                    "counting from 0, "
                },
                self.names.join(", "),
            ));
        }
        self.rows
    }
}
