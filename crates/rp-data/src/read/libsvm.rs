//! LIBSVM text: on each line a label, or none, and then `index:value` pairs.

use std::collections::HashSet;

use rayon::prelude::*;
use rp_core::CsrMatrix;

use super::array;
use super::lines::{Line, Lines};
use super::number::{self, Style, words};
use super::source::{Budget, Loaded, Source};
use crate::error::excerpt;
use crate::{Account, Dataset, Error, IndexBase, Labels, ReadOptions, Setting, limits};

/// Whether most lines are a label and pairs. Any other line is then an error, so a file that merely
/// resembles the format is never read as it.
pub(super) fn recognise(sample: &[Line<'_>], options: &ReadOptions) -> bool {
    let is_pair = |word: &[u8]| {
        word.starts_with(b"qid:")
            || split_pair(word)
                .is_some_and(|(_, value)| fast_float2::parse::<f64, _>(value).is_ok())
    };
    let (mut lines, mut fitting, mut with_pairs) = (0, 0, 0);
    for mut words in sample.iter().map(|line| words(content(line)).take(100)) {
        let Some(first) = words.next() else { continue };
        let fits = is_label(first) && words.clone().all(is_pair);
        lines += 1;
        fitting += usize::from(fits);
        with_pairs += usize::from(fits && (is_pair(first) || words.next().is_some()));
    }
    // Rows of zeros are labels alone, which only the options can tell from a column of numbers.
    let is_expected = options.index_base.is_some()
        && options.features > Some(1)
        && fitting == lines
        && !sample.iter().any(|line| content(line).contains(&b','));
    !options.describes_a_table()
        && 2 * fitting >= lines
        && (with_pairs > 0 || is_expected && lines > 0)
}

/// Whether a first word may be a label or a list of them, and is not the start of a table's row.
fn is_label(word: &[u8]) -> bool {
    let are_whole = || {
        word.split(|&byte| byte == b',')
            .all(|part| number::whole(part).is_some())
    };
    !word.contains(&b';') && !word.contains(&b'|') && (!word.contains(&b',') || are_whole())
}

/// Whether the lines start with `label:weight`, which is written as a pair is. Labels are few, and
/// stand apart from the indices.
fn are_weighted(sample: &[Line<'_>]) -> bool {
    let (mut firsts, mut others) = (Vec::new(), HashSet::new());
    let (mut has_weight, mut is_unordered) = (false, false);
    for line in sample.iter().filter(|line| !content(line).is_empty()) {
        let mut pairs = words(content(line)).map(split_pair);
        let Some((first, weight)) = pairs
            .next()
            .flatten()
            .filter(|_| !line.text.starts_with(b" "))
        else {
            return false;
        };
        let rest = Vec::from_iter(pairs.flatten().map(|(index, _)| index));
        is_unordered |= rest.first().is_some_and(|&next| next <= first) && rest.is_sorted();
        has_weight |= Style::PLAIN
            .value(weight, false)
            .is_ok_and(|weight| weight != 1.0);
        firsts.push(first);
        others.extend(rest);
    }
    let labels = HashSet::from_iter(firsts.iter().copied());
    let are_few = labels.iter().all(|&label| label <= 1) || 4 * labels.len() <= firsts.len();
    labels.len() > 1 && are_few && (is_unordered || has_weight && labels.is_disjoint(&others))
}

const WEIGHTED: &str = "the label has a weight (label:weight), which is not read";

pub(super) fn open(
    mut lines: Lines,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Box<dyn Source>, Error> {
    account.format.insert(0, "LIBSVM");
    if let Some(column) = options.own_label_column().filter(|&column| column != "0") {
        return Err(Error::no_column(
            column,
            "a LIBSVM file has its labels in column 0",
        ));
    }
    if let Some(features) = options.features {
        if features == 0 {
            return Err(Error::argument("the number of features", "at least 1", 0));
        }
        limits::check("the number of features", features as u64, limits::FEATURES)?;
    }
    let sample = lines.sample()?;
    let says_zero = sample
        .iter()
        .any(|line| line.text == b"# Column indices are zero-based");
    // scikit-learn writes that line, and never a weight.
    if options.label_file.is_none() && !says_zero && are_weighted(&sample) {
        let reason = format!("{WEIGHTED}; if the lines have no labels, start each with a space");
        return Err(Error::ambiguous(reason).at_line(sample[0].number));
    }
    let mut firsts = sample.iter().filter_map(|line| words(content(line)).next());
    let mut source = Libsvm {
        has_labels: options.label_file.is_none() && firsts.any(|word| !word.contains(&b':')),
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
        group_column: None,
        ..options.clone()
    };
    let Dataset {
        values,
        other_columns,
        ..
    } = array::arrange(data.values, &rest, account)?;
    let labels = data.labels.filter(|_| !options.transpose);
    Ok(Loaded::source(Dataset {
        values,
        labels,
        other_columns,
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
    /// Blank if it is missing.
    label: String,
    /// Indices as written, in increasing order.
    entries: Vec<(u64, f64)>,
}

impl Source for Libsvm {
    fn read(&mut self, budget: Budget, account: &mut Account) -> Result<Option<Dataset>, Error> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let allow_missing = self.options.allow_missing;
        while rows.is_empty() || rows.len() < budget.rows && bytes < budget.bytes {
            let mut block = self.lines.block(budget.rows - rows.len(), account)?;
            if block.is_empty() {
                break;
            }
            block.retain(|line| {
                let is_data = !content(line).is_empty();
                let what = if line.is_marked() {
                    "comment line"
                } else {
                    "blank line"
                };
                account.skip(what, usize::from(!is_data));
                is_data
            });
            let parse = |line: &Line<'_>| {
                parse(line, allow_missing).map_err(|error| error.at_line(line.number))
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
        let labels = self.labels(&rows, account)?;
        for row in rows {
            for (index, value) in row.entries {
                if let Some(column) = self.column(index, base).map_err(|e| e.at_line(row.line))? {
                    indices.push(column);
                    values.push(value);
                }
            }
            offsets.push(indices.len());
        }
        account.skip("new feature's value", stored - indices.len());
        Ok(Dataset {
            labels,
            index_base: Some(base),
            ..Dataset::new(CsrMatrix::new(offsets, indices, values, self.width)?)
        })
    }

    /// Labels that cannot be used are an error only where they are needed.
    fn labels(&self, rows: &[Row], account: &mut Account) -> Result<Option<Labels>, Error> {
        let fault = rows.iter().find_map(|row| {
            let error = match &*row.label {
                "" if !self.options.skip_unlabelled => number::unlabelled("the label is missing"),
                label if label.contains(',') => Error::labels(format!(
                    "the row has several labels ({:?}), but can be in only one class",
                    excerpt(label)
                )),
                _ => return None,
            };
            Some((error, row.line))
        });
        match fault {
            _ if !self.has_labels => Ok(None),
            None => Ok(Some(Labels::new(
                rows.iter().map(|row| row.label.clone()).collect(),
            ))),
            Some((error, line)) if self.options.training || self.options.label_column.is_some() => {
                Err(error.at_line(line))
            }
            Some(_) => {
                account
                    .warn("the labels were left out, since some rows have several or none".into());
                Ok(None)
            }
        }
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
            (IndexBase::Zero, None) => "indices from 0 (related files need the same base)",
        });
        base
    }

    /// The column of an index, or `None` if it is to be left out.
    fn column(&mut self, index: u64, base: IndexBase) -> Result<Option<usize>, Error> {
        let column = index.checked_sub(base as u64).ok_or_else(|| {
            let purpose = match self.options.index_base {
                // On this file alone, it would shift every feature against its companion's.
                Some(_) => "here and wherever the training file or base is read",
                None => "if they start at 0",
            };
            Error::ambiguous("index 0 occurs, but indices were taken to start at 1")
                .hint([Setting::IndexBase(IndexBase::Zero)], purpose)
        })?;
        match self.options.features {
            Some(features) if column < features as u64 => {}
            Some(_) if self.options.ignore_new_features => return Ok(None),
            Some(features) => {
                return Err(Error::NewFeature {
                    place: Box::default(),
                    index,
                    features,
                }
                .hint([Setting::IgnoreNewFeatures], "to leave such entries out"));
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

fn parse(line: &Line<'_>, allow_missing: bool) -> Result<Row, Error> {
    let text = content(line);
    let mut words = words(text).peekable();
    let label = match words.next_if(|word| !word.contains(&b':')) {
        Some(word) if is_label(word) => number::label_or_blank(word, Style::PLAIN),
        Some(word) => {
            return Err(Error::malformed(format!(
                "{:?} is no LIBSVM label",
                excerpt(&number::decode(word))
            )));
        }
        None if matches!(text, [b'+' | b'-', ..]) => return Err(Error::malformed(WEIGHTED)),
        None => String::new(),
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
