//! One column of a Parquet file, as numbers or as text.

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::FileReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::Error;

pub(super) fn damaged(error: impl std::fmt::Display) -> Error {
    Error::malformed(format!(
        "the Parquet file is cut short or damaged ({:?})",
        error.to_string()
    ))
}

/// Whether a column holds quantities. Dates and times do not.
pub(super) fn is_numeric(column: &ColumnDescriptor) -> bool {
    match column.logical_type_ref() {
        Some(logical) => matches!(
            logical,
            LogicalType::Integer(_)
                | LogicalType::Decimal(_)
                | LogicalType::Float16
                | LogicalType::Unknown
        ),
        None => {
            !matches!(
                column.physical_type(),
                Type::INT96 | Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY
            ) && !is_time(column)
        }
    }
}

fn is_time(column: &ColumnDescriptor) -> bool {
    use ConvertedType::{DATE, TIME_MICROS, TIME_MILLIS, TIMESTAMP_MICROS, TIMESTAMP_MILLIS};
    [
        DATE,
        TIME_MICROS,
        TIME_MILLIS,
        TIMESTAMP_MICROS,
        TIMESTAMP_MILLIS,
    ]
    .contains(&column.converted_type())
}

pub(super) fn is_single(column: &ColumnDescriptor) -> bool {
    column.physical_type() == Type::FLOAT
        || column.logical_type_ref() == Some(&LogicalType::Float16)
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Whole(i128),
    Single(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

impl Value<'_> {
    /// NaN if it is missing.
    pub(super) fn number(self) -> f64 {
        match self {
            Self::Null | Self::Bytes(_) => f64::NAN,
            Self::Bool(value) => u8::from(value).into(),
            Self::Whole(value) => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    pub(super) fn text(self) -> Result<String, Error> {
        Ok(match self {
            Self::Null => String::new(),
            // As pandas writes them in a CSV file.
            Self::Bool(value) => if value { "True" } else { "False" }.into(),
            Self::Whole(value) => value.to_string(),
            Self::Single(value) => value.to_string(),
            Self::Double(value) => value.to_string(),
            Self::Bytes(bytes) => str::from_utf8(bytes)
                .map_err(|_| Error::malformed("the text is not UTF-8"))?
                .into(),
        })
    }
}

/// Takes a value, and the number of its row among those of one call.
pub(super) type Sink<'s> = &'s mut dyn FnMut(usize, Value<'_>) -> Result<(), Error>;

/// A place in a column. It holds a page of one row group at most.
pub(super) struct Cursor {
    column: usize,
    next_group: usize,
    /// The open group's reader, and the rows that it has left.
    open: Option<(ColumnReader, usize)>,
}

impl Cursor {
    pub(super) fn new(column: usize) -> Self {
        Self {
            column,
            next_group: 0,
            open: None,
        }
    }

    /// Hands the values of the next `rows` rows to `sink`. A list that is null or empty is one null.
    pub(super) fn read(
        &mut self,
        file: &dyn FileReader,
        rows: usize,
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        let column = file
            .metadata()
            .file_metadata()
            .schema_descr()
            .column(self.column);
        // Lists are long, so fewer are decoded at once.
        let most = if column.max_rep_level() > 0 {
            1 << 8
        } else {
            1 << 16
        };
        let mut done = 0;
        while done < rows {
            let (mut reader, left) = match self.open.take() {
                Some(open) => open,
                None if self.next_group == file.num_row_groups() => {
                    return Err(damaged("rows are lacking"));
                }
                None => {
                    let group = file.get_row_group(self.next_group).map_err(damaged)?;
                    self.next_group += 1;
                    (
                        group.get_column_reader(self.column).map_err(damaged)?,
                        group.metadata().num_rows() as usize,
                    )
                }
            };
            let count = left.min(rows - done).min(most);
            decode(&mut reader, &column, count, &mut |row, value| {
                sink(done + row, value)
            })?;
            self.open = (count < left).then_some((reader, left - count));
            done += count;
        }
        Ok(())
    }

    pub(super) fn texts(
        &mut self,
        file: &dyn FileReader,
        rows: usize,
    ) -> Result<Vec<String>, Error> {
        let (mut texts, mut bytes) = (Vec::new(), 0);
        self.read(file, rows, &mut |row, value| {
            if row < texts.len() {
                return Err(Error::malformed(
                    "the column holds lists, where one value a row is needed",
                ));
            }
            texts.push(value.text()?);
            // One string may be shared by any number of rows.
            bytes += texts[row].len() as u64;
            crate::limits::check(
                "the number of bytes in a column of names",
                bytes,
                crate::limits::unpacked_bytes(rows as u64, 1000),
            )
            .map(drop)
        })?;
        Ok(texts)
    }
}

fn decode(
    reader: &mut ColumnReader,
    column: &ColumnDescPtr,
    rows: usize,
    sink: Sink<'_>,
) -> Result<(), Error> {
    use ConvertedType::{DECIMAL, UINT_32, UINT_64};
    let converted = column.converted_type();
    let whole = |value: i128| match converted == DECIMAL && column.type_scale() > 0 {
        true => Value::Double(value as f64 / 10_f64.powi(column.type_scale())),
        false => Value::Whole(value),
    };
    let is_half = is_single(column);
    // Decimals are in two's complement, with the high byte first.
    let packed = |bytes: &[u8]| match *bytes {
        [low, high] if is_half => Some(Value::Single(
            half::f16::from_le_bytes([low, high]).to_f32(),
        )),
        [first, ref rest @ ..] if converted == DECIMAL && rest.len() < 16 => Some(whole(
            rest.iter().fold((first as i8).into(), |sum, &byte| {
                sum << 8 | i128::from(byte)
            }),
        )),
        _ => None,
    };
    match reader {
        ColumnReader::BoolColumnReader(reader) => {
            records(reader, column, rows, sink, |&x| Value::Bool(x))
        }
        ColumnReader::Int32ColumnReader(reader) => records(reader, column, rows, sink, |&x| {
            whole(if converted == UINT_32 {
                (x as u32).into()
            } else {
                x.into()
            })
        }),
        ColumnReader::Int64ColumnReader(reader) => records(reader, column, rows, sink, |&x| {
            whole(if converted == UINT_64 {
                (x as u64).into()
            } else {
                x.into()
            })
        }),
        ColumnReader::Int96ColumnReader(reader) => records(reader, column, rows, sink, |x| {
            Value::Whole(x.to_nanos().into())
        }),
        ColumnReader::FloatColumnReader(reader) => {
            records(reader, column, rows, sink, |&x| Value::Single(x))
        }
        ColumnReader::DoubleColumnReader(reader) => {
            records(reader, column, rows, sink, |&x| Value::Double(x))
        }
        ColumnReader::ByteArrayColumnReader(reader) => records(reader, column, rows, sink, |x| {
            packed(x.data()).unwrap_or(Value::Bytes(x.data()))
        }),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            records(reader, column, rows, sink, |x| {
                packed(x.data()).unwrap_or(Value::Bytes(x.data()))
            })
        }
    }
}

fn records<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    rows: usize,
    sink: Sink<'_>,
    convert: impl for<'a> Fn(&'a T::T) -> Value<'a>,
) -> Result<(), Error> {
    let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let read = reader.read_records(rows, Some(&mut defined), Some(&mut repeated), &mut values);
    let (found, _, levels) = read.map_err(damaged)?;
    let (mut values, mut started) = (values.iter(), 0);
    for at in 0..levels {
        started += usize::from(repeated.get(at).is_none_or(|&level| level == 0));
        let value = match defined
            .get(at)
            .is_none_or(|&level| level == column.max_def_level())
        {
            true => convert(values.next().ok_or_else(|| damaged("values are lacking"))?),
            false => Value::Null,
        };
        sink(
            started
                .checked_sub(1)
                .filter(|&row| row < rows)
                .ok_or_else(|| damaged("a list has no row"))?,
            value,
        )?;
    }
    if (found, started) == (rows, rows) {
        Ok(())
    } else {
        Err(damaged("rows are lacking"))
    }
}
