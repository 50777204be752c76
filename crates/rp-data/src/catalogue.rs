//! Twenty public data sets: who made them, where they are, and how to read them.
//!
//! This crate holds no data and never downloads any. In the workspace, `cargo xtask fetch` puts
//! the files in `.cache/data`.
//!
//! ```no_run
//! use rp_data::catalogue;
//!
//! let colon = catalogue::entry("colon")?.load(".cache/data")?;
//! assert_eq!((colon.rows(), colon.features()), (62, 2000));
//! # Ok::<(), rp_data::Error>(())
//! ```

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use rp_core::{CsrMatrix, Matrix};
use serde::Deserialize;

use crate::read::decompressed;
use crate::values::ValuesExt;
use crate::{Account, Dataset, Error, IndexBase, Labels, ReadOptions, Values};

/// Every data set.
pub fn entries() -> Vec<Entry> {
    #[derive(Deserialize)]
    struct Catalogue {
        set: Vec<Record>,
    }
    let parsed = toml::from_str::<Catalogue>(include_str!("../catalogue.toml"));
    parsed
        .expect("the catalogue is built in, and tests parse it")
        .set
        .into_iter()
        .map(Entry)
        .collect()
}

/// The data set of this name.
///
/// # Errors
/// [`Error::Argument`] with the names that there are.
pub fn entry(name: &str) -> Result<Entry, Error> {
    let entries = entries();
    entries
        .iter()
        .find(|entry| entry.name() == name)
        .cloned()
        .ok_or_else(|| {
            let names: Vec<_> = entries.iter().map(Entry::name).collect();
            Error::argument(
                "the data set",
                &format!("one of {}", names.join(", ")),
                name,
            )
        })
}

/// One data set of the catalogue.
#[derive(Clone, Debug)]
pub struct Entry(Record);

/// Apart from [`Entry`], so that the layout of the catalogue is not public.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    name: String,
    description: String,
    preparation: String,
    credit: String,
    licence: String,
    rows: usize,
    features: usize,
    /// The size of each class, in the order of [`Labels::classes`]; none for regression.
    #[serde(default)]
    class_sizes: Vec<usize>,
    train_rows: Option<usize>,
    #[serde(default)]
    read: Reading,
    file: Vec<File>,
}

/// The options that an ordinary reader needs, and any quirk that it cannot cope with.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Reading {
    label_column: Option<String>,
    drop: Option<String>,
    transpose: bool,
    /// The label is what follows this text in its cell.
    label_after: Option<String>,
    /// The label is the first letter of the sample's name.
    label_is_initial: bool,
    /// Each line lists the indices of the features that are 1.
    index_lists: bool,
    /// The byte offsets of column-major values and of labels, both little-endian `f64`.
    raw_offsets: Option<[usize; 2]>,
}

#[derive(Clone, Debug, Deserialize)]
struct File {
    path: PathBuf,
    bytes: u64,
    /// Whether it labels the file before it.
    #[serde(default)]
    labels: bool,
}

impl Entry {
    /// The name by which it is fetched and loaded.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What the samples, features and labels are.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// What was done to the values before they were published in this form.
    pub fn preparation(&self) -> &str {
        &self.0.preparation
    }

    /// Whom to cite.
    pub fn credit(&self) -> &str {
        &self.0.credit
    }

    /// The terms of use, as far as they are known.
    pub fn license(&self) -> &str {
        &self.0.licence
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.0.rows
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.0.features
    }

    /// How many of the first rows are the standard training part, where the set has one.
    pub fn train_rows(&self) -> Option<usize> {
        self.0.train_rows
    }

    /// Whether all its files are under `folder`, at their full length.
    pub fn is_cached(&self, folder: impl AsRef<Path>) -> bool {
        let is_whole = |file: &File| {
            folder
                .as_ref()
                .join(&file.path)
                .metadata()
                .is_ok_and(|found| found.len() == file.bytes)
        };
        self.0.file.iter().all(is_whole)
    }

    /// Reads the set, in `f64` and with its labels, from the cache or a mirror of it.
    ///
    /// # Errors
    /// If a file is not there, or does not have the size and classes that the catalogue records.
    pub fn load(&self, folder: impl AsRef<Path>) -> Result<Dataset, Error> {
        let folder = folder.as_ref();
        let unusable = |fault: &str| {
            let reason = format!("{0} {fault}; run `cargo xtask fetch {0}`", self.0.name);
            Error::malformed(reason).in_file(&folder.display().to_string())
        };
        if !self.is_cached(folder) {
            return Err(unusable("is not here, or not whole"));
        }
        let read_part = |files: &[File]| {
            let labels = files.get(1).map(|file| folder.join(&file.path));
            self.0.read_part(&folder.join(&files[0].path), labels)
        };
        let mut parts = self.0.file.chunk_by(|_, next| next.labels).map(read_part);
        let first = parts.next().ok_or_else(Error::no_rows)??;
        let data = parts.try_fold(first, |above, below| stack(above, below?))?;
        let sizes = data.labels().map(|labels| labels.classes().counts());
        let has_classes =
            self.0.class_sizes.is_empty() || sizes.as_ref() == Some(&self.0.class_sizes);
        if (data.rows(), data.features()) != (self.0.rows, self.0.features) || !has_classes {
            return Err(unusable("has been altered"));
        }
        Ok(data.with_account(Account::new(&self.0.name)))
    }
}

impl Record {
    fn read_part(&self, path: &Path, labels: Option<PathBuf>) -> Result<Dataset, Error> {
        let options = ReadOptions {
            label_column: self.read.label_column.clone(),
            label_file: labels,
            dropped: self.read.drop.iter().cloned().collect(),
            transpose: self.read.transpose,
            ..ReadOptions::new()
                .features(self.features)
                .index_base(IndexBase::One)
        };
        let mut data = if let Some(offsets) = self.read.raw_offsets {
            let in_file = |cause| Error::io(cause).in_file(&path.display().to_string());
            self.read_raw(&fs::read(path).map_err(in_file)?, offsets)?
        } else if self.read.index_lists {
            options.read_from(
                &path.display().to_string(),
                Cursor::new(with_ones(&decompressed(path)?)),
            )?
        } else {
            options.read(path)?
        };
        if let (Some(mark), Some(labels)) = (&self.read.label_after, &mut data.labels) {
            for text in &mut labels.texts {
                text.drain(..text.find(mark).map_or(0, |at| at + mark.len()));
            }
        }
        if let Some(names) = data.row_names().filter(|_| self.read.label_is_initial) {
            let initials = names.iter().map(|name| name.chars().take(1).collect());
            data.labels = Some(Labels::new(initials.collect()));
        }
        Ok(data)
    }

    /// The file's length has been checked, so the offsets lie within it.
    fn read_raw(&self, bytes: &[u8], [values, labels]: [usize; 2]) -> Result<Dataset, Error> {
        let at =
            |offset: usize, index: usize| f64::from_le_bytes(bytes[offset..].as_chunks().0[index]);
        let x = Matrix::from_fn(self.rows, self.features, |i, j| {
            at(values, j * self.rows + i)
        })?;
        let labels = (0..self.rows)
            .map(|row| at(labels, row).to_string())
            .collect();
        Ok(Dataset {
            labels: Some(Labels::new(labels)),
            ..Dataset::new(x)
        })
    }
}

/// Turns lists of indices into LIBSVM text.
fn with_ones(lists: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(2 * lists.len());
    for run in lists.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        text.extend_from_slice(run);
        if run[0].is_ascii_digit() {
            text.extend_from_slice(b":1");
        }
    }
    text
}

fn stack(above: Dataset, below: Dataset) -> Result<Dataset, Error> {
    let (rows, cols) = (above.rows() + below.rows(), above.features());
    let values: Values = match (&above.values, &below.values) {
        (Values::DenseF64(a), Values::DenseF64(b)) => {
            Matrix::from_vec([a.as_slice(), b.as_slice()].concat(), rows, cols)?.into()
        }
        (a, b) => {
            let rows = [a, b]
                .into_iter()
                .flat_map(|x| (0..x.rows()).map(|row| x.entries(row)));
            CsrMatrix::from_rows(rows, cols)?.into()
        }
    };
    let labels = above
        .labels
        .into_iter()
        .chain(below.labels)
        .flat_map(|labels| labels.texts);
    Ok(Dataset {
        labels: Some(Labels::new(labels.collect())),
        ..Dataset::new(values)
    })
}
