//! Labels as written, as classes and as numbers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::error::some_of;
use crate::{Error, Setting};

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
    /// Labels are text, and spellings are one class only where nothing else can be meant: those of
    /// a whole number (`1`, `+1`, `1.0`, but not `01`), spacing, Unicode's composed and decomposed
    /// letters, and the case of a word (`Tumor`, `tumor`, but not `AA`, `Aa`) unless it was
    /// [kept](crate::ReadOptions::keep_label_case). A class takes its commonest spelling. Classes
    /// are in numerical order if all are numbers, and otherwise in alphabetical order.
    pub fn classes(&self) -> Classes {
        let texts = HashSet::<_>::from_iter(&self.texts);
        let are_numbers = texts.iter().all(|text| number(text).is_some());
        let rank = |text: &String| match (
            number(text).filter(|_| are_numbers),
            key(text, self.keep_case),
        ) {
            (Some(value), key) => (ordered_bits(value), String::new(), key),
            (None, key) => (0, key.to_lowercase(), key),
        };
        let ranks: HashMap<_, _> = texts.iter().map(|&text| (text, rank(text))).collect();
        let mut classes = self.group(self.texts.iter().map(|text| &ranks[text]));
        classes.respelt.retain(|text| whole_number(text).is_none());
        for name in classes
            .names
            .iter_mut()
            .filter(|name| name.contains(['.', 'e', 'E']))
        {
            *name = whole_number(name).unwrap_or_else(|| name.clone());
        }
        classes
    }

    /// Each label's class among some known ones, such as a model's, by the rules of
    /// [`classes`](Self::classes).
    pub fn find_among<'a>(&self, known: &'a [String]) -> impl Iterator<Item = Option<&'a String>> {
        let exact: HashSet<_> = known.iter().collect();
        let by_key: HashMap<_, _> = known
            .iter()
            .rev()
            .map(|name| (key(name, self.keep_case), name))
            .collect();
        self.texts.iter().map(move |text| {
            exact
                .get(text)
                .or_else(|| by_key.get(&key(text, self.keep_case)))
                .copied()
        })
    }

    /// Refuses classes that differ only in case, unless the user has said that it counts.
    pub(crate) fn refuse_doubtful_case(&self) -> Result<(), Error> {
        if self.keep_case || self.numbers().is_ok() {
            return Ok(());
        }
        let mut seen = HashMap::new();
        for name in self
            .classes()
            .names
            .iter()
            .filter(|name| number(name).is_none())
        {
            if let Some(other) = seen.insert(name.to_lowercase(), name) {
                let reason = format!(
                    "the labels {} differ only in case; if they are one class, spell them alike",
                    some_of(&[other, name])
                );
                return Err(
                    Error::ambiguous(reason).hint([Setting::KeepLabelCase], "if they are two")
                );
            }
        }
        Ok(())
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

/// What all the spellings of a label share.
pub(crate) fn key(text: &str, keep_case: bool) -> String {
    whole_number(text).unwrap_or_else(|| {
        let text: String = text.nfc().collect();
        let fold = |word: &str| match !keep_case && is_word(word) {
            true => word.to_lowercase(),
            false => word.into(),
        };
        Vec::from_iter(text.split_whitespace().map(fold)).join(" ")
    })
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// The plain digits of a whole number, however many. `01` and `1E2` may be codes, so are none.
fn whole_number(text: &str) -> Option<String> {
    let size = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, rest) = size.split_at(size.bytes().take_while(u8::is_ascii_digit).count());
    let digits = match rest.strip_prefix('.') {
        _ if whole.is_empty() || whole.len() > 1 && whole.starts_with('0') => return None,
        None if rest.is_empty() => whole.into(),
        Some(zeros) if zeros.bytes().all(|byte| byte == b'0') => whole.into(),
        _ if rest.contains(['e', 'E']) && rest.contains(['.', '+']) => {
            let value = number(size).filter(|value| value.fract() == 0.0 && *value < 1e15)?;
            value.to_string()
        }
        _ => return None,
    };
    let is_negative = text.starts_with('-') && digits != "0";
    Some(if is_negative {
        format!("-{digits}")
    } else {
        digits
    })
}

/// Whether case means nothing in it, as it does in symbols (`Co`, `CO`) and genotypes (`AaBb`).
fn is_word(word: &str) -> bool {
    let lower = word.to_lowercase();
    let letters: Vec<_> = lower.chars().filter(|c| c.is_alphabetic()).collect();
    let are_pairs = letters.chunks(2).all(|pair| pair.first() == pair.last());
    let is_regular = |part: &str| {
        !part.contains(char::is_lowercase) || !part.chars().skip(1).any(char::is_uppercase)
    };
    let is_regular = word.split(|c: char| !c.is_alphabetic()).all(is_regular);
    is_regular && (letters.len() >= 3 && !are_pairs || lower == "no")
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
