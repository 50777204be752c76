//! NumPy's `.npz` archives, and the sparse matrices that SciPy keeps in them.

use std::io::Read;

use rp_core::{CsrMatrix, Real};

use super::input::{Zip, damaged_zip};
use super::npy::{self, Header};
use super::number::{self, Style};
use super::{array, names};
use crate::error::some_of;
use crate::values::{ValuesExt, from_triplets};
use crate::{Account, Dataset, Error, Labels, ReadOptions, Setting, Values, limits};

pub(super) fn read(
    zip: Zip,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    let mut archive = Archive::open(zip)?;
    let is_sparse = ["format", "shape", "data"]
        .iter()
        .all(|name| archive.has(name));
    account.format.insert(
        0,
        if is_sparse {
            "SciPy sparse"
        } else {
            "NumPy archive"
        },
    );
    let (values, matrix) = if is_sparse {
        (archive.sparse()?, "data".into())
    } else {
        let name = archive.choose(options)?;
        if archive.names.len() > 1 {
            account.note(format!("array {name:?}"));
        }
        (archive.with(&name, npy::read_matrix)?, name)
    };
    // An array of the archive may stand for a column.
    let mut rest = options.clone();
    let is_array = |name: &mut String| options.label_file.is_none() && archive.has(name);
    let (label, group) = (
        rest.label_column.take_if(is_array),
        rest.group_column.take_if(is_array),
    );
    let mut data = array::arrange(values, &rest, account)?;
    let rows = data.rows();
    if let Some(name) = group {
        let group = |text: &String| number::label_or_blank(text.as_bytes(), Style::PLAIN);
        data.groups = Some(archive.vector(&name, rows)?.iter().map(group).collect());
    }
    let is_free = !options.points_to_labels();
    if let Some(name) = label.or_else(|| {
        archive
            .label_name(&matrix, rows, options)
            .filter(|_| is_free)
    }) {
        let labels = archive
            .vector(&name, rows)
            .and_then(|texts| number::labels(&texts, 0, options.skip_unlabelled));
        match labels {
            Ok(labels) => {
                account.note(format!("labels from array {name:?}"));
                data.labels = Some(Labels::new(labels));
                data.label_name = Some(name);
            }
            Err(error) if options.training || !is_free => return Err(error),
            Err(error) => account.warn(format!(
                "the labels in array {name:?} were left out: {error}"
            )),
        }
    }
    Ok(data)
}

struct Archive {
    zip: Zip,
    /// The arrays, without `.npy`.
    names: Vec<String>,
}

impl Archive {
    fn open(zip: Zip) -> Result<Self, Error> {
        let members = zip
            .file_names()
            .collect::<Result<Vec<_>, _>>()
            .map_err(damaged_zip)?;
        let arrays = members
            .iter()
            .filter_map(|member| member.strip_suffix(".npy"));
        let names: Vec<String> = arrays.map(str::to_owned).collect();
        if names.is_empty() {
            return Err(Error::malformed(
                "the zip archive holds no .npy array; unpack it first",
            ));
        }
        Ok(Self { zip, names })
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    fn with<R>(
        &mut self,
        name: &str,
        read: impl FnOnce(&Header, &mut dyn Read) -> Result<R, Error>,
    ) -> Result<R, Error> {
        if !self.has(name) {
            let reason = format!("there is no array {name:?} among {}", some_of(&self.names));
            return Err(Error::malformed(reason));
        }
        let mut member = self
            .zip
            .by_name(&format!("{name}.npy"))
            .map_err(damaged_zip)?;
        let total = member.size();
        let header = Header::read(&mut member, Some(total))?;
        read(&header, &mut member)
    }

    /// The arrays whose shapes pass a test. One that cannot be read does not.
    fn shaped(&mut self, test: impl Fn(&[usize]) -> bool) -> Vec<String> {
        let mut names = self.names.clone();
        names.retain(|name| {
            self.with(name, |header, _| Ok(test(&header.shape)))
                .unwrap_or(false)
        });
        names
    }

    /// The array asked for, or the only one, or the only matrix.
    fn choose(&mut self, options: &ReadOptions) -> Result<String, Error> {
        match (&options.array, &self.names[..]) {
            (Some(name), _) | (None, [name]) => Ok(name.clone()),
            _ => {
                let mut matrices = self.shaped(|shape| matches!(shape, &[_, cols] if cols > 1));
                if matrices.is_empty() {
                    matrices = self.shaped(|shape| shape.len() == 2);
                }
                if let [name] = &matrices[..] {
                    return Ok(name.clone());
                }
                let error = Error::ambiguous(format!(
                    "the archive holds the arrays {}",
                    some_of(&self.names)
                ));
                let choices = if matrices.is_empty() {
                    &self.names
                } else {
                    &matrices
                };
                Err(choices.iter().take(4).fold(error, |error, name| {
                    error.hint([Setting::Array(name.clone())], "")
                }))
            }
        }
    }

    /// The array that is named as the labels of `matrix` would be: `y_test` for `X_test`. A plain
    /// `y` belongs to the training matrix, or to the only one of its length.
    fn label_name(&mut self, matrix: &str, rows: usize, options: &ReadOptions) -> Option<String> {
        let lower = matrix.to_lowercase();
        let parts = ["features", "data", "images", "x"].iter().find_map(|stem| {
            let ends = lower.strip_prefix(stem).map(|end| ("", end));
            ends.or_else(|| Some((lower.strip_suffix(stem)?, "")))
        });
        let (start, end) = parts.unwrap_or(("", ""));
        let is_alone = self
            .shaped(|shape| matches!(shape, &[len, cols] if len == rows && cols > 1))
            .len()
            <= 1;
        let is_main = parts == Some(("", ""))
            || lower.contains("train")
            || is_alone && !lower.contains("test");
        let own = names::LABEL_NAMES.iter().flat_map(|word| match parts {
            Some(_) => vec![format!("{start}{word}{end}")],
            None => vec![format!("{lower}_{word}"), format!("{word}_{lower}")],
        });
        let plain = names::LABEL_NAMES
            .iter()
            .filter(|_| is_main)
            .map(|&word| word.to_owned());
        let mut fitting = self.names.clone();
        // One that cannot be read, such as a pickle, stays, so that its fault is told.
        fitting.retain(|name| {
            let fits = self
                .with(name, |header, _| Ok(header.len() == rows))
                .unwrap_or(true);
            fits && name != matrix && Some(name) != options.group_column.as_ref()
        });
        own.chain(plain).find_map(|word| {
            fitting
                .iter()
                .find(|name| name.to_lowercase() == word)
                .cloned()
        })
    }

    /// An array with one element for each row, as text.
    fn vector(&mut self, name: &str, rows: usize) -> Result<Vec<String>, Error> {
        self.with(name, |header, reader| {
            match header.len() == rows && header.shape.contains(&rows) {
                true => header.read_texts(reader),
                false => Err(Error::labels(format!(
                    "array {name:?} has shape {:?}, for {rows} rows",
                    header.shape
                ))),
            }
        })
    }

    fn numbers<T: Real>(&mut self, name: &str) -> Result<Vec<T>, Error> {
        self.with(name, |header, reader| {
            let mut numbers = Vec::new();
            header.read_numbers(reader, header.len(), &mut numbers)?;
            npy::expect_end(reader)?;
            Ok(numbers)
        })
    }

    fn indices(&mut self, name: &str) -> Result<Vec<usize>, Error> {
        let index = |value: f64| match value >= 0.0 && value.fract() == 0.0 {
            true => Ok(value as usize),
            false => Err(Error::malformed(format!(
                "array {name:?} holds {value}, not an index"
            ))),
        };
        self.numbers(name)?.into_iter().map(index).collect()
    }

    fn sparse(&mut self) -> Result<Values, Error> {
        let format = self.with("format", Header::read_texts)?.concat();
        let [rows, cols] = self.indices("shape")?[..] else {
            return Err(Error::malformed(
                "the sparse array does not have two dimensions",
            ));
        };
        limits::check("the number of rows", rows as u64, limits::SPARSE_ROWS)?;
        limits::check("the number of features", cols as u64, limits::FEATURES)?;
        match self.with("data", |header, _| Ok(header.is_single()))? {
            true => self.assemble::<f32>(&format, rows, cols),
            false => self.assemble::<f64>(&format, rows, cols),
        }
    }

    fn assemble<T: Real>(&mut self, format: &str, rows: usize, cols: usize) -> Result<Values, Error>
    where
        Values: From<CsrMatrix<T>>,
    {
        match format {
            "csr" => self.compressed::<T>(rows, cols).map(Values::from),
            "csc" => Values::from(self.compressed::<T>(cols, rows)?).transposed(),
            "coo" => {
                let (i, j) = if self.has("coords") {
                    let is_by_columns = self.with("coords", |header, _| Ok(header.column_major))?;
                    let mut both = self.indices("coords")?;
                    match is_by_columns {
                        true => both.as_chunks().0.iter().map(|&[i, j]| (i, j)).unzip(),
                        false => (both.drain(..both.len() / 2).collect(), both),
                    }
                } else {
                    (self.indices("row")?, self.indices("col")?)
                };
                let data = self.numbers("data")?;
                if i.len() != data.len() || j.len() != data.len() {
                    return Err(Error::malformed("row, col and data differ in length"));
                }
                let triplets = i
                    .into_iter()
                    .zip(j)
                    .zip(data)
                    .map(|((i, j), value)| (i, j, value));
                from_triplets(triplets.collect(), rows, cols).map(Values::from)
            }
            other => Err(Error::malformed(format!(
                "the sparse format {other:?} is not read; save the matrix after .tocsr()"
            ))),
        }
    }

    fn compressed<T: Real>(&mut self, outer: usize, inner: usize) -> Result<CsrMatrix<T>, Error> {
        let (offsets, data) = (self.indices("indptr")?, self.numbers("data")?);
        if offsets.len() != outer + 1 || offsets[0] != 0 || offsets[outer] != data.len() {
            return Err(Error::malformed(
                "indptr does not fit the shape and the data",
            ));
        }
        CsrMatrix::new(offsets, self.indices("indices")?, data, inner)
            .map_err(|error| Error::malformed(error.to_string()))
    }
}
