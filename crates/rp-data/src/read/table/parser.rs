//! Reading lines by the roles of their columns.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::account::counted;
use crate::read::dialect::Dialect;
use crate::read::lines::Line;
use crate::read::names;
use crate::read::number::{self, Kind};
use crate::read::roles::{Role, Roles};
use crate::read::sample::Row;
use crate::{Decimal, Error, ReadOptions, Setting, limits};

/// The cells of a row that are not features.
#[derive(Default)]
pub(super) struct Texts {
    pub(super) name: Option<String>,
    pub(super) label: Option<String>,
    pub(super) group: Option<String>,
}

pub(super) struct Parser {
    pub(super) dialect: Dialect,
    pub(super) columns: Roles,
    pub(super) name_column: Option<usize>,
    /// The number of features.
    pub(super) width: usize,
    /// The first line of data, which might have been a header after all.
    pub(super) first_line: u64,
    /// Whether the user or the layout vouches for the row names, so that even `Total` is one.
    pub(super) trusts_names: bool,
    /// Whether naming a decimal mark would change anything.
    pub(super) takes_decimal: bool,
    pub(super) options: ReadOptions,
}

impl Parser {
    /// Appends the features of each line to `values`. An empty line is a row of missing values.
    pub(super) fn parse_all(
        &self,
        lines: &[Line<'_>],
        values: &mut Vec<f64>,
    ) -> Result<Vec<Texts>, Error> {
        // Short lines must not make room for more values than their bytes could hold.
        if let Some(at) = lines
            .iter()
            .position(|line| (1..self.width - 1).contains(&line.text.len()))
        {
            self.parse_all(&lines[..at], values)?;
            return Err(self.ragged(&lines[at]));
        }
        let start = values.len();
        limits::reserve(values, lines.len() * self.width)?;
        // Touching fresh pages is slow, so the threads share it.
        values.par_extend(rayon::iter::repeat_n(f64::NAN, lines.len() * self.width));
        let rows = values[start..].par_chunks_exact_mut(self.width).zip(lines);
        // Collected in order, so that the first fault is the one reported.
        let texts: Vec<_> = rows.map(|(row, line)| self.parse(line, row)).collect();
        texts.into_iter().collect()
    }

    fn parse(&self, line: &Line<'_>, values: &mut [f64]) -> Result<Texts, Error> {
        let (mut cells, mut values) = (self.dialect.cells(line), values.iter_mut());
        let (mut texts, style) = (Texts::default(), self.dialect.style);
        let may_lack = self.options.allow_missing;
        if line.text.is_empty() && may_lack {
            texts.group = self.columns.group.map(|_| String::new());
            return Ok(texts);
        } else if line.text.is_empty() {
            let error = Error::missing("the whole row").at_line(line.number);
            return Err(error.hint([Setting::SkipLine(line.number)], "if it is no sample"));
        }
        for (column, &role) in self.columns.roles.iter().enumerate() {
            let slot = if role == Role::Feature {
                values.next()
            } else {
                None
            };
            if slot.is_some()
                && style.decimal == Decimal::Point
                && let Some(value) = cells.plain_number()
            {
                slot.into_iter().for_each(|slot| *slot = value);
                continue;
            }
            let cell = match cells.next() {
                Some(cell) => cell.text,
                None if role == Role::Empty => continue,
                None => return Err(self.ragged(line)),
            };
            if Some(column) == self.columns.group {
                texts.group = Some(number::label_or_blank(&cell, style));
            }
            let read = match slot {
                Some(slot) => style.value(&cell, may_lack).map(|value| *slot = value),
                None => self.take_text(line, column, &cell, &mut texts),
            };
            read.map_err(|error| self.explain(error, line, column))?;
        }
        if cells.any(|cell| style.classify(&cell.text) != Kind::Empty) {
            return Err(self.ragged(line));
        }
        Ok(texts)
    }

    /// Reads a cell that is no feature.
    fn take_text(
        &self,
        line: &Line<'_>,
        column: usize,
        cell: &[u8],
        texts: &mut Texts,
    ) -> Result<(), Error> {
        let (style, options) = (self.dialect.style, &self.options);
        match self.columns.roles[column] {
            Role::Label => texts.label = Some(number::label(cell, style, options.skip_unlabelled)?),
            Role::Name => {
                let name = number::name(cell);
                let is_header = self.columns.name(column) == Some(&name);
                if !self.trusts_names && (is_header || names::is_summary(&name)) {
                    let doubt = if is_header { "header" } else { "summary" };
                    return Err(
                        Error::ambiguous(format!("a row named {name:?} may be a {doubt}"))
                            .hint([Setting::SkipLine(line.number)], "to leave it out")
                            .hint([Setting::RowNames(true)], "to keep it"),
                    );
                }

                texts.name = Some(match texts.name.take() {
                    Some(start) => format!("{start} {name}"),
                    None => name,
                });
            }
            Role::Empty if style.classify(cell) != Kind::Empty => {
                let drop = (!options.transpose).then(|| Setting::DropColumn(column.to_string()));
                let error = Error::malformed("the column has no name and was empty until here");
                return Err(error.hint(drop, "to leave it out"));
            }
            _ => {}
        }
        Ok(())
    }

    /// The cell that names a line, or the first of them. It is empty if there is none.
    pub(super) fn name_of<'a>(&self, line: &Line<'a>) -> Cow<'a, [u8]> {
        let cell = self
            .name_column
            .and_then(|at| self.dialect.cells(line).nth(at));
        cell.map_or(Cow::default(), |cell| cell.text)
    }

    /// Whether a line has a cell for every column that is not empty, and nothing more.
    pub(super) fn spans(&self, line: &Line<'_>) -> bool {
        let roles = &self.columns.roles;
        let needed = roles
            .iter()
            .rposition(|&role| role != Role::Empty)
            .map_or(0, |at| at + 1);
        let mut extra = self.dialect.cells(line).skip(roles.len());
        self.dialect.cells(line).count() >= needed && extra.all(|cell| cell.text.is_empty())
    }

    #[cold]
    pub(super) fn ragged(&self, line: &Line<'_>) -> Error {
        let (count, width) = (self.dialect.cells(line).count(), self.columns.roles.len());
        let cells = counted(count, "cell");
        let as_in_r = [Setting::Header(true), Setting::RowNames(true)];
        let is_top = line.number == self.first_line && self.columns.names.is_none();
        let hint = as_in_r.into_iter().filter(|_| is_top && count + 1 == width);
        Error::malformed(format!(
            "the line has {cells}, but the table has {width} columns"
        ))
        .at_line(line.number)
        .hint([Setting::SkipLine(line.number)], "to leave it out")
        .hint(hint, "if it names the columns as R does")
    }

    /// Says where a bad cell is, and what most likely put it there.
    #[cold]
    fn explain(&self, error: Error, line: &Line<'_>, column: usize) -> Error {
        if !self.spans(line) {
            return self.ragged(line);
        }
        let (row, columns) = (Row::new(*line, &self.dialect), &self.columns);
        let error = error
            .at_line(line.number)
            .at_column(column, columns.name(column));
        let skip =
            |error: Error| error.hint([Setting::SkipLine(line.number)], "to leave the line out");
        let texts = columns
            .all(Role::Feature)
            .filter(|&at| row.kind(at).is_text());
        let is_top = columns.names.is_none() && line.number < self.first_line + 5;
        if matches!(error, Error::Missing { .. }) && row.reach <= 1 {
            skip(error)
        } else if !matches!(error, Error::NotANumber { .. }) || !row.kind(column).is_text() {
            error
        } else if self.takes_decimal && number::may_be_number(row.text(column)) {
            let hint =
                |error: Error, mark| error.hint([Setting::Decimal(mark)], "if that is the mark");
            number::marks_that_fit(row.text(column)).fold(error, hint)
        } else if 2 * texts.count() > self.width.max(2) || is_top && line.number == self.first_line
        {
            let titles = (self.first_line..line.number).map(Setting::SkipLine);
            let header = titles.chain([Setting::Header(true)]).filter(|_| is_top);
            skip(error).hint(header, "if it is the header")
        } else if names::is_summary(&row.name(column)) || self.options.transpose && column > 0 {
            skip(error)
        } else if column == 0 && self.options.row_names.is_none() {
            skip(error.hint([Setting::RowNames(true)], "if the column names the rows"))
        } else {
            let drop = [Setting::DropColumn(columns.argument(column))];
            skip(error.hint(drop, "to leave the column out"))
        }
    }
}
