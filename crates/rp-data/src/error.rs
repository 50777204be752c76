//! What can go wrong, and where.

use std::{fmt, io};

use crate::{Hint, Setting};

/// Why a file was refused. The message says what is wrong, and [`hints`](Self::hints) says which
/// settings would get past it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened, read, decompressed or written.
    #[error("{place}{cause}")]
    #[non_exhaustive]
    Io {
        /// The file.
        place: Box<Place>,
        /// What the system or the decoder said.
        cause: io::Error,
    },
    /// The file breaks the rules of its format, or is in a format that is not read.
    #[error("{place}{reason}")]
    #[non_exhaustive]
    Malformed {
        /// Where.
        place: Box<Place>,
        /// What is wrong.
        reason: String,
    },
    /// The file can be read in more than one way.
    #[error("{place}{reason}")]
    #[non_exhaustive]
    Ambiguous {
        /// Where.
        place: Box<Place>,
        /// What is unclear.
        reason: String,
    },
    /// The file holds no samples, or no features.
    #[error("{place}there are no {what}")]
    #[non_exhaustive]
    Empty {
        /// The file.
        place: Box<Place>,
        /// `"rows of data"` or `"features"`.
        what: &'static str,
    },
    /// A value is missing, and missing values were not allowed.
    #[error("{place}the value is missing ({text})")]
    #[non_exhaustive]
    Missing {
        /// Where.
        place: Box<Place>,
        /// How the file marks it.
        text: String,
    },
    /// Something other than a finite number stands where one is needed.
    #[error("{place}{text:?} is not a finite number{advice}")]
    #[non_exhaustive]
    NotANumber {
        /// Where.
        place: Box<Place>,
        /// What stands there.
        text: String,
        /// A likely cure, from a semicolon on, or nothing.
        advice: String,
    },
    /// A column among the features holds text.
    #[error("{place}the column holds text such as {example:?}")]
    #[non_exhaustive]
    TextColumn {
        /// Where.
        place: Box<Place>,
        /// The name or number that picks the column.
        column: String,
        /// One of its cells.
        example: String,
    },
    /// A column was asked for that the file does not have.
    #[error("{place}there is no column {column:?}; {known}")]
    #[non_exhaustive]
    NoSuchColumn {
        /// The file.
        place: Box<Place>,
        /// The name or number given.
        column: String,
        /// What the file does have.
        known: String,
    },
    /// The labels do not fit the samples.
    #[error("{place}{reason}")]
    #[non_exhaustive]
    Labels {
        /// Where.
        place: Box<Place>,
        /// What is wrong.
        reason: String,
    },
    /// A LIBSVM index lies past the number of features given.
    #[error("{place}index {index} is past the last of the {features} features")]
    #[non_exhaustive]
    NewFeature {
        /// Where.
        place: Box<Place>,
        /// The index, as written.
        index: u64,
        /// The number of features given.
        features: usize,
    },
    /// A size lies past a documented limit.
    #[error("{place}{what} is {got}, past the limit of {most}")]
    #[non_exhaustive]
    Limit {
        /// Where.
        place: Box<Place>,
        /// What is too large.
        what: &'static str,
        /// Its size.
        got: u64,
        /// The limit.
        most: u64,
    },
    /// An argument is not one of those allowed.
    #[error("{what} must be {allowed}, but is {got:?}")]
    #[non_exhaustive]
    Argument {
        /// The argument.
        what: &'static str,
        /// What it may be.
        allowed: String,
        /// The value given.
        got: String,
    },
    /// A matrix could not be made.
    #[error(transparent)]
    Core(#[from] rp_core::Error),
}

/// The place of an error, borrowed as the error is.
macro_rules! place {
    ($error:expr) => {
        match $error {
            Error::Io { place, .. }
            | Error::Malformed { place, .. }
            | Error::Ambiguous { place, .. }
            | Error::Empty { place, .. }
            | Error::Missing { place, .. }
            | Error::NotANumber { place, .. }
            | Error::TextColumn { place, .. }
            | Error::NoSuchColumn { place, .. }
            | Error::Labels { place, .. }
            | Error::NewFeature { place, .. }
            | Error::Limit { place, .. } => Some(place),
            Error::Argument { .. } | Error::Core(_) => None,
        }
    };
}

impl Error {
    /// Whether whoever read our output has gone, which a program should take as a quiet end.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// The ways past the error, if settings alone can give any. Where there are several, the file
    /// does not say which is right.
    pub fn hints(&self) -> &[Hint] {
        place!(self).map_or(&[], |place| &place.hints)
    }

    pub(crate) fn hint(
        self,
        settings: impl IntoIterator<Item = Setting>,
        purpose: &'static str,
    ) -> Self {
        let settings = Vec::from_iter(settings);
        let hint = (!settings.is_empty()).then_some(Hint { settings, purpose });
        self.locate(|place| place.hints.extend(hint))
    }

    /// Changes each hint, and keeps those for which `change` says so.
    pub(crate) fn revise_hints(self, change: impl FnMut(&mut Hint) -> bool) -> Self {
        self.locate(|place| place.hints.retain_mut(change))
    }

    pub(crate) fn no_column(column: &str, known: impl Into<String>) -> Self {
        Self::NoSuchColumn {
            place: Box::default(),
            column: column.into(),
            known: known.into(),
        }
    }

    pub(crate) fn text_column(column: &str, example: &str) -> Self {
        Self::TextColumn {
            place: Box::default(),
            column: column.into(),
            example: excerpt(example),
        }
    }

    pub(crate) fn io(cause: io::Error) -> Self {
        Self::Io {
            place: Box::default(),
            cause,
        }
    }

    pub(crate) fn malformed(reason: impl Into<String>) -> Self {
        Self::Malformed {
            place: Box::default(),
            reason: reason.into(),
        }
    }

    pub(crate) fn ambiguous(reason: impl Into<String>) -> Self {
        Self::Ambiguous {
            place: Box::default(),
            reason: reason.into(),
        }
    }

    pub(crate) fn labels(reason: impl Into<String>) -> Self {
        Self::Labels {
            place: Box::default(),
            reason: reason.into(),
        }
    }

    pub(crate) fn no_rows() -> Self {
        Self::Empty {
            place: Box::default(),
            what: "rows of data",
        }
    }

    pub(crate) fn no_features() -> Self {
        Self::Empty {
            place: Box::default(),
            what: "features",
        }
    }

    pub(crate) fn missing(text: &str) -> Self {
        let text = if text.is_empty() {
            "an empty cell"
        } else {
            text
        };
        Self::Missing {
            place: Box::default(),
            text: text.into(),
        }
        .hint([Setting::AllowMissing], "to fill such gaps")
    }

    pub(crate) fn not_a_number(text: &str, advice: &str) -> Self {
        let advice = if advice.is_empty() {
            String::new()
        } else {
            format!("; {advice}")
        };
        Self::NotANumber {
            place: Box::default(),
            text: excerpt(text),
            advice,
        }
    }

    pub(crate) fn argument(what: &'static str, allowed: &str, got: impl fmt::Display) -> Self {
        Self::Argument {
            what,
            allowed: allowed.into(),
            got: got.to_string(),
        }
    }

    /// Names the file, unless the error is already about another.
    pub(crate) fn in_file(self, file: &str) -> Self {
        self.locate(|place| _ = place.file.get_or_insert_with(|| file.into()))
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        self.locate(|place| place.line = Some(line))
    }

    pub(crate) fn at_row(self, row: usize) -> Self {
        self.locate(|place| place.row = Some(row))
    }

    pub(crate) fn at_column(self, column: usize, name: Option<&str>) -> Self {
        self.locate(|place| {
            place.column = Some(column);
            place.column_name = name.filter(|name| !name.is_empty()).map(excerpt);
        })
    }

    fn locate(mut self, change: impl FnOnce(&mut Place)) -> Self {
        if let Some(place) = place!(&mut self) {
            change(place);
        }
        self
    }
}

/// As much as is known of where an [`Error`] arose.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    file: Option<String>,
    line: Option<u64>,
    row: Option<usize>,
    column: Option<usize>,
    column_name: Option<String>,
    /// The settings under which this place could be read.
    hints: Vec<Hint>,
}

impl Place {
    /// The name of the file.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line of a text file, from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The row of an array, from 0.
    pub fn row(&self) -> Option<usize> {
        self.row
    }

    /// The column, from 0.
    pub fn column(&self) -> Option<usize> {
        self.column
    }
}

/// Ends in a colon and a space, or is empty.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = self.column.map(|column| match &self.column_name {
            Some(name) => format!("column {column} ({name:?})"),
            None => format!("column {column}"),
        });
        let line = self.line.map(|line| format!("line {line}"));
        let row = self.row.map(|row| format!("row {row}"));
        let parts: Vec<_> = [self.file.clone(), line, row, column]
            .into_iter()
            .flatten()
            .collect();
        if parts.is_empty() {
            Ok(())
        } else {
            write!(f, "{}: ", parts.join(", "))
        }
    }
}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The first few of a user's names, quoted, for a message.
pub(crate) fn some_of<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 4;
    let quoted = |name: &S| format!("{:?}", excerpt(name.as_ref()));
    let shown = names
        .iter()
        .take(SHOWN)
        .map(quoted)
        .collect::<Vec<_>>()
        .join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
