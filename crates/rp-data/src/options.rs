//! How a file is to be read.

use std::collections::HashSet;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use crate::Error;

/// Settings for reading a file. Whatever is left unset is detected.
///
/// A column is given by its name or, failing that, by its number from 0, counting a column of row
/// names. With [`transpose`](Self::transpose), that is a column of the transposed table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ReadOptions {
    pub(crate) label_column: Option<String>,
    pub(crate) label_file: Option<PathBuf>,
    pub(crate) keep_label_case: bool,
    pub(crate) transpose: bool,
    pub(crate) dropped: Vec<String>,
    pub(crate) dropped_if_present: Vec<String>,
    /// In lower case.
    pub(crate) wanted_features: Option<Arc<HashSet<String>>>,
    pub(crate) skipped_lines: Vec<u64>,
    pub(crate) allow_missing: bool,
    pub(crate) header: Option<bool>,
    pub(crate) row_names: Option<bool>,
    pub(crate) delimiter: Option<Delimiter>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) features: Option<usize>,
    pub(crate) index_base: Option<IndexBase>,
    pub(crate) ignore_new_features: bool,
    pub(crate) array: Option<String>,
    pub(crate) chunk_bytes: usize,
    pub(crate) chunk_rows: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ReadOptions {
    /// Reads every column as a feature, and refuses missing values.
    pub fn new() -> Self {
        Self {
            label_column: None,
            label_file: None,
            keep_label_case: false,
            transpose: false,
            dropped: Vec::new(),
            dropped_if_present: Vec::new(),
            wanted_features: None,
            skipped_lines: Vec::new(),
            allow_missing: false,
            header: None,
            row_names: None,
            delimiter: None,
            decimal: None,
            features: None,
            index_base: None,
            ignore_new_features: false,
            array: None,
            chunk_bytes: 16 << 20,
            chunk_rows: 1 << 16,
        }
    }

    /// Takes the labels from this column, of the label file if there is one (`--label-column`).
    pub fn label_column(self, column: &str) -> Self {
        Self {
            label_column: Some(column.into()),
            ..self
        }
    }

    /// Takes the labels from a second file, matched by sample name where both files have names and
    /// otherwise by position (`--label-file`).
    pub fn label_file(self, path: impl Into<PathBuf>) -> Self {
        Self {
            label_file: Some(path.into()),
            ..self
        }
    }

    /// Keeps labels that differ only in case as different classes (`--keep-label-case`).
    pub fn keep_label_case(self, keep_label_case: bool) -> Self {
        Self {
            keep_label_case,
            ..self
        }
    }

    /// Reads a table that has features in rows and samples in columns (`--transpose`).
    pub fn transpose(self, transpose: bool) -> Self {
        Self { transpose, ..self }
    }

    /// Leaves out one more column (`--drop`). In a transposed table, a name may also be that of
    /// one of the file's own columns, such as a description of each gene.
    pub fn drop_column(mut self, column: &str) -> Self {
        self.dropped.push(column.into());
        self
    }

    /// Leaves out the column of this name if there is one, such as the labels a model was fitted to.
    pub fn drop_if_present(mut self, name: &str) -> Self {
        self.dropped_if_present.push(name.into());
        self
    }

    /// Leaves out, unread, the columns that have none of these names in any case, such as those
    /// that a model does not use. A table that is transposed, or has none of them, is read whole.
    pub fn only_features(self, names: &[String]) -> Self {
        let names = names.iter().map(|name| name.to_lowercase()).collect();
        Self {
            wanted_features: Some(Arc::new(names)),
            ..self
        }
    }

    /// Passes over one more line of a text file, counting from 1 (`--skip-line`).
    pub fn skip_line(mut self, line: u64) -> Self {
        self.skipped_lines.push(line);
        self
    }

    /// Reads missing values as NaN, for a model's imputation step to fill (`--impute mean`).
    pub fn allow_missing(self, allow_missing: bool) -> Self {
        Self {
            allow_missing,
            ..self
        }
    }

    /// Says whether a table has a line of column names (`--header`, `--no-header`).
    pub fn header(self, header: bool) -> Self {
        Self {
            header: Some(header),
            ..self
        }
    }

    /// Says whether a table's first column names its rows (`--row-names`, `--no-row-names`).
    pub fn row_names(self, row_names: bool) -> Self {
        Self {
            row_names: Some(row_names),
            ..self
        }
    }

    /// Says what separates a table's cells (`--delimiter`).
    pub fn delimiter(self, delimiter: Delimiter) -> Self {
        Self {
            delimiter: Some(delimiter),
            ..self
        }
    }

    /// Says which decimal mark a table uses; the other may then group thousands (`--decimal`).
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self {
            decimal: Some(decimal),
            ..self
        }
    }

    /// Fixes the width of a LIBSVM file, the one format that does not state it (`--features`).
    pub fn features(self, features: usize) -> Self {
        Self {
            features: Some(features),
            ..self
        }
    }

    /// Says which index a LIBSVM file gives its first feature (`--index-base`).
    pub fn index_base(self, index_base: IndexBase) -> Self {
        Self {
            index_base: Some(index_base),
            ..self
        }
    }

    /// Leaves out LIBSVM entries past [`features`](Self::features) (`--ignore-new-features`).
    pub fn ignore_new_features(self, ignore_new_features: bool) -> Self {
        Self {
            ignore_new_features,
            ..self
        }
    }

    /// Picks an array of an `.npz` archive (`--array`).
    pub fn array(self, name: &str) -> Self {
        Self {
            array: Some(name.into()),
            ..self
        }
    }

    /// Sets about how much memory a chunk takes: 16 MiB by default, and never less than one row.
    pub fn chunk_bytes(self, chunk_bytes: usize) -> Self {
        Self {
            chunk_bytes,
            ..self
        }
    }

    /// Caps the rows of a chunk: 65,536 by default, and never less than one.
    pub fn chunk_rows(self, chunk_rows: usize) -> Self {
        Self { chunk_rows, ..self }
    }

    /// The label column, if it is one of the data file's own.
    pub(crate) fn own_label_column(&self) -> Option<&str> {
        self.label_column
            .as_deref()
            .filter(|_| self.label_file.is_none())
    }
}

/// What separates the cells of a table. It parses from its name or its character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Delimiter {
    /// `comma`
    Comma,
    /// `semicolon`
    Semicolon,
    /// `tab`
    Tab,
    /// `pipe`
    Pipe,
    /// `space`: any run of spaces and tabs.
    Whitespace,
}

impl Delimiter {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Whitespace => b' ',
        }
    }
}

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "comma" | "," => Ok(Self::Comma),
            "semicolon" | ";" => Ok(Self::Semicolon),
            "tab" | "\t" | "\\t" => Ok(Self::Tab),
            "pipe" | "|" => Ok(Self::Pipe),
            "space" | " " => Ok(Self::Whitespace),
            _ => Err(Error::argument(
                "the delimiter",
                "comma, semicolon, tab, pipe or space",
                text,
            )),
        }
    }
}

/// The mark before the fraction of a number. It parses from its name or its character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decimal {
    /// `point`, as in 1.5.
    Point,
    /// `comma`, as in 1,5.
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(Error::argument("the decimal mark", "point or comma", text)),
        }
    }
}

/// The index of the first feature of a LIBSVM file. It parses from `0` or `1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexBase {
    /// As scikit-learn writes.
    Zero = 0,
    /// As LIBSVM writes.
    One = 1,
}

impl FromStr for IndexBase {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "0" => Ok(Self::Zero),
            "1" => Ok(Self::One),
            _ => Err(Error::argument("the index base", "0 or 1", text)),
        }
    }
}
