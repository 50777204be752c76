//! Tables for the terminal, Markdown and HTML.

use std::fmt;

use crate::text;

/// Rows of text under a header. `Display` lays it out for a terminal.
///
/// A column is aligned to the right if its cells start with numbers.
#[derive(Clone, Debug)]
pub struct Table {
    caption: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(caption: impl Into<String>, header: &[&str]) -> Self {
        Self {
            caption: caption.into(),
            header: header.iter().map(|&name| name.into()).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row. Cells that it lacks are left empty.
    ///
    /// # Panics
    /// If it has more cells than the header.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut cells: Vec<_> = cells.into_iter().collect();
        assert!(cells.len() <= self.header.len(), "a row is too long");
        cells.resize(self.header.len(), String::new());
        self.rows.push(cells);
    }

    /// The caption as a paragraph, and then the table.
    pub fn markdown(&self) -> String {
        let line = |cells: &[String]| {
            let cells: Vec<_> = cells.iter().map(|cell| text::markdown(cell)).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        let rule: String = (self.numeric_columns().iter())
            .map(|&numeric| if numeric { "--:|" } else { "---|" })
            .collect();
        let body: String = self.rows.iter().map(|row| line(row)).collect();
        let (caption, header) = (text::markdown(&self.caption), line(&self.header));
        format!("{caption}\n\n{header}|{rule}\n{body}")
    }

    pub(crate) fn html(&self) -> String {
        let numeric = self.numeric_columns();
        let line = |tag: &str, cells: &[String]| {
            let cells = cells.iter().zip(&numeric).map(|(cell, &numeric)| {
                let class = if numeric { " class=\"number\"" } else { "" };
                format!("<{tag}{class}>{}</{tag}>", text::html(cell))
            });
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        let body: String = self.rows.iter().map(|row| line("td", row)).collect();
        format!(
            "<div class=\"table\"><p>{}</p><table>\n<thead>{}</thead>\n<tbody>{body}</tbody></table></div>\n",
            text::html(&self.caption),
            line("th", &self.header),
        )
    }

    fn numeric_columns(&self) -> Vec<bool> {
        let is_number = |cell: &str| {
            let digits = cell.trim_start_matches(['+', '-', '−', '<', '>', ' ']);
            digits.starts_with(|c: char| c.is_ascii_digit())
        };
        let is_numeric = |column: usize| {
            let mut cells = self.rows.iter().map(|row| row[column].as_str());
            cells.clone().any(is_number) && cells.all(|cell| cell.is_empty() || is_number(cell))
        };
        (0..self.header.len()).map(is_numeric).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = || [&self.header].into_iter().chain(&self.rows);
        let numeric = self.numeric_columns();
        let widths: Vec<_> = (0..self.header.len())
            .map(|column| lines().fold(0, |width, row| row[column].chars().count().max(width)))
            .collect();
        writeln!(f, "{}", text::printable(&self.caption))?;
        for row in lines() {
            let cells = row.iter().zip(&widths).zip(&numeric);
            let cells = cells.map(|((cell, &width), &numeric)| match text::printable(cell) {
                cell if numeric => format!("  {cell:>width$}"),
                cell => format!("  {cell:<width$}"),
            });
            writeln!(f, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
