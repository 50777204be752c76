//! The first lines of a table, cut into cells, and what can be said of their columns.

use std::collections::HashSet;
use std::ops::Range;

use super::cells::Cell;
use super::dialect::Dialect;
use super::lines::Line;
use super::number::{self, Kind};

/// A line, cut and classified.
pub(super) struct Row<'a> {
    pub(super) line: Line<'a>,
    pub(super) cells: Vec<Cell<'a>>,
    pub(super) numbers: Numbers,
    /// The number of cells, less empty ones at the end.
    pub(super) reach: usize,
    /// The number of cells that are not empty.
    pub(super) filled: usize,
    kinds: Vec<Kind>,
}

impl<'a> Row<'a> {
    pub(super) fn new(line: Line<'a>, dialect: &Dialect) -> Self {
        let cells: Vec<_> = dialect.cells(&line).collect();
        let kinds = Vec::from_iter(cells.iter().map(|cell| dialect.style.classify(&cell.text)));
        let filled = (0..kinds.len()).filter(|&at| kinds[at] != Kind::Empty);
        Self {
            line,
            cells,
            numbers: Numbers(kinds.iter().filter_map(|kind| kind.number()).collect()),
            reach: filled.clone().next_back().map_or(0, |last| last + 1),
            filled: filled.count(),
            kinds,
        }
    }

    pub(super) fn columns(&self) -> Range<usize> {
        0..self.cells.len()
    }

    pub(super) fn kind(&self, column: usize) -> Kind {
        self.kinds.get(column).copied().unwrap_or(Kind::Empty)
    }

    pub(super) fn text(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| &cell.text)
    }

    pub(super) fn name(&self, column: usize) -> String {
        number::name(self.text(column))
    }
}

/// One column of some rows.
#[derive(Clone, Copy)]
pub(super) struct Column<'a>(pub(super) &'a [Row<'a>], pub(super) usize);

impl Column<'_> {
    pub(super) fn count(self, test: fn(Kind) -> bool) -> usize {
        self.0.iter().filter(|row| test(row.kind(self.1))).count()
    }

    pub(super) fn is_empty(self) -> bool {
        self.count(|kind| kind != Kind::Empty) == 0
    }

    pub(super) fn is_text(self) -> bool {
        self.count(Kind::is_text) > self.count(Kind::is_number)
    }

    pub(super) fn numbers(self) -> Numbers {
        let kinds = self.0.iter().map(|row| row.kind(self.1));
        Numbers(kinds.filter_map(Kind::number).collect())
    }

    /// The number of different cells.
    pub(super) fn distinct(self) -> usize {
        HashSet::<_>::from_iter(self.0.iter().map(|row| row.text(self.1))).len()
    }

    /// Whether it tells the rows apart.
    pub(super) fn is_key(self) -> bool {
        self.distinct() == self.0.len()
    }

    /// Whether it has a number with no quotes, or with only those that its comma calls for.
    pub(super) fn is_bare(self) -> bool {
        let mut numeric = self.0.iter().filter(|row| row.kind(self.1).is_number());
        numeric.any(|row| !row.cells[self.1].is_quoted || row.text(self.1).contains(&b','))
    }

    /// Whether its numbers are all written as text is.
    pub(super) fn is_quoted(self) -> bool {
        self.count(Kind::is_number) > 0 && !self.is_bare()
    }
}

/// The numbers of a row or a column.
pub(super) struct Numbers(pub(super) Vec<f64>);

impl Numbers {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn are_whole(&self) -> bool {
        self.0.iter().all(|value| value.fract() == 0.0)
    }

    pub(super) fn are_distinct(&self) -> bool {
        HashSet::<_>::from_iter(self.0.iter().map(|value| value.to_bits())).len() == self.len()
    }

    /// Whether there are at least `least`, and they only rise or only fall.
    pub(super) fn are_monotone(&self, least: usize) -> bool {
        let orders = [f64::lt, f64::gt];
        self.len() >= least && orders.into_iter().any(|order| self.0.is_sorted_by(order))
    }

    /// Whether they are such that chance would seldom order them so: many, or evenly spaced.
    pub(super) fn are_an_axis(&self) -> bool {
        let is_even = |x: &[f64]| (x[0] - 2.0 * x[1] + x[2]).abs() < 1e-6 * (x[1] - x[0]).abs();
        self.are_monotone(8) || self.are_monotone(4) && self.0.windows(3).all(is_even)
    }

    /// The least and the greatest.
    pub(super) fn range(&self) -> (f64, f64) {
        let widen = |(least, most): (f64, f64), &value: &f64| (least.min(value), most.max(value));
        self.0.iter().fold((f64::MAX, f64::MIN), widen)
    }

    /// Whether they are an unbroken run of at least `least` whole numbers, in any order.
    pub(super) fn are_a_run(&self, least: usize) -> bool {
        let (first, last) = self.range();
        let is_full = self.len() >= least && last - first + 1.0 == self.len() as f64;
        is_full && self.are_whole() && self.are_distinct()
    }
}

/// The lines from which to tell a table's dialect and width: all but blanks and clear comments.
pub(super) fn content<'a>(sample: &[Line<'a>]) -> Vec<Line<'a>> {
    let is_plain = |line: &Line<'_>| !line.is_blank() && !line.is_marked();
    let is_content = |line: &Line<'_>| {
        let mut rest = line
            .text
            .iter()
            .skip_while(|byte| !b",;\t| ".contains(byte));
        is_plain(line) || line.is_marked() && !line.is_remark() && rest.any(u8::is_ascii_digit)
    };
    let top = sample.iter().position(is_plain).unwrap_or(0);
    sample[top..].iter().copied().filter(is_content).collect()
}
