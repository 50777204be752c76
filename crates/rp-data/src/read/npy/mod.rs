//! NumPy's `.npy`.

mod header;

use std::io::{BufReader, Read, Seek, SeekFrom};

use header::cut_short;
pub(super) use header::{Header, expect_end};
use rp_core::{Matrix, Real};

use super::array::Selection;
use super::input::{Input, ReadProgress, Reader, Seekable};
use super::source::{Budget, Source};
use crate::values::ValuesExt;
use crate::{Account, Dataset, Error, ReadOptions, Values, limits};

pub(super) fn open(
    mut input: Input,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    account.format.insert(0, "NumPy");
    let total = input.len();
    let header = Header::read(&mut input.reader, total)?;
    let (mut rows, mut cols) = matrix_shape(&header)?;
    if options.transpose {
        (rows, cols) = (cols, rows);
    }
    if rows == 0 {
        return Err(Error::no_rows());
    }
    limits::check("the number of features", cols as u64, limits::FEATURES)?;
    header.decode::<f64>(&mut [], &mut Vec::new())?;
    let selection = Selection::new(cols, options, account)?;
    let order = if header.column_major == options.transpose || rows == 1 || cols == 1 {
        Order::Rows(input.reader)
    } else {
        Order::Columns(Columns::new(input, &header)?)
    };
    Ok(Box::new(Npy {
        header,
        order,
        selection,
        rows,
        cols,
        next: 0,
    }))
}

/// Rows and columns. A vector is one sample.
fn matrix_shape(header: &Header) -> Result<(usize, usize), Error> {
    match header.shape[..] {
        [rows, cols] => Ok((rows, cols)),
        [cols] => Ok((1, cols)),
        _ => Err(Error::malformed(format!(
            "the array has shape {:?}; reshape it to samples × features",
            header.shape
        ))),
    }
}

/// Reads a whole array from a stream, as the file has it.
pub(super) fn read_matrix(header: &Header, reader: &mut dyn Read) -> Result<Values, Error> {
    let (rows, cols) = matrix_shape(header)?;
    if header.len() == 0 {
        return Err(if rows == 0 {
            Error::no_rows()
        } else {
            Error::no_features()
        });
    }
    let values = match header.column_major {
        true => read_rows(header, reader, cols, rows)?.transposed()?,
        false => read_rows(header, reader, rows, cols)?,
    };
    expect_end(reader)?;
    Ok(values)
}

fn read_rows(
    header: &Header,
    reader: &mut dyn Read,
    rows: usize,
    cols: usize,
) -> Result<Values, Error> {
    fn read<T: Real>(
        header: &Header,
        reader: &mut dyn Read,
        rows: usize,
        cols: usize,
    ) -> Result<Matrix<T>, Error> {
        let mut values = Vec::new();
        header.read_numbers(reader, rows * cols, &mut values)?;
        Ok(Matrix::from_vec(values, rows, cols)?)
    }
    match header.is_single() {
        true => read::<f32>(header, reader, rows, cols).map(Values::from),
        false => read::<f64>(header, reader, rows, cols).map(Values::from),
    }
}

struct Npy {
    header: Header,
    order: Order,
    selection: Selection,
    rows: usize,
    cols: usize,
    next: usize,
}

/// Whether the file holds one sample after another, or one feature after another.
enum Order {
    Rows(Reader),
    Columns(Columns),
}

impl Source for Npy {
    fn read(&mut self, budget: Budget, _: &mut Account) -> Result<Option<Dataset>, Error> {
        let Self {
            header,
            rows,
            cols,
            next,
            ..
        } = self;
        let row_bytes = *cols * if header.is_single() { 4 } else { 8 };
        let count = budget.rows_of(row_bytes).min(*rows - *next);
        if count == 0 {
            return Ok(None);
        }
        let values = match &mut self.order {
            Order::Rows(reader) => {
                let values = read_rows(header, reader, count, *cols)?;
                if *next + count == *rows {
                    expect_end(reader)?;
                }
                values
            }
            Order::Columns(columns) => {
                let item = header.item_bytes;
                let mut band = columns.band(*next * item, count * item, *rows * item)?;
                read_rows(header, &mut band, *cols, count)?.transposed()?
            }
        };
        let first = std::mem::replace(next, *next + count);
        self.selection.apply(values, first).map(Some)
    }

    fn rows(&self) -> Option<usize> {
        Some(self.rows)
    }
}

/// The data of a column-major array.
struct Columns {
    reader: BufReader<Box<dyn Seekable>>,
    start: u64,
    progress: ReadProgress,
}

impl Columns {
    fn new(input: Input, header: &Header) -> Result<Self, Error> {
        let progress = input.progress.clone();
        let mut reader = input.into_seekable(header.bytes)?;
        let start = reader.stream_position().map_err(Error::io)?;
        header.check_size(
            reader
                .seek(SeekFrom::End(0))
                .map_err(Error::io)?
                .saturating_sub(start),
        )?;
        Ok(Self {
            reader: BufReader::with_capacity(4096, reader),
            start,
            progress,
        })
    }

    /// Bytes `offset..offset + len` of each column, where a column has `stride` bytes.
    fn band(&mut self, offset: usize, len: usize, stride: usize) -> Result<Band<'_>, Error> {
        self.reader
            .seek(SeekFrom::Start(self.start + offset as u64))
            .map_err(cut_short)?;
        Ok(Band {
            columns: self,
            len,
            left: len,
            gap: (stride - len) as i64,
        })
    }
}

struct Band<'a> {
    columns: &'a mut Columns,
    len: usize,
    /// Bytes left in this column's piece.
    left: usize,
    gap: i64,
}

impl Read for Band<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.left == 0 {
            self.columns.reader.seek_relative(self.gap)?;
            self.left = self.len;
        }
        let most = buffer.len().min(self.left);
        let count = self.columns.reader.read(&mut buffer[..most])?;
        self.left -= count;
        self.columns.progress.advance(count as u64);
        Ok(count)
    }
}
