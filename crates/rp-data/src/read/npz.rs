//! NumPy's `.npz` archives, and the sparse matrices that SciPy keeps in them.

use std::io::Read;

use rp_core::{CsrMatrix, Real};
use zip::ZipArchive;

use super::input::{Input, Seekable};
use super::npy::{self, Header};
use super::number::{self, Style};
use super::{array, names};
use crate::error::some_of;
use crate::values::{ValuesExt, from_triplets};
use crate::{Account, Dataset, Error, Labels, ReadOptions, Values, limits};

pub(super) fn read(
    input: Input,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    let progress = input.progress.clone();
    let mut archive = Archive::open(input)?;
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
    let values = if is_sparse {
        archive.sparse()?
    } else {
        let name = archive.choose(options)?;
        if archive.names.len() > 1 {
            account.note(format!("array {name:?}"));
        }
        archive.with(&name, npy::read_matrix)?
    };
    let mut data = array::arrange(values, options, account)?;
    if options.label_column.is_none() && options.label_file.is_none() {
        data.labels = archive.labels(data.rows(), account)?;
    }
    progress.advance(progress.total_bytes().unwrap_or(0));
    Ok(data)
}

struct Archive {
    zip: ZipArchive<Box<dyn Seekable>>,
    /// The arrays, without `.npy`.
    names: Vec<String>,
}

fn damaged(error: zip::result::ZipError) -> Error {
    Error::malformed(format!("the zip archive is cut short or damaged ({error})"))
}

impl Archive {
    fn open(input: Input) -> Result<Self, Error> {
        let zip = ZipArchive::new(input.into_seekable(0)?).map_err(damaged)?;
        let members = zip
            .file_names()
            .collect::<Result<Vec<_>, _>>()
            .map_err(damaged)?;
        let arrays = members
            .iter()
            .filter_map(|member| member.strip_suffix(".npy"));
        let names: Vec<String> = arrays.map(str::to_owned).collect();
        if names.is_empty() {
            let is_workbook = members
                .iter()
                .any(|m| m.starts_with("xl/") || m == "content.xml");
            return Err(Error::malformed(match is_workbook {
                true => "the file is a spreadsheet workbook; save the sheet as CSV",
                false => "the zip archive holds no .npy array; unpack it first",
            }));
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
        let mut member = self.zip.by_name(&format!("{name}.npy")).map_err(damaged)?;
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
            _ => match &self.shaped(|shape| shape.len() == 2)[..] {
                [name] => Ok(name.clone()),
                _ => {
                    let reason = format!("the archive holds the arrays {}", some_of(&self.names));
                    Err(Error::ambiguous(reason, "--array NAME"))
                }
            },
        }
    }

    /// The one vector that is named as labels are and has one element a row, if there is one.
    fn labels(&mut self, rows: usize, account: &mut Account) -> Result<Option<Labels>, Error> {
        let mut vectors = self.shaped(|shape| shape == [rows]);
        vectors.retain(|name| names::is_label(name));
        let [name] = &vectors[..] else {
            return Ok(None);
        };
        account.note(format!("labels from array {name:?}"));
        let texts = self.with(name, Header::read_texts)?;
        let label = |(row, text): (usize, &String)| {
            number::label(text.as_bytes(), Style::PLAIN).map_err(|error| error.at_row(row))
        };
        Ok(Some(Labels::new(
            texts
                .iter()
                .enumerate()
                .map(label)
                .collect::<Result<_, _>>()?,
        )))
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
                let (i, j, data) = (
                    self.indices("row")?,
                    self.indices("col")?,
                    self.numbers("data")?,
                );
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
