//! Accounting for every line below the header: each is a row, an error, or plainly neither.

use super::parser::Parser;
use crate::account::counted;
use crate::read::layouts::Declared;
use crate::read::lines::{Line, Lines};
use crate::read::number::{self, Kind};
use crate::read::roles::Role;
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
        let (columns, skip) = (&parser.columns, [Setting::SkipLine(line.number)]);
        let what = if self
            .header
            .as_ref()
            .is_some_and(|header| header.0 == line.number)
        {
            return Ok(false);
        } else if line.is_blank() {
            let is_anonymous = || {
                columns
                    .find(Role::Name)
                    .or(columns.find(Role::Label))
                    .is_none()
            };
            let is_wide = !line.text.iter().all(|&byte| byte == b' ') && parser.spans(line);
            match is_wide && line.number >= self.start && is_anonymous() {
                true if line.is_bare() => self.bare.push(line.number),
                true if self.rows > 0 => return Ok(true),
                _ => account.skip("blank line", 1),
            }
            return Ok(false);
        } else if line.number < self.start {
            if line.is_marked() {
                "comment line"
            } else {
                "title line"
            }
        } else if self.declared.is_end(line) {
            self.has_ended = true;
            return Ok(false);
        } else if self.has_ended {
            return Err(Error::malformed(
                "the line comes after the end of the table",
            ));
        } else if self.declared.is_comment(line)? {
            "comment line"
        } else if self.repeats_header(line, parser) {
            return Err(
                Error::malformed("the line repeats the header").hint(skip, "to leave it out")
            );
        } else if !line.is_marked() || self.declared.has_no_comments {
            return Ok(true);
        } else if line.is_remark() && columns.roles.len() > 1 && parser.spans(line) {
            let is_named = columns.roles[0] == Role::Name;
            if is_named && parser.trusts_names {
                return Ok(true);
            }
            return Err(Error::ambiguous(
                "the line starts as a comment does, but is as wide as the table",
            )
            .hint(skip, "to leave it out")
            .hint(
                is_named.then_some(Setting::RowNames(true)),
                "if that is its name",
            ));
        } else if is_marked_row(line, parser) {
            return Ok(true);
        } else {
            "comment line"
        };
        account.skip(what, 1);
        Ok(false)
    }

    /// As where files have been joined. A few whole numbers may repeat by chance.
    fn repeats_header(&self, line: &Line<'_>, parser: &Parser) -> bool {
        let text = line
            .text
            .strip_prefix("\u{FEFF}".as_bytes())
            .unwrap_or(line.text);
        self.header.as_ref().is_some_and(|header| header.1 == text)
            && (parser.width >= 5
                || parser
                    .dialect
                    .cells(line)
                    .any(|cell| number::whole(&cell.text).is_none()))
    }

    /// At the end of the file, holds the table to what its layout declared.
    pub(super) fn finish(&mut self, lines: &Lines, account: &mut Account) -> Result<(), Error> {
        account.skip("blank line", self.bare.drain(..).count());
        if let Some(end) = self.declared.end.filter(|_| !self.has_ended) {
            return Err(Error::malformed(format!(
                "there is no line {end}: the file is cut short"
            )));
        }
        let held = self.rows..=self.rows + lines.skipped_since(self.start);
        let extra = self.declared.annotation_rows;
        match self
            .declared
            .rows
            .filter(|rows| !held.contains(&rows.saturating_add(extra)))
        {
            Some(rows) => Err(Error::malformed(format!(
                "the file declares {}, but holds {}",
                counted(rows, "row"),
                self.rows.saturating_sub(extra)
            ))),
            None => Ok(()),
        }
    }
}

/// Whether a line that starts with `#` or `!` is a row, or the remains of one.
fn is_marked_row(line: &Line<'_>, parser: &Parser) -> bool {
    let mut kinds = parser
        .dialect
        .cells(line)
        .map(|cell| parser.dialect.style.classify(&cell.text));
    match parser.columns.roles.len() {
        1 => kinds.all(|kind| kind == Kind::Missing),
        _ if line.is_remark() => false,
        _ => {
            parser.spans(line)
                || kinds.nth(1).is_some_and(Kind::is_number) && !kinds.any(Kind::is_text)
        }
    }
}
