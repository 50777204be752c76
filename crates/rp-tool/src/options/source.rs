//! A command's main input, with its labels.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use rp_data::{Dataset, ReadOptions};
use rp_learners::SpaceFile;

use super::{InputArgs, find_record, set};
use crate::console::{Console, is_standard};
use crate::failure::bad_usage;

const LABELS: &str = "Labels";

/// A file, where its labels are, and how to read it. A LIBSVM file brings its own labels.
#[derive(Debug, Args)]
pub(crate) struct Source {
    /// A table, array or sparse matrix with one sample a row; - for standard input
    #[arg(value_name = "IN")]
    pub(crate) path: PathBuf,
    /// The column of labels, by name or by number from 0; in the label file, if there is one
    #[arg(long, value_name = "COLUMN", help_heading = LABELS)]
    label_column: Option<String>,
    /// A file of labels, matched to the samples by name, or by position if there are no names
    #[arg(long, value_name = "FILE", help_heading = LABELS)]
    label_file: Option<PathBuf>,
    /// Keep labels that differ only in case as different classes
    #[arg(long, help_heading = LABELS)]
    keep_label_case: bool,
    #[command(flatten)]
    pub(crate) input: InputArgs,
}

impl Source {
    pub(crate) fn points_to_labels(&self) -> bool {
        self.label_column.is_some() || self.label_file.is_some()
    }

    /// The input and any label file, for [`Console::check_output`].
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.label_file.as_deref().into_iter().chain([&*self.path])
    }

    /// How to read the input, and its record if it is a projected file.
    pub(crate) fn options(&self, console: &Console) -> Result<(ReadOptions, Option<SpaceFile>)> {
        if self.files().filter(|path| is_standard(path)).count() > 1 {
            bad_usage!("the input and the labels cannot both come from standard input");
        }
        let (options, column) = (self.input.options(), self.label_column.as_deref());
        let options = set(options, column, ReadOptions::label_column);
        let options = set(options, self.label_file.clone(), ReadOptions::label_file);
        let options = options.keep_label_case(self.keep_label_case);
        Ok(find_record(
            options,
            &self.path,
            self.input.transposes(),
            console,
        ))
    }

    /// Reads the whole file with whatever labels it has, and says what was read.
    pub(crate) fn read(&self, console: &Console) -> Result<(Dataset, Option<SpaceFile>)> {
        let (options, record) = self.options(console)?;
        Ok((self.input.read(&options, &self.path, console)?, record))
    }
}
