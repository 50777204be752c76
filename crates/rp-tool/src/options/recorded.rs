//! Finding the record that `rp project` leaves beside its output.

use std::path::Path;

use anyhow::{Context, Result};
use rp_data::ReadOptions;
use rp_learners::{Error, SpaceFile};

use super::set;
use crate::console::{Console, is_standard};

/// The record of an input, if it has one that holds, and `options` that keep the labels that it
/// names out of the features. A transposed file's rows are not the ones that were projected.
pub(crate) fn find_record(
    options: ReadOptions,
    path: &Path,
    is_transposed: bool,
    console: &Console,
) -> (ReadOptions, Option<SpaceFile>) {
    // Standard input may be a file that the shell has opened.
    let opened = is_standard(path).then(|| std::fs::canonicalize("/dev/stdin").unwrap_or_default());
    let path = opened.as_deref().unwrap_or(path);
    if is_transposed || !path.is_file() {
        return (options, None);
    }
    let record = load(path).unwrap_or_else(|error| {
        console.warn(format!("{error:#}, so the record is ignored"));
        None
    });
    let label = record
        .as_ref()
        .and_then(|record| record.label_name.as_deref());
    (set(options, label, ReadOptions::drop_if_present), record)
}

/// The record that `--like` names.
pub(crate) fn require_record(path: &Path) -> Result<SpaceFile> {
    path.metadata()
        .with_context(|| format!("--like {}", path.display()))?;
    load(path).context("--like")?.with_context(|| {
        format!(
            "--like needs a file that `rp project` wrote, but {} has no record {} beside it",
            path.display(),
            SpaceFile::path_beside(path).display()
        )
    })
}

fn load(path: &Path) -> Result<Option<SpaceFile>> {
    match SpaceFile::load_beside(path) {
        Err(error @ (Error::StaleRecord { .. } | Error::Io { .. })) => Err(error.into()),
        record => record.with_context(|| SpaceFile::path_beside(path).display().to_string()),
    }
}
