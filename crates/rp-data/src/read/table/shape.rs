//! What a table's rows are like, and how a line compares with them.

use crate::read::number::Kind;
use crate::read::sample::{Column, Row};

pub(super) struct Shape {
    pub(super) width: usize,
    /// The width, less columns at the end that are always empty.
    pub(super) reach: usize,
    pub(super) is_text: Vec<bool>,
    pub(super) is_numeric: Vec<bool>,
}

impl Shape {
    /// The shape of most of `rows`.
    pub(super) fn of(mut rows: Vec<Row<'_>>) -> Self {
        let widths = Vec::from_iter(rows.iter().map(|row| row.cells.len()));
        let like = |width| widths.iter().filter(|&&other| other == width).count();
        let rank = |row: &Row<'_>| {
            (
                row.numbers.len() > 0,
                like(row.cells.len()),
                row.cells.len(),
            )
        };
        let width = rows.iter().map(rank).max().map_or(1, |rank| rank.2);
        rows.retain(|row| row.cells.len() == width);
        let columns = (0..width).map(|at| Column(&rows, at));
        Self {
            width,
            reach: rows.iter().map(|row| row.reach).max().unwrap_or(0),
            is_text: columns.clone().map(Column::is_text).collect(),
            is_numeric: columns.map(|c| !c.is_text() && !c.is_empty()).collect(),
        }
    }

    /// Whether a line is as wide as the table.
    pub(super) fn spans(&self, row: &Row<'_>) -> bool {
        row.cells.len() >= self.reach && row.reach <= self.width
    }

    /// Whether a header lacks the cell above the row names, as R writes it.
    pub(super) fn is_one_short(&self, row: &Row<'_>) -> bool {
        row.reach + 1 == self.reach && row.cells.len() != self.width
    }

    /// How many of the cells of `row` that stand over numeric columns pass a test.
    fn count(&self, row: &Row<'_>, test: fn(Kind) -> bool) -> usize {
        let columns = &self.is_numeric[usize::from(self.is_one_short(row))..];
        let passes = |&at: &usize| columns[at] && test(row.kind(at));
        (0..columns.len()).filter(passes).count()
    }

    /// Whether a line has so many numbers in the right places that it is no title.
    pub(super) fn is_data(&self, row: &Row<'_>) -> bool {
        let numbers = self.count(row, Kind::is_number);
        let is_sure = numbers >= 2 || row.kind(0) != Kind::Text || self.count(row, |_| true) == 1;
        self.spans(row) && numbers > self.count(row, Kind::is_text) && is_sure
    }

    pub(super) fn is_text_header(&self, row: &Row<'_>) -> bool {
        (self.reach.saturating_sub(1)..=self.width).contains(&row.reach)
            && self.count(row, Kind::is_text) > self.count(row, Kind::is_number)
            && 2 * row.filled >= self.reach
    }
}
