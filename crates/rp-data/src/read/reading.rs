//! One reading of a file: its format's reader, and what is done to the rows of every format.

use std::collections::HashMap;
use std::path::Path;

use super::container::Container;
use super::feature_names::FeatureNames;
use super::input::{Input, ReadProgress};
use super::source::{Budget, Loaded, Source};
use super::{label_file, layouts, libsvm, market, npy, npz, table, tenx};
use crate::{Account, Dataset, Error, ReadOptions, labels};

pub(super) struct Reading {
    source: Box<dyn Source>,
    feature_names: Option<FeatureNames>,
    options: ReadOptions,
    /// The rows that the source has given, labelled or not.
    seen: usize,
    /// The first spelling of each group.
    group_names: HashMap<String, String>,
    pub(super) account: Account,
    pub(super) progress: ReadProgress,
}

impl Reading {
    /// Opens a file, a 10x folder, or standard input for `-`.
    pub(super) fn open(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        match path.is_dir() && path != Path::new("-") {
            true => Self::new(tenx::matrix(path)?, Some(path), options),
            false => Self::new(Input::open(path)?, None, options),
        }
    }

    pub(super) fn new(
        input: Input,
        folder: Option<&Path>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let (mut options, mut account, progress) =
            (options.clone(), input.account(), input.progress.clone());
        account.name = folder.map_or(account.name, |folder| folder.display().to_string());
        let open = || {
            let feature_names = match options.feature_names.clone() {
                Some(path) => Some(FeatureNames::read(&path, &mut options, &mut account)?),
                None => None,
            };
            let source = match folder {
                Some(folder) => Loaded::source(tenx::read(folder, input, &options, &mut account)?),
                None => open_format(input, &options, &mut account)?,
            };
            Ok((
                with_label_file(source, &options, &mut account)?,
                feature_names,
            ))
        };
        let (source, feature_names) =
            open().map_err(|error: Error| error.in_file(&account.name))?;
        Ok(Self {
            source,
            feature_names,
            options,
            seen: 0,
            group_names: HashMap::new(),
            account,
            progress,
        })
    }

    /// The number of rows, if it is known without reading them.
    pub(super) fn rows(&self) -> Option<usize> {
        self.source.rows().filter(|_| !self.options.skip_unlabelled)
    }

    /// The next rows, or `None` after the last.
    pub(super) fn read(&mut self, budget: Budget) -> Result<Option<Dataset>, Error> {
        self.read_labelled(budget)
            .map_err(|error| error.in_file(&self.account.name))
    }

    fn read_labelled(&mut self, budget: Budget) -> Result<Option<Dataset>, Error> {
        while let Some(mut data) = self.source.read(budget, &mut self.account)? {
            let first = self.seen;
            self.seen += data.rows();
            self.feature_names
                .as_mut()
                .map(|names| names.attach(&mut data))
                .transpose()?;
            if let Some(labels) = &mut data.labels {
                labels.keep_case = self.options.keep_label_case;
            }
            // Parting one patient's rows would leak, so case never counts.
            for name in data.groups.iter_mut().flatten() {
                let key = labels::key(name, false).to_lowercase();
                name.clone_from(self.group_names.entry(key).or_insert_with(|| name.clone()));
            }
            let is_labelled = |row: &usize| {
                data.labels()
                    .is_none_or(|labels| !labels.texts[*row].is_empty())
            };
            if let Some(column) = &self.options.group_column {
                let groups = data.groups().ok_or_else(|| {
                    Error::no_column(column, "neither the data nor a label file has it")
                })?;
                if let Some(row) = (0..data.rows())
                    .filter(is_labelled)
                    .find(|&row| groups[row].is_empty())
                {
                    let name = data
                        .row_names()
                        .map_or(String::new(), |names| format!(" {:?}", names[row]));
                    return Err(Error::labels(format!(
                        "the sample{name} has no group in column {column:?}"
                    ))
                    .at_row(first + row));
                }
            }
            if !self.options.skip_unlabelled || (0..data.rows()).all(|row| is_labelled(&row)) {
                return Ok(Some(data));
            }
            let kept = Vec::from_iter((0..data.rows()).filter(is_labelled));
            self.account
                .skip("unlabelled sample", data.rows() - kept.len());
            if !kept.is_empty() {
                return data.select_rows(&kept).map(Some);
            }
        }
        Ok(None)
    }

    /// The error for a file that gave nothing.
    pub(super) fn nothing(&self) -> Error {
        let error = if self.seen > 0 {
            Error::labels("no sample has a label")
        } else {
            Error::no_rows()
        };
        error.in_file(&self.account.name)
    }
}

fn with_label_file(
    mut source: Box<dyn Source>,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    let Some(path) = &options.label_file else {
        return Ok(source);
    };
    let mut data = source
        .read(Budget::ALL, account)?
        .ok_or_else(Error::no_rows)?;
    label_file::attach(path, &mut data, options, account)?;
    Ok(Loaded::source(data))
}

fn open_format(
    input: Input,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    if options.transpose {
        account.note("transposed");
    }
    let progress = input.progress.clone();
    let finish = || progress.advance(progress.total_bytes().unwrap_or(0));
    match Container::open(input, options, account)? {
        Container::Npy(input) => npy::open(input, options, account),
        Container::Npz(zip) => npz::read(zip, options, account)
            .inspect(|_| finish())
            .map(Loaded::source),
        #[cfg(feature = "parquet")]
        Container::Parquet(input) => super::parquet::open(input, options, account),
        #[cfg(feature = "excel")]
        Container::Sheet(mut lines) => {
            finish();
            let mut declared = layouts::declare(&mut lines, options)?;
            declared.dialect = Some(super::dialect::Dialect::plain(crate::Delimiter::Tab));
            table::open(lines, declared, options, account)
        }
        Container::Text(mut lines) => {
            let sample = lines.sample()?;
            if market::recognise(&sample) {
                market::read(lines, options, account).map(Loaded::source)
            } else if libsvm::recognise(&sample, options) {
                libsvm::open(lines, options, account)
            } else {
                let declared = layouts::declare(&mut lines, options)?;
                table::open(lines, declared, options, account)
            }
        }
    }
}
