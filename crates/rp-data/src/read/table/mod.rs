//! CSV, TSV and whitespace tables.
//!
//! The first lines settle the dialect, the [`header`] and the [`columns`], as far as a known layout
//! has not. After that nothing is guessed: a line of the [`body`] that does not fit is an error.

mod body;
mod columns;
mod header;
mod parser;
mod shape;
mod transposed;

use std::sync::Arc;

use body::Body;
use parser::Parser;
use rp_core::Matrix;
use shape::Shape;

use super::dialect::{Dialect, take_delimiter};
use super::layouts::{self, Declared, Heading};
use super::lines::Lines;
use super::names;
use super::roles::{Role, Roles};
use super::sample::Row;
use super::source::{Budget, Loaded, Source};
use crate::{Account, Dataset, Error, Labels, ReadOptions};

pub(super) fn open(
    mut lines: Lines,
    declared: Declared,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    let (parser, body) = survey(&mut lines, declared, options, account)?;
    if options.transpose {
        return transposed::read(lines, parser, body, options, account).map(Loaded::source);
    }
    let feature_names = parser
        .columns
        .feature_names()
        .map(|names| names::distinct(names, account));
    Ok(Box::new(Table {
        lines,
        parser,
        body,
        feature_names,
    }))
}

/// Settles from the first lines how all of them are to be read.
fn survey(
    lines: &mut Lines,
    mut declared: Declared,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<(Parser, Body), Error> {
    let delimiter = options.delimiter.or(take_delimiter(lines)?);
    lines.has_quotes = declared.dialect.is_none();
    let mut sample = lines.sample()?;
    let top = sample.first().map_or(0, |line| line.number);
    let content = declared.content(&mut sample)?;
    let detect = || Dialect::detect(&content, delimiter, options.decimal);
    let dialect = declared.dialect.map_or_else(detect, Ok)?;
    let cut = |lines: &[_]| Vec::from_iter(lines.iter().map(|&line| Row::new(line, &dialect)));
    // Titles and headers come first, so the later lines show what a row is.
    let (mut rows, shape) = (cut(&sample), Shape::of(cut(&content[content.len() / 2..])));
    let header = match declared.heading {
        Heading::Unknown => header::take(&mut rows, &shape, &dialect, options)?,
        Heading::FirstLine => Some(rows.remove(0)),
        Heading::Names(_) | Heading::None => None,
    };
    let first_line = rows.first().ok_or_else(Error::no_rows)?.line.number;
    let start = match &header {
        Some(header) => header.line.number + 1,
        // With nothing above them, lines of bare delimiters are rows.
        None if first_line == sample[0].number => top,
        None => first_line,
    };
    let is_row = |row: &Row<'_>| !row.line.is_marked() || !row.line.is_remark() && shape.spans(row);
    if !declared.has_no_comments && rows.iter().any(is_row) {
        rows.retain(is_row);
    }
    let mut names = match (&header, std::mem::take(&mut declared.heading)) {
        (Some(header), Heading::Unknown) => {
            header::refuse_second(header, &rows, &shape, options)?;
            Some(header::column_names(header, &rows, &shape, options)?)
        }
        (Some(header), _) => Some(dialect.names(&header.line)),
        (None, Heading::Names(names)) => Some(names),
        (None, _) => None,
    };
    rows.drain(..declared.annotation_rows.min(rows.len()));

    let mut roles = columns::roles(shape.width, names.as_deref(), &rows);
    declared.assign(&mut roles)?;
    layouts::recognise(&mut declared, &mut roles, &mut names, &rows, options);
    let needs_names = !roles.contains(&Role::Name) && !rows.is_empty();
    // In a transposed table the columns that are chosen are rows of the file, so are found later.
    let own = transposed::column_options(options, names.as_deref());
    let mut columns = Roles::choose(roles, names, &own)?;
    if needs_names {
        columns::mark_names(&mut columns, &rows, options, account)?;
    }
    columns.narrow(&own)?;
    // A line that is too short gets its own message.
    let last = columns.roles.iter().rposition(|&role| role != Role::Empty);
    rows.retain(|row| Some(row.cells.len()) > last);
    columns::refuse_unfit(&columns, &rows, options)?;

    declared.report(&dialect, options, account);
    match (&header, &columns.names) {
        (Some(header), _) => account.note(format!("header on line {}", header.line.number)),
        (None, None) => account.note("no header"),
        (None, Some(_)) => {}
    }
    let whom = if options.transpose { "feature" } else { "row" };
    columns.report("column", whom, account);
    let parser = Parser {
        dialect,
        name_column: columns.find(Role::Name),
        width: columns.all(Role::Feature).count(),
        columns,
        first_line,
        trusts_names: options.row_names == Some(true) || declared.has_no_comments,
        takes_decimal: declared.dialect.is_none(),
        options: options.clone(),
    };
    let header = header.map(|row| (row.line.number, row.line.text.to_vec()));
    Ok((parser, Body::new(declared, header, start)))
}

struct Table {
    lines: Lines,
    parser: Parser,
    body: Body,
    feature_names: Option<Arc<[String]>>,
}

impl Source for Table {
    fn read(&mut self, budget: Budget, account: &mut Account) -> Result<Option<Dataset>, Error> {
        let (lines, parser, body) = (&mut self.lines, &self.parser, &mut self.body);
        let most = budget.rows_of(size_of::<f64>() * parser.width);
        let (mut values, mut texts) = (Vec::new(), Vec::new());
        while texts.len() < most {
            let block = lines.block(most - texts.len(), account)?;
            if block.is_empty() {
                body.finish(lines, account)?;
                break;
            }
            let before = body.rows;
            let (rows, fault) = body.select(block, parser, account);
            let mut measured = Vec::with_capacity(rows.len());
            for (at, line) in (before..).zip(rows) {
                if !body.is_annotation(at, &parser.name_of(&line)) {
                    measured.push(line);
                }
            }
            account.skip("annotation row", body.rows - before - measured.len());
            texts.extend(parser.parse_all(&measured, &mut values)?);
            fault?;
        }
        if texts.is_empty() {
            return Ok(None);
        }
        let (columns, count) = (&parser.columns, texts.len());
        let mut take = |part: fn(&mut parser::Texts) -> Option<String>| {
            texts.iter_mut().map(part).collect::<Option<Vec<_>>>()
        };
        let row_names = take(|texts| texts.name.take());
        if matches!(row_names.as_deref(), Some([a, .., z]) if z.is_empty() && !a.is_empty()) {
            account.warn("a last row with no name was read, but may be a summary".into());
        }
        Ok(Some(Dataset {
            row_names,
            feature_names: self.feature_names.clone(),
            labels: take(|texts| texts.label.take()).map(Labels::new),
            label_name: columns.label_name(),
            groups: take(|texts| texts.group.take()),
            other_columns: columns.other_columns(),
            ..Dataset::new(Matrix::from_vec(values, count, parser.width)?)
        }))
    }
}
