//! Tables with features in rows. The label column and dropped columns are rows of the file.

use super::Table;
use super::columns::{Columns, Role};
use crate::read::lines::{Line, Lines};
use crate::read::{names, number};
use crate::values::ValuesExt;
use crate::{Account, Dataset, Error, Labels, ReadOptions};

/// The options that concern the file's own columns: one may be dropped by name.
pub(super) fn file_options(options: &ReadOptions) -> ReadOptions {
    let by_name = options
        .dropped
        .iter()
        .filter(|column| column.parse::<usize>().is_err());
    ReadOptions {
        label_column: None,
        dropped: Vec::new(),
        wanted_features: None,
        dropped_if_present: by_name.cloned().collect(),
        ..options.clone()
    }
}

pub(super) fn read(
    lines: Lines,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    let mut table = Table::new(lines, options, account).map_err(reword)?;
    let columns = &table.rows.columns;
    let mut sample_names = columns.feature_names();
    let mut aside = Aside::new(columns, options);
    if let Some(corner) = columns
        .find(Role::RowName)
        .and_then(|column| columns.name(column))
        && aside
            .label
            .is_some_and(|label| label.eq_ignore_ascii_case(corner))
    {
        // The header itself holds the labels.
        aside.labels = sample_names
            .take()
            .map(|texts| (Some(corner.into()), texts));
    }
    let data = table.read_rows(usize::MAX, account, &mut |line, columns| {
        aside.take(line, columns)
    });
    let data = data.map_err(reword)?.ok_or_else(Error::no_features)?;
    aside.check_found()?;
    account.skip("dropped row", aside.rows_dropped);
    let (label_name, labels) = aside.labels.unzip();
    Ok(Dataset {
        row_names: sample_names,
        feature_names: data
            .row_names
            .map(|row_names| names::distinct(row_names, account)),
        labels: labels.map(Labels::new),
        label_name: label_name.flatten(),
        ..Dataset::new(data.values.transposed()?)
    })
}

/// Fits advice that was worded for samples in rows.
fn reword(mut error: Error) -> Error {
    if let Error::NotANumber { advice, .. } = &mut error
        && advice.contains("--skip-line")
    {
        advice.push_str(", or name it with --label-column if it holds the labels");
    }
    error
}

/// Takes the rows that are not features out of the stream.
struct Aside<'a> {
    label: Option<&'a str>,
    /// The name of the row of labels, and the labels.
    labels: Option<(Option<String>, Vec<String>)>,
    /// Rows to drop, and whether each is still to be found.
    dropped: Vec<(&'a str, bool)>,
    rows_dropped: usize,
    /// The number of the next row, where a header is row 0.
    next: usize,
}

impl<'a> Aside<'a> {
    fn new(columns: &Columns, options: &'a ReadOptions) -> Self {
        let is_file_column = |wanted: &str| {
            let header = columns.names.as_deref().unwrap_or_default();
            wanted.parse::<usize>().is_err()
                && header.iter().any(|n| n.eq_ignore_ascii_case(wanted))
        };
        let required = options
            .dropped
            .iter()
            .map(|name| (name.as_str(), !is_file_column(name)));
        let optional = options
            .dropped_if_present
            .iter()
            .map(|name| (name.as_str(), false));
        Self {
            label: options.own_label_column(),
            labels: None,
            dropped: required.chain(optional).collect(),
            rows_dropped: 0,
            next: usize::from(columns.names.is_some()),
        }
    }

    fn take(&mut self, line: &Line<'_>, columns: &Columns) -> Result<bool, Error> {
        let row = self.next;
        self.next += 1;
        let name = columns
            .find(Role::RowName)
            .and_then(|at| columns.dialect.cells(line).nth(at));
        let name = name.map(|cell| number::name(&cell));
        let is_this = |wanted: &str| match wanted.parse::<usize>() {
            Ok(number) => number == row,
            Err(_) => name
                .as_ref()
                .is_some_and(|name| name.eq_ignore_ascii_case(wanted)),
        };
        if let Some(wanted) = self.label.filter(|&wanted| is_this(wanted)) {
            if self.labels.is_some() {
                let reason = format!("a second row is named {wanted:?}");
                return Err(Error::ambiguous(reason, "the row's number").at_line(line.number));
            }
            self.labels = Some((name, labels(line, columns)?));
            return Ok(true);
        }
        let mut is_dropped = false;
        for (_, awaited) in self
            .dropped
            .iter_mut()
            .filter(|(wanted, _)| is_this(wanted))
        {
            (*awaited, is_dropped) = (false, true);
        }
        self.rows_dropped += usize::from(is_dropped);
        Ok(is_dropped)
    }

    fn check_found(&self) -> Result<(), Error> {
        let dropped = self
            .dropped
            .iter()
            .find(|(_, awaited)| *awaited)
            .map(|(wanted, _)| *wanted);
        let Some(column) = self.label.filter(|_| self.labels.is_none()).or(dropped) else {
            return Ok(());
        };
        let known =
            "with --transpose it must be the name or number of one of the file's rows".into();
        Err(Error::NoSuchColumn {
            place: Box::default(),
            column: column.into(),
            known,
        })
    }
}

fn labels(line: &Line<'_>, columns: &Columns) -> Result<Vec<String>, Error> {
    if !columns.fits(line) {
        return Err(columns.ragged(line));
    }
    let cells: Vec<_> = columns.dialect.cells(line).collect();
    let label = |column: usize| {
        number::label(&cells[column], columns.dialect.style).map_err(|error| {
            error
                .at_line(line.number)
                .at_column(column, columns.name(column))
        })
    };
    columns.features().map(label).collect()
}
