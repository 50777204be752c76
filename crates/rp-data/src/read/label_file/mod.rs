//! Labels from a second file, matched to the samples by name or by position.

mod sheet;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use sheet::{Entry, Sheet};

use super::input::Input;
use super::names;
use super::number::{self, Kind};
use crate::account::counted;
use crate::error::some_of;
use crate::{Account, Dataset, Error, ReadOptions};

/// One label for each row of `data`.
pub(super) fn read(
    path: &Path,
    data: &Dataset,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Vec<String>, Error> {
    let input = Input::open(path)?;
    let file = input.name.clone();
    let matched =
        Sheet::read(input, data, options).and_then(|sheet| sheet.labels(data, options, account));
    let (labels, how) = matched.map_err(|error| error.in_file(&file))?;
    account.note(format!("labels from {file}, matched by {how}"));
    Ok(labels)
}

impl Sheet {
    /// The labels, and how they were matched.
    fn labels(
        &self,
        data: &Dataset,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<(Vec<String>, &'static str), Error> {
        let key = data
            .row_names()
            .and_then(|row_names| self.column_with(row_names));
        let column = self.label_column(key, options)?;
        let (entries, how) = match (key, data.row_names()) {
            (Some(key), Some(row_names)) => {
                (self.by_name(key, column, row_names, account)?, "name")
            }
            _ => (
                self.by_position(column, data, options, account)?,
                "position",
            ),
        };
        let label = |(row, entry): (usize, &&Entry)| {
            number::label(entry.cell(column).as_bytes(), self.style).map_err(|error| {
                match entry.line {
                    Some(line) => error.at_line(line),
                    None => error.at_row(row),
                }
            })
        };
        Ok((
            entries
                .iter()
                .enumerate()
                .map(label)
                .collect::<Result<_, _>>()?,
            how,
        ))
    }

    /// The column that holds the most of these names. Labels 0 and 1 are not rows 0 and 1, so its
    /// cells must mostly differ.
    fn column_with(&self, row_names: &[String]) -> Option<usize> {
        let known: HashSet<&str> = row_names.iter().map(String::as_str).collect();
        let shared = |column: usize| {
            let cells: HashSet<_> = self
                .entries
                .iter()
                .map(|entry| entry.cell(column))
                .collect();
            let is_key = self.width > 1 && 2 * cells.len() > self.entries.len();
            if is_key {
                cells.intersection(&known).count()
            } else {
                0
            }
        };
        (0..self.width)
            .rev()
            .map(|at| (at, shared(at)))
            .filter(|c| c.1 > 0)
            .max_by_key(|c| c.1)
            .map(|c| c.0)
    }

    fn label_column(&self, key: Option<usize>, options: &ReadOptions) -> Result<usize, Error> {
        let header = &self.entries[0].cells;
        if let Some(column) = &options.label_column {
            return names::find(column, Some(header), self.width);
        }
        match self.width {
            0 | 1 => Ok(0),
            2 => Ok(1 - key.unwrap_or(0)),
            _ => Err(Error::ambiguous(
                format!(
                    "the label file has {} columns, starting {}",
                    self.width,
                    some_of(header)
                ),
                "--label-column",
            )),
        }
    }

    fn by_name(
        &self,
        key: usize,
        column: usize,
        row_names: &[String],
        account: &mut Account,
    ) -> Result<Vec<&Entry>, Error> {
        let known: HashSet<&str> = row_names.iter().map(String::as_str).collect();
        let mut entries = HashMap::new();
        for entry in self
            .entries
            .iter()
            .filter(|entry| known.contains(entry.cell(key)))
        {
            let name = entry.cell(key);
            if entries
                .insert(name, entry)
                .is_some_and(|old| old.cell(column) != entry.cell(column))
            {
                return Err(Error::labels(format!(
                    "sample {name:?} has two different labels"
                )));
            }
        }
        let unlabelled: Vec<_> = row_names
            .iter()
            .filter(|n| !entries.contains_key(n.as_str()))
            .collect();
        if !unlabelled.is_empty() {
            return Err(Error::labels(format!(
                "there is no label for {}",
                some_of(&unlabelled)
            )));
        }
        // The first row is taken for a header.
        let unused = self.entries[1..]
            .iter()
            .filter(|entry| !known.contains(entry.cell(key)));
        account.skip("unused label", unused.count());
        Ok(row_names
            .iter()
            .map(|name| entries[name.as_str()])
            .collect())
    }

    fn by_position(
        &self,
        column: usize,
        data: &Dataset,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<Vec<&Entry>, Error> {
        let has_header = self.has_header(column, data.rows(), options);
        if has_header {
            let title = some_of(&[self.entries[0].cell(column)]);
            account.note(format!("took {title} for the labels' header"));
        }
        let entries = &self.entries[usize::from(has_header)..];
        let flip = match options.transpose {
            true => "leave out --transpose",
            false => "if the features are in rows, use --transpose",
        };
        if data
            .feature_names()
            .is_some_and(|names| self.column_with(names).is_some())
        {
            return Err(Error::labels(format!(
                "these are the names of the data's columns; {flip}"
            )));
        }
        let (count, rows) = (entries.len(), data.rows());
        if count != rows {
            let mut reason = format!(
                "there are {} for {}",
                counted(count, "label"),
                counted(rows, "row")
            );
            if [count, self.entries.len(), self.entries.len() - 1].contains(&data.features()) {
                reason += &format!(
                    ", but they would fit the {} columns; {flip}",
                    data.features()
                );
            } else if count == rows + 1 {
                reason += "; if the first is a header, name it \"label\"";
            }
            return Err(Error::labels(reason));
        }
        let other = usize::from(column == 0);
        let is_counter = |from: usize| {
            entries
                .iter()
                .zip(from..)
                .all(|(e, at)| e.cell(other).parse() == Ok(at))
        };
        if self.width > 1 && !is_counter(0) && !is_counter(1) {
            let theirs: Vec<_> = entries.iter().map(|entry| entry.cell(other)).collect();
            let theirs = some_of(&theirs);
            if let Some(row_names) = data.row_names() {
                return Err(Error::labels(format!(
                    "the names here ({theirs}) are not those of the samples ({}); \
                     to match by position, give the labels alone",
                    some_of(row_names)
                )));
            }
            account.warn(format!(
                "the samples have no names to match with {theirs}, so the labels must be in \
                 the samples' order"
            ));
        }
        Ok(entries.iter().collect())
    }

    /// Whether the first row is unlike the rest in a way that only a header would be.
    fn has_header(&self, column: usize, rows: usize, options: &ReadOptions) -> bool {
        let (first, rest) = (&self.entries[0], &self.entries[1..]);
        let title = first.cell(column);
        let is_text =
            |entry: &Entry| self.style.classify(entry.cell(column).as_bytes()) == Kind::Text;
        let recurs = rest
            .iter()
            .any(|entry| entry.cell(column).eq_ignore_ascii_case(title));
        let is_named = is_text(first) && options.label_column.as_deref() == Some(title);
        let is_odd = is_text(first) && !rest.is_empty() && !rest.iter().any(is_text);
        let is_spare = rest.len() == rows && (is_text(first) || rest.iter().all(is_text));
        let has_corner =
            self.width > 1 && (first.cell(0).is_empty() || names::is_identifier(first.cell(0)));
        has_corner
            || is_named
            || !recurs && (is_odd || is_spare || title.len() > 1 && names::is_label(title))
    }
}
