//! Deciding from the first rows which columns are empty, name the rows or cannot be features.

use crate::read::names;
use crate::read::number::{self, Kind};
use crate::read::roles::{Role, Roles};
use crate::read::sample::{Column, Row};
use crate::{Account, Error, ReadOptions, Setting};

/// Features, but for the columns that have no name and nothing in them.
pub(super) fn roles(width: usize, names: Option<&[String]>, rows: &[Row<'_>]) -> Vec<Role> {
    let is_filled = |&at: &usize| !Column(rows, at).is_empty();
    let filled = (0..width).find(is_filled)..=(0..width).rfind(is_filled);
    let role = |at: usize| match names {
        Some(names) if names[at].is_empty() && !is_filled(&at) => Role::Empty,
        // With no header to say so, a gap between columns is taken for missing values.
        None if !filled.contains(&Some(at)) => Role::Empty,
        _ => Role::Feature,
    };
    (0..names.map_or(width, <[_]>::len)).map(role).collect()
}

/// Marks the columns that name the rows, and any other index that a program has added.
pub(super) fn mark_names(
    roles: &mut Roles,
    rows: &[Row<'_>],
    options: &ReadOptions,
    account: &mut Account,
) -> Result<(), Error> {
    let first = roles.roles.iter().position(|&role| role != Role::Empty);
    let Some(first) = first.filter(|_| options.row_names != Some(false)) else {
        return Ok(());
    };
    let (columns, column) = (first..roles.roles.len(), |at| Column(rows, at));
    let is_free = |&at: &usize| roles.roles[at] == Role::Feature && !roles.kept[at];
    let is_unnamed =
        |&at: &usize| roles.names.is_some() && roles.name(at).is_none_or(names::is_unnamed);
    let mut indices = Vec::from_iter(columns.clone().take_while(is_unnamed).filter(is_free));
    // Further in, as after the labels, only the header can say that a column names the rows.
    let is_identifier = |&at: &usize| {
        let is_announced = roles.name(at).is_some_and(names::is_identifier) && !is_unnamed(&at);
        is_announced && column(at).is_key() && column(at).numbers().are_whole()
    };
    let is_named = match options.row_names {
        _ if !indices.is_empty() => false,
        Some(_) => roles.roles[first] == Role::Feature,
        None => is_free(&first) && holds_names(roles, column(first), options, account)?,
    };
    indices.extend(
        is_named
            .then_some(first)
            .or_else(|| columns.filter(is_free).find(is_identifier)),
    );
    // Of several, text says the most, and then the oldest; if none tells the rows apart, all do.
    let mut keys = indices.iter().filter(|&&at| column(at).is_key());
    let text = keys.clone().find(|&&at| column(at).is_text());
    let best = text.or(keys.next_back());
    for at in &indices {
        let is_name = best.is_none_or(|best| best == at);
        roles.roles[*at] = if is_name {
            Role::Name
        } else {
            Role::Annotation
        };
    }
    Ok(())
}

/// Whether the first column, which has a name or no header at all, names the rows.
fn holds_names(
    roles: &Roles,
    column: Column<'_>,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<bool, Error> {
    let (Column(rows, first), has_header) = (column, roles.names.is_some());
    let is_announced = roles.name(first).is_some_and(names::is_identifier);
    if column.is_text() {
        let is_quantity = |row: &Row<'_>| {
            let text = row.name(first).replace(['%', '$', '€', '£', '<', '>'], "");
            number::may_be_number(text.as_bytes()) && (has_header || !row.cells[first].is_quoted)
        };
        let is_category = has_header && 2 * column.distinct() <= rows.len();
        let is_data = is_category || rows.iter().all(is_quantity);
        return Ok(is_announced || options.transpose || !is_data);
    }
    let others = || roles.all(Role::Feature).skip(1).map(|at| Column(rows, at));
    let (numbers, next) = (column.numbers(), others().next().map(Column::numbers));
    let is_key = column.is_key() && numbers.len() == rows.len();
    let is_quoted = is_key && column.is_quoted() && others().any(Column::is_bare);
    if is_quoted || is_announced && numbers.are_whole() {
        return Ok(true);
    }
    let Some(next) = next.filter(|_| is_key) else {
        return Ok(false);
    };
    let is_whole = numbers.are_whole() && rows.len() >= 4;
    let is_unlike = !is_whole || others().all(|other| !other.numbers().are_whole());
    let has_repeats = |other: Column<'_>| 10 * other.distinct() < 9 * rows.len();
    let is_suspect = numbers.are_an_axis() && !next.are_monotone(0)
        || numbers.are_a_run(6) && !next.are_a_run(0)
        || is_whole && is_unlike && (options.transpose || numbers.are_monotone(0))
        || is_whole && options.transpose && rows.len() >= 20 && others().all(has_repeats);
    let wanted = rows.iter().filter(|row| options.wants(&row.name(first)));
    if is_suspect && options.transpose && wanted.count() > rows.len() / 2 {
        return Ok(true);
    }
    // A model's features are not doubted, and learning looks for a counter in all the rows.
    let is_known = options.features == Some(roles.all(Role::Feature).count());
    let is_left = has_header || options.training && is_whole || !is_unlike && rows.len() >= 200;
    if is_announced || is_suspect && (options.transpose || !is_known && !is_left) {
        return Err(Error::ambiguous("the first column is unlike the others")
            .at_line(rows[0].line.number)
            .at_column(first, roles.name(first))
            .hint([Setting::RowNames(true)], "if it names the rows")
            .hint([Setting::RowNames(false)], "if it holds measurements"));
    } else if is_suspect && !is_known && roles.group != Some(first) {
        let column = roles.argument(first);
        account.warn(format!(
            "column {column:?} was read as a feature, but looks like row names"
        ));
    }
    Ok(false)
}

/// Refuses a feature that holds text, or has no value at all and so is no case for imputing.
pub(super) fn refuse_unfit(
    roles: &Roles,
    rows: &[Row<'_>],
    options: &ReadOptions,
) -> Result<(), Error> {
    for at in roles.all(Role::Feature) {
        let column = Column(rows, at);
        let (numbers, is_text) = (column.count(Kind::is_number), column.is_text());
        // One stray cell among numbers gets its own message, as does a doubtful decimal mark.
        let is_word =
            |row: &&Row<'_>| row.kind(at).is_text() && !number::may_be_number(row.text(at));
        let mut words = rows.iter().filter(is_word);
        let (row, error) = match words.next() {
            Some(row) if is_text && (numbers == 0 || words.next().is_some()) => {
                let error = Error::text_column(&roles.argument(at), &row.name(at));
                let hint =
                    (at == 0 && options.row_names.is_none()).then_some(Setting::RowNames(true));
                (row, error.hint(hint, "if it names the rows"))
            }
            None if numbers == 0 && !is_text && rows.len() > 1 && !options.allow_missing => {
                let error = Error::malformed("the first values are all missing");
                (
                    &rows[0],
                    error.hint([Setting::AllowMissing], "to fill them"),
                )
            }
            _ => continue,
        };
        let error = error.at_line(row.line.number).at_column(at, roles.name(at));
        // In a transposed table, a number would stand for a row.
        return Err(match options.transpose {
            true if roles.name(at).is_none() => error,
            _ => roles.hint_at_text(
                error,
                at,
                is_text && !options.transpose && !options.points_to_labels(),
            ),
        });
    }
    Ok(())
}
