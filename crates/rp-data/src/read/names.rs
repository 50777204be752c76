//! Finding columns by name, and keeping repeated names apart.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::error::some_of;
pub(super) use crate::names::is_identifier;
use crate::names::{folded, is_one_of};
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
        Error::no_column(wanted, known)
    })
}

/// The column of exactly this name, or else of this name in another case or normal form.
pub(super) fn by_name(wanted: &str, names: &[String]) -> Result<Option<usize>, Error> {
    let matching = |is_same: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&at| is_same(&names[at])).collect()
    };
    let mut found = matching(&|name| name == wanted.trim());
    if found.is_empty() {
        let wanted = folded(wanted.trim());
        found = matching(&|name| folded(name) == wanted);
    }
    match found[..] {
        [first, second, ..] => Err(Error::ambiguous(format!(
            "columns {first} and {second} are both named {wanted:?}; give the number of one"
        ))),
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

/// Whether a header cell is blank, or is what pandas or readr put for a blank first cell.
pub(super) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name == "...1" || name.split('.').next() == Some("Unnamed: 0")
}

/// What labels are called, from the likeliest.
pub(super) const LABEL_NAMES: [&str; 7] = [
    "y", "label", "labels", "target", "class", "classes", "group",
];

/// Whether a header cell announces labels. One letter may itself be a label.
pub(super) fn is_label(name: &str) -> bool {
    is_one_of(name, &LABEL_NAMES[1..])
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

/// What picks a column in the options: its name if no other has it, or else its number.
pub(super) fn as_argument(column: usize, names: Option<&[String]>) -> String {
    let is_own = |name: &&String| {
        let found = by_name(name, names.unwrap_or_default());
        !name.is_empty()
            && !name.contains(char::is_control)
            && found.is_ok_and(|at| at == Some(column))
    };
    let name = names.and_then(|names| names.get(column)).filter(is_own);
    name.cloned().unwrap_or_else(|| column.to_string())
}
