//! Reading in bounded memory.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::input::ReadProgress;
use super::reading::Reading;
use super::source::Budget;
use crate::{Account, Dataset, Error, IndexBase, ReadOptions};

/// The rows of a file, a chunk at a time. It can be moved to another thread, and ends after the
/// first error.
///
/// Tables, LIBSVM, `.npy` and Parquet are read in bounded memory. Transposed text, workbooks,
/// `.npz`, Matrix Market, a column-major `.npy` or a Parquet file that is piped or compressed, and
/// any file with a label file are read whole and handed out in pieces.
///
/// Unless [`ReadOptions::features`] fixes it, a LIBSVM chunk is as wide as the highest index so
/// far, and the index base is found from the first chunk.
pub struct Chunks {
    reading: Reading,
    budget: Budget,
    has_ended: bool,
    first: Option<Dataset>,
    feature_names: Option<Arc<[String]>>,
    has_row_names: bool,
    index_base: Option<IndexBase>,
}

impl ReadOptions {
    /// Opens a file, or standard input for `-`, and reads its first chunk.
    ///
    /// # Errors
    /// As [`read`](Self::read). A fault further on comes from the iterator.
    pub fn chunks(&self, path: impl AsRef<Path>) -> Result<Chunks, Error> {
        let mut chunks = Chunks {
            reading: Reading::open(path.as_ref(), self)?,
            budget: Budget {
                bytes: self.chunk_bytes,
                rows: self.chunk_rows,
            },
            has_ended: false,
            first: None,
            feature_names: None,
            has_row_names: false,
            index_base: None,
        };
        let first = chunks.next().ok_or_else(|| chunks.reading.nothing())??;
        chunks.feature_names.clone_from(&first.feature_names);
        chunks.has_row_names = first.row_names.is_some();
        chunks.index_base = first.index_base;
        chunks.first = Some(first);
        Ok(chunks)
    }

    /// Finds the size of a file, in one pass unless its header says.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn count(&self, path: impl AsRef<Path>) -> Result<Count, Error> {
        let mut chunks = self.chunks(path)?;
        if chunks.rows().is_none() {
            chunks.try_for_each(|chunk| chunk.map(drop))?;
        }
        Ok(Count {
            rows: chunks.rows().unwrap_or(chunks.account().rows),
            features: chunks.features(),
            index_base: chunks.index_base,
        })
    }
}

impl Chunks {
    /// The number of rows in the whole file, if it is known beforehand.
    pub fn rows(&self) -> Option<usize> {
        self.reading.rows()
    }

    /// The first chunk, until the iterator has given it.
    pub fn peek(&self) -> Option<&Dataset> {
        self.first.as_ref()
    }

    /// The number of features in the latest chunk read.
    pub fn features(&self) -> usize {
        self.account().features
    }

    /// As [`Dataset::feature_names`].
    pub fn feature_names(&self) -> Option<&[String]> {
        self.feature_names.as_deref()
    }

    /// Whether the chunks come with row names.
    pub fn has_row_names(&self) -> bool {
        self.has_row_names
    }

    /// As [`Dataset::index_base`].
    pub fn index_base(&self) -> Option<IndexBase> {
        self.index_base
    }

    /// A handle that tells any thread how far reading has come.
    pub fn progress(&self) -> ReadProgress {
        self.reading.progress.clone()
    }

    /// What has been read and skipped so far.
    pub fn account(&self) -> &Account {
        &self.reading.account
    }
}

impl Iterator for Chunks {
    type Item = Result<Dataset, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(first) = self.first.take() {
            return Some(Ok(first));
        }
        if std::mem::replace(&mut self.has_ended, true) {
            return None;
        }
        let chunk = self.reading.read(self.budget).transpose()?;
        if let Ok(chunk) = &chunk {
            self.reading.account.rows += chunk.rows();
            self.reading.account.features = chunk.features();
            self.has_ended = false;
        }
        Some(chunk)
    }
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks")
            .field("account", self.account())
            .finish_non_exhaustive()
    }
}

/// The size of a file, from [`ReadOptions::count`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    rows: usize,
    features: usize,
    index_base: Option<IndexBase>,
}

impl Count {
    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.features
    }

    /// As [`Dataset::index_base`].
    pub fn index_base(&self) -> Option<IndexBase> {
        self.index_base
    }
}
