//! Opening a Parquet file, and what its footer says.

use parquet::basic::Compression;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;

use super::column::damaged;
use crate::read::input::Input;
use crate::{Error, limits};

pub(super) struct File {
    pub(super) reader: Box<dyn FileReader>,
    pub(super) rows: usize,
    /// The bytes that its values may take as `f64`.
    pub(super) most_bytes: u64,
}

/// How pandas has stored the index of its frame.
#[derive(Default)]
pub(super) struct Index {
    pub(super) columns: Vec<String>,
    /// The start and step of one that is a range, unless it only counts the rows from 0.
    pub(super) range: Option<(i64, i64)>,
}

impl File {
    /// What is not a plain file is loaded into memory, since the footer comes last.
    pub(super) fn open(mut input: Input) -> Result<Self, Error> {
        let (size, reader): (_, Box<dyn FileReader>) = match input.len().zip(input.file.take()) {
            Some((size, file)) => (
                size,
                Box::new(SerializedFileReader::new(file).map_err(damaged)?),
            ),
            None => {
                let bytes = bytes::Bytes::from(input.into_bytes()?);
                (
                    bytes.len() as u64,
                    Box::new(SerializedFileReader::new(bytes).map_err(damaged)?),
                )
            }
        };
        let count = |count: i64| u64::try_from(count).map_err(|_| damaged("a size is negative"));
        let (mut rows, mut bytes) = (0_u64, 0_u64);
        for group in reader.metadata().row_groups() {
            rows = rows.saturating_add(count(group.num_rows())?);
            for column in group.columns() {
                if matches!(
                    column.compression(),
                    Compression::BROTLI(_) | Compression::LZO
                ) {
                    return Err(Error::malformed(
                        "Brotli and LZO are not read; save the file with Snappy or Zstandard",
                    ));
                }
                let values = count(column.num_values())?.max(count(group.num_rows())?);
                bytes = bytes.saturating_add(
                    values
                        .saturating_mul(8)
                        .max(count(column.uncompressed_size())?),
                );
                if count(column.compressed_size())? > size {
                    return Err(damaged("a column is larger than the file"));
                }
                count(
                    column
                        .dictionary_page_offset()
                        .unwrap_or(column.data_page_offset()),
                )?;
            }
        }
        let most_bytes = limits::unpacked_bytes(size, limits::PARQUET_RATIO);
        limits::check(
            "the number of bytes that the Parquet file unpacks to",
            bytes,
            most_bytes,
        )?;
        let file = Self {
            reader,
            rows: rows as usize,
            most_bytes,
        };
        match (rows, file.columns().len()) {
            (_, 0) => Err(Error::no_features()),
            (0, _) => Err(Error::no_rows()),
            _ => Ok(file),
        }
    }

    pub(super) fn columns(&self) -> &[ColumnDescPtr] {
        self.reader
            .metadata()
            .file_metadata()
            .schema_descr()
            .columns()
    }

    /// A list is named as its field is, and a part of a structure by its whole path.
    pub(super) fn names(&self) -> Vec<String> {
        let name = |column: &ColumnDescPtr| match column.path().parts() {
            [field, ..] if column.max_rep_level() > 0 => field.clone(),
            path => path.join("."),
        };
        self.columns().iter().map(name).collect()
    }

    pub(super) fn index(&self) -> Index {
        let pairs = self.reader.metadata().file_metadata().key_value_metadata();
        let pandas = pairs
            .into_iter()
            .flatten()
            .find(|pair| pair.key == "pandas");
        let json: serde_json::Value = pandas
            .and_then(|pair| pair.value.as_ref()?.parse().ok())
            .unwrap_or_default();
        let mut index = Index::default();
        for level in json["index_columns"].as_array().into_iter().flatten() {
            index.columns.extend(level.as_str().map(str::to_owned));
            let range = level["start"].as_i64().zip(level["step"].as_i64());
            // A part of a frame may still carry the range of the whole.
            let fits = |&(start, step): &(i64, i64)| {
                let span = level["stop"].as_i64().map(|stop| stop.abs_diff(start));
                step != 0
                    && span
                        .is_some_and(|span| span.div_ceil(step.unsigned_abs()) == self.rows as u64)
            };
            index.range = range
                .filter(fits)
                .filter(|&range| range != (0, 1) || !level["name"].is_null());
        }
        index
    }

    /// The rows from `next` to the end of their group.
    pub(super) fn left_in_group(&self, next: usize) -> usize {
        let mut end = 0;
        let mut ends = self.reader.metadata().row_groups().iter().map(|group| {
            end += group.num_rows() as usize;
            end
        });
        ends.find(|&end| end > next).map_or(0, |end| end - next)
    }
}
