//! CSV, TSV and whitespace tables.
//!
//! The first lines settle the [`dialect`], then the [`layout`], then the [`roles`] of the
//! [`columns`]. After that nothing is guessed: a line that does not fit is an error.

mod cells;
mod columns;
mod dialect;
mod layout;
mod roles;
mod transposed;

use std::sync::Arc;

use columns::{Columns, Role};
pub(super) use dialect::{Dialect, declared_delimiter};
use layout::Layout;
use rayon::prelude::*;
use rp_core::Matrix;

use super::lines::{Line, Lines};
use super::{Budget, Loaded, Source, names};
use crate::{Account, Dataset, Error, Labels, ReadOptions, limits};

pub(super) fn open(
    lines: Lines,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    if options.transpose {
        return transposed::read(lines, options, account).map(Loaded::source);
    }
    let mut table = Table::new(lines, options, account)?;
    table.feature_names = table
        .rows
        .columns
        .feature_names()
        .map(|n| names::distinct(n, account));
    Ok(Box::new(table))
}

struct Table {
    lines: Lines,
    rows: Rows,
    feature_names: Option<Arc<[String]>>,
}

/// Tells rows of data from other lines.
struct Rows {
    columns: Columns,
    header_line: Option<u64>,
    preamble_end: u64,
}

impl Table {
    fn new(mut lines: Lines, options: &ReadOptions, account: &mut Account) -> Result<Self, Error> {
        let sample = lines.sample()?;
        let content = content(&sample);
        let dialect = Dialect::detect(&content, options)?;
        let declaration = content
            .first()
            .filter(|line| declared_delimiter(line).is_some());
        let content = &content[usize::from(declaration.is_some())..];
        let mut layout = Layout::detect(&sample, content, &dialect, options)?;

        account.format.insert(0, dialect.format_name());
        if dialect.style.decimal == crate::Decimal::Comma {
            account.format.push("decimal commas");
        }
        if sample
            .iter()
            .any(|line| std::str::from_utf8(line.text).is_err())
        {
            account.format.push("Windows-1252");
        }
        let header_line = layout.header.as_ref().map(|header| header.0);
        account
            .note(header_line.map_or("no header".into(), |line| format!("header on line {line}")));
        // In a transposed table the columns chosen are rows of the file, so are found later.
        let columns = match options.transpose {
            true => transposed::file_options(options),
            false => options.clone(),
        };
        let rows = Rows {
            columns: Columns::new(&mut layout, dialect, &columns, account)?,
            header_line,
            preamble_end: layout
                .preamble_end
                .max(declaration.map_or(0, |line| line.number)),
        };
        Ok(Self {
            lines,
            rows,
            feature_names: None,
        })
    }

    /// Reads up to `most` rows, less any that `divert` takes for itself.
    fn read_rows(
        &mut self,
        most: usize,
        account: &mut Account,
        divert: &mut dyn FnMut(&Line<'_>, &Columns) -> Result<bool, Error>,
    ) -> Result<Option<Dataset>, Error> {
        let columns = &self.rows.columns;
        let width = columns.count(Role::Feature);
        let (mut rows, mut values, mut names, mut labels) = (0, Vec::new(), Vec::new(), Vec::new());
        while rows < most {
            // Short lines must not make room for more values than their bytes could hold.
            let block = self
                .lines
                .block((most - rows).min((4 << 20) / width), account)?;
            if block.is_empty() {
                break;
            }
            let mut kept = Vec::with_capacity(block.len());
            for line in block {
                if self.rows.is_data(&line, account) && !divert(&line, columns)? {
                    kept.push(line);
                }
            }
            limits::reserve(&mut values, kept.len() * width)?;
            // Touching fresh pages is slow, so the threads share it.
            values.par_extend(rayon::iter::repeat_n(0.0, kept.len() * width));
            let fresh = values[rows * width..]
                .par_chunks_exact_mut(width)
                .zip(&kept);
            // Collected in order, so that the first fault is the one reported.
            for texts in fresh
                .map(|(row, line)| columns.parse(line, row))
                .collect::<Vec<_>>()
            {
                let texts = texts?;
                names.extend(texts.name);
                labels.extend(texts.label);
            }
            rows += kept.len();
        }
        if rows == 0 {
            return Ok(None);
        }
        if names.last().is_some_and(String::is_empty) && !names[0].is_empty() {
            account.warn(
                "a row with no name was read as data; --skip-line leaves out a summary".into(),
            );
        }
        let label_column = columns.find(Role::Label);
        Ok(Some(Dataset {
            row_names: columns.find(Role::RowName).map(|_| names),
            feature_names: self.feature_names.clone(),
            labels: label_column.map(|_| Labels::new(labels)),
            label_name: label_column
                .and_then(|column| columns.name(column))
                .map(str::to_owned),
            ..Dataset::new(Matrix::from_vec(values, rows, width)?)
        }))
    }
}

impl Source for Table {
    fn read(&mut self, budget: Budget, account: &mut Account) -> Result<Option<Dataset>, Error> {
        let most = budget.rows_of(size_of::<f64>() * self.rows.columns.count(Role::Feature));
        self.read_rows(most, account, &mut |_, _| Ok(false))
    }
}

impl Rows {
    /// Whether a line is data. If not, it is counted as skipped.
    fn is_data(&self, line: &Line<'_>, account: &mut Account) -> bool {
        let what = match line.number {
            number if Some(number) == self.header_line => return false,
            _ if line.is_blank() => "blank line",
            number if line.is_comment() => {
                if number > self.preamble_end && self.is_named_with_hash(line) {
                    account.note("kept rows whose names start with #");
                    return true;
                }
                "comment line"
            }
            number if number <= self.preamble_end => "title line",
            _ => return true,
        };
        account.skip(what, 1);
        false
    }

    fn is_named_with_hash(&self, line: &Line<'_>) -> bool {
        let columns = &self.columns;
        may_be_named_with_hash(line) && columns.roles[0] == Role::RowName && columns.fits(line)
    }
}

fn may_be_named_with_hash(line: &Line<'_>) -> bool {
    matches!(line.text, [b'#', next, ..] if next.is_ascii_alphanumeric())
}

/// The lines that are neither blank nor comments. Where that leaves no table, the comments may be
/// rows named #1, #2 and so on.
fn content<'a>(sample: &[Line<'a>]) -> Vec<Line<'a>> {
    let plain = |line: &Line<'_>| !line.is_blank() && !line.is_comment();
    let last_plain = sample.iter().rposition(plain);
    let has_table = sample.iter().filter(|line| plain(line)).count() > 1;
    let is_row = |at: usize, line: &Line<'_>| {
        !has_table && Some(at) > last_plain && may_be_named_with_hash(line)
    };
    let kept = sample
        .iter()
        .enumerate()
        .filter(|&(at, line)| plain(line) || is_row(at, line));
    kept.map(|(_, line)| *line).collect()
}
