//! Labels as written, as classes and as numbers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::Error;

/// One label a sample. None is missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    pub(crate) texts: Vec<String>,
    pub(crate) keep_case: bool,
}

impl Labels {
    pub(crate) fn new(texts: Vec<String>) -> Self {
        Self {
            texts,
            keep_case: false,
        }
    }

    /// Each label as the file has it, less the spaces around it and with any decimal mark a point.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// Each label as a number, for regression.
    ///
    /// # Errors
    /// [`Error::NotANumber`] with the first that is not one.
    pub fn numbers(&self) -> Result<Vec<f64>, Error> {
        let parse = |(row, text): (usize, &String)| {
            number(text).ok_or_else(|| {
                Error::not_a_number(text, "regression needs numeric labels").at_row(row)
            })
        };
        self.texts.iter().enumerate().map(parse).collect()
    }

    /// Whether all are numbers and some have a fraction, which marks a target for regression.
    pub fn are_continuous(&self) -> bool {
        self.numbers()
            .is_ok_and(|numbers| numbers.iter().any(|number| number.fract() != 0.0))
    }

    /// Groups the labels into classes.
    ///
    /// If all are numbers, equal numbers are one class (`1`, `+1`, `1.0`) and classes are in
    /// numerical order. Otherwise they are in alphabetical order, and case is ignored unless it
    /// was [kept](crate::ReadOptions::keep_label_case). A class takes its commonest spelling.
    pub fn classes(&self) -> Classes {
        let Ok(numbers) = self.numbers() else {
            return self.group(self.texts.iter().map(|text| self.fold(text)));
        };
        let mut classes = self.group(numbers.into_iter().map(ordered_bits));
        classes.respelt.clear();
        for name in classes
            .names
            .iter_mut()
            .filter(|name| name.parse::<i64>().is_err())
        {
            if let Some(value) = number(name).filter(|value| value.abs() < 1e15) {
                *name = value.to_string();
            }
        }
        classes
    }

    /// Each label's class among some known ones, such as a model's, by the rules of
    /// [`classes`](Self::classes).
    pub fn find_among<'a>(&self, known: &'a [String]) -> impl Iterator<Item = Option<&'a String>> {
        self.texts.iter().map(move |text| {
            let is_respelt = |name: &&String| match number(text) {
                Some(value) => number(name) == Some(value),
                None => self.fold(name) == self.fold(text),
            };
            let exact = known.iter().find(|&name| name == text);
            exact.or_else(|| known.iter().find(is_respelt))
        })
    }

    /// What is left of a label when spacing, and perhaps case, are ignored.
    fn fold(&self, text: &str) -> String {
        let spaced = Vec::from_iter(text.split_whitespace()).join(" ");
        if self.keep_case {
            spaced
        } else {
            spaced.to_lowercase()
        }
    }

    fn group<Key: Ord>(&self, keys: impl Iterator<Item = Key>) -> Classes {
        let mut groups = BTreeMap::<Key, Vec<usize>>::new();
        for (row, key) in keys.enumerate() {
            groups.entry(key).or_default().push(row);
        }
        let mut classes = Classes {
            indices: vec![0; self.texts.len()],
            ..Classes::default()
        };
        for (class, rows) in groups.values().enumerate() {
            let mut counts = BTreeMap::<&str, usize>::new();
            for &row in rows {
                classes.indices[row] = class;
                *counts.entry(&self.texts[row]).or_default() += 1;
            }
            let mut spellings: Vec<_> = counts.into_iter().collect();
            spellings.sort_by_key(|&(_, count)| Reverse(count));
            let mut spellings = spellings.into_iter().map(|(text, _)| text.to_owned());
            classes.names.extend(spellings.next());
            classes.respelt.extend(spellings);
        }
        classes
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// An integer that sorts as `value` does, with both zeros equal.
fn ordered_bits(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}

/// The classes of some [`Labels`], numbered from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Classes {
    names: Vec<String>,
    indices: Vec<usize>,
    /// Spellings that were merged into another.
    pub(crate) respelt: Vec<String>,
}

impl Classes {
    /// The name of each class.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The class of each sample.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// The number of samples in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        for &class in &self.indices {
            counts[class] += 1;
        }
        counts
    }
}
