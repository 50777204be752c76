//! Deciding what each column is for, from the options and the first lines.

use std::collections::HashSet;

use super::columns::{Columns, Role, reads_with_either_mark};
use super::dialect::Dialect;
use super::layout::Layout;
use crate::error::excerpt;
use crate::read::names;
use crate::read::number::{self, Kind};
use crate::{Account, Error, ReadOptions};

impl Columns {
    pub(super) fn new(
        layout: &mut Layout<'_>,
        dialect: Dialect,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<Self, Error> {
        let mut columns = Self {
            dialect,
            roles: vec![Role::Feature; layout.is_text.len()],
            names: layout
                .header
                .as_mut()
                .map(|header| std::mem::take(&mut header.1)),
            first_line: layout.rows[0].line,
            allow_missing: options.allow_missing,
            trusts_row_names: options.row_names == Some(true),
        };
        columns.mark_empty(layout);
        columns.mark_chosen(options)?;
        columns.mark_row_names(layout, options);
        if let Some(wanted) = &options.wanted_features {
            columns.mark_unwanted(wanted);
        }
        columns.refuse_text(layout)?;
        if columns.count(Role::Feature) == 0 {
            return Err(Error::no_features());
        }
        if !options.allow_missing {
            columns.refuse_vacant(layout)?;
        }
        if options.row_names != Some(false) {
            columns.warn_of_numbering(layout, options.transpose, account);
        }
        for (role, what) in [(Role::RowName, "row names"), (Role::Label, "labels")] {
            if let Some(column) = columns.find(role) {
                let name = columns
                    .name(column)
                    .map(|name| format!(" ({:?})", excerpt(name)));
                account.note(format!(
                    "{what} from column {column}{}",
                    name.unwrap_or_default()
                ));
            }
        }
        account.skip("dropped column", columns.count(Role::Dropped));
        account.skip("empty column", columns.count(Role::Empty));
        Ok(columns)
    }

    fn mark_empty(&mut self, layout: &Layout<'_>) {
        let width = self.roles.len();
        let is_empty = |&column: &usize| {
            self.name(column).is_none()
                && layout
                    .rows
                    .iter()
                    .all(|row| row.kind(column) == Kind::Empty)
        };
        // With no header to say so, a gap between columns is taken for missing values.
        let empty: Vec<_> = match self.names {
            Some(_) => (0..width).filter(is_empty).collect(),
            None => (0..width)
                .take_while(is_empty)
                .chain((0..width).rev().take_while(is_empty))
                .collect(),
        };
        for column in empty {
            self.roles[column] = Role::Empty;
        }
    }

    fn mark_chosen(&mut self, options: &ReadOptions) -> Result<(), Error> {
        let (header, width) = (self.names.as_deref(), self.roles.len());
        for name in &options.dropped_if_present {
            if let Some(column) = names::by_name(name, header.unwrap_or_default())? {
                self.roles[column] = Role::Dropped;
            }
        }
        for column in &options.dropped {
            self.roles[names::find(column, header, width)?] = Role::Dropped;
        }
        if let Some(column) = options.own_label_column() {
            self.roles[names::find(column, header, width)?] = Role::Label;
        }
        Ok(())
    }

    fn mark_row_names(&mut self, layout: &Layout<'_>, options: &ReadOptions) {
        let Some(first) = self.roles.iter().position(|&role| role != Role::Empty) else {
            return;
        };
        let are_whole = |column: usize| {
            let mut numbers = layout
                .rows
                .iter()
                .filter_map(|row| row.kind(column).number());
            numbers.all(|value| value.fract() == 0.0)
        };
        let is_announced =
            self.names.is_some() && self.name(first).is_none_or(names::is_identifier);
        let detected = match layout.is_text[first] {
            true => is_announced || options.transpose || self.may_name_rows(layout, first),
            false => is_announced && are_whole(first),
        };
        let leading = (self.roles[first] == Role::Feature && options.row_names.unwrap_or(detected))
            .then_some(first);
        // Further in, as after the labels, only the header can say that a column names the rows.
        let further = || {
            let is_named = |&column: &usize| self.name(column).is_some_and(names::is_identifier);
            let mut named = self
                .features()
                .filter(|_| options.row_names != Some(false))
                .filter(is_named);
            named.find(|&column| are_whole(column) && layout.distinct(column) == layout.rows.len())
        };
        if let Some(column) = leading.or_else(further) {
            self.roles[column] = Role::RowName;
        }
    }

    /// Whether a column of text is neither a category, such as sex, nor numbers such as 12%.
    fn may_name_rows(&self, layout: &Layout<'_>, column: usize) -> bool {
        let is_quantity = |cell: &[u8]| {
            let text = number::name(cell);
            let bare = text.trim_matches(['%', '$', '€', '£', '<', '>', ' ']);
            reads_with_either_mark(bare.as_bytes())
        };
        let mut cells = layout.rows.iter().filter_map(|row| row.cells.get(column));
        let is_category = self.names.is_some() && 2 * layout.distinct(column) <= layout.rows.len();
        !is_category && !cells.all(|cell| is_quantity(cell))
    }

    /// If no name is wanted, the table is left whole, for the caller to see what it has instead.
    fn mark_unwanted(&mut self, wanted: &HashSet<String>) {
        let is_wanted = |column: usize| Some(wanted.contains(&self.name(column)?.to_lowercase()));
        let unwanted: Vec<_> = self
            .features()
            .filter(|&at| is_wanted(at) == Some(false))
            .collect();
        if self
            .features()
            .any(|column| is_wanted(column) == Some(true))
        {
            unwanted
                .into_iter()
                .for_each(|column| self.roles[column] = Role::Dropped);
        }
    }

    fn refuse_text(&self, layout: &Layout<'_>) -> Result<(), Error> {
        for column in self.features().filter(|&column| layout.is_text[column]) {
            let mut texts = layout.rows.iter().filter(|row| {
                row.kind(column) == Kind::Text && !reads_with_either_mark(&row.cells[column])
            });
            // One stray cell among numbers gets its own message, as does a doubtful decimal mark.
            let has_number = layout
                .rows
                .iter()
                .any(|row| row.kind(column).number().is_some());
            if let Some(row) = texts
                .next()
                .filter(|_| !has_number || texts.next().is_some())
            {
                let error = Error::TextColumn {
                    place: Box::default(),
                    column: names::as_argument(column, self.name(column)),
                    example: excerpt(&number::name(&row.cells[column])),
                };
                return Err(error.at_line(row.line).at_column(column, self.name(column)));
            }
        }
        Ok(())
    }

    /// A column with no value at all is no case for imputing.
    fn refuse_vacant(&self, layout: &Layout<'_>) -> Result<(), Error> {
        let is_vacant = |&column: &usize| {
            let mut kinds = layout.rows.iter().map(|row| row.kind(column));
            kinds.len() > 1 && kinds.all(|kind| matches!(kind, Kind::Missing | Kind::Empty))
        };
        let Some(column) = self.features().find(is_vacant) else {
            return Ok(());
        };
        let reason = format!(
            "the first values are all missing; leave the column out with --drop {}, or fill it with --impute mean",
            names::as_argument(column, self.name(column))
        );
        Err(Error::malformed(reason)
            .at_line(self.first_line)
            .at_column(column, self.name(column)))
    }

    /// Sample numbers among the features would give away the class in a sheet sorted by it.
    fn warn_of_numbering(&self, layout: &Layout<'_>, transpose: bool, account: &mut Account) {
        let Some(first) = self.features().next() else {
            return;
        };
        let numbers = |column: usize| {
            layout
                .rows
                .iter()
                .filter_map(move |row| row.kind(column).number())
        };
        let has_fraction = |column: usize| numbers(column).any(|value| value.fract() != 0.0);
        let rows = layout.rows.len();
        // The identifiers of genes come in no order.
        let is_numbering = rows >= 4
            && layout.distinct(first) == rows
            && (transpose || numbers(first).is_sorted());
        if is_numbering && !has_fraction(first) && self.features().any(has_fraction) {
            let column = names::as_argument(first, self.name(first));
            let cure = match self.find(Role::RowName) {
                Some(_) => format!("--drop {column} leaves it out"),
                None => "--row-names takes it for names".to_owned(),
            };
            account.warn(format!(
                "column {column} was read as data, but looks like identifiers; {cure}"
            ));
        }
    }
}
