//! Accounting for every line below the header: each is a row, an error, or plainly neither.

use super::parser::Parser;
use crate::read::layouts::{Declared, UnassignedReads};
use crate::read::lines::{Line, Lines};
use crate::read::number::{self, Kind};
use crate::read::roles::Role;
use crate::read::sample::Row;
use crate::{Account, Error, Setting};

#[derive(Default)]
pub(super) struct Body {
    pub(super) declared: Declared,
    /// The header's number and text, if the table has a line for it.
    pub(super) header: Option<(u64, Vec<u8>)>,
    /// Lines before this one are titles, comments or the header.
    start: u64,
    /// Lines of bare delimiters, which are rows only if another row follows.
    bare: Vec<u64>,
    pub(super) rows: usize,
    has_ended: bool,
    unassigned: UnassignedReads,
}

impl Body {
    pub(super) fn new(declared: Declared, header: Option<(u64, Vec<u8>)>, start: u64) -> Self {
        Self {
            declared,
            header,
            start,
            ..Self::default()
        }
    }

    /// Whether row `at`, from 0, holds no measurements. Rows are asked about in order.
    pub(super) fn is_annotation(&mut self, at: usize, name: &[u8]) -> bool {
        at < self.declared.annotation_rows || self.unassigned.includes(name)
    }

    /// The rows among the next lines. After a fault, those before it are given with it.
    pub(super) fn select<'a>(
        &mut self,
        block: Vec<Line<'a>>,
        parser: &Parser,
        account: &mut Account,
    ) -> (Vec<Line<'a>>, Result<(), Error>) {
        let mut rows = Vec::with_capacity(block.len());
        for line in block {
            match self.is_row(&line, parser, account) {
                Ok(false) => {}
                Ok(true) => {
                    self.rows += 1 + self.bare.len();
                    rows.extend(self.bare.drain(..).map(|number| Line { number, text: &[] }));
                    rows.push(line);
                }
                Err(error) => return (rows, Err(error.at_line(line.number))),
            }
        }
        (rows, Ok(()))
    }

    fn is_row(
        &mut self,
        line: &Line<'_>,
        parser: &Parser,
        account: &mut Account,
    ) -> Result<bool, Error> {
        let (header_line, header) = self.header.as_ref().map(|(at, text)| (*at, text)).unzip();
        let (columns, is_top) = (&parser.columns, line.number < self.start);
        let is_named = || columns.find(Role::Name).or(columns.find(Role::Label));
        let is_wide = || line.text.iter().any(|&byte| byte != b' ') && parser.spans(line);
        let what = if header_line == Some(line.number) {
            return Ok(false);
        } else if line.is_blank() {
            match !is_top && is_wide() && is_named().is_none() {
                true if line.is_bare() => self.bare.push(line.number),
                true if self.rows > 0 => return Ok(true),
                _ => account.skip("blank line", 1),
            }
            return Ok(false);
        } else if is_top && !line.is_marked() {
            "title line"
        } else if self.declared.is_end(line) {
            self.has_ended = true;
            return Ok(false);
        } else if self.has_ended {
            return Err(Error::malformed("the line follows the end of the table"));
        } else if header.is_some_and(|header| !is_top && repeats(header, line, parser)) {
            let error = Error::malformed("the line repeats the header");
            return Err(error.hint([Setting::SkipLine(line.number)], "to leave it out"));
        } else if is_top
            || self.declared.is_comment(line)?
            || !self.declared.has_no_comments && is_comment(line, parser)?
        {
            "comment line"
        } else {
            return Ok(true);
        };
        account.skip(what, 1);
        Ok(false)
    }

    /// At the end of the file, holds the table to what its layout declared.
    pub(super) fn finish(&mut self, lines: &Lines, account: &mut Account) -> Result<(), Error> {
        account.skip("blank line", self.bare.drain(..).count());
        let skipped = lines.skipped_since(self.start);
        self.declared.check_end(self.has_ended, self.rows, skipped)
    }
}

/// Whether a line is the header again, as in joined files. A few whole numbers may be so by chance.
fn repeats(header: &[u8], line: &Line<'_>, parser: &Parser) -> bool {
    let unmarked = line.text.strip_prefix("\u{FEFF}".as_bytes());
    let mut cells = parser.dialect.cells(line);
    header == unmarked.unwrap_or(line.text)
        && (parser.width >= 5 || cells.any(|cell| number::whole(&cell.text).is_none()))
}

/// Whether a line starts with `#` or `!`, and is neither a row nor the remains of one.
fn is_comment(line: &Line<'_>, parser: &Parser) -> Result<bool, Error> {
    if !line.is_marked() {
        return Ok(false);
    }
    let (row, roles) = (Row::new(*line, &parser.dialect), &parser.columns.roles);
    let is_named = roles[0] == Role::Name;
    match (line.is_remark(), parser.spans(line)) {
        _ if roles.len() == 1 => Ok(row.kind(0) != Kind::Missing),
        (true, true) if !(is_named && parser.trusts_names) => {
            let hint = is_named.then_some(Setting::RowNames(true));
            Err(
                Error::ambiguous("the line starts as a comment, but is as wide as a row")
                    .hint([Setting::SkipLine(line.number)], "to leave it out")
                    .hint(hint, "if that is its name"),
            )
        }
        (_, true) => Ok(false),
        (true, false) => Ok(true),
        (false, false) => {
            Ok(row.numbers.len() == 0 || row.columns().skip(1).any(|at| row.kind(at).is_text()))
        }
    }
}
