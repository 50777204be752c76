//! Transforms of each row's values.

use std::collections::BTreeMap;
use std::f64::consts::LN_2;
use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::data::{ColumnValues, Data};
use crate::numeric::vector::{largest_magnitude, normalize, scale};

/// A change to each row's values that suits one kind of data. See
/// [`Preprocessing`](crate::Preprocessing).
///
/// Each is defined for every finite row: one that would give 0/0 becomes zero. All but `Snv` keep
/// zeros, so sparse rows stay sparse. They parse from, and display as, their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "files", derive(serde::Serialize), serde(into = "String"))]
#[non_exhaustive]
pub enum Transform {
    /// `log`: sign(x)·log₂(1 + |x|), for intensities that span orders of magnitude.
    Log,
    /// `log-cpm`: the `log` of the row scaled to a sum of absolute values of 10⁶, for sequencing
    /// counts.
    LogCpm,
    /// `tf-idf`, for word counts. A count becomes sign(x)·(1 + ln |x|) if |x| ≥ 1, and is multiplied
    /// by ln((1 + N)/(1 + n)) + 1, where n of the N training rows have that word. The row is then
    /// scaled to length 1.
    TfIdf,
    /// `snv`: the row at mean 0 and variance 1, for spectra. It refuses sparse input.
    Snv,
    /// `unit`: the row at length 1, for embeddings.
    Unit,
}

impl Transform {
    /// Every transform.
    pub const ALL: &'static [Self] = &[Self::Log, Self::LogCpm, Self::TfIdf, Self::Snv, Self::Unit];

    /// Its name on the command line, in Python and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::LogCpm => "log-cpm",
            Self::TfIdf => "tf-idf",
            Self::Snv => "snv",
            Self::Unit => "unit",
        }
    }

    /// Whether to standardise after these, unless told otherwise. It would undo tf-idf's weights.
    #[doc(hidden)]
    pub fn suit_standardizing(transforms: &[Self]) -> bool {
        !transforms.contains(&Self::TfIdf)
    }

    /// Whether it takes anything from the training rows.
    pub(crate) fn learns(self) -> bool {
        match self {
            Self::TfIdf => true,
            Self::Log | Self::LogCpm | Self::Snv | Self::Unit => false,
        }
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Transform> for String {
    fn from(transform: Transform) -> Self {
        transform.name().to_owned()
    }
}

impl FromStr for Transform {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|known| known.name() == name);
        found.copied().ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(|known| known.name())).join(", ");
            Error::unsupported(format!("there is no transform {name:?}; there are {names}"))
        })
    }
}

/// A transform, with what it has learnt.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Transformer {
    pub(crate) transform: Transform,
    /// Each word's inverse document frequency. It is empty unless the transform learns.
    pub(crate) idf: ColumnValues,
}

impl Transformer {
    /// It calls for the rows only if the transform learns.
    pub(super) fn fit<'a, E: From<Error>, I: Iterator<Item = Result<Data<'a>, E>>>(
        transform: Transform,
        parts: impl FnOnce() -> Result<I, E>,
    ) -> Result<Self, E> {
        let mut idf = ColumnValues::default();
        if transform.learns() {
            let (mut rows, mut counts) = (0.0, BTreeMap::new());
            for part in parts()? {
                let part = part?;
                rows += part.rows() as f64;
                part.tally_columns(&mut counts, |count: &mut f64, _| *count += 1.0)?;
            }
            let weight = |count: f64| ((1.0 + rows) / (1.0 + count)).ln() + 1.0;
            let weights = counts.into_iter().map(|(col, count)| (col, weight(count)));
            idf = ColumnValues::new(weights, weight(0.0));
        }
        Ok(Self { transform, idf })
    }

    pub(super) fn apply<'a>(&self, x: &Data<'a>) -> Result<Data<'a>, Error> {
        if self.transform == Transform::Snv && x.is_sparse() {
            return Err(Error::unsupported(
                "snv centres each row, which would fill a sparse one; give the rows as a dense \
                 table, or use the transform unit",
            ));
        }
        let resolution = x.resolution();
        // A table is much quicker than a search, where it is small beside the values.
        let has_table = self.transform == Transform::TfIdf && x.cols() <= x.stored_values();
        let table = Vec::from_iter(
            (0..if has_table { x.cols() } else { 0 }).map(|word| self.idf.get(word)),
        );
        let idf = |word: usize| {
            table
                .get(word)
                .copied()
                .unwrap_or_else(|| self.idf.get(word))
        };
        x.map_rows(|columns, row| match self.transform {
            Transform::Log => log(row),
            Transform::LogCpm => {
                per_million(row);
                log(row);
            }
            Transform::TfIdf => {
                for (at, count) in row
                    .iter_mut()
                    .enumerate()
                    .filter(|(_, count)| **count != 0.0)
                {
                    let word = columns.map_or(at, |columns| columns[at]);
                    *count = sublinear(*count) * idf(word);
                }
                unit(row);
            }
            Transform::Snv => snv(row, resolution),
            Transform::Unit => unit(row),
        })
    }
}

fn log(row: &mut [f64]) {
    for value in row.iter_mut().filter(|value| **value != 0.0) {
        *value = (value.abs().ln_1p() / LN_2).copysign(*value);
    }
}

fn sublinear(count: f64) -> f64 {
    match count.abs() {
        size if size > 1.0 => (1.0 + size.ln()).copysign(count),
        _ => count,
    }
}

fn per_million(row: &mut [f64]) {
    if to_largest_one(row) {
        scale(row, 1e6 / row.iter().map(|value| value.abs()).sum::<f64>());
    }
}

fn unit(row: &mut [f64]) {
    to_largest_one(row);
    normalize(row);
}

fn snv(row: &mut [f64], resolution: f64) {
    to_largest_one(row);
    let (first, width) = (row[0], row.len() as f64);
    let mean = first + row.iter().map(|value| value - first).sum::<f64>() / width;
    row.iter_mut().for_each(|value| *value -= mean);
    let is_flat = normalize(row) / width.sqrt() <= resolution * mean.abs();
    scale(row, if is_flat { 0.0 } else { width.sqrt() });
}

/// Keeps the row's sums and squares from overflowing or vanishing. False if it is zero.
fn to_largest_one(row: &mut [f64]) -> bool {
    let largest = largest_magnitude(row);
    if largest > 0.0 {
        row.iter_mut().for_each(|value| *value /= largest);
    }
    largest > 0.0
}
