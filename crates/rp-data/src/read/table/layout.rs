//! Telling titles, header and data apart in the first lines.

use std::borrow::Cow;
use std::collections::HashSet;

use super::dialect::Dialect;
use crate::read::lines::Line;
use crate::read::names;
use crate::read::number::{self, Kind};
use crate::{Error, ReadOptions};

/// A line of the sample, cut and classified.
pub(super) struct Row<'a> {
    pub(super) line: u64,
    pub(super) cells: Vec<Cow<'a, [u8]>>,
    kinds: Vec<Kind>,
}

impl<'a> Row<'a> {
    fn new(line: &Line<'a>, dialect: &Dialect) -> Self {
        let cells: Vec<_> = dialect.cells(line).collect();
        let kinds = cells
            .iter()
            .map(|cell| dialect.style.classify(cell))
            .collect();
        Self {
            line: line.number,
            cells,
            kinds,
        }
    }

    pub(super) fn kind(&self, column: usize) -> Kind {
        self.kinds.get(column).copied().unwrap_or(Kind::Empty)
    }

    /// The number of cells, less empty ones at the end.
    fn reach(&self) -> usize {
        self.kinds
            .iter()
            .rposition(|&kind| kind != Kind::Empty)
            .map_or(0, |last| last + 1)
    }

    fn filled(&self) -> usize {
        self.kinds
            .iter()
            .filter(|&&kind| kind != Kind::Empty)
            .count()
    }

    fn numbers(&self) -> impl Iterator<Item = f64> {
        self.kinds.iter().filter_map(|kind| kind.number())
    }

    /// Whether the first cells differ only in their digits, as `S1` and `S24` do.
    fn is_numbered_like(&self, other: &Self) -> bool {
        let stem = |row: &Self| {
            let name = row.cells.first()?;
            let stem: Vec<_> = name
                .iter()
                .copied()
                .filter(|byte| !byte.is_ascii_digit())
                .collect();
            (stem.len() < name.len()).then_some(stem)
        };
        stem(self).is_some_and(|own| Some(own) == stem(other))
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.cells.iter().map(|cell| number::name(cell))
    }
}

/// What the later rows of the sample look like.
struct Body {
    width: usize,
    /// The width, less columns at the end that are always empty.
    reach: usize,
    is_text: Vec<bool>,
    is_numeric: Vec<bool>,
}

impl Body {
    fn new(rows: &[Row<'_>]) -> Self {
        let later = &rows[rows.len() / 2..];
        let like = |row: &Row<'_>| {
            later
                .iter()
                .filter(|r| r.cells.len() == row.cells.len())
                .count()
        };
        let rank = |row: &&Row<'_>| (row.numbers().next().is_some(), like(row), row.cells.len());
        let width = later
            .iter()
            .max_by_key(rank)
            .map_or(0, |row| row.cells.len());
        let body: Vec<_> = later
            .iter()
            .filter(|row| row.cells.len() == width)
            .collect();
        let votes = |column: usize| {
            let count =
                |test: fn(Kind) -> bool| body.iter().filter(|r| test(r.kind(column))).count();
            let texts = count(|kind| kind == Kind::Text);
            let numbers = count(|kind| kind.number().is_some());
            (texts > numbers, numbers > 0 && numbers >= texts)
        };
        let (is_text, is_numeric) = (0..width).map(votes).unzip();
        let reach = body.iter().map(|row| row.reach()).max().unwrap_or(0);
        Self {
            width,
            reach,
            is_text,
            is_numeric,
        }
    }

    /// Whether a header lacks the cell above the row names, as R writes it.
    fn is_one_short(&self, row: &Row<'_>) -> bool {
        row.reach() + 1 == self.reach && row.cells.len() != self.width
    }

    /// The cells of `row` that stand over numeric columns.
    fn over_numbers<'r>(&'r self, row: &'r Row<'_>) -> impl Iterator<Item = Kind> + 'r {
        let columns = &self.is_numeric[usize::from(self.is_one_short(row))..];
        columns
            .iter()
            .enumerate()
            .filter(|(_, numeric)| **numeric)
            .map(|(at, _)| row.kind(at))
    }

    fn is_solid_data(&self, row: &Row<'_>) -> bool {
        let values = self
            .over_numbers(row)
            .filter(|k| matches!(k, Kind::Number(_) | Kind::Missing));
        let columns = self.over_numbers(row).count();
        row.cells.len() >= self.reach && columns > 0 && 3 * values.count() >= 2 * columns
    }

    fn is_text_header(&self, row: &Row<'_>) -> bool {
        let texts = self
            .over_numbers(row)
            .filter(|&kind| kind == Kind::Text)
            .count();
        let numbers = self.over_numbers(row).filter_map(Kind::number).count();
        let fits = (self.reach.saturating_sub(1)..=self.width).contains(&row.reach());
        fits && texts > numbers && 2 * row.filled() >= self.reach
    }

    fn is_title(&self, row: &Row<'_>) -> bool {
        let is_narrow = row.cells.len() != self.width || row.filled() == 1 && self.reach > 2;
        is_narrow && row.kind(0) == Kind::Text && row.numbers().count() <= 1
    }

    /// Whether a first row that is mostly numbers names the columns, as wavelengths or pandas'
    /// 0, 1, 2 do.
    fn is_numeric_header(
        &self,
        row: &Row<'_>,
        below: &[Row<'_>],
        options: &ReadOptions,
    ) -> Result<bool, Error> {
        let is_asked_for = |name: &str| {
            let mut asked = options
                .own_label_column()
                .into_iter()
                .chain(options.dropped.iter().map(String::as_str));
            !options.transpose && asked.any(|column| column == name)
        };
        let announces = |(at, name): (usize, String)| {
            let recurs = below
                .iter()
                .any(|other| other.cells.get(at) == row.cells.get(at));
            let heads_labels = names::is_label(&name) && name.len() > 1 && !options.transpose;
            row.kind(at) == Kind::Text
                && !recurs
                && (names::is_identifier(&name) || heads_labels || is_asked_for(&name))
        };
        let has_row_names = self.is_text.first() == Some(&true);
        // Above bare numbers, a line that is one short is more likely damaged than a header.
        let has_corner = match row.kind(0) {
            Kind::Empty => is_axis(row, 1) && counts_rows(below) || has_row_names,
            Kind::Text => false,
            _ => has_row_names && self.is_one_short(row),
        };
        if below.is_empty() {
            return Ok(false);
        }
        let named_text = (0..row.cells.len()).filter(|&at| row.kind(at) == Kind::Text);
        let mut named_text = named_text.map(|at| (at, number::name(&row.cells[at])));
        if named_text.any(announces) || has_corner {
            return Ok(true);
        }
        let numbers = row.numbers().count();
        let counts_columns = numbers >= 3
            && row
                .numbers()
                .zip(0..)
                .all(|(value, at)| value == f64::from(at))
            && row.cells.iter().all(|cell| !cell.contains(&b'.'));
        let has_fraction = |row: &Row<'_>| row.numbers().any(|value| value.fract() != 0.0);
        let stands_out = is_axis(row, 10) && !below.iter().any(|row| is_axis(row, 10));
        if counts_columns && (stands_out || below.iter().all(has_fraction)) {
            return Ok(true);
        }
        let has_name = self.over_numbers(row).any(|kind| kind == Kind::Text);
        if has_name && is_axis(row, 3) {
            return Ok(true);
        }
        // Wavelengths and identifiers are distinct whole numbers, unlike the measurements below.
        let distinct: HashSet<_> = row.numbers().map(f64::to_bits).collect();
        let least = row.numbers().fold(f64::INFINITY, f64::min);
        let is_dwarfed = |other: &Row<'_>| other.numbers().all(|value| 10.0 * value.abs() < least);
        let is_unlike =
            numbers >= 3 && below.iter().any(has_fraction) && below.iter().all(is_dwarfed)
                || numbers >= 10 && below.iter().all(has_fraction);
        if stands_out || distinct.len() == numbers && !has_fraction(row) && is_unlike {
            let reason =
                "the numbers are unlike those below, so they may name the columns or be a sample";
            return Err(Error::ambiguous(reason, "--header or --no-header").at_line(row.line));
        }
        Ok(false)
    }
}

/// Whether a row has at least `least` numbers, and they only rise or only fall.
fn is_axis(row: &Row<'_>, least: usize) -> bool {
    let steps = || row.numbers().zip(row.numbers().skip(1));
    row.numbers().count() >= least && (steps().all(|(a, b)| a < b) || steps().all(|(a, b)| a > b))
}

/// Whether the first cells are whole numbers that never repeat.
pub(super) fn counts_rows(rows: &[Row<'_>]) -> bool {
    let firsts = rows
        .iter()
        .map(|row| row.cells.first().and_then(|cell| number::whole(cell)));
    firsts
        .collect::<Option<HashSet<_>>>()
        .is_some_and(|set| set.len() == rows.len())
}

/// Where a table starts and what heads it.
pub(super) struct Layout<'a> {
    /// One name a column, and the line that holds them.
    pub(super) header: Option<(u64, Vec<String>)>,
    /// Lines up to this one are not data.
    pub(super) preamble_end: u64,
    /// The sample's rows of data; there is at least one.
    pub(super) rows: Vec<Row<'a>>,
    pub(super) is_text: Vec<bool>,
}

impl<'a> Layout<'a> {
    /// The number of different cells that the sample has in a column.
    pub(super) fn distinct(&self, column: usize) -> usize {
        let cells: HashSet<_> = self.rows.iter().map(|row| row.cells.get(column)).collect();
        cells.len()
    }

    /// `content` is the `sample` without its blank lines and comments.
    pub(super) fn detect(
        sample: &[Line<'a>],
        content: &[Line<'a>],
        dialect: &Dialect,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut rows: Vec<_> = content.iter().map(|line| Row::new(line, dialect)).collect();
        if rows.is_empty()
            || rows.len() == 1
                && rows[0]
                    .kinds
                    .iter()
                    .all(|k| matches!(k, Kind::Text | Kind::Empty))
        {
            return Err(Error::no_rows());
        }
        let body = Body::new(&rows);
        let (start, has_header) = find_start(&rows, &body, options)?;
        let mut preamble: Vec<_> = rows.drain(..start + usize::from(has_header)).collect();
        let first = rows.first().ok_or_else(Error::no_rows)?.line;
        let mut preamble_end = preamble.last().map_or(0, |row| row.line);
        let header = match options.header {
            _ if has_header => preamble.pop(),
            Some(false) => None,
            _ => commented_header(sample, first, dialect, &body),
        };
        let header = match header {
            Some(row) => Some((row.line, column_names(&row, &body, &rows, options)?)),
            None => None,
        };
        preamble_end = preamble_end.max(header.as_ref().map_or(0, |header| header.0));
        Ok(Self {
            header,
            preamble_end,
            rows,
            is_text: body.is_text,
        })
    }
}

/// The first row that is no title, and whether it is a header.
fn find_start(
    rows: &[Row<'_>],
    body: &Body,
    options: &ReadOptions,
) -> Result<(usize, bool), Error> {
    let data = rows
        .iter()
        .position(|row| body.is_solid_data(row))
        .unwrap_or(rows.len());
    let headers = || (0..data).filter(|&at| body.is_text_header(&rows[at]));
    let complete = headers().find(|&at| rows[at].reach() >= body.reach);
    if let Some(at) = complete.or_else(|| headers().next_back()) {
        return Ok((at, options.header != Some(false)));
    }
    let start = rows
        .iter()
        // A sample that has lost its values looks like a title, but for its name.
        .take_while(|row| body.is_title(row) && !row.is_numbered_like(&rows[rows.len() - 1]))
        .count()
        .min(rows.len() - 1);
    if let Some(above) = start.checked_sub(1).map(|at| &rows[at])
        && above.filled() >= (body.reach / 2).max(3)
        && options.header != Some(false)
    {
        return Err(Error::ambiguous(
            format!(
                "the line has {} cells like a header, but the rows have {}",
                above.reach(),
                body.reach
            ),
            format!(
                "--skip-line {} if it is a title, or --delimiter",
                above.line
            ),
        )
        .at_line(above.line));
    }
    let has_header = match options.header {
        Some(has_header) => has_header,
        None if !body.is_numeric.contains(&true) => rows[start].numbers().next().is_none(),
        None => body.is_numeric_header(&rows[start], &rows[start + 1..], options)?,
    };
    Ok((start, has_header))
}

/// The comment just above the data, if it names every column, as NumPy's `savetxt` writes it.
fn commented_header<'a>(
    sample: &[Line<'a>],
    first: u64,
    dialect: &Dialect,
    body: &Body,
) -> Option<Row<'a>> {
    let above = sample
        .iter()
        .rfind(|line| line.number < first && !line.is_blank())?;
    let row = Row::new(
        &Line {
            text: above.text.strip_prefix(b"#")?,
            ..*above
        },
        dialect,
    );
    (body.reach > 1 && row.reach() == body.reach && body.is_text_header(&row)).then_some(row)
}

fn column_names(
    header: &Row<'_>,
    body: &Body,
    rows: &[Row<'_>],
    options: &ReadOptions,
) -> Result<Vec<String>, Error> {
    let is_one_short = body.is_one_short(header);
    let has_row_names = options
        .row_names
        .unwrap_or_else(|| body.is_text[0] || counts_rows(rows));
    let cells = header.reach();
    if is_one_short && !has_row_names || cells > body.width || header.cells.len() + 1 < body.reach {
        let reason = format!(
            "the header has {cells} cells, but the rows have {}",
            body.reach
        );
        let error = match is_one_short {
            true => Error::ambiguous(reason, "--row-names if the first column names the rows"),
            false => Error::malformed(reason),
        };
        return Err(error.at_line(header.line));
    }
    let mut names: Vec<_> = is_one_short
        .then(String::new)
        .into_iter()
        .chain(header.names())
        .collect();
    names.resize(body.width, String::new());
    Ok(names)
}
