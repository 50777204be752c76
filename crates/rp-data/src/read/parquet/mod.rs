//! Parquet: a feature in each column, or all of them in one column of lists.

mod column;
mod file;

use std::collections::HashSet;
use std::sync::Arc;

use column::{Cursor, Value, is_numeric, is_single};
use file::File;
use rp_core::{Matrix, Real};

use super::array;
use super::feature_names::number_columns;
use super::guard::guarded;
use super::input::{Input, ReadProgress};
use super::names;
use super::number::{self, Style};
use super::roles::{Role, Roles};
use super::source::{Budget, Loaded, Source};
use crate::error::some_of;
use crate::{Account, Dataset, Error, Labels, ReadOptions, Setting, Values, limits};

const FORMAT: &str = "Parquet file";
/// With more columns, a page and a decoder for each take more memory than a whole row group.
const OPEN_COLUMNS: usize = 1024;

pub(super) fn open(
    input: Input,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    account.format.insert(0, "Parquet");
    if options.transpose {
        return transposed(input, options, account).map(Loaded::source);
    }
    Ok(Box::new(guarded(FORMAT, || {
        Parquet::new(input, options, account)
    })?))
}

/// The header and the rows of a file of labels.
pub(super) fn cells(input: Input) -> Result<Vec<Vec<String>>, Error> {
    guarded(FORMAT, || {
        let file = File::open(input)?;
        let mut rows = vec![Vec::new(); file.rows + 1];
        let mut append = |name, texts: Vec<_>| {
            rows.iter_mut()
                .zip([name].into_iter().chain(texts))
                .for_each(|(row, text)| row.push(text));
        };
        if let Some(range) = file.index().range {
            append(String::new(), range_names(range, 0, file.rows));
        }
        for (at, name) in file.names().into_iter().enumerate() {
            if file.columns()[at].max_rep_level() == 0 {
                append(name, Cursor::new(at).texts(&*file.reader, file.rows)?);
            }
        }
        Ok(rows)
    })
}

fn range_names((start, step): (i64, i64), first: usize, count: usize) -> Vec<String> {
    let name = |row: usize| (i128::from(start) + row as i128 * i128::from(step)).to_string();
    (first..first + count).map(name).collect()
}

/// A dropped name may be a column of the file; all else that the options name is a row.
fn transposed(
    input: Input,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    let mut own = ReadOptions {
        dropped_if_present: options.dropped.clone(),
        ..ReadOptions::new().allow_missing(true)
    };
    own.row_names = options.row_names;
    let mut source = guarded(FORMAT, || Parquet::new(input, &own, account))?;
    let data = source
        .read(Budget::ALL, account)?
        .ok_or_else(Error::no_rows)?;
    let mut options = options.clone();
    options
        .dropped
        .retain(|name| matches!(names::by_name(name, &source.file.names()), Ok(None)));
    let features = data.row_names.map(|names| names::distinct(names, account));
    number_columns(features.as_deref().unwrap_or_default(), &mut options)?;
    let turned = array::arrange(data.values, &options, account)?;
    let kept = |names: Arc<[String]>| {
        (0..names.len())
            .filter(|at| !turned.other_columns.contains(at))
            .map(|at| names[at].clone())
            .collect()
    };
    Ok(Dataset {
        feature_names: features.map(kept),
        row_names: data.feature_names.as_deref().map(Vec::from),
        ..turned
    })
}

struct Parquet {
    file: File,
    roles: Roles,
    cursors: Vec<Cursor>,
    /// The number of features, which for lists is their length.
    width: usize,
    feature_names: Option<Arc<[String]>>,
    range: Option<(i64, i64)>,
    next: usize,
    /// Rows that were read beyond a budget.
    spare: Option<Box<dyn Source>>,
    options: ReadOptions,
    progress: ReadProgress,
}

impl Parquet {
    fn new(input: Input, options: &ReadOptions, account: &mut Account) -> Result<Self, Error> {
        let progress = input.progress.clone();
        let file = File::open(input)?;
        let roles = assign(&file, options)?;
        roles.report("column", "row", account);
        let list = roles
            .all(Role::Feature)
            .find(|&at| file.columns()[at].max_rep_level() > 0);
        let (width, feature_names) = match list {
            Some(at) => (list_length(&file, at)?, None),
            None => (
                roles.all(Role::Feature).count(),
                roles
                    .feature_names()
                    .map(|names| names::distinct(names, account)),
            ),
        };
        let bytes = (width as u64)
            .saturating_mul(file.rows as u64)
            .saturating_mul(8);
        limits::check(
            "the number of bytes that the Parquet file unpacks to",
            bytes,
            file.most_bytes,
        )?;
        Ok(Self {
            cursors: (0..roles.roles.len()).map(Cursor::new).collect(),
            range: file
                .index()
                .range
                .filter(|_| roles.find(Role::Name).is_none()),
            file,
            roles,
            width,
            feature_names,
            next: 0,
            spare: None,
            options: options.clone(),
            progress,
        })
    }

    fn read_rows(&mut self, count: usize) -> Result<Dataset, Error> {
        let are_single = self
            .roles
            .all(Role::Feature)
            .all(|at| is_single(&self.file.columns()[at]));
        let values = match are_single {
            true => Values::from(self.numbers::<f32>(count)?),
            false => Values::from(self.numbers::<f64>(count)?),
        };
        let mut data = Dataset {
            row_names: self.range.map(|range| range_names(range, self.next, count)),
            feature_names: self.feature_names.clone(),
            label_name: self.roles.label_name(),
            other_columns: self.roles.other_columns(),
            ..Dataset::new(values)
        };
        for (at, &role) in self.roles.roles.iter().enumerate() {
            let is_group = self.roles.group == Some(at);
            if !is_group && !matches!(role, Role::Name | Role::Label) {
                continue;
            }
            let in_column = |error: Error| error.at_column(at, self.roles.name(at));
            let texts = self.cursors[at]
                .texts(&*self.file.reader, count)
                .map_err(in_column)?;
            if is_group {
                data.groups = Some(
                    texts
                        .iter()
                        .map(|text| number::label_or_blank(text.as_bytes(), Style::PLAIN))
                        .collect(),
                );
            }
            if role == Role::Label {
                data.labels = Some(Labels::new(
                    number::labels(&texts, self.next, self.options.skip_unlabelled)
                        .map_err(in_column)?,
                ));
            } else if role == Role::Name {
                let join = |starts: Vec<String>| {
                    starts
                        .iter()
                        .zip(&texts)
                        .map(|(a, b)| format!("{a} {b}"))
                        .collect()
                };
                data.row_names = Some(data.row_names.take().map(join).unwrap_or(texts));
            }
        }
        let total = self.progress.total_bytes().unwrap_or(0);
        self.progress
            .advance((total as f64 * count as f64 / self.file.rows as f64).ceil() as u64);
        self.next += count;
        Ok(data)
    }

    fn numbers<T: Real>(&mut self, count: usize) -> Result<Matrix<T>, Error> {
        let (width, first, allow_missing) = (self.width, self.next, self.options.allow_missing);
        let mut matrix = Matrix::<T>::zeros(count, width)?;
        let entries = matrix.as_mut_slice();
        for (feature, at) in self.roles.all(Role::Feature).enumerate() {
            let is_list = self.file.columns()[at].max_rep_level() > 0;
            let mut lengths = vec![0; if is_list { count } else { 0 }];
            let mut store = |row: usize, value: Value<'_>| {
                let number = value.number();
                if number.is_infinite() {
                    return Err(Error::not_a_number(&number.to_string(), "").at_row(first + row));
                } else if number.is_nan() && !allow_missing {
                    return Err(Error::missing("null or NaN").at_row(first + row));
                }
                let column = lengths
                    .get_mut(row)
                    .map_or(feature, |length| std::mem::replace(length, *length + 1));
                if column < width {
                    entries[row * width + column] = T::from_f64(number);
                }
                Ok(())
            };
            let in_column = |error: Error| error.at_column(at, self.roles.name(at));
            self.cursors[at]
                .read(&*self.file.reader, count, &mut store)
                .map_err(in_column)?;
            for (row, &length) in lengths
                .iter()
                .enumerate()
                .filter(|&(_, &length)| length != width)
            {
                let entries = &mut entries[row * width..][..width];
                if length > 1 || !entries[0].to_f64().is_nan() {
                    let reason = format!("the list has {length} values, but the first has {width}");
                    return Err(in_column(Error::malformed(reason).at_row(first + row)));
                }
                entries.fill(T::from_f64(f64::NAN));
            }
        }
        Ok(matrix)
    }
}

impl Source for Parquet {
    fn read(&mut self, budget: Budget, account: &mut Account) -> Result<Option<Dataset>, Error> {
        if let Some(spare) = &mut self.spare
            && let Some(data) = spare.read(budget, account)?
        {
            return Ok(Some(data));
        }
        let mut count = budget
            .rows_of(self.width * size_of::<f64>())
            .min(self.file.rows - self.next);
        if count == 0 {
            return Ok(None);
        } else if self.cursors.len() > OPEN_COLUMNS {
            count += self.file.left_in_group(self.next + count - 1) - 1;
        }
        self.spare = None;
        let data = guarded(FORMAT, || self.read_rows(count))?;
        self.spare
            .insert(Loaded::source(data))
            .read(budget, account)
    }

    fn rows(&self) -> Option<usize> {
        Some(self.file.rows)
    }
}

/// The length of the first list that is not null.
fn list_length(file: &File, column: usize) -> Result<usize, Error> {
    let mut cursor = Cursor::new(column);
    for _ in 0..file.rows {
        let (mut length, mut has_value) = (0, false);
        cursor.read(&*file.reader, 1, &mut |_, value| {
            (length, has_value) = (length + 1, !matches!(value, Value::Null));
            Ok(())
        })?;
        if length > 1 || has_value {
            return Ok(length);
        }
    }
    Err(Error::no_features())
}

/// The roles of the columns. Beside a column of lists, no other is a feature.
fn assign(file: &File, options: &ReadOptions) -> Result<Roles, Error> {
    let (columns, names, index) = (file.columns(), file.names(), file.index());
    let is_index =
        |name: &String| index.columns.contains(name) || name.starts_with("__index_level_");
    let role = |name| {
        if is_index(name) {
            Role::Name
        } else {
            Role::Feature
        }
    };
    let mut roles = Roles::choose(
        names.iter().map(role).collect(),
        Some(names.clone()),
        options,
    )?;
    let start = |at: usize| Cursor::new(at).texts(&*file.reader, file.rows.min(200));
    let is_list = |at: usize| columns[at].max_rep_level() > 0;
    let names_rows = |&at: &usize| {
        let is_announced = names::is_identifier(&names[at]) || names::is_unnamed(&names[at]);
        let is_text = !is_numeric(&columns[at]);
        let fits = |texts: Vec<String>| {
            let distinct = HashSet::<_>::from_iter(&texts).len();
            let are_names = is_text || texts.iter().all(|text| text.parse::<i128>().is_ok());
            are_names
                && if at == 0 {
                    is_announced || 2 * distinct > texts.len()
                } else {
                    distinct == texts.len()
                }
        };
        let may = !is_list(at) && !roles.kept[at] && (is_announced || at == 0 && is_text);
        options
            .row_names
            .map_or_else(|| may && start(at).is_ok_and(fits), |says| says && at == 0)
    };
    let found = roles.all(Role::Feature).find(names_rows);
    if let Some(at) = found {
        // An index with no name, such as a filter leaves, says less than a column does.
        let indices = Vec::from_iter(roles.all(Role::Name));
        let is_better = indices
            .iter()
            .all(|&at| names[at].starts_with("__index_level_") && is_numeric(&columns[at]));
        indices
            .into_iter()
            .filter(|_| is_better)
            .for_each(|at| roles.roles[at] = Role::Annotation);
        roles.roles[at] = if is_better {
            Role::Name
        } else {
            Role::Annotation
        };
    }
    roles.narrow(options)?;
    let lists = Vec::from_iter(
        roles
            .all(Role::Feature)
            .filter(|&at| is_list(at) && is_numeric(&columns[at])),
    );
    if let [_, _, ..] = lists[..] {
        let error = Error::ambiguous(format!(
            "the columns {} all hold lists",
            some_of(&Vec::from_iter(lists.iter().map(|&at| &names[at])))
        ));
        let all_but = |kept: usize| {
            lists
                .iter()
                .filter(move |&&at| at != kept)
                .map(|&at| Setting::DropColumn(roles.argument(at)))
        };
        return Err(lists.iter().take(4).fold(error, |error, &kept| {
            error.hint(all_but(kept), "to read the other")
        }));
    }
    for at in Vec::from_iter(roles.all(Role::Feature)) {
        let error = match lists.first() {
            Some(&list) if list != at && !roles.kept[at] => {
                roles.roles[at] = Role::Annotation;
                continue;
            }
            Some(&list) if list != at => {
                Error::malformed("beside a column of lists, no other can be a feature")
            }
            _ if columns[at].max_rep_level() > 1 => {
                Error::malformed("the column holds lists of lists")
            }
            _ if is_numeric(&columns[at]) => continue,
            _ => match start(at)
                .ok()
                .filter(|_| columns[at].physical_type() == parquet::basic::Type::BYTE_ARRAY)
            {
                Some(texts) => Error::text_column(&roles.argument(at), &texts[0]),
                None => Error::malformed(
                    "the column holds dates, times or other things that are not numbers",
                ),
            },
        };
        let may_be_labels = !options.points_to_labels();
        return Err(roles.hint_at_text(error.at_column(at, roles.name(at)), at, may_be_labels));
    }
    Ok(roles)
}
