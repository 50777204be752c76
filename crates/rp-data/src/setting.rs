//! The settings that a file may need, as values that an error can suggest.

/// One way past an [`Error`](crate::Error): reading again with all of `settings` gives the reading
/// that `purpose` describes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// What to add to the options.
    pub settings: Vec<Setting>,
    /// When or why, such as "if the line names the columns" or "to leave it out".
    pub purpose: &'static str,
}

/// A call of the method of [`ReadOptions`](crate::ReadOptions) that has the same name. A switch
/// with no value here is turned on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// Missing values are read as NaN.
    AllowMissing,
    /// This array of an archive is read.
    Array(String),
    /// Numbers have this decimal mark.
    Decimal(Decimal),
    /// This column is left out.
    DropColumn(String),
    /// The text has an encoding that only the user knows.
    Encoding,
    /// Whether a line names the columns.
    Header(bool),
    /// Entries past the last feature are left out.
    IgnoreNewFeatures,
    /// The first feature has this index.
    IndexBase(IndexBase),
    /// This column is a feature.
    KeepColumn(String),
    /// Labels that differ in case are different classes.
    KeepLabelCase,
    /// This column holds the labels.
    LabelColumn(String),
    /// The label file has an encoding that only the user knows.
    LabelEncoding,
    /// Whether the first column names the rows.
    RowNames(bool),
    /// This sheet of a workbook is read.
    Sheet(String),
    /// This line is left out.
    SkipLine(u64),
    /// Samples with no label are left out.
    SkipUnlabelled,
    /// Whether the file has features in rows.
    Transpose(bool),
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

/// The mark before the fraction of a number. It parses from its name or its character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decimal {
    /// `point`, as in 1.5.
    Point,
    /// `comma`, as in 1,5.
    Comma,
}

/// The index of the first feature of a LIBSVM file. It parses from `0` or `1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexBase {
    /// As scikit-learn writes.
    Zero = 0,
    /// As LIBSVM writes.
    One = 1,
}
