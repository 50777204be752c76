//! Tables with features in rows. The columns that the options name are rows of the file.

use rp_core::Matrix;

use super::body::Body;
use super::parser::Parser;
use crate::error::some_of;
use crate::read::lines::{Line, Lines};
use crate::read::roles::{Role, Roles};
use crate::read::sample::Row;
use crate::read::{names, number};
use crate::values::ValuesExt;
use crate::{Account, Dataset, Error, Labels, ReadOptions, Values};

/// The options for the file's own columns. If it is transposed, one may only be dropped or kept,
/// by name.
pub(super) fn column_options(options: &ReadOptions, header: Option<&[String]>) -> ReadOptions {
    let among = |names: &[String], header| {
        let own = names.iter().filter(|name| is_among(name, header));
        own.cloned().collect()
    };
    match options.transpose {
        false => options.clone(),
        true => ReadOptions {
            dropped: among(&options.dropped, header),
            kept: among(&options.kept, header),
            // The corner may be named for labels that the header holds.
            dropped_if_present: among(
                &options.dropped_if_present,
                header.and_then(|names| names.get(1..)),
            ),
            ..ReadOptions::new()
        },
    }
}

fn is_among(name: &str, header: Option<&[String]>) -> bool {
    !matches!(names::by_name(name, header.unwrap_or_default()), Ok(None))
}

pub(super) fn read(
    mut lines: Lines,
    parser: Parser,
    mut body: Body,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    // The header is row 0.
    let mut texts = Vec::from_iter(body.header.clone());
    let top = texts.len();
    loop {
        let block = lines.block(usize::MAX, account)?;
        if block.is_empty() {
            break;
        }
        let (rows, fault) = body.select(block, &parser, account);
        texts.extend(rows.iter().map(|line| (line.number, line.text.to_vec())));
        fault?;
    }
    body.finish(&lines, account)?;
    let rows = Vec::from_iter(texts.iter().map(|(number, text)| Line {
        number: *number,
        text,
    }));
    let roles = row_roles(&rows, top, &parser, &mut body, options)?;

    let read = |at: usize, may_lack| {
        let key = at
            .checked_sub(rows.len())
            .map(|at| &body.declared.annotations[at]);
        let header = parser.columns.names.as_ref().filter(|_| at < top);
        labels(rows.get(at), key.or(header), may_lack, &parser)
    };
    let label_row = roles.find(Role::Label);
    let labels = label_row
        .map(|at| read(at, options.skip_unlabelled))
        .transpose()?;
    let groups = roles.group.map(|at| read(at, true)).transpose()?;
    let has_names = label_row.is_none_or(|at| at >= top);

    let features = Vec::from_iter(roles.all(Role::Feature).map(|at| rows[at]));
    let mut values = Vec::new();
    let parsed = parser.parse_all(&features, &mut values).map_err(|error| {
        // A row of text is to this table what a column of text is to others.
        let Error::NotANumber { place, .. } = &error else {
            return error;
        };
        let row = rows
            .iter()
            .position(|line| Some(line.number) == place.line());
        match row.filter(|&at| Row::new(rows[at], &parser.dialect).numbers.len() == 0) {
            Some(at) => roles.hint_at_text(error, at, !options.points_to_labels()),
            None => error,
        }
    })?;
    drop(texts);
    let values = Values::from(Matrix::from_vec(values, parsed.len(), parser.width)?);
    let feature_names: Option<_> = parsed.into_iter().map(|texts| texts.name).collect();
    roles.report("row", "sample", account);
    Ok(Dataset {
        row_names: parser.columns.feature_names().filter(|_| has_names),
        feature_names: feature_names.map(|names| names::distinct(names, account)),
        labels: labels.map(Labels::new),
        label_name: roles.label_name(),
        groups,
        other_columns: roles.other_columns(),
        ..Dataset::new(values.transposed()?)
    })
}

/// A label for each sample, from cells that are known already or else from a line.
fn labels(
    line: Option<&Line<'_>>,
    known: Option<&Vec<String>>,
    may_lack: bool,
    parser: &Parser,
) -> Result<Vec<String>, Error> {
    let cells = match (known, line) {
        (None, Some(line)) if !parser.spans(line) => return Err(parser.ragged(line)),
        (None, Some(line)) => parser.dialect.names(line),
        _ => known.cloned().unwrap_or_default(),
    };
    let label = |at: usize| {
        let cell = cells.get(at).map_or(&[][..], String::as_bytes);
        let label = number::label(cell, parser.dialect.style, may_lack);
        label.map_err(|error| error.at_column(at, parser.columns.name(at)))
    };
    let labels: Result<_, _> = parser.columns.all(Role::Feature).map(label).collect();
    labels.map_err(|error| {
        line.iter()
            .fold(error, |error, line| error.at_line(line.number))
    })
}

/// The roles of the header, of the rows and of the annotations that the layout holds apart.
fn row_roles(
    rows: &[Line<'_>],
    top: usize,
    parser: &Parser,
    body: &mut Body,
    options: &ReadOptions,
) -> Result<Roles, Error> {
    let columns = &parser.columns;
    let corner = parser.name_column.and_then(|column| columns.name(column));
    let header = (0..top).map(|_| corner.map(str::to_owned));
    let own = rows[top..]
        .iter()
        .map(|line| Some(number::name(&parser.name_of(line))));
    let keys = Vec::from_iter(
        body.declared
            .annotations
            .iter()
            .map(|cells| cells[0].clone()),
    );
    let names = Vec::from_iter(
        header
            .chain(own)
            .map(Option::unwrap_or_default)
            .chain(keys.clone()),
    );
    let role = |at: usize| match at.checked_sub(top) {
        None => Role::Name,
        Some(row) if at < rows.len() && !body.is_annotation(row, names[at].as_bytes()) => {
            Role::Feature
        }
        Some(_) => Role::Annotation,
    };
    let roles = (0..names.len()).map(role).collect();
    let names = parser.name_column.map(|_| names);
    let mut options = options.clone();
    for names in [&mut options.dropped, &mut options.kept] {
        names.retain(|name| !is_among(name, columns.names.as_deref()));
    }
    let mut roles = Roles::choose(roles, names, &options).map_err(|error| {
        let Error::NoSuchColumn { column, .. } = &error else {
            return error;
        };
        let known = "in a transposed table it must be the name or number of a row";
        match &keys[..] {
            [] => Error::no_column(column, known),
            keys => Error::no_column(column, format!("{known}, such as {}", some_of(keys))),
        }
    })?;
    // Only lines below the header can be features.
    let is_line = |at: &usize| (top..rows.len()).contains(at);
    for at in Vec::from_iter(roles.all(Role::Feature).filter(|at| !is_line(at))) {
        roles.roles[at] = Role::Annotation;
    }
    roles.narrow(&options)?;
    Ok(roles)
}
