//! Reading a label file into cells, whichever way round it was written.

use std::collections::HashSet;

use super::cls;
use crate::read::container::Container;
use crate::read::dialect::{Dialect, take_delimiter};
use crate::read::input::Input;
use crate::read::lines::{Line, Lines};
use crate::read::npy::Header;
use crate::read::number::{self, Style};
use crate::read::sample;
use crate::{Account, Dataset, Decimal, Delimiter, Error, ReadOptions};

/// One row of a label file.
pub(super) struct Entry {
    pub(super) line: Option<u64>,
    pub(super) cells: Vec<String>,
}

impl Entry {
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub(super) fn is_blank(&self) -> bool {
        self.cells.iter().all(String::is_empty)
    }
}

/// A label file as text, with one sample in each row. Its first row is not blank.
pub(super) struct Sheet {
    pub(super) entries: Vec<Entry>,
    pub(super) width: usize,
    pub(super) style: Style,
    /// Whether the first row is a header, if the format says.
    pub(super) has_header: Option<bool>,
}

impl Sheet {
    /// `own` are the options for this file, and `options` those for the data.
    pub(super) fn read(
        input: Input,
        data: &Dataset,
        own: &ReadOptions,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let sheet = match Container::open(input, own, &mut Account::default())? {
            Container::Text(mut lines) => match cls::read(&mut lines)? {
                Some(rows) => Self::of(rows, true),
                None => {
                    let dialect = dialect(&mut lines, data, options)?;
                    Self::of_lines(lines, dialect, data, options)?
                }
            },
            #[cfg(feature = "excel")]
            Container::Sheet(lines) => {
                Self::of_lines(lines, Dialect::plain(Delimiter::Tab), data, options)?
            }
            #[cfg(feature = "parquet")]
            Container::Parquet(input) => Self::of(crate::read::parquet::cells(input)?, true),
            Container::Npy(mut input) => {
                let total = input.len();
                let header = Header::read(&mut input.reader, total)?;
                if header.shape.iter().filter(|&&len| len != 1).count() > 1 {
                    return Err(Error::labels(format!(
                        "the labels have shape {:?}, not one a sample",
                        header.shape
                    )));
                }
                let texts = header.read_texts(&mut input.reader)?;
                Self::of(texts.into_iter().map(|text| vec![text]).collect(), false)
            }
            Container::Npz(_) => {
                return Err(Error::labels("labels must be a table or an .npy array"));
            }
        };
        match sheet.entries.is_empty() || sheet.width == 0 {
            true => Err(Error::labels("there are no labels")),
            false => Ok(sheet),
        }
    }

    fn of(rows: Vec<Vec<String>>, has_header: bool) -> Self {
        Self {
            width: rows.first().map_or(0, Vec::len),
            entries: rows
                .into_iter()
                .map(|cells| Entry { line: None, cells })
                .collect(),
            style: Style::PLAIN,
            has_header: Some(has_header),
        }
    }

    fn of_lines(
        mut lines: Lines,
        dialect: Dialect,
        data: &Dataset,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut entries = Vec::new();
        while let Some(line) = lines.next_if(|_| true)? {
            let mut cells = dialect.names(&line);
            cells.truncate(
                cells
                    .iter()
                    .rposition(|cell| !cell.is_empty())
                    .map_or(0, |at| at + 1),
            );
            // Empty quotes are a missing label, even on the last line.
            cells.resize(
                cells.len().max(usize::from(line.text == b"\"\"")),
                String::new(),
            );
            let is_ruled = line.is_blank() && !line.is_bare();
            if !is_ruled && !line.text.starts_with(b"#q2:") {
                entries.push((
                    line.is_marked(),
                    line.is_remark(),
                    Entry {
                        line: Some(line.number),
                        cells,
                    },
                ));
            }
        }
        // A marked line is a comment unless it is as wide as the others, as `#SampleID` is.
        let plain = entries
            .iter()
            .filter(|entry| !entry.0)
            .map(|entry| entry.2.cells.len())
            .max()
            .unwrap_or(0);
        let top = entries
            .iter()
            .take_while(|entry| entry.0 || entry.2.is_blank())
            .count();
        let is_kept = |(at, (is_marked, is_remark, entry)): &(usize, (bool, bool, Entry))| {
            !is_marked
                || entry.cells.len() >= plain
                    && (!is_remark
                        || plain > 1
                            && at + 1 == top
                            && entry.cells.len() == plain
                            && entry.cells[0] != "#")
        };
        let mut entries: Vec<_> = entries
            .into_iter()
            .enumerate()
            .filter(is_kept)
            .map(|(_, entry)| entry.2)
            .collect();
        entries.truncate(
            entries
                .iter()
                .rposition(|entry| !entry.cells.is_empty())
                .map_or(0, |last| last + 1),
        );
        entries.drain(..entries.iter().take_while(|entry| entry.is_blank()).count());

        let mut width = entries
            .iter()
            .map(|entry| entry.cells.len())
            .max()
            .unwrap_or(0);
        // A sheet that labels only some of the samples is still no row of labels.
        let filled = entries.iter().filter(|entry| !entry.is_blank()).count();
        if filled == 1 && data.rows() > 1
            || width > filled && width >= data.rows() && filled < data.rows()
        {
            entries.retain(|entry| !entry.is_blank());
            let column = |at| Entry {
                line: None,
                cells: entries.iter().map(|entry| entry.cell(at).into()).collect(),
            };
            (entries, width) = ((0..width).map(column).collect(), entries.len());
        }
        if let Some(column) = &options.label_column {
            entries.drain(..count_titles(&entries, column, data));
        }
        // R leaves out the header cell above the row names.
        if let [header, second, ..] = &mut entries[..]
            && header.cells.len() + 1 == width
            && second.cells.len() == width
            && !data.row_names().is_some_and(|names| {
                header
                    .cells
                    .first()
                    .is_some_and(|name| names.contains(name))
            })
        {
            header.cells.insert(0, String::new());
        }
        Ok(Self {
            entries,
            width,
            style: dialect.style,
            has_header: None,
        })
    }
}

/// The rows above the header, which is the only one to hold the name of the label column, and has
/// a row for most samples below it.
fn count_titles(entries: &[Entry], column: &str, data: &Dataset) -> usize {
    let is_name = |cell: &String| cell.eq_ignore_ascii_case(column.trim());
    let mut headers = (0..entries.len()).filter(|&at| entries[at].cells.iter().any(is_name));
    let names_a_sample = |at: usize| {
        data.row_names()
            .is_some_and(|names| entries[at].cells.iter().any(|cell| names.contains(cell)))
    };
    match (headers.next(), headers.next()) {
        (Some(at), None)
            if column.parse::<usize>().is_err()
                && at + data.rows() / 2 < entries.len()
                && !names_a_sample(at) =>
        {
            at
        }
        _ => 0,
    }
}

fn dialect(lines: &mut Lines, data: &Dataset, options: &ReadOptions) -> Result<Dialect, Error> {
    let declared = take_delimiter(lines)?;
    lines.has_quotes = true;
    let sample = sample::content(&lines.sample()?);
    // Where all is text, a tab is never part of a name or a label.
    let has_tabs = !sample.is_empty() && sample.iter().all(|line| line.text.contains(&b'\t'));
    let mut dialect = Dialect::detect(
        &sample,
        declared.or(has_tabs.then_some(Delimiter::Tab)),
        options.decimal,
    )?;
    // "acute myeloid" on a line of its own is one label; names, unlike labels, never repeat.
    let cell = |line: &Line<'_>, is_first: bool| {
        let mut cells = dialect.cells(line).map(|cell| number::name(&cell.text));
        if is_first { cells.next() } else { cells.last() }
    };
    let [firsts, lasts] = [true, false].map(|is_first| {
        HashSet::<_>::from_iter(sample.iter().filter_map(|line| cell(line, is_first)))
    });
    let widths: HashSet<_> = sample
        .iter()
        .skip(1)
        .map(|line| dialect.cells(line).count())
        .collect();
    let known = data.row_names().unwrap_or_default().iter();
    let ends_in_names = 2 * known.filter(|&name| lasts.contains(name)).count() > sample.len();
    let has_names = (firsts.len() == sample.len() || ends_in_names) && widths.len() <= 1;
    if dialect.delimiter == Delimiter::Whitespace && sample.len() > 2 && !has_names {
        dialect.delimiter = Delimiter::Tab;
    }
    if options.decimal == Some(Decimal::Comma) && dialect.delimiter == Delimiter::Comma {
        dialect.delimiter = Delimiter::Semicolon;
    }
    Ok(dialect)
}
