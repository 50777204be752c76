//! Recognising a file and reading it, whole or in chunks.

mod array;
mod chunks;
mod input;
mod label_file;
mod libsvm;
mod lines;
mod market;
mod names;
mod npy;
mod npz;
mod number;
mod table;

use std::io::Read;
use std::path::Path;

pub use chunks::{Chunks, Count};
pub use input::ReadProgress;
use input::{Content, Input};
use lines::Lines;

use crate::values::ValuesExt;
use crate::{Account, Dataset, Error, Labels, ReadOptions};

/// How much a [`Source`] may hand over at once.
#[derive(Clone, Copy, Debug)]
struct Budget {
    bytes: usize,
    rows: usize,
}

impl Budget {
    const ALL: Self = Self {
        bytes: usize::MAX,
        rows: usize::MAX,
    };

    fn rows_of(self, row_bytes: usize) -> usize {
        (self.bytes / row_bytes.max(1)).min(self.rows).max(1)
    }
}

/// A file whose format is known.
trait Source: Send {
    /// The next rows, or `None` after the last.
    fn read(&mut self, budget: Budget, account: &mut Account) -> Result<Option<Dataset>, Error>;

    /// The number of rows, if it is known without reading them.
    fn rows(&self) -> Option<usize> {
        None
    }
}

/// A file that had to be read whole, handed out in pieces.
struct Loaded {
    data: Option<Dataset>,
    rows: usize,
    next: usize,
}

impl Loaded {
    fn source(data: Dataset) -> Box<dyn Source> {
        Box::new(Self {
            rows: data.rows(),
            data: Some(data),
            next: 0,
        })
    }
}

impl Source for Loaded {
    fn read(&mut self, budget: Budget, _: &mut Account) -> Result<Option<Dataset>, Error> {
        let Some(data) = self.data.as_ref().filter(|_| self.next < self.rows) else {
            return Ok(None);
        };
        let count = budget
            .rows_of(data.values.row_bytes())
            .min(self.rows - self.next);
        if count == self.rows {
            return Ok(self.data.take());
        }
        let rows: Vec<_> = (self.next..self.next + count).collect();
        self.next += count;
        data.select_rows(&rows).map(Some)
    }

    fn rows(&self) -> Option<usize> {
        Some(self.rows)
    }
}

impl ReadOptions {
    /// Reads a whole file, or standard input for `-`.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged or ambiguous, or does not fit these options.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset, Error> {
        self.read_input(Input::open(path.as_ref())?)
    }

    /// Reads all that `reader` gives. Messages call it `name`.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn read_from(
        &self,
        name: &str,
        reader: impl Read + Send + 'static,
    ) -> Result<Dataset, Error> {
        self.read_input(Input::from_reader(name, Box::new(reader))?)
    }

    fn read_input(&self, input: Input) -> Result<Dataset, Error> {
        let mut account = input.account();
        let whole = self.open(input, &mut account).and_then(|mut source| {
            self.next_chunk(&mut *source, Budget::ALL, &mut account)?
                .ok_or_else(Error::no_rows)
        });
        match whole {
            Ok(data) => Ok(data.with_account(account)),
            Err(error) => Err(error.in_file(&account.name)),
        }
    }

    fn next_chunk(
        &self,
        source: &mut dyn Source,
        budget: Budget,
        account: &mut Account,
    ) -> Result<Option<Dataset>, Error> {
        let mut chunk = source.read(budget, account)?;
        if let Some(labels) = chunk.as_mut().and_then(|chunk| chunk.labels.as_mut()) {
            labels.keep_case = self.keep_label_case;
        }
        Ok(chunk)
    }

    fn open(&self, input: Input, account: &mut Account) -> Result<Box<dyn Source>, Error> {
        let mut source = self.open_format(input, account)?;
        let Some(path) = &self.label_file else {
            return Ok(source);
        };
        let mut data = source
            .read(Budget::ALL, account)?
            .ok_or_else(Error::no_rows)?;
        data.labels = Some(Labels::new(label_file::read(path, &data, self, account)?));
        Ok(Loaded::source(data))
    }

    fn open_format(&self, input: Input, account: &mut Account) -> Result<Box<dyn Source>, Error> {
        if self.transpose {
            account.note("transposed");
        }
        match input.content {
            Content::Npy => npy::open(input, self, account),
            Content::Zip => npz::read(input, self, account).map(Loaded::source),
            Content::Text => {
                let mut lines = Lines::new(input.reader, &self.skipped_lines);
                let sample = lines.sample()?;
                if market::recognise(&sample) {
                    market::read(lines, self, account).map(Loaded::source)
                } else if libsvm::recognise(&sample, &account.name) {
                    libsvm::open(lines, self, account)
                } else {
                    table::open(lines, self, account)
                }
            }
        }
    }
}

/// The bytes of a file, less any compression.
#[cfg(feature = "catalogue")]
pub(crate) fn decompressed(path: &Path) -> Result<Vec<u8>, Error> {
    let input = Input::open(path)?;
    let name = input.name.clone();
    input.into_bytes().map_err(|error| error.in_file(&name))
}
