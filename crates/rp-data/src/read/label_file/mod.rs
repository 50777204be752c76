//! Labels from a second file, matched to the samples by name or by position.

mod cls;
mod sheet;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use sheet::{Entry, Sheet};

use super::input::Input;
use super::names;
use super::number::{self, Kind};
use crate::account::counted;
use crate::error::some_of;
use crate::{Account, Dataset, Error, Labels, ReadOptions, Setting, match_names};

/// Gives each row of `data` its label, which is blank if it is to be skipped, and perhaps its group.
pub(super) fn attach(
    path: &Path,
    data: &mut Dataset,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<(), Error> {
    let input = Input::open(path)?;
    let file = input.name.clone();
    let own = ReadOptions {
        encoding: options.label_encoding.clone(),
        sheet: options
            .sheet
            .clone()
            .filter(|_| !account.format.contains(&"Excel workbook")),
        ..ReadOptions::new()
    };
    let can_pick_sheet = !account.format.contains(&"Excel workbook");
    let sheet = Sheet::read(input, data, &own, options).map_err(|error| {
        error.revise_hints(|hint| {
            if hint.settings == [Setting::Encoding] {
                hint.settings = vec![Setting::LabelEncoding];
            }
            can_pick_sheet || !matches!(hint.settings[..], [Setting::Sheet(_)])
        })
    });
    let how = sheet
        .and_then(|sheet| sheet.attach(data, options, account))
        .map_err(|error| error.in_file(&file))?;
    account.note(format!("labels from {file}, matched by {how}"));
    Ok(())
}

/// A column of names, and for each name sought the first entry that has it.
struct Key {
    column: usize,
    places: Vec<Option<usize>>,
}

impl Sheet {
    /// Says how the labels were matched.
    fn attach(
        &self,
        data: &mut Dataset,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<&'static str, Error> {
        let header = &self.entries[0].cells;
        let named = options
            .label_column
            .as_ref()
            .map(|column| names::find(column, Some(header), self.width))
            .transpose()?;
        let group = options
            .group_column
            .as_ref()
            .map(|name| names::by_name(name, header))
            .transpose()?
            .flatten();
        let key = data.row_names().and_then(|names| self.key(names, named));
        let column = named.map_or_else(
            || self.label_column(key.as_ref().map(|key| key.column), group),
            Ok,
        )?;
        let (entries, how) = match key.zip(data.row_names()) {
            Some((key, names)) => (
                self.by_name(&key, [Some(column), group], names, options, account)?,
                "name",
            ),
            None => (
                self.by_position(column, group, data, options, account)?,
                "position",
            ),
        };
        let label = |(row, entry): (usize, &Option<&Entry>)| {
            let cell = entry.map_or("", |entry| entry.cell(column));
            number::label(cell.as_bytes(), self.style, options.skip_unlabelled).map_err(|error| {
                match entry.and_then(|entry| entry.line) {
                    Some(line) => error.at_line(line),
                    None => error.at_row(row),
                }
            })
        };
        data.labels = Some(Labels::new(
            entries
                .iter()
                .enumerate()
                .map(label)
                .collect::<Result<_, _>>()?,
        ));
        data.label_name = None;
        if let Some(group) = group {
            let cells = entries
                .iter()
                .map(|entry| entry.map_or("", |entry| entry.cell(group)));
            data.groups = Some(
                cells
                    .map(|cell| number::label_or_blank(cell.as_bytes(), self.style))
                    .collect(),
            );
            account.note("groups from the label file");
        }
        Ok(how)
    }

    fn column(&self, column: usize) -> Vec<&str> {
        self.entries
            .iter()
            .map(|entry| entry.cell(column))
            .collect()
    }

    /// The column that holds the most of these names. Labels 0 and 1 are not rows 0 and 1, so its
    /// cells must mostly differ.
    fn key(&self, names: &[String], label: Option<usize>) -> Option<Key> {
        let filled = self
            .entries
            .iter()
            .filter(|entry| !entry.is_blank())
            .count();
        let key = |column: usize| {
            let cells = self.column(column);
            let is_key = self.width > 1
                && Some(column) != label
                && 2 * HashSet::<_>::from_iter(&cells).len() > filled;
            let is_named = |place: Option<usize>| place.filter(|&at| !cells[at].is_empty());
            is_key.then(|| Key {
                column,
                places: match_names(names, &cells)
                    .into_iter()
                    .map(is_named)
                    .collect(),
            })
        };
        let found = |key: &Key| key.places.iter().flatten().count();
        (0..self.width)
            .rev()
            .filter_map(key)
            .filter(|key| found(key) > 0)
            .max_by_key(found)
    }

    /// The one column that holds neither names nor groups.
    fn label_column(&self, key: Option<usize>, group: Option<usize>) -> Result<usize, Error> {
        let mut others =
            Vec::from_iter((0..self.width).filter(|&at| Some(at) != key && Some(at) != group));
        if key.is_none() && others.len() == 2 && self.has_header.is_none() {
            others.remove(0);
        }
        let header = &self.entries[0].cells;
        let hint = |error: Error, &at: &usize| {
            error.hint(
                [Setting::LabelColumn(names::as_argument(at, Some(header)))],
                "",
            )
        };
        match others[..] {
            [column] => Ok(column),
            _ => {
                let reason = format!(
                    "the label file has {} columns, starting {}",
                    self.width,
                    some_of(header)
                );
                // Which one holds the labels is for the user to say; these are the likeliest.
                others.sort_by_key(|&at| HashSet::<_>::from_iter(self.column(at)).len());
                Err(others.iter().take(3).fold(Error::ambiguous(reason), hint))
            }
        }
    }

    fn by_name(
        &self,
        key: &Key,
        columns: [Option<usize>; 2],
        row_names: &[String],
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<Vec<Option<&Entry>>, Error> {
        let entries = Vec::from_iter(
            key.places
                .iter()
                .map(|place| place.map(|at| &self.entries[at])),
        );
        let used: HashMap<_, _> = entries
            .iter()
            .flatten()
            .map(|entry| (entry.cell(key.column), entry))
            .collect();
        let mut unused = Vec::new();
        for (at, entry) in self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| !entry.is_blank())
        {
            let name = entry.cell(key.column);
            match used.get(name) {
                Some(first)
                    if columns
                        .iter()
                        .flatten()
                        .any(|&at| first.cell(at) != entry.cell(at)) =>
                {
                    return Err(Error::labels(format!(
                        "sample {name:?} has two different labels"
                    )));
                }
                // The first row is taken for a header.
                None if at > 0 => unused.push(name),
                _ => {}
            }
        }
        let lacking = Vec::from_iter(
            row_names
                .iter()
                .zip(&entries)
                .filter(|pair| pair.1.is_none())
                .map(|pair| pair.0),
        );
        let last = row_names.len().to_string();
        if let ([ours], [theirs]) = (&lacking[..], &unused[..])
            && [[ours.as_str(), theirs], [theirs, ours]].contains(&["0", &last])
        {
            return Err(Error::labels(
                "one file numbers the samples from 0 and the other from 1; to match by position, give the labels alone",
            ));
        }
        // Any column of whole numbers has a few of the numbers that name the samples.
        let found = row_names.len() - lacking.len();
        if found < lacking.len().min(unused.len())
            && used.keys().all(|name| name.parse::<u64>().is_ok())
        {
            return Err(Error::labels(format!(
                "only {found} of the numbers in column {} name samples, which may be chance; there is no label for {}",
                key.column,
                some_of(&lacking)
            )));
        }
        if !lacking.is_empty() && !options.skip_unlabelled {
            let spare = if unused.is_empty() {
                String::new()
            } else {
                format!(", and no sample for {}", some_of(&unused))
            };
            return Err(number::unlabelled(format!(
                "there is no label for {}{spare}",
                some_of(&lacking)
            )));
        }
        account.skip("unused label", unused.len());
        Ok(entries)
    }

    fn by_position(
        &self,
        column: usize,
        group: Option<usize>,
        data: &Dataset,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<Vec<Option<&Entry>>, Error> {
        let (rows, flip) = (data.rows(), [Setting::Transpose(!options.transpose)]);
        // A blank line is a missing label if the count then fits, and is otherwise passed over.
        let mut entries = Vec::from_iter(&self.entries);
        let mut has_header = self.starts_with_header(&entries, column, rows, options);
        if entries.len() != rows + usize::from(has_header) {
            entries.retain(|entry| !entry.is_blank());
            has_header =
                !entries.is_empty() && self.starts_with_header(&entries, column, rows, options);
        }
        if has_header && self.has_header.is_none() {
            account.note(format!(
                "took {} for the labels' header",
                some_of(&[entries[0].cell(column)])
            ));
        }
        let listed = entries.len();
        entries.drain(..usize::from(has_header));
        let is_key = |key: Key| 2 * key.places.iter().flatten().count() > entries.len();
        if data
            .feature_names()
            .and_then(|names| self.key(names, Some(column)))
            .is_some_and(is_key)
        {
            return Err(Error::labels("these are the names of the data's columns")
                .hint(flip, "if those are the samples"));
        }
        // Where both sides have names, their order is never trusted.
        let other = (0..self.width).find(|&at| at != column && Some(at) != group);
        let theirs = Vec::from_iter(entries.iter().filter_map(|entry| Some(entry.cell(other?))));
        let are_names = 2 * HashSet::<_>::from_iter(&theirs).len() > theirs.len();
        let count = entries.len();
        let fits_columns = [count, listed, listed.saturating_sub(1)].contains(&data.features());
        if let Some(row_names) = data
            .row_names()
            .filter(|_| !theirs.is_empty() && (count == rows || are_names && !fits_columns))
        {
            return Err(Error::labels(format!(
                "the names here ({}) are not those of the samples ({}); to match by position, give the labels alone",
                some_of(&theirs),
                some_of(row_names)
            )));
        }
        if count != rows {
            let reason = format!(
                "there are {} for {}",
                counted(count, "label"),
                counted(rows, "row")
            );
            return Err(match count {
                _ if fits_columns => Error::labels(format!(
                    "{reason}, but they would fit the {} columns",
                    data.features()
                ))
                .hint(flip, "if those are the samples"),
                _ if count == rows + 1 => {
                    Error::labels(reason + "; if the first is a header, name it \"label\"")
                }
                _ => Error::labels(reason),
            });
        }
        let is_counter = |from: usize| {
            theirs
                .iter()
                .zip(from..)
                .all(|(name, at)| name.parse() == Ok(at))
        };
        if are_names && !is_counter(0) && !is_counter(1) {
            account.warn(format!(
                "the samples have no names to match with {}, so the labels must be in the samples' order",
                some_of(&theirs)
            ));
        }
        Ok(entries.into_iter().map(Some).collect())
    }

    /// Whether the first row is unlike the rest in a way that only a header would be.
    fn starts_with_header(
        &self,
        entries: &[&Entry],
        column: usize,
        rows: usize,
        options: &ReadOptions,
    ) -> bool {
        let (first, rest) = (entries[0], &entries[1..]);
        let title = first.cell(column);
        let is_text =
            |entry: &&Entry| self.style.classify(entry.cell(column).as_bytes()) == Kind::Text;
        let recurs = rest
            .iter()
            .any(|entry| entry.cell(column).eq_ignore_ascii_case(title));
        let is_named = is_text(&first) && options.label_column.as_deref() == Some(title)
            || options
                .group_column
                .as_ref()
                .is_some_and(|name| first.cells.contains(name));
        let is_odd = is_text(&first) && !rest.is_empty() && !rest.iter().any(is_text);
        let is_spare = rest.len() == rows && (is_text(&first) || rest.iter().all(is_text));
        let has_corner =
            self.width > 1 && (first.cell(0).is_empty() || names::is_identifier(first.cell(0)));
        self.has_header.unwrap_or(
            has_corner
                || is_named
                || !recurs && (is_odd || is_spare || names::is_label(title) || title == "y"),
        )
    }
}
