//! The format of a table that is written.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use rp_data::OutputFormat;

use crate::failure::bad_usage;

#[derive(Debug, Args)]
pub(crate) struct FormatArgs {
    /// Format of the output: csv, tsv or npy [default: by its extension, or else csv]
    #[arg(long, value_name = "FORMAT")]
    format: Option<OutputFormat>,
}

impl FormatArgs {
    pub(crate) fn of(&self, output: &Path) -> Result<OutputFormat> {
        match self
            .format
            .map_or_else(|| OutputFormat::from_path(output), Ok)
        {
            Ok(format) => Ok(format),
            Err(error) => bad_usage!("{error}; --format allows any name"),
        }
    }
}
