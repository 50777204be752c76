//! Finding columns by name, and keeping repeated names apart.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::error::some_of;
use crate::{Account, Error};

/// The column that `wanted` stands for, among `width` that may have names.
pub(super) fn find(wanted: &str, names: Option<&[String]>, width: usize) -> Result<usize, Error> {
    let named = names
        .map(|names| by_name(wanted, names))
        .transpose()?
        .flatten();
    let numbered = wanted.parse().ok().filter(|&number| number < width);
    named.or(numbered).ok_or_else(|| {
        let numbers = format!("columns are numbered from 0 to {}", width.saturating_sub(1));
        let known = match names {
            Some(names) => format!("{numbers}, and named {}", some_of(names)),
            None => format!("{numbers}, and have no names"),
        };
        Error::NoSuchColumn {
            place: Box::default(),
            column: wanted.into(),
            known,
        }
    })
}

/// The column of exactly this name, or else of this name in another case.
pub(super) fn by_name(wanted: &str, names: &[String]) -> Result<Option<usize>, Error> {
    let matching = |same: fn(&str, &str) -> bool| -> Vec<usize> {
        (0..names.len())
            .filter(|&at| same(&names[at], wanted.trim()))
            .collect()
    };
    let mut found = matching(|a, b| a == b);
    if found.is_empty() {
        found = matching(str::eq_ignore_ascii_case);
    }
    match found[..] {
        [first, second, ..] => Err(Error::ambiguous(
            format!("columns {first} and {second} are both named {wanted:?}"),
            "the column's number",
        )),
        _ => Ok(found.first().copied()),
    }
}

/// Gives each repeat of a name a suffix, as R and pandas do, and reports the repeats.
pub(super) fn distinct(mut names: Vec<String>, account: &mut Account) -> Arc<[String]> {
    let mut seen = HashSet::with_capacity(names.len());
    let repeats: Vec<_> = (0..names.len())
        .filter(|&at| !seen.insert(&names[at]))
        .collect();
    if repeats.is_empty() {
        return names.into();
    }
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut suffixes = HashMap::<String, usize>::new();
    for &at in &repeats {
        let suffix = suffixes.entry(names[at].clone()).or_default();
        names[at] = loop {
            *suffix += 1;
            let name = format!("{}.{suffix}", names[at]);
            if taken.insert(name.clone()) {
                break name;
            }
        };
    }
    let renamed: Vec<_> = repeats.iter().map(|&at| &names[at]).collect();
    account.note(format!(
        "kept repeated feature names apart as {}",
        some_of(&renamed)
    ));
    names.into()
}

fn is_one_of(name: &str, words: &[&str]) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    words.iter().any(|word| word.eq_ignore_ascii_case(&letters))
}

/// Whether a header cell announces identifiers, which are no feature even if they are numbers.
pub(super) fn is_identifier(name: &str) -> bool {
    const WORDS: [&str; 26] = [
        "symbol",
        "genesymbol",
        "entrez",
        "probeset",
        "sampleno",
        "samplenumber",
        "id",
        "idref",
        "index",
        "row",
        "rowid",
        "rownames",
        "unnamed0",
        "name",
        "sample",
        "sampleid",
        "samplename",
        "subject",
        "subjectid",
        "patient",
        "patientid",
        "gene",
        "geneid",
        "entrezid",
        "probe",
        "probeid",
    ];
    is_one_of(name, &WORDS)
}

/// Whether a header cell announces labels.
pub(super) fn is_label(name: &str) -> bool {
    is_one_of(
        name,
        &[
            "label", "labels", "class", "classes", "target", "group", "y",
        ],
    )
}

/// Whether a row's name is one that a spreadsheet gives to a summary of the others.
pub(super) fn is_summary(name: &str) -> bool {
    const WORDS: [&str; 8] = [
        "median",
        "stdev",
        "total",
        "totals",
        "grand total",
        "sum",
        "mean",
        "average",
    ];
    let name = name.trim_end_matches(':');
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
}

/// A column as it would be typed after a flag: its name if that is safe in a shell, in quotes
/// if it has spaces. In a transposed table, its number would stand for a row.
pub(super) fn as_argument(column: usize, name: Option<&str>) -> String {
    let safe = |name: &&str| {
        name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_.- ".contains(c))
    };
    match name.filter(safe) {
        Some(name) if name.contains(' ') => format!("\"{name}\""),
        Some(name) => name.to_owned(),
        None => column.to_string(),
    }
}
