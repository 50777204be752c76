//! Columns of text.

use std::fmt;

use crate::text::printable;

/// Aligned columns, two spaces apart.
pub(crate) struct Table {
    alignment: &'static str,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// `alignment` has `<` or `>` for each column. A header is a row like any other.
    pub(crate) fn new(alignment: &'static str) -> Self {
        Self {
            alignment,
            rows: Vec::new(),
        }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let cells = cells.into_iter().map(|cell| printable(cell.as_ref()));
        self.rows.push(cells.collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.alignment.len()).map(width).collect();
        for row in &self.rows {
            let cells = row.iter().zip(&widths).zip(self.alignment.chars());
            let line: String = cells
                .map(|((cell, &width), side)| match side {
                    '>' => format!("{cell:>width$}  "),
                    _ => format!("{cell:<width$}  "),
                })
                .collect();
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
