//! Recognising a file and reading it, whole or in chunks.

mod array;
mod cells;
mod chunks;
mod container;
mod dialect;
mod feature_names;
#[cfg(any(feature = "excel", feature = "parquet"))]
mod guard;
mod input;
mod label_file;
mod layouts;
mod libsvm;
mod lines;
mod market;
mod names;
mod npy;
mod npz;
mod number;
#[cfg(feature = "parquet")]
mod parquet;
mod reading;
mod roles;
mod sample;
mod source;
mod table;
mod tenx;
#[cfg(feature = "excel")]
mod workbook;

use std::io::Read;
use std::path::Path;

pub use chunks::{Chunks, Count};
use input::Input;
pub use input::ReadProgress;
use reading::Reading;
use source::Budget;

use crate::{Dataset, Error, Labels, ReadOptions, bookkeeping};

impl ReadOptions {
    /// Reads a whole file, a 10x folder, or standard input for `-`.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged or ambiguous, or does not fit these options.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset, Error> {
        self.read_all(Reading::open(path.as_ref(), self)?)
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
        self.read_all(Reading::new(
            Input::from_reader(name, Box::new(reader))?,
            None,
            self,
        )?)
    }

    fn read_all(&self, mut reading: Reading) -> Result<Dataset, Error> {
        let data = reading
            .read(Budget::ALL)?
            .ok_or_else(|| reading.nothing())?;
        if self.training {
            let labels = data.labels().map_or(Ok(()), Labels::refuse_doubtful_case);
            let checked = labels.and_then(|()| bookkeeping::refuse(&data, self));
            checked.map_err(|error| error.in_file(&reading.account.name))?;
        }
        Ok(data.with_account(reading.account))
    }
}

/// The bytes of a file, less any compression.
#[cfg(feature = "catalogue")]
pub(crate) fn decompressed(path: &Path) -> Result<Vec<u8>, Error> {
    let input = Input::open(path)?;
    let name = input.name.clone();
    input.into_bytes().map_err(|error| error.in_file(&name))
}
