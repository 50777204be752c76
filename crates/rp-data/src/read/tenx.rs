//! A folder from 10x Genomics' Cell Ranger: a matrix of features by cells, and a list of each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::feature_names::{number_columns, read_lines};
use super::input::Input;
use super::lines::Lines;
use super::{market, names};
use crate::error::some_of;
use crate::{Account, Dataset, Error, ReadOptions};

/// The one file of the folder that is so named, after any prefix and before any compression.
fn member(folder: &Path, ends: &[&str]) -> Result<PathBuf, Error> {
    let in_folder = |error: Error| error.in_file(&folder.display().to_string());
    let mut found = BTreeSet::new();
    for entry in folder.read_dir().map_err(Error::io).map_err(in_folder)? {
        let name = entry
            .map_err(Error::io)
            .map_err(in_folder)?
            .file_name()
            .to_string_lossy()
            .into_owned();
        let bare = [".gz", ".bz2", ".xz", ".zst"]
            .iter()
            .find_map(|end| name.strip_suffix(end));
        let bare = bare.unwrap_or(&name).to_owned();
        if !name.starts_with('.') && ends.iter().any(|end| bare.ends_with(end)) {
            found.insert((bare, name));
        }
    }
    // A file and its compressed copy are one.
    let mut found = Vec::from_iter(found);
    found.dedup_by(|next, kept| next.0 == kept.0);
    let names = Vec::from_iter(found.into_iter().map(|(_, name)| name));
    let reason = match &names[..] {
        [name] => return Ok(folder.join(name)),
        [] => format!(
            "a folder is read as 10x output, but this has no {}",
            ends.join(" or ")
        ),
        _ => format!(
            "the folder holds several samples ({}); give each a folder",
            some_of(&names)
        ),
    };
    Err(in_folder(Error::malformed(reason)))
}

pub(super) fn matrix(folder: &Path) -> Result<Input, Error> {
    Input::open(&member(folder, &["matrix.mtx"])?)
}

/// Cells are rows, named by their barcodes, and features are named by their symbols.
pub(super) fn read(
    folder: &Path,
    matrix: Input,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    let list = |ends: &[&str]| read_lines(&member(folder, ends)?, options.encoding.as_deref());
    let (features, barcodes) = (
        list(&["features.tsv", "genes.tsv"])?,
        list(&["barcodes.tsv"])?,
    );
    let field = |line: &str, at: usize| line.split('\t').nth(at).map(str::to_owned);
    let symbols = features
        .iter()
        .filter_map(|line| field(line, 1).or_else(|| field(line, 0)));
    let symbols = names::distinct(symbols.collect(), account);
    let kinds = Vec::from_iter(BTreeSet::from_iter(
        features.iter().filter_map(|line| field(line, 2)),
    ));
    if kinds.len() > 1 {
        account.warn(format!(
            "the features are of several kinds ({}), and all were read",
            some_of(&kinds)
        ));
    }
    let mut options = options.clone().transpose(true);
    number_columns(&symbols, &mut options)?;
    let file = matrix.name.clone();
    let read =
        Lines::decode(matrix, None, &[]).and_then(|lines| market::read(lines, &options, account));
    let mut data = read.map_err(|error| error.in_file(&file))?;
    account.format.insert(0, "10x folder");
    let size = (data.features() + data.other_columns.len(), data.rows());
    if size != (symbols.len(), barcodes.len()) {
        return Err(Error::malformed(format!(
            "the matrix is {} × {}, but the folder lists {} features and {} barcodes",
            size.0,
            size.1,
            symbols.len(),
            barcodes.len()
        )));
    }
    let kept = (0..symbols.len()).filter(|at| data.other_columns.binary_search(at).is_err());
    data.feature_names = Some(kept.map(|at| symbols[at].clone()).collect());
    data.row_names = Some(barcodes.iter().filter_map(|line| field(line, 0)).collect());
    Ok(data)
}
