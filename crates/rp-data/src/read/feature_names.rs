//! Names for the features of a format that has none.

use std::path::Path;
use std::sync::Arc;

use super::input::Input;
use super::lines::Lines;
use super::{names, number};
use crate::account::counted;
use crate::{Account, Dataset, Error, ReadOptions};

/// The lines of a file, less empty ones at its end. A name may be any mark, so none is a comment.
pub(super) fn read_lines(path: &Path, encoding: Option<&str>) -> Result<Vec<String>, Error> {
    let input = Input::open(path)?;
    let file = input.name.clone();
    let read = || {
        let (mut lines, mut texts) = (Lines::decode(input, encoding, &[])?, Vec::new());
        while let Some(line) = lines.next_if(|_| true)? {
            texts.push(number::decode(line.text).into_owned());
        }
        texts.truncate(
            texts
                .iter()
                .rposition(|text| !text.is_empty())
                .map_or(0, |last| last + 1),
        );
        Ok(texts)
    };
    read().map_err(|error: Error| error.in_file(&file))
}

pub(super) struct FeatureNames {
    file: String,
    names: Arc<[String]>,
    /// Whether an option picks a column by one of them, so that they must name every column.
    are_used: bool,
    /// Those of the features, once the first rows have shown which these are.
    settled: Option<Arc<[String]>>,
}

impl FeatureNames {
    /// Reads the names, and puts numbers for them in `options`, as the file's reader needs.
    pub(super) fn read(
        path: &Path,
        options: &mut ReadOptions,
        account: &mut Account,
    ) -> Result<Self, Error> {
        let file = path.display().to_string();
        let lines = read_lines(path, options.encoding.as_deref())?;
        let names = Vec::from_iter(lines.iter().map(|line| line.trim_ascii().to_owned()));
        if names.is_empty() {
            return Err(Error::malformed("there are no names").in_file(&file));
        }
        options.features.get_or_insert(names.len());
        account.note(format!("feature names from {file}"));
        let are_used = number_columns(&names, options)?;
        Ok(Self {
            file,
            names: names::distinct(names, account),
            are_used,
            settled: None,
        })
    }

    pub(super) fn attach(&mut self, data: &mut Dataset) -> Result<(), Error> {
        if data.feature_names.is_some() {
            return Err(Error::malformed(format!(
                "the file names its features, so {} cannot",
                self.file
            )));
        }
        if self.settled.is_none() {
            let (count, others) = (self.names.len(), &data.other_columns);
            let named = (0..count).filter(|at| others.binary_search(at).is_err());
            self.settled = Some(match count.checked_sub(data.features()) {
                Some(0) if !self.are_used => self.names.clone(),
                Some(more) if more == others.len() => {
                    named.map(|at| self.names[at].clone()).collect()
                }
                _ => {
                    let (names, features) =
                        (counted(count, "name"), counted(data.features(), "feature"));
                    return Err(Error::malformed(format!(
                        "{} has {names}, one on each line, for {features}",
                        self.file
                    )));
                }
            });
        }
        data.feature_names.clone_from(&self.settled);
        Ok(())
    }
}

/// Puts its number for each of `names` that the options give. Says whether there was one.
pub(super) fn number_columns(names: &[String], options: &mut ReadOptions) -> Result<bool, Error> {
    let is_own = options.label_file.is_none();
    let mut are_used = false;
    let own = [&mut options.label_column, &mut options.group_column]
        .into_iter()
        .flatten();
    for column in own
        .filter(|_| is_own)
        .chain(&mut options.dropped)
        .chain(&mut options.kept)
    {
        if let Some(at) = names::by_name(column, names)? {
            (*column, are_used) = (at.to_string(), true);
        }
    }
    Ok(are_used)
}
