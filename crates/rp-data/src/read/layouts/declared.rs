//! What a layout says about the table that it holds.

use crate::account::counted;
use crate::read::dialect::Dialect;
use crate::read::lines::Line;
use crate::read::roles::Role;
use crate::read::sample;
use crate::{Account, Decimal, Error, ReadOptions};

/// The default says nothing, and leaves all to the plain reader.
#[derive(Default)]
pub(in crate::read) struct Declared {
    pub(in crate::read) name: Option<&'static str>,
    pub(in crate::read) dialect: Option<Dialect>,
    pub(in crate::read) heading: Heading,
    /// The role of each column, as runs of so many columns. They must make up the table's width,
    /// but for a last run of `usize::MAX`.
    pub(in crate::read) columns: Vec<(Role, usize)>,
    /// The number of rows of measurements.
    pub(in crate::read) rows: Option<usize>,
    /// How many rows under the header describe the samples.
    pub(in crate::read) annotation_rows: usize,
    /// More such rows, from above the table: each a key and then a cell for every sample.
    pub(in crate::read) annotations: Vec<Vec<String>>,
    /// The line that must close the table.
    pub(in crate::read) end: Option<&'static str>,
    /// Whether every line is a row, whatever its name.
    pub(in crate::read) has_no_comments: bool,
    /// Tells the layout's own comments from rows, and refuses what is neither.
    pub(in crate::read) comments: Option<IsComment>,
    pub(in crate::read) has_features_in_rows: bool,
}

type IsComment = fn(&[u8]) -> Result<bool, Error>;

#[derive(Default)]
pub(in crate::read) enum Heading {
    #[default]
    Unknown,
    FirstLine,
    Names(Vec<String>),
    None,
}

impl Declared {
    /// Takes blanks and the layout's own lines out of a sample. Gives those that show what a row is.
    pub(in crate::read) fn content<'a>(
        &self,
        sample: &mut Vec<Line<'a>>,
    ) -> Result<Vec<Line<'a>>, Error> {
        for line in sample.iter() {
            self.is_comment(line)
                .map_err(|error| error.at_line(line.number))?;
        }
        sample.retain(|line| {
            !line.is_blank() && !self.is_end(line) && !self.is_comment(line).unwrap_or(true)
        });
        let content = if self.has_no_comments {
            sample.clone()
        } else {
            sample::content(sample)
        };
        if content.is_empty() {
            Err(Error::no_rows())
        } else {
            Ok(content)
        }
    }

    /// Gives the columns their roles, and holds the table to its width.
    pub(in crate::read) fn assign(&self, roles: &mut [Role]) -> Result<(), Error> {
        let used = roles
            .iter()
            .rposition(|&role| role != Role::Empty)
            .map_or(0, |last| last + 1);
        let width = self
            .columns
            .iter()
            .fold(0, |sum: usize, run| sum.saturating_add(run.1));
        let is_open = self.columns.last().is_none_or(|run| run.1 == usize::MAX);
        if !is_open && !(used..=roles.len()).contains(&width) {
            return Err(Error::malformed(format!(
                "the file declares {width} columns in all, but holds {used}"
            )));
        }
        let given = self
            .columns
            .iter()
            .flat_map(|&(role, count)| std::iter::repeat_n(role, count));
        let count = if is_open { used } else { width };
        roles[..count]
            .iter_mut()
            .zip(given)
            .for_each(|(role, given)| *role = given);
        Ok(())
    }

    /// Holds a table of so many rows to its declared end. Lines that the user skipped may be rows too.
    pub(in crate::read) fn check_end(
        &self,
        has_ended: bool,
        rows: usize,
        skipped: usize,
    ) -> Result<(), Error> {
        let held = rows.saturating_sub(self.annotation_rows);
        let reason = match (self.end, self.rows) {
            (Some(end), _) if !has_ended => {
                format!("there is no line {end}: the file is cut short")
            }
            (_, Some(rows)) if !(held..=held + skipped).contains(&rows) => {
                format!(
                    "the file declares {}, but holds {held}",
                    counted(rows, "row")
                )
            }
            _ => return Ok(()),
        };
        Err(Error::malformed(reason))
    }

    pub(in crate::read) fn report(
        &self,
        dialect: &Dialect,
        options: &ReadOptions,
        account: &mut Account,
    ) {
        let detected = self.dialect.is_none().then(|| dialect.format_name());
        account.format.splice(..0, self.name.or(detected));
        if dialect.style.decimal == Decimal::Comma {
            account.format.push("decimal commas");
        }
        if self.has_features_in_rows && !options.transpose {
            account
                .warn("this layout has its samples in columns, but it was not transposed".into());
        }
    }

    pub(in crate::read) fn is_end(&self, line: &Line<'_>) -> bool {
        self.end
            .is_some_and(|end| line.text.starts_with(end.as_bytes()))
    }

    pub(in crate::read) fn is_comment(&self, line: &Line<'_>) -> Result<bool, Error> {
        self.comments
            .map_or(Ok(false), |is_comment| is_comment(line.text))
    }
}
