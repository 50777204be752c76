//! Writing matrices, a chunk at a time.

mod npy;
mod output;
mod text;

use std::io;
use std::path::Path;
use std::str::FromStr;

use npy::Npy;
pub use output::Output;
use rp_core::{AnySamples, DenseView, Real, Samples};
use text::Text;

use crate::Error;

/// A format that can be written. It parses from `csv`, `tsv` or `npy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputFormat {
    /// Comma-separated text.
    Csv,
    /// Tab-separated text.
    Tsv,
    /// A NumPy array in C order. It has no place for names.
    Npy,
}

impl OutputFormat {
    /// The format that a file's extension names. `.txt` is TSV; `-` and no extension are CSV.
    ///
    /// # Errors
    /// [`Error::Argument`] for any other extension.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let Some(extension) = path.extension() else {
            return Ok(Self::Csv);
        };
        match extension.to_string_lossy().to_lowercase().as_str() {
            "txt" | "tab" => Ok(Self::Tsv),
            other => other.parse().map_err(|_| {
                Error::argument("the output", "a .csv, .tsv or .npy file", path.display())
            }),
        }
    }
}

impl FromStr for OutputFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "csv" => Ok(Self::Csv),
            "tsv" => Ok(Self::Tsv),
            "npy" => Ok(Self::Npy),
            _ => Err(Error::argument(
                "the output format",
                "csv, tsv or npy",
                text,
            )),
        }
    }
}

/// Writes rows to an [`Output`], so that the file appears on [`finish`](Self::finish) or not at all.
///
/// Numbers get the fewest digits that give them back exactly. A name that a spreadsheet would run
/// as a formula gets a leading `'`, which [`ReadOptions`](crate::ReadOptions) takes off again.
///
/// ```
/// use rp_core::DenseView;
/// use rp_data::{OutputFormat, Writer};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("out.csv");
/// let header = ["", "x", "y"].map(String::from);
/// let mut writer = Writer::create(&path, OutputFormat::Csv, Some(&header))?;
/// writer.write(&[&["s1".into()]], DenseView::row_major(&[0.1_f32, 2.0], 1, 2)?)?;
/// writer.finish()?;
/// assert_eq!(std::fs::read_to_string(&path)?, ",x,y\ns1,0.1,2.0\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Writer {
    out: Output,
    encoder: Encoder,
    rows: usize,
    /// The columns and the size of a value, which the first chunk fixes.
    layout: Option<(usize, usize)>,
}

#[derive(Debug)]
enum Encoder {
    Text(Box<Text>),
    Npy(Npy),
}

impl Encoder {
    fn write<T: Real>(
        &mut self,
        out: &mut Output,
        texts: &[&[String]],
        values: DenseView<'_, T>,
    ) -> io::Result<()> {
        match self {
            Self::Text(text) => text.write_rows(out, texts, values),
            Self::Npy(npy) => npy.write_rows(out, values),
        }
    }
}

impl Writer {
    /// Starts a file, or standard output for `-`. `header` names the text columns and then the
    /// numeric ones; an empty first name marks row names.
    ///
    /// # Errors
    /// [`Error::Io`] if nothing can be written there.
    pub fn create(
        path: impl AsRef<Path>,
        format: OutputFormat,
        header: Option<&[String]>,
    ) -> Result<Self, Error> {
        let mut out = Output::create(path)?;
        let mut start_text = |delimiter| {
            let text = Text::new(delimiter, out.is_terminal());
            header.map_or(Ok(()), |names| text.write_header(&mut out, names))?;
            Ok(Encoder::Text(Box::new(text)))
        };
        let encoder = match format {
            OutputFormat::Csv => start_text(b','),
            OutputFormat::Tsv => start_text(b'\t'),
            OutputFormat::Npy => Npy::start(&mut out).map(Encoder::Npy),
        };
        let encoder = encoder.map_err(|cause| Error::io(cause).in_file(&out.name))?;
        Ok(Self {
            out,
            encoder,
            rows: 0,
            layout: None,
        })
    }

    /// Appends rows: first a cell from each of `text_columns`, which `.npy` leaves out, and then
    /// the values.
    ///
    /// # Errors
    /// If writing fails, the values are sparse, a text column has another length, or the width or
    /// precision changes.
    pub fn write<'a>(
        &mut self,
        text_columns: &[&[String]],
        values: impl Into<AnySamples<'a>>,
    ) -> Result<(), Error> {
        self.write_any(text_columns, values.into())
    }

    /// Not generic, so that the encoders are compiled once, here, and not in every caller.
    fn write_any(&mut self, texts: &[&[String]], values: AnySamples<'_>) -> Result<(), Error> {
        match values {
            AnySamples::F32(Samples::Dense(values)) => self.write_dense(texts, values),
            AnySamples::F64(Samples::Dense(values)) => self.write_dense(texts, values),
            _ => Err(Error::argument("a matrix to be written", "dense", "sparse")),
        }
    }

    fn write_dense<T: Real>(
        &mut self,
        text_columns: &[&[String]],
        values: DenseView<'_, T>,
    ) -> Result<(), Error> {
        if let Some(column) = text_columns
            .iter()
            .find(|column| column.len() != values.rows())
        {
            let rows = values.rows().to_string();
            return Err(Error::argument(
                "the length of a text column",
                &rows,
                column.len(),
            ));
        }
        let layout = (values.cols(), size_of::<T>());
        let first = *self.layout.get_or_insert(layout);
        if layout != first {
            let describe =
                |(cols, bytes): (usize, usize)| format!("{cols} columns of f{}", 8 * bytes);
            return Err(Error::argument(
                "every chunk",
                &describe(first),
                describe(layout),
            ));
        }
        self.rows += values.rows();
        self.encoder
            .write(&mut self.out, text_columns, values)
            .map_err(|cause| Error::io(cause).in_file(&self.out.name))
    }

    /// Appends rows that are all text, such as predicted classes.
    ///
    /// # Errors
    /// As [`write`](Self::write), and for `.npy`, which would be left with nothing.
    pub fn write_text(&mut self, text_columns: &[&[String]]) -> Result<(), Error> {
        if matches!(self.encoder, Encoder::Npy(_)) {
            return Err(Error::argument("the format for text", "csv or tsv", "npy"));
        }
        let rows = text_columns.first().map_or(0, |column| column.len());
        self.write(text_columns, DenseView::<f64>::row_major(&[], rows, 0)?)
    }

    /// Completes the file and puts it in its place.
    ///
    /// # Errors
    /// As [`Output::finish`].
    pub fn finish(mut self) -> Result<(), Error> {
        if let Encoder::Npy(npy) = self.encoder {
            let (cols, item_bytes) = self.layout.unwrap_or((0, size_of::<f64>()));
            npy.finish(&mut self.out, (self.rows, cols), item_bytes)
                .map_err(|cause| Error::io(cause).in_file(&self.out.name))?;
        }
        self.out.finish()
    }
}
