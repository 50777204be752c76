//! Reading a label file into cells, whichever way round it was written.

use std::collections::{HashMap, HashSet};

use crate::read::input::{Content, Input};
use crate::read::lines::Lines;
use crate::read::npy::Header;
use crate::read::number::{self, Style};
use crate::read::table::{Dialect, declared_delimiter};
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
}

/// A label file as text, with one sample in each row. Its first row may be a header.
pub(super) struct Sheet {
    pub(super) entries: Vec<Entry>,
    pub(super) width: usize,
    pub(super) style: Style,
}

impl Sheet {
    pub(super) fn read(
        mut input: Input,
        data: &Dataset,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let (mut entries, style) = match input.content {
            Content::Text => text_entries(Lines::new(input.reader, &[]), data, options)?,
            Content::Npy => {
                let total = input.len();
                let header = Header::read(&mut input.reader, total)?;
                if header.shape.iter().filter(|&&len| len != 1).count() > 1 {
                    let reason =
                        format!("the labels have shape {:?}, not one a sample", header.shape);
                    return Err(Error::labels(reason));
                }
                let texts = header.read_texts(&mut input.reader)?.into_iter();
                (
                    texts
                        .map(|text| Entry {
                            line: None,
                            cells: vec![text],
                        })
                        .collect(),
                    Style::PLAIN,
                )
            }
            Content::Zip => return Err(Error::labels("labels must be text or an .npy array")),
        };
        let mut width = entries
            .iter()
            .map(|entry| entry.cells.len())
            .max()
            .unwrap_or(0);
        let is_transposed =
            width > entries.len() && width >= data.rows() && entries.len() < data.rows();
        if entries.len() == 1 && data.rows() > 1 || is_transposed {
            let column = |at| Entry {
                line: None,
                cells: entries.iter().map(|e| e.cell(at).into()).collect(),
            };
            (entries, width) = ((0..width).map(column).collect(), entries.len());
        }
        if let Some(column) = &options.label_column {
            let titles = count_titles(&entries, column, data);
            entries.drain(..titles);
        }
        // R leaves out the header cell above the row names.
        if let [header, second, ..] = &mut entries[..]
            && header.cells.len() + 1 == width
            && second.cells.len() == width
        {
            header.cells.insert(0, String::new());
        }
        if entries.is_empty() {
            return Err(Error::labels("there are no labels"));
        }
        let mut sheet = Self {
            entries,
            width,
            style,
        };
        if let Some(row_names) = data.row_names() {
            sheet.adopt_case(row_names);
        }
        Ok(sheet)
    }

    /// Respells the samples' names as the data has them, where only the case differs.
    fn adopt_case(&mut self, row_names: &[String]) {
        let spellings: HashMap<_, _> = row_names
            .iter()
            .map(|name| (name.to_lowercase(), name))
            .collect();
        let folded = |column: usize| {
            self.entries
                .iter()
                .map(move |entry| entry.cell(column).to_lowercase())
        };
        let has_all = |&column: &usize| {
            let cells: HashSet<_> = folded(column).collect();
            cells.len() == self.entries.len() && spellings.keys().all(|name| cells.contains(name))
        };
        let Some(column) = (0..self.width)
            .find(has_all)
            .filter(|_| spellings.len() == row_names.len())
        else {
            return;
        };
        for cell in self
            .entries
            .iter_mut()
            .filter_map(|entry| entry.cells.get_mut(column))
        {
            if let Some(&name) = spellings.get(&cell.to_lowercase()) {
                cell.clone_from(name);
            }
        }
    }
}

/// The rows above the header, which is the only one to hold the name of the label column, and has
/// a row for every sample below it.
fn count_titles(entries: &[Entry], column: &str, data: &Dataset) -> usize {
    let is_name = |cell: &String| cell.eq_ignore_ascii_case(column.trim());
    let mut headers = (0..entries.len()).filter(|&at| entries[at].cells.iter().any(is_name));
    match (headers.next(), headers.next()) {
        (Some(at), None)
            if column.parse::<usize>().is_err() && at + data.rows() < entries.len() =>
        {
            at
        }
        _ => 0,
    }
}

fn text_entries(
    mut lines: Lines,
    data: &Dataset,
    options: &ReadOptions,
) -> Result<(Vec<Entry>, Style), Error> {
    let mut sample = lines.sample()?;
    sample.retain(|line| !line.is_blank() && !line.is_comment());
    let own = ReadOptions {
        decimal: options.decimal,
        ..ReadOptions::new()
    };
    let mut dialect = Dialect::detect(&sample, &own)?;
    // "acute myeloid" on a line of its own is one label; names, unlike labels, never repeat.
    let firsts: HashSet<_> = sample
        .iter()
        .map(|line| dialect.cells(line).next())
        .collect();
    let widths: HashSet<_> = sample
        .iter()
        .skip(1)
        .map(|line| dialect.cells(line).count())
        .collect();
    let lasts = sample.iter().filter_map(|line| dialect.cells(line).last());
    let lasts: HashSet<_> = lasts.map(|cell| number::name(&cell)).collect();
    let known = data.row_names().unwrap_or_default().iter();
    let ends_in_names = 2 * known.filter(|&name| lasts.contains(name)).count() > sample.len();
    let has_names = (firsts.len() == sample.len() || ends_in_names) && widths.len() <= 1;
    if dialect.delimiter == Delimiter::Whitespace && sample.len() > 2 && !has_names {
        dialect.delimiter = Delimiter::Tab;
    }
    if options.decimal == Some(Decimal::Comma) && dialect.delimiter == Delimiter::Comma {
        dialect.delimiter = Delimiter::Semicolon;
    }
    let mut entries = Vec::new();
    loop {
        let block = lines.block(usize::MAX, &mut Account::default())?;
        if block.is_empty() {
            return Ok((entries, dialect.style));
        }
        for line in block
            .iter()
            .filter(|line| !line.is_blank() && !line.is_comment())
        {
            let mut cells: Vec<_> = dialect
                .cells(line)
                .map(|cell| number::name(&cell))
                .collect();
            cells.truncate(
                cells
                    .iter()
                    .rposition(|cell| !cell.is_empty())
                    .map_or(0, |at| at + 1),
            );
            if declared_delimiter(line).is_none() {
                entries.push(Entry {
                    line: Some(line.number),
                    cells,
                });
            }
        }
    }
}
