//! CSV and TSV.

use std::io::{self, Write};

use rayon::prelude::*;
use rp_core::{DenseView, Real};

use crate::formula;

/// Formats rows of text and numbers.
#[derive(Debug)]
pub(super) struct Text {
    /// Knows which cells need quotes.
    quoting: csv_core::Writer,
    /// A terminal would obey the control characters in a name.
    is_terminal: bool,
}

impl Text {
    pub(super) fn new(delimiter: u8, is_terminal: bool) -> Self {
        Self {
            quoting: csv_core::WriterBuilder::new().delimiter(delimiter).build(),
            is_terminal,
        }
    }

    pub(super) fn write_header(&self, out: &mut dyn Write, names: &[String]) -> io::Result<()> {
        let mut line = Vec::new();
        names
            .iter()
            .for_each(|name| self.push_text(&mut line, name));
        end_line(&mut line);
        out.write_all(&line)
    }

    pub(super) fn write_rows<T: Real>(
        &self,
        out: &mut dyn Write,
        texts: &[&[String]],
        values: DenseView<'_, T>,
    ) -> io::Result<()> {
        // Pieces are formatted side by side, a few at a time to bound the memory.
        const PIECE_CELLS: usize = 1 << 13;
        const PIECES: usize = 32;
        let step = (PIECE_CELLS / (texts.len() + values.cols()).max(1)).max(1);
        let starts: Vec<_> = (0..values.rows()).step_by(step).collect();
        let format = |&start: &usize| {
            let mut piece = Vec::new();
            for row in start..values.rows().min(start + step) {
                texts
                    .iter()
                    .for_each(|column| self.push_text(&mut piece, &column[row]));
                for value in (0..values.cols()).filter_map(|col| values.get(row, col)) {
                    self.push_number(&mut piece, value);
                }
                end_line(&mut piece);
            }
            piece
        };
        for batch in starts.chunks(PIECES) {
            let pieces: Vec<_> = batch.par_iter().map(format).collect();
            pieces.iter().try_for_each(|piece| out.write_all(piece))?;
        }
        Ok(())
    }

    /// Writes the fewest digits that give the value back in its own precision.
    fn push_number<T: Real>(&self, line: &mut Vec<u8>, value: T) {
        let mut buffer = zmij::Buffer::new();
        let digits = match size_of::<T>() {
            4 => buffer.format(value.to_f64() as f32),
            _ => buffer.format(value.to_f64()),
        };
        line.extend_from_slice(digits.as_bytes());
        line.push(self.quoting.get_delimiter());
    }

    fn push_text(&self, line: &mut Vec<u8>, text: &str) {
        let spell = |c: char| {
            if c.is_control() {
                c.escape_default().to_string()
            } else {
                c.into()
            }
        };
        let spelt: Option<String> = self.is_terminal.then(|| text.chars().map(spell).collect());
        let text = spelt.as_deref().unwrap_or(text);
        let guarded = formula::needs_guard(text).then(|| format!("{}{text}", formula::GUARD));
        let text = guarded.as_deref().unwrap_or(text);
        // Unquoted, these would start a comment, or part cells where semicolons are the custom.
        let is_risky = text.starts_with(['#', '!', '%']) || text.contains([';', '\t', ',']);
        if is_risky || self.quoting.should_quote(text.as_bytes()) {
            line.extend_from_slice(format!("\"{}\"", text.replace('"', "\"\"")).as_bytes());
        } else {
            line.extend_from_slice(text.as_bytes());
        }
        line.push(self.quoting.get_delimiter());
    }
}

/// Turns the last cell's delimiter into the end of the line.
fn end_line(line: &mut [u8]) {
    if let Some(last) = line.last_mut() {
        *last = b'\n';
    }
}
