//! Reading in bounded memory.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::input::{Input, ReadProgress};
use super::{Budget, Source};
use crate::{Account, Dataset, Error, IndexBase, ReadOptions};

/// The rows of a file, a chunk at a time. It can be moved to another thread, and ends after the
/// first error.
///
/// Tables, LIBSVM and `.npy` are read in bounded memory. Transposed text, `.npz`, Matrix Market, a
/// column-major `.npy` that is piped or compressed, and any file with a label file are read whole
/// and handed out in pieces.
///
/// Unless [`ReadOptions::features`] fixes it, a LIBSVM chunk is as wide as the highest index so
/// far, and the index base is found from the first chunk.
pub struct Chunks {
    source: Option<Box<dyn Source>>,
    options: ReadOptions,
    first: Option<Dataset>,
    rows: Option<usize>,
    feature_names: Option<Arc<[String]>>,
    has_row_names: bool,
    index_base: Option<IndexBase>,
    progress: ReadProgress,
    account: Account,
}

impl ReadOptions {
    /// Opens a file, or standard input for `-`, and reads its first chunk.
    ///
    /// # Errors
    /// As [`read`](Self::read). A fault further on comes from the iterator.
    pub fn chunks(&self, path: impl AsRef<Path>) -> Result<Chunks, Error> {
        let input = Input::open(path.as_ref())?;
        let (progress, mut account) = (input.progress.clone(), input.account());
        let source = self
            .open(input, &mut account)
            .map_err(|e| e.in_file(&account.name))?;
        let mut chunks = Chunks {
            rows: source.rows(),
            source: Some(source),
            options: self.clone(),
            first: None,
            feature_names: None,
            has_row_names: false,
            index_base: None,
            progress,
            account,
        };
        let first = chunks
            .next()
            .ok_or_else(|| Error::no_rows().in_file(&chunks.account.name))??;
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
        if chunks.rows.is_none() {
            chunks.try_for_each(|chunk| chunk.map(drop))?;
        }
        Ok(Count {
            rows: chunks.rows.unwrap_or(chunks.account.rows),
            features: chunks.features(),
            index_base: chunks.index_base,
        })
    }
}

impl Chunks {
    /// The number of rows in the whole file, if it is known beforehand.
    pub fn rows(&self) -> Option<usize> {
        self.rows
    }

    /// The first chunk, until the iterator has given it.
    pub fn peek(&self) -> Option<&Dataset> {
        self.first.as_ref()
    }

    /// The number of features in the latest chunk read.
    pub fn features(&self) -> usize {
        self.account.features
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
        self.progress.clone()
    }

    /// What has been read and skipped so far.
    pub fn account(&self) -> &Account {
        &self.account
    }
}

impl Iterator for Chunks {
    type Item = Result<Dataset, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(first) = self.first.take() {
            return Some(Ok(first));
        }
        let mut source = self.source.take()?;
        let budget = Budget {
            bytes: self.options.chunk_bytes,
            rows: self.options.chunk_rows,
        };
        let chunk = self
            .options
            .next_chunk(&mut *source, budget, &mut self.account)
            .transpose()?;
        if let Ok(chunk) = &chunk {
            self.account.rows += chunk.rows();
            self.account.features = chunk.features();
            self.source = Some(source);
        }
        Some(chunk.map_err(|error| error.in_file(&self.account.name)))
    }
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks")
            .field("account", &self.account)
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
