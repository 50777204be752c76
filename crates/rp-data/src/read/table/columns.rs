//! A table's columns, and reading one line by their roles.

use super::dialect::Dialect;
use crate::account::counted;
use crate::read::lines::Line;
use crate::read::names;
use crate::read::number::{self, Kind, Style};
use crate::{Decimal, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Feature,
    RowName,
    Label,
    Dropped,
    /// Has no name and nothing in it, as after a trailing delimiter.
    Empty,
}

/// The cells of a row that are not features.
#[derive(Default)]
pub(super) struct Texts {
    pub(super) name: Option<String>,
    pub(super) label: Option<String>,
}

pub(super) struct Columns {
    pub(super) dialect: Dialect,
    pub(super) roles: Vec<Role>,
    pub(super) names: Option<Vec<String>>,
    /// The first line of data, which might have been a header after all.
    pub(super) first_line: u64,
    pub(super) allow_missing: bool,
    /// Whether the user has vouched for the row names, so that even `Total` is one.
    pub(super) trusts_row_names: bool,
}

impl Columns {
    pub(super) fn count(&self, role: Role) -> usize {
        self.roles.iter().filter(|&&other| other == role).count()
    }

    pub(super) fn find(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&other| other == role)
    }

    pub(super) fn name(&self, column: usize) -> Option<&str> {
        Some(self.names.as_ref()?.get(column)?.as_str()).filter(|name| !name.is_empty())
    }

    pub(super) fn features(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == Role::Feature)
    }

    pub(super) fn feature_names(&self) -> Option<Vec<String>> {
        let name = |at| {
            self.name(at)
                .map_or_else(|| format!("column {at}"), str::to_owned)
        };
        self.names
            .as_ref()
            .map(|_| self.features().map(name).collect())
    }

    /// Reads the features of a line into `values`.
    pub(super) fn parse(&self, line: &Line<'_>, values: &mut [f64]) -> Result<Texts, Error> {
        let mut cells = self.dialect.cells(line);
        let mut texts = Texts::default();
        let mut values = values.iter_mut();
        let style = self.dialect.style;
        for (column, &role) in self.roles.iter().enumerate() {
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
                Some(cell) => cell,
                None if role == Role::Empty => continue,
                None => return Err(self.ragged(line)),
            };
            let read = match (slot, role) {
                (Some(slot), _) => style
                    .value(&cell, self.allow_missing)
                    .map(|value| *slot = value),
                (_, Role::Label) => {
                    number::label(&cell, style).map(|text| texts.label = Some(text))
                }
                (_, Role::RowName) => self
                    .row_name(line, &cell)
                    .map(|name| texts.name = Some(name)),
                (_, Role::Empty) if style.classify(&cell) != Kind::Empty => Err(Error::malformed(
                    "the column has no name and was empty until here; give it a name, or --drop it",
                )),
                _ => Ok(()),
            };
            read.map_err(|error| self.explain(error, line, column, &cell))?;
        }
        if cells.any(|cell| style.classify(&cell) != Kind::Empty) {
            return Err(self.ragged(line));
        }
        Ok(texts)
    }

    fn row_name(&self, line: &Line<'_>, cell: &[u8]) -> Result<String, Error> {
        let name = number::name(cell);
        if self.trusts_row_names || !names::is_summary(&name) {
            return Ok(name);
        }
        Err(Error::ambiguous(
            format!("a row named {name:?} may sum up the others"),
            format!(
                "--skip-line {} to leave it out, or --row-names to keep it",
                line.number
            ),
        ))
    }

    /// Whether a line has a cell for every column that is not empty, and nothing more.
    pub(super) fn fits(&self, line: &Line<'_>) -> bool {
        let needed = self
            .roles
            .iter()
            .rposition(|&role| role != Role::Empty)
            .map_or(0, |at| at + 1);
        let mut extra = self.dialect.cells(line).skip(self.roles.len());
        self.dialect.cells(line).count() >= needed && extra.all(|cell| cell.is_empty())
    }

    #[cold]
    pub(super) fn ragged(&self, line: &Line<'_>) -> Error {
        let (cells, width) = (
            counted(self.dialect.cells(line).count(), "cell"),
            self.roles.len(),
        );
        let number = line.number;
        let may_be_header = number == self.first_line
            && self.names.is_none()
            && self.dialect.cells(line).count() + 1 == width;
        let or_header = match may_be_header {
            true => ", or give --header --row-names if it names the columns as R does",
            false => "",
        };
        Error::malformed(format!(
            "the line has {cells}, but the table has {width} columns; \
             mend it, or leave it out with --skip-line {number}{or_header}"
        ))
        .at_line(number)
    }

    /// Says where a bad cell is, and what most likely put it there.
    #[cold]
    fn explain(&self, error: Error, line: &Line<'_>, column: usize, cell: &[u8]) -> Error {
        if !self.fits(line) {
            return self.ragged(line);
        }
        let error = match error {
            Error::NotANumber { .. } => {
                Error::not_a_number(&number::name(cell), &self.advice(line, column, cell))
            }
            Error::Labels { reason, .. } => {
                Error::labels(format!("{reason} with --skip-line {}", line.number))
            }
            other => other,
        };
        error
            .at_line(line.number)
            .at_column(column, self.name(column))
    }

    fn advice(&self, line: &Line<'_>, column: usize, cell: &[u8]) -> String {
        let style = self.dialect.style;
        let texts = self
            .dialect
            .cells(line)
            .filter(|cell| style.classify(cell) == Kind::Text);
        if style.classify(cell) != Kind::Text {
            String::new()
        } else if reads_with_either_mark(cell) {
            "name the decimal mark with --decimal point or --decimal comma".into()
        } else if line.number == self.first_line && self.names.is_none() {
            "if this line names the columns, say so with --header".into()
        } else if 2 * texts.count() > self.roles.len() + 1 {
            format!(
                "the line is mostly text; leave it out with --skip-line {}",
                line.number
            )
        } else if names::is_summary(&number::name(cell)) {
            format!("leave out a summary with --skip-line {}", line.number)
        } else if column == 0 {
            "if this column names the rows, say so with --row-names".into()
        } else {
            let column = names::as_argument(column, self.name(column));
            format!("mend it, write NA for a missing value, or use --drop {column}")
        }
    }
}

/// Whether a cell would be a number if the user named its decimal mark.
pub(super) fn reads_with_either_mark(cell: &[u8]) -> bool {
    let reads_with = |decimal| {
        Style {
            decimal,
            grouped: true,
        }
        .classify(cell)
        .number()
        .is_some()
    };
    reads_with(Decimal::Point) || reads_with(Decimal::Comma)
}
