//! Gene expression with a preamble: the Broad Institute's GCT, and GEO's series matrix.

use std::collections::HashMap;

use super::declared::{Declared, Heading};
use crate::read::dialect::Dialect;
use crate::read::lines::{Line, Lines};
use crate::read::number;
use crate::read::roles::Role;
use crate::{Delimiter, Error};

/// The cells of a short line, which a spreadsheet may have padded or quoted.
fn fields<'a>(line: &Line<'a>) -> impl Iterator<Item = &'a [u8]> {
    line.text
        .split(|byte| b"\t ,;\"".contains(byte))
        .filter(|field| !field.is_empty())
}

/// `#1.2` and the numbers of genes and samples; or `#1.3`, and also the numbers of columns that
/// describe the genes and of rows that describe the samples.
pub(super) fn gct(lines: &mut Lines) -> Result<Option<Declared>, Error> {
    let is_version = |line: &Line<'_>| fields(line).eq([b"#1.2"]) || fields(line).eq([b"#1.3"]);
    let Some(version) = lines.next_if(is_version)?.map(|line| line.number) else {
        return Ok(None);
    };
    let size = |field| usize::try_from(number::whole(field)?).ok();
    let sizes = lines
        .next_if(|_| true)?
        .and_then(|line| fields(&line).map(size).collect::<Option<Vec<_>>>());
    let (genes, samples, columns, annotation_rows) = match sizes.as_deref() {
        Some(&[genes, samples]) => (genes, samples, 1, 0),
        Some(&[genes, samples, columns, rows]) if samples < usize::MAX => {
            (genes, samples, columns, rows)
        }
        _ => return Err(Error::malformed("a GCT file has its size here").at_line(version + 1)),
    };
    Ok(Some(Declared {
        heading: Heading::FirstLine,
        columns: vec![
            (Role::Name, 1),
            (Role::Annotation, columns),
            (Role::Feature, samples),
            (Role::Empty, 0),
        ],
        rows: Some(genes),
        annotation_rows,
        has_no_comments: true,
        has_features_in_rows: true,
        ..Declared::default()
    }))
}

/// Lines `!Series_…` and `!Sample_…`, the latter with a cell for each sample, and then the table
/// between two marks. Characteristics are `key: value`, and one line may mix several keys.
pub(super) fn series_matrix(lines: &mut Lines) -> Result<Option<Declared>, Error> {
    if !lines.sample()?.first().is_some_and(|line| {
        line.text.starts_with(b"!Series_") || line.text.starts_with(b"!Sample_")
    }) {
        return Ok(None);
    }
    let (mut annotations, mut places) = (Vec::<Vec<String>>::new(), HashMap::new());
    let (mut samples, mut has_marks) = (None, false);
    while let Some(line) =
        lines.next_if(|line| !has_marks && (line.is_blank() || line.text.starts_with(b"!")))?
    {
        has_marks = line.text.starts_with(b"!series_matrix_table_begin");
        let cells = Dialect::plain(Delimiter::Tab).names(&line);
        let Some(field) = cells[0].strip_prefix("!Sample_") else {
            continue;
        };
        if *samples.get_or_insert(cells.len() - 1) != cells.len() - 1 {
            return Err(Error::malformed(
                "the line has another number of samples than those above",
            )
            .at_line(line.number));
        }
        for (at, cell) in cells
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, cell)| !cell.is_empty())
        {
            let (key, value) = match field
                .strip_prefix("characteristics_")
                .zip(cell.split_once(':'))
            {
                Some(("ch1", (key, value))) => (key.trim().to_owned(), value.trim()),
                Some((channel, (key, value))) => {
                    (format!("{}:{channel}", key.trim()), value.trim())
                }
                None => (field.to_owned(), &**cell),
            };
            let place = *places.entry(key.clone()).or_insert(annotations.len());
            if place == annotations.len() {
                // Free text with colons would make a row for every sample.
                if place >= MOST_KEYS {
                    places.remove(&key);
                    continue;
                }
                annotations.push(vec![String::new(); cells.len()]);
                annotations[place][0] = key;
            }
            let held = &mut annotations[place][at];
            *held += if held.is_empty() { "" } else { "; " };
            *held += value;
        }
    }
    // The characteristics are what a user looks for.
    annotations.sort_by_key(|cells| cells[0].contains('_') || cells[0] == "title");
    Ok(Some(Declared {
        heading: Heading::FirstLine,
        columns: vec![
            (Role::Name, 1),
            (Role::Feature, samples.unwrap_or(usize::MAX)),
        ],
        annotations,
        end: has_marks.then_some("!series_matrix_table_end"),
        has_no_comments: true,
        has_features_in_rows: true,
        ..Declared::default()
    }))
}

const MOST_KEYS: usize = 1000;
