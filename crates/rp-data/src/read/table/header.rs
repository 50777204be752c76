//! Telling titles, header and rows apart in the first lines.

use super::shape::Shape;
use crate::read::dialect::Dialect;
use crate::read::lines::Line;
use crate::read::names;
use crate::read::number::Kind;
use crate::read::sample::{Column, Row};
use crate::{Error, ReadOptions, Setting};

/// Takes the titles and the header off the front of `rows`, and gives the header.
pub(super) fn take<'a>(
    rows: &mut Vec<Row<'a>>,
    shape: &Shape,
    dialect: &Dialect,
    options: &ReadOptions,
) -> Result<Option<Row<'a>>, Error> {
    if matches!(&rows[..], [only] if only.numbers.len() == 0) {
        return Err(Error::no_rows());
    }
    let text = text_header(rows, shape);
    let is_title = |&at: &usize| is_title(&rows[at], &rows[at + 1..], shape);
    let titles = (0..rows.len() - 1).take_while(is_title);
    let start = text.unwrap_or_else(|| titles.count());
    let above = rows.drain(..start).next_back();
    if options.header == Some(false) {
        return Ok(None);
    } else if text.is_some() {
        return Ok(Some(rows.remove(0)));
    }
    let is_full = |row: &&Row<'_>| !row.line.is_marked() && row.filled >= (shape.reach / 2).max(3);
    if let Some(Row { line, reach, .. }) = above.as_ref().filter(is_full) {
        let width = shape.reach;
        let reason = format!("the line has {reach} cells like a header, but the rows have {width}");
        let error = Error::ambiguous(reason).at_line(line.number);
        return Err(error.hint([Setting::SkipLine(line.number)], "if it is a title"));
    }
    let (row, comment) = (
        &rows[0],
        above.and_then(|row| commented(row.line, shape, dialect)),
    );
    let wanted = row.columns().filter(|&at| options.wants(&row.name(at)));
    match is_header(row, &rows[1..], shape, options) {
        Some(true) => {}
        _ if comment.is_some() => return Ok(comment),
        _ if options.header.is_some() => {}
        Some(false) => return Ok(None),
        None if wanted.count() > row.cells.len() / 2 => {}
        None => {
            return Err(Error::ambiguous("the line is unlike those below")
                .at_line(row.line.number)
                .hint([Setting::Header(true)], "if it names the columns")
                .hint([Setting::Header(false)], "if it is a row"));
        }
    }
    Ok(Some(rows.remove(0)))
}

/// The line above the data that has text over the columns of numbers.
fn text_header(rows: &[Row<'_>], shape: &Shape) -> Option<usize> {
    let top = rows.iter().take_while(|row| !shape.is_data(row)).count();
    let is_text = |&at: &usize| !rows[at].line.is_marked() && shape.is_text_header(&rows[at]);
    let mut texts = (0..top).filter(is_text);
    // A title may be one cell short, as R's header is, but no header follows a header.
    let is_header = |row: &Row<'_>| shape.is_text[0] && is_corner(row) && row.numbers.len() > 0;
    let is_last =
        |&at: &usize| rows[at].cells[0].is_quoted || !rows.get(at + 1).is_some_and(is_header);
    let complete = texts.clone().find(|&at| rows[at].reach >= shape.reach);
    complete.or(texts.next_back().filter(is_last))
}

/// A comment that names every column, as NumPy's `savetxt` writes it.
fn commented<'a>(line: Line<'a>, shape: &Shape, dialect: &Dialect) -> Option<Row<'a>> {
    // The mark may itself head the row names.
    let whole = shape.is_text[0].then_some(line.text);
    let texts = line.text.strip_prefix(b"#").into_iter().chain(whole);
    let mut rows = texts.map(|text| Row::new(Line { text, ..line }, dialect));
    let may = line.is_marked() && shape.reach > 1;
    rows.find(|row| may && row.reach == shape.reach && shape.is_text_header(row))
}

fn is_corner(row: &Row<'_>) -> bool {
    row.kind(0) == Kind::Empty || names::is_identifier(&row.name(0))
}

/// Whether the first cell is blank here, and in no row below.
fn is_only_blank(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    row.kind(0) == Kind::Empty && below.iter().all(|row| row.kind(0) != Kind::Empty)
}

/// If the later rows' names differ only in their digits, as `S1` and `S24` do, whether this row's
/// name is like them.
fn is_named_alike(row: &Row<'_>, below: &[Row<'_>]) -> Option<bool> {
    let stem = |row: &Row<'_>| {
        let stem = row.name(0).replace(|c: char| c.is_ascii_digit(), "");
        (row.kind(0) == Kind::Text && stem != row.name(0)).then_some(stem)
    };
    let mut stems = below[below.len() / 2..].iter().map(stem);
    let common = stems.next().filter(Option::is_some)?;
    stems
        .all(|stem| stem == common)
        .then(|| stem(row) == common)
}

fn is_title(row: &Row<'_>, below: &[Row<'_>], shape: &Shape) -> bool {
    let is_text = row.kind(0) == Kind::Text && row.numbers.len() <= 1;
    // A sample that has lost its values looks like a title, but for its name.
    let is_alike = is_named_alike(row, below);
    if row.line.is_remark() && row.text(0) == b"#" && !shape.is_text[0] {
        true
    } else if !shape.spans(row) {
        let is_r_header = shape.is_text[0] && shape.is_one_short(row) && !row.line.is_remark();
        (is_text || row.line.is_marked() && !is_r_header) && is_alike != Some(true)
    } else if row.filled == 1 && shape.is_text[0] {
        is_text && (is_alike == Some(false) || below.iter().any(is_corner))
    } else {
        is_text
            && (row.filled == 1 && shape.reach > 2 || row.line.is_marked() && !shape.is_data(row))
    }
}

/// Whether a first line of numbers names the columns, as wavelengths or pandas' 0, 1, 2 do. `None`
/// says that both readings are plausible.
fn is_header(
    row: &Row<'_>,
    below: &[Row<'_>],
    shape: &Shape,
    options: &ReadOptions,
) -> Option<bool> {
    let (numbers, is_short) = (&row.numbers, shape.is_one_short(row));
    if below.is_empty() || numbers.len() == 0 {
        return Some(!below.is_empty() && !shape.is_numeric.contains(&true));
    }
    let numeric = || row.columns().filter(|&at| row.kind(at).is_number());
    let texts = || row.columns().filter(|&at| row.kind(at) == Kind::Text);
    let is_announced = |at: usize| {
        let name = row.name(at);
        let mut asked = options.dropped.iter().chain(&options.label_column);
        let heads_labels = names::is_label(&name) || asked.any(|column| *column == name);
        let recurs = below.iter().any(|other| other.text(at) == row.text(at));
        names::is_identifier(&name) || heads_labels && !recurs && !options.transpose
    };
    let is_quoted = numeric().all(|at| Column(std::slice::from_ref(row), at).is_quoted())
        && numeric().any(|at| Column(below, at + usize::from(is_short)).is_bare());
    let has_corner = is_only_blank(row, below) || is_short && row.kind(0) != Kind::Text;
    // No row is written like these.
    if is_quoted || has_corner && shape.is_text[0] || texts().any(is_announced) {
        return Some(true);
    }
    let is_alike = is_named_alike(row, below);
    if is_short || is_alike == Some(true) {
        return Some(false);
    }
    // Names seldom repeat, but those of tables set side by side do, and so may a rounded axis.
    if !numbers.are_distinct() {
        let is_indexed = row.kind(0) == Kind::Empty && Column(below, 0).numbers().are_a_run(3);
        let rises = numbers.0.is_sorted() && numbers.0.first() < numbers.0.last();
        return (is_indexed || !(rises && is_far(row, below))).then_some(is_indexed);
    }

    // A row is only unlikely to have a name among its numbers, or numbers unlike the others. So one
    // such sign leaves the matter open, and it takes two to settle it.
    let is_name = |at| shape.is_numeric.get(at) == Some(&true) && !row.text(at)[0].is_ascii_digit();
    let (count, has_name) = (numbers.len(), texts().any(is_name));
    if row.kind(0) != Kind::Empty && row.filled < row.reach {
        return (!has_name).then_some(false);
    }
    let is_whole = |row: &Row<'_>| row.numbers.len() > 0 && row.numbers.are_whole();
    let has_fractions = !below.iter().any(is_whole);
    let is_ordered = |row: &&Row<'_>| row.numbers.are_monotone(count.min(8));
    let is_only_order = 2 * below.iter().filter(is_ordered).count() < below.len();
    let are_digits = numeric().all(|at| row.text(at).iter().all(u8::is_ascii_digit));
    let is_counter =
        are_digits && numbers.are_a_run(1) && numbers.0[0] == 0.0 && numbers.0.is_sorted();
    let is_unlike = numbers.are_an_axis() && is_only_order
        || count >= 3 && are_digits && has_fractions
        || is_far(row, below);
    let index = Column(below, 0).numbers();
    let is_index = index.are_a_run(3)
        || index.are_an_axis()
        || has_fractions && index.are_whole() && index.are_distinct();
    // How often a row drawn from these columns would be this one.
    let share = |at| {
        (0.5 + below
            .iter()
            .filter(|other| other.kind(at) == row.kind(at))
            .count() as f64)
            / below.len() as f64
    };
    let is_rare = count >= 5 || numeric().map(share).product::<f64>() < 1e-3;
    let has_odd_name = is_alike == Some(false);
    let is_sure = is_counter
        && (has_corner || has_name || count >= 2 && has_fractions || is_rare && is_only_order)
        || is_unlike
            && (has_corner || has_name || has_odd_name && numbers.are_monotone(4) && is_only_order)
        || has_corner && is_index && row.filled + 1 == row.reach
        || has_name && numbers.are_monotone(3);
    let are_runs = below.iter().all(|row| row.numbers.are_a_run(1));
    let is_odd = is_counter && (count >= 3 || count == 2 && is_rare) && !are_runs
        || is_counter && shape.reach == 1 && has_fractions
        || has_odd_name && are_digits && (count >= 3 || count == 2 && is_counter);
    (is_sure || !(has_corner || has_name || is_unlike || is_odd)).then_some(is_sure)
}

/// Whether most of a row's numbers lie far from all those below them.
fn is_far(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    let is_outside = |at: usize| {
        let (value, column) = (row.kind(at).number()?, Column(below, at).numbers());
        let (least, most) = column.range();
        // A few rows say little about a column's spread, and there its size stands in.
        let margin = match column.len() {
            0 => return None,
            _ if row.text(at).contains(&b'e') => f64::INFINITY,
            1..8 => 10.0 * least.abs().max(most.abs()).max(1.0),
            _ => 3.0 * (most - least),
        };
        Some(value < least - margin || value > most + margin)
    };
    let outside: Vec<_> = row.columns().filter_map(is_outside).collect();
    outside.len() >= 2 && 2 * outside.iter().filter(|&&is| is).count() > outside.len()
}

/// Refuses a second line of names under the header, such as wavenumbers under wavelengths.
pub(super) fn refuse_second(
    header: &Row<'_>,
    rows: &[Row<'_>],
    shape: &Shape,
    options: &ReadOptions,
) -> Result<(), Error> {
    let [row, below @ ..] = rows else {
        return Ok(());
    };
    let is_numeric = 2 * header.numbers.len() > header.filled;
    let is_axis = row.numbers.are_an_axis() || is_numeric && row.numbers.are_monotone(3);
    let is_text = shape.is_text_header(row) && row.numbers.len() == 0;
    // In a transposed table the line may be the labels, or be dropped.
    let mut asked = options.dropped.iter().chain(&options.label_column);
    let is_asked = asked.any(|name| *name == row.name(0) || name == "1");
    if options.transpose && row.kind(0).is_text() && (is_text || is_asked) {
        return Ok(());
    }
    // A second level of names has no fractions; a row that has lost its name may.
    let may_be_names =
        (row.numbers.are_whole() || row.numbers.are_monotone(4)) && options.row_names != Some(true);
    let is_nameless = may_be_names
        && header.kind(0) == Kind::Empty
        && is_only_blank(row, below)
        && !row.cells[0].is_quoted;
    if below.is_empty() || !(is_text || is_nameless || is_axis && is_far(row, below)) {
        return Ok(());
    }
    let skip = |row: &Row<'_>| Setting::SkipLine(row.line.number);
    Err(Error::ambiguous("the line looks like a second header")
        .at_line(row.line.number)
        .hint([skip(row)], "to leave it out")
        .hint([skip(header), Setting::Header(true)], "to take it instead"))
}

/// One name for each column, with a blank for the one that R leaves out.
pub(super) fn column_names(
    header: &Row<'_>,
    rows: &[Row<'_>],
    shape: &Shape,
    options: &ReadOptions,
) -> Result<Vec<String>, Error> {
    let (is_short, first) = (shape.is_one_short(header), Column(rows, 0));
    let are_names =
        first.is_text() || first.is_quoted() || first.numbers().are_whole() && first.is_key();
    let (cells, width) = (header.reach, shape.reach);
    let lacks_names = is_short && !options.row_names.unwrap_or(are_names);
    if lacks_names || cells > shape.width || header.cells.len() + 1 < width {
        let reason = format!("the header has {cells} cells, but the rows have {width}");
        let error = Error::malformed(reason).at_line(header.line.number);
        let hint = is_short.then_some(Setting::RowNames(true));
        return Err(error.hint(hint, "if the first column names the rows"));
    }
    let mut names = Vec::from_iter(header.columns().map(|at| header.name(at)));
    if header.line.is_marked() {
        names[0] = names[0].trim_start_matches('#').trim_start().into();
    }
    names.splice(..0, is_short.then(String::new));
    names.resize(shape.width, String::new());
    Ok(names)
}
