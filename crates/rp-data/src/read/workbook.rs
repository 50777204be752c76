//! Excel workbooks. A sheet becomes lines of text, one for each of its rows, so that every rule for
//! tables holds for it too.

use std::io::{self, BufReader, Cursor, Read, Seek};

use calamine::{Data, Reader, SheetType, SheetVisible, Xls, Xlsx};

use super::guard::guarded;
use super::input::{Seekable, Zip, damaged_zip};
use super::lines::Lines;
use crate::error::some_of;
use crate::{Account, Error, ReadOptions, Setting, limits};

/// An `.xlsx` or `.xlsm` file.
pub(super) fn from_zip(
    mut zip: Zip,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Lines, Error> {
    let (mut packed, mut unpacked) = (0_u64, 0_u64);
    for at in 0..zip.len() {
        let member = zip.by_index(at).map_err(damaged_zip)?;
        packed = packed.saturating_add(member.compressed_size());
        unpacked = unpacked.saturating_add(member.size());
    }
    let most = limits::unpacked_bytes(packed, limits::WORKBOOK_RATIO);
    limits::check(
        "the number of bytes that the workbook unpacks to",
        unpacked,
        most,
    )?;
    // Those sizes are only claims, and calamine may stop before a member's checksum.
    for at in 0..zip.len() {
        let member = zip.by_index(at).map_err(damaged_zip)?;
        let claimed = member.size();
        if io::copy(&mut member.take(claimed + 1), &mut io::sink()).map_err(damaged_zip)? != claimed
        {
            return Err(damaged_zip(
                "a member does not have the size that it claims",
            ));
        }
    }
    let mut file = zip.into_inner();
    file.rewind().map_err(Error::io)?;
    guarded("workbook", || {
        let mut book = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
        let sheets = book.sheets_metadata().to_vec();
        choose(&sheets, options, account, |name| {
            let (mut cells, mut text) = (
                book.worksheet_cells_reader(name).map_err(damaged)?,
                Text::new(most),
            );
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                let (row, column) = cell.get_position();
                text.push(
                    row as usize,
                    column as usize,
                    &cell.get_value().clone().into(),
                )?;
            }
            Ok(text)
        })
    })
}

/// An `.xls` file.
pub(super) fn from_compound(
    file: Box<dyn Seekable>,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Lines, Error> {
    guarded("workbook", || {
        let mut book = Xls::new(BufReader::new(file)).map_err(damaged)?;
        let sheets = book.sheets_metadata().to_vec();
        choose(&sheets, options, account, |name| {
            let (range, mut text) = (
                book.worksheet_range(name).map_err(damaged)?,
                Text::new(limits::unpacked_bytes(0, 0)),
            );
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                text.push(top as usize + row, left as usize + column, value)?;
            }
            Ok(text)
        })
    })
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::malformed(format!(
        "the workbook is damaged or has a password ({:?})",
        error.to_string()
    ))
}

/// The sheet asked for, or else the only one that is visible and not empty.
fn choose(
    sheets: &[calamine::Sheet],
    options: &ReadOptions,
    account: &mut Account,
    mut read: impl FnMut(&str) -> Result<Text, Error>,
) -> Result<Lines, Error> {
    let names = Vec::from_iter(sheets.iter().map(|sheet| &sheet.name));
    let is_candidate = |sheet: &&calamine::Sheet| match &options.sheet {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
    };
    let (mut filled, mut last) = (Vec::new(), None);
    for sheet in sheets.iter().filter(is_candidate) {
        let text = read(&sheet.name)?;
        if !text.rows.is_empty() || options.sheet.is_some() {
            filled.push(&sheet.name);
            last = Some(text);
        }
    }
    match (&filled[..], last, &options.sheet) {
        ([name], Some(text), _) => {
            account.format.insert(0, "Excel workbook");
            account.note(format!("sheet {name:?}"));
            Ok(Lines::new(
                Box::new(Cursor::new(text.finish())),
                &options.skipped_lines,
            ))
        }
        ([], _, Some(name)) => Err(Error::malformed(format!(
            "there is no sheet {name:?} among {}",
            some_of(&names)
        ))),
        ([], ..) => Err(Error::no_rows()),
        _ => {
            let error =
                Error::ambiguous(format!("the workbook has the sheets {}", some_of(&filled)));
            Err(filled.iter().take(4).fold(error, |error, &name| {
                error.hint([Setting::Sheet(name.clone())], "")
            }))
        }
    }
}

/// A sheet with tabs between its cells.
struct Text {
    /// Each row, and its number of cells.
    rows: Vec<(String, usize)>,
    width: usize,
    bytes: u64,
    most_bytes: u64,
}

impl Text {
    fn new(most_bytes: u64) -> Self {
        Self {
            rows: Vec::new(),
            width: 0,
            bytes: 0,
            most_bytes,
        }
    }

    fn push(&mut self, row: usize, column: usize, value: &Data) -> Result<(), Error> {
        let cell = match value {
            Data::Empty => return Ok(()),
            Data::String(text) if text.is_empty() => return Ok(()),
            // Quotes say that it is text, even if it is all digits.
            Data::String(text) if text.contains('"') || text.parse::<f64>().is_ok() => {
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            Data::Error(_) => "#N/A".into(),
            Data::DateTime(time) => {
                let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
                text.trim_end_matches(" 00:00:00").into()
            }
            other => other.to_string(),
        };
        self.width = self.width.max(column + 1);
        let height = self.rows.len().max(row + 1);
        limits::check(
            "the number of the sheet's last row",
            height as u64,
            limits::SHEET_ROWS,
        )?;
        limits::check(
            "the number of cells in the sheet",
            height as u64 * self.width as u64,
            limits::SHEET_CELLS,
        )?;
        // One string may be shared by any number of cells.
        self.bytes += cell.len() as u64;
        limits::check(
            "the number of bytes in the sheet's cells",
            self.bytes,
            self.most_bytes,
        )?;
        self.rows.resize(height, Default::default());
        let (text, cells) = &mut self.rows[row];
        if column < *cells {
            return Err(damaged("its cells are out of order"));
        }
        text.extend(std::iter::repeat_n('\t', column + 1 - (*cells).max(1)));
        text.push_str(&cell.replace(['\t', '\r', '\n'], " "));
        *cells = column + 1;
        Ok(())
    }

    fn finish(self) -> String {
        let (mut all, mut is_margin) = (String::new(), true);
        for (text, cells) in self.rows {
            // Rows above the first cell are a margin, and no samples with missing values.
            if cells == 0 && is_margin {
                all.push('\n');
                continue;
            }
            is_margin = false;
            all.push_str(&text);
            all.extend(std::iter::repeat_n('\t', self.width - cells.max(1)));
            // In one column, an empty line would be no row.
            all.push_str(if self.width == 1 && cells == 0 {
                "\"\"\n"
            } else {
                "\n"
            });
        }
        all
    }
}
