//! LIBSVM text: on each line a label, or none, and then `index:value` pairs.

use rayon::prelude::*;
use rp_core::CsrMatrix;

use super::lines::{Line, Lines};
use super::number::{self, Style, words};
use super::{Budget, Loaded, Source, array};
use crate::error::excerpt;
use crate::{Account, Dataset, Error, IndexBase, Labels, ReadOptions, limits};

/// Whether most words after each line's first are pairs. A name decides where there are none.
pub(super) fn recognise(sample: &[Line<'_>], name: &str) -> bool {
    let is_pair = |word: &[u8]| {
        split_pair(word).is_some_and(|(_, value)| Style::PLAIN.value(value, true).is_ok())
    };
    let (mut pairs, mut others) = (0, 0);
    for line in sample {
        let start = Line {
            text: &line.text[..line.text.len().min(4096)],
            ..*line
        };
        for (at, word) in words(content(&start)).take(50).enumerate() {
            match is_pair(word) {
                true => pairs += 1,
                false => others += usize::from(at > 0 && !word.starts_with(b"qid:")),
            }
        }
    }
    let named = [".svm", ".libsvm", ".svmlight"]
        .iter()
        .any(|end| name.contains(end));
    pairs > others || named && others == 0
}

pub(super) fn open(
    mut lines: Lines,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    account.format.insert(0, "LIBSVM");
    if let Some(column) = options.own_label_column().filter(|&column| column != "0") {
        let known = "a LIBSVM file has its labels in column 0, and needs no --label-column".into();
        return Err(Error::NoSuchColumn {
            place: Box::default(),
            column: column.into(),
            known,
        });
    }
    if let Some(features) = options.features {
        if features == 0 {
            return Err(Error::argument("the number of features", "at least 1", 0));
        }
        limits::check("the number of features", features as u64, limits::FEATURES)?;
    }
    let sample = lines.sample()?;
    let first = sample.iter().find_map(|line| words(content(line)).next());
    let says_zero = sample
        .iter()
        .any(|line| line.text == b"# Column indices are zero-based");
    let mut source = Libsvm {
        has_labels: first.is_some_and(|word| !word.contains(&b':')),
        base: options.index_base.or(says_zero.then_some(IndexBase::Zero)),
        width: options.features.unwrap_or(1),
        options: options.clone(),
        lines,
    };
    if !options.transpose && options.dropped.is_empty() {
        return Ok(Box::new(source));
    }
    let data = source
        .read(Budget::ALL, account)?
        .ok_or_else(Error::no_rows)?;
    let rest = ReadOptions {
        label_column: None,
        ..options.clone()
    };
    let values = array::arrange(data.values, &rest, account)?.values;
    let labels = data.labels.filter(|_| !options.transpose);
    Ok(Loaded::source(Dataset {
        values,
        labels,
        ..data
    }))
}

/// A line without its comment.
fn content<'a>(line: &Line<'a>) -> &'a [u8] {
    line.text[..memchr::memchr(b'#', line.text).unwrap_or(line.text.len())].trim_ascii()
}

fn split_pair(word: &[u8]) -> Option<(u64, &[u8])> {
    let colon = word.iter().position(|&byte| byte == b':')?;
    Some((number::whole(&word[..colon])?, &word[colon + 1..]))
}

struct Libsvm {
    lines: Lines,
    options: ReadOptions,
    has_labels: bool,
    /// Unknown until the first chunk has been read.
    base: Option<IndexBase>,
    width: usize,
}

struct Row {
    line: u64,
    label: Option<String>,
    /// Indices as written, in increasing order.
    entries: Vec<(u64, f64)>,
}

impl Source for Libsvm {
    fn read(&mut self, budget: Budget, account: &mut Account) -> Result<Option<Dataset>, Error> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let (has_labels, allow_missing) = (self.has_labels, self.options.allow_missing);
        while rows.is_empty() || rows.len() < budget.rows && bytes < budget.bytes {
            let mut block = self.lines.block(budget.rows - rows.len(), account)?;
            if block.is_empty() {
                break;
            }
            block.retain(|line| {
                let is_data = !content(line).is_empty();
                let what = if line.is_comment() {
                    "comment line"
                } else {
                    "blank line"
                };
                account.skip(what, usize::from(!is_data));
                is_data
            });
            let parse = |line: &Line<'_>| {
                parse(line, has_labels, allow_missing).map_err(|error| error.at_line(line.number))
            };
            for row in block.par_iter().map(parse).collect::<Vec<_>>() {
                let row = row?;
                bytes += size_of_val(&row.entries[..]);
                rows.push(row);
            }
        }
        if rows.is_empty() {
            Ok(None)
        } else {
            self.assemble(rows, account).map(Some)
        }
    }
}

impl Libsvm {
    fn assemble(&mut self, rows: Vec<Row>, account: &mut Account) -> Result<Dataset, Error> {
        let base = self.settle_base(&rows, account);
        let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        let stored = rows.iter().map(|row| row.entries.len()).sum();
        limits::reserve(&mut indices, stored)?;
        limits::reserve(&mut values, stored)?;
        let mut labels = Vec::new();
        for row in rows {
            for (index, value) in row.entries {
                if let Some(column) = self.column(index, base).map_err(|e| e.at_line(row.line))? {
                    indices.push(column);
                    values.push(value);
                }
            }
            offsets.push(indices.len());
            labels.extend(row.label);
        }
        account.skip("new feature's value", stored - indices.len());
        Ok(Dataset {
            labels: self.has_labels.then(|| Labels::new(labels)),
            index_base: Some(base),
            ..Dataset::new(CsrMatrix::new(offsets, indices, values, self.width)?)
        })
    }

    fn settle_base(&mut self, rows: &[Row], account: &mut Account) -> IndexBase {
        let has_zero = || {
            rows.iter()
                .any(|row| matches!(row.entries[..], [(0, _), ..]))
        };
        let detect = || {
            if has_zero() {
                IndexBase::Zero
            } else {
                IndexBase::One
            }
        };
        let base = *self.base.get_or_insert_with(detect);
        account.note(match (base, self.options.index_base) {
            (IndexBase::One, _) => "indices from 1",
            (IndexBase::Zero, Some(_)) => "indices from 0",
            // A companion file that happens to lack index 0 would be read from 1.
            (IndexBase::Zero, None) => "indices from 0 (give --index-base 0 for related files)",
        });
        base
    }

    /// The column of an index, or `None` if it is to be left out.
    fn column(&mut self, index: u64, base: IndexBase) -> Result<Option<usize>, Error> {
        let column = index.checked_sub(base as u64).ok_or_else(|| {
            let cure = match self.options.index_base {
                // On this file alone, it would shift every feature against its companion's.
                Some(_) => {
                    "--index-base 0; if the training file or base counts from 0 too, \
                     it must be read again with that flag"
                }
                None => "--index-base 0",
            };
            Error::ambiguous("index 0 occurs, but indices were taken to start at 1", cure)
        })?;
        match self.options.features {
            Some(features) if column < features as u64 => {}
            Some(_) if self.options.ignore_new_features => return Ok(None),
            Some(features) => {
                return Err(Error::NewFeature {
                    place: Box::default(),
                    index,
                    features,
                });
            }
            None => {
                let width = column.saturating_add(1);
                let width = limits::check("the number of features", width, limits::FEATURES)?;
                self.width = self.width.max(width);
            }
        }
        Ok(Some(column as usize))
    }
}

fn parse(line: &Line<'_>, has_label: bool, allow_missing: bool) -> Result<Row, Error> {
    let text = content(line);
    let mut words = words(text);
    let label = match has_label.then(|| words.next()).flatten() {
        Some(word) if word.contains(&b':') => return Err(Error::labels("the label is missing")),
        word => word
            .map(|word| number::label(word, Style::PLAIN))
            .transpose()?,
    };
    let mut entries = Vec::with_capacity(memchr::memchr_iter(b':', text).count());
    for word in words.filter(|word| !word.starts_with(b"qid:")) {
        let (index, value) = split_pair(word)
            .filter(|pair| !pair.1.is_empty())
            .ok_or_else(|| {
                let word = excerpt(&number::decode(word));
                Error::malformed(format!("{word:?} is not of the form index:value"))
            })?;
        entries.push((index, Style::PLAIN.value(value, allow_missing)?));
    }
    entries.sort_by_key(|&(index, _)| index);
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(Error::malformed(format!(
            "index {} occurs twice",
            pair[0].0
        )));
    }
    Ok(Row {
        line: line.number,
        label,
        entries,
    })
}
