//! Telling the delimiter and the decimal mark from the first lines.

use super::cells::Cells;
use crate::read::lines::Line;
use crate::read::number::{self, Kind, Style};
use crate::{Decimal, Delimiter, Error, ReadOptions};

#[derive(Clone, Copy, Debug)]
pub(in crate::read) struct Dialect {
    pub(in crate::read) delimiter: Delimiter,
    pub(in crate::read) style: Style,
}

impl Dialect {
    /// `lines` are neither blank nor comments.
    pub(in crate::read) fn detect(
        lines: &[Line<'_>],
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let declared = lines.first().and_then(declared_delimiter);
        let delimiter = options
            .delimiter
            .or(declared)
            .unwrap_or_else(|| delimiter(lines));
        let style = match options.decimal {
            Some(decimal) => Style {
                decimal,
                grouped: true,
            },
            None => style(lines, delimiter)?,
        };
        Ok(Self { delimiter, style })
    }

    pub(in crate::read) fn cells<'a>(&self, line: &Line<'a>) -> Cells<'a> {
        Cells::new(line.text, self.delimiter)
    }

    pub(super) fn format_name(&self) -> &'static str {
        match self.delimiter {
            Delimiter::Comma => "CSV",
            Delimiter::Semicolon => "CSV with semicolons",
            Delimiter::Tab => "TSV",
            Delimiter::Pipe => "table with pipes",
            Delimiter::Whitespace => "whitespace table",
        }
    }
}

/// Excel's `sep=;` line.
pub(in crate::read) fn declared_delimiter(line: &Line<'_>) -> Option<Delimiter> {
    let declared = line.text.strip_prefix(b"sep=")?.get(..1)?;
    std::str::from_utf8(declared).ok()?.parse().ok()
}

/// The start of a line, which says as much about its dialect as the whole.
fn start<'a>(line: &Line<'a>) -> &'a [u8] {
    &line.text[..line.text.len().min(4096)]
}

fn as_number(cell: &[u8], decimal: Decimal, grouped: bool) -> Option<f64> {
    Style { decimal, grouped }.classify(cell).number()
}

/// How much is left as text, not numbers, when lines are cut at a delimiter.
#[derive(Clone, Copy, Default)]
struct Leftover {
    cells: usize,
    bytes: usize,
}

impl Leftover {
    /// `None` if the delimiter cuts under half of the lines.
    fn of(lines: &[Line<'_>], delimiter: Delimiter) -> Option<Self> {
        let (mut left, mut cut) = (Self::default(), 0);
        for line in lines {
            cut += usize::from(Cells::new(start(line), delimiter).nth(1).is_some());
            for cell in Cells::new(start(line), delimiter) {
                let is_value = Style::PLAIN.classify(&cell) != Kind::Text
                    || as_number(&cell, Decimal::Comma, true).is_some();
                if !is_value {
                    left.cells += 1;
                    left.bytes += cell.len();
                }
            }
        }
        (2 * cut >= lines.len()).then_some(left)
    }
}

/// The delimiter that turns most of the file into numbers.
fn delimiter(lines: &[Line<'_>]) -> Delimiter {
    // Titles and headers come first, and say little.
    let lines = &lines[lines.len() / 2..];
    let scored = |delimiter| Some((delimiter, Leftover::of(lines, delimiter)?));
    let marks = [
        Delimiter::Tab,
        Delimiter::Semicolon,
        Delimiter::Comma,
        Delimiter::Pipe,
    ];
    let best = marks
        .into_iter()
        .filter_map(scored)
        .min_by_key(|(_, left)| left.bytes);
    match (best, scored(Delimiter::Whitespace)) {
        // Names have spaces in them, so whitespace must win on both counts.
        (Some((_, marked)), Some((spaces, left)))
            if left.cells < marked.cells && left.bytes < marked.bytes =>
        {
            spaces
        }
        (Some((delimiter, _)), _) | (None, Some((delimiter, _))) => delimiter,
        (None, None) => Delimiter::Comma,
    }
}

/// The decimal mark that more cells need. If none needs either, 1,234 and 1.234 are in doubt.
fn style(lines: &[Line<'_>], delimiter: Delimiter) -> Result<Style, Error> {
    let (mut points, mut commas, mut bare) = (0, 0, 0);
    let mut in_doubt = Vec::new();
    for line in lines {
        for cell in Cells::new(start(line), delimiter) {
            match [Decimal::Point, Decimal::Comma].map(|mark| as_number(&cell, mark, true)) {
                [Some(_), None] => points += 1,
                [None, Some(_)] => commas += 1,
                [Some(a), Some(b)] if a == b => bare += 1,
                [Some(_), Some(_)] => in_doubt.push((line.number, number::name(&cell))),
                [None, None] => {}
            }
        }
    }
    let usual = if delimiter == Delimiter::Semicolon {
        Decimal::Comma
    } else {
        Decimal::Point
    };
    if points + commas > 0 {
        let decimal = if commas > points {
            Decimal::Comma
        } else {
            Decimal::Point
        };
        // Grouping is believed only where the file shows both marks in one number.
        let both = |cell: &[u8]| {
            cell.contains(&b',')
                && cell.contains(&b'.')
                && as_number(cell, decimal, false).is_some()
        };
        let mut cells = lines
            .iter()
            .flat_map(|line| Cells::new(start(line), delimiter));
        return Ok(Style {
            decimal,
            grouped: cells.any(|cell| both(&cell)),
        });
    }
    let mark = |text: &str| {
        if text.contains(',') {
            Decimal::Comma
        } else {
            Decimal::Point
        }
    };
    match in_doubt.iter().find(|(_, text)| mark(text) != usual) {
        None if in_doubt.is_empty() => Ok(Style::PLAIN),
        None => Ok(Style {
            decimal: usual,
            grouped: false,
        }),
        // With no number under a thousand beside them, the points are decimal points.
        Some(_) if usual == Decimal::Comma && bare == 0 => Ok(Style::PLAIN),
        Some((line, text)) => Err(Error::ambiguous(
            format!("the mark in {text:?} may be a decimal mark or may group thousands"),
            "--decimal point or --decimal comma",
        )
        .at_line(*line)),
    }
}
