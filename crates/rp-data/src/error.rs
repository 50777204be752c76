//! What can go wrong, and where.

use std::{fmt, io};

/// Why a file was refused. Messages name the flag of the `rp` command that settles the matter;
/// each method of [`ReadOptions`](crate::ReadOptions) says which flag it stands for.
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
    #[error("{place}{reason}; settle it with {flags}")]
    #[non_exhaustive]
    Ambiguous {
        /// Where.
        place: Box<Place>,
        /// What is unclear.
        reason: String,
        /// The flags that choose.
        flags: String,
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
    #[error("{place}the value is missing ({text}); --impute mean fills such gaps")]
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
    #[error(
        "{place}the column holds text such as {example:?}; leave it out with --drop {column}, \
         or use --label-column {column} if it holds the labels"
    )]
    #[non_exhaustive]
    TextColumn {
        /// Where.
        place: Box<Place>,
        /// The column, as it would be typed in a shell.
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
    #[error(
        "{place}index {index} is past the last of the {features} features; \
         --ignore-new-features leaves such entries out"
    )]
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

impl Error {
    /// Whether whoever read our output has gone, which a program should take as a quiet end.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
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

    pub(crate) fn ambiguous(reason: impl Into<String>, flags: impl Into<String>) -> Self {
        Self::Ambiguous {
            place: Box::default(),
            reason: reason.into(),
            flags: flags.into(),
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
        match &mut self {
            Self::Io { place, .. }
            | Self::Malformed { place, .. }
            | Self::Ambiguous { place, .. }
            | Self::Empty { place, .. }
            | Self::Missing { place, .. }
            | Self::NotANumber { place, .. }
            | Self::TextColumn { place, .. }
            | Self::NoSuchColumn { place, .. }
            | Self::Labels { place, .. }
            | Self::NewFeature { place, .. }
            | Self::Limit { place, .. } => change(place),
            Self::Argument { .. } | Self::Core(_) => {}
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
